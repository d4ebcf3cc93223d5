"""Small binaries for the fuzz targets that read one, and a recording of them."""

import functools
import shutil
import struct
import subprocess
import tempfile
from pathlib import Path

from generator import Event, Recording

SOURCE = """
struct item { int key; long values[4]; struct item *next; } first;
extern void other(void);
static inline long sum(const struct item *item) { return item->values[1] + item->key; }
long work(struct item *item, int rounds)
{
    long total = 0;
    for (; item && rounds--; item = item->next) {
        total += sum(item) + first.values[2];
        other();
    }
    return total;
}
"""
INPUT_PATH = "/proc/self/fd/200"  # as in target.c
PID, START, CODE, PAGE = 10, 0x400000, 0x400, 0x1000


def _go_table(magic):
    """One function of 16 bytes, with its file and line; and the module that points to it."""
    word = "Q" if magic == 0xFFFFFFFA else "I"
    start = struct.calcsize(word)
    functions = struct.pack(f"<4{word}8I", CODE, 3 * start, CODE + 16, CODE, 0, 0, 0, 0, 1, 4, 0, 0)
    parts = [b"main.work\0", bytes(4), b"main.go\0", b"\0\2\x10\0\x10\x10\0\0", functions]
    header = struct.pack("<IHBBQQ", magic, 0, 1, 8, 1, 1) + bytes(8 * (word == "I"))
    offsets = [len(header) + 8 * len(parts) + sum(map(len, parts[:n])) for n in range(len(parts))]
    table = header + struct.pack("<5Q", *offsets) + b"".join(parts)
    return {".gopclntab": table, ".noptrdata": struct.pack("<2Q", 0, offsets[0]) + bytes(8 * 22)}


def _build(folder, flags, sections=(), after=""):
    def run(line):
        subprocess.run(line.split(), cwd=folder, check=True)

    (folder / "a.c").write_text(SOURCE)
    run(f"gcc -O2 -fPIC -c a.c {flags}")
    layout = f"-z,noseparate-code,-z,norelro,-z,max-page-size={CODE},-Ttext={CODE:#x}"
    run(f"gcc -shared -nostdlib -Wl,--build-id=none,{layout} a.o -o a")
    sections = dict(sections)
    if "-gsplit-dwarf" in flags:
        run("dwp a.dwo -o a.dwp")
        for name in "info.dwo abbrev.dwo line.dwo loc.dwo str.dwo str_offsets.dwo cu_index".split():
            run(f"objcopy --dump-section .debug_{name}=section a.dwp unused")
            sections[f".debug_{name}"] = (folder / "section").read_bytes()
    for name, contents in sections.items():
        (folder / "section").write_bytes(contents)
        run(f"objcopy --add-section {name}=section a")
    if after:
        run(f"objcopy {after} a")
    return (folder / "a").read_bytes()


@functools.cache
def programs():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        split = ["4 -gsplit-dwarf"] if shutil.which("dwp") else []
        return [
            *(_build(folder, f"-gdwarf-{flags}") for flags in ("4", "5", "5 -gz", *split)),
            _build(folder, "", after="--strip-all --add-gnu-debuglink=a.o"),
            *(_build(folder, "", _go_table(m), "--strip-all") for m in (0xFFFFFFFA, 0xFFFFFFF1)),
        ]


def zips():
    """A library at the second page, with its size in the entry's header and without."""
    library, name = programs()[-3], b"lib.so"
    for size in (len(library), 0):
        header = struct.pack("<4s18xIHH", b"PK\3\4", size, len(name), PAGE - 30 - len(name))
        yield (header + name).ljust(PAGE, b"\0") + library


def write_recording(folder):
    """Samples all over the code of a binary that is the target's input."""
    for name in ("input", "input.dwp"):
        (folder / name).unlink(missing_ok=True)
        (folder / name).symlink_to(INPUT_PATH)
    recording = Recording(Event("cycles", "callchain"))
    recording.process(PID, "input")
    recording.mmap(PID, START, PAGE, "/input")
    for offset in range(0, 96, 3):
        recording.sample(PID, [START + CODE + offset])
    recording.write(folder / "binary.data")
