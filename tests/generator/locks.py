"""Recordings like those of `perfscope lock record`."""

from .event import Event
from .recording import Recording
from .tracing import Tracepoint

WAIT, WAKE, LOCK_PI, WAIT_BITSET = 128, 129, 134, 137
SPIN, READ, WRITE, MUTEX = 1, 2, 4, 32
_ADDRESS = '"%p", REC->lock_addr'
LOCK_TRACEPOINTS = {
    "begin": Tracepoint(
        "lock:contention_begin", 401, ["void * lock_addr", "unsigned int flags"], _ADDRESS
    ),
    "end": Tracepoint("lock:contention_end", 402, ["void * lock_addr", "int ret"], _ADDRESS),
    "release": Tracepoint("lock:contended_release", 403, ["void * lock_addr"], _ADDRESS),
    "futex": Tracepoint(
        "syscalls:sys_enter_futex",
        404,
        ["int __syscall_nr", "void * uaddr", "u64 op", "u64 val"],
        '"uaddr: 0x%08lx", REC->uaddr',
    ),
    "return": Tracepoint(
        "syscalls:sys_exit_futex", 405, ["int __syscall_nr", "long ret"], '"0x%lx", REC->ret'
    ),
}


class LockRecording(Recording):
    """Threads are of the process `pid` unless a method is told otherwise."""

    def __init__(self, points="begin end release futex return", *, pid=10, holders=True, **options):
        self.pid = pid
        self.points = {
            name: Event(LOCK_TRACEPOINTS[name], "callchain cpu", period=1)
            for name in points.split()
        }
        if holders:
            self.points["timer"] = Event("cpu-clock", "callchain cpu")
            self.points["switch"] = Event(
                "context-switches", "callchain cpu", flags="context_switch", period=1
            )
        super().__init__(*self.points.values(), **options)

    def hit(self, point, tid, time, stack=None, *, pid=None, cpu=0, period=1, **raw):
        event, pid = self.points[point], self.pid if pid is None else pid
        values = {"raw": raw} if raw else {}
        self.sample(pid, stack, tid=tid, time=time, cpu=cpu, event=event, period=period, **values)

    def wait(self, tid, time, address, stack, *, op=WAIT, value=2, **at):
        self.hit("futex", tid, time, stack, uaddr=address, op=op, val=value, **at)

    def back(self, tid, time, result=0, **at):
        self.hit("return", tid, time, ret=result, **at)

    def wake(self, tid, time, address, stack, **at):
        self.hit("futex", tid, time, stack, uaddr=address, op=WAKE, val=1, **at)
        self.back(tid, time, 1, **at)

    def away(self, tid, start, end, stack, preempted=False):
        self.hit("switch", tid, start, stack)
        self.context_switch(self.pid, tid=tid, out=True, preempted=preempted, time=start)
        self.context_switch(self.pid, tid=tid, out=False, time=end)
