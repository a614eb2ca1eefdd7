"""Runs the sparserec command as a user would."""

import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SPARSEREC = os.environ["SPARSEREC"]
ROOT = Path(__file__).resolve().parents[2]


def real_data():
    """The folder of real data sets. Without one, the calling file is reported as skipped."""
    if "SPARSEREC_DATA" not in os.environ:
        print("skipped: SPARSEREC_DATA is not set")
        sys.exit(77)
    return Path(os.environ["SPARSEREC_DATA"])


class ToolTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.scratch = Path(folder.name)
        # Whatever a test asks for, it leaves the user's cache alone and stays on this machine.
        self.environment = os.environ | {
            "XDG_CACHE_HOME": str(self.scratch / "cache"),
            "SPARSEREC_MIRROR": (self.scratch / "no-mirror").as_uri(),
        }

    def write(self, name, content):
        path = self.scratch / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def run_tool(self, *arguments, status=0, **options):
        options = {"env": self.environment, "cwd": self.scratch, "encoding": "utf-8"} | options
        done = subprocess.run([SPARSEREC, *map(str, arguments)], capture_output=True, **options)
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def json(self, *arguments, **options):
        return json.loads(self.run_tool(*arguments, "--format", "json", **options).stdout)

    def assert_fails(self, arguments, status, *words):
        message = self.run_tool(*arguments, status=status).stderr
        for word in words:
            self.assertIn(word, message)

    def measure(self, data, model, metric, *arguments):
        report = self.json("evaluate", data, "--model", model, "--metric", metric, *arguments)
        return report["results"][0]["metrics"][metric]["value"]
