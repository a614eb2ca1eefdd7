"""The truncated SVD and top-k similarity, on their own."""

from typing import Any, Literal

import numpy as np

import sparserec._core as _core
from sparserec._calls import call, documented, whole_number
from sparserec._errors import ArgumentError, DataError
from sparserec._frames import choose_kind, make_frame
from sparserec._inputs import csr_arrays, inputs_of, is_sparse
from sparserec._reading import ids_of


@documented()
def svds(
    A: Any,
    k: int = 6,
    *,
    tol: float = 0,
    which: Literal["LM"] = "LM",
    return_singular_vectors: bool | Literal["u", "vh"] = True,
    solver: Literal["auto", "block", "spectra"] = "auto",
    center: bool = False,
    random_state: int | None = None,
    **options: Any,
) -> Any:
    """The k largest singular values of a matrix and their vectors, as SciPy's svds: u, s, vt.

    As there, s ascends. The vectors are computed in single precision.

    tol: the relative error allowed in each value. 0 takes 1e-6.
    center: subtract each column's mean first, as principal component analysis does.
    """
    if which != "LM":
        raise ArgumentError(f'which must be "LM", for the largest values; got {which!r}')
    if solver not in _core.SvdSolver.__members__:
        raise ArgumentError(f"solver must be auto, block or spectra; got {solver!r}")
    matrix = A if is_sparse(A) else np.asarray(A)
    width, offsets, indices, values = csr_arrays(matrix)
    if not values.any() and abs(matrix).sum() > 0:
        raise DataError("the matrix's values are too small for single precision. Scale them")
    unsigned = indices.view(np.uint32) if indices.dtype == np.int32 else indices.astype(np.uint32)
    with call({"seed": random_state} | options) as running:
        u, s, v = _core.svd(
            running,
            width,
            offsets.astype(np.uint64),
            unsigned,
            values,
            whole_number("k", k),
            tol or 1e-6,
            _core.SvdSolver[solver],
            bool(center),
        )
    dtype = np.float32 if matrix.dtype == np.float32 else np.float64
    s = s[::-1].astype(dtype)
    if not return_singular_vectors:
        return s
    u, v = (vectors.reshape(-1, len(s))[:, ::-1].astype(dtype) for vectors in (u, v))
    return (
        None if return_singular_vectors == "vh" else u,
        s,
        None if return_singular_vectors == "u" else v.T,
    )


@documented("reading")
def neighbors(
    data: Any,
    count: int = 10,
    *,
    similarity: str = "cosine",
    between: Literal["items", "users"] = "items",
    max_links: int | None = None,
    frame: str | None = None,
    **options: Any,
) -> Any:
    """Each item's or user's most similar others, straight from the data.

    A SciPy matrix gives a square CSR matrix, with a row of scores for each. Other data gives a
    frame: item or user, neighbor, rank, score.

    similarity: a measure's SPEC, such as "jaccard" or "pearson:shrinkage=50".
    max_links: a user with more items counts by a sample of this many. 0 takes all (default: only
        outliers are capped).
    """
    if between not in ("items", "users"):
        raise ArgumentError(f"between must be items or users; got {between!r}")
    max_links = None if max_links is None else whole_number("max_links", max_links, 0)
    kind = choose_kind(frame, data)
    inputs = inputs_of(data, options)
    with call(options, "reading") as running:
        ratings, (offsets, others, scores) = _core.neighbors(
            running, inputs, between == "users", similarity, whole_number("count", count), max_links
        )
    ids = ids_of(ratings)[between == "items"].values
    rows = np.repeat(np.arange(len(ids)), np.diff(offsets).astype(np.int64))
    if is_sparse(data) and frame is None:
        size = data.shape[between == "items"]
        return type(data.tocsr())((scores, (ids[rows], ids[others])), shape=(size, size))
    order = np.lexsort((-scores, rows))
    ranks = np.arange(1, len(rows) + 1) - offsets[rows].astype(np.int64)
    columns = {between[:-1]: ids[rows], "neighbor": ids[others[order]]}
    return make_frame(columns | {"rank": ranks, "score": scores[order]}, kind)
