"""The arm64 accesses that compilers make for floating point, and through copied pointers."""

from harness import CommandTest, require
from memory_recordings import HEAP, Program, TimerRecording


class Decoding(CommandTest):
    def report(self, code, registers):
        """Of two threads that are sampled just after `code`."""
        require("clang", "ld.lld")
        text = f".globl _start\n.type _start, %function\n_start: {code}\nafter: ret\n"
        (self.tmp / "code.s").write_text(text + ".size _start, . - _start\n")
        flags = ["--target=aarch64-linux-gnu", "-nostdlib", "-fuse-ld=lld", "-static"]
        self.execute("clang", *flags, "code.s", "-o", "code")
        program = Program(self.tmp / "code")
        recording = TimerRecording(program, "aarch64")
        recording.tick(*((n, program["after"], registers(n)) for n in range(2)), count=100)
        self.save(recording)
        return self.json("c2c", "report", "--show-all")

    def test_the_size_of_a_store_tells_false_sharing_from_true(self):
        for register, size in ("b0", 1), ("h0", 2), ("q0", 16):
            for distance, verdict in (size, "false"), (size // 2, "true"):
                with self.subTest(register, distance=distance):
                    report = self.report(
                        f"str {register}, [x1]", lambda n: {1: HEAP + n * distance}
                    )
                    self.assertIn(verdict, report["findings"][0]["verdict"])

    def test_special_and_copied_bases(self):
        registers = {1: HEAP, 29: HEAP + 8, 30: HEAP + 16, 31: HEAP + 32}
        for code, offset in {
            "str x3, [x29]": 8,
            "str x3, [x30]": 16,
            "str x3, [sp]": 32,
            "mov x0, x1; ldr x0, [x0, #40]": 40,
        }.items():
            with self.subTest(code):
                (line,) = self.report(code, lambda n: registers)["lines"]
                self.assertEqual(
                    int(line["address"], 16) + line["offsets"][0]["offset"], HEAP + offset
                )
