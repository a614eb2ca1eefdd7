"""Rows that are not plain positives, roles, and dates. Advice is tested by following it."""

import random
import unittest
import zipfile
from collections import Counter

from logs import START, LogTest, advice_in, as_csv, as_date, events

ROWS = events()
PAIRS = len({row[:2] for row in ROWS})
HEADER = "user,item,rating,time"


class RowsTest(LogTest):
    def test_guests_are_left_out_and_counted(self):
        rows = [(1, "A", 1, 7), (2, "B", 2, ""), (3, "A", 3, 8), (4, "", 1, 8)]
        log = self.table("log.csv", "InvoiceNo,StockCode,Quantity,CustomerID", rows)
        self.assertEqual(self.counts(log), (2, 1, 2))
        said = self.train(log)
        self.assertIn("(guests) left out: 1", said)
        self.assertIn("no item left out: 1", said)
        self.assertIn("first row: user 7, item A, count 1\n", said)
        self.assertIn("counts are ignored by popular", said)
        uses = self.run_tool("train", log, "--model=ials:confidence=1", "--output=model.srec")
        self.assertNotIn("ignored", uses.stderr)

    def test_markers_for_no_id(self):
        for column, marker in [(0, "NULL"), (0, "\\N"), (0, "Guest"), (0, -1), (0, 0), (1, "nan")]:
            with self.subTest(marker):
                rows = [list(row) for row in ROWS]
                for row in rows[::4]:
                    row[column] = marker
                log = self.table("log.csv", HEADER, rows)
                leave_out, _ = self.follow(log)
                clean = self.table("clean.csv", HEADER, [r for r in rows if r[column] != marker])
                self.assertEqual(self.checksum(log, *leave_out), self.checksum(clean))

    def test_a_marker_in_a_small_file_and_a_number_meant_for_values_stay_ids(self):
        self.assertEqual(self.counts(self.write("small.csv", "NA,x\nNA,y\nNA,z\nb,x\n")), (2, 3, 4))
        log = self.table("log.csv", "user,item,rating", [(0, 0, 4), (1, 0, 0), (1, 1, "?")])
        self.assertEqual(self.counts(log, "--missing=0", "--missing=?"), (1, 1, 1))

    def test_a_value_set_apart_from_the_scale(self):
        for marker in (-1, -9, 0, 11, 255):
            with self.subTest(marker):
                shift = 3 if marker == 0 else 0
                rows = [
                    (n // 8, n % 50, marker if n % 9 == 0 else 1 + shift + n % 5)
                    for n in range(400)
                ]
                log = self.table("log.csv", "user,item,rating", rows)
                self.assertEqual(self.follow(log)[0], ["--unrated", str(marker)])
                report = self.json("inspect", log, "--unrated", marker)
                self.assertEqual((report["unrated"], report["scale"]), (45, [1 + shift, 5 + shift]))

    def test_a_blank_rating_may_mean_seen(self):
        log = self.table("log.csv", "user,item,rating", [(1, 1, 4), (1, 2, ""), (2, 1, 2)])
        missing, unrated = self.follow(log)
        self.assertEqual((self.counts(log, *missing)[2], self.counts(log, *unrated)[2]), (2, 3))

    def test_types_of_event(self):
        types = ["impression", "click", "click", "Add to cart", "impression"]
        rows = [(user, item, types[rating - 1], time) for user, item, rating, time in ROWS]
        for name in ("event_type", "kind"):
            log = self.table("log.csv", f"user,item,{name},time", rows)
            for type_name, count in Counter(row[2] for row in rows).items():
                self.assertIn(f"'{type_name}' {count}", self.stop(log))
            self.assertEqual(self.follow(log), [["--events", "click=1"], ["--events", "all"]])
        weights = {"click": 1, "Add to cart": 10}
        weighted = [(u, i, weights[kind], t) for u, i, kind, t in rows if kind in weights]
        self.assertEqual(
            self.checksum(log, "--events=CLICK=1,add to cart=10"),
            self.checksum(self.table("weighted.csv", "user,item,count,time", weighted)),
        )
        self.assertIn("Did you mean click?", self.stop(log, "--events=clik,impression"))
        self.assert_fails(["split", log, "--output=parts"], 1, "--events")
        self.assertIn(
            "no column holds", self.stop(self.table("a.csv", HEADER, ROWS), "--events=all")
        )

    def test_other_ways_to_tell_the_rows_apart(self):
        for names, kinds, kept in [
            ("event_type,value", [("impression", 1), ("click", 1)], "click=1"),
            ("clicked", [(False,), (True,)], "True=1"),
            ("status", [("Cancelled",), ("Shipped",)], "Shipped=1"),
        ]:
            rows = [(user, item, *kinds[rating == 5]) for user, item, rating, _ in ROWS]
            log = self.table("log.csv", f"user,item,{names}", rows)
            self.assertEqual(self.follow(log)[0], ["--events", kept])
            self.assertEqual(
                self.counts(log, "--events", kept)[2], len({r[:2] for r in ROWS if r[2] == 5})
            )

    def test_a_weight_multiplies_a_count_and_may_make_a_return(self):
        rows = [
            (1, "a", "view", ""),
            (1, "a", "buy", 3),
            (1, "a", "refund", 1),
            (2, "a", "refund", -1),
        ]
        log = self.table("log.csv", "user,item,action,quantity", rows)
        report = self.json("inspect", log, "--events=view=1,buy=5,refund=-5")
        self.assertEqual((report["ratings"], report["max"]), (1, 11))

    def test_a_later_return_never_erases_an_earlier_purchase(self):
        rows = [
            ("ann", "tea", 2, "2024-01-05"),
            ("ann", "jam", 1, "2024-01-06"),
            ("bob", "tea", 1, "2024-01-07"),
            ("bob", "jam", 1, "2024-02-07"),
            ("ann", "tea", -2, "2024-02-08"),
        ]
        log = self.table("log.csv", "user,item,quantity,date", rows)
        self.assertEqual((self.counts(log)[2], self.counts(log, "--returns=drop")[2]), (3, 4))
        self.run_tool("split", log, "--split=time:from=2024-02-01", "--output=parts")
        self.assertEqual(self.counts("parts/train.csv"), (2, 2, 3))
        self.assertEqual(self.counts("parts/test.csv"), (1, 1, 1))
        self.assertEqual(
            self.checksum("parts", "--split=given"),
            self.checksum(log, "--split=time:from=2024-02-01"),
        )

    def test_baskets(self):
        chance = random.Random(2)
        goods = ["whole milk", "rye bread", *(f"snack{n}" for n in range(30))]
        baskets = [chance.sample(goods, chance.choice([1, 1, 2, 3, 5, 8, 9])) for _ in range(200)]
        log = self.table("baskets.csv", "", baskets)
        self.assertIn(["--layout", "baskets"], advice_in(self.stop(log)))
        self.assertIn(["--layout", "lists"], advice_in(self.stop(log)))
        expected = (200, len(goods), sum(map(len, baskets)))
        self.assertEqual(self.counts(log, "--layout=baskets"), expected)
        self.assertIn("--layout baskets", self.train(log, "--layout=lists"))
        padded = self.table(
            "padded.csv", "Item 1,Item 2", [b + [""] * (9 - len(b)) for b in baskets]
        )
        self.assertEqual(self.counts(padded, "--layout=baskets"), expected)
        self.assertEqual(
            self.counts(log, self.table("more.csv", "", baskets), "--layout=baskets")[0], 400
        )
        self.run_tool(
            "split", log, "--layout=baskets", "--ordered", "--split=last", "--output=parts"
        )
        tested = (self.scratch / "parts/test.csv").read_text().replace('"', "").splitlines()[1:]
        self.assertEqual(tested, [f"{n},{b[-1]},1" for n, b in enumerate(baskets, 1) if len(b) > 1])


class RolesTest(LogTest):
    def test_advice_for_a_contradicted_role_gives_the_clean_result(self):
        shuffled = random.Random(3).sample(range(len(ROWS)), len(ROWS))
        iso = "%Y-%m-%dT%H:%M:%SZ"
        for shape, kept in [
            (lambda n, u, i, r, t: (n, u, i), "user,item"),
            (lambda n, u, i, r, t: (shuffled[n], u, i), "user,item"),
            (lambda n, u, i, r, t: (3 * n + 1, u, i, t), "user,item,time"),
            (lambda n, u, i, r, t: (n, u, i, r), "user,item,rating"),
            (lambda n, u, i, r, t: (n, u, i, r, t), HEADER),
            (lambda n, u, i, r, t: (u, as_date(t, iso), i, 0), "user,item,time"),
            (lambda n, u, i, r, t: (u, as_date(t, iso), i, "S" if n % 9 else 0), "user,item,time"),
            (lambda n, u, i, r, t: (u, as_date(t, iso), 30 + r / 7, -97.3, i), "user,item,time"),
            (lambda n, u, i, r, t: (u, t, i), "user,item,time"),
            (lambda n, u, i, r, t: (as_date(t, "%d %b %Y %H:%M"), u, i, r), HEADER),
            (lambda n, u, i, r, t: (u, i, as_date(t, iso), r), HEADER),
            (lambda n, u, i, r, t: (u, i, t, r), HEADER),
            (lambda n, u, i, r, t: (u, r, i), "user,item,rating"),
        ]:
            with self.subTest(shape(0, *ROWS[0])):
                log = self.table("log.csv", "", [shape(n, *row) for n, row in enumerate(ROWS)])
                advice = next(a for a in advice_in(self.stop(log)) if a[0] == "--columns")
                fields = [HEADER.split(",").index(name) for name in kept.split(",")]
                clean = self.table("clean.csv", kept, [[row[f] for f in fields] for row in ROWS])
                self.assertEqual(self.checksum(log, *advice), self.checksum(clean))

    def test_a_role_may_stand_all_the_same(self):
        rows = [(as_date(time, "%Y-%m-%d"), item, user) for user, item, _, time in ROWS]
        log = self.table("log.csv", "day,item,shopid", rows)
        _, as_is = self.follow(log, "--columns=user=day")
        self.assertEqual(self.counts(log, *as_is)[0], len({row[0] for row in rows}))
        self.run_tool("split", log, *as_is, "--output=parts")
        self.checksum("parts", "--split=given")

    def test_sorted_ids_are_no_row_numbers_if_they_come_again(self):
        rows = [
            (user, 500 + (user + turn) % 40, 1 + user % 5) for turn in (0, 1) for user in range(300)
        ]
        self.assertEqual(self.counts(self.table("log.csv", "", rows)), (300, 40, 600))

    def test_advice_keeps_the_columns_already_given(self):
        log = self.table("log.csv", "wer,was,joy,time", ROWS)
        self.assertEqual(len(self.follow(log, "--columns=user=wer,item=was")), 3)

    def test_blocks_of_an_item_are_refused_by_name(self):
        log = self.write("blocks.txt", "1:\n7,4,2011-09-09\n8,3,2011-02-17\n2:\n7,5,2011-10-24\n")
        for options in ([], ["--layout=lists"], ["--skip-lines=1"]):
            self.assertIn("Netflix", self.stop(log, *options))
            self.assertEqual(advice_in(self.stop(log, *options)), [])

    def test_ids_spelt_in_two_ways(self):
        floats = self.table("floats.csv", HEADER, [(f"{row[0]}.0", *row[1:]) for row in ROWS[:300]])
        whole = self.table("whole.csv", HEADER, ROWS[300:])
        self.assert_fails(["evaluate", floats, "--test", whole], 1, "'101.0'", "'101'")
        self.assert_fails(["inspect", floats, whole], 1, "'101.0'", "'101'")


class DatesTest(LogTest):
    def dated(self, pattern, rows=ROWS, header="user,item,rating,date"):
        return self.table(
            "dated.csv", header, [(*row[:3], as_date(row[3], pattern)) for row in rows]
        )

    def test_any_form_that_the_column_settles(self):
        days = [(*row[:3], row[3] - row[3] % 86_400) for row in ROWS]
        for rows, patterns in [
            (
                days,
                ["%Y%m%d", "%Y%m%d.0", "%d-%m-%Y", "%-m/%-d/%Y", "%d.%m.%Y", "%Y.%m.%d", "%d%m%Y"],
            ),
            (
                days,
                ["%d-%b-%y", "%B %-d, %Y", "%-d %B %Y", "%m %d, %Y", "%m/%d/%y", "%A, %B %d, %Y"],
            ),
            (ROWS, ["%Y%m%d%H%M", "%Y%m%d%H%M%S", "%Y%m%dT%H%M%SZ", "%d/%m/%Y %H:%M:%S.250"]),
            (ROWS, ["%-m/%-d/%Y %-I:%M %p", "%Y-%m-%d %I:%M:%S %p", "%d/%b/%Y:%H:%M:%S +0000"]),
            (ROWS, ["%a, %d %b %Y %H:%M:%S GMT", "%a %b %d %H:%M:%S +0000 %Y", "%d%b%Y:%H:%M:%S"]),
        ]:
            expected = self.checksum(self.table("clean.csv", HEADER, rows))
            for pattern in patterns:
                with self.subTest(pattern):
                    self.assertEqual(self.checksum(self.dated(pattern, rows)), expected)

    def test_the_order_may_show_only_far_down_or_in_a_later_file(self):
        rows = [(*row[:3], START + 86_400 * (n // 30)) for n, row in enumerate(ROWS)]
        expected = self.checksum(self.table("clean.csv", HEADER, rows))
        for pattern in ("%d/%m/%Y", "%m/%d/%Y"):
            self.assertEqual(self.checksum(self.dated(pattern, rows)), expected)
            self.dated(pattern, rows[:300]).rename(self.scratch / "early.csv")
            self.assertEqual(self.checksum("early.csv", self.dated(pattern, rows[300:])), expected)

    def test_a_log_that_starts_on_a_day_that_reads_both_ways(self):
        rows = [(*row[:3], START + 86_400 * max(n - 380, 0)) for n, row in enumerate(ROWS)]
        expected = self.checksum(self.table("clean.csv", HEADER, rows))
        self.assertEqual(self.checksum(self.dated("%m/%d/%Y", rows)), expected)
        self.assertIn("--time-format", self.stop(self.dated("%m/%d/%Y", rows[:390])))

    def test_a_date_and_a_time_of_day_are_joined(self):
        expected = self.checksum(self.table("clean.csv", HEADER, ROWS))
        for clock in ("%H:%M:%S", "%-I:%M %p"):
            rows = [(*row[:3], as_date(row[3], "%d.%m.%Y"), as_date(row[3], clock)) for row in ROWS]
            log = self.table("log.csv", "user,item,rating,date,time", rows)
            self.assertEqual(self.checksum(log), expected)
        self.assert_fails(["inspect", log, "--time-format=%H:%M"], 2, "year")

    def test_rows_with_bad_times_may_be_left_out(self):
        expected = self.checksum(self.table("clean.csv", HEADER, ROWS))
        log = self.table("log.csv", HEADER, [*ROWS, (1, 2, 3, -5), (1, 2, 3, "")])
        self.assertEqual(self.checksum(log, *self.follow(log)[0]), expected)
        late = self.table("late.csv", HEADER, [(1, 2, 3, "")] * 200 + ROWS)
        note = next(line for line in self.train(late).splitlines() if "is empty" in line)
        self.assertEqual(self.checksum(late, *sum(advice_in(note), [])), expected)

    def test_two_orders_are_named(self):
        log = self.dated(
            "%d/%m/%Y %H:%M", [row for row in ROWS if as_date(row[3], "%d") < "13"][:90]
        )
        advice = self.follow(log)
        self.assertEqual([words[1] for words in advice], ["%d/%m/%Y", "%m/%d/%Y"])
        self.assertIn("2024-02", self.json("inspect", log, *advice[0])["last_time"])

    def test_a_day_that_does_not_exist(self):
        log = self.write("log.csv", "user,item,date\na,x,16/01/2024\nb,x,30/02/2024\n")
        self.assertIn("line 3", self.stop(log))

    def test_a_given_format_or_unit(self):
        expected = self.checksum(self.table("clean.csv", HEADER, ROWS))
        log = self.dated("%Hh%M on %Y|%m|%d")
        self.assertIn("--time-format", self.stop(log))
        self.assertEqual(self.checksum(log, "--time-format=%Hh%M on %Y|%m|%d"), expected)
        serial = [(*row[:3], round(25_569 + row[3] / 86_400, 6)) for row in ROWS]
        self.assertEqual(
            self.checksum(self.table("a.csv", "user,item,rating,date", serial)), expected
        )
        unsure = self.table("b.csv", HEADER, serial)
        self.assertIn("1970", self.train(unsure))
        self.assertEqual(self.checksum(unsure, "--time-format=spreadsheet"), expected)
        self.assert_fails(["inspect", unsure, "--time-format=dd/mm/yyyy"], 2, "%d/%m/%Y")

    def test_dates_under_another_name(self):
        log = self.dated("%Y-%m-%d", header="customer_id,article_id,price,t_dat")
        self.assertIn("'t_dat' holds dates", self.train(log))
        message = self.run_tool("evaluate", log, "--split=time", status=1).stderr.splitlines()[-1]
        self.checksum(log, "--split=time", *advice_in(message)[0])


class FilesTest(LogTest):
    def test_movielens_titles_in_either_encoding(self):
        self.write("ratings.dat", "1::1::5::100\n1::2::4::101\n2::1::5::102\n")
        for encoding in ("utf-8", "latin-1"):
            self.write("movies.dat", "1::Heat::Crime\n2::Léon::Crime\n".encode(encoding))
            self.train(".")
            self.assertIn("Léon", self.run_tool("recommend", "model.srec", "--user=2").stdout)

    def test_quotes_behind_backslashes(self):
        log = self.write("log.csv", "a,1\na,2\nb,3\n")
        titles = (
            '"id";"title";"by"\n"1";"The \\"Big; One\\"";"x"\n"2";"12\\" mix";"y"\n"3";"C:\\";"z"\n'
        )
        self.train(log, "--items", self.write("titles.csv", titles))
        picks = self.json("recommend", "model.srec", "--user=b", "--keep-seen")
        self.assertIn('The "Big; One"', str(picks))
        self.assertIn('12" mix', str(picks))

    def test_zips_from_other_systems(self):
        with zipfile.ZipFile(self.scratch / "log.zip", "w") as archive:
            archive.writestr("données/avis.csv", as_csv(HEADER, ROWS))
            archive.writestr("__MACOSX/données/avis.csv", b"\0\5\26\7")
        report = self.json("inspect", "log.zip")
        self.assertEqual((report["source"], report["ratings"]), ("log.zip/données/avis.csv", PAIRS))

    def test_entries_of_a_matrix_add(self):
        text = "%%MatrixMarket matrix coordinate real general\n2 2 3\n1 1 2\n2 2 1\n1 1 3\n"
        self.assertEqual(self.json("inspect", self.write("a.mtx", text))["max"], 5)


unittest.main()
