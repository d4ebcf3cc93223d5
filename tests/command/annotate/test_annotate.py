"""annotate's text and JSON: shares, options, skid and branch records."""

import re

from annotating import shapes, shop
from generator import Branch, Event
from harness import CommandTest, compile_program
from naming import PID


def shares(text):
    """{address: the cells before it} for the instructions of --stdio that have samples."""
    found = re.findall(r"^([\d. ]+) : +([0-9a-f]+): ", text, re.M)
    cells = {int(address, 16): row.split() for row, address in found}
    return {address: row for address, row in cells.items() if any(map(float, row))}


def remarks(text, program):
    """{label: remark}"""
    names = {address: name for name, address in program.labels.items()}
    found = re.findall(r": +([0-9a-f]+): .*\S  # (.*)", text)
    return {names.get(int(address, 16)): remark for address, remark in found}


class Shares(CommandTest):
    def setUp(self):
        self.program = program = shapes(self)
        program.sample("next", period=300)
        program.sample("test", period=50, count=2, cpu=1)
        program.sample("body", period=600)
        program.save()

    def cells(self, *options):
        found = shares(self.output("annotate", "walk", *options))
        return [found.get(self.program.labels[name], ["0"])[0] for name in ("next", "test")]

    def test_kinds_of_numbers(self):
        self.assertEqual(self.cells(), ["75.00", "25.00"])
        self.assertEqual(self.cells("--percent-type", "global-period"), ["30.00", "10.00"])
        self.assertEqual(self.cells("--percent-type", "local-hits"), ["33.33", "66.67"])
        self.assertEqual(self.cells("--percent-type", "global-hits"), ["25.00", "50.00"])
        self.assertEqual(self.cells("-n"), ["1", "2"])
        self.assertEqual(self.cells("--show-total-period"), ["300", "100"])
        self.assertEqual(self.cells("--cpu", "1"), ["0", "100.00"])

    def test_stdio_is_in_perfs_form(self):
        lines = self.output("annotate", "--stdio", "-s", "walk").splitlines()
        at = self.program.labels
        self.assertEqual(
            lines[0],
            " Percent |\tSource code & Disassembly of annotated-x86_64 for cpu-clock "
            "(3 samples, percent: local period)",
        )
        self.assertIn(f"   75.00 :   {at['next']:x}:   movq   0x48(%rdi),%rdi", lines)
        self.assertIn(f"    0.00 :   {at['back']:x}:   jne    {at['load']:x} <walk+0x2>", lines)

    def test_stdio2_has_arrows_and_labels(self):
        text = self.output("annotate", "--stdio2", "walk", "-M", "intel")
        self.assertEqual(
            text.splitlines(),
            [
                "Samples: 3  of event 'cpu-clock', Event count (approx.): 400, "
                "[percent: local period]",
                f"walk() {self.program.binary}",
                "Percent",
                "          0:   xor    eax, eax",
                "          2:   add    rax, qword ptr [rdi + 0x40]",
                "   75.00       mov    rdi, qword ptr [rdi + 0x48]",
                "   25.00       test   rdi, rdi",
                "             ↑ jne    2",
                "             ← ret",
            ],
        )

    def test_bytes_and_colour(self):
        text = self.output("annotate", "walk", "--asm-raw", "--stdio-color", "always")
        self.assertRegex(text, r"\x1b\[31m +75.00 .* 48 8b 7f 48 +movq")

    def test_functions_come_heaviest_first_and_filters_choose(self):
        def shown(*options):
            return re.findall(r"<(\w+)>:", self.output("annotate", *options))

        self.assertEqual(shown(), ["choose", "walk"])
        self.assertEqual(shown("--percent-limit", "50"), ["choose"])
        self.assertEqual(shown("--symbols", "walk"), ["walk"])
        for option in ("--dsos", "--comms"):
            result = self.perfscope("annotate", option, "other")
            self.assertEqual(result.stdout, "")
            self.assertIn(f"nothing matches {option}", result.stderr)

    def test_mistakes_are_explained(self):
        self.assert_fails(["annotate", "wlak"], "no samples fell in 'wlak'; did you mean 'walk'?")
        self.assert_fails(["annotate", "-s", "walk", "main"], "one symbol too many", status=2)
        self.assert_fails(["annotate", "--prefix-strip", "1"], "needs --prefix", status=2)


class Events(CommandTest):
    def record(self, grouped):
        events = [Event(name) for name in ("cycles", "page-faults", "instructions")]
        program = shapes(self, *events)
        if grouped:
            program.recording.groups.append(("{anon_group}", events[0], 3))
        program.sample("next", count=3, event=events[0])
        program.sample("test", event=events[0])
        program.sample("test", event=events[1])
        return program.save().labels

    def test_a_group_has_a_column_for_each_event(self):
        at = self.record(grouped=True)
        text = self.output("annotate")
        self.assertIn("anon group { cycles, page-faults, instructions }", text)
        self.assertEqual(shares(text)[at["test"]], ["25.00", "100.00", "0.00"])
        text = self.output("annotate", "--skip-empty")
        self.assertEqual(shares(text)[at["next"]], ["75.00", "0.00"])

    def test_other_events_have_a_listing_each(self):
        at = self.record(grouped=False)
        titles = re.findall(r"for (\S+) \((\d) samples", self.output("annotate"))
        self.assertEqual(titles, [("cycles", "4"), ("page-faults", "1")])
        self.assertEqual(len(shares(self.output("annotate", "--group"))[at["test"]]), 3)


class Skid(CommandTest):
    def marks(self, *places, event=None, count=10):
        program = shapes(self, event or Event("cpu-clock"))
        for place in places:
            program.sample(place, count=count)
        program.save()
        return remarks(self.output("annotate"), program)

    def test_the_instruction_before_is_marked(self):
        self.assertEqual(self.marks("next"), {"load": "probably caused 100.00% (estimate)"})

    def test_a_loops_head_points_to_its_jump_or_the_fused_comparison(self):
        self.assertEqual(list(self.marks("load")), ["back"])
        self.assertEqual(list(self.marks("step")), ["compare"])

    def test_doubtful_cases_get_no_mark(self):
        self.assertEqual(self.marks("join", "after_call", "store", "walk"), {})
        self.assertEqual(self.marks("next", count=4), {})

    def test_only_exact_events_get_no_mark(self):
        exact = Event("cycles", flags="precise_2"), Event("page-faults")
        skidding = Event("cycles"), Event("cpu-clock", flags="precise_2")
        marks = [list(self.marks("next", event=event)) for event in (*exact, *skidding)]
        self.assertEqual(marks, [[], [], ["load"], ["load"]])

    def test_a_jump_back_from_a_rare_case_is_no_loop(self):
        program = shapes(self)
        program.sample("body")
        program.save()
        (function,) = self.json("annotate")["functions"]
        depths = [instruction["loop_depth"] for instruction in function["instructions"]]
        self.assertEqual(depths, [1, 1, 1, 1, 1, 0, 0, 0])


class BranchRecords(CommandTest):
    def record(self, history, kind="any"):
        """`history` has (from, to, cycles, mispredicted), oldest first."""
        program = shapes(self, Event("cycles", "branch_stack", branch_type=kind))
        stack = [
            Branch(program[source], program[target], mispredicted=missed, cycles=cycles)
            for source, target, cycles, missed in reversed(history)
        ]
        program.sample("body", branch_stack=stack)
        program.save()
        self.result = self.perfscope("annotate")
        return remarks(self.result.stdout, program), program.labels

    USUAL = ("again", "head", 4, False)
    RARE = [("skip", "rare", 20, True), ("rejoin", "join", 1, False), ("again", "head", 2, False)]

    def test_taken_mispredicted_and_cycles(self):
        found, at = self.record([self.USUAL] * 3 + [("again", "head", 7, False)] + self.RARE)
        self.assertEqual(
            found,
            {
                "skip": f"taken 25.0% of 4, mispredicted 100.0%; 20.0 cycles from {at['head']:x}",
                "again": "taken 100.0% of 4, mispredicted 0.0%; "
                f"5.0 cycles from {at['head']:x}; 2.0 cycles from {at['join']:x}",
                "rejoin": f"taken 1 time, mispredicted 0.0%; 1.0 cycles from {at['rare']:x}",
            },
        )
        self.assertEqual(self.result.stderr, "")
        (function,) = self.json("annotate")["functions"]
        blocks = [{"start": hex(at["head"]), "runs": 1, "cycles": 20}]
        self.assertEqual(
            function["instructions"][1]["branch"],
            dict(taken=1, reached=4, taken_when_reached=1, mispredicted=1, blocks=blocks),
        )

    def test_some_kinds_of_branches_give_only_counts(self):
        found, _ = self.record([self.USUAL] * 3, kind="cond")
        self.assertEqual(found, {"again": "taken 3 times, mispredicted 0.0%"})

    def test_a_run_past_a_return_is_counted_as_left_out(self):
        found, _ = self.record([self.USUAL, self.RARE[1]])
        self.assertEqual(sorted(found), ["again", "rejoin"])
        self.assertIn("1 runs between two branches are left out", self.result.stderr)


class AgainstPerf(CommandTest):
    def test_shares_by_instruction_are_perfs(self):
        program = shop(self, compile_program("annotated.c"))
        for number, address in enumerate(program.instructions("total")):
            program.recording.sample(PID, program[address], period=100 + number**3)
        program.save()
        ours = shares(self.output("annotate", "--stdio", "total"))
        self.assertEqual(ours, shares(self.perf("annotate", "--stdio", "total")))
        self.assertGreater(len(ours), 20)
