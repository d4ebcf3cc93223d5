"""The progress bar of the text views."""

from generator import Recording
from terminal import TerminalTest

# The recording keeps coming until the test makes the file `enough`.
FEED = "{ cat start; until [ -e enough ]; do cat more; sleep 0.02; done; }"


class Progress(TerminalTest):
    def test_it_shows_while_reading_and_leaves_no_trace(self):
        recording = Recording()
        start = len(self.save(recording, "start", form="pipe").read_bytes())
        for _ in range(5000):
            recording.sample(10, 0x1000)
        recording.round()
        (self.tmp / "more").write_bytes(recording.to_bytes("pipe")[start:])
        self.start("report", "--stdio", "-i", "-", feed=FEED, size=(120, 50))
        self.expect(r"^Processing events \.\.\.$")
        (self.tmp / "enough").touch()
        screen = self.expect_end()
        self.assertIn("100.00%", screen)
        self.assertNotIn("Processing", screen)
