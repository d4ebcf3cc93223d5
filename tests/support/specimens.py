"""Small recordings of every kind, and the files they name: fuzzing seeds, and input to sweeps."""

import random
import struct

from generator import (
    Binary,
    Branch,
    CountRecording,
    Event,
    Kernel,
    Read,
    Recording,
    SchedRecording,
    data_src,
)
from generator.spe import HIP12, N1, SpeRecording, random_operation

PID = 10
# With one-byte instructions, annotating these functions takes most of a fuzzer's time.
APP = Binary("/app", "main work leaf _ZN5shape4areaEv", nop=bytes.fromhex("0f1f840000000000"))
KERNEL = Kernel("schedule read_page do_syscall_64", modules={"ext4": "ext4_read"})
STACKS = [
    APP.stack("leaf work main"),
    [KERNEL["ext4_read"], KERNEL["do_syscall_64"], *APP.stack("work main")],
    APP.stack("_ZN5shape4areaEv main"),
]
SYMBOL_OPTIONS = ["--symfs=.", "--kallsyms=kallsyms"]
JIT_START = 0x7F0000000000


def write_symbols(folder):
    """What SYMBOL_OPTIONS finds when run in this folder."""
    APP.write(folder)
    KERNEL.write(folder / "kallsyms")


def _started(*events, **options):
    recording = Recording(*events, **options)
    recording.load_kernel(KERNEL)
    recording.process(PID, "app", APP)
    return recording


def profile(**options):
    recording = _started(Event("cycles", "callchain"), **options)
    recording.fork(PID, PID, tid=PID + 1)
    recording.ksymbol(0xFFFFFFFFA0000000, 0x100, "bpf_prog_1")
    for number, stack in enumerate(STACKS * 2):
        recording.sample(PID, stack, tid=PID + number % 2, cpu=number % 2, period=number + 1)
        if number % 2:
            recording.round()
    recording.lost(3)
    recording.throttle()
    recording.context_switch(PID, out=True)
    recording.exit(PID, tid=PID + 1)
    return recording


def group(**options):
    events = [
        Event(name, "read", read_format="id group enabled") for name in ("cycles", "branches")
    ]
    recording = _started(*events, **options)
    recording.groups.append(("pair", events[0], 2))
    for number, stack in enumerate(STACKS, 1):
        recording.sample(PID, stack, read=[Read(event, number * 10) for event in events])
    return recording


def _deferring(flags, options):
    recording = _started(Event("cycles", "callchain", flags=flags), **options)
    for cookie in (1, 1, 2):
        recording.sample(PID, KERNEL["read_page"], cookie=cookie)
    recording.round()
    for cookie in (1, 1, 3):
        recording.user_data(PID, cookie, STACKS[0])
    return recording


def deferred(**options):
    return _deferring("defer_callchain defer_output", options)


def user_data(**options):
    return _deferring("user_data", options)


def dwarf(**options):
    frame_pointer, stack_pointer, instruction_pointer = 6, 7, 8
    event = Event("cycles", "callchain regs_user stack_user", regs_user=0xFF0FFF, stack_user=64)
    recording = _started(event, **options)
    registers = {frame_pointer: 0x7010, stack_pointer: 0x7000, instruction_pointer: APP["leaf"]}
    stack = recording.pack.words([0, 0, 0x7020, APP["work"], 0, APP["main"]])
    recording.sample(PID, APP["leaf"], callchain=[], regs_user=registers, stack_user=stack)
    return recording


def _branching(branch_type, options):
    recording = _started(
        Event("cycles", "callchain branch_stack", branch_type=branch_type), **options
    )
    loop = [Branch(APP["leaf"] + 9, APP["leaf"], cycles=3), Branch(APP["work"], APP["leaf"], True)]
    for stack in STACKS:
        recording.sample(PID, stack, branch_stack=loop * 2)
    return recording


def branches(**options):
    return _branching("any", options)


def call_stack(**options):
    return _branching("user call_stack hw_index", options)


def memory(**options):
    event = Event("cpu/mem-loads,ldlat=30/P", "addr data_src weight phys_addr callchain")
    recording = _started(event, nodes=[[0, 1], [2, 3]], **options)
    recording.mmap(PID, 0x10000, 0x1000, "//anon", data=True)
    sources = [data_src("load", "l3 hit", "hitm"), data_src("store"), data_src("store", "l1 miss")]
    for number, source in enumerate(sources * 2):
        place = dict(tid=PID + number % 2, cpu=number % 4, addr=0x10000 + 8 * (number % 2))
        recording.sample(PID, STACKS[0], data_src=source, weight=90, phys_addr=0x2000, **place)
    return recording


def sched(**options):
    recording = SchedRecording("switch waking migrate_task", **options)
    recording.load_kernel(KERNEL)
    recording.task(PID, "reader", APP)
    recording.task(PID + 1, "writer", APP)
    asleep = [KERNEL["schedule"], *STACKS[1]]
    recording.note("subject", PID)
    recording.switch(0, PID, "R")
    recording.switch(PID, PID + 1, "D", asleep)
    recording.note("call", PID, since=recording.now, time=recording.now, texts=("read", "/a"))
    recording.wake(PID + 1, PID, STACKS[1], time=recording.now + 5_000_000)
    recording.migrate(PID + 1, PID, 0, 1)
    recording.switch(0, PID, "R", cpu=1)
    recording.switch(PID + 1, 0, "R+", asleep)
    recording.switch(PID, 0, "S", asleep, cpu=1)
    return recording


def counts(**options):
    events = [Event(name) for name in ("cycles", "instructions", "cpu-clock")]
    recording = CountRecording(*events, interval=100, **options)
    recording.scale(events[0], 0.5)
    for number in (1, 2):
        for event in events:
            for cpu in (0, 1):
                recording.count(event, 1000 * number, 20 * number, 10 * number, cpu=cpu)
        recording.end_round(number * 10**8)
    return recording


def spe_trace(seed, **fixed):
    chance = random.Random(seed)
    times = range(2 * 10**9, 2 * 10**9 + 60, 10)
    return b"".join(random_operation(chance, STACKS[1], time=time, **fixed) for time in times)


def spe(**options):
    recording = SpeRecording(midrs=(N1, HIP12), **options)
    recording.load_kernel(KERNEL)
    recording.process(PID, "app", APP)
    recording.context_switch(PID, out=False)
    recording.chunk(spe_trace(0)[:64])
    recording.chunk(spe_trace(1, tid=PID + 1), cpu=1)
    recording.chunk(spe_trace(0)[64:])
    return recording


RECORDINGS = [profile, group, deferred, user_data, dwarf, branches, call_stack, memory, sched, spe]


def jit_dump(order="<"):
    def record(kind, body):
        return struct.pack(order + "IIQ", kind, 16 + len(body), 5) + body

    header = struct.pack(order + "6IQQ", 0x4A695444, 1, 40, 62, 0, PID, 1, 0)
    lines = struct.pack(order + "3QII", JIT_START, 1, JIT_START, 7, 0) + b"main.js\0"
    load = (
        struct.pack(order + "II4Q", PID, PID, JIT_START, JIT_START, 4, 1) + b"hot\0\x90\x90\x90\xc3"
    )
    move = struct.pack(order + "II5Q", PID, PID, JIT_START, JIT_START, JIT_START + 64, 4, 1)
    unwinding = struct.pack(order + "3Q", 24, 20, 24) + bytes(24)
    records = [(2, lines), (4, unwinding), (0, load), (1, move), (3, b"")]
    return header + b"".join(record(*fields) for fields in records)
