"""A recording past a stated limit is refused or cut back, within a small share of memory."""

import resource
import struct

from generator import Event, Feature, Record, Recording
from generator.compression import Compressor
from harness import SANITIZED, CommandTest
from samples import samples_of

MIB = 1 << 20


def cap_memory():
    if not SANITIZED:  # The sanitizers reserve terabytes of addresses.
        resource.setrlimit(resource.RLIMIT_AS, (400 * MIB, 400 * MIB))


def patched(data, offset, value):
    return data[:offset] + struct.pack("<Q", value) + data[offset + 8 :]


class Limits(CommandTest):
    def setUp(self):
        self.recording = Recording()
        self.recording.sample(10, 0x1000, period=1)
        self.file = self.tmp / "perf.data"

    def assert_refused(self, data, *phrases):
        self.file.write_bytes(data)
        command = ["report", "--stats", "--jobs", "1"]
        self.assert_fails(command, "perf.data", *phrases, preexec_fn=cap_memory)

    def assert_sample_survives(self, *phrases):
        result = self.perfscope("script", "-F", "period", "--jobs", "1", preexec_fn=cap_memory)
        self.assertEqual(result.stdout.split(), ["1"])
        for phrase in phrases:
            self.assertIn(phrase, result.stderr)
        self.perfscope("script", "--strict", status=1)

    def test_impossible_headers(self):
        data = self.recording.to_bytes()
        self.assert_refused(patched(data, 8, 1 << 40), "the header's size, 1099511627776")
        self.assert_refused(patched(data, 32, 0), "describes no event")
        self.assert_refused(patched(data, 40, 8), "the data's offset, 8")

    def test_events(self):
        pack = self.recording.pack
        attribute = pack.record(Record.HEADER_ATTR, Event().attr(pack, 64))
        start = b"PERFILE2" + pack.u64(16)
        self.assert_refused(start + attribute * 65537, "limit of 65536 events")

    def test_tracing_data_in_a_pipe(self):
        recording = Recording()
        recording.tool_record(Record.TRACING_DATA, recording.pack("II", 512 * MIB, 0))
        self.assert_refused(recording.to_bytes("pipe"), "limit of 256 MiB")

    def test_decompressed_size(self):
        bulky = Recording(Event("cycles", "stack_user", stack_user=32000))
        bulky.sample(10, 0x1000, stack_user=b"")
        bulky.round()
        filler = b"".join(bulky.records) * 512
        with Compressor() as compressor:
            payloads = [compressor.flush(filler) for _ in range(40)]
        for payload in payloads:
            bulky.tool_record(Record.COMPRESSED, payload)
        self.assert_refused(bulky.to_bytes(), "limit of 4096 times its size")

    def test_a_feature_section(self):
        data = self.recording.to_bytes()
        table = sum(struct.unpack_from("<QQ", data, 40))
        with open(self.file, "wb") as sparse:
            sparse.write(patched(data, table + 8, 512 * MIB))
            sparse.truncate(1024 * MIB)
        self.assert_sample_survives("HOSTNAME", "limit of 256 MiB")

    def test_a_count_in_a_feature_costs_only_that_feature(self):
        pack = self.recording.pack
        for name, contents in {
            "NRCPUS": pack("II", 65537, 65537),
            "CMDLINE": pack.u32(2**32 - 1),
            "CPUDESC": pack.u32(2**32 - 1),
            "NUMA_TOPOLOGY": pack("IIQQ", 1, 0, 0, 0) + pack.string("0-4000000000"),
            "GROUP_DESC": pack.u32(1) + pack.string("group") + pack("II", 0, 2),
            "BUILD_ID": pack.record(Record.BUILD_ID, bytes(28) + b"unending"),
        }.items():
            with self.subTest(name):
                self.recording.features = {getattr(Feature, name): contents}
                self.save(self.recording)
                self.assert_sample_survives(name)
                header = self.json("report", "--header-only")["header"]
                self.assertEqual(header["hostname"], "generated")

    def test_cpu_numbers(self):
        self.recording.sample(10, 0x1000, period=2, cpu=65536)
        self.save(self.recording)
        self.assert_sample_survives("CPU")
        recording = Recording()
        recording.sample(10, 0x1000, period=3, cpu=65535)
        self.save(recording)
        self.assertEqual([sample.period for sample in samples_of(self, "--strict")], [3])
