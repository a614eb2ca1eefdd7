"""The tool shares its machine."""

import os
import resource
import shutil
import signal
import subprocess
import time
import unittest
from pathlib import Path

from tool import SPARSEREC, ToolTest


class MachineTest(ToolTest):
    def generate(self, *shape):
        self.run_tool("datasets", "generate", *shape, "--output=ratings.csv")

    def test_a_model_in_use_survives_a_copy_over_its_file(self):
        self.generate("--ratings=60000", "--users=12000")
        for name, seed in (("live", 1), ("new", 2)):
            self.run_tool(
                "train",
                "ratings.csv",
                "--model=als:rank=4,epochs=1",
                "--seed",
                seed,
                "--output",
                name,
            )
        command = (
            "recommend",
            self.scratch / "live",
            "--all",
            "--format=csv",
            "--threads=1",
            "--quiet",
        )
        expected = self.run_tool(*command, encoding=None).stdout
        # The lists fill the pipe many times, so most are made after the copy.
        with subprocess.Popen([SPARSEREC, *command], stdout=subprocess.PIPE) as reader:
            start = reader.stdout.read(100)
            shutil.copyfile(self.scratch / "new", self.scratch / "live")
            self.assertTrue(start + reader.stdout.read() == expected)
        self.assertEqual(reader.returncode, 0)

    def test_a_limit_on_address_space_is_a_memory_limit(self):
        self.generate("--ratings=200000", "--users=20000", "--items=20000")

        def limit():
            resource.setrlimit(resource.RLIMIT_AS, (800 << 20,) * 2)

        options = {"preexec_fn": limit, "env": self.environment | {"OMP_NUM_THREADS": "128"}}
        refusal = self.run_tool(
            "train", "ratings.csv", "--model=als:rank=4096", "--output=m", status=1, **options
        )
        self.assertIn("the memory limit is", refusal.stderr)
        self.run_tool("train", "ratings.csv", "--model=als:rank=8", "--output=m", **options)

    def test_a_control_groups_limits_are_respected(self):
        # In a mount namespace of its own, the tool sees these files and no real group.
        script = (
            "mount -t tmpfs none /sys/fs/cgroup && echo 90000000 >/sys/fs/cgroup/memory.max && "
            'echo 100000 100000 >/sys/fs/cgroup/cpu.max && exec "$@"'
        )
        confined = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, "sh"]
        groups = Path("/proc/self/cgroup").read_text()
        if "0::" not in groups or subprocess.run([*confined, "true"]).returncode != 0:
            self.skipTest("there are no control groups of version 2, or no user namespaces")
        self.generate("--ratings=200000", "--users=20000", "--items=20000")
        train = [SPARSEREC, "train", "ratings.csv", "--output=m", "--quiet"]
        options = {"cwd": self.scratch, "capture_output": True, "text": True}
        refusal = subprocess.run([*confined, *train, "--model=als:rank=1024"], **options)
        self.assertIn("the memory limit is 90 MB", refusal.stderr)

        self.run_tool(*train[1:], "--model=als:rank=4,epochs=1")
        lists = [*confined, SPARSEREC, "recommend", self.scratch / "m", "--all", "--format=csv"]
        with subprocess.Popen(lists, stdout=subprocess.PIPE) as tool:
            tool.stdout.read(100_000)
            self.assertEqual(len(os.listdir(f"/proc/{tool.pid}/task")), 1)
            tool.kill()

    def test_ctrl_c_ends_a_wait_for_input(self):
        reading, writing = os.pipe()
        self.addCleanup(os.close, writing)
        self.addCleanup(os.close, reading)
        with subprocess.Popen(
            [SPARSEREC, "inspect", "-"], stdin=reading, stderr=subprocess.PIPE
        ) as tool:
            # It reads from a copy of the descriptor.
            folder = Path(f"/proc/{tool.pid}")
            while not self.sleeps_on_input(folder):
                time.sleep(0.01)
            tool.send_signal(signal.SIGINT)
            self.assertEqual(tool.wait(60), 130)

    @staticmethod
    def sleeps_on_input(folder):
        is_asleep = (folder / "stat").read_text().split()[2] == "S"
        return is_asleep and (folder / "fd/3").exists()


if __name__ == "__main__":
    unittest.main()
