"""JIT code in shared memory, in a forked child, and compiled more than once."""

from generator import Event, Recording
from harness import rows
from jit_files import CODE, dump, load, map_path, with_jit_code
from naming import PID, NamingTest

CHILD, GRANDCHILD = PID + 1, PID + 2
SECOND, THIRD = CODE + 0x10, CODE + 0x20


class JitMaps(NamingTest):
    def setUp(self):
        self.recording = Recording(Event("cycles", "callchain"))

    def list(self, pid, **functions):
        text = "".join(f"{address:x} 10 {name}\n" for name, address in functions.items())
        map_path(self.tmp / "root", pid).write_text(text)

    def names_at(self, *samples):
        for pid, address in samples:
            self.recording.sample(pid, [address])
        self.save(self.recording)
        return self.names("--symfs", "root")

    def test_code_in_a_memfd_or_another_shared_file(self):
        self.list(PID, first=CODE, second=0x9000, stale=0xA000)
        self.recording.mmap(PID, CODE, 0x1000, "/memfd:code (deleted)", pgoff=0x5000)
        self.recording.mmap(PID, 0x9000, 0x1000, "/dev/shm/code", shared=True)
        self.recording.mmap(PID, 0xA000, 0x1000, "/lib/private.so")
        self.recording.fork(CHILD, PID)
        names = self.names_at((PID, CODE), (PID, 0x9000), (PID, 0xA000), (CHILD, CODE))
        self.assertEqual(names, ["first", "second", None, "first"])

    def test_a_childs_own_map_comes_before_its_ancestors(self):
        self.list(PID, inherited=CODE, parents_later=SECOND)
        self.list(CHILD, childs=SECOND)
        self.recording.mmap(PID, CODE, 0x1000, "//anon")
        self.recording.fork(CHILD, PID)
        self.recording.fork(GRANDCHILD, CHILD)
        names = self.names_at(
            *((pid, at) for pid in (PID, CHILD, GRANDCHILD) for at in (CODE, SECOND))
        )
        self.assertEqual(names, ["inherited", "parents_later"] + ["inherited", "childs"] * 2)

    def test_a_change_of_protection_keeps_inherited_names(self):
        self.list(PID, inherited=CODE)
        self.recording.mmap(PID, CODE, 0x1000, "//anon")
        self.recording.fork(CHILD, PID)
        self.recording.mmap(CHILD, CODE, 0x1000, "//anon", data=True)
        self.recording.mmap(CHILD, CODE, 0x1000, "//anon")
        self.assertEqual(self.names_at((CHILD, CODE)), ["inherited"])

    def test_a_childs_new_memory_is_not_named_by_its_parent(self):
        self.list(PID, parents=CODE)
        self.recording.fork(CHILD, PID)
        self.recording.mmap(PID, CODE, 0x1000, "//anon")
        self.recording.mmap(CHILD, CODE, 0x1000, "//anon")
        self.recording.fork(GRANDCHILD, PID)
        self.recording.comm(GRANDCHILD, "new", exec=True)
        self.recording.mmap(GRANDCHILD, CODE, 0x1000, "//anon")
        names = self.names_at((PID, CODE), (CHILD, CODE), (GRANDCHILD, CODE))
        self.assertEqual(names, ["parents", None, None])

    def test_a_function_that_was_compiled_twice_is_one_row(self):
        map_path(self.tmp / "root").write_text("7000 10 run\n7010 10 other\n7020 10 run\n")
        recording = with_jit_code([0x10])
        for caller in (CODE + 2, THIRD + 3):
            recording.sample(PID, [caller])
            recording.sample(PID, [SECOND, caller])
        self.save(recording)
        report = "report", "--stdio", "--symfs", "root", "-s", "symbol"
        table = rows(self.output(*report, "-g", "none"))
        self.assertEqual(
            table, [["80.00%", "40.00%", "[.]", "run"], ["60.00%", "60.00%", "[.]", "other"]]
        )
        graph = self.output(*report, "--no-children", "-g", "graph,0,callee")
        self.assertIn("40.00%--run", graph)
        offsets = self.output("script", "--symfs", "root", "-F", "ip,sym,symoff")
        self.assertRegex(offsets, r"(?s)run\+0x2\b.*run\+0x3\b")


class JitDumps(NamingTest):
    def names_after_fork(self, parents, childs=None, clock="use_clockid"):
        """The fork is at time 200. Gives the names of three addresses in each process."""
        recording = Recording(Event("cycles", "callchain", flags=clock, clockid=1))

        def announce(pid, records, time):
            (self.tmp / f"jit-{pid}.dump").write_bytes(dump(records))
            recording.mmap(pid, 0x1000, 0x1000, self.tmp / f"jit-{pid}.dump", time=time)

        recording.mmap(PID, CODE, 0x1000, "//anon", time=1)
        announce(PID, parents, 2)
        recording.fork(CHILD, PID, time=200)
        if childs:
            announce(CHILD, childs, 201)
        for pid in (PID, CHILD):
            for address in (CODE, SECOND, THIRD):
                recording.sample(pid, [address], time=400)
        self.save(recording)
        return self.names()

    PARENTS = load(100, "before", 1) + load(300, "after", 2, address=SECOND)

    def test_a_child_has_the_code_from_before_the_fork(self):
        names = self.names_after_fork(self.PARENTS)
        self.assertEqual(names, ["before", "after", None, "before", None, None])

    def test_a_child_adds_its_own(self):
        own = load(300, "own", 1, address=SECOND, pid=CHILD)
        expected = ["before", "after", None, "before", "own", None]
        for clock in ("use_clockid", ""):
            self.assertEqual(self.names_after_fork(self.PARENTS, own, clock), expected)
            self.assertEqual(self.names_after_fork(self.PARENTS + own, None, clock), expected)
