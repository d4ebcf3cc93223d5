"""What record puts in a recording, by programs of known shape and by perf's reading of it."""

import os
import re
import shutil
import subprocess
from collections import Counter

from harness import PERFSCOPE, compile_program, require, require_recording, rows
from recorder import RecorderTest, closing_count, kernel_version, program

KNOWN_STACK = ("inner", "outer", "main")
KNOWN_FRAMES = r"\n\n\s+\w+ inner\s+\w+ outer\s+\w+ main"


def own_frames(sample):
    return tuple(frame["symbol"] for frame in sample["stack"] if frame["symbol"] in KNOWN_STACK)


class Recording(RecorderTest):
    def setUp(self):
        require_recording()

    def assert_known_stacks(self, *arguments):
        stacks = Counter(own_frames(s) for s in self.samples(*arguments) if s["symbol"] == "inner")
        self.assertEqual(list(stacks), [KNOWN_STACK])
        self.assertGreater(stacks[KNOWN_STACK], 20)


class AgreementWithPerf(Recording):
    def assert_agrees(self, result, *fields):
        """perf, perfscope and the closing line give the same samples."""
        script = ["script", "-G", "-F", ",".join(("comm,tid,time,event,ip,sym", *fields))]
        perfs, ours = rows(self.perf(*script)), rows(self.output(*script))
        self.assertTrue(perfs)
        self.assertEqual(len(perfs), closing_count(result))
        for our_row, perfs_row in zip(ours, perfs):
            if perfs_row[0] == f":{perfs_row[1]}":  # Newer perfs forget a name at the task's exit.
                perfs_row[0] = our_row[0]
        self.assertEqual([row[:5] for row in ours], [row[:5] for row in perfs])
        known = [[row for row in table if row[-1] in KNOWN_STACK] for table in (ours, perfs)]
        self.assertEqual(*known)
        return perfs

    def test_stacks_in_each_form(self):
        forms = [
            "-g",
            "--call-graph fp",
            "--call-graph dwarf",
            "-z -g",
            "-z9 --call-graph dwarf,32768",
        ]
        for options in [*forms, "-g -o -", "-z -g -o -"]:
            with self.subTest(options):
                result = self.record(*options.split(), program(), "spin", 60, binary=True)
                if result.stdout:
                    (self.tmp / "perf.data").write_bytes(result.stdout)
                self.assert_agrees(result)
                self.assert_known_stacks()
                script = ["script", "--no-inline", "-F", "ip,sym"]
                perfs = re.findall(KNOWN_FRAMES, self.perf(*script))
                self.assertGreater(len(perfs), 20)
                self.assertEqual(len(re.findall(KNOWN_FRAMES, self.output(*script))), len(perfs))

    def test_scheduler(self):
        require_recording("sched:sched_switch")
        result = self.perfscope("sched", "record", "-N", "-g", program(), "nap", 5)
        self.assert_agrees(result)
        naps = [row for row in rows(self.perf("sched", "timehist", "--state")) if "S" in row]
        # The sixth is the wait to be launched, if that began after the recording did.
        self.assertIn(sum(row[2].startswith("recorded[") for row in naps), (5, 6))
        with_stacks = {sample["event"] for sample in self.samples() if sample.get("stack")}
        self.assertLessEqual({"sched:sched_switch", "sched:sched_waking"}, with_stacks)
        self.assertNotIn("sched:sched_stat_runtime", with_stacks)

    def test_header(self):
        self.record("-k", "mono", "true", event="{cpu-clock,faults}:u")
        ours = self.perf("report", "--header-only", "-I").splitlines()
        self.assertIn("# group: {cpu-clock,faults}", ours)
        self.assertIn("# clockid: monotonic (1)", ours)
        self.perf_record("true")
        facts = (
            "# hostname",
            "# os rel",
            "# arch",
            "# nrcpus",
            "# cpudesc",
            "# total",
            "# sibling",
        )
        facts += ("# CPU ", "#  L", "# node0 cpu")
        perfs = self.perf("report", "--header-only", "-I").splitlines()
        self.assertEqual(
            *({line for line in text if line.startswith(facts)} for text in (ours, perfs))
        )


class Events(Recording):
    def watched(self):
        require("nm")
        symbols = rows(self.execute("nm", program()).stdout)
        return next(int(row[0], 16) for row in symbols if row[-1] == "watched")

    def test_a_breakpoint_samples_each_store_with_its_address(self):
        event = f"mem:{self.watched():#x}/8:w:u"
        require_recording(event)
        self.record("-d", program(), "store", 300, event=event)
        stores = Counter(map(tuple, rows(self.output("script", "-F", "addr,ip,sym"))))
        self.assertEqual([(row[0], row[-1]) for row in stores], [(f"{self.watched():x}", "store")])
        self.assertEqual(stores.total(), 300)

    def test_a_period_takes_every_nth_event(self):
        event = f"mem:{self.watched():#x}/8:w:u"
        require_recording(event)
        self.record("-c", 10, program(), "store", 300, event=event)
        self.assertEqual(set(self.tally("period")), {10})
        # Each CPU counts for itself.
        self.assertAlmostEqual(len(self.samples()), 30, delta=os.cpu_count() - 1)

    def test_tracepoints_by_pattern(self):
        require_recording("sched:sched_switch")
        self.record("sh", "-c", "/bin/true; /bin/true; :", event="sched:sched_process_e[x]*")
        expected = {"sched:sched_process_exec": 3, "sched:sched_process_exit": 3}
        self.assertEqual(self.tally("event"), expected)
        self.assertEqual(self.output("script").count("filename=/bin/true "), 2)

    def test_filters_apply_to_the_events_before_them(self):
        require_recording("sched:sched_switch")
        self.record(
            *("--filter", 'filename ~ "/bin/*"', "--filter", 'filename != "/bin/false"'),
            *("-e", "sched:sched_process_exit", "sh", "-c", "/bin/true; /bin/false; /bin/true; :"),
            event="sched:sched_process_exec",
            env={"PATH": "/usr/bin"},
        )
        expected = {"sched:sched_process_exec": 2, "sched:sched_process_exit": 4}
        self.assertEqual(self.tally("event"), expected)

    def test_a_wrong_filter_gets_the_fields(self):
        require_recording("sched:sched_switch")
        command = ["record", "-e", "sched:sched_switch", "--filter", "nxt_pid == 1", "true"]
        self.assert_fails(command, "'nxt_pid == 1'", "next_comm, next_pid, next_prio)", status=2)

    def test_the_recorder_can_leave_itself_out(self):
        self.require_root()
        require_recording("sched:sched_switch")
        for options, expected in [([], True), (["--exclude-perf"], False)]:
            arguments = ["-N", "-a", "-e", "sched:sched_switch", *options, "sleep", 0.05]
            recorder = self.start_recorder("record", *arguments)
            recorder.wait()
            self.assertEqual(recorder.pid in self.tally("tid"), expected)

    def test_a_leader_samples_its_members_counts(self):
        store = f"mem:{self.watched():#x}/8:w:u"
        require_recording(store)
        pinned = ["taskset", "-c", max(os.sched_getaffinity(0))]
        group = ["-e", f"{{{store},task-clock:u}}:S", "-c", 10, program(), "store", 300]
        result = self.execute(*pinned, PERFSCOPE, "record", "-N", *group)
        self.assertEqual(closing_count(result), 30)
        self.assertIn("none lost", result.stderr)
        self.assertEqual(self.tally("event"), {store: 30, "task-clock:u": 30})
        self.assertEqual({s["period"] for s in self.samples() if s["event"] == store}, {10})
        script = ["script", "-F", "event,period,ip,sym"]
        self.assertEqual(rows(self.output(*script)), rows(self.perf(*script)))

    def test_an_old_kernel_reads_counts_without_children(self):
        event = "{cpu-clock,faults}:uS"
        result = self.record(program(), "spin", 20, event=event, env=self.model_kernel())
        self.assertIn("leaves out new children", result.stderr)
        self.assertNotIn("inherit", self.output("evlist", "-v"))
        self.assertIn("inner", self.tally("symbol"))

    def test_a_size_limit_ends_the_recording(self):
        result = self.record("--max-size", "20K", program(), "spin", 60_000, status=143)
        self.assertIn("reached --max-size", result.stderr)
        self.assertGreater((self.tmp / "perf.data").stat().st_size, 20 << 10)
        self.assertEqual(len(self.samples()), closing_count(result))

    def test_only_the_recorder_runs_in_real_time(self):
        require("chrt")
        if self.execute("chrt", "-f", 7, "true", status=None).returncode:
            self.skipTest("real-time priority is not allowed")
        result = self.record("-r", 7, "sh", "-c", "chrt -p $PPID; chrt -p $$")
        policies = [row[-1] for row in rows(result.stdout) if "scheduling" in row]
        self.assertEqual(policies, ["SCHED_FIFO", "7", "SCHED_OTHER", "0"])

    def test_deferred_stacks_are_the_plain_ones(self):
        result = self.record("--call-graph", "fp,defer", program(), "spin", 80, status=None)
        if "cannot defer" in result.stderr:
            version = kernel_version()
            self.assertFalse(version >= (6, 19) and os.uname().machine == "x86_64", result.stderr)
            self.skipTest("this kernel cannot defer callchains")
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assert_known_stacks()
        unjoined = self.samples("--no-merge-callchains")
        self.assertNotIn(KNOWN_STACK, map(own_frames, unjoined))

    def test_a_stack_copy_passes_untouched_pages(self):
        self.record("-F", 200, "--call-graph", "dwarf,36864", program(), "sparse", 200)
        stacks = [own_frames(sample) for sample in self.samples() if sample["symbol"] == "inner"]
        self.assertEqual(stacks[-1], KNOWN_STACK)

    def test_off_cpu_has_the_stack_of_each_wait(self):
        require_recording("context-switches:k")
        self.perfscope("record", "-N", "--off-cpu", "--call-graph", "dwarf", program(), "nap", 7)
        waits = [s["stack"] for s in self.samples() if s["event"] == "context-switches"]
        asleep = [{frame["symbol"] for frame in stack} for stack in waits]
        switches = re.findall(
            "SWITCH OUT( preempt)?", self.output("script", "--show-switch-events")
        )
        self.assertEqual(len(switches), len(waits))
        # A nap that is preempted on its way to sleep has one more switch, or only that one.
        naps = [kind for kind, names in zip(switches, asleep) if {"do_nanosleep", "nap"} <= names]
        self.assertIn(7, range(naps.count(""), len(naps) + 1))
        export = ["export", "--off-cpu", "--format", "folded"]
        self.assertNotIn("wake-ups", self.perfscope(*export).stderr)
        self.assertIn("no wake-ups", self.perfscope(*export, "-v").stderr)

    def test_a_delay_skips_the_start_but_not_its_maps(self):
        self.record("-D", 60_000, program(), "spin", 20)
        self.assertEqual(self.samples(), [])
        self.record("-D", 20, "-g", program(), "spin", 150)
        self.assert_known_stacks()

    def test_an_old_kernel_with_a_pmu(self):
        self.perfscope("record", "-N", "-W", program(), "spin", 20, env=self.model_kernel())
        described = self.output("evlist", "-v")
        self.assertRegex(described, r"^cycles(:u)?: .*\|WEIGHT, read_format: ID, .*precise_ip: 2")
        self.assertIn("inner", self.tally("symbol"))


class Targets(Recording):
    def attach(self, choose, **options):
        """Records a running program, and returns the commands that were seen in its function."""
        shutil.copy(program(), self.tmp)
        pipes = dict(stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        server = self.start("./recorded", "serve", 50, **pipes, **options)
        target = choose(server.pid, int(server.stdout.readline()))
        recorder = self.start_recorder("record", "-N", "-e", "cpu-clock:u", *target)
        server.stdin.close()
        server.wait()
        if target == ["-a"]:
            recorder.terminate()
        self.assertEqual(recorder.wait(), 0)
        return {s["comm"] for s in self.samples("--pid", server.pid) if s["symbol"] == "inner"}

    def test_a_process(self):
        self.assertEqual(self.attach(lambda pid, _: ["-p", pid]), {"recorded", "helper"})

    def test_a_thread(self):
        self.assertEqual(self.attach(lambda _, tid: ["-t", tid]), {"helper"})

    def test_a_users_processes(self):
        self.require_root()
        self.tmp.chmod(0o755)
        user = 2_000_000 + os.getpid()
        self.assert_fails(["record", "-u", user], "has no processes")
        self.assertEqual(self.attach(lambda *_: ["-u", user], user=user), {"recorded", "helper"})
        self.assertEqual(set(self.tally("comm")), {"recorded", "helper"})

    def test_every_cpu(self):
        self.require_root()
        self.assertEqual(self.attach(lambda *_: ["-a"]), {"recorded", "helper"})

    def test_one_cpu(self):
        self.require_root()
        cpu = max(os.sched_getaffinity(0))
        self.record("-C", cpu, "taskset", "-c", cpu, program(), "spin", 30)
        self.assertEqual(list(self.tally("cpu")), [cpu])
        self.assertIn("inner", self.tally("symbol"))

    def test_children_unless_told_otherwise(self):
        shell = ["sh", "-c", f"{program()} spin 20; :"]
        self.record(*shell)
        self.assertIn("recorded", self.tally("comm"))
        self.record("--no-inherit", *shell)
        self.assertNotIn("recorded", self.tally("comm"))


class BuildIds(Recording):
    def setUp(self):
        super().setUp()
        self.app, self.rebuilt = self.tmp / "app", compile_program("recorded.c", "-DINNER=renamed")
        shutil.copy(program(), self.app)

    def test_a_rebuild_does_not_spoil_a_profile(self):
        self.perfscope("record", "-e", "cpu-clock:u", "-g", self.app, "spin", 40)
        shutil.copy(self.rebuilt, self.app)
        self.assert_known_stacks()
        self.assertIn("inner", self.perf("script", "-F", "ip,sym"))

    def test_two_builds_at_one_path_stay_apart(self):
        script = f"./app spin 30; sleep 0.5; rm app; cp {self.rebuilt} app; ./app spin 30"
        self.perfscope("record", "-e", "cpu-clock:u", "sh", "-c", script)
        names = {}
        for sample in self.samples("--comms", "app"):
            names.setdefault(sample["pid"], set()).add(sample["symbol"])
        first, second = names.values()
        self.assertFalse(first & {"renamed"})
        self.assertEqual(second & {"inner", "renamed"}, {"renamed"})

    def test_only_binaries_that_were_hit_are_kept(self):
        def kept(*options):
            cache = self.tmp / f"cache{len(options)}"
            command = [*options, "--buildid-dir", cache, self.app, "spin", 40]
            self.perfscope("record", "-e", "cpu-clock/period=15000000/u", *command)
            listed = {os.path.basename(row[1]) for row in rows(self.perf("buildid-list"))}
            self.assertEqual(
                {path.parts[-3] for path in cache.glob("*/**/elf")}, listed - {"[vdso]"}
            )
            return listed

        hit = kept()
        self.assertEqual(hit, {os.path.basename(name) for name in self.tally("dso")})
        self.assertGreater(kept("--buildid-all"), hit)

    def test_the_cache_can_be_left_alone(self):
        self.record(self.app, "spin", 20)
        self.assertIn(str(self.app), self.output("buildid-list"))
        self.perfscope("record", "-B", self.app, "spin", 20)
        self.assertNotRegex(self.output("buildid-list"), "[0-9a-f]{40}")
        self.assertFalse((self.tmp / ".debug").exists())
