"""Every command keeps all the frames that were recorded, unless --max-stack is given."""

from generator import Event, Recording
from harness import CommandTest, rows

DEPTH = 8000


class DeepStacks(CommandTest):
    def setUp(self):
        app = self.binary("app", "main recurse leaf")
        recording = Recording(Event("cycles", "callchain"))
        recording.process(10, "app", app)
        recording.sample(10, [app["leaf"], *[app["recurse"]] * DEPTH, app["main"]], period=7)
        self.save(recording)
        self.names = ["main", *["recurse"] * DEPTH, "leaf"]

    def children(self, *options):
        report = rows(self.output("report", "--stdio", "-g", "none", "-s", "sym", *options))
        return {row[-1]: row[0] for row in report}

    def test_the_root_has_its_share(self):
        self.assertEqual(self.children()["main"], "100.00%")
        self.assertNotIn("main", self.children("--max-stack", "127"))

    def test_call_graphs(self):
        folded = self.output("report", "--stdio", "--no-children", "-g", "folded,caller")
        self.assertIn(";".join(self.names), folded)
        (entry,) = self.json("report", "--no-children", "-g", "caller")["events"][0]["entries"]
        self.assertEqual([frame["name"] for frame in entry["call_graph"][0]["frames"]], self.names)

    def test_script(self):
        frames = rows(self.output("script", "-F", "ip,sym"))
        self.assertEqual([frame[1] for frame in frames], self.names[::-1])

    def test_export(self):
        folded = self.output("export", "--format", "folded")
        self.assertEqual(folded, f"app;{';'.join(self.names)} 7\n")
