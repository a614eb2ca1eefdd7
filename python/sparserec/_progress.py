"""Progress bars, for a terminal and for a notebook."""

import html
import sys
from typing import Any


class TerminalBar:
    def __init__(self) -> None:
        self._is_shown = False

    def __call__(self, task: str, done: int, total: int) -> None:
        share = min(done / total, 1) if total else 0
        state = f"[{'#' * int(24 * share):<24}] {share:4.0%}" if total else f"{done:,}"
        print(f"\r\x1b[K{task:.44} {state}", end="", file=sys.stderr, flush=True)
        self._is_shown = True

    def close(self) -> None:
        if self._is_shown:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)


class NotebookBar:
    def __init__(self) -> None:
        self._handle: Any = None

    def __call__(self, task: str, done: int, total: int) -> None:
        state = f' value="{done}" max="{total}"' if total else ""
        self._show(f"<progress{state}></progress> {html.escape(task)}")

    def close(self) -> None:
        if self._handle is not None:
            self._show("")

    def _show(self, markup: str) -> None:
        from IPython.display import HTML, display

        if self._handle is None:
            self._handle = display(HTML(markup), display_id=True)
        else:
            self._handle.update(HTML(markup))


def progress_bar(is_wanted: bool | None) -> TerminalBar | NotebookBar | None:
    """By default there is one only where somebody may be watching."""
    if is_wanted is False:
        return None
    ipython = sys.modules.get("IPython")
    if ipython is not None and hasattr(ipython.get_ipython(), "kernel"):
        return NotebookBar()
    is_terminal = hasattr(sys.stderr, "isatty") and sys.stderr.isatty()
    return TerminalBar() if is_wanted or is_terminal else None
