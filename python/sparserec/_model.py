"""A fitted model."""

import json
import os
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import sparserec._core as _core
from sparserec._calls import call, documented, whole_number
from sparserec._errors import ArgumentError, UnsupportedError
from sparserec._frames import Frame, choose_kind, make_frame
from sparserec._ids import NO_INDEX, SINGLE_ID, Ids, listed
from sparserec._inputs import require_file, source_of
from sparserec._requests import Requests, rules_of


class Filter:
    """What `Model.compile` returns. It belongs to that model, and threads may share it."""

    def __init__(self, core: Any) -> None:
        self._core = core


_NO_FILTER = Filter(_core.ItemFilter())


class Lists(NamedTuple):
    """Lists as arrays, best first."""

    items: np.ndarray
    scores: np.ndarray
    fallbacks: np.ndarray


class Validation(NamedTuple):
    """How `auto` did on a part of its data that it was not fitted on, beside two common lists."""

    metric: str
    users: int
    value: float
    popular: float
    trending: float | None


class Model:
    """What `fit` and `load` return. It never changes, and threads may share it."""

    def __init__(self, core: Any, notes: Mapping[str, Any] | None = None, frame: str | None = None):
        """`notes` has the types of the ids and the names of the columns, where they are unusual."""
        notes = json.loads(core.attribute("python") or "{}") if notes is None else notes
        self._core = core
        self._users = Ids(core.users, notes.get("user_type"))
        self._items = Ids(core.items, notes.get("item_type"))
        self._roles: dict[str, str] = notes.get("roles") or {}
        self._requests = Requests(self._users, self._items, self._roles)
        self._frame = frame

    @property
    def spec(self) -> str:
        """The model's name, with every parameter as it was used."""
        return str(self._core.spec)

    @property
    def users(self) -> np.ndarray:
        """Their ids, in the order of the rows of `user_factors`."""
        return self._users.values

    @property
    def items(self) -> np.ndarray:
        """Their ids, in the order of `titles` and of the rows of `item_factors`."""
        return self._items.values

    @cached_property
    def titles(self) -> np.ndarray | None:
        """One for each item, if the data had any."""
        return np.array(self._core.titles.all(), object) if len(self._core.titles) else None

    @property
    def predicts_ratings(self) -> bool:
        return bool(self._core.predicts_ratings)

    @property
    def validation(self) -> Validation | None:
        """Only `auto` has one."""
        return Validation(*self._core.validation) if self._core.validation else None

    def find_item(self, title: str) -> Any:
        """The id of the one item with this title. Case, accents and the year do not count."""
        return self.items[_core.find_item(self._core, title)]

    def compile(
        self, *, only: Any = None, exclude: Any = None, where: Any = None, max_per: Any = None
    ) -> Filter:
        """Prepare the filters of `recommend` once, to give as `filter` in many calls."""
        lists = map(self._requests.item_lists, (only, exclude))
        with call({}) as running:
            rules = rules_of(where), rules_of(max_per)
            return Filter(_core.compile(self._core, running, self._roles, *lists, *rules))

    @documented()
    def recommend(
        self,
        users: Any = None,
        count: int = 10,
        *,
        history: Any = None,
        only: Any = None,
        exclude: Any = None,
        where: Any = None,
        max_per: Any = None,
        filter: Filter | None = None,
        keep_seen: bool = False,
        explain: bool = False,
        titles: bool = False,
        frame: str | None = None,
        **options: Any,
    ) -> Frame:
        """The best items for some users, as a frame: user, item, rank, score, fallback.

        users: one id or several. With neither this nor `history`, every user.
        history: what a new user has done, oldest first: ids, a dict of ratings, tuples of
            (item, rating, time), or a frame. Several users' histories are a dict by user, or a
            frame with a column of users. With `users`, it follows their stored events.
        only, exclude: the items that may or may not be listed: ids, a dict of ids by user, a
            frame or a path.
        where: the labels that items must have, as in {"genres": ["Horror", "Crime"]} or
            "brand!=Acme".
        max_per: the most items that may share a label, as in {"brand": 2}.
        filter: what `compile` has returned.
        keep_seen: list the items of the history too.
        explain: give a row to each term of a score, with contribution, because and reason.
        titles: add a column of titles.
        frame: "pandas", "polars", "pyarrow", "duckdb", or "numpy" for a dict of arrays.
        """
        if users is None and history is None:
            self._require_users()
        with call(options) as running:
            found = _core.recommend(
                self._core,
                running,
                self._roles,
                None if users is None else self._users.texts(users),
                self._requests.histories(history),
                self._requests.item_lists(only),
                self._requests.item_lists(exclude),
                self._filter(filter, where=where, max_per=max_per),
                whole_number("count", count),
                bool(keep_seen),
                bool(explain),
            )
        columns = self._list_columns(found, "user", self._users, "item", self._items, titles)
        columns["fallback"] = found["fallback"].view(bool)
        if explain:
            columns["contribution"] = found["contribution"]
            columns["because"] = self._items.take(*found["because"])
            columns["reason"] = np.array([label or None for label in found["reason"]], object)
        return make_frame(columns, choose_kind(frame) or self._frame)

    def explain(self, users: Any = None, count: int = 10, **options: Any) -> Frame:
        """`recommend` with explain=True. An item's contributions add up to its score."""
        return self.recommend(users, count, explain=True, **options)

    def recommend_arrays(
        self,
        users: Any = None,
        count: int = 10,
        *,
        filter: Filter | None = None,
        keep_seen: bool = False,
        **options: Any,
    ) -> Lists:
        """The same lists as arrays, which is the quickest way. It gives no notices.

        For one user each array is as long as the list. For several, or by default for all, each is
        users × count, and a short list ends in scores of NaN, whose items mean nothing.
        """
        if not 0 < count <= len(self.items):
            count = min(whole_number("count", count), len(self.items))
        compiled = (filter or _NO_FILTER)._core
        if isinstance(users, SINGLE_ID) and not options:
            indices = np.empty(count, np.uint32)
            scores = np.empty(count, np.float32)
            fallbacks = np.empty(count, bool)
            size = _core.fill_list(
                self._core,
                self._users.text(users),
                compiled,
                bool(keep_seen),
                indices,
                scores,
                fallbacks,
            )
            if size < count:
                indices, scores, fallbacks = indices[:size], scores[:size], fallbacks[:size]
            return Lists(self._items.values.take(indices), scores, fallbacks)

        if users is None:
            self._require_users()
            asked = np.arange(len(self._users.core), dtype=np.uint32)
        else:
            asked = self._users.indices(users)
        with call(options) as running:
            indices, scores, fallbacks = _core.recommend_arrays(
                self._core, running, asked, compiled, count, bool(keep_seen)
            )
        items = np.ma.filled(self._items.take(indices), np.array(-1).astype(self.items.dtype))
        shape = (-1,) if isinstance(users, SINGLE_ID) else (-1, count)
        kept = indices != NO_INDEX if isinstance(users, SINGLE_ID) else slice(None)
        return Lists(*(a[kept].reshape(shape) for a in (items, scores, fallbacks.view(bool))))

    @documented("reading")
    def predict(
        self, pairs: Any, items: Any = None, *, frame: str | None = None, **options: Any
    ) -> Frame:
        """A frame of user, item, score and fallback, in the order of the pairs.

        Give a table with users and items, or the users and then the items. One user or item
        stands for a whole column. A model that only ranks gives the scores of its lists.
        """
        kind = choose_kind(frame, pairs if items is None else None) or self._frame
        if items is not None:
            users, others = listed(pairs), listed(items)
            pairs = {
                "user": users * len(others) if isinstance(pairs, SINGLE_ID) else users,
                "item": others * len(users) if isinstance(items, SINGLE_ID) else others,
            }
        with call(options, "reading") as running:
            users, items, scores, fallbacks = _core.predict(
                self._core, running, self._roles, source_of(pairs)
            )
        ids = {"user": self._users.take(*users), "item": self._items.take(*items)}
        return make_frame(ids | {"score": scores, "fallback": fallbacks.view(bool)}, kind)

    @documented()
    def similar(
        self,
        items: Any = None,
        count: int = 10,
        *,
        only: Any = None,
        exclude: Any = None,
        where: Any = None,
        max_per: Any = None,
        filter: Filter | None = None,
        min_users: int | None = None,
        titles: bool = False,
        frame: str | None = None,
        **options: Any,
    ) -> Frame:
        """The items most like some, or like each of all, as a frame: item, neighbor, rank, score.

        items: ids or titles.
        min_users: the users that a neighbour must have (default: 5, or fewer on small data).
        The other keywords are those of `recommend`.
        """
        with call(options) as running:
            found = _core.similar_items(
                self._core,
                running,
                None if items is None else self._items.texts(items),
                self._filter(filter, only=only, exclude=exclude, where=where, max_per=max_per),
                whole_number("count", count),
                None if min_users is None else whole_number("min_users", min_users, 0),
            )
        columns = self._list_columns(found, "item", self._items, "neighbor", self._items, titles)
        return make_frame(columns, choose_kind(frame) or self._frame)

    def similar_users(self, users: Any, count: int = 10, *, frame: str | None = None) -> Frame:
        """The users most like some, as a frame: user, neighbor, rank, score."""
        with call({}) as running:
            asked = self._users.texts(users)
            found = _core.similar_users(self._core, running, asked, whole_number("count", count))
        columns = self._list_columns(found, "user", self._users, "neighbor", self._users, False)
        return make_frame(columns, choose_kind(frame) or self._frame)

    def learnt(self, neighbors: int = 100) -> dict[str, Any]:
        """All that the model has learnt, by name.

        Factors and biases are read-only views, with a row for each user or item. Weights between
        items are the indptr, indices and data of a CSR matrix; of a dense table, each item's
        `neighbors` largest.
        """
        with call({}) as running:
            return dict(self._core.learnt(running, whole_number("neighbors", neighbors, 0)))

    @cached_property
    def user_factors(self) -> np.ndarray:
        """A read-only view, users × rank. Of `auto` or `blend`, from its first part with any."""
        return self._factors("user.factors")

    @cached_property
    def item_factors(self) -> np.ndarray:
        """The same, items × rank."""
        return self._factors("item.factors")

    @documented("writing")
    def save(self, path: str | os.PathLike[str], *, histories: bool = True, **options: Any) -> None:
        """Write the file that `load` and the tool open.

        It holds every user's id and history, unless `histories` is false.
        """
        with call(options, "writing") as running:
            self._core.save(running, path, bool(histories), self._attributes())

    @documented("writing")
    def export(self, folder: str | os.PathLike[str], **options: Any) -> list[Path]:
        """Write what the model has learnt as CSV files, and return their paths."""
        with call(options, "writing") as running:
            return list(self._core.export(running, folder))

    def __repr__(self) -> str:
        name = self.spec.partition(":")[0]
        sizes = f"{len(self._users.core):,} users and {len(self._items.core):,} items"
        return f"<sparserec.Model {name}, of {sizes}: {self._core.interpretation}>"

    def __reduce__(self) -> tuple[Any, ...]:
        with call({"progress": False}) as running:
            return _unpickle, (self._core.to_bytes(running, self._attributes()), self._frame)

    def _require_users(self) -> None:
        if len(self._users.core) == 0:
            raise UnsupportedError("this model was saved without its users. Give a history")

    def _attributes(self) -> dict[str, str]:
        notes = {
            "user_type": self._users.unusual_type,
            "item_type": self._items.unusual_type,
            "roles": self._roles,
        }
        return {"python": json.dumps(notes)} if any(notes.values()) else {}

    def _filter(self, compiled: Filter | None, **rules: Any) -> Any:
        given = [name for name, rule in rules.items() if rule is not None]
        if given and compiled is not None:
            raise ArgumentError(f"filter and {given[0]} exclude each other. Give both to compile")
        return (self.compile(**rules) if given else compiled or _NO_FILTER)._core

    def _list_columns(
        self, found: Any, owner: str, owners: Ids, entry: str, entries: Ids, has_titles: bool
    ) -> dict[str, np.ndarray]:
        columns = {owner: owners.take(*found["owner"]), entry: entries.take(*found["listed"])}
        if has_titles:
            if self.titles is None:
                raise UnsupportedError("this model has no titles. Fit it with a table of items")
            columns["title"] = self.titles[found["listed"][0]]
        return columns | {"rank": found["rank"], "score": found["score"]}

    def _factors(self, name: str) -> np.ndarray:
        for key, table in self.learnt(0).items():
            if key.rpartition("/")[2] == name:
                return np.asarray(table)
        raise AttributeError(f"{self.spec.partition(':')[0]} has no {name.replace('.', '_')}")


def _unpickle(content: bytes, frame: str | None) -> Model:
    with call({"progress": False}) as running:
        return Model(_core.from_bytes(running, content), frame=frame)


@documented()
def load(
    path: str | os.PathLike[str], *, mmap: bool = False, frame: str | None = None, **options: Any
) -> Model:
    """Open a model that `Model.save` or the tool has written.

    mmap: share the file's pages between processes. It must then not be overwritten in place.
    frame: the kind of frame that the model gives (default: pandas, if it is installed).
    """
    require_file(path)
    with call(options) as running:
        return Model(_core.load(running, path, bool(mmap)), frame=choose_kind(frame))
