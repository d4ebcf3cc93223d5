"""c2c's verdicts on hardware samples, and the names that it gives to data."""

import itertools
import platform
import random
import re
import unittest

from generator import data_src
from harness import CommandTest, compile_program
from memory_recordings import HEAP, HITM, L1_LOAD, PEER, PID, STORE, MemoryRecording, Program

VERDICTS = re.compile("true and false sharing|false sharing|true sharing")


def updates(*accesses, program=None, **values):
    """A recording in which each (thread, address) is updated."""
    recording = MemoryRecording(program)
    for thread, address in accesses:
        recording.update(thread, address, **values)
    return recording


class FindingsTest(CommandTest):
    def findings(self, recording, *options):
        self.save(recording)
        return self.output("c2c", "report", "--findings", *options)

    def names(self, recording):
        self.save(recording)
        return [part["name"] for part in self.json("c2c", "report")["findings"][0]["parts"]]


class Verdicts(FindingsTest):
    def assert_verdicts(self, recording, *expected):
        """Also that the words of a verdict stand nowhere else."""
        self.assertEqual(VERDICTS.findall(self.findings(recording)), list(expected))

    def test_false_true_and_both(self):
        self.assert_verdicts(updates((0, HEAP), (1, HEAP + 8)), "false sharing")
        self.assert_verdicts(updates((0, HEAP), (1, HEAP)), "true sharing")
        both = updates((0, HEAP), (1, HEAP + 8), (0, HEAP + 16), (1, HEAP + 16))
        self.assert_verdicts(both, "true and false sharing")

    def test_the_whole_text(self):
        recording = updates((0, HEAP + 64), weight=100)
        recording.access(1, HEAP + 64 + 16, HITM, 30, weight=100)
        self.assertEqual(self.findings(recording), EXPECTED_TEXT)

    def test_a_stray_sample_does_not_decide(self):
        recording = updates((0, HEAP), (1, HEAP + 8), count=100)
        recording.access(1, HEAP, STORE, 4)
        self.assert_verdicts(recording, "false sharing")

    def test_a_rare_writer_among_readers(self):
        recording = MemoryRecording()
        recording.access(0, HEAP, HITM, 500)
        recording.access(1, HEAP, STORE, 5)
        self.assert_verdicts(recording, "true sharing")

    def test_threads_with_few_samples_each(self):
        self.assert_verdicts(
            updates(*((n, HEAP + 8 * n) for n in range(4)), count=5), "false sharing"
        )

    def test_hitms_beside_a_lock_that_all_take(self):
        recording = MemoryRecording()
        for thread in range(2):
            recording.access(thread, HEAP, data_src("load", "l1 hit", lock="locked"), 20)
            recording.access(thread, HEAP + 16, HITM, 20)
        self.assert_verdicts(recording, "true sharing")

    def test_neighbours_in_one_word_are_only_likely(self):
        self.assertIn("1. likely false sharing", self.findings(updates((0, HEAP), (1, HEAP + 4))))

    def test_cannot_tell(self):
        unwritten = MemoryRecording()
        for thread in range(2):
            unwritten.access(thread, HEAP + 8 * thread, HITM, 50)
        stores = MemoryRecording()
        stores.access(0, HEAP, STORE, 50)
        for recording, reason in [
            (updates((0, HEAP), (1, HEAP + 8), count=1), "too few samples"),
            (updates((0, HEAP), (0, HEAP + 8)), "only one thread"),
            (unwritten, "no write"),
            (updates((0, HEAP), count=1, load=L1_LOAD), "too few samples"),
            (stores, "no loads"),
        ]:
            self.assertRegex(self.findings(recording), f"cannot tell.*{reason}")
            self.assert_verdicts(recording)

    def test_no_contention(self):
        recording = updates((0, HEAP), (1, HEAP + 8), load=L1_LOAD)
        self.assertEqual(self.findings(recording), "No contention found in 80 memory samples.\n")
        for thread in range(2):
            recording.access(thread, HEAP + 64, PEER, 10)
        self.assertEqual(self.findings(recording), "No contention found in 100 memory samples.\n")

    def test_ranked_by_latency_and_cut_short_in_the_report(self):
        recording = MemoryRecording()
        for line, thread in itertools.product(range(12), range(2)):
            recording.update(thread, HEAP + 64 * line, 30 - line, weight=10 * line + 10)
        ranked = re.findall(r"^\d+\. .* line (\w+)", self.findings(recording), re.M)
        self.assertEqual(ranked, [hex(HEAP + 64 * line) for line in range(11, -1, -1)])
        opening = self.output("c2c", "report").split("\n\n")[0].splitlines()
        self.assertEqual({line[0] for line in opening}, {"#"})
        self.assertEqual(len(VERDICTS.findall(" ".join(opening))), 10)
        self.assertEqual(opening[-1], "# 2 more: --findings lists them all.")

    def test_many_small_lines_are_not_called_no_contention(self):
        recording = updates(*((0, HEAP + 64 * line) for line in range(1200)), count=1)
        self.assertRegex(
            " ".join(self.findings(recording).split()),
            r"^1\. cannot tell for line \w+ \(\[heap\]\) and 9 more: .* in app\+0x0 1190 more",
        )
        self.assertIn("1190 more contended lines", self.findings(recording))
        self.assertIn("1200. cannot tell", self.findings(recording, "--show-all"))

    def test_long_and_hostile_names_stay_within_100_columns(self):
        name = "n" * 300
        app, recording = self.binary("app", [name, "main"]), MemoryRecording(more="callchain")
        recording.load(PID, app)
        recording.comm(PID, "\x1b[2J\nx")
        recording.mmap(PID, HEAP, 4096, f"/dev/shm/{name}", data=True, shared=True)
        for thread in range(2):
            recording.update(thread, HEAP + 8 * thread, code=app.stack(f"{name} main"))
        self.save(recording)
        opening = self.output("c2c", "report").split("\n\n")[0]
        self.assertEqual(max(map(len, opening.splitlines())), 100)
        self.assertIn(r"100 (\x1b[2J\x0ax)", opening)
        self.assertIn("<- main", opening)


EXPECTED_TEXT = """\
1. false sharing on [heap], line 0x7f0000000040
   Thread 100 writes [heap]+0x40, while thread 101 reads [heap]+0x50 on the same line.
   Evidence: 50 HITMs, 100.0% of all, that waited 5000 cycles; 70 samples, 2 threads.
   Data: unnamed data in [heap] at 0x7f0000000000.

   offset         0x0      0x8      0x10     0x18     0x20     0x28     0x30     0x38
   data           a....... ........ b....... ........ ........ ........ ........ ........
   thread 100     W....... ........ ........ ........ ........ ........ ........ ........
   thread 101     ........ ........ R....... ........ ........ ........ ........ ........
                  W writes, R only reads

   a  [heap]+0x40 (offset 0x0, one thread's)
      20 writes, 20 reads by 100 (app) in app+0x0
   b  [heap]+0x50 (offset 0x10)
      30 reads by 101 (app) in app+0x0

   Remedy: Put [heap]+0x40 and [heap]+0x50 on separate lines: pad or align them, as with
   alignas(64).
"""


class StaticNames(FindingsTest):
    def names_at(self, program, symbol, *offsets):
        accesses = [(n % 2, program[symbol] + offset) for n, offset in enumerate(offsets)]
        return self.names(updates(*accesses, program=program))

    def test_members_and_elements(self):
        builds = [
            ("gcc",),
            ("gcc", "-no-pie", "-gdwarf-4"),
            ("clang", "-fuse-ld=lld"),
            ("gcc", "-gsplit-dwarf"),
        ]
        for compiler, *flags in builds:
            with self.subTest(compiler=compiler, flags=flags):
                program = Program(compile_program("layouts.c", *flags, compiler=compiler))
                self.assertEqual(
                    self.names_at(program, "nested", 0, 2, 32, 36, 40),
                    ["nested.flag", "nested+0x2", "nested.slots[1].count", "nested.as_number"],
                )
                self.assertEqual(
                    self.names_at(program, "grid", 4, 24), ["grid[0][1]", "grid[1][2]"]
                )
                self.assertEqual(
                    self.names_at(program, "far_queue", 0, 12),
                    ["far_queue.head", "far_queue.counts.taken"],
                )
                self.assertIn(
                    "far_queue (struct queue, 16 bytes) from layouts.c:25",
                    self.output("c2c", "report"),
                )
                calls = next(symbol for symbol in program.symbols if "calls" in symbol)
                self.assertEqual(self.names_at(program, calls, 0, 8), ["calls[0]", "calls[1]"])

    def test_classes(self):
        self.assertEqual(
            self.names_at(Program(compile_program("layouts.cc")), "_ZN3app4poolE", 0, 16),
            ["pool.references", "pool.free_counts[1]"],
        )

    def test_a_cxx_mutex_is_one_part(self):
        program = Program(compile_program("layouts.cc"))
        self.assertEqual(self.names_at(program, "_ZN3app7accountE", 0, 8), ["account.lock"])

    def test_symbols_without_debug_info(self):
        program = Program(compile_program("layouts.c", "-g0"))
        self.assertEqual(
            self.names_at(program, "far_queue", 0, 8), ["far_queue+0x0", "far_queue+0x8"]
        )

    def test_an_array_gets_its_own_remedy(self):
        self.names_at(Program(compile_program("layouts.c")), "grid", 0, 4)
        self.assertRegex(
            self.output("c2c", "report"), r"1\. false sharing(.|\n)*elements of grid\[0\]"
        )


@unittest.skipUnless(platform.machine() == "x86_64", "it looks for x86-64 instructions")
class Chains(FindingsTest):
    def test_a_chain_starts_at_the_call_into_the_cxx_library(self):
        program = Program(compile_program("layouts.cc", "-O2"))
        code = program.instruction("retain", r"xchg")
        recording = updates((0, HEAP), (1, HEAP), program=program, code=code)
        text = " ".join(self.findings(recording).split())
        self.assertRegex(text, r" in \S+::operator= \(atomic_base.h:\d+\) <- retain \(layouts.cc")
        self.assertIn("::store", self.output("c2c", "report", "--json"))


@unittest.skipUnless(platform.machine() == "x86_64", "it looks for x86-64 instructions")
class PointerNames(FindingsTest):
    def recording(self, program, function, offset=12, **options):
        """Thread 0 writes in the function, and thread 1 the line's start, in unknown code."""
        recording = MemoryRecording(program, **options)
        recording.update(
            0, HEAP + offset, code=program.instruction(function, r"mov.\s+\$(?:77|0x4d),")
        )
        recording.update(1, HEAP, code=0)
        return recording

    def test_the_type_of_the_base_register(self):
        members = ["head", "counts.taken"]
        for compiler, level in itertools.product(("gcc", "clang"), ("-O0", "-O1")):
            program = Program(compile_program("layouts.c", level, compiler=compiler))
            for function, owner in [
                ("through_argument", "struct queue"),
                ("through_global", "struct queue"),
                ("through_member", "struct queue"),
                ("main", "local"),
            ]:
                with self.subTest(compiler=compiler, level=level, function=function):
                    names = self.names(self.recording(program, function))
                    self.assertEqual(names, [f"{owner}.{member}" for member in members])

    def test_an_index_steps_over_whole_structs(self):
        recording = self.recording(Program(compile_program("layouts.c")), "through_index", 24)
        self.assertEqual(self.names(recording), ["[heap]+0x0", "struct slot.count"])

    def test_no_guesses(self):
        program, unnamed = Program(compile_program("layouts.c")), ["[heap]+0x0", "[heap]+0xc"]
        self.assertEqual(self.names(self.recording(program, "through_void")), unnamed)
        self.assertEqual(self.names(self.recording(program, "through_argument", flags="")), unnamed)

    def test_damaged_debug_info_and_code(self):
        program, chance = Program(compile_program("layouts.c")), random.Random(3)
        whole = program.path.read_bytes()
        code = program.instruction("through_member", r"mov.\s+\$(?:77|0x4d),")
        program.path = self.tmp / "damaged"
        recording = updates((0, HEAP + 12), (1, HEAP), program=program, code=code)
        for thread, offset in enumerate((0, 32)):
            recording.update(thread, program["nested"] + offset)
        self.save(recording)
        # The debug sections follow the compiler's comment.
        debug_start = whole.index(b"GCC:")
        for _ in range(40):
            damaged = bytearray(whole)
            for _ in range(4):
                damaged[debug_start + chance.randrange(1500)] = chance.randrange(256)
            damaged[code - program.bias - chance.randrange(8)] = chance.randrange(256)
            program.path.write_bytes(damaged)
            self.assertEqual(len(self.json("c2c", "report")["findings"]), 2)
