import unittest

from tool import ToolTest


class CandidatesTest(ToolTest):
    def setUp(self):
        super().setUp()
        # The items' order of popularity is a, b, c, d.
        rows = [f"u{user},{item}" for user in range(5) for item in "abcd"[: user or 1]]
        self.train = self.write("train.csv", "user,item\n" + "\n".join(rows) + "\nann,e\n")
        self.test = self.write("test.csv", "user,item\nann,c\n")

    def arguments(self, candidates):
        return ["--test", self.test, "--candidates", self.write("lists", candidates)]

    def test_only_the_candidates_are_ranked(self):
        for text, rank in [("(ann,c)\td\n", 1), ("ann d c a\n", 2), ("(ann,c)\ta\tb\tc\n", 3)]:
            value = self.measure(self.train, "popular", "mrr@10", *self.arguments(text))
            self.assertAlmostEqual(value, 1 / rank)

    def test_a_test_user_needs_a_list(self):
        call = ["evaluate", self.train, "--model", "popular", *self.arguments("u1 c d\n")]
        self.assert_fails(call, 1, "ann", "candidates")


if __name__ == "__main__":
    unittest.main()
