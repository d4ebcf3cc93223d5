"""Which tasks -p takes in."""

import subprocess
from collections import Counter

from harness import compile_program, require_recording
from recorder import RecorderTest, program

PIPES = dict(stdin=subprocess.PIPE, stdout=subprocess.PIPE)


class Attach(RecorderTest):
    def finish(self, target, recorder):
        target.stdin.close()
        message = recorder.communicate()[1]
        self.assertEqual(recorder.returncode, 0, message)
        return message

    def test_threads_that_start_meanwhile_are_recorded_once(self):
        event = "syscalls:sys_enter_getppid"
        require_recording(event)
        target = self.start(compile_program("spawns.c"), **PIPES)
        target.stdout.readline()
        self.finish(target, self.start_recorder("record", "-NB", "-e", event, "-p", target.pid))
        self.assertEqual(Counter(self.tally("tid").values()), {10: 300})

    def record_family(self, *options):
        script = f"sh -c '{program()} serve 50; true'; true"
        target = self.start("sh", "-c", script, **PIPES)
        target.stdout.readline()
        arguments = ("record", "-N", "-e", "cpu-clock:u", *options, "-p", target.pid)
        return self.finish(target, self.start_recorder(*arguments))

    def test_running_children_are_left_out_with_a_note(self):
        self.assertIn("1 running child process is left out; --children", self.record_family())
        self.assertNotIn("inner", self.tally("symbol"))

    def test_children_takes_in_every_generation(self):
        self.assertNotIn("left out", self.record_family("--children"))
        busy = {sample["comm"] for sample in self.samples() if sample["symbol"] == "inner"}
        self.assertEqual(busy, {"recorded", "helper"})

    def test_children_needs_a_process(self):
        self.assert_fails(["record", "--children", "true"], "needs -p", status=2)
