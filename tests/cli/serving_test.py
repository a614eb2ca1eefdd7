import csv
import io
import random
import subprocess
import unittest
from pathlib import Path

from tool import SPARSEREC, ToolTest

TITLES = {
    "1": "Toy Story (1995)",
    "2": "Toy Story 2 (1999)",
    "3": "Matrix, The (1999)",
    "4": "Heat (1995)",
    "5": "Heat, The (2013)",
    "6": "Hamlet (1948)",
    "7": "Hamlet (1996)",
    "8": "Amélie (Fabuleux destin d'Amélie Poulain, Le) (2001)",
    "9": "300 (2007)",
    "10": "Rocky (1976)",
    "300": "Quiz Show (1994)",
    "=1+1": '=cmd|"x" \x1b[31m',
}


def as_csv(rows):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()


class ServingTest(ToolTest):
    def setUp(self):
        super().setUp()
        draw = random.Random(1)
        self.rows = [
            (f"u{user}", item, draw.randint(1, 5))
            for user in range(40)
            for item in TITLES
            if user == 0 or draw.random() < 0.5
        ]
        self.write("ratings.csv", as_csv([("user", "item", "rating"), *self.rows]))
        self.write("items.csv", as_csv([("item", "title"), *TITLES.items()]))

    def train(self, model, *options):
        data = ["ratings.csv", "--items", "items.csv"]
        self.run_tool("train", *data, "--model", model, "--output", "m.srec", *options)

    def csv(self, *arguments):
        text = self.run_tool(*arguments, "--format", "csv").stdout
        return list(csv.DictReader(io.StringIO(text)))

    def exported(self, name):
        return list(csv.reader((self.scratch / "out" / name).read_text().splitlines()))[1:]


class Files(ServingTest):
    def test_the_default_model_trains_and_is_inspected(self):
        trained = self.json("train", "ratings.csv", "--output", "m")
        facts = self.json("inspect", "m")
        self.assertEqual(facts["model"], trained["model"])
        self.assertEqual((facts["users"], facts["ratings"]), (40, len(self.rows)))

    def test_a_large_catalogue_gets_a_sparse_default(self):
        self.write("wide.csv", "".join(f"u{item % 2000},{item}\n" for item in range(30001)))
        for data, is_dense in (("ratings.csv", True), ("wide.csv", False)):
            spec = self.json("train", data, "--output", "m")["model"]
            self.assertEqual("sparse-ease" in spec, not is_dense)
            self.assertEqual("ials" in spec, is_dense)

    def test_a_file_without_histories_names_no_user(self):
        self.train("pure-svd")
        self.assertIn(b"u39", (self.scratch / "m.srec").read_bytes())
        self.train("pure-svd", "--no-histories")
        self.assertNotIn(b"u39", (self.scratch / "m.srec").read_bytes())
        self.assert_fails(["recommend", "m.srec", "--all"], 1, "without its users")

    def test_bad_files_and_calls(self):
        self.train("popular")
        self.write("cut.srec", (self.scratch / "m.srec").read_bytes()[:-1])
        self.assert_fails(["inspect", "cut.srec"], 1, "cut short")
        self.assert_fails(["recommend", "ratings.csv", "--all"], 1, "not a sparserec model")
        self.assert_fails(["recommend", "m.srec"], 2, "--user")
        self.assert_fails(["train", "ratings.csv", "--output", "./ratings.csv"], 2, "overwrite")
        self.assert_fails(["train", "ratings.csv", "--output", "no/m"], 1, "cannot write")

    def test_no_file_of_an_input_folder_is_overwritten_but_a_model(self):
        before = (self.scratch / "ratings.csv").read_bytes()
        self.assert_fails(["train", ".", "--output", "ratings.csv"], 2, "overwrite")
        self.assertEqual((self.scratch / "ratings.csv").read_bytes(), before)
        for _ in range(2):
            self.run_tool("train", ".", "--output", "model")

    def test_equal_scores_go_by_popularity_and_then_by_id(self):
        liked = {"ann": "abcdz", "bob": "acdz", "cy": "az"}
        self.write("ties.csv", "".join(f"{u},{i},5\n" for u in liked for i in liked[u]))
        self.run_tool("train", "ties.csv", "--model", "classic-knn", "--output", "m.srec")
        for count in (1, 4):
            picks = self.json("recommend", "m.srec", "--history=-", "--count", count, input="a")
            self.assertEqual([pick["item"] for pick in picks], list("zcdb"[:count]))
            self.assertEqual({(pick["score"], pick["fallback"]) for pick in picks}, {(5, False)})

    def test_an_empty_list_of_similar_items_names_its_cause(self):
        self.write("thin.csv", "ann,a,5\nann,b,3\n")
        call = ["similar", "thin.csv", "--item", "a", "--similarity"]
        self.assertIn("min_overlap=1", self.run_tool(*call, "cosine").stderr)
        self.assertEqual(self.json(*call, "cosine:min_overlap=1")[0]["item"], "b")

    def test_exported_factors_give_the_predictions(self):
        self.train("svd:rank=2")
        self.run_tool("export", "m.srec", "--output", "out")

        def row(name, key):
            return [float(x) for cells in self.exported(name) if cells[0] == key for x in cells[1:]]

        product = zip(row("user_factors.csv", "u1"), row("item_factors.csv", "3"), strict=True)
        terms = row("numbers.csv", "mean") + row("user_biases.csv", "u1")
        terms += row("item_biases.csv", "3") + [p * q for p, q in product]
        predicted = self.json("predict", "m.srec", "-", input="u1,3\n")[0]["score"]
        self.assertAlmostEqual(predicted, sum(terms), places=4)

    def test_exported_neighbours_are_the_similar_items(self):
        for model in ("ease", "rp3beta"):
            self.train(model)
            self.run_tool("export", "m.srec", "--output", "out", "--count", 3)
            exported = [float(row[2]) for row in self.exported("weights.csv") if row[0] == "3"]
            similar = self.json("similar", "m.srec", "--item", "the matrix", "--count", 3)
            self.assertEqual(exported, [row["score"] for row in similar])

    def test_the_example_service_swaps_its_model(self):
        service = Path(SPARSEREC).with_name("sparserec_service")
        output = subprocess.check_output([service, "ratings.csv", "m"], cwd=self.scratch, text=True)
        self.assertRegex(output, r"^popular.*\npure-svd.*\nrecommended meanwhile: \d+")


class Answers(ServingTest):
    def test_predictions_keep_the_order_and_flag_fallbacks(self):
        self.train("baseline")
        self.write("pairs.csv", "item;user\n3;u9\nx;u1\n3;u9\n1;nobody\n")
        rows = self.json("predict", "m.srec", "pairs.csv")
        self.assertEqual(
            [(row["user"], row["item"], row["fallback"]) for row in rows],
            [("u9", "3", False), ("u1", "x", True), ("u9", "3", False), ("nobody", "1", True)],
        )
        rows = self.json("predict", "m.srec", "ratings.csv")
        self.assertEqual([(r["user"], r["item"]) for r in rows], [row[:2] for row in self.rows])

    def test_a_time_that_cannot_be_read_is_left_out_and_counted(self):
        self.train("baseline")
        self.write("pairs.csv", "user,item,time\nu9,3,2024-01-31\nu9,3,soon\nu9,3,\n")
        done = self.run_tool("predict", "m.srec", "pairs.csv", "--format=csv")
        self.assertRegex(done.stderr, "without their time.*: 1")
        self.assertEqual(len(done.stdout.splitlines()), 4)

    def test_a_model_that_only_ranks_says_so(self):
        self.train("popular")
        self.assertIn("only ranks", self.run_tool("predict", "m.srec", "ratings.csv").stderr)

    def test_lists_and_their_notices(self):
        self.train("item-knn")
        everyone = self.json("recommend", "m.srec", "--all", "--count", 2)
        own = self.json("recommend", "m.srec", "--user", "u9", "--count", 2)
        self.assertEqual([row for row in everyone if row["user"] == "u9"], own)
        self.assertEqual(self.json("recommend", "m.srec", "--user", "u0"), [])
        self.assertIn("every item", self.run_tool("recommend", "m.srec", "--user", "u0").stderr)
        self.assertIn("unknown", self.run_tool("recommend", "m.srec", "--user", "x").stderr)

    def test_explanations_sum_to_the_score(self):
        for model in ("baseline", "pure-svd"):
            self.train(model)
            ask = ["recommend", "m.srec", "--user", "u9", "--explain"]
            lines = self.csv(*ask)
            rows = [row for row in self.json(*ask) if not row["fallback"]]
            self.assertTrue(rows)
            for row in rows:
                terms = [term["contribution"] for term in row["explanation"]["terms"]]
                self.assertAlmostEqual(row["explanation"]["base"] + sum(terms), row["score"], 4)
                own = [line for line in lines if line["item"].lstrip("'") == row["item"]]
                self.assertAlmostEqual(sum(float(x["contribution"]) for x in own), row["score"], 4)
            self.assertIn("because", self.run_tool(*ask).stdout)

    def test_text_stays_text(self):
        self.train("popular")
        self.write("only", "=1+1\n")
        ask = ["recommend", "m.srec", "--user", "x", "--only", "only"]
        self.assertEqual(self.json(*ask)[0]["title"], TITLES["=1+1"])
        self.assertEqual([self.csv(*ask)[0][key][:2] for key in ("item", "title")], ["'=", "'="])
        self.assertNotIn("\x1b", self.run_tool(*ask).stdout)

    def test_similar_straight_from_ratings(self):
        self.write("three.csv", "user,item,rating\na,x,4\na,y,3\na,z,2\nb,x,4\nb,y,4\nb,z,1\n")
        ask = ["similar", "three.csv", "--user", "a"]
        (row,) = self.json(*ask, "--similarity", "cosine:shrinkage=0")
        self.assertEqual((row["user"], round(row["score"], 5)), ("b", 0.96976))
        self.assert_fails(ask, 2, "--similarity")


class TypedFiles(ServingTest):
    def setUp(self):
        super().setUp()
        self.train("baseline")

    def ask(self, text):
        return ["recommend", "m.srec", "--history", self.write("history", text), "--count", 20]

    def test_spellings_of_one_history(self):
        expected = self.json(*self.ask("3,4.5\n2,5\n4,2\n8,5\n"))
        self.assertEqual((len(expected), expected[0]["user"]), (8, None))
        for text in (
            "3 4.5\n2\n4\t2\n8,\n",
            "The Matrix, 4.5\ntoy story 2\nHeat,2\namelie\n",
            "Matrix, The (1999) 4.5\nToy Story 2,5\nHeat (1995) 2\nAMÉLIE 2001\n",
            '# mine\n"Matrix, The (1999)",4.5\n"Toy Story 2"\nHeat, 1995, 2\n8\n',
            "\ufeffMy films;\r\nTitle;Rating\r\nMatrix, The;4,5\r\n2;\r\n;\r\n4;2\r\n8;5\r\n",
            "rating,userId,movieId,timestamp\n4.5,9,3,0\n5,9,2,0\n1,9,4,0\n2,9,4,0\n,9,8,0\n",
            "Name,Year,Rating\nThe Matrix,1999,4.5\nToy Story 2,1999,5\nHeat,1995,2\nAmélie,,5\n",
        ):
            with self.subTest(text):
                self.assertEqual(self.json(*self.ask(text)), expected)

    def test_unknown_items_are_reported_with_near_ones(self):
        notices = self.run_tool(*self.ask("1\nThe Matirx,5\n999\n")).stderr
        for words in ("line 2", "Did you mean 'Matrix, The (1999)'", "'999'", "passed over: 2"):
            self.assertIn(words, notices)

    def test_what_is_ambiguous_or_wrong_is_refused(self):
        for text, *words in (
            ("1\nHamlet\n", "line 2", "Hamlet (1948)", "Hamlet (1996)"),
            ("Rocky 2\n", "'Rocky' rated 2"),
            ("Heat\n300\n", "Quiz Show", "300 (2007)"),
            ("Heat,9\n", "line 1", "1 to 5"),
            ("1,good\n", "not an item and a rating"),
            ("Heat,n/a\n", "not an item and a rating"),
            ("1,3,5\n", "header"),
            ("item,note,day\n1,3,x\n", "'rating'"),
        ):
            with self.subTest(text):
                self.assert_fails(self.ask(text), 1, *words)

    def test_spellings_of_one_list(self):
        def ask(text):
            return ["recommend", "m.srec", "--user", "x", "--only", self.write("only", text)]

        for text in (
            "1\n3\n999\n",
            "3,1\n",
            "id\n1\n3\n",
            "toy story\nMatrix, The\n",
            '1,Toy Story (1995)\n3,"Matrix, The (1999)"\n',
            "user,item,score\nx,1,2\nx,3,2\n4,2,1\n",
        ):
            with self.subTest(text):
                self.assertEqual({row["item"] for row in self.json(*ask(text))}, {"1", "3"})
        self.assert_fails(ask("4,1\n4,3\n"), 1, "not one item")


unittest.main()
