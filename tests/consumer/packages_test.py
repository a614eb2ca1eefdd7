import re
import shutil
import unittest

from installed import BUILD, CXX, InstalledTest, only


class PackagesTest(InstalledTest):
    def pack(self, generator, pattern):
        self.call("cpack", "--config", BUILD / "CPackConfig.cmake", "-G", generator, "-B", "packed")
        return only((self.scratch / "packed").glob(pattern))

    def test_the_tarball_runs_where_it_is_unpacked(self):
        self.call("tar", "-xf", self.pack("TGZ", "*.tar.gz"))
        self.assert_tool_works(only(self.scratch.glob("sparserec-*")))

    @unittest.skipUnless(shutil.which("dpkg-deb"), "this is not Debian or Ubuntu")
    def test_the_debian_package_runs_and_names_what_it_needs(self):
        package = self.pack("DEB", "*.deb")
        self.call("dpkg-deb", "--extract", package, "root")
        prefix = self.scratch / "root/usr"
        self.assert_tool_works(prefix)

        depends = re.findall(r"[a-z][\w.+-]+", self.call("dpkg-deb", "--field", package, "Depends"))
        self.assertIn("libc6", depends)
        compilers_own = {"-lgomp", "-lomp", "-lpthread"}
        flags = self.pkg_config(prefix, "--libs-only-l", "sparserec-image", "sparserec-workbench")
        for flag in {flag for flag in flags if "sparserec" not in flag} - compilers_own:
            file = self.call(CXX, f"-print-file-name=lib{flag[2:]}.so").strip()
            owner = self.call("dpkg-query", "--search", "*/" + file.split("/")[-1]).split(":")[0]
            # libjpeg-dev and libcurl-dev each stand for a choice of implementations.
            self.assertIn(re.sub(r"(libjpeg|libcurl).*-dev", r"\1-dev", owner), depends)


if __name__ == "__main__":
    unittest.main()
