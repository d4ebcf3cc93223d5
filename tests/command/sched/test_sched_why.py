"""sched why on schedules whose causes are known."""

from schedules import HARDIRQ, MS, SOFTIRQ, SchedTest

LOCK = "futex_wait pthread_mutex_lock lookup main"


class Why(SchedTest):
    def stalls(self, *arguments):
        """Without the waits for each task's first turn."""
        found = self.data("why", *arguments)["stalls"]
        return [stall for stall in found if stall["evidence"] != "began_earlier"]

    def words(self, *arguments):
        return " ".join(self.text("why", *arguments).split())

    def convoy(self, names=("reader", "writer")):
        s = self.schedule({10: names[0], 20: names[1], 30: "hog"})
        s.start(0, 20)
        s.start(0, 30, cpu=1)
        for start in (0, 100):
            s.leave(start + 1, 20, "S", 10, "do_nanosleep update main")
            s.leave(start + 2, 10, "S", 0, LOCK)
            s.timer(start + 38, 30, 20, cpu=1, target_cpu=0)
            s.start(start + 39, 20)
            s.wakes(start + 42, 20, 10, "futex_wake update main")
            s.leave(start + 44, 20, "S", 10, "do_nanosleep main")
            s.leave(start + 45, 10, "S", 0, "do_nanosleep main")
            s.timer(start + 99.9, 0, 20)
            s.start(start + 100, 20)
            s.timer(start + 100.9, 20, 10)

    def test_a_lock_is_traced_to_what_its_holder_was_doing(self):
        self.convoy()
        expected = """\
1. reader[10] waited 42.0 ms for a lock, from 2.002000
   Asleep 40.0 ms in pthread_mutex_lock <- lookup <- main
   Woken by writer[20] from update <- main
     writer[20] had itself been asleep for 36.0 ms of that (90%) in update <- main, until woken
         by a timer
   Runnable 2.00 ms on CPU 0 behind writer[20]
   Seen 2 times, 84.0 ms in all

# 2 more; -n 3 shows them all
"""
        self.assertEqual(self.text("why", "--comms", "reader", "-n", "1"), expected)

    def test_a_wakers_own_wait_for_a_cpu_is_told_beside_its_sleep(self):
        s = self.schedule({10: "reader", 20: "writer", 30: "hog"})
        s.start(0, 20)
        s.leave(1, 20, "S", 10, "do_nanosleep update main")
        s.leave(2, 10, "S", 30, LOCK)
        s.timer(62, 30, 20)
        s.leave(101, 30, "R", 20)
        s.wakes(102, 20, 10, "futex_wake update main")
        s.leave(103, 20, "S", 10)
        self.assertIn(
            "asleep for 60.0 ms of that (60%) in update <- main, until woken by a timer; "
            "it waited for a CPU for 39.0 ms",
            self.words("-t", "10"),
        )

    def test_a_static_c_library_does_not_crowd_out_the_programs_calls(self):
        s = self.schedule({10: "stuck"})
        s.leave(0, 10, "S", 0, "futex_wait pthread_mutex_lock lookup update ask serve main")
        s.start(50, 10)
        self.assertIn(
            "in pthread_mutex_lock <- lookup <- update <- ask <- serve <- ...", self.words()
        )

    def test_a_long_queue_for_a_lock_is_one_step_to_its_holder(self):
        queue = list(range(11, 20))
        s = self.schedule({10: "holder"} | dict.fromkeys(queue, "waiter"))
        s.start(0, 10)
        s.leave(1, 10, "S", 11, "do_nanosleep update main")
        for tid, following in zip(queue, queue[1:] + [0]):
            s.leave(2, tid, "S", following, LOCK)
        s.timer(100, 0, 10)
        s.start(100, 10)
        for turn, tid in enumerate(queue):
            s.wakes(101 + turn, tid - 1, tid, "futex_wake update main")
            s.leave(101 + turn, tid - 1, "X", tid)
        self.assertIn(
            "waiter[18] was the last of 8 that slept in the same place and woke each other in "
            "turn; the first, waiter[11], slept for 99.0 ms of that, until woken by holder[10] "
            "from update <- main holder[10] had itself been asleep for 98.0 ms",
            self.words("-t", "19"),
        )

    def test_json_has_the_chain(self):
        self.convoy()
        stall = self.stalls("-t", "10")[0]
        self.assertEqual((stall["asleep_ns"], stall["runnable_ns"]), (40 * MS, 2 * MS))
        own, holders = stall["chain"]
        self.assertEqual(
            (own["reason"], own["woken_by"], own["waker"]["tid"]), ("lock", "task", 20)
        )
        spent = [own["waker"][key] for key in ("asleep_ns", "runnable_ns", "run_ns")]
        self.assertEqual(spent, [36 * MS, MS, 3 * MS])
        self.assertEqual(
            (holders["reason"], holders["woken_by"], holders["waker"]), ("timed", "timer", None)
        )

    def test_longer_timed_sleeps_rank_below_and_min_hides_short_stalls(self):
        self.convoy()
        self.assertEqual(
            [s["rank"] for s in self.stalls("-t", "10")], ["contention", "timed_sleep"]
        )
        self.assertEqual(
            [s["rank"] for s in self.stalls("-t", "10", "--min", "50ms")], ["timed_sleep"]
        )
        self.assertIn("No stall of 1.00 s or more", self.text("why", "--min", "1s"))

    def test_lines_fit_whatever_the_names(self):
        self.convoy(("\x01" * 15, "\x02" * 15))
        self.assertLessEqual(max(map(len, self.text("why").splitlines())), 100)

    def test_the_interrupted_task_is_not_blamed(self):
        cases = [
            ("hrtimer_wakeup asm_common_interrupt spin", HARDIRQ, "a timer"),
            ("hrtimer_wakeup asm_common_interrupt spin", {}, "a timer"),
            ("bio_endio asm_common_interrupt spin", HARDIRQ, "a disk interrupt"),
            ("net_rx_action asm_common_interrupt spin", SOFTIRQ, "a network interrupt"),
            (
                "keyboard_irq asm_common_interrupt pipe_write spin",
                HARDIRQ,
                "an interrupt, in keyboard_irq",
            ),
            ("", HARDIRQ, "an interrupt"),
            ("net_rx_action __dev_queue_xmit serve", SOFTIRQ, "bystander[20] from serve"),
        ]
        for where, flags, waker in cases:
            s = self.schedule({10: "a", 20: "bystander"})
            s.start(0, 20, cpu=1)
            s.leave(1, 10, "D", 0, "io_schedule main")
            s.wakes(9, 20, 10, where, raw=flags, cpu=1)
            s.start(9, 10)
            text = self.text("why", "-t", "10")
            self.assertIn(f"   Woken by {waker}\n", text)
            self.assertEqual("bystander" in text, "bystander" in waker)

    def test_a_chain_of_wakers_ends_at_a_task_that_waited_for_a_cpu(self):
        s = self.schedule({10: "client", 20: "server", 30: "owner", 40: "hog"})
        s.start(0, 10)
        s.start(0, 30, cpu=1)
        s.leave(0, 30, "R+", 40, "update", cpu=1)
        s.leave(1, 10, "S", 20, "pipe_read ask")
        s.leave(2, 20, "S", 0, LOCK)
        s.leave(30, 40, "S", 30, cpu=1)
        s.wakes(31, 30, 20, "futex_wake update", cpu=1, target_cpu=0)
        s.start(31, 20)
        s.wakes(32, 20, 10, "pipe_write serve")
        s.leave(32, 20, "S", 10)
        self.assertEqual(self.stalls("-t", "10")[0]["rank"], "contention")
        self.assertIn(
            "Woken by server[20] from serve server[20] had itself been asleep for 29.0 ms of that "
            "(94%), waiting for a lock in pthread_mutex_lock <- lookup <- main, until woken by "
            "owner[30] from update owner[30] had itself been runnable for 28.0 ms of that (97%) "
            "on CPU 1 behind hog[40] CPU 0 was idle all that time",
            self.words("-t", "10"),
        )

    def test_a_task_that_never_gets_its_turn_waits_where_it_was_woken(self):
        s = self.schedule({10: "starved", 20: "hog", 30: "other"})
        s.start(0, 30)
        s.start(0, 20, cpu=1)
        s.timer(1, 20, 10, cpu=1)
        s.leave(9, 30, "S", 0)
        self.assertIn("Runnable 8.00 ms on CPU 1 behind hog[20]", self.words("-t", "10"))
        self.assertEqual({stall["comm"] for stall in self.stalls("-C", "1")}, {"starved"})

    def test_holders_follow_a_migration(self):
        s = self.schedule({10: "victim", 20: "first", 30: "second", 40: "elsewhere"}, cpus=3)
        s.start(0, 10)
        s.start(0, 30, cpu=1)
        s.start(0, 40, cpu=2)
        s.leave(1, 10, "R+", 20, "spin")
        s.migrate(20, 10, 0, 1, time=s.now + 6 * MS)
        s.leave(8, 40, "S", 0, cpu=2)
        s.leave(11, 30, "S", 10, cpu=1)
        queue = self.stalls("-t", "10")[0]["queue"]
        self.assertEqual(
            [(h["comm"], h["held_ns"]) for h in queue["holders"]],
            [("first", 6 * MS), ("second", 4 * MS)],
        )
        self.assertEqual((queue["idle_cpu"], queue["idle_cpu_ns"]), (2, 3 * MS))
        self.assertIn(
            "CPU 2 was idle for 3.00 ms of that, but the task never ran there", self.words()
        )

    def test_a_group_names_the_usual_rivals_beside_the_one_of_its_longest_stall(self):
        s = self.schedule({10: "victim", 20: "usual", 30: "fluke"})
        s.start(0, 10)
        for start, rival, length in ((1, 20, 3), (11, 30, 4), (21, 20, 3)):
            s.leave(start, 10, "R+", rival, "spin")
            s.leave(start + length, rival, "S", 10)
        self.assertEqual(
            self.words("-t", "10"),
            "1. victim[10] waited 4.00 ms for a CPU, from 2.011000 "
            "Taken off its CPU while still runnable, in spin "
            "Runnable 4.00 ms on CPU 0 behind fluke[30] No other CPU was seen idle "
            "Seen 3 times, 10.0 ms in all; 60% of its runnable time went to usual[20], "
            "40% to fluke[30]",
        )

    def test_a_slice_that_was_barely_charged_is_a_stall(self):
        s = self.schedule({10: "robbed", 20: "honest", 30: "untraced"})
        s.start(0, 10)
        s.charge(20, 10, 3)
        s.leave(20, 10, "X", 20)
        s.charge(120, 20, 98)
        s.leave(120, 20, "X", 30)
        s.leave(200, 30, "X", 0)
        (stall,) = self.stalls()
        self.assertEqual(
            (stall["comm"], stall["cause"], stall["length_ns"]), ("robbed", "stolen", 17 * MS)
        )
        self.assertIn("lost 17.0 ms to the hypervisor or to interrupts", stall["explanation"])

    def test_a_task_that_turns_real_time_is_not_taken_for_robbed(self):
        s = self.schedule({10: "promoted", 20: "victim"})
        s.start(0, 20)
        s.leave(1, 20, "R", 10)
        s.charge(2, 10, 1)
        s.leave(101, 10, "X", 20, raw={"prev_prio": 0})
        self.assertEqual([stall["cause"] for stall in self.stalls()], ["runnable"])
        self.assertIn("behind promoted[10] at real-time priority", self.words())
        runtimes = {task["comm"]: task["runtime_ns"] for task in self.data("latency")["tasks"]}
        self.assertEqual(runtimes["promoted"], 100 * MS)

    def test_idle_workers_rank_below_a_lock_that_is_never_released(self):
        s = self.schedule({10: "worker", 11: "worker", 20: "kworker/0:1", 30: "stuck"})
        s.leave(0, 10, "S", 11, "futex_wait pthread_cond_wait await_job")
        s.leave(0, 11, "S", 20, "futex_wait pthread_cond_wait await_job")
        s.leave(1, 20, "I", 30, "worker_thread")
        s.leave(90, 30, "S", 0, LOCK)
        s.start(100, 0, cpu=1)
        found = [(s["comm"], s["rank"], s["threads"]) for s in self.stalls()]
        self.assertEqual(
            found, [("stuck", "contention", 1), ("worker", "idle", 2), ("kworker/0:1", "idle", 1)]
        )
        self.assertIn("stuck[30] waited at least 10.0 ms for a lock", self.text("why"))
