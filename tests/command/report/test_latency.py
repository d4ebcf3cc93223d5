"""report --latency: samples weighed by how many threads ran at once."""

from generator import Event, Recording
from harness import CommandTest, require_recording, rows


class Latency(CommandTest):
    def start(self, flags="context_switch", fields="", **options):
        self.app = self.binary("app", "main setup work")
        self.recording = Recording(Event("cpu-clock", fields, flags=flags), **options)
        self.recording.process(10, "app", self.app)

    def samples(self, tid, count, stack):
        for _ in range(count):
            self.recording.sample(10, self.app.stack(stack), tid=tid, period=1000)

    def switch(self, tid, out):
        self.recording.context_switch(10, tid=tid, out=out)

    def one_then_three(self, alone=6, together=4, **options):
        self.start(**options)
        self.samples(10, alone, "setup main")
        self.switch(10, out=True)
        for tid in (11, 12, 13):
            self.recording.fork(10, 10, tid=tid)
            self.switch(tid, out=False)
        for tid in (11, 12, 13):
            self.samples(tid, together, "work main")
        self.save(self.recording)

    def table(self, *options):
        text = self.output("report", "-g", "none", *options)
        headings = text.partition("\n# ...")[0].splitlines()[-1]
        return [" ".join(row) for row in [headings.split()[1:], *rows(text)]]

    def test_a_sample_weighs_its_period_over_the_running_threads(self):
        self.one_then_three()
        self.assertEqual(
            self.table("--latency", "-s", "parallelism,sym"),
            [
                "Latency Overhead Parallelism Symbol",
                "60.00% 33.33% 1 [.] setup",
                "40.00% 66.67% 3 [.] work",
            ],
        )
        self.assertEqual(
            self.table("-s", "sym"),
            ["Overhead Latency Symbol", "66.67% 40.00% [.] work", "33.33% 60.00% [.] setup"],
        )
        self.assertEqual(
            self.table("-s", "latency,sym"),
            ["Latency Symbol", "60.00% [.] setup", "40.00% [.] work"],
        )
        self.assertEqual(
            self.table("--latency", "-s", "sym", "--percent-limit", "50")[1:],
            ["60.00% 33.33% [.] setup"],
        )

    def test_children_have_latency_too(self):
        self.one_then_three(fields="callchain")
        self.assertEqual(
            self.table("--latency", "-s", "sym"),
            [
                "Latency Children Latency Self Symbol",
                "100.00% 100.00% 0.00% 0.00% [.] main",
                "60.00% 33.33% 60.00% 33.33% [.] setup",
                "40.00% 66.67% 40.00% 66.67% [.] work",
            ],
        )
        main = self.json("report", "-s", "sym")["events"][0]["entries"][0]
        self.assertEqual((main["latency_percent"], main["children_latency_percent"]), (0, 100))

    def test_the_filter_keeps_the_shares_of_the_whole(self):
        self.one_then_three()
        only = ("-s", "sym", "--parallelism=2-4")
        self.assertEqual(self.table(*only)[1:], ["66.67% 40.00% [.] work"])
        self.assertEqual(
            self.table(*only, "--percentage=relative")[1:], ["100.00% 100.00% [.] work"]
        )
        self.assert_fails(["report", "--parallelism=0"], "levels start at 1", status=2)

    def test_serial_work_has_no_column_unless_asked(self):
        self.one_then_three(alone=297, together=1)
        self.assertEqual(self.table("-s", "sym")[0], "Overhead Symbol")
        self.assertEqual(self.table("-s", "sym", "--latency")[0], "Latency Overhead Symbol")

    def test_parallelism_is_at_most_the_number_of_cpus(self):
        self.one_then_three(cpus=2)
        self.assertEqual(self.table("-F", "parallelism,sample")[1:], ["1 6", "2 12"])

    def test_an_exit_ends_a_run_and_a_lost_switch_does_not_last(self):
        self.start()
        self.samples(10, 1, "setup")
        for _ in range(2):
            self.switch(11, out=False)
        self.samples(11, 2, "work")
        self.recording.exit(10, tid=11)
        self.samples(10, 4, "setup")
        self.save(self.recording)
        self.assertEqual(self.table("-F", "parallelism,sample")[1:], ["1 5", "2 2"])

    def test_an_attached_process_need_not_be_running(self):
        self.start(flags="context_switch disabled")
        self.switch(10, out=False)
        self.samples(10, 3, "work")
        self.save(self.recording)
        self.assertEqual(self.table("-F", "parallelism,sample")[1:], ["1 3"])

    def test_it_needs_switches(self):
        self.one_then_three(flags="")
        for option in ("--latency", "-sparallelism", "-Flatency", "--parallelism=1"):
            self.assert_fails(["report", option], "record with --latency")

    def test_record_takes_switches_but_not_of_whole_cpus(self):
        require_recording()
        self.assert_fails(["record", "--latency", "-a", "true"], "whole CPUs", status=2)
        loop = "i=0; while [ $i -lt 30000 ]; do i=$((i+1)); done"
        self.perfscope("record", "--latency", "-e", "cpu-clock", "sh", "-c", loop)
        self.assertEqual(self.table("--latency", "-s", "parallelism")[1:], ["100.00% 100.00% 1"])
