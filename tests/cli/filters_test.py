"""A filter fails closed, and our CSV is safe in a spreadsheet and reads back to the same ids."""

import csv
import io
import unittest

from tool import ToolTest

ODD_IDS = ["=1+1", "+4471", "-7.5", "-x1", "@x3", "'-x1", "'tis", "''=2", "+1+1", "a\tb"]


class FiltersTest(ToolTest):
    def setUp(self):
        super().setUp()
        rows = "".join(f"{user},{item}\n" for user in range(1, 7) for item in range(1, 8 - user))
        self.write("clicks.csv", "user,item\n" + rows)
        self.run_tool("train", "clicks.csv", "--model=popular", "--output=model")

    def lists(self, *options):
        found = {}
        for row in self.json("recommend", "model", "--keep-seen", "--count=2", *options):
            found.setdefault(row["user"], []).append(row["item"])
        return found

    def refuse(self, option, text, *words):
        self.write("filter.csv", text)
        self.assert_fails(("recommend", "model", "--all", option, "filter.csv"), 1, *words)

    def test_a_filter_that_would_miss_is_an_error(self):
        for option in ("--exclude", "--only"):
            self.refuse(option, "1.0\n2.0\n", "line 1", "'1.0'", "'1'")
            self.refuse(option, "item\n1\n2.00\n", "line 3", "'2.00'")
            self.refuse(option, "1\n002\n", "line 2", "'002'")
            self.refuse(option, "1\n+2\n", "line 2", "'+2'")
            self.refuse(option, "1,gone\n2.0,sold out\n", "line 2", "'2.0'")
            self.refuse(option, "user,item\n001,1\n2,2\n", "no user '001'")
            self.refuse(option, "shopper,item\n5,1\n3,2\n", "column 1 holds users")
            self.refuse(option, "sku-1\nsku-2\n", "no item that the model has")
            self.refuse(option, "user,item\n1.0,1\n", "no user '1.0'")
            self.refuse(option, "user,item\nann,1\n", "no user that the model has")
            self.refuse(option, "user,item\n1,1\n,2\n", "others do not")

    def test_lost_zeros_and_users_under_another_name_are_errors(self):
        self.write("orders.csv", "user,item\nann,0451\nbob,1001\n")
        self.run_tool("train", "orders.csv", "--model=popular", "--output=model")
        self.refuse("--exclude", "451\n1001\n", "'451'", "'0451'")
        self.refuse("--only", "login,item\nann,1001\n", "column 1 holds users")

    def test_an_item_that_is_merely_new_is_passed_over(self):
        self.write("sold-out.txt", "1\n99\n")
        self.assertEqual(self.lists("--user=1", "--exclude=sold-out.txt"), {"1": ["2", "3"]})

    def test_row_numbers_are_not_taken_for_users(self):
        self.write("top.csv", "rank,item\n1,2\n2,1\n")
        self.assertEqual(self.lists("--user=1", "--exclude=top.csv"), {"1": ["3", "4"]})

    def test_a_table_of_users_and_items_applies_to_each_user(self):
        self.write("pairs.csv", "user,item\n1,1\n2,2\n2,1\nguest,2\n")
        self.write("stock.txt", "1\n3\n4\n")
        lists = self.lists("--all", "--exclude=pairs.csv")
        self.assertEqual([lists[user] for user in "123"], [["2", "3"], ["3", "4"], ["1", "2"]])
        self.assertEqual(self.lists("--user=guest", "--exclude=pairs.csv"), {"guest": ["1", "3"]})
        self.assertEqual(
            self.lists("--user=1", "--exclude=pairs.csv", "--only=stock.txt"), {"1": ["3", "4"]}
        )
        self.assertEqual(self.lists("--all", "--only=pairs.csv"), {"1": ["1"], "2": ["1", "2"]})
        self.assertEqual(
            self.lists("--all", "--only=pairs.csv", "--exclude=stock.txt"), {"2": ["2"]}
        )
        history = ("recommend", "model", "--history=stock.txt", "--exclude=pairs.csv")
        self.assert_fails(history, 2, "names no user")

    def assert_is_safe(self, text):
        for row in csv.reader(io.StringIO(text)):
            for cell in row:
                if cell.lstrip().startswith(tuple("=+-@")):
                    float(cell)

    def test_every_csv_is_safe_and_reads_back(self):
        text = io.StringIO()
        rows = [(u, i, 1 + (len(u) + len(i)) % 5) for u in ODD_IDS for i in ODD_IDS if u != i]
        csv.writer(text).writerows([("user", "item", "rating"), *rows])
        self.write("odd.csv", text.getvalue())
        self.run_tool("train", "odd.csv", "--model=als:rank=2", "--output=odd")
        self.assertEqual(
            {row["user"] for row in self.json("recommend", "odd", "--all")}, set(ODD_IDS)
        )

        self.run_tool("split", "odd.csv", "--output=out")
        self.run_tool("export", "odd", "--output=out")
        self.run_tool("svd", "odd.csv", "--rank=1", "--output=out")
        self.write(
            "out/lists.csv", self.run_tool("recommend", "odd", "--all", "--format=csv").stdout
        )
        for path in (self.scratch / "out").glob("*.csv"):
            self.assert_is_safe(path.read_text())
        self.assertIn('"+4471"', (self.scratch / "out/lists.csv").read_text())

        def pairs(name):
            return {(row["user"], row["item"]) for row in self.json("predict", "odd", name)}

        self.assertEqual(pairs("out/train.csv") | pairs("out/test.csv"), {row[:2] for row in rows})
        self.assertEqual(pairs("out/lists.csv"), {(name, name) for name in ODD_IDS})
        self.assertEqual(self.json("recommend", "odd", "--all", "--exclude=out/lists.csv"), [])
        self.assertEqual(self.json("recommend", "odd", "--all", "--exclude=out/v.csv"), [])

    def test_ids_read_back_with_control_codes_and_without_their_quotes(self):
        self.write("odd.csv", "user,item,rating\nc\x1bd,@x,5\n@y,e\x1bf,1\n")
        self.run_tool("train", "odd.csv", "--model=baseline", "--output=odd")
        lists = self.run_tool("recommend", "odd", "--all", "--format=csv").stdout
        self.write("lists.csv", lists.replace('"', ""))
        self.assertEqual([r["fallback"] for r in self.json("predict", "odd", "lists.csv")], [0, 0])
        self.assertEqual(self.json("recommend", "odd", "--all", "--exclude=lists.csv"), [])

    def test_a_scale_that_misses_the_values_is_an_error(self):
        self.write(
            "plays.csv",
            "user,item,rating\n" + "".join(f"{n % 5},{n},{1000 + n}\n" for n in range(20)),
        )
        self.assert_fails(("evaluate", "plays.csv", "--scale=0,1"), 1, "20 of 20", "--scale")


if __name__ == "__main__":
    unittest.main()
