"""Whatever ends a recording, nothing is lost; and what is refused comes with its remedy."""

import os
import re
import resource
import shutil
import signal
import subprocess
from pathlib import Path

from harness import BUILD, PERFSCOPE, require_recording
from recorder import CLOSING_LINE, RecorderTest, closing_count, program, wait_until

NOBODY = 65534


def kernel_setting(name):
    return int(Path("/proc/sys/kernel", name).read_text())


def limited(which, value):
    return dict(preexec_fn=lambda: resource.setrlimit(which, (value, value)))


class Endings(RecorderTest):
    def setUp(self):
        require_recording()
        self.file, self.old = self.tmp / "perf.data", self.tmp / "perf.data.old"

    def start_spinning(self, *options):
        """Returns once the file holds samples of the program's function."""
        command = ["record", "-N", *options, program(), "spin", 20_000]
        recorder = self.start_recorder(*command, start_new_session=True)
        wait_until(lambda: "inner" in self.output("script", status=None))
        return recorder

    def test_a_killed_recording_keeps_names_formats_and_symbols(self):
        require_recording("sched:sched_switch")
        for options in ([], ["-z"]):
            with self.subTest(options):
                events = "cpu-clock/name=ticks/u,sched:sched_process_exec"
                recorder = self.start_spinning("-e", events, *options)
                os.killpg(recorder.pid, signal.SIGKILL)
                recorder.wait()
                self.assertEqual(self.file.read_bytes()[48:56], bytes(8))
                text = self.output("script")
                self.assertRegex(text, r" ticks: +[0-9a-f]+ inner\+")
                self.assertIn(f"sched:sched_process_exec: filename={program()} ", text)
                self.assertIn(str(program()), self.output("buildid-list"))
                self.file.unlink()

    def test_ctrl_c_finishes_the_file(self):
        recorder = self.start_spinning("-e", "cpu-clock:u")
        os.killpg(recorder.pid, signal.SIGINT)
        closing = CLOSING_LINE.search(recorder.stderr.read())
        self.assertEqual(recorder.wait(), 128 + signal.SIGINT)
        self.assertEqual(len(self.samples("--strict")), int(closing[3]))
        self.assertAlmostEqual(float(closing[1]), self.file.stat().st_size / 2**20, places=2)

    def test_a_signal_to_the_recorder_ends_the_command(self):
        recorder = self.start_spinning("-e", "cpu-clock:u")
        recorder.terminate()
        self.assertEqual(recorder.wait(), 128 + signal.SIGTERM)
        self.assertIn("inner", self.tally("symbol", "--strict"))

    def test_a_full_disk_keeps_what_was_written(self):
        full = limited(resource.RLIMIT_FSIZE, 200_000)
        result = self.record("--call-graph", "dwarf", program(), "spin", 20_000, status=1, **full)
        self.assertIn("perf.data: cannot write: File too large", result.stderr)
        self.assertIn("perf.data is unfinished", result.stderr)
        self.assertEqual(list(self.tally("event")), ["cpu-clock:u"])
        self.assertIn("inner", self.tally("symbol"))

    def test_losses_are_counted_and_the_suggested_buffer_avoids_them(self):
        # The recorder sleeps through the whole command.
        script = f"kill -STOP $PPID; {program()} spin 40; kill -CONT $PPID"
        command = ["--call-graph", "dwarf,2048", "sh", "-c", script]
        result = self.record("-m", "16K", *command)
        lost, size = re.search(r"(\d+) lost \([\d.]+%\); -m (\w+) should", result.stderr).groups()
        events = self.output("script", "--show-lost-events")
        self.assertGreater(int(lost), 100)
        self.assertEqual(sum(map(int, re.findall(r"RECORD_LOST lost (\d+)", events))), int(lost))
        self.assertEqual(self.json("report")["lost_samples"], int(lost))
        # perf counts these alone.
        totals = re.findall(r"lost samples :(\d+)", self.output("report", "-D"))
        self.assertEqual(sum(map(int, totals)), int(lost))
        self.assertNotIn(" -m ", self.record("-m", size, *command).stderr)

    def test_the_exit_status_is_the_commands(self):
        self.record("sh", "-c", "exit 7", status=7)
        self.record("sh", "-c", "kill -USR1 $$", status=128 + signal.SIGUSR1)

    def test_the_command_gets_its_usual_signals_and_descriptors(self):
        if BUILD.name == "tsan":
            self.skipTest("ThreadSanitizer's own thread changes a signal of the C library")
        script = ["sh", "-c", "grep -E '^Sig(Blk|Ign)' /proc/self/status; ls /proc/self/fd"]
        self.assertEqual(self.record(*script).stdout, self.execute(*script).stdout)

    def test_the_old_file_is_kept_once_recording_has_begun(self):
        self.file.write_text("earlier")
        self.assert_fails(["record", "-q", "./missing"], "cannot run ./missing: No such file")
        self.assert_fails(["record", "-e", "nonsense", "true"], "unknown event", status=2)
        self.assertEqual([path.name for path in self.tmp.glob("perf.*")], ["perf.data"])
        self.assertEqual(self.file.read_text(), "earlier")
        self.old.write_text("earliest")
        self.record("true", umask=0)
        self.assertEqual(self.old.read_text(), "earlier")
        self.assertEqual(self.file.stat().st_mode & 0o777, 0o600)

    def test_a_pipe_carries_the_recording_alone(self):
        result = self.record("-o", "-", "sh", "-c", f"echo hello; {program()} spin 9", binary=True)
        self.assertIn("hello\n", result.stderr)
        read = self.json("script", "--strict", "-i", "-", input=result.stdout)
        self.assertEqual(len(read["records"]), closing_count(result))

    def test_notes_stay_out_of_the_file_when_standard_error_is_closed(self):
        arguments = ["record", "-N", "-F", 2**31 - 1, "-e", "faults:u", "true"]
        self.execute("sh", "-c", '"$@" 2>&-', "sh", PERFSCOPE, *arguments)
        self.assertNotIn(b"highest sample rate", self.file.read_bytes())
        self.assertGreater(len(self.samples("--strict")), 0)

    def test_quiet_says_nothing(self):
        self.assertEqual(self.perfscope("record", "-q", "-N", "true").stderr, "")


class Refusals(RecorderTest):
    def setUp(self):
        require_recording()

    def unprivileged(self, *arguments, status=1, **options):
        if kernel_setting("perf_event_paranoid") != 2:
            self.skipTest("kernel.perf_event_paranoid is not 2")
        if not os.geteuid():
            os.chown(self.tmp, NOBODY, NOBODY)
            options |= dict(user=NOBODY, group=NOBODY, extra_groups=[])
        for binary in (PERFSCOPE, program()):
            shutil.copy(binary, self.tmp)
        return self.execute("./perfscope", "record", *arguments, status=status, **options).stderr

    def test_without_privilege_user_stacks_are_recorded(self):
        message = self.unprivileged("-e", "cpu-clock", "-g", "./recorded", "spin", 30, status=0)
        self.assertIn("only user space is sampled", message)
        self.assertEqual(list(self.tally("event")), ["cpu-clock:u"])
        self.assertRegex(self.output("script", "-F", "ip,sym"), r"inner\s+\w+ outer\s+\w+ main")

    def test_the_setting_that_would_allow_it(self):
        self.assertIn("kernel.perf_event_paranoid=0", self.unprivileged("-a", "true"))
        self.assertIn("kernel.perf_event_paranoid=1", self.unprivileged("-e", "cs:k", "true"))
        self.assertIn("kernel.perf_event_paranoid=1", self.unprivileged("--off-cpu", "true"))

    def test_another_users_process(self):
        self.require_root()
        self.assertIn("run as its owner", self.unprivileged("-p", os.getpid(), "true"))

    def test_a_users_processes_that_the_user_may_not_watch(self):
        self.require_root()
        for group in (NOBODY, 0):
            self.start("sleep", 60, user=NOBODY, group=group, extra_groups=[])
        message = self.unprivileged("-N", "-u", NOBODY, "true", status=0)
        self.assertIn("of the user's processes are left out", message)
        self.assertIn("no processes that you may watch", self.unprivileged("-u", "root", "true"))

    def test_locked_memory(self):
        little = limited(resource.RLIMIT_MEMLOCK, 1 << 20)
        message = self.unprivileged("-m", "64M", "true", **little)
        self.assertRegex(message, r"locked-memory limit.* 1024 KiB more \(ulimit -l\)")
        message = self.unprivileged("-v", "--call-graph", "dwarf", "true", status=0, **little)
        self.assertIn("allows buffers of only", message)

    def test_the_highest_rate(self):
        highest = kernel_setting("perf_event_max_sample_rate")
        too_fast = ["-F", highest + 1, "true"]
        self.assertEqual(self.planned(*too_fast)["cycles"]["sample_freq"], str(highest))
        self.assertIn("perf_event_max_sample_rate", self.record("--dry-run", *too_fast).stderr)
        self.assert_fails(["record", "--strict-freq", *too_fast], f"{highest} Hz", "-F max")

    def test_too_many_open_files(self):
        many = ",".join(["faults:u"] * 20)
        result = self.record("true", event=many, status=1, **limited(resource.RLIMIT_NOFILE, 16))
        enough = int(re.search(r"too many open files.*'ulimit -n (\d+)'", result.stderr)[1])
        self.record("true", event=many, **limited(resource.RLIMIT_NOFILE, enough))

    def test_an_old_kernel_cannot_defer(self):
        command = ["record", "--call-graph", "fp,defer", "true"]
        self.assert_fails(command, "cannot defer callchains", "6.19", env=self.model_kernel())

    def test_without_a_pmu(self):
        if "cycles" in self.output("list", "hw"):
            self.skipTest("this machine has a PMU")
        self.assertIn("using cpu-clock", self.perfscope("record", "-N", "true").stderr)
        self.assertRegex(self.output("evlist"), r"^cpu-clock(:u)?\n$")
        self.assert_fails(
            ["record", "-e", "instructions", "true"], "cannot count", "perfscope list"
        )
        self.assert_fails(["record", "-b", "true"], "branches")

    def test_targets_and_outputs_that_do_not_exist(self):
        ended = subprocess.Popen("true")
        ended.wait()
        self.assert_fails(["record", "-p", ended.pid], f"there is no process {ended.pid}")
        self.assert_fails(["record", "-C", 65000], "CPU 65000 is not among", status=2)
        self.assert_fails(["record", "-o", "absent/x", "touch", "ran"], "cannot create absent/x")
        self.assertFalse((self.tmp / "ran").exists())
