"""The report and its flame graph in the browser, and the terminal that the browser leaves."""

import os
import re
import signal

import scenes
from generator import Event, Recording
from harness import rows
from terminal import TerminalTest

WHEEL_DOWN = 65


class ServerTest(TerminalTest):
    def open(self, *options, **terminal):
        scenes.server(self)
        self.start("report", "--kallsyms", "kallsyms", *options, **terminal)
        return self.expect("Samples: ", r"\? help")

    def go_to(self, name):
        """Selects an entry by searching for it, and brings the others back."""
        self.search(name)
        self.expect_selected(rf".*\] {name}")
        self.press("Escape")
        self.expect(r"\] main", r"\] copy")


class Report(ServerTest):
    def test_entries_are_those_of_the_text_view(self):
        screen = self.open()
        text = self.output("report", "--kallsyms", "kallsyms", "--stdio")
        shown = [line.split()[1:] for line in screen.splitlines() if line.startswith("+ ")]
        self.assertEqual(len(shown), 9)
        entries = [row for row in rows(text.split("cache-misses")[0]) if len(row) == 6]
        self.assertEqual(shown, entries)

    def test_trees_expand_and_collapse(self):
        self.open("--sort", "symbol")
        self.press("Enter")
        self.expect(
            r"^- +100.00% .* main\n  - 100.00% main\n    \+ 60.00% serve\n    \+ 40.00% work$"
        )
        self.press("j", "Down", "e")
        self.expect(r"^    - 60.00% serve\n +40.00% parse\n +- 15.00% send\n +copy\n +\+ 40.00%")
        self.press("j", "-")
        self.expect(r"^    \+ 60.00% serve\n    \+ 40.00% work$")
        self.press("C")
        self.expect(r"^\+ +100.00%", without="^  [-+]")
        self.press("E")
        self.expect(r"^ +30.00% checksum$")

    def test_fractal_shares_are_those_of_the_text_view(self):
        options = ["--sort", "symbol", "--symbols", "main", "-g", "fractal"]
        self.open(*options)
        self.press("e")
        shares = r"(\d+\.\d\d)%(?: |--)(serve|parse|send|work|checksum)$"
        shown = re.findall(shares, self.expect("checksum"), re.M)
        text = self.output("report", "--kallsyms", "kallsyms", "--stdio", *options)
        self.assertIn(("72.73", "parse"), shown)  # 40 of the 55 that serve passes on
        self.assertEqual(shown, re.findall(shares, text.split("cache-misses")[0], re.M))

    def test_e_opens_the_rest_of_a_tree_before_it_closes_it(self):
        self.open("--sort", "symbol")
        self.press("Enter", "e")
        self.expect(r"^ +30.00% checksum$")
        self.press("j", "j", "j", "Enter")
        self.expect("nothing below this row")
        self.press("g", "e")
        self.expect(r"^\+ +100.00%", without="^  [-+]")

    def test_callers_and_callees(self):
        self.open("--sort", "symbol")
        self.go_to("parse")
        self.press("c", "e")
        self.expect("Trees: callers", r"- 40.00% serve\n +main\n +- 10.00% work\n +main")
        self.press("c")
        self.expect("Trees: callees")

    def test_zoom_into_a_thread_and_a_binary(self):
        self.open()
        self.go_to("checksum")
        self.press("t")
        self.expect(r"Thread: worker \(11\)", "checksum", without="serve")
        self.press("d")
        self.expect("Binary: libsum.so", "checksum", without="main")
        self.press("Escape")
        self.expect("Thread: worker", "main", without="Binary")
        self.press("F")
        self.expect(r"75.00% +75.00% .* checksum")
        self.press("Escape")
        self.expect("serve", r"30.00% +30.00% .* checksum", without="Thread:")
        self.press("t", "c", "Escape")
        self.expect("serve", "Trees: callers", without="Thread:")
        self.press("c")
        self.press("K")
        self.expect("copy", without="parse")

    def test_a_zoom_into_nothing_can_be_undone(self):
        self.open("--comms", "worker")
        self.press("K")
        self.expect("Nothing to show", r"Binary: \[kernel")
        self.press("f", "j", "l", "Enter", "q", "a", "t", "Enter", "Escape")
        self.expect("checksum")

    def test_off_cpu_time_is_browsed_too(self):
        scenes.convoy(self)
        self.start("sched", "offcpu", "--kallsyms", "kallsyms", "--sort", "symbol")
        self.expect("blocked", "read_index")
        self.press("c", "f")
        self.expect("Flame graph: blocked", r"\|read_index")

    def test_an_entry_of_several_threads_asks_which(self):
        self.open("--sort", "symbol")
        self.press("t")
        self.expect(r"60.00% +server \(10\)", r"40.00% +worker \(11\)")
        self.press("j", "Enter")
        self.expect(r"Thread: worker \(11\)")

    def test_search_narrows_the_entries(self):
        self.open()
        self.search("parse")
        self.expect(r"server .* parse\n.* worker .* parse", without="main")
        self.press("n")
        self.expect_selected(".* worker .* parse")
        self.search("PARSE")
        self.expect("Not found: PARSE", "main")

    def test_sort_event_and_limit(self):
        self.open("--no-children")
        self.press("s", "j", "j", "j", "Enter")
        self.expect(r"55.00% +app\s", r"30.00% +libsum.so", "Sort: dso")
        self.press("L", "20", "Enter")
        self.expect("Limit: 20%", without="kernel")
        self.press("s", "G", "Enter", "colour", "Enter")
        self.expect("colour", "Sort: dso")
        self.press("s", "G", "Enter", "cpu", "Enter")
        self.expect("use --sort cpu")
        self.press("Tab")
        self.expect("event 'cache-misses'", r"100.00% +app")
        self.press("v", "k", "Enter", "S")
        self.expect("event 'cycles'", "Children")

    def test_hierarchy(self):
        self.open("--hierarchy", "--sort", "comm,symbol")
        self.expect(r"^\+ +60.00% +server")
        self.press("Enter")
        self.expect(r"^  \+ +40.00% +\[.\] parse")

    def test_mouse(self):
        self.open("--sort", "symbol")
        self.click_on("[.] work")
        self.expect_selected(r".* work")
        self.click_on("[.] work")
        self.expect(r"^  - 40.00% work")
        self.press("g")
        self.mouse(WHEEL_DOWN, 5, 5)
        self.expect_selected(r".* work")

    def test_a_key_that_term_does_not_describe_is_ignored(self):
        self.open()
        self.press("f", "\x1b[99;9Q", "j")
        self.expect("Flame graph", "^60.00% server")

    def test_help_lists_the_keys(self):
        self.open()
        self.press("?")
        self.expect(r"Enter \+ +expand", "t +zoom into the row's thread")
        self.press("G")
        self.expect("Q +quit")
        self.press("q")
        self.expect("main", without="Keys")

    def test_warnings_show_during_and_after(self):
        recording = Recording()
        recording.sample(10, 0x1000, period=1)
        recording.lost(5)
        self.save(recording)
        self.start("report")
        self.expect(r"! \d warnings?")
        self.press("!")
        self.expect("Warnings", "5 .*lost")
        self.press("Q")
        self.assertRegex(self.expect_end(), "5 .*lost")


class FlameGraph(ServerTest):
    def test_boxes_are_as_wide_as_their_share(self):
        self.open(NO_COLOR=1, size=(100, 24))
        self.press("f")
        lines = self.expect("Flame graph").splitlines()
        self.assertEqual(lines[2], "|server".ljust(60, "_") + "|worker".ljust(40, "_"))
        self.assertEqual(
            lines[5],
            "|parse".ljust(40, "_")
            + "|send".ljust(15, "_").ljust(20)
            + "|checksum".ljust(30, "_")
            + "|parse".ljust(10, "_"),
        )
        self.assertNotRegex(self.coloured_screen(), r"\[(\d+;)*[34][0-8][;m]")

    def test_zoom_search_and_resize(self):
        self.open()
        self.press("f", "j", "l", "j", "j")
        self.expect(r"^40.00% work \(user, app\)")
        self.press("Enter")
        self.expect("zoomed into work", r"^\|checksum {51}\|parse$", without="serve")
        self.resize(120, 30)
        self.expect(r"^\|checksum {81}\|parse$")
        self.search("parse")
        self.expect("matches 50.00%", "^40.00% parse", "serve", without="zoomed")
        self.press("n")
        self.expect("^10.00% parse")
        self.click_on("|copy")
        self.expect(r"^15.00% copy \(kernel")
        self.click_on("|copy")
        self.expect("zoomed into copy")
        self.press("0", "f")
        self.expect("Children")

    def test_it_follows_the_reports_zoom(self):
        self.open()
        self.go_to("checksum")
        self.press("t", "f")
        self.expect(r"^\|worker$", without="server")

    def test_it_follows_the_symbol_filter(self):
        self.open("--symbol-filter", "pars")
        self.press("f")
        self.expect("Flame graph", r"^\|parse +\|parse$", without="checksum")

    def test_it_leaves_out_stacks_without_the_parent(self):
        self.open("-x", "-p", "work")
        self.press("f")
        self.expect("Flame graph", r"^\|worker$", without="server")

    def test_it_leaves_out_ignored_callees(self):
        self.open("--ignore-callees", "serve")
        self.press("f")
        self.expect("Flame graph", r"^\|serve +\|work$", "checksum", without="send")


class Text(TerminalTest):
    def test_hostile_names_stay_text(self):
        scenes.named(self, scenes.HOSTILE_COMM, scenes.HOSTILE)
        self.start("report", size=(120, 24))
        name, comm = re.escape(scenes.HOSTILE_SHOWN), re.escape(scenes.HOSTILE_COMM_SHOWN)
        self.expect(f"{comm} .* {name}")
        self.search('script><b>;"\\x1b[')
        self.press("e", "t")
        self.expect(f"^ +{name}", f"Thread: {comm}")
        self.press("a")
        self.expect(f"^{name} in ")
        self.press("q", "f")
        self.expect(rf"^\|{comm}", rf"^\|{name}")

    def test_wide_characters_keep_to_their_columns(self):
        scenes.named(self, "計算", "関数" * 30, "短い")
        self.start("report", "--sort", "symbol", "--no-children", size=(41, 24))
        self.expect(r"66.67%  \[.\] (関数)+関? ?\.\.$", r"33.33%  \[.\] 短い$")
        self.search("短")
        self.expect("短い", without="66.67")
        self.press("f")
        self.expect(r"^\|短い {9}\|(関数){6}関$")

    def test_a_long_name_can_be_read_whole(self):
        name = "ns::" + "Container<int>::" * 8 + "insert"
        scenes.named(self, "app", name)
        self.start("report", "--no-children")
        self.expect(r"\] \.\.insert$")
        self.wait_until(lambda screen: name in re.sub(r"\n +", "", screen), "the whole name")
        self.press(*"l" * 9)
        self.expect_selected(r".*::insert")
        self.press("f")
        self.expect(r"^\|insert$")

    def test_long_names_lose_their_template_arguments_first(self):
        arguments = "<" + "pair<int, long>, " * 5 + "void (*)(a->b)>"
        names = "map%s::find", "operator<< %s", "<Vec%s as Drop>::drop", "set%s::operator<"
        scenes.named(self, "app", *(name % arguments for name in names), "open<" + "x" * 90)
        self.start("report", "--no-children")
        self.expect(*(rf"\] {name % '<..>'}$" for name in names), r"\] open<x+\.\.$")
        self.search("long>, void")
        self.expect("map<..>::find", without="open<")

    def test_a_long_binary_name_leaves_room_for_symbols(self):
        library = self.binary("lib" + "long" * 20 + "_end.so", "work")
        recording = Recording()
        recording.process(10, "app", library)
        recording.sample(10, library["work"], period=1)
        self.save(recording)
        self.start("report")
        self.expect(r"liblong\w+\.\.  \[.\] work$", without="_end")
        self.resize(320, 24)
        self.expect(r"_end.so  \[.\] work$")

    def test_scrolling_follows_a_resize(self):
        scenes.named(self, "app", *(f"function{number}" for number in range(100)))
        self.start("report", "--no-children")
        self.expect("function0$", "1/100")
        self.press("NPage")
        self.expect_selected(".* function19$")
        self.press("End")
        self.expect("function99$", "100/100")
        for size in (1, 1), (10, 3), (120, 50):
            self.resize(*size)
            self.press("?", "q")
        self.expect("function55$", "function99$")


class WaysOut(ServerTest):
    def test_quit(self):
        self.open()
        self.press("q")
        self.expect_end()

    def test_control_c(self):
        self.open()
        self.press("f", "C-c")
        self.expect_end(128 + signal.SIGINT)

    def test_signals(self):
        for number in signal.SIGTERM, signal.SIGHUP, signal.SIGABRT:
            with self.subTest(number.name):
                self.open()
                os.kill(int((self.tmp / "pid").read_text()), number)
                self.expect_end(128 + number)
                self.doCleanups()

    def test_an_error_is_left_on_the_ordinary_screen(self):
        scenes.server(self)
        self.start("sched", "timehist", "--tui", size=(200, 24))
        self.assertIn("sched record", self.expect_end(1))

    def test_loading_shows_progress_and_can_be_stopped(self):
        recording = Recording()
        self.save(recording, "start", form="pipe")
        start = len(recording.to_bytes("pipe"))
        for _ in range(5000):
            recording.sample(10, 0x1000, period=1)
        recording.round()
        (self.tmp / "more").write_bytes(recording.to_bytes("pipe")[start:])
        self.start("report", "-i", "-", feed="{ cat start; while cat more; do sleep 0.01; done; }")
        self.expect("Processing events", "q stop")
        self.press("q")
        self.expect_end()

    def test_expanding_can_be_stopped_and_then_changes_nothing(self):
        """Each of these functions has all the deeper ones in its tree: 18 million rows."""
        names = [f"level{depth}" for depth in range(6000)]
        app = self.binary("app", names)
        recording = Recording(Event("cycles", "callchain"))
        recording.process(10, "deep", app)
        recording.sample(10, app.stack(" ".join(names)), period=1)
        self.save(recording)
        self.start("report")
        self.expect(r"1/6000$")
        self.press("E", "q")
        self.expect("interrupted", r"^\+ .*level5999", without=r"^- ")
        self.press("Enter")
        self.expect(r"^- .*level0$")

    def test_stdio_and_dumb_terminals_get_text(self):
        for options, terminal in (["--stdio"], "xterm"), ([], "dumb"), ([], "no-such-terminal"):
            with self.subTest(terminal):
                scenes.server(self)
                self.start("report", "-g", "none", *options, size=(100, 60), TERM=terminal)
                self.assertIn("# Samples: 10 ", self.expect_end())
                self.doCleanups()
