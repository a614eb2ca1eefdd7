"""python write_stubs.py PACKAGE: writes the type stubs of the models' parameters."""

import importlib
import sys
import textwrap
import types
from pathlib import Path
from typing import Any

IMPORTS = """from collections.abc import Sequence
from typing import Any, Literal, TypedDict, overload

from typing_extensions import Unpack

from sparserec._model import Model

"""


def load_declarations(package: Path) -> Any:
    """Without the package's __init__, which needs NumPy."""
    sys.modules["sparserec"] = types.ModuleType("sparserec")
    sys.modules["sparserec"].__path__ = [str(package)]
    return importlib.import_module("sparserec._declarations")


def function(name: str, arguments: list[str], returns: str, docstring: str) -> str:
    body = textwrap.indent(f'"""{docstring}\n"""', "    ")
    return f"def {name}({', '.join(arguments)}) -> {returns}:\n{body}\n\n"


def keywords_of(kind: Any) -> list[str]:
    keywords = [f"{parameter.name}: {parameter.annotation} = ..." for parameter in kind.parameters]
    return ["*", *keywords] if keywords else []


def fitting_stub(declared: Any) -> str:
    names = [*declared.options("reading", "running"), *declared.COLUMN_ROLES, "progress", "frame"]
    text = IMPORTS + "class _Options(TypedDict, total=False):\n"
    text += "".join(f"    {name}: Any\n" for name in names) + "\n"
    for kind in declared.model_kinds():
        model = f'model: Literal["{kind.name}"]' + " = ..." * (kind.name == "auto")
        arguments = ["data: Any", model, *keywords_of(kind), "**options: Unpack[_Options]"]
        text += "@overload\n" + function("fit", arguments, "Model", kind.docstring)
    any_spec = ["data: Any", "model: str", "**options: Any"]
    return text + "@overload\n" + function("fit", any_spec, "Model", "Fit the model of a SPEC.")


def models_stub(declared: Any) -> str:
    functions = (
        function(kind.identifier, keywords_of(kind), "str", kind.docstring)
        for kind in declared.model_kinds()
    )
    return IMPORTS + "NAMES: list[str]\n\n" + "".join(functions)


def main() -> None:
    package = Path(sys.argv[1])
    declared = load_declarations(package)
    (package / "_fitting.pyi").write_text(fitting_stub(declared), encoding="utf-8")
    (package / "models.pyi").write_text(models_stub(declared), encoding="utf-8")


if __name__ == "__main__":
    main()
