"""Generated inputs: memory samples, and recordings that grow tenfold in one dimension."""

import random
from functools import partial

from generator import Binary, Event, Kernel, Recording, SchedRecording, data_src
from generator.locks import SPIN, WRITE, LockRecording
from generator.spe import N1, SpeRecording, random_operation

ROUND = 5000
PID = 1000


def _program(path, count, name="program"):
    return Binary(path.parent / name, [f"function_{n}" for n in range(count)]).write()


def _sample(recording, *arguments, **values):
    recording.sample(*arguments, **values)
    if recording.sample_count % ROUND == 0:
        recording.round()


def memory(path, samples=1_000_000, lines=5000, threads=8):
    fields = "addr data_src weight phys_addr"
    loads = Event("cpu/mem-loads,ldlat=30/P", fields, flags="mmap_data")
    stores = Event("cpu/mem-stores/P", fields)
    kinds = [
        (loads, data_src("load", "l1 hit"), 30),
        (loads, data_src("load", "lfb hit"), 60),
        (loads, data_src("load", "l3 hit", "hit"), 80),
        (loads, data_src("load", "l3 hit", "hitm"), 150),
        (loads, data_src("load", "remote_cache hit", "hitm"), 400),
        (stores, data_src("store", "l1 hit"), 0),
        (stores, data_src("store", "l1 miss"), 0),
    ]
    recording = Recording(loads, stores, cpus=threads, nodes=[range(4), range(4, threads)])
    program, heap, chance = _program(path, 64), 0x7F0000000000, random.Random(1)
    recording.process(PID, "program", program)
    recording.mmap(PID, heap, lines * 64, "//anon", data=True)
    for thread in range(1, threads):
        recording.fork(PID, PID, tid=PID + thread)
    for _ in range(samples):
        event, source, latency = chance.choice(kinds)
        line, thread = int(lines * chance.random() ** 3), chance.randrange(threads)
        offset = line * 64 + (thread * 8 if line % 2 else 0)
        code = program[f"function_{(line * 2 + (event is stores)) % 64}"]
        place = dict(tid=PID + thread, cpu=thread, addr=heap + offset, phys_addr=4096 + offset)
        _sample(recording, PID, code, event=event, data_src=source, weight=latency, **place)
    recording.write(path)


def spe(path, records=1_000_000, threads=8):
    """An Arm SPE trace of version 1, which perf 6.1 reads too."""
    recording = SpeRecording(midrs=(N1,) * threads, version=1)
    program, chance = _program(path, 64), random.Random(1)
    code = [program[function] for function in program.functions]
    recording.process(PID, "program", program)
    for thread in range(1, threads):
        recording.fork(PID, PID, tid=PID + thread)
    for start in range(10**10, 10**10 + records, ROUND * threads):
        for cpu in range(threads):
            times = range(start + cpu, start + ROUND * threads, threads)
            made = (random_operation(chance, code, time=time, tid=PID + cpu) for time in times)
            recording.chunk(*made, cpu=cpu)
        recording.round()
    recording.write(path)


def _profile(path, functions=64, name="program"):
    recording, program = Recording(Event("cycles", "callchain")), _program(path, functions, name)
    recording.process(PID, "program", program)
    return recording, [program[function] for function in program.functions]


def threads(path, count):
    recording, code = _profile(path)
    for tid in range(PID + 1, PID + 1 + count):
        recording.fork(PID, PID, tid=tid)
        recording.comm(PID, f"worker-{tid}", tid=tid)
        for sample in range(2):
            _sample(recording, PID, [code[(tid + sample) % 64], code[0]], tid=tid)
    recording.write(path)


def mappings(path, count):
    recording, code = _profile(path)
    for page in random.Random(1).sample(range(count), count):
        start = 0x7F0000000000 + page * 0x2000
        recording.mmap(PID, start, 0x1000, "//anon", pgoff=start)
        for offset in range(4):
            _sample(recording, PID, [start + offset % 2, code[0]])
    recording.write(path)


def cpus(path, count):
    recording = SchedRecording(more="", cpus=count)
    for cpu in range(count):
        recording.task(PID + cpu, f"worker-{cpu}")
    for turn in range(20):
        # Like a recorder, write each CPU's share of a round in one run.
        for cpu in range(count):
            for step in range(20):
                tasks = (PID + cpu, 0) if step % 2 else (0, PID + cpu)
                time = 2 * 10**9 + ((turn * 20 + step) * count + cpu) * 1000
                recording.switch(*tasks, cpu=cpu, time=time)
        recording.round()
    recording.write(path)


def kernel_locks(path, waits=500_000, callers=200, threads=64):
    names = [f"caller_{n}" for n in range(callers)]
    text = "__lock_text_start spin __lock_text_end __sched_text_start down __sched_text_end"
    kernel = Kernel(f"{text} entry {' '.join(names)}").write(path.parent / "lock.kallsyms")
    recording, chance = LockRecording("begin end", pid=PID, holders=False), random.Random(1)
    recording.load_kernel(kernel)
    recording.process(PID, "program")
    for turn in range(waits):
        caller, tid, time = chance.randrange(callers), PID + turn % threads, 10**10 + turn * 1000
        stack = kernel.stack(f"spin spin down down {names[caller]} entry")
        address, flags = 0xFFFF888000000000 + 64 * caller, (SPIN, WRITE)[caller % 2]
        recording.hit("begin", tid, time, stack, lock_addr=address, flags=flags)
        recording.hit("end", tid, time + chance.randrange(1, 1000), stack, lock_addr=address)
        if turn % ROUND == 0:
            recording.round()
    recording.write(path)


def depth(path, count):
    recording, code = _profile(path)
    chance = random.Random(1)
    stacks = [chance.choices(code, k=count) for _ in range(200)]
    for _ in range(10_000):
        _sample(recording, PID, chance.choice(stacks))
    recording.write(path)


def distinct_depth(path, count):
    """Every stack is heavy enough to be shown whole, under each of its functions."""
    recording, code = _profile(path, 8, "program-8")
    chance = random.Random(1)
    for _ in range(200):
        _sample(recording, PID, chance.choices(code, k=count))
    recording.write(path)


def symbols(path, count):
    recording, code = _profile(path, count, f"program-{count}")
    for address in random.Random(1).sample(code, count):
        _sample(recording, PID, [address, code[0]])
    recording.write(path)


def nested_jit(path, count):
    """Each function of a JIT map lies within the one before, and is sampled at its far end."""
    recording, code = _profile(path)
    pid, start = PID + count, 0x7F0000000000
    recording.fork(pid, PID)
    recording.mmap(pid, start, 32 * count, "//anon", pgoff=start)
    lines = (f"{start + 16 * n:x} {32 * (count - n):x} f{n}\n" for n in range(count))
    jit_map = path.parent / "jit" / "tmp" / f"perf-{pid}.map"
    jit_map.parent.mkdir(parents=True, exist_ok=True)
    jit_map.write_text("".join(lines))
    for n in range(count):
        _sample(recording, pid, [start + 32 * count - 16 * n - 1, code[0]])
    recording.write(path)


def bpf_symbols(path, count):
    recording, code = _profile(path)
    for n in random.Random(1).sample(range(count), count):
        start = 0xFFFFFFFFC0000000 + n * 0x100
        recording.ksymbol(start, 0x80, f"bpf_prog_{n:016x}_filter")
        _sample(recording, PID, [start, code[0]])
    recording.write(path)


def events(path, count):
    recording = Recording(*(Event(f"event-{n}", "callchain", config=n) for n in range(count)))
    program = _program(path, 64)
    recording.process(PID, "program", program)
    for event in recording.events:
        for function in program.functions:
            _sample(recording, PID, [program[function]], event=event)
    recording.write(path)


LARGEST = {threads: 100_000, mappings: 50_000, cpus: 512, depth: 1000, symbols: 200_000}
LARGEST |= {distinct_depth: 8000, nested_jit: 50_000, bpf_symbols: 50_000, events: 1000}
RECORDINGS = {"lock": kernel_locks, "c2c": memory, "spe": spe}
for _make, _count in LARGEST.items():
    RECORDINGS[_make.__name__] = partial(_make, count=_count)
    RECORDINGS[_make.__name__ + "-tenth"] = partial(_make, count=_count // 10)
