"""diff, and export --base and --inverted, on generated recordings."""

from xml.etree import ElementTree

from generator import Event, Recording
from harness import rows
from terminal import TerminalTest

MS = 1_000_000
SVG = "{http://www.w3.org/2000/svg}"


class Pair(TerminalTest):
    def make(self, name, weights, program="app", event="cpu-clock"):
        """`weights` has the milliseconds of each stack, innermost first. Each build is its own."""
        (self.tmp / f"{name}.build").mkdir(exist_ok=True)
        functions = dict.fromkeys(" ".join(weights).split())
        app = self.binary(f"{name}.build/{program}", " ".join(functions))
        recording = Recording(Event(event, "callchain"))
        recording.process(10, program, app)
        for stack, weight in weights.items():
            recording.sample(10, app.stack(stack), period=weight * MS)
        self.save(recording, name)

    def setUp(self):
        self.make("perf.data.old", {"parse main": 60, "check main": 30, "old main": 10})
        self.make("perf.data", {"new main": 5, "check main": 25, "parse main": 20})


class Diff(Pair):
    def table(self, *arguments):
        return [" ".join(row) for row in rows(self.output("diff", "-s", "symbol", *arguments))]

    def test_shares_by_default_with_a_warning(self):
        self.assertEqual(
            self.table("-c", "delta"),
            ["30.00% +20.00% [.] check", "+10.00% [.] new", "60.00% -20.00% [.] parse"]
            + ["10.00% [.] old"],
        )
        warnings = self.perfscope("diff").stderr
        self.assertIn("'perfscope compare'", warnings)
        self.assertIn("changed by -50%, so shares mislead", warnings)

    def test_absolute(self):
        self.assertEqual(
            self.table("--absolute"),
            ["60.000ms -40.000ms [.] parse", "10.000ms -10.000ms [.] old"]
            + ["30.000ms -5.000ms [.] check", "+5.000ms [.] new"],
        )

    def test_filters_leave_the_shares(self):
        both = ["60.00% -20.00% [.] parse", "30.00% +20.00% [.] check"]
        self.assertEqual(self.table("-b", "-o", "0"), both)
        self.assertEqual(self.table("-S", "parse,check", "-o", "0"), both)

    def test_text_is_perfs(self):
        self.make("a", {"parse": 60, "check": 30, "old": 10})
        self.make("b", {"new": 7, "check": 29, "parse": 20})
        for options in ["", "-c ratio -p", "-c wdiff:2,1 -F", "-t ,", "-o 0", "-s comm,sym -o 2 a"]:
            with self.subTest(options):
                words = ["diff", *options.split(), "a", "b"]
                self.assertEqual(self.output(*words), self.perf(*words))

    def test_suffixes_match_only_what_has_no_equal(self):
        self.make("a", {"f.isra.0": 1, "g": 2, "g.part.0": 3})
        self.make("b", {"f.constprop.0.isra.0": 4, "g.cold": 9, "g": 5})
        entries = self.json("diff", "--absolute", "a", "b")["events"][0]["entries"]
        self.assertEqual(
            {entry["keys"]["symbol"]: entry["files"][1]["value"] / MS for entry in entries},
            {"f.isra.0": 3, "g": 3, "g.part.0": 6},
        )

    def test_refusals(self):
        self.make("other", {"f": 1}, event="cycles")
        self.assert_fails(["diff", "-q", "other"], "no event in common")
        self.assert_fails(["diff", "-c", "wdiff:1"], "wdiff:1,2", status=2)
        self.assert_fails(["diff", "-o", "2"], "no file 2", status=2)

    def test_browser(self):
        self.start("diff")
        self.expect(r"perf.data.old 100.000ms -> perf.data 50.000ms", r"\+20.00% +app +\[.\] check")
        self.press("a")
        self.expect_selected(r" *60.000ms +-40.000ms")
        self.press("c", "c")
        self.expect("Ratio", "0.833333")
        self.press("q")
        self.expect_end()


class Export(Pair):
    def boxes(self, *arguments):
        picture = ElementTree.fromstring(self.output("export", "--format", "svg", *arguments))
        return [box for box in picture.iter(SVG + "g") if box.get("data-name")]

    def test_folded_has_both_weights(self):
        self.make("a", {"f.isra.0 main": 3, "old main": 1}, program="app-1")
        self.make("b", {"f main": 2, "new main": 4}, program="app-2")
        self.assertEqual(
            self.output("export", "--format", "folded", "--samples", "--base", "a", "-i", "b"),
            "app-2;main;f 1 1\napp-2;main;new 0 1\napp-2;main;old 1 0\n",
        )

    def test_svg_shows_what_disappeared(self):
        boxes = {box.get("data-name"): box for box in self.boxes("--base", "perf.data.old")}
        looks = {
            name: (box.get("class"), int(box.get("data-weight"))) for name, box in boxes.items()
        }
        self.assertEqual(looks["old"], ("gone", 10 * MS))
        self.assertEqual(looks["new"], ("new", 5 * MS))
        self.assertEqual(looks["parse"], ("less by4", 60 * MS))
        self.assertEqual(boxes["main"][0].text, "main (100 ms before, 50.0 ms after, -50.0%)")

    def test_inverted_hangs_from_the_sampled_function(self):
        boxes = self.boxes("--inverted", "-S", "parse")
        self.assertEqual(
            [(box.get("data-name"), box[1].get("y")) for box in boxes],
            [("all", "0"), ("parse", "18"), ("main", "36"), ("app", "54")],
        )

    def test_refusals(self):
        self.make("other", {"f": 1}, event="cycles")
        self.assert_fails(["export", "-q", "--base", "other", "-o", "x.svg"], "cannot be compared")
        self.assert_fails(["export", "--base", "other", "-o", "x.pb.gz"], "--base", status=2)
        over_base = [
            "export",
            "-q",
            "--format",
            "svg",
            "--base",
            "perf.data.old",
            "-o",
            "perf.data.old",
        ]
        self.assert_fails(over_base, "the recording itself", status=2)
