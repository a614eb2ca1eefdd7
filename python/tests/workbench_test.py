"""Evaluation, tuning, splits, data sets and linear algebra."""

import functools
import hashlib
import http.server
import json
import os
import pickle
import subprocess
import sys
import threading
import zipfile
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse as sp

import sparserec as sr


def figures(record):
    return [(result["model"], result["metrics"]) for result in record["results"]]


def test_an_evaluation_has_the_tools_digits_and_shows_itself(ratings, tool):
    ratings.to_csv("ratings.csv", index=False)
    models = ["svd:rank=3", sr.models.item_knn(neighbors=9)]
    result = sr.evaluate(ratings, models, split="kfold:folds=2", metrics=["rmse", "ndcg@5"], seed=3)
    flags = ["--split=kfold:folds=2", "--metric=rmse", "--metric=ndcg@5", "--seed=3"]
    expected = tool("evaluate", "ratings.csv", *(f"--model={m}" for m in models), *flags)
    assert figures(result.record) == figures(expected)
    assert result.table.rmse[0] == expected["results"][0]["metrics"]["rmse"]["value"]
    assert f"{result.table.rmse[1]:.4f} ±" in repr(pickle.loads(pickle.dumps(result)))
    assert "&lt;svg" in result._repr_html_()
    result.report("report.html")
    assert Path("report.html").read_text().count("<svg") > result._repr_html_().count("&lt;svg")


def test_the_parts_of_a_split_are_those_that_evaluate_uses(ratings):
    [(train, test)] = sr.split(ratings, "holdout")
    assert len(train.merge(ratings)) + len(test.merge(ratings)) == len(ratings)
    assert figures(sr.evaluate(train, "als", test=test).record) == figures(
        sr.evaluate(ratings, "als").record
    )
    assert len(sr.split(ratings, "kfold:folds=3")) == 3


def test_tuning_has_the_tools_trials(ratings, tool):
    ratings.to_csv("ratings.csv", index=False)
    tuning = sr.tune(ratings, "als", rank=4, trials=3)
    expected = tool("tune", "ratings.csv", "--model=als:rank=4", "--trials=3")
    assert (tuning.model, tuning.value) == (expected["model"], expected["value"])
    assert tuning.table.value.tolist() == [trial["value"] for trial in expected["trials"]]
    assert tuning._repr_html_().count("<tr>") == 4


def test_movielens_gives_the_tools_digits(real_data, tool):
    result = sr.evaluate(real_data / "ml-100k", "svd", split="given")
    expected = tool("evaluate", real_data / "ml-100k", "--model=svd", "--split=given")
    assert figures(result.record) == figures(expected)
    table = sr.reproduce("med", real_data)
    assert (table.misses, len(table.table)) == (0, 5)
    assert "reached" in repr(table)


@pytest.mark.parametrize("solver", ["block", "spectra"])
def test_svds_agrees_with_a_dense_svd(solver):
    matrix = sp.random(60, 40, 0.2, "coo", random_state=1)
    u, s, vt = sr.svds(matrix, k=5, solver=solver)
    left, values, right = np.linalg.svd(matrix.toarray())
    assert np.allclose(s, values[4::-1])
    assert np.allclose(u * s @ vt, left[:, :5] * values[:5] @ right[:5], atol=1e-3)
    assert np.allclose(sr.svds(matrix.toarray(), 5, return_singular_vectors=False), s)
    with pytest.raises(ValueError, match="40"):
        sr.svds(matrix, k=41)


def test_neighbors_are_those_of_brute_force():
    matrix = sp.random(80, 30, 0.3, "csr", random_state=2)
    columns = matrix.toarray() / np.linalg.norm(matrix.toarray(), axis=0)
    cosines = columns.T @ columns - 2 * np.eye(30)
    options = {"similarity": "cosine:shrinkage=0,min_overlap=1", "count": 3}
    nearest = sr.neighbors(matrix, **options).toarray()
    assert np.allclose(np.sort(nearest)[:, -3:], np.sort(cosines)[:, -3:], atol=1e-5)
    frame = sr.neighbors(matrix, frame="pandas", **options)
    assert frame[frame["rank"] == 1].neighbor.tolist() == cosines.argmax(axis=1).tolist()


def test_a_set_is_downloaded_verified_and_unpacked(ratings):
    with zipfile.ZipFile("tiny.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("tiny/ratings.csv", ratings.to_csv(index=False))
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=Path.cwd())
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()

        def entry(name, file, md5):
            url = f"http://127.0.0.1:{server.server_port}/{file}"
            return {"name": name, "downloads": [{"url": url, "md5": md5}]}

        md5 = hashlib.md5(Path("tiny.zip").read_bytes()).hexdigest()
        sets = [
            entry("tiny", "tiny.zip", md5),
            entry("bad", "tiny.zip", "0" * 32),
            entry("gone", "x.zip", md5),
        ]
        Path("sets.json").write_text(json.dumps(sets))
        environment = os.environ | {"SPARSEREC_CATALOGUE": "sets.json", "SPARSEREC_MIRROR": ""}

        def read(name):
            program = f"import sparserec as sr; print(len(sr.read({name!r})))"
            command = [sys.executable, "-c", program]
            return subprocess.run(command, env=environment, capture_output=True, text=True)

        assert read("tiny").stdout == "6000\n"
        assert "DataError" in read("bad").stderr and "MD5" in read("bad").stderr
        assert "404" in read("gone").stderr
        server.shutdown()
    assert [path.name for path in Path("cache/sparserec").glob("[a-z]*")] == ["tiny"]
