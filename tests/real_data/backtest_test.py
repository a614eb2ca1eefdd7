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


unittest.main()
