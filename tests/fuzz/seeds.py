"""Each fuzz target's first inputs, and the folder that it runs in."""

import re
import struct
from pathlib import Path

import specimens
from generator import SCHED_TRACEPOINTS
from generator.locks import SPIN, LockRecording
from generator.packer import Packer
from generator.tracing import tracing_data

from . import binaries

FUZZ = Path(__file__).resolve().parent
TARGETS = sorted(path.stem.removeprefix("fuzz-") for path in FUZZ.glob("fuzz-*.c"))
RAW_SIZE = 68
OPTIONS = [
    "--sort comm,dso,symbol,srcline,time,parent --fields overhead,sample,period -n -t , -w 9,0,20",
    "-g graph,0.5,3,caller,srcline,count --max-stack 2 --percent-limit 1.5 --children",
    "--time 1.000001,1.000009 --cpu 0-1,3 --pid 10 --tid 10,11 --comms app --symbols leaf",
    "--time 10%/2,30%-80% --hierarchy --percentage absolute --json",
    "-F comm,tid,time,ip,sym,dso,+misc -F trace:trace --ns --header",
    "-x sched*,leaf --prio 0,120-129 -S -w --state",
    "--min 1ms -n 3 -s max,avg",
    "-c pid,iaddr -d lcl -NN --show-all",
]


def commands(name):
    return re.findall(r'^"(.*)",$', (FUZZ / f"{name}-commands.inc").read_text(), re.M)


def _recordings(form):
    for make in specimens.RECORDINGS:
        yield make().to_bytes(form)
        yield make(big_endian=True).to_bytes(form)
    for zstd in (1, 2):
        yield specimens.deferred().to_bytes(form, zstd=zstd, payload=100)


def _file():
    yield from _recordings("file")
    for options in [{"version": 1, "attr_size": 64}, {"unfinished": True}, {"attr_size": 144}]:
        yield specimens.profile().to_bytes(**options)


def _tracing():
    for pack in (Packer(), Packer(big_endian=True)):
        for point in SCHED_TRACEPOINTS.values():
            raw = point.encode(pack, {"comm": "task", "pid": 10, "prev_state": 2})
            yield raw.ljust(RAW_SIZE, b"\0") + tracing_data(pack, [point])


def _symbol_map():
    yield b"7f0000000000 40 LazyCompile:*hot main.js:7\n0x7f0000000020 0x10 inner\n"
    yield b"ffffffff81000000 T _text\nffffffff81000100 t a\nffffffffc0000000 t b\t[ext4]\n"


def _code():
    """A load, a call and a jump back in x86, arm64, arm and Thumb, read as each architecture."""
    x86, arm64 = (
        "488b0510000000 e800000000 62f37d203f0700 75eb",
        "00000090 010840f9 04000094 a1ffff54",
    )
    for code in (x86, arm64, "04009fe5 040000eb fcffff1a", "024b 7b44 00f004f8 fad1"):
        yield from (bytes([choice, 8]) + bytes.fromhex(code) for choice in (0, 1, 2, 3, 12, 19))


def _options():
    for choice in range(len(commands("option"))):
        yield from (bytes([choice]) + options.encode() for options in OPTIONS)


def _locks():
    recording, stack = LockRecording(), specimens.STACKS[1]
    recording.load_kernel(specimens.KERNEL)
    recording.process(specimens.PID, "app", specimens.APP)
    recording.hit("begin", 10, 1000, stack, lock_addr=0xFFFF888000000000, flags=SPIN)
    recording.hit("end", 10, 2000, stack, lock_addr=0xFFFF888000000000)
    recording.wait(10, 3000, 0x10000, stack)
    recording.away(10, 4000, 9000, stack)
    recording.hit("timer", 11, 5000, stack)
    recording.wake(11, 8000, 0x10000, stack)
    recording.back(10, 9500)
    return recording


def _stored_symbols():
    """One file with one function, in simpleperf's plain form and as protobuf."""
    plain = b"/app\0" + struct.pack("<IQIQI", 2, 0x1000, 1, 0x1000, 16) + b"main\0" + bytes(8)
    protobuf = b"\x0a\4/app\x10\2\x18\x40\x22\x0a\x08\x40\x10\x10\x1a\4main\x32\2\x08\x40"
    return (struct.pack("<I", len(entry)) + entry for entry in (plain, protobuf))


def _binary():
    for choice in range(len(commands("binary"))):
        yield from (bytes([choice]) + program for program in binaries.programs())


def _report():
    for make in [*specimens.RECORDINGS, _locks]:
        recording = make().to_bytes()
        yield from (bytes([choice]) + recording for choice in range(len(commands("report"))))


def _counts():
    for options in [{}, {"big_endian": True}, {"threads": {10: "app"}}]:
        for form in ("file", "pipe"):
            recording = specimens.counts(**options).to_bytes(form)
            yield from (bytes([choice]) + recording for choice in range(len(commands("count"))))


SEEDS = {
    "file": _file,
    "pipe": lambda: _recordings("pipe"),
    "tracing": _tracing,
    "spe": lambda: (bytes([seed * 37]) + specimens.spe_trace(seed) for seed in range(4)),
    "jit-dump": lambda: map(specimens.jit_dump, "<>"),
    "symbol-map": _symbol_map,
    "stored-symbols": _stored_symbols,
    "zip": binaries.zips,
    "elf": binaries.programs,
    "binary": _binary,
    "code": _code,
    "options": _options,
    "report": _report,
    "counts": _counts,
}


def prepare(target, folder):
    """Fills the folder, and returns the one within it that holds the seeds."""
    seeds = folder / "seeds"
    seeds.mkdir(parents=True, exist_ok=True)
    specimens.write_symbols(folder)
    for make in specimens.RECORDINGS:
        make().write(folder / f"{make.__name__}.data")
    binaries.write_recording(folder)
    for number, seed in enumerate(SEEDS[target]()):
        (seeds / str(number)).write_bytes(seed)
    return seeds
