"""Makes the recordings in this folder, and symbols/ for them. Run `make examples` as root."""

import bisect
import random
import re
import shutil
import subprocess
import sys
from pathlib import Path

from generator import Event, Recording, data_src

EXAMPLES = Path(__file__).resolve().parent
SYMBOLS = EXAMPLES / "symbols"
# Recordings name their binaries by path, so they are built in a folder that says nothing.
STAGE = Path("/tmp/examples")
ALONE = ["unshare", "--uts", "--pid", "--mount-proc", "--fork", "sh", "-c"]
EXPECTED_TASKS = r"server|flusher|latency-spike|batch|taskset|perfscope|swapper.*|\w+/.*|rcu_\w+"
ATTEMPTS = 30
REGRESSION_RUNS = 8


def run(*command: str | Path) -> str:
    options = dict(cwd=STAGE, env={"PATH": f"{STAGE}:/usr/bin:/bin", "HOME": str(STAGE)})
    return subprocess.run(command, check=True, capture_output=True, text=True, **options).stdout


def build(name: str, source: str = "", *more: str) -> None:
    source = source or f"{name}.c"
    shutil.copy(EXAMPLES / source, STAGE)
    flags = ["-O0", "-g", "-fno-omit-frame-pointer", "-no-pie", "-pthread", *more]
    run("gcc", *flags, source, "-o", name)
    kept = SYMBOLS / STAGE.relative_to("/") / name
    kept.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(STAGE / name, kept)


def record(command: str, before: str = "") -> None:
    """In namespaces of its own, a recording describes no other process, nor the host's name."""
    run(*ALONE, f"hostname example; {before} perfscope {command}")


def script(recording: str | Path, *options: str) -> str:
    return run("perfscope", "script", "-i", recording, *options)


def record_hot_path() -> None:
    build("hot-path")
    record("record --call-graph fp,defer -F 1000 -o hot-path.data ./hot-path")


def record_regression() -> None:
    build("old", "regression.c", "-O1")
    build("new", "regression.c", "-O1", "-DSTRICT")
    for number in range(1, REGRESSION_RUNS + 1):
        for side, program in ("before", "old"), ("after", "new"):
            (STAGE / "regression" / side).mkdir(parents=True, exist_ok=True)
            output = f"regression/{side}/{number}.data"
            record(f"record -g -z -e cpu-clock:u -F 2000 -o {output} ./{program}")


def record_latency_spike() -> None:
    """
    A real-time batch job fills the gaps, which keeps the machine's own tasks off the CPU. A kernel
    thread that is woken there starves, and that real stall would outrank the planted one.
    """
    build("latency-spike")
    (STAGE / "batch").symlink_to("/bin/sh")
    batch = "chrt -f 1 taskset -c 1 batch -c 'while :; do :; done' & taskset -c 0"
    program = "chrt -f 2 taskset -c 1 ./latency-spike"
    for _ in range(ATTEMPTS):
        record(f"sched record -g -C 1 -o latency-spike.data {program}", before=batch)
        tasks = re.findall(r"comm=(.*?) \w*pid=", script("latency-spike.data", "-F", "trace"))
        why = run("perfscope", "sched", "why", "-i", "latency-spike.data")
        if why.startswith("1. server") and all(re.fullmatch(EXPECTED_TASKS, t) for t in tasks):
            return
    raise SystemExit("other tasks kept turning up on CPU 1; try on a quieter machine")


def generate_false_sharing() -> None:
    """Few machines can sample memory accesses, so these are made up for the real program."""
    build("false-sharing")
    program, pid, chance = STAGE / "false-sharing", 1000, random.Random(1)
    listing = run("objdump", "--disassemble", program)
    accesses = re.findall(r"(\w+):.*\block .*# (\w+) <statistics", listing)
    loads, stores = (
        Event(name, "addr data_src weight phys_addr", flags="precise_1 precise_2")
        for name in ("cpu/mem-loads,ldlat=30/P", "cpu/mem-stores/P")
    )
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


def keep_kernel_symbols(*names: str) -> None:
    """Only the lines of /proc/kallsyms that the recordings need."""
    lines = sorted(line for line in open("/proc/kallsyms") if line[17] in "tTwW")
    kept = {line for line in lines if line.split()[2] in ("_text", "_stext", "_etext")}
    for name in names:
        for address in set(re.findall(r"\bffff\w{12}\b", script(f"{name}.data", "-F", "ip"))):
            end = bisect.bisect(lines, address + "~")
            kept.update(lines[bisect.bisect(lines, lines[end - 1][:16]) : end])
    (SYMBOLS / "kallsyms").write_text("".join(sorted(kept)))


def record_with_kernel() -> None:
    """These share one list of kernel symbols, so they come from one boot."""
    record_hot_path()
    record_latency_spike()
    keep_kernel_symbols("hot-path", "latency-spike")


def main() -> None:
    makers = {
        "kernel": record_with_kernel,
        "false-sharing": generate_false_sharing,
        "regression": record_regression,
    }
    STAGE.mkdir()
    try:
        shutil.copy(EXAMPLES.parent / "perfscope", STAGE)
        for name in sys.argv[1:] or makers:
            makers[name]()
        for recording in STAGE.rglob("*.data"):
            kept = EXAMPLES / recording.relative_to(STAGE)
            kept.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(recording, kept)
    finally:
        shutil.rmtree(STAGE)


if __name__ == "__main__":
    main()
