"""perfscope on a real terminal: a private tmux server, keys in and the screen out."""

import re
import shlex
import time

from harness import BUILD, PERFSCOPE, CommandTest, require

PATIENCE = 30
POLL = 0.02
REVERSE = re.compile(r"\x1b\[(?:\d+;)*7(?:;\d+)*m")
ATTRIBUTES = re.compile(r"\x1b\[[\d;]*m")

# Reports how the program ended and what it left behind, then keeps the screen.
WRAPPER = """
trap : INT QUIT
before=$(stty -g)
{feed} sh -c 'echo $$ > pid; exec "$@"' sh {command}
status=$?
[ "$before" = "$(stty -g)" ] && modes=restored || modes=changed
echo "ended with $status, modes $modes"
exec sleep 1000
"""


class TerminalTest(CommandTest):
    # Each start has a socket of its own: a server that was told to end may still hold the last.
    starts = 0

    def tmux(self, *arguments, start=None):
        socket = f"tmux{start or self.starts}"
        return self.execute("tmux", "-u", "-f", "/dev/null", "-S", socket, *arguments).stdout

    def start(self, *arguments, size=(80, 24), feed="", **variables):
        """`feed` is a shell command whose output becomes standard input."""
        require("tmux")
        variables = {"TERM": "xterm-256color", "PAGER": "cat"} | variables
        words = ["env", *(f"{name}={value}" for name, value in variables.items()), PERFSCOPE]
        command = shlex.join(map(str, [*words, *arguments]))
        script = WRAPPER.format(command=command, feed=feed and f"{feed} |")
        self.starts += 1
        self.tmux("new", "-d", "-x", size[0], "-y", size[1], "sh", "-c", script)
        self.addCleanup(self.tmux, "kill-server", start=self.starts)
        if BUILD.name == "coverage":
            self.addCleanup(self.ask_to_quit, self.starts)

    def ask_to_quit(self, start):
        """A program that is killed saves no line counts. Enter closes a dialog that is open."""
        for key in ["Q", "Enter"] * 10:
            if "ended with" in self.tmux("capture-pane", "-p", start=start):
                return
            self.tmux("send-keys", key, start=start)
            time.sleep(5 * POLL)

    def screen(self):
        return self.tmux("capture-pane", "-p")

    def coloured_screen(self):
        return self.tmux("capture-pane", "-p", "-e")

    def press(self, *keys):
        """tmux's names for keys; other words are typed."""
        self.tmux("send-keys", "--", *keys)

    def search(self, pattern):
        self.press("/")
        self.tmux("send-keys", "-l", "--", pattern)
        self.press("Enter")

    def mouse(self, button, column, row):
        press = f"\x1b[<{button};{column + 1};{row + 1}"
        self.tmux("send-keys", "-l", press + "M" + (press + "m" if button == 0 else ""))

    def click_on(self, text):
        lines = self.expect(re.escape(text)).splitlines()
        row = next(row for row, line in enumerate(lines) if text in line)
        self.mouse(0, lines[row].index(text), row)

    def resize(self, columns, rows):
        self.tmux("resize-window", "-x", columns, "-y", rows)

    def wait_until(self, holds, what):
        deadline = time.monotonic() + PATIENCE
        # A screen that is half redrawn can match too, so it has to stand still.
        while not holds(screen := self.screen()) or screen != self.screen():
            if time.monotonic() > deadline or ("ended with" in screen and not holds(screen)):
                self.fail(f"the screen never showed {what}:\n{screen}")
            time.sleep(POLL)
        return screen

    def expect(self, *patterns, without=None):
        """Waits for a screen that matches every pattern but `without`, and returns it."""

        def holds(screen):
            found = all(re.search(pattern, screen, re.M) for pattern in patterns)
            return found and not (without and re.search(without, screen, re.M))

        return self.wait_until(holds, f"{patterns} without {without!r}")

    def expect_selected(self, pattern):
        """Waits until the text in bold reverse video starts with a match."""

        def holds(_):
            pieces = REVERSE.split(self.coloured_screen())[1:]
            texts = (ATTRIBUTES.sub("", piece.split("\n")[0]) for piece in pieces)
            return any(re.match(pattern, text) for text in texts)

        self.wait_until(holds, f"{pattern!r} selected")

    def expect_end(self, status=0):
        """The program ends, and leaves the terminal as it found it."""
        screen = self.expect("ended with")
        self.assertIn(f"ended with {status}, modes restored", screen)
        flags = "#{alternate_on} #{mouse_any_flag} #{keypad_cursor_flag} #{cursor_flag}"
        self.assertEqual(self.tmux("display", "-p", flags), "0 0 0 1\n")
        return screen
