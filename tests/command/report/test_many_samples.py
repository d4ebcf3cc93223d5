"""Recordings large enough to fill the runs, ranks and caches that small ones pass by."""

import random
import resource
from collections import Counter

from generator import Binary, Event, Recording, SchedRecording
from harness import SANITIZED, CommandTest, rows
from jit_files import CODE, dump, load
from naming import PID


class ManySamples(CommandTest):
    def program(self, functions, name="app"):
        return Binary(self.tmp / name, functions).write()

    def test_entries_fall_by_period_and_then_by_each_key(self):
        chance = random.Random(1)
        # Names that part within a rank, between two, and only after the last.
        stems = ["f", "seven__", "fourteen_chars", "long" * 20]
        names = [stem + str(number) for stem in stems for number in range(40)]
        app, comms = self.program(names), ["worker-thread-b", "worker-thread-a", "main"]
        recording, periods = Recording(Event("cycles")), Counter()
        for pid, comm in enumerate(comms, 10):
            recording.process(pid, comm, app)
        for _ in range(600):
            number, name = chance.randrange(len(comms)), chance.choice(names)
            recording.sample(10 + number, app[name], period=1)
            periods[comms[number], name] += 1
        self.save(recording)
        report = self.output("report", "--stdio", "--show-total-period", "--sort", "comm,symbol")
        self.assertEqual(
            [(-int(period), comm, name) for _, period, comm, _, name in rows(report)],
            sorted((-period, *key) for key, period in periods.items()),
        )

    def test_one_address_counts_where_it_was_at_each_time(self):
        old, new = self.program(["old"], "old"), self.program(["new"], "new")
        self.assertEqual(old["old"], new["new"])
        recording = Recording(Event("cycles", "callchain"))
        recording.process(10, "first", old)
        for count, change in [
            (100, lambda: recording.load(10, new)),
            (70, lambda: recording.comm(10, "second")),
            (30, lambda: recording.load(10, old)),
            (5, lambda: None),
        ]:
            for _ in range(count):
                recording.sample(10, [old["old"]])
            change()
        self.save(recording)
        for graph in ("none", "flat"):
            options = ["--no-children", "-g", graph, "-F", "sample,comm,symbol", "-s", "sample"]
            report = rows(self.output("report", "--stdio", *options))
            self.assertEqual(
                [" ".join(row) for row in report if "[.]" in row],
                ["100 first [.] old", "70 first [.] new", "30 second [.] new", "5 second [.] old"],
            )

    def test_sums_are_right_and_the_same_for_any_number_of_jobs(self):
        chance, names = random.Random(1), [f"f{number}" for number in range(12)]
        app, events = self.program(names), [
            Event("cycles", "callchain"),
            Event("branches", "callchain"),
        ]
        recording, samples, periods = Recording(*events), Counter(), Counter()
        for pid in 10, 11:
            recording.process(pid, f"app{pid}", app)
        for _ in range(10_000):
            pid, event = chance.choice([10, 11]), chance.randrange(2)
            stack, period = chance.sample(names, 2), chance.randrange(1, 100)
            recording.sample(pid, [app[f] + 1 for f in stack], event=events[event], period=period)
            samples[event, f"app{pid}", stack[0]] += 1
            periods[event, f"app{pid}", stack[0]] += period
        self.save(recording)
        flat = ["--no-children", "-g", "none", "-F", "comm,symbol,sample,period", "-s", "comm"]
        self.assertCountEqual(
            rows(self.output("report", "--stdio", *flat)),
            [[key[1], "[.]", key[2], str(samples[key]), str(periods[key])] for key in samples],
        )
        # --time makes the session take the samples one by one.
        graphs = self.output("report", "--stdio", "-n", "--time", "0,", "--jobs", "1")
        graphs = graphs.replace(" (time slices: 0,)", "")
        for jobs in "1", "2", "7":
            self.assertEqual(self.output("report", "--stdio", "-n", "--jobs", jobs), graphs)

    def test_code_that_a_jit_replaces_among_equal_samples(self):
        path = self.tmp / f"jit-{PID}.dump"
        path.write_bytes(dump(load(1, "old", 1) + load(150, "new", 2)))
        recording = Recording(Event("cycles", flags="use_clockid", clockid=1))
        recording.mmap(PID, CODE, 0x1000, "//anon", time=2)
        recording.mmap(PID, 0x1000, 0x1000, path, time=2)
        recording.sample(PID, CODE, time=10)
        recording.comm(PID, "vm", time=11)
        for time in range(100, 170):
            recording.sample(PID, CODE, time=time)
        self.save(recording)
        report = self.output("report", "--stdio", "-F", "sample,symbol", "-s", "sample")
        self.assertEqual(rows(report), [["51", "[.]", "old"], ["20", "[.]", "new"]])

    def test_a_sample_keeps_no_field_of_the_one_before(self):
        app = self.program(["main"])
        bare, with_id = "identifier ip tid time", "identifier ip tid time cpu addr"
        events = [
            Event("cycles", fields=bare, period=3),
            Event("instructions", fields=bare, period=5),
            Event("branches", fields=with_id, period=7),
        ]
        recording, chance = Recording(*events), random.Random(1)
        recording.process(10, "app", app)
        chosen = chance.choices(events, k=300)
        for event in chosen:
            recording.sample(10, app["main"], event=event, cpu=1)
        self.save(recording)
        report = self.output("report", "--stdio", "-F", "period,cpu", "-s", "cpu")
        counts = [chosen.count(event) for event in events]
        self.assertEqual(
            rows(report),
            [
                [str(3 * counts[0]), "-001"],
                [str(5 * counts[1]), "-001"],
                [str(7 * counts[2]), "001"],
            ],
        )

    def test_script_names_frames_after_it_has_forgotten_them(self):
        names = [f"function_{number}" for number in range(8000)]
        app = self.program(names)
        recording = Recording(Event("cycles", "callchain"))
        recording.process(10, "app", app)
        stacks = [[name, names[-1 - at], names[0]] for at, name in enumerate(names)]
        for stack in stacks + stacks[:100]:
            recording.sample(10, [app[name] + 1 for name in stack])
        self.save(recording)
        shown = [row[1] for row in rows(self.output("script", "-F", "ip,sym"))]
        self.assertTrue(shown == [name for stack in stacks + stacks[:100] for name in stack])

    def test_a_recording_in_one_round_is_read_in_less_address_space_than_it_takes(self):
        if SANITIZED:
            self.skipTest("a sanitizer needs all the address space")
        recording = SchedRecording(more="")
        recording.task(10, "worker")
        for turn in range(1500):
            recording.switch(0, 10, time=10**9 + turn * 2000)
            recording.switch(10, 0, time=10**9 + turn * 2000 + 1000)
            recording.comm(11, "x" * 60_000, time=10**9 + turn * 2000 + 1500)
        size = self.save(recording).stat().st_size

        def limit_memory():
            resource.setrlimit(resource.RLIMIT_AS, (size, size))

        command = ["sched", "timehist", "-s", "--jobs", "2"]
        summary = self.perfscope(*command, preexec_fn=limit_memory).stdout
        self.assertRegex(summary, r"worker\[10\] +\S+ +1500 +1\.500 ")
