"""A recording cut at every byte, and a failure of every allocation."""

import re

import specimens
from generator import Record
from harness import BUILD, CommandTest

OPTIONS = [*specimens.SYMBOL_OPTIONS, "--jobs=1"]

# A sweep is thousands of runs, perhaps under a sanitizer on a busy machine.
HUNG_AFTER_SECONDS = 900


class Sweep(CommandTest):
    def sweep(self, program, *arguments):
        """(step, exit status, output) for each run."""
        specimens.write_symbols(self.tmp)
        driver = BUILD / "tests" / "sweep" / program
        text = self.execute(driver, *arguments, *OPTIONS, timeout=HUNG_AFTER_SECONDS).stdout
        runs = re.findall(r"(.*?)@@ (\d+) (\d+)\n", text, re.S)
        return [(int(step), int(status), output) for output, step, status in runs]


class Cuts(Sweep):
    def cut(self, recording, *command, **form):
        path = self.save(recording, **form)
        whole = path.read_bytes()
        runs = self.sweep("sweep-cuts", path, *command)
        self.assertEqual([size for size, _, _ in runs], list(range(len(whole), -1, -1)))
        self.assertEqual({status for _, status, _ in runs}, {0, 1})
        return whole, runs

    def recovered(self, recording, **form):
        """The whole file, and the periods that script shows for each size of it."""
        whole, runs = self.cut(recording, "script", "-G", "-F", "period", **form)
        return whole, {size: list(map(int, output.split())) for size, _, output in runs}

    def test_every_whole_sample_is_recovered(self):
        for form in [{}, {"form": "pipe"}, {"unfinished": True}]:
            with self.subTest(**form):
                recording = specimens.profile()
                whole, found = self.recovered(recording, **form)
                samples = [record for record in recording.records if record[0] == Record.SAMPLE]
                ends = [whole.index(sample) + len(sample) for sample in samples]
                for size, periods in found.items():
                    expected = [period for period, end in enumerate(ends, 1) if end <= size]
                    self.assertEqual(periods, expected, f"cut at {size}")

    def test_a_longer_compressed_recording_never_gives_less(self):
        for form in [{"zstd": 1}, {"zstd": 2, "form": "pipe"}]:
            with self.subTest(**form):
                _, found = self.recovered(specimens.profile(), payload=100, **form)
                growing = [found[size] for size in sorted(found)]
                self.assertEqual(growing, sorted(growing))
                prefixes = {tuple(range(1, count + 1)) for count in range(7)}
                self.assertLessEqual(set(map(tuple, growing)), prefixes)
                self.assertEqual(growing[-1], [1, 2, 3, 4, 5, 6])

    def test_each_analysis_survives(self):
        self.cut(specimens.deferred(), "report", "--stdio")
        self.cut(specimens.memory(), "c2c", "report", "--stdio")
        self.cut(specimens.sched(), "sched", "timehist", form="pipe")


class Allocations(Sweep):
    def check(self, recording, *command, **form):
        self.save(recording, **form)
        *failing, (_, status, result) = self.sweep("sweep-allocations", *command)
        self.assertEqual(status, 0, result)
        self.assertGreater(len(failing), 20)
        for number, status, output in failing:
            if (status, output) != (0, result):
                ending = (status, output.splitlines()[-1:])
                expected = (1, ["perfscope: out of memory"])
                self.assertEqual(ending, expected, f"allocation {number}:\n{output}")

    def test_report(self):
        self.check(specimens.profile(), "report", "--stdio", zstd=1)

    def test_script(self):
        self.check(specimens.deferred(), "script", form="pipe")

    def test_timehist(self):
        self.check(specimens.sched(), "sched", "timehist", "-S")

    def test_c2c(self):
        self.check(specimens.memory(), "c2c", "report", "--stdio")
