"""The order of latency's tasks, and of the call chains that left a CPU idle."""

from harness import rows
from schedules import MS, SchedTest


class Order(SchedTest):
    def test_each_statistic_of_latency_sorts(self):
        delays = {"steady": [6] * 200, "spike": [1] * 199 + [90], "tail": [2] * 190 + [40] * 10}
        s, now = self.schedule(dict(enumerate(delays, 10))), 0
        for tid, microseconds in enumerate(delays.values(), 10):
            s.leave(now, tid, "S", 0)
            for delay in microseconds:
                s.timer(now + 0.1, 0, tid)
                s.start(now + 0.1 + delay / 1000, tid)
                s.leave(now + 0.5, tid, "S", 0)
                now += 1
        for key, order in {
            "max": "spike tail steady",
            "p99": "tail steady spike",
            "p50": "steady tail spike",
        }.items():
            with self.subTest(key):
                tasks = self.data("latency", "--sort", key)["tasks"]
                self.assertEqual([task["comm"] for task in tasks], order.split())

    def test_merged_tasks_have_the_longest_delay_of_any(self):
        s = self.schedule({10: "worker", 11: "worker", 12: "worker"})
        for start, tid, delay in (0, 10, 1), (10, 11, 3), (20, 12, 2):
            s.leave(start, tid, "S", 0)
            s.timer(start + 1, 0, tid)
            s.start(start + 1 + delay, tid)
            s.leave(start + 9, tid, "S", 0)
        (merged,) = self.data("latency")["tasks"]
        self.assertEqual((merged["tasks"], merged["max_delay_ns"]), (3, 3 * MS))
        self.assertIn("max start:     2.011000 s", self.text("latency"))

    def test_idle_time_is_summed_by_cpu_and_chain_longest_first(self):
        s = self.schedule({10: "a", 20: "b"})
        s.start(0, 10)
        for start, length, where in (1, 2, "pipe_read"), (4, 3, "futex_wait"), (8, 2, "pipe_read"):
            s.leave(start, 10, "S", 0, f"{where} main")
            s.start(start + length, 10)
        s.start(11, 20, cpu=1)
        s.leave(12, 20, "S", 0, "pipe_read main", cpu=1)
        s.start(19, 20, cpu=1)
        expected = [(0, 4, 2, "pipe_read"), (0, 3, 1, "futex_wait"), (1, 7, 1, "pipe_read")]
        self.assertEqual(
            self.data("timehist", "-Is")["summary"]["idle_callchains"],
            [
                dict(cpu=cpu, idle_ns=time * MS, count=count, callchain=[where, "main"])
                for cpu, time, count, where in expected
            ],
        )
        self.assertEqual(
            [row for row in rows(self.text("timehist", "-Is")) if row[-1] == "main"],
            [f"{time}.000 {count} {where} <- main".split() for _, time, count, where in expected],
        )
