"""An event's attribute, and the samples and trailers that it lays out."""

from collections import namedtuple

from .constants import ATTR_FLAG_BITS, BRANCH_TYPE_BITS, READ_FORMAT_BITS, SAMPLE_BITS, mask

Branch = namedtuple(
    "Branch",
    "source target mispredicted predicted in_tx abort cycles type counters",
    defaults=(False, True, False, False, 0, 0, 0),
)
Branch.__doc__ = "One last-branch record. `predicted` gives way to `mispredicted`."

Read = namedtuple("Read", "event value lost", defaults=(0,))
Read.__doc__ = "A counter's running total, as a sample reads it."

KNOWN_EVENTS = {
    "cycles": (0, 0),
    "instructions": (0, 1),
    "cache-references": (0, 2),
    "cache-misses": (0, 3),
    "branches": (0, 4),
    "branch-misses": (0, 5),
    "cpu-clock": (1, 0),
    "task-clock": (1, 1),
    "page-faults": (1, 2),
    "context-switches": (1, 3),
    "dummy": (1, 9),
    "cpu/mem-loads,ldlat=30/P": (4, 0x1CD),
    "cpu/mem-stores/P": (4, 0x82D0),
}
TYPE_TRACEPOINT, TYPE_RAW = 2, 4

SAMPLE_ORDER = (
    "identifier ip tid time addr id stream_id cpu period read callchain raw branch_stack regs_user "
    "stack_user weight weight_struct data_src transaction regs_intr phys_addr user_data_id cgroup "
    "data_page_size code_page_size aux"
).split()
TRAILER_ORDER = "tid time id stream_id cpu identifier".split()
REGS_ABI_64 = 2


class Event:
    """
    `fields`, `flags`, `read_format` and `branch_type` are space-separated names from constants.py.
    `more` adds to the usual fields, and `flags` to the usual flags, less `without`. `name` may be
    a Tracepoint.
    """

    def __init__(
        self,
        name="cycles",
        more="",
        *,
        fields="ip tid time cpu period",
        flags="",
        without="",
        type=None,
        config=None,
        period=1000,
        read_format="id",
        branch_type="",
        regs_user=0,
        stack_user=0,
        regs_intr=0,
        clockid=0,
        ids=None,
    ):
        self.tracepoint = None if isinstance(name, (str, bytes)) else name
        self.name = name.name if self.tracepoint else name
        usual = (TYPE_TRACEPOINT, name.id) if self.tracepoint else KNOWN_EVENTS.get(name)
        self.type, self.config = usual or (TYPE_RAW, 0x1234)
        self.type = self.type if type is None else type
        self.config = self.config if config is None else config
        self.fields = set(f"{fields} {more} {'raw' if self.tracepoint else ''}".split())
        self.flags = set(f"mmap comm task sample_id_all mmap2 comm_exec {flags}".split())
        self.flags -= set(without.split())
        if "user_data" in self.flags:
            self.fields.add("user_data_id")
        self.period = period
        self.read_format = read_format.split()
        self.branch_type = branch_type or ("any" if "branch_stack" in self.fields else "")
        self.regs_user, self.stack_user, self.regs_intr = regs_user, stack_user, regs_intr
        self.clockid = clockid
        self.ids = ids

    @property
    def id(self):
        return self.ids[0] if self.ids else 0

    def attr(self, pack, size):
        bits = {ATTR_FLAG_BITS[name] for name in self.flags}
        precise = (15 in bits) | (16 in bits) << 1
        flags = [(bit, 1, 1) for bit in bits - {15, 16}] + [(15, 2, precise)]
        whole = pack(
            "IIQQQQQIIQQQQIiQ",
            self.type,
            size,
            self.config,
            self.period,
            mask(SAMPLE_BITS, " ".join(self.fields)),
            mask(READ_FORMAT_BITS, " ".join(self.read_format)),
            pack.bit_fields(flags),
            *(0, 0, 0, 0),
            mask(BRANCH_TYPE_BITS, self.branch_type),
            self.regs_user,
            self.stack_user,
            self.clockid,
            self.regs_intr,
        )
        return whole.ljust(size, b"\0")[:size]


class Layout:
    """Encodes some of an event's fields, in the given order, from a dictionary of values."""

    def __init__(self, event, pack, order, fields=None):
        self.event, self.pack = event, pack
        fields = event.fields if fields is None else fields
        self.encoders = [self._encoder(name) for name in order if name in fields]

    def __call__(self, values):
        return b"".join([encode(values) for encode in self.encoders])

    def _encoder(self, name):
        special = getattr(self, "_" + name, None)
        usual = {"period": self.event.period, "stream_id": self.event.id}.get(name, 0)
        u64 = self.pack.u64
        return special or (lambda values: u64(values.get(name, usual)))

    def _id(self, values):
        return self.pack.u64(values.get("id", self.event.id))

    _identifier = _id

    def _tid(self, values):
        return self.pack("ii", values["pid"], values["tid"])

    def _cpu(self, values):
        return self.pack("II", values["cpu"], 0)

    def _read(self, values):
        present = self.event.read_format
        times = [values.get(name, 0) for name in ("enabled", "running") if name in present]
        counters = [
            [read.value] + [read.event.id] * ("id" in present) + [read.lost] * ("lost" in present)
            for read in values["read"]
        ]
        if "group" in present:
            return self.pack.words([len(counters)] + times + sum(counters, []))
        return self.pack.words(counters[0][:1] + times + counters[0][1:])

    def _callchain(self, values):
        return self.pack.counted_words(values.get("callchain", ()))

    def _raw(self, values):
        raw = values.get("raw", b"")
        if isinstance(raw, dict):
            raw = self.event.tracepoint.encode(self.pack, {"common_pid": values["tid"]} | raw)
        raw += bytes(-(4 + len(raw)) % 8)
        return self.pack.u32(len(raw)) + raw

    def _branch_stack(self, values):
        branches = [Branch(*branch) for branch in values.get("branch_stack", ())]
        options = self.event.branch_type.split()
        words = [len(branches)] + [values.get("hw_index", 0)] * ("hw_index" in options)
        for branch in branches:
            words += [branch.source, branch.target, self._branch_flags(branch)]
        if "counters" in options:
            words += [branch.counters for branch in branches]
        return self.pack.words(words)

    def _branch_flags(self, branch):
        return self.pack.bit_fields(
            [
                (0, 1, branch.mispredicted),
                (1, 1, branch.predicted and not branch.mispredicted),
                (2, 1, branch.in_tx),
                (3, 1, branch.abort),
                (4, 16, branch.cycles),
                (20, 4, branch.type),
            ]
        )

    def _registers(self, registers, sampled, abi):
        if registers is None:
            return self.pack.u64(0)
        numbers = [number for number in range(64) if sampled >> number & 1]
        return self.pack.words([abi] + [registers.get(number, 0) for number in numbers])

    def _regs_user(self, values):
        abi = values.get("abi", REGS_ABI_64)
        return self._registers(values.get("regs_user"), self.event.regs_user, abi)

    def _regs_intr(self, values):
        abi = values.get("abi", REGS_ABI_64)
        return self._registers(values.get("regs_intr"), self.event.regs_intr, abi)

    def _stack_user(self, values):
        stack, size = values.get("stack_user"), self.event.stack_user
        if stack is None:
            return self.pack.u64(0)
        stack = stack[:size]
        return self.pack.u64(size) + stack.ljust(size, b"\0") + self.pack.u64(len(stack))

    def _weight_struct(self, values):
        weight = values.get("weight", 0) | values.get("instruction_latency", 0) << 32
        return self.pack.u64(weight | values.get("retire_latency", 0) << 48)

    def _aux(self, values):
        aux = values.get("aux", b"")
        return self.pack.u64(len(aux)) + aux
