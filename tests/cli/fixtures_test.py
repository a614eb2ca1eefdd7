import json
import unittest

import fixtures


class FormatOne(unittest.TestCase):
    def test_every_model_has_a_file(self):
        present = {path.stem for path in fixtures.FOLDER.glob("*.srec")}
        missing = set(fixtures.model_names()) - present
        self.assertFalse(missing, "write them with tests/support/fixtures.py")

    def test_each_file_answers_as_it_did(self):
        for path in sorted(fixtures.FOLDER.glob("*.srec")):
            with self.subTest(path.stem):
                expected = json.loads(path.with_suffix(".json").read_text())
                found = fixtures.answers(path)
                self.assertEqual(found.keys(), expected.keys())
                # Instruction sets sum in different orders.
                tolerance = 1e-3 * max(abs(score) for score, _ in expected.values())
                for key, (score, fallback) in expected.items():
                    self.assertAlmostEqual(found[key][0], score, delta=tolerance, msg=key)
                    self.assertEqual(found[key][1], fallback, key)


unittest.main()
