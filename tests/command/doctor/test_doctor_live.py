"""On real programs and runtimes, doing what doctor says makes its finding go away."""

import os
import platform
import re
import shutil
import sys
from pathlib import Path

from harness import PROGRAMS, compile_program, require
from recorder import RecorderTest

RUNTIMES = PROGRAMS / "runtimes"
OPTIMISED = ("-O2", "-fomit-frame-pointer")
DWARF = ("--call-graph", "dwarf")
FP = ("--call-graph", "fp")


class RemedyTest(RecorderTest):
    def examine(self, *arguments, **options):
        """Records, and gives the remedy for each kind of finding."""
        size = () if "-m" in arguments or os.geteuid() else ("-m", "4M")
        self.record("-F", "1500", *size, *arguments, **options)
        self.checkup = self.json("doctor")
        for pid in set(self.output("script", "-F", "pid").split()):
            for path in f"/tmp/perf-{pid}.map", f"/tmp/jit-{pid}.dump":
                self.addCleanup(Path(path).unlink, missing_ok=True)
        return {finding["kind"]: finding["remedy"] for finding in self.checkup["findings"]}

    def advised(self, pattern, *remedies):
        """The words of the remedies that match."""
        words = " ".join(re.findall(pattern, " ".join(remedies))).split()
        self.assertTrue(words, remedies)
        return words

    def assert_cured(self, kind, remedies):
        """Start-up may leave a little of a finding, in a recording as short as these."""
        left = sum(found["samples"] for found in self.checkup["findings"] if found["kind"] == kind)
        self.assertLess(left, 0.15 * self.checkup["samples"], remedies)

    def assert_shown(self, function):
        self.assertIn(function, self.output("report", "--stdio", "-g", "none", "--sort", "symbol"))


class Native(RemedyTest):
    def test_both_remedies_for_code_without_frame_pointers(self):
        program = compile_program("known-stacks.c", *OPTIMISED)
        remedy = self.examine(*FP, program)["no_frame_pointers"]
        mode = self.advised(r"--call-graph \w+", remedy)
        self.assertNotIn("no_frame_pointers", self.examine(*mode, program))
        flags = self.advised(r" -f[\w-]+", remedy)
        rebuilt = compile_program("known-stacks.c", *OPTIMISED, *flags)
        self.assertNotIn("no_frame_pointers", self.examine(*FP, rebuilt))

    def test_a_caller_that_a_chain_skips_is_said_to_be_left_out(self):
        program = compile_program("known-stacks.c", "-O2", "-momit-leaf-frame-pointer")
        self.examine(*FP, program)
        self.assertNotIn("inner;spin", self.output("export", "--format", "folded"))
        left_out = {entry["kind"]: entry["text"] for entry in self.checkup["left_out"]}
        self.examine(*self.advised(r"--call-graph \w+", left_out["skipped_callers"]), program)
        self.assertIn("inner;spin", self.output("export", "--format", "folded"))
        self.assertEqual([entry["kind"] for entry in self.checkup["left_out"]], ["kernel"])

    def test_a_library_without_frame_pointers_hides_its_callers(self):
        def link(*flags):
            library = compile_program("frameless.c", "-DLIBRARY", "-shared", "-fPIC", *flags)
            return compile_program("frameless.c", library)

        remedy = self.examine(*FP, link(*OPTIMISED))["skipped_callers"]
        self.assertNotIn("caller;", self.output("export", "--format", "folded"))
        flags = self.advised(r" -f[\w-]+", remedy)
        self.assertNotIn("skipped_callers", self.examine(*FP, link(*OPTIMISED, *flags)))
        self.assertIn("caller;spin", self.output("export", "--format", "folded"))

    def test_code_without_unwind_tables(self):
        bare = (*OPTIMISED, "-g0", "-fno-asynchronous-unwind-tables", "-fno-unwind-tables")
        remedy = self.examine(*DWARF, compile_program("known-stacks.c", *bare))["no_unwind_rule"]
        rebuilt = compile_program("known-stacks.c", *bare, *self.advised(r" -f[\w-]+", remedy))
        self.assertNotIn("no_unwind_rule", self.examine(*DWARF, rebuilt))

    def test_a_copy_that_is_too_small(self):
        program = compile_program("known-stacks.c", *OPTIMISED)
        remedy = self.examine(*DWARF, program, "big")["stack_copy_too_small"]
        mode = self.advised(r"--call-graph unwind,\d+", remedy)
        self.assertNotIn("stack_copy_too_small", self.examine(*mode, program, "big"))

    def test_a_depth_that_the_recorder_was_given(self):
        program = compile_program("known-stacks.c", "-O0")
        remedy = self.examine("--call-graph", "fp,2", program)["depth_limit"]
        self.assertNotIn("depth_limit", self.examine(*self.advised(r" -g\b", remedy), program))

    def test_a_buffer_that_is_too_small(self):
        command = ("--call-graph", "dwarf,32768", compile_program("known-stacks.c"))
        remedies = self.examine("-m", "16K", *command)
        self.assertIn("(-m) larger than 16K", remedies["lost_samples"])
        self.assertNotIn("lost_samples", self.examine("-F", "100", *command))

    def test_too_few_samples(self):
        program = compile_program("kernel-time.c")
        self.require_root()
        remedy = self.examine("-F", "100", program, event="cpu-clock")["too_few_samples"]
        self.assertIn("higher rate (-F)", remedy)
        self.assertNotIn("too_few_samples", self.examine(program, event="cpu-clock"))

    def test_a_stripped_program(self):
        remedy = self.examine(compile_program("known-stacks.c", "-s"))["unnamed_frames"]
        self.assertIn("not stripped", remedy)
        self.assertNotIn("unnamed_frames", self.examine(compile_program("known-stacks.c")))

    def test_a_distributions_program_is_not_to_be_rebuilt(self):
        if not Path("/usr/bin/awk").exists():
            self.skipTest("there is no /usr/bin/awk")
        command = ("/usr/bin/awk", "BEGIN { for (i = 0; i < 3000000; i++) sum += i % 7 }")
        require("readelf")
        # On x86-64, a function with a frame pointer says that its frame is found through it.
        rules = self.execute("readelf", "--debug-dump=frames,no-follow-links", command[0]).stdout
        with_pointer, functions = rules.count("DW_CFA_def_cfa_register"), rules.count(" FDE ")
        if platform.machine() != "x86_64" or with_pointer > functions / 4:
            self.skipTest("this distribution keeps frame pointers")
        remedies = self.examine(*FP, *command)
        self.assertNotIn("build", " ".join(remedies.values()).lower())
        mode = self.advised(r"--call-graph \w+", remedies["no_frame_pointers"])
        self.assertNotIn("no_frame_pointers", self.examine(*mode, *command))

    def test_time_in_the_kernel(self):
        program = compile_program("kernel-time.c")
        self.assertIn("without the modifier u", self.examine(program)["user_space_only"])
        self.assertFalse(self.checkup["healthy"])
        self.require_root()
        self.assertNotIn("user_space_only", self.examine(program, event="cpu-clock"))
        self.assertEqual(self.checkup["left_out"], [])


class Runtimes(RemedyTest):
    def java(self):
        require("java", "javac")
        if self.execute("javac", "--release", "17", "-version", status=None).returncode:
            self.skipTest("the JVM is older than 17")
        self.execute("javac", "-J-XX:TieredStopAtLevel=1", "-d", ".", RUNTIMES / "Busy.java")
        return ("java", "-XX:+UseSerialGC")

    def test_java(self):
        java = self.java()
        remedies = self.examine(*FP, *java, "Busy")
        self.assertNotIn(" -f", " ".join(remedies.values()))
        flags = self.advised(r"-XX:\+\w+", *remedies.values())
        self.assertIn("-XX:+PreserveFramePointer", flags)
        remedies = self.examine(*FP, *java, *flags, "Busy")
        self.assert_cured("unnamed_frames", remedies)
        self.assert_cured("no_frame_pointers", remedies)
        self.assertNotIn("-XX:", " ".join(remedies.values()))
        self.assert_shown("Busy.fill")

    def test_java_that_only_interprets(self):
        java = (*self.java(), "-XX:+UnlockDiagnosticVMOptions", "-XX:+DumpPerfMapAtExit")
        self.assertIn(
            "without -Xint", self.examine(*java, "-Xint", "Busy")["interpreted_functions"]
        )
        self.assert_cured("interpreted_functions", self.examine(*java, "Busy"))

    def require_node_with_symbols(self):
        require("node", "nm")
        if "InterpreterEntryTrampoline" not in self.execute("nm", shutil.which("node")).stdout:
            self.skipTest("this node is stripped, as Debian's is")

    def test_node(self):
        self.require_node_with_symbols()
        program = RUNTIMES / "busy.js"
        flags = self.advised(
            r"(?<!record )--[\w-]+", self.examine(*FP, "node", program)["unnamed_frames"]
        )
        remedies = self.examine(*FP, "node", *flags, program)
        self.assert_cured("unnamed_frames", remedies)
        self.assertNotIn("node with", " ".join(remedies.values()))
        self.assert_shown("fibonacci")

    def test_node_that_only_interprets(self):
        self.require_node_with_symbols()
        node = ("node", "--no-opt", "--no-sparkplug", "--max-lazy", "--perf-basic-prof")
        remedy = self.examine(*FP, *node, RUNTIMES / "busy.js")["interpreted_functions"]
        flags = self.advised(r"(?<!record )--[\w-]+", remedy)
        self.assertEqual(flags, ["--interpreted-frames-native-stack"])
        remedies = self.examine(*FP, *node, *flags, RUNTIMES / "busy.js")
        self.assert_cured("interpreted_functions", remedies)
        self.assert_shown("fibonacci")

    def python(self):
        names = [f"python3.{minor}" for minor in range(12, 17)]
        probe = "import sys; sys.activate_stack_trampoline; print(sys.executable)"
        for python in filter(None, map(shutil.which, names)):
            if (result := self.execute(python, "-c", probe, status=None)).returncode == 0:
                return result.stdout.strip()
        self.skipTest("Python 3.12 or later is not installed")

    def test_python(self):
        python, program = self.python(), RUNTIMES / "busy.py"
        remedy = self.examine(python, program)["interpreted_functions"]
        flags = self.advised(r"-X \w+", remedy)
        mode = self.advised(r"--call-graph \w+", remedy)
        self.assertNotIn("-X", self.examine(python, *flags, program)["interpreted_functions"])
        remedies = self.examine(*mode, python, *flags, program)
        self.assert_cured("interpreted_functions", remedies)
        self.assert_cured("no_unwind_rule", remedies)
        self.assertRegex(self.output("export", "--format", "folded"), "py::work.*py::count")

    def test_pythons_trampoline_without_a_frame_pointer_cuts_no_stack(self):
        if platform.machine() != "x86_64":
            self.skipTest("the trampoline is x86-64 code")
        remedies = self.examine(*DWARF, compile_program("trampoline.c", *OPTIMISED))
        self.assertNotIn("no_unwind_rule", remedies)
        self.assertIn(";main;py::work;spin", self.output("export", "--format", "folded"))

    def test_any_python_hides_its_functions(self):
        self.assertIn(
            "-X perf", self.examine(sys.executable, RUNTIMES / "busy.py")["interpreted_functions"]
        )
        self.assertIn("not the Python function", self.perfscope("report").stderr)

    def test_go_has_whole_stacks_either_way(self):
        require("go")
        for mode, linking in ("fp", ""), ("dwarf", ""), ("dwarf", "-s -w"):
            self.execute("go", "build", f"-ldflags={linking}", "-o", "busy", RUNTIMES / "busy.go")
            with self.subTest(mode=mode, linking=linking):
                self.examine("--call-graph", mode, "./busy")
                self.assertGreater(
                    self.checkup["stacks"]["complete"], 0.95 * self.checkup["samples"]
                )

    def test_rust(self):
        require("rustc")
        home = {"RUSTUP_HOME": os.environ.get("RUSTUP_HOME", str(Path.home() / ".rustup"))}
        build = ("rustc", "-O", "-Cforce-frame-pointers=no", "-o", "busy", RUNTIMES / "busy.rs")
        self.execute(*build, env=home)
        # The chain is cut or skips callers, by whether the standard library keeps frame pointers.
        flags = self.advised(r"RUSTFLAGS='(.*?)'", *self.examine(*FP, "./busy").values())
        self.execute(*build, *flags, env=home)
        remedies = self.examine(*FP, "./busy")
        self.assert_cured("no_frame_pointers", remedies)
        self.assert_cured("skipped_callers", remedies)
