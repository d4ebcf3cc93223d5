"""What the tests of the recording commands share."""

import os
import re
import shutil
import subprocess
import time
from collections import Counter
from pathlib import Path

from harness import PERFSCOPE, SANITIZED, TIME_LIMIT, CommandTest, compile_program

CLOSING_LINE = re.compile(
    r"^\[ perfscope record: Captured and wrote ([\d.]+) MB (.*) \((\d+) samples\), (.*) \]$", re.M
)


def program():
    return compile_program("recorded.c", "-no-pie")


def closing_count(result):
    return int(CLOSING_LINE.search(result.stderr)[3])


def attributes(text):
    """From the lines of `evlist -v` or `record --dry-run`: each event's fields, by its name."""
    events = {}
    for line in text.splitlines():
        name, _, fields = line.partition(": ")
        fields = re.sub(r"\{ \w+, (\w+) \}", r"\1", fields)
        fields = re.sub(r" \([^)]*\)", "", fields)  # the names of types and configs
        fields = re.sub(r"\b(type|config): 0, ", "", fields)  # which only evlist shows at zero
        events[name] = dict(field.split(": ") for field in fields.split(", "))
    return events


def kernel_version():
    return tuple(map(int, re.findall(r"\d+", os.uname().release)[:2]))


def wait_until(condition):
    deadline = time.monotonic() + TIME_LIMIT
    while not condition():
        if time.monotonic() > deadline:
            raise AssertionError("waited in vain")
        time.sleep(0.01)


class RecorderTest(CommandTest):
    def record(self, *arguments, event="cpu-clock:u", **options):
        return self.perfscope("record", "-N", "-e", event, *arguments, **options)

    def perf(self, *arguments, **options):
        """If its standard input is a pipe, perf reads the recording from there."""
        return super().perf(*arguments, stdin=subprocess.DEVNULL, **options)

    def start(self, *command, **options):
        """A process that runs beside the test, and is killed after it."""
        words = list(map(str, command))
        process = subprocess.Popen(words, cwd=self.tmp, env=self.environment(), **options)
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def start_recorder(self, *arguments, **options):
        """Returns once the recording has begun."""
        recorder = self.start(PERFSCOPE, *arguments, stderr=subprocess.PIPE, text=True, **options)
        wait_until(lambda: (self.tmp / "perf.data").exists() or recorder.poll() is not None)
        return recorder

    def samples(self, *arguments):
        records = self.json("script", "--no-inline", *arguments)["records"]
        return [record for record in records if record["type"] == "SAMPLE"]

    def tally(self, key, *arguments):
        return Counter(sample.get(key) for sample in self.samples(*arguments))

    def planned(self, *arguments, command=("record",), **options):
        return attributes(self.output(*command, "--dry-run", *arguments, **options))

    def model_sysfs(self, **pmus):
        """Each PMU is a dict of its files and folders. Returns the environment that selects it."""

        def write(path, contents):
            if isinstance(contents, dict):
                path.mkdir(parents=True, exist_ok=True)
                for name, inner in contents.items():
                    write(path / name, inner)
            else:
                path.write_text(f"{contents}\n")

        cpus = {"online": Path("/sys/devices/system/cpu/online").read_text().strip()}
        tree = {"bus/event_source/devices": pmus, "devices/system/cpu": cpus}
        shutil.rmtree(self.tmp / "sys", ignore_errors=True)
        write(self.tmp / "sys", tree)
        return {"SYSFS_PATH": str(self.tmp / "sys")}

    def model_kernel(self):
        """The environment in which perfscope meets tests/programs/model-kernel.c."""
        if SANITIZED:
            self.skipTest("the sanitizers' runtime must be the first library loaded")
        return {"LD_PRELOAD": str(compile_program("model-kernel.c", "-shared", "-fPIC"))}

    def require_root(self):
        if os.geteuid():
            self.skipTest("this needs root")
