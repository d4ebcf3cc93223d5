"""script's text and JSON, on generated recordings."""

import os

from generator import Branch, Event, Recording
from generator.constants import Feature, Mode, Record
from harness import CommandTest, rows

SECOND = 1_000_000_000


class ScriptTest(CommandTest):
    def setUp(self):
        self.app = self.binary("app", "main work leaf")
        self.linux = self.kernel("read copy", modules={"disk": "submit"})

    def recording(self, *events, **options):
        recording = Recording(*events, **options)
        recording.load_kernel(self.linux)
        recording.process(10, "app", self.app)
        return recording

    def script(self, *arguments):
        """Its lines, with the scratch folder left out of paths."""
        text = self.output("script", "--kallsyms", "kallsyms", *arguments)
        return text.replace(f"{self.tmp}/", "").splitlines()


class Modules(ScriptTest):
    def test_a_path_is_shown_if_the_build_id_table_lists_it_as_the_kernels(self):
        path = "/lib/modules/tape.ko"
        for mode, options, expected in [
            (Mode.KERNEL, [], path),
            (Mode.USER, [], "[tape]"),
            (Mode.USER, ["--show-kernel-path"], path),
        ]:
            recording = self.recording()
            recording.mmap(-1, 0xFFFFFFFFC1000000, 0x1000, path, mode=Mode.KERNEL)
            recording.build_id(path, bytes(range(20)), mode)
            recording.sample(10, 0xFFFFFFFFC1000010)
            self.save(recording)
            self.assertEqual(
                self.script("-F", "ip,dso", *options), [f" ffffffffc1000010 ({expected})"]
            )


class Stacks(ScriptTest):
    def setUp(self):
        super().setUp()
        recording = self.recording(Event("cycles", "callchain"))
        stack = [*self.linux.stack("submit read"), *self.app.stack("work main"), 0x123]
        recording.sample(10, stack, tid=11, time=2 * SECOND + 1999, cpu=3, period=7)
        self.save(recording)

    def test_narrow_columns(self):
        self.assertEqual(self.script("-L", "-F", "comm,tid,cpu"), ["     :11    11   3 "])

    def test_options_that_ask_for_what_is_so_already(self):
        options = "-a", "--no-itrace", "--demangle-kernel", "-F", "-ipc,-flags"
        self.assertEqual(self.script(*options), self.script())

    def test_default_text(self):
        self.assertEqual(
            self.script(),
            [
                ":11    11 [003]     2.000001:          7 cycles: ",
                "\tffffffffc0000010 submit+0x10 ([disk])",
                "\tffffffff81000110 read+0x10 ([kernel.kallsyms])",
                "\t            1110 work+0x10 (app)",
                "\t            1010 main+0x10 (app)",
                "\t             123 [unknown] ([unknown])",
                "",
            ],
        )

    def test_hidden_stack_leaves_the_samples_own_address(self):
        self.assertEqual(
            self.script("-G", "--ns", "-F", "+pid,-period"),
            [
                "             :11    10/11    [003]     2.000001999: cycles: "
                " ffffffffc0000010 submit+0x10 ([disk])"
            ],
        )

    def symbols(self, *arguments):
        return [row[1] for row in rows("\n".join(self.script("-F", "ip,sym", *arguments)))]

    def test_stacks_are_cut(self):
        self.assertEqual(self.symbols("--max-stack", "2"), ["submit", "read"])
        self.assertEqual(self.symbols("--stop-bt", "main,work"), ["submit", "read", "work"])

    def test_a_frame_without_a_line_shows_its_binary_and_address(self):
        self.assertEqual(
            self.script("-F", "ip,srcline")[5:7], ["\t            1110", "  app[1110]"]
        )

    def test_json(self):
        [sample] = self.json("script", "--kallsyms", "kallsyms")["records"]
        stack = sample.pop("stack")
        self.assertEqual(
            sample,
            dict(type="SAMPLE", comm=":11", pid=10, tid=11, cpu=3, time=2 * SECOND + 1999)
            | dict(event="cycles", period=7, ip="0xffffffffc0000010")
            | dict(symbol="submit", offset=16, dso="[disk]"),
        )
        self.assertEqual(
            stack[3:],
            [
                dict(address="0x1010", symbol="main", offset=16, dso=str(self.app.path)),
                dict(address="0x123", symbol=None, offset=None, dso=None),
            ],
        )


class Fields(ScriptTest):
    def setUp(self):
        super().setUp()
        cycles, clock = Event("cycles"), Event("cpu-clock")
        recording = self.recording(cycles, clock)
        recording.process(20, "other", self.app)
        recording.sample(10, self.app["main"], time=2 * SECOND, period=1)
        recording.sample(20, self.app["work"], time=3 * SECOND, period=2, event=clock, cpu=1)
        recording.sample(10, self.linux["read"], time=5 * SECOND, period=3)
        recording.sample(10, 0x99, time=9 * SECOND, period=4)
        self.save(recording)

    def words(self, *arguments):
        return [" ".join(line.split()) for line in self.script(*arguments)]

    def test_event_names_are_aligned(self):
        self.assertEqual(self.script("-F", "event")[:2], ["   cycles: ", "cpu-clock: "])

    def test_fields_by_type(self):
        by_type = ["-F", "period", "-F", "sw:comm", "-F", "sw:+tid"]
        self.assertEqual(self.words(*by_type), ["1", "other 20", "3", "4"])
        self.assertEqual(self.words("-F", "period", "-F", "hw:"), ["2"])
        self.assertEqual(self.words("-F", "hw:", "-F", "period"), ["1", "2", "3", "4"])

    def test_filters(self):
        for arguments, periods in {
            "--comms other": "2",
            "--pid 10": "1 3 4",
            "--tid 20": "2",
            "--cpu 0": "1 3 4",
            "--time 2.5,5": "2 3",
            "--dsos app": "1 2",
            "--symbols read,main": "1 3",
            "-U": "1 2 3",
            "--switch-on cpu-clock": "3 4",
            "--switch-off cpu-clock": "1",
            "--switch-off cpu-clock --show-on-off-events": "1 2",
        }.items():
            with self.subTest(arguments):
                self.assertEqual(self.words("-F", "period", *arguments.split()), periods.split())

    def test_relative_times(self):
        for option, seconds in ("--reltime", (0, 1, 3, 7)), ("--deltatime", (0, 1, 2, 4)):
            self.assertEqual(self.words("-F", "time", option), [f"{s}.000000:" for s in seconds])

    def test_wrong_usage(self):
        for arguments, phrase in {
            "-F nonsense": "unknown field 'nonsense'",
            "-F +ipc": "unsupported",
            "-F comm,+pid": "cannot mix",
            "-F ,": "empty",
            "-F cpu:comm": "hw, sw, trace",
            "-F sw:trace": "only tracepoints",
            "-F ip,symoff": "needs 'sym'",
            "-F srcline": "needs 'ip'",
            "--reltime --deltatime": "--reltime",
            "--insn-trace": "unsupported",
        }.items():
            with self.subTest(arguments):
                self.assert_fails(["script", *arguments.split()], phrase, status=2)

    def test_what_was_not_recorded_is_named(self):
        self.assert_fails(["script", "-F", "+addr"], "perf.data", "'addr'", "-d")
        self.assert_fails(["script", "-F", "+tod"], "perf.data", "'tod'", "-k")
        self.assert_fails(["script", "--switch-on", "faults"], "perf.data", "'faults'")


class SampledValues(ScriptTest):
    def test_memory_fields_of_a_raw_event(self):
        more = "addr data_src weight_struct phys_addr data_page_size code_page_size"
        recording = self.recording(Event("loads", more))
        values = dict(addr=0xABC, data_src=0x68100142, weight=7, instruction_latency=9)
        values |= dict(phys_addr=0xDEF, data_page_size=2 << 20)
        recording.sample(10, self.app["main"], **values)
        self.save(recording)
        self.assertEqual(
            self.script("-F", "-comm,-tid,-cpu,-time,-period,-event,-sym,-dso"),
            [
                "             abc        68100142 |OP LOAD|LVL L1 hit|SNP None|TLB L1 or L2 hit"
                "|LCK No|BLK  N/A               7               9     555500001010"
                "             def 2M N/A"
            ],
        )
        expected = dict(addr="0xabc", data_src="0x68100142", weight=7, ins_lat=9)
        expected |= dict(phys_addr="0xdef", data_page_size=2 << 20, code_page_size=0)
        [sample] = self.json("script")["records"]
        self.assertEqual({key: sample[key] for key in expected}, expected)

    def test_a_page_fault_names_its_address(self):
        recording = self.recording(Event("page-faults", "addr"))
        recording.sample(10, self.app["main"], addr=self.app["leaf"])
        self.save(recording)
        self.assertEqual(self.script("-F", "addr,sym,dso"), ["    555500001210 leaf (app)"])

    def test_registers_have_the_recorded_machines_names(self):
        for arch, names in {
            "x86_64": ("BX", "#31"),
            "aarch64": ("x1", "sp"),
            "ppc64le": ("r1", "r31"),
        }.items():
            event = Event("cycles", "regs_intr", regs_intr=1 << 1 | 1 << 31)
            recording = self.recording(event, arch=arch)
            recording.sample(10, self.app["main"], regs_intr={1: 0xA, 31: 0xB})
            self.save(recording)
            expected = f" ABI:2 {names[0]:>5}:0xa {names[1]:>5}:0xb "
            self.assertEqual(self.script("-F", "iregs"), [expected])
            [sample] = self.json("script", "-F", "iregs")["records"]
            self.assertEqual(sample["iregs"], dict(zip(names, ("0xa", "0xb"))))

    def test_time_of_day(self):
        recording = self.recording()
        clock = recording.pack("IIQQ", 1, 1, 86400 * SECOND, 5 * SECOND)
        recording.features[Feature.CLOCK_DATA] = clock
        recording.sample(10, self.app["main"], time=66 * SECOND + 5000)
        self.save(recording)
        self.assertEqual(self.script("-F", "tod"), ["1970-01-02 00:01:01.000005 "])

    def test_branch_stacks(self):
        recording = self.recording(Event("cycles", "branch_stack"))
        call = Branch(self.app["main"], self.linux["read"], cycles=12, type=7)
        wild = Branch(0x5, self.app["work"], mispredicted=True, in_tx=True, abort=True)
        recording.sample(10, self.app["main"], branch_stack=[call, wild])
        self.save(recording)
        for fields, expected in {
            "brstack": " 0x555500001010/0xffffffff81000110/P/-/-/12/SYSCALL "
            " 0x5/0x555500001110/M/X/A/0/ ",
            "brstacksym": "main+0x10/read+0x10/P/-/-/12/SYSCALL [unknown]/work+0x10/M/X/A/0/ ",
            "brstackoff,dso": " 0x1010(app)/0x110([kernel.kallsyms])/P/-/-/12/SYSCALL "
            " 0x5([unknown])/0x1110(app)/M/X/A/0/ ",
        }.items():
            self.assertEqual(self.script("-F", fields), [expected])
        [sample] = self.json("script", "-F", "brstacksym")["records"]
        self.assertEqual(
            sample["branches"][1],
            {"from": dict(address="0x5", symbol=None, offset=None)}
            | dict(to=dict(address="0x555500001110", symbol="work", offset=16), type=None)
            | dict(predicted=False, mispredicted=True, in_tx=True, abort=True, cycles=0),
        )


class OtherRecords(ScriptTest):
    def test_each_option_shows_its_records(self):
        recording = Recording()
        pack = recording.pack
        recording.comm(10, "a\x1bb", exec=True)
        recording.fork(12, 10)
        recording.mmap(12, 0x1000, 0x2000, "/lib", pgoff=0x30, data=True, inode=(8, 1, 77, 0))
        recording.context_switch(12, out=True, preempted=True, other=(1, 2))
        recording.lost(5, pid=12)
        recording.ksymbol(0xFFFFFFFFA0000000, 16, "bpf_prog", pid=12)
        recording.kernel_record(Record.BPF_EVENT, pack("HHI8x", 1, 0, 44), pid=12)
        recording.kernel_record(Record.CGROUP, pack("Q8s", 3, b"/jobs"), pid=12)
        recording.kernel_record(Record.NAMESPACES, pack("ii3Q", 12, 12, 1, 4, 0xF0), pid=12)
        recording.kernel_record(Record.TEXT_POKE, pack("QHH4s", 0xAB, 1, 1, b"\x90\xcc"), pid=12)
        recording.exit(12)
        recording.round()
        self.save(recording)
        ksymbol = "12 KSYMBOL addr ffffffffa0000000 len 16 type 1 flags 0x0 name bpf_prog"
        for kind, expected in {
            "task": r"10 E COMM exec: a\x1bb:10/10 10 FORK(12:12):(10:10) 12 EXIT(12:12):(1:1)",
            "mmap": "12 UM MMAP2 12/12: [0x1000(0x2000) @ 0x30 08:01 77 0]: rw-p /lib",
            "switch": "12 Sp SWITCH_CPU_WIDE OUT preempt next pid/tid: 1/2",
            "lost": "12 LOST lost 5",
            "bpf": f"{ksymbol} 12 BPF_EVENT type 1, flags 0, id 44",
            "cgroup": "12 CGROUP cgroup: 3 /jobs",
            "namespace": "12 NAMESPACES 12/12 - nr_namespaces: 1 [0/net: 4/0xf0]",
            "text-poke": f"{ksymbol} 12 TEXT_POKE ab old len 1 new len 1 "
            "Old bytes: 90 New bytes: cc",
            "round": "FINISHED_ROUND",
        }.items():
            with self.subTest(kind):
                text = self.output("script", "-F", "tid,misc", f"--show-{kind}-events")
                self.assertEqual(" ".join(text.replace("PERF_RECORD_", "").split()), expected)
        self.assertEqual(
            self.json("script", "-F", "comm", "--show-lost-events")["records"],
            [dict(type="LOST", comm=r"a\x1bb", text="PERF_RECORD_LOST: id:100: lost:5")],
        )


class UserData(ScriptTest):
    def save_form(self, flags):
        recording = self.recording(Event("cycles", "callchain", flags=flags))
        recording.sample(10, self.linux["read"], cookie=7)
        recording.user_data(10, 7, self.app.stack("work main"))
        recording.sample(10, self.app["leaf"])
        self.save(recording)

    def words(self, *arguments):
        words = " ".join(self.script("-F", "misc,udid,ip,sym", *arguments)).split()
        return " ".join(word for word in words if not word.endswith("10"))

    def test_both_forms(self):
        for flags, name in ("defer_callchain", "CALLCHAIN_DEFERRED"), ("user_data", "USER_DATA"):
            with self.subTest(flags):
                self.save_form(flags)
                self.assertEqual(self.words(), "KD 7 read work main U N/A leaf")
                self.assertEqual(self.words("--no-merge-callchains"), "KD 7 read U N/A leaf")
                self.assertEqual(
                    self.words("--no-merge-callchains", "--show-user-data-events"),
                    f"KD 7 read U PERF_RECORD_{name} 10/10: id: 7 work main U N/A leaf",
                )
                shown = self.json("script", "-F", "udid", "--show-user-data-events")["records"]
                self.assertEqual([row["udid"] for row in shown], [7, 7, None])


class Volume(CommandTest):
    """More text than the frame cache and several batches hold."""

    FUNCTIONS, DEPTH = 6000, 30

    def setUp(self):
        self.names = [f"f{number}_{'x' * 3000}" for number in range(self.FUNCTIONS)]
        app = self.binary("app", self.names)
        recording = Recording(Event("cycles", "callchain"))
        recording.process(10, "app", app)
        for first in range(0, self.FUNCTIONS, self.DEPTH):
            recording.sample(10, [app[name] for name in self.names[first : first + self.DEPTH]])
        for _ in range(20000):
            recording.sample(10, 0x99)
        recording.sample(10, app[self.names[0]])
        self.save(recording)

    def test_every_frame_comes_out_in_order_for_any_number_of_jobs(self):
        expected = self.names + ["[unknown]"] * 20000 + self.names[:1]
        for jobs in 1, 3:
            text = self.output("script", "-F", "ip,sym", "--jobs", jobs)
            self.assertTrue([row[1] for row in rows(text)] == expected, f"with {jobs} jobs")

    def test_a_full_disk_is_an_error_and_a_closed_pipe_is_not(self):
        with open("/dev/full", "wb") as full:
            self.assert_fails(["script"], "No space left", stdout=full)
        reader, writer = os.pipe()
        os.close(reader)
        with open(writer, "wb") as closed:
            self.assertEqual(self.perfscope("script", stdout=closed).stderr, "")
