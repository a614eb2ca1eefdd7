"""Splits of the real sets."""

import unittest

from tool import ToolTest, real_data

DATA = real_data()


class SplitTest(ToolTest):
    def sizes(self, name, spec):
        parts = self.json("split", DATA / name, "--split", spec, "--output", "parts")
        return [part["ratings"] for part in parts]

    def test_given_folds_have_their_published_sizes(self):
        self.assertEqual(self.sizes("ml-100k", "given"), [80000, 20000] * 5)
        self.assertEqual(self.sizes("gowalla", "given"), [810128, 217242])
        self.assertEqual(self.sizes("ncf-ml-1m", "given"), [994169, 6040])

    def test_last_takes_one_rating_of_each_user(self):
        self.assertEqual(self.sizes("ml-100k", "last"), [100000 - 943, 943])


if __name__ == "__main__":
    unittest.main()
