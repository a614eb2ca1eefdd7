import csv
import io
import unittest

from tool import ToolTest


def outcomes(report):
    return [(trial["model"], trial["value"]) for trial in report["trials"]]


class TuneTest(ToolTest):
    def setUp(self):
        super().setUp()
        self.run_tool("datasets", "generate", "--ratings", 5000, "--output", "all.csv")

    def tune(self, model, *options, data="all.csv", trials=6):
        return self.json("tune", data, "--model", model, "--trials", trials, *options)

    def rows(self, name):
        return list(csv.reader(io.StringIO((self.scratch / name).read_text())))

    def write_rows(self, name, rows):
        self.write(name, "".join(",".join(row) + "\n" for row in rows))

    def test_the_pick_is_the_best_trial_and_evaluate_takes_it(self):
        for model, best in [("baseline", min), ("pure-svd", max)]:
            report = self.tune(model, trials=10)
            self.assertEqual(len(set(dict(outcomes(report)))), 10)
            self.assertEqual(report["model"], best(outcomes(report), key=lambda o: o[1])[0])
            evaluated = self.json("evaluate", "all.csv", "--model", report["model"])
            self.assertEqual(evaluated["results"][0]["model"], report["model"])

    def test_a_switch_that_the_defaults_set_stays_for_every_trial(self):
        for trial in self.tune("pure-svd", trials=4)["trials"]:
            self.assertIn("shrink=true", trial["model"])

    def test_the_table_ends_with_the_spec(self):
        table = self.run_tool("tune", "all.csv", "--model", "svd", "--trials", 6).stdout
        self.assertEqual(table.splitlines()[-1], self.tune("svd")["model"])

    def test_the_defaults_come_first_and_given_parameters_stay(self):
        usual = self.json("evaluate", "all.csv", "--model", "baseline")["results"][0]["model"]
        self.assertEqual(self.tune("baseline")["trials"][0]["model"], usual)
        report = self.tune("funk-svd:rank=3,epochs=2")
        self.assertNotIn("rank", report["searched"])
        for model, _ in outcomes(report):
            self.assertIn("rank=3,", model)

    def test_the_seed_decides_and_threads_do_not(self):
        one = outcomes(self.tune("svd", "--threads", 1))
        self.assertEqual(one, outcomes(self.tune("svd", "--threads", 3)))
        self.assertNotEqual(one, outcomes(self.tune("svd", "--seed", 1)))

    def test_another_test_file_changes_nothing(self):
        header, *rows = self.rows("all.csv")
        self.write_rows("train.csv", [header, *rows[:4000]])
        self.write_rows("test.csv", [header, *rows[4000:]])
        strangers = [[f"x{user}", f"x{item}", "9", *rest] for user, item, _, *rest in rows[4000:]]
        self.write_rows("other.csv", [header, *strangers])
        for model in ["funk-svd:rank=4", "ials:rank=8"]:
            first, second = (
                outcomes(self.tune(model, "--test", test, data="train.csv"))
                for test in ["test.csv", "other.csv"]
            )
            self.assertEqual(first, second)

    def test_test_ratings_do_not_leak_through_the_scale_or_the_liked_threshold(self):
        self.run_tool("split", "all.csv", "--split", "holdout", "--output", "parts")
        header, *train = self.rows("parts/train.csv")
        test = self.rows("parts/test.csv")[1:]
        moved = [[u, i, str(float(rating) + 3), *rest] for u, i, rating, *rest in test]
        self.write_rows("moved.csv", [header, *train, *moved])
        meanings = [
            self.json("evaluate", data, "--model", "baseline")["interpretation"]
            for data in ["all.csv", "moved.csv"]
        ]
        self.assertNotEqual(meanings[0]["liked"], meanings[1]["liked"])
        for model in ["funk-svd:rank=4", "ease"]:
            self.assertEqual(
                outcomes(self.tune(model)), outcomes(self.tune(model, data="moved.csv"))
            )

    def test_validation_follows_the_split(self):
        for split, validation in [("kfold", "holdout:test=0.2"), ("last:n=2", "last:n=2")]:
            self.assertEqual(self.tune("svd", "--split", split)["validation"], validation)
        self.assertEqual(self.tune("svd", "--validation", "kfold")["validation"], "kfold:folds=5")

    def test_a_refused_trial_is_survived(self):
        report = self.tune("ials:epochs=1", "--memory", "20.9M", trials=10)
        errors = [trial["error"] for trial in report["trials"] if trial["value"] is None]
        self.assertTrue(0 < len(errors) < 10, report)
        self.assertIn("memory", errors[0])

    def test_it_fails_if_every_trial_diverges(self):
        model = "funk-svd:solver=plain,step=1000"
        self.assert_fails(["tune", "all.csv", "--model", model, "--trials", 3], 1, "every trial")

    def test_a_journal_with_a_cut_line_is_resumed(self):
        straight = self.tune("svd", trials=9)
        self.tune("svd", "--journal", "journal", trials=6)
        self.write("journal", (self.scratch / "journal").read_bytes()[:-9])
        for known in (5, 9):
            resumed = self.tune("svd", "--journal", "journal", trials=9)
            self.assertEqual(resumed["resumed"], known)
            self.assertEqual(outcomes(resumed), outcomes(straight))

    def test_another_file_is_no_journal_and_is_left_alone(self):
        self.tune("svd", "--journal", "journal")
        self.write_rows("fewer.csv", self.rows("all.csv")[:-50])
        for data, model, journal in [
            ("all.csv", "svd", "all.csv"),
            ("all.csv", "baseline", "journal"),
            ("fewer.csv", "svd", "journal"),
        ]:
            before = (self.scratch / journal).read_bytes()
            call = ["tune", data, "--model", model, "--journal", journal]
            self.assert_fails(call, 1, "not the journal")
            self.assertEqual((self.scratch / journal).read_bytes(), before)

    def test_the_first_trial_runs_whatever_the_time(self):
        self.assertEqual(len(self.tune("svd", "--seconds", 0)["trials"]), 1)

    def test_bad_calls(self):
        self.assert_fails(["tune", "all.csv"], 2, "--model")
        self.assert_fails(["tune", "all.csv", "--model", "svd", "--trials", 0], 2, "--trials")
        self.assert_fails(["tune", "all.csv", "--model", "ease", "--metric", "rmse"], 1, "ranks")


if __name__ == "__main__":
    unittest.main()
