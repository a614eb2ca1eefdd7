"""Data in any form gives the file's result or a clear error, and comes back in its own types."""

import gc
import pickle
import subprocess
import sys
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.sparse as sp

import sparserec as sr

SPEC = "pure-svd:rank=4"


def saved(data, spec=SPEC, **options):
    sr.fit(data, spec, **options).save("python.srec")
    return Path("python.srec").read_bytes()


def matrix_of(ratings):
    return sp.csr_matrix((ratings.rating, (ratings.user - 1, ratings.item - 1)))


FORMS = {
    "pandas": lambda frame: frame,
    "polars": pl.from_pandas,
    "lazy polars": lambda frame: pl.from_pandas(frame).lazy(),
    "pyarrow": pa.table,
    "reader": lambda frame: pa.table(frame).to_reader(100),
    "duckdb": duckdb.from_df,
    "dict": lambda frame: {name: column.to_numpy() for name, column in frame.items()},
    "columns": lambda frame: tuple(column.to_numpy() for _, column in frame.items()),
    "records": lambda frame: frame.to_records(index=False),
    "rows": lambda frame: list(frame.itertuples(index=False, name=None)),
    "array": lambda frame: frame.assign(time=frame.time.astype(int)).to_numpy(),
    "shuffled": lambda frame: frame.sample(frac=1, random_state=1)[frame.columns[::-1]],
    "unnamed": lambda frame: frame.set_axis(range(4), axis=1),
    "index": lambda frame: frame.set_index(["user", "item"]),
    "categories": lambda frame: frame.astype({"user": "category", "item": "category"}),
    "nullable": lambda frame: frame.astype({"user": "Int64", "rating": "Float64"}),
    "arrow types": lambda frame: pa.table(frame).to_pandas(types_mapper=pd.ArrowDtype),
    "objects": lambda frame: frame.astype(object),
    "big-endian": lambda frame: dict(frame) | {"user": frame.user.to_numpy().astype(">i8")},
    "zone": lambda f: f.assign(time=f.time.dt.tz_localize("UTC").dt.tz_convert("Asia/Kolkata")),
    "other columns": lambda frame: frame.assign(tags=[["a", 1]] * len(frame), note=None, ok=True),
    "parquet": lambda frame: frame.to_parquet("ratings.parquet") or "ratings.parquet",
    "gzip": lambda frame: frame.to_csv("r.csv.gz", index=False) or Path("r.csv.gz"),
    "zip": lambda frame: frame.to_csv("r.csv.zip", index=False) or "r.csv.zip",
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_tools_bytes(form, ratings, tool):
    ratings.to_csv("ratings.csv", index=False)
    tool("train", "ratings.csv", "--model", SPEC, "--output=tool.srec")
    assert saved(FORMS[form](ratings)) == Path("tool.srec").read_bytes()


@pytest.mark.parametrize(
    ("form", "kind"),
    [
        ("polars", pl.DataFrame),
        ("pyarrow", pa.Table),
        ("duckdb", duckdb.DuckDBPyRelation),
        ("dict", pd.DataFrame),
    ],
)
def test_lists_come_in_the_kind_of_frame_that_went_in(form, kind, ratings):
    named = ratings.assign(item="é" + ratings.item.astype(str))
    expected = sr.fit(named, SPEC).explain([3, 4])
    model = pickle.loads(pickle.dumps(sr.fit(FORMS[form](named), SPEC)))
    lists = model.explain([3, 4])
    assert isinstance(lists, kind)
    assert pa.table(lists).to_pylist() == pa.table(expected).to_pylist()


@pytest.mark.parametrize("dtype", ["int16", "uint64", "float32", "float64", "str"])
def test_ids_keep_their_type_through_a_file(dtype, ratings):
    frame = ratings.astype({"user": dtype, "item": dtype})
    sr.fit(frame, SPEC).save("model.srec")
    lists = sr.load("model.srec").recommend([5, 6.0, frame.user.iloc[-1]], count=2)
    assert lists.user.dtype == lists.item.dtype == frame.user.dtype
    assert not lists.fallback.any()
    assert len(lists.merge(frame, on=["user", "item"])) == 0
    assert lists.item.isin(frame.item).all()


def test_ids_of_mixed_types_are_the_text_that_a_file_would_hold(ratings):
    mixed = ratings.assign(item=[i if i % 2 else f"0{i}" for i in ratings.item])
    mixed.to_csv("mixed.csv", index=False)
    assert saved(mixed) == saved("mixed.csv")
    assert {"1", "02"} < set(sr.fit(mixed, SPEC).items)


def test_huge_ids_stay_exact(ratings):
    huge = ratings.assign(user=ratings.user.astype("uint64") + np.uint64(2**63))
    assert sr.fit(huge, SPEC).recommend(2**63 + 1, 1).user.tolist() == [2**63 + 1]
    with pytest.raises(sr.DataError, match="too large"):
        sr.fit(huge.astype({"user": float}), SPEC)


@pytest.mark.parametrize("dtype", ["float64", "Int64", "string", "category", "object"])
def test_rows_with_no_user_are_left_out_with_a_warning(dtype, ratings):
    frame = ratings.astype({"user": dtype})
    frame.loc[:9, "user"] = None
    with pytest.warns(sr.Notice, match="guests.*10") as caught:
        model = sr.fit(frame, SPEC)
    assert caught[0].filename == __file__
    assert (model.item_factors == sr.fit(ratings[10:], SPEC).item_factors).all()


def test_bad_data_is_refused_by_cause(ratings):
    for data, words in [
        (ratings[:0], "no rat"),
        (pd.DataFrame(), "the table"),
        (ratings.assign(rating=ratings.rating.where(ratings.index != 7)), "row 8.*missing="),
        (ratings.assign(time=ratings.time.where(ratings.index != 7)), "row 8"),
        ({"user": [1, 2], "item": [1]}, "differ in length"),
        (np.ones((30, 30)), 'layout="sheet"'),
        (sp.csr_matrix((3, 3)), "no rat"),
        (sp.csr_matrix([[1, np.inf]]), "not finite"),
        (sp.csr_matrix([[1j]]), "real numbers"),
    ]:
        with pytest.raises(sr.DataError, match=words):
            sr.fit(data, SPEC)
    with pytest.raises(TypeError, match="Series"):
        sr.fit(ratings.user)
    with pytest.raises(FileNotFoundError):
        sr.fit("absent.csv")


def test_columns_are_named_by_keyword_and_the_model_remembers(ratings):
    german = ratings.set_axis(["kunde", "ware", "note", "wann"], axis=1)
    sr.fit(german, "als", user="kunde", item="ware", rating="note", time="wann").save("m.srec")
    model, plain = sr.load("m.srec"), sr.fit(ratings, "als")
    assert model.predict(german[:50]).equals(plain.predict(ratings[:50]))
    german[:50].to_csv("german.csv", index=False)
    german[50:60].to_csv("more.csv", index=False)
    assert model.predict(["german.csv", "more.csv"]).equals(plain.predict(ratings[:60]))
    today = model.recommend([1, 2], history=Path("german.csv"))
    assert today.equals(plain.recommend([1, 2], history=ratings[:50]))
    titles = {"nr": range(1, 121), "ware": range(120, 0, -1), "title": list(map(str, range(120)))}
    assert sr.fit(german, SPEC, columns="kunde,ware,note,wann", items=titles).titles[0] == "119"
    assert model.recommend(history=german[:5]).equals(plain.recommend(history=ratings[:5]))


def test_any_matrix_is_its_canonical_csr(ratings):
    matrix = matrix_of(ratings)
    entries = matrix.tocoo()
    halves = np.repeat(matrix.data / 2, 2), np.repeat(matrix.indices, 2), 2 * matrix.indptr
    order = np.lexsort((-entries.col, entries.row))
    unsorted = matrix.data[order], matrix.indices[order], matrix.indptr
    expected = saved(matrix)
    for other in (
        entries,
        matrix.tocsc().astype(np.int8),
        sp.csr_array(halves),
        sp.csr_matrix(unsorted),
    ):
        assert saved(other) == expected
    assert saved(matrix.toarray(), layout="sheet") == expected
    assert (unsorted[1] == matrix.indices[order]).all()


def test_a_matrix_keeps_its_empty_columns_beside_a_table_of_items(ratings):
    matrix = sp.hstack([sp.csr_matrix((200, 2)), matrix_of(ratings)])
    items = {"item": range(122), "title": [f"Film {n}" for n in range(122)]}
    model = sr.fit(matrix, SPEC, items=items)
    assert model.titles.tolist() == items["title"]
    assert (model.item_factors == sr.fit(matrix, SPEC).item_factors).all()


def test_a_pivot_table_and_two_relations_of_one_connection(ratings):
    plain = ratings.drop(columns="time")
    assert saved(
        plain.pivot(index="user", columns="item", values="rating"), layout="sheet"
    ) == saved(plain)
    items = duckdb.sql("select range + 1 as item, 'Film ' || range as title from range(120)")
    assert sr.fit(duckdb.from_df(plain), SPEC, items=items).titles[3] == "Film 3"


@pytest.mark.parametrize("split", ["holdout", "last", "time"])
def test_the_parts_of_a_split_keep_the_types_of_the_ids(split, ratings):
    frame = ratings.astype({"user": str, "item": "int16"})
    for part in sr.split(frame, split)[0]:
        assert (part.user.dtype, part.item.dtype) == (frame.user.dtype, "int16")


@pytest.mark.parametrize(
    ("form", "array"), [("csr", "indptr"), ("csr", "indices"), ("csc", "indices"), ("coo", "row")]
)
@pytest.mark.parametrize("value", [-5, 10**9])
def test_a_malformed_matrix_is_an_error(form, array, value, ratings):
    matrix = matrix_of(ratings).asformat(form)
    getattr(matrix, array)[3] = value
    for use in (sr.fit, sr.svds, sr.neighbors):
        with pytest.raises(sr.DataError):
            use(matrix)


@pytest.mark.parametrize("spec", ["user-knn", "graph-svd:stored=0", "auto"])
def test_a_model_outlives_the_matrix_that_it_borrowed(spec, ratings):
    matrix = matrix_of(ratings)
    model = sr.fit(matrix, spec)
    before = model.recommend_arrays()
    matrix.indices[:], matrix.data[:] = 2**30, np.nan
    del matrix
    gc.collect()
    np.testing.assert_equal(tuple(model.recommend_arrays()), tuple(before))


@pytest.mark.parametrize(
    ("absent", "program"),
    [
        (
            ["pyarrow"],
            "import pandas as pd; frame = pd.DataFrame(columns)\n"
            "assert sr.fit(frame, 'ease').recommend('cy', 1).item[0] == 'tea'",
        ),
        (
            ["pyarrow", "pandas", "scipy", "polars"],
            "assert sr.fit(columns, 'ease').recommend('cy', 1)['item'][0] == 'tea'",
        ),
        (
            ["pyarrow", "pandas"],
            "import polars as pl; frame = pl.DataFrame(columns)\n"
            "assert sr.fit(frame, 'ease').recommend('cy', 1)['item'][0] == 'tea'",
        ),
    ],
)
def test_only_numpy_is_needed(absent, program):
    start = (
        f"import sys; sys.modules.update(dict.fromkeys({absent})); import sparserec as sr\n"
        "columns = {'user': ['al', 'al', None, 'cy'], 'item': 'jam tea egg jam'.split()}\n"
    )
    subprocess.run([sys.executable, "-c", start + program], check=True)
