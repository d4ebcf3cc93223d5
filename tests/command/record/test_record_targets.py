"""Cgroups, buffers for each thread, threads' counts, and build ids in maps."""

import os
import re
import subprocess
from pathlib import Path

from recorder import RecorderTest, closing_count, program

from harness import require_recording, rows


class Cgroups(RecorderTest):
    def setUp(self):
        super().setUp()
        self.require_root()
        require_recording("cpu-clock")
        mounts = [line.split() for line in Path("/proc/self/mounts").read_text().splitlines()]
        roots = [m[1] for m in mounts if m[2] == "cgroup" and "perf_event" in m[3]]
        roots += [m[1] for m in mounts if m[2] == "cgroup2"]
        if not roots or not os.access(roots[0], os.W_OK):
            self.skipTest("no cgroup can be made here")
        self.name = f"perfscope-test-{os.getpid()}"
        self.folder = Path(roots[0]) / self.name
        self.folder.mkdir()
        self.addCleanup(self.folder.rmdir)

    def outside_then_inside(self):
        """A command that spins as `recorded`, enters the cgroup, and spins as `inside`."""
        (self.tmp / "inside").symlink_to(program())
        script = '"$0" spin 60; echo $$ >"$1/cgroup.procs"; exec ./inside spin 60'
        return "--", "sh", "-c", script, program(), self.folder

    def test_only_the_cgroups_tasks_are_sampled(self):
        self.record("-G", self.name, *self.outside_then_inside())
        self.assertEqual(set(self.tally("comm")) - {"sh"}, {"inside"})
        self.assertRegex(self.output("report", "--stdio", "--sort", "sym"), r"\[\.\] inner")

    def test_each_event_gets_its_own(self):
        def cgroups(*options):
            lines = self.output("record", "--dry-run", *options).splitlines()
            return [line.partition("cgroup: ")[2] for line in lines[:-1]]

        name = self.name
        self.assertEqual(cgroups("-e", "cs,faults", "-G", name), [name, name])
        self.assertEqual(cgroups("-G", name, "-e", "cs,faults"), [name, name])
        self.assertEqual(cgroups("-e", "cs,faults", "-G", f",{name}"), ["", name])
        self.assertEqual(cgroups("-e", "cs", "-G", name, "-e", "faults"), [name, ""])
        self.assertEqual(cgroups("-e", "cs", "-G", "/", "-e", "faults", "-G", name), ["/", name])

    def test_wrong_cgroups_are_refused(self):
        for options, status, message in [
            (["-G", "no/such"], 1, "cannot open the cgroup .*/no/such"),
            (["-G", "/,/"], 2, "more cgroups than there are events"),
            (["-G", "/", "-p", os.getpid()], 2, "-G goes with none of -p"),
            (["-e", "{cs,faults}", "-G", ",/,"], 2, "must share one cgroup"),
        ]:
            with self.subTest(options):
                self.assertRegex(self.record(*options, "true", status=status).stderr, message)

    def test_samples_name_their_cgroup(self):
        self.record("-g", "--all-cgroups", *self.outside_then_inside())
        report = self.output("report", "--stdio", "-g", "none", "--sort", "comm,cgroup")
        self.assertRegex(report, rf"inside +/{self.name} *\n")
        self.assertNotRegex(report, rf"recorded\S* +/{self.name}")
        self.assertIn(f" inside  /{self.name}\n", self.output("script", "-F", "comm,cgroup"))
        samples = self.samples("-F", "+cgroup")
        self.assertEqual({s["cgroup"] for s in samples if s["comm"] == "inside"}, {f"/{self.name}"})

    def watch_inside_and_outside(self, *options):
        """The rows of top's text, on a program in the cgroup and one outside it."""
        (self.tmp / "inside").symlink_to(program())
        inside = self.start(self.tmp / "inside", "spin", 60_000)
        self.addCleanup(inside.wait)
        self.addCleanup(inside.kill)
        (self.folder / "cgroup.procs").write_text(str(inside.pid))
        self.start(program(), "spin", 60_000)
        words = "top", "-e", "cpu-clock", "-d", 0.2, "--iterations", 3, "-E", 1000
        return {tuple(row[1:]) for row in rows(self.output(*words, *options))}

    def test_top_watches_one_cgroup(self):
        shown = self.watch_inside_and_outside("-G", self.name, "-s", "comm")
        self.assertEqual(shown, {("inside",)})

    def test_top_samples_cgroups_to_sort_by_them(self):
        shown = self.watch_inside_and_outside("-s", "comm,cgroup")
        self.assertIn(("inside", f"/{self.name}"), shown)
        self.assertNotIn(("recorded", f"/{self.name}"), shown)


class Threads(RecorderTest):
    def setUp(self):
        super().setUp()
        require_recording("cpu-clock:u")

    def test_per_thread_follows_only_the_threads_at_hand(self):
        self.record("--per-thread", "-g", program(), "serve", 50, stdin=subprocess.DEVNULL)
        self.assertEqual(len(self.tally("tid")), 1)
        self.assertNotIn("helper", self.tally("comm"))

    def test_per_thread_gives_each_running_thread_a_buffer(self):
        server = self.start(program(), "serve", 50, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        helper = int(server.stdout.readline())
        recorder = self.start_recorder(
            "record", "-N", "-e", "cpu-clock:u", "--per-thread", "-p", server.pid
        )
        self.assertEqual(Path(f"/proc/{recorder.pid}/maps").read_text().count("perf_event"), 2)
        server.stdin.close()
        recorder.communicate()
        self.assertEqual(set(self.tally("tid")), {server.pid, helper})

    def test_a_new_threads_count_is_its_cpu_time(self):
        result = self.record("-s", program(), "serve", 1, stdin=subprocess.DEVNULL)
        self.assertGreater(closing_count(result), 0)
        report = self.output("report", "--stdio", "-T")
        count = re.search(rf"^ +\d+ +{int(result.stdout)} +(\d+) *$", report, re.M)
        self.assertGreater(int(count[1]), 45_000_000)

    def test_counts_need_inheritance(self):
        self.assertIn("-s counts the new threads", self.record("-s", "-i", "true", status=2).stderr)

    def test_maps_carry_build_ids_if_asked(self):
        self.record("--buildid-mmap", program(), "spin", 30)
        listed = re.search(rf"(\w{{40}}) {program()}", self.output("buildid-list"))[1]
        self.assertIn(f"<{listed}>", self.output("script", "--show-mmap-events"))
        self.assertRegex(self.output("report", "--stdio", "--sort", "sym"), r"\[\.\] inner")
