"""What is left to know of a stripped binary: its functions' bounds, and Go's own table."""

import gzip
import json
import random
import re
import shutil

from harness import PROGRAMS, ROOT, compile_program, rows
from naming import BASE, PID, NamingTest, code_segments, sampled


class Stripped(NamingTest):
    def overwrite(self, binary, section, offset, data):
        listed = self.tool("readelf", "-SW", binary)
        start = int(re.search(rf"{re.escape(section)} +\w+ +\w+ (\w+)", listed)[1], 16)
        with open(binary, "r+b") as file:
            file.seek(start + offset)
            file.write(data)

    def table(self, *arguments):
        result = self.perfscope("report", "--stdio", "--no-children", "-s", "sym", *arguments)
        self.warnings = result.stderr
        return rows(result.stdout)


class Bounds(Stripped):
    """Three addresses of `hidden` and one of `main` are sampled; `main` calls the first three."""

    def prepare(self, *flags, compiler="gcc"):
        whole = compile_program("names.c", *flags, compiler=compiler)
        self.app = self.copy(whole)
        self.tool(compiler.replace("gcc", "strip") if "-" in compiler else "strip", self.app)
        hidden, main = (self.addresses(whole)[name] for name in ("hidden", "main"))
        offset, address, _ = next(code_segments(whole))
        self.hidden, self.main = (f"{at - address + offset:#018x}" for at in (hidden, main))
        recording = sampled(self.app, [main + 1])
        for step in range(3):
            recording.sample(PID, [BASE + hidden + step, BASE + main + 2 + step])
        self.save(recording)

    def test_one_row_for_each_function(self):
        for flags, compiler in (
            ((), "gcc"),
            (("-no-pie",), "gcc"),
            (("-static",), "gcc"),
            (("-fexceptions", "-mcmodel=large", "-fno-pic", "-no-pie"), "clang"),
            ((), "i686-linux-gnu-gcc"),
            ((), "aarch64-linux-gnu-gcc"),
        ):
            with self.subTest(flags=flags, compiler=compiler):
                self.prepare(*flags, compiler=compiler)
                self.assertEqual(
                    self.table("-g", "none"),
                    [["75.00%", "[.]", self.hidden], ["25.00%", "[.]", self.main]],
                )
                self.assertNotIn(".eh_frame", self.warnings)

    def test_every_view_has_the_same_name(self):
        self.prepare()
        self.assertIn(["75.00%", f"{self.main};{self.hidden}"], self.table("-g", "folded,caller"))
        self.assertIn(
            f"app;{self.main} [app];{self.hidden} [app] 3\n",
            self.output("export", "--format", "folded", "--samples"),
        )
        self.perfscope("export", "--format", "pprof", "-o", "out.pb.gz")
        profile = gzip.decompress((self.tmp / "out.pb.gz").read_bytes())
        self.assertIn(f"{self.hidden} [app]".encode(), profile)
        report = json.dumps(json.loads(self.output("report", "--json", "-s", "sym")))
        self.assertEqual(
            {int(address, 16) for address in re.findall(r'"address": "(\w+)"', report)},
            {int(self.hidden, 16), int(self.main, 16)},
        )

    def test_it_is_still_unnamed(self):
        self.prepare()
        self.assertEqual(self.names(), [None] * 4)
        self.assertIn("stripped", self.output("doctor"))

    def test_damaged_rules_leave_single_addresses(self):
        self.prepare()
        self.overwrite(self.app, ".eh_frame", 0, b"\xff\xff\xff\x7f")
        self.assertEqual([row[0] for row in self.table("-g", "none")], ["25.00%"] * 4)
        self.assertIn("app: section .eh_frame: an entry cannot be read", self.warnings)

    def test_exported_label_does_not_name_the_functions_after_it(self):
        (self.tmp / "label.c").write_text(
            'asm(".text\\n.globl label\\nlabel: nop");\nint main(void) { return 0; }\n'
        )
        self.tool("gcc", "-Wl,--export-dynamic-symbol=label", "label.c", "-o", "app")
        addresses = self.addresses("app")
        self.tool("strip", "app")
        self.save(sampled(self.tmp / "app", [addresses["label"], addresses["main"]]))
        self.assertEqual(self.names(), ["label", None])


class Folding(Stripped):
    """A flat report takes a function's addresses as one, without changing what they are called."""

    SOURCE = r"""
        .macro function name, size
        .globl \name; .type \name, @function; .size \name, \size
        \name:
        .endm
        .text
        function outer, 40
        .skip 10, 0x90
        function inner, 7
        .skip 33, 0x90
        function a_short_alias, 4
        function the_long_one, 20
        .skip 20, 0x90
        .globl label
        label:
        .skip 9, 0x90
        .cfi_startproc
        .skip 11, 0x90
        .cfi_endproc
        .skip 5, 0x90
        function last, 300
        .skip 300, 0x90
    """

    def counts(self, *options):
        table = rows(
            self.output("report", "--stdio", "--no-children", "-g", "none", "-n", *options)
        )
        return [(row[3], int(row[1])) for row in table]

    def test_every_byte_counts_in_its_own_function(self):
        (self.tmp / "odd.s").write_text(self.SOURCE)
        self.tool("gcc", "-shared", "-nostdlib", "odd.s", "-o", "app")
        start = self.addresses("app")["outer"]
        addresses = list(range(start, start + 388))
        random.Random(1).shuffle(addresses)
        for label in 25, 14:
            self.save(sampled(self.tmp / "app", addresses))
            unfolded = self.counts("-s", "sym,srcfile")
            named = {name: count for name, count in unfolded if not name.startswith("0x")}
            aliases = named.pop("a_short_alias", 0) + named.pop("the_long_one")
            self.assertEqual(
                (named, aliases), ({"outer": 33, "inner": 7, "label": label, "last": 300}, 20)
            )
            for jobs in 1, 2:
                self.assertEqual(self.counts("-s", "sym", "--jobs", jobs), unfolded)
            self.tool("strip", "app")


class Go(Stripped):
    def prepare(self, *flags, link="", **env):
        """Samples two functions of a stripped build, and returns what DWARF says of them."""
        if not shutil.which("go"):
            self.skipTest("go is not installed")
        env["GOCACHE"] = str(ROOT / "build" / "go-cache")
        build = ["go", "build", *flags, f"-ldflags={link}", "-o", "whole", PROGRAMS / "crunch.go"]
        self.tool(*build, env=env)
        self.app = self.copy(self.tmp / "whole")
        self.tool("strip", self.app)
        listed = re.findall(
            r"^(\w+) (\w+) . (main\.(?:crunch|.*turn))$", self.tool("nm", "-S", "whole"), re.M
        )
        self.assertEqual(len(listed), 2)
        places = [
            (int(at, 16) + i, name) for at, size, name in listed for i in range(int(size, 16))
        ]
        self.save(sampled(self.app, [at for at, _ in places]))
        asked = "".join(f"{at:#x}\n" for at, _ in places).encode()
        lines = re.findall(r":(\d+)", self.tool("llvm-addr2line", "-e", "whole", input=asked))
        return [(name, int(line)) for (_, name), line in zip(places, lines, strict=True)]

    def check(self, *flags, **options):
        expected = self.prepare(*flags, **options)
        frames = [frame for (frame,) in self.stacks()]
        self.assertEqual([(frame["symbol"], frame["line"]) for frame in frames], expected)
        self.assertEqual({frame["file"] for frame in frames}, {str(PROGRAMS / "crunch.go")})
        self.assertEqual(self.warnings, "")

    def test_names_and_lines(self):
        self.check()

    def test_position_independent(self):
        self.check("-buildmode=pie")

    def test_linked_by_a_c_linker_as_with_cgo(self):
        self.check(link="-linkmode=external")
        self.check("-buildmode=pie", link="-linkmode=external")

    def test_pointers_that_only_relocations_hold(self):
        self.tool("ld.lld", "--version")
        self.check("-buildmode=pie", link="-linkmode=external -extldflags=-fuse-ld=lld")

    def test_32_bits(self):
        self.check(GOARCH="386")

    def test_damaged_table(self):
        for offset in (0, 8, 40):  # the magic number, the count of functions, and an offset
            self.prepare()
            self.overwrite(self.app, ".gopclntab", offset, b"\x77" * 4)
            self.assertEqual(set(self.names()), {None})
            self.assertIn("app: Go's function table: its header is damaged", self.warnings)
