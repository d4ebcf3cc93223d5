"""What the tests of the scheduler commands share: a way to write schedules, and to read rows."""

import re
from collections import namedtuple

from generator import SchedRecording
from generator.recording import START_TIME
from harness import CommandTest

MS = 1_000_000
HARDIRQ, SOFTIRQ = {"common_flags": 0x08}, {"common_flags": 0x10}
KERNEL_FUNCTIONS = """
    __schedule schedule preempt_schedule futex_wait futex_wake do_nanosleep pipe_read pipe_write
    io_schedule worker_thread try_to_wake_up hrtimer_wakeup asm_common_interrupt bio_endio
    net_rx_action __dev_queue_xmit keyboard_irq do_syscall_64
    ep_poll sock_def_readable __x64_sys_read
"""
PROGRAM_FUNCTIONS = """
    main lookup update ask serve spin recurse await_job pthread_mutex_lock pthread_cond_wait
    pthread_mutex_unlock pthread_rwlock_wrlock checksum runtime.futex _PyEval_EvalFrameDefault
    shutdown_pool
"""

Row = namedtuple("Row", "time cpu task wait delay run rest")
ROW = re.compile(r" *([\d.]+) \[(\d+)\]  (.*?) +([\d.]+|\?) +([\d.]+|\?) +([\d.]+|\?) (.*)")


def ns(milliseconds):
    """The time stamp that lies this far into a schedule."""
    return START_TIME + 1000 * MS + round(milliseconds * MS)


def timehist_rows(text):
    matches = filter(None, map(ROW.fullmatch, text.splitlines()))
    return [Row(*match.groups()[:-1], match[7].strip()) for match in matches]


class Schedule(SchedRecording):
    """Times are milliseconds, and a stack is its functions' names, innermost first."""

    def __init__(self, workspace, tasks, *points, cpus=2, **options):
        super().__init__(*points, cpus=cpus, **options)
        self.kernel = workspace.kernel(KERNEL_FUNCTIONS)
        self.program = workspace.binary("app", PROGRAM_FUNCTIONS)
        self.load_kernel(self.kernel)
        for tid, name in tasks.items():
            self.task(tid, name, self.program)

    def stack(self, names):
        in_kernel = KERNEL_FUNCTIONS.split()
        return [
            self.kernel[name] if name in in_kernel else self.program.stack(name)[0]
            for name in names.split()
        ]

    def leave(self, time, previous, state, next, where="", **at):
        stack = self.stack(f"__schedule schedule {where}")
        self.switch(previous, next, state, stack, time=ns(time), **at)

    def start(self, time, task, **at):
        self.leave(time, 0, "R", task, **at)

    def wakes(self, time, waker, woken, where="", **at):
        at.setdefault("target_cpu", at.get("cpu", 0))
        self.wake(waker, woken, self.stack(f"try_to_wake_up {where}"), time=ns(time), **at)

    def timer(self, time, interrupted, woken, **at):
        where = "hrtimer_wakeup asm_common_interrupt"
        self.wakes(time, interrupted, woken, where, raw=HARDIRQ, **at)

    def charge(self, time, task, runtime, **at):
        fields = {"comm": self.tasks[task][1], "pid": task, "runtime": round(runtime * MS)}
        self.trace("stat_runtime", task, fields, time=ns(time), **at)


class SchedTest(CommandTest):
    def schedule(self, tasks, *points, **options):
        self.recording = Schedule(self, tasks, *points, **options)
        return self.recording

    def sched(self, command, *arguments, **options):
        self.save(self.recording)
        return self.perfscope("sched", command, "--kallsyms", "kallsyms", *arguments, **options)

    def text(self, *arguments):
        return self.sched(*arguments).stdout

    def data(self, command, *arguments):
        self.save(self.recording)
        return self.json("sched", command, "--kallsyms", "kallsyms", *arguments)

    def rows(self, *arguments):
        return timehist_rows(self.text("timehist", *arguments))

    def times(self, *arguments):
        """(task, wait, delay, run) for each row that is not idle's."""
        return [row[2:6] for row in self.rows(*arguments) if row.task != "<idle>"]
