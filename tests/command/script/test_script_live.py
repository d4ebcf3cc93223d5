"""script, evlist and the header on fresh recordings, beside perf."""

import json
import re
from itertools import zip_longest

from harness import CommandTest, compile_program, require, require_recording

SHOW_RECORDS = ["--show-task-events", "--show-mmap-events", "--show-switch-events"]


def without_foreign_symbols(text):
    """Outside the program, perfscope prefers other aliases than perf does."""
    return re.sub(r"\S+ (\((?!.*/inlined\)).*\))$", r"\1", text, flags=re.M)


class Instructions(CommandTest):
    def test_the_bytes_are_those_that_objdump_shows(self):
        require("objdump")
        require_recording("cpu-clock:u")
        program = compile_program("inlined.c", "-no-pie")
        code = self.execute("objdump", "-d", "--insn-width=16", program).stdout
        listed = dict(re.findall(r"^ +(\w+):\t([0-9a-f ]+?) *\t", code, re.M))
        if any(len(text.split()[0]) > 2 for text in listed.values()):
            self.skipTest("objdump shows this machine's instructions as words")
        self.perfscope("record", "-N", "-e", "cpu-clock:u", program)
        arguments = "script", "-S", "outer", "-F", "ip,insn,insnlen"
        lines = self.output(*arguments).splitlines()
        self.assertTrue(lines)
        for line in lines:
            address = line.split()[0]
            expected = f"{address} ilen: {len(listed[address].split())} insn: {listed[address]}"
            self.assertEqual(line.strip(), expected)
        for record in json.loads(self.output(*arguments, "--json"))["records"]:
            expected = listed[record["ip"].removeprefix("0x")]
            self.assertEqual((record["insn"], record["insnlen"]), (expected, len(expected.split())))


class BesidePerf(CommandTest):
    def setUp(self):
        if not re.match(r"perf version 6\.1\b", self.perf("--version")):
            self.skipTest("the text is perf 6.1's, and other versions space theirs differently")

    def assert_same(self, *arguments, normalise=without_foreign_symbols):
        ours = normalise(self.output(*arguments, "-i", "perf.data")).splitlines()
        self.assertTrue(ours)
        perfs = normalise(self.perf(*arguments, "-i", "perf.data")).splitlines()
        # Line by line, since unittest takes many minutes to compare two long lists that differ.
        for our_line, perfs_line in zip_longest(ours, perfs):
            self.assertEqual(our_line, perfs_line)

    def test_frame_pointers(self):
        self.perf_record("-g", "--switch-events", compile_program("inlined.c"), event="cpu-clock:u")
        self.assert_same("script", "--no-inline")
        self.assert_same("script", "-G", "--ns", "-F", "+pid,+misc", *SHOW_RECORDS)
        # perf 6.1 names no type or config, and leaves out a config of 0.
        unnamed = re.sub(r" \(\S+\)", "", self.output("evlist", "-v")).replace(", config: 0,", ",")
        self.assertEqual(unnamed.splitlines()[0], self.perf("evlist", "-v").splitlines()[0])
        self.assert_same("report", "--stats")
        self.assert_same("report", "--header-only", "-I")

    def test_tracepoints(self):
        self.perf_record("sleep", "0.01", event="sched:sched_switch,sched:sched_process_exec")
        self.assert_same("script")
        self.assert_same("evlist", "--trace-fields")


class Inlines(CommandTest):
    def test_inlined_calls_and_their_lines(self):
        program = compile_program("inlined.c")
        self.perf_record("-g", program, event="cpu-clock:u")
        offset, binary = r"\+0x\w+", re.escape(f"({program})")
        self.assertRegex(
            self.output("script"),
            rf"(\w+) inner({offset}) \(inlined\)\n\s+\1 outer\2 {binary}\n",
        )
        self.assertRegex(
            self.output("script", "-F", "+srcline"),
            rf"inner{offset} \(inlined\)\n  inlined.c:9\n.* outer.*\n  inlined.c:14\n",
        )
        self.assertIn("/inlined.c:9", self.output("script", "-GF+srcline", "--full-source-path"))
        self.assertNotIn("inner", self.output("script", "--no-inline"))
        stacks = [row["stack"][:2] for row in self.json("script", "-F", "+srcline")["records"]]
        calls = [[(c["symbol"], c["line"], c.get("inlined")) for c in stack] for stack in stacks]
        self.assertIn([("inner", 9, True), ("outer", 14, None)], calls)
