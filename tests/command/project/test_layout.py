"""Dependencies point one way, util/ does not print, and ui/ does not run a session."""

import re
import unittest
from collections import defaultdict

from harness import ROOT

UTIL = (
    "base tracepoint data symbol machine spe session unwind callchain code profile hist "
    "report annotate diff sched path lock c2c doctor events record top stat compare inject"
).split()
LAYERS = [f"util/{folder}/" for folder in UTIL] + ["ui/", "builtin", "perfscope.c"]
PRODUCT = ("", "util/**/", "ui/**/")
COMMENT_OR_LITERAL = r"""/\*.*?\*/|//[^\n]*|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'"""


def layer(path):
    return [path.startswith(prefix) for prefix in LAYERS].index(True)


def sources(*folders):
    """{path from the root: text}"""
    paths = [path for folder in folders for path in ROOT.glob(f"{folder}*.[ch]")]
    return {str(path.relative_to(ROOT)): path.read_text() for path in paths}


def code(*folders):
    """As sources(), without comments and literals."""
    files = sources(*folders)
    return {path: re.sub(COMMENT_OR_LITERAL, " ", files[path], flags=re.S) for path in files}


def files_that_match(pattern, *folders):
    return sorted(path for path, text in code(*folders).items() if re.search(pattern, text))


def struct_definitions():
    """{name: the file of each definition}"""
    places = defaultdict(list)
    for path, text in code(*PRODUCT).items():
        for name in re.findall(r"\bstruct (\w+)\s*\{", text):
            places[name].append(path)
    return places


class Layout(unittest.TestCase):
    maxDiff = None

    def test_a_folder_includes_only_those_before_it(self):
        includes = [
            (path, header)
            for path, text in sources(*PRODUCT).items()
            for header in re.findall(r'^#include "(.*\.h)"', text, re.M)
        ]
        self.assertIn(("perfscope.c", "builtin.h"), includes)
        self.assertEqual([pair for pair in includes if layer(pair[0]) < layer(pair[1])], [])

    def test_a_folder_names_no_struct_of_a_later_one(self):
        """A forward declaration is as much a dependency as an include."""
        defined = struct_definitions()
        uses = {
            (path, name)
            for path, text in code(*PRODUCT).items()
            for name in re.findall(r"\bstruct (\w+)", text)
            if name in defined
        }
        self.assertIn(("perfscope.c", "error"), uses)
        upward = [use for use in uses if layer(use[0]) < min(map(layer, defined[use[1]]))]
        self.assertEqual(sorted(upward), [])

    def test_no_struct_name_is_defined_twice(self):
        defined = struct_definitions()
        self.assertIn("session", defined)
        self.assertEqual({name: paths for name, paths in defined.items() if len(paths) > 1}, {})

    def test_util_does_not_print(self):
        printing = r"\b(?:printf|puts|putchar|perror)\(.*;|\bstd(?:out|err)\b"
        self.assertTrue(files_that_match(printing, "", "ui/**/"))
        self.assertEqual(files_that_match(printing, "util/**/"), [])

    def test_ui_does_not_run_a_session(self):
        running = r"\bsession_(?:run|start|step)\w*\("
        self.assertTrue(files_that_match(running, "util/session/"))
        self.assertEqual(files_that_match(running, "ui/**/"), [])
