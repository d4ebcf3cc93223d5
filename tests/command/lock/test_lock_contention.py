"""lock contention: perf's table of waits for kernel locks."""

from generator.locks import MUTEX, READ, SPIN, WRITE, LockRecording
from harness import CommandTest, rows

HEAP = 0xFFFF888000001000
START = 2_000_000_000


class Contention(CommandTest):
    def setUp(self):
        self.code = self.kernel(
            "t1 t2 t3 t4 __lock_text_start spin __lock_text_end __sched_text_start down "
            "__sched_text_end enqueue remap fault outer entry big_lock"
        )
        self.recording = LockRecording("begin end", holders=False)
        self.recording.load_kernel(self.code)
        self.recording.process(10, "app")
        self.big_lock = self.code.addresses["big_lock"]
        self.wait(0, 900, HEAP, SPIN, "spin enqueue outer outer entry")
        self.wait(1000, 2_501_000, self.big_lock, WRITE, "t1 t2 t3 t4 down remap outer")
        self.wait(3_000_000, 3_001_000, self.big_lock, READ, "down fault outer", tid=11)
        self.wait(4_000_000, 4_003_000, self.big_lock, READ, "down fault outer", tid=11)

    def wait(self, start, end, address, flags=SPIN, stack="spin enqueue", tid=10, **at):
        if start is not None:
            raw = dict(lock_addr=address, flags=flags)
            self.recording.hit("begin", tid, START + start, self.code.stack(stack), **raw, **at)
        if end is not None:
            self.recording.hit("end", tid, START + end, lock_addr=address, **at)

    def table(self, *options):
        self.save(self.recording)
        return self.output("lock", "contention", "--kallsyms", "kallsyms", *options)

    def values(self, *options):
        return [line.split(", ") for line in self.table("-qx,", *options).splitlines()]

    def test_the_table(self):
        self.assertEqual(
            self.table(),
            " contended   total wait     max wait     avg wait         type   caller\n\n"
            "         1      2.50 ms      2.50 ms      2.50 ms      rwsem:W   remap+0x10\n"
            "         2      4.00 us      3.00 us      2.00 us      rwsem:R   fault+0x10\n"
            "         1       900 ns       900 ns       900 ns     spinlock   enqueue+0x10\n",
        )
        self.assertEqual(rows(self.table("-qvE1"))[2][1], "outer+0x10")
        self.assertEqual(self.values("--stack-skip", "4", "-Y", "spinlock")[0][-1], "entry+0x10")

    def test_by_thread_and_by_lock(self):
        self.assertEqual(
            self.values("-t", "-F", "wait_min"),
            [["900", "2500900", "10", "app"], ["1000", "4000", "11", ":11"]],
        )
        self.assertEqual(
            self.values("-l", "-F", "contended", "-k", "contended"),
            [["3", f"{self.big_lock:x}", "big_lock", "rwsem"], ["1", f"{HEAP:x}", "", "spinlock"]],
        )
        entry = self.json("lock", "contention", "-t", "--tid", "11")["entries"][0]
        self.assertEqual((entry["count"], entry["avg_wait_ns"]), (2, 2000))

    def test_filters(self):
        for options, callers in (
            ("-Y rwsem", "remap fault"),
            ("-Y rwsem:R,spinlock", "fault enqueue"),
            ("-L big_lock", "remap fault"),
            (f"-L {HEAP:#x}", "enqueue"),
            ("-L no_such_lock", ""),
            ("-S enq,faul", "fault enqueue"),
        ):
            shown = [row[-1].partition("+")[0] for row in self.values(*options.split())]
            self.assertEqual(shown, callers.split(), options)
        self.assert_fails(["lock", "contention", "-Y", "latch"], "'latch'", status=2)
        self.assert_fails(["lock", "contention", "-k", "size"], "'size'", status=2)

    def test_a_mutex_begins_twice_and_waits_nest(self):
        self.wait(5_000_000, None, HEAP + 64, MUTEX | SPIN, "down outer")
        self.wait(5_000_100, 5_000_150, HEAP + 72)
        self.wait(5_000_200, 5_000_700, HEAP + 64, MUTEX, "down outer")
        self.wait(None, 6_000_000, HEAP + 64)
        self.assertEqual(self.values("-Y", "mutex"), [["1", *["700"] * 3, "mutex", "outer+0x10"]])

    def test_idle_tasks_are_told_apart_by_cpu(self):
        self.wait(5_000_000, 5_000_300, HEAP + 64, tid=0, pid=0, cpu=0)
        self.wait(5_000_100, 5_000_500, HEAP + 64, tid=0, pid=0, cpu=1)
        self.assertEqual(self.values("-L", hex(HEAP + 64))[0][:3], ["2", "700", "400"])

    def test_a_lost_end_does_not_join_two_waits(self):
        self.wait(5_000_000, None, HEAP + 64)
        self.recording.lost(2, time=START + 6_000_000)
        self.wait(7_000_000, 7_000_100, HEAP + 64)
        self.assertEqual(self.values("-L", hex(HEAP + 64))[0][:4], ["2", "100", "100", "100"])
        self.assertEqual(self.json("lock", "contention")["unfinished"], 1)
