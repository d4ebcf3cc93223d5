"""What the tests of stat share."""

import json

from harness import require_recording
from recorder import RecorderTest


def objects(text):
    return [json.loads(line) for line in text.splitlines() if line.startswith("{")]


def values(rows, *keys):
    """The counts by event, or by these keys. What was not counted stays text."""
    found = {}
    for row in rows:
        key, value = tuple(row[key] for key in keys or ["event"]), row["counter-value"]
        found[key if key[1:] else key[0]] = value if value[0] == "<" else float(value)
    return found


class CountingTest(RecorderTest):
    def setUp(self):
        require_recording("cpu-clock:u")

    def stat(self, *arguments, **options):
        """The rows of -j. The whole result is kept in `result`."""
        self.result = self.perfscope("stat", "-j", *arguments, **options)
        return objects(self.result.stderr)
