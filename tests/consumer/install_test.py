import re
import unittest

from installed import BUILD, CXX, InstalledTest, only
from tool import ROOT

COMPONENTS = ["sparserec-image", "sparserec-lsi", "sparserec-workbench"]
WITHOUT_THEIR_PACKAGES = [
    f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in ("CURL", "JPEG", "OpenSSL", "PNG")
]


def our_names(symbols):
    ours = [re.match(r"_Z(?:T[ISV])?NK?9sparserec(?:9workbench)?(\d+)(.*)", s) for s in symbols]
    return {match[2][: int(match[1])] for match in ours if match}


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

    def build_consumer(self, target, *options):
        options = [f"-DCMAKE_PREFIX_PATH={self.prefix}", *options]
        self.call("cmake", "-S", ROOT / "tests/consumer", "-B", "build", "-GNinja", *options)
        self.call("cmake", "--build", "build", "--target", target)

    def search(self, arguments, *options):
        """Whether find_package finds it."""
        self.write(
            "CMakeLists.txt",
            "cmake_minimum_required(VERSION 3.22)\nproject(optional CXX)\n"
            f"find_package(sparserec QUIET {arguments})\n"
            "message(STATUS found=${sparserec_FOUND})\n",
        )
        options = [f"-DCMAKE_PREFIX_PATH={self.prefix}", *options]
        return "found=1" in self.call("cmake", "-B", "build", "-GNinja", *options)

    def test_find_package_gives_the_tools_digits_with_only_the_cores_packages(self):
        self.build_consumer("eigen_host", *WITHOUT_THEIR_PACKAGES)
        self.assertEqual(float(self.call("build/eigen_host", "ratings.csv")), self.rmse)
        cache = (self.scratch / "build/CMakeCache.txt").read_text()
        self.assertEqual("hwy_DIR" in cache, not self.is_shared)

    def test_an_optional_search_survives_a_missing_dependency(self):
        self.assertEqual(self.search("", "-DCMAKE_DISABLE_FIND_PACKAGE_OpenMP=ON"), self.is_shared)

    def test_a_component_needs_its_own_packages(self):
        self.assertTrue(self.search("COMPONENTS image workbench"))
        self.assertFalse(self.search("COMPONENTS imagery"))
        self.assertTrue(self.search("COMPONENTS core lsi", *WITHOUT_THEIR_PACKAGES))
        self.assertEqual(self.search("COMPONENTS image", *WITHOUT_THEIR_PACKAGES), self.is_shared)

    def test_the_components_link_by_cmake_and_by_pkg_config(self):
        self.build_consumer("components")
        self.call("build/components")
        flags = self.pkg_config(self.prefix, "--cflags", "--libs", *COMPONENTS)
        self.call(CXX, "-std=c++20", ROOT / "tests/consumer/components.cpp", *flags, "-o", "parts")
        self.call("./parts", LD_LIBRARY_PATH=self.library.parent)

    def test_pkg_config_builds_the_readme(self):
        flags = self.pkg_config(self.prefix, "--cflags", "--libs")
        self.assertEqual("-lhwy" in flags, not self.is_shared)
        self.assertFalse({"-lcrypto", "-lcurl", "-ljpeg", "-lpng"} & set(flags))
        self.assertEqual(self.pkg_config(self.prefix, "--cflags", "--libs", "--static"), flags)
        self.call(CXX, "-std=c++20", "readme_example.cpp", *flags, "-o", "example")
        self.assert_is_readme_output(self.call("./example", LD_LIBRARY_PATH=self.library.parent))

    def visible_symbols(self, *libraries):
        table = self.call("readelf", "-W", "--dyn-syms" if self.is_shared else "-s", *libraries)
        return re.findall(r"(?:GLOBAL|WEAK|UNIQUE) +DEFAULT +\d+ (\S+)", table)

    def test_only_the_public_headers_names_are_visible(self):
        headers = only(self.prefix.glob("include/*")).rglob("*.hpp")
        code = re.sub(r"//.*|class \w+;", "", "".join(path.read_text() for path in headers))
        visible = self.visible_symbols(self.library)
        self.assertLessEqual({"Error", "Model", "evaluate"}, our_names(visible))
        of_components = self.visible_symbols(
            *(self.library.with_stem("lib" + name.replace("-", "_")) for name in COMPONENTS)
        )
        # A shared core also shows its internals, for the components to call.
        names = our_names(of_components if self.is_shared else visible + of_components)
        self.assertEqual(names - set(re.findall(r"\w+", code)), set())
        if self.is_shared:
            self.assertEqual(
                [symbol for symbol in visible + of_components if "9sparserec" not in symbol], []
            )


if __name__ == "__main__":
    unittest.main()
