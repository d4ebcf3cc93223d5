"""Whatever the user presses, the browser stays up and leaves cleanly."""

import random

import scenes
from terminal import TerminalTest

KEYS = (
    "Enter Enter Enter Escape Tab BTab Up Down Down Down Left Right NPage PPage Home End C-d C-u "
    "+ - e E C c t d K s S v F L a f f i n N / 0 5 < > ! ? é"
).split()


class AnyKeys(TerminalTest):
    def hammer(self, *arguments):
        generator = random.Random(1)
        self.start(*arguments, "--kallsyms", "kallsyms")
        self.expect(r"\? help")
        for size in (80, 24), (7, 4), (200, 50), (25, 9):
            self.resize(*size)
            for _ in range(4):
                self.press(*generator.choices(KEYS, k=40))
                self.mouse(0, generator.randrange(size[0]), generator.randrange(size[1]))
        self.resize(80, 24)
        # Esc leaves a question, if one is open.
        self.press("Escape", "Q")
        self.expect_end()

    def test_report(self):
        scenes.server(self)
        self.hammer("report")

    def test_hierarchy(self):
        scenes.server(self)
        self.hammer("report", "--hierarchy", "-g", "fractal")

    def test_timeline(self):
        scenes.convoy(self)
        self.hammer("sched", "timehist", "--tui")
