"""A link in the place of a JIT map does not get another user's file into the cache."""

import os
import sys
from pathlib import Path

from harness import require_recording
from recorder import RecorderTest

LINK_THEN_RUN = (
    'ln -s "$1" /tmp/perf-$$.map; echo $$ >pid; echo "1000 10 marked" >"$1"; exec "$2" -c "$3"'
)
COMPILE = "import mmap, time; code = mmap.mmap(-1, 4096, mmap.MAP_PRIVATE, 7); time.sleep(0.5)"


class LinkedMap(RecorderTest):
    def is_cached(self, owner):
        require_recording()
        target, cache = self.tmp / f"target{owner}", self.tmp / f"cache{owner}"
        target.touch()
        os.chown(target, owner, -1)
        command = ["sh", "-c", LINK_THEN_RUN, "sh", target, sys.executable, COMPILE]
        self.perfscope("record", "-e", "cpu-clock:u", "--buildid-dir", cache, *command)
        Path(f"/tmp/perf-{int((self.tmp / 'pid').read_text())}.map").unlink()
        return any(b"marked" in copy.read_bytes() for copy in cache.rglob("jit"))

    def test_only_the_links_owner_has_a_file_saved(self):
        if os.geteuid():
            self.skipTest("this needs root")
        self.assertTrue(self.is_cached(0))
        self.assertFalse(self.is_cached(65534))
