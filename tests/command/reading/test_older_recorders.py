"""The ways in which old perfs and simpleperf name their events."""

import struct

from generator import Event, Feature, Record, Recording
from harness import CommandTest

TRACEPOINT, SIMPLEPERF_META_INFO = 2, 129
TYPE_ENTRY = struct.pack("<Q64s", 77, b"net:netif_rx")


class EventNames(CommandTest):
    def undescribed(self, *events):
        recording = Recording(*events)
        recording.features[Feature.EVENT_DESC] = None
        return recording

    def tracepoints(self):
        return self.undescribed(
            Event("", type=TRACEPOINT, config=77), Event("cycles", flags="exclude_guest")
        )

    def test_a_files_table_of_event_types(self):
        data = self.tracepoints().to_bytes()
        table = struct.pack("<QQ", len(data), len(TYPE_ENTRY))
        (self.tmp / "perf.data").write_bytes(data[:56] + table + data[72:] + TYPE_ENTRY)
        self.assertEqual(self.output("evlist", "-q").split(), ["net:netif_rx", "cycles"])

    def test_a_pipes_records_of_event_types(self):
        recording = self.tracepoints()
        recording.tool_record(Record.EVENT_TYPE, TYPE_ENTRY)
        self.save(recording, form="pipe")
        self.assertEqual(self.output("evlist", "-q").split(), ["net:netif_rx", "cycles"])

    def test_simpleperfs_meta_information(self):
        recording = self.undescribed(Event("cycles"), Event("instructions"))
        names = b"event_type_info\0cpu-cycles,0,0\nraw-inst-retired,0,1\0"
        recording.features[SIMPLEPERF_META_INFO] = b"trace_offcpu\0false\0" + names
        self.save(recording)
        self.assertEqual(self.output("evlist").split(), ["cpu-cycles", "raw-inst-retired"])
