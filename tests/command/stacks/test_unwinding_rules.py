"""Call-frame rules that compilers seldom write, and code that has none, in made-up stacks."""

import re
import struct

from generator import Event, Recording
from harness import CommandTest, require
from samples import stacks_of

TEXT, STACK = 0x400000, 0x7FF00000
CALLERS = 8

# DWARF's numbers for its operations, and for two rules.
DEREF, CONST1U, CONST1S, DROP, AND, MINUS, MUL, OR = 0x06, 0x08, 0x09, 0x13, 0x1A, 0x1C, 0x1E, 0x21
PLUS, PLUS_UCONST, SHL, SHR, GE, LT, LIT0, BREG0 = 0x22, 0x23, 0x24, 0x25, 0x2A, 0x2D, 0x30, 0x70
BREGX, DEF_CFA_EXPRESSION, VAL_EXPRESSION = 0x92, 0x0F, 0x16
RBX, RSP = [BREG0 + 3, 0], [BREG0 + 7, 0]


def lit(*numbers):
    return [LIT0 + number for number in numbers]


def escape(*words, expression):
    return f".cfi_escape {', '.join(map(str, [*words, len(expression), *expression]))}"


def function(name, rules=None, code="nop; nop"):
    """Without `rules` it has no entry in the table."""
    body = code if rules is None else f".cfi_startproc\n{rules}\n{code}\n.cfi_endproc"
    return f".globl {name}\n.type {name}, %function\n{name}:\n{body}\n.size {name}, . - {name}\n"


class Assembled(CommandTest):
    """Subclasses give the target, and the kernel's numbers for its registers."""

    def assemble(self, *functions, link=("-static",)):
        require("clang", "ld.lld", "llvm-nm")
        (self.tmp / "code.s").write_text(".text\n" + "".join(functions))
        layout = f"-Wl,-e0,--image-base={TEXT:#x},-zseparate-code,--eh-frame-hdr"
        flags = [f"--target={self.arch}-linux-gnu", "-nostdlib", "-fuse-ld=lld", layout, *link]
        self.execute("clang", *flags, "code.s", "-o", "code")
        symbols = re.findall(r"(\w+) T (\w+)", self.execute("llvm-nm", "code").stdout)
        self.at = {name: int(address, 16) for address, name in symbols}

    def unwind(self, pc, words, *options, **registers):
        values = {self.registers[name]: value for name, value in registers.items()}
        values |= {self.registers["pc"]: pc, self.registers["sp"]: STACK}
        copied = dict(regs_user=sum(1 << number for number in values), stack_user=256)
        event = Event("cycles", "callchain regs_user stack_user", **copied)
        recording = Recording(event, arch=self.arch)
        recording.mmap(10, TEXT, 0x100000, self.tmp / "code")
        stack = struct.pack(f"<{len(words)}Q", *words)
        recording.sample(10, pc, callchain=[], regs_user=values, stack_user=stack)
        self.save(recording)
        return stacks_of(self, *options)[0]


class X86(Assembled):
    arch, registers = "x86_64", dict(bx=1, bp=6, sp=7, pc=8)

    def assemble(self, *functions, **options):
        """Word N of `self.returns` returns into callerN, where the stack ends."""
        callers = [function(f"caller{n}", ".cfi_undefined rip") for n in range(CALLERS)]
        super().assemble(*functions, *callers, **options)
        self.returns = [self.at[f"caller{n}"] + 1 for n in range(CALLERS)]

    def assemble_frames(self, expressions):
        """Each function's frame address is its expression's value."""
        rules = {name: escape(DEF_CFA_EXPRESSION, expression=e) for name, e in expressions.items()}
        self.assemble(*(function(name, rule) for name, rule in rules.items()))

    def test_each_operation_of_an_expression(self):
        cases = {
            "plus": ([*lit(2, 3), PLUS], 5),
            "minus": ([*lit(7, 3), MINUS], 4),
            "times": ([*lit(2, 3), MUL], 6),
            "both": ([*lit(6, 3), AND], 2),
            "either": ([*lit(6, 3), OR], 7),
            "left": ([*lit(1, 2), SHL], 4),
            "right": ([*lit(24, 3), SHR], 3),
            "too_far_left": ([*lit(1), CONST1U, 65, SHL], 0),
            "too_far_right": ([*lit(6), CONST1U, 65, SHR], 0),
            "equal_is_at_least": ([*lit(3, 3), GE], 1),
            "negative_is_not_at_least": ([CONST1S, 0xFF, *lit(3), GE], 0),
            "equal_is_not_less": ([*lit(3, 3), LT], 0),
            "negative_is_less": ([CONST1S, 0xFF, *lit(3), LT], 1),
            "dropped": ([*lit(5, 1), DROP], 5),
            "from_register": (RBX, 3),
            "from_memory": ([*RSP, PLUS_UCONST, 8 * CALLERS, DEREF], 6),
        }
        above_that_word = [*lit(8), MUL, *RSP, PLUS, PLUS_UCONST, 8]
        self.assemble_frames({name: ops + above_that_word for name, (ops, _) in cases.items()})
        for name, (_, value) in cases.items():
            with self.subTest(name):
                stack = self.unwind(self.at[name], [*self.returns, 6], bx=3)
                self.assertEqual(stack, f"{name} caller{value}")

    def test_an_expression_that_cannot_be_worked_out_ends_the_stack(self):
        sound = [*RSP, PLUS_UCONST, 8]
        faulty = {
            "empty_stack": [*sound, PLUS],
            "full_stack": lit(0) * 40 + sound,
            "register_not_sampled": [*RBX, *sound, PLUS],
            "memory_not_copied": [*lit(0), DEREF, *sound, PLUS],
        }
        self.assemble_frames(faulty | {"sound": sound})
        self.assertEqual(self.unwind(self.at["sound"], self.returns), "sound caller0")
        for name in faulty:
            with self.subTest(name):
                self.assertEqual(self.unwind(self.at[name], self.returns), name)

    def test_a_return_address_that_is_not_in_memory(self):
        computed = escape(VAL_EXPRESSION, 16, expression=[*RBX, PLUS_UCONST, 2])
        self.assemble(function("moved", ".cfi_register rip, rbx"), function("computed", computed))
        for name, caller in ("moved", "caller4"), ("computed", "caller5"):
            stack = self.unwind(self.at[name], self.returns, bx=self.returns[4])
            self.assertEqual(stack, f"{name} {caller}")

    def test_a_rule_that_leads_back_to_its_own_frame_ends_the_stack(self):
        self.assemble(function("circle", ".cfi_def_cfa_offset 0\n.cfi_register rip, rbx"))
        self.assertEqual(self.unwind(self.at["circle"], [0], bx=self.at["circle"]), "circle")

    def test_rules_that_go_in_circles_end_soon(self):
        self.assemble(function("circle", ".cfi_register rip, rbx"))
        stack = self.unwind(self.at["circle"], [0], bx=self.at["circle"] + 1)
        self.assertIn(len(stack.split()), range(100, 200))

    def test_the_depth_limit_ends_a_stack(self):
        self.assemble(function("recurse", ""))
        words = [self.at["recurse"] + 1] * 4 + self.returns
        self.assertEqual(self.unwind(words[0], words), "recurse " * 5 + "caller0")
        self.assertEqual(self.unwind(words[0], words, "--max-stack", "2"), "recurse recurse")

    def test_an_unknown_architecture_keeps_the_sampled_function(self):
        self.assemble(function("sampled", ""))
        self.arch = "riscv64"
        self.assertEqual(self.unwind(self.at["sampled"], self.returns), "sampled")
        self.assertIn("cannot be unwound", self.perfscope("script").stderr)

    def test_registers_and_stack_may_come_in_a_later_user_data_record(self):
        self.assemble(function("sampled", ""))
        copied = dict(flags="user_data", regs_user=0b11 << 7, stack_user=64)
        recording = Recording(Event("cycles", "callchain regs_user stack_user", **copied))
        recording.mmap(10, TEXT, 0x100000, self.tmp / "code")
        recording.sample(10, self.at["sampled"], callchain=[], cookie=1)
        registers, stack = {7: STACK, 8: self.at["sampled"]}, struct.pack("<Q", self.returns[3])
        values = dict(regs_user=registers, stack_user=stack + bytes(8))
        recording.user_data(10, 1, [], fields="regs_user stack_user user_data_id", values=values)
        self.save(recording)
        self.assertEqual(stacks_of(self), ["sampled caller3"])

    def test_a_linkers_stub_without_a_rule_returns_to_its_caller(self):
        self.assemble(function("user", "", "call imported@plt"), link=["-shared"])
        require("llvm-objdump")
        listing = self.execute("llvm-objdump", "-d", "code").stdout
        stub = int(re.search(r"(\w+) <imported@plt>:", listing)[1], 16)
        self.assertEqual(self.unwind(stub, self.returns), "imported@plt caller0")


class Arm64(Assembled):
    arch, registers = "aarch64", dict(fp=29, lr=30, sp=31, pc=32, vg=46)

    def test_rules_resume_after_a_frame_whose_size_is_unknown(self):
        frame = ".cfi_def_cfa_offset 32\n.cfi_offset x29, -32\n.cfi_offset x30, -24"
        self.assemble(
            function("bare"), function("middle", frame), function("first", ".cfi_undefined x30")
        )
        # Four words of bare's locals lie between its frame record and middle's.
        words = [STACK + 48, self.at["middle"] + 4, 0, 0, 0, 0, 0, self.at["first"] + 4, 0, 0]
        self.assertEqual(self.unwind(self.at["bare"], words, fp=STACK, lr=0), "bare middle first")

    def test_a_frame_whose_size_depends_on_the_vector_length(self):
        size = [BREG0 + 31, 0, BREGX, 46, 0, *lit(8), MUL, PLUS, PLUS_UCONST, 16]
        rules = escape(DEF_CFA_EXPRESSION, expression=size) + "\n.cfi_offset x30, -8"
        self.assemble(function("vector", rules), function("first", ".cfi_undefined x30"))
        for granules in (2, 4):
            words = [0] * (granules + 1) + [self.at["first"] + 4]
            self.assertEqual(self.unwind(self.at["vector"], words, vg=granules), "vector first")
        self.assertEqual(self.unwind(self.at["vector"], words), "vector")


class Arm64FramePointers(Assembled):
    arch = "aarch64"
    FRAME = ".cfi_def_cfa_offset 16\n.cfi_offset x29, -16\n.cfi_offset x30, -8"

    def setUp(self):
        framed = [function(name, self.FRAME) for name in ("framed", "left", "right", "main")]
        self.assemble(function("leaf", ""), function("bare"), *framed)
        self.recording = Recording(
            Event("cycles", "callchain regs_user", regs_user=1 << 30), arch=self.arch
        )
        self.recording.mmap(10, TEXT, 0x100000, self.tmp / "code")

    def sample(self, names, link, signature=0, kernel=()):
        stack = [*kernel, *(self.at[name] + 4 for name in names.split())]
        self.recording.sample(10, stack, regs_user={30: self.at[link] + 4 | signature})

    def stacks(self, *options):
        self.save(self.recording)
        return stacks_of(self, *options)

    def test_the_link_register_gives_the_caller_of_a_leaf(self):
        self.sample("leaf main", "left")
        self.sample("leaf main", "right", signature=0x2A << 48)
        self.sample("leaf", "main")
        self.assertEqual(self.stacks(), ["leaf left main", "leaf right main", "leaf main"])
        self.assertEqual(self.stacks("--max-stack", 2), ["leaf left", "leaf right", "leaf main"])
        folded = self.output("export", "--format", "folded", "--samples")
        self.assertRegex(folded, r"(?s);main;left;leaf 1\n.*;main;right;leaf 1\n")

    def test_a_missing_binary_may_hide_the_caller_and_says_so(self):
        self.sample("leaf main", "left")
        self.save(self.recording)
        self.assertNotIn("may skip", self.perfscope("script").stderr)
        (self.tmp / "code").unlink()
        self.assertIn("may skip the sampled function's caller", self.perfscope("script").stderr)

    def test_a_leaf_that_called_the_kernel(self):
        self.sample("leaf main", "left", kernel=[0xFFFF800008001000, 0xFFFF800008002000])
        self.assertEqual(self.stacks()[0].split()[2:], ["leaf", "left", "main"])

    def test_without_a_rule_that_says_so_the_register_may_be_stale(self):
        self.sample("framed main", "left")
        self.sample("bare main", "left")
        self.assertEqual(self.stacks(), ["framed main", "bare main"])

    def test_a_caller_repeats_only_in_recursion(self):
        self.sample("leaf left main", "left")
        self.sample("leaf leaf main", "leaf")
        self.assertEqual(self.stacks(), ["leaf left main", "leaf leaf leaf main"])
