"""Threads, signals, forks, progress, errors and types, as Python programs expect them."""

import ast
import inspect
import logging
import multiprocessing
import signal
import subprocess
import sys
import threading
import types
from pathlib import Path

import pytest

import sparserec as sr
from sparserec._declarations import COLUMN_ROLES, model_kinds, options

ENDLESS = "funk-svd:epochs=100000,rank=256"


@pytest.fixture
def interrupt():
    """Sends Ctrl-C from another thread, which runs only if the GIL is free."""

    def after(seconds):
        main = threading.main_thread().ident
        threading.Timer(seconds, signal.pthread_kill, (main, signal.SIGINT)).start()

    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield after
    signal.signal(signal.SIGINT, before)


def test_ctrl_c_stops_a_fit_which_has_shown_its_progress(ratings, interrupt, capsys):
    interrupt(1)
    with pytest.raises(KeyboardInterrupt):
        sr.fit(ratings, ENDLESS, progress=True)
    shown = capsys.readouterr().err
    assert "%" in shown and shown.endswith("\r\x1b[K")
    sr.fit(ratings, "funk-svd:epochs=200")
    assert capsys.readouterr().err == ""


def test_a_notebook_gets_a_bar_of_its_own(ratings, interrupt, monkeypatch):
    import IPython.display

    shown = []
    handle = types.SimpleNamespace(update=lambda markup: shown.append(markup.data))
    monkeypatch.setattr(IPython, "get_ipython", lambda: types.SimpleNamespace(kernel=None))
    monkeypatch.setattr(IPython.display, "display", lambda *_, **__: handle)
    interrupt(1)
    with pytest.raises(KeyboardInterrupt):
        sr.evaluate(ratings, ENDLESS)
    assert "<progress" in shown[0] and shown[-1] == ""


@pytest.mark.parametrize("work", [f"sr.fit(ratings, {ENDLESS!r})", "model.recommend_arrays(1)"])
def test_python_exits_cleanly_while_a_daemon_thread_works(work):
    program = f"""
import threading, time, sparserec as sr
ratings = sr.datasets.generate(5000, frame="numpy")
model = sr.fit(ratings, "als")
def loop():
    while True: {work}
threading.Thread(target=loop, daemon=True).start()
time.sleep(0.3)
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=120)
    assert (done.returncode, done.stderr) == (0, b"")


def refit(ratings):
    return sr.fit(ratings, "ials", threads=2).recommend(1).item.tolist()


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_works_after_its_parent_has(ratings):
    expected = refit(ratings)
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert pool.map_async(refit, [ratings] * 2).get(120) == [expected] * 2


def test_errors_have_fitting_types_and_name_keywords(ratings):
    for keywords, kind, words in [
        ({"model": "ails"}, ValueError, "Did you mean.*ials"),
        ({"model": "als", "rnak": 3}, ValueError, "rank"),
        ({"model": "als", "feedback": "implicit"}, ValueError, 'feedback="explicit"'),
        ({"memory": "lots"}, ValueError, "^memory must be"),
        ({"model": "als", "rank": 4096, "memory": "3M"}, MemoryError, "memory"),
        ({"model": "funk-svd:solver=plain,step=1000"}, ArithmeticError, "diverged"),
    ]:
        with pytest.raises(kind, match=words) as caught:
            sr.fit(ratings, **keywords)
        assert isinstance(caught.value, sr.Error) and "--" not in str(caught.value)
    with pytest.raises(sr.ArgumentError, match="keep_seen"):
        sr.evaluate(ratings, keep_sen=True)


def test_what_is_routine_is_logged(ratings, caplog):
    with caplog.at_level(logging.INFO, "sparserec"):
        sr.fit(ratings)
    assert "first row: user 1" in caplog.text and "auto combines" in caplog.text


def test_stubs_and_docstrings_have_every_parameter():
    def functions(stub):
        tree = ast.parse((Path(sr.__file__).parent / stub).read_text())
        return [node for node in tree.body if isinstance(node, ast.FunctionDef)]

    keywords = {*options("reading", "running"), *COLUMN_ROLES, "progress", "frame"}
    stubs = zip(model_kinds(), functions("models.pyi"), functions("_fitting.pyi")[:-1], strict=True)
    for kind, own, overload in stubs:
        names = [parameter.name for parameter in kind.parameters]
        function = getattr(sr.models, own.name)
        assert list(inspect.signature(function).parameters) == names
        assert (
            [a.arg for a in own.args.kwonlyargs]
            == [a.arg for a in overload.args.kwonlyargs]
            == names
        )
        assert all(parameter.help in function.__doc__ for parameter in kind.parameters)
        assert not keywords.intersection(names), "fit could not tell it from an option"
    assert sr.models.svdpp(rank=8) == "svd++:rank=8"
