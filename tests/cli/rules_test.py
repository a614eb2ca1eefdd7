import csv
import unittest

from tool import ToolTest


class RulesTest(ToolTest):
    def test_export_lists_each_rule_with_its_measures(self):
        baskets = ["tea milk", "tea milk", "tea", "jam", "jam"]
        rows = [f"u{n},{item}\n" for n, basket in enumerate(baskets) for item in basket.split()]
        data = self.write("baskets.csv", "user,item\n" + "".join(rows))
        self.run_tool("train", data, "--model", "rules", "--output", "rules.srec")
        self.run_tool("export", "rules.srec", "--output", "out")
        lines = (self.scratch / "out/rules.csv").read_text().splitlines()
        rules = {(rule["item"], rule["neighbor"]): rule for rule in csv.DictReader(lines)}
        self.assertEqual(set(rules), {("tea", "milk"), ("milk", "tea")})
        for measure, value in {"support": 2 / 5, "confidence": 2 / 3, "lift": 5 / 3}.items():
            self.assertAlmostEqual(float(rules["tea", "milk"][measure]), value, places=5)


if __name__ == "__main__":
    unittest.main()
