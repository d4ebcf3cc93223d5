"""The three forms that hold records: a file, a pipe stream and a directory."""

from itertools import groupby

from .compression import Compressor
from .constants import Feature, Record
from .features import build_id_entry
from .packer import padded

MAGIC = 0x32454C4946524550
FILE_HEADER_SIZE, PIPE_HEADER_SIZE = 104, 16
FEATURES_KNOWN_TO_PERF = 32


def joined(pack, records, zstd, payload):
    """The bytes of (record, CPU) pairs. Like perf, this compresses only what came from a ring."""
    if not zstd:
        return b"".join(record for record, _ in records)
    pieces = []
    with Compressor() as compressor:
        for from_ring, run in groupby(records, lambda pair: pair[1] is not None):
            data = b"".join(record for record, _ in run)
            pieces += _compressed(pack, compressor, data, zstd, payload) if from_ring else [data]
    return b"".join(pieces)


def _compressed(pack, compressor, data, kind, payload):
    # Cutting at fixed distances makes records straddle payloads, as they do in real files.
    for offset in range(0, len(data), payload):
        piece = compressor.flush(data[offset : offset + payload])
        if kind == 1:
            yield pack.record(Record.COMPRESSED, piece)
        else:
            yield pack.record(Record.COMPRESSED2, pack.u64(len(piece)) + padded(piece))


def _bitmap(pack, sections, bitmap32):
    bits, width = sum(1 << number for number in sections), 32 if bitmap32 else 64
    words = [bits >> shift & (2**width - 1) for shift in range(0, 256, width)]
    return pack("8I" if bitmap32 else "4Q", *words)


def _feature_table(pack, sections, offset):
    table, offset = b"", offset + 16 * len(sections)
    for section in sections.values():
        table += pack("QQ", offset, len(section))
        offset += len(section)
    return table + b"".join(sections.values())


def file_bytes(recording, data, sections, attr_size, version=2, bitmap32=False, unfinished=False):
    pack = recording.pack
    ids, attrs = b"", b""
    for event in recording.events:
        attrs += event.attr(pack, attr_size)
        attrs += pack("QQ", FILE_HEADER_SIZE + len(ids), 8 * len(event.ids))
        ids += pack.words(event.ids)
    attrs_offset = FILE_HEADER_SIZE + len(ids)
    data_offset = attrs_offset + len(attrs)
    header = b"PERFFILE" if version == 1 else pack.u64(MAGIC)
    header += pack("4Q", FILE_HEADER_SIZE, attr_size + 16, attrs_offset, len(attrs))
    header += pack("4Q", data_offset, 0 if unfinished else len(data), 0, 0)
    header += _bitmap(pack, sections, bitmap32)
    tail = b"" if unfinished else _feature_table(pack, sections, data_offset + len(data))
    return b"".join([header, ids, attrs, data, tail])


def pipe_bytes(recording, data, sections, attr_size):
    pack = recording.pack
    pieces = [pack("QQ", MAGIC, PIPE_HEADER_SIZE)]
    for event in recording.events:
        body = event.attr(pack, attr_size) + pack.words(event.ids)
        pieces.append(pack.record(Record.HEADER_ATTR, body))
    tracing = sections.pop(Feature.TRACING_DATA, None)
    has_build_ids = sections.pop(Feature.BUILD_ID, None)
    end = max([FEATURES_KNOWN_TO_PERF, *(number + 1 for number in sections)])
    for number, section in [*sections.items(), (end, b"")]:
        pieces.append(pack.record(Record.HEADER_FEATURE, pack.u64(number) + section))
    if tracing:
        tracing = padded(tracing)
        pieces += [pack.record(Record.TRACING_DATA, pack("II", len(tracing), 0)), tracing]
    if has_build_ids:
        pieces += [build_id_entry(pack, *entry) for entry in recording.build_ids]
    return b"".join([*pieces, data])


def write_directory(recording, path, sections, attr_size, zstd, payload):
    pack = recording.pack
    end_of_round = pack.record(Record.FINISHED_ROUND)
    by_cpu = {cpu: [] for cpu in [None, *range(recording.cpus)]}
    for record, cpu in zip(recording.records, recording.record_cpus):
        if record != end_of_round:
            by_cpu.setdefault(cpu, []).append((record, cpu))
    path.mkdir()
    start = joined(pack, by_cpu.pop(None), 0, payload)
    (path / "data").write_bytes(file_bytes(recording, start, sections, attr_size))
    for number, records in enumerate(by_cpu.values()):
        (path / f"data.{number}").write_bytes(joined(pack, records, zstd, payload))
