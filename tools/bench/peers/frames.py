"""From a pandas frame of events to a frame of everyone's top 10, by iALS at rank 64.

Each minimises the objective of ials.py, and leaves its factors to be judged.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp
from common import THREADS, Report, main, timed

RANK, UNOBSERVED, REG = 64, 0.17, 10.0
CONFIDENCE = 1 + 1 / UNOBSERVED
Fitted = tuple[pd.DataFrame, np.ndarray, np.ndarray]


def race(parts: Path, work: Callable[[pd.DataFrame], Fitted]) -> Report:
    events = pd.read_csv(parts / "train.csv", usecols=["user", "item"])
    seconds, (lists, users, items) = timed(lambda: work(events))
    assert len(lists) == 10 * events.user.nunique()
    for side, factors in (("user", users), ("item", items)):
        by_id = np.zeros((np.load(parts / "train.npz")["shape"][int(side == "item")], RANK), "f")
        by_id[np.unique(events[side])] = factors
        by_id.tofile(parts / f"train.csv.{side}s")
    return {"seconds": seconds}


def as_matrix(events: pd.DataFrame) -> tuple[sp.csr_matrix, Any, Any]:
    (rows, users), (columns, items) = (pd.factorize(events[c], sort=True) for c in events)
    return sp.csr_matrix((np.ones(len(rows), np.float32), (rows, columns))), users, items


def sparserec_lists(parts: Path, epochs: int) -> Report:
    import sparserec as sr

    def work(events: pd.DataFrame) -> Fitted:
        terms = {"unobserved": UNOBSERVED, "reg": REG, "reg_exponent": 0}
        model = sr.fit(events, "ials", rank=RANK, epochs=epochs, **terms)
        return model.recommend(), model.user_factors, model.item_factors

    return race(parts, work)


def implicit_model(epochs: int) -> Any:
    from implicit.cpu.als import AlternatingLeastSquares
    from threadpoolctl import threadpool_limits

    threadpool_limits(1, "blas")
    options = {"iterations": epochs, "num_threads": THREADS, "random_state": 0}
    return AlternatingLeastSquares(RANK, REG * CONFIDENCE, CONFIDENCE, **options)


def implicit_factors(model: Any) -> tuple[np.ndarray, np.ndarray]:
    return model.user_factors * (1 - 1 / CONFIDENCE), model.item_factors


def as_frame(users: Any, items: Any, top: np.ndarray, scores: np.ndarray) -> pd.DataFrame:
    lists = {"user": users.repeat(10), "item": items[top.ravel()], "score": scores.ravel()}
    return pd.DataFrame(lists)


def implicit_lists(parts: Path, epochs: int) -> Report:
    model = implicit_model(epochs)

    def work(events: pd.DataFrame) -> Fitted:
        matrix, users, items = as_matrix(events)
        model.fit(matrix, show_progress=False)
        top, scores = model.recommend(np.arange(len(users)), matrix)
        return as_frame(users, items, top, scores), *implicit_factors(model)

    return race(parts, work)


def irspack_lists(parts: Path, epochs: int) -> Report:
    from irspack import IALSRecommender
    from irspack.utils.id_mapping import retrieve_recommend_from_score

    def work(events: pd.DataFrame) -> Fitted:
        matrix, users, items = as_matrix(events)
        options = {"alpha0": UNOBSERVED, "reg": REG, "nu": 0, "train_epochs": epochs}
        model = IALSRecommender(matrix, n_components=RANK, n_threads=THREADS, **options).learn()
        picks = []
        for first in range(0, len(users), 512):
            scores = model.get_score_remove_seen_block(first, min(first + 512, len(users)))
            picks += retrieve_recommend_from_score(scores, [], 10, THREADS)
        top, scores = np.array(picks).transpose(2, 0, 1)
        lists = as_frame(users, items, top.astype(int), scores)
        return lists, model.get_user_embedding(), model.get_item_embedding()

    return race(parts, work)


def rectools_lists(parts: Path, epochs: int) -> Report:
    from rectools.dataset import Dataset
    from rectools.models import ImplicitALSWrapperModel

    model = ImplicitALSWrapperModel(implicit_model(epochs), recommend_n_threads=THREADS)

    def work(events: pd.DataFrame) -> Fitted:
        log = events.set_axis(["user_id", "item_id"], axis=1)
        data = Dataset.construct(log.assign(weight=1.0, datetime=pd.Timestamp(0)))
        lists = model.fit(data).recommend(data.user_id_map.external_ids, data, 10, True)
        users, items = implicit_factors(model.model)
        maps = data.user_id_map, data.item_id_map
        user_order, item_order = (np.argsort(ids.external_ids) for ids in maps)
        return lists, users[user_order], items[item_order]

    return race(parts, work)


def sparserec_fit(parts: Path, spec: str) -> Report:
    import sparserec as sr

    events = pd.read_csv(parts / "train.csv", usecols=["user", "item"])
    seconds, model = timed(lambda: sr.fit(events, spec))
    return {"seconds": seconds, "quality": len(model.users)}


def sparserec_list_one(path: Path, users: int, call: str) -> Report:
    import sparserec as sr

    model = sr.load(path)
    ask = getattr(model, call)
    asked = model.users[np.arange(users) * len(model.users) // users].tolist()
    runs = [timed(partial(ask, user)) for user in asked]
    median, p99 = np.percentile([seconds for seconds, _ in runs], [50, 99])
    scores = (found.scores if isinstance(found, sr.Lists) else found.score for _, found in runs)
    return {"seconds": median, "p99": p99, "quality": float(sum(s.sum() for s in scores))}


if __name__ == "__main__":
    main(globals())
