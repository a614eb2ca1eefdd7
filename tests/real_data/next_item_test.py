"""The protocols of the next item, and the quick models on them."""

import unittest

from tool import ToolTest, real_data

DATA = real_data()
LAST = ["--ordered", "--split=last:n=1,reveal=1"]
BEAUTY = [DATA / "amazon-beauty/Beauty.txt", "--layout=lists", *LAST]
MOVIES = [DATA / "sasrec-ml-1m/ml-1m.txt", *LAST]


class NextItemTest(ToolTest):
    def hits(self, data, model):
        return self.measure(data[0], model, "hit@10", *data[1:])

    def test_popularity_gives_the_values_of_numpy(self):
        self.assertAlmostEqual(self.hits(BEAUTY, "popular"), 0.0115, delta=0.0002)
        self.assertAlmostEqual(self.hits(MOVIES, "popular"), 0.0369, delta=0.0002)

    def test_sequence_passes_plain_decayed_rules(self):
        self.assertGreater(self.hits(MOVIES, "sequence"), 0.285)

    def test_diginetica_has_its_published_prefixes(self):
        files = [DATA / "diginetica/train.txt", "--test", DATA / "diginetica/test.txt"]
        options = ["--layout=lists", "--ordered", "--prefixes", "--keep-seen"]
        report = self.json("evaluate", *files, *options, "--model=sequence:search=false")
        self.assertEqual(report["listed_users"], 60_858)
        self.assertGreater(report["results"][0]["metrics"]["hit@20"]["value"], 0.507)


unittest.main()
