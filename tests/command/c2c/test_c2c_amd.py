"""c2c on the samples of AMD's IBS, of which Zen 3's never have a HITM."""

from generator import Event, Feature, data_src
from harness import CommandTest
from memory_recordings import CODE, HEAP, PID, ThreadedRecording

ZEN2, ZEN3, ZEN4 = "AuthenticAMD,23,49,0", "AuthenticAMD,25,33,0", "AuthenticAMD,25,17,1"
OWN_LOAD = data_src("load", "l1 hit", "na", number=1)
NEAR_LOAD = data_src("load", "l3 remote_cache hit", "na", number=11, hops=1)
OWN_STORE = data_src("store", "l1 hit", "na", number=1)
MISSED_STORE = data_src("store", "na", "na", number=15)


class Ibs(CommandTest):
    def record(self, *rounds, cpu_id=ZEN3, cpu_of=lambda thread: thread):
        """A round is a count, and the (thread, offset, data_src, latency) that repeat so often."""
        recording = ThreadedRecording(Event("ibs_op//", "addr data_src weight", type=11, config=0))
        if cpu_id:
            recording.features[Feature.CPUID] = recording.pack.string(cpu_id)
        for count, *accesses in rounds:
            for thread, offset, source, *latency in accesses * count:
                at = dict(tid=PID + thread, cpu=cpu_of(thread), addr=HEAP + offset)
                recording.sample(PID, CODE, **at, data_src=source, weight=sum(latency))
        self.save(recording)
        return self.json("c2c", "report")

    def verdicts(self, *rounds, **options):
        return [finding["verdict"] for finding in self.record(*rounds, **options)["findings"]]


def updates(offset, count=50):
    sources = (NEAR_LOAD, OWN_STORE)
    return count, *[(thread, thread * offset, source) for thread in (0, 1) for source in sources]


class WithoutHitms(Ibs):
    def test_sharing_is_judged_by_who_writes_and_reads(self):
        self.assertEqual(self.verdicts(updates(8)), ["false sharing"])
        self.assertEqual(self.verdicts(updates(8), cpu_id=None), ["false sharing"])
        self.assertEqual(self.verdicts(updates(0)), ["true sharing"])
        self.assertEqual(
            self.verdicts((50, (0, 0, MISSED_STORE), (1, 8, MISSED_STORE))), ["false sharing"]
        )
        self.assertEqual(
            self.verdicts((50, (0, 0, OWN_STORE), (1, 8, NEAR_LOAD))), ["false sharing"]
        )

    def test_the_result_is_labelled_and_claims_no_hitm(self):
        report = self.record(updates(8))
        self.assertTrue(report["inferred"])
        self.assertEqual(report["findings"][0]["contended"], 98)
        self.assertEqual([report["totals"][k] for k in ("local_hitm", "remote_hitm")], [0, 0])
        result = self.perfscope("c2c", "report", "--findings")
        self.assertIn("Estimate from who writes and reads the line", result.stdout)
        self.assertIn("reports no HITMs", result.stderr)

    def test_what_is_harmless_has_no_finding_and_no_all_clear(self):
        readers = (50, (1, 0, NEAR_LOAD), (2, 8, NEAR_LOAD))
        turns = [(50, (thread, 0, NEAR_LOAD), (thread, 0, OWN_STORE)) for thread in (0, 1, 0)]
        cases = {
            "padded": ([updates(64)], {}),
            "written, then only read": ([(50, (0, 0, MISSED_STORE)), readers], {}),
            "in turns": (turns, {}),
            "one CPU": ([updates(8)], dict(cpu_of=lambda thread: 0)),
            "own caches": ([(50, (0, 0, OWN_STORE), (1, 8, OWN_LOAD))], {}),
        }
        for name, (rounds, options) in cases.items():
            with self.subTest(name):
                report = self.record(*rounds, **options)
                self.assertEqual(report["findings"], [])
                self.assertRegex(report["no_finding"], "cannot tell: .* reports no HITMs")

    def test_latency_tells_a_miss_and_ranks_the_findings(self):
        def readers(line, count, latency):
            return count, (0, 64 * line, OWN_STORE), (1, 64 * line + 8, NEAR_LOAD, latency)

        report = self.record(readers(0, 101, 40), readers(1, 51, 300), readers(2, 200, 12))
        self.assertEqual(
            [(finding["address"], finding["cycles"]) for finding in report["findings"]],
            [(hex(HEAP + 64), 50 * 300), (hex(HEAP), 100 * 40)],
        )

    def test_other_generations_are_believed(self):
        for cpu_id in (ZEN2, ZEN4):
            report = self.record(updates(8), cpu_id=cpu_id)
            self.assertFalse(report["inferred"])
            self.assertIn("No contention", report["no_finding"])

    def test_one_hitm_shows_that_the_cpu_reports_them(self):
        hitm = (1, (0, 128, data_src("load", "l3 hit", "hitm")))
        report = self.record(updates(8), hitm, cpu_id=None)
        self.assertEqual((report["inferred"], report["shared_lines"]), (False, 1))


class Distance(Ibs):
    def test_only_a_cache_of_another_node_is_remote(self):
        for level, more, counter in [
            ("remote_cache hit", dict(number=11, remote=True, hops=1), "local_hitm"),
            ("remote_cache2 hit", dict(number=11, remote=True, hops=2), "remote_hitm"),
            ("l3 remote_cache hit", {}, "local_hitm"),  # Linux 6.1 gives no hops
            ("remote_cache hit", {}, "local_hitm"),
            ("remote_cache2 hit", {}, "remote_hitm"),
        ]:
            with self.subTest(level, **more):
                source = data_src("load", level, "hitm", **more)
                totals = self.record((3, (0, 0, source)), cpu_id=ZEN4)["totals"]
                self.assertEqual(totals[counter], 3)
