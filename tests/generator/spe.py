"""Recordings of Arm's Statistical Profiling Extension, whose samples lie in a trace."""

import struct

from .constants import KERNEL_SPACE, Feature, Record
from .event import Event
from .recording import Recording

N1, V2, AMPERE_ONE, HIP12, UNLISTED = 0x410FD0C0, 0x410FD4F0, 0xC00FAC40, 0x480FD060, 0x410FD8E0
PMU_TYPE, KIND_SPE, CPU_BLOCK = 8, 4, 0x1010101010101010
HEAP = 0xFFFF80000000

# An operation is its class and its payload.
OTHER, VECTOR, LOAD, STORE, ATOMIC_LOAD = (0, 0), (0, 8), (1, 0), (1, 1), (1, 0x16)
JUMP, CONDITIONAL = (2, 0), (2, 1)

EVENT_BITS = dict(retired=1, l1=2, l1_miss=3, tlb=4, tlb_miss=5, not_taken=6, mispredicted=7)
EVENT_BITS.update(llc=8, llc_miss=9, remote=10, l2=19, l2_miss=20, modified=21, fetched=22)
EVENT_BITS.update(snooped=23)


def event_bits(names):
    return sum(1 << EVENT_BITS[name] for name in names.split())


def packet(header, value):
    """The header's bits 5 and 4 give the size. An absent value gives no packet."""
    if value is None:
        return b""
    return bytes([header]) + value.to_bytes(1 << (header >> 4 & 3), "little")


def _code(address):
    """Non-secure, at exception level 0 or 2."""
    if address is None:
        return None
    return address & (1 << 56) - 1 | (0xC0 if address >= KERNEL_SPACE else 0x80) << 56


def operation(
    ip,
    kind=LOAD,
    *,
    time=None,
    tid=None,
    events="retired l1 tlb",
    latency=None,
    addr=None,
    phys=None,
    source=None,
    target=None,
    previous=None,
    more=b"",
):
    """One record. `events` is names or bits, and `time` is in ticks. `more` is other packets."""
    bits = event_bits(events) if isinstance(events, str) else events
    return b"".join(
        [
            packet(0xB0, _code(ip)),
            packet(0x65, tid),
            packet(0x48 | kind[0], kind[1]),
            packet(0x62 if bits >> 16 else 0x52, bits),
            packet(0x98, latency),
            packet(0xB1, _code(target)),
            packet(0xB2, addr),
            packet(0xB3, phys and phys | 1 << 63),
            packet(0xB4, _code(previous)),
            packet(0x43, source),
            more,
            packet(0x71, time) or b"\1",
        ]
    )


def random_operation(chance, code, **fixed):
    """Any kind of operation, with any events and data source, at one of the addresses `code`."""
    kind = chance.choice([LOAD, LOAD, LOAD, STORE, STORE, OTHER, VECTOR, JUMP, CONDITIONAL])
    bits = sum(1 << bit for bit in EVENT_BITS.values() if chance.random() < 0.3)
    values = dict(events=bits, latency=chance.randrange(1, 4096))
    if kind in (LOAD, STORE):
        offset = chance.randrange(1 << 16)
        values.update(addr=HEAP + offset, phys=0x80000000 + offset, source=chance.randrange(20))
    elif kind in (JUMP, CONDITIONAL):
        values.update(target=chance.choice(code) & ~3)
    return operation(chance.choice(code) & ~3, kind, **values | fixed)


class SpeRecording(Recording):
    """
    `midrs` has each CPU's MIDR. `clock` is the fields of TIME_CONV, or None for no such record; by
    default a tick is a nanosecond. `per_thread` leaves out times and CPUs, as perf's option does.
    """

    def __init__(
        self,
        *others,
        midrs=(N1,) * 4,
        version=2,
        event_filter=0,
        clock=(0, 1, 0),
        per_thread=False,
        **options,
    ):
        fields = "ip tid identifier" + ("" if per_thread else " time cpu")
        side_band = "mmap comm task mmap2 comm_exec"
        spe = Event(
            "arm_spe_0//",
            "data_src phys_addr",
            fields=fields,
            type=PMU_TYPE,
            config=3,
            without=side_band,
        )
        dummy = Event("dummy", fields=fields, flags="context_switch mmap_data")
        super().__init__(spe, dummy, *others, arch="aarch64", cpus=len(midrs), **options)
        self.features[Feature.CPUID] = self.pack.string(f"{midrs[0]:#018x}")
        self.positions, self.chunk_numbers = {}, []
        if clock:
            layout = "3Q" if len(clock) == 3 else "5QBB6x"
            self.tool_record(Record.TIME_CONV, self.pack(layout, *clock))
        words = [PMU_TYPE, not per_thread]
        if version != 1:
            words = [version, 4, PMU_TYPE, len(midrs)]
            for cpu, midr in enumerate(midrs):
                words += [CPU_BLOCK, cpu, 4, midr, PMU_TYPE, 256, event_filter]
        description = self.pack("II", KIND_SPE, 0) + self.pack.words(words)
        self.tool_record(Record.AUXTRACE_INFO, description)

    def chunk(self, *pieces, cpu=0, tid=-1, gap=0, pad=True):
        """More of a CPU's trace, or with `cpu=-1` of a thread's, after `gap` lost bytes."""
        data = b"".join(pieces)
        data += bytes(-len(data) % 8 * pad)
        key = (cpu, tid if cpu < 0 else 0)
        position = self.positions.get(key, 0) + gap
        self.positions[key] = position + len(data)
        number = cpu if cpu >= 0 else list(self.positions).index(key)
        body = self.pack("QQQIiiI", len(data), position, 0, number, tid, cpu, 0)
        self.chunk_numbers.append(len(self.records))
        self.tool_record(Record.AUXTRACE, body, following=data)

    def aux(self, flags, **at):
        self.kernel_record(Record.AUX, self.pack("3Q", 0, 0, flags), **at)

    def to_bytes(self, form="file", **options):
        """A plain file gets the index of its chunks, without which perf refuses some fields."""
        if (
            form != "file"
            or options.get("zstd")
            or options.get("attr_size")
            or Feature.AUXTRACE in self.features
        ):
            return super().to_bytes(form, **options)
        header = Recording(*self.events, big_endian=self.pack.big_endian).to_bytes()
        offsets = list(struct.unpack_from(self.pack.order + "Q", header, 40))
        for record in self.records:
            offsets.append(offsets[-1] + len(record))
        places = [word for number in self.chunk_numbers for word in (offsets[number], 48)]
        self.features[Feature.AUXTRACE] = self.pack.words([len(self.chunk_numbers), *places])
        try:
            return super().to_bytes(**options)
        finally:
            del self.features[Feature.AUXTRACE]
