import re
import subprocess
import unittest

from installed import CXX
from tool import ROOT

INCLUDE = ROOT / "lib/include"
HEADERS = sorted(INCLUDE.rglob("*.hpp"))


class HeadersTest(unittest.TestCase):
    def test_each_exports_what_it_declares(self):
        exported = re.compile(
            r"^#pragma GCC visibility push\(default\)\nnamespace .*^#pragma GCC visibility pop$",
            re.DOTALL | re.MULTILINE,
        )
        for header in HEADERS:
            # Outside the two pragmas stand only forward declarations.
            rest = exported.sub("", header.read_text())
            rest = re.sub(r"//.*|#(include|pragma once).*|namespace \S+ \{[\s\w;]*\}", "", rest)
            rest = re.sub(r"struct Arrow\w+;", "", rest)
            self.assertEqual(rest.split()[:3], [], f"{header.name} lacks the visibility pragmas")

    def test_each_includes_only_its_fellows_and_the_standard_library(self):
        for header in HEADERS:
            for included in re.findall(r"#include (\S+)", header.read_text()):
                self.assertRegex(included, r'^(<[a-z_]+>|"sparserec/.*")$', header.name)

    def test_each_compiles_alone(self):
        flags = ["-std=c++20", "-Wall", "-Wextra", "-Wpedantic", "-Werror", "-fsyntax-only"]
        # tools/lint shows it for a header that some source file includes first.
        sources = [*ROOT.glob("lib/src/**/*.cpp"), *ROOT.glob("tools/cli/**/*.cpp")]
        firsts = {re.search(r"#include .(.*).", path.read_text())[1] for path in sources}
        unproven = set(HEADERS) - {INCLUDE / name for name in firsts}
        self.assertIn(INCLUDE / "sparserec/sparserec.hpp", unproven)
        for header in sorted(unproven):
            source = f'#include "{header}"\n'.encode()
            subprocess.run([CXX, *flags, f"-I{INCLUDE}", "-xc++", "-"], input=source, check=True)


if __name__ == "__main__":
    unittest.main()
