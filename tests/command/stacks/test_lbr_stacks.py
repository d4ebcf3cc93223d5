"""Stacks from the last-branch records' call-stack mode."""

from generator import Branch, Event, Feature, Recording
from harness import CommandTest
from samples import stacks_of

DEPTH = 4


class CallStacks(CommandTest):
    def setUp(self):
        self.app = self.binary("app", "main a b c d e f wrong")
        event = Event("cycles", "callchain branch_stack", branch_type="user call_stack hw_index")
        self.recording = Recording(event)
        self.recording.process(10, "app", self.app)

    def sample(self, names, chain):
        """The ring holds the newest calls of the stack `names`, which is innermost first."""
        names = names.split()
        calls = [Branch(self.app[a], self.app[b]) for b, a in zip(names, names[1:])]
        self.recording.sample(10, chain, branch_stack=calls[:DEPTH], hw_index=len(calls) % DEPTH)

    def test_the_kernel_chain_comes_first_and_ordinary_user_frames_go(self):
        kernel = self.kernel("read entry")
        self.recording.load_kernel(kernel)
        self.sample("b a main", kernel.stack("read entry") + self.app.stack("b wrong"))
        self.sample("b a main", self.app.stack("b wrong"))
        self.sample("b a main", kernel.stack("read"))
        self.sample("main", self.app.stack("main wrong"))
        self.save(self.recording)
        expected = ["read entry b a main", "b a main", "read", "main"]
        self.assertEqual(stacks_of(self, "--kallsyms", "kallsyms"), expected)

    def test_stitching_restores_the_calls_that_the_ring_overwrote(self):
        pack = self.recording.pack
        self.recording.features[Feature.CPU_PMU_CAPS] = (
            pack.u32(1) + pack.string("branches") + pack.string(str(DEPTH))
        )
        for names in ("c b a main", "e d c b a main", "f e d c b a main", "a b c d e f"):
            self.sample(names, self.app.stack(names[0]))
        self.save(self.recording)
        self.assertNotIn("no effect", self.perfscope("script", "--stitch-lbr").stderr)
        self.assertEqual(stacks_of(self)[1:3], ["e d c b a", "f e d c b"])
        self.assertEqual(
            stacks_of(self, "--stitch-lbr"),
            ["c b a main", "e d c b a main", "f e d c b a main", "a b c d e"],
        )

    def test_stitching_says_when_it_cannot_work(self):
        self.sample("c b a main", self.app.stack("c"))
        self.save(self.recording)
        self.assertIn("--stitch-lbr has no effect", self.perfscope("script", "--stitch-lbr").stderr)
