"""The sample fields and JSON keys that only some machines or options produce."""

from generator import Branch, Event, Feature, Read, Recording
from harness import CommandTest, rows

SECOND = 1_000_000_000


class Fields(CommandTest):
    def recording(self, *fields, **options):
        self.app = self.binary("app", "main work")
        recording = Recording(Event("cycles", *fields, **options))
        recording.process(10, "app", self.app)
        return recording

    def test_the_dump_of_a_sample(self):
        fields = "read weight_struct transaction data_page_size code_page_size"
        recording = self.recording(fields, read_format="id running lost")
        recording.sample(
            10,
            self.app["work"],
            read=[Read(recording.events[0], 5, lost=3)],
            running=0x20,
            weight=70,
            instruction_latency=0x11,
            retire_latency=0x12,
            transaction=0x2A,
            data_page_size=2 << 20,
            code_page_size=4 << 10,
        )
        self.save(recording)
        for command in "report", "script":
            self.assertLessEqual(
                {
                    "... weight: 70,0x11,0x12",
                    " .. data page size: 2M",
                    " .. code page size: 4K",
                    "... transaction: 2a",
                    "...... time running 0000000000000020",
                    "..... id 0000000000000064, value 0000000000000005, lost 3",
                    " ... thread: app:10",
                },
                set(self.output(command, "-D").splitlines()),
            )

    def test_a_groups_counters_without_ids_are_told_apart_by_place(self):
        leader, member = (
            Event(name, "read", read_format="group") for name in ("cycles", "branches")
        )
        leader.ids = [1, 2]  # one for each CPU
        recording = Recording(leader, member)
        recording.groups = [("group", leader, 2)]
        for cpu, cycles, branches in (0, 10, 1), (1, 200, 20), (0, 30, 4):
            reads = [Read(leader, cycles), Read(member, branches)]
            recording.sample(10, 0x1000, cpu=cpu, id=1 + cpu, read=reads)
        self.save(recording)
        expected = "10 cycles: 1 branches: 200 cycles: 20 branches: 20 cycles: 3 branches:"
        self.assertEqual(self.output("script", "-F", "period,event").split(), expected.split())

    def test_scripts_json(self):
        recording = self.recording("regs_user branch_stack", regs_user=0b11, flags="use_clockid")
        recording.features[Feature.CLOCK_DATA] = recording.pack("IIQQ", 1, 0, 60 * SECOND, SECOND)
        jump = Branch(self.app["main"], self.app["work"])
        values = dict(regs_user={0: 0xA, 1: 0xB}, branch_stack=[jump])
        recording.sample(10, self.app["work"], time=3 * SECOND, **values)
        self.save(recording)
        (sample,) = self.json("script", "-F", "tod,misc,uregs,brstackoff")["records"]
        self.assertEqual((sample["tod"], sample["misc"]), (62 * SECOND, "U"))
        self.assertEqual(sample["uregs"], {"AX": "0xa", "BX": "0xb"})
        ends = [sample["branches"][0][end]["dso_offset"] for end in ("from", "to")]
        self.assertEqual(ends, ["0x1010", "0x1110"])

    def test_reports_json_splits_a_period_by_mode(self):
        recording, kernel = self.recording(), self.kernel("read")
        recording.load_kernel(kernel)
        recording.sample(10, self.app["work"], period=3)
        recording.sample(10, kernel["read"], period=5)
        self.save(recording)
        (event,) = self.json("report", "--sort", "comm", "--show-cpu-utilization")["events"]
        (entry,) = event["entries"]
        self.assertEqual((entry["user_period"], entry["kernel_period"]), (3, 5))

    def test_reports_json_sums_a_branch_history(self):
        recording = self.recording("callchain branch_stack")
        for cycles, mispredicted in (4, False), (6, False), (20, True):
            jump = Branch(self.app["main"], self.app["work"], mispredicted, cycles=cycles)
            recording.sample(10, self.app["work"], branch_stack=[jump])
        self.save(recording)
        ((entry,),) = [e["entries"] for e in self.json("report", "--branch-history")["events"]]
        (call,) = entry["call_graph"]
        target, source = (frame["branches"] for frame in call["frames"][:2])
        self.assertEqual((target["targets"], target["predicted"]), (3, 2))
        self.assertEqual((source["sources"], source["cycles"]), (3, 30))

    def test_sorting_by_a_symbols_size(self):
        recording = self.recording()
        recording.sample(10, self.app["work"], period=2)
        recording.sample(10, self.app["main"], period=1)
        recording.sample(10, 0x1234, period=1)
        self.save(recording)
        report = rows(self.output("report", "--stdio", "--sort", "symbol_size"))
        self.assertEqual(report, [["75.00%", "256"], ["25.00%", "unknown"]])

    def test_the_header_of_a_compressed_directory(self):
        recording = self.recording()
        pack = recording.pack
        cache = pack("6I", 1, 1, 2, 64, 1024, 16) + b"".join(
            map(pack.string, ["Data", "1M", "0-1"])
        )
        recording.features = {Feature.CLOCKID: pack.u64(4), Feature.CACHE: cache}
        recording.features[Feature.CLN_SIZE] = pack.u32(128)
        self.save(recording, form="directory", zstd=1)
        self.assertLessEqual(
            {
                "# clockid frequency: 250 MHz",
                "# directory data version : 1",
                "# compressed : Zstd, level = 3, ratio = 4",
                "# cacheline size: 128",
            },
            set(self.output("report", "--header-only").splitlines()),
        )
        caches = self.json("report", "--header-only", "-I")["header"]["caches"]
        self.assertEqual(caches, [dict(level=2, type="Data", size="1M", cpus="0-1")])

    def test_thousands_of_distinct_stacks_keep_their_own_counts(self):
        count = 6000
        app = self.binary("app", [f"f{number}" for number in range(200)])
        recording = Recording(Event("cycles", "callchain"))
        recording.process(10, "app", app)
        for number in [*range(count)] * 2:
            stack = app.stack(f"f{number % 200} f{number // 200}")
            recording.sample(10, stack, period=number + 1)
        self.save(recording)
        self.assertEqual(
            dict(rows(self.output("export", "--format", "folded"))),
            {f"app;f{n // 200};f{n % 200}": str(2 * n + 2) for n in range(count)},
        )
