"""`top` on a terminal."""

import signal
import stat
import time

from terminal import TerminalTest
from watching import start_phases

DELAY = 0.4


class LiveBrowser(TerminalTest):
    def watch(self, *options):
        self.phases = start_phases(self)
        pid = self.phases.pid
        self.start("top", "-e", "cpu-clock:u", "-d", DELAY, "-p", pid, *options, size=(110, 30))
        self.expect(rf"^Live, pid {pid}: \d+ samples/s, 0 lost", r"\[\.\] early")

    def go_late(self):
        self.phases.send_signal(signal.SIGUSR1)

    def test_it_follows_the_program(self):
        self.watch()
        self.go_late()
        self.expect(r"\[\.\] late", r"\[\.\] early", "older ones fade")
        self.press("z")
        self.expect(r"\[\.\] late", "this update's only", without=r"\[\.\] early")
        self.press("q")
        self.expect_end()

    def test_freezing(self):
        self.watch()
        self.press("p")
        frozen = self.expect("^Frozen, ")
        self.go_late()
        time.sleep(3 * DELAY)
        self.assertEqual(self.screen(), frozen)
        self.press("p")
        self.expect("^Live, ", r"\[\.\] late")

    def test_open_rows_and_the_selection_last(self):
        self.watch("-g", "--no-children")
        self.press("Enter")
        self.expect(r"\bwork$")
        self.go_late()
        self.expect(r"(?s)\[\.\] late.*\[\.\] early.*\bwork$")
        self.expect_selected(r".*\[\.\] early")

    def test_a_zoom_and_the_sort_keys_last(self):
        self.watch()
        self.press("t", "d")
        self.expect(rf"Thread: phases \({self.phases.pid}\)", "Binary: phases")
        self.press("s", "Enter")
        self.go_late()
        self.expect("Command", r"\[\.\] late", "Thread: phases", "Binary: phases")

    def test_the_flame_graph_is_live_and_keeps_its_zoom(self):
        self.watch("-g")
        self.press("f")
        self.expect("^Live, ", "early", without="Overhead|Children")
        self.search("work")
        self.press("Enter")
        self.go_late()
        self.expect("^Live, ", "late", without="Overhead|Children")
        self.expect_selected(r".?work")
        self.press("f")
        self.expect(r"\[\.\] late")

    def test_annotation_stands_still(self):
        self.watch()
        self.press("a")
        self.expect("^Frozen, ", r"while \(!is_late\)")
        self.go_late()
        self.press("q")
        self.expect("^Live, ", r"\[\.\] late")
        self.press("s")
        self.expect("^Frozen, ", "Sort by")

    def test_saving(self):
        self.watch("-g")
        (self.tmp / "perf.hist.0").write_text("earlier")
        self.press("P")
        self.expect(r"Saved perf\.hist\.1 and perf\.hist\.1\.svg")
        text, picture = self.tmp / "perf.hist.1", self.tmp / "perf.hist.1.svg"
        self.assertRegex(text.read_text(), rf"(?s)^# pid {self.phases.pid}: .*\[\.\] early")
        self.assertRegex(picture.read_text(), r"(?s)<svg.*early")
        self.assertEqual({stat.S_IMODE(path.stat().st_mode) for path in (text, picture)}, {0o600})
        self.assertEqual((self.tmp / "perf.hist.0").read_text(), "earlier")

    def test_the_last_update_stays_when_the_program_ends(self):
        self.watch()
        self.phases.kill()
        self.expect("^Ended, ", r"\[\.\] early")
        self.press("q")
        self.expect_end()

    def test_keys_before_any_sample(self):
        self.phases = start_phases(self)
        self.phases.send_signal(signal.SIGSTOP)
        self.start("top", "-e", "cpu-clock:u", "-g", "-d", DELAY, "-p", self.phases.pid)
        self.expect("Nothing to show")
        self.press("Enter", "e", "E", "t", "d", "a", "c", "S", "End", "P", "f")
        self.phases.send_signal(signal.SIGCONT)
        self.expect("early")
        self.press("Q")
        self.expect_end()

    def test_text_is_cut_to_the_screen(self):
        options = ["--stdio", "-g", "-s", "comm,dso,symbol", "-p", start_phases(self).pid]
        self.start("top", "-e", "cpu-clock:u", "-d", DELAY, *options, size=(40, 14))
        self.expect(r"\A# Update ([2-9]|\d\d)", r"^# Samples", r"^ +\d+\.\d+%")
        self.press("C-c")
        self.expect("ended with 130")
