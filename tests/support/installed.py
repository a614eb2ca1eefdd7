"""Uses an installed sparserec as a user would, outside the checkout."""

import os
import re
import shlex
import subprocess
from pathlib import Path

from tool import ROOT, ToolTest

BUILD = Path(os.environ["SPARSEREC_BUILD"])
CXX = os.environ.get("CXX", "c++")


def only(paths):
    (path,) = paths
    return path


class InstalledTest(ToolTest):
    def setUp(self):
        super().setUp()
        shape = ["--ratings", 8000, "--users", 300, "--items", 100]
        self.run_tool("datasets", "generate", *shape, "--output", "ratings.csv")
        self.rmse = self.measure("ratings.csv", "svd", "rmse", "--split", "kfold")
        example = re.search(r"```cpp\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)
        self.write("readme_example.cpp", example[1])

    def call(self, *command, **variables):
        environment = self.environment | {name: str(value) for name, value in variables.items()}
        done = subprocess.run(
            command, cwd=self.scratch, env=environment, capture_output=True, text=True
        )
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return done.stdout

    def pkg_config(self, prefix, *options):
        folder = only(prefix.rglob("sparserec.pc")).parent
        return shlex.split(self.call("pkg-config", *options, "sparserec", PKG_CONFIG_PATH=folder))

    def assert_tool_works(self, prefix):
        job = ["evaluate", "ratings.csv", "--model=svd", "--split=kfold", "--format=json"]
        self.assertIn(repr(self.rmse), self.call(prefix / "bin/sparserec", *job))
        for file in (
            "man/man1/sparserec.1",
            "bash-completion/completions/sparserec.bash",
            "fish/vendor_completions.d/sparserec.fish",
        ):
            self.assertIn("evaluate", (prefix / "share" / file).read_text())
        for mpi_component in BUILD.glob("lib*/libsparserec_mpi.so"):
            self.assertTrue((prefix / mpi_component.relative_to(BUILD)).exists())

    def assert_is_readme_output(self, printed):
        picks = self.json("recommend", "films.srec", "--user", "1", "--count", "5")
        items = [line.split()[0] for line in printed.splitlines()[:5]]
        self.assertEqual(items, [pick["item"] for pick in picks])
