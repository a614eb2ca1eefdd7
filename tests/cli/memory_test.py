"""--memory holds within a tenth, and refuses no work that needs half of it.

MEMORY_TEST_SHAPES=tall,wide,skewed tries every model on each of those shapes.
"""

import os
import random
import subprocess
import unittest

from tool import SPARSEREC, ToolTest

# Users, items, and the most ratings of one user.
SHAPES = {"tall": (120_000, 1000, 3), "wide": (2000, 60_000, 60), "skewed": (20_000, 8000, 400)}
QUICK = {
    "epochs": 2,
    "rank": 20,
    "hidden": 16,
    "negatives": 63,
    "parts": "[item-knn;pure-svd:rank=20]",
}


class MemoryTest(ToolTest):
    def generate(self, shape, prefix=""):
        users, items, most = SHAPES[shape]
        draw = random.Random(1).random
        with (self.scratch / "ratings.csv").open("w") as file:
            file.write("user,item,rating\n")
            for user in range(users):
                share = draw() ** (40 if shape == "skewed" else 1)
                for _ in range(1 + int(most * share)):
                    item = int(items * draw() ** (1 if shape == "wide" else 3))
                    file.write(f"{prefix}{user},{item},{1 + int(5 * draw())}\n")
        with (self.scratch / "items.csv").open("w") as file:
            file.write("item,genres\n")
            file.writelines(f"{item},g{item // 20}|h{item // 30}\n" for item in range(items))

    def peak(self, arguments, limit):
        """The most bytes that were resident, or None if the work was refused."""
        command = [SPARSEREC, *arguments, "--threads=2", "--quiet", f"--memory={limit:.0f}"]
        pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
        with subprocess.Popen(command, cwd=self.scratch, text=True, **pipes) as tool:
            message = tool.stderr.read()
            _, status, usage = os.wait4(tool.pid, 0)
        if status == 0:
            return 1024 * usage.ru_maxrss
        self.assertIn("the memory limit is", message)
        return None

    def check(self, *arguments):
        peak = self.peak(arguments, 400e6)
        if peak is None:
            return False
        self.assertIsNotNone(self.peak(arguments, 2 * peak), f"it took {peak}")
        tight = peak / 1.12
        self.assertLessEqual(self.peak(arguments, tight) or 0, 1.1 * tight)
        return True

    def test_every_model(self):
        for shape in os.environ.get("MEMORY_TEST_SHAPES", "tall").split(","):
            self.generate(shape)
            for model in self.json("models"):
                names = [each["name"] for each in model["parameters"]]
                given = ",".join(f"{key}={value}" for key, value in QUICK.items() if key in names)
                spec = f"{model['name']}:{given}" if given else model["name"]
                data = ["ratings.csv", "--items=items.csv", *["--ordered"] * model["needs_order"]]
                with self.subTest(shape=shape, model=spec):
                    ran = self.check("train", *data, "--model", spec, "--output=model.srec")
                    self.assertTrue(ran or shape != "tall")

    def test_long_ids(self):
        self.generate("tall", prefix="x" * 150)
        self.assertTrue(self.check("train", "ratings.csv", "--model=popular", "--output=m.srec"))

    def test_the_other_commands(self):
        self.generate("tall")
        self.run_tool("train", "ratings.csv", "--model=als:rank=20,epochs=1", "--output=m.srec")
        for command in (
            "svd ratings.csv --rank=20",
            "svd ratings.csv --rank=20 --center",
            "svd ratings.csv --rank=4 --center --solver=spectra",
            "svd ratings.csv --energy=0.3",
            "tune ratings.csv --model=baseline --trials=2",
            "predict m.srec ratings.csv",
            "recommend m.srec --all --count=30 --format=csv",
        ):
            with self.subTest(command):
                self.assertTrue(self.check(*command.split()))

    def test_evaluation_with_long_lists(self):
        self.generate("tall")
        self.assertTrue(
            self.check("evaluate", "ratings.csv", "--model=popular", "--metric=hit@300")
        )


if __name__ == "__main__":
    unittest.main()
