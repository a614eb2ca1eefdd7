import os
import subprocess
import unittest

from tool import ROOT, ToolTest


class InstallTest(ToolTest):
    def call(self, *command):
        done = subprocess.run(command, cwd=self.scratch, capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return done.stdout

    def test_an_outside_project_gets_the_tools_digits_and_runs_the_readme(self):
        prefix = self.scratch / "prefix"
        self.call("cmake", "--install", os.environ["SPARSEREC_BUILD"], "--prefix", prefix)
        source = ROOT / "tests" / "consumer"
        self.call("cmake", "-S", source, "-B", "build", "-GNinja", f"-DCMAKE_PREFIX_PATH={prefix}")
        self.call("cmake", "--build", "build")

        shape = ["--ratings", "8000", "--users", "300", "--items", "100"]
        self.call(prefix / "bin/sparserec", "datasets", "generate", *shape, "--output=ratings.csv")
        self.assertEqual(
            float(self.call("build/eigen_host", "ratings.csv")),
            self.measure("ratings.csv", "svd", "rmse", "--split", "kfold"),
        )

        printed = self.call("build/readme_example").splitlines()
        picks = self.json("recommend", "films.srec", "--user", "1", "--count", "5")
        self.assertEqual([line.split()[0] for line in printed[:5]], [p["item"] for p in picks])


if __name__ == "__main__":
    unittest.main()
