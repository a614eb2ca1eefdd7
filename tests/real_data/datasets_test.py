"""The catalogue's counts, against local copies of the sets that have no checksum."""

import filecmp
import shutil
import unittest

from tool import ToolTest, real_data

DATA = real_data()


class CatalogueTest(ToolTest):
    def assert_fetches(self, name, mirror):
        self.environment["SPARSEREC_MIRROR"] = mirror.resolve().as_uri()
        folder = self.json("datasets", "fetch", name)["folder"]
        comparison = filecmp.dircmp(DATA / name, folder)
        self.assertEqual(comparison.left_only + comparison.right_only + comparison.diff_files, [])

    def test_loose_files(self):
        self.assert_fetches("gowalla", DATA)
        self.assert_fetches("yelp2018", DATA)
        self.assert_fetches("ncf-ml-1m", DATA)

    def test_archives(self):
        shutil.make_archive(self.scratch / "med", "gztar", DATA / "med")
        self.assert_fetches("med", self.scratch)
        shutil.make_archive(self.scratch / "ml-latest-small", "zip", DATA, "ml-latest-small")
        self.assert_fetches("ml-latest-small", self.scratch)


if __name__ == "__main__":
    unittest.main()
