"""compare: its verdicts on generated recordings, and how it runs commands."""

import re
import sys

from generator import Event, Recording
from harness import CommandTest, compile_program, require, require_recording

MS = 1_000_000
USUAL = {"parse main": 400, "encode main": 250, "write main": 200, "check load main": 100}


def verdicts(result):
    return {row["name"]: row["verdict"] for row in result["functions"]}


def changed(result):
    return {name: verdict for name, verdict in verdicts(result).items() if verdict != "unchanged"}


class Stored(CommandTest):
    STORED = ["compare", "--before", "before", "--after", "after"]

    def side(self, side, weights, speed=1.0, start=0, step=1):
        """Six runs, with a sample for each millisecond. Their speeds vary by 4%."""
        (self.tmp / side).mkdir()
        app = self.binary(f"app-{side}", " ".join(dict.fromkeys(" ".join(weights).split())))
        for run in range(6):
            recording = Recording(Event("cpu-clock", "callchain"))
            recording.now += (start + step * run) * 1000 * MS
            recording.process(10, "app", app)
            for stack, weight in weights.items():
                for _ in range(round(weight * speed * (0.98 + 0.02 * (run % 3)))):
                    recording.sample(10, app.stack(stack), period=MS)
            self.save(recording, f"{side}/{run}.data")

    def test_a_regression_with_its_callers_on_a_slower_machine(self):
        self.side("before", USUAL)
        self.side("after", USUAL | {"check.isra.0 save main": 100}, speed=1.2, start=100)
        result = self.json(*self.STORED)
        self.assertEqual(changed(result), {"check": "slower"})
        check = result["functions"][0]
        self.assertAlmostEqual(check["change"] / MS, 100, delta=1)
        self.assertEqual([chain["names"] for chain in check["callers"]], [["save", "main"]])
        self.assertAlmostEqual(result["speed_ratio"], 1.2, places=2)
        self.assertEqual(len(changed(self.json(*self.STORED, "--same-speed"))), 4)

        text = self.output(*self.STORED, "--check=10", status=3)
        self.assertRegex(
            text, r"check +100 ms +200 ms +\+100 ms .* slower\n +\+100 ms via save < main"
        )
        self.assertIn("Most functions changed by the same +20.0%", text)
        self.assertIn("Check passed", self.output(*self.STORED, "--check=11"))

    def test_runs_that_took_turns_cannot_blame_the_machine(self):
        self.side("before", USUAL, step=2)
        self.side("after", USUAL, speed=1.5, start=1, step=2)
        result = self.json(*self.STORED, "--check", status=3)
        self.assertEqual(list(changed(result).values()), ["slower"] * 4)
        self.assertTrue(result["complete"])

    def test_no_change_says_what_could_hide(self):
        self.side("before", USUAL)
        self.side("after", USUAL, start=100)
        files = [f"before/{run}.data" for run in range(6)]
        text = self.output("compare", "--before", *files, "--after", "after/*", "--check")
        # Poisson's error for parse is sqrt(2 * 400 / 6), and t for 10 degrees at 0.005 / 4 is 4.44.
        self.assertIn("No change found. A change of up to 51.3 ms (5.4% of the total)", text)

    def test_time_that_moved_to_the_only_caller(self):
        self.side("before", USUAL | {"load main": 10})
        self.side("after", USUAL | {"check load main": 0, "load main": 110}, start=100)
        self.assertEqual(changed(self.json(*self.STORED)), {})
        self.assertIn("check is probably now inlined into load", self.output(*self.STORED))

    def test_a_call_that_was_removed_is_no_inlining(self):
        self.side("before", USUAL | {"load main": 10})
        self.side("after", USUAL | {"check load main": 0, "load main": 10}, start=100)
        self.assertEqual(changed(self.json(*self.STORED)), {"check": "faster"})

    def test_inlining_that_debug_info_shows(self):
        require("objdump")
        for side, flags in {"before": [], "after": ["-DINLINE=always_inline"]}.items():
            (self.tmp / side).mkdir()
            program = compile_program("moved.c", "-no-pie", *flags)
            listing = self.execute("objdump", "-dl", program).stdout
            lines = re.findall(r"moved\.c:(\d+).*\n +([0-9a-f]+):", listing)
            first = {int(line): int(address, 16) for line, address in reversed(lines)}
            for run in range(4):
                recording = Recording(Event("cpu-clock"))
                recording.comm(10, "moved", exec=True)
                recording.mmap(10, 0x400000, 0x10000, program)
                for line in [10] * 200 + [16] * 100:
                    recording.sample(10, first[line], period=MS)
                self.save(recording, f"{side}/{run}.data")
        result = self.json(*self.STORED, "--symfs", "/")
        self.assertEqual(verdicts(result), {"helper": "unchanged", "host": "unchanged"})
        inlined = {"into": "host", "side": "after", "certain": True}
        self.assertEqual([row["inlined"] for row in result["functions"]], [inlined, None])

    def test_names_stay_text_in_markdown(self):
        self.side("before", USUAL)
        self.side("after", USUAL | {"a|<b>`c main": 100}, start=100)
        text = self.output(*self.STORED, "--markdown")
        self.assertIn("| <code>a&#124;&#60;b&#62;&#96;c</code> | 0 | 100 ms | +100 ms |", text)

    def test_refusals(self):
        self.side("before", {"f": 1})
        single = ["compare", "--before", "before", "--after", "before/0.data"]
        self.assert_fails([*single, "-q"], "perfscope diff", status=2)
        self.assert_fails([*single, "./before/0.data"], "twice", status=2)
        self.assert_fails([*single, "-F", "99"], "no options for running", status=2)
        self.assert_fails(["compare", "true"], "two commands", status=2)


class Commands(CommandTest):
    QUICK = ["compare", "-q", "-N", "-e", "cpu-clock:u", "--call-graph", "fp"]

    def setUp(self):
        require_recording()

    def test_order_preparation_and_kept_recordings(self):
        commands = ["printf A >> log", "printf B >> log"]
        self.output(*self.QUICK, "-n", "4", "--prepare", "printf . >> log", "-o", "kept", *commands)
        self.assertEqual((self.tmp / "log").read_text(), ".A.B" + ".A.B.B.A.B.A.A.B")
        result = self.json("compare", "--before", "kept/before", "--after", "kept/after")
        self.assertEqual([result["before"]["runs"], result["after"]["runs"]], [4, 4])
        self.assertGreater(result["totals"]["wall_time"]["before"], 0)
        self.assert_fails([*self.QUICK, "-o", "kept", *commands], "in the way", status=2)

    def test_the_recorders_way_of_unwinding_is_no_news(self):
        said = self.perfscope("compare", "-N", "-n", "2", "true", "true").stderr
        self.assertNotIn("-g: unwinding", said)

    def test_a_failing_command_stops_it_and_leaves_nothing(self):
        (self.tmp / "scratch").mkdir()
        failing = [*self.QUICK, "true", "echo broken >&2; exit 7"]
        self.assert_fails(failing, "status 7: broken", env={"TMPDIR": str(self.tmp / "scratch")})
        self.assertEqual(list((self.tmp / "scratch").iterdir()), [])
        self.assert_fails([*self.QUICK, "--prepare", "false", "true", "true"], "--prepare: 'false'")

    def test_peak_memory_is_each_commands_own(self):
        large = f"{sys.executable} -S -c 'b\"x\" * (128 << 20)'"
        memory = self.json(*self.QUICK, "-n", "2", "--warmup", "0", large, "true")
        memory = memory["totals"]["peak_memory"]
        self.assertGreater(memory["before"], 128 << 20)
        self.assertLess(memory["after"], 64 << 20)

    def test_the_budget_ends_it_after_five_rounds(self):
        result = self.json(*self.QUICK, "--budget", "1ms", "echo hidden", "true")
        self.assertEqual(result["after"]["runs"], 5)
