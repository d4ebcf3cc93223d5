"""DWARF unwinding, of real recordings here and of generated ones for other architectures."""

import platform
import re
import shutil
import struct
import unittest
from collections import namedtuple

from generator import Event, Recording
from harness import CommandTest, compile_program, require
from samples import stacks_of

OPTIMISED = ("-O2", "-fomit-frame-pointer")


class Recorded(CommandTest):
    def record(self, shape="", *flags, size=8192, compiler="gcc"):
        program = compile_program("known-stacks.c", *OPTIMISED, *flags, compiler=compiler)
        self.perf_record("--call-graph", f"dwarf,{size}", program, shape, event="cpu-clock:u")

    def assert_mostly(self, pattern, *arguments):
        stacks = stacks_of(self, "--no-inline", *arguments)
        wrong = [stack for stack in stacks if not re.fullmatch(pattern, stack)]
        self.assertGreater(len(stacks), 30)
        self.assertLess(len(wrong), 0.15 * len(stacks), wrong)

    def test_both_compilers_and_both_kinds_of_table(self):
        builds = ((), ("-fno-asynchronous-unwind-tables",), ("-static", "-DSTATIC"))
        for compiler in ("gcc", "clang"):
            for flags in builds:
                with self.subTest(compiler=compiler, flags=flags):
                    self.record("", *flags, compiler=compiler)
                    self.assert_mostly("spin inner main .* _start")

    def test_signal_frames_the_vdso_and_a_library_opened_later(self):
        shapes = {
            "signal": "spin inner in_handler .*raise main .* _start",
            "vdso": "(.* )?in_vdso main .* _start",
            "library": "(.* )?in_library main .* _start",
        }
        for shape, pattern in shapes.items():
            with self.subTest(shape):
                self.record(shape)
                self.assert_mostly(pattern)
                ours, theirs = (
                    stacks_of(self, "--unwinder", name) for name in ("libdw", "libunwind")
                )
                differing = sum(a != b for a, b in zip(ours, theirs, strict=True))
                self.assertLess(differing, 0.05 * len(ours))

    @unittest.skipUnless(platform.machine() == "x86_64", "the generated code is x86-64")
    def test_rules_resume_after_code_that_has_none(self):
        self.record("generated")
        self.assert_mostly(r"spin inner \[unknown\] in_generated_code main .* _start")

    def test_a_fiber_and_a_signal_stack_are_whole_at_their_top(self):
        shapes = {
            "fiber": r"spin inner in_fiber \S+",
            "signal-stack-below": r"spin inner in_handler \S+ \S+",
            "signal-stack-above": r"spin inner in_handler \S+ \S+",
        }
        for shape, pattern in shapes.items():
            self.record(shape, size=16384)
            for unwinder in "libdw", "libunwind":
                with self.subTest(shape=shape, unwinder=unwinder):
                    self.assert_mostly(pattern, "--unwinder", unwinder)
                    checkup = self.json("doctor", "--unwinder", unwinder)
                    self.assertGreater(checkup["stacks"]["complete"], 0.85 * checkup["samples"])

    def test_doctor_suggests_a_stack_size_that_works(self):
        self.record("big")
        self.assert_mostly("spin inner in_big_frame")
        checkup = self.json("doctor")
        self.assertIn("stack_copy_too_small", [finding["kind"] for finding in checkup["findings"]])
        self.record("big", size=checkup["suggested_stack_size"])
        self.assert_mostly("spin inner in_big_frame main .* _start")

    def test_a_missing_binary_is_the_cause_of_its_cut_stacks(self):
        program = shutil.copy(compile_program("known-stacks.c", *OPTIMISED), self.tmp)
        self.perf_record("-N", "--call-graph", "dwarf", program, event="cpu-clock:u")
        (self.tmp / "known-stacks").unlink()
        checkup = self.json("doctor")
        self.assertGreater(checkup["stacks"]["binary_missing"], 0.85 * checkup["samples"])


Target = namedtuple("Target", "triple arch word sp pc link return_column")
X86_32 = Target("i386-linux-gnu", "x86_64", 4, 7, 8, None, "EIP")
ARM64 = Target("aarch64-linux-gnu", "aarch64", 8, 31, 32, 30, "W30")
ARM = Target("armv7-linux-gnueabihf", "armv7l", 4, 13, 15, 14, "LR")
STACK_POINTER = 0x7FF00000
TEXT = 0x400000


class Generated(CommandTest):
    """LLVM's reading of the call-frame tables says where each return address goes."""

    def returns(self, program):
        """The address after each function's call; the leaf has none, so its start."""
        listing = self.execute("llvm-objdump", "-d", "--no-show-raw-insn", program).stdout
        found = {"leaf": int(re.search(r"(\w+) <leaf>:", listing)[1], 16)}
        for caller, callee in (("middle", "leaf"), ("outer", "middle"), ("main", "outer")):
            found[caller] = int(re.search(rf"<{callee}>.*\n *(\w+):\s+\t", listing)[1], 16)
        return found

    def frame_at(self, program, target, address):
        """The frame's size, and where its return address lies from its top, or None."""
        tables = self.execute("llvm-dwarfdump", "--debug-frame", program).stdout
        rows = [(int(at, 16), row) for at, row in re.findall(r"(0x\w+): (CFA=.*)", tables)]
        row = max(entry for entry in rows if entry[0] <= address)[1]
        saved = re.search(rf"{target.return_column}=\[CFA(-\d+)\]", row)
        return int(re.match(r"CFA=\w*SP(\+\d+)?", row)[1] or 0), saved and int(saved[1])

    def unwind(self, target, *flags, disguise=lambda address: address):
        require("clang", "ld.lld", "llvm-objdump", "llvm-dwarfdump")
        linking = ("-nostdlib", "-static", "-fuse-ld=lld", f"-Wl,-emain,--image-base={TEXT:#x}")
        flags = (f"--target={target.triple}", *OPTIMISED, *linking, "-Wl,-zseparate-code", *flags)
        program = compile_program("call-chain.c", *flags, compiler="clang")
        returns, stack = self.returns(program), bytearray()
        registers = {target.sp: STACK_POINTER, target.pc: returns["leaf"]}
        for function, caller in (("leaf", "middle"), ("middle", "outer"), ("outer", "main")):
            size, saved = self.frame_at(program, target, returns[function] - (function != "leaf"))
            stack += bytes(size)
            value = disguise(returns[caller])
            if saved:
                struct.pack_into(
                    "<I" if target.word == 4 else "<Q", stack, len(stack) + saved, value
                )
            else:
                registers[target.link] = value
        sampled = (2 << target.pc) - 1
        event = Event(
            "cycles", "callchain regs_user stack_user", regs_user=sampled, stack_user=1024
        )
        recording = Recording(event, arch=target.arch)
        recording.mmap(10, TEXT, 0x100000, "/bin/call-chain")
        copy = dict(regs_user=registers, abi=target.word // 4, stack_user=bytes(stack) + bytes(64))
        recording.sample(10, returns["leaf"], callchain=[], **copy)
        self.save(recording)
        (self.tmp / "root" / "bin").mkdir(parents=True, exist_ok=True)
        shutil.copy(program, self.tmp / "root" / "bin")
        self.assertEqual(stacks_of(self, "--symfs", "root"), ["leaf middle outer main"])

    def test_i386(self):
        self.unwind(X86_32, "-fno-pic")

    def test_arm64(self):
        self.unwind(ARM64)

    def test_arm64_with_signed_return_addresses(self):
        self.unwind(ARM64, disguise=lambda address: address | 0x2B << 48)
        self.unwind(ARM64, disguise=lambda address: address | 0x15A3 << 39)

    def test_arm_and_thumb(self):
        self.unwind(ARM, "-marm")
        self.unwind(ARM, "-mthumb", disguise=lambda address: address | 1)
