"""Stacks that are unwound while they are recorded, and what -g chooses."""

import re
import shutil
import signal
import subprocess
from pathlib import Path

from harness import compile_program, require_recording
from recorder import CLOSING_LINE, RecorderTest, closing_count, program, wait_until

UNWIND = ("--call-graph", "unwind")


def frameless():
    return compile_program("recorded.c", "-O2", "-fomit-frame-pointer", "-fno-ipa-cp")


class Unwinding(RecorderTest):
    def stacks(self):
        """Of the samples in `inner`, innermost first."""
        samples = [sample for sample in self.samples() if sample["symbol"] == "inner"]
        self.assertGreater(len(samples), 20)
        return [[frame["symbol"] for frame in sample["stack"]] for sample in samples]

    def assert_whole(self, callers=("outer", "main")):
        for stack in self.stacks():
            self.assertEqual(stack[1 : len(callers) + 1], list(callers))

    def test_code_without_frame_pointers_has_whole_stacks_here_and_in_perf(self):
        for options in ("-g",), UNWIND, ("-g", "-z"), ("-g", "-D", "5"), ("-g", "-B"):
            with self.subTest(options):
                self.assertNotIn("cut", self.record(*options, frameless(), "spin", 50).stderr)
                self.assert_whole()
                self.assertEqual({stack[-1] for stack in self.stacks()}, {"_start"})
                perfs = self.perf("script", "--no-inline", "-F", "ip,sym")
                stacks = [block.split()[1::2] for block in perfs.split("\n\n")]
                ends = [(*s[1:3], s[-1]) for s in stacks if s[:1] == ["inner"]]
                self.assertEqual(ends, [("outer", "main", "_start")] * len(self.stacks()))

    def test_no_stack_memory_is_stored(self):
        secret = "the-word-is-swordfish"
        for mode, is_stored in ("dwarf,32768", True), ("unwind", False):
            self.record("--call-graph", mode, frameless(), "spin", 20, env={"SECRET": secret})
            self.assertEqual(secret.encode() in (self.tmp / "perf.data").read_bytes(), is_stored)

    def test_other_fields_stay(self):
        self.record("-g", "--user-regs=sp", "-d", "-I", "--sample-cpu", frameless(), "spin", 30)
        self.assert_whole()
        lines = self.output("script", "-G", "-F", "uregs").splitlines()
        self.assertEqual({tuple(re.findall(r"(\w+):0x", line)) for line in lines}, {("SP",)})

    def test_doctor_knows_why_a_stack_was_cut(self):
        result = self.record("--call-graph", "unwind,512", frameless(), "sparse", 40)
        self.assertRegex(result.stderr, r"% of the stacks are cut: .* unwind,65528 \]")
        checkup = self.json("doctor")
        self.assertIn("stack_copy_too_small", [finding["kind"] for finding in checkup["findings"]])
        self.assertEqual(checkup["suggested_stack_size"], 65528)

    def test_frame_pointers_serve_where_the_copy_runs_out(self):
        self.record("--call-graph", "unwind,512", compile_program("recorded.c"), "sparse", 40)
        self.assert_whole(("outer", "sparse", "main"))

    def test_the_closing_line_warns_of_broken_frame_pointers(self):
        line = CLOSING_LINE.search(
            self.record("--call-graph", "fp", frameless(), "spin", 40).stderr
        )
        self.assertRegex(line[4], r"none lost; about \d+% .* cut: record with --call-graph unwind")

    def test_a_program_that_is_deleted_at_once(self):
        shutil.copy(frameless(), self.tmp / "brief")
        self.record("-g", "sh", "-c", "./brief spin 40 & sleep 0.02; rm brief; wait")
        shutil.copy(frameless(), self.tmp / "brief")
        self.assert_whole()

    def test_a_running_process(self):
        target = self.start(frameless(), "serve", 40, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        target.stdout.readline()
        recorder = self.start_recorder("record", "-N", "-ge", "cpu-clock:u", "-p", target.pid)
        target.stdin.close()
        self.assertIn("-g: unwinding", recorder.communicate()[1])
        self.assertEqual({stack[1] for stack in self.stacks()}, {"outer"})
        self.assertLessEqual({"main", "helper"}, {name for s in self.stacks() for name in s})

    def test_a_stalled_recorder_falls_back_and_loses_nothing(self):
        target = self.start(program(), "serve", 400, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        target.stdout.readline()
        recorder = self.start_recorder("record", "-N", "-ge", "cpu-clock:u", "-p", target.pid)
        recorder.send_signal(signal.SIGSTOP)
        wait_until(lambda: ") T " in Path(f"/proc/{recorder.pid}/stat").read_text())
        target.stdin.close()
        target.wait()
        recorder.send_signal(signal.SIGCONT)
        message = recorder.communicate()[1]
        self.assertRegex(message, r"\d+ samples \(.*\) fell back to frame pointers")
        self.assertIn("none lost", message)
        # 450 ms of CPU time at 4000 Hz. A hypervisor's stolen time can add to it.
        self.assertTrue(1650 < len(self.stacks()) < 2200, message)
        self.assertEqual({stack[1] for stack in self.stacks()}, {"outer"})

    def test_scheduler_events(self):
        require_recording("sched:sched_switch")
        result = self.perfscope("sched", "record", "-N", *UNWIND, frameless(), "nap", 5)
        samples = self.samples()
        self.assertEqual(len(samples), closing_count(result))
        stacks = [
            [frame["symbol"] for frame in sample["stack"]]
            for sample in samples
            if sample["event"] == "sched:sched_switch" and sample["comm"] == "recorded"
        ]
        self.assertGreaterEqual(sum("nap" in s and s[-1] == "_start" for s in stacks), 5)

    def test_g_says_what_it_chose(self):
        choices = {
            "": "unwinding stacks",
            "-F 99": "unwinding stacks",
            "-c 250000": "unwinding stacks",
            "-F 4001": "costly at this rate",
            "-c 249999": "costly at this rate",
            "-e faults:u": "costly for these events",
        }
        for options, choice in choices.items():
            with self.subTest(options):
                self.assertIn(choice, self.record("-g", *options.split(), "true").stderr)
        self.assertIn("whole CPUs", self.perfscope("record", "-ag", "--dry-run").stderr)
        self.assertEqual(self.planned("-ag"), self.planned("-a", "--call-graph", "fp"))

    def test_unwinding_excludes_deferring(self):
        arguments = ["record", "-e", "cpu-clock/call-graph=unwind/u", "--call-graph", "fp,defer"]
        self.assert_fails([*arguments, "true"], "both unwind", status=2)
