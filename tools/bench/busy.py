"""Default threads beside one thread, on a machine that has other work."""

import contextlib
import os
import statistics
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

MODELS = ("als", "ials", "funk-svd", "bayes:epochs=16")


@contextlib.contextmanager
def busy_processes(count: int) -> Iterator[None]:
    processes = [subprocess.Popen(["sh", "-c", "while :; do :; done"]) for _ in range(count)]
    try:
        yield
    finally:
        for process in processes:
            process.kill()
            process.wait()


def seconds_to_train(data: Path, spec: str, *options: str) -> float:
    start = time.perf_counter()
    command = ["sparserec", "train", str(data), "--model", spec, "--output", os.devnull, *options]
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - start


def print_busy(data: Path, rounds: int) -> None:
    print("| model | data | one thread, seconds | default threads | ratio |")
    print("|---" * 5 + "|")
    with busy_processes(2 * len(os.sched_getaffinity(0))):
        for name in ("ml-100k", "ml-1m"):
            for spec in MODELS:
                turns = [
                    (
                        seconds_to_train(data / name, spec, "--threads=1"),
                        seconds_to_train(data / name, spec),
                    )
                    for _ in range(rounds)
                ]
                one, default = map(statistics.median, zip(*turns, strict=True))
                print(f"| {spec} | {name} | {one:.2f} | {default:.2f} | {default / one:.2f} |")
