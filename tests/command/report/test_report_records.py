"""What report takes from rarer records and sample fields: cgroups, pages and threads' counts."""

import json

from generator import Event, Recording
from generator.constants import Record
from harness import CommandTest, rows


class SampleFields(CommandTest):
    def setUp(self):
        r = Recording(Event("cycles", "cgroup code_page_size data_page_size"))
        r.kernel_record(Record.CGROUP, r.pack("Q16s", 7, b"/web\x1b"), time=1)
        r.sample(10, 0x1000, period=3, time=10**9, cgroup=7, code_page_size=2 << 20)
        r.sample(10, 0x1000, period=1, time=2 * 10**9, cgroup=8, data_page_size=4096)
        self.save(r)

    def test_keys(self):
        self.assertEqual(
            rows(self.output("report", "-s", "cgroup,code_page_size,data_page_size")),
            [["75.00%", r"/web\x1b", "2M", "N/A"], ["25.00%", "N/A", "N/A", "4K"]],
        )

    def test_the_title_names_the_time_range(self):
        title = "# Samples: 1  of event 'cycles' (time slices: 1.5,3)\n"
        self.assertIn(title, self.output("report", "--time", "1.5,3"))


class ThreadCounts(CommandTest):
    def record(self, read_format, reads):
        """A read is a tid, an event's index, and a function from the events' ids to its words."""
        r = Recording(*(Event(name, read_format=read_format) for name in ("cycles", "branches")))
        r.sample(10, 0x1000)
        ids = [event.ids[0] for event in r.events]
        for tid, index, words in reads:
            body = r.pack("ii", 10, tid) + b"".join(r.pack("Q", word) for word in words(ids))
            r.kernel_record(Record.READ, body, pid=10, tid=tid, event=r.events[index])
        self.save(r)

    def test_reads_of_a_thread_add_up(self):
        self.record(
            "id",
            [
                (1234, 0, lambda ids: [1000000, ids[0]]),
                (1234, 0, lambda ids: [5, ids[0]]),
                (12, 1, lambda ids: [7, ids[1]]),
            ],
        )
        self.assertEqual(
            self.output("report", "-T").splitlines()[-3:],
            [
                "# PID   TID   cycles  branches",
                "   10  1234  1000005         0",
                "   10    12        0         7",
            ],
        )
        self.assertIn("PERF_RECORD_READ: 10 12 branches 7\n... id ", self.output("report", "-D"))

    def test_each_read_of_a_group_counts_for_its_own_event(self):
        self.record("id group", [(11, n, lambda ids: [2, 30, ids[0], 4, ids[1]]) for n in (0, 1)])
        threads = json.loads(self.output("report", "-T", "--json"))["threads"]
        self.assertEqual(threads, [{"pid": 10, "tid": 11, "counts": [30, 4]}])

    def test_missing_counts_are_reported(self):
        self.record("id", [])
        self.assertIn("perf record -s", self.perfscope("report", "-T").stderr)
        self.record("id group", [(11, 0, lambda ids: [2**63])])
        self.assertIn("1 READ records hold no count", self.perfscope("report", "-T").stderr)
