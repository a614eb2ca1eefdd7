"""What the peers' scripts share. Each is run as: python SCRIPT FUNCTION [ARGUMENT]..."""

import json
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, get_type_hints

import numpy as np
import pandas as pd
import scipy.sparse as sp

THREADS = int(os.environ.get("OMP_NUM_THREADS", "1"))
Report = dict[str, Any]
T = TypeVar("T")


def load(parts: Path, part: str) -> sp.csr_matrix:
    return sp.load_npz(parts / f"{part}.npz")


def frame(matrix: sp.csr_matrix) -> pd.DataFrame:
    entries = matrix.tocoo()
    return pd.DataFrame({"user_id": entries.row, "item_id": entries.col, "rating": entries.data})


def timed(work: Callable[[], T]) -> tuple[float, T]:
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def rmse(predicted: Any, test: pd.DataFrame) -> float:
    """Of predictions clipped to the scale, with the mean where a peer gave none."""
    filled = np.nan_to_num(np.asarray(predicted, dtype=float), nan=test.rating.mean())
    errors = filled.clip(test.rating.min(), test.rating.max()) - test.rating
    return float(np.sqrt(np.mean(errors**2)))


def hits(scores: np.ndarray, seen: sp.csr_matrix, test: sp.csr_matrix, count: int) -> np.ndarray:
    """For each user and place in the list of unseen items, whether it holds a test item."""
    scores[seen.nonzero()] = -np.inf
    top = np.argpartition(-scores, count, axis=1)[:, :count]
    top = np.take_along_axis(top, np.argsort(-np.take_along_axis(scores, top, 1), axis=1), 1)
    return np.take_along_axis(test.toarray() > 0, top, 1)


def main(functions: dict[str, Any]) -> None:
    function = functions[sys.argv[1]]
    kinds = get_type_hints(function).values()
    print(json.dumps(function(*(kind(w) for kind, w in zip(kinds, sys.argv[2:], strict=False)))))
