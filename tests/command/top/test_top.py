"""`top` as text, on running programs."""

import ctypes
import os
import re
import shutil
import signal
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

from harness import PERFSCOPE, compile_program, require_recording, rows
from recorder import RecorderTest, kernel_version, program, wait_until
from watching import start_phases

QUICK = ("-e", "cpu-clock:u", "-d", 0.1)
MOST_UPDATES = 600
PTRACE_SEIZE, PTRACE_INTERRUPT, PTRACE_DETACH = 0x4206, 0x4207, 17
WAIT_FOR_THREADS = 0x40000000
STRANGER = 65531  # no other test's processes are this user's


def counts(update):
    """From an update with `-n -s symbol`."""
    return {row[-1]: int(row[1]) for row in rows(update)}


def user_seconds(pid):
    ticks = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11]
    return int(ticks) / os.sysconf("SC_CLK_TCK")


class TopTest(RecorderTest):
    def updates(self, *arguments, binary=PERFSCOPE, **options):
        """Each update's text, as it comes."""
        words = [binary, "top", *QUICK, "--iterations", MOST_UPDATES, *arguments]
        pipes = dict(stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
        self.top = self.start(*words, **pipes, **options)
        update = ""
        for line in self.top.stdout:
            if line.startswith("# Update") and update:
                yield update
                update = ""
            update += line
        yield update

    @contextmanager
    def workers_held(self, pid):
        """Stops all of a process's threads but its first."""
        ptrace, held = ctypes.CDLL(None).ptrace, []
        try:
            for tid in {int(name) for name in os.listdir(f"/proc/{pid}/task")} - {pid}:
                if ptrace(PTRACE_SEIZE, tid, None, None) == 0:
                    held.append(tid)
                    ptrace(PTRACE_INTERRUPT, tid, None, None)
                    os.waitpid(tid, WAIT_FOR_THREADS)
            if not held:
                self.skipTest("ptrace is not allowed here")
            yield
        finally:
            for tid in held:
                ptrace(PTRACE_DETACH, tid, None, None)

    def first(self, updates, pattern):
        update = ""
        for update in updates:
            if re.search(pattern, update, re.M):
                return update
        return self.fail(f"no update had {pattern!r}:\n{update}{self.top.stderr.read()}")

    def whole_run(self, *options):
        """The last update on a program that works in two threads, and ends."""
        require_recording("cpu-clock:u")
        pipes = dict(stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        server = self.start(program(), "serve", 200, **pipes)
        server.stdout.readline()
        updates = self.updates("-p", server.pid, *options)
        next(updates)
        server.stdin.close()
        rest = list(updates)
        self.assertEqual(self.top.wait(), 0)
        return rest


class Updates(TopTest):
    def test_an_update_is_a_report_under_a_status(self):
        pid = start_phases(self).pid
        update = self.first(self.updates("-p", pid), r"% +phases +\[\.\] early$")
        status = rf"^# Update \d+, pid {pid}: \d+ samples/s, 0 lost; older ones fade\n"
        self.assertRegex(update, status)
        self.assertRegex(update, r"# Overhead +Shared Object +Symbol")
        self.assertNotIn("\x1b", update)

    def test_updates_wait_for_a_sampler_that_is_held_up(self):
        def count():
            return (self.tmp / "text").read_text().count("# Update")

        with open(self.tmp / "text", "w") as text:
            top = self.start(PERFSCOPE, "top", *QUICK, "-p", start_phases(self).pid, stdout=text)
        wait_until(count)
        with self.workers_held(top.pid):
            before = count()
            time.sleep(1)
            # One may have been under way, and another due with the samples so far.
            self.assertLessEqual(count(), before + 2)
        wait_until(lambda: count() > before + 2)

    def test_a_loss_shows_although_no_record_follows_it(self):
        if kernel_version() < (6, 0):
            self.skipTest("the kernel keeps no total of losses")
        text, phases = self.tmp / "text", start_phases(self)
        with open(text, "w") as out:
            top = self.start(PERFSCOPE, "top", *QUICK, "-m", 1, "-p", phases.pid, stdout=out)
        wait_until(lambda: "# Update" in text.read_text())
        with self.workers_held(top.pid):
            began = user_seconds(phases.pid)
            wait_until(lambda: user_seconds(phases.pid) > began + 0.5)
            phases.send_signal(signal.SIGSTOP)
            os.waitpid(phases.pid, os.WUNTRACED)
        # Half a second is 2,000 samples, of which the ring holds about 100.
        wait_until(lambda: int(re.findall(r"(\d+) lost", text.read_text())[-1]) > 500)

    def test_iterations(self):
        text = self.output("top", *QUICK, "-p", start_phases(self).pid, "--iterations", 3)
        self.assertEqual(re.findall(r"^# Update (\d+)", text, re.M), ["1", "2", "3"])

    def test_old_samples_fade_by_an_eighth_until_they_are_gone(self):
        phases = start_phases(self)
        updates = self.updates("-p", phases.pid, "-n", "-s", "symbol", "-F", 500)
        self.first(updates, r" \d{2,} +\[\.\] early")
        phases.send_signal(signal.SIGUSR1)
        before = counts(self.first(updates, "late")).get("early", 0)
        after = counts(next(updates)).get("early", 0)
        self.assertGreater(before, 0)
        # Each of the loop's few instructions is rounded by itself.
        self.assertAlmostEqual(after, before * 7 / 8, delta=6)
        self.assertTrue(any("early" not in counts(update) for update in updates))

    def test_with_zero_each_sample_is_shown_once(self):
        updates = self.whole_run("-z", "-n", "-s", "symbol", "-c", 1_000_000)
        total = sum(counts(update).get("inner", 0) for update in updates)
        # The threads work for 250 ms. A virtual machine's clock may count stolen time as well.
        self.assertTrue(180 < total < 500, total)
        self.assertIn("this update's only", updates[-1])

    def test_threads_that_have_ended_keep_their_names(self):
        last = self.whole_run("-s", "comm,symbol", "-F", 10_000)[-1]
        self.assertRegex(last, r"% +recorded +\[\.\] inner")

    def test_call_graphs(self):
        pid = start_phases(self).pid
        for mode in "fp", "dwarf,4096", "unwind":
            with self.subTest(mode):
                options = ["--call-graph", f"{mode},folded,callee", "--no-children"]
                self.first(self.updates("-p", pid, *options), r"% early;(work;)?main\b")
                self.top.kill()

    def test_entries_and_count_filter(self):
        pid = start_phases(self).pid
        stacks = ["-p", pid, "--call-graph", "unwind,none"]
        self.assertEqual(len(rows(self.first(self.updates(*stacks, "-E", 2), r"^ +\d+\.\d+%"))), 2)
        self.top.kill()
        self.first(self.updates(*stacks, "-f", 20), r" 0\.00% +phases +\[\.\] main")
        hidden = self.first(self.updates(*stacks, "-f", 10**9), "^# Samples: [1-9]")
        self.assertEqual(rows(hidden), [])

    def test_processes_that_come_and_go(self):
        require_recording("cpu-clock:u")
        script = 'read go; for i in $(seq 300); do "$0" spin 1; done; exec "$1"'
        phases = compile_program("phases.c")
        pipes = dict(stdin=subprocess.PIPE, stdout=subprocess.DEVNULL)
        shell = self.start("sh", "-c", script, program(), phases, **pipes)
        updates = self.updates("-p", shell.pid, "-g", "--no-children", "-s", "comm,dso,symbol")
        next(updates)
        shell.stdin.close()
        self.first(updates, r"% +recorded +recorded +\[\.\] inner")
        self.first(updates, r"% +phases +phases +\[\.\] early")

    def test_a_reader_that_leaves_ends_it(self):
        next(self.updates("-p", start_phases(self).pid, "--iterations", 0))
        self.top.stdout.close()
        self.assertEqual(self.top.wait(), 0)


class Targets(TopTest):
    def test_root_watches_all_cpus(self):
        self.require_root()
        pid = start_phases(self).pid
        update = self.first(self.updates("-s", "pid,symbol", "-E", 1000), rf" {pid}:phases .*early")
        self.assertIn(", all CPUs: ", update)

    def test_an_ordinary_user_watches_their_own_processes(self):
        self.require_root()
        if int(Path("/proc/sys/kernel/perf_event_paranoid").read_text()) != 2:
            self.skipTest("kernel.perf_event_paranoid is not 2")
        os.chown(self.tmp, STRANGER, STRANGER)
        user = dict(user=STRANGER, group=STRANGER, extra_groups=[])
        own = start_phases(self, shutil.copy(compile_program("phases.c"), self.tmp), **user)
        other = start_phases(self)
        binary = shutil.copy(PERFSCOPE, self.tmp)
        updates = self.updates("-s", "pid,symbol", "-e", "task-clock", binary=binary, **user)
        update = self.first(updates, rf" {own.pid}:phases .*early")
        self.assertRegex(update, r"^# Update \d+, user \S+: ")
        self.assertNotIn(f" {other.pid}:", update)
        next(updates)
        self.top.kill()
        self.assertEqual(self.top.stderr.read().count("only user space is sampled"), 1)


class Usage(TopTest):
    def test_refusals(self):
        for words, phrase in {
            "-d 0": "from 0.1 to 3600",
            "-K -U": "nothing to show",
            "--tui --stdio": "--tui goes with neither",
            "--descendants": "needs -p",
            "--call-graph fp,bogus": "bogus",
            "--sym-annotate main": "unsupported",
            "--overwrite": "unsupported",
        }.items():
            with self.subTest(words):
                self.assertIn(phrase, self.perfscope("top", *words.split(), status=2).stderr)

    def test_a_key_that_needs_a_recording(self):
        arguments = ["top", *QUICK, "-p", start_phases(self).pid, "-s", "type"]
        self.assertIn("perfscope report", self.perfscope(*arguments, status=2).stderr)
