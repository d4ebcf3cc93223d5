"""Where annotate finds code, and how it decodes it."""

import re
import struct

import jit_files
from annotating import Program, require_x86, shapes, shop
from generator import Event, Recording
from harness import PROGRAMS, CommandTest, compile_program, require
from naming import PID

KERNEL_START = 0xFFFFFFFF81000000


class CodeTest(CommandTest):
    def instructions(self, *arguments):
        (function,) = self.json("annotate", *arguments)["functions"]
        return function["instructions"]

    def names(self, instructions, key):
        return [found[key]["name"] for found in instructions if found[key]]


class Architectures(CodeTest):
    def check(self, tools, *flags):
        binary = compile_program("annotated.c", *flags, compiler=f"{tools}gcc")
        program = Program(self, binary, tools=tools)
        expected = program.instructions("total")
        call = program.find("total", "<tax>")
        program.sample(call)
        program.save()
        found = self.instructions("total")
        self.assertEqual([int(each["address"], 16) for each in found], list(expected))
        self.assertEqual(
            [each["kind"] for each in found],
            ["data" if text.startswith(".word") else "instruction" for text in expected.values()],
        )
        calls = self.names([each for each in found if each["flow"] == "call"], "target")
        self.assertEqual(calls[-2:], ["tax", "puts@plt"])
        self.assertIn("prices", self.names(found, "reference"))
        self.assertIn("return", [each["flow"] for each in found])
        (hot,) = [each for each in found if each["self"][0]["samples"]]
        self.assertEqual((hot["address"], hot["loop_depth"]), (hex(call), 1))

    def test_x86_64(self):
        self.check("x86_64-linux-gnu-")
        self.check("x86_64-linux-gnu-", "-fno-pie", "-no-pie")

    def test_i386(self):
        self.check("i686-linux-gnu-")

    def test_arm64(self):
        self.check("aarch64-linux-gnu-")

    def test_arm(self):
        self.check("arm-linux-gnueabihf-", "-marm")
        self.check("arm-linux-gnueabihf-", "-mthumb")
        self.check("arm-linux-gnueabihf-", "-mthumb", "-fno-pie", "-no-pie")

    def test_literals_in_stripped_thumb_code_are_data(self):
        tools = "arm-linux-gnueabihf-"
        require(f"{tools}gcc")
        (self.tmp / "scale.c").write_text("double scale(double x) { return x * 1.2345; }\n")
        self.execute(f"{tools}gcc", "-O1", "-mthumb", "-shared", "scale.c", "-o", "lib")
        program = Program(self, self.tmp / "lib", tools=tools)
        program.sample(min(program.instructions("scale")))
        program.run("strip")
        program.save()
        low, high = struct.unpack("<II", struct.pack("<d", 1.2345))
        found = [each["text"] for each in self.instructions("scale") if each["kind"] == "data"]
        self.assertEqual(found, [f".word  {low:#010x}", f".word  {high:#010x}"])

    def test_an_unknown_x86_instruction_costs_one_line(self):
        program = shapes(self)
        program.sample("beyond")
        program.save()
        found = self.instructions("newer")
        starts = [int(each["address"], 16) for each in found]
        self.assertEqual(starts[:11], list(program.instructions("newer"))[:11])
        self.assertEqual(
            [each["text"] for each in found[10:]],
            [".byte  0xb8", "xorl   %eax,%eax", "incl   %eax", "retq"],
        )

    def test_an_unknown_arm64_instruction_costs_one_line(self):
        source = self.tmp / "odd.s"
        source.write_text(".globl main\n.type main,%function\nmain: .inst 0x02000000\nret\n")
        source.write_text(source.read_text() + ".size main,.-main\n")
        tools = "aarch64-linux-gnu-"
        require(f"{tools}gcc")
        self.execute(f"{tools}gcc", source, "-o", "odd")
        program = Program(self, self.tmp / "odd", tools=tools)
        program.sample("main")
        program.save()
        self.assertRegex(self.output("annotate"), r"\.inst  0x02000000  # not decoded\n.* ret\n$")

    def test_a_call_through_the_table_is_named(self):
        program = shapes(self)
        program.sample("main")
        program.save()
        self.assertEqual(self.names(self.instructions(), "reference"), ["puts@got"])


class Origins(CodeTest):
    def test_a_stripped_function_has_its_bounds_and_reports_name(self):
        program = shop(self)
        program.run("strip", "-o", "app")
        program.map(self.tmp / "app")
        program.sample(program.find("total", "<tax>"))
        program.save()
        (name,) = re.findall(r"0x\w{16}", self.output("report", "-s", "symbol", "-g", "none"))
        found = self.instructions(name)
        addresses = [int(each["address"], 16) for each in found]
        self.assertEqual(addresses, list(program.instructions("total")))
        self.assertEqual([each for each in self.names(found, "target") if each], ["puts@plt"])

    def test_code_without_bounds_is_shown_as_a_stretch(self):
        program = shapes(self)
        program.run("strip", "-o", "app")
        program.map(self.tmp / "app")
        program.sample("test")
        program.sample("load")
        program.save()
        result = self.perfscope("annotate")
        self.assertRegex(result.stdout, r">:\n +50.00 .* addq .*\n.* movq .*\n +50.00 .* testq ")
        self.assertIn("stretches are shown, not functions", result.stderr)

    def test_jitdump(self):
        code = bytes.fromhex("e83b000000 48ffc0 c3").ljust(jit_files.CODE_SIZE, b"\x90")
        records = jit_files.load(1, "caller", 1)[: -len(code)] + code
        records += jit_files.load(1, "callee", 2, address=jit_files.CODE + 0x40)
        path = self.tmp / f"jit-{PID}.dump"
        path.write_bytes(jit_files.dump(records))
        recording = Recording(Event("cpu-clock"))
        recording.mmap(PID, jit_files.CODE, 0x1000, "//anon")
        recording.mmap(PID, 0x9000, 0x1000, path)
        recording.sample(PID, jit_files.CODE + 5)
        self.save(recording)
        self.assertRegex(
            self.output("annotate", "caller"),
            r"0.00 : +7000: +callq +7040 <callee>\n +100.00 : +7005: +incq +%rax\n",
        )

    def test_vdso(self):
        source = self.tmp / "clock.c"
        loop = "for (int i = 0; i < 3000000; i++) clock_gettime(CLOCK_MONOTONIC_COARSE, &t);"
        source.write_text(f"#include <time.h>\nint main(void) {{ struct timespec t; {loop} }}\n")
        self.perf_record("-F", "10000", compile_program(source))
        functions = self.json("annotate", "--dsos", "[vdso]")["functions"]
        hottest = functions[0]
        counted = sum(each["self"][0]["samples"] for each in hottest["instructions"])
        self.assertEqual(counted, hottest["events"][0]["self"]["samples"])
        self.assertEqual({each["kind"] for each in hottest["instructions"]}, {"instruction"})

    def moved_kernel(self):
        """Links the shapes as a kernel, and records it 2 MiB further up."""
        require_x86()
        text = (PROGRAMS / "annotated-x86_64.s").read_text()
        (self.tmp / "kernel.s").write_text(".globl _text\n_text: nop\nputs: nop\n" + text)
        flags = ["-nostdlib", "-static", f"-Wl,-Ttext={KERNEL_START:#x},-e_text"]
        self.execute("gcc", "kernel.s", "-o", "vmlinux", *flags)
        listed = self.execute("nm", "-n", "vmlinux").stdout
        start = KERNEL_START + 0x200000
        recording = Recording(Event("cpu-clock"))
        recording.mmap(-1, start, 0x1000, "[kernel.kallsyms]_text", pgoff=start, version=1, time=0)
        recording.sample(PID, start + 2 + 6)
        return recording, listed

    def test_kernel_image(self):
        recording, symbols = self.moved_kernel()
        hot = rf"100.00 : +{KERNEL_START + 8:x}: +movq +0x48"
        self.save(recording)
        self.assertRegex(self.output("annotate", "-k", "vmlinux"), hot)

        folder = self.save(recording, "kept", form="directory") / "kcore_dir"
        folder.mkdir()
        (folder / "kallsyms").write_text(symbols)
        self.assert_fails(["annotate", "-i", "kept"], "cannot annotate walk", "give --vmlinux")
        (self.tmp / "vmlinux").rename(folder / "kcore")
        self.assertRegex(self.output("annotate", "-i", "kept"), hot)


class WithoutCode(CodeTest):
    def test_a_missing_binary_is_counted(self):
        program = shapes(self)
        program.map(self.tmp / "gone")
        program.sample("load")
        program.save()
        failed = self.perfscope("annotate", status=1)
        self.assertRegex(failed.stderr, "cannot annotate 0x.* in gone: the binary that ran was not")
        self.assertEqual(self.json("annotate", "--skip-missing")["functions"], [])

    def damage(self, change):
        program = shapes(self)
        data = bytearray(program.binary.read_bytes())
        change(data)
        (self.tmp / "app").write_bytes(data)
        program.map(self.tmp / "app")
        program.sample("load")
        program.save()

    def test_another_architecture_is_refused(self):
        self.damage(lambda data: struct.pack_into("<H", data, 18, 243))
        self.assert_fails(["annotate"], "walk in app", "ELF machine 243")

    def test_a_symbol_past_the_limit_is_refused(self):
        def grow(data):
            entry = struct.pack("<QQ", shapes(self).labels["walk"], 16)
            struct.pack_into("<Q", data, data.rindex(entry) + 8, 1 << 30)

        self.damage(grow)
        self.assert_fails(["annotate"], "walk in app", "limit of 4 MiB")
