"""The scheduler commands on fresh recordings of tests/programs/stalls.c, and on a user's files."""

import re
import unittest

from schedules import timehist_rows

from harness import RECORDINGS, CommandTest, compile_program, require_recording


class Live(CommandTest):
    def record(self, scene, *options):
        require_recording("sched:sched_switch")
        program = compile_program("stalls.c")
        return self.perf(
            "sched",
            "record",
            "-q",
            "--no-bpf-event",
            "-o",
            "perf.data",
            *options,
            "--",
            program,
            scene,
        )

    def require_no_loss(self):
        """Asks perf, so that a false warning from perfscope cannot skip a test."""
        if re.search(r"\bLOST events: +[1-9]", self.perf("report", "-i", "perf.data", "--stats")):
            self.skipTest("the recording lost events")

    def test_rows_equal_perfs_and_delays_the_kernels(self):
        accounted = [line.split() for line in self.record("starve").splitlines()]
        result = self.perfscope("sched", "timehist")
        self.require_no_loss()
        ours, perfs = timehist_rows(result.stdout), timehist_rows(
            self.perf("sched", "timehist", "-i", "perf.data")
        )
        self.assertEqual([(r.time, r.cpu) for r in ours], [(r.time, r.cpu) for r in perfs])
        # A busy kernel omits a switch now and then, and perf's time for that slice is a guess.
        differences = [own.run for own, theirs in zip(ours, perfs) if own.run != theirs.run]
        self.assertEqual(differences, ["?"] * len(differences))
        self.assertLess(len(differences), len(ours) / 50)
        waits = [
            (own.wait, theirs.wait)
            for own, theirs in zip(ours, perfs)
            if own.task == theirs.task and own.task.startswith("cruncher")
        ]
        self.assertTrue(waits)
        self.assertEqual([(own, theirs) for own, theirs in waits if own != theirs], [])
        if not accounted:
            self.skipTest("the kernel keeps no scheduler statistics")
        for tid, _, delay, _ in accounted:
            total = sum(float(row.delay) for row in ours if f"[{tid}/" in row.task)
            self.assertAlmostEqual(total / (int(delay) / 1e6), 1, delta=0.1)

    def test_a_pipe_wait_is_traced_through_a_lock_to_its_holder(self):
        self.record("pipe", "--call-graph", "dwarf,1024")
        result = self.perfscope("sched", "why", "--comms", "client", "--min", "15ms")
        self.require_no_loss()
        self.assertRegex(
            " ".join(result.stdout.split()),
            r"for data from a pipe.* ask_server.* Woken by server\S+ from.* serve_request"
            r".* waiting for a lock.* woken by journal\S+ from.* update_journal",
        )

    def test_inlined_calls_are_shown_and_marked_with_dwarf_stacks(self):
        self.record("lock", "--call-graph", "dwarf,1024")
        inlined = "read_balance (inlined) <- look_up_account"
        timehist = ["sched", "timehist", "--comms", "bank teller", "--max-stack", "40"]
        self.assertIn(inlined, self.output(*timehist))
        self.assertNotIn("(inlined)", self.output(*timehist, "--no-inline"))
        self.assertNotIn("read_balance", self.output(*timehist, "-x", "read_balance"))
        why = self.output("sched", "why", "--comms", "bank teller")
        self.assertIn(inlined, " ".join(why.split()))

    def test_frame_pointer_chains_have_inlined_calls_only_on_request(self):
        self.record("starve", "-g")
        timehist = ["sched", "timehist", "--comms", "cruncher", "--max-stack", "40"]
        self.assertNotIn("(inlined)", self.output(*timehist))
        self.assertIn("spin (inlined) <- crunch_numbers", self.output(*timehist, "--inline"))


@unittest.skipUnless(RECORDINGS, "no folder of recordings was given")
class Collected(CommandTest):
    def test_every_command_reads_the_scheduler_recordings(self):
        paths = sorted(RECORDINGS.glob("sched-*.data"))
        if not paths:
            self.skipTest("the folder has no sched-*.data")
        for path in paths:
            with self.subTest(path.name):
                events = self.json("sched", "timehist", "-i", path)["events"]
                self.assertTrue(events)
                self.assertEqual(
                    len(self.json("sched", "map", "-i", path)["switches"]), len(events)
                )
                self.assertTrue(self.json("sched", "latency", "-i", path)["tasks"])
                self.assertTrue(self.json("sched", "why", "-i", path, "--min", "1us")["stalls"])
                self.assertTrue(self.json("sched", "offcpu", "-i", path)["events"])
