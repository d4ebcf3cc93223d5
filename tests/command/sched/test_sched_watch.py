"""sched watch, on tests/programs/on-cue.c."""

import os
import re
import subprocess

from harness import PERFSCOPE, TIME_LIMIT, compile_program, require_recording
from recorder import RecorderTest, wait_until

WATCH = ("sched", "watch", "--min", "200ms", "--comms", "cued server")
EXPLANATION = r"waited \S+ m?s for a lock.* append_entry.* Woken by.* rotate_entries"


def favor():
    """On a loaded machine, waits for a CPU would be stalls too."""
    os.setpriority(os.PRIO_PROCESS, 0, -20)


class Watch(RecorderTest):
    def setUp(self):
        require_recording("sched:sched_switch")
        self.require_root()
        # The whole machine is watched, so each test's threads need an owner of their own.
        self.server = self.start(
            compile_program("on-cue.c"), stdin=subprocess.PIPE, bufsize=0, preexec_fn=favor
        )

    def start_watch(self, *options):
        pipes = dict(stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
        watch = self.start(PERFSCOPE, *WATCH, "-p", self.server.pid, *options, **pipes)
        self.assertTrue(any("watching" in line for line in watch.stderr))
        return watch

    def finish(self, watch):
        self.server.stdin.close()
        output, said = watch.communicate(timeout=TIME_LIMIT)
        self.assertEqual(watch.returncode, 0, said)
        if "no records lost" not in said:
            self.skipTest("the machine was too busy, and records were lost")
        return " ".join(output.split()), said

    def saved(self):
        return sorted((self.tmp / "perf.stalls").glob("*.data"))

    def test_a_stall_is_saved_once_and_explained_as_why_does(self):
        watch = self.start_watch("-N")
        self.server.stdin.write(b"isi")
        wait_until(self.saved)
        output, said = self.finish(watch)
        (path,) = self.saved()
        self.assertIn("saved 1 recording in perf.stalls", said)
        self.assertRegex(output, f"^# Saved perf.stalls/{path.name} 1\\..*{EXPLANATION}")
        why = self.output("sched", "why", "-i", path, "--min", "200ms", "--comms", "cued server")
        self.assertRegex(" ".join(why.split()), EXPLANATION)
        self.assertIn("rotate_entries", self.perf("script", "-i", path, "--comms", "on-cue"))
        timehist = self.execute("perf", "sched", "timehist", "-s", "-i", path)
        self.assertNotIn("callchains", timehist.stderr)

    def test_idle_sleeps_write_nothing(self):
        watch = self.start_watch()
        self.server.stdin.write(b"iiii")
        output, said = self.finish(watch)
        self.assertEqual((output, self.saved()), ("", []))
        self.assertIn("saved 0 recordings", said)
        self.assertNotIn("nothing was judged", said)
        self.assertEqual(list(self.tmp.glob(".debug/**/on-cue")), [])

    def test_only_the_latest_recordings_are_kept(self):
        watch = self.start_watch("-N", "--max-files", 1)
        self.server.stdin.write(b"s")
        wait_until(self.saved)
        self.server.stdin.write(b"s")
        output, said = self.finish(watch)
        _, last = re.findall(r"# Saved (\S+)", output)
        self.assertEqual(self.saved(), [self.tmp / last])
        self.assertIn("saved 2 recordings in perf.stalls (the last 1 are kept)", said)

    def test_a_saved_stall_keeps_its_binaries(self):
        watch = self.start_watch()
        self.server.stdin.write(b"s")
        self.finish(watch)
        self.assertEqual(len(list(self.tmp.glob(".debug/**/on-cue/*/elf"))), 1)

    def test_a_filter_that_matches_nothing_is_no_all_clear(self):
        result = self.perfscope("sched", "watch", "--min", "1s", "--comms", "nobody's", "true")
        self.assertIn("nothing was judged", result.stderr)

    def test_an_unexplained_wait_is_no_all_clear(self):
        """A thread that sleeps only once gives no sign of where it idles."""
        command = ["nice", "-n-20", compile_program("one-wait.c")]
        said = self.perfscope("sched", "watch", "-N", "--min", "300ms", *command).stderr
        if "no records lost" not in said:
            self.skipTest("the machine was too busy, and records were lost")
        longest = re.search(r"unexplained waits of up to (\d+) ms were passed over", said)
        self.assertTrue(longest, said)
        self.assertGreaterEqual(int(longest[1]), 300)

    def test_a_folder_that_cannot_be_made_is_refused_at_once(self):
        self.assert_fails([*WATCH, "-q", "-o", "no/such", "true"], "cannot create no/such")


class Usage(RecorderTest):
    def test_refusals(self):
        for options, phrase in (
            ((), "--min"),
            (("--min", "0"), "not a length of time"),
            (("--min", "1s", "--max-size", "4K"), "1M or more"),
            (("--min", "1s", "--call-graph", "dwarf"), "by unwind or by fp"),
        ):
            with self.subTest(options):
                self.assert_fails(["sched", "watch", *options, "true"], phrase, status=2)
