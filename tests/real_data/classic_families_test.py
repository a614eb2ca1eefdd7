import math
import statistics
import unittest

from tool import ToolTest, real_data

FOLDER = real_data() / "ml-100k"


def ratings_in(path):
    return [float(line.split()[2]) for line in path.read_text().splitlines()]


class ClassicFamiliesTest(ToolTest):
    def test_slope_one_equals_surprise_but_for_its_fallback(self):
        errors = []
        for fold in range(1, 6):
            train, test = FOLDER / f"u{fold}.base", FOLDER / f"u{fold}.test"
            self.run_tool("train", train, "--model", "slope-one", "--output", "model.srec")
            # Surprise answers an unknown item with the mean rating.
            mean = statistics.fmean(ratings_in(train))
            answers = self.json("predict", "model.srec", test)
            scores = [mean if answer["fallback"] else answer["score"] for answer in answers]
            errors.append(math.dist(scores, ratings_in(test)) / math.sqrt(len(scores)))
        self.assertAlmostEqual(statistics.fmean(errors), 0.9470, delta=2e-4)

    def test_co_clustering_and_autorec(self):
        self.assertLessEqual(self.measure(FOLDER, "co-clustering", "rmse", "--split=given"), 0.972)
        self.assertLessEqual(self.measure(FOLDER, "autorec", "rmse", "--split=given:fold=1"), 0.92)


if __name__ == "__main__":
    unittest.main()
