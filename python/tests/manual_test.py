"""The Python of the manual runs as it is written."""

import json
import re
import subprocess
import sys
import urllib.request
from pathlib import Path

import pytest

import sparserec as sr

ROOT = Path(__file__).resolve().parents[2]
pytestmark = pytest.mark.filterwarnings("ignore::sparserec.Notice")


def blocks(page, language):
    text = (ROOT / page).read_text(encoding="utf-8")
    found = re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)
    assert found
    return found


def run(program):
    names = {}
    exec("\n".join(program), names)
    return names


@pytest.mark.parametrize("page", ["README.md", "docs/python.md", "docs/migrating.md"])
def test_a_page_runs_and_prints(page, capsys):
    sr.datasets.generate(20_000, log=True).to_csv("orders.csv", index=False)
    run(blocks(page, "python"))
    assert "fallback" in capsys.readouterr().out


def test_the_tutorial_leads_to_a_service_that_answers(real_data, tool):
    Path("online-retail").symlink_to(real_data / "online-retail")
    for line in "".join(blocks("docs/tutorial.md", "sh")).splitlines():
        assert tool(*line.split()[1:])

    *steps, service = blocks("docs/tutorial.md", "python")
    names = run(steps)
    figures = names["result"].table.set_index("model")
    assert figures["ndcg@10_low"]["auto"] > figures["ndcg@10_high"]["trending"]

    Path("service.py").write_text(service)
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with subprocess.Popen([sys.executable, "service.py", "0"], stdout=subprocess.PIPE) as server:
        try:
            url = server.stdout.readline().decode().strip()
            known, guest = (
                [pick["item"] for pick in json.load(opener.open(url + query, timeout=60))]
                for query in ("?customer=17850&viewed=22423&viewed=new", "")
            )
        finally:
            server.terminate()
    fees = ["POST", "DOT", "M", "C2", "BANK CHARGES"]
    assert known == names["model"].recommend(17850, history=["22423"], exclude=fees).item.tolist()
    assert len(guest) == 10 and guest != known
