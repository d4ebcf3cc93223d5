"""sched path on schedules whose critical path is known."""

import gzip
import json
import re

from harness import rows
from jobs import COMMAND, Await, AwaitAny, Fork, Job, Run, Sleep, phases
from schedules import MS, SchedTest, ns


class PathTest(SchedTest):
    def job(self, programs, **options):
        self.recording = Job(self, programs, **options)
        return self.recording

    def export(self, *arguments):
        self.save(self.recording)
        return self.output("export", "--kallsyms", "kallsyms", *arguments)

    def folded(self, *arguments):
        lines = self.export("--critical-path", "--format", "folded", *arguments).splitlines()
        return {stack: int(time) / MS for stack, time in (line.rsplit(" ", 1) for line in lines)}

    def estimate(self, *what_ifs, more=()):
        options = [f"--what-if={what_if}" for what_if in what_ifs]
        return self.data("path", *options, *more)["estimated_length_ns"] / MS

    def steps(self, *arguments):
        steps = self.data("path", *arguments)["steps"]
        return [(s["tid"], s["length_ns"] / MS, s["activity"], s["function"]) for s in steps]

    def fails(self, words, *arguments, status=1):
        result = self.sched("path", *arguments, status=status)
        self.assertIn(words, result.stderr)


class Phases(PathTest):
    def setUp(self):
        super().setUp()
        self.job(phases(), threads=True)

    def test_the_hottest_function_is_off_the_path(self):
        expected = {
            "job;main;lookup": 20,
            "job;[unknown];[runnable]": 0.25,
            "job;main;ask;do_nanosleep;[blocked]": 59.25,
            "job;main;ask;do_nanosleep;[runnable]": 0.25,
            "job;main;ask": 1,
            "job;main;await_job;futex_wait;[runnable]": 0.25,
            "job;main;update": 10,
        }
        self.assertEqual(self.folded(), expected)

    def test_the_totals(self):
        path = self.data("path")
        keys = "length running runnable asleep unknown unsampled".split()
        self.assertEqual([path[f"{key}_ns"] / MS for key in keys], [91, 31, 0.75, 59.25, 0, 0])
        self.assertEqual((path["start_ns"], path["events"][0]["period"]), (ns(0), 91 * MS))
        self.assertTrue(path["complete"])

    def test_it_takes_reports_options(self):
        text = self.text("path", "-s", "activity", "--no-children", "-g", "none")
        self.assertEqual(rows(text), [["65.11%", "asleep"], ["34.07%", "running"]])
        text = self.text("path", "-F", "period,tid", "-g", "none")
        self.assertEqual(rows(text), [["60750000", "11:job"], ["30250000", "10:job"]])

    def test_the_text_ends_with_estimates(self):
        expected = """\
# On the path  Estimate   Change
#     60.5 ms   70.8 ms   -22.3%  ask
#     20.0 ms   71.0 ms   -22.0%  lookup
#     10.0 ms   81.0 ms   -11.0%  update
"""
        self.assertEqual(self.text("path")[-len(expected) :], expected)

    def test_steps(self):
        expected = """\
# Critical path of job[10]: 91.0 ms from 2.000000
# Running 31.0 ms (34.1%), runnable 750 us (0.8%), asleep 59.2 ms (65.1%)
#
   Start   Length   Share  CPUs   Own  Task        Activity
    0 ns  20.0 ms   22.0%   1.0   1.0  job[10]     running in lookup
 20.0 ms  59.5 ms   65.4%   0.7   0.7  job[11/10]  asleep in ask, until a timer
 79.5 ms  1.25 ms    1.4%   0.8   0.8  job[11/10]  running (80%) in ask (80%)
 80.8 ms  10.2 ms   11.3%   1.0   1.0  job[10]     running in update
"""
        self.assertEqual(self.text("path", "--steps"), expected)
        self.assertEqual(self.steps("--steps=1"), [(11, 91, "asleep", "ask")])

    def test_what_if(self):
        self.assertEqual(self.estimate("spin=0"), 91)
        self.assertEqual(self.estimate("ask=0"), 70.75)
        self.assertEqual(self.estimate("spin=200%"), 110.75)
        self.assertEqual(self.estimate("ask=0", "spin=50"), 50.75)
        self.assertEqual(self.estimate("11=0"), 70.75)
        self.assertEqual(self.estimate("job=50"), 45.5)
        self.assertEqual(
            self.text("path", "-q", "--what-if", "lookup=25"),
            "Estimate with lookup at 25%: 76.0 ms instead of 91.0 ms (-16.5%)\n",
        )

    def test_a_stretch_of_one_thread(self):
        stretch = ["--tid", "10", "--time", "2.030,2.085"]
        self.assertEqual(sum(self.folded(*stretch).values()), 55)
        self.assertEqual(self.folded(*stretch)["job;main;ask;do_nanosleep;[blocked]"], 49.5)
        self.assertEqual(self.folded("--tid", "12")["job;main;spin"], 40)
        self.assertEqual(self.estimate("update=50", more=stretch), 53)

    def test_refusals(self):
        self.fails("called 'serve'", "--what-if", "serve=0")
        for wrong in ("spin", "=5", "spin=-1", "spin=nan", "spin=10001", "spin=5x"):
            self.fails("NAME=PERCENT", "--what-if", wrong, status=2)
        self.fails("one thread or process", "--tid", "10,11", status=2)
        self.fails("nothing of task 99", "--tid", "99")
        self.fails("did not live in that time", "--tid", "12", "--time", "2.07,")
        self.fails("from 1 to 1000", "--steps=0", status=2)

    def test_every_format_has_nanoseconds(self):
        speedscope = json.loads(self.export("--critical-path", "--format", "speedscope"))
        self.assertEqual({profile["unit"] for profile in speedscope["profiles"]}, {"nanoseconds"})
        self.assertEqual(sum(sum(each["weights"]) for each in speedscope["profiles"]), 91 * MS)
        firefox = json.loads(self.export("--critical-path", "--format", "firefox"))
        samples = sum(len(each["samples"]["data"]) for each in firefox["threads"])
        self.assertAlmostEqual(samples * firefox["meta"]["interval"], 91, delta=2)
        self.assertIn("91.0 ms", self.export("--critical-path", "--format", "svg"))
        self.export("--critical-path", "-o", "path.pb.gz")
        strings = gzip.decompress((self.tmp / "path.pb.gz").read_bytes())
        self.assertRegex(strings, b"(?s)critical-path.*nanoseconds|nanoseconds.*critical-path")

    def test_the_trace_has_it_as_a_track(self):
        def track(*arguments):
            events = json.loads(self.export("--format", "trace", *arguments))["traceEvents"]
            [pid] = {e["pid"] for e in events if e.get("args", {}).get("name") == "Critical path"}
            spans = [e for e in events if e["pid"] == pid and e["ph"] == "X"]
            return [(e["args"]["tid"], e["name"], e["dur"] / 1000) for e in spans]

        self.assertEqual(
            track()[:3],
            [(10, "job running", 20), (11, "job runnable", 0.25), (11, "job asleep", 59.25)],
        )
        self.assertEqual(sum(length for _, _, length in track()), 91)
        self.assertEqual(track("--critical-path", "--tid", "12")[-1], (12, "job running", 40))


def build(lengths, slots=2):
    """A runner that keeps so many jobs going, and then links."""
    runner = []
    for place in range(len(lengths)):
        runner += [AwaitAny()] * (place >= slots) + [Run(1, "serve"), Fork(20 + place)]
    runner += [AwaitAny()] * slots + [Run(5, "update")]
    return {COMMAND: runner} | {20 + i: [Run(n, "spin")] for i, n in enumerate(lengths)}


class Builds(PathTest):
    def test_make_refills_the_slot_of_a_shorter_job(self):
        names = {COMMAND: "make", 20: "cc1plus"}
        real = self.job(build([30] + [20] * 6), names=names).length / MS
        self.job(build([150] + [20] * 6), names=names)
        self.assertEqual(self.steps()[0][0], 20)
        self.assertAlmostEqual(self.estimate("cc1plus=20"), real, delta=1)
        self.assertLess(real, 100)

    def test_a_script_keeps_its_order(self):
        self.job(build([150] + [20] * 6), names={COMMAND: "sh", 20: "cc1plus"})
        self.assertGreater(self.estimate("cc1plus=20"), 6 * 20)

    def test_a_join_that_never_blocked_still_counts(self):
        main = [Run(1, "ask"), Fork(11), Fork(12), Await(11), Await(12), Run(10, "update")]
        self.job({COMMAND: main, 11: [Run(50, "spin")], 12: [Run(30, "lookup")]}, threads=True)
        self.assertEqual(self.estimate("spin=0"), 41.5)
        main = [Run(1, "ask"), Fork(11), Run(50, "spin"), Await(11)]
        self.job({COMMAND: main, 11: [Run(30, "lookup")]}, threads=True)
        self.assertEqual(self.estimate("spin=0"), 31.25)

    def test_small_steps_are_merged(self):
        self.job(build([3] * 20 + [100] + [3] * 20, slots=1))
        steps = self.data("path", "--steps=3")["steps"]
        self.assertEqual([step["tasks"] for step in steps], [21, 1, 21])
        self.assertEqual((steps[1]["tid"], steps[1]["length_ns"]), (40, 100.25 * MS))

    def test_a_command_line_keeps_its_source_file(self):
        words = "/usr/lib/gcc/12/cc1 -quiet " + "-Wsomething " * 9 + "src/big.c -dumpbase big.c -O2"
        job = self.job(build([50], slots=1))
        job.note_command(20, words + " -o \x1b.s", 1)
        job.note_command(COMMAND, "", 0)
        commands = [step["command"] for step in self.data("path")["steps"]]
        self.assertEqual(commands, [None, words + " -o \\x1b.s", None])
        [line] = re.findall(r"\$ (.*)", self.text("path", "--steps"))
        self.assertEqual(line, "cc1 -quiet -Wsomething ... src/big.c ... -o \\x1b.s")
        self.assertIn(words, self.text("path", "--steps", "-v"))

    def test_without_samples_running_time_goes_to_the_task(self):
        self.job({COMMAND: [Run(7, "spin"), Sleep(2.75, "ask")]}, sampled=False)
        self.assertEqual(self.folded()["job;[unknown];[running, unsampled]"], 7)
        self.assertIn("# 7.00 ms of running counts for its task as unsampled", self.text("path"))


class OneThread(PathTest):
    """Schedules without a command."""

    def request(self, server="server"):
        """The server is busy from 0, is asked at 10 and answers at 30."""
        s = self.schedule({10: "client", 20: server})
        s.start(0, 10)
        s.start(0, 20, cpu=1)
        s.leave(10, 10, "S", 0, "pipe_read ask main")
        return s

    def finish(self, s):
        s.start(31, 10)
        s.leave(35, 10, "X", 0)

    def answer(self, s):
        s.wakes(30, 20, 10, "pipe_write serve", cpu=1, target_cpu=0)
        self.finish(s)

    def test_it_asks_whose_path(self):
        self.answer(self.request())
        self.fails("--tid or --pid")

    def test_an_outsider_explains_only_the_sleep(self):
        self.answer(self.request())
        expected = {
            "client;[unknown];[running, unsampled]": 14,
            "server;[unknown];[running, unsampled]": 20,
            "client;main;ask;pipe_read;[runnable]": 1,
        }
        self.assertEqual(self.folded("--pid", "10"), expected)
        self.assertEqual(self.estimate("server=25", more=["--pid", "10"]), 20)
        self.assertEqual(self.estimate("ask=0", more=["--pid", "10"]), 14)

    def test_a_kernel_thread_stands_for_a_device(self):
        s = self.request("kworker")
        s.fork(20, 2, time=0)
        self.answer(s)
        self.assertEqual(self.folded("--tid", "10")["client;main;ask;pipe_read;[blocked]"], 20)

    def test_a_sleep_without_a_waker_is_unknown(self):
        self.finish(self.request())
        path = self.data("path", "--tid", "10")
        self.assertEqual((path["unknown_ns"], path["complete"]), (21 * MS, False))
        self.assertEqual(self.steps("--tid", "10")[1], (10, 21, "unknown", "ask"))

    def test_lost_events_make_a_piece_unknown(self):
        s = self.request()
        s.lost(5, time=ns(20), cpu=1)
        s.timer(30, 0, 10)
        self.finish(s)
        path = self.data("path", "--tid", "10")
        self.assertEqual((path["length_ns"], path["asleep_ns"]), (35 * MS, 0))
        self.assertGreaterEqual(path["unknown_ns"], 20 * MS)

    def test_wakers_that_form_a_circle_end_the_walk(self):
        s = self.request()
        s.leave(10, 20, "S", 0, cpu=1)
        s.wakes(30, 10, 20, target_cpu=1)
        self.answer(s)
        self.assertEqual(self.data("path", "--tid", "10")["unknown_ns"], 20 * MS)
        self.assertEqual(self.estimate("client=100", more=["--tid", "10"]), 35)

    def test_a_thread_that_polls_ends_when_it_is_told(self):
        s = self.schedule({10: "boss"})
        s.task(11, "ticker", pid=10)
        s.start(0, 10)
        s.start(0, 11, cpu=1)
        for time in range(0, 100, 10):
            s.leave(time + 1, 11, "S", 0, "futex_wait await_job", cpu=1)
            if time < 90:
                s.timer(time + 10, 0, 11, cpu=1)
                s.start(time + 10, 11, cpu=1)
        s.wakes(96, 10, 11, target_cpu=1)
        s.start(96, 11, cpu=1)
        s.leave(98, 11, "X", 0, cpu=1)
        self.assertEqual(self.estimate("ticker=100", more=["--tid", "11"]), 98)
        s.comm(10, "boss", time=ns(99))
        self.assertEqual(self.estimate("boss=50", "11=200", more=["--tid", "11"]), 50)


class Slices(PathTest):
    def test_brief_slices_take_the_next_sample_and_long_ones_do_not(self):
        job = self.job({COMMAND: [Run(0, "spin")]})
        job.task(30, "worker", job.program)
        for start, length in ((10, 2), (20, 0.5), (30, 0.5), (40, 0.5)):
            job.timer(start, 0, 30)
            job.start(start, 30)
            if start == 40:
                job.sample(30, job.stack("spin main"), event=job.ticks, time=ns(40.25))
            job.leave(start + length, 30, "S", 0)
        path = self.data("path", "--tid", "30")
        self.assertEqual((path["unsampled_ns"], path["sampled_later_ns"]), (2 * MS, MS))
        self.assertEqual(self.folded("--tid", "30")["worker;main;spin"], 1.5)
