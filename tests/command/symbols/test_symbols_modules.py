"""A module is named only by its own build, and a kernel only by its own list."""

import os
import struct
import time

from generator import Event, Kernel, Mode, Recording
from harness import SANITIZED, compile_program, require_recording
from naming import PID, NamingTest

KERNEL_ID, OLD_ID, NEW_ID = b"\1" * 20, b"\2" * 20, b"\3" * 20
KERNEL_NAME = "[kernel.kallsyms]"
SLIDE = 0x1E00000


def recording_of(system, functions, **module_ids):
    recording = Recording(Event("cycles", "callchain"))
    recording.load_kernel(system)
    recording.build_id(KERNEL_NAME, KERNEL_ID, Mode.KERNEL)
    for module, build_id in module_ids.items():
        recording.build_id(f"[{module}]", build_id, Mode.KERNEL)
    for name in functions.split():
        recording.sample(PID, [system[name]])
    return recording


class KernelTest(NamingTest):
    def write(self, name, contents):
        (self.tmp / name).parent.mkdir(parents=True, exist_ok=True)
        (self.tmp / name).write_bytes(contents)
        return self.tmp / name

    def boot(self, system, slide=0, **module_ids):
        """Returns the options under which perfscope takes this for the running kernel."""
        if SANITIZED:
            self.skipTest("the sanitizers' runtime must be the first library loaded")
        notes = {f"module/{m}/notes/.note.gnu.build-id": id for m, id in module_ids.items()}
        for name, build_id in (notes | {"kernel/notes": KERNEL_ID}).items():
            self.write(f"system/sys/{name}", struct.pack("=III4s", 4, 20, 3, b"GNU") + build_id)
        modules = system.modules.items()
        lines = [f"{name} {size} 0 - Live {at + slide:#x}\n" for name, (at, size) in modules]
        self.write("system/proc/modules", "".join(lines).encode())
        system.write(self.tmp / "system/proc/kallsyms", slide)
        library = compile_program("other-system-files.c", "-shared", "-fPIC")
        return dict(env={"LD_PRELOAD": str(library), "SYSTEM_FILES": str(self.tmp / "system")})

    def cache(self, system, age):
        path = self.write(f".debug/.build-id/01/{KERNEL_ID.hex()[2:]}/kallsyms", b"")
        system.write(path)
        os.utime(path, (time.time() - age,) * 2)
        return path


class Modules(KernelTest):
    def setUp(self):
        self.old = Kernel("read", modules={"disk": "old_queue"})
        self.new = Kernel("read", modules={"disk": "new_queue", "net": "send"})

    def test_the_cached_list_does_not_name_a_module_of_another_time(self):
        for ids in ({}, {"disk": NEW_ID}):
            for age in (3600, -3600):
                self.save(recording_of(self.new, "read new_queue", **ids))
                path = self.cache(self.old, age)
                self.assertEqual(self.names(), ["read", None])
                self.assertRegex(self.warnings, r"another time, so its \[disk\] may be another")
        self.assertEqual(self.names("--kallsyms", path), ["read", "old_queue"])

    def test_the_running_kernel_names_rebuilt_and_later_modules(self):
        self.cache(self.old, 3600)
        for ids in ({}, {"disk": NEW_ID}):
            self.save(recording_of(self.new, "read new_queue send", **ids))
            names = self.names(**self.boot(self.new, **ids))
            self.assertEqual((names, self.warnings), (["read", "new_queue", "send"], ""))

    def test_after_a_reboot_only_a_build_id_shows_that_a_module_is_the_same(self):
        self.save(recording_of(self.new, "read new_queue send", disk=NEW_ID))
        names = self.names(**self.boot(self.new, SLIDE, disk=NEW_ID))
        self.assertEqual(names, ["read", "new_queue", None])

    def test_the_running_kernel_does_not_name_an_earlier_build(self):
        self.save(recording_of(self.old, "read old_queue", disk=OLD_ID))
        self.assertEqual(self.names(**self.boot(self.new, disk=NEW_ID)), ["read", None])
        self.assertIn("another build of [disk] is loaded now", self.warnings)

    def test_record_caches_each_build_of_a_module(self):
        require_recording("cpu-clock:k")
        builds = [(self.old, OLD_ID, "old_queue"), (self.new, NEW_ID, "new_queue")]
        for system, build_id, _ in builds:
            running = self.boot(system, SLIDE, disk=build_id)
            self.perfscope("record", "-e", "cpu-clock", "true", **running)
        for system, build_id, function in builds:
            self.save(recording_of(system, f"read {function}", disk=build_id))
            self.assertEqual((self.names(), self.warnings), (["read", function], ""))

    def test_an_archive_holds_what_the_running_kernel_named(self):
        self.cache(self.old, 3600)
        self.save(recording_of(self.new, "read new_queue", disk=NEW_ID))
        self.perfscope("archive", **self.boot(self.new, SLIDE, disk=NEW_ID))
        self.tool("tar", "xf", "perf.data.tar.gz")
        self.assertEqual(self.names("--buildid-dir", "none"), ["read", "new_queue"])

    def test_compressed_files_in_the_cache_and_among_installed_modules(self):
        self.tool("ld", "-r", "--build-id", compile_program("names.c", "-c"), "-o", "plain")
        build_id, start = self.build_id("plain"), 0xFFFFFFFFD0000000
        recording = Recording(Event("cycles", "callchain"), release="6.1-test")
        recording.mmap(-1, start, 0x1000, "[my_disk]")
        recording.build_id("[my_disk]", bytes.fromhex(build_id), Mode.KERNEL)
        recording.sample(PID, [start + self.addresses("plain")["hidden"]])
        self.save(recording)
        self.write("root/lib/modules/6.1-test/modules.dep", b"my.ko:\nfs/my-disk.ko.z: my.ko\n")
        cached = f".debug/.build-id/{build_id[:2]}/{build_id[2:]}/elf"
        for tool in ("gzip", "xz", "zstd"):
            packed = self.tool(tool, "-c", "plain", binary=True)
            for place in (cached, "root/lib/modules/6.1-test/fs/my-disk.ko.z"):
                with self.subTest(tool=tool, place=place):
                    self.write(place, packed)
                    self.assertEqual(self.names("--symfs", "root"), ["hidden"])
                    path = self.write(place, packed[: len(packed) // 2])
                    self.assertEqual(self.names("--symfs", "root"), [None])
                    self.assertIn(f"{place}: ", self.warnings)
                    path.unlink()


class Lists(KernelTest):
    def setUp(self):
        self.functions = [f"f{n}" for n in range(40)]
        self.system = Kernel(" ".join(self.functions), modules={"disk": "queue"})
        self.recording = recording_of(self.system, "f1 queue")
        self.save(self.recording)

    def test_the_copy_in_a_kcore_directory(self):
        self.save(self.recording, "folder", form="directory")
        self.system.write(self.write("folder/kcore_dir/kallsyms", b""))
        self.assertEqual((self.names("-i", "folder"), self.warnings), (["f1", "queue"], ""))

    def test_a_list_that_contradicts_the_map(self):
        for functions, slide, cause in (
            (self.functions[:5], 0, "another size"),
            (self.functions + ["more", "again"], SLIDE, "another size"),
            (self.functions, 0x40, "another place in a page"),
        ):
            other = Kernel(" ".join(functions).upper())
            other.write(self.tmp / "other", slide)
            self.assertEqual(self.names("--kallsyms", "other")[0], "F1")
            self.assertRegex(self.warnings, f"other: does not match the recording: .*{cause}")
            other.write(self.write(f"root/{KERNEL_NAME}", b""), slide)
            self.assertEqual(self.names("--symfs", "root")[0], None)
            self.assertIn(cause, self.warnings)

    def test_a_map_that_an_old_recorder_stretched_to_the_first_module(self):
        system = self.kernel("read", start=Kernel.MODULE_SPACE - 0x4000000)
        system.size = Kernel.MODULE_SPACE - system.start
        self.save(recording_of(system, "read"))
        self.assertEqual((self.names("--kallsyms", "kallsyms"), self.warnings), (["read"], ""))

    def test_a_list_that_contradicts_the_recorded_build(self):
        self.cache(self.system, 3600)
        self.system.write(self.tmp / "same", SLIDE)
        self.assertEqual((self.names("--kallsyms", "same"), self.warnings), (["f1", "queue"], ""))
        Kernel(" ".join(reversed(self.functions))).write(self.tmp / "other")
        self.names("--kallsyms", "other")
        self.assertIn("the recorded build has other functions", self.warnings)

    def test_a_module_that_is_longer_than_the_recorded_one(self):
        self.kernel(" ".join(self.functions), modules={"disk": "one two three"})
        self.assertEqual(self.names("--kallsyms", "kallsyms"), ["f1", None])
        self.assertIn("its [disk] has another size or place", self.warnings)
