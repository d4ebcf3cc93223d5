"""c2c's findings, lines, offsets and call chains in the browser."""

import re

import scenes
from harness import rows
from memory_recordings import HEAP, L1_LOAD, PID, MemoryRecording
from terminal import TerminalTest

FALSE, TRUE = HEAP, HEAP + 0x400


class C2c(TerminalTest):
    def open(self, writer="produce", comm="producer", size=(80, 24)):
        app = self.binary("app", ["main", writer, "consume"])
        recording = MemoryRecording(more="callchain")
        recording.load(PID, app)
        recording.comm(PID, comm, tid=PID + 1)
        for _ in range(20):
            recording.update(1, FALSE, 3, code=[app[writer], app["main"]])
            recording.update(2, FALSE + 8, 3, code=app.stack("consume main"))
            for thread in 1, 2:
                recording.update(thread, TRUE, 1, code=app.stack("consume main"))
        self.save(recording)
        self.start("c2c", "report", size=size)
        return self.expect("2 findings")

    def test_findings_are_those_of_the_text_view(self):
        screen = self.open(size=(100, 80))
        text = self.output("c2c", "report", "--findings")
        self.assertEqual(rows(screen)[1:-1], rows(text))

    def test_from_a_finding_to_a_call_chain(self):
        self.open()
        self.expect_selected(r"1. false sharing")
        self.press("Tab")
        self.expect_selected(r"2. true sharing")
        self.press("Enter")
        self.expect("Shared Data Cache Line Table", "^2. true sharing")
        self.expect_selected(rf" +1 +{TRUE:#x} .* 25.00%")
        self.press("k", "Enter")
        self.expect(f"Offsets in the cache line at {FALSE:#x}", "^Offset 0x0: produce in app")
        self.press("j", "Enter")
        self.expect(r"^  - 50.00% consume\n +main$", "^Offset 0x8: consume in app")
        self.press("q", "Escape")
        self.expect("2 findings")
        self.press("q")
        self.expect_end()

    def test_search_totals_and_resize(self):
        self.open(size=(100, 24))
        self.search("true sharing")
        self.expect_selected(r"2. true sharing")
        self.press("g")
        self.resize(70, 24)
        self.expect("^1. false sharing", without=r"\w\.\.$")
        self.press("i")
        self.expect(r"Load Local HITM +: +160")

    def test_no_contention_is_a_result(self):
        recording = MemoryRecording()
        recording.access(0, HEAP, L1_LOAD, 500)
        self.save(recording)
        self.start("c2c", "report")
        self.expect("0 findings", "No contention")
        self.press("d", "Enter", "Enter")
        self.expect("Nothing to show")

    def test_hostile_names_stay_text(self):
        self.open(scenes.HOSTILE, scenes.HOSTILE_COMM, size=(100, 60))
        self.expect(re.escape(scenes.HOSTILE_COMM_SHOWN))
        self.press("d", "Enter")
        self.expect("50.00% " + re.escape(scenes.HOSTILE_SHOWN))
