"""lock why, on generated recordings and on a program of known shape."""

from generator.locks import LOCK_PI, WAIT_BITSET, WRITE, LockRecording
from harness import CommandTest, compile_program, require_recording

A, B = 0x7000_0000_1000, 0x7000_0000_2000
ETIMEDOUT = 110
FUNCTIONS = (
    "main worker reader reload parse sleep custom __lll_lock_wait __lll_lock_wake "
    "pthread_cond_wait pthread_join sem_wait take_gil ObjectMonitor::enter pthread_rwlock_rdlock "
    "LWLockAcquire"
)


def ms(count):
    return 2_000_000_000 + round(count * 1_000_000)


def summary(locks):
    return [(lock["name"], lock["count"], lock["total_wait_ns"] / 1e6) for lock in locks]


class Generated(CommandTest):
    def setUp(self):
        self.app = self.binary("app", FUNCTIONS)
        self.locking = self.app.stack("__lll_lock_wait reader worker")
        self.unlocking = self.app.stack("__lll_lock_wake reload main")
        self.start()

    def start(self, *points, **options):
        self.recording = LockRecording(*points, **options)
        self.recording.process(10, "app", self.app)
        for tid in (11, 12):
            self.recording.fork(10, 10, tid=tid)

    def wait(self, tid, start, end, address=A, stack=None, result=0, **call):
        stack = self.app.stack(stack) if stack else self.locking
        self.recording.wait(tid, ms(start), address, stack, **call)
        if end is not None:
            self.recording.back(tid, ms(end), result)

    def wake(self, tid, time, address=A):
        self.recording.wake(tid, ms(time), address, self.unlocking)

    def why(self, *options):
        self.save(self.recording)
        return self.json("lock", "why", *options)

    def test_locks_rank_by_total_and_idle_waits_are_apart(self):
        for turn in range(100):
            self.wait(11, 10 * turn, 10 * turn + (9 if turn == 7 else 2))
            self.wake(11, 10 * turn + 9.5)
        self.wait(12, 0, 50, B)
        self.wait(10, 0, 900, B + 64, "pthread_join main", op=WAIT_BITSET)
        self.wait(12, 60, 160, B + 128, "pthread_cond_wait worker", op=WAIT_BITSET)
        result = self.why()
        self.assertEqual(summary(result["locks"]), [(hex(A), 100, 207), (hex(B), 1, 50)])
        first = result["locks"][0]
        self.assertEqual((first["p99_wait_ns"], first["max_wait_ns"]), (2_000_000, 9_000_000))
        self.assertEqual(first["waiters"][0]["stack"], ["__lll_lock_wait", "reader", "worker"])
        self.assertEqual((result["idle_waits"], result["idle_wait_ns"]), (2, 1_000_000_000))
        self.assertEqual(summary(self.why("--tid", "12")["locks"]), [(hex(B), 1, 50)])
        self.assertEqual(len(self.why("-n", "1")["locks"]), 1)

    def test_the_releaser_is_charged_with_what_it_did(self):
        self.recording.away(10, ms(0), ms(40), self.app.stack("sleep reload main"))
        self.wait(11, 10, 101)
        self.wait(12, 30, 101)
        self.recording.away(10, ms(50), ms(60), self.app.stack("parse reload"), preempted=True)
        for time in (70, 80):
            self.recording.hit("timer", 10, ms(time), self.app.stack("parse reload main"))
        self.wake(10, 100)
        (lock,) = self.why()["locks"]
        (releaser,) = lock["releasers"]
        self.assertEqual((releaser["wait_ns"], lock["handover_ns"]), (160_000_000, 2_000_000))
        self.assertEqual(
            [(did["state"], did["time_ns"] / 1e6, did["stack"]) for did in releaser["meanwhile"]],
            [
                ("running", 50, ["parse", "reload"]),
                ("asleep", 30, ["sleep", "reload", "main"]),
                ("preempted", 10, []),
            ],
        )
        text = self.output("lock", "why")
        self.assertIn(f"1. {A:#x}: 162 ms in 2 waits, p99 91.0 ms, max 91.0 ms\n", text)
        self.assertIn("ran for about 50.0 ms (2 samples) in parse <- reload\n", text)

    def test_a_holder_may_wait_for_another_lock(self):
        self.wait(11, 0, 30)
        self.wait(10, 5, 25, B)
        self.recording.away(10, ms(5.5), ms(24.5), self.locking)
        self.wake(10, 29)
        first = self.why()["locks"][0]["releasers"][0]["meanwhile"][0]
        self.assertEqual((first["state"], first["lock"]), ("locked_out", hex(B)))

    def test_retries_are_one_wait(self):
        self.wait(11, 0, 10)
        self.wait(11, 10, 30)
        self.wake(11, 31)
        self.wait(11, 40, 45)
        gil = "pthread_cond_wait take_gil main"
        for turn in range(20):
            self.wait(12, 5 * turn, 5 * turn + 5, B + turn % 2 * 4, gil, -ETIMEDOUT, value=0)
        self.assertEqual(summary(self.why()["locks"]), [("Python GIL", 1, 100), (hex(A), 2, 35)])

    def test_one_lock_may_have_several_futexes(self):
        monitor = "pthread_cond_wait ObjectMonitor::enter reader worker"
        self.wait(11, 0, 10, A, monitor, value=0)
        self.wait(12, 0, 20, B, monitor, value=0)
        self.wait(11, 30, 31, A + 72, "pthread_rwlock_rdlock reader", value=3)
        self.wait(12, 30, 32, A + 76, "pthread_rwlock_rdlock reader", value=3)
        self.assertEqual(
            summary(self.why()["locks"]), [("Java monitor in reader", 2, 30), (hex(A + 72), 2, 3)]
        )

    def test_a_nameless_futex_is_judged_by_its_use(self):
        for turn in range(4):
            self.wait(11, 10 * turn, 10 * turn + 3, A, "custom worker", value=7)
            self.wake(11, 10 * turn + 4)
            self.wait(12, 10 * turn, 10 * turn + 8, B, "sem_wait worker", value=0)
        self.wait(10, 0, 1, B + 64, "custom main", op=LOCK_PI, value=0)
        result = self.why()
        self.assertEqual(summary(result["locks"]), [(hex(A), 4, 12), (hex(B + 64), 1, 1)])
        self.assertEqual([lock["inferred"] for lock in result["locks"]], [True, False])
        self.assertEqual(summary(result["unclassified"]), [(hex(B), 4, 32)])

    def test_a_semaphore_that_waiters_pass_on_is_a_lock(self):
        for passes_on, kind in ((True, "locks"), (False, "unclassified")):
            self.start()
            self.recording.fork(10, 10, tid=13)
            for tid in (11, 12, 13):
                self.wait(tid, 0, None, A, "sem_wait worker", value=0)
            self.recording.back(13, ms(50))
            self.wait(13, 50, None, A, "sem_wait worker", value=0)
            for tid in (11, 12, 13):
                self.wake(tid - 1 if passes_on else 10, 10 * tid - 1)
                self.recording.back(tid, ms(10 * tid))
                self.wait(tid, 10 * tid + 1, 10 * tid + 2, B, "take_gil", value=0)
            self.assertEqual(summary(self.why()[kind])[0], (hex(A), 4, 360))

    def test_processes_that_sleep_in_one_shared_memory_share_their_locks(self):
        stack = self.app.stack("sem_wait LWLockAcquire reader")
        for pid, inode in ((20, 7), (21, 7), (22, 8)):
            self.recording.process(pid, "db", self.app)
            memory = {"data": True, "shared": True, "inode": (0, 1, inode, 0)}
            self.recording.mmap(pid, A, 4096, "/dev/zero (deleted)", **memory)
        for pid in (20, 21, 22):
            self.recording.wait(pid, ms(0), A + 64 * pid, stack, value=0, pid=pid)
            self.recording.back(pid, ms(pid), pid=pid)
        name = "LWLock in reader"
        self.assertEqual(summary(self.why()["locks"]), [(name, 2, 41), (name, 1, 22)])
        self.assertIn("in process 20 and others;", self.output("lock", "why"))

    def test_the_all_clear_says_what_it_rests_on(self):
        self.start("futex return")
        self.wait(12, 0, 8, B, "sem_wait worker", value=0)
        self.recording.lost(5)
        self.save(self.recording)
        text = self.output("lock", "why")
        self.assertIn("known to be for a lock began during the recording, unless among", text)
        self.assertIn("The kernel's locks are not shown", text)

    def test_a_deadlock_counts_to_the_end_and_a_lost_return_does_not(self):
        self.wait(11, 0, None)
        self.wait(12, 0, None, B)
        self.recording.lost(3, time=ms(1))
        self.wake(12, 70, B + 64)
        result = self.why()
        self.assertEqual(summary(result["locks"]), [(hex(A), 1, 70), (hex(B), 1, 0)])
        self.assertEqual([result["locks"][0][key] for key in ("unfinished", "uncertain")], [1, 1])
        self.assertIn("waits whose end was lost, and which add to no time: 1", result["warnings"])

    def test_private_memory_is_each_processs_own(self):
        self.recording.process(20, "other", self.app)
        self.wait(11, 0, 5)
        self.recording.wait(20, ms(0), A, self.locking, pid=20)
        self.recording.back(20, ms(7), pid=20)
        self.assertEqual([lock["pid"] for lock in self.why()["locks"]], [20, 10])

    def test_kernel_locks_rank_beside_the_programs(self):
        kernel = self.kernel("down_write up_write remap unmap big_lock")
        self.recording.load_kernel(kernel)
        address = kernel.addresses["big_lock"]
        waiting, releasing = kernel.stack("down_write remap"), kernel.stack("up_write unmap")
        self.recording.hit("begin", 11, ms(0), waiting, lock_addr=address, flags=WRITE)
        self.recording.hit("release", 10, ms(19), releasing, lock_addr=address)
        self.recording.hit("end", 11, ms(20), lock_addr=address)
        self.wait(12, 0, 5)
        locks = self.why("--kallsyms", "kallsyms")["locks"]
        self.assertEqual(summary(locks), [("big_lock", 1, 20), (hex(A), 1, 5)])
        self.assertEqual((locks[0]["type"], locks[0]["kernel"]), ("rwsem", True))
        self.assertEqual(locks[0]["releasers"][0]["stack"], ["up_write", "unmap"])

    def test_sched_why_names_the_lock(self):
        self.wait(11, 0, 30)
        self.recording.away(11, ms(1), ms(29), self.locking)
        self.save(self.recording)
        self.assertEqual(self.json("sched", "why", "--tid", "11")["stalls"][0]["lock"], hex(A))
        self.assertIn(f"The lock is {A:#x}", self.output("sched", "why"))

    def test_it_needs_both_ends_of_a_wait(self):
        self.start("futex begin")
        self.save(self.recording)
        self.assert_fails(["lock", "why"], "perf.data has no futex calls", "lock record")


class Live(CommandTest):
    def test_static_and_heap_locks_have_names_and_holders(self):
        require_recording("syscalls:sys_enter_futex")
        self.perfscope("lock", "record", compile_program("lock-holders.cc", "-std=c++17"))
        locks = {lock["name"]: lock for lock in self.json("lock", "why", "-n", "999")["locks"]}
        for name, waiter, holder in (
            ("shards[5].lock", "look_up", "rehash"),
            ("account.guard", "deposit", "audit"),
        ):
            (lock,) = [locks[known] for known in locks if known.endswith(name)]
            self.assertGreater(lock["total_wait_ns"], 30_000_000)
            self.assertIn(waiter, lock["waiters"][0]["stack"])
            self.assertIn(holder, lock["releasers"][0]["stack"])
            sleeps = [did for did in lock["releasers"][0]["meanwhile"] if did["state"] == "asleep"]
            self.assertIn("outwait", sleeps[0]["stack"])
