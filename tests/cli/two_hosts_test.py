"""A job over TCP. This file runs again in new namespaces, whose only network is one link to a
second host that each test makes."""

import json
import os
import re
import shlex
import signal
import subprocess
import sys
import unittest

from mpi import require_mpi
from tool import ROOT, SPARSEREC, ToolTest

NEAR, FAR = "10.0.0.1", "10.0.0.2"
UNSHARE = ["unshare", "--map-root-user", "--net", "--mount", "--uts"]
# In place of ssh. Open MPI tells hosts apart by their names.
AGENT = """#!/bin/sh
shift
exec ip netns exec far unshare --uts sh -c "hostname far; $*"
"""


def ip(command):
    return subprocess.check_output(["ip", *command.split()], encoding="utf-8")


def kill_far_host():
    for process in ip("netns pids far").split():
        os.kill(int(process), signal.SIGKILL)


def documented_settings():
    """The manual's keep-alive settings, with their times cut to a second."""
    manual = (ROOT / "docs/scale-out.md").read_text()
    settings = " ".join(re.findall(r"--mca oob_tcp_keepalive_\w+ \d+", manual))
    return shlex.split(re.sub(r"(time|intvl) \d+", r"\1 1", settings))


class TwoHostsTest(ToolTest):
    def setUp(self):
        super().setUp()
        ip("netns add far")
        self.addCleanup(ip, "netns delete far")
        self.addCleanup(kill_far_host)
        ip("link add near type veth peer name far netns far")
        self.addCleanup(ip, "link delete near")
        for prefix, device, address in (("", "near", NEAR), ("-netns far", "far", FAR)):
            ip(f"{prefix} address add {address}/24 dev {device}")
            ip(f"{prefix} link set {device} up")
            ip(f"{prefix} link set lo up")
        self.agent = self.write("agent", AGENT)
        self.agent.chmod(0o700)
        self.run_tool("datasets", "generate", "--ratings=30000", "--log", "--output=log.csv")

    def start(self, *arguments):
        launcher = f"mpirun --allow-run-as-root --bind-to none --host {NEAR},{FAR} -n 2"
        launcher += f" --mca plm_rsh_agent {self.agent} --mca pml ob1 --mca btl self,tcp"
        launcher += " --mca mpi_yield_when_idle 1"
        job = subprocess.Popen(
            [*launcher.split(), *documented_settings(), SPARSEREC, *arguments, "--threads=1"],
            env=self.environment,
            cwd=self.scratch,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
        )
        self.addCleanup(job.communicate)
        self.addCleanup(job.terminate)
        return job

    def assert_ends_the_job(self, fault):
        before = set(self.scratch.iterdir())
        job = self.start("train", "log.csv", "--model=ials:epochs=100000", "--output=model.srec")
        self.assertIn("read", job.stderr.readline())
        fault()
        self.assertNotEqual(job.wait(timeout=60), 0)
        self.assertEqual(set(self.scratch.iterdir()), before)

    def test_the_result_is_that_of_one_process(self):
        arguments = ("evaluate", "log.csv", "--model=rp3beta", "--model=item-knn", "--format=json")
        job = self.start(*arguments)
        report, notices = job.communicate(timeout=120)
        self.assertEqual(job.returncode, 0, notices)
        for shared, alone in zip(
            json.loads(report)["results"], self.json(*arguments[:-1])["results"], strict=True
        ):
            values = (result["metrics"]["ndcg@10"]["value"] for result in (shared, alone))
            self.assertAlmostEqual(*values, delta=1e-4)
        link = json.loads(ip("-json -stats link show near"))[0]
        self.assertGreater(link["stats64"]["rx"]["bytes"], 100_000)

    def test_a_cut_link_ends_the_job(self):
        self.assert_ends_the_job(lambda: ip("-netns far link set far down"))

    def test_a_lost_host_ends_the_job(self):
        def lose():
            ip("-netns far link set far down")
            kill_far_host()

        self.assert_ends_the_job(lose)


if __name__ == "__main__":
    require_mpi()
    if sys.argv[1:2] == ["--inside"]:
        subprocess.run(["mount", "-t", "tmpfs", "none", "/run"], check=True)
        unittest.main(argv=sys.argv[:1] + sys.argv[2:])
    if subprocess.run([*UNSHARE, "ip", "link", "add", "type", "veth"], check=False).returncode != 0:
        print("skipped: this system does not let users make networks")
        sys.exit(77)
    os.execvp(UNSHARE[0], [*UNSHARE, sys.executable, __file__, "--inside", *sys.argv[1:]])
