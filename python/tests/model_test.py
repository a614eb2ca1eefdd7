"""A model answers in Python as it does in the tool."""

import datetime
import gc
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import sparserec as sr


@pytest.fixture
def model(ratings):
    items = pd.DataFrame({"item": range(1, 121)})
    items = items.assign(
        title="Film " + items.item.astype(str),
        genres=[["Horror", "Crime"] if i % 3 else ["Drama"] for i in items.item],
        brand=items.item % 7,
    )
    fitted = sr.fit(ratings.groupby("user").head(60), "ials", rank=8, liked=2, items=items)
    fitted.save("model.srec")
    return fitted


def assert_same(frame, rows):
    for name in rows[0].keys() & set(frame.columns):
        if name == "score":
            assert frame.score.tolist() == [np.float32(row["score"]) for row in rows]
        elif rows[0][name] is not None:
            assert frame[name].astype(str).tolist() == [str(row[name]) for row in rows]


def test_lists_are_the_tools(model, tool):
    assert_same(model.recommend(titles=True), tool("recommend", "model.srec", "--all"))
    Path("sold-out.txt").write_text("3\n4\n")
    flags = ["--exclude=sold-out.txt", "--where=genres=Crime", "--max-per=brand=1", "--count=5"]
    expected = tool("recommend", "model.srec", "--user=9", "--user=2", *flags)
    rules = {"where": {"genres": "Crime"}, "max_per": {"brand": 1}}
    for sold_out in (
        [3, 4],
        {"3", "4"},
        pd.Series([3.0, 4.0]),
        "sold-out.txt",
        pd.DataFrame({"x": [3, 4]}),
    ):
        assert_same(model.recommend([9, 2], 5, exclude=sold_out, **rules), expected)
    shelf = model.compile(exclude=np.array([3, 4]), **rules)
    lists = model.recommend(np.array([9, 2]), 5, filter=shelf)
    assert list(lists.columns) == ["user", "item", "rank", "score", "fallback"]
    assert lists["rank"].tolist() == [1, 2, 3, 4, 5] * 2
    assert_same(lists, expected)
    assert_same(
        model.similar(count=5, filter=shelf), tool("similar", "model.srec", "--all", *flags)
    )
    assert model.similar("film 7").equals(model.similar(model.find_item("Film 7")))


def test_a_history_in_any_form(model, tool):
    Path("history.txt").write_text("7,5\n8,1\n9,5\n")
    expected = tool("recommend", "model.srec", "--history=history.txt")
    day = datetime.datetime(2030, 1, 1)
    for history in (
        {7: 5, 8: 1, 9: None},
        [7, (8, 1), "9"],
        [(8, 1, day), (7, 5, np.datetime64(day)), (9, 5, day.date()), (8, 5, 0)],
        pd.DataFrame({"movieId": [7.0, 8.0, 9.0], "stars": [5, 1, 5]}),
        pd.DataFrame({"title": ["Film 7", "Film 8", "Film 9"], "rating": [5, 1, 5]}),
        {"item": [7, 8, 9], "rating": [5, 1, 5]},
        pd.Series({7: 5, 8: 1, 9: np.nan}, name="rating"),
        Path("history.txt"),
    ):
        assert_same(model.recommend(history=history), expected)
    assert_same(
        model.recommend(5, history=Path("history.txt")),
        tool("recommend", "model.srec", "--user=5", "--history=history.txt"),
    )


def test_what_could_be_read_in_two_ways_is_refused(model):
    for request in (
        {"history": pd.Series({5: 4, 9: 1})},
        {"history": [[5, 4], [9, 1]]},
        {"exclude": model.items > 5},
        {"exclude": [(1, 5)]},
    ):
        with pytest.raises(sr.DataError):
            model.recommend(1, **request)


def test_many_histories_and_lists_for_each_user(model):
    today = pd.DataFrame({"user": [900, 901, 900], "item": [1, 2, 3]})
    lists = model.recommend(history=today, count=2)
    assert lists.user.tolist() == [900, 900, 901, 901]
    assert lists.equals(model.recommend(history={900: [1, 3], 901: [2]}, count=2))
    first = lists[:1][["user", "item"]]
    for shown in (first, dict(first), first.groupby("user").item.apply(list), {900: first.item}):
        others = model.recommend(history=today, count=1, exclude=shown)
        assert others.item.tolist() == [lists.item[1], lists.item[2]]


def test_strangers_and_unknown_items_give_warnings(model):
    with pytest.warns(sr.Notice, match="1 of 2 users.*unknown"):
        lists = model.recommend([1, "guest"], 1)
    assert (lists.user.tolist(), lists.fallback.tolist()) == ([1, "guest"], [False, True])
    with pytest.warns(sr.Notice) as caught:
        model.recommend(history=[1, 999])
    assert "'999'" in str(caught[0].message)
    with pytest.raises(FileNotFoundError):
        model.recommend(1, exclude="sold-out.txt")


def test_arrays_hold_the_same_lists(model):
    lists = model.recommend()
    items, scores, fallbacks = model.recommend_arrays()
    assert items.shape == (200, 10)
    assert (items.ravel() == lists.item).all() and (scores.ravel() == lists.score).all()
    assert not fallbacks.any()
    for options in ({}, {"threads": 1}):
        assert (model.recommend_arrays(3, **options).items == items[2]).all()
    few = model.compile(only=items[2, :2])
    assert model.recommend_arrays(3, filter=few).items.tolist() == items[2, :2].tolist()
    assert model.recommend_arrays([3], 3, filter=few).items.tolist() == [[*items[2, :2], -1]]


def test_explanations_add_up(ratings):
    terms = sr.fit(ratings).explain([1, 2], 3)
    sums = terms.groupby(["user", "item"]).agg({"contribution": "sum", "score": "first"})
    assert np.allclose(sums.contribution, sums.score, atol=1e-4)
    assert terms.reason.notna().all()
    assert set(terms[terms.user == 1].because.dropna()) <= set(ratings[ratings.user == 1].item)
    with pytest.raises(sr.UnsupportedError, match="cannot explain"):
        sr.fit(ratings, "nmf").explain(1)


def test_predictions_are_the_tools_in_the_order_asked(ratings, tool):
    model = sr.fit(ratings, model="als", rank=4)
    model.save("als.srec")
    pairs = ratings[["user", "item"]].sample(50, random_state=1)
    pairs.to_csv("pairs.csv", index=False)
    expected = tool("predict", "als.srec", "pairs.csv")
    for asked in ([pairs], [pairs.to_numpy()], [pairs.user, pairs.item], ["pairs.csv"]):
        assert_same(model.predict(*asked), expected)
    with pytest.warns(sr.Notice, match="fallbacks"):
        assert model.predict(1, [2, 999]).fallback.tolist() == [False, True]


def test_factors_are_views_that_give_the_scores_and_outlive_the_model(ratings):
    model = sr.fit(ratings, "ials", rank=5)
    users, items, best = model.user_factors, model.item_factors, model.recommend(1, 1)
    assert np.shares_memory(items, model.learnt()["item.factors"]) and not items.flags.writeable
    place = model.items.tolist().index(best.item[0])
    del model
    gc.collect()
    assert items.shape == (120, 5)
    assert users[0] @ items[place] == pytest.approx(best.score[0], rel=1e-5)
    assert not hasattr(sr.fit(ratings, "rp3beta"), "item_factors")


@pytest.mark.filterwarnings("ignore::sparserec.Notice")
@pytest.mark.parametrize("name", sr.models.NAMES)
def test_every_model_fits_and_pickles(name, ratings):
    items = {"item": range(1, 121), "genres": ["a", "b", "c"] * 40}
    model = sr.fit(ratings, name, items=items)
    assert pickle.loads(pickle.dumps(model)).recommend([1, 2]).equals(model.recommend([1, 2]))


def test_saving_guards_other_files(model):
    Path("notes.txt").write_text("mine")
    with pytest.raises(sr.Error, match="force"):
        model.save("notes.txt")
    model.save("notes.txt", force=True, histories=False)
    bare = sr.load("notes.txt", mmap=True)
    assert len(bare.users) == 0
    assert bare.recommend(history=[1]).item.equals(model.recommend(history=[1]).item)
