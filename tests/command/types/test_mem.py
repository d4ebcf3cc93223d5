"""mem record and mem report."""

from generator import Event, data_src
from harness import CommandTest, require_recording, rows
from memory_recordings import CODE, HEAP, PID, MemoryRecording
from typed_programs import LAST_INT_STORE, sampled, typed_program


class Report(CommandTest):
    def setUp(self):
        recording = MemoryRecording()
        for weight, source in [
            (10, data_src("load", "l1 hit")),
            (20, data_src("load", "l2 hit")),
            (70, data_src("load", "l3 hit", "hitm")),
            (300, data_src("load", "", "", number=13)),
            (100, data_src("store", "l1 miss")),
        ]:
            recording.access(0, HEAP + weight, source, weight=weight)
        self.save(recording)

    def test_rows_weigh_their_latency(self):
        text = self.output("mem", "report")
        self.assertIn("# Total weight : 500\n", text)
        self.assertRegex(text, r"# Overhead +Samples +Local Weight +Memory access .* Retire")
        self.assertEqual(rows(text)[0][:4], ["60.00%", "1", "300", "RAM"])

    def test_breakdowns(self):
        self.assertIn(
            "#           --- Mem Op ---  ---------- Cache -----------  --- Memory ---\n"
            "# Overhead     Load  Store       L1     L2     L3  Other      RAM  Other\n"
            "# ........  ..............  ............................  ..............\n"
            "#\n"
            "   100.00%    80.0%  20.0%     2.0%   4.0%  14.0%  80.0%    60.0%  40.0%\n",
            self.output("mem", "report", "-F", "overhead,op,cache,mem"),
        )
        (entry,) = self.json("mem", "report", "-F", "op,snoop,weight1")["events"][0]["entries"]
        self.assertEqual((entry["op"], entry["weight1"]), ({"Load": 400, "Store": 100}, 100))
        self.assertEqual(entry["snoop"], {"HitM": 70, "Other": 430})

    def test_mem_stays_a_key_for_sort_and_for_report(self):
        self.assertEqual(len(rows(self.output("mem", "report", "-s", "mem"))), 5)
        self.assertEqual(len(rows(self.output("report", "--mem-mode", "-F", "overhead,mem"))), 5)

    def test_means(self):
        text = self.output("mem", "report", "-t", "load", "-F", "sample,weight1")
        self.assertEqual(rows(text), [["4", "100.0"]])

    def test_only_stores(self):
        for words in ["report", "-t", "store"], ["-t", "store", "report"]:
            (row,) = rows(self.output("mem", *words))
            self.assertEqual(row[:4], ["20.00%", "1", "L1", "miss"])
        self.assert_fails(["mem", "report", "-t", "fetch"], "neither load nor store", status=2)

    def test_dump(self):
        source = data_src("store", "l1 miss")
        self.assertEqual(
            self.output("mem", "report", "-D", "-x", ",", "-t", "store"),
            "# PID, TID, IP, ADDR, LOCAL WEIGHT, DSRC, SYMBOL\n"
            f"{PID},{PID},{CODE:#x},{HEAP + 100:#x},100,{source:#x},/absent/app:???\n",
        )

    def test_types_of_measured_accesses(self):
        program = typed_program()
        recording = MemoryRecording(program)
        code = program.instruction("through_index", LAST_INT_STORE["x86_64"])
        recording.access(0, HEAP, data_src("store", "l1 hit"), code=code, weight=5)
        self.save(recording)
        text = self.output("mem", "report", "-T")
        self.assertIn("# Sort order   : mem,snoop,tlb,type\n", text)
        self.assertEqual(rows(text)[0][-2:], ["struct", "slot"])


class WithoutMemoryEvents(CommandTest):
    def test_the_report_is_an_estimate_of_types(self):
        program = typed_program()
        load = program.instruction("sum", r"movq\s+(?:88|0x58)\(")
        store = program.instruction("through_typedef", LAST_INT_STORE["x86_64"])
        self.save(sampled(program, {load + 4: 3, store + 7: 1}, Event("cpu-clock")))
        result = self.perfscope("mem", "report")
        self.assertIn("has no memory events", result.stderr)
        self.assertEqual(
            list(map(" ".join, rows(result.stdout))),
            [
                "75.00% 3 struct account +0x58 (next) [.] sum",
                "25.00% 1 struct account +0x50 (limits.high) [.] through_typedef",
            ],
        )
        self.assertEqual(rows(self.output("mem", "report", "-t", "store")), rows(result.stdout)[1:])
        self.assertEqual(rows(self.output("mem", "report", "-F", "op")), [["75.0%", "25.0%"]])
        self.assert_fails(["mem", "report", "-D"], "no memory events")

    def test_callers_get_no_rows_unless_asked(self):
        program = typed_program()
        ip = program.instruction("sum", r"movq\s+(?:88|0x58)\(") + 4
        recording = sampled(program, {}, Event("cpu-clock", "callchain"))
        recording.sample(PID, [ip, program["through_typedef"] + 4])
        self.save(recording)
        for options, functions in ([], {"sum"}), (["--children"], {"sum", "through_typedef"}):
            text = self.output("mem", "report", "-g", "none", *options)
            self.assertEqual({row[-1] for row in rows(text)}, functions)

    def test_the_timer_cannot_tell_loads_from_stores(self):
        require_recording()
        result = self.perfscope("mem", "record", "--software", "-t", "load", "true")
        self.assertIn("cannot be limited to loads or to stores", result.stderr)
        self.assertEqual(self.output("evlist").split()[0], "cpu-clock:u")
