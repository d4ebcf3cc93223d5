"""For the tests of data types: recordings of chosen instructions in tests/programs/types.c."""

from generator import Event
from harness import compile_program, require
from memory_recordings import PID, Program, ThreadedRecording

LAST_INT_STORE = {"x86_64": r"movl\s+\$(?:77|0x4d),", "aarch64": r"stu?r\s+w"}


def typed_program(level="-O2", compiler="clang", arch="x86_64", *more):
    flags = [level, *more]
    if compiler == "clang":
        require("ld.lld")
        flags += [f"--target={arch}-linux-gnu", "-w", "-nostdlib", "-fuse-ld=lld", "-Wl,-e,main"]
    return Program(compile_program("types.c", *flags, compiler=compiler))


def sampled(program, counts, event=None, arch="x86_64"):
    """`counts` is {address: samples}. By default the samples are precise."""
    recording = ThreadedRecording(event or Event("cycles", flags="precise_2"), program, arch=arch)
    for address, count in counts.items():
        for _ in range(count):
            recording.sample(PID, address, period=1)
    return recording


def stores(program, **counts):
    """Samples at the stores of these functions."""
    pattern = LAST_INT_STORE["x86_64"]
    return sampled(program, {program.instruction(name, pattern): n for name, n in counts.items()})
