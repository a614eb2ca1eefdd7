"""Judging models, tuning them, and reproducing published tables."""

import json
import os
from collections.abc import Sequence
from typing import Any

import sparserec._core as _core
from sparserec._calls import call, documented, spec_of, take_parameters
from sparserec._frames import choose_kind
from sparserec._inputs import inputs_of
from sparserec._results import Evaluation, Reproduction, Tuning


@documented("reading", "splitting", "evaluation")
def evaluate(
    data: Any,
    models: str | Sequence[str] | None = None,
    *,
    metrics: str | Sequence[str] | None = None,
    frame: str | None = None,
    **options: Any,
) -> Evaluation:
    """Train models on one part of the data, and judge them on the rest.

    data: as for `fit`. So are `test` and `items`.
    models: names or SPECs (default: a set that suits the data).
    metrics: such as "rmse" and "ndcg@10" (default: those that suit the models).
    """
    kind = choose_kind(frame, data)
    options |= {k: v for k, v in (("model", models), ("metric", metrics)) if v is not None}
    inputs = inputs_of(data, options, is_kept=True)
    with call(options, "reading", "splitting", "evaluation") as running:
        return Evaluation(_core.evaluate(running, inputs), kind)


@documented("reading", "splitting", "tuning")
def tune(data: Any, model: str, *, frame: str | None = None, **options: Any) -> Tuning:
    """Search for a model's best parameters, without looking at the test part.

    Parameters that you give, in the SPEC or as keywords, stay fixed.
    """
    groups = ("reading", "splitting", "tuning")
    kind = choose_kind(frame, data)
    spec = spec_of(model, take_parameters(options, *groups))
    inputs = inputs_of(data, options)
    with call(options | {"model": spec}, *groups) as running:
        return Tuning(json.loads(_core.tune(running, inputs)), kind)


def experiments() -> list[str]:
    """The names that `reproduce` takes."""
    return list(_core.experiments())


@documented()
def reproduce(
    experiment: str | os.PathLike[str],
    data: str | os.PathLike[str] | None = None,
    *,
    frame: str | None = None,
    **options: Any,
) -> Reproduction:
    """Run an experiment, and set our figures beside the published ones.

    experiment: one of `experiments()`, or the path of a file of your own.
    data: the folder that holds the data sets (default: the cache, which downloads what it lacks).
    """
    kind = choose_kind(frame)
    with call(options) as running:
        return Reproduction(json.loads(_core.reproduce(running, experiment, data)), kind)
