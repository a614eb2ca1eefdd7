import math
import struct
import unittest
import zlib

from tool import ROOT, ToolTest

RING = "011110\n100001\n100001\n100001\n011110\n"
RAMP = [[(x * x + 7 * x * y + 3 * y) % 256 for x in range(24)] for y in range(16)]


def png(width, height, depth, kind, rows, interlace=0, **chunks):
    header = struct.pack(">IIBBBBB", width, height, depth, kind, 0, 0, interlace)
    data = zlib.compress(b"".join(b"\0" + bytes(row) for row in rows))
    result = b"\x89PNG\r\n\x1a\n"
    for name, body in {"IHDR": header, **chunks, "IDAT": data, "IEND": b""}.items():
        named = name.encode() + body
        result += struct.pack(">I", len(body)) + named + struct.pack(">I", zlib.crc32(named))
    return result


def decode(data):
    """The width, the height, and each row's bytes."""
    width, height, depth, kind = struct.unpack(">IIBB", data[16:26])
    step = depth // 8 * {0: 1, 2: 3, 4: 2, 6: 4}[kind]
    raw = iter(zlib.decompressobj().decompress(data[data.index(b"IDAT") + 4 :]))
    rows = [[0] * step * (width + 1)]
    for _ in range(height):
        method, row = next(raw), [0] * step
        for i in range(step * width):
            a, b, c = row[i], rows[-1][i + step], rows[-1][i]
            paeth = sorted((abs(a + b - c - x), n, x) for n, x in enumerate((a, b, c)))[0][2]
            row.append((next(raw) + [0, a, b, (a + b) // 2, paeth][method]) % 256)
        rows.append(row)
    return width, height, [row[step:] for row in rows[1:]]


class ImageTest(ToolTest):
    def round_trip(self, content, rank, output="copy.png", *options):
        source = self.write("source", content)
        report = self.json("image", "compress", source, "--rank", rank, "--output", "packed")
        self.run_tool("image", "restore", "packed", "--output", output, *options)
        return report, (self.scratch / output).read_bytes()

    def assert_refused(self, content, *words):
        source = self.write("source", content)
        self.assert_fails(["image", "compress", source, "--rank", 1, "--output", "no"], 1, *words)
        self.assertFalse((self.scratch / "no").exists())

    def test_the_report_describes_the_files(self):
        report, copy = self.round_trip(png(24, 16, 8, 0, RAMP), 3)
        pairs = zip(sum(RAMP, []), sum(decode(copy)[2], []), strict=True)
        error = sum((a - b) ** 2 for a, b in pairs) / (24 * 16)
        self.assertAlmostEqual(report["psnr"], 10 * math.log10(255**2 / error))
        self.assertEqual(report["numbers_stored"], 3 * (24 + 16 + 1))
        self.assertEqual(report["bytes"], (self.scratch / "packed").stat().st_size)

        rows = self.json("image", "compare", "source", "--ranks", "3, 16", "--output", "ranks.png")
        self.assertEqual([row["psnr"] for row in rows], [report["psnr"], None])
        self.assertTrue((self.scratch / "ranks.png").read_bytes().startswith(b"\x89PNG"))

    def test_kinds_of_png(self):
        palette = {"PLTE": bytes([9, 8, 7, 1, 2, 3])}
        for content, expected in [
            (png(2, 1, 1, 3, [[0b10000000]], **palette), [1, 2, 3, 9, 8, 7]),
            (png(2, 1, 8, 3, [[1, 0]], **palette, tRNS=b"\x40"), [1, 2, 3, 255, 9, 8, 7, 64]),
            (png(2, 1, 2, 0, [[0b01110000]]), [85, 255]),
            (png(2, 1, 16, 0, [[0, 9], [200, 1]], interlace=1), [0, 9, 200, 1]),
            (png(2, 1, 8, 4, [[50, 0, 60, 128]], gAMA=struct.pack(">I", 100000)), [50, 0, 60, 128]),
        ]:
            self.assertEqual(decode(self.round_trip(content, 1)[1])[2], [expected])

    def test_a_jpeg_is_turned_upright(self):
        _, jpeg = self.round_trip(png(24, 16, 8, 0, RAMP), 16, "copy.jpg")
        stored = decode(self.round_trip(jpeg, 16)[1])[2]
        for order, mark in [(">", b"MM"), ("<", b"II")]:
            exif = b"Exif\0\0" + mark + struct.pack(order + "HIHHHIHH", 42, 8, 1, 274, 3, 1, 6, 0)
            turned = jpeg[:2] + b"\xff\xe1" + struct.pack(">H", len(exif) + 2) + exif + jpeg[2:]
            clockwise = [list(row) for row in zip(*reversed(stored), strict=True)]
            self.assertEqual(decode(self.round_trip(turned, 16)[1])[2], clockwise)

    def test_bitmaps(self):
        spaced = "\ufeff" + "".join(", ".join(row) + "\r\n" for row in RING.split()) + "\r\n"
        for content in (RING, spaced):
            report, copy = self.round_trip(content, 2, "copy.txt")
            self.assertEqual((report["wrong_pixels"], copy.decode()), (0, RING))
        _, copy = self.round_trip("11\n10\n", 1, "copy.txt", "--threshold", 0.4)
        self.assertEqual(copy, b"11\n11\n")  # The last pixel is 1/√5 at rank 1.

    def test_a_format_1_image_still_opens(self):
        self.run_tool("image", "restore", ROOT / "tests/fixtures/image-1.srec", "--output", "a.txt")
        self.assertEqual((self.scratch / "a.txt").read_text(), RING)

    def test_corrupt_and_absurd_images(self):
        sound = png(24, 16, 8, 0, RAMP)
        self.assert_refused(sound[:-40], "source", "cut short")
        self.assert_refused(sound[:60] + b"?" + sound[61:], "source", "damaged")
        self.assert_refused(png(24, 17, 8, 0, RAMP), "damaged")
        self.assert_refused(png(2**31 - 1, 1, 16, 6, []), "limit")
        self.assert_refused(png(50000, 50000, 8, 0, []), "50000 × 50000", "limit")
        _, jpeg = self.round_trip(sound, 1, "copy.jpg")
        self.assert_refused(jpeg[:-10], "source", "damaged")
        size = jpeg.index(b"\xff\xc0") + 5
        self.assert_refused(jpeg[:size] + b"\xf0\0\xf0\0" + jpeg[size + 4 :], "limit")
        self.assert_refused(b"GIF89a", "PNG", "JPEG")
        self.assert_refused("010\n01\n", "line 2")
        self.assert_refused("10 1\n1 10\n", "line 1")
        self.assert_refused("", "empty")

    def test_mistakes_are_named(self):
        self.round_trip(png(24, 16, 8, 0, RAMP), 1)
        compress = ["image", "compress", "source", "--output"]
        self.assert_fails([*compress, "x"], 2, "--rank", "--energy")
        self.assert_fails([*compress, "x", "--energy", 0], 2, "energy")
        self.assert_fails([*compress, "x", "--rank", 17], 1, "at most 16")
        self.assert_fails([*compress, "x", "--rank", 1, "--memory", "1K"], 1, "memory")
        self.assert_fails([*compress, "./source", "--rank", 1], 2, "overwrite")
        restore = ["image", "restore", "packed", "--output"]
        self.assert_fails([*restore, "x.gif"], 2, ".png")
        self.assert_fails([*restore, "x.png", "--threshold", 0.8], 2, "bitmap")
        self.assert_fails(["image", "restore", "source", "--output", "x.png"], 1, "not a sparserec")
        compare = ["image", "compare", "source", "--output", "x.png", "--ranks"]
        for ranks in ("2,x", "0", "1.5", "9" * 30):
            self.assert_fails([*compare, ranks], 2, "--ranks")


if __name__ == "__main__":
    unittest.main()
