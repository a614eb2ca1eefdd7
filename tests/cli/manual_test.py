import re
import subprocess
import unittest

from tool import ToolTest


class ManualTest(ToolTest):
    def setUp(self):
        super().setUp()
        self.rendered = subprocess.run(
            ["groff", "-k", "-man", "-Tutf8", "-ww", "-P-cbou"],
            input=self.run_tool("manual").stdout,
            capture_output=True,
            encoding="utf-8",
            check=True,
        )

    def test_it_renders_without_warnings(self):
        self.assertEqual(self.rendered.stderr, "")

    def test_it_holds_each_commands_usage_options_and_examples_as_one_types_them(self):
        page = " ".join(self.rendered.stdout.split())
        commands = re.findall(r"^  (\S+(?: \S+)?)  ", self.run_tool("--help").stdout, re.MULTILINE)
        self.assertIn("datasets fetch", commands)
        for command in commands:
            text, examples = self.run_tool(*command.split(), "--help").stdout.split("Examples:\n")
            usage = text.splitlines()[0].removeprefix("Usage: ")
            options = re.findall(r"^  (--\S+(?: \S+)?)", text, re.MULTILINE)
            for part in [usage, *options, *examples.splitlines()]:
                self.assertTrue(" ".join(part.split()) in page, part)


if __name__ == "__main__":
    unittest.main()
