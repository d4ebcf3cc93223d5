"""A jitdump's source lines and unwinding tables."""

import platform
import struct

from generator import Event, Recording
from jit_files import CODE, MOVED_CODE, dump, lines, load, move, unwinding
from naming import PID, NamingTest
from samples import stacks_of

V8 = 0xDEADBEEF
SP, IP = 7, 8


class DumpTest(NamingTest):
    def with_dump(self, contents, *fields, **event):
        path = self.tmp / f"jit-{PID}.dump"
        path.write_bytes(contents)
        fields = " ".join(["callchain", *fields])
        recording = Recording(Event("cycles", fields, flags="use_clockid", clockid=1, **event))
        recording.mmap(PID, CODE, 0x1000, "//anon")
        recording.mmap(PID, 0x1000, 0x1000, path)
        return recording


class Lines(DumpTest):
    def lines_at(self, records, *addresses, **header):
        recording = self.with_dump(dump(records, **header))
        for address in addresses:
            recording.sample(PID, [address])
        self.save(recording)
        return [(stack[0].get("file"), stack[0].get("line")) for stack in self.stacks()]

    def test_a_line_holds_up_to_the_next_and_moves_with_its_code(self):
        table = lines([(8, 7, b"b\x1b.py"), (12, 9, b"\xff"), (2, 5, b"a.py")])
        records = table + load(1, "f", 1) + move(2, 1)
        found = self.lines_at(records, CODE, CODE + 2, CODE + 7, CODE + 8, MOVED_CODE + 15)
        expected = [(None, None), ("a.py", 5), ("a.py", 5), ("b\\x1b.py", 7), ("b\\x1b.py", 9)]
        self.assertEqual((found, self.warnings), (expected, ""))

    def test_lines_serve_only_the_next_load_at_their_address(self):
        table = lines([(0, 5, b"a.py")])
        other = load(1, "other", 1, address=MOVED_CODE)
        found = self.lines_at(table + other + load(2, "f", 2), MOVED_CODE, CODE)
        self.assertEqual(found, [(None, None), ("a.py", 5)])
        self.assertEqual(self.lines_at(table + load(1, "f", 1) + load(2, "g", 2), CODE), found[:1])

    def test_the_shift_that_v8_and_llvm_add(self):
        for padding, first in ((0, 0x40), (V8, 0x42)):
            table = lines([(first, 1, b"a.js"), (0x48, 2, b"a.js")]) + load(1, "f a.js:1:1", 1)
            found = self.lines_at(table, CODE + 7, CODE + 8, padding=padding)
            self.assertEqual(found, [("a.js", 1), ("a.js", 2)])

    def test_an_older_v8_names_a_file_only_once(self):
        name = "/srv/application/one.js"
        freed = b"\x9a\x92\1\0\0\0\0\0" * 2 + name.encode()[16:]
        table = lines([(0x40, 1, freed), (0x44, 2, b"\xff"), (0x48, 3, b"\xff")])
        found = self.lines_at(table + load(1, f"f {name}:1", 1), CODE + 4, CODE + 8, padding=V8)
        self.assertEqual(found, [(name, 2), (name, 3)])

    def test_file_names_that_v8_freed_before_writing_them(self):
        one, two, twin = (
            "/srv/application/one.js",
            "/srv/application/two.js",
            "/opt/other/place/two.js",
        )
        freed = [b"\x9a\x92\1\0\0\0\0\0" * 2 + name.encode()[16:] for name in (one, two, one)]
        table = lines([(0x40 + 4 * n, n + 1, name) for n, name in enumerate(freed)])
        records = table + load(1, f"JS:*get size {one}:1:1", 1)
        records += lines([(0x40, 1, freed[1])], 0x100) + load(
            1, f"JS:^g {two}:1:1", 2, address=0x100
        )
        places = CODE, CODE + 4, CODE + 8
        self.assertEqual(
            self.lines_at(records, *places, padding=V8), [(one, 1), (two, 2), (one, 3)]
        )
        records += lines([(0x40, 1, freed[1])], 0x200) + load(
            1, f"JS:^h {twin}:1:1", 3, address=0x200
        )
        self.assertEqual(self.lines_at(records, *places, padding=V8)[1], (None, None))

    def test_a_damaged_table_costs_no_name(self):
        records = lines([(0, 5, b"a.py")], count=2**60) + load(1, "f", 1)
        records += load(2, "later", 2, address=MOVED_CODE)
        self.assertEqual(self.lines_at(records, CODE, MOVED_CODE), [(None, None)] * 2)
        self.assertRegex(self.warnings, f"jit-{PID}.dump: .*line table.*0x28")
        self.assertEqual(self.names(), ["f", "later"])

    def test_node(self):
        self.tool("node", "--version")
        script = self.tmp / "spin.js"
        script.write_text(
            "function spin() {\n let s = 0;\n for (let i = 0; i < 4e7; i++)\n"
            "  s = (s * 31 + i) % 1000003;\n return s }\nspin()"
        )
        self.perf_record("-k", "mono", "-N", "-g", "node", "--perf-prof", script)
        frames = [stack[0] for stack in self.stacks() if "*spin" in (stack[0].get("symbol") or "")]
        places = [(frame.get("file"), frame.get("line")) for frame in frames]
        self.assertEqual(max(set(places), key=places.count), (str(script), 4))


class Unwinding(DumpTest):
    def stack_of(self, records, *options):
        """The leaf returns to the other piece, which returns to main. There is no frame pointer."""
        app = self.binary("app", "main decoy")
        copied = dict(regs_user=1 << SP | 1 << IP, stack_user=64)
        recording = self.with_dump(dump(records), "regs_user stack_user", **copied)
        recording.load(PID, app)
        words = [app["decoy"], MOVED_CODE + 4, app["decoy"], app["decoy"], app["main"]]
        registers, stack = {SP: 0x7FF00000, IP: CODE + 4}, struct.pack("<5Q", *words)
        recording.sample(PID, CODE + 4, callchain=[], regs_user=registers, stack_user=stack)
        self.save(recording)
        return stacks_of(self, *options)[0]

    def test_each_piece_of_code_has_its_own_table(self):
        records = unwinding(24) + load(1, "caller", 1) + move(2, 1)
        records += unwinding(16) + load(3, "leaf", 2)
        self.assertEqual(self.stack_of(records), "leaf caller main")
        if platform.machine() == "x86_64":
            self.assertEqual(self.stack_of(records, "--unwinder=libunwind"), "leaf caller main")

    def test_a_table_serves_only_the_next_load(self):
        records = unwinding(16) + load(1, "leaf", 1) + load(2, "caller", 2, address=MOVED_CODE)
        self.assertEqual(self.stack_of(records), "leaf caller")

    def test_a_damaged_table_costs_no_name(self):
        table = unwinding(16)
        self.assertEqual(self.stack_of(table[:16] + b"\xff" + table[17:] + load(1, "f", 1)), "f")
        self.assertRegex(self.perfscope("script").stderr, "unwinding table.*0x28")
