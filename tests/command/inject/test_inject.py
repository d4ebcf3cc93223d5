"""Rewriting recordings, and turning their stack copies into chains."""

import shutil

from generator import Event, Recording
from harness import RECORDINGS, CommandTest, compile_program, require_recording

CONVERT = ("inject", "--convert-callchain")
SECRET = "the-word-is-swordfish"


class Copying(CommandTest):
    def recording(self, **options):
        app = self.binary("app", "main work")
        recording = Recording(Event("cycles"), Event("instructions"), **options)
        recording.process(10, "app", app)
        for period in range(1, 50):
            recording.sample(10, app["work" if period % 3 else "main"], period=period)
        return recording

    def test_each_form_reads_the_same_as_a_file_and_as_a_pipe(self):
        for form in {}, dict(form="pipe"), dict(form="directory"), dict(zstd=2):
            with self.subTest(**form):
                path = self.save(self.recording(), "in-" + "".join(map(str, form.values())), **form)
                expected = self.output("script", "-i", path)
                self.assertEqual(len(expected.splitlines()), 49)
                self.assertEqual(self.perfscope("inject", "-i", path, "-o", "out").stderr, "")
                self.assertEqual(self.output("script", "-i", "out"), expected)
                piped = self.output("inject", "-i", path, binary=True)
                self.assertEqual(self.output("script", input=piped), expected)

    def test_a_cut_file_becomes_a_whole_one(self):
        path = self.save(self.recording(), form="pipe")
        path.write_bytes(path.read_bytes()[:-20])
        self.assertIn("ends inside a record", self.perfscope("inject", "-o", "out").stderr)
        self.assertEqual(self.output("script", "--strict", "-i", "out"), self.output("script"))

    def test_the_input_is_never_replaced(self):
        self.save(self.recording())
        self.assert_fails(["inject", "-o", "./perf.data"], "would replace", status=2)

    def test_a_recording_without_copies_is_named_as_such(self):
        self.save(self.recording())
        self.assertIn("no stack copies", self.perfscope(*CONVERT, "-o", "out").stderr)

    def test_real_recordings_read_the_same(self):
        if not RECORDINGS:
            self.skipTest("RECORDINGS does not name a folder of real recordings")
        for path in sorted(RECORDINGS.glob("*.data")):
            with self.subTest(path.name):
                result = self.perfscope("inject", "-i", path, "-o", "out", status=None)
                if result.returncode:
                    self.assertRegex(result.stderr, "cannot be rewritten")
                    continue
                old, new = (self.output("script", "-i", p, status=None) for p in (path, "out"))
                self.assertTrue(old == new)


class Converting(CommandTest):
    @classmethod
    def setUpClass(cls):
        require_recording()
        cls.shared = cls.shared_workspace()
        program = compile_program("known-stacks.c", "-O2", "-fomit-frame-pointer")
        shutil.copy(program, cls.shared.tmp / "app")
        options = ("-N", "-F", 500, "-e", "cpu-clock:u", "--call-graph", "dwarf,32768")
        cls.shared.perfscope("record", *options, "./app", env={"SECRET": SECRET})
        cls.original = cls.shared.tmp / "perf.data"

    def folded(self, *arguments, **options):
        return self.output("export", "--format", "folded", *arguments, **options)

    def assert_converted(self, path):
        self.assertIn(SECRET.encode(), self.original.read_bytes())
        self.assertNotIn(SECRET.encode(), path.read_bytes())
        self.assertIn(";inner;spin", self.folded("-i", path))
        self.assertCountEqual(*(self.folded("-i", p).splitlines() for p in (path, self.original)))
        self.assertEqual(*(self.json("doctor", "-i", p)["stacks"] for p in (path, self.original)))

    def test_a_file_with_either_unwinder(self):
        for unwinder in "libdw", "libunwind":
            self.perfscope(*CONVERT, "--unwinder", unwinder, "-i", self.original, "-o", "out")
            self.assertIn("_start;", self.folded("-i", "out"))
        self.perfscope(*CONVERT, "-i", self.original, "-o", "out")
        self.assert_converted(self.tmp / "out")
        self.assertLess((self.tmp / "out").stat().st_size, self.original.stat().st_size / 10)
        self.assertIn(" main\n", self.perf("script", "-i", "out", "-F", "ip,sym"))

    def test_from_a_pipe_to_a_pipe(self):
        piped = self.output("inject", "-i", self.original, binary=True)
        (self.tmp / "out").write_bytes(self.output(*CONVERT, input=piped, binary=True))
        self.assert_converted(self.tmp / "out")
        self.assertIn(" main\n", self.perf("script", "-i", "out", "-F", "ip,sym"))

    def test_a_missing_binary_is_warned_of_and_remembered(self):
        app = self.shared.tmp / "app"
        hidden = app.rename(app.with_name("hidden"))
        result = self.perfscope(*CONVERT, "-i", self.original, "-o", "out")
        hidden.rename(app)
        self.assertIn("end at a missing binary", result.stderr)
        kinds = [finding["kind"] for finding in self.json("doctor", "-i", "out")["findings"]]
        self.assertIn("binary_missing", kinds)

    def unpacked(self, *options):
        result = self.perfscope("archive", *options, "-o", "a.tar.gz", self.original)
        self.execute("tar", "xf", "a.tar.gz")
        self.assertNotIn("another recording", self.perfscope("report", "--stdio").stderr)
        return result.stdout

    def test_an_archive_holds_no_stack_memory(self):
        self.assertIn("--keep-stack-copies", self.unpacked())
        self.assert_converted(self.tmp / "perf.data")

    def test_an_archive_keeps_it_if_asked(self):
        self.unpacked("--keep-stack-copies")
        self.assertEqual((self.tmp / "perf.data").read_bytes(), self.original.read_bytes())
