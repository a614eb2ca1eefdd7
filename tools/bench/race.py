"""Runs a job's contenders in turns, each in a process of its own."""

import json
import math
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

Report = dict[str, Any]
Command = Sequence[object]


@dataclass(frozen=True)
class Run:
    seconds: float
    quality: float
    megabytes: float
    report: Report


@dataclass(frozen=True)
class Contender:
    name: str
    # Settings from the quickest to the most thorough. The first that is good enough is timed.
    ladder: Sequence[Command]
    # Seconds and quality, from the JSON that the process prints, plus its "wall" time.
    read: Callable[[Report], tuple[float, float]] = lambda r: (r["seconds"], r["quality"])
    # For each setting, if it trains in epochs.
    epochs: Sequence[int] = ()


@dataclass(frozen=True)
class Job:
    ours: Contender
    peers: Sequence[Contender]
    # Whether a quality is good enough, given ours.
    accepts: Callable[[float, float], bool]


@dataclass
class Entry:
    contender: Contender
    command: Command
    runs: list[Run]
    is_good_enough: bool

    @property
    def setting(self) -> int:
        return list(self.contender.ladder).index(self.command)

    def median(self, field: str) -> float:
        return float(statistics.median(getattr(run, field) for run in self.runs))


def run_once(contender: Contender, command: Command, threads: int, limit: float = 86400) -> Run:
    """A run that passes `limit` seconds is stopped, and has no quality."""
    names = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "LK_NUM_THREADS", "RAYON_NUM_THREADS")
    environment = os.environ | dict.fromkeys(names, str(threads))
    with tempfile.NamedTemporaryFile("r") as peak:
        # A child forked from this large process would inherit its peak; one of `time` does not.
        timed = ["time", "--format=%M %U %S", f"--output={peak.name}", "timeout", str(limit)]
        start = time.perf_counter()
        done = subprocess.run(
            [*timed, *map(str, command)], env=environment, capture_output=True, text=True
        )
        wall = time.perf_counter() - start
        if done.returncode == 124:
            return Run(limit, math.nan, math.nan, {})
        if done.returncode != 0:
            sys.exit(f"{contender.name} failed:\n{done.stderr}")
        kilobytes, *cpu = map(float, peak.read().split())
        report = json.loads(done.stdout[done.stdout.index("{") :]) | {"wall": wall, "cpu": sum(cpu)}
        return Run(*contender.read(report), kilobytes * 1.024e-3, report)


def climb(job: Job, contender: Contender, earlier: list[Entry], threads: int) -> Entry:
    """A peer that is clearly slower than an earlier one need not finish."""
    walls = [entry.runs[0].report["wall"] for entry in earlier[1:] if entry.is_good_enough]
    for command in contender.ladder:
        run = run_once(contender, command, threads, min(walls, default=86400) + 20)
        is_good_enough = job.accepts(run.quality, (earlier[0].runs[0] if earlier else run).quality)
        if is_good_enough or not run.report:
            break
    return Entry(contender, command, [run], is_good_enough)


def race(job: Job, threads: int, rounds: int, patience: float) -> list[Entry]:
    """Ours first. A contender sits out further rounds once it has taken `patience` seconds."""
    entries: list[Entry] = []
    for contender in [job.ours, *job.peers]:
        entries.append(climb(job, contender, entries, threads))
    for _ in range(rounds - 1):
        for entry in entries:
            if sum(run.report.get("wall", patience) for run in entry.runs) < patience:
                entry.runs.append(run_once(entry.contender, entry.command, threads))
    return entries
