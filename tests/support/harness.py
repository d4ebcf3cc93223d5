"""What command tests share: running perfscope and perf, scratch files, and compiled programs."""

import fcntl
import functools
import hashlib
import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from generator import Binary, Kernel

ROOT = Path(__file__).resolve().parents[2]
PROGRAMS = ROOT / "tests" / "programs"
BUILD = ROOT / os.environ.get("PERFSCOPE_BUILD", "build/release")
PERFSCOPE = BUILD / "perfscope"
SANITIZED = BUILD.name in ("asan", "tsan", "fuzz")
RECORDINGS = Path(os.environ["RECORDINGS"]).resolve() if os.environ.get("RECORDINGS") else None

# Only a hang takes this long.
TIME_LIMIT = 120
SANITIZER_STATUS = 99
SANITIZER_OPTIONS = f"exitcode={SANITIZER_STATUS}:allocator_may_return_null=1:halt_on_error=1"
LEAK_OPTIONS = f"suppressions={ROOT / 'tests' / 'leaks.supp'}:print_suppressions=0"
INHERITED_VARIABLES = ("PATH", "TMPDIR")


def require(*tools):
    """Skips the test unless these programs are installed."""
    for tool in tools:
        if not shutil.which(tool):
            raise unittest.SkipTest(f"{tool} is not installed")


@functools.cache
def _why_perf_cannot_record(event):
    with tempfile.TemporaryDirectory() as folder:
        command = ["perf", "record", "-NB", "--no-bpf-event", "-o", "probe", "-e", event, "true"]
        result = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    return " ".join(result.stderr.split())[:120] if result.returncode else None


def require_recording(event="cpu-clock"):
    """Skips the test unless perf is installed and allowed to record this event."""
    require("perf")
    if reason := _why_perf_cannot_record(event):
        raise unittest.SkipTest(f"perf cannot record {event} here: {reason}")


def compile_program(source, *flags, compiler=None):
    """
    Builds tests/programs/SOURCE, or a full path, and returns the binary, which tests share and must
    not change. The flags follow `-O1 -g -fno-omit-frame-pointer -pthread`.
    """
    source = PROGRAMS / source
    compiler = compiler or ("g++" if source.suffix == ".cc" else "gcc")
    require(compiler)
    command = [compiler, "-O1", "-g", "-fno-omit-frame-pointer", "-pthread", source, *flags]
    key = hashlib.sha1(repr(command).encode() + source.read_bytes()).hexdigest()[:16]
    binary = ROOT / "build" / "programs" / key / source.stem
    binary.parent.mkdir(parents=True, exist_ok=True)
    with open(binary.parent / "built", "a") as built:
        fcntl.flock(built, fcntl.LOCK_EX)
        if os.fstat(built.fileno()).st_size == 0:
            subprocess.run([*command, "-o", binary], check=True, cwd=binary.parent)
            built.write("built\n")
    return binary


def rows(text):
    """The words of each line that is neither blank nor a `#` comment."""
    return [line.split() for line in text.splitlines() if line.strip() and line[0] != "#"]


class Workspace:
    """A scratch folder that is the working and home directory of the programs run in it."""

    def __init__(self):
        self.tmp = Path(tempfile.mkdtemp(prefix="perfscope-test-"))

    def remove(self):
        shutil.rmtree(self.tmp)

    def environment(self, extra=()):
        inherited = {name: os.environ[name] for name in INHERITED_VARIABLES if name in os.environ}
        sanitizers = {f"{name}SAN_OPTIONS": SANITIZER_OPTIONS for name in ("A", "UB", "T")}
        sanitizers["LSAN_OPTIONS"] = LEAK_OPTIONS
        own = {"HOME": str(self.tmp), "LC_ALL": "C.UTF-8", "TZ": "UTC"}
        # A coverage build complains when a test's user or limits keep it from saving its counts.
        own["GCOV_ERROR_FILE"] = os.devnull
        return inherited | sanitizers | own | dict(extra)

    def execute(self, *command, status=0, input=None, env=(), binary=False, **options):
        """
        Runs a program, and fails unless it ends with `status` (a number, a tuple of them, or None
        for any). The result's stdout, unless `binary`, and its stderr are text.
        """
        command = [word if isinstance(word, bytes) else str(word) for word in command]
        usual = dict(stdout=subprocess.PIPE, cwd=self.tmp, timeout=TIME_LIMIT)
        usual |= {"stdin": subprocess.DEVNULL} if input is None else {"input": input}
        options = usual | options
        result = subprocess.run(
            command, stderr=subprocess.PIPE, env=self.environment(env), **options
        )
        result.stderr = result.stderr.decode(errors="backslashreplace")
        if not binary and result.stdout is not None:
            result.stdout = result.stdout.decode(errors="surrogateescape")
        allowed = (status,) if isinstance(status, int) else status
        if allowed and result.returncode not in allowed:
            message = f"{command} ended with {result.returncode}, not {status}"
            raise AssertionError(f"{message}:\n{result.stderr[-4000:]}")
        return result

    def perfscope(self, *arguments, status=0, **options):
        """As execute(), but a signal or a sanitizer's report always fails."""
        status = (0, 1, 2) if status is None else status
        return self.execute(PERFSCOPE, *arguments, status=status, **options)

    def output(self, *arguments, **options):
        return self.perfscope(*arguments, **options).stdout

    def json(self, *arguments, **options):
        return json.loads(self.output(*arguments, "--json", **options))

    def perf(self, *arguments, **options):
        """perf's standard output. Skips the test without perf."""
        require("perf")
        return self.execute("perf", *arguments, restore_signals=False, **options).stdout

    def perf_record(self, *arguments, event="cpu-clock", name="perf.data"):
        """Runs `perf record -e EVENT ARGUMENTS`, or skips the test if that is not allowed."""
        require_recording(event)
        if os.geteuid():  # Newer kernels refuse perf's usual request for kernel frames.
            arguments = ("--user-callchains", *arguments)
        self.perf("record", "-q", "--no-bpf-event", "-o", name, "-e", event, *arguments)
        return self.tmp / name

    def save(self, recording, name="perf.data", **options):
        """Writes a generated recording; see Recording.write(). Commands read perf.data unasked."""
        return recording.write(self.tmp / name, **options)

    def binary(self, name, functions, **options):
        return Binary(self.tmp / name, functions, **options).write()

    def kernel(self, functions, **options):
        """Commands find its symbols with `--kallsyms kallsyms`."""
        return Kernel(functions, **options).write(self.tmp / "kallsyms")


class CommandTest(Workspace, unittest.TestCase):
    """A test with a Workspace of its own."""

    maxDiff = None

    def __init__(self, *arguments):
        unittest.TestCase.__init__(self, *arguments)

    def run(self, result=None):
        Workspace.__init__(self)
        try:
            return super().run(result)
        finally:
            self.remove()

    @classmethod
    def shared_workspace(cls):
        """For setUpClass(): a Workspace that lasts for all the tests of the class."""
        workspace = Workspace()
        cls.addClassCleanup(workspace.remove)
        return workspace

    def assert_fails(self, arguments, *phrases, status=1, **options):
        """The command prints one line on standard error, holding each phrase."""
        message = self.perfscope(*arguments, status=status, **options).stderr
        self.assertEqual(len(message.splitlines()), 1, message)
        for phrase in phrases:
            self.assertIn(str(phrase), message)
