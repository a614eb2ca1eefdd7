"""Model files in format 1, which every later release must open and answer from as this one does.

    SPARSEREC=build/bin/sparserec python3 tests/support/fixtures.py

writes one for each model that has none. It never replaces one.
"""

import json
import os
import subprocess
import tempfile
from pathlib import Path

FOLDER = Path(__file__).resolve().parents[1] / "fixtures" / "format-1"
GENRES = ["space opera", "quiet drama"]
ITEMS = [f"i{item}" for item in range(8)]
# A row for each user, and 0 for no rating. Even users like even items.
RATINGS = ["51402150", "05140425", "42510040", "25041504", "50425201", "14250015"] * 2
HISTORY = "i0,5\ni1,2\ni4\n"
PAIRS = "user,item\n" + "".join(f"{user},{item}\n" for user in ("u1", "new") for item in ITEMS)


def run(*arguments, text=None):
    command = [os.environ["SPARSEREC"], *map(str, arguments), "--format", "json"]
    done = subprocess.run(command, input=text, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def model_names():
    return [model["name"] for model in run("models")]


def answers(path):
    """Scores by question and item. Order is left out, since rounding may swap near ties."""
    questions = {
        "known user": run("recommend", path, "--user", "u2", "--keep-seen"),
        "history": run("recommend", path, "--history", "-", text=HISTORY),
        "pairs": run("predict", path, "-", text=PAIRS),
    }
    return {
        f"{question}: {row['user']} {row['item']}": [row["score"], row["fallback"]]
        for question, rows in questions.items()
        for row in rows
    }


def write_data(folder):
    rows = [
        f"u{user},{ITEMS[(item + user // 6 * 2) % 8]},{rating}\n"
        for user, ratings in enumerate(RATINGS)
        for item, rating in enumerate(ratings)
        if rating != "0"
    ]
    (folder / "ratings.csv").write_text("user,item,rating\n" + "".join(rows))
    items = [f"{item},Film {n},{GENRES[n % 2]}\n" for n, item in enumerate(ITEMS)]
    (folder / "items.csv").write_text("item,title,genres\n" + "".join(items))


def write_missing(folder=FOLDER):
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        write_data(Path(scratch))
        for model in run("models"):
            path = folder / f"{model['name']}.srec"
            if path.exists():
                continue
            has_rank = any(parameter["name"] == "rank" for parameter in model["parameters"])
            spec = model["name"] + (":rank=2" if has_rank else "")
            data = [f"{scratch}/ratings.csv", "--items", f"{scratch}/items.csv"]
            data += ["--ordered"] * model["needs_order"]
            run("train", *data, "--model", spec, "--output", path)
            path.with_suffix(".json").write_text(json.dumps(answers(path)) + "\n")
            print(f"wrote {path.name}: {path.stat().st_size} bytes")


if __name__ == "__main__":
    write_missing()
