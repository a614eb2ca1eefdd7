"""No writer destroys what it did not write, mixes two runs, or widens who may read."""

import os
import resource
import signal
import stat
import subprocess
import unittest

from tool import SPARSEREC, ToolTest

RATINGS = "user,item,rating\n" + "".join(
    f"u{user},i{item},{1 + (user * item) % 5}\n"
    for user in range(12)
    for item in range(user % 3, 9)
)
MINE = "item,title\n1,My own work\n"


class WritersTest(ToolTest):
    def setUp(self):
        super().setUp()
        self.addCleanup(os.umask, os.umask(0o022))
        self.data = self.write("a.csv", RATINGS)
        self.write("notes.txt", "oxygen in the blood\nblood and bone\nbone marrow\n")
        self.write("digit.txt", "0110\n1001\n1001\n0110\n")

    def train(self, output, *options):
        self.run_tool("train", "a.csv", "--model=als:rank=2", "--output", output, *options)

    def mode(self, name):
        return stat.S_IMODE((self.scratch / name).stat().st_mode)

    def tables(self, folder):
        return {path.name: path.read_bytes() for path in (self.scratch / folder).glob("*.csv")}

    def test_a_file_is_replaced_only_by_one_of_its_kind(self):
        self.run_tool("image", "compress", "digit.txt", "--rank=2", "--output=digit.srec")
        writers = {
            "model.csv": ("train", "a.csv", "--output"),
            "page.html": ("evaluate", "a.csv", "--model=baseline", "--report"),
            "index": ("lsi", "index", "notes.txt", "--output"),
            "small": ("image", "compress", "digit.txt", "--rank=1", "--output"),
            "whole.png": ("image", "restore", "digit.srec", "--output"),
            "whole.txt": ("image", "restore", "digit.srec", "--output"),
            "sheet.jpg": ("image", "compare", "digit.txt", "--output"),
            "sample.csv": ("datasets", "generate", "--ratings=5000", "--output"),
        }
        for name, command in writers.items():
            with self.subTest(name):
                mine = self.write(name, MINE)
                self.assert_fails((*command, name), 2, name, "--force")
                self.assertEqual(mine.read_text(), MINE)
                self.run_tool(*command, name, "--force")
                self.run_tool(*command, name)
                self.assertNotEqual(mine.read_bytes(), MINE.encode())
        self.assert_fails(("train", "a.csv", "--output=index"), 2, "not a sparserec model")

    def test_real_ratings_under_the_generators_header_are_kept(self):
        rows = "1,5,4,1300000000\n1,7,4,1300001247\n2,5,3,1300002224\n"
        self.write("ratings.csv", "userId,movieId,rating,timestamp\n" + rows)
        self.assert_fails(
            ("datasets", "generate", "--ratings=9", "--output=ratings.csv"), 2, "--force"
        )

    def test_the_input_is_kept_when_it_comes_as_standard_input(self):
        with self.data.open() as source:
            self.run_tool("train", "-", "--output=a.csv", stdin=source, status=2)
        self.assertEqual(self.data.read_text(), RATINGS)
        self.run_tool("split", "a.csv", "--output=parts")
        before = self.tables("parts")
        with (self.scratch / "parts/train.csv").open() as source:
            self.run_tool("split", "-", "--output=parts", stdin=source, status=1)
        self.assertEqual(self.tables("parts"), before)

    def test_a_column_of_labels_is_not_taken_for_a_bitmap(self):
        self.run_tool("image", "compress", "digit.txt", "--rank=1", "--output=small")
        self.write("labels.txt", "1\n0\n0\n1\n")
        self.assert_fails(("image", "restore", "small", "--output=labels.txt"), 2, "--force")

    def test_an_edited_file_is_neither_lost_nor_left_among_another_runs(self):
        self.run_tool("split", "a.csv", "--split=kfold", "--output=parts")
        edited = self.write("parts/test3.csv", MINE)
        self.assert_fails(("split", "a.csv", "--output=parts"), 1, "test3.csv", "--force")
        self.assertEqual(edited.read_text(), MINE)
        self.run_tool("split", "a.csv", "--output=parts", "--force")
        self.assertEqual(set(self.tables("parts")), {"train.csv", "test.csv"})

    def test_a_folder_keeps_its_users_own_files(self):
        self.write("items.csv", "item,title\ni1,Dune\n")
        self.train("model", "--items=items.csv")
        commands = {
            "titles.csv": ("export", "model"),
            "u.csv": ("svd", "a.csv", "--rank=2"),
            "test.csv": ("split", "a.csv"),
        }
        for name, command in commands.items():
            with self.subTest(name):
                (self.scratch / command[0]).mkdir()
                self.write(f"{command[0]}/{name}", MINE)
                self.assert_fails((*command, "--output", command[0]), 1, name, "--force")
                self.assertEqual(self.tables(command[0]), {name: MINE.encode()})
                self.run_tool(*command, "--output", command[0], "--force")
                self.run_tool(*command, "--output", command[0])

    def test_an_export_leaves_one_models_tables(self):
        self.train("whole")
        self.train("anonymous", "--no-histories", "--seed=1")
        self.run_tool("export", "whole", "--output=out")
        self.write("out/mine.csv", MINE)
        first = self.tables("out")
        self.assertIn("user_factors.csv", first)

        def fill_the_disk():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (len(first["item_biases.csv"]) + 20,) * 2)

        self.run_tool("export", "anonymous", "--output=out", status=1, preexec_fn=fill_the_disk)
        self.assertEqual(self.tables("out"), first)
        self.run_tool("export", "anonymous", "--output=out")
        self.run_tool("export", "anonymous", "--output=fresh")
        self.assertEqual(self.tables("out"), self.tables("fresh") | {"mine.csv": MINE.encode()})

        self.write("out/item_factors.csv", MINE)
        self.assert_fails(("export", "whole", "--output=out"), 1, "item_factors.csv", "--force")

    def test_standard_output_is_appended_to(self):
        self.train("model")
        log = self.write("log", "earlier\n")
        with log.open("ab") as output:
            command = [SPARSEREC, "train", self.data, "--model=als:rank=2", "--output=/dev/stdout"]
            subprocess.run([*command, "--quiet"], stdout=output, check=True)
        self.assertEqual(log.read_bytes(), b"earlier\n" + (self.scratch / "model").read_bytes())

    def test_a_dangling_link_is_followed(self):
        (self.scratch / "releases").mkdir()
        (self.scratch / "live").symlink_to("releases/new")
        self.train("live")
        self.assertTrue((self.scratch / "live").is_symlink())
        self.run_tool("inspect", "releases/new")

    def test_nothing_is_more_readable_than_its_source(self):
        for mode in (0o644, 0o640, 0o600):
            for name in ("a.csv", "notes.txt", "digit.txt"):
                (self.scratch / name).chmod(mode)
            # After the first turn, each replaces a file that is more readable.
            self.train("model")
            self.run_tool("export", "model", "--output=tables")
            self.run_tool("split", "a.csv", "--split=kfold", "--output=parts")
            self.run_tool("svd", "a.csv", "--rank=1", "--output=svd")
            self.run_tool("lsi", "index", "notes.txt", "--output=index")
            self.run_tool("image", "compress", "digit.txt", "--rank=1", "--output=small")
            self.run_tool("image", "restore", "small", "--output=whole.png")
            with self.data.open() as source:
                self.run_tool("train", "-", "--output=piped", stdin=source)
            written = ("model", "tables/user_factors.csv", "parts/test2.csv", "svd/u.csv", "index")
            for name in (*written, "small", "whole.png", "piped"):
                self.assertEqual(oct(self.mode(name)), oct(mode), name)

    def test_a_private_folder_and_a_private_output_count_too(self):
        (self.scratch / "private").mkdir(0o700)
        self.write("private/ratings.csv", RATINGS)
        self.run_tool("train", "private", "--output=model")
        self.assertEqual(self.mode("model"), 0o600)
        self.train("model")
        self.assertEqual(self.mode("model"), 0o600)

    @unittest.skipUnless(os.geteuid() == 0, "only root may give a file any group")
    def test_the_group_that_may_read_stays_the_same(self):
        os.chown(self.data, -1, 1234)
        self.data.chmod(0o640)
        self.train("model")
        self.assertEqual(
            ((self.scratch / "model").stat().st_gid, self.mode("model")), (1234, 0o640)
        )


if __name__ == "__main__":
    unittest.main()
