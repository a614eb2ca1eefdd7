import unittest

from tool import ToolTest, real_data

DATA = real_data()


class ReproduceTest(ToolTest):
    def test_the_quick_experiments_miss_nothing(self):
        for name, rows in [("surprise-100k", 9), ("med", 5)]:
            report = self.json("reproduce", name, "--data", DATA)
            self.assertEqual((report["misses"], len(report["rows"])), (0, rows))


if __name__ == "__main__":
    unittest.main()
