import unittest

from tool import ToolTest, real_data

MED = real_data() / "med"


class MedTest(ToolTest):
    def test_default_settings(self):
        files = [MED / "MED.ALL", "--queries", MED / "MED.QRY", "--judgements", MED / "MED.REL"]
        report = self.json("lsi", "evaluate", *files)
        self.assertEqual((report["documents"], report["queries"]), (1033, 30))
        self.assertGreaterEqual(report["map"], 0.68)
        self.assertTrue(0.50 <= report["term_matching_map"] <= 0.55, report)


if __name__ == "__main__":
    unittest.main()
