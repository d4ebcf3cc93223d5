"""A jitdump's times mean nothing in a recording that was made with another clock."""

from generator import Event, Recording
from jit_files import CODE, MOVED_CODE, dump, load, move
from naming import PID, NamingTest


class OtherClock(NamingTest):
    def names_from(self, records, *addresses):
        path = self.tmp / f"jit-{PID}.dump"
        path.write_bytes(dump(records))
        recording = Recording(Event("cycles", "callchain"))
        recording.mmap(PID, CODE, 0x1000, "//anon", time=1)
        recording.mmap(PID, 0x1000, 0x1000, path, time=2)
        for address in addresses:
            recording.sample(PID, [address], time=50)
        self.save(recording)
        return self.names()

    def test_an_address_that_was_used_once_has_its_name_at_any_time(self):
        self.assertEqual(self.names_from(load(100, "only", 1), CODE), ["only"])
        self.assertEqual(self.warnings, "")

    def test_a_reused_address_stays_unnamed(self):
        records = load(100, "old", 1) + move(200, 1) + load(300, "new", 2)
        self.assertEqual(self.names_from(records, CODE, MOVED_CODE), [None, "old"])
        self.assertIn("reused stay unnamed", self.warnings)
