"""perf's rarer options of the reading commands, and the table of those that are lacking."""

import re
import shutil
import stat
from pathlib import Path

import perf_options
from generator import Event, Recording
from generator.constants import Feature, Record
from harness import PERFSCOPE, ROOT, CommandTest, require, rows
from schedules import SchedTest


class Lacking(CommandTest):
    def table(self):
        """{command: options}, from the manual."""
        page = (ROOT / "Documentation" / "differences.md").read_text()
        section = page.partition("## Unsupported options")[2].partition("\n## ")[0]
        found = re.findall(r"^\| `([\w -]+)` \| ([^|]*)\|", section, re.M)
        return {command: re.findall(r"`(-[\w-]+)`", cell) for command, cell in found}

    def test_all_that_the_manual_lists_is_refused_by_name(self):
        self.assertIn("--dlfilter", self.table()["script"])
        for command, options in self.table().items():
            taken = [o for o in options if not perf_options.is_refused(PERFSCOPE, command, o)]
            self.assertEqual(taken, [], command)

    def test_the_installed_perf_has_no_option_that_is_unknown_or_unlisted(self):
        require("perf")
        for command in perf_options.FIRST + perf_options.LATER:
            verdicts = perf_options.survey(shutil.which("perf"), PERFSCOPE, command)
            listed = self.table().get(command, [])
            strays = [
                option
                for option, verdict in verdicts.items()
                if verdict == "unknown" or (verdict == "unsupported" and option not in listed)
            ]
            self.assertEqual(strays, [], command)

    def test_the_count_tells_its_verdicts_apart(self):
        rows = [
            "-i, --input <file>",
            "    --addr2line <path>",
            "-Z, --ns",
            "    --xed",
            "    --zzz",
        ]
        (self.tmp / "perf").write_text("#!/bin/sh\n" + "".join(f"echo '    {r}'\n" for r in rows))
        (self.tmp / "perf").chmod(0o755)
        verdicts = perf_options.survey(self.tmp / "perf", PERFSCOPE, "script")
        self.assertEqual(tuple(verdicts.values()), perf_options.VERDICTS)


class Functions(CommandTest):
    def setUp(self):
        names = "_Z4leafl _Z4leafd _ZNK1n1S3getEic _Z2tmIlET_S0_"
        self.app = self.binary("app", names)
        recording = Recording()
        recording.process(10, "app", self.app)
        for period, name in enumerate(names.split(), 1):
            recording.sample(10, self.app[name], period=period)
        self.save(recording)

    def periods(self, *arguments):
        return [int(word) for word in self.output("script", "-F", "period", *arguments).split()]

    def test_a_signature_finds_its_overload(self):
        for names, periods in {
            "leaf": [1, 2],
            "leaf(long)": [1],
            "n::S::get(int, char) const,leaf(double)": [2, 3],
            "long tm<long>(long)": [4],
            "leaf(int)": [],
        }.items():
            self.assertEqual(self.periods("-S", names), periods, names)
        self.assertEqual(rows(self.output("report", "-S", "leaf(double)"))[0][0], "20.00%")

    def test_an_address_and_its_range(self):
        address = self.app["_Z4leafd"]
        self.assertEqual(self.periods("-S", hex(address)), [2])
        self.assertEqual(self.periods("-S", hex(address - 3), "--addr-range", "3"), [])
        self.assertEqual(self.periods("-S", hex(address - 3), "--addr-range", "4"), [2])

    def test_other_spellings_and_hints_change_nothing(self):
        for ours, perfs in (
            ("--hierarchy", "-H"),
            ("--show-cpu-utilization", "--showcpuutilization"),
            ("--unwinder=libunwind", "--unwind-style=libunwind,libdw"),
            ("--stdio", "--addr2line=/absent --objdump=/absent --addr2line-style=llvm"),
        ):
            self.assertEqual(self.output("report", *perfs.split()), self.output("report", ours))
        self.assert_fails(["report", "--unwind-style=magic"], "libdw|libunwind", status=2)
        self.assert_fails(["report", "--symfs=x,flat"], "layout is unsupported", status=2)


class Events(CommandTest):
    def setUp(self):
        recording = self.recording = Recording(*map(Event, ("cycles", "../up/", "cycles")))
        for time, index in ((3, 0), (1, 0), (2, 1), (4, 2)):
            recording.sample(10, 0x1000, time=time, period=time, event=recording.events[index])
        self.save(recording).chmod(0o600)

    def test_a_file_for_each_event(self):
        result = self.perfscope("script", "--per-event-dump", "-F", "period")
        dumps = {path.name: path for path in self.tmp.glob("*.dump")}
        self.assertEqual(
            {name: path.read_text().split() for name, path in dumps.items()},
            {
                "perf.data.cycles.dump": ["1", "3"],
                "perf.data..._up_.dump": ["2"],
                "perf.data.cycles.2.dump": ["4"],
            },
        )
        self.assertEqual({stat.S_IMODE(path.stat().st_mode) for path in dumps.values()}, {0o600})
        self.assertEqual(result.stdout, "")
        self.assertIn("MB perf.data.cycles.dump (2 samples) ]", result.stderr)

    def test_the_files_order(self):
        def periods(*arguments):
            return "".join(re.findall(r"SAMPLE.* period: (\d)", self.output(*arguments)))

        self.assertEqual(periods("report", "-D"), "1234")
        self.assertEqual(periods("report", "-D", "--disable-order"), "3124")
        self.assertEqual(periods("script", "--dump-unsorted-raw-trace"), "3124")

    def test_debug_mode_counts_what_comes_too_late(self):
        self.assertEqual(self.output("script", "--debug-mode"), "Misordered timestamps: 0\n")
        self.recording.round()
        self.recording.round()
        self.recording.sample(10, 0x1000, time=2)
        self.save(self.recording)
        self.assertEqual(self.output("script", "--debug-mode"), "Misordered timestamps: 1\n")


class Report(CommandTest):
    def test_samples_between_two_events(self):
        recording = Recording(*map(Event, ("work", "on", "off")))
        for time, index in enumerate((0, 1, 0, 0, 2, 0), 1):
            recording.sample(10, 0x1000, time=time, period=time, event=recording.events[index])
        self.save(recording)

        def periods(*more):
            report = ["report", "-F", "period,comm", "--switch-on=on", "--switch-off=off"]
            return [int(row[0]) for row in rows(self.output(*report, *more))]

        self.assertEqual(periods(), [3 + 4])
        self.assertEqual(periods("--show-on-off-events"), [3 + 4, 2, 5])
        self.assert_fails(["report", "--switch-on=absent"], "no event 'absent'")

    def test_a_socket(self):
        recording = Recording(Event("cycles", "cpu"))
        pack = recording.pack
        siblings = pack.strings(["0-1", "2-3"]) + pack.strings(["0", "1", "2", "3"])
        recording.features[Feature.CPU_TOPOLOGY] = siblings + pack("8I", 0, 0, 1, 0, 0, 1, 1, 1)
        for cpu in range(4):
            recording.sample(10, 0x1000, cpu=cpu, period=cpu + 1)
        self.save(recording)
        report = ["report", "-s", "cpu", "--socket-filter"]
        self.assertEqual([row[1] for row in rows(self.output(*report, "1"))], ["003", "002"])
        self.assertEqual(rows(self.output(*report, "0", "-C", "1-2")), [["100.00%", "001"]])
        self.assert_fails([*report, "2"], "no CPU in socket 2")

    def test_raw_thread_counts(self):
        r = Recording(Event("cycles", read_format="id"))
        r.sample(10, 0x1000)
        r.kernel_record(Record.READ, r.pack("iiQQ", 10, 11, 42, r.events[0].ids[0]), pid=10)
        self.save(r)
        self.assertEqual(
            rows(self.output("report", "-T", "--pretty=raw"))[-1], "10 11 cycles 0 42".split()
        )


class Sched(SchedTest):
    def setUp(self):
        """Task 10 waits 50, 150, 160 and 5000 us, while 20 and 21 run."""
        s = self.schedule({10: "ticker", 20: "hog", 21: "hogger"}, cpus=1)
        s.start(0, 10)
        s.leave(1, 10, "R", 20)
        s.leave(1.05, 20, "S", 10)
        s.leave(2, 10, "R", 21)
        s.leave(2.15, 21, "S", 10)
        s.leave(3, 10, "R", 20)
        s.leave(3.16, 20, "S", 10)
        s.leave(4, 10, "R", 20)
        s.leave(9, 20, "S", 10)

    def test_histogram_modes(self):
        self.assertEqual(self.text("latency", "-H"), self.text("latency", "--hist-mode", "log"))
        table = rows(self.text("latency", "--hist-mode", "linear", "--comms", "ticker"))
        used = [row[0:5:2] for row in table if row[1:2] == ["-"] and row[4] != "0"]
        self.assertEqual(used, [["0", "100", "1"], ["100", "200", "2"], ["2100", "inf", "1"]])
        buckets = self.data("latency", "--hist-mode", "linear", "--comms", "ticker")["histogram"]
        self.assertEqual(buckets[1], {"from_ns": 100_000, "count": 2})

    def test_the_map_of_named_tasks(self):
        exact = rows(self.text("map", "--task-name", "hogger"))
        self.assertEqual(
            [row[:1] + row[3:] for row in exact], ["*A0 A0 => hogger:21".split(), ["*-"]]
        )
        fuzzy = rows(self.text("map", "--task-name", "og", "--fuzzy-name"))
        self.assertEqual([row[0] for row in fuzzy], "*A0 *- *B0 *- *A0 *- *A0 *-".split())

    def test_dump(self):
        dump = self.text("timehist", "-D")
        self.assertEqual(dump.count("PERF_RECORD_SAMPLE"), 9)
        self.assertIn(dump, self.output("report", "-D"))


class Lists(CommandTest):
    def test_types_and_configs_have_names(self):
        events = {
            "cycles": (0, 0, "0 (PERF_TYPE_HARDWARE)", "0 (PERF_COUNT_HW_CPU_CYCLES)"),
            "faults": (1, 2, "1 (PERF_TYPE_SOFTWARE)", "0x2 (PERF_COUNT_SW_PAGE_FAULTS)"),
            "future": (1, 99, "1 (PERF_TYPE_SOFTWARE)", "0x63"),
            "misses": (
                3,
                0x10102,
                "3 (PERF_TYPE_HW_CACHE)",
                "0x10102 (PERF_COUNT_HW_CACHE_RESULT_MISS | PERF_COUNT_HW_CACHE_OP_WRITE"
                " | PERF_COUNT_HW_CACHE_LL)",
            ),
        }
        self.save(Recording(*(Event(n, type=e[0], config=e[1]) for n, e in events.items())))
        shown = re.findall(r": type: (.*), size: \d+, config: (.*?),", self.output("evlist", "-v"))
        self.assertEqual(shown, [event[2:] for event in events.values()])

    def test_descriptions_units_and_an_output_file(self):
        if "major-faults" not in self.output("list", "sw"):
            self.skipTest("software events may not be opened here")
        described = self.output("list", "-v", "major-faults").splitlines()[1:]
        self.assertEqual(
            described, ["       [Page faults that waited for I/O]", "       [Unit: software]"]
        )
        self.assertEqual(self.output("list", "-d", "major-faults").splitlines()[1:], described[:1])
        self.assertEqual(self.output("list", "--unit", "software", "-o", "events"), "")
        self.assertEqual((self.tmp / "events").read_text(), self.output("list", "sw"))

    def test_the_running_kernels_maps(self):
        with open("/proc/kallsyms") as symbols:
            start = next(
                line.split()[0] for line in symbols if line.endswith((" _text\n", " _stext\n"))
            )
        if not int(start, 16):
            return self.assert_fails(["buildid-list", "-m"], "addresses are hidden")
        kernel, *modules = self.json("buildid-list", "-m")["binaries"]
        self.assertEqual(
            (kernel["path"], int(kernel["start"], 16)), ("[kernel.kallsyms]", int(start, 16))
        )
        self.assertEqual(kernel["build_id"], self.output("buildid-list", "-k").strip())
        listing = Path("/proc/modules")
        self.assertEqual(len(modules), listing.read_text().count("\n") if listing.exists() else 0)
