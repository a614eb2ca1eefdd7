"""A system that is too old is told so before anything is installed or compiled."""

import os
import subprocess
import unittest

from tool import ROOT, ToolTest


class RequirementsTest(ToolTest):
    def configure(self, highway, *options):
        """Looks for the requirements alone, and finds a Highway of that version."""
        self.write("hwy-config.cmake", "")
        self.write("hwy-config-version.cmake", f"set(PACKAGE_VERSION {highway})")
        self.write(
            "CMakeLists.txt",
            "cmake_minimum_required(VERSION 3.22)\nproject(requirements CXX)\n"
            f'include("{ROOT}/cmake/Requirements.cmake")\n',
        )
        command = ["cmake", "-B", "build", "-GNinja", f"-Dhwy_DIR={self.scratch}", *options]
        done = subprocess.run(command, cwd=self.scratch, capture_output=True, text=True)
        return done.returncode, " ".join(done.stderr.split())

    def test_cmake_refuses_an_old_library_unless_told_to_try(self):
        status, message = self.configure("0.16.0", "-DSPARSEREC_CHECK_VERSIONS=ON")
        self.assertEqual(status, 1)
        self.assertIn("needs Highway 1.0.3 or later, and this is 0.16.0", message)
        self.assertEqual(self.configure("2.0.0"), (0, ""))
        self.assertEqual(self.configure("0.16.0", "-DSPARSEREC_CHECK_VERSIONS=OFF"), (0, ""))

    def run_with_apt_offering(self, highway):
        """tools/run on a system with no packages, whose apt-get fails to install any."""
        for name, script in {
            "dpkg-query": "",
            "apt-cache": f"echo '  Candidate: {highway}'",
            "apt-get": '[ "$1" = update ] || exit 99',
            "sudo": '"$@"',
        }.items():
            self.write(name, f"#!/bin/sh\n{script}\n").chmod(0o755)
        environment = os.environ | {"PATH": f"{self.scratch}:{os.environ['PATH']}"}
        return subprocess.run(ROOT / "tools/run", env=environment, capture_output=True, text=True)

    @unittest.skipUnless(os.path.exists("/usr/bin/dpkg"), "this is not Debian or Ubuntu")
    def test_tools_run_installs_nothing_on_an_old_system(self):
        for offered, shown in (("0.16.0-2", "0.16.0-2"), ("(none)", "none")):
            done = self.run_with_apt_offering(offered)
            self.assertEqual(done.returncode, 1)
            self.assertIn(f"1.0.3 or later, and this system offers {shown}.", done.stderr)
        self.assertEqual(self.run_with_apt_offering("1.0.3-3").returncode, 99)


if __name__ == "__main__":
    unittest.main()
