"""Backtests of real logs, on the windows of docs/accuracy.md."""

import unittest

from tool import ToolTest, real_data

DATA = real_data()
RETAIL = ["online-retail", "--returns=drop", "--split=backtest:days=14,from=2011-10-28"]
DESKDROP = ["deskdrop", "--events=all", "--split=backtest:days=7,from=2016-11-01"]
GROCERY = ["amazon-grocery", "--split=backtest:days=90,from=2013-07-01"]


class BacktestTest(ToolTest):
    def test_all_time_popularity_and_the_users_of_the_first_window(self):
        for (name, *options), users, ndcg in [
            (RETAIL, 822, 0.035),
            ([*RETAIL, "--keep-seen"], 884, 0.074),
            (DESKDROP, 240, 0.001),
            (GROCERY, 3829, 0.002),
        ]:
            with self.subTest(name):
                self.assertAlmostEqual(
                    self.measure(DATA / name, "popular", "ndcg@10", *options), ndcg, delta=0.001
                )
                first = [option.replace(":", ":windows=1,") for option in options]
                self.assertEqual(
                    self.json("evaluate", DATA / name, "--model=popular", *first)["listed_users"],
                    users,
                )

    def test_auto_reaches_the_two_stage_recipe(self):
        for (name, *options), ndcg in [
            (RETAIL, 0.118),
            ([*RETAIL, "--keep-seen"], 0.320),
            (DESKDROP, 0.062),
            (GROCERY, 0.029),
        ]:
            with self.subTest(name):
                self.assertGreater(self.measure(DATA / name, "auto", "ndcg@10", *options), ndcg)

    def test_under_a_holdout_auto_keeps_up_with_the_best_single_model(self):
        for data in ("ml-latest-small", "lastfm-2k/user_artists.dat"):
            ours, best = (self.measure(DATA / data, m, "ndcg@10") for m in ("auto", "graph-svd"))
            self.assertGreater(ours, best - 0.003, data)


unittest.main()
