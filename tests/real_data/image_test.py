import unittest

from tool import ToolTest, real_data

DATA = real_data()


class ImageTest(ToolTest):
    def compress(self, name, rank):
        return self.json("image", "compress", DATA / name, "--rank", rank, "--output", "packed")

    def test_the_digit(self):
        self.assertEqual(self.compress("textbook/digit.txt", 2)["numbers_stored"], 130)
        digit = "".join((DATA / "textbook/digit.txt").read_text().split())
        for threshold, wrong in [(0.5, 74), (0.8, 112)]:
            self.run_tool("image", "restore", "packed", "--threshold", threshold, "--output", "a")
            copy = "".join((self.scratch / "a").read_text().split())
            self.assertEqual(sum(a != b for a, b in zip(digit, copy, strict=True)), wrong)

    def test_photographs_match_a_dense_svd_in_under_a_byte_a_number(self):
        for name, rank, psnr in [
            ("camera.png", 20, 24.62),
            ("camera.png", 50, 28.64),
            ("astronaut.png", 30, 24.34),
            ("rocket.jpg", 30, 29.99),
        ]:
            report = self.compress(f"images/{name}", rank)
            self.assertAlmostEqual(report["psnr"], psnr, delta=0.05)
            self.assertLess(report["bytes"], report["numbers_stored"])


if __name__ == "__main__":
    unittest.main()
