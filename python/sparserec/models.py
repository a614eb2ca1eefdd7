"""A function for each model, which checks the names of its parameters and returns its SPEC.

sparserec.evaluate(orders, models=[sparserec.models.ials(rank=64), "ease"])
help(sparserec.models.ials)
"""

import inspect
from collections.abc import Callable
from typing import Any

from sparserec._calls import spec_of
from sparserec._declarations import ModelKind, model_kinds

NAMES = [kind.name for kind in model_kinds()]


def _spec_function(kind: ModelKind) -> Callable[..., str]:
    signature = inspect.Signature(
        [
            inspect.Parameter(p.name, inspect.Parameter.KEYWORD_ONLY, default=p.default_value)
            for p in kind.parameters
        ]
    )

    def function(**parameters: Any) -> str:
        signature.bind(**parameters)
        return spec_of(kind.name, parameters)

    function.__name__ = function.__qualname__ = kind.identifier
    function.__doc__ = kind.docstring
    function.__signature__ = signature  # type: ignore[attr-defined]
    return function


globals().update({kind.identifier: _spec_function(kind) for kind in model_kinds()})
