"""Files that perfscope writes are whole, never lost, and no more readable than they should be."""

import os
import signal
import subprocess

from generator import Event, Recording
from harness import CommandTest, require_recording
from recorder import RecorderTest


class Recordings(RecorderTest):
    def setUp(self):
        require_recording()
        self.file, self.old = self.tmp / "perf.data", self.tmp / "perf.data.old"

    def names(self):
        return sorted(path.name for path in self.tmp.iterdir())

    def assert_recorded(self, name, word):
        self.assertIn(word, self.output("report", "--strict", "--header-only", "-i", name))

    def test_a_second_recorder_is_refused_before_its_command_runs(self):
        command = ["record", "-N", "-e", "cpu-clock:u", "sh", "-c", "read x", "first"]
        first = self.start_recorder(*command, stdin=subprocess.PIPE)
        (self.tmp / "link").symlink_to("perf.data")
        for name in ("perf.data", "link"):
            self.assert_fails(["record", "-o", name, "touch", "ran"], "another recorder", name)
        first.communicate("\n")
        self.assertEqual((first.returncode, self.names()), (0, ["link", "perf.data"]))
        self.record("true")
        self.assert_recorded("perf.data.old", "first")

    def test_a_killed_recorder_leaves_its_name_free(self):
        first = self.start_recorder("record", "-N", "cat", stdin=subprocess.PIPE)
        first.send_signal(signal.SIGKILL)
        first.wait()
        self.record("true")
        self.assertEqual(self.names(), ["perf.data", "perf.data.old"])

    def test_a_recording_that_is_removed_meanwhile_is_saved(self):
        script = "while [ ! -e perf.data ]; do sleep .01; done; rm perf.data"
        message = self.record("sh", "-c", script, status=1).stderr
        (saved,) = self.names()
        self.assertRegex(message, f"was removed .* the recording is in .*{saved}")
        self.assert_recorded(saved, "rm perf.data")

    def test_a_recording_that_is_renamed_meanwhile_says_where_it_is(self):
        script = "while [ ! -e perf.data ]; do sleep .01; done; mv perf.data moved"
        self.assertRegex(self.record("sh", "-c", script).stderr, "is now /.*/moved")

    def test_nothing_is_lost_when_the_old_name_cannot_be_had(self):
        self.file.write_text("earlier")
        (self.old / "kept").mkdir(parents=True)
        message = self.record("sh", "-c", ":", "newest", status=1).stderr
        (spare,) = set(self.names()) - {"perf.data", "perf.data.old"}
        self.assertRegex(message, f"cannot keep perf.data as .*new recording is in .*{spare}")
        self.assert_recorded(spare, "newest")
        self.assertEqual(self.file.read_text(), "earlier")
        self.assertTrue((self.old / "kept").exists())

    def test_the_old_file_survives_a_rename_that_fails(self):
        self.require_root()
        self.file.write_text("earlier")
        self.old.write_text("earliest")
        if self.execute("chattr", "+i", "perf.data", status=None).returncode:
            self.skipTest("files cannot be made immutable here")
        try:
            self.record("sh", "-c", ":", "newest", status=1)
        finally:
            self.execute("chattr", "-i", "perf.data")
        self.assertEqual((self.file.read_text(), self.old.read_text()), ("earlier", "earliest"))
        (spare,) = set(self.names()) - {"perf.data", "perf.data.old"}
        self.assert_recorded(spare, "newest")

    def test_every_command_writes_through_a_link(self):
        (self.tmp / "far").mkdir()
        commands = {
            "perf.data": ["record", "-N", "-e", "cpu-clock:u", "true"],
            "out.svg": ["export", "-o", "out.svg"],
            "out.tgz": ["archive", "-o", "out.tgz"],
        }
        for name, command in commands.items():
            (self.tmp / name).symlink_to(f"far/{name}")
            for _ in ("to no file yet", "to the last one"):
                self.perfscope(*command)
                self.assertTrue((self.tmp / name).is_symlink())
                self.assertGreater((self.tmp / "far" / name).stat().st_size, 0)
        self.assertEqual(self.names(), sorted(["far", *commands]))


class ExportPermissions(CommandTest):
    def setUp(self):
        kernel, app = self.kernel("read"), self.binary("app", "main")
        self.recording = Recording(Event("cycles", "callchain"))
        self.recording.load_kernel(kernel)
        self.recording.process(10, "app", app)
        self.recording.process(11, "idle", app)
        self.recording.sample(10, [kernel["read"], app["main"]])
        self.recording.sample(11, [app["main"]])
        self.file = self.save(self.recording)

    def mode(self, name, *arguments, **options):
        self.perfscope("export", "-o", name, *arguments, umask=0o022, **options)
        return (self.tmp / name).stat().st_mode & 0o777

    def test_kernel_addresses_are_as_private_as_their_recording(self):
        for mode in (0o644, 0o640, 0o600):  # each but the first replaces a more readable file
            self.file.chmod(mode)
            self.assertEqual(self.mode("a.pb.gz"), mode)

    def redirected_mode(self, *command):
        with open(self.tmp / "out", "wb") as file:
            os.fchmod(file.fileno(), 0o644)
            self.perfscope(*command, stdout=file)
            return os.fstat(file.fileno()).st_mode & 0o777

    def test_a_file_that_the_shell_opened(self):
        for command in (
            "export --format pprof",
            "script",
            "script --json",
            "script -F comm --show-mmap-events",
            "report -D",
            "report -v",
        ):
            for mode in (0o644, 0o640, 0o600):
                self.file.chmod(mode)
                self.assertEqual(self.redirected_mode(*command.split()), mode)
        for command in ("export --format folded", "script -F comm", "script --comms idle"):
            self.assertEqual(self.redirected_mode(*command.split()), 0o644)

    def test_a_pipe_or_a_closed_folder_counts_as_private(self):
        piped = self.recording.to_bytes("pipe")
        self.assertEqual(self.mode("a.pb.gz", "-i", "-", input=piped), 0o600)
        self.save(self.recording, "folder", form="directory")
        (self.tmp / "folder").chmod(0o700)
        self.assertEqual(self.mode("b.pb.gz", "-i", "folder"), 0o600)

    def test_another_group_is_not_let_in(self):
        if os.geteuid():
            self.skipTest("this needs root")
        os.chown(self.file, 0, 65534)
        self.file.chmod(0o640)
        self.assertEqual(self.mode("a.pb.gz"), 0o600)

    def test_names_alone_are_shared_as_usual(self):
        self.file.chmod(0o600)
        for name in ("a.svg", "a.folded", "a.firefox.json", "a.speedscope"):
            self.assertEqual(self.mode(name), 0o644)
            self.assertNotIn("ffffffff81", (self.tmp / name).read_text())
