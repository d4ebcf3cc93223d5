"""--hide-runtime."""

from generator import Event, Recording
from harness import CommandTest
from jit_files import CODE, map_path
from naming import PID


class HideRuntime(CommandTest):
    def setUp(self):
        python = self.binary("python3.12", "main evaluate call add", start=0x400000)
        extension = self.binary("extension.so", "sort", start=0x800000)
        map_path(self.tmp / "root").write_text("7000 10 py::a\n7010 10 py::b\n7020 10 Builtin:X\n")
        recording = Recording(Event("cycles", "callchain"))
        recording.process(PID, "python", python, extension)
        recording.mmap(PID, CODE, 0x1000, "//anon")
        evaluate, call = python["evaluate"] + 1, python["call"] + 1
        inner = [python["add"], evaluate, CODE + 0x11]
        between = [call, extension["sort"] + 1, CODE + 0x21, call, evaluate]
        recording.sample(PID, [*inner, *between, CODE + 1, call, python["main"] + 1])
        recording.sample(PID, [python["add"], call, python["main"] + 1])
        self.save(recording)
        self.options = ("--symfs", "root", "--hide-runtime")
        place = self.tmp / "root" / self.tmp.relative_to("/")
        place.parent.mkdir(parents=True, exist_ok=True)
        place.symlink_to(self.tmp)

    def test_only_the_runtimes_frames_between_the_programs_go(self):
        self.assertEqual(
            sorted(
                self.output("export", "--format", "folded", "--samples", *self.options).splitlines()
            ),
            ["python;main;call;add 1", "python;main;call;py::a;sort;py::b;evaluate;add 1"],
        )

    def test_report(self):
        shape = ("--stdio", "--no-children", "-g", "folded,caller")
        self.assertIn("py::a;sort;py::b", self.output("report", *shape, *self.options))
        self.assertIn("py::a;evaluate;call", self.output("report", *shape, *self.options[:2]))
