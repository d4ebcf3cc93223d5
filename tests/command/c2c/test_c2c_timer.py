"""c2c's estimate from timer samples."""

import os
import platform

import contention_cases
from harness import CommandTest, compile_program, require, require_recording, rows
from memory_recordings import HEAP, PID, Program, TimerRecording

RDX, RSI, RDI, R9 = 3, 4, 5, 17
READ, WRITE = False, True


def assembled(arch, *flags):
    require("ld.lld")
    flags = (f"--target={arch}-linux-gnu", "-w", "-nostdlib", "-fuse-ld=lld", "-Wl,-pie", *flags)
    return Program(compile_program(f"accesses-{arch}.s", *flags, compiler="clang"))


class Decoding(CommandTest):
    def decode(self, program, label, registers, arch="x86_64"):
        """(address, whether it writes), or the reason why there is none."""
        recording = TimerRecording(program, arch)
        recording.tick(*((thread, program[f"after_{label}"], registers) for thread in range(2)))
        self.save(recording)
        report = self.json("c2c", "report", "--show-all")
        if not report["lines"]:
            return [reason for reason, count in report["left_out"].items() if count == 2]
        (line,) = report["lines"]
        return int(line["address"], 16) + line["offsets"][0]["offset"], bool(line["writes"])

    def test_x86_64(self):
        program, registers = assembled("x86_64"), {RDI: HEAP, RDX: 24, RSI: 3, R9: HEAP + 64}
        for label, expected in {
            "atomic": (HEAP + 8, WRITE),
            "indexed": (HEAP + 28, READ),
            "global": (program["counters"] + 8, READ),
            "vector_store": (HEAP + 64, WRITE),
            "compare_exchange": (HEAP + 56, WRITE),
            "compare": (HEAP + 1, READ),
            "load_to_update": (HEAP + 32, WRITE),
            "constant_base": (program["counters"] + 16, READ),
            "constant_index": (program["counters"] + 3, READ),
            "lea": [],
            "overwritten_base": ["register_overwritten"],
            "overwritten_index": ["register_overwritten"],
            "exchanged_base": ["register_overwritten"],
            "thread_local": [],
            "jump_target": ["jump_target"],
            "loop_body": (HEAP + 40, WRITE),
            "masked_index": (HEAP + 8, READ),
            "fused_compare": (HEAP + 16, READ),
            "load_of_element_0": (HEAP + 24, WRITE),
            "load_of_element_8": (HEAP + 24, READ),
            "undecodable": ["undecodable"],
        }.items():
            with self.subTest(label):
                self.assertEqual(self.decode(program, label, registers), expected)

    def test_arm64(self):
        program, tag = assembled("aarch64"), 0xB4 << 56
        registers = {1: tag | HEAP + 64, 2: 0xFFFFFFFE, 3: 1}
        for label, expected in {
            "atomic": (HEAP + 64, WRITE),
            "compare_exchange": (HEAP + 64, WRITE),
            "acquire": (HEAP + 64, READ),
            "indexed": (HEAP + 56, READ),
            "byte_store": (HEAP + 65, WRITE),
            "pair": (HEAP + 80, READ),
            "post_index": (HEAP + 56, WRITE),
            "pre_index": (HEAP + 64, READ),
            "load_to_update": (HEAP + 64, WRITE),
            "exclusive_store": (HEAP + 64, WRITE),
            "constant_base": (program["counters"] + 16, READ),
            "add": [],
            "overwritten_base": ["register_overwritten"],
            "exchanged_base": ["register_overwritten"],
            "jump_target": ["jump_target"],
        }.items():
            with self.subTest(label):
                self.assertEqual(self.decode(program, label, registers, "aarch64"), expected)

    def test_a_stripped_binary_is_decoded_from_its_call_frame_rules(self):
        program = assembled("x86_64")
        program.path = assembled("x86_64", "-s").path
        self.assertEqual(self.decode(program, "atomic", {RDI: HEAP}), (HEAP + 8, WRITE))


class Estimates(CommandTest):
    def setUp(self):
        self.program = assembled("x86_64")
        self.recording = TimerRecording(self.program)

    def writer(self, thread, offset):
        return thread, self.program["after_atomic"], {RDI: HEAP + offset - 8}

    def reader(self, thread, offset):
        return thread, self.program["after_indexed"], {RDI: HEAP + offset - 16}

    def findings(self):
        self.save(self.recording)
        return self.output("c2c", "report", "--findings")

    def assert_no_contention(self, ending=""):
        self.assertRegex(
            self.findings(),
            rf"^No contention found in \d+ timer samples \(an estimate\){ending}\.\n$",
        )

    def test_it_is_labelled_and_invents_no_counts(self):
        self.recording.tick(self.writer(0, 0), self.writer(1, 8), count=100)
        self.assertRegex(
            self.findings(), r"^1\. false sharing(.|\n)*Estimate .* 199 of 200 samples"
        )
        for form in ("--stdio", "--json", "--stats"):
            self.assertNotIn("hitm", self.output("c2c", "report", form).lower())
        self.assert_fails(["c2c", "report", "-d", "lcl"], "timer samples")

    def test_sizes_decide_what_overlaps(self):
        self.recording.tick(self.writer(0, 0), self.reader(1, 4), count=100)
        self.assertIn("true", self.findings().splitlines()[0])

    def test_arm64(self):
        program = assembled("aarch64")
        self.recording = TimerRecording(program, "aarch64")
        samples = [
            (n, program["after_compare_exchange"], {1: program["counters"] + 4 * n})
            for n in range(2)
        ]
        self.recording.tick(*samples, count=100)
        self.assertRegex(
            self.findings(), r"^1\. false sharing on counters(.|\n)*\+0x4 \(offset 0x4, 4 bytes"
        )

    def test_a_line_that_is_written_first_and_then_only_read(self):
        self.recording.tick(self.writer(2, 0), count=50)
        self.recording.now += 10**7
        self.recording.tick(self.reader(0, 0), self.reader(1, 8), count=100)
        self.assert_no_contention()

    def test_threads_that_take_turns(self):
        for turn in range(100):
            self.recording.tick(self.writer(turn % 2, turn % 2 * 8), count=2)
        self.assert_no_contention(", but no threads ran at once")

    def test_threads_that_stay_busy_between_their_turns(self):
        for turn in range(60):
            waiting = (1 - turn % 2, self.program["after_lea"], {})
            self.recording.tick(self.writer(turn % 2, turn % 2 * 8), waiting, count=5)
        self.assert_no_contention()

    def test_sharing_too_light_to_overlap_is_no_all_clear(self):
        idle = [(thread, self.program["after_lea"], {}) for thread in (0, 1)]
        for distance, phrase in (0, "cannot tell: 40 of 880 .* 1 written line"), (64, "^No cont"):
            self.recording = TimerRecording(self.program)
            for turn in range(40):
                self.recording.tick(self.writer(turn % 2, turn % 2 * distance), idle[1 - turn % 2])
                self.recording.tick(*idle, count=10)
            self.assertRegex(" ".join(self.findings().split()), phrase)

    def test_many_lost_samples_are_no_all_clear(self):
        self.recording.tick(self.writer(0, 0), self.writer(1, 64), count=100)
        self.recording.lost(20)
        self.assert_no_contention()
        self.recording.lost(20)
        self.assertIn("cannot tell: 40 were lost", self.findings())

    def test_threads_on_one_cpu(self):
        for turn in range(200):
            _, code, registers = self.writer(0, turn % 2 * 8)
            self.recording.sample(PID, code, tid=PID + turn % 2, cpu=0, regs_user=registers)
        self.assert_no_contention(", but no threads ran at once")

    def test_threads_that_seldom_run_at_once(self):
        self.recording.tick(self.writer(0, 0), count=200)
        self.recording.tick(self.writer(0, 0), self.writer(1, 64), count=11)
        self.assert_no_contention(", but threads ran at once in only 21")
        self.assertEqual(self.json("c2c", "report")["simultaneous_samples"], 21)
        self.assertIn("idle CPUs", self.perfscope("c2c", "report").stderr)

    def test_too_few_samples(self):
        self.recording.tick(self.writer(0, 0), self.writer(1, 8), count=5)
        self.assertRegex(self.findings(), r"^1\. cannot tell .*too few samples")

    def test_a_side_that_is_left_out_is_not_called_no_contention(self):
        hidden = (1, self.program["after_jump_target"], {RDI: HEAP + 8})
        self.recording.tick(self.writer(0, 0), hidden, count=100)
        self.assertIn(
            "cannot tell: the estimate left out 100 of 200 samples: 100 in _start", self.findings()
        )

    def test_a_missing_binary_is_not_called_no_contention(self):
        self.recording.tick((0, 0x1000, {}), count=200)
        self.assertEqual(
            self.findings(),
            "No finding, but cannot tell: the estimate left out 200 of 200 samples: "
            "200 in unknown code.\n",
        )
        self.assertIn("200 without a binary", self.perfscope("c2c", "report").stderr)


class RealPrograms(CommandTest):
    MILLISECONDS = (100, 200, 400, 800, 1600)
    ENOUGH_AT_ONCE = 1000
    PERIOD_SECONDS = 250e-6

    def samples_at_once(self):
        """How many samples closely follow another thread's. perf counts, so a blind c2c fails."""
        lines = rows(self.perf("script", "-i", "perf.data", "-G", "-F", "tid,time"))
        samples = [(tid, float(time.rstrip(":"))) for tid, time in lines]
        return sum(
            tid != next_tid and next_time - time < self.PERIOD_SECONDS
            for (tid, time), (next_tid, next_time) in zip(samples, samples[1:])
        )

    def check(self, program, case, expected):
        """The result is an estimate, so one wrong run is allowed if a longer one is right."""
        wrong = []
        for milliseconds in self.MILLISECONDS:
            contention_cases.record(self, program, case, milliseconds)
            report = self.json("c2c", "report")
            if contention_cases.outcome(expected, report) == "right":
                return
            # Contention cannot be seen in threads that seldom ran at once.
            if not expected or self.samples_at_once() >= self.ENOUGH_AT_ONCE:
                wrong.append(contention_cases.verdicts(report))
            self.assertLess(len(wrong), 2, f"expected {expected}, found {wrong}")
        self.skipTest("by perf's count, the machine is too busy to run two threads at once")

    def test_every_case(self):
        require_recording()
        if len(os.sched_getaffinity(0)) < 2 or platform.machine() not in ("x86_64", "aarch64"):
            self.skipTest("it needs two CPUs of x86-64 or arm64")
        program = compile_program("contention.c", "-O2")
        for case, expected in contention_cases.CASES.items():
            with self.subTest(case):
                self.check(program, case, expected)
