"""Ids are text in the library. Here they keep the type that they came in."""

import numbers
import re
import uuid
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from sparserec._arrow import FORMATS, as_text, is_null
from sparserec._errors import DataError

NO_INDEX = 2**32 - 1
SINGLE_ID = (str, int, numbers.Number, bytes, uuid.UUID)

_TYPES = {format_: name for name, format_ in FORMATS.items()} | dict.fromkeys(
    ("u", "U", "vu"), "str"
)
_INTEGER = re.compile(r"0|-?[1-9][0-9]*")
_WHOLE_FLOAT = re.compile(r"-?(0|[1-9][0-9]{0,14})\.0")


def type_of_format(arrow_format: str) -> str | None:
    return _TYPES.get(arrow_format)


def listed(ids: Any) -> list[Any]:
    """Of one id, or of any sequence, array or series."""
    if isinstance(ids, SINGLE_ID) or not isinstance(ids, Iterable):
        return [ids]
    if hasattr(ids, "columns") or getattr(ids, "ndim", 1) > 1:
        raise TypeError("give the ids as a list, an array or one column, and not as a whole table")
    if getattr(ids, "dtype", None) in ("float32", "float16"):
        return list(np.asarray(ids))  # As Python's floats they would have other digits.
    for method in ("to_pylist", "to_list", "tolist"):
        if hasattr(ids, method):
            return list(getattr(ids, method)())
    return list(ids)


class Ids:
    """A model's users or items."""

    def __init__(self, core: Any, given_type: str | None = None) -> None:
        self.core = core
        self._given_type = given_type

    @cached_property
    def _natural(self) -> np.ndarray:
        """As pandas would read them from a file."""
        integers = self.core.integers()
        if integers is not None:
            return integers
        texts = self.core.texts()
        return np.array(texts, float if all(map(_WHOLE_FLOAT.fullmatch, texts)) else object)

    @cached_property
    def values(self) -> np.ndarray:
        values = self._natural
        if self._given_type not in (None, _type_name(values)):
            values = _parsed(self.core.texts(), self._given_type)
        values.flags.writeable = False
        return values

    @cached_property
    def _kind(self) -> str:
        return self.values.dtype.kind

    @property
    def unusual_type(self) -> str | None:
        """The type, if the ids' text does not tell it."""
        name = _type_name(self.values)
        return None if name == _type_name(self._natural) else name

    def text(self, id_: Any) -> str:
        if type(id_) is int and self._kind == "i":
            return str(id_)
        if isinstance(id_, str):
            return id_.strip(" \t")
        if isinstance(id_, bool | np.bool_ | tuple | list | set | np.ndarray) or is_null(id_):
            raise DataError(f"{id_!r} is no id")
        if not isinstance(id_, numbers.Real) or not float(id_).is_integer():
            return as_text(id_)
        whole = str(int(id_))
        is_real = self.core.find(whole) is None and self.core.find(f"{whole}.0") is not None
        return f"{whole}.0" if is_real or self._kind == "f" else whole

    def texts(self, ids: Any) -> list[str]:
        return [self.text(id_) for id_ in listed(ids)]

    def indices(self, ids: Any) -> np.ndarray:
        found = map(self.core.find, self.texts(ids))
        return np.array([NO_INDEX if index is None else index for index in found], np.uint32)

    def take(self, codes: np.ndarray, others: Sequence[str] = ()) -> np.ndarray:
        """Codes past the known ids stand for `others`, and NO_INDEX for a null."""
        values = self.values
        if others:
            extra = _parsed(others, _type_name(values))
            if extra.dtype == object and values.dtype.kind in "iu":
                extra = np.array([int(t) if _INTEGER.fullmatch(t) else t for t in others], object)
            values = np.concatenate([values, extra])
        is_none = codes == NO_INDEX
        if not is_none.any():
            return values[codes]
        taken = np.append(values, np.zeros(1, values.dtype))[np.where(is_none, len(values), codes)]
        if values.dtype.kind in "iu":
            return np.ma.MaskedArray(taken, is_none)
        taken[is_none] = None
        return taken


def _type_name(values: np.ndarray) -> str:
    return "str" if values.dtype == object else values.dtype.name


def _parsed(texts: Sequence[str], type_name: str | None) -> np.ndarray:
    """They stay text unless the type holds each of them as it is written."""
    if type_name in FORMATS:
        parse = float if "float" in type_name else int
        try:
            exact = [parse(text) for text in texts]
            values = (
                np.array(exact).astype(type_name) if parse is float else np.array(exact, type_name)
            )
            if all(str(number) == text for number, text in zip(exact, texts, strict=True)):
                return values
        except (ValueError, OverflowError):
            pass
    return np.array(texts, object)
