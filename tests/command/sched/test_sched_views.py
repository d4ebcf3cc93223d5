"""sched latency, map and offcpu on schedules whose times are known."""

from schedules import MS, SchedTest, ns

from harness import rows


class Latency(SchedTest):
    def setUp(self):
        """Task 10 is woken and waits 1, 2, ... 100 us; 20 and 21 preempt each other once."""
        s = self.schedule({10: "ticker", 20: "hog", 21: "hog"})
        s.start(0, 20, cpu=1)
        s.leave(0, 10, "S", 0)
        for i in range(1, 101):
            s.timer(i, 0, 10)
            s.start(i + i / 1000, 10)
            s.leave(i + 0.5 + i / 1000, 10, "S", 0)
        s.charge(101, 20, 100, cpu=1)
        s.leave(101, 20, "R+", 21, cpu=1)
        s.leave(105, 21, "R", 20, cpu=1)
        s.leave(107, 20, "S", 21, cpu=1)
        s.leave(108, 21, "S", 0, cpu=1)

    def names(self, *arguments):
        return [row[0] for row in rows(self.text("latency", *arguments)) if "avg:" in row]

    def test_the_table_counts_every_wait(self):
        text = self.text("latency")
        self.assertIn(
            "  ticker:10             |     50.000 ms |      100 | avg:   0.051 ms | max:   0.100 ms"
            " | max start:     2.100000 s | max end:     2.100100 s "
            "| p50:   0.050 ms | p99:   0.099 ms\n",
            text,
        )
        self.assertIn("  hog:(2)               |    107.000 ms |        2 | avg:   3.000 ms", text)
        self.assertIn("  TOTAL:                |    157.000 ms |      102 |\n", text)

    def test_sorting_and_filters(self):
        self.assertEqual(self.names(), ["hog:(2)", "ticker:10"])
        self.assertEqual(self.names("-s", "switch"), ["ticker:10", "hog:(2)"])
        self.assertEqual(self.names("-p", "-s", "runtime"), ["hog:20", "ticker:10", "hog:21"])
        self.assertEqual(self.names("-p", "-s", "pid"), ["hog:21", "hog:20", "ticker:10"])
        self.assertEqual(self.names("-C", "0"), ["ticker:10"])

    def test_histogram(self):
        lines = rows(self.text("latency", "--histogram", "--comms", "ticker"))[-7:]
        self.assertEqual([int(line[4]) for line in lines], [1, 2, 4, 8, 16, 32, 37])
        self.assertEqual(lines[-1], f"64 - 128 | 37 | 37.0% | {'#' * 50}".split())

    def test_json(self):
        hog, ticker = self.data("latency")["tasks"]
        self.assertEqual((hog["tasks"], hog["tid"], hog["total_delay_ns"]), (2, None, 6 * MS))
        self.assertEqual((ticker["p99_ns"], ticker["max_start_ns"]), (99_000, ns(100)))


class Map(SchedTest):
    def setUp(self):
        s = self.schedule({10: "a", 20: "b"}, cpus=3)
        s.start(0, 10, cpu=2)
        s.start(1, 20)
        s.leave(2, 10, "S", 0, cpu=2)
        s.task(10, "renamed", time=ns(2.5))
        s.leave(3, 20, "S", 10)

    def test_perfs_layout(self):
        expected = [
            "          *A0       2.000000 secs A0 => a:10",
            "  *B0      A0       2.001000 secs B0 => b:20",
            "   B0     *.        2.002000 secs .  => swapper:0",
            "  *A0      .        2.003000 secs A0 => renamed:10",
        ]
        self.assertEqual(self.text("map").splitlines(), expected)

    def test_fewer_columns(self):
        compact = self.text("map", "--compact").splitlines()
        self.assertEqual(compact[1], "   A0 *B0       2.001000 secs B0 => b:20 (CPU 0)")
        self.assertEqual([row[0] for row in rows(self.text("map", "--cpus", "0"))], ["*B0", "*A0"])

    def test_json(self):
        switches = [(s["cpu"], s["tid"]) for s in self.data("map")["switches"]]
        self.assertEqual(switches, [(2, 10), (0, 20), (2, 0), (0, 10)])

    def test_a_short_name_that_changes_hands_is_explained_again(self):
        s = self.schedule({tid: "t" for tid in range(1, 262)})
        order = [0, *range(1, 262), 1]
        for time, (previous, following) in enumerate(zip(order, order[1:])):
            s.leave(time, previous, "S", following)
        self.assertEqual(
            [row[3:] for row in rows(self.text("map"))[-2:]],
            [["A0", "=>", "t:261"], ["B0", "=>", "t:1"]],
        )


class OffCpu(SchedTest):
    def setUp(self):
        s = self.schedule({10: "reader", 20: "hog"})
        s.start(1, 10)
        s.leave(1, 10, "S", 20, "futex_wait lookup main")
        s.wakes(31, 20, 10)
        s.leave(33, 20, "R+", 10, "spin main")
        s.leave(39, 10, "S", 20, "do_nanosleep main")
        s.charge(49, 20, 10)

    def periods(self, *arguments):
        """By event, the nanoseconds of each entry."""
        text = self.text("offcpu", "-g", "none", "-F", "period,symbol", *arguments)
        parts = text.split("# Samples: ")[1:]
        return [{row[-1]: int(row[0]) for row in rows("#" + part)} for part in parts]

    def test_blocked_and_runnable_time_by_function(self):
        blocked, runnable = self.periods("--no-children")
        self.assertEqual(blocked, {"futex_wait": 30 * MS, "do_nanosleep": 10 * MS})
        self.assertEqual(runnable, {"futex_wait": 2 * MS, "spin": 6 * MS})

    def test_filters(self):
        blocked, runnable = self.periods("--no-children", "--comms=reader", "--time=2.030,2.032")
        self.assertEqual((blocked, runnable), ({"futex_wait": MS}, {"futex_wait": MS}))

    def test_callers_get_the_time_of_what_they_call(self):
        text = self.text("offcpu", "-g", "none", "-s", "symbol", "--comms", "reader")
        self.assertIn(["75.00%", "0.00%", "[.]", "lookup"], rows(text))

    def test_group_shows_both_side_by_side(self):
        text = self.text("offcpu", "--group", "--no-children", "-g", "none", "-s", "symbol")
        self.assertIn(["75.00%", "25.00%", "[k]", "futex_wait"], rows(text))

    def test_json(self):
        events = self.data("offcpu")["events"]
        self.assertEqual(
            [(e["name"], e["period"]) for e in events], [("blocked", 40 * MS), ("runnable", 8 * MS)]
        )
