"""Results as the kind of frame that the data came in."""

import importlib
import importlib.util
import sys
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np

from sparserec import _arrow
from sparserec._errors import ArgumentError

_LIBRARIES = ("pandas", "polars", "pyarrow", "duckdb")

# A frame of one of those libraries, or for "numpy" a dict of arrays.
Frame = Any


@cache
def _usual_kind() -> str:
    return "pandas" if sys.modules.get("pandas") or importlib.util.find_spec("pandas") else "numpy"


def library_of(data: Any) -> str | None:
    packages = (kind.__module__.split(".")[0].lstrip("_") for kind in type(data).__mro__)
    return next((package for package in packages if package in _LIBRARIES), None)


def choose_kind(asked: str | None, data: Any = None) -> str | None:
    """None leaves the choice to the process that makes the frame."""
    if asked is not None and asked not in (*_LIBRARIES, "numpy"):
        raise ArgumentError(f"frame must be {', '.join(_LIBRARIES)} or numpy; got {asked!r}")
    return asked or library_of(data)


def make_frame(columns: Mapping[str, np.ndarray], kind: str | None) -> Frame:
    """A null is None among objects, NaN among reals, and masked among integers."""
    kind = kind or _usual_kind()
    if kind == "numpy":
        return dict(columns)
    library = importlib.import_module(kind)
    if kind != "pandas":
        make = {"polars": "DataFrame", "pyarrow": "table", "duckdb": "from_arrow"}[kind]
        return getattr(library, make)(_arrow.result_table(columns))
    arrays = {
        name: library.arrays.IntegerArray(values.data, np.ma.getmaskarray(values))
        if isinstance(values, np.ma.MaskedArray)
        else values
        for name, values in columns.items()
    }
    return library.DataFrame(arrays, copy=False)


def frame_of_records(records: Sequence[Mapping[str, Any]], kind: str | None) -> Frame:
    def column(name: str) -> np.ndarray:
        values = [record.get(name) for record in records]
        if any(isinstance(value, str) for value in values):
            return np.array(values, object)
        return np.array(values, float if None in values else None)

    names = dict.fromkeys(name for record in records for name in record)
    return make_frame({name: column(name) for name in names}, kind)
