"""The critical path in the browser."""

from jobs import Job, phases
from terminal import TerminalTest


class Path(TerminalTest):
    def open(self, *command):
        self.save(Job(self, phases(), threads=True))
        self.start("sched", *command, "--tui", "--kallsyms", "kallsyms", size=(115, 24), NO_COLOR=1)

    def test_the_timeline_highlights_it(self):
        """A column is a millisecond, and the command starts after one."""
        self.open("timehist")
        self.expect("Timeline by CPU")
        self.press("t", "c")
        self.expect(r"^job\[10\] +.\*{20}-+\*{10}$", r"^job\[11\] +={58,60}")
        self.expect("Critical path:", without=r"job\[12\].*\*")
        self.press("c")
        self.expect("several tasks", without=r"\*{5}")
        self.search("12]")
        self.press("C")
        self.expect(r"job\[12\].*\*{35}")

    def test_its_profile(self):
        self.open("path")
        self.expect("critical-path", r"65\.11%.*asleep.*do_nanosleep", without="spin")
