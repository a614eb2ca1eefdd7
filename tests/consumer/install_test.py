import re
import unittest

from installed import BUILD, CXX, InstalledTest, only
from tool import ROOT


class InstallTest(InstalledTest):
    def setUp(self):
        super().setUp()
        self.call("cmake", "--install", BUILD, "--prefix", self.scratch / "first")
        self.prefix = (self.scratch / "first").rename(self.scratch / "moved")
        self.library = min(self.prefix.rglob("libsparserec.*"))
        self.is_shared = self.library.suffix == ".so"

    def test_the_tool_runs_from_a_moved_prefix(self):
        self.assert_tool_works(self.prefix)
        if self.is_shared:
            loaded = self.call("ldd", self.prefix / "bin/sparserec")
            self.assertRegex(loaded, rf"libsparserec\.so\.\d+\.\d+ => {self.prefix}/")

    def test_find_package_gives_the_tools_digits(self):
        options = [f"-DCMAKE_PREFIX_PATH={self.prefix}"]
        self.call("cmake", "-S", ROOT / "tests/consumer", "-B", "build", "-GNinja", *options)
        self.call("cmake", "--build", "build")
        self.assertEqual(float(self.call("build/eigen_host", "ratings.csv")), self.rmse)
        cache = (self.scratch / "build/CMakeCache.txt").read_text()
        self.assertEqual("hwy_DIR" in cache, not self.is_shared)

    def test_an_optional_search_survives_a_missing_dependency(self):
        self.write(
            "CMakeLists.txt",
            "cmake_minimum_required(VERSION 3.22)\nproject(optional CXX)\n"
            "find_package(sparserec QUIET)\nmessage(STATUS found=${sparserec_FOUND})\n",
        )
        options = [f"-DCMAKE_PREFIX_PATH={self.prefix}", "-DCMAKE_DISABLE_FIND_PACKAGE_OpenMP=ON"]
        printed = self.call("cmake", "-B", "build", "-GNinja", *options)
        self.assertIn(f"found={int(self.is_shared)}", printed)

    def test_pkg_config_builds_the_readme(self):
        flags = self.pkg_config(self.prefix, "--cflags", "--libs")
        self.assertEqual("-lhwy" in flags, not self.is_shared)
        self.assertEqual(self.pkg_config(self.prefix, "--cflags", "--libs", "--static"), flags)
        self.call(CXX, "-std=c++20", "readme_example.cpp", *flags, "-o", "example")
        self.assert_is_readme_output(self.call("./example", LD_LIBRARY_PATH=self.library.parent))

    def test_only_the_public_headers_names_are_visible(self):
        headers = only(self.prefix.glob("include/*")).rglob("*.hpp")
        code = re.sub(r"//.*|class \w+;", "", "".join(path.read_text() for path in headers))
        table = self.call("readelf", "-W", "--dyn-syms" if self.is_shared else "-s", self.library)
        visible = re.findall(r"(?:GLOBAL|WEAK|UNIQUE) +DEFAULT +\d+ (\S+)", table)
        ours = [re.match(r"_Z(?:T[ISV])?NK?9sparserec(\d+)(.*)", symbol) for symbol in visible]
        names = {match[2][: int(match[1])] for match in ours if match}
        self.assertLessEqual({"Error", "Model", "evaluate"}, names)
        self.assertEqual(names - set(re.findall(r"\w+", code)), set())
        if self.is_shared:
            self.assertEqual([symbol for symbol in visible if "9sparserec" not in symbol], [])


if __name__ == "__main__":
    unittest.main()
