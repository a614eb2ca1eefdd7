"""Times sparserec beside its peers, and prints a Markdown table of medians."""

import argparse
import dataclasses
import os
import statistics
import subprocess
from pathlib import Path

from busy import print_busy
from inputs import Inputs
from jobs import JOBS
from race import Entry, race
from scale import print_billion, print_scaling


def row(name: str, entry: Entry, ours: Entry) -> str:
    seconds = f"{entry.median('seconds'):.3g}"
    if not entry.runs[0].report:
        return f"| {name} | {entry.contender.name} | stopped at {seconds} |"
    if "p99" in entry.runs[0].report:
        seconds += f" (p99 {statistics.median(run.report['p99'] for run in entry.runs):.3g})"
    cells = [
        name,
        entry.contender.name,
        seconds,
        f"{entry.median('seconds') / ours.median('seconds'):.2f}",
        f"{entry.median('quality'):.6g}" + ("" if entry.is_good_enough else " (short)"),
        f"{entry.median('megabytes'):.0f}",
        str(len(entry.runs)),
        f"{entry.setting + 1}/{len(entry.contender.ladder)}",
        "",
    ]
    if entry.contender.epochs:
        epochs = entry.contender.epochs[entry.setting]
        cells[-1] = f"{epochs} × {entry.median('seconds') / epochs:.3g}"
    return f"| {' | '.join(cells)} |"


def print_races(names: list[str], inputs: Inputs, options: argparse.Namespace) -> None:
    if names:
        print(
            "| job | contender | seconds | ÷ ours | quality | peak MB | runs | setting | epochs |"
        )
        print("|---" * 9 + "|")
    for name in names:
        job = JOBS[name](inputs)
        if options.against is not None:
            peers = [peer for peer in job.peers if peer.name in options.against]
            job = dataclasses.replace(job, peers=peers)
        entries = race(job, options.threads, options.rounds, options.patience)
        for entry in entries:
            print(row(name, entry, entries[0]), flush=True)


def main() -> None:
    known = [*JOBS, "kernels", "busy", "scale", "billion"]
    parser = argparse.ArgumentParser(description=__doc__, epilog=f"Jobs: {', '.join(known)}")
    parser.add_argument("jobs", nargs="*", metavar="JOB", help="default: all but billion")
    parser.add_argument("--data", type=Path, required=True, help="the folder of data sets")
    parser.add_argument("--work", type=Path, required=True, help="where prepared inputs stay")
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--patience", type=float, default=10, help="seconds for each contender")
    parser.add_argument("--against", nargs="*", metavar="PEER", help="only these peers, or none")
    options = parser.parse_args()
    if unknown := set(options.jobs) - set(known):
        parser.error(f"unknown jobs: {', '.join(unknown)}")

    options.work.mkdir(parents=True, exist_ok=True)
    inputs = Inputs(options.data.resolve(), options.work.resolve())
    chosen = options.jobs or known[:-1]
    print_races([name for name in chosen if name in JOBS], inputs, options)
    if "kernels" in chosen:
        subprocess.run(["sparserec_roofline"], check=True)
    if "busy" in chosen:
        print_busy(options.data, options.rounds)
    if "scale" in chosen:
        print_scaling(inputs, options.threads, min(options.rounds, 3))
    if "billion" in chosen:
        print_billion(inputs, options.threads)


if __name__ == "__main__":
    main()
