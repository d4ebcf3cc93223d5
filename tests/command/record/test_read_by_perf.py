"""The installed perf reads each kind of recording that perfscope writes, without a complaint."""

from harness import require_recording
from recorder import RecorderTest

TIMER = ("record", "-e", "cpu-clock:u", "-F", "2000")
KINDS = {
    "plain": TIMER,
    "-g": (*TIMER, "-g"),
    "fp": (*TIMER, "--call-graph", "fp"),
    "dwarf": (*TIMER, "--call-graph", "dwarf"),
    "-z": (*TIMER, "-z"),
    "-s": (*TIMER, "-s"),
    "--all-cgroups": (*TIMER, "--all-cgroups"),
    "mem": ("mem", "record"),
    "c2c": ("c2c", "record"),
}
KINDS_FOR_ROOT = {
    "-a": (*TIMER, "-a"),
    "sched": ("sched", "record"),
    "lock": ("lock", "record"),
}


class ReadByPerf(RecorderTest):
    def setUp(self):
        require_recording()

    def write(self, command, output="perf.data", **options):
        workload = "sh", "-c", "i=0; while [ $i -lt 9000 ]; do i=$((i+1)); done; sleep 0.01"
        return self.perfscope(*command, "-o", output, "--", *workload, **options)

    def assert_is_read(self, name):
        """perf finds the samples that perfscope does, and has nothing to say of the file."""
        fields = "script", "-G", "-F", "tid,time", "--ns", "-i", name
        ours = self.output(*fields).split()
        self.assertTrue(ours)
        theirs = self.execute("perf", *fields)
        self.assertEqual(sorted(theirs.stdout.split()), sorted(ours))
        report = self.execute("perf", "report", "--stdio", "--no-inline", "--header", "-i", name)
        for result in theirs, report:
            # Losses on a busy machine are the recording's content, and so is the user's lack of
            # rights to the kernel's symbols.
            if " lost " not in result.stderr and "kptr_restrict" not in result.stderr:
                self.assertEqual(result.stderr, "")

    def check(self, kinds):
        for name, command in kinds.items():
            with self.subTest(name):
                self.write(command)
                self.assert_is_read("perf.data")

    def test_recordings_of_a_command(self):
        self.check(KINDS)

    def test_recordings_of_the_machine(self):
        self.require_root()
        require_recording("sched:sched_switch")
        self.check(KINDS_FOR_ROOT)

    def test_pipes_and_what_inject_makes_of_them(self):
        for extra in (), ("-z",):
            piped = self.write((*KINDS["dwarf"], *extra), "-", binary=True).stdout
            (self.tmp / "pipe").write_bytes(piped)
            self.assert_is_read("pipe")
            for option in "-b", "-B", "--convert-callchain":
                with self.subTest(option, extra=extra):
                    self.perfscope("inject", option, "-o", "out", input=piped)
                    self.assert_is_read("out")

    def test_an_archive(self):
        self.write(KINDS["dwarf"])
        self.perfscope("archive", "-o", "packed.tar.gz")
        (self.tmp / "there").mkdir()
        self.execute("tar", "-xf", "packed.tar.gz", "-C", "there")
        self.assert_is_read("there/perf.data")
