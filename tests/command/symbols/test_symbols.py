"""The names of addresses in user binaries, and the checks that a binary is the recorded one."""

import os
import random
import re
import time

from generator import Binary, Event, Feature, Recording
from harness import compile_program, require, rows
from naming import BASE, PID, NamingTest, sampled


def one_sample_each(binary, names):
    recording = Recording(Event("cycles", "callchain"))
    recording.process(PID, "app", binary)
    for name in names:
        recording.sample(PID, [binary[name]])
    return recording


class Layouts(NamingTest):
    def check(self, *flags, compiler="gcc", objdump="objdump", stubs=True):
        binary = compile_program("names.c", *flags, compiler=compiler)
        at = self.addresses(binary)
        expected = {at[name]: name for name in ("main", "hidden", "public_name", "sized")}
        if stubs:
            listing = self.tool(objdump, "-d", binary)
            found = re.findall(r"^(\w+) <(puts|getenv|rand)[@$]plt>:", listing, re.M)
            self.assertEqual(len({name for _, name in found}), 3)
            expected |= {int(address, 16) + 4: f"{name}@plt" for address, name in found}
        self.save(sampled(binary, expected))
        self.assertEqual(self.names(), list(expected.values()))
        self.assertEqual(self.warnings, "")

    def test_pie(self):
        self.check("-pie", "-fPIE")

    def test_fixed_address(self):
        self.check("-no-pie", "-fno-PIE")

    def test_static(self):
        self.check("-static", stubs=False)

    def test_lld(self):
        require("ld.lld")
        self.check("-fuse-ld=lld")

    def test_mold(self):
        require("ld.mold")
        self.check("-fuse-ld=mold", "-rdynamic")

    def test_stubs_with_branch_tracking(self):
        if os.uname().machine != "x86_64":
            self.skipTest("branch tracking is x86-64's")
        self.check("-fcf-protection", "-Wl,-z,ibtplt")

    def test_other_machines(self):
        for target in ("aarch64-linux-gnu", "arm-linux-gnueabihf", "i686-linux-gnu"):
            with self.subTest(target):
                self.check(compiler=f"{target}-gcc", objdump=f"{target}-objdump")


class Names(NamingTest):
    def test_gaps_and_labels(self):
        binary = compile_program("names.c")
        start = self.addresses(binary)["sized"]
        self.save(sampled(binary, [start + offset for offset in (8, 15, 16, 31, 32, 47, 48)]))
        expected = ["sized", "sized", None, None, "unsized", "unsized", "after_unsized"]
        self.assertEqual(self.names(), expected)

    def test_caller_whose_return_address_starts_the_next_symbol(self):
        binary = compile_program("last-calls.c")
        at = self.addresses(binary)
        recording = sampled(binary, [])
        recording.sample(PID, [BASE + at[name] for name in ("main", "entry", "entry_continued")])
        self.save(recording)
        (stack,) = self.stacks()
        names = [frame["symbol"] for frame in stack]
        self.assertEqual(names, ["main", "gives_up", "entry"])

    def test_demangling(self):
        readable = {
            "_ZN5space4Type6methodEi": "space::Type::method",
            "_Z4workIiEvT_.cold": "work<int>",
            "_ZN4core3fmt5write17h0123456789abcdefE": "core::fmt::write",
            "_RNvCs1234_7mycrate4work": "mycrate::work",
            "_Znwm@@GLIBCXX_3.4": "operator new",
            "old@V1": "old@V1",
            "_Znot_mangled": "_Znot_mangled",
            "bell\a": "bell\\x07",
        }
        self.save(one_sample_each(self.binary("app", readable), readable))
        self.assertEqual(self.names(), list(readable.values()))
        self.assertEqual(self.names("--no-demangle")[:4], list(readable)[:4])

    def test_long_names_are_demangled(self):
        types = [f"type{number:04}" for number in range(900)]
        wide = "_Z4workIJ" + "".join(f"8{name}" for name in types) + "EEvv"
        deep = "_Z4workI" + "P" * 60000 + "iEvv"
        self.save(one_sample_each(self.binary("app", [wide, deep]), [wide, deep]))
        self.assertEqual(self.names(), [f"work<{', '.join(types)}>", deep])

    def test_name_that_would_demangle_for_ever_stays_mangled(self):
        digits = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"
        name = "_Z1fI1pIiiE" + "".join(f"S0_IS{d}_S{d}_E" for d in digits[1:]) + "Evv"
        self.save(one_sample_each(self.binary("app", [name]), [name]))
        self.assertEqual(self.names(), [name])


class Identity(NamingTest):
    def cache(self, binary, folder=".debug"):
        digits = binary.build_id.hex()
        entry = self.tmp / folder / ".build-id" / digits[:2] / digits[2:]
        entry.mkdir(parents=True)
        (entry / "elf").write_bytes(binary.to_bytes())

    def test_rebuilt_binary_lends_no_names(self):
        old = self.binary("app", "old")
        self.save(one_sample_each(old, ["old"]))
        new = self.binary("app", "new")
        self.assertEqual(self.names(), [None])
        for phrase in (str(old.path), old.build_id.hex(), new.build_id.hex()):
            self.assertIn(phrase, self.warnings)

        self.cache(old, "elsewhere")
        self.assertEqual(self.names("--buildid-dir", "elsewhere"), ["old"])
        self.cache(old)
        self.assertEqual((self.names(), self.warnings), (["old"], ""))

    def test_symfs_replaces_the_root(self):
        app = Binary(self.tmp / "app", "inside", build_id=b"").write(self.tmp / "root")
        self.binary("app", "outside")
        self.save(one_sample_each(app, ["inside"]))
        self.assertEqual(self.names("--symfs", "root"), ["inside"])
        self.assertEqual(self.names(), ["outside"])

    def two_of_one_path(self, in_records, second_functions):
        recording = Recording(Event("cycles", "callchain"))
        for pid, functions in enumerate((["first"], second_functions), PID):
            app = Binary(self.tmp / "app", functions)
            self.cache(app)
            identity = {"build_id": app.build_id} if in_records else {"inode": (8, 1, pid, 0)}
            recording.load(pid, app, **identity)
            recording.sample(pid, [app[functions[0]]])
        self.save(recording)
        return self.names()

    def test_one_path_with_ids_in_the_records(self):
        self.assertEqual(self.two_of_one_path(True, ["second"]), ["first", "second"])

    def test_one_path_told_apart_by_size(self):
        larger = ["second", *(f"more{n}" for n in range(20))]
        self.assertEqual(self.two_of_one_path(False, larger), ["first", "second"])

    def test_one_path_that_cannot_be_told_apart(self):
        self.assertEqual(self.two_of_one_path(False, ["second"]), [None, None])
        self.assertIn("--buildid-mmap", self.warnings)

    def test_one_build_as_many_files_is_one_binary(self):
        app, recording = self.binary("app", "work"), Recording(Event("cycles"))
        for pid in range(PID, PID + 300):
            recording.load(pid, app, inode=(8, 1, 1 + pid % 100, 0))
            recording.sample(pid, app["work"])
        self.save(recording)
        report = self.output("report", "--stdio", "--sort", "dso,symbol")
        self.assertEqual(rows(report), [["100.00%", "app", "[.]", "work"]])

    def test_binary_replaced_during_the_recording(self):
        recording = Recording(Event("cycles", "callchain"))
        began = time.monotonic_ns() - 10**9
        app = self.binary("app", "new")
        file = app.path.stat()
        device = (os.major(file.st_dev), os.minor(file.st_dev))
        for pid, inode, at in (
            (PID, file.st_ino + 1, began),
            (PID + 1, file.st_ino, began + 10**10),
        ):
            recording.load(pid, app, inode=(*device, inode, 0), time=at)
            recording.sample(pid, [app["new"]])
        recording.features[Feature.SAMPLE_TIME] = recording.pack("QQ", began, recording.now)
        os.utime(self.save(recording), (0, time.time() + 10))
        self.assertEqual(self.names(), [None, "new"])
        self.assertIn("replaced during the recording", self.warnings)


class Damage(NamingTest):
    def test_damaged_binary_costs_only_its_own_names(self):
        broken, sound = self.binary("broken", "lost"), self.binary("sound", "kept", start=0x7000)
        recording = one_sample_each(broken, ["lost"])
        recording.load(PID, sound)
        recording.sample(PID, [sound["kept"]])
        self.save(recording)
        whole = broken.to_bytes()
        for contents, cause in ((b"", ""), (b"#!/bin/sh\n", "not an ELF"), (whole[:-99], "past")):
            broken.path.write_bytes(contents)
            self.assertEqual(self.names(), [None, "kept"])
            self.assertRegex(self.warnings, f"broken: .*{cause}")

        broken.path.unlink()
        os.mkfifo(broken.path)
        self.assertEqual(self.names(), [None, "kept"])
        self.assertIn("not a regular file", self.warnings)

    def test_random_damage_is_survived(self):
        original = compile_program("names.c")
        at, chance = self.addresses(original), random.Random(1)
        recording = Recording(Event("cycles", "callchain"))
        for pid in range(PID, PID + 200):
            damaged = bytearray(original.read_bytes())
            for _ in range(40):
                damaged[chance.randrange(len(damaged))] = chance.randrange(256)
            (self.tmp / str(pid)).write_bytes(damaged)
            recording.mmap(pid, 0, len(damaged), self.tmp / str(pid))
            recording.sample(pid, [at["hidden"] + 4])
        self.save(recording)
        self.assertEqual(len(self.stacks()), 200)
        self.assertIn(str(self.tmp), self.warnings)
