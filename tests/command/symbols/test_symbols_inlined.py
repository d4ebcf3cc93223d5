"""What inlined functions are called, and which of them are one function."""

import re

from harness import PROGRAMS, compile_program, rows
from naming import NamingTest, sampled


class Inlined(NamingTest):
    def sample_stores(self, binary):
        """One sample at each store of a number 0x71NN, in the numbers' order."""
        code = self.tool("objdump", "-d", "--no-show-raw-insn", binary)
        stores = re.findall(r"^ +(\w+):\tmov.*[$#]0x71(\w\w)\b", code, re.M)
        self.save(sampled(binary, [int(at, 16) for at, _ in sorted(stores, key=lambda s: s[1])]))

    def inlined_rows(self, *arguments):
        """The (samples' share, name) of each row of an inlined function."""
        table = self.output("report", "--stdio", "-g", "none", "-s", "sym", *arguments)
        return sorted(
            (row[0], " ".join(row[3:-1])) for row in rows(table) if row[-1] == "(inlined)"
        )


class Scopes(Inlined):
    def test_names(self):
        source = (PROGRAMS / "scopes.cc").read_text().splitlines()
        first, second = (number for number, line in enumerate(source, 1) if "= [" in line)
        for flags in ("-gdwarf-4", "-gdwarf-5", "-gsplit-dwarf", "-flto", "-fdebug-types-section"):
            with self.subTest(flags):
                self.sample_stores(compile_program("scopes.cc", flags))
                self.assertEqual(
                    [re.sub(r":\d+}", "}", stack[0]["symbol"]) for stack in self.stacks()],
                    [
                        "left::store",
                        "right::store",
                        "right::store",
                        "(anonymous namespace)::outer::inner::store",
                        f"right::run::{{lambda@{first}}}::operator()",
                        f"right::run::{{lambda@{second}}}::operator()",
                        "main::local::store",
                    ],
                )

    def test_overloads_and_instances_have_their_own_rows(self):
        for compiler in ("g++", "clang++"):
            with self.subTest(compiler):
                self.sample_stores(compile_program("scopes.cc", compiler=compiler))
                self.assertEqual([share for share, _ in self.inlined_rows()], ["14.29%"] * 9)


class SeveralUnits(Inlined):
    """Each of two units has a `step` of its own on the same line, and both include `shared`."""

    def build(self, compiler, *flags):
        inline = "static inline __attribute__((always_inline)) void"
        (self.tmp / "shared.h").write_text(
            f"extern volatile int mark;\n{inline} shared(void) {{ mark = 0x7100; }}\n"
        )
        for number, unit in enumerate(("one", "two"), 1):
            (self.tmp / unit).mkdir(exist_ok=True)
            (self.tmp / unit / "unit.c").write_text(
                f'#include "../shared.h"\n{inline} step(void) {{ mark = 0x710{number}; }}\n'
                f"void {unit}(void) {{ shared(); step(); }}\n"
            )
            self.tool(compiler, "-O1", "-g", *flags, "-c", f"{unit}/unit.c", "-o", f"{unit}.o")
        (self.tmp / "main.c").write_text("volatile int mark;\nint main(void) { return 0; }\n")
        self.tool("gcc", *(f for f in flags if f == "-gz"), "main.c", "one.o", "two.o", "-o", "app")
        self.sample_stores(self.tmp / "app")

    def test_functions_are_told_apart_by_their_files(self):
        for build in (
            ("gcc", "-gdwarf-4"),
            ("gcc", "-gdwarf-5"),
            ("gcc", "-gz"),
            ("gcc", "-gsplit-dwarf"),
            ("clang", "-gdwarf-5"),
            ("clang++", "-xc++"),
        ):
            with self.subTest(build):
                self.build(*build)
                self.assertEqual(
                    self.inlined_rows(),
                    [("25.00%", "step"), ("25.00%", "step"), ("50.00%", "shared")],
                )


class Levels(Inlined):
    def test_a_function_inlined_into_itself_has_a_line_at_each_level(self):
        source = """volatile int sink;
            static inline void step(void (*next)(void)) {
                if (next)
                    next();
                else
                    sink = 0x7101;
            }
            static inline void again(void) { step(0); }
            int main(void) { step(again); return 0; }"""
        (self.tmp / "app.c").write_text(source)
        self.tool("gcc", "-O2", "-g", "app.c", "-o", "app")
        self.sample_stores(self.tmp / "app")
        graph = self.output("report", "--stdio", "--no-children", "-g", "flat,0,callee,address")
        self.assertEqual(
            re.findall(r"(\w+) app\.c:(\d+)", graph),
            [("step", "6"), ("again", "8"), ("step", "4"), ("main", "9")],
        )
