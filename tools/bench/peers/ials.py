"""Peers for implicit ALS. The objective, whose s is a product of factors, is

Σ_entries (1 − s)² + unobserved Σ_all pairs s² + reg (|P|² + |Q|²), if reg's exponent is 0.
"""

from pathlib import Path

import numpy as np
from common import THREADS, Report, load, main, timed
from threadpoolctl import threadpool_limits


def report(seconds: float, users: np.ndarray, items: np.ndarray, parts: Path) -> Report:
    """Leaves the factors where sparserec_bench leaves ours."""
    for side, factors in {"users": users, "items": items}.items():
        factors.astype(np.float32).tofile(parts / f"train.csv.{side}")
    return {"seconds": seconds}


def implicit_ials(parts: Path, rank: int, epochs: int, unobserved: float, reg: float) -> Report:
    """Its entries weigh c and other pairs 1. That is our objective, with scores c / (c − 1) times
    as large."""
    from implicit.cpu.als import AlternatingLeastSquares

    train = load(parts, "train").sign()
    c = 1 + 1 / unobserved
    with threadpool_limits(1, "blas"):
        model = AlternatingLeastSquares(
            rank,
            regularization=reg * c,
            alpha=c,
            iterations=epochs,
            num_threads=THREADS,
            random_state=0,
        )
        seconds, _ = timed(lambda: model.fit(train, show_progress=False))
    scale = np.sqrt((c - 1) / c)
    return report(seconds, scale * model.user_factors, scale * model.item_factors, parts)


def irspack_ials(
    parts: Path, rank: int, epochs: int, unobserved: float, reg: float, exponent: float = 0
) -> Report:
    from irspack import IALSRecommender

    train = load(parts, "train").sign()
    options = {"alpha0": unobserved, "reg": reg, "nu": exponent, "train_epochs": epochs}
    seconds, model = timed(
        lambda: IALSRecommender(train, n_components=rank, n_threads=THREADS, **options).learn()
    )
    return report(seconds, model.get_user_embedding(), model.get_item_embedding(), parts)


if __name__ == "__main__":
    main(globals())
