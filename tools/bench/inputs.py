"""The benchmark's data: one matrix for every contender, as CSV for us and as arrays for peers."""

import gzip
import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv as pa_csv
import pyarrow.parquet as pq
import scipy.sparse as sp

COLUMNS = ["user", "item", "rating"]
GENERATED = {"10m": 10_000_000, "100m": 100_000_000, "1b": 1_000_000_000}
# Peers race on these.
RACED = ("10m", "100m")
LARGE_CATALOGUES = ("gowalla", "yelp2018")
# Judging a peer's lists for every user of the largest set would take longer than its training.
MOST_TESTED_ROWS = 5_000_000
# For each log, a cut before the windows of docs/accuracy.md, and the days that are tested.
LOG_WINDOWS = {"online-retail": ("2011-10-14", 14), "deskdrop": ("2016-10-25", 7)}


@dataclass(frozen=True)
class Inputs:
    data: Path
    work: Path

    def parts(self, name: str) -> Path:
        """A folder with the parts all, train and test. Ids count from 0, with no gaps."""
        folder = self.work / name
        if not (folder / "test.npz").exists():
            folder.mkdir(parents=True, exist_ok=True)
            rows, is_test = self.load(name)
            for column in COLUMNS[:2]:
                rows[column] = pd.factorize(rows[column], sort=True)[0].astype(np.int32)
            shape = (rows.user.max() + 1, rows.item.max() + 1)
            for part, chosen in {
                "all": rows,
                "train": rows[~is_test],
                "test": rows[is_test],
            }.items():
                table = pa.Table.from_pandas(chosen, preserve_index=False)
                pa_csv.write_csv(table, folder / f"{part}.csv")
                entries = (chosen.rating.astype(np.float32), (chosen.user, chosen.item))
                sp.save_npz(folder / part, sp.csr_matrix(entries, shape), compressed=False)
        return folder

    def load(self, name: str) -> tuple[pd.DataFrame, np.ndarray]:
        """The rows, and which are for testing: the published ones, or else every tenth."""
        if name in LARGE_CATALOGUES:
            train, test = (read_lists(self.data / name / f) for f in ("train.txt", "test.txt"))
            rows = pd.concat([train, test], ignore_index=True)
            return rows, np.arange(len(rows)) >= len(train)
        if name == "ml-1m":
            rows = pd.read_csv(self.data / name / "ratings.dat", sep=":", header=None)[[0, 2, 4]]
        elif name == "book-crossing":
            path = self.data / name / "BX-Book-Ratings.csv"
            rows = pd.read_csv(path, sep=";", encoding="latin-1", keep_default_na=False)
            rows["Book-Rating"] = 1
        else:
            rows = pd.read_csv(self.generated(name), usecols=range(3), dtype=np.int32)
        is_test = np.zeros(len(rows), dtype=bool)
        is_test[9:MOST_TESTED_ROWS:10] = True
        return rows.set_axis(COLUMNS, axis=1), is_test

    def log_parts(self, name: str) -> Path:
        """A folder with the events before a cut in train.csv, and the window's in test.csv."""
        folder = self.work / name
        if not (folder / "test.csv").exists():
            folder.mkdir(exist_ok=True)
            log = self.load_log(name).set_axis(["user", "item", "timestamp"], axis=1)
            day, days = LOG_WINDOWS[name]
            age = pd.Timestamp(day).timestamp() - log.timestamp
            log[age > 0].to_csv(folder / "train.csv", index=False)
            log[(age <= 0) & (age > -86400 * days)].to_csv(folder / "test.csv", index=False)
        return folder

    def load_log(self, name: str) -> pd.DataFrame:
        if name == "deskdrop":
            log = pd.read_csv(self.data / name / "users_interactions.csv.zip")
            return log[["personId", "contentId", "timestamp"]]
        log = pd.concat(map(pd.read_csv, sorted((self.data / name).glob("*.csv"))))
        log = log[log.CustomerID.notna() & (log.Quantity > 0)]
        seconds = pd.to_datetime(log.InvoiceDate).astype("datetime64[s]").astype(int)
        return pd.concat([log.CustomerID.astype(int), log.StockCode, seconds], axis=1)

    def log_model(self, name: str) -> Path:
        path = self.log_parts(name) / "auto.srec"
        run_tool("train", path.with_name("train.csv"), "--output", path)
        return path

    def generated(self, name: str, is_log: bool = False) -> Path:
        path = self.work / f"{name}{'-log' * is_log}.csv"
        if not path.exists():
            ratings = GENERATED[name]
            shape = ["--ratings", ratings, "--users", ratings * 48 // 10_000, "--items", 18_000]
            run_tool("datasets", "generate", *shape, *["--log"] * is_log, "--output", path)
        return path

    def wide_log(self, items: int) -> Path:
        """A generated log with two users and thirty events for each item."""
        path = self.work / f"{items}-items.csv"
        if not path.exists():
            shape = ["--items", items, "--users", 2 * items, "--ratings", 30 * items]
            run_tool("datasets", "generate", *shape, "--log", "--output", path)
        return path

    def parquet(self, name: str) -> Path:
        """The generated set's users, items and ratings, as PyArrow saves them by default."""
        path = self.work / f"{name}.parquet"
        if not path.exists():
            pq.write_table(pa_csv.read_csv(self.generated(name)).select([0, 1, 2]), path)
        return path

    def gzip_parts(self, name: str, count: int = 16) -> Path:
        folder = self.work / f"{name}-parts"
        if not (folder / "_SUCCESS").exists():
            folder.mkdir(exist_ok=True)
            header, *lines = self.generated(name).read_bytes().splitlines(keepends=True)
            for part in range(count):
                rows = lines[len(lines) * part // count : len(lines) * (part + 1) // count]
                packed = gzip.compress(header + b"".join(rows), compresslevel=6)
                (folder / f"part-{part:05}.csv.gz").write_bytes(packed)
            (folder / "_SUCCESS").touch()
        return folder

    def tenth_of_users(self, name: str) -> Path:
        """Unlike a smaller generated set, it has the same spread of ratings per user."""
        path = self.work / f"{name}-tenth.csv"
        if not path.exists():
            with self.generated(name).open("rb") as whole, path.open("wb") as tenth:
                subprocess.run(
                    ["grep", "-E", "^(user|[0-9]*0,)"],
                    stdin=whole,
                    stdout=tenth,
                    check=True,
                    env={"LC_ALL": "C"},
                )
        return path

    def model(self, name: str, spec: str, part: str = "train") -> Path:
        path = self.parts(name) / f"{part}-{spec}.srec"
        if not path.exists():
            options = ["--feedback", "implicit", "--model", spec, "--output", path]
            run_tool("train", path.with_name(f"{part}.csv"), *options)
        return path

    def factor_model(self, name: str, rank: int) -> Path:
        """An iALS model of all the data, with its raw factors beside it."""
        path = self.model(name, f"ials:rank={rank}", "all")
        if not path.with_suffix(".srec.items").exists():
            subprocess.run(["sparserec_bench", "dump-factors", path], check=True)
        return path


def read_lists(path: Path) -> pd.DataFrame:
    lists = [[int(word) for word in line.split()] for line in path.read_text().splitlines()]
    return pd.DataFrame([(ids[0], item, 1) for ids in lists for item in ids[1:]], columns=COLUMNS)


def run_tool(*arguments: object) -> None:
    command = ["sparserec", *map(str, arguments), "--quiet"]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
