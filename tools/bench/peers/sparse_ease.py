"""SANSA, which makes EASE sparse by an incomplete factorisation."""

from pathlib import Path

import numpy as np
import sansa
from common import Report, hits, load, main, timed


def sansa_fit(parts: Path, stored: int, reg: float) -> Report:
    """The quality is Recall@20 for every sixth user."""
    train, test = load(parts, "train"), load(parts, "test")
    config = sansa.SANSAConfig(
        l2=reg,
        weight_matrix_density=stored / train.shape[1],
        gramian_factorizer_config=sansa.ICFGramianFactorizerConfig(),
        lower_triangle_inverter_config=sansa.UMRUnitLowerTriangleInverterConfig(),
    )
    seconds, model = timed(lambda: sansa.SANSA(config).fit(train.copy()))
    users = np.flatnonzero(test.getnnz(axis=1))[::6]
    found = [
        hits(model.forward(train[b]).toarray(), train[b], test[b], 20).sum(axis=1)
        for b in np.array_split(users, len(users) // 256)
    ]
    recall = np.mean(np.concatenate(found) / test.getnnz(axis=1)[users])
    return {"seconds": seconds, "quality": float(recall)}


if __name__ == "__main__":
    main(globals())
