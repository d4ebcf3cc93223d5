"""Looking up kernel symbols."""

from harness import CommandTest

LISTING = "1000 T first\n1040 t twin\n1100 T last\n9000 t twin\t[mod]\n9010 t end\t[mod]\n"


class Kallsyms(CommandTest):
    def test_every_symbol_of_a_name_is_shown(self):
        (self.tmp / "list").write_text(LISTING)
        expected = [
            "first: [kernel] [kernel.kallsyms] 0x1000-0x1040 (0x1000-0x1040)",
            "twin: [kernel] [kernel.kallsyms] 0x1040-0x1100 (0x1040-0x1100)",
            "twin: [mod] [mod] 0x9000-0x9010 (0x9000-0x9010)",
            "firs: not found",
        ]
        text = self.output("kallsyms", "--kallsyms", "list", "first,twin", "firs")
        self.assertEqual(text.splitlines(), expected)

    def test_hidden_addresses_are_no_absence(self):
        (self.tmp / "list").write_text("0000 T first\n")
        self.assert_fails(["kallsyms", "--kallsyms", "list", "first"], "hides its addresses")
