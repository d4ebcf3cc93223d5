"""Programs that we did not write read the exports, and find the right totals."""

import base64
import re
import unittest
from pathlib import Path
from xml.etree import ElementTree

import scenes
from chromium import Chromium
from generator import Event, Recording
from harness import ROOT, CommandTest, require

FLAMEGRAPH = Path("/usr/share/perl5/Devel/NYTProf/flamegraph.pl")
NODE_MODULES = ROOT / "build" / "node_modules"
SVG = "{http://www.w3.org/2000/svg}"


def installed(path, how):
    if not path.exists():
        raise unittest.SkipTest(f"{path.name} is not installed: {how}")
    return path


def npm_package(name):
    return installed(NODE_MODULES / name, f"npm install --prefix build {name}")


class ConsumerTest(CommandTest):
    def export(self, name, *options):
        kernel = ["--kallsyms", "kallsyms"] if (self.tmp / "kallsyms").exists() else []
        self.perfscope("export", "-o", name, *kernel, *options)
        return self.tmp / name


class Pprof(ConsumerTest):
    def pprof(self, *arguments):
        require("go")
        return self.execute("go", "tool", "pprof", "-symbolize=none", *arguments).stdout

    def top(self, *arguments):
        """Each function's (flat, cumulative) value."""
        rows = self.pprof("-top", *arguments).split("cum%\n")[1].splitlines()
        return {name: (flat, cum) for flat, _, _, cum, _, name in (r.split(None, 5) for r in rows)}

    def test_each_event_has_a_value(self):
        scenes.server(self)
        self.export("a.pb.gz")
        top = self.top("a.pb.gz")
        self.assertEqual(
            [top[name] for name in ("main", "serve", "parse", "copy")],
            [("0", "100"), ("5", "60"), ("50", "50"), ("15", "15")],
        )
        self.assertEqual(self.top("-sample_index=cache-misses", "a.pb.gz")["send"], ("7", "7"))
        self.assertEqual(self.top("-sample_index=samples", "a.pb.gz")["main"], ("0", "11"))

    def test_the_events_of_a_stack_share_a_sample(self):
        events = [Event(f"event-{n}", "callchain", config=n) for n in range(4)]
        recording = Recording(*events)
        recording.process(10, "app")
        for number, address, period in (3, 0x1000, 7), (1, 0x2000, 2), (0, 0x1000, 5):
            recording.sample(10, [address], event=events[number], period=period)
        recording.sample(10, [0x1000], event=events[2], period=300, tid=11)
        recording.write(self.tmp / "perf.data")
        raw = self.pprof("-raw", self.export("a.pb.gz"))
        values = [row.split() for row in re.findall(r"^((?: +\d+){5}):", raw, re.M)]
        self.assertEqual(sorted(map(" ".join, values)), ["1 0 0 300 0", "1 0 2 0 0", "2 5 0 0 7"])

    def test_the_duration_reaches_the_last_of_many_equal_samples(self):
        recording = Recording(Event("cycles", "callchain"))
        recording.process(10, "app", time=1)
        for tick in range(2501):
            recording.sample(10, [0x1000], time=10**9 + tick * 10**6)
        recording.write(self.tmp / "perf.data")
        self.assertIn("Duration: 2.5s", self.pprof("-raw", self.export("a.pb.gz")))

    def test_two_files_merge(self):
        scenes.server(self)
        self.export("all.pb.gz")
        self.export("worker.pb.gz", "--comms", "worker")
        top = self.top("all.pb.gz", "worker.pb.gz")
        self.assertEqual((top["main"], top["checksum"]), (("0", "140"), ("60", "60")))

    def test_labels_select_threads(self):
        scenes.server(self)
        self.export("a.pb.gz")
        self.assertEqual(self.top("-tagfocus=thread=worker", "a.pb.gz")["main"], ("0", "40"))
        self.assertEqual(self.top("-tagfocus=tid=10", "a.pb.gz")["main"], ("0", "60"))

    def test_mappings_have_addresses_and_build_ids(self):
        app, lib = scenes.server(self)
        raw = self.pprof("-raw", self.export("a.pb.gz"))
        for binary in app, lib:
            place = f"{binary.start:#x}/{binary.start + binary.size:#x}/{binary.pgoff:#x}"
            self.assertIn(f"{place} {binary.path} {binary.build_id.hex()}", raw)
        self.assertRegex(raw, rf"{lib['checksum']:#x} M=\d+ checksum")
        self.assertRegex(raw, rf"{app['main'] - 1:#x} M=\d+ main")

    def test_inlined_functions_and_lines(self):
        hot, call = scenes.hot_line(self)
        raw = self.pprof("-raw", self.export("a.pb.gz"))
        self.assertRegex(raw, rf"mix \S*hot-line.c:{hot}\b.*\n +outer \S*hot-line.c:{call}\b")

    def test_wall_time_has_a_unit_and_states(self):
        scenes.convoy(self, clock=True)
        self.export("a.pb.gz", "--wall", "--tid", "20")
        self.assertEqual(self.top("a.pb.gz")["main"], ("0", "100ms"))
        self.assertEqual(self.top("-tagfocus=state=runnable", "a.pb.gz")["main"], ("0", "5ms"))

    def test_hostile_names_stay_text(self):
        scenes.named(self, scenes.HOSTILE_COMM, scenes.HOSTILE)
        raw = self.pprof("-raw", self.export("a.pb.gz"))
        self.assertIn(f"thread:[{scenes.HOSTILE_COMM_SHOWN}]", raw)
        self.assertIn(f" {scenes.HOSTILE_SHOWN} ", raw)


class FlamegraphPl(ConsumerTest):
    def test_it_draws_the_folded_stacks(self):
        script = installed(FLAMEGRAPH, "it is in libdevel-nytprof-perl")
        scenes.server(self)
        result = self.execute("perl", script, self.export("a.folded"))
        self.assertEqual(result.stderr, "")
        for title in "all (100 samples, 100%)", "serve (60 samples, 60.00%)":
            self.assertIn(title, result.stdout)


class PageTest(ConsumerTest):
    @classmethod
    def setUpClass(cls):
        cls.page = Chromium(cls.shared_workspace().tmp)
        cls.addClassCleanup(cls.page.close)

    def tearDown(self):
        self.assertEqual(self.page.errors, [])


class Speedscope(PageTest):
    def test_it_shows_the_busiest_threads_functions(self):
        viewer = npm_package("speedscope") / "dist" / "release" / "index.html"
        scenes.server(self)
        # As speedscope's own command does for a local file.
        encoded = base64.b64encode(self.export("a.speedscope.json").read_bytes()).decode()
        loader = self.tmp / "loader.js"
        loader.write_text(f'speedscope.loadFileFromBase64("a.speedscope.json", "{encoded}")')
        self.page.open(f"{viewer.as_uri()}#localProfilePath={loader}&view=sandwich")
        table = self.page.wait_for("document.querySelector('tbody tr') && document.body.innerText")
        words = " ".join(table.split())
        self.assertIn("server (10/10)", words)
        self.assertRegex(words, r"60 \(100%\) 5 \(8.3%\) serve")
        self.assertRegex(words, r"40 \(67%\) 40 \(67%\) parse")


def box(name):
    return f"[...document.querySelectorAll('#boxes g')].find(g => g.dataset.name == '{name}')"


class FlameGraph(PageTest):
    def show(self, *options):
        self.page.open(self.export("a.svg", *options).as_uri())

    def widths(self):
        """The share of the graph's width that each visible box has, from left to right by level."""
        return self.page.evaluate(
            """
            [...document.querySelectorAll('#boxes g')]
              .map(g => [g.dataset.name, g.querySelector('rect').getBoundingClientRect().width])
              .filter(([, width]) => width)
              .map(([name, width], _, all) => `${name} ${Math.round(100 * width / all[0][1])}`)
              .join(', ')
            """
        )

    def text(self, name):
        return self.page.evaluate(f"document.getElementById('{name}').textContent")

    def matches(self):
        return self.page.evaluate(
            "[...document.querySelectorAll('.match')].map(g => g.dataset.name)"
        )

    def test_a_click_zooms_and_the_button_resets(self):
        scenes.server(self)
        self.show()
        whole = self.widths()
        self.assertIn("all 100, server 60, worker 40, main 60, main 40, serve 60, work 40", whole)
        self.page.click(box("work"))
        self.assertEqual(
            self.widths(), "all 100, worker 100, main 100, work 100, checksum 75, parse 25"
        )
        self.page.click("document.getElementById('reset')")
        self.assertEqual(self.widths(), whole)

    def test_search_marks_matches_and_counts_nested_ones_once(self):
        scenes.server(self)
        self.show()
        self.page.press("/", *"parse")
        self.assertEqual((self.matches(), self.text("matched")), (["parse"] * 2, "Matched: 50.00%"))
        self.page.press("Escape", *"serve")
        self.assertEqual(self.matches(), ["server", "serve"])
        self.assertEqual(self.text("matched"), "Matched: 60.00%")

    def test_a_tall_graph_opens_on_its_root_with_controls_and_details_in_sight(self):
        app = self.binary("app", "recurse")
        recording = Recording(Event("cycles", "callchain"))
        recording.process(10, "app", app)
        recording.sample(10, [app["recurse"]] * 100, period=1)
        self.save(recording)
        self.show()
        self.assertEqual(self.page.evaluate("scrollY"), 0)
        self.page.hover(box("all"))
        self.assertEqual(self.text("details"), "all (1 cycles, 100.00%)")
        for element in box("all"), *(
            f"document.getElementById('{name}')" for name in ("search", "details")
        ):
            place = f"{element}.getBoundingClientRect()"
            self.page.wait_for(f"{place}.top >= 0 && {place}.bottom <= innerHeight")

    def test_a_graph_of_several_megabytes_fills_the_window(self):
        names = [f"function_{number}" for number in range(50)]
        app = self.binary("app", " ".join(names))
        recording = Recording(Event("cycles", "callchain"))
        recording.process(10, "app", app)
        for outer in names:
            for inner in names:
                recording.sample(10, app.stack(f"{inner} " * 4 + outer), period=1)
        self.save(recording)
        self.show()
        self.assertGreater((self.tmp / "a.svg").stat().st_size, 2_000_000)
        place = f"{box('all')}.getBoundingClientRect()"
        self.assertGreater(self.page.evaluate(f"{place}.width / innerWidth"), 0.95)
        self.assertEqual(self.page.evaluate("graph.getBoundingClientRect().height"), 7 * 18)

    def test_a_name_that_does_not_fit_loses_its_qualifiers(self):
        scope = "std::map<a::b, c::d>::" * 6
        scenes.named(self, "app", scope + "operator<<", scope + "find<e::f>")
        self.show()
        labels = "[...document.querySelectorAll('#boxes text')].slice(3).map(t => t.textContent)"
        self.assertEqual(self.page.evaluate(labels), ["find<e::f>", "operator<<"])
        self.page.click(box(scope + "operator<<"))
        self.assertEqual(self.page.evaluate(labels)[1], scope + "operator<<")

    def test_pointing_at_a_box_describes_it(self):
        scenes.server(self)
        self.show()
        self.page.hover(box("checksum"))
        self.assertEqual(self.text("details"), "checksum (30 cycles, 30.00%) in libsum.so")

    def test_kinds_of_code_differ_in_colour(self):
        def colour(name):
            return self.page.evaluate(
                f"getComputedStyle({box(name)}).getPropertyValue('--hue').trim()"
            )

        scenes.server(self)
        self.show()
        hues = {colour("main"), colour("copy")}
        scenes.hot_line(self)
        self.show()
        hues.add(colour("mix"))
        recording = Recording(Event("cycles", "callchain"))
        recording.mmap(10, 0x1000, 0x1000, "//anon")
        recording.sample(10, 0x1010, period=1)
        self.save(recording)
        self.show()
        hues.add(colour("[[JIT] tid 10]"))
        self.assertEqual(len(hues - {""}), 4, hues)

    def test_hostile_names_stay_text(self):
        scenes.named(self, scenes.HOSTILE_COMM, scenes.HOSTILE)
        self.show()
        self.page.click("document.querySelector('#boxes g:last-child')")
        labels = "[...document.querySelectorAll('#boxes text')].map(text => text.textContent)"
        self.assertEqual(
            self.page.evaluate(labels),
            ["all", scenes.HOSTILE_COMM_SHOWN, "main", scenes.HOSTILE_SHOWN],
        )
        self.assertEqual(self.page.evaluate("document.querySelectorAll('b, script').length"), 1)


class StaticPicture(ConsumerTest):
    def test_it_is_complete_without_its_script(self):
        scenes.server(self)
        picture = ElementTree.parse(self.export("a.svg", "--percent-limit", "12"))
        boxes = {g.get("data-name"): g for g in picture.iterfind(f".//{SVG}g[@data-name]")}
        place = boxes["checksum"].find(f"{SVG}rect").attrib
        self.assertEqual((place["x"], place["width"]), ("60.0000%", "30.0000%"))
        self.assertEqual(boxes["checksum"].findtext(f"{SVG}text"), "checksum")
        self.assertIn("boxes under 12% not drawn: 1", "".join(picture.getroot().itertext()))
        self.assertEqual(re.findall(r"\b(?:href|src|url)\b", (self.tmp / "a.svg").read_text()), [])
