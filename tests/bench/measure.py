"""Wall time and peak memory of a command."""

import os
import shlex
import statistics
import subprocess
import tempfile
import time
from collections import namedtuple
from pathlib import Path

Cost = namedtuple("Cost", "seconds mebibytes")

FEWEST_ROUNDS, MOST_ROUNDS = 3, 9
ENOUGH_SECONDS = 15


class Failure(Exception):
    """A command that failed, or results that disagree."""


def start(inputs, command, **streams):
    # SIGPIPE stays ignored, or perf dies of it when addr2line finds no binary.
    words = list(map(str, command))
    options = dict(cwd=inputs.folder, env=inputs.environment, restore_signals=False)
    return subprocess.Popen(words, **options, **streams)


def finish(process, errors):
    if process.wait():
        errors.seek(0)
        message = errors.read().decode(errors="replace").strip()[-300:]
        raise Failure(f"`{shlex.join(process.args)}` ended with {process.returncode}: {message}")


def digest(inputs, command, reader, with_errors=False):
    """What `reader` makes of a command's standard output. perf lock writes to standard error."""
    with tempfile.TemporaryFile() as errors:
        stderr = subprocess.STDOUT if with_errors else errors
        with start(inputs, command, stdout=subprocess.PIPE, stderr=stderr) as process:
            result = reader(process.stdout)
        finish(process, errors)
    return result


def cost_once(inputs, command):
    # GNU time measures the memory, because a child of Python starts out with Python's peak.
    with tempfile.NamedTemporaryFile("r") as peak, tempfile.TemporaryFile() as errors:
        timed = ["time", "-f", "%M", "-o", peak.name, *command]
        began = time.perf_counter()
        finish(start(inputs, timed, stdout=subprocess.DEVNULL, stderr=errors), errors)
        return Cost(time.perf_counter() - began, int(peak.read()) / 1024)


def main_thread_share(inputs, command):
    """Of all the CPU time. A zombie still tells its first thread's own."""
    with tempfile.TemporaryFile() as errors:
        process = start(inputs, command, stdout=subprocess.DEVNULL, stderr=errors)
        os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
        own = int(Path(f"/proc/{process.pid}/schedstat").read_text().split()[0]) / 1e9
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        finish(process, errors)
    return own / (usage.ru_utime + usage.ru_stime)


def costs(inputs, *commands):
    """Each command's median. They take turns, so that a slow spell of the machine hits them all."""
    rounds, deadline = [], time.monotonic() + ENOUGH_SECONDS
    while len(rounds) < (MOST_ROUNDS if time.monotonic() < deadline else FEWEST_ROUNDS):
        rounds.append([cost_once(inputs, command) for command in commands])
    return [Cost(*map(statistics.median, zip(*runs))) for runs in zip(*rounds)]
