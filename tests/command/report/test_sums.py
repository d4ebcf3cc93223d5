"""A sum that would pass 2^64 is refused, since its shares would be wrong."""

from generator import Event, Recording
from harness import CommandTest, rows
from schedules import MS, SchedTest

HALF = 2**63


class Sums(CommandTest):
    def record(self, field, *values):
        app = self.binary("app", "first second")
        recording = Recording(Event("cycles", "weight addr data_src"))
        recording.process(10, "app", app)
        for name, value in zip(["first", "second"], values):
            recording.sample(10, app[name], **{field: value})
        self.save(recording)

    def test_the_largest_sum_is_exact(self):
        self.record("period", HALF, HALF - 1)
        self.assertEqual([row[0] for row in rows(self.output("report"))], ["50.00%"] * 2)
        self.assertEqual(self.json("report")["events"][0]["period"], 2**64 - 1)

    def test_periods(self):
        self.record("period", HALF, HALF)
        for command in (["report"], ["c2c", "report"]):
            self.assert_fails(command, "perf.data: the periods add up", "of cycles at 1.0000")
        self.assertEqual(self.output("script", "-F", "period").split(), [str(HALF)] * 2)

    def test_weights_matter_only_where_they_are_added(self):
        self.record("weight", HALF, HALF)
        for command in ("report --mem-mode", "report -s weight", "c2c report"):
            self.assert_fails(command.split(), "the weights add up")
        self.assertEqual(len(rows(self.output("report"))), 2)


class Times(SchedTest):
    def test_the_lives_of_tasks(self):
        s = self.schedule({10: "a", 11: "a", 12: "a"})
        for start in (0, HALF // MS):
            for tid in (10, 11, 12):
                s.start(start + 2 * tid, tid)
                s.leave(start + 2 * tid + 1, tid, "S", 0)
        self.assertIn("times add up to more than", self.sched("latency", status=1).stderr)
