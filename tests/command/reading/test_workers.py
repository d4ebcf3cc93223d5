"""What workers find must be right, and must not depend on how many there are."""

import random
from collections import Counter

from generator import Event, Recording
from harness import CommandTest, compile_program, rows
from jit_files import CODE, map_path
from samples import stacks_of

JOBS = 1, 2, 7


class Workers(CommandTest):
    def same_for_any_jobs(self, *command):
        first, *others = (self.output(*command, "--jobs", jobs, binary=True) for jobs in JOBS)
        self.assertTrue(all(other == first for other in others), command)
        return first

    def folded(self, *options):
        text = self.same_for_any_jobs("export", "--format", "folded", "--samples", *options)
        lines = (line.rsplit(" ", 1) for line in text.decode().splitlines())
        return Counter({stack: int(count) for stack, count in lines})

    def test_processes_that_share_code_and_keep_changing_their_maps(self):
        chance, names = random.Random(1), [f"f{number}" for number in range(3000)]
        app, recording = self.binary("app", names), Recording(Event("cycles", "callchain"))
        slides, stacks, children = {}, Counter(), Counter()
        for turn in range(12_000):
            if turn % 1500 == 0:
                pid = 10 + turn // 1500 % 3
                slides[pid] = turn << 20
                recording.comm(pid, "app", exec=True)
                recording.mmap(pid, app.start + slides[pid], app.size, app.path, pgoff=app.pgoff)
            pid = chance.choice(list(slides))
            stack = [*chance.choices(names, k=2), "f0"]
            offsets = [app[name] + chance.randrange(1, 4) + slides[pid] for name in stack]
            recording.sample(pid, offsets, period=1)
            stacks[";".join(["app", *reversed(stack)])] += 1
            children.update(set(stack))
        self.save(recording)
        self.assertEqual(self.folded(), stacks)
        table = self.same_for_any_jobs("report", "--stdio", "-g", "none", "-s", "symbol").decode()
        self.assertEqual(
            {row[-1]: row[0] for row in rows(table)},
            {name: f"{100 * count / 12_000:.2f}%" for name, count in children.items()},
        )
        for command in (
            "report --stdio -v -g graph,0",
            "report --json",
            "report --stdio -s dso_size",
        ):
            self.same_for_any_jobs(*command.split())
        for form in "pprof", "speedscope", "firefox":
            self.same_for_any_jobs("export", "--format", form)

    def test_unwinding(self):
        program = compile_program("known-stacks.c", "-O2", "-fomit-frame-pointer")
        self.perf_record("--call-graph", "dwarf", program, "signal", event="cpu-clock:u")
        # script takes each sample in its turn.
        expected = Counter(stack for stack in stacks_of(self, "--no-inline") if "spin" in stack)
        found = Counter()
        for stack, count in self.folded("--no-inline").items():
            if "spin" in stack:
                found[len(stack.split(";")) - 1, stack.rsplit(";", 3)[1]] += count
        self.assertGreater(expected.total(), 30)
        self.assertEqual(
            found, Counter((len(s.split()), s.split()[2]) for s in expected.elements())
        )

    def test_a_forked_child_whose_code_is_named_by_its_parent(self):
        map_path(self.tmp / "root", 10).write_text(f"{CODE:x} 1000 inherited\n")
        map_path(self.tmp / "root", 11).write_text(f"{CODE + 0x1000:x} 1000 own\n")
        recording = Recording(Event("cycles", "callchain"))
        recording.comm(10, "vm", exec=True)
        recording.mmap(10, CODE, 0x2000, "//anon")
        recording.fork(11, 10)
        for offset in range(0x2000):
            recording.sample(11, [CODE + offset])
        self.save(recording)
        self.assertEqual(self.folded("--symfs", "root"), {"vm;inherited": 4096, "vm;own": 4096})
