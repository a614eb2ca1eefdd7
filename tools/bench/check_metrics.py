"""check_metrics.py TRAIN TEST: our list metrics beside trec_eval's, on the same lists.

The files are CSV with a header, read as implicit feedback. Exits 1 past a difference of 1e-9.
"""

import csv
import json
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from typing import Any

import pytrec_eval

CUTOFF = 10
NAMES = {
    "map": "map_cut_10",
    "ndcg": "ndcg_cut_10",
    "precision": "P_10",
    "recall": "recall_10",
    "hit": "success_10",
    "mrr": "recip_rank",
}


def tool(*arguments: str) -> Any:
    return json.loads(
        subprocess.check_output(["sparserec", *arguments, "--format=json", "--quiet"])
    )


def main(train: str, test: str) -> int:
    options = [train, "--feedback=implicit", "--model=ease"]
    metrics = [f"--metric={name}@{CUTOFF}" for name in NAMES]
    ours = tool("evaluate", *options, "--test", test, *metrics)["results"][0]["metrics"]

    lists: dict[str, dict[str, float]] = defaultdict(dict)
    with tempfile.TemporaryDirectory() as folder:
        tool("train", *options, "--output", f"{folder}/model")
        for pick in tool("recommend", f"{folder}/model", "--all", f"--count={CUTOFF}"):
            lists[pick["user"]][pick["item"]] = -len(lists[pick["user"]])
    relevant: dict[str, dict[str, int]] = defaultdict(dict)
    with open(test) as file:
        for user, item, *_ in list(csv.reader(file))[1:]:
            relevant[user][item] = 1
    theirs = pytrec_eval.RelevanceEvaluator(relevant, set(NAMES.values())).evaluate(lists)

    worst = 0.0
    for name, their_name in NAMES.items():
        value = ours[f"{name}@{CUTOFF}"]["value"]
        difference = abs(value - statistics.fmean(user[their_name] for user in theirs.values()))
        print(f"{name}@{CUTOFF}: {value:.12f}, off by {difference:.1e}")
        worst = max(worst, difference)
    return int(worst > 1e-9)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
