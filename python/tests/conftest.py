import json
import os
import subprocess
from pathlib import Path

import pytest

import sparserec as sr


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    """Whatever a test asks for, it leaves the user's cache alone and stays on this machine."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("SPARSEREC_MIRROR", (tmp_path / "no-mirror").as_uri())


@pytest.fixture
def tool():
    def run(*arguments):
        command = [os.environ["SPARSEREC"], *map(str, arguments), "--format=json", "--quiet"]
        return json.loads(subprocess.check_output(command))

    return run


@pytest.fixture
def ratings():
    """A frame of pandas: user, item, rating, time."""
    return sr.datasets.generate(6000, users=200, items=120)


@pytest.fixture
def real_data():
    if "SPARSEREC_DATA" not in os.environ:
        pytest.skip("SPARSEREC_DATA is not set")
    return Path(os.environ["SPARSEREC_DATA"])
