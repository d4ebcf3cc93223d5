"""report on real recordings: against perf, and against a program of known shape."""

import unittest
from collections import Counter

from harness import PROGRAMS, RECORDINGS, CommandTest, compile_program, require, rows


class Fresh(CommandTest):
    def test_self_and_children_equal_perfs(self):
        self.perf_record("-g", compile_program("inlined.c"))
        options = ["report", "-i", "perf.data", "--stdio", "--no-inline", "-n", "-g", "none"]

        def own_functions(text):
            return sorted(row for row in rows(text) if row[4] == "inlined" and row[-1][:2] != "0x")

        self.assertTrue(own_functions(self.output(*options)))
        self.assertEqual(own_functions(self.output(*options)), own_functions(self.perf(*options)))

    def test_inlined_functions_and_source_lines(self):
        self.perf_record("-g", compile_program("inlined.c"), event="cpu-clock:u")

        def first(*options):
            return self.json("report", "--no-children", *options)["events"][0]["entries"][0]

        def chain(*options):
            return [(f["name"], f["inlined"]) for f in first(*options)["call_graph"][0]["frames"]]

        self.assertEqual(first()["keys"]["symbol"]["name"], "outer")
        self.assertEqual(chain()[:2], [("inner", True), ("outer", False)])
        self.assertEqual(chain("--no-inline")[0], ("outer", False))
        self.assertIn("[.] inner (inlined)\n", self.output("report"))
        self.assertIn(first("-s", "srcline")["keys"]["srcline"], ("inlined.c:8", "inlined.c:9"))
        self.assertEqual(first("-s", "srcfile")["keys"]["srcfile"], "inlined.c")
        whole_path = first("-s", "srcfile", "--full-source-path")["keys"]["srcfile"]
        self.assertEqual(whole_path, str(PROGRAMS / "inlined.c"))
        self.assertRegex(
            self.output("report", "--no-children", "-g", "folded,srcline"),
            r"% inner inlined.c:[89] \(inlined\);outer inlined.c:14",
        )


class Branches(CommandTest):
    def setUp(self):
        self.paths = sorted(RECORDINGS.glob("lbr-*.data")) if RECORDINGS else []
        if not self.paths:
            raise unittest.SkipTest("no folder with lbr-*.data recordings was given")

    def test_branches_equal_perfs_once_its_repeated_rows_are_summed(self):
        def summed(text):
            counts = Counter()
            for count, *key in rows(text):
                counts[tuple(key)] += int(count)
            return counts

        # An empty --symfs keeps perf from taking names from this machine's binaries.
        options = ["--stdio", "-f", "--symfs", self.tmp, "-b", "-g", "none", "--no-group"]
        options += ["-F", "sample,symbol_from,symbol_to,mispredict"]
        require("perf")
        compared = 0
        for path in self.paths:
            with self.subTest(path.name):
                ours = summed(self.output("report", "-i", path, *options))
                command = ["perf", "report", "-i", path, *options]
                perfs = self.execute(*command, status=None, restore_signals=False)
                if "incompatible file format" in perfs.stderr:  # The file is newer than this perf.
                    continue
                self.assertEqual(perfs.returncode, 0, perfs.stderr)
                self.assertTrue(ours)
                self.assertEqual(ours, summed(perfs.stdout))
                compared += 1
        self.assertTrue(compared, "perf read none of the recordings")

    def test_history_and_blocks_give_a_result_or_a_reason(self):
        for path in self.paths:
            with self.subTest(path.name):
                self.assertTrue(rows(self.output("report", "-i", path, "--branch-history")))
                blocks = self.perfscope("report", "-i", path, "--total-cycles", status=(0, 1))
                self.assertTrue(rows(blocks.stdout) or "--total-cycles needs" in blocks.stderr)
