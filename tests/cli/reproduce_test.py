import json
import unittest

from tool import ROOT, ToolTest


class ReproduceTest(ToolTest):
    def experiment(self, *rows, **fields):
        (self.scratch / "mine").mkdir(exist_ok=True)
        self.run_tool("datasets", "generate", "--ratings", 3000, "--output", "mine/all.csv")
        fields = {"data": "all.csv", "split": "kfold", "seed": 3, "rows": rows} | fields
        return self.write("mine/table.json", json.dumps(fields))

    def test_each_shipped_file_is_listed_and_valid_and_says_where_its_data_is(self):
        files = sorted((ROOT / "datasets/experiments").glob("*.json"))
        self.assertEqual([row["name"] for row in self.json("reproduce")], [f.stem for f in files])
        for file in files:
            # SPECs, metrics and splits are checked before the data is looked for.
            for name in (file.stem, file):
                self.assert_fails(["reproduce", name, "--data", "."], 1, "Get it from https://")
        self.assertFalse((self.scratch / "cache").exists())

    def test_values_are_matched_from_both_sides_and_records_are_reached(self):
        self.experiment()
        options = "--split", "kfold", "--seed", 3
        ours = {m: self.measure("mine/all.csv", "baseline", m, *options) for m in ["rmse", "hit@5"]}
        for goal, metric, shift, verdict in [
            ("match", "rmse", 0.009, "matched"),
            ("match", "rmse", 0.011, "MISS"),
            ("match", "rmse", -0.011, "MISS"),
            ("reach", "rmse", 0.5, "reached"),
            ("reach", "rmse", -0.011, "MISS"),
            ("reach", "hit@5", -0.011, "reached"),
            ("reach", "hit@5", 0.011, "MISS"),
        ]:
            row = {"model": "baseline", goal: {metric: ours[metric] + shift}}
            file, status = self.experiment(row, tolerance=0.01), int(verdict == "MISS")
            (found,) = self.json("reproduce", file, status=status)["rows"]
            self.assertEqual((found["value"], found["verdict"]), (ours[metric], verdict))
        for form in ("table", "csv"):
            self.assertIn(
                "MISS", self.run_tool("reproduce", file, "--format", form, status=1).stdout
            )

    def test_faults_in_a_file_are_named(self):
        sound = {"model": "baseline", "match": {"rmse": 1}}
        for row, fields, words in [
            ({"model": "baseline", "macth": {"rmse": 1}}, {}, "match"),
            (sound | {"model": "svd:rank=0"}, {"data": "absent"}, "rank"),
            (sound, {"split": "kfolds", "data": "absent"}, "kfold"),
            (sound, {"options": {"report": "page.html"}}, "report"),
            (sound, {"seed": -1}, "seed"),
            (sound, {"tolerance": "wide"}, "tolerance"),
            (sound, {"files": {"test": "absent.csv"}}, "absent.csv"),
        ]:
            self.assert_fails(["reproduce", self.experiment(row, **fields)], 1, "table.json", words)
        self.assert_fails(["reproduce", self.write("cut.json", '{"data": ')], 1, "line 1")
        self.assert_fails(["reproduce", "suprise-100k"], 2, "surprise-100k")


if __name__ == "__main__":
    unittest.main()
