"""What a result says of what it lacks: JSON's `complete` and `warnings`, and lost samples."""

import itertools
import json
import resource
import unittest

import specimens
from generator import Event, Record, Recording
from harness import SANITIZED, CommandTest, compile_program

FILTERED_BY_BPF = 1 << 15
JSON_COMMANDS = [
    (specimens.profile, "report,report --stats,report --header-only,script,doctor,evlist"),
    (specimens.profile, "buildid-list,export --format speedscope,export --format firefox"),
    (specimens.sched, "sched timehist,sched latency,sched map,sched why,sched offcpu"),
    (specimens.sched, "export --format trace"),
    (specimens.memory, "c2c report"),
]


class JsonEnding(CommandTest):
    def result(self, command):
        words = [*command.split(), "-q", *specimens.SYMBOL_OPTIONS]
        return json.loads(self.output(*words)) if words[0] == "export" else self.json(*words)

    def test_every_command_tells_a_cut_file_from_a_whole_one(self):
        specimens.write_symbols(self.tmp)
        for make, commands in JSON_COMMANDS:
            whole = make().to_bytes()
            for command in commands.split(","):
                with self.subTest(command):
                    (self.tmp / "perf.data").write_bytes(whole)
                    intact = self.result(command)
                    (self.tmp / "perf.data").write_bytes(whole[:-20])
                    cut = self.result(command)
                    self.assertIs(cut["complete"], False)
                    self.assertGreater(set(cut["warnings"]), set(intact["warnings"]))

    def test_a_whole_recording_is_complete_although_it_has_warnings(self):
        recording = Recording()
        recording.sample(10, 0x1000)
        self.save(recording)
        result = self.perfscope("report", "--json")
        report = json.loads(result.stdout)
        self.assertIs(report["complete"], True)
        self.assertTrue(report["warnings"])
        printed = [line.removeprefix("perfscope: ") for line in result.stderr.splitlines()]
        self.assertEqual(report["warnings"], printed)

    def test_a_command_without_a_recording(self):
        listing = self.json("list", "no-such-event")
        self.assertIs(listing["complete"], True)
        self.assertIn("no event that you can record matches", listing["warnings"])

    def test_a_failure_halfway_is_in_the_result(self):
        cut = specimens.profile().to_bytes("pipe")[:-12]
        result = self.json("script", "--strict", "-i", "-", input=cut, status=1)
        self.assertIs(result["complete"], False)
        self.assertIn("ends inside a record", result["warnings"][-1])


class LostSamples(CommandTest):
    def setUp(self):
        self.recording = Recording(Event("cycles"))
        self.recording.sample(10, 0x1000)

    def assert_lost(self, count):
        self.save(self.recording)
        self.assertIn(f"# Total Lost Samples: {count}\n", self.output("report", "--stdio"))
        report = self.json("report")
        self.assertEqual((report["lost_samples"], report["complete"]), (count, not count))
        self.assertEqual(self.json("report", "--stats")["lost_samples"], count)
        self.assertEqual(self.json("doctor")["lost"], count)

    def test_a_full_ring(self):
        self.recording.lost(30)
        self.recording.lost(12)
        self.assert_lost(42)

    def test_the_recorders_closing_total_is_not_counted_twice(self):
        self.recording.lost(30)
        self.recording.lost_samples(42)
        self.assert_lost(42)

    def test_absurd_counts_do_not_wrap(self):
        self.recording.lost(2**63)
        self.recording.lost(2**63)
        self.assert_lost(2**63 - 1)

    def test_what_a_bpf_filter_dropped_is_counted_apart(self):
        count = self.recording.pack.u64(9900)
        self.recording.kernel_record(Record.LOST_SAMPLES, count, FILTERED_BY_BPF)
        self.assert_lost(0)
        self.assertEqual(self.json("report", "--stats")["events"][0]["filtered_samples"], 9900)
        self.assertRegex(self.output("report", "--stats"), r"LOST_SAMPLES \(BPF\) events: +9900")


class Counts(CommandTest):
    def test_a_file_of_perf_stat_is_named_as_such(self):
        self.perf("stat", "record", "-o", "perf.data", "-e", "task-clock", "true")
        commands = "script,report --stdio,doctor,export --format folded,sched latency,c2c report"
        for command in commands.split(","):
            with self.subTest(command):
                said = self.perfscope(*command.split(), status=(0, 1)).stderr
                self.assertIn("holds counts from 'perf stat record'", said)


@unittest.skipIf(SANITIZED, "a sanitizer has its own allocator, and needs its address space")
class Memory(CommandTest):
    def test_what_libdw_cannot_allocate_is_neither_damaged_nor_absent(self):
        program = compile_program("inlined.c")
        symbols = (line.split() for line in self.execute("nm", program).stdout.splitlines())
        main = next(int(words[0], 16) for words in symbols if words[-1] == "main")
        recording = Recording()
        recording.mmap(10, 0x400000, program.stat().st_size, program)
        recording.sample(10, 0x400000 + main)
        self.save(recording)
        command = ["script", "--jobs", "1", "-F", "ip,sym,srcline"]
        whole = self.output(*command)
        self.assertIn("inlined.c:", whole)
        preload = {"LD_PRELOAD": str(compile_program("scarce-memory.c", "-shared", "-fPIC"))}
        for number in itertools.count(1):
            result = self.perfscope(*command, env=preload | {"FAILING": str(number)}, status=(0, 1))
            if result.stderr == "none failed\n":
                break
            if result.returncode:
                self.assertRegex(result.stderr, "out of memory|Cannot allocate memory")
            else:
                self.assertEqual((result.stdout, result.stderr), (whole, ""), number)
        self.assertGreater(number, 5)

    def test_a_zstd_window_that_does_not_fit_is_not_damage(self):
        recording = Recording()
        recording.sample(10, 0x1000)
        sample = recording.records.pop()
        frame_with_window_of_128_mib = b"\x28\xb5\x2f\xfd\x00\x88"
        raw_block = (len(sample) << 3).to_bytes(3, "little") + sample
        recording.tool_record(Record.COMPRESSED, frame_with_window_of_128_mib + raw_block)
        self.save(recording)
        self.assertEqual(len(self.json("script")["records"]), 1)

        def limit_memory():
            resource.setrlimit(resource.RLIMIT_AS, (100 << 20, 100 << 20))

        self.assert_fails(["script", "--jobs", "1"], "out of memory", preexec_fn=limit_memory)
