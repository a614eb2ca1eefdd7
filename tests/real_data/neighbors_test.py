"""The neighbour models against independent values and their accuracy targets."""

import unittest

from tool import ToolTest, real_data

DATA = real_data()
ML100K = DATA / "ml-100k"


class NeighborsTest(ToolTest):
    def values(self, data, metric, models, *arguments):
        asked = [word for model in models for word in ("--model", model)]
        report = self.json("evaluate", data, "--metric", metric, *asked, *arguments)
        return [result["metrics"][metric]["value"] for result in report["results"]]

    def assert_rmse(self, expected, delta, *arguments):
        found = self.values(ML100K, "rmse", expected, "--split", *arguments)
        for (model, value), rmse in zip(expected.items(), found, strict=True):
            self.assertAlmostEqual(rmse, value, delta=delta, msg=model)

    def test_classic_models_equal_numpy(self):
        expected = {
            "classic-knn:similarity=cosine": 1.06584,
            "classic-knn:similarity=euclidean": 1.06618,
            "classic-knn:similarity=pearson": 1.05758,
            "classic-svd:similarity=cosine": 1.03854,
        }
        self.assert_rmse(expected, 1e-4, "given:fold=1")

    def test_classic_models_on_the_textbook_sheet(self):
        lines = (DATA / "textbook/dishes-11x11.csv").read_text().split()
        cells = [
            f"{user},{dish},{rating}\n"
            for user, line in enumerate(lines, 1)
            for dish, rating in enumerate(line.split(","), 1)
            if rating != "0"
        ]
        train = self.write("train.csv", "user,item,rating\n" + "".join(cells))
        test = self.write("test.csv", "user,item,rating\n4,11,1\n")
        expected = {
            "classic-knn:similarity=cosine": 2.8,
            "classic-knn:similarity=euclidean": 2.87838,
            "classic-svd:similarity=cosine": 2.79263,
            "classic-svd:similarity=euclidean": 2.79990,
        }
        errors = self.values(train, "mae", expected, "--test", test)
        for (model, value), error in zip(expected.items(), errors, strict=True):
            self.assertAlmostEqual(1 + error, value, delta=1e-4, msg=model)

    def test_user_knn_equals_surprise(self):
        spec = "user-knn:similarity=msd,shrinkage=0,neighbors=40,reg=0,center="
        expected = {spec + "raw": 0.9801, spec + "mean": 0.9527, spec + "baseline": 0.9323}
        self.assert_rmse(expected, 0.005, "given")

    def test_default_ratings(self):
        items, users = self.values(ML100K, "rmse", ["item-knn", "user-knn"], "--split", "given")
        self.assertLessEqual(items, 0.921)
        self.assertLessEqual(users, 0.933)

    def test_default_lists_beat_popular(self):
        for data in (DATA / "ml-latest-small", DATA / "lastfm-2k/user_artists.dat"):
            models = ["popular", "item-knn", "user-knn"]
            popular, *others = self.values(data, "ndcg@10", models, "--split", "holdout")
            self.assertGreater(min(others), 1.3 * popular, data)


if __name__ == "__main__":
    unittest.main()
