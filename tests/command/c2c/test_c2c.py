"""c2c report's totals and tables."""

import random
import re
import struct
import unittest

from generator import Event, Feature, Recording, data_src
from harness import RECORDINGS, CommandTest, rows
from memory_recordings import CODE, HEAP, HITM, L1_LOAD, PAGE, PEER, PID, REMOTE_HITM, REMOTE_PEER
from memory_recordings import STORE, MemoryRecording

NODE_MEMORY = 2**32
KERNEL_CODE = 0xFFFFFFFF81000000


def totals(text):
    return {label: value for label, value in re.findall(r"^  (\w.*?) *: +([\d.]+)%?$", text, re.M)}


def line_table(text):
    return rows(text.split("Shared Data Cache Line Table")[1].split("Shared Cache Line Dist")[0])[
        1:-1
    ]


def pareto_rows(text):
    return [row for row in rows(text.split("Distribution Pareto")[1]) if row[0].endswith("%")]


class C2cTest(CommandTest):
    def report(self, recording, *options):
        self.save(recording)
        return self.output("c2c", "report", "--stdio", *options)

    def lines(self, recording, *options):
        """(address, HITMs) of each line shown."""
        self.save(recording)
        lines = self.json("c2c", "report", *options)["lines"]
        return [
            (int(line["address"], 16), line["local_hitm"] + line["remote_hitm"]) for line in lines
        ]


class Classes(C2cTest):
    def raised(self, source, address=HEAP):
        recording = MemoryRecording()
        recording.access(0, address, source)
        self.save(recording)
        counts = self.json("c2c", "report")["totals"]
        return " ".join(sorted(key for key, count in counts.items() if count and key != "records"))

    def test_each_load_has_one_source(self):
        def load(level="", snoop="none", **fields):
            return data_src("load", level, snoop, **fields)

        for source, expected in [
            (load("l1 hit", lock="locked"), "l1_hit loads locked"),
            (load("lfb hit", blocked="data"), "blocked_by_data fill_buffer_hit loads"),
            (load("l2 hit"), "l2_hit loads"),
            (load("l3 hit", "hitm"), "llc_hit loads local_hitm"),
            (load("l3 miss"), "loads loads_miss"),
            (load("io hit"), "loads loads_io"),
            (load("uncached hit"), "loads loads_uncacheable"),
            (load("local_ram hit", "hit"), "dram_shared llc_misses loads local_dram"),
            (load("remote_ram hit"), "dram_exclusive llc_misses loads remote_dram"),
            (load("remote_cache", "hit"), "llc_misses loads remote_hit"),
            (0x3600800042, "llc_misses loads remote_hitm"),
            (load("", "hitm", number=3), "llc_hit loads local_hitm"),
            (load("l2 hit", "hitm"), "llc_hit loads local_hitm"),
            (load("hit", "hitm", number=11, remote=True, hops=1), "llc_hit loads local_hitm"),
            (load("hit", "hitm", number=11, remote=True, hops=3), "llc_misses loads remote_hitm"),
            (load(number=5), "fill_buffer_hit loads"),
            (load("hit", number=9), "dram_exclusive llc_misses loads local_dram"),
            (PEER, "l2_hit loads local_peer"),
            (REMOTE_PEER, "llc_misses loads remote_hit remote_peer"),
        ]:
            with self.subTest(hex(source)):
                self.assertEqual(self.raised(source), expected)

    def test_stores(self):
        self.assertEqual(self.raised(STORE), "store_l1_hit stores")
        self.assertEqual(self.raised(data_src("store", "", number=1)), "store_l1_hit stores")
        self.assertEqual(self.raised(data_src("store", "l1 miss")), "store_l1_miss stores")
        self.assertEqual(self.raised(data_src("store", "na")), "store_no_level stores")

    def test_addresses_that_are_zero_or_unmapped(self):
        self.assertEqual(self.raised(HITM, address=0), "loads loads_no_address")
        self.assertEqual(self.raised(L1_LOAD, address=PAGE), "l1_hit loads unmapped")


class Identity(C2cTest):
    def two_processes(self, second_start, **mapping):
        recording = MemoryRecording()
        for pid, start in ((200, HEAP), (300, second_start)):
            recording.mmap(pid, start, PAGE, data=True, **mapping)
            recording.update(0, start + pid // 100 * 8, pid=pid)
        return recording

    def test_shared_memory_is_one_line_wherever_it_is_mapped(self):
        for path in ("/dev/shm/ring", "/SYSV00000000 (deleted)", "/dev/zero (deleted)"):
            recording = self.two_processes(
                HEAP + 8 * PAGE, path=path, shared=True, inode=(0, 1, 7, 0)
            )
            self.assertEqual(self.lines(recording), [(HEAP, 40)], path)
            self.assertIn("false sharing", self.report(recording))

    def test_shared_memory_without_a_file_is_named_by_its_kind(self):
        for path, name in {
            "/dev/zero (deleted)": "[shared]",
            "/anon_hugepage (deleted)": "[shared]",
            "/SYSV00a8c792 (deleted)": "[sysv:0x00a8c792]",
            "/memfd:a/b (deleted)": "[memfd:a/b]",
        }.items():
            recording = self.two_processes(HEAP, path=path, shared=True, inode=(0, 1, 7, 0))
            text = self.report(recording, "--findings")
            self.assertIn(f"{name}+0x10", text)
            self.assertIn(f"the shared memory {name} at {HEAP:#x}", text)
            self.assertNotIn("deleted", text)

    def test_segments_with_one_id_and_different_keys_share_nothing(self):
        recording = MemoryRecording()
        for pid, path in (200, "/SYSV0000002a"), (300, "/SYSV0000002b"), (400, "/dev/zero"):
            file = dict(shared=True, inode=(0, 1, 7, 0))
            recording.mmap(pid, HEAP, PAGE, f"{path} (deleted)", data=True, **file)
            recording.update(0, HEAP + pid // 100 * 8, pid=pid)
        self.assertEqual(self.lines(recording), [(HEAP, 20)] * 3)

    def test_a_file_is_one_with_or_without_its_generation_until_its_inode_is_reused(self):
        for generations in ((0, 55, 56), (55, 0, 56)):
            recording = MemoryRecording()
            for pid, generation in zip((200, 300, 400), generations):
                file = dict(shared=True, inode=(0, 1, 7, generation))
                recording.mmap(pid, HEAP, PAGE, "/dev/shm/ring", data=True, **file)
                recording.update(0, HEAP + pid // 100 * 8, pid=pid)
            self.assertEqual(self.lines(recording), [(HEAP, 40), (HEAP, 20)], generations)

    def test_private_memory_is_a_line_for_each_process(self):
        for mapping in (dict(path="//anon"), dict(path="/bin/app", inode=(8, 1, 7, 0))):
            self.assertEqual(self.lines(self.two_processes(HEAP, **mapping)), [(HEAP, 20)] * 2)

    def test_the_kernel_reaches_the_same_user_line(self):
        recording = MemoryRecording()
        recording.access(0, HEAP, HITM, 3)
        recording.access(1, HEAP + 8, HITM, 2, code=KERNEL_CODE)
        self.assertEqual(self.lines(recording), [(HEAP, 5)])

    def test_kernel_memory_is_one_line_for_all_processes(self):
        recording, address = MemoryRecording(), 0xFFFF888000000040
        for pid in (200, 300):
            recording.access(0, address, HITM, code=KERNEL_CODE, pid=pid)
        self.assertEqual(self.lines(recording), [(address, 2)])

    def test_line_sizes(self):
        recording = MemoryRecording()
        recording.update(0, HEAP, 30)
        recording.update(1, HEAP + 64, 20)
        self.assertEqual(self.lines(recording), [(HEAP, 30), (HEAP + 64, 20)])
        self.assertEqual(self.lines(recording, "--double-cl"), [(HEAP, 50)])
        recording.features[Feature.CLN_SIZE] = struct.pack("<I", 128)
        self.assertEqual(self.lines(recording), [(HEAP, 50)])
        self.assertIn("alignas(128)", self.report(recording))


class Tables(C2cTest):
    def two_nodes(self):
        recording = MemoryRecording(nodes=[range(2), range(2, 4)])
        place = dict(phys_addr=NODE_MEMORY + 8)
        recording.access(0, HEAP + 8, HITM, 2, weight=100, **place)
        recording.access(1, HEAP + 8, HITM, 1, weight=130, **place)
        recording.access(2, HEAP + 8, REMOTE_HITM, 1, weight=400, **place)
        recording.access(2, HEAP + 8, L1_LOAD, 2, weight=7, **place)
        recording.access(3, HEAP + 16, STORE, 5, code=CODE + 4, phys_addr=PAGE + 16)
        recording.access(3, HEAP + 24, L1_LOAD)
        recording.access(0, HEAP + 64, REMOTE_HITM, 2)
        recording.access(0, HEAP + 128, L1_LOAD)
        return recording

    def test_lines(self):
        self.assertEqual(
            [" ".join(row) for row in line_table(self.report(self.two_nodes()))],
            [
                "0 0x7f0000000000 0-1 2 66.67% 4 3 1 12 7 5 5 0 0 0 3 0 0 3 0 1 0 0",
                "1 0x7f0000000040 N/A 0 33.33% 2 0 2 2 2 0 0 0 0 0 0 0 0 0 0 2 0 0",
            ],
        )

    def test_rows(self):
        self.assertEqual(
            [" ".join(row) for row in pareto_rows(self.report(self.two_nodes(), "-c", "pid"))][:2],
            [
                "100.00% 100.00% 0.00% 0.00% 0.00% 0x8 1 1 100 400 110 7 6 3 0 1",
                "0.00% 0.00% 100.00% 0.00% 0.00% 0x10 0 1 100 0 0 0 5 1 1",
            ],
        )

    def test_node_info(self):
        self.assertIn(
            " 0{ 2  75.0%    n/a}  1{ 1  25.0%    n/a}\n", self.report(self.two_nodes(), "-N")
        )
        self.assertIn(" 0{0-1}  1{2}\n", self.report(self.two_nodes(), "-NN"))

    def test_coalescing_by_thread(self):
        table = pareto_rows(self.report(self.two_nodes(), "-c", "tid"))
        self.assertEqual([row[8] for row in table[:4]], [f"{PID + n}:app" for n in range(4)])
        self.assert_fails(["c2c", "report", "-c", "cpu"], "'cpu'", status=2)

    def test_display_chooses_the_order(self):
        recording = self.two_nodes()
        self.assertEqual(self.lines(recording, "-d", "rmt"), [(HEAP + 64, 2), (HEAP, 4)])
        self.assertEqual(self.lines(recording, "-d", "lcl"), [(HEAP, 4)])
        self.assertEqual(self.lines(recording, "-d", "peer"), [])
        self.assertEqual(self.lines(recording, "--show-all")[2:], [(HEAP + 128, 0)])

    def test_arm64_ranks_by_peer_loads(self):
        recording = MemoryRecording(arch="aarch64")
        recording.update(0, HEAP, load=PEER)
        recording.update(1, HEAP + 8, 10, load=REMOTE_PEER)
        text = self.report(recording)
        self.assertEqual(line_table(text)[0][4:8], ["100.00%", "30", "20", "10"])
        self.assertIn("Evidence: 30 peer loads (10 remote)", text)

    def test_a_line_needs_one_in_a_thousand(self):
        for others, shown in ((999, 2), (1000, 1)):
            recording = MemoryRecording()
            recording.access(0, HEAP, HITM, others)
            recording.access(0, HEAP + 64, HITM)
            self.assertEqual(len(self.lines(recording)), shown)

    def test_filters(self):
        self.assertEqual(self.lines(self.two_nodes(), "--tid", PID + 1), [(HEAP, 1)])
        self.assertEqual(self.lines(self.two_nodes(), "-C", "2"), [(HEAP, 1)])
        self.assertEqual(self.lines(self.two_nodes(), "--comms", "other"), [])

    def test_stats_has_only_totals(self):
        text = self.report(self.two_nodes(), "--stats")
        self.assertEqual(totals(text)["Load Remote HITM"], "3")
        self.assertEqual(totals(text)["Total Merged records"], "11")
        self.assertNotIn("#", text)

    def test_symbols_and_call_chains(self):
        long_name = "a_function_whose_name_does_not_fit_its_column"
        app, recording = self.binary("app", f"main {long_name}"), MemoryRecording(more="callchain")
        recording.load(PID, app)
        recording.access(0, HEAP, HITM, code=app.stack(f"{long_name} main"))
        self.assertEqual(pareto_rows(self.report(recording))[0][15], long_name[:26])
        self.assertEqual(pareto_rows(self.report(recording, "--full-symbols"))[0][15], long_name)
        self.assertRegex(self.report(recording), rf"---{long_name}\n +main\n")
        self.assertNotIn("main", self.report(recording, "-g", "none"))
        self.assertNotIn("Source:Line", self.report(recording, "--no-source"))

    def test_each_chain_in_json_has_its_own_call_site(self):
        app, recording = self.binary("app", "main work"), MemoryRecording(more="callchain")
        recording.load(PID, app)
        leaf, site = app.stack("work main")
        for offset, further in (0, 0), (0, 4), (8, 8):
            recording.access(0, HEAP + offset, HITM, code=[leaf, site + further])
        self.save(recording)
        for order, place in ("callee", 1), ("caller", 0):
            (line,) = self.json("c2c", "report", "-g", order)["lines"]
            chains = [chain for row in line["offsets"] for chain in row["call_chains"]]
            sites = [int(chain["calls"][place]["address"], 16) for chain in chains]
            self.assertEqual([address - sites[0] for address in sites], [0, 4, 8])

    def test_a_recording_without_memory_samples(self):
        for event in (Event(), Event("cpu-clock", "addr data_src")):
            recording = Recording(event)
            recording.sample(PID, CODE)
            self.save(recording)
            self.assert_fails(["c2c", "report"], "perf.data", "perfscope c2c record")


def comparable(text):
    """The totals, lines and rows, without PA cnt, text columns, indexes and the order of ties."""
    lines = sorted(row[1:3] + row[4:] for row in line_table(text))
    return totals(text), lines, sorted(row[:7] + row[8:14] for row in pareto_rows(text))


class AgainstPerf(C2cTest):
    def test_random_samples(self):
        chance, recording = random.Random(7), MemoryRecording(nodes=[range(2), range(2, 4)])
        loads = [HITM, REMOTE_HITM, L1_LOAD, data_src("load", "l2 hit", snoopx="peer")]
        loads += [
            data_src("load", f"{level} hit", "hit") for level in ("l3", "local_ram", "remote_cache")
        ]
        stores = [data_src("store", level) for level in ("l1 hit", "l1 miss", "na")]
        for _ in range(2000):
            offset = chance.randrange(12) * 64 + chance.randrange(4) * 8
            values = dict(code=CODE + chance.randrange(3), weight=chance.randrange(500))
            source = chance.choice(loads + stores)
            recording.access(
                chance.randrange(4), HEAP + offset, source, phys_addr=PAGE + offset, **values
            )
        for display in ("tot", "lcl", "rmt", "peer"):
            options = ("--no-source", "-d", display)
            ours = self.report(recording, *options)
            theirs = self.perf("c2c", "report", "--stdio", *options)
            self.assertEqual(comparable(ours), comparable(theirs), display)
            headings = [
                re.findall("^#.*", text.split("c2c details")[1], re.M) for text in (ours, theirs)
            ]
            self.assertEqual(*([heading.split() for heading in each][:7] for each in headings))


@unittest.skipUnless(RECORDINGS, "no folder of recordings was given")
class RealRecordings(C2cTest):
    def test_counts_and_verdicts(self):
        both, true = "true and false sharing", "true sharing"
        for name, records, hitms, lines, verdicts in [
            ("c2c-intel-false-sharing", 12247, 299, 2, [both, true]),
            ("c2c-intel-fixed", 1277, 0, 0, []),
            ("c2c-intel-callchains", 5075, 124, 22, [both, true, true] + ["cannot tell"] * 19),
            ("c2c-amd-ibs", 6742, 1, 1, ["cannot tell"]),
        ]:
            with self.subTest(name):
                if not (RECORDINGS / f"{name}.data").exists():
                    self.skipTest(f"the folder has no {name}.data")
                report = self.json("c2c", "report", "-i", RECORDINGS / f"{name}.data")
                counts = (report["totals"]["records"], report["totals"]["local_hitm"])
                self.assertEqual((*counts, len(report["lines"])), (records, hitms, lines))
                found = [f["verdict"] for f in report["findings"] for _ in range(f["lines"])]
                self.assertEqual(found, verdicts)
