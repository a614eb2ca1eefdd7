"""The models of features, rules and blends against their accuracy targets."""

import unittest

from tool import ToolTest, real_data

DATA = real_data()
ML100K = DATA / "ml-100k"


class HybridTest(ToolTest):
    def results(self, data, metric, models, *arguments):
        asked = [word for model in models for word in ("--model", model)]
        report = self.json("evaluate", data, "--metric", metric, *asked, *arguments)
        return [result["metrics"][metric] for result in report["results"]]

    def assert_best_or_within_noise(self, result):
        if difference := result["against_best"]:
            self.assertTrue(difference["low"] <= 0 <= difference["high"], result)

    def test_held_out_items(self):
        parts = {True: [], False: []}
        for line in (ML100K / "u.data").read_text().splitlines(keepends=True):
            parts[int(line.split()[1]) % 5 == 0].append(line)
        train = self.write("train.tsv", "".join(parts[False]))
        test = self.write("test.tsv", "".join(parts[True]))
        arguments = [
            "--test",
            test,
            "--items",
            ML100K / "u.item",
            "--liked",
            4,
            "--rank-among=cold",
        ]
        content, hybrid = self.results(train, "ndcg@10", ["content", "hybrid-svd"], *arguments)
        self.assertGreaterEqual(content["value"], 0.19)
        self.assertGreaterEqual(hybrid["value"], 0.22)

    def test_features_do_no_harm_to_rated_items(self):
        found = self.results(
            ML100K, "ndcg@10", ["hybrid-svd", "pure-svd"], "--split", "given:fold=1"
        )
        self.assert_best_or_within_noise(found[0])

    def test_a_blend_is_no_worse_than_its_best_part(self):
        for metric, parts in {
            "rmse": ["als", "item-knn"],
            "ndcg@10": ["pure-svd", "item-knn"],
        }.items():
            models = [f"blend:parts=[{';'.join(parts)}]", *parts]
            found = self.results(ML100K, metric, models, "--split", "given:fold=1")
            self.assert_best_or_within_noise(found[0])

    def test_rules_and_the_tree_beat_popular(self):
        for data in (DATA / "ml-latest-small", DATA / "lastfm-2k/user_artists.dat"):
            models = ["popular", "rules", "bayes-net"]
            popular, *others = self.results(data, "ndcg@10", models, "--split", "holdout")
            for result in others:
                self.assertGreater(result["value"], 1.1 * popular["value"], data)


if __name__ == "__main__":
    unittest.main()
