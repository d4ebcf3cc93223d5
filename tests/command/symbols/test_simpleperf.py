"""The symbols and tracepoint formats that simpleperf stores in its recordings."""

import struct

from generator import Binary, Event, Feature, Kernel, Mode, Record, Recording, Tracepoint
from generator.packer import terminated
from generator.tracing import tracing_data
from naming import PID, NamingTest

FILE, FILE2 = 128, 132
KERNEL, MODULE, ELF, DEX = range(4)
KALLSYMS, SPLIT, SPLIT_END, TRACING_DATA = 32769, 32772, 32773, 32777
START, KERNEL_START, MODULE_START = 0x70000000, 0xFFFFFFC000000000, 0xFFFFFFBF00000000
JIT_PROTECTION = 0x4005
SIZE = 0x10


def sized(data):
    return struct.pack("<I", len(data)) + data


def plain(path, kind, symbols, address=0, offset=None):
    entry = path.encode() + b"\0" + struct.pack("<IQI", kind, address, len(symbols))
    for name, start in symbols.items():
        entry += struct.pack("<QI", start, SIZE) + name.encode() + b"\0"
    if kind == DEX:
        entry += struct.pack("<IQ", 1, 0x28)
    return sized(entry + (b"" if offset is None else struct.pack("<Q", offset)))


def varint(value):
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + varint(value >> 7)


def field(number, value):
    if isinstance(value, bytes):
        return varint(number << 3 | 2) + varint(len(value)) + value
    return varint(number << 3) + varint(value) if value else b""


def protobuf(path, kind, symbols, address=0, offset=None):
    entry = field(1, path.encode()) + field(2, kind) + field(3, address)
    for name, start in symbols.items():
        entry += field(4, field(1, start) + field(2, SIZE) + field(3, name.encode()))
    if offset is not None:
        entry += field(6 if kind == ELF else 7, field(1, offset))
    return sized(entry)


def from_simpleperf(event=None):
    recording = Recording(event or Event("cycles", "callchain"))
    recording.features |= {Feature.EVENT_DESC: None, Feature.TRACING_DATA: None}
    return recording


def map_kernel(recording):
    recording.mmap(-1, 0, 2**64 - 1, "[kernel.kallsyms]", version=1, time=0)


def add_whole(recording, kind, data):
    recording.append(struct.pack("<IHH", kind, 0, 12 + len(data)) + sized(data))


def add_split(recording, kind, data):
    whole = struct.pack("<IHH", kind, *divmod(12 + len(data), 65536)) + sized(data)
    for at in range(0, len(whole), 65527):
        piece = whole[at : at + 65527]
        recording.append(struct.pack("<IHH", SPLIT, 0, 8 + len(piece)) + piece)
    recording.append(struct.pack("<IHH", SPLIT_END, 0, 8))


class Symbols(NamingTest):
    def names_at(self, recording, *addresses, options=()):
        for address in addresses:
            recording.sample(PID, [address])
        self.save(recording)
        return self.names(*options)

    def test_each_kind_of_file_in_both_forms(self):
        for feature, entry in ((FILE, plain), (FILE2, protobuf)):
            recording = from_simpleperf()
            map_kernel(recording)
            recording.mmap(-1, MODULE_START, 0x1000, "/vendor/wifi.ko", version=1)
            recording.mmap(-1, MODULE_START + 0x1000, 0x1000, "/vendor/gone.ko", version=1)
            recording.mmap(PID, START, 0x1000, "/system/libc.so", pgoff=0x3000)
            recording.mmap(PID, START + 0x1000, 0x1000, "/app.jar", pgoff=0x2000, data=True)
            in_kernel = {"schedule": KERNEL_START, "lost [gone]": MODULE_START + 0x1000}
            recording.features[feature] = (
                entry("[kernel.kallsyms]", KERNEL, in_kernel)
                + entry("/vendor/wifi.ko", MODULE, {"scan": 0x40}, 0x40, 0x100)
                + entry("/system/libc.so", ELF, {"_ZN2io4readEv": 0x9100}, 0x8000, 0x2000)
                + entry("/app.jar", DEX, {"App.main": 0x2020})
            )
            expected = {
                KERNEL_START: "schedule",
                MODULE_START + 0x100: "scan",
                MODULE_START + 0x1000: "lost [gone]",
                START + 0x100: "io::read",
                START + 0x100 + SIZE: None,
                START + 0x1020: "App.main",
            }
            self.assertEqual(self.names_at(recording, *expected), list(expected.values()))
            self.assertEqual(self.warnings, "")
            packing = self.perfscope("archive")
            self.assertEqual((packing.stderr, "and 0 files" in packing.stdout), ("", True))

    def test_an_old_entry_starts_with_the_map_of_code(self):
        recording = from_simpleperf()
        recording.mmap(PID, START, 0x3000, "/app", data=True)
        recording.mmap(PID, START + 0x3000, 0x1000, "/app", pgoff=0x3000)
        recording.features[FILE] = plain("/app", ELF, {"main": 0x400020}, 0x400000)
        self.assertEqual(self.names_at(recording, START + 0x3020), ["main"])

    def test_jit_code_has_the_addresses_of_the_process(self):
        recording = from_simpleperf()
        body = struct.pack("<iiQQQ24xI4x", PID, PID, START, SIZE, 0x310, JIT_PROTECTION)
        recording.kernel_record(Record.MMAP2, body + terminated("jit:1-2"), Mode.USER, pid=PID)
        recording.features[FILE2] = protobuf("jit:1-2", ELF, {"View.draw": START}, 0, 0)
        self.assertEqual(self.names_at(recording, START + 4), ["View.draw"])

    def test_a_file_at_the_path_counts_only_with_the_recorded_build_id(self):
        app = self.binary("app", "on_disk")
        for build_id, name in ((app.build_id, "on_disk"), (b"", "stored"), (b"1" * 20, "stored")):
            recording = from_simpleperf()
            recording.load(PID, Binary(app.path, "on_disk", build_id=build_id))
            recording.features[FILE] = plain(str(app.path), ELF, {"stored": 0x1000}, 0x1000, 0x1000)
            self.assertEqual((self.names_at(recording, app.start), self.warnings), ([name], ""))

    def test_a_copy_of_kallsyms(self):
        kernel = self.kernel(" ".join(f"call{n}" for n in range(5000)), modules={"wifi": "scan"})
        recording = from_simpleperf()
        add_split(recording, KALLSYMS, kernel.path.read_bytes())
        recording.load_kernel(kernel)
        names = self.names_at(recording, *kernel.stack("call0 call4999 scan"))
        self.assertEqual((names, self.warnings), (["call0", "call4999", "scan"], ""))

    def test_the_kallsyms_option_comes_first(self):
        kernel = Kernel("given").write(self.tmp / "kallsyms")
        recording = from_simpleperf()
        recording.load_kernel(kernel)
        recording.features[FILE] = plain("[kernel.kallsyms]", KERNEL, {"stored": kernel["given"]})
        self.assertEqual(self.names_at(recording, kernel["given"]), ["stored"])
        self.assertEqual(self.names("--kallsyms", "kallsyms"), ["given"])

    def test_damage_keeps_the_files_before_it(self):
        for feature, entry in ((FILE, plain), (FILE2, protobuf)):
            recording = from_simpleperf()
            recording.mmap(PID, START, 0x1000, "/kept")
            recording.mmap(PID, START + 0x1000, 0x1000, "/lost")
            cut = sized(entry("/lost", ELF, {"lost": 0})[4:-2])
            recording.features[feature] = entry("/kept", ELF, {"kept": 0}) + cut
            self.assertEqual(self.names_at(recording, START, START + 0x1000), ["kept", None])
            self.assertIn("feature SIMPLEPERF_FILE", self.warnings)


class Tracepoints(NamingTest):
    def test_each_form_of_the_formats(self):
        opened = Tracepoint("demo:open", 300, ["int fd"], '"fd=%d", REC->fd')
        forms = (
            (add_whole, Record.TRACING_DATA),
            (add_whole, TRACING_DATA),
            (add_split, TRACING_DATA),
        )
        for add, kind in forms:
            recording = from_simpleperf(Event(opened))
            add(recording, kind, tracing_data(recording.pack, [opened]))
            recording.sample(PID, START, raw={"fd": 7})
            self.save(recording)
            result = self.perfscope("script", "--strict", "-F", "event,trace")
            self.assertEqual((result.stdout.split(), result.stderr), (["demo:open:", "fd=7"], ""))
