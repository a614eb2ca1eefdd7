import gzip
import unittest

from tool import ROOT, ToolTest

TEXTS = [
    "The car has an engine and wheels",
    "An automobile has an engine",
    "Wheels and an engine for the automobile",
    "Bread is baked from flour",
    "Bake a cake with flour and sugar",
    "Café crème, with sugar",
]
SMART = "".join(f".I {n}\n.A\nCar, A.\n.W\n{text}\n" for n, text in enumerate(TEXTS, 1))
JUDGEMENTS = [(1, 1), (1, 2), (1, 3), (2, 4), (2, 5), (2, 6)]


class LsiTest(ToolTest):
    def setUp(self):
        super().setUp()
        self.lines = self.write("lines.txt", "\n".join(TEXTS) + "\n")
        self.queries = self.write("queries.txt", "cars\nbread\n")

    def index(self, documents, *options):
        return self.json("lsi", "index", documents, "--output", "index", "--rank", 2, *options)

    def found(self, query, *options, index="index"):
        return [row["document"] for row in self.json("lsi", "search", index, query, *options)]

    def evaluation(self, judgements):
        path = self.write("judgements", judgements)
        return ["lsi", "evaluate", self.lines, "--queries", self.queries, "--judgements", path]

    def test_concepts_find_what_words_miss(self):
        self.index(self.lines)
        self.assertCountEqual(self.found("cars"), ["1", "2", "3"])
        self.assertEqual(self.found("cars", "--count", 1), ["1"])
        self.assertEqual(self.found("cars", "--concept-weight", 0), ["1"])
        self.assertEqual(self.found("CAFE", "--concept-weight", 0), ["6"])
        terms = self.json("lsi", "concepts", "index", "--terms", 3, "--count", 1)
        self.assertCountEqual([row["term"] for row in terms], ["automobile", "engine", "wheels"])
        self.assertIn("flour", self.run_tool("lsi", "concepts", "index").stdout)

    def test_a_format_1_index_still_opens(self):
        found = self.found("cars", index=ROOT / "tests/fixtures/text-index-1.srec")
        self.assertCountEqual(found, ["1", "2", "3"])

    def test_every_form_gives_the_same_index(self):
        self.index(self.lines)
        expected = (self.scratch / "index").read_bytes()
        rows = "".join(f"{n}\t{text}\n" for n, text in enumerate(TEXTS, 1))
        quoted = "".join(f'"{text}",{n}\n' for n, text in enumerate(TEXTS, 1))
        forms = [
            (SMART, []),
            (rows, []),
            ('"Text","ID"\n' + quoted, []),
            (rows.replace("\t", ";"), ["--layout", "csv"]),
            ("sep=,\ntitle,movieId\n" + quoted, []),
            ("doc_id\ttext\n" + rows, []),
            ("\ufeff" + "\r\n".join(TEXTS) + "\r\n\r\n", []),
            ("\r".join(TEXTS), []),
            (gzip.compress(SMART.encode()), []),
            (SMART.encode("utf-16"), ["--encoding", "utf-16"]),
        ]
        for content, options in forms:
            self.index(self.write("form", content), *options)
            self.assertEqual((self.scratch / "index").read_bytes(), expected, content)

    def test_a_folder_with_an_empty_document(self):
        for folder in ("docs/food", "docs/.git"):
            (self.scratch / folder).mkdir(parents=True)
        files = {"car.txt": TEXTS[0], "food/bread.md": TEXTS[3], "empty": "", ".git/x": "bread"}
        for name, text in files.items():
            self.write(f"docs/{name}", text)
        for _ in range(2):  # The second run meets the first one's index.
            report = self.json("lsi", "index", "docs", "--output", "docs/index")
            self.assertEqual((report["documents"], report["empty_documents"]), (3, 1))
        self.assertEqual(self.found("bread", index="docs/index"), ["food/bread.md"])

    def test_queries_that_match_nothing_say_why(self):
        self.index(self.lines)
        for query, word in [("xyzzy", "xyzzy"), ("the", "Stop words"), ("", "no word")]:
            self.assertEqual(self.found(query), [])
            self.assertIn(word, self.run_tool("lsi", "search", "index", query).stderr)

    def test_forms_of_judgements(self):
        forms = [
            ("", "{0} 0 {1} 1", "1 0 6 0"),
            ("# made up\n", "{0} Q0 {1} 2", "1 Q0 6 -1"),
            ("", "{0} {1} 0 0.0", ""),
            ("", "{0},{1}", ""),
            ("", "{0} 0 {1}", ""),
            ("query-id\tcorpus-id\tscore\n", "{0}\t{1}\t1", "2\t1\t0"),
            ("Relevance;Doc;Query\n", "1;{1};{0}", "0;1;2"),
        ]
        for head, row, tail in forms:
            text = head + "".join(row.format(*pair) + "\n" for pair in JUDGEMENTS) + tail
            report = self.json(*self.evaluation(text), "--rank", 2)
            self.assertEqual((report["map"], report["queries"]), (1, 2), text)

    def test_judgements_that_do_not_fit(self):
        self.assert_fails(self.evaluation("1 0 d1 1\n2 0 d4 1\n"), 1, "documents", "d4")
        self.assert_fails(self.evaluation("1 0 1 1\n02 0 4 1\n"), 1, "queries", "02")
        self.assert_fails(self.evaluation("1 0 1 0\n"), 1, "relevant")
        self.assert_fails(self.evaluation("1 0 1 1\n1 0 2 1\n2 0 4\n"), 1, "line 3")
        self.assert_fails(self.evaluation("1 0 1 1\n1 0 2 yes\n"), 1, "line 2")
        self.assert_fails(self.evaluation(""), 1, "empty")

    def test_mistakes_are_named(self):
        for content, words in [
            ("", ["empty"]),
            ("the\nof it\n", ["stop words"]),
            ("Notes\nid,text\n1,one\n", ["line 1", "header"]),
            ("My title\n" + SMART, ["line 1", ".I"]),
            (SMART + ".I 2\n.W\nagain\n", ["line 31", "'2'"]),
            ("a\tone\nb\ttwo\nthree\n", ["line 3", "id"]),
            ("one\ncafé\n".encode("latin1"), ["line 2", "--encoding"]),
        ]:
            path = self.write("odd", content)
            self.assert_fails(["lsi", "index", path, "--output", "index"], 1, *words)
        index = ["lsi", "index", self.lines, "--output"]
        self.assert_fails([*index, self.lines], 2, "overwrite")
        self.assert_fails([*index, "index", "--rank", 7], 1, "at most 6")
        self.assert_fails([*index, "index", "--language", "elvish"], 2, "german")
        self.assert_fails([*index, "index", "--memory", 100], 1, "memory")
        self.assert_fails(["lsi", "search", self.lines, "car"], 1, "not a sparserec text index")
        self.assertFalse((self.scratch / "index").exists())


if __name__ == "__main__":
    unittest.main()
