"""Bayesian factorisation on MovieLens 100K's first fold."""

import unittest

from tool import ToolTest, real_data

FOLDER = real_data() / "ml-100k"
PUBLISHED_RECORD = 0.8808


class BayesTest(ToolTest):
    def test_defaults_beat_the_published_record(self):
        rmse = self.measure(FOLDER, "bayes", "rmse", "--split", "given:fold=1")
        self.assertLess(rmse, PUBLISHED_RECORD - 0.01)

    def test_the_ratings_alone_beat_myfm_on_the_same(self):
        train, test = FOLDER / "u1.base", FOLDER / "u1.test"
        self.assertLess(self.measure(train, "bayes:dates=false", "rmse", "--test", test), 0.885)


if __name__ == "__main__":
    unittest.main()
