"""Includes point one way, and util/ does not print."""

import re
import unittest

from harness import ROOT

UTIL = (
    "base data tracepoint symbol machine session unwind callchain code profile hist "
    "report sched c2c doctor events record"
).split()
LAYERS = [f"util/{folder}/" for folder in UTIL] + ["ui/", "builtin", "perfscope.c"]


def layer(path):
    return [path.startswith(prefix) for prefix in LAYERS].index(True)


def sources(*folders):
    """{path from the root: text}"""
    paths = [path for folder in folders for path in ROOT.glob(f"{folder}*.[ch]")]
    return {str(path.relative_to(ROOT)): path.read_text() for path in paths}


class Layout(unittest.TestCase):
    def test_a_folder_includes_only_those_before_it(self):
        includes = [
            (path, header)
            for path, text in sources("", "util/**/", "ui/**/").items()
            for header in re.findall(r'^#include "(.*\.h)"', text, re.M)
        ]
        self.assertIn(("perfscope.c", "builtin.h"), includes)
        self.assertEqual([pair for pair in includes if layer(pair[0]) < layer(pair[1])], [])

    def test_util_does_not_print(self):
        printing = re.compile(r"\b(?:printf|puts|putchar|perror)\(.*;|\bstd(?:out|err)\b")
        files = sources("util/**/")
        self.assertIn("util/base/alloc.c", files)
        code = {path: re.sub(r"/\*.*?\*/", "", text, flags=re.S) for path, text in files.items()}
        self.assertEqual([path for path, text in code.items() if printing.search(text)], [])
