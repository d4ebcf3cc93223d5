"""Damage inside compressed data, damage in several places, and lost tracepoint formats."""

import platform
import struct

from generator import Event, Feature, Record, Recording, SchedRecording
from generator.compression import Compressor
from harness import CommandTest
from samples import samples_of
from schedules import SchedTest, ns


def numbered(count):
    recording = Recording(Event("cycles", "callchain"))
    for period in range(1, count + 1):
        recording.sample(10, [0x1000, 0x2000], period=period)
    return recording


class Damage(CommandTest):
    def periods(self):
        return [sample.period for sample in samples_of(self)]

    def places(self):
        damage = self.json("doctor")["damage"]
        return [(int(place["offset"], 16), place["bytes_skipped"]) for place in damage]

    def test_doctor_lists_every_place(self):
        recording = numbered(60)
        data, size = recording.to_bytes(), len(recording.records[0])
        offsets = [data.index(recording.records[number]) for number in (10, 30)]
        recording.records[10] = recording.records[30] = bytes(size)
        self.save(recording)
        self.assertEqual(self.places(), [(offset, size) for offset in offsets])
        summary = f"in 1 more place ({2 * size} bytes in all); 58 samples kept"
        self.assertIn(summary, " ".join(self.output("doctor").split()))

    def test_a_damaged_record_inside_sound_compressed_data(self):
        recording = numbered(60)
        size = len(recording.records[0])
        recording.records[20] = bytes(size)
        self.save(recording, zstd=2)
        self.assertEqual(self.periods(), [*range(1, 21), *range(22, 61)])
        self.assertEqual([skipped for _, skipped in self.places()], [size])
        self.perfscope("script", "--strict", status=1)

    def test_reading_resumes_at_the_next_zstd_frame(self):
        samples, recording = numbered(50).records, numbered(0)
        tens = [b"".join(samples[first : first + 10]) for first in range(0, 50, 10)]
        with Compressor() as first, Compressor() as second:
            payloads = [*map(first.flush, tens[:3]), *map(second.flush, tens[3:])]
        payloads[1] = b"\xff" * len(payloads[1])
        for payload in payloads:
            recording.tool_record(Record.COMPRESSED, payload)
        offset = self.save(recording).read_bytes().index(recording.records[1])
        self.assertEqual(self.periods(), [*range(1, 11), *range(31, 51)])
        self.assertEqual(self.places(), [(offset, len(payloads[1]) + len(payloads[2]))])
        self.assertIn("compressed data is damaged", self.perfscope("script").stderr)


class LostFormats(CommandTest):
    def test_the_running_kernels_give_the_same_result(self):
        options = ["-a", "sleep", "0.02"]
        path = self.perf_record("-N", *options, event="sched:sched_switch")
        commands = [("sched", "timehist"), ("script", "-F", "event,trace")]
        whole = [self.output(*command) for command in commands]
        self.assertIn("next_comm=sleep", whole[1])
        data = path.read_bytes()
        path.write_bytes(data[: sum(struct.unpack_from("<QQ", data, 40))])
        for command, expected in zip(commands, whole):
            result = self.perfscope(*command)
            self.assertEqual(result.stdout, expected)
            self.assertIn("using the running kernel's", result.stderr)

    def assert_missing(self, recording):
        recording.features[Feature.TRACING_DATA] = None
        self.save(recording)
        message = self.perfscope("sched", "timehist", status=1).stderr
        self.assertIn("the tracepoint formats are missing", message)
        self.assertNotIn("using the running kernel's", message)

    def test_another_kernels_recording(self):
        recording = SchedRecording("switch")
        recording.switch(0, 0)
        self.assert_missing(recording)

    def test_samples_that_do_not_fit(self):
        self.perf_record("-N", "true", event="sched:sched_switch")
        (switch,) = self.json("evlist")["events"]
        event = Event("sched:sched_switch", "raw", type=2, config=int(switch["attr"]["config"], 16))
        recording = Recording(event, release=platform.release())
        recording.sample(10, raw=bytes(12))
        self.assert_missing(recording)


class ShortEvents(SchedTest):
    def test_a_scheduler_event_that_lacks_its_fields_is_counted_and_skipped(self):
        s = self.schedule({10: "a"})
        s.start(0, 10)
        s.sample(10, event=s.points["switch"], raw=bytes(12), time=ns(1))
        s.leave(3, 10, "S", 0)
        self.assertEqual([row.run for row in self.rows()][-1], "3.000")
        self.assertIn("1 scheduler events do not fit", self.sched("timehist").stderr)
