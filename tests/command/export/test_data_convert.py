"""perf's JSON."""

import json

from generator import Event, Recording
from harness import CommandTest, require_recording

CONVERT = ("data", "convert", "--to-json")


class Convert(CommandTest):
    def setUp(self):
        self.app = self.binary("app", ["main", 'say"hi'])
        recording = Recording(Event("cycles", "callchain cpu"))
        recording.process(10, "app", self.app)
        recording.sample(10, [self.app['say"hi'], self.app["main"] + 4, 0x10], time=2 * 10**12)
        recording.sample(10, [self.app["main"]], time=3 * 10**12, cpu=1)
        self.save(recording)

    def test_samples_are_as_perf_writes_them(self):
        ours = json.loads(self.output(*CONVERT, "-"))
        frames = [
            {"ip": hex(self.app['say"hi']), "symbol": 'say"hi', "dso": "app"},
            {"ip": hex(self.app["main"] + 4), "symbol": "main", "dso": "app"},
            {"ip": "0x10"},
        ]
        first = dict(timestamp=2 * 10**12, pid=10, tid=10, cpu=0, comm="app", callchain=frames)
        self.assertEqual(ours["samples"][0], first)
        self.assertEqual(ours["headers"]["os-release"], "6.1.0-generated")
        self.perf(*CONVERT, "theirs")
        theirs = json.loads((self.tmp / "theirs").read_text())
        self.assertEqual(list(ours["headers"]), list(theirs["headers"]))
        self.assertEqual(*([s["callchain"] for s in each["samples"]] for each in (ours, theirs)))

    def test_a_file_is_replaced_only_by_force(self):
        self.perfscope(*CONVERT, "out")
        self.assert_fails([*CONVERT, "out"], "-f replaces")
        self.perfscope(*CONVERT, "out", "-f", "--time", "2500,")
        samples = json.loads((self.tmp / "out").read_text())["samples"]
        self.assertEqual([sample["timestamp"] for sample in samples], [3 * 10**12])
        self.assert_fails([*CONVERT, "perf.data", "-f"], "recording itself", status=2)


class Tracepoints(CommandTest):
    def test_a_field_is_its_number_as_in_perf_and_not_its_printed_name(self):
        require_recording("sched:sched_switch")
        self.perfscope("record", "-N", "-e", "sched:sched_switch", "sleep", "0.05")
        self.perfscope("data", "convert", "--to-json", "out.json")
        samples = json.loads((self.tmp / "out.json").read_text())["samples"]
        # TASK_INTERRUPTIBLE, which the print format shows as S.
        self.assertIn(("sleep", "1"), {(s["prev_comm"], s["prev_state"]) for s in samples})
