import unittest
from collections import Counter

from tool import ToolTest, real_data

DATA = real_data()
CHILDREN = "Toy Story\nThe Lion King\nAladdin (1992)\nFinding Nemo\nMonsters, Inc.\n"
HORROR = "The Shining 1980\nThe Exorcist\nHalloween 1978\nNightmare on Elm Street (1984)\nScream\n"


class DefaultModel(ToolTest):
    def test_different_tastes_get_different_lists(self):
        self.run_tool("train", DATA / "ml-latest-small", "--output", "m")
        lists = []
        for history in (CHILDREN, HORROR):
            ask = ["recommend", "m", "--history", self.write("history", history)]
            self.assertEqual(self.run_tool(*ask).stderr, "")
            lists.append({row["item"] for row in self.json(*ask)})
        self.assertEqual([len(items) for items in lists], [10, 10])
        self.assertLessEqual(len(lists[0] & lists[1]), 3)


class SimilarItems(ToolTest):
    def test_few_neighbours_are_nearly_empty(self):
        for data, separator in [
            ("lastfm-2k/user_artists.dat", "\t"),
            ("ml-latest-small/ratings.csv", ","),
        ]:
            rows = (DATA / data).read_text().splitlines()[1:]
            users = Counter(row.split(separator)[1] for row in rows)
            for model in ("ials", "pure-svd"):
                self.run_tool("train", DATA / data, "--model", model, "--output", "m")
                neighbors = [
                    users[row["neighbor"]]
                    for row in self.json("similar", "m", "--all")
                    if 10 <= users[row["item"]] <= 20
                ]
                self.assertGreater(len(neighbors), 5000)
                self.assertLess(sum(n <= 3 for n in neighbors), 0.05 * len(neighbors))


unittest.main()
