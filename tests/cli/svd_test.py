import csv
import math
import unittest

from tool import ToolTest

USERS = ["al", "bea", "carl"]
ITEMS = ["7", "007", "x, y"]
RATINGS = [[4, 3, 0], [4, 3, 0], [0, 0, 2]]


class SvdTest(ToolTest):
    def setUp(self):
        super().setUp()
        lines = [
            f'{user},"{item}",{rating}\n'
            for user, row in zip(USERS, RATINGS, strict=True)
            for item, rating in zip(ITEMS, row, strict=True)
            if rating
        ]
        self.data = self.write("ratings.csv", "user,item,rating\n" + "".join(lines))

    def read(self, name):
        with open(self.scratch / "out" / "factors" / name, newline="") as file:
            return {row[0]: [float(cell) for cell in row[1:]] for row in list(csv.reader(file))[1:]}

    def test_the_factors_do_not_overwrite_the_input(self):
        data = self.data.rename(self.scratch / "u.csv")
        self.assert_fails(["svd", data, "--rank", 1, "--output", "."], 2, "overwrite")

    def test_values_and_energy(self):
        report = self.json("svd", self.data, "--rank", 3)
        self.assertEqual(report["rank"], 3)
        for found, expected in zip(report["singular_values"], [math.sqrt(50), 2, 0], strict=True):
            self.assertAlmostEqual(found, expected)
        for found, expected in zip(report["energy_curve"], [50 / 54, 1, 1], strict=True):
            self.assertAlmostEqual(found, expected)
        self.assertGreater(report["seconds"], 0)

        report = self.json("svd", self.data, "--energy", 0.9)
        self.assertEqual(report["rank"], 1)
        self.assertAlmostEqual(report["energy"], 50 / 54)

    def test_solvers(self):
        for solver, used in {"block": "block", "spectra": "spectra", "auto": "block"}.items():
            report = self.json("svd", self.data, "--rank", 2, "--solver", solver)
            self.assertEqual(report["solver"], used)
            for found, expected in zip(report["singular_values"], [math.sqrt(50), 2], strict=True):
                self.assertAlmostEqual(found, expected)
        self.assertEqual(self.json("svd", self.data, "--rank", 1)["solver"], "spectra")
        self.assert_fails(["svd", self.data, "--rank", 1, "--solver", "arpack"], 2, "spectra")

    def test_table_and_csv(self):
        self.assertRegex(
            self.run_tool("svd", self.data, "--rank", 1).stdout, r"7\.071068 +0\.9259 +#+"
        )
        lines = self.run_tool("svd", self.data, "--rank", 2, "--format", "csv").stdout.splitlines()
        self.assertEqual(lines[0], "component,singular_value,energy")
        self.assertEqual(len(lines), 3)

    def test_the_files_rebuild_the_matrix(self):
        # The second run must not leave the first one's means beside its own factors.
        for flags in (["--center"], []):
            self.run_tool("svd", self.data, "--rank", 2, "--output", "out/factors", *flags)
            u, v, sigma, means = map(self.read, ["u.csv", "v.csv", "sigma.csv", "means.csv"])
            for user, row in zip(USERS, RATINGS, strict=True):
                for item, rating in zip(ITEMS, row, strict=True):
                    terms = zip(u[user], sigma.values(), v[item], strict=True)
                    rebuilt = means[item][0] + sum(x * value[0] * y for x, value, y in terms)
                    self.assertAlmostEqual(rebuilt, rating, places=5)

    def test_mistakes_are_named(self):
        self.assert_fails(["svd", self.data], 2, "--rank", "--energy")
        self.assert_fails(["svd", self.data, "--rank", 1, "--energy", 0.5], 2, "--rank", "--energy")
        self.assert_fails(["svd", self.data, "--rank", 0], 2, "--rank")
        for share in (0, 90):
            self.assert_fails(["svd", self.data, "--energy", share], 2, "--energy")
        self.assert_fails(["svd", self.data, "--rank", 4], 1, "3 × 3", "at most 3")
        self.assert_fails(["svd", self.data, "--rank", 1, "--output", self.data], 1, "ratings.csv")


if __name__ == "__main__":
    unittest.main()
