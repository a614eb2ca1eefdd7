"""From a file to a CSR matrix, with Polars or PyArrow, and SciPy."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import polars as pl
import pyarrow.parquet as pq
import scipy.sparse as sp
from common import Report, main, timed


def to_csr(users: np.ndarray, items: np.ndarray, ratings: np.ndarray) -> sp.csr_matrix:
    return sp.csr_matrix((ratings.astype(np.float32), (users, items)))


def from_polars(rows: pl.LazyFrame) -> sp.csr_matrix:
    # Ids may be any numbers, so each gets an index.
    user, item, rating = rows.collect_schema().names()[:3]
    frame = rows.select(user, item, rating).collect()
    ids = {name: frame[name].unique() for name in (user, item)}
    indices = frame.select(
        pl.col(name).replace_strict(known, np.arange(len(known), dtype=np.int32))
        for name, known in ids.items()
    )
    return to_csr(indices[user].to_numpy(), indices[item].to_numpy(), frame[rating].to_numpy())


def from_pyarrow(path: Path) -> sp.csr_matrix:
    table = pq.read_table(path)
    users, items = (
        table[i].dictionary_encode().combine_chunks().indices.to_numpy() for i in (0, 1)
    )
    return to_csr(users, items, table[2].to_numpy())


def report(read: Callable[[], sp.csr_matrix]) -> Report:
    seconds, matrix = timed(read)
    return {"seconds": seconds, "quality": matrix.nnz}


def polars_parquet(path: Path) -> Report:
    return report(lambda: from_polars(pl.scan_parquet(path)))


def polars_parts(folder: Path) -> Report:
    return report(lambda: from_polars(pl.scan_csv(folder / "*.gz")))


def pyarrow_parquet(path: Path) -> Report:
    return report(lambda: from_pyarrow(path))


if __name__ == "__main__":
    main(globals())
