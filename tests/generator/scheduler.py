"""Recordings like those of `perf sched record`."""

from .constants import Misc, Record
from .event import Event
from .recording import Recording
from .tracing import Tracepoint

STATES = {"R": 0, "R+": 0x100} | {letter: 1 << bit for bit, letter in enumerate("SDTtXZPI")}
USUAL_PRIORITY = 120
TASK_NOTES = "start end subject call cgroup throttle".split()

_LETTERS = ", ".join(f'{{ {1 << bit:#x}, "{name}" }}' for bit, name in enumerate("SDTtXZPI"))
_WAKEUP_FIELDS = ["char comm[16]", "pid_t pid", "int prio", "int target_cpu"]
_WAKEUP_FORMAT = (
    '"comm=%s pid=%d prio=%d target_cpu=%03d", REC->comm, REC->pid, REC->prio, REC->target_cpu'
)
_TRACEPOINTS = [
    Tracepoint(
        "sched:sched_switch",
        301,
        ["char prev_comm[16]", "pid_t prev_pid", "int prev_prio", "long prev_state"]
        + ["char next_comm[16]", "pid_t next_pid", "int next_prio"],
        '"prev_comm=%s prev_pid=%d prev_prio=%d prev_state=%s%s ==> next_comm=%s next_pid=%d '
        'next_prio=%d", REC->prev_comm, REC->prev_pid, REC->prev_prio, (REC->prev_state & 0xff) ? '
        f'__print_flags(REC->prev_state & 0xff, "|", {_LETTERS}) : "R", '
        'REC->prev_state & 0x100 ? "+" : "", REC->next_comm, REC->next_pid, REC->next_prio',
    ),
    Tracepoint("sched:sched_waking", 302, _WAKEUP_FIELDS, _WAKEUP_FORMAT),
    Tracepoint("sched:sched_wakeup", 303, _WAKEUP_FIELDS, _WAKEUP_FORMAT),
    Tracepoint("sched:sched_wakeup_new", 304, _WAKEUP_FIELDS, _WAKEUP_FORMAT),
    Tracepoint(
        "sched:sched_migrate_task",
        305,
        ["__data_loc char[] comm", "pid_t pid", "int prio", "int orig_cpu", "int dest_cpu"],
        '"comm=%s pid=%d prio=%d orig_cpu=%d dest_cpu=%d", __get_str(comm), REC->pid, REC->prio, '
        "REC->orig_cpu, REC->dest_cpu",
    ),
    Tracepoint(
        "sched:sched_stat_runtime",
        306,
        ["__data_loc char[] comm", "pid_t pid", "u64 runtime"],
        '"comm=%s pid=%d runtime=%Lu [ns]", __get_str(comm), REC->pid, REC->runtime',
    ),
    Tracepoint(
        "sched:sched_process_fork",
        307,
        ["__data_loc char[] parent_comm", "pid_t parent_pid"]
        + ["__data_loc char[] child_comm", "pid_t child_pid"],
        '"comm=%s pid=%d child_comm=%s child_pid=%d", __get_str(parent_comm), REC->parent_pid, '
        "__get_str(child_comm), REC->child_pid",
    ),
    Tracepoint(
        "sched:sched_process_exit",
        308,
        ["char comm[16]", "pid_t pid", "int prio"],
        '"comm=%s pid=%d prio=%d", REC->comm, REC->pid, REC->prio',
    ),
]
SCHED_TRACEPOINTS = {point.short_name.removeprefix("sched_"): point for point in _TRACEPOINTS}


class SchedRecording(Recording):
    """
    Tasks are tids, 0 being idle; task() names them. `points` chooses from SCHED_TRACEPOINTS, and
    `overrides` replaces entries of it; `others` are further events. Other keywords of the methods
    go to sample(), and `raw` overrides single fields.
    """

    def __init__(
        self,
        points="switch waking wakeup_new migrate_task stat_runtime process_fork",
        *,
        more="callchain",
        flags="",
        overrides=(),
        others=(),
        **options,
    ):
        known = SCHED_TRACEPOINTS | dict(overrides)
        self.points = {
            name: Event(known[name], more, flags=flags, period=1) for name in points.split()
        }
        self.tasks = {0: (0, "swapper", USUAL_PRIORITY)}
        super().__init__(*self.points.values(), *others, **options)

    def task(self, tid, name, *binaries, pid=None, priority=USUAL_PRIORITY, **at):
        pid = tid if pid is None else pid
        self.tasks[tid] = (pid, name, priority)
        self.comm(pid, name, tid=tid, **at)
        for binary in binaries:
            self.load(pid, binary, **at)

    def _describe(self, tid, cpu, prefix=""):
        _, name, priority = self.tasks[tid]
        name = name if tid else f"{name}/{cpu}"
        return {prefix + "comm": name, prefix + "pid": tid, prefix + "prio": priority}

    def trace(self, point, current, fields, stack=None, *, raw=(), **at):
        """One hit of a tracepoint while task `current` runs."""
        at.setdefault("tid", current)
        pid = at.pop("pid", self.tasks[current][0])
        self.sample(pid, stack, event=self.points[point], raw=fields | dict(raw), **at)

    def switch(self, previous, next, state="S", stack=None, *, cpu=0, **at):
        fields = self._describe(previous, cpu, "prev_") | self._describe(next, cpu, "next_")
        fields["prev_state"] = STATES.get(state, state)
        self.trace("switch", previous, fields, stack, cpu=cpu, **at)

    def wake(self, waker, woken, stack=None, *, point="waking", target_cpu=0, **at):
        fields = self._describe(woken, target_cpu) | {"target_cpu": target_cpu}
        self.trace(point, waker, fields, stack, **at)

    def migrate(self, current, moved, from_cpu, to_cpu, stack=None, **at):
        fields = self._describe(moved, from_cpu) | {"orig_cpu": from_cpu, "dest_cpu": to_cpu}
        self.trace("migrate_task", current, fields, stack, **at)

    def note(self, kind, tid=0, *, cgroup=0, since=0, time=0, throttled=0, quota=(0, 0), texts=()):
        """A note on tasks, as the recorder writes it. `quota` is the quota and its period."""
        magic = int.from_bytes(b"tsknote1", "little")
        body = self.pack("i", -1) + bytes(36)
        body += self.pack("QIiiI", magic, TASK_NOTES.index(kind) + 1, tid, tid, cgroup)
        body += self.pack("5Q", since, time, throttled, *quota)
        for text in (*texts, "", "")[:2]:
            body += text.encode() + bytes(8 - len(text.encode()) % 8)
        self.tool_record(Record.BUILD_ID, body, Misc.BUILD_ID_SIZE)
