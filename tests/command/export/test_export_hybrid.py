"""An event that is split by kind of core is exported as one."""

from generator import Event, Recording
from harness import CommandTest

ATOM, CORE = 10 << 32, 4 << 32


class Hybrid(CommandTest):
    def record(self, *events, **options):
        """Event n has one sample, of period 10**n, in the function f<n>."""
        app = self.binary("app", "f0 f1 f2 f3")
        recording = Recording(*events, **options)
        recording.process(10, "app", app)
        for n, event in enumerate(events):
            recording.sample(10, app[f"f{n}"], event=event, period=10**n)
        self.save(recording)

    def weight(self, *options):
        self.result = self.perfscope("export", "--format", "folded", *options)
        return sum(int(line.split()[-1]) for line in self.result.stdout.splitlines())

    def test_the_parts_are_added_however_they_are_named(self):
        for parts in [
            [("cpu_atom/cycles/P", 0, ATOM), ("cpu_core/cycles/P", 0, CORE)],
            [("cpu_atom/cycles:P/", 0, ATOM), ("cpu_core/cycles:P/", 0, CORE)],
            [("cycles:P", 0, ATOM), ("cycles:P", 0, CORE)],
            [("armv8_cortex_a55/cycles/", 0, 0), ("armv8_cortex_a76/cycles/", 0, 0)],
            [("apple_firestorm_pmu/cycles/", 8, 2), ("apple_icestorm_pmu/cycles/", 9, 2)],
        ]:
            with self.subTest(parts[0][0]):
                self.record(*(Event(name, type=t, config=c) for name, t, c in parts))
                self.assertEqual(self.weight(), 11)
                self.assertNotIn("left out", self.result.stderr)
                self.assertEqual(self.weight("--event", "cycles"), 11)

    def test_events_and_parts_can_be_chosen(self):
        self.record(
            Event("cpu_atom/cycles/", type=0, config=ATOM),
            Event("cpu_atom/instructions/", type=0, config=ATOM | 1),
            Event("cpu_core/cycles/", type=0, config=CORE),
            Event("cpu_core/instructions/", type=0, config=CORE | 1),
        )
        self.assertEqual(self.weight(), 101)
        self.assertIn("exported cycles, and left out 2 samples", self.result.stderr)
        self.assertEqual(self.weight("--event", "instructions"), 1010)
        self.assertEqual(self.weight("--event", "cpu_core/cycles/"), 100)

    def test_what_only_looks_split_stays_apart(self):
        self.record(Event("ibs_op//", type=11, config=0), Event("ibs_fetch//", type=10, config=0))
        self.assertEqual(self.weight(), 1)
        pmus = [("cpu_atom", ATOM), ("cpu_core", CORE)]
        self.record(*(Event(f"{pmu}/cycles/", type=0, config=config) for pmu, config in pmus * 2))
        self.assertEqual(self.weight(), 11)

    def test_wall_time_has_both_kinds_each_at_its_own_rate(self):
        clock = dict(type=0, flags="freq context_switch")
        self.record(
            Event("cpu_atom/cycles/", config=ATOM, period=1000, **clock),
            Event("cpu_core/cycles/", config=CORE, period=4000, **clock),
        )
        self.assertEqual(self.weight("--wall"), 1_250_000)
