"""Whatever holds the data, as a source for the library."""

import importlib.util
import os
import sys
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from typing import Any

import numpy as np

import sparserec._core as _core
from sparserec import _arrow
from sparserec._declarations import COLUMN_ROLES, options
from sparserec._errors import ArgumentError, DataError, MissingFileError, UnsupportedError
from sparserec._frames import library_of

# The columns of a table with no names, as of a file with no header.
_USUAL_NAMES = ("user", "item", "rating", "time")
_MATRIX_OPTIONS = {"feedback", "scale", "liked", "zero", "unrated", "returns", "ordered", "items"}


def is_path(data: Any) -> bool:
    return isinstance(data, str | os.PathLike)


def is_sparse(data: Any) -> bool:
    scipy = sys.modules.get("scipy.sparse")
    return scipy is not None and bool(scipy.issparse(data))


def is_table(data: Any) -> bool:
    """As against one column."""
    return hasattr(data, "columns") or hasattr(data, "read_next_batch") or is_sparse(data)


def require_file(path: Any, names: Sequence[str] = ()) -> None:
    """`names` are what else it may have meant."""
    if not os.path.lexists(path):
        near = "".join(
            f". Did you mean {n}?" for n in get_close_matches(os.fsdecode(path), names, 1)
        )
        raise MissingFileError(f"there is no file or folder '{os.fsdecode(path)}'{near}")


def _check_structure(matrix: Any) -> None:
    """SciPy's own routines trust a matrix's arrays, and would crash on wrong ones."""

    def is_within(indices: np.ndarray, bound: int) -> bool:
        return len(indices) == 0 or 0 <= indices.min() <= indices.max() < bound

    is_sound = True
    if matrix.format == "coo":
        is_sound = len(matrix.row) == len(matrix.col) == len(matrix.data)
        is_sound &= all(map(is_within, (matrix.row, matrix.col), matrix.shape))
    elif matrix.format in ("csr", "csc", "bsr"):
        shape = np.floor_divide(matrix.shape, getattr(matrix, "blocksize", 1))
        lines, width = shape[::-1] if matrix.format == "csc" else shape
        offsets = matrix.indptr
        is_sound = (
            len(offsets) == lines + 1
            and offsets[0] == 0
            and (offsets[:-1] <= offsets[1:]).all()
            and offsets[-1] <= min(len(matrix.indices), len(matrix.data))
            and is_within(matrix.indices[: offsets[-1]], width)
        )
    if not is_sound:
        raise DataError("the matrix is malformed: its indices do not fit its shape")


def csr_arrays(matrix: Any) -> tuple[int, np.ndarray, np.ndarray, np.ndarray]:
    """The width, offsets, indices and values. Entries in one place add, as they do in SciPy."""
    if matrix.ndim != 2 or matrix.dtype.kind not in "biuf" or max(matrix.shape) >= 2**31:
        raise DataError("a matrix must hold real numbers, in two dimensions that are below 2³¹")
    if not is_sparse(matrix):
        dense = np.asarray(matrix)
        rows, columns = np.nonzero(dense)
        offsets = np.searchsorted(rows, np.arange(len(dense) + 1))
        values = dense[rows, columns].astype(np.float32)
        return dense.shape[1], offsets, columns.astype(np.int32), values
    _check_structure(matrix)
    csr = matrix.tocsr()
    csr = type(csr)((csr.data.astype(np.float32, copy=False), csr.indices, csr.indptr), csr.shape)
    if not csr.has_canonical_format:
        csr = csr.copy()
        csr.sum_duplicates()
    return csr.shape[1], *map(np.ascontiguousarray, (csr.indptr, csr.indices, csr.data))


def _named(columns: Sequence[Any]) -> Any:
    if not 2 <= len(columns) <= len(_USUAL_NAMES):
        raise DataError(
            f"columns with no names must be the {', '.join(_USUAL_NAMES)}, or the first two or "
            f'three of those; got {len(columns)}. For a users × items matrix, give layout="sheet"'
        )
    return _arrow.table(zip(_USUAL_NAMES, columns, strict=False))


def _entries_of(matrix: Any) -> Any:
    _, offsets, items, values = csr_arrays(matrix)
    users = np.repeat(np.arange(matrix.shape[0]), np.diff(offsets))
    return _named([users, items.astype(np.int64), values])


def _of_pandas(frame: Any) -> Any:
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    names = list(frame.columns)
    if names == list(range(len(names))) and 2 <= len(names) <= len(_USUAL_NAMES):
        return _named([values for _, values in frame.items()])
    return _arrow.table((str(name), values) for name, values in frame.items())


def _of_rows(rows: np.ndarray) -> Any:
    columns = list(rows.T)
    # One array holds ids and ratings alike as reals.
    for c, ids in enumerate(columns[:2]):
        if ids.dtype.kind == "f" and (np.abs(ids) < 2**53).all() and (ids == ids.round()).all():
            columns[c] = ids.astype(np.int64)
    return _named(columns)


def as_table(data: Any) -> Any:
    """Something that has __arrow_c_stream__."""
    if library_of(data) == "pandas" and hasattr(data, "columns"):
        return _of_pandas(data)
    if library_of(data) == "polars" and hasattr(data, "collect"):
        return data.collect()
    if hasattr(data, "__arrow_c_stream__") and library_of(data) != "pandas":
        return data
    if is_sparse(data):
        return _entries_of(data)
    if isinstance(data, Mapping):
        return _arrow.table((str(name), values) for name, values in data.items())
    if isinstance(data, np.ndarray) and data.dtype.names:
        return _arrow.table((name, data[name]) for name in data.dtype.names)
    if isinstance(data, np.ndarray) and data.ndim == 2:
        return _of_rows(np.asarray(data))
    if isinstance(data, tuple) and not any(isinstance(column, tuple) for column in data):
        return _named(data)
    if isinstance(data, list | tuple) and all(isinstance(row, list | tuple) for row in data):
        if len(set(map(len, data))) > 1:
            raise DataError("the rows differ in length")
        return _named(list(zip(*data, strict=True)) or [[], []])
    raise TypeError(
        f"data must be a frame, a SciPy matrix, arrays or a path; got {type(data).__name__}"
    )


def _is_parquet(path: Any) -> bool:
    return os.fsdecode(path).lower().rstrip("/").endswith(".parquet")


def _parquet_table(paths: Sequence[Any]) -> Any:
    for path in paths:
        require_file(path)
    names = [os.fsdecode(path) for path in paths]
    if importlib.util.find_spec("pyarrow"):
        from pyarrow.parquet import read_table

        return read_table(names if len(names) > 1 else names[0])
    if importlib.util.find_spec("polars"):
        from polars import read_parquet

        return read_parquet(names)
    raise UnsupportedError(f"reading {names[0]} takes PyArrow or Polars: pip install pyarrow")


def source_of(data: Any) -> Any:
    paths = [data] if is_path(data) else data
    if not (isinstance(paths, list | tuple) and paths and all(map(is_path, paths))):
        return _core.Source.of_table(as_table(data))
    if all(map(_is_parquet, paths)):
        return _core.Source.of_table(_parquet_table(paths))
    sets = [name for name, *_ in _core.datasets()]
    for path in paths:
        if path not in ("-", *sets):
            require_file(path, sets)
    return _core.Source.of_names(paths)


def side_source(data: Any) -> Any:
    """Of a table that is read beside another. A connection of DuckDB streams one at a time."""
    return source_of(data.fetchnumpy() if library_of(data) == "duckdb" else data)


def _of_sheet(frame: Any) -> dict[str, Any]:
    cells = frame.to_numpy(float, na_value=np.nan)
    rows, columns = np.nonzero(~np.isnan(cells))
    return {
        "user": frame.index[rows],
        "item": frame.columns[columns],
        "rating": cells[rows, columns],
    }


def _matrix_source(data: Any, is_kept: bool) -> Any:
    width, *arrays = csr_arrays(data)
    return _core.Source.of_matrix(width, *(array.copy() if is_kept else array for array in arrays))


def inputs_of(data: Any, keywords: dict[str, Any], is_kept: bool = False) -> Any:
    """Takes the tables out of the keywords. A matrix is borrowed, unless it outlasts the call."""

    def table_for(name: str) -> Any:
        value = keywords.get(name)
        if value is None or (is_path(value) and not _is_parquet(value)):
            return None
        return side_source(keywords.pop(name))

    has_test = keywords.get("test") is not None
    beside = table_for("test"), table_for("items")
    is_matrix = is_sparse(data)
    if keywords.get("layout") == "sheet" and library_of(data) == "pandas":
        data, keywords["layout"] = _of_sheet(data), None
    elif keywords.get("layout") == "sheet" and isinstance(data, np.ndarray):
        data, keywords["layout"], is_matrix = np.where(data == data, data, 0), None, True
    if not is_matrix:
        return _core.Inputs(source_of(data), *beside)
    for name in {*options("reading"), *COLUMN_ROLES} - _MATRIX_OPTIONS:
        if keywords.get(name) is not None:
            raise ArgumentError(f"{name} is for tables and files, and not for a matrix")
    source = source_of(_entries_of(data)) if has_test else _matrix_source(data, is_kept)
    return _core.Inputs(source, *beside)
