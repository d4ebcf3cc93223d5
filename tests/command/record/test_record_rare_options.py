"""record's rarer options."""

import os
import re
from pathlib import Path

from harness import require_recording
from recorder import RecorderTest, closing_count, program, wait_until


class Attributes(RecorderTest):
    def event(self, *arguments, event="cpu-clock"):
        return next(iter(self.planned("-e", event, *arguments, "true").values()))

    def test_the_term_max_stack(self):
        for arguments, event in (
            ([], "cpu-clock/max-stack=5/"),
            (["-g"], "cpu-clock/max-stack=5/"),
            (["--call-graph=fp,9"], "cpu-clock/max-stack=5/"),
            ([], "cpu-clock/max-stack=5,call-graph=fp/"),
        ):
            fields = self.event(*arguments, event=event)
            self.assertEqual(fields["sample_max_stack"], "5")
            self.assertIn("CALLCHAIN", fields["sample_type"])
        self.assert_fails(["record", "-e", "cs/max-stack=0/", "true"], "max-stack", status=2)

    def test_data_sources_maps_and_times(self):
        fields = self.event("--sample-mem-info")
        self.assertEqual(fields["sample_type"], "IP|TID|TIME|PERIOD|DATA_SRC")
        self.assertNotIn("mmap_data", fields)
        self.assertIn("mmap_data", self.event("--data-mmap"))
        self.assertNotIn("mmap_data", self.event("-d", "--no-data-mmap"))
        self.assertIn("ENABLED|TOTAL_TIME_RUNNING", self.event("--running-time")["read_format"])

    def test_hints_change_nothing_and_leave_the_command(self):
        hints = "--aio=2 --affinity cpu --mmap-flush 9 --num-thread-synthesize 2 --tail-synthesize"
        hints += " --proc-map-timeout 5 --off-cpu-thresh 1 --timestamp-boundary --aio --threads"
        self.assertEqual(self.event(*hints.split()), self.event())

    def test_a_question_mark_lists_the_registers(self):
        for option in ("-I?", "--intr-regs=?", "--user-regs=?"):
            self.assert_fails(["record", option], "available registers:", " sp ", status=2)


class Live(RecorderTest):
    def setUp(self):
        require_recording()

    def sleeper(self):
        pid = self.start("sleep", "600").pid
        wait_until(lambda: "(sleep) S" in Path(f"/proc/{pid}/stat").read_text())
        return pid

    def test_no_samples_still_counts(self):
        result = self.record("-n", "-s", "sh", "-c", f"{program()} spin 20; true")
        self.assertEqual(closing_count(result), 0)
        counts = re.findall(r"^ +\d+ +\d+ +(\d+)$", self.output("report", "-T"), re.M)
        self.assertGreater(sum(map(int, counts)), 10_000_000)

    def test_the_time_in_the_files_name(self):
        (self.tmp / "out").write_text("kept")
        result = self.record("--timestamp-filename", "-o", "out", program(), "spin", 20)
        (path,) = self.tmp.glob("out.*")
        self.assertRegex(path.name, r"^out\.2\d{15}$")
        self.assertEqual(len(self.samples("-i", path)), closing_count(result))
        self.assertEqual((self.tmp / "out").read_text(), "kept")
        self.assert_fails(["record", "--timestamp-filename", "-o-", "true"], "a file", status=2)

    def test_what_is_listed_at_the_start(self):
        pid = self.sleeper()
        for kinds, expected in {
            "all": {"COMM", "MMAP2"},
            "mmap": {"COMM", "MMAP2"},
            "task,cgroup": {"COMM"},
            "no": set(),
        }.items():
            self.record("--synth", kinds, "-p", pid, "true")
            text = self.output("script", "--show-task-events", "--show-mmap-events")
            self.assertEqual(set(re.findall(r"RECORD_(COMM|MMAP2)", text)), expected, kinds)
        self.assert_fails(["record", "--synth=some"], "all|no|task|mmap|cgroup", status=2)

    def test_namespaces_of_running_and_new_tasks(self):
        self.require_root()
        for target, tasks in ((["-p", self.sleeper(), "true"], 1), (["sh", "-c", "(:); :"], 2)):
            self.record("--namespaces", *target)
            text = self.output("script", "--show-namespace-events")
            for kind in ("net", "uts", "ipc", "pid", "user", "mnt"):
                inodes = re.findall(rf"/{kind}: \d+/(\w+)", text)
                self.assertEqual(inodes, [hex(os.stat(f"/proc/self/ns/{kind}").st_ino)] * tasks)
