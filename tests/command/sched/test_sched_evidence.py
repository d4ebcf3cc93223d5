"""How sched why tells a stall from idleness where the names in the stack do not."""

from generator import Event
from schedules import MS, SchedTest, ns

IDLE = "ep_poll await_job main"
DEEP = "ep_poll await_job lookup update ask serve main"
SEND = "sock_def_readable ask"
CONDITION = "futex_wait pthread_cond_wait"


class Evidence(SchedTest):
    def stalls(self, *arguments):
        return self.data("why", *arguments)["stalls"]

    def verdicts(self, *arguments):
        return [(s["rank"], s["evidence"], s["length_ns"] / MS) for s in self.stalls(*arguments)]

    def words(self, *arguments):
        return " ".join(self.text("why", *arguments).split())

    def serve(self, requests=20, idle=IDLE, send=SEND, **options):
        """Server 10 runs for 1 ms of each 10, woken by 30. It is left running, at 10 * requests."""
        s = self.schedule({10: "server", 20: "server", 30: "client"}, cpus=3, **options)
        s.start(0, 10)
        s.start(0, 30, cpu=1)
        s.start(0, 20, cpu=2)
        for start in range(0, 10 * requests, 10):
            s.leave(start + 1, 10, "S", 0, idle)
            s.wakes(start + 10, 30, 10, send, cpu=1, target_cpu=0)
            s.start(start + 10, 10)
        return s

    def test_a_wait_in_epoll_deep_in_a_request_is_contention(self):
        s = self.serve(3)
        s.leave(31, 20, "S", 0, "do_nanosleep main", cpu=2)
        s.leave(32, 10, "S", 0, DEEP)
        s.timer(631, 0, 20, cpu=2)
        s.start(631, 20, cpu=2)
        s.wakes(632, 20, 10, "update main", cpu=2, target_cpu=0)
        s.start(632, 10)
        self.assertEqual(
            self.verdicts("-t", "10"), [("contention", "mid_work", 600), ("idle", "usual_place", 9)]
        )
        self.assertIn("middle of work; it idles in await_job <- main", self.words("-t", "10"))

    def test_a_long_pause_between_requests_is_idleness_but_no_all_clear(self):
        s = self.serve()
        s.leave(201, 10, "S", 0, IDLE)
        s.wakes(3201, 30, 10, SEND, cpu=1, target_cpu=0)
        s.start(3201, 10)
        self.assertEqual(self.verdicts("-t", "10"), [("idle", "usual_place", 3000)])
        self.assertNotIn("# No", self.text("why", "-t", "10", "--min", "300ms"))
        self.assertIn("# No stall of 4.00 s", self.text("why", "-t", "10", "--min", "4s"))

    def test_one_stack_for_work_and_for_a_lock_is_told_apart_by_the_waker(self):
        for waker, cpu, rank in ((20, 2, "contention"), (30, 1, "idle")):
            s = self.serve(idle=CONDITION, send="futex_wake")
            s.leave(201, 10, "S", 0, CONDITION)
            s.wakes(501, waker, 10, "futex_wake", cpu=cpu, target_cpu=0)
            s.start(501, 10)
            self.assertEqual(self.verdicts("-t", "10")[0][::2], (rank, 300))

    def test_a_stack_that_was_cut_short_is_not_another_place(self):
        call = "futex_wait __x64_sys_read pthread_cond_wait"
        s = self.serve(idle=f"{call} await_job serve main", send="futex_wake")
        s.leave(201, 10, "S", 0, call)
        s.wakes(210, 30, 10, "futex_wake", cpu=1, target_cpu=0)
        s.start(210, 10)
        self.assertEqual({rank for rank, _, _ in self.verdicts("-t", "10")}, {"idle"})

    def test_a_waker_that_unlocks_shows_a_lock(self):
        s = self.schedule({10: "a", 20: "b"})
        s.start(0, 20, cpu=1)
        s.leave(0, 10, "S", 0, "futex_wait")
        s.wakes(900, 20, 10, "futex_wake pthread_mutex_unlock main", cpu=1, target_cpu=0)
        s.start(900, 10)
        self.assertEqual(self.verdicts("-t", "10"), [("contention", "unlocked", 900)])

    def test_a_wait_without_evidence_is_shown_as_unexplained(self):
        s = self.schedule({10: "a", 20: "b"})
        s.start(0, 20, cpu=1)
        s.leave(0, 10, "S", 0, f"{CONDITION} main")
        s.wakes(900, 20, 10, "futex_wake main", cpu=1, target_cpu=0)
        s.start(900, 10)
        self.assertEqual(self.verdicts("-t", "10"), [("unexplained", "no_habit", 900)])

    def test_a_worker_that_never_got_a_job_is_no_contention(self):
        for wake, ends, verdict in (
            ("shutdown_pool", True, ("idle", "dismissed")),
            ("shutdown_pool", False, ("unexplained", "no_habit")),
            ("update", True, ("unexplained", "no_habit")),
        ):
            s = self.schedule({10: "pool", 20: "pool"})
            s.start(0, 20, cpu=1)
            s.leave(0, 10, "S", 0, f"{CONDITION} lookup")
            s.wakes(1, 20, 10, "futex_wake", cpu=1, target_cpu=0)
            s.start(1, 10)
            s.leave(2, 10, "S", 0, f"{CONDITION} await_job")
            for start in range(2, 902, 100):
                s.leave(start + 5, 20, "S", 0, "do_nanosleep main", cpu=1)
                s.timer(start + 100, 0, 20, cpu=1)
                s.start(start + 100, 20, cpu=1)
            s.wakes(903, 20, 10, f"futex_wake {wake} main", cpu=1, target_cpu=0)
            s.start(903, 10)
            s.leave(904, 10, "X" if ends else "R", 0)
            self.assertEqual(self.verdicts("-t", "10", "--min", "100ms"), [(*verdict, 901)])

    def test_retries_are_one_stall_unless_work_lies_between(self):
        for work, expected in ((0.01, (100, 20)), (1, (4, 1))):
            s = self.serve(3)
            for start in range(35, 130, 5):
                s.leave(start - 5 + work, 10, "S", 0, f"{CONDITION} lookup update ask serve main")
                s.timer(start, 0, 10)
                s.start(start, 10)
            s.leave(125 + work, 10, "S", 0, f"{CONDITION} lookup update ask serve main")
            s.wakes(130, 20, 10, "futex_wake main", cpu=2, target_cpu=0)
            s.start(130, 10)
            stall = next(x for x in self.stalls("-t", "10") if "lookup" in x["stack"])
            self.assertEqual((round(stall["length_ns"] / MS), stall["sleeps"]), expected)

    def answer(self, s, time):
        s.wakes(time, 10, 30, "sock_def_readable serve", target_cpu=1)
        s.start(time, 30, cpu=1)
        s.leave(time + 1, 10, "S", 0, IDLE)
        s.leave(time + 2, 30, "X", 0, cpu=1)

    def test_a_sleep_in_an_event_loop_is_contention_if_a_client_waits(self):
        s = self.serve()
        s.leave(200, 30, "S", 0, "pipe_read ask", cpu=1)
        s.leave(201, 10, "S", 0, "do_nanosleep serve main")
        s.timer(601, 0, 10)
        s.start(601, 10)
        self.answer(s, 602)
        stall = self.stalls("-t", "10")[0]
        found = (stall["rank"], stall["length_ns"], stall["held_up"]["comm"])
        self.assertEqual(found, ("contention", 400 * MS, "client"))

    def test_a_slow_request_is_a_stall_with_its_functions(self):
        timer = Event("cpu-clock", "callchain cpu")
        s = self.serve(others=[timer])
        s.leave(200, 30, "S", 0, "pipe_read ask", cpu=1)
        s.leave(201, 10, "S", 0, f"{CONDITION} serve main")
        s.wakes(202, 20, 10, "futex_wake", cpu=2, target_cpu=0)
        s.start(202, 10)
        for time, where in enumerate(["checksum"] * 3 + ["lookup"]):
            s.sample(10, s.stack(f"{where} serve main"), event=timer, time=ns(300 + time))
        self.answer(s, 700)
        stall = self.stalls("-t", "10")[0]
        self.assertEqual((stall["cause"], stall["length_ns"]), ("busy", 500 * MS))
        self.assertIn("75% are in checksum <- serve <- main; 25% in lookup", self.words("-t", "10"))
        waker = self.stalls("-t", "30")[0]["chain"][0]["waker"]
        functions = [(f["name"], f["samples"]) for f in waker["functions"]]
        self.assertEqual(functions, [("checksum", 3), ("lookup", 1)])

    def test_the_waker_of_a_shared_lock_is_only_its_last_holder(self):
        for lock, others in (("pthread_rwlock_wrlock", True), ("pthread_mutex_lock", False)):
            s = self.schedule({10: "writer", 20: "reader"})
            s.start(0, 20, cpu=1)
            s.leave(0, 10, "S", 0, f"futex_wait {lock} main")
            s.wakes(50, 20, 10, "futex_wake main", cpu=1, target_cpu=0)
            s.start(50, 10)
            self.assertEqual("only the last to release" in self.words("-t", "10"), others)

    def test_short_stalls_that_add_up_are_mentioned_and_can_lead(self):
        s = self.schedule({10: "a"})
        s.leave(0, 10, "D", 0, "io_schedule update main")
        s.start(20, 10)
        for start in range(21, 121):
            s.leave(start, 10, "S", 0, "futex_wait pthread_mutex_lock lookup main")
            s.start(start + 0.5, 10)
        self.assertIn(
            "Below --min, a waited 100 times for a lock in pthread_mutex_lock <- lookup <- main: "
            "50.0 ms in all",
            self.words().replace("# ", ""),
        )
        self.assertEqual([x["count"] for x in self.data("why")["short_stalls"]], [100])
        totals = [x["total_ns"] / MS for x in self.stalls("--sort", "total")]
        self.assertEqual(totals, [50, 20])

    def test_cpus_that_were_not_recorded_are_not_said_to_be_busy(self):
        s = self.schedule({10: "a", 20: "b", 30: "c"})
        s.leave(0, 10, "R", 20)
        s.leave(50, 30, "R", 10)
        self.assertIn("Too little is recorded to tell whether another", self.words("-t", "10"))

    def test_goroutines_are_said_to_be_invisible(self):
        s = self.schedule({10: "gopher"})
        s.leave(0, 10, "S", 0, "futex_wait runtime.futex")
        s.start(50, 10)
        self.assertIn("Goroutines' waits are not visible", self.words())
        self.assertEqual(self.verdicts(), [("idle", "go_scheduler", 50)])

    def test_stacks_pass_over_a_languages_runtime(self):
        s = self.schedule({10: "a"})
        frame = "_PyEval_EvalFrameDefault"
        s.leave(0, 10, "S", 0, f"futex_wait pthread_mutex_lock lookup {frame} ask {frame} main")
        s.start(50, 10)
        self.assertIn("pthread_mutex_lock <- lookup <- ... <- ask <- ... <- main", self.words())

    def test_past_the_first_groups_crowded_spans_are_marked_as_estimates(self):
        waiters = range(100, 160)
        s = self.schedule({10: "holder"} | {tid: f"w{tid}" for tid in waiters})
        for tid in waiters:
            s.leave(0, tid, "S", 0, "futex_wait pthread_mutex_lock", cpu=1)
        s.start(0, 10)
        for start in range(0, 400, 4):
            s.leave(start + 1, 10, "D", 0, "io_schedule main")
            s.start(start + 4, 10)
        for tid in waiters:
            s.wakes(400, 10, tid, "futex_wake main", target_cpu=1)
        wakers = [x["chain"][0]["waker"] for x in self.stalls("--comms", "w1*", "-n", "60")]
        self.assertEqual([w["estimated"] for w in wakers], [False] * 50 + [True] * 10)
        self.assertEqual(wakers[0]["asleep_ns"], 300 * MS)
        self.assertAlmostEqual(wakers[-1]["asleep_ns"] / MS, 300, delta=30)
