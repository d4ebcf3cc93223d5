"""evlist, and report's views of a recording as a whole."""

import re

from generator import Branch, Event, Read, Recording, Tracepoint
from generator.constants import Feature, Record
from harness import CommandTest, rows

KERNEL, USER = 0xFFFFFFFF81000010, 0x401000
SECOND = 1_000_000_000


class EventList(CommandTest):
    def setUp(self):
        cycles, clock = Event("cycles", flags="freq", period=4000), Event("cpu-clock")
        tracepoint = Event(Tracepoint("demo:open", 300, ["int fd", "int mode"], '""'), period=1)
        recording = Recording(cycles, clock, tracepoint)
        recording.groups = [("{anon_group}", cycles, 2)]
        self.save(recording)

    def lines(self, *arguments):
        return self.output("evlist", "-q", *arguments).splitlines()

    def test_forms(self):
        self.assertEqual(self.lines(), ["cycles", "cpu-clock", "demo:open"])
        self.assertEqual(self.lines("-g"), ["{cycles,cpu-clock}", "demo:open"])
        self.assertEqual(
            self.lines("-F", "--trace-fields"),
            [
                "cycles: sample_freq=4000, (not a tracepoint)",
                "cpu-clock: sample_period=1000, (not a tracepoint)",
                "demo:open: sample_period=1, trace_fields: fd,mode",
            ],
        )
        self.assertEqual(
            self.lines("-v")[2],
            "demo:open: type: 2 (PERF_TYPE_TRACEPOINT), size: 128, config: 0x12c (demo:open), "
            "{ sample_period, sample_freq }: 1, "
            "sample_type: IP|TID|TIME|CPU|PERIOD|RAW|IDENTIFIER, read_format: ID, mmap: 1, "
            "comm: 1, task: 1, sample_id_all: 1, mmap2: 1, comm_exec: 1",
        )
        self.assertIn("# Tip: use 'perfscope evlist --trace-fields'", self.output("evlist"))
        self.assert_fails(["evlist", "-g", "-F"], "--group", status=2)

    def test_json(self):
        events = self.json("evlist")["events"]
        self.assertEqual([event["leader"] for event in events], [0, 0, 2])
        self.assertEqual([event["trace_fields"] for event in events], [None, None, ["fd", "mode"]])
        self.assertEqual((events[0]["sample_freq"], events[0]["attr"]["freq"]), (4000, "1"))


class Header(CommandTest):
    def test_features(self):
        recording = Recording(nodes=[[0, 1], [2, 3]])
        pack = recording.pack
        recording.features[Feature.SAMPLE_TIME] = pack("QQ", SECOND, 2 * SECOND + 500_000)
        recording.features[Feature.CLOCK_DATA] = pack("IIQQ", 1, 7, 60 * SECOND, 5)
        recording.features[Feature.PMU_MAPPINGS] = pack("II", 1, 4) + pack.string("cpu")
        recording.features[Feature.HOSTNAME] = pack.string("a\x1b[2J")
        recording.sample(10, USER)
        self.save(recording)
        short = self.output("report", "--header-only").splitlines()
        extended = self.output("script", "--header-only", "-I").splitlines()
        for line in (
            r"# hostname : a\x1b[2J",
            "# nrcpus online : 4",
            "# NUMA_TOPOLOGY info available, use -I to display",
            "# pmu mappings: cpu = 4",
            "# sample duration :   1000.500 ms",
            "# reference time: 1970-01-01 00:01:00.000000 = 60.000000 (TOD) "
            "= 0.000000005 (boottime)",
        ):
            self.assertIn(line, short)
        self.assertEqual(rows("\n".join(short + extended)), [])
        self.assertIn("# node1 cpu list : 2,3", extended)
        self.assertIn("#    1 [4G]: 1", extended)
        self.assertEqual(self.output("script", "--header").splitlines()[:-1], short)

        header = self.json("report", "--header-only", "-I")["header"]
        self.assertEqual((header["cpus_online"], header["cpu_id"]), (4, None))
        self.assertEqual([node["cpus"] for node in header["numa_nodes"]], ["0,1", "2,3"])

    def test_user_data_bits_have_their_own_names(self):
        for flags, present, absent in (
            ("user_data", ["user_data = 1", "|USER_DATA_ID,"], ["ksymbol", "|AUX"]),
            ("defer_callchain defer_output", ["defer_callchain = 1, defer_output = 1"], []),
            ("ksymbol", ["ksymbol = 1"], ["user_data"]),
        ):
            recording = Recording(Event("cycles", "callchain", flags=flags))
            recording.features[Feature.EVENT_DESC] = None
            self.save(recording)
            text = self.output("report", "--header-only", "-v")
            self.assertEqual([word for word in present + absent if word in text], present)


class Counts(CommandTest):
    def test_stats(self):
        recording = Recording(Event("cycles"), Event("instructions"))
        recording.comm(10, "app")
        for _ in range(6):
            recording.sample(10, USER)
        recording.lost_samples(9)
        self.save(recording)
        expected = (
            "\nAggregated stats:\n"
            "           TOTAL events:          8\n"
            "            COMM events:          1  (12.5%)\n"
            "          SAMPLE events:          6  (75.0%)\n"
            "    LOST_SAMPLES events:          1  (12.5%)\n"
            "cycles stats:\n"
            "          SAMPLE events:          6\n"
            "    LOST_SAMPLES events:          9\n"
        )
        self.assertEqual(self.output("report", "--stats"), expected)
        self.assertEqual(
            self.output("report", "--stats=ud"),
            expected + "This recording has no user data (deferred callchains).\n",
        )
        stats = self.json("report", "--stats=ud")
        self.assertEqual(stats["records"], dict(COMM=1, SAMPLE=6, LOST_SAMPLES=1))
        self.assertEqual(
            stats["events"][0], dict(name="cycles", samples=6, lost_samples=9, filtered_samples=0)
        )
        self.assertIsNone(stats["user_data"])
        self.assert_fails(["report", "--stats=all"], "records", "ud", status=2)

    def test_tasks_and_their_maps(self):
        recording = Recording()
        recording.comm(30, "shell")
        recording.mmap(30, 0x1000, 0x2000, "/bin/sh", pgoff=0x30, inode=(8, 1, 77, 0))
        recording.fork(50, 30)
        recording.fork(40, 30)
        recording.fork(40, 40, tid=41)
        recording.comm(40, "worker", tid=41)
        self.save(recording)
        lines = self.output("report", "--tasks").splitlines()
        self.assertEqual(
            lines,
            [
                "#      pid      tid     ppid  comm",
                "         0        0       -1 |swapper",
                "        30       30       -1 |shell",
                "        40       40       30 | shell",
                "        40       41       40 |  worker",
                "        50       50       30 | shell",
            ],
        )
        mapping = " " * 34 + "1000-3000 r-xp 00000030 77 /bin/sh"
        self.assertIn(f"|  worker\n{mapping}\n", self.output("report", "--mmaps"))
        task = self.json("report", "--mmaps")["tasks"][-2]
        self.assertEqual((task["tid"], task["depth"], task["maps"][0]["end"]), (41, 2, "0x3000"))

    def test_verbose_tasks_show_when_each_thread_had_each_name(self):
        recording = Recording()
        recording.comm(30, "shell", time=0)
        recording.fork(40, 30, time=1 * SECOND)
        recording.comm(40, "app", exec=True, time=2 * SECOND)
        recording.comm(40, "app", time=3 * SECOND)
        recording.comm(40, "worker", time=4 * SECOND + 500_000)
        recording.exit(40, time=5 * SECOND)
        self.save(recording)
        self.assertEqual(
            self.output("report", "--tasks", "-v").splitlines()[3:],
            [
                "        30       30       -1 |shell",
                "#                               shell from ? to ?",
                "        40       40       30 | worker",
                "#                                shell from 1.000000 to 2.000000",
                "#                                app from 2.000000 to 4.000500",
                "#                                worker from 4.000500 to 5.000000",
            ],
        )
        _, parent, child = self.json("report", "--tasks", "-v")["tasks"]
        self.assertEqual(parent["names"], [dict(comm="shell", start_ns=None, end_ns=None)])
        self.assertEqual(
            child["names"],
            [
                dict(comm="shell", start_ns=1 * SECOND, end_ns=2 * SECOND),
                dict(comm="app", start_ns=2 * SECOND, end_ns=4 * SECOND + 500_000),
                dict(comm="worker", start_ns=4 * SECOND + 500_000, end_ns=5 * SECOND),
            ],
        )


class UserDataStats(CommandTest):
    def recording(self, flags="defer_callchain defer_output"):
        recording = Recording(Event("cycles", "callchain", flags=flags))
        recording.comm(10, "app")
        return recording

    def user_data(self, recording):
        self.save(recording)
        return self.json("report", "--stats=ud", "-v")["user_data"]

    def mixed(self, flags):
        recording = self.recording(flags)
        for time, pid, cookie in (100, 10, 1), (200, 10, 1), (300, 20, 5):
            recording.sample(pid, KERNEL, cookie=cookie, time=2 * SECOND + time)
        recording.user_data(10, 1, [USER] * 40, time=2 * SECOND + 1100)
        recording.user_data(10, 1, [USER] * 40)
        recording.sample(10, KERNEL, cookie=1)
        recording.user_data(20, 5, [USER], time=2 * SECOND + 5300)
        recording.user_data(20, 6, [USER])
        recording.sample(10, KERNEL, cookie=2, time=3 * SECOND)
        return recording

    def test_text_of_both_forms(self):
        for flags in "defer_callchain defer_output", "user_data":
            self.save(self.mixed(flags))
            text = self.output("report", "--stats=ud", "-v").partition("User data stats:\n")[2]
            self.assertEqual(
                text.splitlines()[:10],
                [
                    "samples awaiting: 5",
                    "joined: 4",
                    "unmatched samples: 1",
                    "user-data records: 4",
                    "duplicate records: 1",
                    "unmatched records: 1",
                    "delay median: 900 ns",
                    "delay p99: 5000 ns (5.00 us)",
                    "delay maximum: 5000 ns (5.00 us)",
                    "most samples outstanding: 3",
                ],
            )
            self.assertIn("10 10 4 3 1 2 1 0 app".split(), rows(text))
            self.assertIn("20 20 1 1 0 2 0 1 :20".split(), rows(text))
            self.assertEqual(
                re.findall(r"^unmatched \w+ at .*", text, re.M),
                [
                    "unmatched sample at 3.000000000: app 10/10, ID 2, "
                    "likely cause: recording_ended",
                    "unmatched record at 2.000006300: :20 20/20, ID 6",
                ],
            )
            self.assertNotIn(" at 3.0", self.output("report", "--stats=ud"))

    def test_bytes_saved_is_the_difference_from_a_recording_that_does_not_defer(self):
        deferred, plain = self.recording(), self.recording("")
        for cookie, samples in (1, 9), (2, 1):
            for _ in range(samples):
                deferred.sample(10, KERNEL, cookie=cookie)
                plain.sample(10, [KERNEL] + [USER] * 12)
            deferred.user_data(10, cookie, [USER] * 12)
        saved = sum(map(len, plain.records)) - sum(map(len, deferred.records))
        self.assertEqual(self.user_data(deferred)["estimated_bytes_saved"], saved)

    def test_causes(self):
        def moves_on(recording):
            recording.user_data(10, 2, [USER])

        for cause, flags, sequel in (
            ("exit", "defer_output", [lambda r: r.exit(10)]),
            ("exec", "defer_output", [lambda r: r.comm(10, "new", exec=True)]),
            ("lost", "defer_output", [lambda r: r.lost(3), moves_on]),
            ("lost", "defer_output", [moves_on, lambda r: r.lost(3)]),
            ("unknown", "defer_output", [moves_on]),
            ("recording_ended", "defer_output", []),
            ("no_output", "", []),
        ):
            with self.subTest(cause):
                recording = self.recording(f"defer_callchain {flags}")
                recording.sample(10, KERNEL, cookie=1)
                recording.sample(10, KERNEL, cookie=1)
                for step in sequel:
                    step(recording)
                stats = self.user_data(recording)
                self.assertEqual(stats["likely_causes"], {cause: 2})
                self.assertEqual(stats["unmatched_sample_list"][0]["comm"], "app")


class Dump(CommandTest):
    def fields(self, recording):
        """The dump without the records' bytes and offsets."""
        self.save(recording)
        text = self.output("report", "-D", "-q").partition("Aggregated")[0]
        lines = [line for line in text.splitlines() if not re.match(r"$|\.$|\. |0x\w+@", line)]
        return [re.sub(r".*PERF_RECORD_", "", line) for line in lines]

    def test_bytes(self):
        recording = Recording(Event("cycles", fields="ip tid time"))
        recording.comm(10, "ls", time=7)
        self.save(recording)
        self.assertRegex(
            self.output("report", "-D"),
            r"\n(0x\w+)@perf.data \[0x28\]: event: 3\n\.\n\. \.\.\. raw event: size 40 bytes\n"
            r"\.  0000:  03 00 00 00 00 00 28 00 0a 00 00 00 0a 00 00 00  \.{6}\(\.{9}\n"
            r"\.  0010:  6c 73 .*  ls\.{14}\n"
            r"\.  0020:  07( 00){7} {26}\.{8} {8}\n\n"
            r"7 \1 \[0x28\]: PERF_RECORD_COMM: ls:10/10\n\nAggregated stats:",
        )

    def test_sample_fields(self):
        more = "read callchain branch_stack regs_user weight data_src"
        event = Event("cycles", more, regs_user=1 << 7)
        recording = Recording(event)
        values = dict(read=[Read(event, 0x55)], regs_user={7: 0x7F}, weight=4, data_src=0x21)
        recording.sample(10, USER, branch_stack=[Branch(1, 2, cycles=3, type=4)], **values)
        self.assertEqual(
            self.fields(recording),
            [
                "SAMPLE(IP, 0x2): 10/10: 0x401000 period: 1000 addr: 0",
                "... FP chain: nr:2",
                ".....  0: fffffffffffffe00",
                ".....  1: 0000000000401000",
                "... branch stack: nr:1",
                ".....  0: 0000000000000001 -> 0000000000000002 3 cycles  P   0 CALL",
                "... user regs: mask 0x80 ABI 64-bit",
                ".... SP    0x000000000000007f",
                "... weight: 4",
                " . data_src: 0x21",
                "... sample_read:",
                "..... id 0000000000000064, value 0000000000000055",
                " ... thread: :10:10",
                " ...... dso: <not found>",
            ],
        )

    def test_user_data_ids(self):
        for flags, name, chain_length in ("defer_callchain", "CALLCHAIN_DEFERRED", 4), (
            "user_data",
            "USER_DATA",
            2,
        ):
            recording = Recording(Event("cycles", "callchain", flags=flags))
            recording.sample(10, KERNEL, cookie=77)
            recording.sample(10, USER)
            recording.user_data(10, 77, [USER])
            lines = self.fields(recording)
            self.assertEqual(lines[1], f"... FP chain: nr:{chain_length}")
            self.assertEqual(
                [line for line in lines if "user data" in line or name in line],
                ["... user data ID: 77", "... user data ID: N/A", f"{name} 10/10: id: 77"],
            )

    def test_the_recorders_records(self):
        recording = Recording()
        pack = recording.pack
        recording.tool_record(Record.CPU_MAP, pack("HHH4xQ6x", 1, 1, 8, 0b101110))
        recording.tool_record(Record.CPU_MAP, pack("4H", 2, 0, 4, 9))
        recording.tool_record(Record.THREAD_MAP, pack("QQ16xQ16x", 2, 7, 8))
        recording.tool_record(Record.ID_INDEX, pack("Q", 1 << 60))
        self.assertEqual(
            self.fields(recording),
            [
                "CPU_MAP: 1-3,5",
                "CPU_MAP: 4-9",
                "THREAD_MAP nr: 2 threads: 7, 8",
                "ID_INDEX: too short for its fields",
            ],
        )
