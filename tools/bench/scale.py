"""How whole runs, from file to metric, scale with threads and users, up to the Netflix shape."""

import statistics
from pathlib import Path

from inputs import Inputs
from race import Contender, Run, run_once

# The same settings at both sizes, so that only the users differ.
MODELS = {
    "svd:rank=32": "rmse",
    "item-knn": "rmse",
    "funk-svd": "rmse",
    "ials:rank=64": "ndcg@10",
}


def whole_run(path: Path, spec: str, threads: int, split: str = "holdout") -> Run:
    command = ["sparserec_scale", path, spec, MODELS[spec], split]
    return run_once(Contender(spec, []), command, threads)


def median_seconds(runs: tuple[Run, ...]) -> float:
    return statistics.median(run.seconds for run in runs)


def serial_share(run: Run, threads: int) -> float:
    """Of the work of all threads."""
    serial = run.report["serial"]
    return serial / (serial + threads * (run.seconds - serial))


def print_scaling(inputs: Inputs, threads: int, rounds: int) -> None:
    whole, tenth = inputs.generated("100m"), inputs.tenth_of_users("100m")
    print(
        f"| model | 100M, seconds | 1 thread ÷ {threads} | 100M ÷ a tenth of the users "
        "| serial share | peak bytes a rating | in 5 folds | longest wait, seconds |"
    )
    print("|---" * 8 + "|")
    for spec in MODELS:
        turns = ((whole, threads), (whole, 1), (tenth, threads))
        runs = [[whole_run(path, spec, count) for path, count in turns] for _ in range(rounds)]
        shared, alone, small = zip(*runs, strict=True)
        folds = whole_run(whole, spec, threads, "kfold")
        cells = [
            spec,
            f"{median_seconds(shared):.1f}",
            f"{median_seconds(alone) / median_seconds(shared):.2f}",
            f"{median_seconds(shared) / median_seconds(small):.1f}",
            f"{statistics.median(serial_share(run, threads) for run in shared):.1%}",
            f"{max(run.megabytes for run in shared) / 100:.1f}",
            f"{folds.megabytes / 100:.1f}",
            f"{max(run.report['longest_wait'] for run in (*shared, *alone, folds)):.2f}",
        ]
        print(f"| {' | '.join(cells)} |", flush=True)
