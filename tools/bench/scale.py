"""How whole runs, from file to metric, scale with threads and users, up to the Netflix shape."""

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


def whole_run(path: Path, spec: str, threads: int) -> Run:
    return run_once(Contender(spec, []), ["sparserec_scale", path, spec, MODELS[spec]], threads)


def print_scaling(inputs: Inputs, threads: int) -> None:
    small, large = inputs.generated("10m"), inputs.generated("100m")
    print(
        f"| model | 10M, seconds | 1 thread ÷ {threads} | 100M, seconds | 100M ÷ 10M "
        "| serial share | peak bytes a rating | longest wait, seconds |"
    )
    print("|---" * 8 + "|")
    for spec in MODELS:
        alone, shared = whole_run(small, spec, 1), whole_run(small, spec, threads)
        full = whole_run(large, spec, threads)
        serial = full.report["serial"]
        cells = [
            spec,
            f"{shared.seconds:.2f}",
            f"{alone.seconds / shared.seconds:.2f}",
            f"{full.seconds:.1f}",
            f"{full.seconds / shared.seconds:.1f}",
            f"{serial / (serial + threads * (full.seconds - serial)):.1%}",
            f"{full.megabytes / 100:.1f}",
            f"{full.report['longest_wait']:.2f}",
        ]
        print(f"| {' | '.join(cells)} |", flush=True)
