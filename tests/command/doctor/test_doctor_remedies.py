"""Each reason for a missing name or a cut stack comes with the remedy that fits it."""

from generator import Event, Feature, Mode, Recording
from harness import CommandTest
from jit_files import CODE


class Remedies(CommandTest):
    def finding(self, recording, kind, *options):
        self.save(recording)
        self.checkup = self.json("doctor", *options)
        (finding,) = [found for found in self.checkup["findings"] if found["kind"] == kind]
        return finding

    def assert_unnamed(self, address, reason, remedy, prepare=lambda recording: None, **values):
        recording = Recording()
        prepare(recording)
        for _ in range(100):
            recording.sample(10, address, **values)
        finding = self.finding(recording, "unnamed_frames", "--symfs", "nowhere")
        self.assertEqual([entry["reason"] for entry in self.checkup["unnamed_by_binary"]], [reason])
        self.assertEqual(finding["samples"], 100)
        self.assertIn(remedy, finding["remedy"])

    def setUp(self):
        (self.tmp / "nowhere").mkdir()

    def test_another_machines_kernel(self):
        kernel = self.kernel("read")
        self.assert_unnamed(
            kernel["read"], "mismatched", "--kallsyms", lambda r: r.load_kernel(kernel)
        )
        self.assertTrue(self.json("doctor", "--kallsyms", "kallsyms")["healthy"])

    def test_generated_code(self):
        self.assert_unnamed(
            CODE, "jit", "/tmp/perf-PID.map", lambda r: r.mmap(10, CODE, 0x1000, "//anon")
        )

    def test_a_virtual_machine(self):
        start, guest = 0xFFFFFFFF81000000, dict(mode=Mode.GUEST_KERNEL)

        def prepare(recording):
            recording.mmap(-1, start, 0x1000, "[guest.kernel.kallsyms]_text", version=1, **guest)

        self.assert_unnamed(start, "guest", "inside the guest", prepare, **guest)

    def test_a_stack_as_deep_as_the_kernel_allows(self):
        app = self.binary("app", "recurse")
        recording = Recording(Event("cycles", "callchain"))
        recording.process(10, "app", app)
        for _ in range(100):
            recording.sample(10, [app["recurse"]] * 127)
        finding = self.finding(recording, "depth_limit")
        self.assertEqual(finding["samples"], 100)
        self.assertIn("kernel.perf_event_max_stack", finding["remedy"])

    def remedy_in(self, runtime, command_line, kind, stack, *options):
        """For a process of this runtime with generated code. `stack` gets the runtime's binary."""
        binary = self.binary(runtime, "main _PyEval_EvalFrameDefault")
        recording = Recording(Event("cycles", "callchain"))
        recording.features[Feature.CMDLINE] = recording.pack.strings(command_line.split())
        recording.process(10, "app", binary)
        recording.mmap(10, CODE, 0x1000, "//anon")
        recording.lost(1)
        for _ in range(100):
            recording.sample(10, stack(binary))
        return self.finding(recording, kind, *options)["remedy"]

    def test_no_flag_is_advised_that_was_given(self):
        cases = (
            ("libjvm.so", "unnamed_frames", "-XX:+DumpPerfMapAtExit"),
            ("libjvm.so", "unnamed_frames", "-XX:+UnlockDiagnosticVMOptions"),
            ("libjvm.so", "no_frame_pointers", "-XX:+PreserveFramePointer"),
            ("node", "unnamed_frames", "--perf-basic-prof"),
            ("node", "unnamed_frames", "--interpreted-frames-native-stack"),
            ("app", "lost_samples", "-m 16M"),
        )
        for runtime, kind, flag in cases:
            with self.subTest(flag):
                self.assertIn(flag, self.remedy_in(runtime, "-g", kind, lambda _: [CODE]))
                self.assertNotIn(flag, self.remedy_in(runtime, flag, kind, lambda _: [CODE]))

    def test_stacks_that_are_mostly_whole_do_not_prove_that_java_had_its_flag(self):
        jvm = self.binary("libjvm.so", "main")
        recording = Recording(Event("cycles", "callchain"))
        recording.process(10, "java", jvm)
        recording.mmap(10, CODE, 0x1000, "//anon")
        for stack in [[CODE]] * 15 + [[CODE, jvm["main"]]] * 85:
            recording.sample(10, stack)
        finding = self.finding(recording, "no_frame_pointers")
        self.assertEqual(finding["samples"], 15)
        self.assertIn("-XX:+PreserveFramePointer, unless it has that already", finding["remedy"])

    def test_each_interpreter_has_its_own_remedy(self):
        def stack(binary):
            return binary.stack("_PyEval_EvalFrameDefault main")

        cases = {
            "python3.11": "Python 3.11 cannot",
            "libpython3.13.so.1.0": "Start python with -X perf",
            "perl": "a profiler made for Perl",
            "libruby-3.1.so.3.1.2": "a profiler made for Ruby",
            "php8.2": "a profiler made for PHP",
            "lua5.4": "a profiler made for Lua",
        }
        for runtime, remedy in cases.items():
            with self.subTest(runtime):
                self.assertIn(remedy, self.remedy_in(runtime, "", "interpreted_functions", stack))

    def test_symfs_names_a_missing_binary_and_is_not_advised_twice(self):
        app = self.binary("app", "work")
        recording = Recording()
        recording.process(10, "app", app)
        for _ in range(100):
            recording.sample(10, app["work"])
        copy = self.tmp / "root" / app.path.relative_to("/")
        copy.parent.mkdir(parents=True)
        app.path.rename(copy)
        self.assertIn("--symfs", self.finding(recording, "unnamed_frames")["remedy"])
        remedy = self.finding(recording, "unnamed_frames", "--symfs", "nowhere")["remedy"]
        self.assertEqual(remedy, f"Put the recorded build of {app.path} under nowhere.")
        self.assertTrue(self.json("doctor", "--symfs", "root")["healthy"])

    def test_a_cut_that_was_asked_for(self):
        app = self.binary("app", "main work")
        recording = Recording(Event("cycles", "callchain"))
        recording.process(10, "app", app)
        for _ in range(100):
            recording.sample(10, app.stack("work work work main"))
        remedy = self.finding(recording, "depth_limit", "--max-stack", "2")["remedy"]
        self.assertEqual(remedy, "Read without --max-stack.")
        self.assertTrue(self.json("doctor")["healthy"])
        self.assertEqual(self.perfscope("report", "--max-stack", "2").stderr, "")
