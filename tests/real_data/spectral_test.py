"""svd, soft-impute, pure-svd and graph-svd against known values and their accuracy targets."""

import unittest

from tool import ToolTest, real_data

DATA = real_data()


class SpectralTest(ToolTest):
    def error_on_100k(self, model, split="given"):
        return self.measure(DATA / "ml-100k", model, "rmse", "--split", split)

    def test_svd_gives_what_numpy_gives(self):
        on_u1 = self.error_on_100k("svd:rank=20", "given:fold=1")
        self.assertAlmostEqual(on_u1, 0.94258, delta=1e-4)
        self.assertAlmostEqual(self.error_on_100k("svd:rank=20"), 0.92888, delta=1e-4)

    def test_the_solvers_agree(self):
        for data in ["ml-100k/u.data", "lastfm-2k/user_artists.dat"]:
            block, spectra = (
                self.json("svd", DATA / data, "--rank=40", "--solver", solver)["singular_values"]
                for solver in ("block", "spectra")
            )
            self.assertLess(max(abs(a / b - 1) for a, b in zip(block, spectra, strict=True)), 1e-6)

    def test_models_of_ratings_reach_their_targets(self):
        self.assertLess(self.error_on_100k("svd"), 0.930)
        self.assertLess(self.error_on_100k("soft-impute"), 0.920)

    def test_pure_svd_gives_what_scipy_gives(self):
        ncf = DATA / "ncf-ml-1m"
        options = "--test", ncf / "ml-1m.test.rating", "--feedback", "implicit"
        found = self.measure(ncf / "ml-1m.train.rating", "pure-svd:rank=52", "ndcg@10", *options)
        self.assertAlmostEqual(found, 0.0490, delta=0.001)

    def test_sparse_tables_keep_their_accuracy_on_a_long_tail(self):
        for model in ("graph-svd", "sparse-ease"):
            found = self.measure(DATA / "lastfm-2k/user_artists.dat", model, "ndcg@10")
            self.assertGreater(found, 0.255, model)

    def test_defaults_clearly_beat_popular(self):
        for data in ["ml-latest-small", "lastfm-2k/user_artists.dat"]:
            popular, *others = (
                self.measure(DATA / data, model, "ndcg@10")
                for model in ["popular", "pure-svd", "graph-svd"]
            )
            self.assertGreater(min(others), 1.4 * popular, data)


if __name__ == "__main__":
    unittest.main()
