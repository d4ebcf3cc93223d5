"""buildid-list."""

import struct
from pathlib import Path

from generator import Recording
from harness import CommandTest

NT_GNU_BUILD_ID = 3


def kernel_build_id():
    """From the running kernel's ELF notes, or None."""
    path = Path("/sys/kernel/notes")
    notes = path.read_bytes() if path.exists() else b""
    while notes:
        name_size, size, kind = struct.unpack_from("III", notes)
        start = 12 + (name_size + 3) // 4 * 4
        if (notes[12:16], kind) == (b"GNU\0", NT_GNU_BUILD_ID):
            return notes[start:][:size].hex()
        end = start + (size + 3) // 4 * 4
        notes = notes[end:]
    return None


class BuildIdList(CommandTest):
    def setUp(self):
        self.hit = self.binary("hit", "main")
        self.idle = self.binary("idle", "other", start=0x7000, build_id=b"\xab" * 8)
        self.plain = self.binary("plain", "work", start=0x9000, build_id=b"")
        self.recording = Recording()
        self.recording.process(10, "app", self.hit, self.idle, self.plain)
        self.recording.sample(10, self.hit["main"])
        self.recording.sample(10, self.plain["work"])
        self.save(self.recording)

    def lines(self, *binaries):
        return "".join(f"{binary.build_id.hex():40} {binary.path}\n" for binary in binaries)

    def test_table(self):
        self.assertEqual(self.output("buildid-list"), self.lines(self.hit, self.idle))

    def test_equals_perf(self):
        self.assertEqual(self.output("buildid-list"), self.perf("buildid-list", "-i", "perf.data"))

    def test_with_hits(self):
        self.assertEqual(self.output("buildid-list", "-H"), self.lines(self.hit, self.plain))

    def test_json(self):
        expected = [
            {"build_id": self.hit.build_id.hex(), "path": str(self.hit.path)},
            {"build_id": None, "path": str(self.plain.path)},
        ]
        self.assertEqual(self.json("buildid-list", "-H")["binaries"], expected)

    def test_ids_in_map_records(self):
        recording, app = Recording(), self.hit
        recording.mmap(10, app.start, app.size, app.path, build_id=app.build_id)
        recording.sample(10, app["main"])
        self.save(recording, form="pipe")
        self.assertEqual(self.output("buildid-list"), self.lines(app))

    def test_binary(self):
        self.assertEqual(self.output("buildid-list", "-i", "idle"), "ab" * 8 + "\n")
        self.assert_fails(["buildid-list", "-i", "plain"], "plain has no build id")

    def test_running_kernel(self):
        expected = kernel_build_id()
        if not expected:
            self.skipTest("/sys/kernel/notes has no build id")
        self.assertEqual(self.output("buildid-list", "-k"), expected + "\n")
