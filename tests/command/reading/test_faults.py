"""Exhausted memory and a file that shrinks are errors, a bug is a signal, and none leaves files."""

import os
import resource
import signal

from generator import Recording
from harness import PERFSCOPE, SANITIZED, CommandTest, compile_program
from terminal import TerminalTest

GIB = 1 << 30


def limit_resources():
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_AS, (2 * GIB, 2 * GIB))


def causing(fault):
    return {"FAULT": fault, "LD_PRELOAD": str(compile_program("faults.c", "-shared", "-fPIC"))}


class WithBinary:
    def setUp(self):
        if SANITIZED:
            self.skipTest("a sanitizer handles faults itself, and needs its address space")
        super().setUp()
        self.app = self.binary("app", "main")
        recording = Recording()
        recording.process(10, "app", self.app)
        recording.sample(10, self.app["main"])
        self.save(recording)


class Faults(WithBinary, CommandTest):
    def export(self, fault, status):
        env = causing(fault)
        command = [PERFSCOPE, "export", "--jobs", "1", "-o", "a.svg"]
        result = self.execute(*command, env=env, status=status, preexec_fn=limit_resources)
        self.assertEqual(sorted(os.listdir(self.tmp)), ["app", "perf.data"])
        return result.stderr

    def test_a_library_that_uses_a_failed_allocation(self):
        self.assertEqual(self.export("unchecked", 1), "perfscope: out of memory\n")

    def test_any_other_bad_access_stays_a_signal(self):
        for fault in ("null", "wild", "sent"):
            self.assertEqual(self.export(fault, -signal.SIGSEGV), "")

    def test_an_assertion_is_an_error_only_after_a_failed_allocation(self):
        self.assertEqual(self.export("asserted", 1), "perfscope: out of memory\n")
        self.assertEqual(self.export("aborted", -signal.SIGABRT), "")

    def test_a_file_that_shrinks(self):
        self.assertIn("shrank", self.export("shrunk", 1))

    def test_a_signal_just_as_the_output_is_made(self):
        self.assertEqual(self.export("terminated", -signal.SIGTERM), "")

    def test_a_binary_that_cannot_be_mapped_is_not_called_another_build(self):
        os.truncate(self.app.path, 4 * GIB)
        self.assertIn(" main", self.output("report"))
        self.assert_fails(["report", "--jobs", "1"], "out of memory", preexec_fn=limit_resources)


class InTheBrowser(WithBinary, TerminalTest):
    def test_a_library_that_uses_a_failed_allocation(self):
        self.start("report", "--jobs", "1", **causing("unchecked"))
        self.assertIn("out of memory", self.expect_end(1))

    def test_any_other_bad_access_stays_a_signal(self):
        self.start("report", "--jobs", "1", **causing("null"))
        self.expect_end(128 + signal.SIGSEGV)
