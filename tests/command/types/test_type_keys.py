"""The sort keys type, typeoff, typecln and symoff, and the recovery of types behind them."""

import itertools
import os
import platform
import random
import unittest

from generator import Event
from harness import PROGRAMS, CommandTest, compile_program, require, rows
from memory_recordings import HEAP, MemoryRecording, Program
from typed_programs import LAST_INT_STORE, sampled, stores, typed_program

MEMBERS = {
    "through_typedef": "struct account +0x50 (limits.high)",
    "through_chain": "struct account +0 (id)",
    "through_either": "struct account +0 (id)",
    "through_result": "struct account +0x4c (limits.low)",
    "through_index": "struct slot +0x8 (count)",
    "through_inner_index": "struct account +0x70 (slots[].count)",
    "through_global_index": "struct account +0x4c (limits.low)",
    "through_union": "struct account +0x60 (value.real|whole)",
    "through_union_index": "struct tagged +0 (number|text)",
    "to_global": "int +0 (no field)",
    "to_local": "struct slot +0x8 (count)",
    "past_the_end": "(unknown)",
    "by_bytes": "(unknown)",
    "through_void": "(unknown)",
}


class TypeTest(CommandTest):
    def event(self, recording, keys):
        self.save(recording)
        return self.json("report", "-s", keys)["events"][0]

    def members(self, recording):
        entries = self.event(recording, "sym,typeoff")["entries"]
        return {entry["keys"]["symbol"]["name"]: entry["keys"]["typeoff"] for entry in entries}


class Recovery(TypeTest):
    def check(self, program, arch):
        counts = {program.instruction(name, LAST_INT_STORE[arch]): 1 for name in MEMBERS}
        self.assertEqual(self.members(sampled(program, counts, arch=arch)), MEMBERS)

    def test_clang(self):
        for arch, level in itertools.product(LAST_INT_STORE, ("-O0", "-O2")):
            with self.subTest(arch=arch, level=level):
                self.check(typed_program(level, "clang", arch), arch)

    @unittest.skipUnless(platform.machine() == "x86_64", "it looks for x86-64 instructions")
    def test_gcc(self):
        for level, *more in ["-O0"], ["-O2"], ["-O2", "-fno-pie", "-no-pie"]:
            with self.subTest(level=level, more=more):
                self.check(typed_program(level, "gcc", "x86_64", *more), "x86_64")

    def test_damaged_debug_info_loses_types_but_no_samples(self):
        program, chance = typed_program(), random.Random(5)
        whole = program.path.read_bytes()
        counts = {program.instruction(name, LAST_INT_STORE["x86_64"]): 1 for name in MEMBERS}
        program.path = self.tmp / "damaged"
        self.save(sampled(program, counts))
        start, end = whole.index(b"clang version") - 2500, len(whole) - 2500
        for _ in range(25):
            damaged = bytearray(whole)
            for _ in range(6):
                damaged[chance.randrange(start, end)] = chance.randrange(256)
            program.path.write_bytes(damaged)
            entries = self.json("report", "-s", "typeoff")["events"][0]["entries"]
            self.assertEqual(sum(entry["samples"] for entry in entries), len(MEMBERS))
            self.output("annotate", "--data-type")


class Keys(TypeTest):
    def test_each_key_groups_by_its_own_detail(self):
        self.save(stores(typed_program(), through_typedef=4, through_result=3, through_chain=1))
        for key, expected in {
            "type": ["100.00% struct account"],
            "typecln": [
                "87.50% struct account: cache-line 1",
                "12.50% struct account: cache-line 0",
            ],
            "typeoff": [
                "50.00% struct account +0x50 (limits.high)",
                "37.50% struct account +0x4c (limits.low)",
                "12.50% struct account +0 (id)",
            ],
        }.items():
            with self.subTest(key):
                self.assertEqual(
                    list(map(" ".join, rows(self.output("report", "-s", key)))), expected
                )

    def test_the_untyped_share_has_its_reasons(self):
        recording = stores(typed_program(), through_typedef=6, through_void=3)
        recording.sample(100, 0x10, period=1)
        self.assertEqual(self.event(recording, "type")["data_types"]["untyped_percent"], 40)
        text = self.output("report", "-s", "type")
        self.assertIn(
            "# Could not be typed: 40.00% "
            "(10.00% without code to decode, 30.00% through untyped pointers)\n",
            text,
        )
        self.assertNotIn("estimate", text)

    def test_code_without_variables_is_said_to_lack_debug_info(self):
        for flag in "-g0", "-g1":
            recording = stores(typed_program("-O2", "clang", "x86_64", flag), through_typedef=2)
            periods = self.event(recording, "type")["data_types"]["periods"]
            self.assertEqual(periods["no_debug_info"], 2, flag)


class Skid(TypeTest):
    def test_a_timer_sample_counts_for_the_access_before_it(self):
        program = typed_program()
        counts = {program.instruction("sum", r"movq\s+(?:88|0x58)\(") + 4: 1}
        timer = Event("cpu-clock", flags="precise_2")
        self.assertEqual(self.members(sampled(program, counts)), {"sum": "(unknown)"})
        self.assertEqual(
            self.members(sampled(program, counts, timer)), {"sum": "struct account +0x58 (next)"}
        )
        self.assertIn("# An estimate", self.output("report", "-s", "type"))

    def test_which_instruction_came_before(self):
        require("ld.lld")
        flags = "--target=x86_64-linux-gnu", "-w", "-nostdlib", "-fuse-ld=lld", "-Wl,-pie"
        program = Program(compile_program("skid-x86_64.s", *flags, compiler="clang"))
        for name, outcome in {
            "straight": "no_debug_info",
            "loop": "no_debug_info",
            "fused": "no_debug_info",
            "join": "no_debug_info",
            "canary": "stack_canary",
            "return": "stack_operation",
            "unclear": "jump_target",
        }.items():
            with self.subTest(name):
                at = program[f"at_{name}"]
                event = self.event(sampled(program, {at: 1}, Event("cpu-clock")), "type,symoff")
                cause = program.symbols.get(f"cause_{name}", at) - program["_start"]
                self.assertEqual(event["data_types"]["periods"][outcome], 1)
                self.assertEqual(event["entries"][0]["keys"]["symoff"], f"[.] _start+{cause:#x}")
                alone = rows(self.output("report", "-s", "symoff"))
                self.assertEqual(alone[0][2], f"_start+{at - program['_start']:#x}")


@unittest.skipUnless(platform.machine() == "x86_64", "it looks for x86-64 instructions")
class Containers(TypeTest):
    def check(self, expected):
        """Of each function: its member for report, and the name that c2c gives the same access."""
        program = Program(self.tmp / "program")
        for function, (member, name) in expected.items():
            with self.subTest(function):
                code = program.instruction(function, "lock")
                self.assertEqual(list(self.members(sampled(program, {code: 1})).values()), [member])
                recording = MemoryRecording(program)
                recording.update(0, HEAP + 24, code=code)
                recording.update(1, HEAP + 56, code=0)
                self.save(recording)
                self.assertIn(f" writes {name},", self.output("c2c", "report", "--findings"))

    def test_rust(self):
        require("rustc")
        home = {name: os.environ[name] for name in ("HOME", "RUSTUP_HOME") if name in os.environ}
        self.execute("rustc", "-Og", PROGRAMS / "containers.rs", "-o", "program", env=home)
        member = "Stats +0x8 (tx)", "Stats.tx"
        plain = "AtomicU64 +0 (no field)", "counts[]"
        self.check({"in_arc": member, "in_box": member, "in_vec": member, "in_slice": plain})

    def test_go(self):
        require("go")
        self.execute("go", "build", "-o", "program", PROGRAMS / "containers.go")
        member = "main.Stats +0x8 (tx)", "main.Stats.tx"
        plain = "int64 +0 (no field)", "counts[]"
        self.check({"main.inPointer": member, "main.inSlice": member, "main.inNumbers": plain})
