"""Turning jitdumps into ELF files."""

from generator import Event, Recording
from harness import CommandTest, require, rows
from jit_files import CODE, MOVED_CODE, dump, lines, load, move, unwinding
from naming import PID

FIELDS = ("-F", "ip,sym,dso")


class Jit(CommandTest):
    def with_dump(self, records):
        self.dump = self.tmp / f"jit-{PID}.dump"
        self.dump.write_bytes(dump(records))
        recording = Recording(Event("cycles", flags="use_clockid", clockid=1))
        recording.comm(PID, "runtime", time=1)
        recording.mmap(PID, CODE, 0x1000, "//anon", time=2)
        recording.mmap(PID, 0x1000, 0x1000, self.dump, time=3)
        return recording

    def jitted(self, number):
        return self.tmp / f"jitted-{PID}-{number}.so"

    def test_each_sample_gets_the_code_of_its_time(self):
        unused = load(5, "unused", 3, address=CODE + 0x100)
        recording = self.with_dump(load(10, "old", 1) + load(30, "new", 2) + move(50, 2) + unused)
        recording.sample(PID, CODE + 1, time=20)
        recording.sample(PID, CODE + 1, time=40)
        recording.mmap(PID, CODE, 0x1000, "//anon", time=42)
        recording.sample(PID, CODE + 2, time=44)
        recording.sample(PID, MOVED_CODE + 15, time=60)
        self.save(recording)
        self.assertEqual(self.perfscope("inject", "-j", "-o", "out").stderr, "")
        piped = self.output("inject", "-j", "-B", binary=True)
        self.assertEqual(sorted(self.tmp.glob("jitted*")), [self.jitted(0), self.jitted(1)])
        self.dump.unlink()
        expected = [["old", f"({self.jitted(0)})"]] + [["new", f"({self.jitted(1)})"]] * 3
        for read in self.output, self.perf:
            for text in (
                read("script", *FIELDS, "-i", "out"),
                read("script", *FIELDS, "-i", "-", input=piped),
            ):
                self.assertEqual([row[1:] for row in rows(text)], expected)

    def test_lines_and_rules_are_those_of_the_dump(self):
        require("addr2line", "readelf")
        table = lines([(2, 500, b"a.py"), (8, 7, b"b.py")])
        recording = self.with_dump(table + unwinding(48) + load(10, "f", 1))
        recording.sample(PID, CODE + 9, time=20)
        self.save(recording)
        self.perfscope("inject", "-j", "-o", "out")
        found = self.execute("addr2line", "-e", self.jitted(0), "1002", "1007", "1008", "100f")
        self.assertEqual(found.stdout.split(), ["a.py:500", "a.py:500", "b.py:7", "b.py:7"])
        self.assertIn("b.py:7", self.output("script", "-F", "ip,sym,srcline", "-i", "out"))
        rules = self.execute("readelf", "--debug-dump=frames", self.jitted(0)).stdout
        self.assertRegex(rules, r"pc=0+1000\.\.0+1010\s+DW_CFA_def_cfa_offset: 48")

    def test_a_planted_link_is_not_followed(self):
        recording = self.with_dump(load(10, "f", 1))
        recording.sample(PID, CODE, time=20)
        self.save(recording)
        (self.tmp / "precious").write_text("kept")
        self.jitted(0).symlink_to("precious")
        self.perfscope("inject", "-j", "-o", "out")
        self.assertEqual((self.tmp / "precious").read_text(), "kept")
        self.assertEqual(self.jitted(0).read_bytes()[:4], b"\x7fELF")

    def test_a_missing_dump_is_named_and_its_map_kept(self):
        self.save(self.with_dump(b""))
        self.dump.unlink()
        self.assertIn("no jitdump", self.perfscope("inject", "-j", "-o", "out").stderr)
        self.assertIn(self.dump.name, self.output("script", "--show-mmap-events", "-i", "out"))
