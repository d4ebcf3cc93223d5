"""Every recording in the folder given as RECORDINGS opens, with the samples its manifest lists."""

import csv
import re
import unittest

from harness import RECORDINGS, CommandTest


@unittest.skipUnless(RECORDINGS, "no folder was given: make test RECORDINGS=FOLDER")
class Corpus(CommandTest):
    def opens_in(self, *command):
        paths = sorted(RECORDINGS.glob("*.data"))
        self.assertTrue(paths, f"{RECORDINGS} holds no *.data")
        for path in paths:
            with self.subTest(path.name):
                self.perfscope(*command, "-i", path, binary=True)

    def test_report(self):
        self.opens_in("report", "--stdio")

    def test_script(self):
        self.opens_in("script")

    def test_stats(self):
        self.opens_in("report", "--stats")

    def test_sample_counts(self):
        manifest = RECORDINGS / "MANIFEST.tsv"
        if not manifest.exists():
            self.skipTest(f"there is no {manifest} with the columns file and samples")
        listed = list(csv.DictReader(manifest.read_text().splitlines(), delimiter="\t"))
        self.assertTrue(listed, f"{manifest} lists no file")
        for row in listed:
            with self.subTest(row["file"]):
                text = self.output("report", "--stats", "-i", RECORDINGS / row["file"])
                count = re.search(r" SAMPLE events: +(\d+)", text)
                self.assertEqual(count[1] if count else "0", row["samples"])
