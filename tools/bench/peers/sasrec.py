"""RecTools' SASRec, until it reaches a hit rate or its time is up. Only training is timed."""

import logging
from pathlib import Path

import pandas as pd
import torch
from common import THREADS, Report, main, timed
from rectools import Columns
from rectools.dataset import Dataset
from rectools.models import SASRecModel


def to_hit_rate(path: Path, target: float, limit: float) -> Report:
    logging.disable(logging.WARNING)
    torch.set_num_threads(THREADS)
    torch.manual_seed(0)
    log = pd.read_csv(path, sep=" ", names=[Columns.User, Columns.Item])
    log[Columns.Weight], log[Columns.Datetime] = 1, pd.to_datetime(log.index, unit="s")
    from_end = log.groupby(Columns.User).cumcount(ascending=False)
    train, shown = (Dataset.construct(log[from_end >= n]) for n in (2, 1))
    test = log[from_end == 0]

    # Smaller than its defaults, which are for a GPU.
    model = SASRecModel(n_factors=64, n_heads=1, lr=0.004, batch_size=64)
    seconds = hit_rate = 0.0
    while hit_rate < target and seconds < limit:
        seconds += timed(lambda: model.fit_partial(train, 3, 3))[0]
        lists = model.recommend(test[Columns.User], shown, k=10, filter_viewed=True)
        hit_rate = len(lists.merge(test, on=Columns.UserItem)) / len(test)
    return {"seconds": seconds, "quality": hit_rate}


if __name__ == "__main__":
    main(globals())
