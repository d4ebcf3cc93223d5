"""Programs that drive perf or read its output, served by a link named perf."""

import glob
import os
import re
import unittest
from collections import Counter

from generator import Event, Recording
from harness import PERFSCOPE, CommandTest, compile_program, require, require_recording
from recorder import attributes


def installed(package, *patterns):
    """The newest program that fits a pattern."""
    found = sorted(path for pattern in patterns for path in glob.glob(pattern))
    if not found:
        raise unittest.SkipTest(f"the package {package} is not installed")
    return found[-1]


class ClientTest(CommandTest):
    def setUp(self):
        (self.tmp / "bin").mkdir()
        self.link = self.tmp / "bin" / "perf"
        self.link.symlink_to(PERFSCOPE)

    def client(self, *command, **options):
        path = {"PATH": f"{self.link.parent}:{os.environ['PATH']}"}
        return self.execute(*command, env=path, **options)

    def as_perf(self, *arguments, **options):
        return self.execute(self.link, *arguments, **options)

    def record(self, *arguments):
        """Returns the program, which spends its time in outer(), and the number of samples."""
        require_recording()
        program = compile_program("inlined.c")
        closing = self.as_perf("record", "-N", "-e", "cpu-clock:u", *arguments, program).stderr
        return program, int(re.search(r"\((\d+) samples\)", closing)[1])


class Probes(ClientTest):
    def test_the_version_has_perfs_form_only_under_its_name(self):
        number = self.output("--version").split()[-1]
        for spelling in ("--version", "-v", "version"):
            self.assertEqual(
                self.as_perf(spelling).stdout, f"perf version 7.3.perfscope-{number}\n"
            )
            self.assertEqual(self.output(spelling), f"perfscope version {number}\n")

    def test_the_closing_lines_have_perfs_form(self):
        require_recording()
        lines = self.as_perf("record", "-N", "-e", "faults:u", "-c1", "true").stderr.splitlines()
        count = len(self.output("script", "-F", "tid").split())
        self.assertRegex(lines[-2], r"^\[ perf record: Woken up [1-9]\d* times to write data \]$")
        self.assertRegex(
            lines[-1],
            rf"^\[ perf record: Captured and wrote [\d.]+ MB perf.data \({count} samples\) \]$",
        )

    def test_hotspots_questions(self):
        features = self.as_perf("version", "--build-options").stdout
        self.assertIn("zstd: [ on  ]", features)
        self.assertIn("aio: [ OFF ]", features)
        for option in ("--sample-cpu", "--switch-events"):
            self.assertIn(option, self.as_perf("record", "--help").stdout)

    def test_check_feature(self):
        self.assertEqual(
            self.as_perf("check", "feature", "ZSTD,have_libtraceevent").stdout,
            "                  zstd: [ on  ]  # HAVE_ZSTD_SUPPORT\n"
            "         libtraceevent: [ on  ]  # HAVE_LIBTRACEEVENT\n",
        )
        self.assertIn("[ OFF ]", self.output("check", "feature", "zstd,libpython", status=1))
        self.assert_fails(["check", "feature", "magic"], "unknown feature 'magic'")
        quiet = self.as_perf("check", "-q", "feature", "bpf,magic", status=1)
        self.assertEqual(quiet.stdout + quiet.stderr, "")


class Optimisers(ClientTest):
    def test_the_refusal_that_perf2bolt_expects(self):
        recording = Recording(Event("cycles"))
        recording.sample(10, 0x1000)
        self.save(recording)
        self.assert_fails(
            ["script", "-F", "pid,event,addr,ip"],
            "Samples for 'cycles' event do not have ADDR attribute set. Cannot print 'addr' field.",
        )

    def test_perf2bolt(self):
        perf2bolt = installed("bolt-N", "/usr/lib/llvm-*/bin/perf2bolt")
        program, total = self.record()
        self.client(perf2bolt, "-nl", "-p", "perf.data", "-o", "out.fdata", program)
        lines = (self.tmp / "out.fdata").read_text().splitlines()
        counted = sum(int(line.split()[-1]) for line in lines if line.startswith("1 outer"))
        names = self.output("script", "-F", "ip,sym").split()
        self.assertEqual(counted, names.count("outer"))
        self.assertGreater(counted, total / 2)

    def test_llvm_profgen(self):
        """Each of 20 samples has gone three times round the loop of a program's own code."""
        profgen = installed("llvm", "/usr/lib/llvm-*/bin/llvm-profgen")
        require("objdump")
        program = compile_program("inlined.c", "-no-pie")
        code = self.execute("objdump", "-d", "--disassemble=outer", program).stdout
        loop = re.search(r"(\w+):\s.*\bjne\s+(\w+)", code)
        if not loop:
            self.skipTest("llvm-profgen is given x86 branches")
        branch = (int(loop[1], 16), int(loop[2], 16), 0)
        recording = Recording(Event("cycles", "branch_stack", branch_type="any"))
        recording.comm(10, "inlined")
        recording.mmap(10, 0x401000, 0x1000, str(program), pgoff=0x1000)
        for _ in range(20):
            recording.sample(10, branch[1], branch_stack=[branch] * 4)
        self.save(recording)
        arguments = ["--perfdata=perf.data", f"--binary={program}", "--format=text"]
        self.client(profgen, *arguments, "--output=out.prof")
        profile = (self.tmp / "out.prof").read_text()
        self.assertRegex(
            profile, r"(?m)^outer:\d+:0\n(.*\n)* 2: inner:\d+\n(.*\n)*  3(\.\d+)?: 60$"
        )


class Viewers(ClientTest):
    def test_hotspots_parser_reads_what_its_command_line_records(self):
        parser = installed("hotspot", "/usr/lib/*/libexec/hotspot-perfparser")
        _, total = self.record("-o", "perf.data", "--call-graph", "dwarf", "--sample-cpu")
        statistics = self.client(parser, "--input", "perf.data", "--print-stats").stdout
        self.assertIn(f"samples: {total}\n", statistics)
        self.assertIn(b"outer", self.client(parser, "--input", "perf.data", binary=True).stdout)

    def test_gprof2dot(self):
        require("gprof2dot")
        self.record("--call-graph", "dwarf")
        text = self.as_perf("script", binary=True).stdout
        graph = self.client("gprof2dot", "-f", "perf", input=text).stdout
        self.assertRegex(graph, r'"main:[^"]*" -> "outer:[^"]*"')

    def stacks_with_lines(self):
        self.record("--call-graph", "dwarf")
        return self.as_perf("script", "-F", "+srcline").stdout

    def test_a_frame_and_its_source_take_a_line_each(self):
        """stackcollapse-perf.pl --srcline knows a frame by its parentheses, then reads a line."""
        stacks = Counter()
        for sample in self.stacks_with_lines().strip().split("\n\n"):
            lines, calls = iter(sample.splitlines()[1:]), []
            for line in lines:
                frame = re.fullmatch(r"\s*\w+ (.+?)(?:\+0x\w+)? \((.*)\)", line)
                self.assertTrue(frame, line)
                if frame[2] != "[unknown]":
                    calls.append(f"{frame[1]}:{next(lines).strip()}")
            stacks[tuple(calls[:3])] += 1
        self.assertIn(("inner:inlined.c:9", "outer:inlined.c:14", "main:inlined.c:20"), stacks)

    def test_stackcollapse(self):
        require("stackcollapse-perf.pl")
        text = self.stacks_with_lines().encode()
        folded = self.client("stackcollapse-perf.pl", "--srcline", input=text)
        self.assertIn("main:inlined.c:20;outer:inlined.c:14;inner:inlined.c:9 ", folded.stdout)
        self.assertNotIn("Unrecognized", folded.stderr)


class CommandLines(ClientTest):
    """The words with which clients that Debian lacks run perf."""

    def run_and_script(self, record, script):
        require_recording()
        self.as_perf("record", *record, compile_program("inlined.c"))
        self.assertRegex(self.as_perf("script", *script).stdout, r"outer\+0x\w+ \(.*inlined\)")

    def test_0x(self):
        record = ["-q", "-e", "cpu-clock", "-F 999", "-g", "-o", "0x.data", "--"]
        self.run_and_script(record, ["-i", "0x.data"])
        event = next(iter(attributes(self.output("evlist", "-v", "-i", "0x.data")).values()))
        self.assertEqual(event["sample_freq"], "999")

    def test_cargo_flamegraph(self):
        record = "-F 997 --call-graph dwarf,64000 -g -o perf.data -z=3".split()
        self.run_and_script(record, ["--force", "-i", "perf.data"])
        self.assertIn("Zstd, level = 3", self.output("report", "--header-only"))

    def test_text_keeps_its_spaces_and_numbers_lose_them(self):
        recording = Recording()
        for pid, cpu in ((10, 0), (20, 1)):
            recording.sample(pid, 0x1000, cpu=cpu)
        self.save(recording)
        self.assertEqual(self.output("script", "-F tid", "--tid", " 20").split(), ["20"])
        self.assertIn(" | ", self.output("report", "-t | "))
