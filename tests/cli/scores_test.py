"""evaluate --scores, and what its JSON records."""

import unittest

from tool import ToolTest

TRAIN = "user,item,rating\na,x,5\na,y,1\nb,x,4\nb,z,2\nc,y,3\nc,w,5\n"
TEST = "user,item,rating\na,z,5\nb,y,2\nc,x,4\nnew,x,3\n"


class ScoresTest(ToolTest):
    def call(self, scores, *options):
        self.write("train.csv", TRAIN)
        self.write("test.csv", TEST)
        self.write("scores.csv", scores)
        return ["evaluate", "train.csv", "--test", "test.csv", "--scores", "scores.csv", *options]

    def judge(self, scores, metric):
        (result,) = self.json(*self.call(scores, "--metric", metric))["results"]
        return result["metrics"][metric]["value"], result["fallbacks"]

    def test_predictions_are_clipped_in_every_form_of_file(self):
        for scores in [
            "a,z,inf\nb,y,2.5\nc,x,4\nnew,x,4\n",
            "My run\n\nscore;item;user\n9;z;a\n2,5;y;b\n4;x;c\n4;x;new\n",
            ",uid,iid,r_ui,est\n0,a,z,5,9\n1,b,y,2,2.5\n2,c,x,4,4\n3,new,x,3,4\n",
            "a Q0 z 1 9 run\nb Q0 y 1 2.5 run\nc Q0 x 1 4 run\nnew Q0 x 1 4 run\n",
        ]:
            self.assertEqual(self.judge(scores, "mae"), (1.5 / 4, 0), scores)

    def test_the_baseline_answers_for_nan_and_for_an_unknown_user(self):
        self.assertEqual(self.judge("a,z,5\nb,y,NaN\nc,x,4\n", "mae")[1], 2)

    def test_faults_are_named(self):
        for scores, words in [
            ("a,z,5\nc,x,4\n", ["lacks 1 of the 4", "'b'", "'y'"]),
            ("a,z,5\na,z,4\n", ["two scores"]),
            ("1,2,5\n", ["no row"]),
            ("a,z,5,4\n", ["line 1", "header"]),
            ("user,item,score\na,z,4,5\n", ["line 2", "decimal comma"]),
            ("user,item,score\na,z,good\n", ["line 2", "good"]),
            ("user,item,rating,mine\na,z,5,4\n", ["name the column"]),
            ("", ["no scores"]),
            ("user,item,score\na,z,\nb,y,\nc,x,\n", ["no scores"]),
        ]:
            self.assert_fails(self.call(scores, "--metric", "rmse"), 1, "scores.csv", *words)

    def test_seen_items_are_removed_and_a_user_without_a_list_scores_0(self):
        # Users a and c have a liked test item. With x gone, a's comes second.
        self.assertEqual(self.judge("a,x,9\na,w,8\na,z,7\n", "mrr@2"), (0.25, 0))
        self.assertEqual(self.judge("user,item,rank\na,z,3\na,x,1\na,w,2\n", "mrr@2"), (0.25, 0))

    def test_equal_scores_are_at_chance(self):
        users = range(600)
        self.write("train.csv", "user,item\n" + "".join(f"{u},{1 + u % 10}\n" for u in users))
        self.write("test.csv", "user,item\n" + "".join(f"{u},0\n" for u in users))
        self.write("flat.csv", "".join(f"{u},{i},1\n" for u in users for i in range(11)))
        options = "--test", "test.csv", "--scores", "flat.csv", "--metric", "hit@1"
        (result,) = self.json("evaluate", "train.csv", *options)["results"]
        self.assertAlmostEqual(result["metrics"]["hit@1"]["value"], 0.1, delta=0.04)

    def test_our_own_output_gives_the_digits_of_the_model(self):
        self.run_tool("datasets", "generate", "--ratings", 5000, "--output", "all.csv")
        header, *rows = (self.scratch / "all.csv").read_text().splitlines(keepends=True)
        self.write("all.csv", header + "".join("=" + row for row in rows))
        self.run_tool("split", "all.csv", "--split", "last:n=1", "--output", "parts")
        for model, metric, command in [
            ("svd:rank=3", "rmse", ["predict", "model", "parts/test.csv"]),
            ("pure-svd:rank=3", "ndcg@10", ["recommend", "model", "--all"]),
        ]:
            self.run_tool("train", "parts/train.csv", "--model", model, "--output", "model")
            self.write("ours.csv", self.run_tool(*command, "--format", "csv").stdout)
            options = "--split", "given", "--scores", "ours.csv", "--model", model
            fitted, outside = self.json("evaluate", "parts", *options)["results"]
            self.assertEqual(outside["model"], "ours.csv")
            self.assertAlmostEqual(
                outside["metrics"][metric]["value"], fitted["metrics"][metric]["value"], delta=1e-6
            )

    def test_several_folds(self):
        self.write("all.csv", TRAIN + TEST.split("\n", 1)[1])
        call = ["evaluate", "all.csv", "--split", "kfold:folds=2", "--scores", "all.csv"]
        self.assertEqual(self.json(*call)["results"][0]["metrics"]["rmse"]["value"], 0)
        self.assert_fails([*call, "--metric", "hit@1"], 1, "column named fold")

    def test_json_says_how_to_get_the_digits_again(self):
        def record(text, *options):
            return self.json("evaluate", self.write("d.csv", text), "--model", "baseline", *options)

        first = record(TRAIN, "--seed", 7)
        version = f"sparserec {first['version']} ({first['instruction_set']})\n"
        self.assertEqual(self.run_tool("--version").stdout, version)
        self.assertEqual((first["seed"], first["split"]), (7, "holdout:test=0.2"))
        meaning = {"feedback": "explicit", "scale": [1, 5], "liked": 4}
        self.assertEqual(first["interpretation"], meaning)
        reordered = "\n".join(reversed(TRAIN.replace(",", "\t").splitlines()[1:]))
        checksum = first["data"]["checksum"]
        self.assertEqual(record(reordered, "--split", "kfold")["data"]["checksum"], checksum)
        for old, new in [("a,y,1", "a,y,2"), ("a,y", "a,z"), ("c,w", "d,w")]:
            self.assertNotEqual(record(TRAIN.replace(old, new))["data"]["checksum"], checksum)


if __name__ == "__main__":
    unittest.main()
