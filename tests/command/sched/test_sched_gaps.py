"""Waits that a recording holds only in part, and what the recorder's notes add to them."""

from schedules import MS, SchedTest, ns

LOCK = "futex_wait pthread_mutex_lock lookup main"


class Gaps(SchedTest):
    def stalls(self, *arguments):
        return self.data("why", *arguments)["stalls"]

    def test_a_wait_with_both_ends_survives_a_loss(self):
        s = self.schedule({10: "a", 20: "b"})
        s.start(0, 20, cpu=1)
        s.leave(0, 10, "S", 0, LOCK)
        s.lost(9, cpu=1, time=ns(100))
        s.wakes(280, 20, 10, "futex_wake main", cpu=1, target_cpu=0)
        s.lost(9, cpu=1, time=ns(281))
        s.start(282, 10)
        (stall,) = self.stalls("-t", "10")
        found = [stall[key] for key in ("rank", "asleep_ns", "runnable_ns", "uncertain")]
        self.assertEqual(found, ["contention", 280 * MS, 2 * MS, True])
        self.assertIn("282 ms (uncertain) for a lock", stall["explanation"])

    def test_ends_that_cannot_be_of_one_sleep_are_not_judged(self):
        s = self.schedule({10: "a", 20: "b"})
        s.start(0, 20, cpu=1)
        s.leave(0, 10, "S", 0, LOCK)
        s.lost(9, cpu=1, time=ns(100))
        s.wakes(280, 20, 10, "sock_def_readable main", cpu=1, target_cpu=0)
        s.start(280, 10)
        self.assertEqual([stall["rank"] for stall in self.stalls("-t", "10")], ["unknown"])

    def test_a_wait_whose_end_was_lost_lasted_until_the_loss_began(self):
        s = self.schedule({10: "a", 20: "b"})
        s.leave(0, 10, "S", 0, LOCK)
        s.start(70, 20, cpu=1)
        s.lost(9, cpu=1, time=ns(100))
        s.leave(100, 10, "X", 0, cpu=1)
        self.assertIn("a[10] waited at least 70.0 ms for a lock", self.text("why", "-t", "10"))
        text = self.text("why", "-t", "10", "--min", "80ms")
        self.assertIn("Events were lost, so a stall of 80.0 ms or more may be missing", text)

    def silent_task(self, mended):
        s = self.schedule({10: "a", 20: "silent", 30: "other"})
        s.start(0, 10)
        s.start(0, 30, cpu=1)
        s.leave(1, 10, "R", 20)
        if mended:
            s.context_switch(10, out=False, other=(20, 20), time=ns(4))
        s.leave(5, 10, "S", 0)
        s.leave(5, 30, "S", 0, cpu=1)

    def test_a_switch_record_mends_a_missing_switch(self):
        self.silent_task(mended=True)
        self.assertEqual(self.times("-t", "10")[-1], ("a[10]", "3.000", "3.000", "1.000"))
        self.assertEqual(self.sched("timehist").stderr, "")

    def test_a_missing_switch_is_a_warning_only_for_its_task(self):
        self.silent_task(mended=False)
        self.assertIn("were not recorded", self.sched("latency", "-t", "10").stderr)
        self.assertEqual(self.sched("latency", "-t", "30").stderr, "")

    def test_waits_count_from_the_start_and_to_the_end_of_the_recording(self):
        s = self.schedule({10: "a", 20: "stuck", 30: "unasked"})
        s.note("start", time=ns(0))
        s.note("subject", 20)
        s.note("call", 20, since=ns(1), time=ns(1), texts=("flock", "/run/lock"))
        s.timer(800, 0, 10)
        s.start(800, 10)
        s.leave(850, 10, "S", 0, "do_nanosleep main")
        s.note("end", time=ns(2000))
        blocked = self.data("offcpu")["events"][0]["period"]
        self.assertEqual(blocked, (800 + 1150 + 2000) * MS)
        words = " ".join(self.text("why", "--workload").split())
        self.assertIn("stuck[20] waited at least 2.00 s", words)
        self.assertIn("in flock() on /run/lock", words)

    def test_a_noted_call_belongs_only_to_the_sleep_that_held_it(self):
        for time, path in ((20, "/data/\\x1b"), (60, None)):
            s = self.schedule({10: "a"})
            s.leave(0, 10, "D", 0, "io_schedule __x64_sys_read main")
            s.start(50, 10)
            s.note("call", 10, since=ns(time), time=ns(time), texts=("read", "/data/\x1b"))
            link = self.stalls()[0]["chain"][0]
            self.assertEqual((link["call"], link["object"]), ("read", path))


class Quotas(SchedTest):
    def queue(self, rival):
        s = self.schedule({10: "limited", 20: "bystander"})
        s.start(0, 10)
        s.leave(20, 10, "R", rival, "spin")
        s.leave(100, rival, "R", 10)
        return s

    def test_a_throttled_task_blames_its_quota_and_no_bystander(self):
        for ended, is_cause in ((110, True), (15, False)):
            s = self.queue(20)
            s.note("cgroup", 10, cgroup=1, time=ns(10))
            times = {"since": ns(ended - 20), "time": ns(ended), "throttled": 80 * MS}
            s.note("throttle", cgroup=1, quota=(20 * MS, 100 * MS), texts=["/web"], **times)
            words = " ".join(self.text("why", "-t", "10").split())
            quota = "cgroup /web had used up its CPU quota of 20.0 ms in each 100 ms"
            self.assertEqual((quota in words, "bystander" in words), (is_cause, not is_cause))

    def test_without_notes_an_idle_cpu_makes_throttling_probable(self):
        self.queue(0)
        self.assertIn("probably throttled", self.text("why", "-t", "10"))


class Workload(SchedTest):
    def launch(self, command_sleeps=False):
        s = self.schedule({30: "other"})
        s.task(10, "perf-exec", s.program, time=0)
        s.task(10, "job", time=ns(0))
        s.leave(0, 30, "D", 10, "io_schedule main")
        if command_sleeps:
            s.leave(1, 10, "S", 0, "do_nanosleep main")
        else:
            s.fork(11, 10, time=ns(1))
            s.task(11, "child", time=ns(1))
            s.leave(1, 10, "X", 11)
            s.leave(2, 11, "S", 0, LOCK)
            s.start(12, 11)
            s.leave(13, 11, "X", 0)
        s.start(500, 30)

    def names(self, *arguments):
        return [stall["comm"] for stall in self.data("why", *arguments)["stalls"]]

    def test_why_leads_with_it_unless_it_only_slept(self):
        self.launch()
        self.assertEqual(self.names(), ["child", "other"])
        self.launch(command_sleeps=True)
        self.assertEqual(self.names(), ["other", "job"])

    def test_every_command_selects_it(self):
        self.launch()
        for command in ("why", "timehist", "latency", "map", "offcpu", "script"):
            with self.subTest(command):
                text = self.text(command, "--workload")
                self.assertIn("child", text)
                self.assertNotRegex(text, r"other[ :\[]+30|^ *other |% +other ")

    def test_comms_takes_globs(self):
        self.launch()
        self.assertEqual(self.names("--comms", "ch*,o?her"), ["other", "child"])
        self.assertIn("nothing matches 'x*'", self.sched("why", "--comms", "ch*,x*").stderr)
