"""Columns of NumPy and pandas as a table of Arrow, with no need for PyArrow."""

import datetime
import numbers
import sys
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

import sparserec._core as _core
from sparserec._errors import DataError

FORMATS = dict(
    zip(
        "int8 int16 int32 int64 uint8 uint16 uint32 uint64 float32 float64".split(),
        "csilCSILfg",
        strict=True,
    )
)


def table(columns: Iterable[tuple[str, Any]]) -> Any:
    """For the library to read. It has __arrow_c_stream__, and its booleans are 0 and 1."""
    arrays = [(name, _unwrapped(name, values)) for name, values in columns]
    lengths = {len(values) for _, values in arrays}
    if len(lengths) > 1:
        sizes = ", ".join(f"{name} {len(values)}" for name, values in arrays)
        raise DataError(f"the columns differ in length: {sizes}")
    children = [_column(name, values) for name, values in arrays]
    return _core.Column("", "+s", max(lengths, default=0), [None], children, [])


def result_table(columns: Mapping[str, np.ndarray]) -> Any:
    """For other libraries to read, with plain text and true booleans."""

    def column(name: str, values: np.ndarray) -> Any:
        if values.dtype == object:
            return _text_column(name, [None if v is None else str(v) for v in values.tolist()])
        if values.dtype == bool:
            bits = np.packbits(values, bitorder="little")
            return _core.Column(name, "b", len(values), [None, bits], [], [])
        return _column(name, np.ma.masked_invalid(values) if values.dtype.kind == "f" else values)

    length = len(next(iter(columns.values())))
    return _core.Column("", "+s", length, [None], [column(*each) for each in columns.items()], [])


def is_null(value: Any) -> bool:
    pandas = sys.modules.get("pandas")
    return value is None or (pandas is not None and value is pandas.NA) or value != value


class _Coded:
    """Places among distinct values. A negative one is a null."""

    def __init__(self, codes: np.ndarray, values: np.ndarray) -> None:
        self.codes, self.values = codes, values

    def __len__(self) -> int:
        return len(self.codes)


def _unwrapped(name: str, values: Any) -> np.ndarray | _Coded:
    pandas = sys.modules.get("pandas")
    if pandas is not None and isinstance(values, pandas.Series | pandas.Index):
        return _of_series(pandas.Series(values, copy=False), pandas)
    if isinstance(values, list | tuple):
        return np.fromiter(values, dtype=object, count=len(values))
    array = np.asanyarray(values)
    if array.ndim != 1:
        raise DataError(f"the column '{name}' must have one dimension; it has {array.ndim}")
    return array


def _of_series(series: Any, pandas: Any) -> np.ndarray | _Coded:
    dtype = series.dtype
    if isinstance(dtype, np.dtype):
        return series.to_numpy()
    if isinstance(dtype, pandas.CategoricalDtype):
        return _Coded(series.cat.codes.to_numpy(), dtype.categories.to_numpy())
    if dtype.kind == "M":
        return pandas.to_datetime(series, utc=True).dt.tz_localize(None).to_numpy("datetime64[us]")
    if dtype.kind in "biuf" and hasattr(dtype, "numpy_dtype"):
        return np.ma.MaskedArray(series.to_numpy(dtype.numpy_dtype, na_value=0), series.isna())
    if isinstance(dtype, pandas.StringDtype):
        codes, values = series.factorize()
        return _Coded(codes, values.to_numpy(object))
    return series.to_numpy(object)


def _factorize(objects: np.ndarray) -> _Coded:
    pandas = sys.modules.get("pandas")
    if pandas is not None:
        return _Coded(*pandas.factorize(objects))
    places: dict[Any, int] = {}
    codes = [-1 if is_null(value) else places.setdefault(value, len(places)) for value in objects]
    return _Coded(np.array(codes, np.int64), np.fromiter(places, object, len(places)))


def as_text(value: Any) -> str:
    if isinstance(value, list | tuple | set | np.ndarray):
        return "|".join(map(as_text, value))
    if isinstance(value, bytes):
        return value.decode() if value.isascii() and value.decode().isprintable() else value.hex()
    if isinstance(value, datetime.date):
        return value.isoformat()
    return "" if is_null(value) else str(value)


def _as_numbers(objects: np.ndarray) -> np.ndarray | None:
    """Nothing unless all are numbers that one type holds exactly."""
    if len(objects) > 0 and all(isinstance(v, numbers.Integral | np.bool_) for v in objects):
        return objects.astype(np.int64) if all(abs(int(v)) < 2**63 for v in objects) else None
    if len(objects) > 0 and all(isinstance(value, numbers.Real) for value in objects):
        return objects.astype(np.float64)
    return None


def _validity(is_valid: np.ndarray) -> np.ndarray | None:
    return None if is_valid.all() else np.packbits(is_valid, bitorder="little")


def _bytes(array: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(array, array.dtype.newbyteorder("=")).view(np.uint8)


def _text_column(name: str, texts: list[str | None]) -> Any:
    encoded = [(text or "").encode() for text in texts]
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int64)
    validity = _validity(np.array([text is not None for text in texts], bool))
    buffers = [validity, _bytes(offsets), np.frombuffer(b"".join(encoded) + b"\0", np.uint8)]
    return _core.Column(name, "U", len(texts), buffers, [], [])


def _coded_column(name: str, coded: _Coded) -> Any:
    values = coded.values if coded.values.dtype.kind in "biufM" else _as_numbers(coded.values)
    if values is not None and len(values) > 0:
        return _column(name, np.ma.MaskedArray(values[coded.codes], coded.codes < 0))
    dictionary = _text_column("", [as_text(value) for value in coded.values])
    buffers = [_validity(coded.codes >= 0), _bytes(coded.codes)]
    return _core.Column(
        name, FORMATS[coded.codes.dtype.name], len(coded), buffers, [], [dictionary]
    )


def _column(name: str, values: np.ndarray | _Coded) -> Any:
    if isinstance(values, _Coded):
        return _coded_column(name, values)
    data = np.ma.getdata(values)
    is_valid = ~np.ma.getmaskarray(values) if np.ma.is_masked(values) else np.True_
    kind = data.dtype.kind
    if kind == "M":
        is_valid = is_valid & ~np.isnat(data)
        format_, data = "tsm:", data.astype("datetime64[ms]").view(np.int64)
    elif kind in "biuf":
        if data.dtype.name not in FORMATS:
            data = data.astype(np.int8 if kind == "b" else np.float64)
        format_ = FORMATS[data.dtype.name]
    else:
        objects = np.where(is_valid, data.astype(object), None)
        try:
            return _coded_column(name, _factorize(objects))
        except (TypeError, ValueError):  # Lists of labels cannot be hashed.
            return _text_column(name, [as_text(value) for value in objects])
    return _core.Column(name, format_, len(values), [_validity(is_valid), _bytes(data)], [], [])
