"""Chains that the kernel cut at perf_event_max_stack do not pass for whole."""

from generator import Event, Recording
from harness import PERFSCOPE, CommandTest, require

COMMANDS = [["report"], ["script"], ["export", "--format", "svg"]]


class KernelDepthLimit(CommandTest):
    def setUp(self):
        self.app = self.binary("app", "descend main")

    def save_depth(self, depth):
        """One stack in a hundred is deep: too few for report to point to doctor."""
        recording = Recording(Event("cycles", "callchain"))
        recording.process(10, "app", self.app)
        recording.sample(10, [self.app["descend"] + 1] * depth)
        for _ in range(99):
            recording.sample(10, [self.app["descend"], self.app["main"] + 1])
        self.save(recording)

    def test_every_view_of_stacks_warns(self):
        self.save_depth(127)
        for command in COMMANDS:
            self.assertRegex(self.perfscope(*command).stderr, "127 frames.*perf_event_max_stack")
            self.assertEqual(self.perfscope(*command, "--max-stack", 127).stderr, "")

    def test_an_export_gives_the_share_of_cut_stacks(self):
        recording = Recording(Event("cycles", "callchain"))
        recording.process(10, "app", self.app)
        for callers in [[]] * 30 + [[self.app["main"] + 1]] * 70:
            recording.sample(10, [self.app["descend"], *callers])
        self.save(recording)
        said = self.perfscope("export", "--format", "folded").stderr
        self.assertIn("30% of the samples have stacks cut short", said)

    def test_other_depths_are_whole(self):
        for depth in (126, 128):
            self.save_depth(depth)
            self.assertEqual(self.perfscope("script").stderr, "")

    def test_record_writes_down_another_limit(self):
        require("bwrap")
        (self.tmp / "limit").write_text("500\n")
        setting = "/proc/sys/kernel/perf_event_max_stack"
        box = ["bwrap", "--dev-bind", "/", "/", "--ro-bind", self.tmp / "limit", setting]
        if self.execute(*box, "true", status=None).returncode:
            self.skipTest("bwrap cannot make a mount namespace here")
        asked = self.execute(*box, PERFSCOPE, "record", "-g", "--dry-run", "true").stdout
        self.assertRegex(asked, r"sample_max_stack\W+500")
