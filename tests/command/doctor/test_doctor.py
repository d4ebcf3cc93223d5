"""doctor's findings, and report's pointer to it."""

from generator import Event, Recording
from harness import CommandTest


class Doctor(CommandTest):
    def setUp(self):
        self.app = self.binary("app", "main work")
        self.recording = Recording(Event("cycles", "callchain"))
        self.recording.process(10, "app", self.app)

    def add(self, count, stack):
        for _ in range(count):
            self.recording.sample(10, stack)

    def findings(self):
        self.save(self.recording)
        return {finding["kind"]: finding for finding in self.json("doctor")["findings"]}

    def test_a_healthy_recording_is_called_healthy(self):
        self.add(500, self.app.stack("work main"))
        self.add(2, [0x1234])
        self.assertEqual(self.findings(), {})
        self.assertEqual(self.output("doctor").split()[:2], ["perf.data:", "healthy;"])
        self.assertEqual(self.perfscope("report").stderr, "")

    def test_a_task_without_a_user_stack_needs_no_larger_copy(self):
        kernel = self.kernel("exit_mm")
        fields = "callchain regs_user stack_user"
        self.recording = Recording(Event("cycles", fields, regs_user=0x1FF, stack_user=64))
        self.recording.load_kernel(kernel)
        self.recording.process(10, "app", self.app)
        copy = dict(regs_user={7: 0x7FF00000, 8: self.app["work"]}, stack_user=b"")
        for _ in range(100):
            self.recording.sample(10, kernel.stack("exit_mm"), **copy)
        self.save(self.recording)
        checkup = self.json("doctor", "--kallsyms", "kallsyms")
        self.assertEqual((checkup["healthy"], checkup["stacks"]["no_user_stack"]), (True, 100))

    def test_small_faults_that_add_up_are_not_healthy(self):
        gone = self.binary("gone", "lost", start=0x7F0000001000)
        gone.path.unlink()
        self.recording.load(10, gone)
        self.recording.mmap(10, 0x7000, 0x1000, "//anon")
        self.add(943, self.app.stack("work main"))
        self.add(19, [gone["lost"], self.app["main"]])
        self.add(19, [0x7010, self.app["main"]])
        self.add(19, [self.app["work"]])
        self.assertEqual([found["samples"] for found in self.findings().values()], [19])

    def user_space(self, gap):
        self.recording = Recording(Event("cpu-clock", flags="exclude_kernel", period=1000))
        self.recording.process(10, "app", self.app)
        for number in range(200):
            self.recording.sample(
                10, self.app["work"], time=2 * 10**9 + number * gap, period=1000
            )
        return self.findings()

    def test_a_profile_of_user_space_says_that_it_leaves_out_the_kernel(self):
        self.assertEqual(self.user_space(gap=1000), {})
        self.assertEqual([entry["kind"] for entry in self.json("doctor")["left_out"]], ["kernel"])
        self.assertIn("but see what it leaves out", self.output("doctor"))

    def test_a_thread_that_is_seldom_in_user_space_is_a_finding(self):
        finding = self.user_space(gap=20000)["user_space_only"]
        self.assertIn("(app) was there for 5.0% of 3.98 ms", finding["text"])
        self.assertIn("perf_event_paranoid", finding["remedy"])

    def test_reports_pointer_names_the_worst_problem(self):
        self.add(140, self.app.stack("work main"))
        self.add(60, [self.app["work"]])
        self.recording.lost(20)
        self.save(self.recording)
        self.assertIn(
            "30% of the samples have stacks cut short: code seems to lack frame pointers; "
            "see 'perfscope doctor'",
            self.perfscope("report").stderr,
        )

    def test_unnamed_callers_count_in_a_binary_that_has_other_names(self):
        self.add(200, [self.app["work"], self.app.start + 0x800, self.app["main"]])
        self.assertEqual(self.findings()["unnamed_frames"]["samples"], 200)

    def test_too_few_samples(self):
        self.add(25, self.app.stack("work main"))
        self.assertIn("off by 20 points", self.findings()["too_few_samples"]["text"])

    def test_lost_and_throttled_samples(self):
        self.add(300, self.app.stack("work main"))
        self.recording.lost(100)
        self.recording.throttle(time=2_000_000_000)
        self.recording.throttle(on=False, time=2_003_000_000)
        findings = self.findings()
        self.assertIn("(25.0%)", findings["lost_samples"]["text"])
        self.assertIn("3.00 ms", findings["throttled"]["text"])
        self.assertIn("25% of the samples were lost", self.perfscope("report").stderr)

    def test_the_warning_and_the_finding_count_the_same_losses(self):
        self.add(300, self.app.stack("work main"))
        self.recording.lost(100)
        self.recording.lost_samples(120)  # perf's total at the end, with 20 that no ring told of
        self.assertEqual(self.findings()["lost_samples"]["samples"], 120)
        self.assertIn(": 120 records were lost", self.perfscope("script").stderr)

    def test_code_without_frame_pointers_is_named(self):
        library = self.binary("library", "copy", start=0x7F0000001000)
        self.recording.load(10, library)
        self.add(100, [*self.app.stack("work main"), 0x1])
        self.add(60, [library["copy"], 0x4141414141414141])
        self.add(40, [library["copy"]])
        (finding,) = self.findings().values()
        self.assertEqual((finding["kind"], finding["samples"]), ("no_frame_pointers", 100))
        self.assertIn("library (50.0%)", finding["text"])

    def test_unnamed_frames_have_their_binary_and_reason(self):
        gone = self.binary("gone", "lost", start=0x7F0000001000)
        gone.path.unlink()
        self.recording.load(10, gone)
        self.add(188, self.app.stack("work main"))
        self.add(12, [gone["lost"], self.app["main"]])
        self.assertIn("--symfs", self.findings()["unnamed_frames"]["remedy"])
        (binary,) = self.json("doctor")["unnamed_by_binary"]
        self.assertEqual(binary, {"binary": str(gone.path), "frames": 12, "reason": "missing"})
        self.assertIn("'perfscope doctor'", self.perfscope("report").stderr)
        self.add(50, self.app.stack("work main"))
        self.save(self.recording)
        self.assertNotIn("doctor", self.perfscope("report").stderr)

    def test_nobody_misses_the_callers_of_main(self):
        libc = self.binary("libc", "start sort", start=0x7F0000001000)
        libc.path.unlink()
        self.recording.load(10, libc)
        self.add(150, [*self.app.stack("work main"), libc["start"]])
        self.assertEqual(self.findings(), {})
        self.assertEqual(self.perfscope("report").stderr, "")
        self.add(50, [self.app["work"], libc["sort"], self.app["main"], libc["start"]])
        self.assertEqual(self.findings()["unnamed_frames"]["samples"], 50)
        self.assertIn("25% of the samples", self.perfscope("report").stderr)

    def test_binaries_that_lack_names_for_one_reason_are_one_finding(self):
        for count, name, start in ((60, "one", 0x7F0000001000), (40, "two", 0x7F1000001000)):
            gone = self.binary(name, "lost", start=start)
            gone.path.unlink()
            self.recording.load(10, gone)
            self.add(count, [gone["lost"], self.app["main"]])
        self.assertEqual(
            self.findings()["unnamed_frames"]["text"],
            "100.0% of the samples have frames without names in one, two: " "no file was found.",
        )
