"""The command lines that sched record keeps."""

from recorder import RecorderTest

from harness import require_recording


class CommandLines(RecorderTest):
    def test_the_workloads_are_kept_and_no_others(self):
        require_recording("sched:sched_switch")
        other = "until [ -e begun ]; do sleep 0.01; done; exec sleep 9.87654321"
        self.start("sh", "-c", other)
        self.perfscope("sched", "record", "-N", "--", "sh", "-c", ": > begun; sleep 0.51; true")
        steps = self.json("sched", "path")["steps"]
        [sleep] = [step for step in steps if step["asleep_ns"] + step["unknown_ns"] > 4e8]
        self.assertEqual((sleep["comm"], sleep["command"]), ("sleep", "sleep 0.51"))
        self.assertNotIn(b"9.87654321", (self.tmp / "perf.data").read_bytes())
