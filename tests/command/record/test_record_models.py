"""Recording on models of other machines, whose kernels refuse what this one would accept."""

import os
import platform

from harness import require, require_recording
from recorder import RecorderTest, attributes, program

FORMAT = {"event": "config:0-7", "umask": "config:8-15", "ldlat": "config1:0-15"}
LOADS = {"mem-loads": "event=0xcd,umask=0x1,ldlat=3", "mem-stores": "event=0xd0,umask=0x82"}
WITH_LEADER = LOADS | {"mem-loads-aux": "event=0x03,umask=0x82"}
FIRST, OTHERS, ALL = "0", "1-1023", "0-1023"


def core(number, cpus, **events):
    return {"type": number, "cpus": cpus, "format": FORMAT, "events": events}


def ibs(**terms):
    return {"cpu": {"type": 4}, "ibs_op": {"type": 11, "format": {"cnt_ctl": "config:19"} | terms}}


HYBRID = {"cpu_core": core(4, FIRST, **WITH_LEADER), "cpu_atom": core(10, OTHERS, **LOADS)}
NO_E_CORES = {"cpu_core": core(4, ALL, **WITH_LEADER), "cpu_atom": core(10, "", **LOADS)}
BIG_LITTLE = {"armv8_cortex_a55": core(8, FIRST), "armv8_cortex_a76": core(9, OTHERS)}
ONE_ARM = {"armv8_pmuv3_0": core(8, ALL)}
APPLE = {
    "apple_firestorm_pmu": core(8, FIRST, cycles="event=0x02"),
    "apple_icestorm_pmu": core(9, OTHERS, cycles="event=0x02"),
}


def split(pmus):
    return [f"{name}/cycles/" for name in sorted(pmus)]


# Linux, its driver, each CPU's PMU, sysfs, and what plain `record` samples there.
MODELS = {
    "hybrid": (601, "intel", "4 10", HYBRID, split(HYBRID)),
    "no E-cores": (612, "intel", "4", NO_E_CORES, ["cycles"]),
    "hybrid without interrupts": (612, "no-interrupt", "4 10", HYBRID, ["cpu-clock"]),
    "big.LITTLE 4.19": (419, "arm", "8 9", BIG_LITTLE, split(BIG_LITTLE)),
    "big.LITTLE 6.1": (601, "arm", "8 9", BIG_LITTLE, split(BIG_LITTLE)),
    "big.LITTLE 6.12": (612, "arm", "8 9", BIG_LITTLE, split(BIG_LITTLE)),
    "one PMU fails": (612, "arm", "8 0", BIG_LITTLE, ["cpu-clock"]),
    "a core without a driver": (
        (612, "arm", "8 0", {"armv8_a": core(8, FIRST), "armv8_b": core(9, "1023")}, ["cpu-clock"])
    ),
    "one Arm PMU": (601, "arm", "8", ONE_ARM, ["cycles"]),
    "SVE": (612, "arm-sve", "8", ONE_ARM, ["cycles"]),
    "Apple 6.1": (601, "apple", "8 9", APPLE, split(APPLE)),
    "Apple 6.12": (612, "apple", "8 9", APPLE, split(APPLE)),
    "AMD 6.1": (601, "amd", "4", ibs(), ["cycles"]),
    "AMD 6.12": (612, "amd", "4", ibs(), ["cycles"]),
    "AMD 6.14": (614, "amd", "4", ibs(swfilt="config2:0"), ["cycles"]),
    "Linux 4.4": (404, "intel", "4", {"cpu": {"type": 4, "format": FORMAT}}, ["cycles"]),
    "Linux 4.19": (419, "intel", "4", {"cpu": {"type": 4}}, ["cycles"]),
    "no PMU": (612, "intel", "0", {}, ["cpu-clock"]),
}


class Model(RecorderTest):
    def setUp(self):
        require_recording()
        if not {0, 1} <= os.sched_getaffinity(0):
            self.skipTest("the models need CPUs 0 and 1")

    def machine(self, name, user=False, **changes):
        linux, driver, cores, pmus, _ = MODELS[name]
        model = dict(MODEL_LINUX=str(linux), MODEL_DRIVER=driver, MODEL_CORES=cores)
        if user:
            model["MODEL_USER"] = "1"
        return self.model_kernel() | self.model_sysfs(**pmus) | model | changes

    def opened(self, name, *options, command=("record",), **changes):
        """The attributes that the kernel accepted, without the tracker's."""
        environment = self.machine(name, **changes)
        self.result = self.perfscope(*command, "-N", *options, "true", env=environment)
        events = attributes(self.output("evlist", "-v"))
        return {name: fields for name, fields in events.items() if name != "dummy:u"}

    def record_on_both_cpus(self, environment, *options):
        require("taskset")
        both = "; ".join(f"taskset -c {cpu} {program()} spin 15" for cpu in (0, 1))
        self.perfscope("record", "-N", "--sample-cpu", *options, "sh", "-c", both, env=environment)
        return {(s["cpu"], s["event"]) for s in self.samples() if s["symbol"] == "inner"}


class PlainRecord(Model):
    def test_every_model_gives_a_profile_of_every_cpu(self):
        for name, (*_, events) in MODELS.items():
            with self.subTest(name):
                seen = self.record_on_both_cpus(self.machine(name, user=True))
                names = [event + ("u" if "/" in event else ":u") for event in events]
                self.assertEqual(({cpu for cpu, _ in seen}, len(seen)), ({0, 1}, 2))
                self.assertEqual(sorted({event for _, event in seen}), names)

    def test_every_model_with_privilege(self):
        self.require_root()
        for name, (*_, events) in MODELS.items():
            with self.subTest(name):
                self.assertEqual(list(self.opened(name, "-g")), events)
                self.assertEqual("using cpu-clock" in self.result.stderr, events == ["cpu-clock"])

    def test_a_pmu_that_can_exclude_nothing(self):
        changes = dict(MODEL_DRIVER="arm11")
        self.assertEqual(list(self.opened("one Arm PMU", user=True, **changes)), ["cpu-clock:u"])
        self.require_root()
        self.assertNotIn("exclude_guest", self.opened("one Arm PMU", **changes)["cycles"])

    def test_the_timer_keeps_the_events_around_it(self):
        events = self.opened("one PMU fails", "-e", "faults:u,cycles:u,cs:u")
        self.assertEqual(list(events), ["faults:u", "cpu-clock:u", "cs:u"])


class Events(Model):
    def test_the_type_of_the_pmu_stays_only_where_the_driver_takes_it(self):
        for name, config in [("big.LITTLE 6.1", "0x1"), ("big.LITTLE 6.12", "0x900000001")]:
            events = self.opened(name, "-e", "instructions:u")
            self.assertEqual(events["armv8_cortex_a76/instructions/u"]["config"], config)

    def test_a_generic_event_of_the_only_pmu(self):
        event = "armv8_pmuv3_0/cycles/u"
        seen = self.record_on_both_cpus(self.machine("one Arm PMU"), "-e", event)
        self.assertEqual(seen, {(0, event), (1, event)})

    def test_a_pmu_without_cpus(self):
        command = ["record", "-e", "cpu_atom/cycles/u", "true"]
        self.assert_fails(command, "on none of the CPUs", env=self.machine("no E-cores"))
        self.opened("no E-cores", "-e", "cpu_atom/cycles/u,cpu_core/cycles/u")
        self.assertIn("cpu_atom/cycles/u counts on none of the CPUs", self.result.stderr)

    def test_cpus_of_one_kind_need_no_warning(self):
        self.require_root()
        self.opened("hybrid", "-C", 1)
        self.assertNotIn("none of the CPUs", self.result.stderr)

    def test_apple_counts_only_the_host(self):
        for event in ("cycles:u", "r2:u", "{cycles,instructions}:u"):
            with self.subTest(event):
                events = self.opened("Apple 6.12", "-e", event)
                self.assertEqual([e["exclude_guest"] for e in events.values()], ["1", "1"])
                self.assertNotIn("cpu-clock", self.result.stderr)
        environment = self.machine("Apple 6.12")
        self.assertIn("instructions", self.output("list", "hw", env=environment))
        self.assert_fails(["record", "-e", "cycles:uG", "true"], "modifier G", env=environment)

    def test_a_precision_that_is_lacking_does_not_bring_the_timer(self):
        command = ["record", "-e", "cycles:uppp", "true"]
        self.assert_fails(command, "lacks that precision", env=self.machine("AMD 6.1"))

    def test_the_remedy_for_loads_without_their_leader_works(self):
        command = ["record", "-d", "-e", "cpu_core/mem-loads/P", "true"]
        group = "{cpu_core/mem-loads-aux/,cpu_core/mem-loads/}:P"
        self.assert_fails(command, f"-e '{group}'", env=self.machine("hybrid"))
        self.assertEqual(len(self.opened("hybrid", "-d", "-e", group)), 2)

    def test_lbr_stacks_ask_for_what_the_kernel_knows(self):
        for name, kinds in [
            ("no E-cores", "USER|CALL_STACK|NO_FLAGS|NO_CYCLES|HW_INDEX"),
            ("Linux 4.19", "USER|CALL_STACK|NO_FLAGS|NO_CYCLES"),
            ("Linux 4.4", "USER|CALL_STACK"),
        ]:
            (event,) = self.opened(name, "--call-graph", "lbr").values()
            self.assertEqual(event["branch_sample_type"], kinds)


class Arm64Registers(Model):
    def registers(self, name, *options):
        (event,) = self.opened(name, *options).values()
        return int(event.get("sample_regs_user", "0"), 16)

    def test_frame_pointers_come_with_the_link_register(self):
        self.assertEqual(self.registers("one Arm PMU", "--call-graph", "fp"), 1 << 30)
        self.assertEqual(self.registers("one Arm PMU"), 0)
        self.assertEqual(self.registers("one Arm PMU", "-g", "--kernel-callchains"), 0)

    def test_the_vector_length_is_sampled_where_it_can_be(self):
        general, dwarf = (1 << 33) - 1, ("--call-graph", "dwarf")
        self.assertEqual(self.registers("SVE", *dwarf), general | 1 << 46)
        self.assertEqual(self.registers("SVE", *dwarf, "-e", "cpu-clock"), general)
        self.assertEqual(self.registers("one Arm PMU", *dwarf), general)


class MemoryEvents(Model):
    def memory(self, name, *options, **changes):
        return list(self.opened(name, *options, command=("c2c", "record"), **changes))

    def test_the_timer_stands_in_where_ibs_is_refused(self):
        if platform.machine() not in ("x86_64", "aarch64"):
            self.skipTest("this architecture's registers are not known")
        for name, user in [("AMD 6.1", False), ("AMD 6.1", True), ("AMD 6.12", True)]:
            with self.subTest(name, user=user):
                self.assertEqual(self.memory(name, user=user), ["cpu-clock:u"])
                self.assertRegex(self.result.stderr, "an estimate: cannot record ibs_op.*root, -a")
                self.assertNotIn("physical addresses", self.result.stderr)
                self.assertTrue(self.json("c2c", "report")["estimate"])

    def test_ibs_where_it_is_allowed(self):
        self.assertEqual(self.memory("AMD 6.14", user=True), ["ibs_op/swfilt=1/u"])
        self.assertIn("physical addresses are left out", self.result.stderr)
        self.require_root()
        self.assertEqual(self.memory("AMD 6.12"), ["ibs_op//"])
        self.assertEqual(self.memory("AMD 6.1", "-a"), ["ibs_op//"])

    def test_a_kind_that_was_named_has_no_stand_in(self):
        command = ["c2c", "record", "-e", "mem-ldst", "true"]
        self.assert_fails(command, "IBS may need root", env=self.machine("AMD 6.1"))

    def test_a_pmu_without_cpus_is_passed_over(self):
        pmus = [name.partition("/")[0] for name in self.memory("no E-cores", user=True)]
        self.assertEqual(pmus, ["cpu_core"] * 3)

    def test_a_kernel_without_physical_addresses(self):
        old = dict(MODEL_LINUX="404")
        events = self.opened("no E-cores", "-u", command=("c2c", "record"), **old)
        self.assertEqual(
            [event["sample_type"] for event in events.values()],
            ["IP|TID|TIME|ADDR|CPU|PERIOD|IDENTIFIER|DATA_SRC|WEIGHT"] * 3,
        )
