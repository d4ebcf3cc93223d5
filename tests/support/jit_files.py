"""JIT maps and jitdump files, and recordings of the code that they describe."""

import struct

from generator import Event, Recording
from naming import PID

CODE, CODE_SIZE, MOVED_CODE = 0x7000, 0x10, 0x7040


def map_path(root, pid=PID):
    (root / "tmp").mkdir(parents=True, exist_ok=True)
    return root / "tmp" / f"perf-{pid}.map"


def with_jit_code(offsets):
    recording = Recording(Event("cycles", "callchain"))
    recording.mmap(PID, CODE, 0x1000, "//anon")
    for offset in offsets:
        recording.sample(PID, [CODE + offset])
    return recording


def dump(records, order="<", padding=0):
    return struct.pack(f"{order}6I2Q", 0x4A695444, 1, 40, 0, padding, PID, 0, 0) + records


def _record(kind, time, body, order):
    return struct.pack(f"{order}IIQ", kind, 16 + len(body), time) + body


def load(time, name, index, order="<", address=CODE, pid=PID):
    fields = struct.pack(f"{order}2I4Q", pid, pid, address, address, CODE_SIZE, index)
    return _record(0, time, fields + name.encode() + b"\0" + bytes(CODE_SIZE), order)


def move(time, index, order="<"):
    fields = (PID, PID, MOVED_CODE, CODE, MOVED_CODE, CODE_SIZE, index)
    return _record(1, time, struct.pack(f"{order}2I5Q", *fields), order)


def lines(entries, address=CODE, count=None):
    """For the next load at `address`. An entry is (offset, line, file name as bytes)."""
    body = struct.pack("<QQ", address, count or len(entries))
    for offset, line, name in entries:
        body += struct.pack("<QII", address + offset, line, 0) + name + b"\0"
    return _record(2, 0, body + bytes(-len(body) % 8), "<")


def unwinding(frame_size):
    """For the next load: x86-64 code that keeps so many bytes on the stack, below the caller's."""
    def_cfa, def_cfa_offset, offset_of_rip, pc_relative, data_relative = 12, 14, 0x90, 0x1B, 0x3B
    common = struct.pack("<IIB3s", 20, 0, 1, b"zR")
    common += bytes([1, 0x78, 16, 1, pc_relative, def_cfa, 7, 8, offset_of_rip, 1, 0, 0])
    own = struct.pack("<IIiI", 16, len(common) + 4, -CODE_SIZE - len(common) - 8, CODE_SIZE)
    frames = common + own + bytes([0, def_cfa_offset, frame_size, 0])
    size = len(frames)
    index = bytes([1, pc_relative, 3, data_relative])
    index += struct.pack("<iIii", -size - 4, 1, -size - CODE_SIZE, len(common) - size)
    sizes = struct.pack("<3Q", size + len(index), len(index), 0)
    return _record(4, 0, sizes + frames + index, "<")
