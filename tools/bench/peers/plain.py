"""The jobs as one would do them with pandas and SciPy."""

from pathlib import Path

import numpy as np
import pandas as pd
import scipy.sparse as sp
from common import Report, hits, load, main, timed
from scipy.sparse.linalg import svds


def read_matrix(path: Path) -> sp.csr_matrix:
    rows = pd.read_csv(path, usecols=range(3))
    users, items = (pd.factorize(rows.iloc[:, column])[0] for column in (0, 1))
    return sp.csr_matrix((rows.iloc[:, 2].to_numpy(np.float32), (users, items)))


def read(path: Path) -> Report:
    seconds, matrix = timed(lambda: read_matrix(path))
    return {"seconds": seconds, "quality": matrix.nnz}


def svd(parts: Path, rank: int, solver: str, precision: str, tolerance: float) -> Report:
    matrix = load(parts, "all").astype(precision)
    # SciPy squares the tolerance that it passes on to either solver.
    seconds, (_, values, _) = timed(lambda: svds(matrix, rank, tol=tolerance**0.5, solver=solver))
    return {"seconds": seconds, "singular_values": values.tolist()}


def randomized_svd(parts: Path, rank: int, iterations: int) -> Report:
    from sklearn.utils import extmath

    matrix = load(parts, "all")
    options = {"n_oversamples": rank, "n_iter": iterations, "random_state": 0}
    seconds, (_, values, _) = timed(lambda: extmath.randomized_svd(matrix, rank, **options))
    return {"seconds": seconds, "singular_values": values.tolist()}


def bspm_recall(parts: Path) -> float:
    train, test = load(parts, "train"), load(parts, "test")
    user_scale, item_scale = (np.maximum(train.getnnz(axis=a), 1) ** -0.5 for a in (1, 0))
    normal = (sp.diags(user_scale) @ train @ sp.diags(item_scale)).astype(np.float32).tocsr()
    transposed = normal.T.tocsr()
    right = svds(normal, 448, solver="propack")[2]
    down, up = (right * item_scale).astype(np.float32), (right / item_scale).astype(np.float32)
    found = []
    for first in range(0, train.shape[0], 256):
        seen, held_out = train[first : first + 256], test[first : first + 256]
        term = transposed @ (normal @ seen.T.toarray()) + 0.2 * (up.T @ (seen @ down.T).T)
        scores = term.copy()
        for degree in range(1, 5):
            term = transposed @ (normal @ term) * (-2.5 / degree)
            scores += term
        found.append(hits(np.ascontiguousarray(scores.T), seen, held_out, 20).sum(axis=1))
    return float(np.mean(np.concatenate(found) / test.getnnz(axis=1)))


def bspm(parts: Path) -> Report:
    seconds, recall = timed(lambda: bspm_recall(parts))
    return {"seconds": seconds, "quality": recall}


if __name__ == "__main__":
    main(globals())
