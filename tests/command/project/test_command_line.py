"""The dispatcher: help, mistakes, exit statuses and the ends of the output."""

import os
import pty
import subprocess

from generator import Recording
from harness import PERFSCOPE, CommandTest


class CommandLine(CommandTest):
    def save_samples(self, count):
        recording = Recording()
        for _ in range(count):
            recording.sample(10, 0x1000)
        self.save(recording)

    def test_help_in_all_its_forms(self):
        self.assertIn("\n  report ", self.output("help"))
        self.assertEqual(self.output("--help"), self.output("help"))
        self.assertEqual(self.output("help", "doctor"), self.output("doctor", "--help"))
        self.assertIn("perfscope sched timehist", self.output("sched", "timehist", "-h"))
        self.assertIn("perfscope sched latency", self.output("sched", "-i", "x", "lat", "-h"))
        self.assertRegex(self.output("--version"), r"^perfscope version \d+\.\d+\.\d+\n$")
        self.assertIn("usage:", self.perfscope(status=2).stdout)

    def test_wrong_usage_is_explained(self):
        mistakes = {
            "reprot": "did you mean 'perfscope report'?",
            "sched timehsit": "did you mean 'perfscope sched timehist'?",
            "kmem": "unsupported",
            "sched replay": "'replay' is unsupported",
            "--debug verbose=1 report": "'--debug' is unsupported: perf has this option",
            "--exec-path=/opt report": "'--exec-path' is unsupported",
            "-p report": "'-p' is unsupported",
            "script report flamegraph": "'report' is unsupported: perf has this command",
            "script -f record rw-by-pid --all": "'record' is unsupported",
            "script -c report -i absent --jobs x": "'x' is not a whole number",
            "report --gtk": "--gtk: unsupported",
            "doctor --jsno": "did you mean --json?",
            "doctor --json=1": "takes no value",
            "doctor -i": "needs a value",
            "doctor --jobs many": "'many' is not a whole number",
            "doctor --unwinder magic": "not one of libdw|libunwind",
            "doctor perf.data": "unexpected argument 'perf.data'",
        }
        for line, message in mistakes.items():
            with self.subTest(line):
                self.assert_fails(line.split(), message, status=2)

    def test_no_pager_may_precede_a_command_that_has_none(self):
        command = ["record", "--dry-run", "-e", "cpu-clock", "true"]
        self.assertEqual(self.output("--no-pager", *command), self.output(*command))

    def test_a_closed_pipe_ends_quietly(self):
        self.save_samples(5000)
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        self.assertEqual(self.perfscope("script", stdout=writer).stderr, "")

    def test_the_pager_is_used_on_a_terminal_only(self):
        self.save_samples(1)
        pager = {"PAGER": "cat > paged"}
        plain = self.output("script", env=pager)
        self.assertFalse((self.tmp / "paged").exists())
        terminal, line = pty.openpty()
        self.addCleanup(os.close, terminal)
        self.addCleanup(os.close, line)
        self.execute(PERFSCOPE, "script", env=pager, stdout=line, stdin=subprocess.DEVNULL)
        self.assertEqual((self.tmp / "paged").read_text(), plain)
