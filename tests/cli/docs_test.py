"""The commands and the links of the manual, and the examples of --help.

A command runs if stand-ins exist for its files. Any other must still be a valid call.
"""

import os
import re
import shlex
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from tool import ROOT, SPARSEREC, ToolTest

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
CALL = re.compile(r"(?:^|\s)(?:[^\s=]*bin/sparserec|sparserec|tools/run) +([^\s|>&][^|>&]*)")

TITLES = ["Toy Story (1995)", '"Matrix, The (1999)"', *(f"Film {n}" for n in range(3, 61))]
GENRES = ["Comedy", "Crime", "Drama", "Horror", "Western"]
STAND_INS = {
    "movies.csv": "movieId,title,genres\n"
    + "".join(f"{n},{title},{GENRES[n % 5]}\n" for n, title in enumerate(TITLES, 1)),
    "pairs.csv": "1,2\n42,7\n",
    "sold-out.txt": "3\n4\n",
    "jester-data-1.csv": "2,-7.82,99,8.79\n3,4.08,-0.29,6.36\n1,99,99,9.03\n",
    "matrix.mtx": "%%MatrixMarket matrix coordinate real general\n3 3 3\n1 1 4\n2 2 3\n3 1 1\n",
    "notes/blood.txt": "Blood carries oxygen from the lungs.",
    "notes/lungs.txt": "The lungs take oxygen from the air.",
    "notes/heart.txt": "The heart pumps blood to the lungs.",
}


def command_lines(page):
    for language, block in BLOCK.findall(page.read_text(encoding="utf-8")):
        if language in ("sh", ""):
            for line in block.replace("\\\n", " ").splitlines():
                yield re.sub(r"(^|\s)#.*", "", line).strip()


def calls_in(line):
    """The arguments of each use of the tool. A nested one stands for a SPEC, and comes first."""
    nested = re.search(r"[$<]\((.*)\)", line)
    if nested:
        return calls_in(nested[1]) + calls_in(line.replace(nested[0], "baseline"))
    return [shlex.split(arguments) for arguments in CALL.findall(line)]


def shrunk(line):
    return re.sub(r"--ratings \d+", "--ratings 20000", line)


def values_of(option, call):
    return [value for name, value in zip(call, call[1:], strict=False) if name == option]


class Commands(ToolTest):
    def setUp(self):
        super().setUp()
        folder = Path(SPARSEREC).resolve().parent
        self.environment |= {"PATH": f"{folder}:{os.environ['PATH']}", "OMP_NUM_THREADS": "1"}
        self.environment["HOME"] = str(self.scratch)
        self.downloads = {dataset["name"] for dataset in self.json("datasets", "list")}
        self.downloads.add("online-retail")  # The tutorial's own test runs its commands.
        (self.scratch / "stand-ins/notes").mkdir(parents=True)
        for name, content in STAND_INS.items():
            self.write(f"stand-ins/{name}", content)
        shape = ["--ratings", 1500, "--users", 80, "--items", len(TITLES)]
        self.run_tool("datasets", "generate", *shape, "--output", "stand-ins/ratings.csv")

    def is_cheap(self, call, folder):
        if call[0] in ("reproduce", "tune") or self.downloads.intersection(call):
            return False
        written = values_of("--output", call) + values_of("--report", call)
        files = [word for word in call if re.fullmatch(r"[\w/~.-]*(\.[A-Za-z]+|/\w*)", word)]
        return all(word in written or (folder / word).exists() for word in files)

    def assert_valid(self, call):
        """Without its files a valid call exits with 1, and a bad one with 2."""
        ratings = self.scratch / "stand-ins/ratings.csv"
        empty = Path(tempfile.mkdtemp(dir=self.scratch))
        # To `reproduce`, a missing file is an unknown name.
        (empty / "my-table.json").write_text("{}")
        probes = [call]
        for option in ("--model", "--metric"):
            probes += [["evaluate", "absent", option, value] for value in values_of(option, call)]
        for spec in values_of("--split", call):
            probes.append(["split", ratings, "--split", spec, "--output", self.scratch / "probe"])
        for probe in probes:
            done = subprocess.run(
                [SPARSEREC, *probe],
                cwd=empty,
                env=self.environment,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
            )
            self.assertIn(done.returncode, (0, 1), done.stderr)

    def check(self, line, folder):
        """Whether the line was run."""
        line = shrunk(line)
        calls = calls_in(line)
        if not calls:
            return False
        programs = {part.split()[0] for part in line.split("|")}
        is_plain = programs <= {"sparserec", "echo"} and not re.search("[<>&]", line)
        if not (is_plain and all(self.is_cheap(call, folder) for call in calls)):
            for call in calls:
                self.assert_valid(call)
            return False
        done = subprocess.run(
            ["bash", "-o", "pipefail", "-c", line],
            cwd=folder,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        self.assertEqual(done.returncode, 0, done.stderr)
        return True

    def test_the_manuals_commands_work(self):
        ran = 0
        for number, page in enumerate(PAGES):
            folder = shutil.copytree(self.scratch / "stand-ins", self.scratch / str(number))
            for line in command_lines(page):
                with self.subTest(page=page.name, line=line):
                    ran += self.check(line, folder)
        self.assertGreater(ran, 20)

    def test_the_examples_of_help_are_valid(self):
        overview = self.run_tool("--help").stdout
        commands = re.findall(r"^  ([a-z]+(?: [a-z]+)?)  ", overview, re.MULTILINE)
        self.assertIn("lsi index", commands)
        for command in commands:
            examples = self.run_tool("help", *command.split()).stdout.split("Examples:\n")[1]
            for line in examples.splitlines():
                with self.subTest(line):
                    for call in calls_in(shrunk(line)):
                        self.assert_valid(call)

    def test_a_bad_call_is_caught(self):
        for line in (
            "sparserec evalute ml-100k",
            "sparserec evaluate ml-100k --modle svd",
            "mpirun -n 2 sparserec train big.csv --model svd:rnak=3 --output m",
            "sparserec evaluate big.csv --split kfold:k=3",
            "sparserec similar ratings.csv --similarity cosine --item absent",
        ):
            with self.subTest(line), self.assertRaises(AssertionError):
                self.check(line, self.scratch / "stand-ins")


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


class Links(unittest.TestCase):
    def test_every_relative_link_resolves(self):
        for page in PAGES:
            prose = re.sub(r"`[^`\n]*`", "", BLOCK.sub("", page.read_text(encoding="utf-8")))
            for link in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", prose):
                with self.subTest(page=page.name, link=link):
                    path, _, anchor = link.partition("#")
                    target = page.parent / path if path else page
                    self.assertTrue(target.exists())
                    if anchor:
                        self.assertIn(anchor, anchors(target))


if __name__ == "__main__":
    unittest.main()
