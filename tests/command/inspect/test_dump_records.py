"""`report -D` on the records and sample fields that no analysis needs."""

import re

from generator import Event, Recording
from generator.constants import Record
from generator.packer import padded, terminated
from harness import CommandTest


def fields(dump):
    """The dump without the records' bytes and offsets."""
    lines = dump.partition("Aggregated")[0].splitlines()
    lines = [line for line in lines if not re.match(r"$|\.$|\. |0x\w+@", line)]
    return [re.sub(r".*PERF_RECORD_", "", line) for line in lines]


class Dump(CommandTest):
    def assert_dump(self, build, *lines):
        """`build` adds records to a recording, which is tried in both byte orders."""
        for big_endian in False, True:
            with self.subTest(big_endian=big_endian):
                recording = Recording(Event(), big_endian=big_endian)
                build(recording, recording.pack)
                self.save(recording)
                self.assertEqual(fields(self.output("report", "-D", "-q")), list(lines))

    def test_the_index_of_ids(self):
        def build(recording, pack):
            entries = pack("QQQqqQQqq", 2, 100, 0, 3, -1, 101, 1, -1, 77)
            recording.tool_record(Record.ID_INDEX, entries)

        self.assert_dump(
            build,
            "ID_INDEX nr: 2",
            " ... id: 100  idx: 0  cpu: 3  tid: -1",
            " ... id: 101  idx: 1  cpu: -1  tid: 77",
        )

    def test_lists_and_narrow_masks_of_cpus(self):
        def build(recording, pack):
            recording.tool_record(Record.CPU_MAP, padded(pack("6H", 0, 4, 0, 1, 2, 7)))
            recording.tool_record(Record.CPU_MAP, padded(pack("3H", 0, 1, 0xFFFF)))
            recording.tool_record(Record.CPU_MAP, padded(pack("3H2I", 1, 2, 4, 1 << 31, 0b101)))

        self.assert_dump(build, "CPU_MAP: 0-2,7", "CPU_MAP: -1", "CPU_MAP: 31-32,34")

    def test_updates_of_an_event(self):
        def build(recording, pack):
            values = [terminated("Joules"), pack("d", 0.25), terminated("renamed\x1b")]
            values += [pack("4H", 2, 0, 1, 3), bytes(8)]
            for kind, value in enumerate(values):
                recording.tool_record(Record.EVENT_UPDATE, pack("QQ", kind, 100) + value)

        texts = ["unit:  Joules", "scale: 0.250000", r"name:  renamed\x1b", "1-3", "unknown type"]
        lines = [("EVENT_UPDATE", "... id:    100", f"... {text}") for text in texts]
        self.assert_dump(build, *sum(lines, ()))

    def test_both_sizes_of_time_conversion(self):
        def build(recording, pack):
            recording.tool_record(Record.TIME_CONV, pack("3Q", 31, 2, 3))
            recording.tool_record(Record.TIME_CONV, pack("5QBB6x", 31, 2, 3, 4, 0xFF, 1, 0))

        short = ["TIME_CONV", "... Time Shift      31", "... Time Muliplier  2"]
        short += ["... Time Zero       3"]
        rest = ["... Time Cycles     4", "... Time Mask       0xff"]
        rest += ["... Cap Time Zero   1", "... Cap Time Short  0"]
        self.assert_dump(build, *short, *short, *rest)

    def test_what_surrounds_a_hardware_trace(self):
        def build(recording, pack):
            recording.tool_record(Record.AUXTRACE_INFO, pack("II", 1, 0))
            recording.kernel_record(Record.ITRACE_START, pack("ii", 10, 11))
            recording.kernel_record(Record.AUX_OUTPUT_HW_ID, pack("Q", 0x2A))
            recording.kernel_record(Record.AUX, pack("3Q", 0x100, 0x10, 0b101))
            trace = pack("3QIii4x", 0x10, 0x100, 0xABC, 2, -1, 3)
            recording.tool_record(Record.AUXTRACE, trace, following=bytes(0x10))

        self.assert_dump(
            build,
            "AUXTRACE_INFO type: 1",
            "AUXTRACE size: 0x10  offset: 0x100  ref: 0xabc  idx: 2  tid: -1  cpu: 3",
            "ITRACE_START pid: 10 tid: 11",
            "AUX_OUTPUT_HW_ID hw_id: 0x2a",
            "AUX offset: 0x100 size: 0x10 flags: 0x5 [TP]",
        )

    def test_losses_and_a_map_with_a_build_id(self):
        def build(recording, pack):
            recording.mmap(10, 0x1000, 0x2000, "/a", build_id=b"\xab\xcd\xef")
            recording.lost_samples(7)

        self.assert_dump(
            build,
            "MMAP2 10/10: [0x1000(0x2000) @ 0 <abcdef>]: r-xp /a",
            "LOST_SAMPLES: id:0: lost samples :7",
        )
