"""A function's source and instructions in the browser, at 80 by 24."""

from annotating import SOURCE, line_of, shapes, shop
from generator import Branch, Event
from terminal import TerminalTest


class Annotate(TerminalTest):
    def open_from_report(self, name, *options):
        self.start("report", "--sort", "symbol", *options)
        self.expect(name)
        self.search(name)
        self.press("a")

    def test_hot_spots_calls_and_the_way_back(self):
        shop(self)
        self.open_from_report("total")
        self.expect("^total in annotated: 40 samples", r"sum \^= tax\(sum\)", "in a loop")
        self.expect_selected(r" +75.00 +║ +→ callq +tax")
        self.press("Tab")
        self.expect_selected(r" +25.00 +║")
        self.expect("Hot spot 2 of 2", r"\*║.* mov.*probably caused 25", "in price inlined at")
        self.press("H", "Enter")
        self.expect("^tax in annotated: 30 samples", "return sum / 7")
        self.press("Escape")
        self.expect_selected(r" +75.00 .*callq +tax")
        self.search("puts@")
        self.expect(f"^0x.*, annotated.c:{line_of('calling') + 2}$")
        self.press("q")
        self.expect("Children")

    def test_the_source_alone_keeps_the_place(self):
        shop(self)
        self.start("annotate", "total")
        self.expect("callq")
        self.press("s")
        self.expect_selected(rf" +75.00 +{line_of('calling')} +sum \^= tax")
        self.expect(r"/\* no code \*/", without="callq")
        self.press("t")
        self.expect_selected(r" +30 +\d+ +sum")
        self.press("s")
        self.expect_selected(r" +30 .*callq +tax")
        self.expect(without="sum")

    def test_jumps_are_drawn_and_followed(self):
        program = shapes(self)
        program.sample("back", period=1)
        program.sample("body", period=3)
        program.save()
        self.start("annotate")
        self.expect("2 functions", r"75.00% +annotated-x86_64 +choose")
        self.press("j", "Enter")
        self.expect(r"╔┌> 2: +addq", r"║│ +movq", r"100.00 +╚└─ +↑ jne +2$", "no debug info")
        self.press("Enter")
        self.expect_selected(r".* 2: +addq")
        self.press("Escape")
        self.expect_selected(r".*jne")
        self.press("p")
        self.expect(r"25.00 .*jne", "of the recording, by period")
        self.press("b")
        self.expect(r"50.00 .*jne", "of the recording, by samples")

    def test_reports_options_apply(self):
        shop(self)
        options = "-M intel --no-source --asm-raw --percent-type global-hits".split()
        self.open_from_report("total", *options)
        self.expect("e8 .* call +tax", "the recording, by samples", without="sum")

    def test_moved_source_stays_text(self):
        shop(self)
        text = SOURCE.read_bytes().replace(b"calling", b"\x1b[2J")
        (self.tmp / SOURCE.name).write_bytes(text)
        self.open_from_report("total", "--prefix", ".", "--prefix-strip", "99")
        self.expect(r"tax\(sum\); /\* \\x1b\[2J", "which is newer than the binary")

    def test_an_inlined_function_opens_where_it_is_hot(self):
        shop(self)
        self.open_from_report("price")
        self.expect("^total in", "in price inlined at")

    def test_branch_records_show_from_a_report_of_branches(self):
        program = shapes(self, Event("cycles", "branch_stack"))
        program.sample("next", branch_stack=[Branch(program["back"], program["load"])] * 5)
        program.save()
        self.start("report", "--sort", "symbol")
        self.expect("walk")
        self.press("a")
        self.expect("5 branch targets", "jne +2 +# taken 100.0% of 4")

    def test_without_code_there_are_offsets(self):
        kernel = self.kernel("copy")
        program = shapes(self)
        program.recording.load_kernel(kernel)
        program.recording.sample(10, kernel["copy"])
        program.save()
        self.open_from_report("copy", "--kallsyms", "kallsyms")
        self.expect(r"100.00 +\+0x10", "No instructions: there is no image of the kernel")
