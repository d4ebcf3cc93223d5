"""The arithmetic and the forms of stat, on recordings whose counts are known."""

import specimens
from counting import objects, values
from generator import CountRecording, Event, Record
from harness import CommandTest, rows


def multiplexed(**options):
    """Instructions had the PMU for a quarter of the time, and branches never."""
    events = [Event(name) for name in ("task-clock", "cycles", "instructions", "branches")]
    recording = CountRecording(*events, Event("cache-misses"), threads={7: "app"}, **options)
    time = 5 * 10**8
    for event, count, running in zip(events, (time, 10**9, time, 0), (time, time, time // 4, 0)):
        recording.count(event, count, time, running, cpu=-1)
    recording.end_round()
    return recording


class Report(CommandTest):
    def shown(self, *options):
        return self.output("stat", "report", "-o", "-", *options)

    def test_text_scales_and_marks(self):
        for big_endian in (False, True):
            self.save(multiplexed(big_endian=big_endian))
            self.assertEqual(
                [" ".join(row) for row in rows(self.shown())[1:]],
                [
                    "500.00 msec task-clock # 0.500 CPUs CPUs_utilized",
                    "1000000000 cycles # 2.000 GHz cycles_frequency",
                    "2000000000 instructions # 2.00 instructions insn_per_cycle (25.00%)",
                    "<not counted> branches (0.00%)",
                    "<not supported> cache-misses",
                    "1.000000000 seconds time elapsed",
                ],
            )

    def test_fields_and_keys(self):
        self.save(multiplexed())
        line = "2000000000,,instructions,125000000,25.00,2.00,instructions  insn_per_cycle"
        self.assertEqual(self.shown("-x,").splitlines()[2], line)
        self.assertEqual({row.count(",") for row in self.shown("-x,").splitlines()}, {6})
        self.assertEqual(
            self.shown("-j").splitlines()[2],
            '{"counter-value" : "2000000000.000000", "unit" : "", "event" : "instructions", '
            '"event-runtime" : 125000000, "pcnt-running" : 25.00, "metric-value" : "2.000000", '
            '"metric-unit" : "instructions  insn_per_cycle"}',
        )
        self.assertEqual(values(objects(self.shown("-j", "--no-scale")))["instructions"], 5e8)
        self.assertEqual(self.shown("-x,", "--metric-only").splitlines()[1], "0.500,2.000,2.00,,")

    def test_each_cpu_is_scaled_by_its_own_time(self):
        recording = CountRecording(event := Event("cycles"))
        recording.count(event, 100, 1000, 100, cpu=0)
        recording.count(event, 7, cpu=1)
        recording.end_round()
        self.save(recording)
        self.assertEqual(values(objects(self.shown("-j", "-A")), "cpu"), {"0": 1000, "1": 7})
        self.assertEqual(values(objects(self.shown("-j"))), {"cycles": 1007})

    def test_intervals_are_differences(self):
        self.save(specimens.counts())
        lines = [line.split(",")[:2] for line in self.shown("-x,", "--summary").splitlines()]
        expected = [["0.100000000", "4000"], ["0.200000000", "4000"], ["summary", "8000"]]
        self.assertEqual(lines[1::3], expected)
        self.assertEqual(lines[0], ["0.100000000", "2000.00"])

    def test_the_newest_perfs_durations_are_shown_once(self):
        durations = [Event("duration_time", type=0xFFFFFFFE, config=1) for _ in range(3)]
        recording = CountRecording(*durations, event := Event("cycles"))
        recording.count(event, 5)
        recording.end_round(900)
        self.save(recording)
        lines = [line.split(",")[:3] for line in self.shown("-x,").splitlines()]
        self.assertEqual(lines, [["900", "ns", "duration_time"], ["5", "", "cycles"]])

    def test_names_stay_text(self):
        event = Event('a\x1b[2J"\n in cgroup \x1b]0;')
        recording = CountRecording(event, threads={7: 'x,"\x1b[H\n'})
        recording.count(event, 5, cpu=-1)
        recording.end_round()
        self.save(recording)
        self.assertNotIn("\x1b", self.shown("--per-thread"))
        self.assertEqual(len(objects(self.shown("--per-thread", "-j"))), 1)
        self.assertEqual(self.shown("--per-thread", "-x,").count(","), 8)

    def test_damage_is_refused(self):
        event = Event("cycles")
        for message, spoil in {
            "a thread or CPU that there is not": lambda r: r.count(event, 1, thread=1),
            "missing from the first round": lambda r: r.count(event, 1, cpu=1),
            "a round lacks one of its counters": lambda r: r.end_round(),
            "too short": lambda r: r.tool_record(Record.STAT, r.pack.u64(event.id)),
        }.items():
            with self.subTest(message):
                recording = CountRecording(event)
                recording.count(event, 1)
                recording.end_round()
                spoil(recording)
                self.save(recording)
                self.assert_fails(["stat", "report"], "perf.data", message)

    def test_samples_and_counts_each_name_their_command(self):
        self.save(specimens.profile())
        self.assert_fails(["stat", "report"], "'perfscope report' shows them")
        self.save(multiplexed())
        said = self.perfscope("script", status=(0, 1)).stderr
        self.assertIn("'perfscope stat report' shows them", said)
