"""Derives the constants of the models' default rules from validation data.

A rule is a constant c times a function of the data's size and scale. For each set, the test part is
put aside unread, and each rule is tried at multiples of c on a holdout of the rest. The multiple to
adopt is the one that falls least short of each set's own best, on average.
"""

import argparse
import json
import re
import statistics
import subprocess
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

MULTIPLES = (0.25, 0.5, 0.7, 1, 1.4, 2, 4)


class Rule(NamedTuple):
    model: str
    parameter: str
    formula: str
    metric: str
    is_whole: bool = False


# n is the count of a typical user or item, σ the ratings' deviation, and noise the largest singular
# value that pure noise would have.
RULES = (
    Rule("svd", "rank", "c ratings^¼", "rmse", is_whole=True),
    Rule("soft-impute", "reg", "c noise", "rmse"),
    Rule("als", "reg", "c (1 + 3 / n) noise", "rmse"),
    Rule("funk-svd", "reg", "c noise", "rmse"),
    Rule("pmf", "reg", "c noise", "rmse"),
    Rule("nmf", "reg", "c noise", "rmse"),
    Rule("svd++", "reg", "c noise", "rmse"),
    Rule("svd++", "implicit_reg", "c σ", "rmse"),
    Rule("item-knn", "shrinkage", "c", "rmse"),
    Rule("item-knn", "neighbors", "c", "rmse", is_whole=True),
    Rule("user-knn", "neighbors", "c", "rmse", is_whole=True),
    Rule("pure-svd", "rank", "c √(shorter side)", "ndcg@10", is_whole=True),
    Rule("rp3beta", "beta", "c log(n / 3.5)", "ndcg@10"),
    Rule("ials", "unobserved", "c √density", "ndcg@10"),
    Rule("ials", "reg", "c n^⅓, per unit of a row's weight", "ndcg@10"),
)


def tool(*arguments: str | Path) -> Any:
    return json.loads(
        subprocess.check_output(["sparserec", *arguments, "--format=json", "--quiet"])
    )


def validate(train: Path, specs: list[str], metric: str) -> Any:
    models = [f"--model={spec}" for spec in specs]
    return tool("evaluate", train, "--split=holdout", f"--metric={metric}", *models)["results"]


def shortfalls(rule: Rule, train: Path) -> list[float]:
    """For each multiple, how far it falls short of the best one, as a share of that."""
    default = validate(train, [rule.model], rule.metric)[0]["model"]

    def scaled(multiple: float) -> str:
        def scale(found: re.Match[str]) -> str:
            value = multiple * float(found[0])
            return str(max(1, round(value))) if rule.is_whole else f"{value:.4g}"

        return re.sub(rf"(?<=[:,]{rule.parameter}=)[^,]+", scale, default, count=1)

    specs = [scaled(multiple) for multiple in MULTIPLES]
    distinct = list(dict.fromkeys(specs))
    results = dict(zip(distinct, validate(train, distinct, rule.metric), strict=True))
    values = [results[spec]["metrics"][rule.metric]["value"] for spec in specs]
    best = min(values) if rule.metric == "rmse" else max(values)
    return [abs(value / best - 1) for value in values]


def row(rule: Rule, parts: list[Path]) -> str:
    by_set = [shortfalls(rule, train) for train in parts]
    means = dict(zip(MULTIPLES, map(statistics.mean, zip(*by_set, strict=True)), strict=True))
    best = min(MULTIPLES, key=lambda multiple: (means[multiple], multiple != 1))
    cells = [f"`{rule.model}`", f"`{rule.parameter}`", rule.formula, f"{best:g}"]
    return f"| {' | '.join(cells)} | {means[best]:.2%} | {means[1]:.2%} |"


def training_part(data: Path, folder: Path) -> Path:
    tool("split", data, "--split=holdout", "--output", folder)
    return folder / "train.csv"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ratings", type=Path, nargs="*", default=[], help="sets, for RMSE")
    parser.add_argument("--lists", type=Path, nargs="*", default=[], help="sets, for NDCG@10")
    parser.add_argument("--model", action="append", help="only this model's rules")
    options = parser.parse_args()

    print("| model | parameter | rule | best multiple of c | its shortfall | that of c |")
    print("|---" * 6 + "|")
    for metric, sets in (("rmse", options.ratings), ("ndcg@10", options.lists)):
        with tempfile.TemporaryDirectory() as work:
            parts = [training_part(data, Path(work, str(i))) for i, data in enumerate(sets)]
            for rule in RULES:
                if (
                    parts
                    and rule.metric == metric
                    and rule.model in (options.model or [rule.model])
                ):
                    print(row(rule, parts), flush=True)


if __name__ == "__main__":
    main()
