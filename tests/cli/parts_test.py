"""One table in many files, and JSON Lines."""

import gzip
import json
import shutil
import unittest

from logs import LogTest, as_csv, as_date, events

ROWS = events()
HEADER = "user,item,rating,time"


def json_lines(objects):
    return "".join(json.dumps(each) + "\n" for each in objects)


class PartsTest(LogTest):
    def setUp(self):
        super().setUp()
        self.expected = self.checksum(self.table("whole.csv", HEADER, ROWS))

    def parts(self, pattern, header=HEADER, count=4):
        size = len(ROWS) // count
        return [
            self.table(pattern.format(n), header, ROWS[n * size : (n + 1) * size])
            for n in range(count)
        ]

    def test_daily_files_nested_compressed_and_archived(self):
        for day in {as_date(row[3], "%Y/%m/%d") for row in ROWS}:
            path = self.table(
                f"days/{day}.csv", HEADER, [r for r in ROWS if as_date(r[3], "%Y/%m/%d") == day]
            )
        self.table("days/2024/00/00.csv", HEADER, [])
        self.write("days/README.md", "Our sales, by day")
        self.assertEqual(self.checksum("days"), self.expected)
        for kind in ("zip", "gztar"):
            archive = shutil.make_archive(self.scratch / "packed", kind, self.scratch, "days")
            self.assertEqual(self.checksum(archive), self.expected)
        for path in list((self.scratch / "days").rglob("*.csv"))[::2]:
            path.with_suffix(".csv.gz").write_bytes(gzip.compress(path.read_bytes()))
            path.unlink()
        self.assertEqual(self.checksum("days"), self.expected)

    def test_a_job_s_parts_with_or_without_headers(self):
        for header in (HEADER, ""):
            paths = self.parts("job/part-0000{}-1f2e.csv", header)
            self.table("job/_temporary/part-00000.csv", header, ROWS)
            for name in ("_SUCCESS", ".part-00000-1f2e.csv.crc", "part-00004-1f2e.csv"):
                self.write(f"job/{name}", "")
            self.assertEqual(self.checksum("job"), self.expected)
            self.assertEqual(self.checksum(*paths), self.expected)
            self.train("job", "--quiet")

    def test_the_order_is_that_of_the_names_at_any_thread_count(self):
        for day in range(1, 13):
            rows = [(user, user % 7, day) for user in range(40_000 if day % 5 == 1 else 50)]
            self.table(f"days/day{day}.csv", "user,item,rating", rows)
        for threads in (1, 3, 16):
            report = self.json("inspect", "days", "--threads", threads)
            self.assertEqual(
                [(bar["low"], bar["count"]) for bar in report["histogram"]],
                [(11, 39_950), (12, 50)],
            )
            self.assertEqual(report["first_row"], "user 0, item 0, rating 1")
        self.assertEqual(
            self.json("inspect", "days/day2.csv", "days/day12.csv", "days/day3.csv")["max"], 3
        )

    def test_partitions_are_columns(self):
        self.table("log/event=view/part-0.csv", "user,item", [(1, 1), (2, 1)])
        self.table("log/event=add%20to%20cart/part-7.csv", "user,item", [(1, 2)])
        self.assertIn("'view' 2, 'add to cart' 1", self.stop("log"))
        self.assertEqual(self.counts("log", "--events=view"), (2, 1, 2))

    def test_items_beside_the_parts_or_in_parts(self):
        self.parts("shop/week{}.csv")
        self.table("shop/items.csv", "item,title", [(501, "Tea")])
        self.assertEqual(self.json("inspect", "shop")["item_fields"], ["title"])
        for n in (0, 1):
            self.table(f"titles/part-{n}.csv", "item,title", [(501 + n, "Tea")])
        self.assertIn("does not describe: 43.", self.train("whole.csv", "--items=titles"))

    def test_each_fault_names_its_file(self):
        packed = gzip.compress(as_csv(HEADER, ROWS).encode())
        for name, content, words in [
            ("part-4.csv", "item,user,rating,time\n1,2,3,4\n", "must agree"),
            ("part-4.csv", "1,2,3,4\n", "must agree"),
            ("part-4.csv", f"{HEADER}\n1,2,3,4\n1,2", "line 3"),
            ("part-4.csv", f"{HEADER}\n1,2,3,4\nTotal,2,3,4\n", "totals"),
            ("part-4.csv.gz", packed[:-9], "cut short"),
            ("part-4.csv.gz", "", "cut short"),
            ("returns.csv", f"{HEADER}\n", "Name those"),
            ("part-5.csv", f"{HEADER}\n", "missing before"),
            ("part-3.csv.gz", packed, "same rows"),
            ("part-3 - Copy.csv", f"{HEADER}\n", "same rows"),
        ]:
            with self.subTest(words):
                self.parts("job/part-{}.csv")
                path = self.write(f"job/{name}", content)
                self.assert_fails(["inspect", "job"], 1, name, words)
                path.unlink()
        (self.scratch / "job/part-4.csv").symlink_to("gone.csv")
        self.assert_fails(["inspect", "job"], 1, "part-4.csv")
        self.assert_fails(["inspect", "whole.csv", "gone.csv"], 1, "gone.csv")
        self.assert_fails(["inspect", "whole.csv", "./whole.csv"], 2, "twice")
        self.parts("spark/part-0000{}.csv")[0].unlink()
        self.assert_fails(["inspect", "spark"], 1, "missing before", "part-00001")
        self.parts("linked/{}/log.csv")
        (self.scratch / "linked/latest").symlink_to("3")
        self.assert_fails(["inspect", "linked"], 1, "latest", "same rows")
        self.parts("shards/log-0000{}-of-00005.csv")
        self.assert_fails(["inspect", "shards"], 1, "missing after", "log-00003")

    def test_unlike_files_are_not_joined(self):
        self.table("data/follows.csv", "", [(1, 2)])
        self.table("data/plays.csv", "", [(1, 2)])
        self.assert_fails(["inspect", "data"], 1, "Name those")
        self.assertEqual(self.counts("data/follows.csv", "data/plays.csv"), (1, 1, 1))

    def test_what_is_passed_over_is_named(self):
        self.parts("shop/orders/{}.csv")
        self.table("shop/customers.csv", "customer,country", [(1, "NZ")])
        self.assertIn("not read from that folder: 'orders/'", self.train("shop"))

    def test_json_files_must_agree_too(self):
        first = self.write("a.jsonl", json_lines([{"user_id": 1, "item": 2}] * 300))
        for row in ({"customer_id": 1, "item": 2}, {"a": 1, "b": 2}):
            self.assert_fails(
                ["inspect", first, self.write("b.jsonl", json_lines([row]))], 1, "b.jsonl"
            )

    def test_hive_s_separator(self):
        rows = [[*row[:3], as_date(row[3], "%Y-%m-%d %H:%M:%S")] for row in ROWS]
        log = self.write("000000_0", as_csv("", rows).replace(",", "\x01"))
        self.assertEqual(self.checksum(log), self.expected)

    def test_no_part_is_overwritten(self):
        paths = self.parts("job/part-{}.csv")
        self.assert_fails(["train", *paths, "--output", paths[2], "--force"], 2, "input")

    def test_json_lines(self):
        flat = [dict(zip(HEADER.split(","), row, strict=True)) for row in ROWS]
        nested = [
            {
                "time": as_date(t, "%Y-%m-%dT%H:%M:%SZ"),
                "user": {"id": str(u), "tags": [1, {}]},
                "rating": r / 1,
                "properties": {"product_id": i},
            }
            for u, i, r, t in ROWS
        ]
        shuffled = [
            dict(sorted(row.items(), reverse=n % 2)) | {f"x{n}": None} for n, row in enumerate(flat)
        ]
        guests = [*flat, flat[0] | {"user": None}, flat[0] | {"user": float("nan")}, {"item": 1}]
        for objects in (flat, nested, shuffled, guests):
            self.assertEqual(
                self.checksum(self.write("log.jsonl", json_lines(objects))), self.expected
            )
        self.assertEqual(
            self.json("inspect", "-", input=json_lines(flat))["first_row"][:8], f"user {ROWS[0][0]}"
        )
        (self.scratch / "job").mkdir()
        self.write("job/part-0.json.gz", gzip.compress(json_lines(flat[:300]).encode()))
        self.write("job/part-1.json", json_lines(shuffled[300:]))
        self.assertEqual(self.checksum("job"), self.expected)

    def test_json_keeps_ids_as_they_were_written(self):
        log = self.write(
            "log.jsonl", '{"user": 9007199254740993, "item": "caf\\u00e9 \\"1\\""}\r\n'
        )
        self.assertEqual(
            self.json("inspect", log)["first_row"], 'user 9007199254740993, item café "1"'
        )

    def test_items_in_json_lines(self):
        items = [{"id": 501 + n, "title": f"No. {n}", "genres": ["a, b", "c"]} for n in range(300)]
        items[-1]["brand"] = "Acme"
        report = self.json(
            "inspect", "whole.csv", "--items", self.write("items.json", json_lines(items))
        )
        self.assertEqual(report["item_fields"], ["title", "genres"])
        self.assertIn("'brand'", report["notes"][0])

    def test_faults_in_json(self):
        good = '{"user": 1, "item": 2}\n'
        for text, words in [
            (good + '{"user": 1, "item', "line 2: this is not one whole"),
            (good + '{"user": 1, "item": 2}' * 2, "line 2"),
            (good + '{"user": 1, "item": oops}', "line 2"),
            (good + "[1, 2]", "line 2"),
            (good + '{"user": 1, "item": [2, 3]}', "holds a list"),
            (good + '{"user": "a\\nb", "item": 2}', "line end"),
            (good + json.dumps({"user": "x" * 1025, "item": 2}), "1024"),
            (good * 300 + '{"user": 1, "item": 2, "rating": 1}', "line 301: the key 'rating'"),
            ('{"a":' * 40 + "1" + "}" * 40, "nesting"),
            (json.dumps({str(n): n for n in range(10_001)}), "10000"),
            (json.dumps({"user": 1, "item": 2, "text": "x" * (17 << 20)}), "16 MiB"),
            (json.dumps([{"user": 1, "item": 2}] * 3, indent=1), "one object on each line"),
        ]:
            with self.subTest(words):
                self.assert_fails(["inspect", self.write("log.json", text)], 1, "log.json", words)

    def test_other_formats_are_named(self):
        self.assert_fails(["inspect", self.write("log.feather", b"ARROW1\0\0\xff")], 1, "Feather")


unittest.main()
