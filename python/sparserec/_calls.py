"""Keywords as the library's options, and its notices as warnings."""

import contextlib
import inspect
import logging
import operator
import os
import warnings
from collections.abc import Callable, Iterator, Mapping
from typing import Any, TypeVar

import numpy as np

import sparserec._core as _core
from sparserec._declarations import COLUMN_ROLES, describe_options, options
from sparserec._errors import ArgumentError, Notice
from sparserec._progress import progress_bar

_LOG = logging.getLogger("sparserec")
_SEQUENCES = (list, tuple, set, frozenset, np.ndarray)
_Function = TypeVar("_Function", bound=Callable[..., Any])


def _text(value: Any) -> str:
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, Mapping):
        return ",".join(f"{key}={_text(each)}" for key, each in value.items())
    if isinstance(value, _SEQUENCES):
        return ",".join(map(_text, value))
    return str(value)


def spec_of(model: str, parameters: Mapping[str, Any]) -> str:
    """The SPEC with these parameters added."""
    if not isinstance(model, str):
        raise TypeError(f'a model is a name or a SPEC, such as "ials:rank=64"; got {model!r}')

    def nested(value: Any) -> str:
        if isinstance(value, _SEQUENCES):
            return f"[{';'.join(map(_text, value))}]"
        text = _text(value)
        return f"[{text}]" if ":" in text and not text.startswith("[") else text

    terms = [f"{name}={nested(value)}" for name, value in parameters.items() if value is not None]
    return f"{model}{',' if ':' in model else ':'}{','.join(terms)}" if terms else model


def take_parameters(keywords: dict[str, Any], *groups: str) -> dict[str, Any]:
    """Removes and returns those that are no options, and so are a model's."""
    known = {*options("running", *groups), *COLUMN_ROLES, "progress"}
    return {name: keywords.pop(name) for name in list(keywords) if name not in known}


def _as_options(keywords: dict[str, Any], groups: tuple[str, ...]) -> list[tuple[str, str]]:
    if "reading" in groups and any(keywords.get(role) is not None for role in COLUMN_ROLES):
        if keywords.get("columns") is not None:
            raise ArgumentError("name the columns either with columns or with user, item and so on")
        keywords["columns"] = {r: keywords[r] for r in COLUMN_ROLES if keywords.get(r) is not None}
    given = []
    for name, value in keywords.items():
        if value is None or (name in COLUMN_ROLES and "reading" in groups):
            continue
        if hasattr(value, "columns"):
            raise ArgumentError(f"{name} takes no frame. Save it, and give its path")
        option = options(*groups).get(name)
        if option and option.value == "yes|no" and isinstance(value, bool):
            value = "yes" if value else "no"
        is_several = option and option.is_repeatable and isinstance(value, _SEQUENCES)
        given += [(name, _text(each)) for each in (value if is_several else [value])]
    return given


def _warn(text: str) -> None:
    """At the caller's own line."""
    level, frame = 1, inspect.currentframe()
    while frame and frame.f_globals.get("__name__", "").startswith(("sparserec.", "contextlib")):
        level, frame = level + 1, frame.f_back
    warnings.warn(text, Notice, stacklevel=level)


@contextlib.contextmanager
def call(keywords: Mapping[str, Any], *groups: str) -> Iterator[Any]:
    """One call of the library, which takes the options of running and those of `groups`."""
    given = dict(keywords)
    groups = ("running", *groups)
    bar = progress_bar(given.pop("progress", None))
    running = _core.Call(groups, _as_options(given, groups), bar)
    try:
        yield running
    finally:
        if bar is not None:
            bar.close()
        for text, is_routine in running.take_notices():
            _LOG.info("%s", text) if is_routine else _warn(text)


def whole_number(name: str, value: Any, least: int = 1) -> int:
    number = operator.index(value)
    if not least <= number < 2**32:
        raise ArgumentError(f"{name} must be a whole number from {least} to {2**32 - 1}")
    return number


def documented(*groups: str) -> Callable[[_Function], _Function]:
    """Adds the options of these groups to a function's docstring."""

    def decorate(function: _Function) -> _Function:
        function.__doc__ = (function.__doc__ or "") + describe_options(*groups, "running")
        return function

    return decorate
