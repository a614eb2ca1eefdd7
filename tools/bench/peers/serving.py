"""implicit's top 10, from the very factors of our model file."""

from functools import partial
from pathlib import Path

import numpy as np
import scipy.sparse as sp
from common import THREADS, Report, load, main, timed
from implicit.cpu.als import AlternatingLeastSquares
from threadpoolctl import threadpool_limits


def open_model(path: Path) -> tuple[AlternatingLeastSquares, sp.csr_matrix]:
    seen = load(path.parent, "all")
    model = AlternatingLeastSquares(num_threads=THREADS)
    model.user_factors = np.fromfile(f"{path}.users", np.float32).reshape(seen.shape[0], -1)
    model.item_factors = np.fromfile(f"{path}.items", np.float32).reshape(seen.shape[1], -1)
    return model, seen


def list_all(path: Path) -> Report:
    model, seen = open_model(path)
    runs = []
    for blas_threads in {1, THREADS}:
        with threadpool_limits(blas_threads, "blas"):
            runs.append(timed(lambda: model.recommend(np.arange(seen.shape[0]), seen)))
    seconds, (_, scores) = min(runs, key=lambda run: run[0])
    return {"seconds": seconds, "quality": scores.sum(dtype=float)}


def list_one(path: Path, users: int) -> Report:
    model, seen = open_model(path)
    chosen = [i * seen.shape[0] // users for i in range(users)]
    reports = []
    for blas_threads in {1, THREADS}:
        with threadpool_limits(blas_threads, "blas"):
            runs = [timed(partial(model.recommend, user, seen[user])) for user in chosen]
        median, p99 = np.percentile([seconds for seconds, _ in runs], [50, 99])
        total = sum(scores.sum(dtype=float) for _, (_, scores) in runs)
        reports.append({"seconds": median, "p99": p99, "quality": total})
    return min(reports, key=lambda report: report["seconds"])


if __name__ == "__main__":
    main(globals())
