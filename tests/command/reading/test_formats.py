"""The files that earlier releases wrote open whole. See tests/formats/README.md."""

import os
import shutil
from collections import Counter

from harness import ROOT
from naming import NamingTest

STORED = ROOT / "tests" / "formats"
IN_KERNEL = "start ask_kernel call kernel_code disk_code"
STACKS = {
    "start ask_kernel": 1,
    "start ask_kernel call": 32,
    IN_KERNEL: 9,
    f"{IN_KERNEL} kernel_code": 1,
    f"{IN_KERNEL} kernel_code kernel_code": 8,
    "start count": 5,
    "start run_compiled compiled_loop": 9,
}


class StoredFormats(NamingTest):
    def named_stacks(self):
        stacks = self.stacks("--strict", "--force")
        self.assertEqual(self.warnings, "")
        named = [[frame for frame in reversed(stack) if frame.get("symbol")] for stack in stacks]
        self.assertTrue(all("tiny.c" in str(stack[0]) for stack in named))
        return Counter(" ".join(frame["symbol"] for frame in stack) for stack in named)

    def test_a_recording(self):
        shutil.copy(STORED / "recording-1.data", self.tmp / "perf.data")
        depths = Counter(len(stack) for stack in self.stacks("--strict", "--no-inline"))
        self.assertEqual(depths, {3: 6, 4: 41, 6: 9, 7: 1, 8: 8})
        self.assertEqual(self.output("evlist"), "cpu-clock\n")
        self.assertIn("hostname : example", self.output("report", "--header-only"))
        self.assertRegex(self.output("buildid-list"), r"59240b10\w{32} /tmp/example/tiny")

    def test_a_recording_with_notes_on_tasks(self):
        shutil.copy(STORED / "recording-2.data", self.tmp / "perf.data")
        stalls = self.json("sched", "why", "--strict", "--workload")["stalls"]
        calls = [(link["call"], link["object"]) for s in stalls for link in s["chain"]]
        self.assertIn(("flock", "/tmp/example/lock"), calls)
        quota = next(s["queue"]["throttled"] for s in stalls if s["evidence"] == "throttled")
        found = [quota[key] for key in ("cgroup", "quota_ns", "period_ns")]
        self.assertEqual(found, ["/example", 10_000_000, 100_000_000])
        earlier = next(s for s in stalls if s["began_earlier"])
        self.assertEqual((earlier["comm"], earlier["length_ns"] // 1_000_000), ("enter", 624))
        steps = self.json("sched", "path", "--pid", "5909")["steps"]
        self.assertIn("./queue --once", [step["command"] for step in steps])

    def test_a_cache(self):
        self.tool("tar", "xf", STORED / "cache-1.tar.gz")
        stacks = dict(STACKS)
        # This version of the cache keeps no JIT map.
        stacks["start run_compiled"] = stacks.pop("start run_compiled compiled_loop")
        self.assertEqual(self.named_stacks(), stacks)

    def test_a_recording_with_notes_and_its_cache(self):
        self.tool("tar", "xf", STORED / "cache-2.tar.gz")
        stacks = {
            "start ask_kernel call": 7,
            "start count": 1,
            "start run_compiled compiled_loop": 34,
        }
        self.assertEqual(self.named_stacks(), stacks)

    def test_archives(self):
        for version in (1, 2):
            with self.subTest(version):
                self.tool("tar", "xf", STORED / f"archive-{version}.tar.gz")
                self.assertEqual(self.named_stacks(), STACKS)
                os.utime(self.tmp / "perf.data")  # as a copy does
                self.assertEqual(self.named_stacks(), STACKS)
                shutil.rmtree(self.tmp / "perf.data.symbols")
