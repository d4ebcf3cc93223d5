"""Asks perfscope what it calls chosen addresses of a real binary."""

import json
import re
import struct

from generator import Event, Recording
from harness import CommandTest, require

BASE = 0x10000000
PID = 10
PT_LOAD, PF_X = 1, 1


def code_segments(binary):
    """The (offset, address, size) of each executable segment of a little-endian ELF file."""
    data = binary.read_bytes()
    wide = data[4] == 2
    (table,) = struct.unpack_from("<Q" if wide else "<I", data, 32 if wide else 28)
    size, count = struct.unpack_from("<HH", data, 54 if wide else 42)
    for at in range(table, table + size * count, size):
        if wide:
            kind, flags, offset, address, _, length = struct.unpack_from("<II4Q", data, at)
        else:
            kind, offset, address, _, length, _, flags = struct.unpack_from("<7I", data, at)
        if kind == PT_LOAD and flags & PF_X:
            yield offset, address, length


def sampled(binary, addresses, **mapping):
    """A recording with one sample at each of these ELF addresses."""
    recording = Recording(Event("cycles", "callchain"))
    recording.comm(PID, "app", exec=True)
    for offset, address, size in code_segments(binary):
        recording.mmap(PID, BASE + address, size, binary, pgoff=offset, **mapping)
    for address in addresses:
        recording.sample(PID, [BASE + address])
    return recording


class NamingTest(CommandTest):
    def tool(self, *command, **options):
        require(command[0])
        return self.execute(*command, **options).stdout

    def copy(self, binary, name="app"):
        (self.tmp / name).parent.mkdir(parents=True, exist_ok=True)
        (self.tmp / name).write_bytes(binary.read_bytes())
        return self.tmp / name

    def addresses(self, binary):
        listed = re.findall(r"^(\w+) \w (\S+)$", self.tool("nm", binary), re.M)
        return {name: int(address, 16) for address, name in listed}

    def build_id(self, binary):
        return re.search(r"Build ID: (\w+)", self.tool("readelf", "-n", binary))[1]

    def stacks(self, *arguments, **options):
        """Each sample's frames, from script. Leaves the warnings in self.warnings."""
        fields = ["--json", "-F", "ip,sym,dso,srcline", "--full-source-path"]
        result = self.perfscope("script", *fields, *arguments, **options)
        self.warnings = result.stderr
        listed = next(v for v in json.loads(result.stdout).values() if isinstance(v, list))
        return [sample["stack"] for sample in listed]

    def names(self, *arguments, **options):
        """The function of each sample, or None."""
        stacks = self.stacks("--no-inline", *arguments, **options)
        return [stack[0].get("symbol") for stack in stacks]
