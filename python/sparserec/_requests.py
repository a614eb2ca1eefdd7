"""Histories, lists of items and rules, in the forms that Python programs have them."""

import datetime
import os
from collections.abc import Mapping
from typing import Any

import numpy as np

from sparserec._errors import DataError
from sparserec._ids import SINGLE_ID, Ids, listed
from sparserec._inputs import is_table, require_file, source_of

_Event = tuple[str, float | None, int | None]


def _seconds(time: Any) -> int:
    """Since 1970. A time with no zone is in UTC."""
    if isinstance(time, datetime.datetime):
        seconds = (time if time.tzinfo else time.replace(tzinfo=datetime.timezone.utc)).timestamp()
    elif isinstance(time, datetime.date | np.datetime64):
        seconds = np.datetime64(time, "s").astype(np.int64).item()
    else:
        seconds = float(time)
    if not 0 <= seconds < 2**32:
        raise DataError(
            f"a time must be a date from 1970 to 2105, or seconds since 1970; got {time}"
        )
    return int(seconds)


def _events(history: Any, items: Ids) -> list[_Event]:
    def event(item: Any, rating: Any = None, time: Any = None) -> _Event:
        value = None if rating is None else float(rating)
        return items.text(item), value, None if time is None else _seconds(time)

    entries = history.items() if isinstance(history, Mapping) else listed(history)
    return [event(*entry) if isinstance(entry, tuple | list) else event(entry) for entry in entries]


def _file_or_table(given: Any, items: Ids) -> Any:
    """A string is a path, unless it is an item's id."""
    if isinstance(given, os.PathLike) or (
        isinstance(given, str) and items.core.find(given) is None
    ):
        require_file(given)
        return source_of(os.path.abspath(given))
    return source_of(given) if is_table(given) else None


def histories_of(history: Any, users: Ids, items: Ids) -> Any:
    if history is None:
        return None
    if source := _file_or_table(history, items):
        return source
    if isinstance(history, Mapping) and not all(
        value is None or isinstance(value, SINGLE_ID) for value in history.values()
    ):
        return [(users.text(user), _events(events, items)) for user, events in history.items()]
    return [("", _events(history, items))]


def items_of(given: Any, users: Ids, items: Ids) -> Any:
    if given is None:
        return None
    if isinstance(given, Mapping):
        return {users.text(user): items.texts(own) for user, own in given.items()}
    return _file_or_table(given, items) or items.texts(given)


def rules_of(rules: Any) -> list[str]:
    """Of `where` or `max_per`."""
    if not isinstance(rules, Mapping):
        return [] if rules is None else listed(rules)
    return [
        f"{field}={'|'.join(str(int(v) if isinstance(v, bool) else v) for v in listed(labels))}"
        for field, labels in rules.items()
    ]
