"""What is raced: for each job, our command, the peers' commands, and what counts as equal work."""

import math
import shutil
import sys
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import scipy.sparse as sp
from inputs import Inputs
from race import Command, Contender, Job, Report
from scipy.sparse.linalg import svds

PEERS = Path(__file__).with_name("peers")


def peer(module: str, function: str, *arguments: object) -> Command:
    return [sys.executable, PEERS / f"{module}.py", function, *arguments]


def driver(*arguments: object) -> Contender:
    return Contender("sparserec", [["sparserec_bench", *arguments]])


def evaluated(
    parts: Path, specs: Iterable[str], metric: str, *options: str, timed: str = "fit"
) -> Contender:
    def read(report: Report) -> tuple[float, float]:
        result = report["results"][0]
        fit, test = result["fit_seconds"], result["test_seconds"]
        seconds = {"fit": fit, "fit and test": fit + test, "everything": report["wall"]}[timed]
        return seconds, result["metrics"][metric]["value"]

    call = ["sparserec", "evaluate", parts / "train.csv", "--test", parts / "test.csv", *options]
    ladder = [[*call, "--metric", metric, "--format=json", "--model", spec] for spec in specs]
    return Contender("sparserec", ladder, read)


def same(quality: float, ours: float) -> bool:
    return math.isclose(quality, ours, rel_tol=1e-3)


def read_csv(inputs: Inputs) -> Job:
    path = inputs.generated("10m")
    return Job(driver("read", path), [Contender("pandas", [peer("plain", "read", path)])], same)


def svd(name: str, rank: int, inputs: Inputs) -> Job:
    parts = inputs.parts(name)
    truth = parts / f"singular-values-{rank}.npy"
    if not truth.exists():
        matrix = sp.load_npz(parts / "all.npz").astype(np.float64)
        np.save(truth, svds(matrix, rank, solver="propack", return_singular_vectors=False))

    def read(report: Report) -> tuple[float, float]:
        errors = np.sort(report["singular_values"]) / np.sort(np.load(truth)) - 1
        return report["seconds"], np.abs(errors).max()

    ours = ["sparserec", "svd", parts / "all.csv", "--rank", rank, "--format=json"]
    tolerances = (1e-2, 1e-3, 1e-4, 1e-6)
    stock = [["sparserec_stock_spectra", parts / "all.csv", rank, t] for t in tolerances]
    settings = [(p, t) for p in ("float32", "float64") for t in (1e-3, 1e-6)]
    peers = [
        Contender(s.upper(), [peer("plain", "svd", parts, rank, s, *x) for x in settings], read)
        for s in ("propack", "arpack")
    ]
    peers.append(Contender("stock Spectra", stock, read))
    return Job(Contender("sparserec", [ours], read), peers, lambda error, _: error <= 1e-6)


def similarity(name: str, inputs: Inputs) -> Job:
    parts = inputs.parts(name)
    libraries = ("implicit", "similaripy", "sparse_dot_topn")
    peers = [Contender(p, [peer("neighbors", f"{p}_cosine", parts, 100)]) for p in libraries]
    return Job(driver("similarity", parts / "all.csv", 100), peers, same)


def item_knn(inputs: Inputs) -> Job:
    parts = inputs.parts("ml-1m")
    peers = [
        Contender(p, [peer("neighbors", f"{p.lower()}_knn", parts)])
        for p in ("Surprise", "LensKit")
    ]
    ours = evaluated(parts, ["item-knn"], "rmse", timed="fit and test")
    return Job(ours, peers, lambda rmse, _: rmse <= 0.852)


def sgd(inputs: Inputs) -> Job:
    parts = inputs.parts("ml-1m")
    epochs = range(5, 13)
    peers = [Contender("LIBMF, AVX", [peer("factors", "libmf_sgd", parts, n) for n in epochs])]
    if shutil.which("Rscript"):
        ladder = [["Rscript", PEERS / "libmf.R", parts, n] for n in epochs]
        peers.append(Contender("LIBMF, recosystem", ladder))
    peers.append(replace(evaluated(parts, ["funk-svd"], "rmse"), name="sparserec, defaults"))
    ours = evaluated(parts, ["funk-svd:rank=32,epochs=5,reg=0.85,step=0.25"], "rmse")
    return Job(ours, peers, lambda rmse, _: rmse <= 0.843)


def als(inputs: Inputs) -> Job:
    parts = inputs.parts("ml-1m")
    epochs = (2, 3, 4, 6, 8, 12)
    peers = [
        Contender(p, [peer("factors", f"{p.lower()}_als", parts, n) for n in epochs])
        for p in ("cmfrec", "LensKit")
    ]
    ours = evaluated(parts, [f"als:epochs={n}" for n in epochs], "rmse")
    return Job(ours, peers, lambda rmse, _: rmse <= 0.848)


def gibbs(inputs: Inputs) -> Job:
    parts = inputs.parts("ml-1m")
    target = 0.822
    ours = evaluated(parts, [f"bayes:epochs={n}" for n in (13, 14, 16, 24, 32)], "rmse")
    old_numpy = ["env", f"PYTHONPATH={sys.prefix}/numpy1"]
    myfm = Contender("myFM", [[*old_numpy, *peer("factors", "myfm_gibbs", parts, target)]])
    return Job(ours, [myfm], lambda rmse, _: rmse <= target)


def ials(rank: int, inputs: Inputs) -> Job:
    """The target is what implicit can reach, whose penalty is the same for every row."""
    parts = inputs.parts("ml-1m")
    epochs = (2, 3, 4, 6, 8, 12)
    peers = [
        Contender(p, [peer("factors", f"{p}_ials", parts, rank, n) for n in epochs])
        for p in ("implicit", "irspack")
    ]
    specs = [f"ials:rank={rank},epochs={n}" for n in epochs]
    ours = evaluated(parts, specs, "ndcg@10", "--feedback=implicit")
    return Job(ours, peers, lambda ndcg, _: ndcg >= 0.304)


def list_all(name: str, inputs: Inputs) -> Job:
    model = inputs.factor_model(name, 128)
    implicit = Contender("implicit", [peer("serving", "list_all", model)])
    return Job(driver("list-all", model), [implicit], same)


def list_one(name: str, inputs: Inputs) -> Job:
    model = inputs.factor_model(name, 64)
    implicit = Contender("implicit", [peer("serving", "list_one", model, 500)])
    return Job(driver("list-one", model, 500), [implicit], same)


def open_model(inputs: Inputs) -> Job:
    model = inputs.factor_model("book-crossing", 64)
    reading = Contender("reading it", [["sparserec_bench", "read-bytes", model]])
    return Job(driver("open", model), [reading], same)


def bspm(inputs: Inputs) -> Job:
    parts = inputs.parts("gowalla")
    spec = "graph-svd:filter=bspm"
    ours = evaluated(parts, [spec], "recall@20", "--feedback=implicit", timed="everything")
    scipy = Contender("SciPy", [peer("plain", "bspm", parts)])
    return Job(ours, [scipy], lambda recall, _: recall >= 0.1915)


JOBS: dict[str, Callable[[Inputs], Job]] = {
    "read": read_csv,
    "svd-50": partial(svd, "ml-1m", 50),
    "svd-200": partial(svd, "ml-1m", 200),
    "svd-50-10m": partial(svd, "10m", 50),
    "svd-448-gowalla": partial(svd, "gowalla", 448),
    "similarity": partial(similarity, "ml-1m"),
    "similarity-gowalla": partial(similarity, "gowalla"),
    "similarity-10m": partial(similarity, "10m"),
    "item-knn": item_knn,
    "sgd": sgd,
    "als": als,
    "gibbs": gibbs,
    **{f"ials-{rank}": partial(ials, rank) for rank in (64, 128, 256)},
    "list-all": partial(list_all, "ml-1m"),
    "list-all-gowalla": partial(list_all, "gowalla"),
    "list-one": partial(list_one, "ml-1m"),
    "list-one-340k": partial(list_one, "book-crossing"),
    "open": open_model,
    "bspm": bspm,
}
