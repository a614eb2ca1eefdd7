"""The catalogue and the generator. Every download comes from this test's own loopback server."""

import hashlib
import http.server
import io
import json
import re
import signal
import stat
import subprocess
import tarfile
import threading
import unittest
import zipfile
from pathlib import Path

from tool import SPARSEREC, ToolTest

RATINGS = b"user,item,rating\nann,dune,5\nann,solaris,3\nbob,dune,4\n"


def zip_of(files, compression=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", compression) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def tar_of(name, kind=tarfile.REGTYPE, target=""):
    """The ratings, and then one more entry."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        ratings = tarfile.TarInfo("./ratings.csv")
        ratings.size = len(RATINGS)
        archive.addfile(ratings, io.BytesIO(RATINGS))
        entry = tarfile.TarInfo(name)
        entry.type, entry.linkname = kind, target
        archive.addfile(entry)
    return buffer.getvalue()


GOOD = zip_of({"Tiny-Set/ratings.csv": RATINGS, "Tiny-Set/docs/README": b"ours"})


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        server.requests.append(self.path)
        body = server.files.get(self.path)
        if body is None:
            return self.send_error(404)
        if isinstance(body, str):
            self.send_response(302)
            self.send_header("Location", body)
            return self.end_headers()
        self.send_response(200)
        self.send_header("Content-Length", len(body) + server.missing_bytes)
        self.end_headers()
        server.was_asked.set()
        server.may_answer.wait()
        try:
            self.wfile.write(body)
        except ConnectionError:
            pass

    def log_message(self, *arguments):
        pass


class FetchTest(ToolTest):
    def setUp(self):
        super().setUp()
        self.server = server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        server.files, server.requests, server.missing_bytes = {}, [], 0
        server.was_asked, server.may_answer = threading.Event(), threading.Event()
        server.may_answer.set()
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        self.addCleanup(server.may_answer.set)
        self.url = f"http://127.0.0.1:{server.server_port}"
        self.environment |= {"SPARSEREC_MIRROR": self.url + "/mirror", "no_proxy": "*"}
        self.cache = self.scratch / "cache" / "sparserec"

    def catalogue(self, **entry):
        entry = {"name": "tiny", "terms": "For tests only.", "citation": "This file."} | entry
        path = self.write("catalogue.json", json.dumps([entry]))
        self.environment["SPARSEREC_CATALOGUE"] = str(path)

    def offer(self, archive, checksum_of=None, **entry):
        download = {"url": self.url + "/origin/tiny.zip", "unpack": True}
        if checksum_of is not None:
            download["md5"] = hashlib.md5(checksum_of).hexdigest().upper()
        self.catalogue(downloads=[download], **entry)
        self.server.files["/mirror/tiny.zip"] = archive

    def start_fetch(self):
        process = subprocess.Popen(
            [SPARSEREC, "datasets", "fetch", "tiny"],
            env=self.environment,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        self.addCleanup(process.stderr.close)
        self.addCleanup(process.kill)
        return process

    def assert_nothing_kept(self):
        kept = {path.name for path in self.scratch.rglob("*") if path.suffix != ".lock"}
        self.assertLessEqual(kept, {"cache", "sparserec", "catalogue.json"})

    def assert_refused(self, *words, name="tiny"):
        self.assert_fails(["datasets", "fetch", name], 1, *words)
        self.assert_nothing_kept()

    def test_downloads_once_and_shows_the_terms(self):
        self.offer(GOOD, GOOD)
        self.assertIn("For tests only.", self.run_tool("datasets", "fetch", "tiny").stderr)
        self.assertEqual((self.cache / "tiny" / "ratings.csv").read_bytes(), RATINGS)
        self.assertEqual((self.cache / "tiny" / "docs" / "README").read_bytes(), b"ours")
        self.assertEqual(self.json("datasets", "fetch", "tiny")["folder"], str(self.cache / "tiny"))
        self.assertEqual(self.server.requests, ["/mirror/tiny.zip"])
        cached = [row["name"] for row in self.json("datasets", "list") if row["cached"]]
        self.assertEqual(cached, ["tiny"])

    def test_a_name_serves_as_data_unless_it_is_a_path(self):
        self.offer(GOOD, GOOD)
        self.assertEqual(self.json("inspect", "tiny")["ratings"], 3)
        self.write("tiny", RATINGS + b"bob,solaris,1\n")
        self.assertEqual(self.json("inspect", "tiny")["ratings"], 4)
        self.assert_fails(["inspect", "ml100k"], 1, "ml-100k")

    def test_the_cache_is_under_home_by_default(self):
        self.offer(tar_of("empty"))
        self.environment |= {"XDG_CACHE_HOME": "", "HOME": str(self.scratch)}
        self.run_tool("datasets", "fetch", "tiny")
        self.assertEqual((self.scratch / ".cache/sparserec/tiny/ratings.csv").read_bytes(), RATINGS)

    def test_a_folder_serves_as_a_mirror(self):
        self.offer(GOOD, GOOD)
        self.write("tiny.zip", GOOD)
        self.environment["SPARSEREC_MIRROR"] = str(self.scratch)
        self.assert_fails(["datasets", "fetch", "tiny"], 2, "SPARSEREC_MIRROR", "file://")
        self.environment["SPARSEREC_MIRROR"] = self.scratch.as_uri() + "/"
        self.run_tool("datasets", "fetch", "tiny")
        self.assertEqual(self.server.requests, [])

    def test_redirects_are_followed_but_not_to_local_files(self):
        self.offer((self.scratch / "catalogue.json").as_uri(), GOOD)
        self.assert_refused('"file"')
        self.server.files |= {"/mirror/tiny.zip": "/moved.zip", "/moved.zip": GOOD}
        self.run_tool("datasets", "fetch", "tiny")

    def test_a_missing_file(self):
        self.assert_refused("404", self.url + "/mirror/ml-100k.zip", name="ml-100k")

    def test_a_mirror_s_password_is_not_shown(self):
        self.environment["SPARSEREC_MIRROR"] = self.url.replace("://", "://ann:sesame@")
        message = self.run_tool("datasets", "fetch", "med", status=1).stderr
        self.assertIn(self.url + "/med.tar.gz", message)
        self.assertNotIn("sesame", message)

    def test_a_built_in_checksum_is_enforced(self):
        self.server.files["/mirror/ml-100k.zip"] = zip_of({"ml-100k/u.data": b"1\t1\t5\t0\n"})
        self.assert_refused("checksum", "0e33842e24a9c977be4e0107933c0723", name="ml-100k")

    def test_a_cut_download_can_be_tried_again(self):
        self.offer(GOOD[:-40], GOOD)
        self.server.missing_bytes = 40
        self.assert_refused("40 bytes")
        self.server.missing_bytes = 0
        self.assert_refused("checksum")
        self.offer(GOOD, GOOD)
        self.run_tool("datasets", "fetch", "tiny")

    def test_damage_shows_without_a_checksum(self):
        stored = zip_of({"ratings.csv": RATINGS}, zipfile.ZIP_STORED)
        cut = GOOD[: GOOD.rindex(b"PK\3\4")]
        for archive in (stored.replace(b"dune,5", b"dune,1"), cut, b"<html>Sign in</html>"):
            with self.subTest(archive):
                self.offer(archive)
                self.assert_refused("damaged")

    def test_a_wrong_gzip_checksum_is_refused(self):
        archive = bytearray(tar_of("README"))
        archive[-8] ^= 1
        self.offer(bytes(archive))
        self.assert_refused("damaged")

    def test_entries_that_lead_outside(self):
        for name in ("../../../../escaped", "a/../../escaped", str(self.scratch / "escaped")):
            for archive in (zip_of({name: b"x"}), tar_of(name)):
                with self.subTest(name):
                    self.offer(archive, archive)
                    self.assert_refused("outside")

    def test_entries_that_are_not_files(self):
        link = zipfile.ZipInfo("link")
        link.external_attr = (stat.S_IFLNK | 0o777) << 16
        archives = [zip_of({link: str(self.scratch), "link/escaped": b"x"})]
        for kind in (tarfile.SYMTYPE, tarfile.LNKTYPE, tarfile.FIFOTYPE):
            archives.append(tar_of("link", kind, str(self.scratch / "catalogue.json")))
        for archive in archives:
            self.offer(archive, archive)
            self.assert_refused("'link' is not a plain file")

    def test_size_limits(self):
        files = {"a": bytes(600_000), "b": bytes(600_000)}
        self.offer(zip_of(files), max_megabytes=1)
        self.assert_refused("unpacks to more", "1 MB")
        self.offer(zip_of(files, zipfile.ZIP_STORED), max_megabytes=1)
        self.assert_refused("is larger", "1 MB")

    def test_loose_files_are_checked_by_their_counts(self):
        self.catalogue(
            downloads=[{"url": self.url + "/origin/train.txt"}],
            contents=[{"file": "train.txt", "lines": 2, "fields": 5}],
        )
        for content, words in ((b"1 2 3\n", "1 records"), (b"1 2 3\n2", "4 fields")):
            self.server.files["/mirror/tiny/train.txt"] = content
            self.assert_refused("train.txt", words)
        self.server.files["/mirror/tiny/train.txt"] = b"1 2 3 \r\n2 3\r\n\r\n"
        self.run_tool("datasets", "fetch", "tiny")
        (self.cache / "tiny" / "train.txt").unlink()
        self.assert_fails(["datasets", "fetch", "tiny"], 1, "train.txt", "Remove the folder")

    def test_an_archive_must_hold_its_contents(self):
        self.offer(GOOD, contents=[{"file": "u.data"}])
        self.assert_refused("no u.data")

    def offer_at(self, *paths, **download):
        """A set with addresses of its own, all on our server, and no mirror."""
        del self.environment["SPARSEREC_MIRROR"]
        self.catalogue(
            downloads=[{"url": [self.url + path for path in paths]} | download],
            contents=[{"file": "ratings.csv", "lines": 4}],
        )

    def folder_named(self, *files):
        """Makes the folder in which a failed fetch says to put these files."""
        message = self.run_tool("datasets", "fetch", "tiny", status=1).stderr
        urls, folder = re.search(r"Or get (.+) by hand, .* you make: (.+)", message).groups()
        self.assertEqual(urls.split(" and "), [f"{self.url}/{file}" for file in files])
        Path(folder).mkdir(parents=True)
        return Path(folder)

    def test_addresses_are_tried_in_order_until_one_is_right(self):
        paths = ["/absent.zip", "/page.zip", "/short.zip", "/good.zip", "/spare.zip"]
        self.offer_at(*paths, unpack=True)
        self.server.files = {
            "/page.zip": b"<html>Sign in</html>",
            "/short.zip": zip_of({"ratings.csv": b"user,item\n", "stray": b"x"}),
        }
        self.assert_refused("404", "damaged", "1 records", *(self.url + path for path in paths))
        self.server.files |= {"/good.zip": GOOD, "/spare.zip": GOOD}
        self.server.requests.clear()
        self.run_tool("datasets", "fetch", "tiny")
        self.assertEqual(self.server.requests, paths[:4])
        kept = {path.name for path in (self.cache / "tiny").rglob("*")}
        self.assertEqual(kept, {"ratings.csv", "docs", "README"})
        listed = self.json("datasets", "list")[-1]
        self.assertEqual(listed["other_urls"].split(), [self.url + path for path in paths[1:]])

    def test_a_mirror_replaces_every_address(self):
        self.offer_at("/a/tiny.zip", "/b/tiny.zip")
        self.environment["SPARSEREC_MIRROR"] = self.url + "/mirror"
        self.assert_refused("404")
        self.assertEqual(self.server.requests, ["/mirror/tiny/tiny.zip"])

    def test_an_archive_put_there_by_hand_is_verified_and_used(self):
        cache = self.scratch / "100%20 of a caché #1?"
        self.environment["XDG_CACHE_HOME"] = str(cache)
        self.offer_at("/tiny.zip", unpack=True, md5=hashlib.md5(GOOD).hexdigest())
        place = self.folder_named("tiny.zip") / "tiny.zip"
        place.write_bytes(zip_of({"ratings.csv": RATINGS}))
        self.assert_fails(["datasets", "fetch", "tiny"], 1, f"{place}: its MD5 checksum")
        place.write_bytes(GOOD)
        self.server.requests.clear()
        self.assertEqual(self.json("inspect", "tiny")["ratings"], 3)
        self.assertEqual((self.server.requests, place.read_bytes()), ([], GOOD))

    def test_loose_files_may_come_by_hand_and_by_download(self):
        self.catalogue(
            downloads=[{"url": f"{self.url}/{name}"} for name in ("train.txt", "test.txt")],
            contents=[{"file": "train.txt", "lines": 2}, {"file": "test.txt", "lines": 1}],
        )
        train = self.folder_named("train.txt", "test.txt") / "train.txt"
        train.write_text("1 2\n")
        self.server.files["/mirror/tiny/test.txt"] = b"1 3\n"
        self.assert_fails(["datasets", "fetch", "tiny"], 1, f"{train}: train.txt has 1 records")
        train.write_text("1 2\n2 3\n")
        self.run_tool("datasets", "fetch", "tiny")
        kept = {path.name: path.read_text() for path in (self.cache / "tiny").iterdir()}
        self.assertEqual(kept, {"train.txt": "1 2\n2 3\n", "test.txt": "1 3\n"})

    def test_several_downloads_must_hold_the_contents_between_them(self):
        self.catalogue(
            downloads=[{"url": f"{self.url}/{name}"} for name in "ab"], contents=[{"file": "c"}]
        )
        self.server.files = {"/mirror/tiny/a": b"1", "/mirror/tiny/b": b"2"}
        self.assert_refused("it has no c")

    def test_two_runs_at_once_download_once(self):
        self.offer(GOOD, GOOD)
        self.server.may_answer.clear()
        first = self.start_fetch()
        self.assertTrue(self.server.was_asked.wait(60))
        second = self.start_fetch()
        self.assertIn("waiting", second.stderr.readline())
        self.server.may_answer.set()
        self.assertEqual((first.wait(60), second.wait(60)), (0, 0))
        self.assertEqual(len(self.server.requests), 1)

    def test_ctrl_c_leaves_nothing_and_a_kill_blocks_nothing(self):
        self.offer(GOOD, GOOD)
        self.server.may_answer.clear()
        for sent, status in ((signal.SIGINT, 130), (signal.SIGKILL, -signal.SIGKILL)):
            self.assert_nothing_kept()
            self.server.was_asked.clear()
            process = self.start_fetch()
            self.assertTrue(self.server.was_asked.wait(60))
            process.send_signal(sent)
            self.assertEqual(process.wait(30), status)
        self.server.may_answer.set()
        self.run_tool("datasets", "fetch", "tiny")
        self.assertEqual({path.name for path in self.cache.iterdir()}, {"tiny", ".tiny.lock"})

    def test_a_bad_catalogue_or_name(self):
        self.assert_fails(["datasets", "fetch", "ml100k"], 2, "ml-100k")
        download = {"url": self.url + "/tiny.zip"}
        self.catalogue(name="../up", downloads=[download])
        self.assert_fails(["datasets", "list"], 1, "catalogue.json", "../up")
        self.catalogue(downloads=[download | {"md5sum": "0"}])
        self.assert_fails(["datasets", "list"], 1, "md5sum")
        self.catalogue(downloads=[{"url": []}])
        self.assert_fails(["datasets", "list"], 1, "empty list")


class ListTest(ToolTest):
    def test_every_set_has_its_address_and_credit(self):
        rows = self.json("datasets", "list")
        names = {row["name"] for row in rows}
        self.assertLessEqual({"ml-100k", "ml-25m", "gowalla", "ncf-ml-1m", "med"}, names)
        for row in rows:
            self.assertTrue(row["url"].startswith("https://") and row["citation"] and row["terms"])
        self.assertIn("gowalla", self.run_tool("datasets", "list").stdout)


class GenerateTest(ToolTest):
    def generate(self, *arguments):
        return self.run_tool("datasets", "generate", "--output", "-", *arguments).stdout

    def test_a_file_holds_what_standard_output_gets(self):
        report = self.json("datasets", "generate", "--ratings", 100000, "--output", "a.csv")
        self.assertEqual((report["users"], report["items"]), (1000, 1700))
        text = self.generate("--ratings", 100000)
        self.assertEqual((self.scratch / "a.csv").read_text(), text)
        self.assertEqual(text.count("\n"), 100001)
        self.assertNotEqual(self.generate("--ratings", 100000, "--seed", 1), text)

    def test_bad_calls(self):
        start = ["datasets", "generate", "--output", "a.csv"]
        self.assert_fails(start, 2, "--ratings")
        self.assert_fails([*start, "--ratings", 10**9 + 1], 2, "1000000000")
        self.assert_fails([*start, "--ratings", 7, "--users", 2, "--items", 3], 2, "2 to 6")
        self.assertEqual(list(self.scratch.iterdir()), [])


if __name__ == "__main__":
    unittest.main()
