"""Under mpirun, with local processes only, the tool gives what one process gives."""

import csv
import gzip
import json
import os
import random
import signal
import subprocess
import unittest
from pathlib import Path

from mpi import require_mpi
from tool import SPARSEREC, ToolTest

MPIRUN = (
    "mpirun --allow-run-as-root --oversubscribe --bind-to none --host localhost"
    " --mca plm isolated --mca pml ob1 --mca btl self,vader --mca oob_tcp_if_include lo"
    " --mca btl_vader_single_copy_mechanism none --mca mpi_yield_when_idle 1"
).split()
SMALL_ALS = "als:rank=6,epochs=3"
SMALL_IALS = "ials:rank=8,epochs=3"


def rating_lines(users=240, items=60):
    """In no order, and with duplicates. Half of the scale occurs only among the later users."""
    chance = random.Random(1)
    lines = []
    for user in range(users):
        for _ in range(chance.randint(1, 40)):
            item = int(items * chance.random() ** 2)
            taste = 1 + 2 * (item % 3 == user % 3) + chance.randint(0, 2)
            rating = taste if user > users / 2 else min(taste, 3)
            lines.append(f"u{user},i{item},{rating},{1_000_000_000 + chance.randrange(30)}")
    lines += ["loner,rare,4,1000000000", "loner,rarer,5,1000000001"]
    chance.shuffle(lines)
    return ["user,item,rating,time", *lines]


def without_seconds(report):
    if isinstance(report, dict):
        return {k: without_seconds(v) for k, v in report.items() if not k.endswith("seconds")}
    return [without_seconds(v) for v in report] if isinstance(report, list) else report


def children(process):
    listing = Path(f"/proc/{process}/task/{process}/children").read_text()
    return [int(child) for child in listing.split()]


class ScaleOutTest(ToolTest):
    def setUp(self):
        super().setUp()
        self.lines = rating_lines()
        self.data = self.write("ratings.csv", "\n".join(self.lines) + "\n")

    def command(self, ranks, *arguments):
        return [*MPIRUN, "-n", str(ranks), SPARSEREC, *map(str, arguments), "--threads", "1"]

    def launch(self, ranks, *arguments, status=0):
        done = subprocess.run(
            self.command(ranks, *arguments),
            env=self.environment,
            cwd=self.scratch,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=120,
        )
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def assert_close(self, got, expected, place=""):
        if isinstance(expected, dict):
            self.assertEqual(list(got), list(expected), place)
            for key in expected:
                self.assert_close(got[key], expected[key], f"{place}/{key}")
        elif isinstance(expected, list):
            self.assertEqual(len(got), len(expected), place)
            for i, pair in enumerate(zip(got, expected, strict=True)):
                self.assert_close(*pair, f"{place}/{i}")
        elif isinstance(expected, float):
            self.assertAlmostEqual(got, expected, delta=1e-4, msg=place)
        else:
            self.assertEqual(got, expected, place)

    def assert_as_alone(self, all_ranks, *arguments):
        """The same report and the same notices, each printed once."""
        arguments = (*arguments, "--format", "json")
        alone = self.run_tool(*arguments, "--threads", "1")
        for ranks in all_ranks:
            with self.subTest(ranks=ranks, arguments=arguments):
                job = self.launch(ranks, *arguments)
                self.assert_close(*(without_seconds(json.loads(r.stdout)) for r in (job, alone)))
                self.assertEqual(job.stderr, alone.stderr)

    def assert_job_fails(self, ranks, arguments, *words, status=1):
        before = set(self.scratch.iterdir())
        done = self.launch(ranks, *arguments, "--quiet", status=status)
        messages = [line for line in done.stderr.splitlines() if line.startswith("sparserec:")]
        self.assertEqual(len(messages), 1, done.stderr)
        for word in words:
            self.assertIn(word, messages[0])
        self.assertEqual(done.stdout, "")
        self.assertEqual(set(self.scratch.iterdir()), before)

    def test_errors_of_ratings(self):
        models = ["baseline", "svd", "svd:energy=0.3", SMALL_ALS, SMALL_ALS + ",patience=1,steps=4"]
        self.assert_as_alone([1, 2, 4], "evaluate", self.data, *(f"--model={m}" for m in models))

    def test_metrics_of_lists(self):
        models = ["baseline", "pure-svd:scaling=0.2", SMALL_IALS, SMALL_IALS + ",patience=1"]
        metrics = "--metric=ndcg@10,recall@5,coverage@3,novelty@5"
        self.assert_as_alone(
            [1, 2, 4], "evaluate", self.data, metrics, *(f"--model={m}" for m in models)
        )

    def test_neighbors(self):
        measures = ("cosine", "pearson,center=mean", "spearman", "jaccard", "bm25,damping=0.5")
        models = [f"item-knn:stored=9,similarity={measure}" for measure in measures]
        models += ["item-knn:max_history=20", "rp3beta:stored=9", "rp3beta:incoming=5,half_life=1"]
        self.assert_as_alone([2, 3], "evaluate", self.data, *(f"--model={m}" for m in models))

    def shop_parts(self):
        """A folder of compressed parts of a log, with repeats and returns."""
        self.run_tool("datasets", "generate", "--ratings=12000", "--log", "--output=log.csv")
        header, *lines = (self.scratch / "log.csv").read_text().splitlines()
        rows = [f"{line},{-1 if n % 37 == 0 else 1}" for n, line in enumerate(lines)]
        (self.scratch / "shop").mkdir()
        for part in range(5):
            text = "\n".join([f"{header},quantity", *rows[part::5]])
            self.write(f"shop/{part}.csv.gz", gzip.compress(text.encode()))
        return "shop"

    def test_a_backtest_of_the_models_for_logs(self):
        models = ["trending", "repeat", "item-knn:half_life=30", "auto"]
        call = ["evaluate", self.shop_parts(), "--split=backtest:windows=2", "--keep-seen"]
        self.assert_as_alone([3], *call, *(f"--model={m}" for m in models))

    def test_train_needs_no_model(self):
        call = ("train", self.shop_parts(), "--output=model.srec")
        self.run_tool(*call)
        alone = self.json("recommend", "model.srec", "--user=1", "--user=150", "--count=3")
        self.assert_as_alone([2], *call)
        shared = self.json("recommend", "model.srec", "--user=1", "--user=150", "--count=3")
        self.assert_close(shared, alone)

    def test_auto_where_the_ranks_hold_unlike_users(self):
        """Early ids return for weeks, and later ones come later and stay for minutes."""
        rows = [
            f"{user},{(user * 7 + n * n) % 40},{10**9 + user * 20_000 + n * pause}"
            for user in range(400)
            for pause in [90_000 if user < 150 else 60]
            for n in range(8)
        ]
        data = self.write("cohorts.csv", "\n".join(["user,item,time", *rows]))
        self.assert_as_alone([3], "evaluate", data, "--split=time:test=0.6", "--model=auto")
        self.assert_as_alone([2], "train", data, "--output=model.srec")

    def test_defaults_keep_to_what_runs_here(self):
        report = json.loads(self.launch(2, "evaluate", self.data, "--format=json").stdout)
        specs = {result["model"].split(":")[0]: result["model"] for result in report["results"]}
        self.assertLessEqual({"baseline", "als", "popular", "item-knn", "auto"}, set(specs))
        self.assertNotIn("ease", specs["auto"])
        alone = self.measure(self.data, specs["auto"], "ndcg@10")
        self.assertAlmostEqual(report["results"][-1]["metrics"]["ndcg@10"]["value"], alone, 4)

    def test_counts(self):
        model = f"--model={SMALL_IALS},confidence=2"
        self.assert_as_alone([2], "evaluate", self.data, "--feedback=implicit", model)

    def test_splits_choose_the_same_entries(self):
        arguments = ("evaluate", self.data, "--model=baseline", "--metric=rmse,ndcg@5")
        for split in ("kfold:folds=2", "last", "time", "items"):
            self.assert_as_alone([2], *arguments, "--split", split)

    def test_a_test_file_that_one_process_has_no_part_in(self):
        rows = ["user,item,rating,time", self.lines[1], "u1,new,2,5", "u2,i59,3,5", "a,i1,4,5"]
        test = self.write("test.csv", "\n".join(rows))
        self.assert_as_alone([4], "evaluate", self.data, "--test", test, "--model=baseline")

    def test_a_notice_about_the_last_process_alone(self):
        test = self.write("test.csv", "user,item,rating,time\nu1,new,2,5\nu239,new,9,5\n")
        self.assert_as_alone([2], "evaluate", self.data, "--test", test, "--model=baseline")

    def test_lists_layout_with_windows_line_ends(self):
        rows = [f"u{u} " + " ".join(f"i{u * k % 17}" for k in range(u % 7)) for u in range(1, 60)]
        data = self.write("lists.txt", "\ufeff" + "\r\n".join(rows))
        self.assert_as_alone([4], "svd", data, "--layout=lists", "--rank=3")

    def test_spectra(self):
        self.assert_as_alone([4], "svd", self.data, "--rank=3", "--center", "--solver=spectra")
        self.assert_as_alone([2], "evaluate", self.data, "--model=svd:solver=spectra")

    def test_singular_values_and_vectors(self):
        def factors(name):
            with open(self.scratch / "out" / name, newline="") as file:
                header, *rows = csv.reader(file)
            return [header, *([row[0], *map(float, row[1:])] for row in rows)]

        arguments = ("svd", self.data, "--rank=3", "--center", "--output=out")
        self.run_tool(*arguments)
        alone = [factors("u.csv"), factors("v.csv")]
        self.assert_as_alone([1, 2, 4], *arguments)
        self.assert_close([factors("u.csv"), factors("v.csv")], alone)

    def test_the_model_file_serves_the_same_lists(self):
        for model, all_ranks in ((SMALL_IALS, [1, 2, 4]), (SMALL_ALS, [4]), ("pure-svd", [2])):
            arguments = ("train", self.data, "--model", model, "--output=model.srec")
            self.run_tool(*arguments)
            alone = self.json("recommend", "model.srec", "--all", "--count=3")
            for ranks in all_ranks:
                self.assert_as_alone([ranks], *arguments)
                self.assert_close(self.json("recommend", "model.srec", "--all", "--count=3"), alone)

    def test_a_baseline_file_has_the_same_bytes(self):
        arguments = ("train", self.data, "--model=baseline", "--output")
        self.run_tool(*arguments, "alone.srec")
        self.launch(4, *arguments, "job.srec")
        alone, job = ((self.scratch / f"{name}.srec").read_bytes() for name in ("alone", "job"))
        self.assertEqual(job, alone)

    def test_parts_are_dealt_out_and_their_rules_counted_once(self):
        (self.scratch / "days").mkdir()
        rows = [
            f"{line},{'buy' if n % 3 else 'view'}".replace(",5,", ",-1,").replace("u7,", ",")
            for n, line in enumerate(self.lines[1:])
        ]
        for day in range(5):
            text = "\n".join(["user,item,quantity,time,event", *rows[day::5]])
            self.write(f"days/{day}.csv.gz", gzip.compress(text.encode()))
        call = ["evaluate", "days", "--events=view=1,buy=3", "--split=backtest", "--format=json"]
        call += ["--model", SMALL_IALS]
        alone, shared = self.run_tool(*call), self.launch(3, *call)
        self.assertEqual(shared.stderr, alone.stderr)
        for key in ("split", "test_checksums", "new_users"):
            self.assertEqual(json.loads(shared.stdout)[key], json.loads(alone.stdout)[key])
        self.assertEqual(json.loads(shared.stdout)["data"], json.loads(alone.stdout)["data"])

    def test_ids_are_checked_over_all_processes(self):
        parts = [
            self.write(f"{name}.csv", "user,item\n" + "".join(f"{n}{end},x\n" for n in range(60)))
            for name, end in (("a", ""), ("b", ".0"))
        ]
        done = self.launch(2, "evaluate", *parts, "--model", SMALL_IALS, status=1)
        self.assertIn("'0' and '0.0'", done.stderr)

    def test_a_bad_line_ends_the_job(self):
        for ranks, share in ((1, 0.9), (2, 0.9), (4, 0.6)):
            line = int(share * len(self.lines))
            lines = [*self.lines[: line - 1], "u1,i1,good,5", *self.lines[line:], "u1,i1,worse,5"]
            data = self.write("bad.csv", "\r\n".join(lines))
            arguments = ("train", data, "--model=baseline", "--output=model.srec")
            self.assert_job_fails(ranks, arguments, f"line {line},", "good")

    def test_ranks_whose_users_all_come_after_the_cut(self):
        rows = [f"{n // 8},{n * n % 31},{1 + n % 5},{1_000_000_000 + n}" for n in range(960)]
        data = self.write("sessions.csv", "\n".join(["user,item,rating,time", *rows]))
        models = [f"--model={m}" for m in ("baseline", "svd", "pure-svd", SMALL_ALS, SMALL_IALS)]
        arguments = ("evaluate", data, "--split=time:test=0.5", *models, "--format=json")
        together = json.loads(self.launch(4, *arguments).stdout)["results"]
        alone = json.loads(self.run_tool(*arguments).stdout)["results"]
        for ours, theirs in zip(together, alone, strict=True):
            for name, metric in theirs["metrics"].items():
                self.assertAlmostEqual(ours["metrics"][name]["value"], metric["value"], places=4)

    def test_a_share_that_ends_inside_quotes_is_refused(self):
        review = '"' + "u9,i9,1,x\n" * 50 + '"'
        data = self.write("long.csv", f"user,item,rating,text\na,b,1,x\nc,d,2,{review}\ne,f,3,x\n")
        self.assert_job_fails(2, ("svd", data, "--rank=1"), "line 3:", "fields hold line ends")

    def test_a_killed_rank_ends_the_job(self):
        for ranks, victim in ((2, 0), (4, 3)):
            arguments = ("train", self.data, "--model=als:epochs=100000", "--output=model.srec")
            with subprocess.Popen(
                self.command(ranks, *arguments),
                env=self.environment,
                cwd=self.scratch,
                stdin=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                encoding="utf-8",
            ) as job:
                try:
                    self.assertIn("read", job.stderr.readline())
                    processes = children(job.pid)
                    self.assertEqual(len(processes), ranks)
                    os.kill(processes[victim], signal.SIGKILL)
                    message = job.communicate(timeout=60)[1]
                finally:
                    job.terminate()
            self.assertNotEqual(job.returncode, 0)
            self.assertEqual(message.count("exited on signal 9"), 1, message)
            self.assertEqual(list(self.scratch.iterdir()), [self.data])

    def test_what_runs_on_one_machine_says_so(self):
        packed = self.write("ratings.csv.gz", gzip.compress(self.data.read_bytes()))
        for arguments in (
            ("inspect", self.data),
            ("evaluate", self.data, "--model=user-knn"),
            ("evaluate", self.data, "--model=auto:parts=[ease;ials]"),
            ("evaluate", self.data, "--model=baseline:solver=sgd"),
            ("evaluate", self.data, "--report=page.html"),
            ("svd", packed, "--rank=2"),
            ("svd", "-", "--rank=2"),
        ):
            self.assert_job_fails(2, arguments, "runs on one machine")

    def test_the_tool_itself_does_not_link_mpi(self):
        self.assertNotIn("libmpi", subprocess.check_output(["ldd", SPARSEREC], encoding="utf-8"))


if __name__ == "__main__":
    require_mpi()
    unittest.main()
