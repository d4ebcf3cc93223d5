"""Each way in which a kernel can refuse an event has its own explanation."""

import errno
import os
from pathlib import Path

from harness import require_recording
from recorder import RecorderTest


def kernel_setting(name):
    return int(Path("/proc/sys/kernel", name).read_text())


class Explanations(RecorderTest):
    def setUp(self):
        require_recording()
        self.preload = self.model_kernel()

    def assert_explains(self, code, options, *phrases):
        environment = self.preload | {"REFUSAL": str(code)}
        command = ["record", "-q", *options.split(), "touch", "ran"]
        self.assert_fails(command, *phrases, env=environment)
        self.assertEqual(list(self.tmp.iterdir()), [])

    def test_the_machine(self):
        depth = kernel_setting("perf_event_max_stack")
        for code, phrase in [
            (errno.ENOSYS, "has no perf_event_open"),
            (errno.EBUSY, "the hardware is taken"),
            (errno.ENOSPC, "the hardware is taken"),
            (errno.ENODEV, "cannot count it"),
            (errno.EOVERFLOW, f"limited to {depth} frames"),
            (errno.ESRCH, "the process has ended"),
            (errno.ENOMEM, "perf_event_open: Cannot allocate memory"),
        ]:
            with self.subTest(errno.errorcode[code]):
                self.assert_explains(code, "-e faults:u", "cannot record faults:u: ", phrase)

    def test_the_part_of_the_request_that_is_to_blame(self):
        for code, options, phrase in [
            (errno.EINVAL, "-e faults -k boottime", "with this clock; try -k mono"),
            (errno.EINVAL, "-e mem:0x1001/4:w", "align the address"),
            (errno.EINVAL, "-e mem:0x1001/4:w -k mono", "align the address"),
            (errno.EOPNOTSUPP, "-e instructions:ppp", "use :P for the highest"),
            (errno.EOPNOTSUPP, "-e cycles -b", "leave out -b and -j"),
            (errno.EOPNOTSUPP, "-e instructions:P", "it may only count"),
        ]:
            with self.subTest(options):
                self.assert_explains(code, options, phrase)

    def test_a_refusal_that_the_paranoid_setting_does_not_explain(self):
        if kernel_setting("perf_event_paranoid") > 2:
            self.skipTest("kernel.perf_event_paranoid is above 2")
        self.assert_explains(errno.EPERM, "-e faults -g", "faults:u", "CAP_PERFMON", "seccomp")
        self.assert_explains(errno.EACCES, f"-e faults -p {os.getpid()}", "run as its owner")

    def test_the_setting_that_each_request_needs(self):
        if kernel_setting("perf_event_paranoid") < 2:
            self.skipTest("kernel.perf_event_paranoid is below 2")
        for options, what, setting in [
            ("-e faults:k", "sampling the kernel", 1),
            ("-e faults:u --phys-data", "sampling physical addresses", 1),
            ("-e faults -a", "recording whole CPUs", 0),
        ]:
            with self.subTest(options):
                self.assert_explains(errno.EACCES, options, what, f"paranoid={setting}'")
