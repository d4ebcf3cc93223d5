"""Generated recordings of real code, for annotate."""

import platform
import re
import unittest

from generator import Event, Recording
from harness import PROGRAMS, compile_program, require
from naming import BASE, PID, code_segments

SOURCE = PROGRAMS / "annotated.c"


def line_of(comment):
    lines = SOURCE.read_text().splitlines()
    return next(number for number, text in enumerate(lines, 1) if f"/* {comment} */" in text)


class Program:
    """A binary, its addresses by objdump and nm, and a recording that maps it."""

    def __init__(self, test, binary, *events, tools=""):
        require(f"{tools}objdump")
        self.test, self.binary, self.tools = test, binary, tools
        listed = re.findall(r"^(\w+) \w (\S+)$", self.run("nm"), re.M)
        self.labels = {name.removeprefix(".L"): int(address, 16) for address, name in listed}
        self.map(binary, *events)

    def run(self, tool, *arguments):
        return self.test.execute(self.tools + tool, *arguments, self.binary).stdout

    def map(self, path, *events):
        self.recording = Recording(*(events or [Event("cpu-clock", "callchain")]))
        self.recording.comm(PID, "app", exec=True)
        for offset, address, size in code_segments(self.binary):
            self.recording.mmap(PID, BASE + address, size, path, pgoff=offset)

    def instructions(self, function):
        """{address: objdump's text}"""
        listing = self.run("objdump", "--no-show-raw-insn", f"--disassemble={function}")
        found = re.findall(r"^ +(\w+):\t(.*)", listing, re.M)
        return {int(address, 16): text for address, text in found}

    def find(self, function, pattern, after=0):
        """The address of the first instruction that matches, or of one `after` it."""
        listed = self.instructions(function)
        place = next(n for n, text in enumerate(listed.values()) if re.search(pattern, text))
        return list(listed)[place + after]

    def __getitem__(self, place):
        return BASE + self.labels.get(place, place)

    def sample(self, *stack, count=1, pid=PID, **values):
        for _ in range(count):
            self.recording.sample(pid, [self[place] for place in stack], **values)

    def save(self):
        self.test.save(self.recording)
        return self


def require_x86():
    if platform.machine() != "x86_64":
        raise unittest.SkipTest("the test names x86-64 instructions")


def shapes(test, *events):
    require_x86()
    binary = compile_program("annotated-x86_64.s", "-g0", "-Wa,-L", "-Wl,--discard-none")
    return Program(test, binary, *events)


def shop(test, binary=None):
    """In `total`, 10 samples follow the inlined load, and 30 are in its call of `tax`."""
    require_x86()
    program = Program(test, binary or compile_program(SOURCE.name))
    from_main = program.find("main", "<total>", after=1)
    program.sample(program.find("total", r"\(%\w+,%\w+,4\)", after=1), from_main, count=10)
    program.sample("tax", program.find("total", "<tax>", after=1), from_main, count=30)
    return program.save()
