"""What the tests of `top` share."""

import subprocess

from harness import compile_program, require_recording


def start_phases(test, binary=None, **options):
    """tests/programs/phases.c, at work in early(). It is killed after the test."""
    require_recording("cpu-clock:u")
    process = subprocess.Popen(
        [binary or compile_program("phases.c")], stdout=subprocess.PIPE, **options
    )
    test.addCleanup(process.__exit__, None, None, None)
    test.addCleanup(process.kill)
    process.stdout.readline()
    return process
