import shutil
import subprocess
import unittest
from html.parser import HTMLParser

from tool import ToolTest

HOSTILE = "<img src=x onerror=\"document.title='broken'\"><script>'&amp;.csv"


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.texts = [], [], {}
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes += attributes

    def handle_data(self, data):
        if data.strip():
            self.texts.setdefault(self.tags[-1], []).append(data)


class ReportTest(ToolTest):
    def setUp(self):
        super().setUp()
        self.run_tool("datasets", "generate", "--ratings", 5000, "--output", "all.csv")

    def report(self, data, *options):
        results = self.json("evaluate", data, *options, "--report", "page.html")["results"]
        page = Page((self.scratch / "page.html").read_text(encoding="utf-8"))
        for name, value in page.attributes:
            self.assertNotRegex(value, r"\b(nan|inf)\b", name)
        return results, page

    def test_the_page_has_the_table_and_the_plots(self):
        results, page = self.report("all.csv", "--model", "baseline", "--model", "popular")
        self.assertIn(f"{results[0]['metrics']['rmse']['value']:.4f}", page.texts["span"])
        plots = {"Predicting ratings", "Making lists", "Accuracy against time", "Singular values"}
        self.assertLess(plots | {"Error against rank"}, set(page.texts["h2"]))
        self.assertEqual(page.tags.count("svg"), 6)

    def test_models_that_differ_by_epochs_make_a_curve(self):
        _, page = self.report("all.csv", "--model", "pmf:epochs=2", "--model", "pmf:epochs=8")
        self.assertIn("Error against epochs", page.texts["h2"])
        self.assertNotIn("Error against rank", page.texts["h2"])

    def test_one_user_with_one_value_has_a_page(self):
        self.write("flat.csv", "user,item,rating\n" + "".join(f"a,{i},3\n" for i in range(5)))
        self.assertIn("svg", self.report("flat.csv", "--model", "baseline")[1].tags)

    def test_data_is_not_overwritten(self):
        self.assert_fails(["evaluate", "all.csv", "--report", "all.csv"], 2, ".html")

    def hostile_page(self):
        shutil.copy(self.scratch / "all.csv", self.scratch / HOSTILE)
        return self.report(HOSTILE, "--model", "baseline", "--scores", HOSTILE)[1]

    def assert_is_text(self, page):
        self.assertEqual(page.texts["h1"], [HOSTILE])
        self.assertIn(HOSTILE, page.texts["dd"])
        self.assertFalse({"script", "img", "link", "a"} & set(page.tags))
        for name, _ in page.attributes:
            self.assertNotRegex(name, "^(on|src|href)")

    def test_a_file_name_stays_text(self):
        self.assert_is_text(self.hostile_page())

    @unittest.skipUnless(shutil.which("chromium"), "chromium is not installed")
    def test_a_browser_sees_the_same_page(self):
        written = self.hostile_page()
        browser = subprocess.run(
            [
                *("chromium", "--headless", "--no-sandbox", "--disable-gpu", "--no-first-run"),
                *("--disable-background-networking", "--disable-component-update"),
                *("--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND"),
                f"--user-data-dir={self.scratch / 'profile'}",
                *("--dump-dom", (self.scratch / "page.html").as_uri()),
            ],
            env=self.environment | {"HOME": str(self.scratch)},
            capture_output=True,
            encoding="utf-8",
            timeout=300,
            check=True,
        )
        shown = Page(browser.stdout)
        self.assert_is_text(shown)
        self.assertEqual([tag for tag in shown.tags if tag != "tbody"], written.tags)


if __name__ == "__main__":
    unittest.main()
