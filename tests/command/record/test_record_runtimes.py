"""--runtimes, and whose JIT maps are believed."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from harness import PROGRAMS, require
from recorder import RecorderTest, wait_until

RUNTIMES = PROGRAMS / "runtimes"
VARIABLES = ("NODE_OPTIONS", "JAVA_TOOL_OPTIONS", "PYTHONPERFSUPPORT")


class RuntimeTest(RecorderTest):
    def folded(self, *options):
        for pid in set(self.output("script", "-F", "pid").split()):
            for path in f"/tmp/perf-{pid}.map", f"/tmp/jit-{pid}.dump":
                self.addCleanup(Path(path).unlink, missing_ok=True)
        return self.output("export", "--format", "folded", *options)


class Runtimes(RuntimeTest):
    def environment_of(self, *options, **own):
        lines = self.record(*options, "env", env=own).stdout.splitlines()
        return dict(line.split("=", 1) for line in lines)

    def test_without_the_flag_the_environment_is_untouched(self):
        self.assertEqual(self.environment_of("-g"), self.environment())

    def test_the_users_own_settings_win(self):
        seen = self.environment_of("--runtimes", NODE_OPTIONS="--own", PYTHONPERFSUPPORT="0")
        self.assertEqual(set(seen) - set(self.environment()), set(VARIABLES))
        self.assertRegex(seen["NODE_OPTIONS"], "--perf-basic-prof.* --own$")
        self.assertEqual(seen["PYTHONPERFSUPPORT"], "0")

    def test_node_as_a_child(self):
        require("node")
        command = ("sh", "-c", f"node {RUNTIMES / 'busy.js'}; true")
        self.assertNotIn("--runtimes", self.record("-g", "--runtimes", *command).stderr)
        self.assertRegex(self.folded(), r"node::Start.*;\w+:.fibonacci[^;]*;\w+:.fibonacci")
        self.assertEqual([path.name for path in self.tmp.iterdir()], ["perf.data"])

    def test_a_hint_without_the_flag(self):
        require("node")
        self.assertRegex(
            self.record("node", RUNTIMES / "busy.js").stderr, "node ran .* -g --runtimes"
        )
        # This one can end before its map is sought.
        self.assertNotIn("--runtimes", self.record("node", "--perf-basic-prof", "-e", "1").stderr)
        self.folded()

    def test_a_jitdump_needs_no_choice_of_clock(self):
        require("node")
        self.record("-g", "node", "--perf-prof", RUNTIMES / "busy.js")
        self.assertIn("fibonacci", self.folded())
        self.assertIn("# clockid: monotonic (1)", self.output("report", "--header-only"))

    def test_python(self):
        python = next(filter(None, (shutil.which(f"python3.{n}") for n in range(12, 17))), None)
        if not python or self.execute(python, "-V", status=None).returncode:
            self.skipTest("Python 3.12 or later is not installed")
        self.record("-g", "--runtimes", python, RUNTIMES / "busy.py")
        whole = "_start;.*py::<module>[^;]*;py::work[^;]*;py::count"
        self.assertRegex(self.folded("--hide-runtime"), whole)

    def test_a_running_jvm_is_asked_for_its_map(self):
        require("java", "javac")
        self.execute("javac", "-d", ".", RUNTIMES / "Serving.java")
        java = self.start("java", "-XX:+PreserveFramePointer", "Serving", stdout=subprocess.PIPE)
        self.addCleanup(Path(f"/tmp/.java_pid{java.pid}").unlink, missing_ok=True)
        java.stdout.readline()
        self.assertIn("--runtimes", self.record("-g", "-p", java.pid, "sleep", 0.2).stderr)
        message = self.record("-g", "--runtimes", "-p", java.pid, "sleep", 0.2).stderr
        self.assertNotIn("JVM", message)
        self.assertIn("Serving.fill", self.folded())
        self.assertIsNone(java.poll())


NOBODY, OTHER = 65534, 65533
# Runs generated code until standard input ends: "dec %rdi; jnz .-3; ret".
JIT = """
import ctypes, mmap, os, select, sys
os.setuid(int(sys.argv[1]))
page = mmap.mmap(-1, 4096, mmap.MAP_PRIVATE, 7)
page.write(bytes.fromhex("48ffcf75fbc3"))
address = ctypes.addressof(ctypes.c_char.from_buffer(page))
print(f"{address:x} 6 planted", flush=True)
while not select.select([0], [], [], 0)[0]:
    ctypes.CFUNCTYPE(None, ctypes.c_long)(address)(1000000)
"""


class MapOwners(RuntimeTest):
    def believed(self, owner, *options):
        """Whether the map names the code while its process runs, and afterwards."""
        self.require_root()
        if os.uname().machine != "x86_64":
            self.skipTest("the generated code is for x86-64")
        pipes = dict(stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        jit = self.start(sys.executable, "-c", JIT, NOBODY, **pipes)
        line, path = jit.stdout.readline(), Path(f"/tmp/perf-{jit.pid}.map")
        path.write_bytes(line)
        os.chown(path, owner, -1)
        self.perfscope("record", *options, "-e", "cpu-clock:u", "-p", jit.pid, "sleep", 0.1)
        running = "planted" in self.folded()
        jit.stdin.close()
        wait_until(lambda: jit.poll() is not None)
        return running, "planted" in self.folded()

    def test_the_processs_user_and_root_are_believed(self):
        for owner, options in (NOBODY, ()), (NOBODY, ("-N",)), (0, ("-N",)):
            self.assertEqual(self.believed(owner, *options), (True, True))

    def test_another_user_is_not(self):
        for options in (), ("-N",), ("-B",):
            self.assertEqual(self.believed(OTHER, *options), (False, False))
            self.assertIn(f"belongs to user {OTHER}", self.perfscope("report").stderr)
        self.assertIn("planted", self.folded("--symfs", "/"))
