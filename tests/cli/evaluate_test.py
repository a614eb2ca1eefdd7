import csv
import io
import math
import random
import unittest

from tool import ToolTest


class EvaluateTest(ToolTest):
    def setUp(self):
        super().setUp()
        self.data = self.scratch / "ratings.csv"
        self.run_tool("datasets", "generate", "--ratings", 5000, "--output", self.data)

    def test_errors_equal_those_worked_out_by_hand(self):
        train = self.write("train.csv", "user,item,rating\na,x,4\na,y,4\nb,x,4\n")
        test = self.write("test.csv", "user,item,rating\nb,y,5\nc,x,2\n")
        result = self.json("evaluate", train, "--test", test, "--model", "baseline")["results"][0]
        self.assertAlmostEqual(result["metrics"]["rmse"]["value"], math.sqrt(2.5))
        self.assertAlmostEqual(result["metrics"]["mae"]["value"], 1.5)
        self.assertEqual(result["fallbacks"], 1)

    def test_the_default_set_has_the_model_that_train_fits(self):
        for options in ([], ["--feedback=implicit"], ["--memory=40M"]):
            trained = self.json("train", self.data, "--output", "m.srec", *options)["model"]
            results = self.json("evaluate", self.data, *options)["results"]
            self.assertIn(trained.split(":")[0], [r["model"].split(":")[0] for r in results])

    def test_no_default_model_of_lists_loses_badly_where_a_few_items_dominate(self):
        draw = random.Random(1).choices
        weights = [1 / (item + 1) for item in range(200)]
        rows = {(user, item) for user in range(600) for item in draw(range(200), weights, k=12)}
        data = self.write("log.csv", "".join(f"{user},{item}\n" for user, item in sorted(rows)))
        ndcg = {
            result["model"].split(":")[0]: result["metrics"]["ndcg@10"]["value"]
            for result in self.json("evaluate", data)["results"]
        }
        self.assertIn("pure-svd", ndcg)
        self.assertGreater(min(ndcg.values()), 0.85 * ndcg["popular"], ndcg)
        plain = self.measure(data, "pure-svd:shrink=false", "ndcg@10")
        self.assertLess(plain, 0.7 * ndcg["popular"])

    def test_results_come_in_the_order_asked_and_their_specs_give_the_same_digits(self):
        call = ["evaluate", self.data, "--split", "kfold:folds=3"]
        results = self.json(*call, "--model", "svd", "--model", "baseline")["results"]
        self.assertEqual([r["model"].split(":")[0] for r in results], ["svd", "baseline"])
        for result in results:
            rmse = result["metrics"]["rmse"]
            self.assertLess(rmse["low"], rmse["value"])
            self.assertLess(rmse["value"], rmse["high"])
            again = self.json(*call, "--model", result["model"], "--threads", 7)["results"][0]
            self.assertEqual(again["metrics"]["rmse"]["value"], rmse["value"])

    def test_csv_holds_the_digits_of_json(self):
        text = self.run_tool("evaluate", self.data, "--model", "svd", "--format", "csv").stdout
        (row,) = csv.DictReader(io.StringIO(text))
        self.assertEqual(float(row["rmse"]), self.measure(self.data, "svd", "rmse"))

    def test_explicit_data_has_two_winners_and_implicit_data_one(self):
        explicit = self.run_tool("evaluate", self.data).stdout
        self.assertIn("Best for predicting ratings", explicit)
        self.assertIn("Best for lists", explicit)
        implicit = self.json("evaluate", self.data, "--feedback", "implicit")
        self.assertIsNone(implicit["best_ratings"])
        best = max(implicit["results"], key=lambda r: r["metrics"]["ndcg@10"]["value"])
        self.assertEqual(implicit["best_lists"]["model"], best["model"])

    def test_a_bad_call_gets_its_rule(self):
        call = ["evaluate", self.data]
        self.assert_fails([*call, "--model", "svd:rank=0"], 2, "rank", "whole number")
        self.assert_fails([*call, "--model", "basline"], 2, "Did you mean baseline")
        self.assert_fails([*call, "--metric", "ndcg"], 2, "cut-off")
        self.assert_fails([*call, "--threads", "-1"], 2, "--threads", "from 1 to")
        self.assert_fails([*call, "--thr", "1"], 2, "--threads")
        self.assert_fails([*call, "--format", "xml"], 2, "table|csv|json")
        self.assert_fails(["evalute"], 2, "Did you mean evaluate")

    def test_a_failed_run_names_its_cause(self):
        call = ["evaluate", self.data]
        self.assert_fails([*call, "--model", "popular", "--metric", "rmse"], 1, "cannot predict")
        wide = self.write("wide.csv", "".join(f"u{i % 50},i{i}\n" for i in range(3000)))
        too_large = ["evaluate", wide, "--model", "ease", "--memory", "30M"]
        self.assert_fails(too_large, 1, "ease", "popular")
        bad = self.write("bad.csv", "user,item,rating\na,x,4\nb,x,n/a\n")
        self.assert_fails(["evaluate", bad], 1, "bad.csv", "3", "n/a")

    def test_every_model_has_help(self):
        for model in self.json("models"):
            shown = self.run_tool("models", model["name"]).stdout
            for parameter in model["parameters"]:
                self.assertIn(f"{parameter['name']}={parameter['default']}", shown)


if __name__ == "__main__":
    unittest.main()
