"""The models that learn by stochastic gradient descent, on public data."""

import unittest

from tool import ToolTest, real_data

DATA = real_data()
JESTER = ["--layout", "sheet", "--missing", 99, "--skip-columns", 1]


class FactorisationTest(ToolTest):
    def measure_all(self, data, models, metric, *options):
        asked = [word for model in models for word in ("--model", model)]
        report = self.json("evaluate", DATA / data, *asked, "--metric", metric, *options)
        values = [result["metrics"][metric]["value"] for result in report["results"]]
        return dict(zip(models, values, strict=True))

    def test_defaults_on_movielens_100k(self):
        limits = {"funk-svd": 0.910, "svd++": 0.902, "pmf": 0.917, "nmf": 0.918}
        for model, error in self.measure_all("ml-100k", limits, "rmse", "--split", "given").items():
            self.assertLess(error, limits[model], model)

    def test_textbook_solvers_give_the_results_of_surprise(self):
        surprise = {
            "funk-svd:solver=plain": 0.9380,
            "pmf:solver=plain": 0.9524,
            "svd++:solver=plain": 0.9218,
            "nmf:solver=multiplicative": 0.9689,
        }
        errors = self.measure_all("ml-100k", surprise, "rmse", "--split", "given")
        for model, error in errors.items():
            self.assertAlmostEqual(error, surprise[model], delta=0.005, msg=model)

    def test_defaults_suit_a_wide_signed_scale(self):
        models = ["baseline", "funk-svd", "svd++", "pmf", "nmf"]
        data = "jester/jester-data-1.csv"
        errors = self.measure_all(data, models, "rmse", "--split", "holdout", *JESTER)
        for model in models[1:]:
            self.assertLess(errors[model], 0.95 * errors["baseline"], model)

    def test_defaults_suit_very_sparse_ratings(self):
        data, options = "book-crossing/BX-Book-Ratings.csv", ["--zero", "unrated"]
        models = ["baseline", "funk-svd"]
        errors = self.measure_all(data, models, "rmse", "--split", "holdout", *options)
        self.assertLess(errors["funk-svd"], errors["baseline"])

    def test_bpr_beats_popular(self):
        for data, gain in [("lastfm-2k/user_artists.dat", 2), ("ml-latest-small", 1.25)]:
            scores = self.measure_all(data, ["popular", "bpr"], "ndcg@10", "--split", "holdout")
            self.assertGreater(scores["bpr"], gain * scores["popular"], data)


if __name__ == "__main__":
    unittest.main()
