"""Plays small programs on as many CPUs as they have tasks, and records what a scheduler would."""

import heapq
from collections import defaultdict, namedtuple

from generator import Event
from schedules import MS, Schedule, ns

COMMAND = 10
Run = namedtuple("Run", "length function")
Sleep = namedtuple("Sleep", "length function")
Fork = namedtuple("Fork", "child")
Post = namedtuple("Post", "flag")
Await = namedtuple("Await", "flag")  # a tid is the flag that its exit posts
AwaitAny = namedtuple("AwaitAny", "")  # for one more child to have ended

DELAY = 0.25  # from each wake-up to running


class Job(Schedule):
    """
    `programs` has each task's steps, and the command's are under COMMAND. With `threads` they are
    one process. Times are milliseconds, and there is a sample in the middle of each.
    """

    def __init__(self, workspace, programs, names=(), threads=False, sampled=True):
        self.ticks = Event("cpu-clock", "callchain cpu", period=MS)
        others = [self.ticks] if sampled else []
        super().__init__(workspace, {}, cpus=len(programs), others=others)
        self.names = defaultdict(lambda: "job", names)
        self.threads, self.sampled = threads, sampled
        self.cpu_of = {tid: cpu for cpu, tid in enumerate(programs)}
        self.posted, self.waiting, self.blocked = set(), {}, set()
        self.parent, self.unreaped = {}, defaultdict(int)
        self.programs, self.due = programs, []
        self.launch()
        while self.due:
            now, _, tid, action = heapq.heappop(self.due)
            self.ms = now
            delay = next(action, None)
            if delay is not None:
                self.later(delay, tid, action)

    def later(self, delay, tid, action):
        self.turns += 1
        heapq.heappush(self.due, (self.ms + delay, self.turns, tid, action))

    def launch(self):
        self.ms = self.turns = 0
        self.task(COMMAND, "perf-exec", time=0)
        self.start(-1, COMMAND, cpu=self.cpu_of[COMMAND])
        self.tasks[COMMAND] = (COMMAND, self.names[COMMAND], 120)
        self.comm(COMMAND, self.names[COMMAND], exec=True, time=ns(0))
        self.load(COMMAND, self.program, time=ns(0))
        self.later(0, COMMAND, self.live(COMMAND))

    def note_command(self, pid, words, time):
        text = words.encode() + b"\0"
        fields = self.pack("IiiI5Q", 7, pid, pid, 0, 0, ns(time), 0, 0, 0)
        body = self.pack("i36x", -1) + b"tsknote1" + fields + bytes(8) + text
        self.tool_record(67, body + bytes(-len(text) % 8))

    def resume(self, tid, action):
        yield DELAY
        self.start(self.ms, tid, cpu=self.cpu_of[tid])
        yield from action

    def fork_task(self, tid, child):
        pid, at = self.tasks[tid][0], {"time": ns(self.ms), "cpu": self.cpu_of[tid]}
        own = pid if self.threads else child
        self.tasks[child] = (own, self.names[child], 120)
        self.parent[child] = tid
        self.fork(own, pid, tid=child, ptid=tid, **at)
        self.comm(own, self.names[child], tid=child, **at)
        self.wakes(self.ms, tid, child, point="wakeup_new", cpu=at["cpu"])
        self.later(0, child, self.resume(child, self.live(child)))

    def wake_waiters(self, waker, flag):
        for tid in [tid for tid, (wanted, _) in self.waiting.items() if wanted == flag]:
            self.wakes(self.ms, waker, tid, "futex_wake", cpu=self.cpu_of[waker])
            self.later(0, tid, self.resume(tid, self.waiting.pop(tid)[1]))

    def run(self, tid, step):
        for _ in range(step.length):
            yield 0.5
            if self.sampled:
                stack, cpu = self.stack(f"{step.function} main"), self.cpu_of[tid]
                at = {"tid": tid, "time": ns(self.ms), "cpu": cpu}
                self.sample(self.tasks[tid][0], stack, event=self.ticks, **at)
            yield 0.5

    def live(self, tid, first=0):
        cpu = self.cpu_of[tid]
        for place, step in list(enumerate(self.programs[tid]))[first:]:
            if isinstance(step, Run):
                yield from self.run(tid, step)
            elif isinstance(step, Sleep):
                self.leave(self.ms, tid, "S", 0, f"do_nanosleep {step.function} main", cpu=cpu)
                yield step.length
                self.timer(self.ms, 0, tid, cpu=cpu)
                yield from self.resume(tid, ())
            elif isinstance(step, Fork):
                self.fork_task(tid, step.child)
            elif isinstance(step, Post):
                self.posted.add(step.flag)
                self.wake_waiters(tid, step.flag)
            elif self.must_wait(tid, step):
                self.leave(self.ms, tid, "S", 0, "futex_wait await_job main", cpu=cpu)
                flag = step.flag if isinstance(step, Await) else ("any", tid)
                self.waiting[tid] = (flag, self.live(tid, place + 1))
                self.blocked.add((tid, place))
                return
        self.posted.add(tid)
        self.wake_waiters(tid, tid)
        self.unreaped[self.parent.get(tid)] += 1
        self.wake_waiters(tid, ("any", self.parent.get(tid)))
        self.leave(self.ms, tid, "X", 0, cpu=cpu)
        if tid == COMMAND:
            self.length = round(self.ms * MS)

    def must_wait(self, tid, step):
        if isinstance(step, Await):
            return step.flag not in self.posted
        self.unreaped[tid] -= 1
        return self.unreaped[tid] < 0


def phases():
    """The hottest function, `spin`, is off the path. It takes 91 ms."""
    return {
        COMMAND: [Run(20, "lookup"), Fork(11), Fork(12), Await(12), Await(11), Run(10, "update")],
        11: [Sleep(59.25, "ask"), Run(1, "ask")],
        12: [Run(40, "spin")],
    }
