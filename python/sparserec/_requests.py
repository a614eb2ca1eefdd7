"""Histories, lists of items and rules, in the forms that Python programs have them."""

import datetime
import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

import sparserec._core as _core
from sparserec._arrow import is_null
from sparserec._errors import DataError
from sparserec._frames import library_of
from sparserec._ids import SINGLE_ID, Ids, listed
from sparserec._inputs import is_table, require_file, side_source

_Event = tuple[str, float | None, int | None]


def _seconds(time: Any) -> int:
    """Since 1970. A time with no zone is in UTC."""
    try:
        if isinstance(time, datetime.datetime) and time.tzinfo:
            seconds = time.timestamp()
        elif isinstance(time, datetime.date | np.datetime64 | str):
            seconds = np.datetime64(time).astype("datetime64[s]").astype(np.int64).item()
        else:
            seconds = float(time)
    except (TypeError, ValueError):
        seconds = -1
    if not 0 <= seconds < 2**32:
        raise DataError(f"a time must be a date from 1970 to 2105, or in seconds; got {time!r}")
    return int(seconds)


def _is_collection(value: Any) -> bool:
    return hasattr(value, "__len__") and not isinstance(value, SINGLE_ID)


@dataclass(frozen=True)
class Requests:
    """Reads them for one model."""

    users: Ids
    items: Ids
    roles: Mapping[str, str]
    """Of the training data's columns, where they were named."""

    def histories(self, given: Any) -> Any:
        if given is None:
            return None
        if source := self._file_or_table(given):
            return source
        if library_of(given) == "pandas" and given.ndim == 1 and self._is_indexed_by_id(given):
            given = given.to_dict()
        if isinstance(given, Mapping) and any(map(_is_collection, given.values())):
            return [(self.users.text(user), self._events(own)) for user, own in given.items()]
        return [("", self._events(given))]

    def item_lists(self, given: Any) -> Any:
        if given is None:
            return None
        if source := self._file_or_table(given):
            return source
        if library_of(given) == "pandas" and any(map(_is_collection, given[:1])):
            given = given.to_dict()
        if isinstance(given, Mapping):
            return {self.users.text(user): self.items.texts(own) for user, own in given.items()}
        return self.items.texts(given)

    def _role(self, name: Any) -> str | None:
        return self.roles.get(str(name)) or _core.role_of(str(name))

    def _is_indexed_by_id(self, series: Any) -> bool:
        """As against a column of items, whose index only numbers its rows."""
        if not hasattr(series, "index"):
            return False
        if any(map(_is_collection, series[:1])) or self._role(series.name) in ("rating", "count"):
            return True
        if self._role(series.name) == "item" or list(series.index) == list(range(len(series))):
            return False
        if self._role(series.index.name) == "item":
            return True
        raise DataError(
            "a Series may hold the items, or their ratings. Give its .tolist() or its .to_dict()"
        )

    def _events(self, history: Any) -> list[_Event]:
        def event(item: Any, rating: Any = None, time: Any = None) -> _Event:
            value = None if is_null(rating) else float(rating)
            return self.items.text(item), value, None if time is None else _seconds(time)

        entries = history.items() if isinstance(history, Mapping) else listed(history)
        return [event(*entry) if isinstance(entry, tuple) else event(entry) for entry in entries]

    def _file_or_table(self, given: Any) -> Any:
        """A string is a path, unless it is an item's id."""
        if isinstance(given, str) and self.items.core.find(given) is not None:
            return None
        if isinstance(given, str | os.PathLike):
            require_file(given)
            return side_source(os.path.abspath(given))
        has_columns = isinstance(given, Mapping) and any(
            _is_collection(values) and self._role(name) == "item" for name, values in given.items()
        )
        return side_source(given) if has_columns or is_table(given) else None


def rules_of(rules: Any) -> list[str]:
    """Of `where` or `max_per`."""
    if not isinstance(rules, Mapping):
        return [] if rules is None else listed(rules)
    return [
        f"{field}={'|'.join(str(int(v) if isinstance(v, bool) else v) for v in listed(labels))}"
        for field, labels in rules.items()
    ]
