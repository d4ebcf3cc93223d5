"""Recordings of counts, as `perf stat record` writes them."""

from .constants import Record
from .packer import encoded
from .recording import Recording

AGGREGATION, INTERVAL, SCALE = range(3)
ALL_TOGETHER, SCALE_UPDATE = 1, 1


class CountRecording(Recording):
    """`threads` has a name for each tid. Without any, the counts are of CPUs."""

    def __init__(self, *events, threads=None, interval=0, **options):
        super().__init__(*events, **options)
        self.interval = interval
        listed = [self.pack("q16s", tid, encoded(n)) for tid, n in (threads or {-1: ""}).items()]
        self.tool_record(Record.THREAD_MAP, self.pack.u64(len(listed)) + b"".join(listed))
        settings = [3, AGGREGATION, ALL_TOGETHER, INTERVAL, interval, SCALE, 1]
        self.tool_record(Record.STAT_CONFIG, self.pack.words(settings))

    def scale(self, event, factor):
        self.tool_record(Record.EVENT_UPDATE, self.pack("QQd", SCALE_UPDATE, event.id, factor))

    def count(self, event, value, enabled=1000, running=None, *, cpu=0, thread=0):
        """Since the start. `thread` is a place in `threads`."""
        running = enabled if running is None else running
        body = self.pack("QiIQQQ", event.id, cpu, thread, value, enabled, running)
        self.tool_record(Record.STAT, body)

    def end_round(self, time=10**9):
        self.tool_record(Record.STAT_ROUND, self.pack.words([not self.interval, time]))
