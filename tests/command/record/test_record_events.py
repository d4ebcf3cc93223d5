"""From options and sysfs to attributes. Nothing here needs permission to record."""

import platform

from harness import RECORDINGS, require_recording, rows
from recorder import RecorderTest, attributes, program

INTEL_FORMAT = {"event": "config:0-7", "umask": "config:8-15", "ldlat": "config1:0-15"}
MEMORY_EVENTS = {"mem-loads": "event=0xcd,umask=0x1,ldlat=3", "mem-stores": "event=0xd0,umask=0x82"}
INTEL = {"type": 4, "format": INTEL_FORMAT, "events": MEMORY_EVENTS}
AMD = {"type": 4, "format": {"event": "config:0-7,32-35", "edge": "config:18"}}
IBS = {"type": 11, "format": {"cnt_ctl": "config:19"}}
HYBRID = {
    "cpu_atom": {"type": 10, "cpus": "1-1023", "format": INTEL_FORMAT, "events": MEMORY_EVENTS},
    "cpu_core": INTEL
    | {"cpus": "0", "events": MEMORY_EVENTS | {"mem-loads-aux": "event=0x03,umask=0x82"}},
}


class Attributes(RecorderTest):
    def assert_fields(self, event, **expected):
        self.assertEqual({name: event.get(name) for name in expected}, expected)

    def only(self, *arguments, **options):
        (event,) = self.planned(*arguments, "true", **options).values()
        return event


class Syntax(Attributes):
    def test_kinds_of_event(self):
        cases = {
            "branch-instructions": dict(type=None, config="0x4"),
            "dTLB-store-misses": dict(type="3", config="0x10103"),
            "cs": dict(type="1", config="0x3"),
            "r1a8": dict(type="4", config="0x1a8"),
            "mem:0x1000": dict(type="5", bp_type="3", config1="0x1000", config2="0x4"),
            "mem:0x1000/8:w:u": dict(bp_type="2", config2="0x8", exclude_kernel="1"),
            "cpu/event=0x1c0,edge/": dict(type="4", config="0x1000400c0"),
            "cpu/config=5,config1=6/k": dict(config="0x5", config1="0x6", exclude_user="1"),
            "cycles:upp": dict(exclude_user=None, exclude_kernel="1", precise_ip="2"),
            "cycles:GID": dict(exclude_host="1", exclude_idle="1", pinned="1"),
            "faults/period=7/": dict(sample_freq="7", freq=None, sample_type="IP|TID|TIME"),
            "faults/call-graph=dwarf,stack-size=99/": dict(sample_stack_user="104"),
        }
        env = self.model_sysfs(cpu=AMD)
        for text, expected in cases.items():
            with self.subTest(text):
                self.assert_fields(self.only("-e", text, env=env), **expected)

    def test_a_pmus_own_events_take_more_terms(self):
        env = self.model_sysfs(cpu=INTEL)
        for text, latency in [("mem-loads:u", "0x3"), ("cpu/mem-loads,ldlat=64/", "0x40")]:
            self.assert_fields(self.only("-e", text, env=env), config="0x1cd", config1=latency)

    def test_terms_that_start_like_a_raw_config(self):
        terms = {"event": "config:0-7", "rand_en": "config:57", "rdpmc": "config1:1"}
        env = self.model_sysfs(cpu={"type": 4, "format": terms | {"ref": "config:9"}})
        for term, config, config1 in [
            ("rand_en=1", "0x200000000000011", None),
            ("rdpmc", "0x11", "0x2"),
            ("ref", "0x211", None),
            ("r1a8", "0x1a8", None),
        ]:
            event = self.only("-e", f"cpu/event=0x11,{term}/", env=env)
            self.assert_fields(event, config=config, config1=config1)

    def test_a_group_is_started_by_its_leader(self):
        events = self.planned("-e", "{cs,faults:k}:u,cpu-clock/name='last'/", "true")
        self.assertEqual(list(events), ["cs", "faults:k", "last"])
        self.assert_fields(events["cs"], disabled="1", exclude_kernel="1", mmap="1")
        self.assert_fields(events["faults:k"], disabled=None, exclude_kernel=None, mmap=None)
        self.assert_fields(events["last"], disabled="1", exclude_kernel=None)

    def test_each_kind_of_core_gets_its_own_cycles(self):
        events = self.planned("true", env=self.model_sysfs(**HYBRID))
        self.assert_fields(
            events["cpu_atom/cycles/"], config="0xa00000000", cpus="1-1023", mmap=None
        )
        self.assert_fields(events["cpu_core/cycles/"], config="0x400000000", cpus="0")
        self.assert_fields(events["dummy:u"], cpus=None, mmap="1")

    def test_options(self):
        cases = {
            "-F 99": dict(sample_freq="99", freq="1", sample_type="IP|TID|TIME|PERIOD"),
            "-F 0100": dict(sample_freq="100"),
            "-F 0x10": dict(sample_freq="16"),
            "--call-graph fp,32,defer": dict(sample_max_stack="32", defer_callchain="1"),
            "--call-graph lbr": dict(
                branch_sample_type="USER|CALL_STACK|NO_FLAGS|NO_CYCLES|HW_INDEX"
            ),
            "-b -c 9": dict(branch_sample_type="ANY", sample_type="IP|TID|TIME|BRANCH_STACK"),
            "-j any_call,u": dict(branch_sample_type="USER|ANY_CALL"),
            "-j k": dict(branch_sample_type="KERNEL|ANY"),
            "-dW -c 9": dict(sample_type="IP|TID|TIME|ADDR|DATA_SRC|WEIGHT_STRUCT", mmap_data="1"),
            "-R --phys-data -c 9": dict(sample_type="IP|TID|TIME|CPU|RAW|PHYS_ADDR"),
            "-k CLOCK_BOOTTIME": dict(use_clockid="1", clockid="7"),
            "--switch-events --no-bpf-event": dict(context_switch="1", ksymbol=None),
            "--all-kernel -i": dict(exclude_user="1", inherit=None),
            "-TP -c 9 --sample-identifier": dict(sample_type="IP|TID|TIME|PERIOD|IDENTIFIER"),
            "--no-period --no-buffering": dict(sample_type="IP|TID|TIME", wakeup_watermark="1"),
            "-c 9 --transaction --data-page-size --code-page-size": dict(
                sample_type="IP|TID|TIME|TRANSACTION|DATA_PAGE_SIZE|CODE_PAGE_SIZE"
            ),
            "-g --user-callchains": dict(exclude_callchain_kernel="1", exclude_callchain_user=None),
            "--call-graph dwarf --kernel-callchains": dict(
                exclude_callchain_user="1", sample_stack_user=None
            ),
        }
        if platform.machine() == "x86_64":
            cases["--user-regs=sp,BP -I"] = dict(
                sample_regs_user="0xc0", sample_regs_intr="0xff0fff"
            )
        for options, expected in cases.items():
            with self.subTest(options):
                self.assert_fields(self.only("-e", "cs", *options.split()), **expected)

    def test_mistakes(self):
        cases = {
            "-e cylces": "did you mean 'cycles'",
            "-e cycles:z": "'z' is not one of the modifiers",
            "-e cycles:pppp": "highest precision",
            "-e {cs,faults": "a group is",
            "-e cpu/event=1": "closing '/'",
            "-e cpu/evnt=1/": "its terms are edge, event, config",
            "-e cpu/event=0x1000/": "event is at most 4095",
            "-e cs/edge/": "'edge' is not one of the terms",
            "-e cs/name=/": "the name is empty",
            "-e mem:here": "mem:ADDRESS",
            "-c 5 -F 5": "exclude each other",
            "-F 0": "from 1 to",
            "--call-graph dwarf,70000": "from 1 to 65528",
            "--call-graph lbr -b": "excludes -b",
            "-m 3X": "neither a number of pages",
            "-m 99999999999G": "limit of 1G",
            "-z23": "from 1 to 22",
            "--user-regs=zz": "'zz' is not a register",
            "--filter x -e cs": "must follow an -e that names a tracepoint",
            "-e cs --filter x": "must follow an -e that names a tracepoint",
            "-e cs --exclude-perf": "needs a tracepoint",
            "-e {cs,faults/period=2/}:S": "only a group's leader has a rate",
            "--no-timestamp": "always have times",
            "--user-callchains --kernel-callchains": "exclude each other",
            "--max-size 1.5M": "not a size",
            "-r 100": "from 1 to 99",
            "-u no-such-user": "there is no user",
            "-p x": "not a process or thread id",
        }
        env = self.model_sysfs(cpu=AMD)
        for options, phrase in cases.items():
            with self.subTest(options):
                self.assert_fails(["record", *options.split(), "true"], phrase, status=2, env=env)


class MemoryEvents(Attributes):
    FIELDS = "IP|TID|TIME|ADDR|CPU|PERIOD|IDENTIFIER|DATA_SRC|PHYS_ADDR|WEIGHT_STRUCT"

    def memory(self, *arguments, **pmus):
        env = self.model_sysfs(**pmus)
        return self.planned(*arguments, "true", command=("c2c", "record"), env=env)

    def test_intel(self):
        events = self.memory("-u", cpu=INTEL)
        self.assertEqual(list(events), ["cpu/mem-loads,ldlat=30/P", "cpu/mem-stores/P"])
        loads, stores = events.values()
        common = dict(type="4", precise_ip="3", exclude_kernel="1", sample_type=self.FIELDS)
        self.assert_fields(loads, config="0x1cd", config1="0x1e", mmap_data="1", **common)
        self.assert_fields(stores, config="0x82d0", config1=None, **common)

    def test_mem_takes_physical_addresses_and_stores_only_if_wanted(self):
        env = self.model_sysfs(cpu=INTEL)
        loads = self.planned("-t", "load", "true", command=("mem", "record"), env=env)
        both = self.planned("-p", "--ldlat", "64", "true", command=("mem", "record"), env=env)
        self.assertEqual(list(loads), ["cpu/mem-loads,ldlat=30/P"])
        self.assertEqual(list(both), ["cpu/mem-loads,ldlat=64/P", "cpu/mem-stores/P"])
        self.assertNotIn("PHYS_ADDR", loads["cpu/mem-loads,ldlat=30/P"]["sample_type"])
        self.assertIn("PHYS_ADDR", both["cpu/mem-stores/P"]["sample_type"])

    def test_chosen_kinds_and_options_after_dashes(self):
        (loads,) = self.memory(
            "-k", "-l", 64, "-e", "ldlat-loads", "--", "-F", 9, cpu=INTEL
        ).values()
        self.assert_fields(loads, config1="0x40", exclude_user="1", sample_freq="9")

    def test_the_auxiliary_event_leads_the_loads(self):
        events = self.memory(**HYBRID)
        self.assertEqual(len(events), 6)
        self.assert_fields(events["cpu_core/mem-loads-aux/"], config="0x8203", disabled="1")
        self.assert_fields(events["cpu_core/mem-loads,ldlat=30/"], disabled=None, precise_ip="3")
        self.assert_fields(events["cpu_atom/mem-loads,ldlat=30/P"], type="10", disabled="1")

    def test_amd(self):
        events = self.memory(cpu=AMD, ibs_op=IBS)
        self.assert_fields(events["ibs_op//"], type="11", config=None, precise_ip=None)

    def test_real_recordings_have_the_same_attributes(self):
        if not RECORDINGS:
            self.skipTest("RECORDINGS does not name a folder of real recordings")
        cases = {
            "c2c-intel-false-sharing": ("-u -F 30000", dict(cpu=INTEL)),
            "c2c-intel-callchains": ("-g -F 75000", dict(cpu=INTEL)),
            "c2c-amd-ibs": ("-c 10000 -e mem-ldst --user-regs=sp,bp", dict(ibs_op=IBS)),
        }
        for name, (options, pmus) in cases.items():
            real = attributes(self.output("evlist", "-v", "-i", RECORDINGS / f"{name}.data"))
            ours = self.memory(*options.split(), **pmus)
            self.assertTrue(real)
            self.assertEqual(list(ours), list(real))
            for event, fields in real.items():
                sampled = set(fields.pop("sample_type").replace("|ID|", "|IDENTIFIER|").split("|"))
                self.assertLessEqual(sampled, set(ours[event].pop("sample_type").split("|")))
                fields.pop("bpf_event", None)
                fields.update(size="128", use_clockid="1", clockid="1")
                if fields.get("config1") == "0x1f":  # perf adds the bits of sysfs's default, 3
                    fields["config1"] = "0x1e"
                self.assertEqual(ours[event], fields)

    def test_listing(self):
        env = self.model_sysfs(cpu=AMD, ibs_op=IBS)
        listed = self.output("c2c", "record", "-e", "list", env=env).splitlines()
        self.assertEqual(listed[0], "ldlat-loads  : not on this machine")
        self.assertEqual(listed[2], "mem-ldst     : available as ibs_op//")
        self.assert_fails(["c2c", "record", "-e", "ldlat-loads", "true"], "has no", env=env)

    def test_timer_samples_stand_in(self):
        forced, missing = self.memory("--software", cpu=INTEL), self.model_sysfs()
        self.assertEqual(list(forced), ["cpu-clock:u"])
        fields = "IP|TID|TIME|CPU|PERIOD|REGS_USER"
        self.assert_fields(
            forced["cpu-clock:u"], sample_type=fields, sample_freq="250000", mmap_data="1"
        )
        require_recording()
        result = self.perfscope("c2c", "record", "-N", program(), "spin", 20, env=missing)
        self.assertIn("no memory events", result.stderr)
        self.assertEqual(attributes(self.output("evlist", "-v")), forced)


class Listing(RecorderTest):
    def test_a_pmus_events(self):
        env = self.model_sysfs(cpu=INTEL | {"events": MEMORY_EVENTS | {"mem-loads.unit": "x"}})
        listed = self.json("list", "pmu", env=env)["events"]
        self.assertEqual([event["name"] for event in listed], ["cpu/mem-loads/", "cpu/mem-stores/"])
        self.assertEqual(listed[1]["terms"], "event=0xd0,umask=0x82")
        self.assertEqual(
            self.output("list", "--details", "*-stores/", env=env),
            f"  {'cpu/mem-stores/':50} [Kernel PMU event]\n        event=0xd0,umask=0x82\n",
        )

    def test_software_events_and_tracepoints_are_perfs(self):
        require_recording("sched:sched_switch")
        for kind in ("sw", "sched:*"):
            perfs = [
                row for row in rows(self.perf("list", kind)) if row[-2:] != ["[Tool", "event]"]
            ]
            ours = rows(self.output("list", kind))
            self.assertTrue(ours)
            self.assertEqual(ours, [row for row in perfs if row[-1] == "event]"])

    def test_all_that_is_listed_can_be_selected(self):
        require_recording()
        names = self.output("list", "--raw-dump", "hw", "sw", "cache").split()
        self.assertIn("cpu-clock", names)
        self.assertLessEqual({"cpu-clock", "page-faults"}, set(self.planned("-e", ",".join(names))))
