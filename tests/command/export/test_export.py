"""What each format holds, and how the file is written."""

import json
import os
import resource
import signal
import stat
import subprocess
import time
from collections import Counter

import scenes
from generator import Event, Recording
from harness import PERFSCOPE, CommandTest
from scenes import MS, START

SERVER = """\
server;main;serve 5
server;main;serve;parse 40
server;main;serve;send;copy 15
worker;main;work;checksum 30
worker;main;work;parse 10
"""


class ExportTest(CommandTest):
    def export(self, form, *options):
        return self.output("export", "--kallsyms", "kallsyms", "--format", form, *options)

    def folded(self, *options):
        pairs = (line.rsplit(" ", 1) for line in self.export("folded", *options).splitlines())
        return {stack: int(weight) for stack, weight in pairs}

    def document(self, form, *options):
        return json.loads(self.export(form, *options))


class Folded(ExportTest):
    def test_stacks_are_weighted_by_period(self):
        scenes.server(self)
        self.assertEqual(self.export("folded"), SERVER)

    def test_samples_counts_them(self):
        scenes.server(self)
        self.assertEqual(list(self.folded("--samples").values()), [1, 2, 1, 5, 1])

    def test_events_are_not_added_together(self):
        scenes.server(self)
        notes = self.perfscope("export", "--format", "folded").stderr
        self.assertIn("exported cycles, and left out 1 samples of other events", notes)
        self.assertEqual(self.folded("-e", "cache-misses"), {"server;main;serve;send": 7})
        arguments = ["export", "--format", "folded", "-e", "branches"]
        self.assert_fails(arguments, "branches", "cycles, cache-misses", status=2)

    def test_filters(self):
        scenes.server(self)
        for options, weight in [
            ("--comms worker", 40),
            ("--tid 10", 60),
            ("--pid 99", 0),
            ("--cpu 1", 40),
            ("--dsos libsum.so", 30),
            ("--symbols parse", 50),
            ("--symbol-filter ecks", 30),
            ("--time 2.0,2.0000015", 40),
        ]:
            with self.subTest(options):
                self.assertEqual(sum(self.folded(*options.split()).values()), weight)

    def test_max_stack_keeps_the_innermost_frames(self):
        scenes.server(self)
        self.assertEqual(self.folded("--max-stack", "2")["server;send;copy"], 15)

    def test_addresses_in_one_function_are_one_line(self):
        app = self.binary("app", "main")
        recording = Recording()
        recording.process(10, "app", app)
        for offset in range(3):
            recording.sample(10, app["main"] + offset, period=2)
        self.save(recording)
        self.assertEqual(self.output("export", "--format", "folded"), "app;main 6\n")

    def test_unknown_code_is_named_after_its_binary(self):
        recording = Recording(Event("cycles", "callchain"))
        recording.comm(10, "app")
        recording.mmap(10, 0x1000, 0x1000, "/missing/libgone.so")
        recording.sample(10, [0x1010, 0x9000], period=2)
        self.save(recording)
        folded = self.output("export", "--format", "folded")
        self.assertEqual(folded, "app;[unknown];[libgone.so] 2\n")

    def test_names_cannot_add_frames_or_weights(self):
        scenes.named(self, scenes.HOSTILE_COMM, scenes.HOSTILE, "lambda 12", "new\nline")
        root = scenes.HOSTILE_COMM_SHOWN.replace(";", ":") + ";main;"
        leaves = [scenes.HOSTILE_SHOWN.replace(";", ":") + " 3", "lambda_12 2", "new\\x0aline 1"]
        lines = self.output("export", "--format", "folded").splitlines()
        self.assertEqual(lines, [root + leaf for leaf in leaves])

    def test_absurd_periods_are_refused(self):
        recording = Recording()
        for _ in range(2):
            recording.sample(10, 0x1000, period=2**62)
        self.save(recording)
        self.assert_fails(["export", "-q", "--format", "folded"], "perf.data", "2^63")


class OffCpu(ExportTest):
    READING = "reader;main;read_index;futex_wait"

    def test_off_cpu_is_time_blocked(self):
        scenes.convoy(self)
        self.assertEqual(
            self.folded("--off-cpu"),
            {
                self.READING: 60 * MS,
                "compactor;[unknown]": 10 * MS,  # under way when the recording began
                "compactor;main;nap;do_nanosleep": 25 * MS,
                "ticker;main;nap;do_nanosleep": 30 * MS,
            },
        )

    def test_time_cuts_a_wait(self):
        scenes.convoy(self)
        stacks = self.folded("--off-cpu", "--comms", "reader", "--time", "2.06,2.09")
        self.assertEqual(stacks, {self.READING: 10 * MS})

    def test_wall_adds_up_to_the_lifetime(self):
        scenes.convoy(self, clock=True)
        self.assertEqual(
            self.folded("--wall", "--tid", "20"),
            {
                "reader;main;work": 35 * MS,
                self.READING + ";[blocked]": 60 * MS,
                self.READING + ";[runnable]": 5 * MS,
            },
        )

    def test_a_recording_that_lacks_a_part_says_how_to_record(self):
        scenes.convoy(self)
        self.assert_fails(["export", "--wall", "-o", "a.svg"], "record --off-cpu")
        scenes.server(self)
        self.assert_fails(["export", "--off-cpu", "-o", "a.svg"], "record")


def firefox_stacks(thread):
    """The names in each sample, outermost first."""

    def table(name):
        columns = sorted(thread[name]["schema"], key=thread[name]["schema"].get)
        return [dict(zip(columns, row, strict=True)) for row in thread[name]["data"]]

    stacks, frames = table("stackTable"), table("frameTable")

    def names(index):
        if index is None:
            return ()
        location = frames[stacks[index]["frame"]]["location"]
        return (*names(stacks[index]["prefix"]), thread["stringTable"][location])

    return [names(sample["stack"]) for sample in table("samples")]


class Json(ExportTest):
    def test_firefox_has_a_track_for_each_thread(self):
        scenes.server(self)
        threads = self.document("firefox")["threads"]
        self.assertEqual([(t["name"], t["tid"]) for t in threads], [("server", 10), ("worker", 11)])
        self.assertEqual([row[1] for row in threads[0]["samples"]["data"]], [0, 1e-3, 2e-3, 3e-3])
        work = ("main (in app)", "work (in app)")
        self.assertEqual(
            firefox_stacks(threads[1]),
            [(*work, "checksum (in libsum.so)")] * 5 + [(*work, "parse (in app)")],
        )

    def test_firefox_spreads_time_over_even_samples(self):
        scenes.convoy(self, clock=True)
        profile = self.document("firefox", "--wall", "--tid", "20")
        leaves = Counter(stack[-1] for stack in firefox_stacks(profile["threads"][0]))
        times = {name: count * profile["meta"]["interval"] for name, count in leaves.items()}
        self.assertEqual(times, {"work (in app)": 35, "[blocked]": 60, "[runnable]": 5})

    def test_speedscope_keeps_the_order_of_time(self):
        scenes.server(self)
        document = self.document("speedscope")
        names = [frame["name"] for frame in document["shared"]["frames"]]
        server, worker = document["profiles"]
        leaves = [names[stack[-1]] for stack in server["samples"]]
        self.assertEqual(leaves, ["parse", "copy", "parse", "serve"])
        self.assertEqual((server["weights"], server["endValue"]), ([25, 15, 15, 5], 60))
        self.assertEqual((worker["name"], worker["weights"]), ("worker (10/11)", [30, 10]))

    def test_hostile_names_stay_text(self):
        scenes.convoy(self, scenes.HOSTILE_COMM, scenes.HOSTILE)
        thread = self.document("firefox", "--off-cpu", "--tid", "20")["threads"][0]
        self.assertEqual(thread["name"], scenes.HOSTILE_COMM_SHOWN)
        self.assertIn(scenes.HOSTILE_SHOWN + " (in app)", thread["stringTable"])
        frames = self.document("speedscope", "--off-cpu")["shared"]["frames"]
        self.assertIn(scenes.HOSTILE_SHOWN, [frame["name"] for frame in frames])
        events = self.document("trace")["traceEvents"]
        self.assertIn(scenes.HOSTILE_COMM_SHOWN, [event["name"] for event in events])


class Trace(ExportTest):
    def events(self, *options):
        scenes.convoy(self)
        return self.document("trace", *options)["traceEvents"]

    def tracks(self, events):
        """Each named track's (name, start, end), in milliseconds from the scene's start."""
        names = {e["tid"]: e["args"]["name"] for e in events if e["name"] == "thread_name"}
        tracks = {name: [] for name in names.values()}
        for event in sorted((e for e in events if e["ph"] == "X"), key=lambda e: e["ts"]):
            start = (event["ts"] * 1000 - START) / MS
            tracks[names[event["tid"]]].append((event["name"], start, start + event["dur"] / 1000))
        return tracks

    def test_cpus_and_threads_are_tracks(self):
        tracks = self.tracks(self.events())
        self.assertEqual(
            tracks["CPU 0"], [("reader", 0, 10), ("compactor", 10, 75), ("reader", 75, 100)]
        )
        self.assertEqual(
            tracks["reader"],
            [("running", 0, 10), ("blocked", 10, 70), ("runnable", 70, 75), ("running", 75, 100)],
        )

    def test_only_a_wakeup_by_a_task_has_an_arrow(self):
        events = self.events()
        ends = [(e["ph"], e["id"], e["tid"], e["ts"]) for e in events if e["ph"] in "sf"]
        self.assertEqual(ends, [("s", 1, 30, 2_070_000), ("f", 1, 20, 2_075_000)])
        blocked = {e["tid"]: e["args"] for e in events if e["name"] == "blocked"}
        self.assertEqual([blocked[tid]["woken by"] for tid in (20, 40)], ["compactor", "timer"])
        self.assertIn("read_index <- main", blocked[20]["stack"])

    def test_filters(self):
        events = self.events("--comms", "reader", "--time", "2.005,2.02")
        self.assertEqual(
            self.tracks(events),
            {
                "CPU 0": [("reader", 5, 10)],
                "CPU 1": [],
                "reader": [("running", 5, 10), ("blocked", 10, 20)],
            },
        )


class Files(ExportTest):
    def setUp(self):
        scenes.convoy(self, clock=True)

    def listing(self):
        return set(os.listdir(self.tmp))

    def test_the_extension_gives_the_format(self):
        for name, form in [
            ("a.folded", "folded"),
            ("a.svg", "svg"),
            ("a.pb.gz", "pprof"),
            ("a.pprof", "pprof"),
            ("a.firefox.json", "firefox"),
            ("a.speedscope.json", "speedscope"),
            ("a.trace.json", "trace"),
        ]:
            with self.subTest(name):
                self.perfscope("export", "-o", name, "--jobs", "1")
                piped = self.output("export", "--format", form, "--jobs", "3", binary=True)
                self.assertEqual((self.tmp / name).read_bytes(), piped)

    def test_wrong_usage(self):
        for options, phrase in [
            ("", "--format"),
            ("-o a.json", "firefox|speedscope|trace"),
            ("-o a.png", "does not tell the format"),
            ("-o a.trace --wall", "--wall does not apply"),
            ("-o a.trace -S main", "--symbols does not apply"),
            ("-o a.folded --percent-limit 1", "only to the svg"),
            ("-o a.svg --percent-limit 101", "more than 100"),
            ("-o a.trace --symbol-filter a", "--symbol-filter does not apply"),
            ("-o a.svg --wall --samples", "cannot be combined"),
            ("-o perf.data --format folded", "the recording itself"),
        ]:
            with self.subTest(options):
                self.assert_fails(["export", *options.split()], phrase, status=2)

    def test_the_recording_is_never_overwritten(self):
        before = (self.tmp / "perf.data").read_bytes()
        (self.tmp / "odd\tname").write_bytes(before)
        self.save(Recording(Event("cycles")), "parts", form="directory")
        with open(self.tmp / "perf.data") as redirected:
            for source, target in ("odd\tname",) * 2, ("-", "perf.data"), ("parts", "parts/data"):
                command = ["export", "--format", "folded", "-i", source, "-o", target]
                self.assert_fails(command, "the recording itself", status=2, stdin=redirected)
        self.assertEqual((self.tmp / "perf.data").read_bytes(), before)

    def test_a_failed_write_keeps_the_old_file(self):
        def limit():
            resource.setrlimit(resource.RLIMIT_FSIZE, (20, 20))

        for name in "a.svg", "a.pb.gz", "a.trace":
            (self.tmp / name).write_text("old")
            before = self.listing()
            self.assert_fails(["export", "-q", "-o", name], name, "too large", preexec_fn=limit)
            self.assertEqual((self.tmp / name).read_text(), "old")
            self.assertEqual(self.listing(), before)

    def test_a_signal_leaves_no_file(self):
        recording = Recording()
        for _ in range(100):
            recording.sample(10, 0x1000)
        before = self.listing()
        command = [PERFSCOPE, "export", "-i", "-", "-o", "a.svg"]
        with subprocess.Popen(command, cwd=self.tmp, stdin=subprocess.PIPE) as process:
            process.stdin.write(recording.to_bytes("pipe"))
            process.stdin.flush()
            while self.listing() == before and process.poll() is None:
                time.sleep(0.01)
            process.terminate()
            self.assertEqual(process.wait(), -signal.SIGTERM)
        self.assertEqual(self.listing(), before)

    def test_links_and_permissions_survive(self):
        (self.tmp / "real").touch(0o600)
        (self.tmp / "link.svg").symlink_to("real")
        self.perfscope("export", "-o", "link.svg")
        self.assertTrue((self.tmp / "real").read_text().startswith("<?xml"))
        self.assertEqual(stat.S_IMODE((self.tmp / "real").stat().st_mode), 0o600)

    def test_a_pipe_is_written_directly(self):
        direct = self.export("folded", "-o", "/dev/stdout")
        self.assertEqual(direct, self.export("folded"))

    def test_an_unwritable_place_is_named(self):
        self.assert_fails(["export", "-o", "no/such.svg"], "no/such.svg", "No such file")
