"""Data as the library understands it, whole or split."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

import sparserec._core as _core
from sparserec._calls import call, documented
from sparserec._frames import Frame, choose_kind, make_frame
from sparserec._ids import Ids, type_of_format
from sparserec._inputs import inputs_of


@dataclass(frozen=True)
class Fold:
    """It unpacks as `train, test`."""

    train: Frame
    test: Frame
    histories: Frame | None = None
    """What test users reveal to a model that never trains on it, under some splits."""

    def __iter__(self) -> Iterator[Frame]:
        return iter((self.train, self.test))


def ids_of(ratings: Any) -> tuple[Ids, Ids]:
    return (
        Ids(ratings.users, type_of_format(ratings.user_type)),
        Ids(ratings.items, type_of_format(ratings.item_type)),
    )


def events_frame(ratings: Any, kind: str | None, ids: tuple[Ids, Ids] | None = None) -> Frame:
    users, items = ids or ids_of(ratings)
    offsets, indices, values, times = ratings.events()
    columns = {
        "user": np.repeat(users.values, np.diff(offsets).astype(np.int64)),
        "item": items.values[indices],
        "rating" if ratings.is_explicit else "count": values,
    }
    if len(times) > 0:
        columns["time"] = times.astype("datetime64[s]")
    return make_frame(columns, kind)


@documented("reading")
def read(data: Any, *, frame: str | None = None, **options: Any) -> Frame:
    """The events that `fit` would learn from: user, item, rating or count, and any time in UTC.

    What would stop a fit is only a warning here. An item that was seen and not rated has NaN,
    which unrated="" reads again.
    """
    kind = choose_kind(frame, data)
    inputs = inputs_of(data, options)
    with call(options, "reading") as running:
        return events_frame(_core.read(running, inputs), kind)


@documented("reading")
def split(
    data: Any, split: str | None = None, *, frame: str | None = None, **options: Any
) -> list[Fold]:
    """The folds that `evaluate` makes from the same split and seed, as frames like those of `read`.

    [(train, test)] = split(ratings, "holdout:test=0.1")
    """
    kind = choose_kind(frame, data)
    inputs = inputs_of(data, options)
    with call(options | {"split": split}, "reading", "splitting") as running:
        folds = _core.split(running, inputs)

    def fold(parts: tuple[Any, ...]) -> Fold:
        ids = ids_of(parts[0])
        return Fold(*(events_frame(part, kind, ids) for part in parts if part is not None))

    return [fold(parts) for parts in folds]
