"""Singular values of public matrices, against those that NumPy and SciPy give."""

import unittest

from tool import ToolTest, real_data

DATA = real_data()


class SvdTest(ToolTest):
    def check(self, name, options, expected):
        """`expected` maps places, from 1, to values rounded to at least five decimals."""
        report = self.json("svd", DATA / name, *options)
        for place, value in expected.items():
            rounding = 0.5 * 10 ** -max(5, len(str(value).split(".")[1]))
            found = report["singular_values"][place - 1]
            self.assertAlmostEqual(found, value, delta=1e-6 * value + rounding, msg=name)
        return report

    def test_movielens_100k(self):
        expected = {1: 525.773147, 2: 207.151512, 3: 182.960283}
        self.assertEqual(self.check("ml-100k/u1.base", ["--energy", 0.9], expected)["rank"], 282)

    def test_movielens_1m(self):
        expected = {1: 1893.210559, 2: 671.343565, 50: 147.250278}
        self.check("ml-1m", ["--rank", 50], expected)
        self.check("ml-1m", ["--rank", 200], expected | {200: 101.085465})

    def test_dishes(self):
        name, sheet = "textbook/dishes-11x11.csv", ["--layout", "sheet", "--missing", 0]
        self.check(name, [*sheet, "--rank", 4], {1: 15.77075, 2: 11.40670, 3: 11.03045, 4: 4.84640})
        self.assertEqual(self.json("svd", DATA / name, *sheet, "--energy", 0.9)["rank"], 3)

    def test_matrix_market(self):
        for name, first, second in [
            ("west0067", 4.060711, 3.906372),
            ("karate", 6.725698, 4.977074),
            ("lp_afiro", 6.781127, 3.327455),
            ("cryg2500", 9831.058908, 8758.171366),
        ]:
            self.check(f"matrix-market/{name}.mtx", ["--rank", 2], {1: first, 2: second})


if __name__ == "__main__":
    unittest.main()
