"""Recordings of `perf record --off-cpu`, in its older form and in the one with raw data."""

import json

from generator import CONTEXT_USER, Event, Feature, Recording
from harness import CommandTest, rows

SECOND = 10**9
MADE_UP_TIME = 0xFFFFFFFF00000000


class OffCpu(CommandTest):
    def record(self, fields, **options):
        """A CPU sample at 1 s, a sleep from 1.25 to 2 s, and 3 ms of short sleeps as a total."""
        self.app = self.binary("app", "main work read_disk nap")
        self.sleeps = Event("offcpu-time", fields, type=1, config=10, period=1)
        self.recording = Recording(Event("cpu-clock", "callchain"), self.sleeps, **options)
        self.recording.process(10, "app", self.app, time=SECOND - 1)
        self.recording.sample(10, self.app.stack("work main"), time=SECOND, period=7)
        self.sleep("read_disk main", 750_000_000, 2 * SECOND)
        self.recording.exit(10)
        for child in range(100, 3000):  # Others end long after it, before its total comes.
            self.recording.fork(child, 1, time=child * SECOND)
            self.recording.exit(child)
        self.sleep("nap main", 3_000_000, MADE_UP_TIME)
        times = self.recording.pack("QQ", SECOND, MADE_UP_TIME)
        self.recording.features[Feature.SAMPLE_TIME] = times
        self.save(self.recording)

    def sleep(self, names, length, time):
        stack, pack, at = self.app.stack(names), self.recording.pack, dict(event=self.sleeps)
        if "raw" not in self.sleeps.fields:
            return self.recording.sample(10, stack, period=length, time=time, **at)
        raw = pack("iiQ", 10, 10, length) + pack.counted_words([CONTEXT_USER, *stack])
        self.recording.sample(99, 0, period=1, time=time, raw=raw + pack("QI", 0, 0), **at)

    def folded(self, *options):
        lines = rows(self.output("export", "--format", "folded", *options))
        return {stack: int(weight) for stack, weight in lines}

    def test_each_form_gives_the_task_the_length_and_the_stack(self):
        expected = {"app;main;read_disk": 750_000_000, "app;main;nap": 3_000_000}
        for fields, big_endian in [("callchain", False), ("raw", False), ("raw", True)]:
            with self.subTest(fields=fields, big_endian=big_endian):
                self.record(fields, big_endian=big_endian)
                self.assertEqual(self.folded("--off-cpu"), expected)
                self.assertEqual(self.folded("-e", "offcpu-time"), expected)
                self.assertEqual(self.json("report")["events"][1]["period"], 753_000_000)
                self.assertEqual(self.json("sched", "offcpu")["events"][0]["period"], 753_000_000)

    def test_wall_time_adds_both(self):
        self.record("raw")
        wall = self.folded("--wall")
        self.assertEqual((wall["app;main;work"], wall["app;main;nap;[blocked]"]), (7, 3_000_000))

    def test_time_cuts_a_sleep_and_leaves_totals_out(self):
        self.record("raw")
        cut = self.folded("--off-cpu", "--time", "1.5,")
        self.assertEqual(cut, {"app;main;read_disk": 500_000_000})
        self.assertIn("only as totals", self.perfscope("script", "--time", "1.5,").stderr)

    def test_made_up_times_are_not_in_the_span(self):
        self.record("raw")
        second_half = self.output("script", "-G", "-F", "period", "--time", "50%/2")
        self.assertEqual(second_half.split(), ["750000000"])
        self.assertIn("time of last sample : unknown", self.output("report", "--header-only"))
        profile = json.loads(self.output("export", "--format", "firefox", "--off-cpu"))
        samples = profile["threads"][0]["samples"]
        times = [sample[samples["schema"]["time"]] for sample in samples["data"]]
        self.assertLessEqual(max(times) - min(times), 753)

    def test_short_raw_data_is_damage(self):
        self.record("raw")
        self.recording.sample(10, 0, event=self.sleeps, raw=bytes(20), time=3 * SECOND)
        self.save(self.recording)
        self.assertIn("off-CPU sample is too short", self.perfscope("script").stderr)
        self.assertEqual(self.json("report")["events"][1]["samples"], 2)
        self.perfscope("script", "--strict", status=1)
