"""Sharing that a timer shows only indirectly: in arrays, in rings, at jump targets and in turns."""

import random

import jit_files
from harness import CommandTest, require
from memory_recordings import HEAP, PID, Program, TimerRecording

RAX, RSI, RDI, FLAGS = 0, 4, 5, 9
ZERO = 0x40
FALSE, TRUE, BOTH = "false sharing", "true sharing", "true and false sharing"
UNKNOWN = "cannot tell"

SWEEP = "1: add [rdi + rsi * 8], rax; after: add rsi, 2; cmp rsi, rdx; jne 1b; ret"
ATOMIC = "lock add qword ptr [rdi + rsi * 8], 1; after: ret"


class PatternTest(CommandTest):
    def assemble(self, code, arch="x86_64", function="work", source="code.s"):
        """Starts a recording of a function."""
        require("clang", "ld.lld")
        head = ".intel_syntax noprefix\n" if arch == "x86_64" else ""
        (self.tmp / source).write_text(
            f'{head}.globl _start\n_start: ret\n.type "{function}", %function\n"{function}":\n'
            f'{code}\n.size "{function}", . - "{function}"\n'
        )
        flags = [f"--target={arch}-linux-gnu", "-nostdlib", "-fuse-ld=lld", "-static"]
        self.execute("clang", *flags, "-g", "-x", "assembler", source, "-o", "code")
        self.program, self.arch = Program(self.tmp / "code"), arch
        self.restart()

    def restart(self):
        self.recording, self.chance = TimerRecording(self.program, self.arch), random.Random(1)

    def at(self, thread, label, registers=()):
        return thread, self.program[label], {RDI: HEAP} | dict(registers)

    def report(self):
        self.save(self.recording)
        return self.json("c2c", "report")

    def verdicts(self):
        return [finding["verdict"] for finding in self.report()["findings"]]

    def visit(self, index_of, count=400):
        """Two threads at `after`, each on the element that index_of(thread) gives."""
        self.restart()
        for _ in range(count):
            self.recording.tick(*(self.at(n, "after", {RSI: index_of(n)}) for n in (0, 1)))

    def below(self, limit):
        return self.chance.randrange(limit)


class Arrays(PatternTest):
    def test_interleaved_elements_are_one_finding_however_sparse(self):
        self.assemble(SWEEP)
        for chunk, elements in (1, 64), (1, 4096), (3, 120_000), (1, 120_000):
            with self.subTest(chunk=chunk, elements=elements):
                rounds = elements // (2 * chunk)
                self.visit(lambda n: (2 * self.below(rounds) + n) * chunk + self.below(chunk))
                (finding,) = self.report()["findings"]
                self.assertEqual((finding["verdict"], finding["stride"]), (FALSE, 16 * chunk))
                self.assertAlmostEqual(finding["lines"], elements / 8, delta=elements / 400)
                self.assertIn("one block", finding["remedy"])

    def test_irregular_owners(self):
        self.assemble(SWEEP)
        owned = random.Random(2).sample(range(256), 256)
        self.visit(lambda n: owned[2 * self.below(128) + n])
        (finding,) = self.report()["findings"]
        self.assertEqual((finding["verdict"], finding["stride"]), (FALSE, None))

    def test_a_histogram_wants_a_copy_for_each_thread(self):
        self.assemble(ATOMIC)
        self.visit(lambda n: self.below(128))
        (finding,) = self.report()["findings"]
        self.assertEqual((finding["verdict"], finding["lines"]), (BOTH, 16))
        self.assertIn("per-thread copy", finding["remedy"])
        self.visit(lambda n: 8 * self.below(16))
        self.assertEqual(self.verdicts(), [TRUE])

    def test_what_shares_no_line_gets_no_finding(self):
        self.assemble(ATOMIC)
        for name, index_of in {
            "blocks": lambda n: 2048 * n + self.below(2048),
            "alternate lines": lambda n: 16 * self.below(256) + 8 * n + self.below(8),
            "other members in alternate lines": lambda n: 16 * self.below(8000) + 9 * n,
        }.items():
            with self.subTest(name):
                self.visit(index_of)
                self.assertEqual(set(self.verdicts()) - {UNKNOWN}, set())
        self.assemble("mov rax, [rdi + rsi * 8]; after: ret")
        self.visit(lambda n: 2 * self.below(64) + n)
        self.assertIn("No contention", self.report()["no_finding"])

    def test_threads_that_come_one_after_the_other(self):
        self.assemble(SWEEP)
        for turn in range(20):
            for _ in range(40):
                index = 2 * self.below(512) + turn % 2
                self.recording.tick(self.at(turn % 2, "after", {RSI: index}), self.at(3, "_start"))
        self.assertEqual(self.verdicts(), [])

    def test_what_cannot_be_judged_is_no_all_clear(self):
        for code, elements, reason in (SWEEP, 128, "sweep"), (ATOMIC, 130_000, "so many lines"):
            self.assemble(code)
            self.visit(lambda n: self.below(elements), count=100)
            (finding,) = self.report()["findings"]
            self.assertEqual(finding["verdict"], UNKNOWN)
            self.assertIn(reason, finding["explanation"])
            self.assertRegex(self.output("c2c", "report", "--findings"), r"in\s+work")


class Producers(PatternTest):
    def test_a_ring_whose_stores_are_never_sampled(self):
        side = "mov rax, [rdi + {other}]; wait{n}: cmp rax, rdx; je 1f; add rdx, 1; go{n}: nop;"
        side += "mov [rdi + {own}], rdx; 1: ret;"
        for tail, expected in (8, [BOTH]), (64, [TRUE, TRUE]):
            self.assemble(side.format(n=0, own=0, other=tail) + side.format(n=1, own=tail, other=0))
            for _ in range(50):
                self.recording.tick(self.at(0, "wait0"), self.at(1, "wait1"), count=2)
                self.recording.tick(self.at(0, "go0"), self.at(1, "go1"))
            self.assertEqual(self.verdicts(), expected)
            self.assertEqual(self.report()["totals"]["writes"], 0)

    def test_a_store_behind_a_branch_is_not_assumed(self):
        self.assemble("mov rax, [rdi]; after: cmp rax, rdx; jge 1f; mov [rdi], rdx; 1: ret")
        self.visit(lambda n: 0)
        self.assertIn("No contention", self.report()["no_finding"])
        self.restart()
        for value in range(100):
            self.recording.tick(*(self.at(n, "after", {RAX: value}) for n in (0, 1)))
        self.assertEqual(self.verdicts(), [TRUE])

    def test_nearby_writes_count_though_stores_are_sampled_on_other_lines(self):
        self.assemble(
            "mov rax, [rdi]; after: cmp rax, rdx; jge 1f; mov [rdi], rdx; 1: ret;"
            "mov [rdi], rax; stored: ret"
        )
        self.recording.tick(self.at(0, "stored", {RDI: HEAP + 1024}))
        for value in range(100):
            own = ({RAX: value, RDI: HEAP + 8 * n} for n in (0, 1))
            self.recording.tick(*(self.at(n, "after", values) for n, values in enumerate(own)))
        self.assertEqual(self.verdicts(), [FALSE])

    def test_sweeps_that_wait_at_different_offsets_are_no_false_sharing(self):
        code = "1: mov [rdi], rax; put: add rdi, {0}; jnz 1b; ret;"
        code += "1: mov rax, [rdi]; get: add rdi, {0}; jnz 1b; ret"
        for step, verdict in (8, UNKNOWN), (64, FALSE):
            self.assemble(code.format(step))
            for _ in range(400):
                put, get = (HEAP + 64 * self.below(64) + offset for offset in (48, 0))
                self.recording.tick(self.at(0, "put", {RDI: put}), self.at(1, "get", {RDI: get}))
            self.assertEqual(self.verdicts(), [verdict])

    def test_a_flag_beside_its_data(self):
        self.assemble(
            "mov [rdi + 8], rdx; data: mov qword ptr [rdi], 1; ret; mov rax, [rdi]; flag: ret"
        )
        self.recording.tick(self.at(0, "data"), self.at(1, "flag"), count=100)
        self.assertEqual(self.verdicts(), [TRUE])


class JumpTargets(PatternTest):
    def test_registers_tell_the_arms_of_an_if(self):
        self.assemble(
            "test rsi, rsi; je 1f; lock add qword ptr [rdi], 1; first: jmp join;"
            "1: lock add qword ptr [rdi + 8], 1; join: ret"
        )
        second = self.at(1, "join", {RSI: 0})
        self.recording.tick(self.at(0, "join", {RSI: 1}), second, count=30)
        self.recording.tick(self.at(0, "first", {RSI: 1}), second, count=70)
        report = self.report()
        self.assertEqual(self.verdicts(), [FALSE])
        self.assertEqual((report["totals"]["writes"], report["left_out"]["jump_target"]), (170, 0))

    def test_arm64(self):
        self.assemble("cbz x2, join; str x0, [x1]; join: ret", "aarch64")
        self.recording.tick(*(self.at(n, "join", {1: HEAP, 2: n}) for n in (0, 1)), count=100)
        self.assertEqual((self.verdicts(), self.report()["totals"]["writes"]), ([], 100))

    def test_flags_tell_whether_a_store_was_skipped(self):
        self.assemble("call rdx; add eax, ecx; jz join; mov [rdi], rax; join: ret")
        for flags, verdicts, writes in (0, [TRUE], 200), (ZERO, [], 100):
            self.restart()
            self.recording.tick(self.at(0, "join"), self.at(1, "join", {FLAGS: flags}), count=100)
            self.assertEqual(
                (self.verdicts(), self.report()["totals"]["writes"]), (verdicts, writes)
            )

    def test_otherwise_a_thread_must_be_seen_on_the_way(self):
        self.assemble("add eax, ecx; jnz join; arm: lock add qword ptr [rdi], 1; join: ret")
        self.recording.tick(self.at(0, "arm"))
        self.recording.tick(self.at(0, "join"), self.at(1, "join"), count=100)
        report = self.report()
        self.assertEqual(
            (report["totals"]["writes"], report["left_out"]["jump_target"]), (100, 100)
        )
        self.assertEqual(report["left_out_in"], [dict(symbol="work", dso="code", samples=100)])
        self.assertIn("cannot tell", report["no_finding"])


class Turns(PatternTest):
    def verdicts_of(self, access, share):
        """Each thread is in its loop for that share of the time, and otherwise elsewhere."""
        self.assemble(f"1: {access}; after: dec ecx; jnz 1b; ret; elsewhere: ret")
        for _ in range(1000):
            labels = ["after" if self.chance.random() < share else "elsewhere" for _ in (0, 1)]
            self.recording.tick(*(self.at(n, labels[n], {RSI: 8 * n}) for n in (0, 1)))
        return self.verdicts()

    def test_bursts_that_fit_into_the_time_may_be_turns(self):
        update = "lock add qword ptr [rdi + rsi], 1"
        self.assertEqual(self.verdicts_of(update, 0.5), [UNKNOWN])
        self.assertIn("short turns", self.report()["findings"][0]["explanation"])
        self.assertEqual(self.verdicts_of(update, 0.8), [FALSE])

    def test_single_accesses_between_other_work_are_no_bursts(self):
        self.assertEqual(self.verdicts_of("call rdx; add [rdi + rsi], rax", 0.5), [FALSE])
        self.assertEqual(self.verdicts_of("lock cmpxchg [rdi + rsi], rdx", 0.5), [FALSE])


class JitCode(CommandTest):
    def test_a_jitdump_has_the_bytes(self):
        lock_inc_at_rdi, ret = bytes.fromhex("f048ff07"), b"\xc3"
        record = jit_files.load(0, "JS:*count", 1)[: -jit_files.CODE_SIZE]
        path = self.tmp / f"jit-{PID}.dump"
        code = (lock_inc_at_rdi + ret).ljust(jit_files.CODE_SIZE, ret)
        path.write_bytes(jit_files.dump(record + code))
        recording = TimerRecording(None)
        recording.mmap(PID, jit_files.CODE, 0x1000, "//anon")
        recording.mmap(PID, 0x1000, 0x1000, path)
        after = jit_files.CODE + len(lock_inc_at_rdi)
        recording.tick(*((n, after, {RDI: HEAP + 8 * n}) for n in (0, 1)), count=100)
        self.save(recording)
        (finding,) = self.json("c2c", "report")["findings"]
        self.assertEqual(finding["verdict"], FALSE)
        self.assertEqual(finding["parts"][1]["sites"][0]["calls"][0]["symbol"], "JS:*count")


class Remedies(PatternTest):
    def remedy(self, index_of, **options):
        self.assemble(ATOMIC, **options)
        self.visit(index_of, count=100)
        return self.report()["findings"][0]["remedy"]

    def test_padding_in_the_language_of_the_source(self):
        for source, words in {
            "a.c": "_Alignas(64)",
            "a.cc": " alignas(64)",
            "a.rs": "#[repr(align(64))]",
            "a.go": "_ [64]byte",
        }.items():
            with self.subTest(source):
                self.assertIn(words, self.remedy(lambda n: n, source=source))

    def test_well_known_code(self):
        for function, index_of, words in [
            ("main._omp_fn.0", lambda n: 2 * self.below(64) + n, "schedule(static)"),
            ("main._omp_fn.0", lambda n: 0, "reduction"),
            ("_ZNSt16_Sp_counted_base10_M_releaseEv", lambda n: 0, "const reference"),
            ("pthread_rwlock_rdlock", lambda n: 0, "even its readers"),
            ("runtime.chansend", lambda n: 0, "batches"),
        ]:
            with self.subTest(function):
                self.assertIn(words, self.remedy(index_of, function=function))
