import bz2
import gzip
import io
import lzma
import tarfile
import unittest
import zipfile

from tool import ToolTest

RATINGS = b"user,item,rating\nann,dune,5\nann,up,0\nbob,dune,4\nbob,dune,3\n"
COUNTS = {"users": 2, "items": 2, "ratings": 3, "min": 0, "max": 5, "duplicates": 1}


def zipped(files, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def tarred(name, content):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        member = tarfile.TarInfo(name)
        member.size = len(content)
        archive.addfile(member, io.BytesIO(content))
    return buffer.getvalue()


class InspectTest(ToolTest):
    def assert_counts(self, report):
        self.assertEqual({key: report[key] for key in COUNTS}, COUNTS)
        self.assertAlmostEqual(report["mean"], 8 / 3)

    def test_a_dislike_in_words_is_not_taken_for_a_positive(self):
        data = self.write("likes.csv", "user,item,liked\nann,dune,True\nbob,dune,False\n")
        self.assert_fails(["inspect", data], 1, "line 3, field 3", "--feedback implicit")
        self.assertEqual(self.json("inspect", data, "--feedback", "implicit")["ratings"], 2)

    def test_a_header_is_seen_above_gaps(self):
        for corner in ("", "Name"):
            data = self.write("sheet.csv", corner + ",Dune,Alien,Up\nann,5,,3\nbob,,4,\n")
            self.assert_fails(["inspect", data], 1, "--layout sheet")
            self.assertEqual(self.json("inspect", data, "--layout", "sheet")["ratings"], 3)

    def test_small_numbers_between_double_colons_are_rows(self):
        data = self.write("ratings.dat", "1::1::5::1\n1::2::3::2\n2::1::4::3\n")
        self.assertEqual(self.json("inspect", data)["mean"], 4)

    def test_compressed_files_and_standard_input(self):
        for content in [
            RATINGS,
            gzip.compress(RATINGS),
            bz2.compress(RATINGS),
            lzma.compress(RATINGS),
            zipped({"x.csv": RATINGS, "__MACOSX/._x.csv": b"\0"}),
            tarred("x.csv", RATINGS),
        ]:
            path = self.write("data", content)
            self.assert_counts(self.json("inspect", path))
            with path.open("rb") as stream:
                self.assert_counts(self.json("inspect", "-", stdin=stream))
        self.assert_counts(self.json("inspect", "/dev/stdin", input=RATINGS.decode()))

    def test_an_archive_is_read_as_a_folder(self):
        files = {"ml/README.txt": "Hello", "ml/movies.csv": "movieId,title\ndune,Dune\n"}
        report = self.json(
            "inspect", self.write("ml.zip", zipped(files | {"ml/ratings.csv": RATINGS}))
        )
        self.assert_counts(report)
        self.assertEqual(report["item_fields"], ["title"])
        two = self.write("two.zip", zipped({"a.csv": RATINGS, "b.txt": RATINGS}))
        self.assert_fails(["inspect", two], 1, "a.csv, b.txt")
        with two.open("rb") as stream:
            self.assertIn("several", self.run_tool("inspect", "-", stdin=stream, status=1).stderr)
        book = self.write("book.xlsx", zipped({"xl/workbook.xml": ""}))
        self.assert_fails(["inspect", book], 1, "Save it as CSV")

    def test_a_cut_archive_is_refused(self):
        rows = "".join(f"{i},{i * 7919 % 1000},3\n" for i in range(40000)).encode()
        for content in [gzip.compress(rows), gzip.compress(RATINGS), zipped({"x.csv": rows})]:
            path = self.write("cut", content[: len(content) // 2])
            self.assert_fails(["inspect", path], 1, "cut short")

    def test_a_damaged_archive_is_refused(self):
        rows = b"ann,dune,3\n" + b"bob,up,1\n" * 20000
        tar = gzip.decompress(tarred("x.csv", rows))
        for content in [
            gzip.compress(rows, 0),
            gzip.compress(tar, 0),
            zipped({"x.csv": rows}, zipfile.ZIP_STORED),
        ]:
            path = self.write("damaged", content.replace(b"dune,3", b"dune,4"))
            self.assert_fails(["inspect", path], 1, "damaged or cut short")

    def test_input_past_the_limits_is_refused(self):
        self.assert_fails(["inspect", self.write("line", b"x" * (17 << 20))], 1, "16 MiB")
        path = self.write("fields", RATINGS + b"," * 2_000_001)
        self.assert_fails(["inspect", path], 1, "line 6", "2000000")

    def test_doubts_are_reported_and_stop_nothing(self):
        rows = "".join(f"u{i},x,{max(0, i - 30)}\n" for i in range(41))
        path = self.write("zeros.csv", rows)
        self.assertIn("--zero", self.run_tool("inspect", path).stdout)
        report = self.json("inspect", path, "--zero", "unrated")
        self.assertEqual((report["doubts"], report["unrated"], report["mean"]), ([], 31, 5.5))

    def test_options_reach_the_reader(self):
        path = self.write("sheet.txt", "note\n2;-4;3\n1;99;8\n".encode("utf-16"))
        options = "--layout sheet --encoding utf-16 --skip-lines 1 --skip-columns 1 --missing 99"
        report = self.json("inspect", path, *options.split(), "--scale", "-10,10", "--liked", "-1")
        self.assertEqual((report["ratings"], report["scale"], report["liked"]), (3, [-10, 10], -1))

    def test_bad_calls_and_missing_files(self):
        path = self.write("data.csv", RATINGS)
        self.assert_fails(["inspect", path, "--scale", "5,1"], 2, "--scale")
        self.assert_fails(["inspect", path, "--columns", "colour=2"], 2, "--columns")
        self.assert_fails(["inspect", path, "--separator", "x"], 2, "--separator")
        self.assert_fails(["inspect", "./absent.csv"], 1, "absent.csv")


unittest.main()
