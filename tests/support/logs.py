"""A made-up shop's log, and the means to follow a message's advice."""

import csv
import io
import random
import re
import shlex
from datetime import UTC, datetime

from tool import ToolTest

START = 1_704_067_200  # 1 January 2024.


def events(count=400, seed=1):
    """Rows of user, item, rating and time, in order of time, over two months."""
    chance = random.Random(seed)
    times = sorted(START + 60 * chance.randrange(60 * 24 * 60) for _ in range(count))
    return [
        (101 + chance.randrange(60), 501 + chance.randrange(45), chance.randint(1, 5), time)
        for time in times
    ]


def as_date(time, pattern):
    return datetime.fromtimestamp(time, UTC).strftime(pattern)


def as_csv(header, rows):
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([header.split(","), *rows] if header else rows)
    return text.getvalue()


def advice_in(message):
    """Each option that the message gives a value, as the words to type."""
    options = re.findall(r"(--[a-z-]+) ('[^']*'|\S+)", message)
    bare = {"if", "or", "with", "and", "is", "has", "names"}
    return [
        [name, *shlex.split(value.rstrip(";,."))] for name, value in options if value not in bare
    ]


class LogTest(ToolTest):
    def table(self, name, header, rows):
        (self.scratch / name).parent.mkdir(parents=True, exist_ok=True)
        return self.write(name, as_csv(header, rows))

    def train(self, *arguments, status=0):
        """What training says."""
        options = ["--model=popular", "--output=model.srec"]
        return self.run_tool("train", *arguments, *options, status=status).stderr

    def stop(self, *arguments):
        """The message that stops training."""
        return self.train(*arguments, status=1).splitlines()[-1]

    def counts(self, *arguments):
        report = self.json("inspect", *arguments)
        self.assertEqual(report["doubts"], [])
        return report["users"], report["items"], report["ratings"]

    def checksum(self, *arguments):
        """Of the ids, values and times."""
        return self.json("evaluate", *arguments, "--model=popular")["data"]["checksum"]

    def follow(self, *arguments):
        """Every piece of advice must let training finish. Returns them in their order."""
        advice = advice_in(self.stop(*arguments))
        self.assertTrue(advice)
        for words in advice:
            kept = [each for each in arguments if not str(each).startswith("--columns=")]
            self.train(*(kept if words[0] == "--columns" else arguments), *words)
        return advice
