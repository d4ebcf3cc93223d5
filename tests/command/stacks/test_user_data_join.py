"""Samples whose user part comes later are delivered once, whole and in time order."""

import random
import struct

from generator import Event, Recording
from harness import CommandTest, rows
from samples import samples_of, stacks_of

FORMS = ("defer_callchain", "user_data")
KALLSYMS = ("--kallsyms", "kallsyms")
FUNCTIONS = [f"f{number}" for number in range(12)]


class Join(CommandTest):
    def setUp(self):
        self.app = self.binary("app", ["main", *FUNCTIONS])
        self.syscall = self.kernel("syscall")

    def start(self, form, **options):
        recording = Recording(Event("cycles", "callchain", flags=form), **options)
        recording.load_kernel(self.syscall)
        recording.process(10, "app", self.app, time=1)
        return recording

    def wait(self, recording, cookie, **at):
        recording.sample(10, self.syscall["syscall"], cookie=cookie, **at)

    def counts(self):
        lines = self.output("report", "--stats=ud").splitlines()
        counts = dict(line.strip().split(": ", 1) for line in lines if ": " in line)
        labels = ("joined", "unmatched samples", "duplicate records", "unmatched records")
        return [int(counts[label]) for label in labels]

    def test_both_forms_equal_a_recording_that_was_not_deferred(self):
        outputs = []
        for form in ("", *FORMS):
            for big_endian in (False, True):
                recording = self.start(form, big_endian=big_endian)
                for cookie, function in enumerate(FUNCTIONS, 1):
                    stack, time = self.app.stack(f"{function} main"), 1000 * cookie
                    for later in range(cookie % 3 + 1):
                        if form:
                            self.wait(recording, cookie, time=time + later)
                        else:
                            whole = [self.syscall["syscall"], *stack]
                            recording.sample(10, whole, time=time + later)
                    if form:
                        recording.user_data(10, cookie, stack, time=time + 500)
                self.save(recording)
                outputs.append([self.output(name, *KALLSYMS) for name in ("report", "script")])
        self.assertIn("f11", outputs[0][0])
        self.assertEqual(outputs, [outputs[0]] * 6)

    def test_late_samples_duplicates_and_orphans(self):
        for form in FORMS:
            recording = self.start(form)
            self.wait(recording, 1)
            recording.user_data(10, 1, self.app.stack("f1"))
            recording.user_data(10, 1, self.app.stack("f1"))
            self.wait(recording, 1)
            recording.user_data(10, 2, self.app.stack("f2"))
            self.wait(recording, 2)
            recording.user_data(10, 3, self.app.stack("f3"))
            self.wait(recording, 4)
            recording.exit(10)
            recording.fork(10, 1)
            recording.user_data(10, 4, self.app.stack("f4"))
            self.save(recording)
            expected = ["syscall f1", "syscall f1", "syscall f2", "syscall"]
            self.assertEqual(stacks_of(self, *KALLSYMS), expected)
            self.assertEqual(self.counts(), [3, 1, 1, 2])

    def test_across_an_exec_the_name_is_the_old_one_and_the_frames_the_new(self):
        loader = self.binary("loader", "entry")
        for form in FORMS:
            recording = self.start(form)
            self.wait(recording, 1)
            recording.process(10, "next", loader)
            recording.user_data(10, 1, loader.stack("entry"))
            self.save(recording)
            (sample,) = samples_of(self, *KALLSYMS)
            self.assertEqual((sample.comm, sample.stack), ("app", ["syscall", "entry"]))

    def test_an_ordinary_file_with_the_reused_numbers_is_not_the_proposal(self):
        recording = Recording(Event("cycles", "aux", flags="ksymbol"))
        recording.ksymbol(0xFFFFFFFFC0100000, 0x100, "bpf_prog_0123_filter")
        recording.sample(10, 0xFFFFFFFFC0100008, aux=bytes(8))
        self.save(recording)
        self.assertEqual(stacks_of(self), ["bpf_prog_0123_filter"])

    def test_a_long_sleep_among_a_million_other_events(self):
        recording = self.start("defer_callchain")
        self.wait(recording, 1, time=2)
        recording.sample(10, self.app["f0"], tid=11, cookie=1, time=3)
        other = recording.records[-1]
        recording.user_data(10, 1, self.app.stack("f0"), tid=11, time=4)
        before, after = other[:24], other[32:]
        for start in range(1, 1_000_000, 10_000):
            times = range(start * 60_000, (start + 10_000) * 60_000, 60_000)
            recording.append(b"".join(before + struct.pack("<Q", time) + after for time in times))
            recording.round()
        recording.user_data(10, 1, self.app.stack("f1 main"), time=60_000_000_002)
        sleeper = ("--tid", "10", *KALLSYMS)
        piped = stacks_of(self, "-i", "-", *sleeper, input=recording.to_bytes("pipe"))
        self.assertEqual(piped, ["syscall f1 main"])
        self.save(recording)
        report = self.output("report", "-g", "none", "-n", "-s", "symbol", *KALLSYMS)
        self.assertEqual({row[-1] for row in rows(report)}, {"f0", "f1", "main", "syscall"})

    def random_history(self, chance):
        """What happened, as (time, cpu, tid, cookie, function or None for a sample)."""
        history, open_cookies = [], {}
        for time in range(10, 10 + chance.choice((300, 12_000))):
            tid, cpu = chance.choice((10, 11, 11, 11, 12, 12, 12, 12)), chance.randrange(4)
            cookie = open_cookies.setdefault(tid, time)
            returns = chance.random() < (0.002 if tid == 10 else 0.4)
            function = FUNCTIONS[open_cookies.pop(tid) % len(FUNCTIONS)] if returns else None
            if chance.random() > 0.05:
                history.append((time, cpu, tid, cookie, function))
        return history

    def test_every_sample_comes_out_once_whatever_the_cpus_rounds_and_losses(self):
        for seed in range(8):
            chance = random.Random(seed)
            history, recording = self.random_history(chance), self.start(FORMS[seed % 2])
            step = chance.randrange(20, 3000)
            for start in range(0, len(history), step):
                for cpu in chance.sample(range(4), 4):
                    for time, on, tid, cookie, function in history[start : start + step]:
                        at = dict(tid=tid, time=time, cpu=cpu)
                        if on == cpu and function:
                            recording.user_data(10, cookie, self.app.stack(function), **at)
                        elif on == cpu:
                            self.wait(recording, cookie, **at)
                recording.round()
            self.save(recording, zstd=seed % 3)
            parts = {cookie: [function] for _, _, _, cookie, function in history if function}
            expected = [
                (time, tid, ["syscall", *parts.get(cookie, [])])
                for time, _, tid, cookie, function in history
                if not function
            ]
            found = [(s.time, s.tid, s.stack) for s in samples_of(self, *KALLSYMS)]
            self.assertTrue(found == expected, f"seed {seed}")
