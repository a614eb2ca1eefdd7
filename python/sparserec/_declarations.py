"""The library's own declarations of its options and models, as docstrings and type stubs.

The build runs this module too, to write the stubs, so it imports only the extension.
"""

import json
import keyword
from functools import cache
from typing import NamedTuple

import sparserec._core as _core

COLUMN_ROLES = ("user", "item", "rating", "count", "time", "event")


class Option(NamedTuple):
    name: str
    value: str
    help: str
    is_repeatable: bool


class Parameter(NamedTuple):
    name: str
    kind: str
    choices: list[str]
    rule: str
    default: str
    help: str

    @property
    def default_value(self) -> object:
        """Numbers, true and false as Python has them."""
        try:
            return json.loads(self.default)
        except ValueError:
            return self.default

    @property
    def annotation(self) -> str:
        if self.kind == "text":
            return "str | Sequence[str]"
        if sorted(self.choices) == ["false", "true"]:
            return "bool"
        words = [*self.choices, *["auto"] * (self.default == "auto")]
        literal = [f"Literal[{', '.join(map(repr, words))}]"] * bool(words)
        return " | ".join({"integer": ["int"], "real": ["float"]}.get(self.kind, []) + literal)


class ModelKind(NamedTuple):
    name: str
    summary: str
    parameters: list[Parameter]

    @property
    def identifier(self) -> str:
        name = self.name.replace("-", "_").replace("++", "pp")
        return name + "_" * keyword.iskeyword(name)

    @property
    def docstring(self) -> str:
        lines = [
            f"{p.name}: {p.help}. It is {p.rule} (default: {p.default})." for p in self.parameters
        ]
        return "\n".join([f"{self.summary}.", *[""] * bool(lines), *lines])


@cache
def options(*groups: str) -> dict[str, Option]:
    """By keyword."""
    declared = (Option(*option) for group in groups for option in _core.options(group))
    return {option.name.replace("-", "_"): option for option in declared}


@cache
def model_kinds() -> list[ModelKind]:
    return [
        ModelKind(name, summary, [Parameter(*parameter) for parameter in parameters])
        for name, summary, parameters in _core.models()
    ]


def describe_options(*groups: str) -> str:
    lines = [
        f"{name}{f' ({option.value})' if '|' in option.value else ''}: {option.help}"
        for name, option in options(*groups).items()
    ]
    if "reading" in groups:
        lines.append(f"{', '.join(COLUMN_ROLES)}: the name of the column with that role")
    if "running" in groups:
        lines.append("progress: whether to show a bar (default: in a terminal or a notebook)")
    return "\n    Keywords:\n" + "".join(f"        {line}\n" for line in lines)
