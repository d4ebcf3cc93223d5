"""The stacks of waits: unwound at the top, where the C library has no frame pointers."""

import os
from pathlib import Path

from harness import PERFSCOPE, compile_program, require, require_recording
from recorder import RecorderTest

WHOLE = ["syscall", "wait_here", *["descend"] * 20, "main"]


class WaitStacks(RecorderTest):
    def stack(self, event, *command, flags=()):
        self.require_root()
        require_recording(event)
        program = compile_program("deep-wait.c", *flags)
        self.perfscope(*command, "-N", program, "T")
        stacks = [
            [frame["symbol"] for frame in sample["stack"]]
            for sample in self.samples()
            if sample["event"].startswith(event) and sample["comm"] == "deep-wait"
        ]
        return next(stack[stack.index("syscall") :] for stack in stacks if "syscall" in stack)

    def test_the_caller_of_the_library_is_joined_to_the_frame_pointers(self):
        for event, *command in (
            ("sched:sched_switch", "sched", "record", "-g"),
            ("context-switches", "record", "--off-cpu"),
            ("syscalls:sys_enter_futex", "lock", "record", "-g"),
        ):
            with self.subTest(command):
                self.assertEqual(self.stack(event, *command)[: len(WHOLE)], WHOLE)
                self.assertNotIn(b"The-word-is", (self.tmp / "perf.data").read_bytes())

    def test_without_frame_pointers_the_copy_gives_the_first_callers(self):
        flags = ["-fomit-frame-pointer"]
        stack = self.stack("sched:sched_switch", "sched", "record", "-g", flags=flags)
        self.assertEqual(stack[:5], WHOLE[:5])
        self.assertEqual(stack, WHOLE[: len(stack)])

    def test_without_room_for_copies_it_says_so(self):
        require_recording("context-switches")
        require("setpriv")
        if os.geteuid() or Path("/proc/sys/kernel/perf_event_paranoid").read_text()[0] == "-":
            self.skipTest("it takes root, and a kernel that limits locked memory")
        limits = ["setpriv", "--bounding-set=-ipc_lock", "prlimit", "--memlock=65536"]
        program = compile_program("deep-wait.c")
        result = self.execute(*limits, PERFSCOPE, "record", "-N", "--off-cpu", program, "T")
        self.assertIn("leaves no room for stack copies", result.stderr)
        self.assertIn("descend", {f["symbol"] for s in self.samples() for f in s["stack"]})
