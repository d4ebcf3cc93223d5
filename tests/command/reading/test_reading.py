"""Every form of recording gives the same samples, in time order."""

import gzip
import os
import random
import resource
import struct
import subprocess
import tarfile

from generator import Branch, Event, Read, Recording
from harness import PERFSCOPE, SANITIZED, CommandTest
from samples import samples_of, stacks_of

EVERY_FIELD = (
    "identifier addr id stream_id read callchain raw branch_stack regs_user stack_user "
    "weight_struct data_src transaction regs_intr phys_addr cgroup data_page_size "
    "code_page_size aux"
)


class Forms(CommandTest):
    def check_form(self, big_endian=False, piped=False, **form):
        app = self.binary("app", "main work")
        recording = Recording(Event("cycles", "callchain"), big_endian=big_endian)
        recording.process(10, "app", app)
        for period in range(1, 3001):
            recording.sample(10, app.stack("work main"), period=period, cpu=period % 3)
            if period % 500 == 0:
                recording.round()
        path = self.save(recording, **form)
        source = dict(input=path.read_bytes()) if piped else {}
        samples = samples_of(self, "--strict", "-i", "-" if piped else path, **source)
        self.assertEqual([sample.period for sample in samples], list(range(1, 3001)))
        self.assertEqual(
            {(s.comm, s.tid, *s.stack) for s in samples}, {("app", 10, "work", "main")}
        )

    def test_files_and_pipes_in_both_byte_orders_and_both_compressions(self):
        for form in ("file", "pipe"):
            for big_endian in (False, True):
                for zstd in (0, 1, 2):
                    with self.subTest(form=form, big_endian=big_endian, zstd=zstd):
                        self.check_form(big_endian, form=form, zstd=zstd, payload=1001)

    def test_standard_input_takes_both_forms(self):
        self.check_form(piped=True, form="pipe", zstd=1)
        self.check_form(piped=True, form="file")

    def test_directory(self):
        self.check_form(form="directory", name="plain")
        self.check_form(form="directory", name="packed", zstd=1)

    def test_old_magic_and_32_bit_recorders(self):
        for big_endian in (False, True):
            self.check_form(big_endian, version=1)
            self.check_form(big_endian, bitmap32=True)
            self.assertIn("generated", self.output("report", "--header-only"))

    def test_attributes_of_any_size(self):
        for size in (64, 72, 96, 112, 136, 144, 512):
            with self.subTest(size=size):
                self.check_form(attr_size=size)

    def test_the_field_after_every_other_is_found(self):
        for big_endian in (False, True):
            event = Event("cycles", EVERY_FIELD, regs_user=0b111, regs_intr=0b11, stack_user=16)
            recording = Recording(event, big_endian=big_endian)
            recording.sample(
                10,
                [0x1234],
                read=[Read(event, 7)],
                raw=b"abc",
                branch_stack=[Branch(0x10, 0x20, mispredicted=True, cycles=9)],
                regs_intr={0: 1},
                phys_addr=0xABC000,
                aux=bytes(8),
            )
            self.save(recording)
            words = self.output("script", "--strict", "-F", "period,brstack,phys_addr").split()
            self.assertEqual((words[0], words[2]), ("7", "abc000"))
            self.assertTrue(words[1].startswith("0x10/0x20/M/-/-/9"), words)

    def test_each_counter_of_a_group_that_moved_is_a_sample(self):
        leader, member = Event("cycles", "read id", read_format="group id"), Event("branches", "id")
        recording = Recording(leader, member)
        for totals in ((100, 5), (250, 5), (300, 12)):
            recording.sample(10, 0x1000, read=[Read(leader, totals[0]), Read(member, totals[1])])
        self.save(recording)
        self.assertEqual(
            self.output("script", "-F", "period,event").split(),
            "100 cycles: 5 branches: 150 cycles: 50 cycles: 7 branches:".split(),
        )


class Order(CommandTest):
    def test_a_record_may_be_older_than_the_previous_round(self):
        recording = Recording()
        for times in ([50, 60, 10, 70], [20, 80], [75, 90]):
            for time in times:
                recording.sample(10, 0x1000, time=time)
            recording.round()
        self.save(recording)
        self.assertEqual([s.time for s in samples_of(self)], [10, 20, 50, 60, 70, 75, 80, 90])

    def test_equal_times_keep_file_order(self):
        recording = Recording()
        for period, time in enumerate([5, 9, 5, 9, 5], 1):
            recording.sample(10, 0x1000, time=time, period=period)
        self.save(recording)
        self.assertEqual([s.period for s in samples_of(self)], [1, 3, 5, 2, 4])

    def test_a_record_that_is_too_late_is_delivered_and_counted(self):
        recording = Recording()
        for time in (100, 200, 300, 50):
            recording.sample(10, 0x1000, time=time)
            recording.round()
        self.save(recording)
        self.assertEqual(sorted(s.time for s in samples_of(self)), [50, 100, 200, 300])
        self.assertIn("1 records came too late", self.perfscope("script").stderr)

    def test_a_recording_without_rounds_is_sorted_in_less_memory_than_it_takes(self):
        recording = Recording(Event("cycles", "raw"))
        padding, count = bytes(50_000), 3000
        for cpu in range(4):
            for time in range(1 + cpu, count + 1, 4):
                recording.sample(10, 0x1000, time=time, cpu=cpu, raw=padding)
        data = recording.to_bytes("pipe")

        def limit_memory():
            if not SANITIZED:
                resource.setrlimit(resource.RLIMIT_AS, (len(data), len(data)))

        samples = samples_of(self, "-i", "-", "--jobs", "1", input=data, preexec_fn=limit_memory)
        self.assertEqual([sample.time for sample in samples], list(range(1, count + 1)))


class Skipping(CommandTest):
    def around(self, add, form="file"):
        recording = Recording(Event("cycles", "id"), Event("branches", "id"))
        recording.sample(10, 0x1000, period=1)
        add(recording)
        recording.sample(10, 0x1000, period=2)
        self.save(recording, form=form)
        self.assertEqual([sample.period for sample in samples_of(self, "--strict")], [1, 2])
        return self.perfscope("script").stderr

    def test_unknown_records_are_counted(self):
        def add(recording):
            for kind in (40, 200, 0x7FFFFFFF):
                recording.tool_record(kind, bytes(range(24)))

        self.assertIn("3 records of unknown types were skipped", self.around(add))

    def test_a_sample_of_an_unknown_event_is_counted(self):
        warning = self.around(lambda recording: recording.sample(10, 0x1000, id=999))
        self.assertIn("1 samples name an event", warning)

    def test_aux_data_is_skipped_with_a_note(self):
        def add(recording):
            recording.tool_record(71, struct.pack("<Q32x", 600_000), following=b"\x09" * 600_000)

        for form in ("file", "pipe"):
            self.assertIn("600000 bytes of AUX trace data", self.around(add, form))


class Damage(CommandTest):
    COUNT = 60

    def recording(self):
        recording = Recording(Event("cycles", "callchain"))
        for period in range(1, self.COUNT + 1):
            recording.sample(10, [0x1000, 0x2000], period=period)
        return recording

    def periods(self):
        return [sample.period for sample in samples_of(self)]

    def test_reading_resumes_after_a_damaged_record(self):
        size = len(self.recording().records[0])
        faults = {
            "size 0": lambda record: record[:6] + bytes(2) + record[8:],
            "size past the end": lambda record: record[:6] + b"\xf8\xff" + record[8:],
            "a chain that overruns": lambda record: record[:48] + b"\xff" * 8 + record[56:],
            "the type of AUX data": lambda record: struct.pack("<I", 71) + record[4:],
            "the type of tracing data": lambda record: struct.pack("<I", 66) + record[4:],
            "the type of a round": lambda record: struct.pack("<I", 68) + record[4:],
            "zeros": lambda record: bytes(size),
            "noise": lambda record: random.Random(1).randbytes(size),
            "size of three": lambda record: record[:6] + struct.pack("<H", 3 * size) + record[8:],
        }
        for name, spoil in faults.items():
            with self.subTest(name):
                recording = self.recording()
                recording.records[20] = spoil(recording.records[20])
                offset = self.save(recording).read_bytes().index(recording.records[19]) + size
                self.assertEqual(self.periods(), [*range(1, 21), *range(22, self.COUNT + 1)])
                warning = f"at offset {offset:#x} ({size} bytes skipped); 59 samples kept"
                self.assertIn(warning, self.perfscope("script").stderr)
                self.assertIn(warning, " ".join(self.output("doctor").split()))
                self.assert_fails(["report", "--strict"], "perf.data", f"{offset:#x}")

    def test_a_cut_file_gives_its_whole_records(self):
        recording = self.recording()
        for form in ("file", "pipe"):
            data = recording.to_bytes(form)
            (self.tmp / "perf.data").write_bytes(data[: data.index(recording.records[40]) + 20])
            self.assertEqual(self.periods(), list(range(1, 41)))
            self.assertIn("40 samples kept", self.perfscope("script").stderr)
            self.perfscope("script", "--strict", status=1)

    def test_a_killed_recorder_leaves_a_readable_file(self):
        for zstd in (0, 1):
            self.save(self.recording(), unfinished=True, zstd=zstd)
            self.assertEqual(self.periods(), list(range(1, self.COUNT + 1)))
            self.assertIn("killed or is still writing", self.perfscope("script").stderr)

    def test_a_finished_file_without_records_is_not_damaged(self):
        self.save(Recording())
        self.assertEqual(stacks_of(self, "--strict"), [])

    def test_lost_feature_sections_cost_no_sample(self):
        recording = self.recording()
        data = recording.to_bytes()
        end = data.index(recording.records[-1]) + len(recording.records[-1])
        (self.tmp / "perf.data").write_bytes(data[:end])
        self.assertEqual(len(self.periods()), self.COUNT)
        self.assertIn("feature sections are missing", self.perfscope("script").stderr)

    def test_a_file_that_shrinks_is_an_error(self):
        recording = self.recording()
        recording.append(recording.records[-1] * 200_000)
        path = self.save(recording)
        pipes = dict(stdout=subprocess.PIPE, stderr=subprocess.PIPE, env=self.environment())
        pipes["env"]["TSAN_OPTIONS"] += ":report_thread_leaks=0"  # a signal's handler joins none
        with subprocess.Popen([PERFSCOPE, "script", "-i", path], **pipes) as script:
            script.stdout.read(1)
            os.truncate(path, 4096)
            self.assertIn(b"shrank", script.communicate()[1])
        self.assertEqual(script.returncode, 1)

    def test_a_full_disk_is_an_error(self):
        self.save(self.recording())
        with open("/dev/full", "wb") as full:
            self.assertIn("No space left", self.perfscope("script", stdout=full, status=1).stderr)


class LostFormats(CommandTest):
    def test_a_kernel_is_not_blamed_when_there_is_no_sample_to_try(self):
        path = self.perf_record("-N", "true", event="sched:sched_process_fork")
        data = path.read_bytes()
        path.write_bytes(data[: sum(struct.unpack_from("<QQ", data, 40))])
        self.assertIn("missing; no sample was found to check", self.perfscope("script").stderr)


class Refusals(CommandTest):
    def test_a_compressed_file_gets_the_command_that_was_run(self):
        packed = gzip.compress(Recording().to_bytes())
        (self.tmp / "x.gz").write_bytes(packed)
        wanted = ": gzip -dc x.gz | perfscope sched timehist -i -\n"
        self.assert_fails(["sched", "timehist", "-i", "x.gz"], wanted)
        wanted = ": ... | gzip -dc | perfscope script -i -\n"
        self.assert_fails(["script", "-i", "-"], wanted, input=packed)

    def test_a_tar_archive_gets_the_command_that_unpacks_it(self):
        path = self.save(Recording())
        for name, mode in (("packed", "w"), ("p.tgz", "w:gz"), ("p.tar.xz", "w:xz")):
            with tarfile.open(self.tmp / name, mode) as archive:
                archive.add(path, path.name)
            self.assert_fails(["report", "-i", name], f"unpack it with: tar xf {name}\n")

    def test_what_is_not_a_recording_gets_one_line(self):
        data = Recording().to_bytes()
        files = {
            "empty": (b"", "the file is empty"),
            "foreign": (b"\x7fELF" + bytes(200), "not a perf.data recording"),
            "short": (data[:50], "ends inside its header"),
            "a b.gz": (gzip.compress(data), "gzip -dc 'a b.gz' | perfscope report -i -"),
            "text": (b"app  812 [001]  4.123456:  250000 cpu-clock:\n", "'perf script'"),
            "stride": (data[:16] + struct.pack("<Q", 1 << 40) + data[24:], "limit of 4096"),
            "table": (data[:32] + struct.pack("<Q", 1 << 60) + data[40:], "attribute table"),
        }
        for name, (contents, cause) in files.items():
            with self.subTest(name):
                (self.tmp / name).write_bytes(contents)
                self.assert_fails(["report", "-i", name], name, cause)

    def test_a_missing_file_and_a_plain_directory(self):
        self.assert_fails(["report", "-i", "absent"], "absent", "No such file")
        os.mkdir(self.tmp / "folder")
        self.assert_fails(["report", "-i", "folder"], "folder", "a directory")
