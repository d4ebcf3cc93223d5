"""The names of code that a runtime compiled."""

import struct

from generator import Event, Recording
from jit_files import CODE, dump, load, map_path, move, with_jit_code
from naming import PID, NamingTest


class JitMap(NamingTest):
    def names_from(self, text, offsets):
        map_path(self.tmp / "root").write_bytes(text)
        self.save(with_jit_code(offsets))
        return self.names("--symfs", "root")

    def test_names_and_gaps(self):
        text = b"0x7020 10 JS:*second  file.js:3\r\n7000 10 first\x1b"
        names = self.names_from(text, [0, 0xF, 0x10, 0x20])
        self.assertEqual(names, ["first\\x1b", "first\\x1b", None, "JS:*second  file.js:3"])
        self.assertEqual(self.warnings, "")
        self.assertIn(f"[JIT] tid {PID}", self.output("report", "--stdio", "--symfs", "root"))

    def test_every_kind_of_line_end(self):
        for end in (b"\n", b"\r\n", b"\r"):
            text = end.join([b"7000 10 first", b"", b"7010 10 second", b"bad", b""])
            self.assertEqual(self.names_from(text, [0, 0x10]), ["first", "second"])
            self.assertRegex(self.warnings, "line 4 .* 1 such line")

    def test_name_is_not_cut_short_at_a_nul(self):
        text = b"7000 10 fir\0\0st\n7010 10 second\n7020 10 thi\0"
        self.assertEqual(self.names_from(text, [0, 0x10, 0x20]), [None, "second", None])
        self.assertRegex(self.warnings, "line 1 .* 2 such lines")

    def test_reused_address_gets_its_last_name_and_a_warning(self):
        text = b"7010 10 old\n7000 18 new\n"
        self.assertEqual(self.names_from(text, [0x10, 0x18]), ["new", "old"])
        self.assertIn("several names", self.warnings)

    def test_bad_lines_cost_only_themselves(self):
        text = b"7000 10 kept\n7010 zz lost\n11111111111117020 10 lost\n7030 10\n"
        self.assertEqual(self.names_from(text, [0, 0x10, 0x20, 0x30]), ["kept", None, None, None])
        self.assertRegex(self.warnings, f"perf-{PID}.map: line 2 .* 3 such lines")


class JitDump(NamingTest):
    def names_from(self, contents, samples):
        path = self.tmp / f"jit-{PID}.dump"
        path.write_bytes(contents)
        recording = Recording(Event("cycles", "callchain", flags="use_clockid", clockid=1))
        recording.mmap(PID, CODE, 0x1000, "//anon", time=1)
        recording.mmap(PID, 0x1000, 0x1000, path, time=2)
        for time, offset in samples:
            recording.sample(PID, [CODE + offset], time=time)
        self.save(recording)
        return self.names()

    def test_an_address_has_the_name_of_its_time(self):
        samples = [(50, 0), (150, 0), (150, 0x10), (250, 0), (350, 0x48)]
        for order in "<>":
            records = load(100, "old", 1, order) + load(200, "new", 2, order) + move(300, 1, order)
            names = self.names_from(dump(records, order), samples)
            self.assertEqual((names, self.warnings), ([None, "old", None, "new", "old"], ""))

    def test_unknown_records_are_skipped(self):
        records = struct.pack("<IIQ", 99, 300016, 1) + bytes(300000) + load(100, "after", 1)
        self.assertEqual(self.names_from(dump(records), [(150, 0)]), ["after"])

    def test_damage_keeps_what_came_before(self):
        first, second = dump(load(100, "kept", 1)), load(200, "lost", 2)
        for rest in (second[:-1], second[:7], bytes(16), second[:40] + b"\xff" * 8 + second[48:]):
            self.assertEqual(self.names_from(first + rest, [(150, 0)]), ["kept"])
            self.assertRegex(self.warnings, f"jit-{PID}.dump: .*{len(first):#x}")
        self.assertEqual(self.names_from(bytes(64), [(150, 0)]), [None])
        self.assertIn("not a jitdump", self.warnings)


class Node(NamingTest):
    def test_jitdump(self):
        self.tool("node", "--version")
        spin = (
            "function spin() { let s = 0; for (let i = 0; i < 1e8; i++) s ^= i; return s } spin()"
        )
        self.perf_record("-k", "mono", "-N", "node", "--perf-prof", "-e", spin)
        self.assertRegex(self.output("script", "-F", "ip,sym"), r"\*spin\b")
