"""archive packs programs and their symbols and nothing else, which serve one recording alone."""

import gzip
import os
import shutil
import signal
import struct
import subprocess
import tarfile

from generator import Binary, Event, Recording
from harness import PERFSCOPE, ROOT, TIME_LIMIT, require_recording
from jit_files import map_path, with_jit_code
from naming import PID, NamingTest
from recorder import wait_until

SECRET = b"not for others"
STAMP = "perf.data.symbols/.recording"
ET_CORE = 4


class Contents(NamingTest):
    def pack(self, *options):
        """The names of the archive's files. None holds the secret."""
        self.result = self.perfscope("archive", "-o", "out.tgz", *options)
        self.assertNotIn(SECRET, gzip.decompress((self.tmp / "out.tgz").read_bytes()))
        with tarfile.open(self.tmp / "out.tgz") as archive:
            return sorted(member.name for member in archive if not member.isdir())

    def test_tar_tries_again_if_a_file_seemed_to_change_but_not_for_ever(self):
        self.save(Recording())
        tar = self.tmp / "tar"
        path = {"PATH": f"{self.tmp}:{os.environ['PATH']}"}
        spoil = "head -c 100000 /dev/zero; exit 1"
        tar.write_text(
            f'#!/bin/sh\nif mkdir tried; then {spoil}; fi\nexec {shutil.which("tar")} "$@"\n'
        )
        tar.chmod(0o755)
        self.perfscope("archive", "-o", "out.tgz", env=path)
        self.assertLess((self.tmp / "out.tgz").stat().st_size, 100000)
        self.assertIn("perf.data", self.execute("tar", "tzf", "out.tgz").stdout.split())
        tar.write_text(f"#!/bin/sh\n{spoil}\n")
        result = self.perfscope("archive", "-o", "none.tgz", env=path, status=1)
        self.assertIn("tar failed", result.stderr)
        self.assertFalse((self.tmp / "none.tgz").exists())

    def test_files_that_were_read_as_data_and_core_dumps(self):
        data = self.binary("data", [SECRET.decode()], start=0x9000)
        core = self.binary("core", [SECRET.decode()], start=0xB000)
        image = bytearray(core.path.read_bytes())
        struct.pack_into("<H", image, 16, ET_CORE)
        core.path.write_bytes(image)
        recording = Recording(Event("faults", "addr"))
        recording.mmap(PID, data.start, data.size, data.path, pgoff=data.pgoff, data=True)
        recording.load(PID, core)
        recording.sample(PID, core.start, addr=data.start)
        self.save(recording)
        self.assertEqual(self.pack(), ["perf.data", STAMP])
        self.assertRegex(self.result.stderr, r"^[^\n]*lacks the symbols of \S*/core\n$")

    def test_only_the_symbols_of_a_jit_map_and_not_through_a_link(self):
        self.save(with_jit_code([0]))
        path = map_path(self.tmp / "root")
        path.write_bytes(b"7000 20 earlier\n" + SECRET + b"\n6ff0 20 later\n")
        self.pack("--symfs", "root")
        self.tool("tar", "xf", "out.tgz")
        self.assertEqual(self.names(), ["later"])
        path.unlink()
        path.symlink_to(self.tmp / "private")
        (self.tmp / "private").write_bytes(b"7000 10 " + SECRET)
        self.assertEqual(self.pack("--symfs", "root"), ["perf.data", STAMP])
        self.assertIn("it is a symbolic link", self.result.stderr)

    def test_only_the_records_of_a_directory(self):
        folder = self.save(with_jit_code([0]), form="directory")
        parts = sorted(f"perf.data/{path.name}" for path in folder.iterdir())
        (folder / "data.txt").write_bytes(SECRET)
        (folder / "link").symlink_to("data.txt")
        self.assertEqual(self.pack(), [STAMP, *parts])
        (folder / "data.99").symlink_to("data.txt")
        message = self.perfscope("archive", status=1).stderr
        self.assertIn("data.99: a symbolic link", message)

    def test_kallsyms_from_a_pipe_is_packed_listed_and_private(self):
        kernel = self.kernel("read")
        recording = Recording(Event("cycles", "callchain"))
        recording.load_kernel(kernel)
        recording.sample(PID, [kernel["read"]])
        self.save(recording).chmod(0o600)
        self.result = self.perfscope(
            "archive", "-v", "--kallsyms", "/dev/stdin", input=kernel.path.read_bytes()
        )
        listed = self.tool("tar", "xvf", "perf.data.tar.gz").splitlines()
        files = sorted(name for name in listed if not name.endswith("/"))
        self.assertEqual(self.result.stdout.splitlines()[:-2], files)
        self.assertEqual({(self.tmp / name).stat().st_mode & 0o777 for name in files}, {0o600})
        self.assertEqual(self.names(), ["read"])

    def test_a_signal_leaves_nothing(self):
        self.save(with_jit_code([0]))
        for folder in ("bin", "scratch"):
            (self.tmp / folder).mkdir()
        (self.tmp / "bin/tar").write_text("#!/bin/sh\n: > bin/started; exec sleep 200\n")
        (self.tmp / "bin/tar").chmod(0o755)
        path = f"{self.tmp}/bin:{os.environ['PATH']}"
        environment = self.environment({"PATH": path, "TMPDIR": str(self.tmp / "scratch")})
        before = sorted(self.tmp.rglob("*"))
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            options = dict(cwd=self.tmp, env=environment, stderr=subprocess.PIPE)
            options["preexec_fn"] = lambda: signal.signal(number, signal.SIG_DFL)
            with subprocess.Popen([PERFSCOPE, "archive"], **options) as process:
                wait_until((self.tmp / "bin/started").exists)
                process.send_signal(number)
                process.communicate(timeout=TIME_LIMIT)  # which waits for tar to go too
            self.assertEqual(process.returncode, -number)
            (self.tmp / "bin/started").unlink()
            self.assertEqual(sorted(self.tmp.rglob("*")), before)


class Unpacked(NamingTest):
    def unpack(self, offset, names):
        self.save(with_jit_code([offset]))
        map_path(self.tmp / "root").write_text(names)
        self.perfscope("archive", "--symfs", "root")
        self.tool("tar", "xf", "perf.data.tar.gz")

    def test_another_recording_under_the_same_name(self):
        self.unpack(0, "7000 10 theirs\n")
        (self.tmp / "perf.data").rename(self.tmp / "perf.data.old")
        app = Binary(self.tmp / "app", "main", build_id=b"").write()
        recording = with_jit_code([0])
        recording.load(PID, app)
        recording.sample(PID, [app["main"]])
        self.save(recording)
        self.assertEqual(self.names(), [None, "main"])
        self.assertIn("perf.data.symbols came with another recording", self.warnings)
        self.assertEqual(self.names("--symfs", "perf.data.symbols")[0], "theirs")
        self.assertEqual((self.names("-i", "perf.data.old"), self.warnings), (["theirs"], ""))

    def test_one_archive_unpacked_over_another(self):
        self.unpack(0, "7000 10 first\n")
        self.unpack(1, "7000 10 second\n")
        self.assertEqual((self.names(), self.warnings), (["second"], ""))
        self.unpack(2, "")
        self.assertEqual(self.names(), [None])
        self.assertIn("perf-10.map is left from another archive", self.warnings)

    def test_a_later_recording_beside_a_folder_without_a_stamp(self):
        require_recording()
        self.tool("tar", "xf", ROOT / "tests/formats/archive-1.tar.gz")
        os.utime(self.tmp / "perf.data.symbols", (1e9, 1e9))
        self.perfscope("record", "-N", "-e", "faults:u", "-c", 1, "true")
        warnings = self.perfscope("script").stderr
        self.assertIn("perf.data.symbols came with another recording", warnings)
