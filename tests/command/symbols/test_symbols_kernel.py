"""The names of addresses in the kernel, its modules, BPF programs and the vdso."""

import os
from pathlib import Path

from generator import Binary, Event, Feature, Kernel, Mode, Recording
from harness import compile_program
from naming import PID, NamingTest

KERNEL_ID = bytes(range(20))
KERNEL_NAME = "[kernel.kallsyms]"
SLIDE = 0x1E00000


class KernelNames(NamingTest):
    def setUp(self):
        self.system = Kernel("schedule read", modules={"disk": "queue flush"})
        self.functions = ["schedule", "read", "queue", "flush"]
        self.recording = Recording(Event("cycles", "callchain"))
        self.recording.load_kernel(self.system)
        for name in self.functions:
            self.recording.sample(PID, [self.system[name]])
        self.save(self.recording)

    def test_kallsyms_of_this_boot_or_another(self):
        for slide in (0, SLIDE):
            self.system.write(self.tmp / "kallsyms", slide)
            self.assertEqual(self.names("--kallsyms", "kallsyms"), self.functions)
        dsos = [stack[0]["dso"] for stack in self.stacks("--kallsyms", "kallsyms")]
        self.assertEqual(dsos, [KERNEL_NAME] * 2 + ["[disk]"] * 2)

    def test_another_kernel_lends_no_names(self):
        self.assertEqual(self.names(), [None] * 4)
        self.assertIn("--kallsyms", self.warnings)

        self.recording.release = os.uname().release
        self.recording.build_id(KERNEL_NAME, KERNEL_ID, Mode.KERNEL)
        self.save(self.recording)
        self.assertEqual(self.names(), [None] * 4)

    def test_a_recording_that_does_not_identify_its_kernel(self):
        self.recording.features |= {Feature.OSRELEASE: None, Feature.BUILD_ID: None}
        self.save(self.recording)
        self.assertEqual(self.names(), [None] * 4)
        self.assertRegex(self.warnings, "does not say which kernel .* --kallsyms /proc/kallsyms")
        self.system.write(self.tmp / "kallsyms")
        self.assertEqual(self.names("--kallsyms", "kallsyms"), self.functions)

    def test_cached_kallsyms(self):
        self.recording.build_id(KERNEL_NAME, KERNEL_ID, Mode.KERNEL)
        self.save(self.recording)
        entry = self.tmp / ".debug/.build-id/00" / KERNEL_ID.hex()[2:]
        entry.mkdir(parents=True)
        self.system.write(entry / "kallsyms", SLIDE)
        os.utime(self.tmp / "perf.data")  # so the copy was saved while it was recorded
        self.assertEqual((self.names(), self.warnings), (self.functions, ""))

    def rewritten(self, change):
        path = self.system.write(self.tmp / "kallsyms").path
        path.write_bytes("".join(change(path.read_text().splitlines(True))).encode())
        return self.names("--kallsyms", "kallsyms")

    def test_other_spellings(self):
        self.assertEqual(self.rewritten(reversed), self.functions)
        windows = self.rewritten(lambda lines: ["\ufeff"] + [f"{x[:-1]} \r\n\n" for x in lines])
        self.assertEqual((windows, self.warnings), (self.functions, ""))

    def test_bad_lines_are_counted(self):
        self.assertEqual(self.rewritten(lambda x: [x[0], "junk\n1 T\n", *x[1:]]), self.functions)
        self.assertRegex(self.warnings, "kallsyms: line 2 .* 2 such lines")

    def test_hidden_addresses(self):
        self.assertEqual(self.rewritten(lambda xs: ["0" * 16 + x[16:] for x in xs]), [None] * 4)
        self.assertIn("kptr_restrict", self.warnings)

    def test_listing_without_the_anchor(self):
        self.assertEqual(self.rewritten(lambda lines: lines[1:])[:2], [None] * 2)
        self.assertIn("lacks _text", self.warnings)

    def test_missing_listing_is_named(self):
        self.assertEqual(self.names("--kallsyms", "absent"), [None] * 4)
        self.assertIn("absent: No such file", self.warnings)

    def test_vmlinux_is_moved_and_checked(self):
        Binary(self.tmp / "vmlinux", "_text schedule read").write()
        self.assertEqual(self.names("-k", "vmlinux")[:2], ["schedule", "read"])

        self.recording.build_id(KERNEL_NAME, KERNEL_ID, Mode.KERNEL)
        self.save(self.recording)
        self.assertEqual(self.names("-k", "vmlinux")[:2], [None] * 2)
        self.assertIn("vmlinux: does not match", self.warnings)

    def test_a_vmlinux_that_is_found_can_be_ignored(self):
        Binary(self.tmp / "vmlinux", "_text schedule read").write()
        self.assertEqual(self.names("--symfs", ".")[:2], ["schedule", "read"])
        self.assertEqual(self.names("--symfs", ".", "--ignore-vmlinux")[:2], [None] * 2)

    def test_module_from_its_file(self):
        plain = compile_program("names.c", "-c")
        offset = self.addresses(self.copy(plain, "my-driver.ko"))["hidden"]
        self.tool("xz", "my-driver.ko")
        start = 0xFFFFFFFFD0000000
        self.recording.mmap(-1, start, 0x1000, self.tmp / "my-driver.ko.xz")
        self.recording.sample(PID, [start + offset])
        self.save(self.recording)
        self.assertEqual(self.names()[-1], "hidden")
        self.assertIn(" [my_driver] ", self.output("report", "--stdio"))

    def test_inject_lists_a_module_that_was_hit(self):
        plain = compile_program("names.c", "-c")
        ids = {"hit": "ab" * 20, "idle": "cd" * 20}
        start = 0xFFFFFFFFD0000000
        for place, (name, build_id) in enumerate(ids.items()):
            self.tool("ld", "-r", f"--build-id=0x{build_id}", "-o", f"{name}.ko", plain)
            self.tool("xz", f"{name}.ko")
            self.recording.mmap(-1, start + place * 0x1000, 0x1000, self.tmp / f"{name}.ko.xz")
        self.recording.sample(PID, [start])
        self.save(self.recording)
        self.perfscope("inject", "-b", "-i", "perf.data", "-o", "out.data")
        listed = self.output("buildid-list", "-i", "out.data")
        self.assertIn(f"{ids['hit']} {self.tmp}/hit.ko.xz\n", listed)
        self.assertNotIn(ids["idle"], listed)
        self.assertIn(ids["hit"], self.perf("buildid-list", "-i", "out.data"))

    def test_bpf_program(self):
        start = 0xFFFFFFFFD0000000
        self.recording.ksymbol(start, 0x40, "bpf_prog_ab_filter")
        self.recording.sample(PID, [start + 0x3F])
        self.recording.sample(PID, [start + 0x40])
        self.save(self.recording)
        self.assertEqual(self.names()[-2:], ["bpf_prog_ab_filter", None])


class Vdso(NamingTest):
    def test_own_vdso_serves_only_its_own_kernel(self):
        lines = [x for x in Path("/proc/self/maps").read_text().splitlines() if "[vdso]" in x]
        if not lines or os.uname().machine != "x86_64":
            self.skipTest("needs the vdso of x86-64")
        start, end = (int(address, 16) for address in lines[0].split()[0].split("-"))

        def names(release, base):
            recording = Recording(Event("cycles", "callchain"), release=release)
            recording.mmap(PID, base, end - start, "[vdso]")
            for offset in range(0, end - start, 4):
                recording.sample(PID, [base + offset])
            self.save(recording)
            return set(self.names())

        self.assertIn("clock_gettime", names(os.uname().release, start))
        self.assertEqual(names("2.6.32", start), {None})
        self.assertEqual(names(os.uname().release, 0xF7000000), {None})
