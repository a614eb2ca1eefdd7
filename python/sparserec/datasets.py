"""Public data sets, and synthetic ones. A set's name also works wherever data is asked for."""

from pathlib import Path
from typing import Any, NamedTuple

import sparserec._core as _core
from sparserec._calls import call, documented, whole_number
from sparserec._frames import Frame, choose_kind
from sparserec._reading import events_frame


class Dataset(NamedTuple):
    name: str
    summary: str
    citation: str
    terms: str
    is_cached: bool


def catalogue() -> list[Dataset]:
    """The sets that can be downloaded. Each stays under its publishers' terms."""
    return [Dataset(*dataset) for dataset in _core.datasets()]


@documented()
def fetch(name: str, **options: Any) -> Path:
    """The set's folder in the cache. It is downloaded and verified once."""
    with call(options) as running:
        return Path(_core.fetch(running, name))


@documented()
def generate(
    ratings: int,
    *,
    users: int = 0,
    items: int = 0,
    log: bool = False,
    frame: str | None = None,
    **options: Any,
) -> Frame:
    """Synthetic ratings in the shape of MovieLens, or with `log` a shop's events.

    users, items: how many. At 0 they follow from the number of ratings.
    """
    sizes = whole_number("users", users, 0), whole_number("items", items, 0)
    with call(options) as running:
        generated = _core.generate(running, whole_number("ratings", ratings), *sizes, bool(log))
    return events_frame(generated, choose_kind(frame))
