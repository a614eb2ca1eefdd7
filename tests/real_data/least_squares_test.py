"""als, ials, ease and rp3beta against published values and their accuracy targets."""

import unittest

from tool import ToolTest, real_data

DATA = real_data()
NCF = DATA / "ncf-ml-1m"


class LeastSquaresTest(ToolTest):
    def test_als_reaches_its_target(self):
        self.assertLess(self.measure(DATA / "ml-100k", "als", "rmse", "--split", "given"), 0.920)

    def among_negatives(self, model):
        report = self.json(
            "evaluate",
            NCF / "ml-1m.train.rating",
            *("--test", NCF / "ml-1m.test.rating", "--feedback", "implicit"),
            *("--candidates", NCF / "ml-1m.test.negative"),
            *("--model", model, "--metric", "hit@10", "--metric", "ndcg@10"),
        )
        metrics = report["results"][0]["metrics"]
        return metrics["hit@10"]["value"], metrics["ndcg@10"]["value"]

    def test_known_results_among_the_negatives_of_ncf(self):
        known = {
            "popular": (0.4538, 0.2545),
            "pure-svd:rank=52": (0.6962, 0.4310),
            "ease:reg=1320": (0.7192, 0.4494),
            "rp3beta:alpha=1.08,beta=0.7,stored=546,incoming=546": (0.6758, 0.4011),
        }
        for model, values in known.items():
            for found, expected in zip(self.among_negatives(model), values, strict=True):
                self.assertAlmostEqual(found, expected, delta=0.001, msg=model)

    def test_ials_reaches_the_published_hit_rate_by_default(self):
        self.assertGreater(self.among_negatives("ials")[0], 0.727)

    def test_defaults_clearly_beat_popular(self):
        for data in ["ml-latest-small", "lastfm-2k/user_artists.dat"]:
            popular, *others = (
                self.measure(DATA / data, model, "ndcg@10", "--split", "holdout")
                for model in ["popular", "ials", "ease", "rp3beta"]
            )
            self.assertGreater(min(others), 1.5 * popular, data)


if __name__ == "__main__":
    unittest.main()
