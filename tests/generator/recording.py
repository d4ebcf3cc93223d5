"""A recording under construction: its events, its features and its records in file order."""

from pathlib import Path

from . import container, features
from .constants import CONTEXT_DEFERRED, CONTEXT_KERNEL, CONTEXT_USER, FIRST_CONTEXT, KERNEL_SPACE
from .constants import SAMPLE_BITS, Misc, Mode, Record, mask
from .event import SAMPLE_ORDER, TRAILER_ORDER, Event, Layout
from .packer import Packer, terminated

START_TIME = 1_000_000_000
TICK = 1000
PAYLOAD = 30004
PROT_READ_WRITE, PROT_READ_EXEC = 3, 5
MAP_SHARED, MAP_PRIVATE = 1, 2


def with_contexts(stack):
    """A callchain for addresses given innermost first: a marker before each mode's frames."""
    chain, context = [], None
    for address in stack:
        wanted = CONTEXT_KERNEL if address >= KERNEL_SPACE else CONTEXT_USER
        if wanted != context:
            chain.append(context := wanted)
        chain.append(address)
    return chain


class Recording:
    """
    Each method appends one record. All take `time` (in ns; by default a microsecond after the
    latest so far), `cpu` (0) and `event` (the first); `tid` defaults to `pid`.

    `features` maps a Feature to its bytes, or to None to leave it out, and overrides the usual
    ones. `groups` lists (name, leader, member count), and `nodes` each NUMA node's CPUs.
    """

    def __init__(
        self, *events, big_endian=False, arch="x86_64", release="6.1.0-generated", cpus=4, nodes=()
    ):
        self.pack = Packer(big_endian)
        self.events = list(events) or [Event()]
        self.arch, self.release, self.cpus = arch, release, cpus
        self.nodes = list(nodes) or [range(cpus)]
        self.features, self.groups, self.build_ids = {}, [], []
        self.records, self.record_cpus = [], []
        self.now = START_TIME
        self.sample_count = 0
        self._assign_ids()
        self._samples = {event: Layout(event, self.pack, SAMPLE_ORDER) for event in self.events}
        self._trailers = {event: Layout(event, self.pack, TRAILER_ORDER) for event in self.events}

    def _assign_ids(self):
        identified = all(event.fields & {"id", "identifier"} for event in self.events)
        for index, event in enumerate(self.events):
            if event.ids is None:
                event.ids = [100 + index]
            if len(self.events) > 1 and not identified:
                event.fields.add("identifier")

    def _stamp(self, values, pid, tid, time, cpu):
        time = self.now + TICK if time is None else time
        self.now = max(self.now, time)
        values.update(pid=pid, tid=pid if tid is None else tid, time=time, cpu=cpu)
        return values

    def append(self, data, cpu=None):
        """Any bytes at all. Those without a CPU stay uncompressed, and in a directory's `data`."""
        self.records.append(data)
        self.record_cpus.append(cpu)

    def tool_record(self, kind, body=b"", misc=0, following=b""):
        """A record of the recorder's own, without a trailer. `following` lies outside its size."""
        self.append(self.pack.record(kind, body, misc) + following)

    def kernel_record(self, kind, body, misc=0, *, pid=0, tid=None, time=None, cpu=0, event=None):
        event = event or self.events[0]
        values = self._stamp({}, pid, tid, time, cpu)
        trailer = self._trailers[event](values) if "sample_id_all" in event.flags else b""
        self.append(self.pack.record(kind, body + trailer, misc), cpu if values["time"] else None)

    def sample(
        self,
        pid,
        stack=None,
        *,
        tid=None,
        time=None,
        cpu=0,
        event=None,
        mode=None,
        misc=0,
        cookie=None,
        **values,
    ):
        """
        `stack` is one address, or several, innermost first; it gives `ip`, `mode` and `callchain`
        unless they are given. `cookie` makes the sample await user data, in the event's form.

        Other values are named after the fields: `period`, `addr`, `data_src`, `weight`,
        `read` (a list of Read), `raw` (bytes, or a tracepoint's values by name), `branch_stack`
        (a list of Branch, newest first), `regs_user` ({number: value}, with `abi`), `stack_user`
        (bytes) and so on. Those left out are zero.
        """
        event = event or self.events[0]
        stack = [stack] if isinstance(stack, int) else stack or ()
        if "callchain" in values:
            stack = stack or [ip for ip in values["callchain"] if ip < FIRST_CONTEXT]
        elif "callchain" in event.fields:
            values["callchain"] = with_contexts(stack)
        ip = values.setdefault("ip", stack[0] if stack else 0)
        if cookie is not None and "user_data" in event.flags:
            values["user_data_id"] = cookie
            misc |= Misc.USER_DATA
        elif cookie is not None:
            values["callchain"] = [*values["callchain"], CONTEXT_DEFERRED, cookie]
        if mode is None:
            mode = Mode.KERNEL if ip >= KERNEL_SPACE else Mode.USER
        body = self._samples[event](self._stamp(values, pid, tid, time, cpu))
        self.append(self.pack.record(Record.SAMPLE, body, misc | mode), cpu)
        self.sample_count += 1

    def user_data(self, pid, cookie, stack, *, fields="callchain user_data_id", values=(), **at):
        """
        The user frames for samples with this cookie: a 2018 USER_DATA record, holding `fields`, if
        the event has the flag `user_data`, and otherwise a deferred callchain.
        """
        event = at.get("event") or self.events[0]
        if "user_data" in event.flags:
            layout = Layout(event, self.pack, SAMPLE_ORDER, fields.split())
            values = {"callchain": [CONTEXT_USER, *stack], "user_data_id": cookie, **dict(values)}
            kind, body = Record.USER_DATA, self.pack.u64(mask(SAMPLE_BITS, fields)) + layout(values)
        else:
            kind = Record.CALLCHAIN_DEFERRED
            body = self.pack.u64(cookie) + self.pack.counted_words(stack)
        self.kernel_record(kind, body, Mode.USER, pid=pid, **at)

    def comm(self, pid, name, *, tid=None, exec=False, **at):
        body = self.pack("ii", pid, pid if tid is None else tid) + terminated(name)
        self.kernel_record(Record.COMM, body, Misc.COMM_EXEC * exec, pid=pid, tid=tid, **at)

    def _task(self, kind, pid, tid, ppid, ptid, misc, at):
        time = at["time"] = self.now + TICK if at.get("time") is None else at["time"]
        tid, ptid = pid if tid is None else tid, ppid if ptid is None else ptid
        body = self.pack("iiiiQ", pid, ppid, tid, ptid, time)
        current = (ppid, ptid) if kind == Record.FORK else (pid, tid)
        self.kernel_record(kind, body, misc, pid=current[0], tid=current[1], **at)

    def fork(self, pid, ppid, *, tid=None, ptid=None, misc=0, **at):
        """A new process, or with `pid == ppid` and a `tid`, a new thread."""
        self._task(Record.FORK, pid, tid, ppid, ptid, misc, at)

    def exit(self, pid, *, tid=None, ppid=1, **at):
        self._task(Record.EXIT, pid, tid, ppid, None, 0, at)

    def mmap(
        self,
        pid,
        start,
        size,
        path,
        *,
        pgoff=0,
        tid=None,
        data=False,
        shared=False,
        inode=(0, 0, 0, 0),
        build_id=None,
        version=2,
        mode=None,
        **at,
    ):
        """`inode` is (major, minor, number, generation). A pid of -1 maps into the kernel."""
        misc = (Mode.KERNEL if pid == -1 else Mode.USER) if mode is None else mode
        misc |= Misc.MMAP_DATA * data
        body = self.pack("iiQQQ", pid, pid if tid is None else tid, start, size, pgoff)
        if version == 2:
            if build_id:
                misc |= Misc.MMAP_BUILD_ID
                body += self.pack("B3x20s", len(build_id), build_id)
            else:
                body += self.pack("IIQQ", *inode)
            protection = PROT_READ_WRITE if data else PROT_READ_EXEC
            body += self.pack("II", protection, MAP_SHARED if shared else MAP_PRIVATE)
        kind = Record.MMAP2 if version == 2 else Record.MMAP
        path = terminated(path if isinstance(path, bytes) else str(path))
        self.kernel_record(kind, body + path, misc, pid=pid, tid=tid, **at)

    def build_id(self, path, build_id, mode=Mode.USER):
        """An entry of the build-id feature."""
        if (str(path), build_id, mode) not in self.build_ids:
            self.build_ids.append((str(path), build_id, mode))

    def load(self, pid, binary, **at):
        """Maps a Binary, and records its build id."""
        self.mmap(pid, binary.start, binary.size, binary.path, pgoff=binary.pgoff, **at)
        if binary.build_id:
            self.build_id(binary.path, binary.build_id)

    def process(self, pid, name, *binaries, **at):
        """An exec: the new name, then the maps."""
        self.comm(pid, name, exec=True, **at)
        for binary in binaries:
            self.load(pid, binary, **at)

    def load_kernel(self, kernel):
        name = "[kernel.kallsyms]_text"
        self.mmap(-1, kernel.start, kernel.size, name, pgoff=kernel.start, version=1, time=0)
        for module, (start, size) in kernel.modules.items():
            self.mmap(-1, start, size, f"[{module}]", version=1, time=0)

    def ksymbol(self, address, size, name, *, remove=False, **at):
        body = self.pack("QIHH", address, size, 1, remove) + terminated(name)
        self.kernel_record(Record.KSYMBOL, body, **at)

    def lost(self, count, **at):
        event = at.get("event") or self.events[0]
        self.kernel_record(Record.LOST, self.pack("QQ", event.id, count), **at)

    def lost_samples(self, count, **at):
        self.kernel_record(Record.LOST_SAMPLES, self.pack.u64(count), **at)

    def throttle(self, *, on=True, **at):
        event = at.get("event") or self.events[0]
        time = at.setdefault("time", self.now + TICK)
        kind = Record.THROTTLE if on else Record.UNTHROTTLE
        self.kernel_record(kind, self.pack("QQQ", time, event.id, event.id), **at)

    def context_switch(self, pid, *, out, preempted=False, other=None, **at):
        """With `other`, the (pid, tid) switched to or from, this is the CPU-wide record."""
        kind = Record.SWITCH_CPU_WIDE if other else Record.SWITCH
        misc = Misc.SWITCH_OUT * out | Misc.SWITCH_PREEMPT * preempted
        self.kernel_record(kind, self.pack("ii", *other) if other else b"", misc, pid=pid, **at)

    def round(self):
        self.tool_record(Record.FINISHED_ROUND)

    def to_bytes(self, form="file", *, zstd=0, attr_size=None, payload=PAYLOAD, **options):
        """
        `form` is "file" or "pipe". `zstd` is 1 or 2 for that kind of compressed record, holding
        up to `payload` bytes. A file also takes `version=1`, `bitmap32=True` (a 32-bit recorder's)
        and `unfinished=True` (a killed recorder's).
        """
        attr_size = attr_size or self._usual_attr_size()
        data = container.joined(self.pack, zip(self.records, self.record_cpus), zstd, payload)
        sections = features.sections(self, attr_size, zstd)
        build = {"file": container.file_bytes, "pipe": container.pipe_bytes}[form]
        return build(self, data, sections, attr_size, **options)

    def write(self, path, form="file", *, zstd=0, attr_size=None, payload=PAYLOAD, **options):
        """As to_bytes(), but `form` may also be "directory". Returns the path."""
        path = Path(path)
        if form == "directory":
            attr_size = attr_size or self._usual_attr_size()
            sections = features.sections(self, attr_size, zstd, directory=True)
            container.write_directory(self, path, sections, attr_size, zstd, payload)
        else:
            options.update(zstd=zstd, attr_size=attr_size, payload=payload)
            path.write_bytes(self.to_bytes(form, **options))
        return path

    def _usual_attr_size(self):
        return 112 if any("user_data" in event.flags for event in self.events) else 128
