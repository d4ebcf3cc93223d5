"""Makes the recordings in this folder, and symbols/ for them. Run `make examples` as root."""

import bisect
import random
import re
import shutil
import subprocess
from pathlib import Path

from generator import Event, Recording, data_src

EXAMPLES = Path(__file__).resolve().parent
SYMBOLS = EXAMPLES / "symbols"
# Recordings name their binaries by path, so they are built in a folder that says nothing.
STAGE = Path("/tmp/examples")
ALONE = ["unshare", "--uts", "--pid", "--mount-proc", "--fork", "sh", "-c"]
EXPECTED_TASKS = r"server|flusher|latency-spike|batch|taskset|perfscope|swapper.*|\w+/.*|rcu_\w+"
ATTEMPTS = 30


def run(*command):
    options = dict(cwd=STAGE, env={"PATH": f"{STAGE}:/usr/bin:/bin", "HOME": str(STAGE)})
    return subprocess.run(command, check=True, capture_output=True, text=True, **options).stdout


def build(name):
    shutil.copy(EXAMPLES / f"{name}.c", STAGE)
    flags = ["-O0", "-g", "-fno-omit-frame-pointer", "-no-pie", "-pthread"]
    run("gcc", *flags, f"{name}.c", "-o", name)
    kept = SYMBOLS / STAGE.relative_to("/") / name
    kept.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(STAGE / name, kept)


def record(command, before=""):
    """In namespaces of its own, a recording describes no other process, nor the host's name."""
    run(*ALONE, f"hostname example; {before} perfscope {command}")


def script(name, *options):
    return run("perfscope", "script", "-i", f"{name}.data", *options)


def record_latency_spike():
    """
    A real-time batch job fills the gaps, which keeps the machine's own tasks off the CPU. A kernel
    thread that is woken there starves, and that real stall would outrank the planted one.
    """
    (STAGE / "batch").symlink_to("/bin/sh")
    batch = "chrt -f 1 taskset -c 1 batch -c 'while :; do :; done' & taskset -c 0"
    program = "chrt -f 2 taskset -c 1 ./latency-spike"
    for _ in range(ATTEMPTS):
        record(f"sched record -g -C 1 -o latency-spike.data {program}", before=batch)
        tasks = re.findall(r"comm=(.*?) \w*pid=", script("latency-spike", "-F", "trace"))
        why = run("perfscope", "sched", "why", "-i", "latency-spike.data")
        if why.startswith("1. server") and all(re.fullmatch(EXPECTED_TASKS, t) for t in tasks):
            return
    raise SystemExit("other tasks kept turning up on CPU 1; try on a quieter machine")


def generate_false_sharing():
    """Few machines can sample memory accesses, so these are made up for the real program."""
    program, pid, chance = STAGE / "false-sharing", 1000, random.Random(1)
    listing = run("objdump", "--disassemble", program)
    accesses = re.findall(r"(\w+):.*\block .*# (\w+) <statistics", listing)
    fields = "addr data_src weight phys_addr"
    loads, stores = Event("cpu/mem-loads,ldlat=30/P", fields), Event("cpu/mem-stores/P", fields)
    kinds = [
        (loads, data_src("load", "l3 hit", "hitm", lock="locked"), 180),
        (loads, data_src("load", "l1 hit", lock="locked"), 40),
        (stores, data_src("store", "l1 hit"), 0),
    ]
    recording = Recording(loads, stores, cpus=2)
    recording.comm(pid, program.name, exec=True)
    for offset, address, size, flags in re.findall(
        r"LOAD +(\w+) (\w+) \w+ \w+ (\w+) (R E|RW)", run("readelf", "-lW", program)
    ):
        offset, address, size = (int(number, 16) for number in (offset, address, size))
        place = dict(pgoff=offset & ~0xFFF, data=flags == "RW")
        recording.mmap(
            pid, address & ~0xFFF, (address % 0x1000 + size | 0xFFF) + 1, program, **place
        )
    for thread in range(2):
        recording.fork(pid, pid, tid=pid + 1 + thread)
    for _ in range(600):
        thread, (event, source, latency) = chance.randrange(2), chance.choice(kinds)
        code, data = (int(address, 16) for address in accesses[thread])
        place = dict(tid=pid + 1 + thread, cpu=thread, addr=data, phys_addr=data)
        recording.sample(pid, code, event=event, data_src=source, weight=latency, **place)
    recording.write(STAGE / "false-sharing.data")


def keep_kernel_symbols(*names):
    """Only the lines of /proc/kallsyms that the recordings need."""
    lines = sorted(line for line in open("/proc/kallsyms") if line[17] in "tTwW")
    kept = {line for line in lines if line.split()[2] in ("_text", "_stext", "_etext")}
    for name in names:
        for address in set(re.findall(r"\bffff\w{12}\b", script(name, "-F", "ip"))):
            end = bisect.bisect(lines, address + "~")
            kept.update(lines[bisect.bisect(lines, lines[end - 1][:16]) : end])
    (SYMBOLS / "kallsyms").write_text("".join(sorted(kept)))


def main():
    names = [source.stem for source in EXAMPLES.glob("*.c")]
    STAGE.mkdir()
    try:
        shutil.copy(EXAMPLES.parent / "perfscope", STAGE)
        for name in names:
            build(name)
        record("record --call-graph fp,defer -F 1000 -o hot-path.data ./hot-path")
        record_latency_spike()
        generate_false_sharing()
        keep_kernel_symbols("hot-path", "latency-spike")
        for name in names:
            shutil.copyfile(STAGE / f"{name}.data", EXAMPLES / f"{name}.data")
    finally:
        shutil.rmtree(STAGE)


if __name__ == "__main__":
    main()
