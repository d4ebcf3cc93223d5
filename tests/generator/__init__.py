"""Writes perf recordings whose answers are known, including what few machines can record."""

from .constants import CONTEXT_DEFERRED, CONTEXT_KERNEL, CONTEXT_USER, Feature, Misc, Mode, Record
from .counts import CountRecording
from .event import Branch, Event, Read
from .memory import data_src
from .recording import Recording
from .scheduler import SCHED_TRACEPOINTS, SchedRecording
from .symbols import Binary, Kernel
from .tracing import Tracepoint

__all__ = [
    "Binary",
    "Branch",
    "CONTEXT_DEFERRED",
    "CONTEXT_KERNEL",
    "CONTEXT_USER",
    "CountRecording",
    "Event",
    "Feature",
    "Kernel",
    "Misc",
    "Mode",
    "Read",
    "Record",
    "Recording",
    "SCHED_TRACEPOINTS",
    "SchedRecording",
    "Tracepoint",
    "data_src",
]
