import csv
import unittest

from tool import ToolTest

LOG = """user,item,date
cy,rice,2023-05-01
cy,rice,2023-05-09
cy,oil,2023-05-02
cy,rice,2023-07-01
di,oil,2023-05-03
di,rice,2023-05-04
di,salt,2023-07-02
"""
CUT = ("--split", "time:from=2023-06-01")


class RepeatsTest(ToolTest):
    def setUp(self):
        super().setUp()
        self.log = self.write("log.csv", LOG)

    def items(self, part, user):
        with (self.scratch / "parts" / part).open() as file:
            return [row["item"] for row in csv.DictReader(file) if row["user"] == user]

    def hits(self, data, *arguments):
        report = self.json("evaluate", data, "--model=popular", "--metric=hit@2", *arguments)
        hits = report["results"][0]["metrics"]["hit@2"]["value"]
        return report["listed_users"], report["repeats"], hits, report["data"]["checksum"]

    def test_earlier_purchases_stay_in_training(self):
        self.run_tool("split", self.log, *CUT, "--output=parts")
        self.assertEqual(sorted(self.items("train.csv", "cy")), ["oil", "rice", "rice"])
        self.assertEqual(self.items("test.csv", "cy"), ["rice"])
        self.assertEqual(self.json("inspect", "parts/train.csv")["max"], 2)

    def test_a_repeat_is_judged_only_on_request(self):
        # Salt is first sold after the cut, so no model can list it.
        self.assertEqual(self.hits(self.log, *CUT)[:3], (1, 1, 0))
        self.assertEqual(self.hits(self.log, *CUT, "--keep-seen")[:3], (2, 1, 0.5))
        self.assertIn("--keep-seen", self.run_tool("evaluate", self.log, *CUT).stderr)
        self.assertEqual(self.hits(self.log, *CUT)[3], self.hits(self.log)[3])

    def test_written_parts_give_the_same_digits(self):
        for cut in (CUT, ("--split=last", "--ordered", "--columns=user,item,-")):
            self.run_tool("split", self.log, *cut, "--output=parts")
            for option in ((), ("--keep-seen",)):
                written = self.hits("parts", "--split=given", *option)
                self.assertEqual(written, self.hits(self.log, *cut, *option))

    def test_a_test_part_of_repeats_alone_names_the_option(self):
        log = self.write("again.csv", LOG.replace("salt", "oil"))
        self.assert_fails(("evaluate", log, *CUT), 1, "nothing is left", "--keep-seen")
        self.assertEqual(self.hits(log, *CUT, "--keep-seen")[:3], (2, 2, 1))

    def test_ordered_lists_lose_their_last_item(self):
        lists = self.write("lists.txt", "cy 9 3 9 1\ndi 5 4\n")
        self.assert_fails(
            ("split", lists, "--layout=lists", "--split=last", "--output=parts"), 1, "--ordered"
        )
        self.run_tool(
            "split", lists, "--layout=lists", "--ordered", "--split=last", "--output=parts"
        )
        self.assertEqual(self.items("train.csv", "cy"), ["9", "3", "9"])
        self.assertEqual(self.items("test.csv", "di"), ["4"])

    def test_tuning_on_written_parts_validates_by_time(self):
        rows = [f"u{n % 9},i{n * n % 23},{1_700_000_000 + n}\n" for n in range(300)]
        log = self.write("long.csv", "user,item,time\n" + "".join(rows))
        self.run_tool("split", log, "--split=time", "--output=parts")
        search = ("--model=ease", "--trials=3", "--keep-seen")
        direct = self.json("tune", log, "--split=time", *search)
        written = self.json("tune", "parts", "--split=given", *search)
        self.assertEqual(written["validation"], "time:test=0.2")
        self.assertEqual(written["value"], direct["value"])
        self.assertIn(
            "can only miss", self.run_tool("tune", log, "--split=holdout", *search).stderr
        )

    def test_the_future_does_not_choose_the_new_items_that_are_ranked(self):
        # Ten new items are as like rice as salt is, and only salt is ever bought.
        new = "".join(f"new{n},grain\n" for n in range(9))
        self.write("items.csv", f"item,genres\nrice,grain\noil,fat\nsalt,grain\n{new}")
        asked = ("--model=content", "--metric=recall@10")
        self.run_tool("split", self.log, *CUT, "--items=items.csv", "--output=parts")
        self.assertIn("new8", (self.scratch / "parts/items.csv").read_text())
        for data in ((self.log, *CUT, "--items=items.csv"), ("parts", "--split=given")):
            report = self.json("evaluate", *data, *asked, "--metric=coverage@10")
            metrics = report["results"][0]["metrics"]
            self.assertEqual(metrics["recall@10"]["value"], 1)
            self.assertAlmostEqual(metrics["coverage@10"]["value"], 10 / 12)

    def test_an_experiment_may_count_repeats(self):
        self.write(
            "mine.json",
            """{"data": "log.csv", "split": "time:from=2023-06-01", "options": {"keep-seen": true},
            "rows": [{"model": "popular", "match": {"hit@2": 0.5}}]}""",
        )
        self.assertEqual(self.json("reproduce", "mine.json")["misses"], 0)


if __name__ == "__main__":
    unittest.main()
