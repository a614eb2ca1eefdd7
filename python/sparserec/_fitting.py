"""fit. Its stub, with an overload for each model, is written by the build."""

from typing import Any

import sparserec._core as _core
from sparserec._calls import call, documented, spec_of, take_parameters
from sparserec._declarations import COLUMN_ROLES, model_kinds
from sparserec._frames import choose_kind
from sparserec._ids import type_of_format
from sparserec._inputs import inputs_of
from sparserec._model import Model


@documented("reading")
def fit(data: Any, model: str = "auto", *, frame: str | None = None, **options: Any) -> Model:
    """Fit a model to all the data.

    data: a frame of pandas, Polars, PyArrow or DuckDB; a SciPy matrix of users × items; a dict or
        tuple of arrays; a path or several; or the name of a data set.
    model: a name or a SPEC. Its parameters may be given as keywords, as in rank=64.
        help(sparserec.models.NAME) explains them.
    frame: the kind of frame that the model gives (default: that of the data, or else pandas).
    """
    kind = choose_kind(frame, data)
    spec = spec_of(model, take_parameters(options, "reading"))
    inputs = inputs_of(data, options)
    with call(options, "reading") as running:
        core, user_format, item_format, roles = _core.fit(running, inputs, spec)
    notes = {
        "user_type": type_of_format(user_format),
        "item_type": type_of_format(item_format),
        "roles": roles if any(options.get(k) for k in ("columns", *COLUMN_ROLES)) else {},
    }
    return Model(core, notes, kind)


fit.__doc__ = f"{fit.__doc__}\n    Models and their parameters:\n" + "".join(
    f"        {kind.name}: {', '.join(parameter.name for parameter in kind.parameters) or 'none'}\n"
    for kind in model_kinds()
)
