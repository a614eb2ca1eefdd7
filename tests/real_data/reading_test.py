"""The published counts of public data sets."""

import json
import unittest

from tool import ToolTest, real_data

DATA = real_data()
JESTER = ["--layout", "sheet", "--missing", "99", "--skip-columns", "1"]


class ReadingTest(ToolTest):
    def test_counts(self):
        for name, options, counts, mean, fields in [
            ("ml-100k", [], (943, 1682, 100_000), 3.5299, ["title", "genres"]),
            ("ml-1m", [], (6040, 3706, 1_000_209), 3.5816, ["title", "genres"]),
            ("ml-latest-small", [], (610, 9724, 100_836), 3.5016, ["title", "genres", "tags"]),
            ("ncf-ml-1m", [], (6040, 3706, 994_169 + 6040), 3.5816, []),
            ("gowalla", [], (29_858, 40_981, 810_128 + 217_242), 1, []),
            ("jester", JESTER, (24_983, 100, 1_810_455), 0.8798, []),
            ("matrix-market/karate.mtx", [], (34, 34, 156), 1, []),
        ]:
            with self.subTest(name):
                report = self.json("inspect", DATA / name, *options)
                self.assertEqual((report["users"], report["items"], report["ratings"]), counts)
                self.assertAlmostEqual(report["mean"], mean, places=4)
                self.assertEqual((report["item_fields"], report["doubts"]), (fields, []))

    def test_a_shop_s_daily_files(self):
        done = self.run_tool("train", DATA / "online-retail", "--output=shop.srec", "--format=json")
        for words in ("305 files", "(guests) left out: 135080", "off their purchases: 8905"):
            self.assertIn(words, done.stderr)
        report = json.loads(done.stdout)
        self.assertEqual(
            (report["users"], report["items"], report["ratings"]), (4326, 3649, 265_220)
        )

    def test_a_news_feed_s_events(self):
        options = ["--columns", "user=personId,item=contentId"]
        self.assertIn("--events", self.json("inspect", DATA / "deskdrop", *options)["doubts"][0])
        report = self.json("inspect", DATA / "deskdrop", *options, "--events", "all")
        facts = [report[key] for key in ["users", "items", "ratings", "duplicates", "doubts"]]
        self.assertEqual(facts, [1895, 2987, 40_710, 72_312 - 40_710, []])

    def test_play_counts(self):
        report = self.json("inspect", DATA / "lastfm-2k")
        facts = [report[key] for key in ["users", "items", "ratings", "max", "feedback"]]
        self.assertEqual(facts, [1892, 17_632, 92_834, 352_698, "implicit"])
        as_ratings = self.json("inspect", DATA / "lastfm-2k", "--feedback", "explicit")
        self.assertIn("--liked", as_ratings["doubts"][0])

    def test_zeros_and_a_stray_rating(self):
        report = self.json("inspect", DATA / "book-crossing")
        facts = [report[key] for key in ["users", "items", "ratings", "max", "scale", "liked"]]
        self.assertEqual(facts, [105_283, 340_547, 1_149_778, 11, [0, 10], 7])
        self.assertIn("--zero", report["doubts"][0])

    def test_a_sheet_names_each_option_that_it_needs(self):
        self.assert_fails(["inspect", DATA / "jester"], 1, "--layout sheet")
        for given, needed in [(2, "--missing 99"), (4, "--skip-columns 1")]:
            self.assertIn(
                needed, self.json("inspect", DATA / "jester", *JESTER[:given])["doubts"][0]
            )


unittest.main()
