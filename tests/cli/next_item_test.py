"""The protocols and the models of the next item, against counts done by hand."""

import csv
import json
import random
import unittest
from collections import Counter

from logs import LogTest

READING = ["--layout=lists", "--ordered"]


def walks(count, seed):
    """Most clicks go to the next item. Items are not equally popular, and some come again."""
    chance = random.Random(seed)
    sessions = []
    for _ in range(count):
        session = [int(40 * chance.random() ** 2)]
        while len(session) < 2 or chance.random() < 0.75:
            again, onward = chance.choice(session), (session[-1] + 1) % 40
            session.append(chance.choices([onward, again, chance.randrange(40)], [7, 2, 1])[0])
        sessions.append(session)
    return sessions


TRAIN, TEST = walks(900, 1), walks(120, 2)


class NextItemTest(LogTest):
    def lines(self, name, sessions, first=0):
        rows = (" ".join(map(str, [f"s{first + n}", *items])) for n, items in enumerate(sessions))
        return self.write(name, "\n".join(rows) + "\n")

    def setUp(self):
        super().setUp()
        self.log = self.lines("train.txt", TRAIN)
        self.later = self.lines("test.txt", TEST, first=1000)

    def evaluate(self, *arguments):
        report = self.json("evaluate", *arguments, "--metric=mrr@5")
        return report["listed_users"], report["results"][0]["metrics"]["mrr@5"]["value"]

    def by_hand(self, trained, cases, *options):
        """From the lists that a saved model gives to each history."""
        self.run_tool(
            "train", self.lines("own.txt", trained), *READING, "--model=sequence", "--output=m.srec"
        )
        total = 0
        for (history, target), times in Counter(cases).items():
            file = self.write("history.txt", "".join(f"{item}\n" for item in history))
            picks = self.json("recommend", "m.srec", "--history", file, "--count=5", *options)
            total += sum(
                times / n for n, pick in enumerate(picks, 1) if pick["item"] == str(target)
            )
        return len(cases), total / len(cases)

    def test_each_prefix_predicts_its_next_event(self):
        sessions = [*TEST[:40], [3, 20, "unknown", 21, 4], [8, 30, "unknown", "other", 9]]
        cases = [(tuple(s[:n]), s[n]) for s in sessions for n in range(1, len(s))]
        later = self.lines("few.txt", sessions, first=1000)
        call = [self.log, "--test", later, *READING, "--prefixes", "--model=sequence"]
        for options, kept in (
            (["--keep-seen"], cases),
            ([], [case for case in cases if case[1] not in case[0]]),
        ):
            found, expected = self.evaluate(*call, *options), self.by_hand(TRAIN, kept, *options)
            self.assertEqual(found[0], expected[0])
            self.assertAlmostEqual(found[1], expected[1])

    def test_a_revealed_event_is_shown_and_not_trained_on(self):
        sessions = [s[:2] for s in TRAIN[100:]] + TRAIN[:100]
        log, split = self.lines("mixed.txt", sessions), "--split=last:n=1,reveal=1"
        trained = [s[:-2] if len(s) > 2 else s for s in sessions]
        cases = [(tuple(s[:-1]), s[-1]) for s in sessions if len(s) > 2 and s[-1] not in s[:-1]]
        found = self.evaluate(log, *READING, split, "--model=sequence")
        expected = self.by_hand(trained, cases)
        self.assertEqual(found[0], expected[0])
        self.assertAlmostEqual(found[1], expected[1])

        self.run_tool("split", log, *READING, split, "--output=parts")
        with (self.scratch / "parts/histories.csv").open() as file:
            revealed = [int(row["item"]) for row in csv.DictReader(file)]
        self.assertEqual(sorted(revealed), sorted(s[-2] for s in sessions if len(s) > 2))
        self.assertEqual(self.evaluate("parts", "--split=given", "--model=sequence"), found)

    def test_whole_sessions_can_be_held_out_of_one_file(self):
        split = "--split=users:test=0.5,history=0.001"
        count, value = self.evaluate(
            self.log, *READING, split, "--prefixes", "--keep-seen", "--model=sequence"
        )
        self.assertAlmostEqual(count / sum(len(s) - 1 for s in TRAIN), 0.5, delta=0.06)
        self.assertGreater(value, 0.65)

    def test_ties_in_time_keep_the_files_order_only_if_it_is_ordered(self):
        rows = [(n, item, 1_700_000_000 + n) for n, s in enumerate(TRAIN) for item in s]
        log = self.table("ties.csv", "user,item,time", rows)
        values = [
            self.evaluate(log, *ordered, "--split=time", "--prefixes", "--model=sequence")[1]
            for ordered in (["--ordered"], [])
        ]
        self.assertGreater(values[0], 1.3 * values[1])

    def test_sessions_with_times(self):
        rows = [
            (n, item, 1_700_000_000 + 3600 * n + click)
            for n, session in enumerate(TRAIN)
            for click, item in enumerate(session)
        ]
        log = self.table("clicks.csv", "user,item,time", rows)
        trained = self.json("train", log, "--output=m.srec")
        self.assertRegex(trained["model"], "sequence.*split=last")
        call = ["evaluate", log, "--model=sequence"]
        self.assertIn("--prefixes", self.run_tool(*call).stderr)
        for split in ("holdout", "users:history=0.001"):
            self.assert_fails([*call, "--prefixes", "--split", split], 1, "drawn at random")

    def test_a_later_dislike_cancels_a_step(self):
        rows = [(n, item, 5 if item else 1) for n, s in enumerate(TRAIN) for item in s]
        log = self.table("rated.csv", "user,item,rating", rows)
        self.run_tool("train", log, "--ordered", "--model=sequence", "--output=m.srec")
        history = self.write("history.txt", "20,5\n3,5\n3,1\n")
        self.assertEqual(self.json("recommend", "m.srec", "--history", history)[0]["item"], "21")

    def test_the_defaults_follow_the_order(self):
        report = self.json("evaluate", self.log, *READING)
        self.assertEqual(report["split"], "last:n=1")
        self.assertRegex(report["best_lists"]["model"], "^(sequence|auto)")
        trained = self.json("train", self.log, *READING, "--output=m.srec")
        self.assertRegex(trained["model"], "sequence.*split=last")
        for history, best in (("3\n20\n", "21"), ("20\n3\n", "4")):
            picks = self.json("recommend", "m.srec", "--history", self.write("h.txt", history))
            self.assertEqual(picks[0]["item"], best)
        tuned = self.json(
            "tune",
            self.log,
            "--test",
            self.later,
            *READING,
            "--prefixes",
            "--model=rp3beta",
            "--trials=2",
        )
        self.assertEqual(tuned["validation"], "last:n=1")

    def test_what_needs_an_order_says_so(self):
        for model in ("sequence", "sequence-net"):
            call = ["train", self.log, "--layout=lists", "--model", model, "--output=m"]
            self.assert_fails(call, 1, model, "--ordered")
        call = ["train", self.lines("single.txt", [[1], [2], [1]]), *READING, "--output=m"]
        self.assert_fails([*call, "--model=sequence-net"], 1, "no user has two events")
        self.assertIn("usual values", self.run_tool(*call, "--model=sequence").stderr)
        self.assert_fails([*call, "--model=auto:split=holdout,parts=[sequence]"], 2, "split=last")
        both = ["evaluate", self.log, "--test", self.later, "--prefixes", "--model=popular"]
        self.assert_fails([*both, "--layout=lists"], 1, "--ordered")
        self.assert_fails([*both, *READING, "--rank-among=cold"], 2, "--prefixes")

    def test_an_experiment_of_several_tables_leaves_out_what_it_cannot_find(self):
        options = {"layout": "lists", "ordered": True}
        rows = [{"model": "sequence", "reach": {"hit@5": 0.7}}]
        tables = [
            {"data": data, "options": options, "rows": rows} for data in ("train.txt", "gone")
        ]
        done = self.run_tool("reproduce", self.write("e.json", json.dumps({"tables": tables})))
        self.assertRegex(done.stdout, "train.txt: sequence .* reached")
        self.assertIn("is left out", done.stderr)


unittest.main()
