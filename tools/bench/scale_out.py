"""Each rank's peak memory, and the bytes that it sends, with local processes under mpirun.

Usage: scale_out.py SPARSEREC [--ratings N] [--factors K]

Memory is the kernel's peak resident size, less that of the same job on a tiny file. Bytes are
counted by Open MPI's monitor, and an epoch's are the difference between two epochs and one.
"""

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

MPIRUN = (
    "mpirun --allow-run-as-root --oversubscribe --bind-to none --host localhost"
    " --mca plm isolated --mca btl self,vader --mca oob_tcp_if_include lo"
    " --mca btl_vader_single_copy_mechanism none --mca mpi_yield_when_idle 1"
    " --mca pml ob1,monitoring --mca pml_monitoring_enable 1 --mca pml_monitoring_enable_output 3"
).split()


@dataclass(frozen=True)
class Usage:
    """The most that any rank took, and the tool's report."""

    memory: int
    sent: int
    report: dict[str, object]


def run_as_rank(folder: Path, command: list[str]) -> None:
    subprocess.run(command, check=True)
    peak = 1024 * resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    (folder / f"{os.environ['OMPI_COMM_WORLD_RANK']}.peak").write_text(str(peak))


def bytes_sent(profile: Path) -> int:
    """A line of point-to-point traffic reads: E, sender, receiver, "N bytes"."""
    rows = (line.split() for line in profile.read_text().splitlines() if line.startswith("E\t"))
    return sum(int(row[3]) for row in rows if row[1] != row[2])


def train(tool: Path, data: Path, model: str, ranks: int) -> Usage:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        launcher = [*MPIRUN, "--mca", "pml_monitoring_filename", folder / "sent", "-n", ranks]
        job = [tool, "train", data, "--model", model, "--output", folder / "model.srec"]
        job += ["--threads", "1", "--quiet", "--format", "json"]
        command = [*launcher, sys.executable, __file__, "--as-rank", folder, *job]
        report = subprocess.check_output([str(word) for word in command], stdin=subprocess.DEVNULL)
        return Usage(
            max(int(path.read_text()) for path in folder.glob("*.peak")),
            max(map(bytes_sent, folder.glob("*.prof"))) if ranks > 1 else 0,
            json.loads(report),
        )


def generate(tool: Path, ratings: int, path: Path) -> Path:
    command = [tool, "datasets", "generate", "--ratings", ratings, "--output", path, "--quiet"]
    subprocess.run([str(word) for word in command], check=True, stdout=subprocess.DEVNULL)
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tool", type=Path)
    parser.add_argument("--ratings", type=int, default=10_000_000)
    parser.add_argument("--factors", type=int, default=32)
    options = parser.parse_args()
    tool, als = options.tool, f"als:rank={options.factors}"
    with tempfile.TemporaryDirectory() as name:
        data = generate(tool, options.ratings, Path(name) / "ratings.csv")
        tiny = generate(tool, 2000, Path(name) / "tiny.csv")
        models = ["baseline", f"{als},epochs=1", "item-knn", "rp3beta", "trending", "auto"]
        print(f"| ranks | idle MB | {' | '.join(models)} | sent per als epoch MB |")
        for ranks in (1, 2, 4):
            idle = train(tool, tiny, "baseline", ranks).memory
            usages = [train(tool, data, model, ranks) for model in models]
            baseline, one = usages[:2]
            two = train(tool, data, f"{als},epochs=2", ranks) if ranks > 1 else one
            cells = (f"{(u.memory - idle) / 1e6:.0f} MB, sent {u.sent / 1e6:.0f}" for u in usages)
            epoch = (two.sent - one.sent) / 1e6
            print(f"| {ranks} | {idle / 1e6:.0f} | {' | '.join(cells)} | {epoch:.2f} |", flush=True)
        print("{ratings} ratings, {users} users, {items} items".format_map(baseline.report))


if __name__ == "__main__":
    if sys.argv[1:2] == ["--as-rank"]:
        run_as_rank(Path(sys.argv[2]), sys.argv[3:])
    else:
        main()
