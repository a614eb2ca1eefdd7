"""What is raced: for each job, our command, the peers' commands, and what counts as equal work."""

import math
import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import scipy.sparse as sp
from inputs import LARGE_CATALOGUES, LOG_WINDOWS, RACED, Inputs, run_tool
from race import Command, Contender, Job, Report
from scipy.sparse.linalg import svds

PEERS = Path(__file__).with_name("peers")
COSINE = "cosine:shrinkage=0,min_overlap=1"
MakeJob = Callable[[Inputs], Job]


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


def unjudged(_quality: float, _ours: float) -> bool:
    return True


def read_csv(inputs: Inputs) -> Job:
    path = inputs.generated("10m")
    return Job(driver("read", path), [Contender("pandas", [peer("plain", "read", path)])], same)


def read_parts(inputs: Inputs) -> Job:
    folder = inputs.gzip_parts("10m")
    peers = [
        Contender("Polars", [peer("tables", "polars_parts", folder)]),
        replace(driver("read", folder, "one-thread"), name="sparserec on one thread"),
    ]
    return Job(driver("read", folder), peers, same)


def read_parquet(inputs: Inputs) -> Job:
    path = inputs.parquet("10m")
    peers = [
        Contender(name, [peer("tables", f"{name.lower()}_parquet", path)])
        for name in ("Polars", "PyArrow")
    ]
    return Job(driver("read", path), peers, same)


def svd(rank: int, name: str, inputs: Inputs) -> Job:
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
    # On the largest set PROPACK does not converge in single precision.
    precisions = ("float64",) if name == "100m" else ("float32", "float64")
    settings = [(p, t) for p in precisions for t in (1e-3, 1e-6)]
    peers = [
        Contender(s.upper(), [peer("plain", "svd", parts, rank, s, *x) for x in settings], read)
        for s in ("propack", "arpack")
    ]
    peers.append(Contender("stock Spectra", stock, read))
    powers = [peer("plain", "randomized_svd", parts, rank, n) for n in (8, 12, 16, 24, 32, 48)]
    peers.append(Contender("scikit-learn", powers, read))
    peers += [
        Contender(f"solver={s}", [[*ours, "--solver", s]], read) for s in ("block", "spectra")
    ]
    return Job(Contender("sparserec", [ours], read), peers, lambda error, _: error <= 1e-6)


def similarity(name: str, inputs: Inputs) -> Job:
    parts = inputs.parts(name)
    libraries = ("similaripy", "sparse_dot_topn", "irspack", "implicit")
    peers = [Contender(p, [peer("neighbors", f"{p}_cosine", parts, 100)]) for p in libraries]
    return Job(driver("similarity", parts / "all.csv", COSINE), peers, same)


def correlations(name: str, inputs: Inputs) -> Job:
    path = inputs.parts(name) / "all.csv"
    cosine, *others = (
        replace(driver("similarity", path, spec), name=spec.split(":")[0])
        for spec in (COSINE, "pearson", "spearman")
    )
    return Job(cosine, others, unjudged)


def item_knn(name: str, inputs: Inputs) -> Job:
    parts = inputs.parts(name)
    # Surprise holds five dense matrices of all pairs of items: 13 GB for the generated sets.
    libraries, target = (
        (("Surprise", "LensKit"), 0.852) if name == "ml-1m" else (("LensKit",), 0.79)
    )
    peers = [Contender(p, [peer("neighbors", f"{p.lower()}_knn", parts)]) for p in libraries]
    ours = evaluated(parts, ["item-knn"], "rmse", timed="fit and test")
    return Job(ours, peers, lambda rmse, _: rmse <= target)


@dataclass(frozen=True)
class Training:
    """An RMSE to reach, with the quickest settings that we found for each side."""

    target: float
    our_settings: str
    our_epochs: Sequence[int]
    peer_settings: Sequence[float]
    peer_epochs: Sequence[int]

    def job(self, model: str, parts: Path, peers: list[Contender]) -> Job:
        specs = [f"{model}:{self.our_settings},epochs={n}" for n in self.our_epochs]
        ours = replace(evaluated(parts, specs, "rmse"), epochs=self.our_epochs)
        return Job(ours, peers, lambda rmse, _: rmse <= self.target)

    def peer(self, name: str, function: str, parts: Path) -> Contender:
        ladder = [
            peer("factors", function, parts, n, *self.peer_settings) for n in self.peer_epochs
        ]
        return Contender(name, ladder, epochs=self.peer_epochs)


# The peers' settings are the rank and then the penalties. A ladder should start below the target.
SGD = {
    "ml-1m": Training(0.843, "rank=32", range(3, 13), (64, 0.04), range(5, 13)),
    "10m": Training(
        0.72, "rank=16,reg=0.3,step=0.15,init=0.05", range(2, 9), (32, 0.01), range(3, 9)
    ),
    "100m": Training(
        0.715, "rank=16,reg=0.3,step=0.15,init=0.05", range(2, 9), (32, 0.01), range(2, 9)
    ),
}
EPOCHS = (2, 3, 4, 6, 8, 12)
ALS = {
    "ml-1m": Training(0.848, "solver=cg", EPOCHS, (64, 0.1, 0.04), EPOCHS),
    "10m": Training(0.725, "rank=16,reg=0.6", EPOCHS, (16, 0.03, 0.015), range(3, 9)),
    "100m": Training(0.725, "rank=16,reg=0.6", EPOCHS, (16, 0.03, 0.015), range(3, 9)),
}


def sgd(name: str, inputs: Inputs) -> Job:
    parts, training = inputs.parts(name), SGD[name]
    peers = [training.peer("LIBMF, AVX", "libmf_sgd", parts)]
    if name == "ml-1m":
        if shutil.which("Rscript"):
            ladder = [["Rscript", PEERS / "libmf.R", parts, n] for n in training.peer_epochs]
            peers.append(Contender("LIBMF, recosystem", ladder, epochs=training.peer_epochs))
    peers.append(replace(evaluated(parts, ["funk-svd"], "rmse"), name="sparserec, defaults"))
    return training.job("funk-svd", parts, peers)


def als(name: str, inputs: Inputs) -> Job:
    parts, training = inputs.parts(name), ALS[name]
    peers = [training.peer(p, f"{p.lower()}_als", parts) for p in ("cmfrec", "LensKit")]
    return training.job("als", parts, peers)


def gibbs(inputs: Inputs) -> Job:
    parts = inputs.parts("ml-1m")
    target = 0.822
    ours = evaluated(parts, [f"bayes:epochs={n}" for n in (13, 14, 16, 24, 32)], "rmse")
    myfm = Contender("myFM", [peer("factors", "myfm_gibbs", parts, target)])
    return Job(ours, [myfm], lambda rmse, _: rmse <= target)


def judged(*call: object) -> Callable[[Report], tuple[float, float]]:
    command = [str(word) for word in (sys.executable, PEERS / "judge.py", *call)]
    return lambda report: (report["seconds"], float(subprocess.check_output(command)))


def ials_to_ndcg(rank: int, inputs: Inputs, epochs: Sequence[int] = (1, *EPOCHS)) -> Job:
    """The target is what implicit can reach, whose penalty is the same for every row."""
    parts = inputs.parts("ml-1m")

    def contender(name: str, command: Callable[[int], Command]) -> Contender:
        return Contender(name, [command(n) for n in epochs], judged("ndcg", parts, rank), epochs)

    spec = f"ials:rank={rank},epochs="
    ours = contender(
        "sparserec", lambda n: ["sparserec_bench", "fit-implicit", parts, f"{spec}{n}"]
    )
    peers = [
        contender("implicit", lambda n: peer("ials", "implicit_ials", parts, rank, n, 0.32, 8.8)),
        contender(
            "irspack", lambda n: peer("ials", "irspack_ials", parts, rank, n, 0.32, 0.0067, 1)
        ),
    ]
    return Job(ours, peers, lambda quality, _: quality >= 0.304)


def ials_to_loss(name: str, rank: int, inputs: Inputs) -> Job:
    """On generated data NDCG falls with each epoch, for every contender. So all minimise one
    objective instead, to within 1% of where our third epoch ends."""
    parts, terms, steps = inputs.parts(name), (0.17, 10.0), range(4, 13)
    read = judged("loss", parts, rank, *terms)
    peers = [
        Contender(
            p, [peer("ials", f"{p}_ials", parts, rank, n, *terms) for n in steps], read, steps
        )
        for p in ("irspack", "implicit")
    ]
    spec = f"ials:rank={rank},epochs=3,unobserved={terms[0]},reg={terms[1]},reg_exponent=0"
    ours = [["sparserec_bench", "fit-implicit", parts, spec]]
    return Job(
        Contender("sparserec", ours, read, [3]), peers, lambda theirs, own: theirs <= 1.01 * own
    )


def list_all(name: str, inputs: Inputs) -> Job:
    model = inputs.factor_model(name, 128)
    implicit = Contender("implicit", [peer("serving", "list_all", model)])
    return Job(driver("list-all", model), [implicit], same)


def list_one(name: str, inputs: Inputs) -> Job:
    model = inputs.factor_model(name, 64)
    implicit = Contender("implicit", [peer("serving", "list_one", model, 500)])
    return Job(driver("list-one", model, 500), [implicit], same)


def open_model(how: str, inputs: Inputs) -> Job:
    model = inputs.factor_model("book-crossing", 64)
    reading = Contender("reading it", [["sparserec_bench", "read-bytes", model]])
    return Job(driver(how, model), [reading], same)


def bspm(inputs: Inputs) -> Job:
    parts = inputs.parts("gowalla")
    spec = "graph-svd:filter=bspm"
    ours = evaluated(parts, [spec], "recall@20", "--feedback=implicit", timed="everything")
    scipy = Contender("SciPy", [peer("plain", "bspm", parts)])
    return Job(ours, [scipy], lambda recall, _: recall >= 0.1915)


def file_to_lists(name: str, inputs: Inputs) -> Job:
    """Everyone's ten best new items, from a log. Both are judged on the window after it."""
    folder = inputs.log_parts(name)
    read = judged("lists", folder)
    recipe = peer("two_stages", "file_to_lists", folder, LOG_WINDOWS[name][1])
    peers = [Contender("SciPy and LightGBM", [recipe], read)]
    return Job(replace(driver("file-to-lists", folder), read=read), peers, unjudged)


def list_one_of_log(inputs: Inputs) -> Job:
    return Job(driver("list-one", inputs.log_model("online-retail"), 2000), [], same)


def training(name: str, path: Path, spec: str) -> Contender:
    """The model stays beside the data."""
    command = ["sparserec", "train", path, "--model", spec, "--format=json"]
    command += ["--output", path.with_suffix(".srec")]
    return Contender(name, [command], lambda report: (report["wall"], report["ratings"]))


def train_on_log(name: str, specs: Sequence[str], inputs: Inputs) -> Job:
    ours, *others = (training(spec, inputs.generated(name, is_log=True), spec) for spec in specs)
    return Job(ours, others, same)


def sparse_ease(name: str, inputs: Inputs) -> Job:
    """SANSA runs with a third of our weights, which is quicker for it and less accurate."""
    parts = inputs.parts(name)
    ours = evaluated(parts, ["sparse-ease"], "recall@20", "--feedback=implicit")
    sansa = Contender("SANSA", [peer("sparse_ease", "sansa_fit", parts, 100, 20)])
    return Job(ours, [sansa], unjudged)


def list_one_of_tables(name: str, inputs: Inputs) -> Job:
    ours, *others = (
        replace(driver("list-one", inputs.model(name, spec), 5000), name=spec)
        for spec in ("rp3beta", "graph-svd", "sparse-ease", "auto")
    )
    return Job(ours, others, unjudged)


def filtered(spec: str, inputs: Inputs) -> Job:
    model = inputs.model("book-crossing", spec)
    unfiltered, *others = (
        replace(driver("list-filtered", model, kind), name=kind)
        for kind in ("none", "deny", "allow")
    )
    return Job(unfiltered, others, unjudged)


def million_items(inputs: Inputs) -> Job:
    whole, tenth = (
        training(f"{items:,} items", inputs.wide_log(items), "auto") for items in (10**6, 10**5)
    )
    return Job(whole, [tenth], unjudged)


def list_one_of_million(inputs: Inputs) -> Job:
    data = inputs.wide_log(10**6)
    model = data.with_suffix(".srec")
    if not model.exists():
        run_tool("train", data, "--output", model)
    return Job(driver("list-one", model, 20_000), [], same)


def to_hit_rate(inputs: Inputs) -> Job:
    """The peer is stopped once it has clearly lost."""
    path, target, limit = inputs.data / "sasrec-ml-1m/ml-1m.txt", 0.30, 420

    def read(report: Report) -> tuple[float, float]:
        result = report["results"][0]
        return result["fit_seconds"], result["metrics"]["hit@10"]["value"]

    call = ["sparserec", "evaluate", path, "--ordered", "--split=last:n=1,reveal=1"]
    specs = [
        f"sequence-net:patience=0,{more}" for more in ("epochs=1,rank=64", "epochs=1", "epochs=2")
    ]
    ours = [[*call, "--metric=hit@10", "--format=json", "--model", spec] for spec in specs]
    theirs = [
        os.environ["RECTOOLS_PYTHON"],
        PEERS / "sasrec.py",
        "to_hit_rate",
        path,
        target,
        limit,
    ]
    peers = [Contender("RecTools' SASRec", [theirs])]
    return Job(Contender("sparserec", ours, read), peers, lambda hits, _: hits >= target)


def next_item_list_one(inputs: Inputs) -> Job:
    path = inputs.work / "sequence.srec"
    data = inputs.data / "sasrec-ml-1m/ml-1m.txt"
    run_tool("train", data, "--ordered", "--model=sequence", "--output", path)
    return Job(driver("list-one", path, 2000), [], same)


def frame_to_lists(inputs: Inputs) -> Job:
    """As in ials_to_loss, the peers must come within 1% of where our third epoch ends."""
    parts = inputs.parts("10m")
    read = judged("loss", parts, 64, 0.17, 10.0)

    def contender(name: str, epochs: Iterable[int], python: str = sys.executable) -> Contender:
        call = [python, PEERS / "frames.py", f"{name.lower()}_lists", parts]
        return Contender(name, [[*call, n] for n in epochs], read)

    peers = [contender(name, range(3, 13)) for name in ("implicit", "irspack")]
    peers.append(contender("RecTools", range(3, 13), os.environ["RECTOOLS_PYTHON"]))
    return Job(contender("sparserec", [3]), peers, lambda theirs, own: theirs <= 1.01 * own)


def python_fit(inputs: Inputs) -> Job:
    parts, spec = inputs.parts("10m"), "ials:rank=64"
    python = Contender("from Python", [peer("frames", "sparserec_fit", parts, spec)])
    return Job(driver("fit-columns", parts / "train.csv", spec), [python], same)


def python_list_one(inputs: Inputs) -> Job:
    model = inputs.factor_model("ml-1m", 64)
    calls = [
        Contender(call, [peer("frames", "sparserec_list_one", model, 5000, call)])
        for call in ("recommend_arrays", "recommend")
    ]
    return Job(driver("list-one", model, 5000), calls, same)


def beside_avx2(make: MakeJob, inputs: Inputs) -> Job:
    """Our side of a job, on the best instructions and on AVX2."""
    job = make(inputs)
    narrower = [["env", "SPARSEREC_INSTRUCTION_SET=AVX2", *call] for call in job.ours.ladder]
    return replace(job, peers=[replace(job.ours, name="AVX2", ladder=narrower)])


def on_sets(job: str, make: Callable[[str, Inputs], Job], *more: str) -> dict[str, MakeJob]:
    """On MovieLens 1M, on any further sets, and on the generated ones."""
    others = {f"{job}-{name}": partial(make, name) for name in (*more, *RACED)}
    return {job: partial(make, "ml-1m"), **others}


JOBS: dict[str, MakeJob] = {
    "read": read_csv,
    "read-parts": read_parts,
    "read-parquet": read_parquet,
    "svd-1": partial(svd, 1, "ml-1m"),
    **{
        f"svd-{rank}-{name}": partial(svd, rank, name)
        for name in ("gowalla", "book-crossing")
        for rank in (1, 2)
    },
    "svd-8-gowalla": partial(svd, 8, "gowalla"),
    **on_sets("svd-50", partial(svd, 50)),
    "svd-200": partial(svd, 200, "ml-1m"),
    "svd-448-gowalla": partial(svd, 448, "gowalla"),
    **on_sets("similarity", similarity, "gowalla"),
    **on_sets("correlations", correlations),
    **on_sets("item-knn", item_knn),
    **on_sets("sgd", sgd),
    **on_sets("als", als),
    "gibbs": gibbs,
    **{f"ials-{rank}": partial(ials_to_ndcg, rank) for rank in (64, 128, 256)},
    "ials-64-15-epochs": partial(ials_to_ndcg, 64, epochs=[15]),
    **{f"ials-64-{name}": partial(ials_to_loss, name, 64) for name in RACED},
    **on_sets("list-all", list_all, "gowalla"),
    "list-one": partial(list_one, "ml-1m"),
    "list-one-340k": partial(list_one, "book-crossing"),
    **{how: partial(open_model, how) for how in ("open", "map")},
    "bspm": bspm,
    **{f"auto-{name}": partial(file_to_lists, name) for name in LOG_WINDOWS},
    "auto-list-one": list_one_of_log,
    **{f"auto-{name}": partial(train_on_log, name, ["auto", "rp3beta"]) for name in RACED},
    **{f"sparse-ease-{name}": partial(sparse_ease, name) for name in LARGE_CATALOGUES},
    **{f"tables-list-one-{name}": partial(list_one_of_tables, name) for name in LARGE_CATALOGUES},
    **{f"filters-{spec}": partial(filtered, spec) for spec in ("ials", "rp3beta", "auto")},
    "million-items": million_items,
    "million-items-list-one": list_one_of_million,
    "python-lists": frame_to_lists,
    "python-fit": python_fit,
    "python-list-one": python_list_one,
    "sequence-net": to_hit_rate,
    "sequence-list-one": next_item_list_one,
    **{f"sequence-{name}": partial(train_on_log, name, ["sequence"]) for name in RACED},
}
JOBS |= {
    f"avx2-{name}": partial(beside_avx2, JOBS[name])
    for name in ("svd-50", "svd-448-gowalla", "similarity", "sgd", "als", "ials-128", "list-all")
}
