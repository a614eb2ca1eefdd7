import unittest

from tool import ToolTest


class ColdItemsTest(ToolTest):
    def setUp(self):
        super().setUp()
        self.train = self.write("train.csv", "user,item\nann,a\nbob,a\nbob,b\ncy,c\n")
        genres = "item,genres\na,war\nb,war\nc,love\nx,war|crime\ny,love\n"
        self.items = ["--items", self.write("items.csv", genres)]

    def call(self, rows, *arguments):
        test = self.write("test.csv", "user,item\n" + rows)
        model = ["--model", "content", "--metric", "mrr@10"]
        return ["evaluate", self.train, "--test", test, *model, *arguments]

    def assert_ranks(self, among, mrr, rows, *arguments):
        report = self.json(*self.call(rows, *self.items, *arguments))
        self.assertEqual(report["rank_among"], among)
        self.assertAlmostEqual(report["results"][0]["metrics"]["mrr@10"]["value"], mrr)

    def test_a_test_file_of_new_items_ranks_all_unless_told(self):
        self.assert_ranks("cold", 1, "ann,x\ncy,y\n", "--rank-among", "cold")
        self.assert_ranks("all", 0.75, "ann,x\ncy,y\n")
        report = self.run_tool(*self.call("ann,x\n", *self.items, "--rank-among=cold")).stdout
        self.assertIn("only items with no training data", report)

    def test_a_mixed_test_file_ranks_all_unless_told(self):
        self.assert_ranks("all", 0.75, "ann,x\ncy,y\ncy,b\n")
        self.assert_ranks("cold", 1, "ann,x\ncy,y\nbob,c\n", "--rank-among", "cold")

    def test_the_items_split_ranks_its_held_out_items(self):
        report = self.json(
            "evaluate", self.train, "--split", "items:test=0.3", "--model", "popular"
        )
        self.assertEqual(report["rank_among"], "cold")

    def test_the_default_set_gains_a_model_of_features(self):
        test = self.write("test.csv", "user,item\nann,x\n")
        report = self.json("evaluate", self.train, "--test", test, *self.items, "--rank-among=cold")
        self.assertIn("content", [result["model"].split(":")[0] for result in report["results"]])

    def test_a_saved_model_recommends_items_that_nobody_has_rated(self):
        for model in ("content", "blend:parts=[item-knn;content]"):
            self.run_tool("train", self.train, *self.items, "--model", model, "--output", "m.srec")
            first = self.json("recommend", "m.srec", "--user", "cy")[0]
            self.assertEqual((first["item"], first["fallback"]), ("y", False))

    def test_faults_are_named(self):
        self.assert_fails(self.call("ann,x\n"), 1, "--items")
        self.assert_fails(self.call("ann,b\n", *self.items, "--rank-among", "cold"), 1, "cold")
        self.assert_fails(self.call("ann,x\n", "--rank-among", "new"), 2, "all|cold")


if __name__ == "__main__":
    unittest.main()
