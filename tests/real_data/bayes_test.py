"""Bayesian factorisation on MovieLens 100K's first fold."""

import math
import statistics
import unittest

from tool import ToolTest, real_data

FOLDER = real_data() / "ml-100k"
MYFM_WITH_DATES = 0.8808


class BayesTest(ToolTest):
    def test_it_passes_myfm_even_without_dates(self):
        for model, margin in (("bayes", 0), ("bayes:dates=true", 0.01)):
            rmse = self.measure(FOLDER, model, "rmse", "--split", "given:fold=1")
            self.assertLess(rmse, MYFM_WITH_DATES - margin)

    def test_what_is_reported_is_what_is_served(self):
        train, test = FOLDER / "u1.base", FOLDER / "u1.test"
        rows = [line.split() for line in test.read_text().splitlines()]
        undated = self.write("pairs.csv", "".join(f"{row[0]},{row[1]}\n" for row in rows))
        for model, pairs in (("bayes:epochs=16", undated), ("bayes:epochs=16,dates=true", test)):
            self.run_tool("train", train, "--model", model, "--output", "m.srec")
            answers = zip(self.json("predict", "m.srec", pairs), rows, strict=True)
            served = math.sqrt(statistics.mean((a["score"] - int(r[2])) ** 2 for a, r in answers))
            reported = self.measure(train, model, "rmse", "--test", test)
            # The two draw other samples, which moves so short a run by 0.002. Dates gain 0.015.
            self.assertAlmostEqual(served, reported, delta=0.004)


if __name__ == "__main__":
    unittest.main()
