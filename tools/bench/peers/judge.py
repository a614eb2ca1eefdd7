"""Judges the factors or the lists that the last contender left beside the training part."""

from pathlib import Path

import numpy as np
import pandas as pd
from common import hits, load, main

# The loss is taken over the first users, who have this many entries.
SAMPLED_ENTRIES = 5_000_000


def last_factors(parts: Path, rank: int) -> list[np.ndarray]:
    files = (parts / f"train.csv.{side}" for side in ("users", "items"))
    return [np.fromfile(file, np.float32).reshape(-1, rank) for file in files]


def ndcg(parts: Path, rank: int) -> float:
    """NDCG@10 on the test part."""
    users, items = last_factors(parts, rank)
    train, test = load(parts, "train"), load(parts, "test")
    discounts = 1 / np.log2(np.arange(2, 12))
    tested = np.flatnonzero(test.getnnz(axis=1))
    blocks = np.array_split(tested, 1 + len(tested) // 1024)
    gains = np.vstack([hits(users[b] @ items.T, train[b], test[b], 10) for b in blocks]) @ discounts
    ideal = np.cumsum(discounts)[np.minimum(test.getnnz(axis=1)[tested], 10) - 1]
    return float(np.mean(gains / ideal))


def lists(folder: Path) -> float:
    """NDCG@10 on the new items of the test part, for the users who have a list."""
    listed, train, test = (
        pd.read_csv(folder / f"{name}.csv", dtype=str).groupby("user").item.agg(list)
        for name in ("lists", "train", "test")
    )
    discounts = 1 / np.log2(np.arange(2, 12))
    new = {user: set(test[user]) - set(train[user]) for user in listed.index if user in test}
    values = [
        discounts @ [item in items for item in listed[user]] / discounts[: len(items)].sum()
        for user, items in new.items()
        if items
    ]
    return float(np.mean(values))


def loss(parts: Path, rank: int, unobserved: float, reg: float) -> float:
    """The objective of ials.py, for each entry."""
    users, items = (factors.astype(float) for factors in last_factors(parts, rank))
    train = load(parts, "train")
    sample = train[: np.searchsorted(train.indptr, SAMPLED_ENTRIES)]
    errors = sum(
        np.square(1 - items[row] @ user).sum()
        for user, row in zip(users, np.split(sample.indices, sample.indptr[1:-1]), strict=False)
    )
    users = users[: sample.shape[0]]
    rest = unobserved * np.vdot(users.T @ users, items.T @ items) + reg * np.vdot(users, users)
    return float((errors + rest) / sample.nnz + reg * np.vdot(items, items) / train.nnz)


if __name__ == "__main__":
    main(globals())
