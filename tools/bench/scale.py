"""How whole runs of the tool, from file to metric, scale with threads and with users."""

import os
import statistics
from collections.abc import Sequence
from pathlib import Path

from inputs import GENERATED, Inputs
from race import Contender, Run, run_once

# The same settings at every size, so that only the users differ.
MODELS = {
    "svd:rank=32": "rmse",
    "item-knn": "rmse",
    "funk-svd": "rmse",
    "ials:rank=64": "ndcg@10",
}


def whole_run(path: Path, spec: str, threads: int) -> Run:
    metric = MODELS[spec]
    tool = Contender(spec, [], lambda r: (r["wall"], r["results"][0]["metrics"][metric]["value"]))
    call = ["sparserec", "evaluate", path, "--model", spec, "--metric", metric, "--format=json"]
    return run_once(tool, [*call, "--split=holdout"], threads)


def median_seconds(runs: Sequence[Run]) -> float:
    return statistics.median(run.seconds for run in runs)


def serial_share(run: Run, threads: int) -> float:
    """Threads sleep when they have no work, so all idle time is put down to one working alone."""
    work = float(run.report["cpu"])
    return (threads * run.seconds - work) / max(threads - 1, 1) / work


def print_table_head(*columns: str) -> None:
    print(f"| {' | '.join(columns)} |\n" + "|---" * len(columns) + "|")


def print_scaling(inputs: Inputs, threads: int, rounds: int) -> None:
    whole = inputs.generated("100m")
    print_table_head(
        "model", "seconds", f"1 thread ÷ {threads}", "serial share", "bytes a rating", "Ctrl-C, s"
    )
    for spec, metric in MODELS.items():
        shared = [whole_run(whole, spec, threads) for _ in range(rounds)]
        alone = [whole_run(whole, spec, 1) for _ in range(rounds)]
        polled = run_once(Contender(spec, []), ["sparserec_scale", whole, spec, metric], threads)
        cells = [
            spec,
            f"{median_seconds(shared):.1f}",
            f"{median_seconds(alone) / median_seconds(shared):.2f}",
            f"{statistics.median(serial_share(run, threads) for run in shared):.1%}",
            f"{max(run.megabytes for run in shared) / 100:.1f}",
            f"{polled.report['longest_wait']:.2f}",
        ]
        print(f"| {' | '.join(cells)} |", flush=True)


def run_from_disk(path: Path, spec: str, threads: int) -> Run:
    """The whole file does not fit in the page cache, so neither run may use it."""
    with path.open("rb") as file:
        os.fsync(file.fileno())
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
    return whole_run(path, spec, threads)


def print_billion(inputs: Inputs, threads: int) -> None:
    """Takes 30 GB of disk while it runs."""
    print_table_head("model", "seconds", "÷ a tenth", "serial share", "bytes a rating", "RMSE")
    try:
        files = inputs.generated("1b"), inputs.tenth_of_users("1b")
        for spec in (spec for spec, metric in MODELS.items() if metric == "rmse"):
            whole, tenth = (run_from_disk(path, spec, threads) for path in files)
            cells = [
                spec,
                f"{whole.seconds:.0f}",
                f"{whole.seconds / tenth.seconds:.1f}",
                f"{serial_share(whole, threads):.1%}",
                f"{whole.megabytes * 1e6 / GENERATED['1b']:.1f}",
                f"{whole.quality:.4f}",
            ]
            print(f"| {' | '.join(cells)} |", flush=True)
    finally:
        for path in inputs.work.glob("1b*.csv"):
            path.unlink()
