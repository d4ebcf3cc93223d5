"""Adding build ids to a recording."""

import os

from generator import Event, Recording
from harness import CommandTest, require_recording, rows


class BuildIds(CommandTest):
    def setUp(self):
        self.app = self.binary("app", "main work")
        self.library = self.binary("lib.so", "helper", start=0x7F0000001000)
        self.idle = self.binary("idle.so", "never", start=0x7F1000001000)

    def recording(self, *fields):
        recording = Recording(Event("cycles", " ".join(["callchain", *fields])))
        recording.process(10, "app", self.app, self.library, self.idle)
        recording.sample(10, [self.app["work"], self.library["helper"]])
        recording.fork(11, 10)
        recording.sample(11, [self.app["main"]])
        recording.build_ids.clear()
        return recording

    def listed(self, *arguments):
        return {path: digits for digits, path in rows(self.output("buildid-list", *arguments))}

    def ids(self, *binaries):
        return {str(binary.path): binary.build_id.hex() for binary in binaries}

    def maps(self):
        text = self.output("script", "--show-mmap-events", "-i", "out")
        return [line for line in text.splitlines() if "PERF_RECORD_MMAP" in line]

    def test_hit_binaries_are_listed_once_in_a_file(self):
        for form in "file", "pipe":
            self.save(self.recording(), form=form)
            self.assertEqual(self.perfscope("inject", "-b", "-o", "out").stderr, "")
            self.perfscope("inject", "-b", "-i", "out", "-o", "twice")
            expected = self.ids(self.app, self.library)
            self.assertEqual(self.listed("-i", "out"), expected)
            self.assertEqual(len(rows(self.output("buildid-list", "-i", "twice"))), 2)
        self.assertEqual({p: i for i, p in rows(self.perf("buildid-list", "-i", "out"))}, expected)

    def test_all_binaries_are_listed_on_request(self):
        self.save(self.recording())
        self.perfscope("inject", "--buildid-all", "-o", "out")
        self.assertEqual(self.listed("-i", "out"), self.ids(self.app, self.library, self.idle))

    def test_the_ids_lead_to_the_cache_once_the_binaries_are_gone(self):
        self.save(self.recording())
        expected = self.output("script")
        self.assertIn("helper", expected)
        options = "-b", "-B", "--buildid-all", "--mmap2-buildid-all"
        pipes = [self.output("inject", option, binary=True) for option in options]
        self.perfscope("buildid-cache", "-a", "app,lib.so")
        self.app.path.unlink()
        self.library.path.unlink()
        self.assertNotIn("helper", self.output("script"))
        for option, piped in zip(options, pipes, strict=True):
            with self.subTest(option):
                self.assertEqual(self.output("script", input=piped), expected)
                self.assertIn("helper", self.perf("script", "-i", "-", input=piped))

    def test_only_hit_maps_are_kept(self):
        self.save(self.recording())
        self.perfscope("inject", "-B", "-o", "out")
        self.assertEqual(self.output("script", "-i", "out"), self.output("script"))
        binaries = self.app, self.library, self.app
        for line, binary in zip(self.maps(), binaries, strict=True):
            self.assertIn(binary.build_id.hex(), line)

    def test_all_maps_are_kept_on_request_or_if_data_may_lie_in_them(self):
        for option, fields in ("--mmap2-buildid-all", ()), ("-B", ("addr",)):
            self.save(self.recording(*fields))
            self.perfscope("inject", option, "-o", "out")
            for line, binary in zip(self.maps(), (self.app, self.library, self.idle), strict=True):
                self.assertIn(binary.build_id.hex(), line)

    def test_a_missing_binary_keeps_its_map_and_gets_no_id(self):
        self.save(self.recording())
        self.library.path.unlink()
        self.assertIn("lib.so", self.perfscope("inject", "-b", "-B", "-o", "out").stderr)
        self.assertEqual(self.listed("-i", "out"), self.ids(self.app))
        self.assertEqual(self.output("script", "-i", "out"), self.output("script"))

    def test_known_ids_replace_recorded_ones(self):
        recording = self.recording()
        recording.build_id(self.app.path, self.app.build_id)
        self.save(recording)
        (self.tmp / "list").write_text(f"{'cd' * 20} {self.library.path}\r\n\n")
        known = f"{'ab' * 20} {self.app.path},file://list"
        self.perfscope("inject", "-b", "--known-build-ids", known, "-o", "out")
        expected = {str(self.app.path): "ab" * 20, str(self.library.path): "cd" * 20}
        self.assertEqual(self.listed("-i", "out"), expected)
        self.assert_fails(["inject", "-b", "--known-build-ids", "xyz /a"], "'xyz /a'", status=2)

    def test_the_running_kernel_is_listed_with_or_without_its_cached_symbols(self):
        require_recording()
        if os.geteuid():
            self.skipTest("this needs root")
        command = "-e", "cpu-clock:k", "--", "dd", "if=/dev/zero", "of=/dev/null", "count=99999"
        piped = self.perf("record", "-q", "--no-bpf-event", "-o", "-", *command, binary=True)
        kernel = self.output("buildid-list", "-k").strip()
        for _ in "without", "with":
            self.perfscope("inject", "-b", "-o", "out", input=piped)
            self.assertEqual(self.listed("-i", "out")["[kernel.kallsyms]"], kernel)
            self.perfscope("record", *command)
