"""The default model, as a shop would use it."""

import random
import unittest
from collections import Counter

from logs import START, LogTest

DAY = 86_400
HEADER = "user,item,time"


def shop():
    """Four kinds of user, each with their own items. Items come and go, and staples come again."""
    chance = random.Random(1)
    rows = []
    for _ in range(12_000):
        user, day = chance.randrange(400), 120 * chance.random()
        launch = max(int((day - chance.expovariate(1 / 8)) / 2), 0)
        kind = user % 4 if chance.random() < 0.9 else chance.randrange(4)
        item = f"staple{user % 50}" if chance.random() < 0.2 else f"k{kind}-{launch}"
        rows.append((f"u{user}", item, START + int(day * DAY)))
    return rows


ROWS = shop()


class AutoTest(LogTest):
    def setUp(self):
        super().setUp()
        self.log = self.table("log.csv", HEADER, ROWS)

    def fit(self, log, *options):
        return self.json("train", log, *options, "--output=auto.srec")

    def picks(self, *options):
        return self.json("recommend", "auto.srec", *options)

    def scores(self, *options):
        return [(pick["item"], pick["score"]) for pick in self.picks(*options)]

    def test_it_beats_its_parts_at_both_tasks(self):
        models = [f"--model={name}" for name in ("auto", "trending", "repeat", "ials", "rp3beta")]
        for task in ([], ["--keep-seen"]):
            results = self.json("evaluate", self.log, "--metric=ndcg@10", *models, *task)["results"]
            ours, *others = (result["metrics"]["ndcg@10"]["value"] for result in results)
            self.assertGreater(ours, 1.05 * max(others))

    def test_train_says_what_it_chose_and_how_it_did(self):
        said = self.run_tool("train", self.log, "--output=auto.srec").stderr
        self.assertRegex(said, "auto combines .*trending, repeat. Its weights were learnt")
        trained = self.fit(self.log)
        self.assertRegex(trained["model"], "^auto:.*split=backtest")
        figures = [trained[f"validation_{name}"] for name in ("popular", "trending", "auto")]
        self.assertEqual(figures, sorted(set(figures)))

    def test_it_validates_as_it_is_judged(self):
        for split, inner in {"holdout": "holdout", "last": "last", "time": "backtest"}.items():
            self.run_tool("split", self.log, "--split", split, "--output", split)
            for data in ([self.log, "--split", split], [split, "--split=given"]):
                report = self.json("evaluate", *data, "--model=auto")
                self.assertIn(f"split={inner}", report["results"][0]["model"])
        cut = START + 110 * DAY
        before = self.table("before.csv", HEADER, [row for row in ROWS if row[2] < cut])
        after = self.table("after.csv", HEADER, [row for row in ROWS if row[2] >= cut])
        report = self.json("evaluate", before, "--test", after, "--model=auto")
        self.assertIn("split=backtest", report["results"][0]["model"])

    def test_explanations_read_plainly_and_add_up(self):
        self.fit(self.log)
        picks = self.picks("--user=u7", "--keep-seen", "--explain")
        bought = Counter(row[1] for row in ROWS if row[0] == "u7")["staple7"]
        self.assertEqual(picks[0]["item"], "staple7")
        self.assertEqual(picks[0]["explanation"]["terms"][0]["label"], f"bought {bought} times")
        for pick in picks:
            terms = pick["explanation"]["terms"]
            total = pick["explanation"]["base"] + sum(term["contribution"] for term in terms)
            self.assertAlmostEqual(total, pick["score"], delta=1e-3)
            self.assertIn("trending", [term["label"] for term in terms if term["item"] is None])
        table = self.run_tool("recommend", "auto.srec", "--user=u7", "--explain").stdout
        self.assertIn("because of k3-", table)

    def test_strangers_get_trending_and_a_history_gets_its_users_list(self):
        self.fit(self.log, "--model=trending")
        trending = self.scores("--user=nobody")
        self.fit(self.log)
        self.assertEqual(self.scores("--user=nobody"), trending)
        history = self.table("own.csv", "item,time", [row[1:] for row in ROWS if row[0] == "u7"])
        for task in ([], ["--keep-seen"]):
            known = self.scores("--user=u7", *task)
            self.assertEqual(self.scores("--history", history, *task), known)
        self.fit(self.log, "--no-histories")
        self.assertEqual(self.scores("--history", history, "--keep-seen"), known)

    def test_new_items_are_ranked_by_their_features(self):
        described = [(item, item[:2]) for item in {row[1] for row in ROWS}]
        new = [(f"new{kind}", f"k{kind}") for kind in range(4)]
        self.fit(self.log, "--items", self.table("items.csv", "item,genres", described + new))
        only = self.write("new.txt", "".join(f"{item}\n" for item, _ in new))
        for kind in range(4):
            best = self.picks(f"--user=u{kind}", "--only", only)[0]
            self.assertEqual((best["item"], best["fallback"]), (f"new{kind}", False))
        similar = self.json("similar", "auto.srec", "--item=new2")
        self.assertTrue(all(row["item"].startswith("k2") for row in similar))

    def test_odd_times_give_sound_lists(self):
        logs = {
            "all equal": [(*row[:2], START) for row in ROWS],
            "one day": [(*row[:2], START + (row[2] - START) // 120) for row in ROWS],
            "a long gap": [*ROWS, ("u1", "k0-3", START + 900 * DAY)],
            "2099": [*ROWS, ("u1", "k0-3", 4_070_908_800)],
            "too few to learn from": ROWS[:1500],
        }
        for name, rows in logs.items():
            with self.subTest(name):
                self.fit(self.table("odd.csv", HEADER, rows))
                items = [
                    self.picks(f"--user=u{user}", "--count=1")[0]["item"] for user in range(4, 24)
                ]
                right = [item.startswith(f"k{user % 4}") for user, item in enumerate(items)]
                self.assertGreaterEqual(sum(right), 15, items)
                if name != "all equal":
                    launches = sorted(int(item[3:]) for item in items if item[0] == "k")
                    self.assertGreater(launches[5], 45, items)
        equal = self.table("equal.csv", HEADER, logs["all equal"])
        self.assert_fails(["train", equal, "--model=auto:split=backtest", "--output=m"], 1, "times")

    def test_one_wrong_date_leaves_its_users_list_much_as_it_was(self):
        lists = []
        for rows in (ROWS, [*ROWS, ("u1", "k0-3", 4_070_908_800)]):
            self.fit(self.table("dated.csv", HEADER, rows))
            lists.append([item for item, _ in self.scores("--user=u1", "--keep-seen")])
        self.assertEqual(lists[1][0], "staple1")
        self.assertGreaterEqual(len(set(lists[0]) & set(lists[1])), 8)

    def test_a_new_start_after_a_pause_is_what_trends(self):
        start = [(f"u{n}", f"fresh{n % 7}", START + 200 * DAY + 900 * n) for n in range(300)]
        self.fit(self.table("again.csv", HEADER, ROWS + start))
        self.assertRegex(self.picks("--user=nobody")[0]["item"], "^fresh")

    def test_with_little_memory_it_takes_less(self):
        self.run_tool("datasets", "generate", "--ratings=400000", "--log", "--output=made.csv")
        self.assertRegex(self.fit("made.csv", "--memory=50M")["model"], r"^auto:parts=\[rp3beta")

    def test_a_generated_log_has_repeats_and_trends(self):
        self.run_tool("datasets", "generate", "--ratings=30000", "--log", "--output=made.csv")
        self.assertLess(self.counts("made.csv")[2], 25_000)
        trained = self.fit("made.csv")
        self.assertGreater(trained["validation_trending"], 2 * trained["validation_popular"])


unittest.main()
