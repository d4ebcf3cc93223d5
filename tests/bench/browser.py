"""How long the browser takes to answer a key, on a terminal of the benchmark's own."""

import os
import select
import tempfile
import termios
import time
from pathlib import Path

from . import measure

# Each changes the screen, and they end where they began.
KEYS = {
    "Down": "j",
    "End": "G",
    "Home": "g",
    "e (expand the row)": "e",
    "E (expand all)": "E",
    "End, expanded": "G",
    "C (collapse all)": "C",
    "c (callees)": "c",
    "c (callers)": "c",
    "S (no children)": "S",
    "d (zoom in)": "d",
    "d (zoom out)": "d",
    "a (annotate)": "a",
    "q (leave annotate)": "q",
    "S (children)": "S",
    "f (flame graph)": "f",
    "q (leave the graph)": "q",
}
QUIET_SECONDS, MOST_SECONDS = 0.3, 60


def _is_busy(process):
    for task in Path(f"/proc/{process.pid}/task").iterdir():
        try:
            if (task / "stat").read_text().rpartition(")")[2].split()[0] != "S":
                return True
        except OSError:  # the thread has just ended
            return True
    return False


def _answer(terminal, process):
    """The seconds until the first output, and until the last before the program is idle."""
    began, times = time.perf_counter(), []
    while time.perf_counter() - began < MOST_SECONDS and process.poll() is None:
        if select.select([terminal], [], [], QUIET_SECONDS)[0]:
            times.append(time.perf_counter() - began)
            os.read(terminal, 1 << 16)
        elif not _is_busy(process):
            if times:
                return times[0], times[-1]
            break
    raise measure.Failure("the browser did not answer")


def answer_times(inputs, command):
    """For each of KEYS, the seconds to the first frame and to the result."""
    terminal, device = os.openpty()
    termios.tcsetwinsize(device, (50, 160))
    # The browser reads keys from its controlling terminal.
    command = ["setsid", "--ctty", "env", "TERM=xterm", *command]
    with tempfile.TemporaryFile() as errors:
        process = measure.start(inputs, command, stdin=device, stdout=device, stderr=errors)
        try:
            _answer(terminal, process)
            times = {}
            for name, key in KEYS.items():
                os.write(terminal, key.encode())
                try:
                    times[name] = _answer(terminal, process)
                except measure.Failure as failure:
                    raise measure.Failure(f"{name}: {failure}") from None
            return times
        finally:
            process.kill()
            process.wait()
            os.close(device)
            os.close(terminal)
