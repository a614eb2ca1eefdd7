"""Parquet, as PyArrow, Polars and DuckDB write it."""

import random
import shutil
import sys
import unittest
import uuid
from decimal import Decimal

from logs import LogTest, events

try:
    import duckdb
    import polars as pl
    import pyarrow as pa
    import pyarrow.parquet as pq
except ImportError:
    print("skipped: tools/test installs the writers of Parquet")
    sys.exit(77)

ROWS = events(20_000)
NAMES = ["user", "item", "rating", "time"]
COLUMNS = dict(zip(NAMES, map(pa.array, zip(*ROWS, strict=True)), strict=True))


class ParquetTest(LogTest):
    def setUp(self):
        super().setUp()
        self.whole = self.table("log.csv", ",".join(NAMES), ROWS)
        self.expected = self.checksum(self.whole)

    def parquet(self, columns, name="log.parquet", **options):
        pq.write_table(pa.table(columns), self.scratch / name, row_group_size=9000, **options)
        return self.scratch / name

    def test_each_writer_gives_the_checksum_of_the_csv(self):
        self.assertEqual(self.checksum(self.parquet(COLUMNS, compression="zstd")), self.expected)
        frame = pl.read_csv(self.whole).with_columns(
            pl.col("user").cast(pl.String),
            pl.col("item").cast(pl.String).cast(pl.Categorical),
            pl.from_epoch("time"),
        )
        frame.write_parquet(self.scratch / "polars.parquet")
        duckdb.read_csv(str(self.whole)).write_parquet(str(self.scratch / "duckdb.parquet"))
        for name in ("polars.parquet", "duckdb.parquet"):
            self.assertEqual(self.checksum(name), self.expected)

    def test_folders(self):
        pq.write_to_dataset(
            pa.table(COLUMNS).append_column("shard", pa.array(r[0] % 3 for r in ROWS)),
            self.scratch / "by-shard",
            ["shard"],
        )
        self.assertEqual(
            self.checksum("by-shard", "--columns=user,item,rating,time"), self.expected
        )
        (self.scratch / "job").mkdir()
        for n, (start, size) in enumerate([(0, 0), (0, 50), (50, None)]):
            self.parquet(pa.table(COLUMNS).slice(start, size), f"job/part-0000{n}.snappy.parquet")
        self.assertEqual(self.checksum("job"), self.expected)
        self.parquet({"user": [1], "item": [2]}, "job/part-00003.snappy.parquet")
        self.assert_fails(["inspect", "job"], 1, "part-00003", "must agree")

    def test_types(self):
        user, rating, time = COLUMNS["user"], COLUMNS["rating"], COLUMNS["time"]
        text, seconds = user.cast(pa.string()), time.cast(pa.timestamp("s"))
        variants = [
            *({"user": user.cast(kind)} for kind in (pa.uint8(), pa.int16(), pa.uint64())),
            *(
                {"user": text.cast(kind)}
                for kind in (pa.large_string(), pa.string_view(), pa.binary())
            ),
            {"user": text.dictionary_encode(), "item": COLUMNS["item"].dictionary_encode()},
            {"user": pa.array(Decimal(row[0]) for row in ROWS)},
            {"user": pa.StructArray.from_arrays([user], ["id"])},
            *(
                {"rating": rating.cast(kind)}
                for kind in (pa.float32(), pa.string(), pa.decimal128(22, 2))
            ),
            *(
                {"time": seconds.cast(pa.timestamp(unit, "Asia/Tokyo"))}
                for unit in ("s", "ms", "us", "ns")
            ),
            {"time": seconds.cast(pa.string())},
            {"time": seconds.cast(pa.timestamp("ms")).cast(pa.int64())},
            {"extra": pa.array([[("a", 1)]] * len(ROWS), pa.map_(pa.string(), pa.int8()))},
        ]
        for changed in variants:
            with self.subTest({name: column.type for name, column in changed.items()}):
                self.assertEqual(self.checksum(self.parquet(COLUMNS | changed)), self.expected)
        old = self.parquet(COLUMNS | {"time": seconds}, use_deprecated_int96_timestamps=True)
        self.assertEqual(self.checksum(old), self.expected)

    def test_integers_of_every_length(self):
        chance = random.Random(1)
        ids = [sign * (10**n + step) for n in range(19) for step in (-1, 0) for sign in (1, -1)]
        ids += [chance.randrange(10 ** chance.randint(1, 9)) for _ in range(5000)]
        items = [n % 7 for n in range(len(ids))]
        self.assertEqual(
            self.checksum(self.parquet({"user": ids, "item": items}), "--missing=not:0"),
            self.checksum(
                self.table("ids.csv", "user,item", zip(ids, items, strict=True)), "--missing=not:0"
            ),
        )

    def test_first_rows(self):
        key = uuid.UUID(int=0xAB << 100)
        for columns, row in [
            ({"user": [17850.0], "item": [0.5]}, "user 17850.0, item 0.5"),
            (
                {"user": pa.array([key.bytes], pa.binary(16)), "item": [-(2**63)]},
                f"user {key}, item {-(2**63)}",
            ),
            (
                {
                    "user": pa.array([2**64 - 1], pa.uint64()),
                    "item": ["é"],
                    "date": pa.array([19_753], pa.date32()),
                },
                f"user {2**64 - 1}, item é, 2024-01-31",
            ),
            ({"user": [1], "item": [2], "date": [20240131]}, "user 1, item 2, 2024-01-31"),
        ]:
            self.assertEqual(self.json("inspect", self.parquet(columns))["first_row"], row)

    def test_nulls_are_empty_fields(self):
        rows = [
            (None if n % 9 == 0 else u, i, None if n % 7 == 0 else r, t)
            for n, (u, i, r, t) in enumerate(ROWS)
        ]
        text = self.table("nulls.csv", ",".join(NAMES), rows)
        columns = dict(zip(NAMES, map(pa.array, zip(*rows, strict=True)), strict=True))
        for user in (columns["user"], columns["user"].cast(pa.string()).dictionary_encode()):
            log = self.parquet(columns | {"user": user})
            self.assertIn("row 8, field 3", self.stop(log))
            for advice in self.follow(log):
                self.assertEqual(self.checksum(log, *advice), self.checksum(text, *advice))

    def test_padded_text_and_a_row_of_nulls(self):
        log = self.parquet({"user": ["a ", "a", " ", None], "item": ["x", " y", "x", None]})
        self.assertEqual(self.counts(log), (1, 2, 2))
        self.assertIn("(guests) left out: 2", self.train(log))

    def test_items_and_pairs(self):
        items = {"item_id": [501, 502], "title": ["Tea", None], "genres": [["hot", "green"], None]}
        options = ["--items", self.parquet(items, "items.parquet")]
        self.assertEqual(
            self.json("inspect", self.whole, *options)["item_fields"], ["title", "genres"]
        )
        self.run_tool("train", self.whole, *options, "--model=baseline", "--output=model.srec")
        self.assertEqual(
            *(
                self.run_tool("predict", "model.srec", log).stdout
                for log in (self.whole, self.parquet(COLUMNS))
            )
        )

    def test_what_cannot_be_an_id(self):
        for user, words in [
            ([2.0**60], "exact"),
            ([[1]], "lists"),
            (["x" * 1025], "1024"),
            (["a\nb"], "line end"),
        ]:
            self.assert_fails(
                ["inspect", self.parquet({"user": user, "item": [1]})], 1, "log.parquet", words
            )

    def test_damage_never_gives_other_data(self):
        whole = self.parquet(COLUMNS, write_page_checksum=True).read_bytes()
        self.assert_fails(
            ["inspect", self.write("cut.parquet", whole[:-100])], 1, "cut.parquet", "cut short"
        )
        chance = random.Random(1)
        for _ in range(8):
            at = chance.randrange(1000, len(whole) - 5000)
            damaged = self.write(
                "damaged.parquet",
                whole[:at] + bytes(b ^ 85 for b in whole[at : at + 300]) + whole[at + 300 :],
            )
            self.assert_fails(["inspect", damaged], 1, "damaged.parquet")

    def test_without_the_component_or_a_plain_file_the_way_through_is_named(self):
        log = self.parquet(COLUMNS)
        self.assert_fails(
            [
                "inspect",
                shutil.make_archive(self.scratch / "packed", "zip", self.scratch, log.name),
            ],
            1,
            "Parquet",
            "plain file",
        )
        self.write("libsparserec_parquet.so", "not a library")
        self.environment["LD_LIBRARY_PATH"] = str(self.scratch)
        self.assert_fails(["inspect", log], 1, "is Parquet", "tools/run")


unittest.main()
