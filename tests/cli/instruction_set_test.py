import re
import unittest

from tool import ToolTest


class InstructionSetTest(ToolTest):
    def choose(self, name):
        self.environment["SPARSEREC_INSTRUCTION_SET"] = name

    def available(self):
        self.choose("MMX")
        message = self.run_tool("--version", status=2).stderr
        return re.search("one of (.*) here; got 'MMX'", message)[1].split(", ")

    def test_each_can_be_chosen_and_gives_equal_bytes_at_any_thread_count(self):
        self.run_tool("datasets", "generate", "--ratings", 20_000, "--output", "ratings.csv")
        names = self.available()
        models = set()
        for name in names:
            self.choose(name.lower())
            self.assertIn(f"({name})", self.run_tool("--version").stdout)
            saved = set()
            for threads in (1, 3):
                options = ["--model", "als", "--threads", threads, "--output", f"{name}{threads}"]
                self.run_tool("train", "ratings.csv", *options)
                saved.add((self.scratch / f"{name}{threads}").read_bytes())
            self.assertEqual(len(saved), 1)
            models |= saved
        # Vectors of other widths add in other orders, which shows that the kernels did change.
        self.assertEqual(len(models) > 1, len(names) > 1)


if __name__ == "__main__":
    unittest.main()
