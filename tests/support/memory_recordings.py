"""For c2c's tests: recordings of memory samples and timer samples, also of compiled programs."""

import re
import struct
import subprocess

from generator import Event, Recording, data_src
from harness import require

PID, HEAP, CODE = 100, 0x7F0000000000, 0x400000
PAGE = 0x1000
TIMER_PERIOD = 250_000

L1_LOAD = data_src("load", "l1 hit")
HITM = data_src("load", "l3 hit", "hitm")
REMOTE_HITM = data_src("load", "remote_cache hit", "hitm")
PEER = data_src("load", "", "", number=2, snoopx="peer")
REMOTE_PEER = data_src("load", "", "", number=11, remote=True, snoopx="peer")
STORE = data_src("store", "l1 hit")


class Program:
    """A 64-bit ELF file, as the loader would map it."""

    def __init__(self, path):
        require("llvm-nm", "llvm-objdump")
        self.path = path
        contents = path.read_bytes()
        kind, table, entry_size, count = struct.unpack_from("<16xH14xQ14xHH", contents)
        self.bias = 0x555500000000 if kind == 3 else 0
        headers = (
            struct.unpack_from("<II5Q", contents, table + n * entry_size) for n in range(count)
        )
        self.segments = [header[1:] for header in headers if header[0] == 1]
        listing = re.findall(r"^(\w+) \w (.*)", self._run("llvm-nm"), re.M)
        self.symbols = {name: self.bias + int(address, 16) for address, name in listing}

    def _run(self, *command):
        return subprocess.run(
            [*command, self.path], capture_output=True, text=True, check=True
        ).stdout

    def __getitem__(self, symbol):
        return self.symbols[symbol]

    def instruction(self, function, pattern):
        """The address of the function's last instruction that matches."""
        code = self._run("llvm-objdump", "--no-show-raw-insn", f"--disassemble-symbols={function}")
        return self.bias + int(re.findall(rf"^ *(\w+):\s+{pattern}", code, re.M)[-1], 16)

    def load(self, recording, pid=PID):
        for flags, offset, address, _, file_size, memory_size in self.segments:
            start, is_data = self.bias + address - address % PAGE, not flags & 1
            file_end, end = (self.bias + address + size for size in (file_size, memory_size))
            file_end, end = file_end + -file_end % PAGE, end + -end % PAGE
            page = offset - address % PAGE
            recording.mmap(pid, start, file_end - start, self.path, pgoff=page, data=is_data)
            if end > file_end:
                recording.mmap(pid, file_end, end - file_end, "//anon", data=True)


class ThreadedRecording(Recording):
    """A process with a heap and four threads. Thread n has tid PID + n, and runs on CPU n."""

    def __init__(self, event, program=None, **options):
        super().__init__(event, **options)
        self.comm(PID, "app", exec=True)
        self.mmap(PID, HEAP, 256 * PAGE, "[heap]", data=True)
        if program:
            program.load(self)
        else:
            self.mmap(PID, CODE, PAGE, "/absent/app")
        for thread in range(1, 4):
            self.fork(PID, PID, tid=PID + thread)


class MemoryRecording(ThreadedRecording):
    def __init__(self, program=None, more="", flags="precise_2", **options):
        fields = f"addr data_src weight phys_addr {more}"
        super().__init__(Event("cpu/mem-loads,ldlat=30/P", fields, flags=flags), program, **options)

    def access(self, thread, address, source, count=1, code=CODE, pid=PID, **values):
        values = {"tid": pid + thread, "cpu": thread} | values
        for _ in range(count):
            self.sample(pid, code, addr=address, data_src=source, **values)

    def update(self, thread, address, count=20, load=HITM, **values):
        """A contended load and a store, as an increment makes."""
        self.access(thread, address, load, count, **values)
        self.access(thread, address, STORE, count, **values)


class TimerRecording(ThreadedRecording):
    def __init__(self, program, arch="x86_64"):
        registers = 0xFF03FF if arch == "x86_64" else 2**33 - 1
        event = Event("cpu-clock", "regs_user", regs_user=registers, period=TIMER_PERIOD)
        super().__init__(event, program, arch=arch)

    def tick(self, *samples, count=1):
        """Periods in each of which these (thread, address, registers) are sampled."""
        for _ in range(count):
            self.now += TIMER_PERIOD
            for thread, code, registers in samples:
                self.sample(PID, code, tid=PID + thread, cpu=thread, regs_user=registers)
