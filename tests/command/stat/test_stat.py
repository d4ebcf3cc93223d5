"""stat on this machine's kernel."""

import os
import re
import signal
import subprocess
from pathlib import Path

from counting import CountingTest, objects, values
from harness import PERFSCOPE, compile_program, require, require_recording
from recorder import program, wait_until


class Stores(CountingTest):
    """A breakpoint on a variable counts exactly."""

    def setUp(self):
        super().setUp()
        require("nm")
        address = re.search(r"(\w+) B watched", self.execute("nm", program()).stdout)[1]
        self.event = f"mem:0x{address.lstrip('0')}:w:u"
        if self.stores("true") == ["<not supported>"]:
            self.skipTest("this machine has no breakpoints")

    def stores(self, *arguments):
        rows = self.stat("-e", self.event, *arguments)
        return [value for row in rows for value in values([row]).values()]

    def test_the_count_is_exact_and_perfs(self):
        self.assertEqual(self.stores(program(), "store", 1234), [1234])
        self.perf("stat", "-x,", "-o", "theirs", "-e", self.event, program(), "store", 1234)
        self.assertRegex((self.tmp / "theirs").read_text(), r"(?m)^1234,,mem:")

    def test_children_count_unless_told_not_to(self):
        twice = "sh", "-c", '"$0" store 10; "$0" store 5; true', program()
        self.assertEqual(self.stores(*twice), [15])
        self.assertEqual(self.stores("-i", *twice), [0])

    def test_repeats_give_the_mean_and_its_standard_error(self):
        growing = "sh", "-c", 'echo >>runs; "$0" store $(wc -l <runs)00', program()
        (row,) = self.stat("-r", 3, "-e", self.event, *growing)
        self.assertEqual((row["counter-value"], row["variance"]), ("200.000000", 28.87))

    def test_hooks_run_around_each_run_and_are_not_counted(self):
        hooks = "--pre", f"{program()} store 9; echo pre >>log", "--post", "echo post >>log"
        self.assertEqual(self.stores("-r", 2, *hooks, program(), "store", 7), [7])
        self.assertEqual((self.tmp / "log").read_text().split(), ["pre", "post"] * 2)

    def test_intervals_add_up_to_the_summary(self):
        script = "sh", "-c", '"$0" store 10; sleep 0.1; "$0" store 5', program()
        *intervals, total = self.stores("-I", 10, "--summary", *script)
        self.assertEqual((sum(n for n in intervals if n != "<not counted>"), total), (15, 15))

    def test_a_group(self):
        rows = self.stat("-e", f"{{task-clock:u,{self.event}}}", program(), "store", 12)
        self.assertEqual(rows[1]["counter-value"], "12.000000")
        self.assertEqual(rows[0]["event-runtime"], rows[1]["event-runtime"])

    def test_nothing_is_counted_within_the_delay(self):
        self.assertEqual(self.stores("-D", 100000, program(), "store", 5), ["<not counted>"])
        self.assertIn("the run ended within the delay", self.result.stderr)

    def test_control_counts_only_while_enabled(self):
        self.execute("mkfifo", "commands", "answers")
        script = """
            say() { echo $1 > commands; head -c 5 answers > /dev/null; }
            "$0" store 3; say enable; "$0" store 40; say disable; say stop; "$0" store 500
        """
        control = "-D", "-1", "--control", "fifo:commands,answers"
        self.assertEqual(self.stores(*control, "sh", "-c", script, program()), [40])
        self.assertIn("Events enabled\nEvents disabled\n", self.result.stderr)
        self.assertIn("ignored 'stop'", self.result.stderr)

    def test_perf_and_we_read_each_others_recordings(self):
        command = "-e", self.event, program(), "store", 77
        self.perfscope("stat", "record", "-o", "ours", *command)
        self.perf("stat", "record", "-o", "theirs", *command)
        for file in ("ours", "theirs"):
            for tool in (PERFSCOPE, "perf"):
                with self.subTest(file=file, tool=tool):
                    shown = self.execute(tool, "stat", "report", "-i", file).stderr
                    self.assertRegex(shown, r"\n +77 +mem:")

    def test_a_recording_through_a_pipe(self):
        command = "stat", "rec", "-o", "-", "-e", self.event, program(), "store", 8
        rows = self.stat("report", "-i", "-", input=self.output(*command, binary=True))
        self.assertEqual(list(values(rows).values()), [8])


class Runs(CountingTest):
    def test_the_default_events_and_times(self):
        text = self.perfscope("stat", "--all-user", program(), "spin", 20).stderr
        self.assertIn(f" Performance counter stats for '{program()} spin 20':", text)
        self.assertRegex(text, r"\d+ +page-faults +# +[\d.]+ faults/sec  page_faults_per_second")
        self.assertGreater(float(re.search(r"([\d.]+) msec task-clock", text)[1]), 15)
        self.assertRegex(text, r"(?s)cpu-cycles.*seconds time elapsed.*seconds user.*seconds sys")

    def test_the_status_is_the_commands(self):
        self.assertTrue(self.stat("sh", "-c", "exit 7", status=7))
        self.stat("-r", 2, "false", status=1)
        self.assertIn("failed in 2 of 2 runs", self.result.stderr)
        self.assert_fails(["stat", "-n", "./absent"], "cannot run ./absent")
        self.assert_fails(["stat", "-n", "--pre", "exit 4", "true"], "--pre", "status 4")

    def test_a_timeout_or_a_last_interval_ends_the_command(self):
        rows = self.stat("-e", "faults:u", "--timeout", 20, "sleep", 100, status=143)
        self.assertEqual(len(rows), 1)
        rows = self.stat("-e", "faults:u", "-I", 10, "--interval-count", 3, "sleep", 100)
        self.assertEqual(len({row["interval"] for row in rows}), 3)

    def test_an_interrupt_keeps_the_runs_that_are_done(self):
        script = "test -e once && touch twice && exec sleep 100; touch once"
        command = "stat", "-j", "-r", 5, "-e", "faults:u", "sh", "-c", script
        counter = self.start(PERFSCOPE, *command, stderr=subprocess.PIPE, text=True)
        wait_until((self.tmp / "twice").exists)
        counter.send_signal(signal.SIGINT)
        self.assertGreater(values(objects(counter.communicate()[1]))["faults:u"], 0)

    def test_where_the_counts_go(self):
        for more in ([], ["--append"]):
            result = self.perfscope("stat", "-x;", "-o", "out", *more, "-e", "faults:u", "echo", 1)
            self.assertEqual((result.stdout, result.stderr), ("1\n", ""))
        once = r"# started on .*\n\n\d+;;faults:u;\d+;100.00;;\n"
        self.assertRegex((self.tmp / "out").read_text(), f"^{once * 2}$")
        self.assertIn("faults:u", self.output("stat", "--log-fd", 1, "-e", "faults:u", "true"))

    def test_a_running_process_thread_by_thread(self):
        server = self.start(program(), "serve", 20, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        helper = int(server.stdout.readline())
        options = "--per-thread", "-I", 20, "--summary", "-e", "task-clock:u", "-p", server.pid
        counter = self.start(PERFSCOPE, "stat", "-j", *options, stderr=subprocess.PIPE, text=True)
        counter.stderr.readline()
        server.stdin.close()
        server.wait()
        totals = [row for row in objects(counter.stderr.read()) if "interval" not in row]
        used = values(totals, "thread")
        self.assertEqual(set(used), {f"recorded-{server.pid}", f"helper-{helper}"})
        self.assertGreater(used[f"helper-{helper}"], 45)

    def test_threads_that_start_during_the_attach_count_once_or_are_owned_up_to(self):
        event = "syscalls:sys_enter_getppid"
        require_recording(event)
        target = self.start(
            compile_program("spawns.c"), stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        target.stdout.readline()
        options = "-x,", "-I", 20, "--summary", "-e", event, "-p", target.pid
        counter = self.start(PERFSCOPE, "stat", *options, stderr=subprocess.PIPE, text=True)
        text = ""
        while event not in text and (line := counter.stderr.readline()):
            text += line
        target.stdin.close()
        text += counter.stderr.read()
        doubtful = sum(map(int, re.findall(r"up to (\d+) of them", text)))
        total = int(re.search(r"summary,(\d+),", text)[1])
        self.assertIn(total, range(10 * (300 - doubtful), 3001), text)

    def test_wrong_usage(self):
        for options, message in [
            ("-M ipc", "no vendors' metric tables"),
            ("-D -1", "needs --control"),
            ("--topdown", "unsupported"),
            ("-x, -j", "exclude each other"),
            ("--per-thread", "needs -p, -t or -a"),
            ("-e faults:u --per-core", "need whole CPUs"),
            ("--per-core --per-socket", "already for each core"),
            ("--interval-count 2", "needs -I"),
            ("--log-fd 99", "not open for writing"),
            ("record -r 2", "holds one run"),
        ]:
            with self.subTest(options):
                self.assert_fails(["stat", *options.split(), "touch", "ran"], message, status=2)
        self.assertFalse((self.tmp / "ran").exists())


class WholeMachine(CountingTest):
    def setUp(self):
        super().setUp()
        self.require_root()

    def test_each_cpu_and_their_sum(self):
        cpus = os.sysconf("SC_NPROCESSORS_ONLN")
        live = self.stat("record", "-a", "-A", "-e", "cs", "sleep", 0.01)
        self.assertEqual((len(live), self.stat("report")), (cpus, live))
        for part in ("core", "socket", "node"):
            rows = self.stat("report", f"--per-{part}")
            self.assertEqual(sum(row["counters"] for row in rows), cpus)
            self.assertEqual(sum(values(rows, part).values()), sum(values(live, "cpu").values()))
        self.assertEqual([row["cpu"] for row in self.stat("-C0", "-A", "-e", "cs", "true")], ["0"])

    def test_a_cgroup_counts_only_its_tasks(self):
        mounts = [line.split() for line in Path("/proc/self/mounts").read_text().splitlines()]
        roots = [m[1] for m in mounts if m[2] == "cgroup" and "perf_event" in m[3]]
        roots += [m[1] for m in mounts if m[2] == "cgroup2"]
        if not roots or not os.access(roots[0], os.W_OK):
            self.skipTest("no cgroup can be made here")
        folder = Path(roots[0]) / f"perfscope-stat-{os.getpid()}"
        folder.mkdir()
        self.addCleanup(folder.rmdir)
        address = re.search(r"(\w+) B watched", self.execute("nm", program()).stdout)[1]
        script = '"$0" store 100; echo $$ >"$1/cgroup.procs"; exec "$0" store 23'
        options = "-e", f"mem:0x{address}:w:u", "-G", folder.name
        live = self.stat("record", *options, "sh", "-c", script, program(), folder)
        if live[0]["counter-value"] == "<not supported>":
            self.skipTest("this machine has no breakpoints")
        self.assertEqual(values(live, "cgroup"), {folder.name: 23})
        self.assertEqual(self.stat("report"), live)
        self.assert_fails(["stat", "-G", "/", "-p", os.getpid(), "true"], "-p", status=2)
