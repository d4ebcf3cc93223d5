"""Arm SPE traces become samples: their fields, threads and order, and what damage does to them."""

import random

from generator import Record
from generator.spe import (
    AMPERE_ONE,
    ATOMIC_LOAD,
    CONDITIONAL,
    HEAP,
    HIP12,
    LOAD,
    N1,
    OTHER,
    STORE,
    UNLISTED,
    SpeRecording,
    operation,
    random_operation,
)
from harness import CommandTest, rows

PID, T = 100, 2 * 10**9


class SpeTest(CommandTest):
    def start(self, **options):
        self.program = self.binary("app", ["produce", "consume"])
        self.ip = self.program["produce"] & ~3
        recording = SpeRecording(**options)
        recording.process(PID, "app", self.program)
        recording.mmap(PID, HEAP, 1 << 16, "//anon", data=True)
        recording.fork(PID, PID, tid=PID + 1)
        return recording

    def loads(self, *times, **values):
        """Each has its time as its latency, by which a test knows it."""
        return [operation(self.ip, time=T + time, latency=time, **values) for time in times]

    def script(self, fields, letters="M", *more):
        return rows(self.output("script", "-F", fields, f"--itrace={letters}", *more))

    def column(self, field):
        return [int(value) for value, in self.script(field)]


class Samples(SpeTest):
    def test_fields_in_each_version_and_form(self):
        for version, form, big_endian in (1, "file", 0), (2, "file", 1), (2, "pipe", 0):
            with self.subTest(version=version, form=form):
                recording = self.start(version=version, big_endian=big_endian)
                tagged = HEAP + 8 | 0x0A << 56
                recording.chunk(*self.loads(77, tid=PID + 1, addr=tagged, phys=0x8008), cpu=2)
                fields = "pid,tid,cpu,time,addr,weight,ip,sym,phys_addr"
                command = ["script", "-i", "-", "--ns", "--itrace=M", "-F", fields]
                (row,) = rows(self.output(*command, input=recording.to_bytes(form)))
                expected = f"100/101 [002] 2.000000077: ffff80000008 77 {self.ip:x} produce 8008"
                self.assertEqual(row, expected.split())

    def test_letters_choose_the_events(self):
        recording = self.start()
        recording.chunk(
            *self.loads(1, events="l1 l1_miss llc llc_miss tlb tlb_miss remote"),
            *self.loads(2, kind=CONDITIONAL, events="retired", target=self.ip + 8),
            *self.loads(3, kind=OTHER, events="retired"),
        )
        self.save(recording)
        for letters, names in {
            "f": "l1d-miss l1d-access",
            "mt": "llc-miss llc-access tlb-miss tlb-access",
            "baM": "remote-access memory branch",
            "i": "instructions instructions instructions",
            "i3i": "instructions",
        }.items():
            with self.subTest(letters):
                found = [name.rstrip(":") for name, in self.script("event", letters)]
                self.assertEqual(found, names.split())
        self.assertEqual(len(rows(self.output("script", "-F", "event"))), 12)
        self.assertIn("were not decoded", self.perfscope("script", "--no-itrace").stderr)
        self.assert_fails(["script", "--itrace=g"], "does not apply", status=2)
        self.assert_fails(["script", "--itrace=i10us"], "counts records", status=2)

    def test_data_sources_follow_the_core(self):
        for midr, kind, source, events, expected in [
            (N1, LOAD, 0, "l1 tlb", 0x288100142),
            (N1, LOAD, 9, "l1 tlb", 0x8488080442),
            (N1, LOAD, 13, "l1 tlb", 0xBE88080022),
            (N1, STORE, 0, "l1 tlb", 0x1E88080024),
            (N1, ATOMIC_LOAD, 0, "l1 tlb", 0x28A100142),
            (AMPERE_ONE, LOAD, 0, "l1 tlb", 0x8488080442),
            (AMPERE_ONE, LOAD, 7, "l1 tlb", 0x1A88101042),
            (AMPERE_ONE, LOAD, None, "l1 tlb", 0x288080142),
            (HIP12, LOAD, 1, "l1 tlb", 0x8488800442),
            (HIP12, LOAD, 9, "l1 tlb", 0x3A88082042),
            (UNLISTED, LOAD, 9, "l1 l1_miss l2 snooped modified tlb", 0x488800442),
        ]:
            with self.subTest(midr=hex(midr), kind=kind, source=source):
                recording = self.start(midrs=(N1, midr))
                recording.chunk(*self.loads(1, kind=kind, source=source, events=events), cpu=1)
                self.save(recording)
                self.assertEqual(self.script("data_src")[0][0], f"{expected:x}")

    def test_a_short_timer_wraps(self):
        for short, time in (1, "171.798704480:"), (0, "515.396088160:"):
            recording = self.start(clock=(21, 83886080, 1000, 1 << 32, (1 << 32) - 1, 1, short))
            recording.chunk(operation(self.ip, time=0x300000123))
            self.save(recording)
            self.assertEqual(self.script("time", "M", "--ns"), [[time]])

    def test_buffers_merge_by_time_with_the_other_records(self):
        recording = self.start()
        recording.comm(PID, "renamed", time=T + 25)
        recording.round()
        recording.round()
        recording.chunk(*self.loads(20, 30, tid=PID), cpu=1)
        stream = b"".join(self.loads(10, 40, tid=PID))
        recording.chunk(stream[:32])
        recording.chunk(stream[32:])
        self.save(recording)
        expected = [["app", "10"], ["app", "20"], ["renamed", "30"], ["renamed", "40"]]
        self.assertEqual(self.script("comm,weight"), expected)

    def test_same_as_perf(self):
        recording, chance = self.start(version=1, clock=(21, 83886080, 1000)), random.Random(1)
        for cpu in range(2):
            made = (
                random_operation(chance, [self.ip], time=T + 2 * n + cpu, tid=PID + cpu)
                for n in range(3000)
            )
            recording.chunk(*made, cpu=cpu)
        self.save(recording)
        command = ["script", "--ns", "--itrace=fmta", "-F", "tid,cpu,time,event,addr,weight,ip"]
        ours = rows(self.output(*command))
        self.assertGreater(len(ours), 6000)
        self.assertEqual(ours, rows(self.perf(*command)))
        self.assertEqual(ours, rows(self.output(*command, "--jobs", 1)))


class Threads(SpeTest):
    def test_switches_of_one_command_name_the_thread_that_came(self):
        recording = self.start()
        for tid, out, time in (PID, True, 200), (PID + 1, False, 210), (PID + 1, True, 300):
            recording.context_switch(PID, tid=tid, out=out, time=T + time)
        recording.chunk(*self.loads(150, 201, 209, 250))
        self.save(recording)
        self.assertEqual(self.column("tid"), [PID, PID, PID + 1, PID + 1])

    def test_switches_of_a_whole_cpu(self):
        recording = self.start()
        recording.context_switch(PID, out=True, other=(7, 8), time=T + 200)
        recording.chunk(*self.loads(150, 250))
        self.save(recording)
        self.assertEqual(self.script("pid,tid"), [["100/100"], ["7/8"]])

    def test_a_context_packet_outweighs_a_switch(self):
        recording = self.start()
        recording.context_switch(PID, out=False, time=T + 1)
        recording.chunk(*self.loads(10, tid=PID + 1), *self.loads(20))
        self.save(recording)
        self.assertEqual(self.script("pid,tid"), [["100/101"]] * 2)

    def test_a_thread_that_nothing_names_is_reported(self):
        recording = self.start()
        recording.chunk(*self.loads(10, 20))
        self.save(recording)
        self.assertIn("2 Arm SPE records have neither", self.perfscope("script").stderr)

    def test_a_buffer_of_one_thread_is_read_before_its_exit(self):
        recording = self.start(per_thread=True)
        recording.exit(PID, tid=PID + 1)
        recording.chunk(operation(self.ip), cpu=-1, tid=PID + 1)
        self.save(recording)
        expected = ["app", "101", f"{self.ip:x}", "produce"]
        self.assertEqual(self.script("comm,tid,ip,sym"), [expected])


class Damage(SpeTest):
    def test_only_the_damaged_record_is_lost(self):
        for cause, damage in {
            "unknown packet": lambda record: record[:9] + b"\xff" + record[10:],
            "has no end": lambda record: record[:-9],
        }.items():
            with self.subTest(cause):
                recording = self.start()
                first, second, third = self.loads(1, 2, 3, tid=PID)
                recording.chunk(first, damage(second), third)
                offset = self.save(recording).read_bytes().index(first) + len(first)
                self.assertEqual(self.column("weight"), [1, 3])
                self.assertRegex(self.perfscope("script").stderr, f"{cause} at offset {offset:#x} ")
                self.assertFalse(self.json("report")["complete"])
                self.assert_fails(["report", "--stdio", "--strict"], "perf.data", cause)

    def test_a_record_is_not_joined_across_lost_bytes(self):
        recording = self.start()
        first, second, third = self.loads(1, 2, 3, tid=PID)
        recording.chunk(first, second[:12], pad=False)
        recording.chunk(third, gap=4096)
        self.save(recording)
        self.assertEqual(self.column("weight"), [1, 3])
        self.assertIn("breaks off inside a record", self.perfscope("script").stderr)

    def test_a_file_cut_inside_its_trace_keeps_the_whole_records(self):
        recording = self.start()
        records = self.loads(1, 2, 3, tid=PID)
        recording.chunk(*records)
        whole = recording.to_bytes()
        (self.tmp / "perf.data").write_bytes(whole[: whole.index(records[2]) + 5])
        self.assertEqual(self.column("weight"), [1, 2])
        self.assertFalse(self.json("report")["complete"])

    def test_losses_that_the_kernel_flags(self):
        for flag, phrase in (1, "buffer was full"), (4, "unfinished"), (8, "in flight"):
            recording = self.start()
            recording.aux(flag)
            recording.chunk(*self.loads(1, tid=PID))
            self.save(recording)
            self.assertIn(phrase, self.perfscope("script").stderr)

    def test_advice_names_the_period_and_no_frequency(self):
        recording = self.start()
        recording.lost(3)
        recording.chunk(*self.loads(1, tid=PID))
        self.save(recording)
        advice = " ".join(self.output("doctor").split())
        self.assertIn("a higher rate (a smaller -c)", advice)
        self.assertIn("a lower rate (a larger -c)", advice)
        self.assertNotIn("-F", advice)
        self.assertIn("a larger -m or -c\n", self.perfscope("script").stderr)

    def test_an_unknown_version_is_refused(self):
        self.save(self.start(version=3))
        self.assert_fails(["script"], "perf.data", "version 3")

    def test_a_chunk_of_a_damaged_size_hides_no_loss(self):
        recording = self.start()
        recording.tool_record(Record.AUXTRACE, recording.pack("3Q4I", 1 << 62, 0, 0, 0, 0, 0, 0))
        recording.chunk(*self.loads(1, tid=PID))
        self.save(recording)
        self.assertRegex(self.perfscope("script").stderr, "perf.data.*0x")


class Commands(SpeTest):
    def share(self, kinds, distance, midr=N1):
        """Two threads, each with accesses of these kinds, which the other's cache serves."""
        recording = self.start(midrs=(midr,) * 2)
        for cpu in range(2):
            place = dict(tid=PID + cpu, addr=HEAP + cpu * distance, events="l1 l1_miss")
            made = (
                operation(self.ip, kind, time=T + 2 * n + cpu, latency=90, source=9, **place)
                for n, kind in enumerate(kinds * 50)
            )
            recording.chunk(*made, cpu=cpu)
        self.save(recording)
        return self.json("c2c", "report")

    def test_c2c_takes_an_atomic_load_for_a_write(self):
        for kinds, distance, verdict in [
            ([ATOMIC_LOAD], 0, "true sharing"),
            ([ATOMIC_LOAD], 16, "false sharing"),
            ([LOAD, STORE], 16, "false sharing"),
            ([LOAD], 16, "cannot tell"),
        ]:
            with self.subTest(kinds=kinds, distance=distance):
                (finding,) = self.share(kinds, distance)["findings"]
                self.assertEqual(finding["verdict"], verdict)

    def test_c2c_estimates_on_a_core_without_known_sources(self):
        report = self.share([LOAD, STORE], 16, UNLISTED)
        self.assertTrue(report["inferred"])
        self.assertEqual([finding["verdict"] for finding in report["findings"]], ["false sharing"])

    def test_report_mem_and_annotate(self):
        self.share([LOAD, STORE], 16)
        report = self.output("report", "--stdio", "--itrace=M", "--fields", "overhead,sample,sym")
        self.assertEqual(rows(report), [["100.00%", "200", "[.]", "produce"]])
        self.assertEqual(len(rows(self.output("mem", "report", "-D"))), 200)
        annotated = self.output("annotate", "--stdio", "--itrace=M", "produce")
        self.assertIn("200 samples", annotated)
