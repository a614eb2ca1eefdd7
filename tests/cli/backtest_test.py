"""Backtests, and the models that know of time, against sums done by hand."""

import csv
import math
import os
import random
import stat
import unittest
from collections import Counter, defaultdict

from logs import START, LogTest, as_date

DAY = 86_400
HEADER = "user,item,time"
SPLIT = "--split=backtest:windows=3,days=7,from=2024-02-05"
FIRST_CUT = START + 35 * DAY


def news(days=60, life=2.0, count=9000):
    """Two items appear each day, and fade. Users keep arriving, and some read an item again."""
    chance = random.Random(1)
    rows = []
    while len(rows) < count:
        item = chance.randrange(2 * days)
        day = item / 2 + chance.expovariate(1 / life)
        if day < days and chance.random() < 0.2 + 0.8 * (item % 5 == 0):
            rows.append(
                (f"u{chance.randrange(40 + int(6 * day))}", f"i{item}", START + int(day * DAY))
            )
    return rows


ROWS = news()


class BacktestTest(LogTest):
    def setUp(self):
        super().setUp()
        self.log = self.table("log.csv", HEADER, ROWS)

    def evaluate(self, log, *options):
        return self.json("evaluate", log, "--metric=ndcg@10", *options)

    def ndcg(self, *arguments):
        return [result["metrics"]["ndcg@10"] for result in self.evaluate(*arguments)["results"]]

    def test_each_window_follows_all_that_came_before(self):
        self.run_tool("split", self.log, SPLIT, "--output=parts")
        for number in (1, 2, 3):
            cut = FIRST_CUT + 7 * DAY * (number - 1)
            for part, (begin, end) in {"train": (0, cut), "test": (cut, cut + 7 * DAY)}.items():
                with (self.scratch / f"parts/{part}{number}.csv").open() as file:
                    found = [
                        (r["user"], r["item"], int(r["timestamp"])) for r in csv.DictReader(file)
                    ]
                self.assertEqual(sorted(found), sorted(r for r in ROWS if begin <= r[2] < end))
        self.assertEqual(
            self.ndcg("parts", "--split=given", "--model=trending"),
            self.ndcg(self.log, SPLIT, "--model=trending"),
        )

    def test_trending_and_the_report_by_hand(self):
        expected = defaultdict(list)
        new_users = repeats = 0
        for cut in range(FIRST_CUT, FIRST_CUT + 21 * DAY, 7 * DAY):
            latest = {(u, i): t for u, i, t in sorted(ROWS, key=lambda row: row[2]) if t < cut}
            scores = Counter()
            for (_, item), time in latest.items():
                scores[item] += 0.5 ** ((cut - time) / (3 * DAY))
            pairs = {(u, i) for u, i, t in ROWS if cut <= t < cut + 7 * DAY}
            repeats += len(pairs & latest.keys())
            known = {user for user, _ in latest}
            groups = defaultdict(list)
            for user in {user for user, _ in pairs - latest.keys()}:
                wanted = {i for u, i in pairs - latest.keys() if u == user}
                top = [item for item, _ in scores.most_common() if (user, item) not in latest][:10]
                gain = sum(1 / math.log2(n + 2) for n, item in enumerate(top) if item in wanted)
                ideal = sum(1 / math.log2(n + 2) for n in range(min(len(wanted), 10)))
                for group in ("all", "returning_users" if user in known else "new_users"):
                    groups[group].append(gain / ideal)
            new_users += len(groups["new_users"])
            for group, values in groups.items():
                expected[group].append(sum(values) / len(values))
        report = self.evaluate(self.log, SPLIT, "--model=trending:half_life=3")
        metric = report["results"][0]["metrics"]["ndcg@10"]
        self.assertEqual((report["new_users"], report["repeats"]), (new_users, repeats))
        for found, by_hand in zip(metric["by_fold"], expected["all"], strict=True):
            self.assertAlmostEqual(found, by_hand)
        for group in ("new_users", "returning_users"):
            self.assertAlmostEqual(metric[group]["value"], sum(expected[group]) / 3)

    def test_the_default_for_a_log_gives_a_spec_that_repeats_it(self):
        report = self.evaluate(self.log)
        self.assertRegex(report["split"], r"^backtest:windows=3,days=2,from=2024-02-24$")
        self.assertRegex(report["best_lists"]["model"], "^(trending|auto)")
        again = self.evaluate(self.log, "--split", report["split"], "--model=popular")
        self.assertEqual(again["test_checksums"], report["test_checksums"])
        self.assertEqual(report["data"]["checksum"], self.checksum(self.log, "--split=holdout"))
        rated = self.table(
            "rated.csv", "user,item,time,rating", [(*row, 1 + row[2] % 5) for row in ROWS]
        )
        at_once = self.table("at-once.csv", HEADER, [(*row[:2], START) for row in ROWS])
        for log in (rated, at_once):
            self.assertEqual(self.evaluate(log, "--model=trending")["split"], "holdout:test=0.2")
        self.assert_fails(["evaluate", at_once, "--split=backtest"], 1, "every time is")

    def test_nothing_after_the_cut_reaches_a_choice(self):
        noise = [(f"u{n % 300}", f"i{n % 11}", FIRST_CUT + n) for n in range(5000)]
        trials = []
        for log in (self.log, self.table("noisy.csv", HEADER, ROWS + noise)):
            tuning = self.json(
                "tune",
                log,
                SPLIT,
                "--model=ease",
                "--trials=2",
                "--journal",
                log.with_suffix(".journal"),
            )
            self.assertEqual(tuning["validation"], "backtest:windows=3,days=7,from=2024-01-15")
            trials.append([(trial["model"], trial["value"]) for trial in tuning["trials"]])
        self.assertEqual(*trials)

    def test_stragglers_move_neither_the_windows_nor_the_lists(self):
        usual = self.evaluate(self.log, "--model=trending")
        for time in (START + 400 * DAY, 4_070_908_800):
            late = self.table("late.csv", HEADER, [*ROWS, ("u1", "i3", time), ("u2", "i3", time)])
            self.assertIn(
                "long after that: 2", self.run_tool("split", late, "--output=parts").stderr
            )
            self.assertEqual(
                self.evaluate(late, "--model=trending")["test_checksums"], usual["test_checksums"]
            )
            self.assertEqual(
                self.top(late, "trending", "nobody"), self.top(self.log, "trending", "nobody")
            )

    def test_a_window_with_nothing_to_judge_or_barely_begun_is_left_out(self):
        last = FIRST_CUT + 14 * DAY
        rows = [row for row in ROWS if row[2] < last] + [
            (*row[:2], last + 9) for row in ROWS[:50] if row[2] < last
        ]
        done = self.run_tool(
            "evaluate", self.table("again.csv", HEADER, rows), SPLIT, "--model=popular"
        )
        self.assertIn("window 3 is left out", done.stderr)
        self.assertIn("in 2 folds", done.stdout)
        thin = self.table("thin.csv", HEADER, [*ROWS, ("u1", "i1", START + 60 * DAY + 5)])
        spec = self.evaluate(thin, "--model=popular", "--split=backtest:days=1")["split"]
        self.assertEqual(spec, "backtest:windows=3,days=1,from=2024-02-27")

    def test_times_that_cannot_carry_a_backtest_get_a_holdout(self):
        rows = [(*row[:2], START + (n == 0)) for n, row in enumerate(ROWS)]
        done = self.run_tool("evaluate", self.table("even.csv", HEADER, rows), "--model=popular")
        self.assertIn("too few events", done.stderr)
        self.assertIn("split holdout", done.stdout)

    def test_a_log_of_one_day_and_one_of_days_alone(self):
        hours = self.table(
            "hours.csv", HEADER, [(u, i, START + (t - START) // 60) for u, i, t in ROWS]
        )
        days = self.table("days.csv", HEADER, [(u, i, as_date(t, "%Y-%m-%d")) for u, i, t in ROWS])
        for log in (hours, days):
            report = self.evaluate(log, "--model=popular", "--model=trending")
            self.assertEqual(
                (report["folds"], report["best_lists"]["model"]), (3, "trending:half_life=learnt")
            )
            self.assertEqual(
                self.evaluate(log, "--model=popular", "--split", report["split"])["test_checksums"],
                report["test_checksums"],
            )
        self.assert_fails(
            ["evaluate", days, "--split=backtest:from=2030-01-01"], 1, "no window", "2024-02-29"
        )

    def top(self, log, model, user, *options):
        self.run_tool("train", log, "--model", model, "--output=model.srec")
        picks = self.json("recommend", "model.srec", "--user", user, "--count=3", *options)
        return [pick["item"] for pick in picks]

    def test_the_pace_follows_the_data(self):
        def learnt(rows):
            said = self.run_tool(
                "train",
                self.table("paced.csv", HEADER, rows),
                "--model=trending",
                "--output=model.srec",
            ).stderr
            return float(said.split("half_life=")[1].split()[0])

        chance = random.Random(2)
        steady = [(user, int(2000 * chance.random() ** 1.5), time) for user, _, time in ROWS]
        self.assertLess(learnt(ROWS), 2)
        self.assertGreater(learnt(steady), 4)

    def test_repeat_ranks_by_count_and_age(self):
        own = [("ann", "tea", START + n * DAY) for n in range(3)] + [
            ("ann", "jam", START + 50 * DAY)
        ]
        log = self.table(
            "shop.csv", HEADER, ROWS + own + [("bob", "jam", START), ("bob", "jam", START + 1)]
        )
        self.assertEqual(
            self.top(log, "repeat:half_life=1000", "ann", "--keep-seen")[:2], ["tea", "jam"]
        )
        self.assertEqual(
            self.top(log, "repeat:half_life=5", "ann", "--keep-seen")[:2], ["jam", "tea"]
        )
        self.assertEqual(self.top(log, "repeat", "ann"), self.top(log, "trending", "nobody"))
        history = self.table("history.csv", "item,time", [row[1:] for row in own])
        self.run_tool("train", log, "--model=repeat:half_life=5", "--output=model.srec")
        lists = [
            self.json("recommend", "model.srec", *who, "--keep-seen")
            for who in (["--user=ann"], ["--history", history])
        ]
        self.assertEqual(*([(pick["item"], pick["score"]) for pick in each] for each in lists))

    def test_the_page_shows_windows_and_users_and_is_as_private_as_the_log(self):
        titles = self.table(
            "titles.csv", "item,title", [(f"i{n}", f"<Story {n}>") for n in range(120)]
        )
        os.chmod(self.log, 0o600)
        self.run_tool(
            "evaluate", self.log, "--items", titles, "--model=trending", "--report=page.html"
        )
        page = self.scratch / "page.html"
        for words in ("By window", "returning users", "<dt>History</dt><dd>&#60;Story "):
            self.assertIn(words, page.read_text())
        self.assertEqual(stat.S_IMODE(page.stat().st_mode), 0o600)


unittest.main()
