"""The split command, and a folder's own folds."""

import csv
import shutil
import unittest

from tool import ToolTest


def rows_of(path):
    with open(path, newline="", encoding="utf-8") as file:
        return [tuple(row) for row in csv.reader(file)]


class SplitTest(ToolTest):
    def setUp(self):
        super().setUp()
        self.run_tool("datasets", "generate", "--ratings", 3000, "--output", "all.csv")
        self.parts = self.scratch / "parts"

    def split(self, *arguments, data="all.csv", output="parts"):
        return self.json("split", data, "--output", output, *arguments)

    def files(self, folder="parts"):
        return {path.name: path.read_bytes() for path in (self.scratch / folder).iterdir()}

    def test_the_parts_rebuild_the_file(self):
        whole = sorted(rows_of(self.scratch / "all.csv")[1:])
        for spec in ("holdout", "kfold:folds=2", "last", "time:from=2015-01-01", "users", "items"):
            with self.subTest(spec):
                rebuilt = []
                for part in self.split("--split", spec):
                    header, *rows = rows_of(self.scratch / part["file"])
                    self.assertEqual(header, ("user", "item", "rating", "timestamp"))
                    self.assertEqual(len(rows), part["ratings"])
                    rebuilt += rows if part["fold"] == 1 else []
                self.assertEqual(sorted(rebuilt), whole)

    def test_a_folder_of_parts_is_read_whole(self):
        self.split("--split", "users")
        self.assertEqual(self.json("inspect", "parts")["ratings"], 3000)
        (self.parts / "histories.csv").rename(self.parts / "valid.csv")
        self.assertEqual(self.json("inspect", "parts")["ratings"], 3000)
        self.split("--split", "kfold", output="folds")
        self.assert_fails(["evaluate", "folds"], 1, "--split given")

    def test_a_zipped_split_gives_what_its_folder_does(self):
        for spec in ("users", "kfold:folds=2"):
            self.split("--split", spec, "--liked", 3)
            zipped = shutil.make_archive(self.scratch / "zipped", "zip", self.scratch, "parts")
            values = [
                self.measure(data, "item-knn", "ndcg@10", "--split", "given")
                for data in ("parts", zipped)
            ]
            self.assertEqual(*values)

    def test_test_ratings_off_the_training_scale_are_reported(self):
        self.write("high.csv", "ann,a,5\nann,b,3\nbob,a,4\n")
        self.write("low.csv", "bob,b,1\n")
        call = ["evaluate", "high.csv", "--test", "low.csv", "--model", "baseline"]
        self.assertIn("outside the scale", self.run_tool(*call).stderr)
        self.assertNotIn("outside the scale", self.run_tool(*call, "--scale", "1,5").stderr)

    def test_unrated_interactions_and_counts_keep_their_meaning(self):
        lines = "".join(f"{n // 10},{n % 10},{n % 4 * 3}\n" for n in range(100))
        self.split("--zero", "unrated", data=self.write("books.csv", "user,item,rating\n" + lines))
        self.assertEqual(b"".join(self.files().values()).count(b",unrated\n"), 25)
        report = self.json("inspect", "parts")
        self.assertEqual((report["min"], report["mean"]), (3, 6))
        self.split("--split", "given", "--feedback", "implicit", data="parts", output="counts")
        self.assertEqual(b"".join(self.files("counts").values()).count(b",1\n"), 25)
        self.assertIn("implicit", self.run_tool("inspect", "counts/train.csv").stdout)

    def test_a_doubt_is_not_settled_by_splitting(self):
        lines = "".join(f"{n // 20},{n % 20},{n % 2 * (n % 9 + 1)}\n" for n in range(400))
        self.split(data=self.write("books.csv", "user,item,rating\n" + lines))
        self.assert_fails(["evaluate", "parts", "--split", "given"], 1, "--zero")

    def test_metadata_comes_along(self):
        item = rows_of(self.scratch / "all.csv")[1][1]
        self.write("films.csv", f'id,title,genres\n{item},"Say ""Hi"", Ann",Drama|War\n')
        self.split("--items", "films.csv")
        self.assertIn((item, 'Say "Hi", Ann', "Drama|War"), rows_of(self.parts / "items.csv"))
        self.split("--split", "given", data="parts", output="again")
        self.assertEqual(self.files("again"), self.files())

    def test_an_earlier_split_is_replaced_whole_or_not_at_all(self):
        self.split("--split", "kfold")
        self.write("parts/notes.txt", "mine")
        before = self.files()
        self.run_tool("split", "all.csv", "--split", "last:n=9999", "--output", "parts", status=1)
        self.assertEqual(self.files(), before)
        self.split()
        self.assertEqual(set(self.files()), {"notes.txt", "split.txt", "train.csv", "test.csv"})

    def test_other_files_and_the_input_are_safe(self):
        self.write("test.csv", "mine")
        self.assert_fails(["split", "all.csv", "--output", "."], 1, "test.csv", "another folder")
        self.assertEqual(set(self.files(".")), {"all.csv", "test.csv"})
        self.split()
        before = self.files()
        self.assert_fails(["split", "parts/train.csv", "--output", "parts"], 1, "come from")
        self.assertEqual(self.files(), before)

    def test_given_folds(self):
        (self.scratch / "set").mkdir()
        for fold in (1, 2):
            self.write(f"set/u{fold}.base", "1\t1\t5\t880000000\n2\t1\t3\t880000000\n")
            self.write(f"set/u{fold}.test", f"1\t2\t{fold}\t880000000\n")
        done = self.run_tool("split", "set", "--split", "given", "--output", "parts")
        self.assertEqual(done.stderr.count("taken as"), 1)
        self.assertIn("test2.csv", done.stdout)
        self.split("--split", "given:fold=2", data="set")
        self.assertEqual(rows_of(self.parts / "test.csv")[1:], [("1", "2", "2", "880000000")])
        self.assert_fails(["evaluate", "set", "--split", "given:fold=3"], 1, "last is 2")
        self.assert_fails(["evaluate", "all.csv", "--split", "given"], 1, "no folds")

    def test_a_bad_call_is_found_before_any_reading(self):
        start = ["split", "absent.csv", "--output", "parts"]
        self.assert_fails([*start, "--split", "kfolds"], 2, "kfold")
        self.assert_fails([*start, "--split", "holdout:test=20"], 2, "test")
        self.assert_fails([*start, "--split", "last", "--test", "all.csv"], 2, "--test")

    def test_evaluating_the_parts_gives_the_digits_of_the_direct_run(self):
        def metrics(*arguments):
            report = self.json("evaluate", *arguments, "--model", "baseline", "--seed", 4)
            return report["results"][0]["metrics"]

        for spec in ("kfold:folds=3", "users", "items", "last:n=2", "holdout"):
            with self.subTest(spec):
                direct = metrics("all.csv", "--split", spec)
                self.split("--split", spec, "--seed", 4)
                self.assertEqual(metrics("parts", "--split", "given"), direct)
                if not spec.startswith("kfold"):
                    self.assertEqual(metrics("parts/train.csv", "--test", "parts/test.csv"), direct)
        (self.parts / "split.txt").unlink()
        self.assertEqual(metrics("parts/train.csv", "--test", "parts/test.csv"), direct)


if __name__ == "__main__":
    unittest.main()
