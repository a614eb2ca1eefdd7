"""Batches, today's events, filters on labels and similar items, as a shop asks for them."""

import random
import unittest
from collections import Counter

from fixtures import FOLDER
from tool import ToolTest

ITEMS = range(1, 41)


class ShopTest(ToolTest):
    def setUp(self):
        super().setUp()
        draw = random.Random(1)
        self.bought = {user: draw.sample(ITEMS, 6) for user in range(1, 61)}
        rows = [f"{user},{item}\n" for user, items in self.bought.items() for item in items]
        self.write("orders.csv", "user,item\n" + "".join(rows))
        rows = [
            f"{i},Thing {i},Make {i % 3},{i % 4},{i % 2},{'Red|Blue' if i % 5 else 'Green'}\n"
            for i in ITEMS
        ]
        self.write("items.csv", "item,title,Brand,shelf_id,in_stock,colour\n" + "".join(rows))
        self.run_tool("train", "orders.csv", "--items=items.csv", "--model=ease", "--output=model")

    def lists(self, *options, **more):
        found = {}
        for row in self.json("recommend", "model", *options, **more):
            found.setdefault(row["user"], []).append((int(row["item"]), row["score"]))
        return found

    def of_history(self, items):
        return self.lists("--history=-", input="".join(f"{item}\n" for item in items))[None]

    def test_several_users_get_their_own_lists_in_the_order_asked(self):
        expected = [(user, self.lists("--user", user)[user]) for user in ("9", "2", "new")]
        self.assertEqual(list(self.lists("--user=9", "--user=2", "--user=new").items()), expected)
        for text in [
            "9\n2\n9\nnew\n",
            "\ufeffid\r\n9\r\n\r\n2\r\nnew",
            "9,2,new\n",
            "Report\nname,user_id\nAnn,9\nBob,2\nCy,new\n",
            "email;Customer ID\na@b;9\n;2\nc;new\n",
            '{"user": 9}\n{"user": 2}\n{"user": "new"}\n',
        ]:
            self.write("users.txt", text)
            self.assertEqual(list(self.lists("--users=users.txt").items()), expected, text)
        for text, words in [("9.0\n2.0\n", "'9.0'"), ("a,9\nb,2\n", "no column is named")]:
            self.write("users.txt", text)
            self.assert_fails(["recommend", "model", "--users=users.txt"], 1, words)

    def test_a_table_of_histories_is_of_new_users_or_adds_to_known_ones(self):
        self.write("today.csv", "user,item\n2,7\nann,3\n2,8\n,9\nbob,999\n")
        alone = self.lists("--history=today.csv")
        self.assertEqual(list(alone), ["2", "ann", "bob"])
        self.assertEqual(alone["2"], self.of_history([7, 8]))

        joined = self.of_history([*self.bought[2], 7, 8])
        self.assertEqual(self.lists("--user=2", "--history=-", input="7\n8\n"), {"2": joined})
        asked = self.lists("--users=today.csv", "--history=today.csv")
        self.assertEqual(asked, alone | {"2": joined})
        self.assertEqual(self.lists("--all", "--history=today.csv"), self.lists("--all") | asked)

        self.write("own.csv", f"user,item\nann,{alone['ann'][0][0]}\n")
        denied = self.lists("--history=today.csv", "--exclude=own.csv")
        self.assertEqual((denied["ann"][0], denied["2"]), (alone["ann"][1], alone["2"]))

    def test_todays_log_is_read_as_the_training_log_was(self):
        rows = [f"{u},{i},view\n" for u, items in self.bought.items() for i in items]
        self.write("log.csv", "user,item,event\n1,1,buy\n1,2,shown\n" + "".join(rows))
        options = ["--events=view=1,buy=5", "--model=item-knn", "--output=model"]
        self.run_tool("train", "log.csv", *options)
        today = "item,event,quantity\n7,view,1\n8,BUY,2\n9,shown,1\n10,buy,-1\n"
        self.assertEqual(
            self.lists("--history=-", input=today)[None], self.of_history(["7,1", "8,10"])
        )

    def test_events_of_nobody_or_of_a_misspelt_user_are_refused(self):
        for text, words in [("7\n", "whose events"), ("user,item\n2.0,7\n", "'2.0'")]:
            self.write("today.csv", text)
            call = ["recommend", "model", "--user=2", "--user=3", "--history=today.csv"]
            self.assert_fails(call, 1, words)

    def test_any_column_of_the_items_can_filter(self):
        ranking = self.lists("--user=5", "--count=40")["5"]
        for rules, admits in [
            (["Brand=Make 1"], lambda i: i % 3 == 1),
            (["shelf_id=0|3", "in_stock=1"], lambda i: i % 4 == 3),
            (["colour!=Blue"], lambda i: i % 5 == 0),
        ]:
            found = self.lists("--user=5", *(f"--where={rule}" for rule in rules))["5"]
            self.assertEqual(found, [pick for pick in ranking if admits(pick[0])][:10])
        varied = self.lists("--user=5", "--max-per=brand=2")["5"]
        self.assertEqual(Counter(item % 3 for item, _ in varied), {0: 2, 1: 2, 2: 2})

    def test_a_filter_on_labels_says_what_it_lacks(self):
        self.assert_fails(["recommend", "model", "--all", "--where=color=Red"], 1, "mean colour?")
        self.assert_fails(["similar", "model", "--all", "--where=colour=Gren"], 1, "mean Green?")
        old = ["recommend", FOLDER / "content.srec", "--all", "--where=genres=quiet drama"]
        self.assert_fails(old, 1, "trained again")
        self.run_tool("train", "orders.csv", "--model=ease", "--output=model")
        self.assert_fails(["recommend", "model", "--all", "--max-per=brand=1"], 1, "--items")

    def test_similar_items_for_every_page(self):
        self.write("sold-out.txt", "3\nThing 9\n")
        filters = ["--exclude=sold-out.txt", "--where=brand=Make 0", "--count=4"]
        rows = self.json("similar", "model", "--all", *filters)
        self.assertEqual([int(row["item"]) for row in rows[::4]], list(ITEMS))
        self.assertLessEqual({int(row["neighbor"]) for row in rows}, {6, *range(12, 41, 3)})
        self.assertEqual(
            [(row["neighbor"], row["score"]) for row in rows[:4]],
            [(r["item"], r["score"]) for r in self.json("similar", "model", "--item=1", *filters)],
        )
        self.assert_fails(["similar", "model", "--user=1", *filters], 2, "for items")


unittest.main()
