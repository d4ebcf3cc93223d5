"""stat's hardware events, on models of other machines, where a clock plays each of them."""

import os

from counting import CountingTest, values
from harness import require
from recorder import program

HARDWARE = ["branch-misses", "branches", "cpu-cycles", "instructions"]
HYBRID = {"cpu_core": {"type": 4, "cpus": "0"}, "cpu_atom": {"type": 10, "cpus": "1-1023"}}


class Models(CountingTest):
    def machine(self, cores="4", pmus=(), **model):
        sysfs = self.model_sysfs(**dict(pmus) or {"cpu": {"type": 4}})
        user = {"MODEL_USER": "1"} if os.geteuid() else {}
        model |= {"MODEL_LINUX": "612", "MODEL_CORES": cores}
        return self.model_kernel() | sysfs | user | model

    def hybrid(self, *options):
        require("taskset")
        if not {0, 1} <= os.sched_getaffinity(0):
            self.skipTest("the model needs CPUs 0 and 1")
        both = f"taskset -c 0 {program()} spin 20; taskset -c 1 {program()} spin 60"
        environment = self.machine("4 10", HYBRID)
        return self.stat("--all-user", *options, "sh", "-c", both, env=environment)

    def test_the_default_events_have_their_figures(self):
        for driver in ("intel", "amd", "arm", "apple", "no-interrupt"):
            with self.subTest(driver):
                environment = self.machine(MODEL_DRIVER=driver)
                rows = self.stat("--all-user", "-d", program(), "spin", 30, env=environment)
                figures = {
                    row["metric-unit"].split()[-1]: row["metric-value"]
                    for row in rows
                    if "metric-unit" in row
                }
                self.assertAlmostEqual(float(figures["cycles_frequency"]), 1, delta=0.3)
                self.assertAlmostEqual(float(figures["insn_per_cycle"]), 1, delta=0.3)
                self.assertAlmostEqual(float(figures["l1d_miss_rate"]), 100, delta=30)

    def test_without_a_pmu_nothing_is_made_up(self):
        counts = values(self.stat("--all-user", "true", env=self.machine("0")))
        self.assertEqual([name for name in counts if counts[name] == "<not supported>"], HARDWARE)
        self.assertGreater(counts["page-faults"], 0)

    def test_a_user_gets_user_space_and_no_false_zero(self):
        counts = values(self.stat("sleep", 0.01, env=self.machine(MODEL_USER="1")))
        self.assertIn("only user space is counted", self.result.stderr)
        self.assertEqual(counts["context-switches:u"], "<not counted>")
        self.assertGreater(counts["instructions:u"], 0)

    def test_time_on_another_kind_of_core_is_not_scaled_up(self):
        rows = self.hybrid("-e", "task-clock,cycles")
        counts = values(rows)
        parts = counts["cpu_core/cycles/"], counts["cpu_atom/cycles/"]
        self.assertGreater(min(parts), 15e6)
        self.assertAlmostEqual(sum(parts) / 1e6 / counts["task-clock"], 1, delta=0.2)

    def test_kinds_of_core_are_merged_or_chosen(self):
        counts = values(self.hybrid("--hybrid-merge", "-e", "task-clock,cycles"))
        self.assertAlmostEqual(counts["cycles"] / 1e6 / counts["task-clock"], 1, delta=0.2)
        chosen = values(self.hybrid("--cputype", "atom", "-e", "cycles"))
        self.assertEqual(list(chosen), ["cpu_atom/cycles/"])

    def test_a_group_is_opened_on_each_kind_of_core(self):
        counts = values(self.hybrid("-e", "{cycles,instructions}"))
        names = [f"{pmu}/{name}/" for pmu in sorted(HYBRID) for name in ("cycles", "instructions")]
        self.assertEqual(sorted(counts), names)
        self.assertGreater(min(counts.values()), 15e6)
