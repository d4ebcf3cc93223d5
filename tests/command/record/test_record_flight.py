"""record as a flight recorder: --switch-output, --overwrite, --control and -D."""

import os
import re
import select
import signal
import subprocess

from harness import TIME_LIMIT, require_recording
from recorder import RecorderTest, closing_count, program, wait_until

CLOCK = ("record", "-N", "-e", "cpu-clock:u")


class Flight(RecorderTest):
    def series(self):
        return sorted(p for p in self.tmp.iterdir() if re.fullmatch(r"perf\.data\.\d{16}", p.name))

    def assert_stands_alone(self, path):
        """Returns its samples, which are of `recorded spin`."""
        result = self.perfscope("report", "--stdio", "-i", path)
        self.assertEqual(result.stderr, "")
        samples = self.samples("-i", path)
        self.assertEqual({sample["comm"] for sample in samples}, {"recorded"})
        self.assertIn("inner", {sample["symbol"] for sample in samples})
        lines = self.perf("script", "-G", "-F", "comm,ip,sym", "-i", path).splitlines()
        self.assertEqual(len(lines), len(samples))
        self.assertIn(("recorded", "inner"), {(w[0], w[-1]) for w in map(str.split, lines)})
        return samples


class Switching(Flight):
    def test_each_file_stands_alone_and_no_sample_is_lost_or_repeated(self):
        for options in (), ("-g",), ("-z",), ("--buildid-mmap",):
            with self.subTest(options):
                for path in self.series():
                    path.unlink()
                size = "--switch-output=" + ("3K" if "-z" in options else "32K")
                result = self.record(size, *options, program(), "spin", 300)
                files = self.series()
                self.assertGreater(len(files), 1)
                self.assertEqual(re.findall(r"Dump (\S+)", result.stderr), [f.name for f in files])
                self.assertFalse((self.tmp / "perf.data").exists())
                # The last may have begun as the program ended.
                samples = [s for path in files[:-1] for s in self.assert_stands_alone(path)]
                times = [s["time"] for s in samples + self.samples("-i", files[-1])]
                self.assertEqual(times, sorted(set(times)))
                self.assertEqual(len(times), closing_count(result))

    def test_a_forked_child_keeps_its_name_and_maps_after_its_parent_has_gone(self):
        script = "(read cue; i=0; while [ $i -lt 50000 ]; do i=$((i+1)); done) <&3 &"
        command = ["sh", "-c", f"sh -c '{script}' 3<&0 | (echo ready; cat)"]
        pipes = dict(stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        recorder = self.start_recorder(*CLOCK, "--switch-output", *command, **pipes)
        recorder.stdout.readline()
        for count in 1, 2:
            recorder.send_signal(signal.SIGUSR2)
            wait_until(lambda count=count: len(self.series()) == count)
        recorder.communicate("go\n", timeout=TIME_LIMIT)
        self.assertEqual(recorder.returncode, 0)
        last = self.series()[2]
        self.assertEqual(self.tally("comm", "-i", last).most_common(1)[0][0], "sh")
        binaries = self.tally("dso", "-i", last)
        self.assertIn(os.path.realpath("/bin/sh"), binaries)
        self.assertFalse({None, "[unknown]"} & set(binaries))

    def test_an_event_ends_a_file_and_is_not_recorded(self):
        event = "syscalls:sys_enter_umask"
        require_recording(event)
        pipes = dict(stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=1)
        options = "--overwrite", "--switch-output-event", event
        recorder = self.start_recorder(*CLOCK, *options, "sh", **pipes)
        for count in 1, 2:
            recorder.stdin.write(f"{program()} spin 60; umask 022\n")
            wait_until(lambda count=count: len(self.series()) == count)
        recorder.communicate(timeout=TIME_LIMIT)
        self.assertEqual(len(self.series()), 3)
        for path in self.series()[:2]:
            self.assertEqual(self.tally("symbol", "-i", path).most_common(1)[0][0], "inner")
            self.assertNotIn("umask", self.output("evlist", "-i", path))

    def test_an_unknown_event_to_switch_at_is_refused(self):
        said = self.record("--switch-output-event", "bogus", "true", status=2).stderr
        self.assertRegex(said, "option --switch-output-event: .*bogus")

    def test_namespaces_are_carried_over(self):
        self.require_root()
        self.record("--namespaces", "--switch-output=16K", program(), "spin", 300)
        text = self.output("script", "--show-namespace-events", "-i", self.series()[-1])
        self.assertEqual(text.count("PERF_RECORD_NAMESPACES"), 1)

    def test_by_time_and_only_the_latest_are_kept(self):
        options = "--switch-output=1s", "--switch-max-files", 1
        recorder = self.start_recorder(*CLOCK, *options, "cat", stdin=subprocess.PIPE)
        wait_until(self.series)
        _, said = recorder.communicate(timeout=TIME_LIMIT)
        names = re.findall(r"Dump (\S+)", said)
        self.assertEqual([path.name for path in self.series()], names[-1:])
        self.assertIn(f"in {len(names)} files (1 kept)", said)


class Overwriting(Flight):
    def test_only_the_latest_samples_are_kept_with_their_names(self):
        result = self.record("--overwrite", "-m", "16K", "-F", 2000, program(), "spin", 100)
        self.assertNotIn("overwritten", result.stderr)
        amount = 400 * os.cpu_count()
        result = self.record("--overwrite", "-m", "16K", "-F", 2000, program(), "spin", amount)
        samples = self.assert_stands_alone("perf.data")
        self.assertEqual(len(samples), closing_count(result))
        self.assertLess(len(samples), 16 * 1024 * os.cpu_count() / 32)
        self.assertRegex(result.stderr, r"[1-9]\d* earlier ones overwritten")


class Control(Flight):
    def setUp(self):
        for name in "commands", "answers":
            os.mkfifo(self.tmp / name)
            setattr(self, name, os.open(self.tmp / name, os.O_RDWR))
            self.addCleanup(os.close, getattr(self, name))

    def tell(self, command):
        os.write(self.commands, command.encode() + b"\n")
        self.assertTrue(select.select([self.answers], [], [], TIME_LIMIT)[0])
        self.assertEqual(os.read(self.answers, 100), b"ack\n\0")

    def start_shell(self, *options, **more):
        pipes = dict(stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.recorder = self.start_recorder(*CLOCK, *options, "sh", **pipes, **more)

    def spin_as(self, name):
        (self.tmp / name).symlink_to(program())
        print(f"./{name} spin 30; echo", file=self.recorder.stdin, flush=True)
        self.recorder.stdout.readline()

    def phases(self, path):
        return set(self.tally("comm", "-i", path)) - {"sh"}

    def test_only_what_runs_while_events_are_enabled_is_sampled(self):
        self.start_shell("-g", "-D", -1, "--control", "fifo:commands,answers")
        for command, name in ("ping", "a"), ("enable", "b"), ("disable", "c"), ("enable", "d"):
            self.tell(command)
            self.spin_as(name)
        _, said = self.recorder.communicate(timeout=TIME_LIMIT)
        self.assertEqual(self.phases("perf.data"), {"b", "d"})
        self.assertIn("Events enabled\nEvents disabled\nEvents enabled\n", said)

    def test_a_snapshot_holds_what_came_since_the_last(self):
        channels = self.commands, self.answers
        control = "--control=fd:{},{}".format(*channels)
        self.start_shell("--overwrite", "--switch-output", control, pass_fds=channels)
        for name in "ab":
            self.spin_as(name)
            self.tell("snapshot")
        self.assertEqual([self.phases(path) for path in self.series()], [{"a"}, {"b"}])

    def test_wrong_commands_are_named_and_stop_finishes(self):
        self.start_shell("--control", "fifo:commands,answers")
        self.spin_as("a")
        for command in "fly\033[2J", "enable cycles", "snapshot", " evlist\r", "stop":
            self.tell(command)
        said = self.recorder.stderr.read()
        self.assertRegex(said, r"ignored 'fly[^\033]*': the commands are")
        self.assertIn("ignored 'enable cycles': no event has that name", said)
        self.assertIn("ignored 'snapshot': it needs --switch-output\ncpu-clock:u\n", said)
        self.assertEqual(self.phases("perf.data"), {"a"})


class Options(Flight):
    def test_sampling_ends_with_the_last_span(self):
        self.record("-D", "0-1", "sh", "-c", f"sleep 1; exec {program()} spin 30")
        self.assertNotIn("recorded", self.tally("comm"))
        self.record("-D", "1-2,3-600000", program(), "spin", 200)
        self.assertIn("recorded", self.tally("comm"))

    def test_refusals(self):
        (self.tmp / "plain").touch()
        for options, phrase in (
            (["-D", "-1"], "needs --control"),
            (["-D", "20-10"], "rising spans"),
            (["--switch-output=5"], "a size such as 100M"),
            (["--switch-output", "-o", "/dev/null"], "needs a file"),
            (["--switch-max-files", "2"], "needs --switch-output"),
            (["--overwrite", "--switch-output=1M"], "by signal or by time"),
            (["--control", "plain"], "neither fifo:"),
            (["--control", "fifo:plain"], "not a FIFO"),
            (["--control", "fd:99"], "not open for reading"),
        ):
            with self.subTest(options):
                self.assert_fails([*CLOCK, *options, "true"], phrase, status=2)
