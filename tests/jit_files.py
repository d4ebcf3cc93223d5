"""JIT maps and jitdump files, and recordings of the code that they describe."""

import struct

from generator import Event, Recording
from naming import PID

CODE, CODE_SIZE, MOVED_CODE = 0x7000, 0x10, 0x7040


def map_path(root):
    (root / "tmp").mkdir(parents=True, exist_ok=True)
    return root / "tmp" / f"perf-{PID}.map"


def with_jit_code(offsets):
    recording = Recording(Event("cycles", "callchain"))
    recording.mmap(PID, CODE, 0x1000, "//anon")
    for offset in offsets:
        recording.sample(PID, [CODE + offset])
    return recording


def dump(records, order="<"):
    return struct.pack(f"{order}6I2Q", 0x4A695444, 1, 40, 62, 0, PID, 0, 0) + records


def _record(kind, time, body, order):
    return struct.pack(f"{order}IIQ", kind, 16 + len(body), time) + body


def load(time, name, index, order="<"):
    fields = struct.pack(f"{order}2I4Q", PID, PID, CODE, CODE, CODE_SIZE, index)
    return _record(0, time, fields + name.encode() + b"\0" + bytes(CODE_SIZE), order)


def move(time, index, order="<"):
    fields = (PID, PID, MOVED_CODE, CODE, MOVED_CODE, CODE_SIZE, index)
    return _record(1, time, struct.pack(f"{order}2I5Q", *fields), order)
