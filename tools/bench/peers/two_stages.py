"""The recipe that teams build by hand for a log: candidates from EASE on decayed events, from
recent popularity and from a user's own items, put in order by LightGBM's ranker."""

from dataclasses import dataclass
from pathlib import Path

import lightgbm
import numpy as np
import pandas as pd
import scipy.sparse as sp
from common import THREADS, Report, main, timed
from scipy.linalg import lapack

DAY = 86400
# Half-lives, in windows.
EASE_DECAYS = (2, 16)
TREND_DECAYS = (1 / 16, 1 / 4, 1, 4, 16, np.inf)
OWN_DECAYS = (1, 8, np.inf)


def ease_scores(weighted: sp.csr_matrix, users: np.ndarray) -> np.ndarray:
    gram = (weighted.T @ weighted).toarray()
    gram[np.diag_indices_from(gram)] += 200
    upper = lapack.spotri(lapack.spotrf(gram, overwrite_a=True)[0], overwrite_c=True)[0]
    precision = upper + np.triu(upper, 1).T
    weights = precision / -np.diag(precision)
    np.fill_diagonal(weights, 0)
    return weighted[users] @ weights


@dataclass(frozen=True)
class Candidates:
    rows: np.ndarray  # Places among the users.
    items: np.ndarray
    is_own: np.ndarray
    features: np.ndarray


def candidates(log: pd.DataFrame, users: np.ndarray, now: int, window: int) -> Candidates:
    log = log.assign(age=(now - log.time) / window)
    shape = (log.user.max() + 1, log.item.max() + 1)
    pairs = log.groupby(["user", "item"]).age.agg(["min", "size"]).reset_index()

    def decayed(rows: pd.DataFrame, age: str, half_life: float) -> sp.csr_matrix:
        weights = np.exp2(-rows[age] / half_life).clip(1e-6).astype(np.float32)
        return sp.csr_matrix((weights, (rows.user, rows.item)), shape)

    scores = [ease_scores(decayed(pairs, "min", h), users) for h in EASE_DECAYS]
    trends = [decayed(pairs, "min", h).sum(axis=0).A1 for h in TREND_DECAYS]
    own = [decayed(log, "age", h)[users].toarray() for h in OWN_DECAYS]
    seen = own[0] > 0
    chosen = np.zeros_like(seen)
    sources = [np.where(seen, -np.inf, s) for s in (*scores, trends[1])]
    for source in (*sources, own[1]):
        np.put_along_axis(chosen, np.argpartition(-source, 40, axis=1)[:, :40], True, axis=1)
    rows, items = np.nonzero(chosen)

    by_item = log.groupby("item").age.agg(["min", "max"]).reindex(range(shape[1]), fill_value=0)
    by_user = log.groupby("user").age.agg(["min", "size"]).loc[users]
    repeat_rate = np.bincount(pairs.item, pairs["size"] > 1) / (trends[-1] + 5)
    columns = [
        *(table[rows, items] for table in (*scores, *own)),
        *(values[items] for values in (*trends, *by_item.to_numpy().T, repeat_rate)),
        *by_user.to_numpy()[rows].T,
    ]
    return Candidates(rows, items, seen[rows, items], np.column_stack(columns).astype(np.float32))


def fit_ranker(log: pd.DataFrame, end: int, window: int) -> lightgbm.Booster:
    features, labels, groups = [], [], []
    for cut in range(end - 3 * window, end, window):
        past, future = log[log.time < cut], log[log.time.between(cut, cut + window - 1)]
        users = np.intersect1d(past.user, future.user)
        found = candidates(past, users, cut, window)
        pairs = pd.MultiIndex.from_arrays([users[found.rows], found.items])
        features.append(found.features)
        labels.append(pairs.isin(pd.MultiIndex.from_frame(future[["user", "item"]])))
        groups.append(np.bincount(found.rows))
    data = lightgbm.Dataset(np.vstack(features), np.hstack(labels), group=np.hstack(groups))
    return lightgbm.train({"objective": "lambdarank", "verbose": -1, "num_threads": THREADS}, data)


def write_lists(folder: Path, days: int) -> None:
    log = pd.read_csv(folder / "train.csv").rename(columns={"timestamp": "time"})
    log["user"], user_ids = pd.factorize(log.user)
    log["item"], item_ids = pd.factorize(log.item)
    end = log.time.max() + 1
    ranker = fit_ranker(log, end, days * DAY)
    found = candidates(log, np.arange(len(user_ids)), end, days * DAY)
    is_new = ~found.is_own
    lists = pd.DataFrame({"user": user_ids[found.rows], "item": item_ids[found.items]})[is_new]
    lists["score"] = ranker.predict(found.features[is_new], num_threads=THREADS)
    best = lists.sort_values(["user", "score"], ascending=[True, False]).groupby("user").head(10)
    best.to_csv(folder / "lists.csv", index=False)


def file_to_lists(folder: Path, days: int) -> Report:
    return {"seconds": timed(lambda: write_lists(folder, days))[0]}


if __name__ == "__main__":
    main(globals())
