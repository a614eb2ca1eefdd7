"""The rules of docs/architecture.md, checked on the sources."""

import graphlib
import re
import unittest
from pathlib import Path

from tool import ROOT

SOURCES = ROOT / "lib/src"
FILES = {path.relative_to(SOURCES): path.read_text() for path in SOURCES.rglob("*.[ch]pp")}
MANUAL = (ROOT / "docs/architecture.md").read_text()
LAYERS = re.findall(r"^\| `(\w+)/` \|", MANUAL, re.MULTILINE)
# Within a layer too, none of these folders may include a later one.
INNER = [
    "recommend/scorers",
    "recommend/training",
    "recommend/models",
    "io/sources",
    "io/tables",
    "io/arrow",
]


def includes(text):
    return [name for name in re.findall(r'#include "(.*)"', text) if (SOURCES / name).exists()]


def is_upward(name, included):
    if name.parts[0] == included.parts[0]:
        folders = ["/".join(path.parts[:2]) for path in (name, included)]
        return set(folders) <= set(INNER) and INNER.index(folders[1]) > INNER.index(folders[0])
    return LAYERS.index(included.parts[0]) > LAYERS.index(name.parts[0])


def files_with(pattern, *folders):
    return sorted(
        str(name)
        for name, text in FILES.items()
        if str(name).startswith(folders or "") and re.search(pattern, text)
    )


class LayersTest(unittest.TestCase):
    def test_the_manual_lists_every_folder(self):
        self.assertEqual(set(LAYERS), {name.parts[0] for name in FILES})

    def test_a_folder_includes_only_those_before_it(self):
        upward = [
            (str(name), included)
            for name, text in FILES.items()
            for included in includes(text)
            if is_upward(name, Path(included))
        ]
        self.assertEqual(upward, [])

    def test_no_files_include_each_other_in_a_circle(self):
        uses = {}
        for name, text in FILES.items():
            stem = str(name)[:-4]
            uses.setdefault(stem, set()).update({other[:-4] for other in includes(text)} - {stem})
        self.assertEqual(set(graphlib.TopologicalSorter(uses).static_order()), set(uses))

    def test_the_core_opens_no_file(self):
        core = LAYERS[LAYERS.index("kernels") : LAYERS.index("io")]
        self.assertEqual(files_with(r"fstream|<filesystem>|fopen", *core), [])

    def test_models_and_storage_know_of_no_other_process(self):
        folders = ("recommend/models", "recommend/scorers", "io")
        self.assertEqual(
            files_with(r"all_reduce|total_(count|sum)|cluster\.hpp|\.cluster\b|mpirun", *folders),
            [],
        )

    def test_the_library_names_no_flag(self):
        self.assertEqual(files_with(r'"[^"\n]*(?<!iconv )(?<![\w(-])--[a-z]{3}'), [])

    def test_the_tool_includes_only_public_headers(self):
        tool = ROOT / "tools/cli"
        for path in tool.rglob("*.[ch]pp"):
            self.assertEqual(includes(path.read_text()), [], path)


if __name__ == "__main__":
    unittest.main()
