"""The feature sections that describe the recorded machine."""

from .constants import Feature, Misc, Record
from .packer import terminated
from .tracing import tracing_data

NODE_MEMORY = 1 << 32  # node N owns physical addresses from N times this
ZSTD_RING_SIZE = 1 << 20


def build_id_entry(pack, path, build_id, mode):
    body = pack("i20sB3x", -1, build_id, len(build_id)) + terminated(path, 64)
    return pack.record(Record.BUILD_ID, body, mode | Misc.BUILD_ID_SIZE)


def _event_descriptions(pack, events, attr_size):
    section = pack("II", len(events), attr_size)
    for event in events:
        section += event.attr(pack, attr_size) + pack.u32(len(event.ids))
        section += pack.string(event.name) + pack.words(event.ids)
    return section


def _groups(pack, recording):
    return pack.u32(len(recording.groups)) + b"".join(
        pack.string(name) + pack("II", recording.events.index(leader), members)
        for name, leader, members in recording.groups
    )


def _numa_topology(pack, nodes):
    kilobytes = NODE_MEMORY // 1024
    return pack.u32(len(nodes)) + b"".join(
        pack("IQQ", node, kilobytes, kilobytes // 2) + pack.string(",".join(map(str, cpus)))
        for node, cpus in enumerate(nodes)
    )


def _memory_topology(pack, count):
    owners = [pack("4Q", node, count, count, 1 << node) for node in range(count)]
    return pack("3Q", 1, NODE_MEMORY, count) + b"".join(owners)


def sections(recording, attr_size, zstd, directory=False):
    """{feature number: bytes}, in order."""
    pack, events = recording.pack, recording.events
    found = {
        Feature.HOSTNAME: pack.string("generated"),
        Feature.OSRELEASE: pack.string(recording.release),
        Feature.VERSION: pack.string("generated"),
        Feature.ARCH: pack.string(recording.arch),
        Feature.NRCPUS: pack("II", recording.cpus, recording.cpus),
        Feature.CPUDESC: pack.string("Generated, not recorded"),
        Feature.TOTAL_MEM: pack.u64(len(recording.nodes) * NODE_MEMORY // 1024),
        Feature.CMDLINE: pack.strings(["tests/generator"]),
        Feature.EVENT_DESC: _event_descriptions(pack, events, attr_size),
        Feature.NUMA_TOPOLOGY: _numa_topology(pack, recording.nodes),
        Feature.MEM_TOPOLOGY: _memory_topology(pack, len(recording.nodes)),
    }
    if tracepoints := [event.tracepoint for event in events if event.tracepoint]:
        found[Feature.TRACING_DATA] = tracing_data(pack, tracepoints)
    if recording.build_ids:
        found[Feature.BUILD_ID] = b"".join(build_id_entry(pack, *id) for id in recording.build_ids)
    if recording.groups:
        found[Feature.GROUP_DESC] = _groups(pack, recording)
    if any(event.branch_type and "call_stack" not in event.branch_type for event in events):
        found[Feature.BRANCH_STACK] = b""
    if zstd:
        found[Feature.COMPRESSED] = pack("5I", 0, 1, 3, 4, ZSTD_RING_SIZE)
    if directory:
        found[Feature.DIR_FORMAT] = pack.u64(1)
    found.update(recording.features)
    return {number: found[number] for number in sorted(found) if found[number] is not None}
