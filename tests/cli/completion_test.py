import re
import shutil
import subprocess
import unittest

from tool import ToolTest


class Completion:
    """What both shells offer. Each gives complete(line), the words that may end the line."""

    def setUp(self):
        super().setUp()
        self.script = self.write("script", self.run_tool("completion", self.shell).stdout)
        self.write("my ratings.csv", "")

    def run_shell(self, *arguments):
        environment = self.environment | {"HOME": str(self.scratch)}
        done = subprocess.run(
            [self.shell, *arguments], cwd=self.scratch, env=environment, capture_output=True
        )
        self.assertEqual(done.stderr, b"")
        return sorted(line.split("\t")[0] for line in done.stdout.decode().splitlines() if line)

    def test_commands(self):
        self.assertEqual(self.complete("sparserec eval"), ["evaluate"])
        self.assertEqual(self.complete("sparserec datasets "), ["fetch", "generate", "list"])

    def test_options_are_those_of_the_commands_help(self):
        for command in ("evaluate", "datasets generate"):
            text = self.run_tool(*command.split(), "--help").stdout
            options = sorted(re.findall(r"^  (--[a-z-]+)", text, re.MULTILINE))
            self.assertEqual(self.complete(f"sparserec {command} --"), options)

    def test_values(self):
        models = sorted(model["name"] for model in self.json("models"))
        self.assertEqual(self.complete("sparserec evaluate x --model "), models)
        self.assertEqual(self.complete("sparserec models "), models)
        self.assertEqual(self.complete("sparserec evaluate x --metric nd"), ["ndcg@10"])
        self.assertEqual(self.complete("sparserec evaluate x --split kf"), ["kfold"])
        self.assertEqual(self.complete("sparserec svd x --format "), ["csv", "json", "table"])
        self.assertEqual(self.complete("sparserec svd x --rank "), [])

    def test_files_and_data_sets(self):
        self.assertEqual(self.complete("sparserec evaluate x --test my"), ["my ratings.csv"])
        offered = set(self.complete("sparserec evaluate --quiet m"))
        self.assertLessEqual({"ml-100k", "my ratings.csv"}, offered)
        self.assertNotIn("my ratings.csv", self.complete("sparserec datasets fetch m"))


class BashTest(Completion, ToolTest):
    shell = "bash"

    def complete(self, line):
        word = re.split(r"[ =:]|(?=@)", line)[-1]  # The part that bash replaces.
        code = """source ./script; COMP_LINE=$1 COMP_POINT=${#1}
                  _sparserec sparserec "$2"; printf '%s\\n' "${COMPREPLY[@]}" """
        return self.run_shell("-c", code, "bash", line, word)

    def test_words_that_bash_cuts(self):
        self.assertEqual(self.complete("sparserec svd x --format=j"), ["json"])
        self.assertEqual(self.complete("sparserec evaluate x --metric ndcg@1"), ["@10"])
        self.assertEqual(self.complete("sparserec train x --model svd:rank=5 --outp"), ["--output"])

    def test_another_shell_is_a_bad_call(self):
        self.assert_fails(["completion", "csh"], 2, "bash or fish")


@unittest.skipUnless(shutil.which("fish"), "fish is not installed")
class FishTest(Completion, ToolTest):
    shell = "fish"

    def complete(self, line):
        return self.run_shell("--no-config", "-c", "source ./script; complete -C $argv[1]", line)


if __name__ == "__main__":
    unittest.main()
