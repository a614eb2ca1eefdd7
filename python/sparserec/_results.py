"""Results that show as tables, and in a notebook with plots."""

import html
import json
import os
from collections.abc import Mapping, Sequence
from typing import Any

from sparserec._calls import call, documented
from sparserec._errors import UnsupportedError
from sparserec._frames import Frame, frame_of_records


class _Result:
    def __init__(self, record: dict[str, Any], rows: Sequence[Mapping[str, Any]], kind: str | None):
        self.record = record
        """All of it, as the tool's JSON has it."""
        self._rows = rows
        self._kind = kind

    @property
    def table(self) -> Frame:
        """The figures, as a frame."""
        return frame_of_records(self._rows, self._kind)

    def _shown(self) -> Sequence[Mapping[str, Any]]:
        return self._rows

    def _cells(self) -> list[list[str]]:
        def cell(value: Any) -> str:
            return (
                "-" if value is None else f"{value:.4f}" if isinstance(value, float) else str(value)
            )

        rows = self._shown()
        names = list(dict.fromkeys(name for row in rows for name in row))
        return [names, *([cell(row.get(name)) for name in names] for row in rows)]

    def __repr__(self) -> str:
        cells = self._cells()
        widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
        return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)

    def _repr_html_(self) -> str:
        def line(row: list[str], tag: str) -> str:
            return "<tr>" + "".join(f"<{tag}>{html.escape(cell)}</{tag}>" for cell in row) + "</tr>"

        names, *rows = self._cells()
        return f"<table>{line(names, 'th')}{''.join(line(row, 'td') for row in rows)}</table>"


class Evaluation(_Result):
    """`table` has a row for each model, with each metric and the ends of its 95% interval."""

    def __init__(self, core: Any, kind: str | None):
        record = json.loads(core.json())
        rows = []
        for label, result in zip(core.labels(), record["results"], strict=True):
            row = {"model": label}
            for name, metric in result["metrics"].items():
                row |= {name: metric["value"]} | {
                    f"{name}_{end}": metric[end] for end in ("low", "high")
                }
            rest = {name: result[name] for name in ("fallbacks", "fit_seconds", "test_seconds")}
            rows.append(row | rest | {"spec": result["model"]})
        super().__init__(record, rows, kind)
        self._core = core
        self._page: str = core.page()

    @documented("writing")
    def report(self, path: str | os.PathLike[str], **options: Any) -> None:
        """Write the page of `evaluate --report`. It may show a few users' histories."""
        if self._core is None:
            raise UnsupportedError("a pickled evaluation has lost its data. Evaluate again")
        with call(options, "writing") as running:
            self._core.write_report(running, path)

    def _shown(self) -> Sequence[Mapping[str, Any]]:
        def cell(metric: Mapping[str, Any]) -> str:
            value, low, high = metric["value"], metric["low"], metric["high"]
            return f"{value:.4f}" + (
                "" if low is None else f" ±{max(value - low, high - value):.4f}"
            )

        return [
            {"model": row["model"]} | {name: cell(each) for name, each in result["metrics"].items()}
            for row, result in zip(self._rows, self.record["results"], strict=True)
        ]

    def _repr_html_(self) -> str:
        """The page's style sheet must not reach the notebook."""
        style = "width:100%;height:48em;border:0"
        return f'<iframe sandbox style="{style}" srcdoc="{html.escape(self._page)}"></iframe>'

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_core": None}


class Tuning(_Result):
    """`table` has a row for each trial. The first has the defaults."""

    def __init__(self, record: dict[str, Any], kind: str | None):
        super().__init__(record, record["trials"], kind)
        self.model: str = record["model"]
        """The best trial's SPEC, for `fit` or `evaluate`."""
        self.value: float = record["value"]
        """Its value on the validation part. The best of many trials flatters itself."""

    def _shown(self) -> Sequence[Mapping[str, Any]]:
        return [
            {"trial": row["trial"], self.record["metric"]: row["value"]}
            | {"best": "*" * row["best"], "model": row["model"]}
            for row in self._rows
        ]


class Reproduction(_Result):
    """`table` has our figures beside the published ones."""

    def __init__(self, record: dict[str, Any], kind: str | None):
        super().__init__(record, record["rows"], kind)
        self.misses: int = record["misses"]
        """How many published values were missed."""

    def _shown(self) -> Sequence[Mapping[str, Any]]:
        names = ("name", "metric", "value", "published", "verdict")
        return [{name: row[name] for name in names} for row in self._rows]
