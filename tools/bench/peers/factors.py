"""Peers for matrix factorisation of ratings."""

import time
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse as sp
from common import THREADS, Report, frame, load, main, rmse, timed


def lenskit_race(scorer: Any, parts: Path) -> tuple[float, float, float]:
    """Seconds to fit, seconds to predict, and the RMSE."""
    from lenskit.data import ItemList, RecQuery, from_interactions_df

    train = from_interactions_df(frame(load(parts, "train")))
    rows = train.interactions().matrix()
    test = frame(load(parts, "test"))
    questions = [
        (
            RecQuery(user_id=user, history_items=rows.row_items(user)),
            ItemList(item_ids=items.values),
        )
        for user, items in test.groupby("user_id").item_id
    ]
    fit, _ = timed(lambda: scorer.train(train))
    predict, answers = timed(lambda: [scorer(*question).scores() for question in questions])
    return fit, predict, rmse(np.concatenate(answers), test)


def lenskit_als(parts: Path, epochs: int, rank: int, user_reg: float, item_reg: float) -> Report:
    from lenskit.als import BiasedMFScorer

    scorer = BiasedMFScorer(
        embedding_size=rank, epochs=epochs, regularization=dict(user=user_reg, item=item_reg)
    )
    fit, _, error = lenskit_race(scorer, parts)
    return {"seconds": fit, "quality": error}


def cmfrec_als(parts: Path, epochs: int, rank: int, user_reg: float, item_reg: float) -> Report:
    from cmfrec import CMF

    train, test = load(parts, "train").tocoo(), frame(load(parts, "test"))
    model = CMF(
        k=rank,
        lambda_=np.array([0.02, 0.02, user_reg, item_reg, 1, 1]),
        scale_lam=True,
        niter=epochs,
        finalize_chol=False,
        precompute_for_predictions=False,
        nthreads=THREADS,
    )
    seconds, _ = timed(lambda: model.fit(train))
    return {"seconds": seconds, "quality": rmse(model.predict(test.user_id, test.item_id), test)}


def libmf_sgd(parts: Path, epochs: int, rank: int, reg: float) -> Report:
    from libmf.mf import MF

    train, test = frame(load(parts, "train")).to_numpy(np.float32), frame(load(parts, "test"))
    penalties = {"lambda_p1": 0, "lambda_q1": 0, "lambda_p2": reg, "lambda_q2": reg}
    model = MF(k=rank, nr_threads=THREADS, nr_bins=20, nr_iters=epochs, quiet=True, **penalties)
    seconds, _ = timed(lambda: model.fit(np.ascontiguousarray(train)))
    predicted = model.predict(np.asfortranarray(test[["user_id", "item_id"]]))
    return {"seconds": seconds, "quality": rmse(predicted, test)}


def myfm_gibbs(parts: Path, target: float) -> Report:
    """Samples, with who rated what on both sides, until the running mean reaches the target."""
    from myfm import MyFMRegressor, RelationBlock

    matrix = load(parts, "train")
    train, test = frame(matrix), frame(load(parts, "test"))
    sides = []
    for pattern in (matrix.sign(), matrix.T.sign()):
        scale = sp.diags(np.maximum(pattern.getnnz(axis=1), 1) ** -0.5)
        sides.append(sp.hstack([sp.identity(pattern.shape[0]), scale @ pattern]).tocsr())

    def blocks(rows: Any) -> list[Any]:
        return [RelationBlock(rows.user_id, sides[0]), RelationBlock(rows.item_id, sides[1])]

    test_blocks, no_features = blocks(test), sp.csr_matrix((len(test), 0))
    total, error, uncounted, burn_in = np.zeros(len(test)), np.inf, 0.0, 10

    def after_sweep(sweep: int, sample: Any, *_: Any) -> tuple[bool, None]:
        nonlocal total, error, uncounted
        start = time.perf_counter()
        if sweep >= burn_in:
            total += sample.predict_score(no_features, test_blocks)
            error = rmse(total / (sweep + 1 - burn_in), test)
        uncounted += time.perf_counter() - start
        return error <= target, None

    users, items = matrix.shape
    options = {"n_iter": 512, "n_kept_samples": 1, "group_shapes": [users, items, items, users]}
    model, ratings = MyFMRegressor(rank=32), np.array(train.rating, dtype=float)
    seconds, _ = timed(
        lambda: model.fit(None, ratings, X_rel=blocks(train), callback=after_sweep, **options)
    )
    return {"seconds": seconds - uncounted, "quality": error}


if __name__ == "__main__":
    main(globals())
