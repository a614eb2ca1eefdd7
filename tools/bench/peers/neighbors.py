"""Peers for item similarity and item kNN."""

from collections.abc import Callable
from pathlib import Path

import scipy.sparse as sp
from common import THREADS, Report, frame, load, main, rmse, timed


def summed_similarity(compute: Callable[[], sp.spmatrix]) -> Report:
    """Each peer counts an item among its own neighbours, so it is asked for one more."""
    seconds, nearest = timed(compute)
    total = nearest.data.sum(dtype=float) - nearest.diagonal().sum(dtype=float)
    return {"seconds": seconds, "quality": total}


def implicit_cosine(parts: Path, count: int) -> Report:
    from implicit.nearest_neighbours import CosineRecommender

    ratings = load(parts, "all").astype(float)
    model = CosineRecommender(K=count + 1, num_threads=THREADS)
    return summed_similarity(lambda: model.fit(ratings, show_progress=False) or model.similarity)


def similaripy_cosine(parts: Path, count: int) -> Report:
    from similaripy import cosine

    items = load(parts, "all").T
    return summed_similarity(lambda: cosine(items, k=count + 1, verbose=False, num_threads=THREADS))


def sparse_dot_topn_cosine(parts: Path, count: int) -> Report:
    from sklearn.preprocessing import normalize
    from sparse_dot_topn import sp_matmul_topn

    ratings = load(parts, "all")

    def compute() -> sp.spmatrix:
        items = normalize(ratings.T.tocsr())
        return sp_matmul_topn(items, items.T.tocsr(), top_n=count + 1, n_threads=THREADS)

    return summed_similarity(compute)


def irspack_cosine(parts: Path, count: int) -> Report:
    from irspack.recommenders._knn import CosineSimilarityComputer

    ratings = load(parts, "all").astype(float)

    def compute() -> sp.spmatrix:
        items = ratings.T.tocsr()
        computer = CosineSimilarityComputer(items, 0.0, True, THREADS, 128)
        return computer.compute_similarity(items, count + 1)

    return summed_similarity(compute)


def surprise_knn(parts: Path) -> Report:
    from surprise import Dataset, KNNBaseline, Reader

    train = Dataset.load_from_df(frame(load(parts, "train")), Reader()).build_full_trainset()
    test = frame(load(parts, "test"))
    pairs = list(test.itertuples(index=False))
    options = {"name": "pearson_baseline", "user_based": False}
    model = KNNBaseline(sim_options=options, verbose=False)
    seconds, answers = timed(lambda: model.fit(train).test(pairs))
    return {"seconds": seconds, "quality": rmse([answer.est for answer in answers], test)}


def lenskit_knn(parts: Path) -> Report:
    from factors import lenskit_race
    from lenskit.knn import ItemKNNScorer

    fit, predict, error = lenskit_race(ItemKNNScorer(max_nbrs=20, save_nbrs=1000), parts)
    return {"seconds": fit + predict, "quality": error}


if __name__ == "__main__":
    main(globals())
