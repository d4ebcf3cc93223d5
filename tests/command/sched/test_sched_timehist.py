"""sched timehist on schedules whose times are known."""

from generator import Event, Recording, Tracepoint
from schedules import MS, SchedTest, ns

from harness import rows


class Times(SchedTest):
    def test_a_sleep_is_split_at_its_first_wakeup(self):
        s = self.schedule({10: "a b", 20: "c"})
        s.start(0, 10)
        s.leave(1, 10, "S", 20)
        s.wakes(4, 20, 10)
        s.wakes(5, 20, 10)
        s.leave(6, 20, "S", 10)
        s.leave(6.5009, 10, "S", 0)
        self.assertEqual(self.times()[-1], ("a b[10]", "5.000", "2.000", "0.500"))

    def test_a_preempted_task_is_delayed_from_its_preemption(self):
        for state in ("R", "R+"):
            s = self.schedule({10: "a", 20: "b"})
            s.start(0, 10)
            s.leave(1, 10, state, 20)
            s.wakes(2, 20, 10)
            s.leave(4, 20, "S", 10)
            s.leave(9, 10, "S", 0)
            self.assertEqual(self.times()[-1], ("a[10]", "3.000", "3.000", "5.000"))

    def test_the_first_row_of_each_cpu_is_zero_and_sets_no_minimum(self):
        s = self.schedule({10: "a", 20: "b"})
        s.leave(1, 10, "S", 0)
        s.leave(2, 20, "S", 0, cpu=1)
        s.start(3, 10)
        s.leave(7, 10, "S", 0)
        self.assertEqual([row[1:] for row in self.times()[:2]], [("0.000",) * 3] * 2)
        self.assertIn(
            "a[10] -1 2 4.000 4.000 4.000 4.000 0.00 0".split(), rows(self.text("timehist", "-s"))
        )

    def test_waking_wins_over_wakeup_which_counts_alone(self):
        for points, delay in (("switch waking wakeup", "3.000"), ("switch wakeup", "1.000")):
            s = self.schedule({10: "a"}, points)
            s.leave(0, 10, "S", 0)
            if "waking" in points:
                s.wakes(2, 0, 10)
            s.wakes(4, 0, 10, point="wakeup")
            s.start(5, 10)
            s.leave(6, 10, "S", 0)
            self.assertEqual(self.times()[-1], ("a[10]", "5.000", delay, "1.000"))
            self.assertEqual(self.text("timehist", "-w").count("awakened: a[10]"), 1)

    def test_a_wakeup_that_races_with_the_sleep_counts_unless_another_follows(self):
        for again, delay in ((False, "4.000"), (True, "1.000")):
            s = self.schedule({10: "a", 20: "b"})
            s.start(0, 10)
            s.start(0, 20, cpu=1)
            s.wakes(0.9, 20, 10, cpu=1)
            s.leave(1, 10, "S", 0)
            if again:
                s.wakes(4, 20, 10, cpu=1)
            s.start(5, 10)
            s.leave(6, 10, "S", 0)
            self.assertEqual(self.times()[-1], ("a[10]", "4.000", delay, "1.000"))

    def test_a_wakeup_before_its_cpu_was_recorded_starts_no_long_delay(self):
        s = self.schedule({10: "a", 20: "b"})
        s.wakes(0, 20, 10, target_cpu=1)
        s.leave(1, 20, "S", 0, cpu=1)
        s.timer(50, 0, 10, cpu=1)
        s.start(51, 10, cpu=1)
        s.leave(52, 10, "S", 0, cpu=1)
        self.assertEqual(self.times()[-1], ("a[10]", "0.000", "1.000", "1.000"))

    def test_a_reused_tid_is_a_new_task(self):
        s = self.schedule({10: "old", 20: "parent"})
        s.start(0, 10)
        s.exit(10, time=ns(0.5))
        s.leave(1, 10, "X", 20, tid=-1)
        s.fork(10, 20, time=ns(5))
        s.task(10, "new", time=ns(5.5))
        s.wakes(6, 20, 10, point="wakeup_new")
        s.leave(8, 20, "S", 10)
        s.leave(11, 10, "S", 0)
        self.assertEqual(self.times()[0], ("old[10]", "0.000", "0.000", "1.000"))
        self.assertEqual(self.times()[-1], ("new[10]", "0.000", "2.000", "3.000"))
        living, ended = self.text("timehist", "-s").split("Terminated tasks:")
        self.assertIn("new[10]", living)
        self.assertIn("old[10]", ended)

    def test_a_rename_shows_from_either_source(self):
        s = self.schedule({10: "first"})
        s.leave(0, 10, "R", 0)
        s.start(1, 10)
        s.task(10, "second", time=ns(1.5))
        s.leave(2, 10, "R", 0)
        s.start(3, 10)
        s.tasks[10] = (10, "\x1b[0m", 120)
        s.leave(4, 10, "R", 0)
        self.assertEqual(
            [row[0] for row in self.times()], ["first[10]", "second[10]", r"\x1b[0m[10]"]
        )

    def test_a_pid_namespace_shows_the_samples_tids(self):
        s = self.schedule({7: "inside"})
        s.tasks |= {900: (7, "inside", 120), 7: (0, "outside", 120)}
        s.leave(0, 900, "R", 7, tid=7)
        s.leave(2, 7, "S", 900, tid=0)
        s.leave(3, 900, "S", 0, tid=7)
        self.assertEqual(self.times()[1], ("outside[7]", "0.000", "0.000", "2.000"))
        self.assertEqual(self.times("-p", "7")[1:], [("inside[7]", "2.000", "2.000", "1.000")])

    def test_lost_events_mark_what_they_hide(self):
        s = self.schedule({10: "a", 20: "b", 30: "c"})
        s.start(0, 10)
        s.start(0, 20, cpu=1)
        s.leave(1, 20, "S", 30, cpu=1)
        s.lost(5, time=ns(50))
        s.leave(51, 10, "S", 0)
        s.wakes(52, 30, 20, cpu=1)
        s.leave(54, 30, "S", 20, cpu=1)
        s.leave(57, 20, "S", 0, cpu=1)
        expected = [
            ("a[10]", "?", "?", "?"),
            ("c[30]", "0.000", "0.000", "53.000"),
            ("b[20]", "?", "2.000", "3.000"),
        ]
        self.assertEqual(self.times()[1:], expected)
        self.assertIn("the times of 2 of the slices are unknown", self.sched("timehist").stderr)
        tasks = self.data("timehist", "-s")["summary"]["tasks"]
        self.assertEqual([(t["run_ns"], t["sleep_ns"]) for t in tasks[:2]], [(0, 0), (4 * MS, 0)])

    def test_a_missing_switch_gives_an_estimate_that_says_so(self):
        s = self.schedule({10: "a", 20: "unseen"})
        s.start(0, 10)
        s.leave(1, 10, "R", 20)
        s.leave(5, 10, "S", 0)
        result = self.sched("timehist", "--no-call-graph")
        comment, row = result.stdout.splitlines()[-2:]
        self.assertRegex(comment, "^# .* estimates")
        self.assertEqual(row.split()[2:], ["a[10]", "0.000", "0.000", "4.000"])
        self.assertIn("1 of the switches were not recorded", result.stderr)
        self.assertEqual(self.data("latency")["runtime_ns"], 1 * MS)

    def test_states_follow_the_recordings_format(self):
        old = Tracepoint(
            "sched:sched_switch",
            77,
            ["pid_t prev_pid", "char prev_comm[16]", "int prev_prio", "long prev_state"]
            + ["pid_t next_pid", "char next_comm[16]", "int next_prio"],
            '"%s", __print_flags(REC->prev_state & 1023, "|", {1, "S"}, {2, "D"}, {16, "Z"}, '
            '{128, "K"}, {256, "W"})',
        )
        for overrides, letters in (({}, "XDRI"), ({"switch": old}, "ZDWK")):
            s = self.schedule(
                {10: "a", 11: "b", 12: "c", 13: "d"}, "switch", overrides=overrides, big_endian=True
            )
            for tid, state in zip(range(10, 14), (16, 2, 256, 128)):
                s.start(tid, tid)
                s.leave(tid + 0.5, tid, state, 0)
            shown = [row.rest for row in self.rows("--state", "--no-call-graph")]
            self.assertEqual(shown[1::2], list(letters))

    def test_a_cpu_is_called_idle_only_on_evidence(self):
        s = self.schedule({10: "a", 20: "b"}, cpus=3)
        s.leave(0, 10, "R", 20)
        s.timer(1, 0, 10, cpu=1)
        s.leave(2, 20, "R", 10)
        expected = """\
    CPU  0 idle for      0.000  msec  (  0.00%)
    CPU  1 idle entire time window
    CPU  2 has no recorded switch
"""
        self.assertIn(expected, self.text("timehist", "-s"))

    def test_switch_records_stand_in_for_the_tracepoint(self):
        self.kernel("schedule")
        r = self.recording = Recording(Event("cpu-clock", "cpu", flags="context_switch"))
        r.comm(10, "a")
        for time, out, preempted in ((0, 0, 0), (1, 1, 1), (3, 0, 0), (7, 1, 0), (12, 0, 0)):
            r.context_switch(10, out=out, preempted=preempted, time=ns(time))
        r.exit(10, time=ns(13))
        expected = [
            ("0.000", "0.000", "1.000"),
            ("2.000", "2.000", "4.000"),
            ("5.000", "0.000", "1.000"),
        ]
        self.assertEqual([row[1:] for row in self.times()], expected)
        self.assertNotIn("Idle stats", self.text("timehist", "-s"))


class Options(SchedTest):
    def setUp(self):
        s = self.schedule({10: "app"})
        s.task(11, "worker", pid=10, priority=110)
        s.start(0, 10)
        s.start(1, 11, cpu=1)
        s.leave(
            2, 11, "D", 0, "io_schedule do_syscall_64 recurse recurse recurse update main", cpu=1
        )
        s.wakes(4, 10, 11, target_cpu=1)
        s.migrate(10, 11, 1, 0, time=ns(5))
        s.leave(7, 10, "R+", 11, "preempt_schedule spin main")
        s.leave(10, 11, "S", 10, "do_nanosleep main")
        s.leave(12, 10, "S", 0, "pipe_read main")
        s.start(16, 10)

    def test_the_table_has_perfs_layout(self):
        expected = """\
           time    cpu  task name                       wait time  sch delay   run time
                        [tid/pid]                          (msec)     (msec)     (msec)
--------------- ------  ------------------------------  ---------  ---------  ---------
       2.010000 [0000]  worker[11/10]                       5.000      3.000      3.000    \
do_nanosleep <- main
"""
        self.assertEqual(self.text("timehist", "-t", "11", "-C", "0"), expected)

    def test_chains(self):
        def chain(*arguments):
            return self.rows("-t", "11", *arguments)[0].rest.split(" <- ")

        self.assertEqual(chain(), ["io_schedule", "do_syscall_64"] + ["recurse"] * 3)
        self.assertEqual(chain("--max-stack", "1"), ["io_schedule"])
        self.assertEqual(chain("--no-call-graph"), [""])
        self.assertEqual(chain("-x", "io_*,do_syscall_64", "--max-stack=2"), ["recurse", "update"])
        self.assertEqual(chain("-x", "io_*", "-x", "[dr]*"), ["update", "main"])
        self.assertEqual({row.rest for row in self.rows() if row.task == "<idle>"}, {""})
        self.assertEqual(self.rows("-t", "10")[0].rest, "spin <- main")

    def test_a_long_table_is_whole_and_in_order_for_any_jobs(self):
        s = self.schedule({10: "a", 4106: "b"}, more="")
        turns = [(10, 4106), (4106, 10)] * 2500
        for turn, (previous, following) in enumerate(turns):
            s.wake(previous, following, time=ns(turn + 0.5))
            s.switch(previous, following, time=ns(turn + 1))
        lines = self.text("timehist", "-wn", "--jobs", "2").splitlines()
        self.assertEqual(lines, self.text("timehist", "-wn", "--jobs", "1").splitlines())
        names = {10: "a[10]", 4106: "b[4106]"}
        self.assertEqual(
            [line.split()[-2:] for line in lines[3:]],
            [[word, names[task]] for _, task in turns for word in ("awakened:", "next:")],
        )
        self.assertEqual(lines[-1].split()[2:6], ["b[4106]", "1.000", "0.500", "1.000"])

    def test_deferred_user_frames_join_the_sleep(self):
        s = self.schedule({10: "a"}, flags="defer_callchain defer_output")
        s.leave(1, 10, "S", 0, "pipe_read", cookie=9)
        s.start(500, 10)
        s.user_data(10, 9, s.stack("ask main"), time=ns(501))
        self.assertEqual(self.rows()[0].rest, "pipe_read <- ask <- main")

    def test_wakeups_migrations_and_the_visual(self):
        lines = rows(self.text("timehist", "-wM", "--time", "2.004,2.005", "-t", "11"))[3:]
        self.assertEqual(lines[0], "2.004000 [0000] app[10] awakened: worker[11/10]".split())
        self.assertEqual(
            lines[1], "2.005000 [0000] app[10] migrated: worker[11/10] cpu 1 => 0".split()
        )
        marks = [line[24:27] for line in self.text("timehist", "-VM").splitlines()]
        self.assertEqual(marks[:1] + marks[3:8], ["012", "i  ", " i ", " s ", "m  ", "s  "])

    def test_extra_columns(self):
        text = self.text(
            "timehist", "--show-prio", "-Pn", "--state", "--no-call-graph", "--prio=0,110"
        )
        last = "2.010000 [0000] worker[11/10] 110 5.000 3.000 3.000 1.000 S next: app[10]"
        self.assertEqual(rows(text)[-1], last.split())
        self.assertEqual(len(rows(text)), 5)

    def test_filters(self):
        def tasks(*arguments):
            return [row.task for row in self.rows(*arguments)]

        self.assertEqual(tasks("--comms", "app"), ["app[10]"] * 2)
        self.assertEqual(len(tasks("-p", "10")), 4)
        self.assertEqual(tasks("-C", "1"), ["<idle>", "worker[11/10]"])

    def test_a_time_window_cuts_run_times_but_not_delays(self):
        (row,) = self.rows("--time", "2.008,2.0095")
        self.assertEqual(row[:6], ("2.009500", "0000", "worker[11/10]", "5.000", "3.000", "1.500"))

    def test_time_in_overlapping_windows_counts_once(self):
        (row,) = self.rows("--time", "2.0085,2.0095 2.008,2.009")
        self.assertEqual((row[0], row[5]), ("2.009500", "1.500"))
        whole = self.text("timehist", "-s", "--time", "0%-90%")
        self.assertEqual(self.text("timehist", "-s", "--time", "0%-60%,30%-90%"), whole)

    def test_summaries(self):
        text = self.text("timehist", "-s")
        self.assertIn("app[10] -1 2 9.000 2.000 4.500 7.000 55.56 0".split(), rows(text))
        self.assertIn("worker[11/10] -1 2 4.000 1.000 2.000 3.000 50.00 1".split(), rows(text))
        self.assertIn("    CPU  0 idle for      4.000  msec  ( 25.00%)\n", text)
        self.assertIn("    CPU  1 idle for     14.000  msec  ( 87.50%)\n", text)
        self.assertIn("Total number of context switches: 7\n", text)
        self.assertIn("Total scheduling time (msec): 16.000  (x 2)\n", text)
        self.assertEqual(self.text("timehist", "-S"), self.text("timehist") + text)
        waits = rows(self.text("timehist", "-s", "--state"))
        self.assertIn("app[10] -1 2 9.000 0.000 0.000 3.000 3.000".split(), waits)
        self.assertIn("worker[11/10] -1 2 4.000 0.000 5.000 0.000 3.000".split(), waits)

    def test_idle_time_goes_to_the_task_that_left_the_cpu_idle(self):
        text = self.text("timehist", "-IS")
        self.assertNotIn("spin", text)
        self.assertIn("app[10] -1 1 4.000 4.000 4.000 4.000 0.00 0".split(), rows(text))
        self.assertIn("4.000 1 pipe_read <- main".split(), rows(text))

    def test_json(self):
        events = self.data("timehist", "-wM", "-t", "11")["events"]
        self.assertEqual([e["type"] for e in events], ["switch", "wakeup", "migration", "switch"])
        self.assertIsNone(events[0]["wait_ns"])
        expected = dict(
            time_ns=ns(10),
            comm="worker",
            tid=11,
            pid=10,
            wait_ns=5 * MS,
            delay_ns=3 * MS,
            run_ns=3 * MS,
            pre_migration_ns=MS,
            prio=110,
            state="S",
            callchain=["do_nanosleep", "main"],
        )
        self.assertEqual({key: events[3][key] for key in expected}, expected)

    def test_a_recording_without_chains_gets_one_notice(self):
        self.schedule({10: "a"}, more="").switch(10, 0)
        self.assertEqual(self.sched("timehist").stderr.count("do not have callchains"), 1)
        self.assertEqual(self.sched("timehist", "--no-call-graph").stderr, "")

    def test_a_filter_that_selects_nothing_is_pointed_out(self):
        s = self.schedule({10: "a"})
        s.start(0, 10)
        s.leave(5, 10, "S", 0)
        for command in ("timehist", "latency", "why"):
            self.assertIn("nothing matches", self.sched(command, "--comms", "b").stderr)
            self.assertEqual(self.sched(command, "--comms", "a").stderr, "")
        for command in ("timehist", "latency", "why", "map"):
            self.assertIn(
                "runs from 2.000000 to 2.005000", self.sched(command, "--time", "7,8").stderr
            )

    def test_wrong_usage(self):
        self.save(self.recording)
        self.assert_fails(["sched", "timehist", "--prio", "high"], "--prio", status=2)
        self.assert_fails(["sched", "latency", "-s", "size"], "unknown sort key 'size'", status=2)
        self.assert_fails(["sched", "timehist", "--tui", "-s"], "--tui", status=2)
        self.assert_fails(["sched", "offcpu", "--tui", "--json"], "--tui", status=2)
        self.assert_fails(["sched", "why", "--min", "soon"], "'soon'", status=2)

    def test_a_recording_without_scheduler_events_says_how_to_make_one(self):
        recording = Recording(Event("cycles"))
        recording.sample(10, 0x1000)
        self.save(recording)
        for command in ("timehist", "latency", "map", "why", "offcpu"):
            self.assert_fails(["sched", command], "perf.data has no scheduler", "sched record")
