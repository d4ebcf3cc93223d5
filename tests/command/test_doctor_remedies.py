"""Each reason for a missing name or a cut stack comes with the remedy that fits it."""

from generator import Event, Mode, Recording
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
