"""The scheduler's timeline in the browser."""

import re

import scenes
from terminal import TerminalTest


class Timeline(TerminalTest):
    def open(self, *options, columns=109, **scene):
        """At 109 columns a CPU's lane has one for each millisecond; a thread's has at 123."""
        scenes.convoy(self, **scene)
        command = ["sched", "timehist", "--tui", "--kallsyms", "kallsyms", *options]
        self.start(*command, size=(columns, 24), NO_COLOR=1)
        return self.expect("Timeline by CPU", r"\? help")

    def lane(self, *pieces):
        """A pattern for boxes, given as (label, width), and for runs of a character."""
        return "".join(
            re.escape(text * width if len(text) == 1 else f"|{text}".ljust(width, "_"))
            for text, width in pieces
        )

    def test_cpus(self):
        self.open()
        self.press("j")
        self.expect(
            "100 ms from 2.000000",
            "^CPU 0 +" + self.lane(("reader", 10), ("compactor", 65), ("reader", 25)) + "$",
            r"^CPU 1 +\^ticker_{13} {32}" + self.lane(("ticker", 48)) + "$",
            r"2.000000: ticker\[40\] ran on CPU 1 for 20.0 ms",
        )

    def test_threads(self):
        self.open(columns=123)
        self.press("t")
        self.expect_selected(r"reader\[20\]")
        self.search("ticker")
        self.expect_selected(r".*\[40\]")
        reader = self.lane(("CPU 0", 10), ("-", 60), ("~", 5), ("CPU 0", 25))
        self.expect(rf"^reader\[20\] +{reader}$")

    def test_zoom_pan_and_resize(self):
        self.open()
        self.press("+")
        self.expect("50.0 ms from 2.000000", r"\^reader_{13}\|compactor")
        self.press(">", ">", ">")
        self.expect("50.0 ms from 2.050000", r"^CPU 0 +\|compactor_{40}\^reader_{43}$")
        self.press("<", "-")
        self.expect("100 ms from 2.000000")
        self.resize(59, 10)
        self.expect(self.lane(("ticker", 24)) + "$")

    def test_cursor_and_mouse(self):
        self.open()
        self.press(*"l" * 10)
        self.expect(r"2.010000: compactor\[30\] ran on CPU 0 for 65.0 ms")
        self.mouse(0, 9 + 30, 3)
        self.expect("2.030000: idle")

    def test_stalls_come_longest_first_with_their_explanations(self):
        self.open(columns=80)
        self.press("s")
        self.expect("stall 1 of", "read_index", "compactor", "Asleep 60.0 ms")
        self.expect_selected(r"reader\[20\]")
        self.press("Enter")
        self.expect(" Stall ")
        self.press("q", "s")
        self.expect("stall 2 of", without="read_index")
        self.press("S")
        self.expect("stall 1 of")
        self.press("q")
        self.expect_end()

    def test_one_threads_stalls(self):
        self.open(columns=80)
        self.press("w")
        self.expect("select a thread first")
        self.press("t")
        self.search("ticker")
        self.expect_selected(r".*\[40\]")
        self.press("w")
        self.expect(r"^ticker\[40\] waited 2.00 ms for a CPU")
        self.press("w")
        self.expect(r"^ticker\[40\] waited 30.0 ms")
        self.press("W", "W")
        self.expect("This thread has no further stall")

    def test_filters(self):
        self.open("--comms", "ticker", "--time", "2.05,2.1")
        self.press("t")
        self.expect("50.0 ms from 2.050000", "ticker", without="reader")

    def test_hostile_names_stay_text(self):
        self.open(reader=scenes.HOSTILE_COMM, lock=scenes.HOSTILE)
        self.expect(re.escape("|" + scenes.HOSTILE_COMM_SHOWN))
        self.press("s")
        self.expect(re.escape(scenes.HOSTILE_SHOWN), "^" + re.escape(scenes.HOSTILE_COMM_SHOWN))

    def test_it_needs_a_terminal(self):
        scenes.convoy(self)
        self.assert_fails(["sched", "timehist", "--tui"], "needs a terminal")
