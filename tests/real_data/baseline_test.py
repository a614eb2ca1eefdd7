import unittest

from tool import ToolTest, real_data

FOLDER = real_data() / "ml-100k"


class BaselineTest(ToolTest):
    def test_it_equals_an_independent_computation(self):
        for split, expected in {"given:fold=1": 0.95994, "given": 0.94574}.items():
            rmse = self.measure(FOLDER, "baseline", "rmse", "--split", split)
            self.assertAlmostEqual(rmse, expected, delta=1e-5)

    def test_the_solvers_agree(self):
        for solver in ("sgd", "exact"):
            rmse = self.measure(FOLDER, f"baseline:solver={solver}", "rmse", "--split=given:fold=1")
            self.assertAlmostEqual(rmse, 0.95994, delta=5e-4)


if __name__ == "__main__":
    unittest.main()
