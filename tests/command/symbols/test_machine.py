"""Threads, their names and their maps, as they were at each sample."""

from generator import Event, Mode, Recording
from harness import CommandTest, rows
from samples import samples_of, stacks_of


class Machine(CommandTest):
    def setUp(self):
        self.old = self.binary("old", "old_main old_work")
        self.new = self.binary("new", "new_main new_work")
        self.other = self.binary("other", "elsewhere", start=0x7F0000001000)
        self.recording = Recording(Event("cycles", "callchain"))

    def seen(self, *arguments):
        self.save(self.recording)
        return [(s.comm, s.tid, *s.stack) for s in samples_of(self, *arguments)]

    def test_an_exec_changes_the_name_and_retires_the_maps(self):
        self.recording.process(10, "old", self.old, self.other)
        self.recording.sample(10, self.old["old_work"])
        self.recording.process(10, "new", self.new)
        self.recording.sample(10, self.new["new_work"])
        self.recording.sample(10, self.other["elsewhere"])
        expected = [("old", 10, "old_work"), ("new", 10, "new_work"), ("new", 10, "[unknown]")]
        self.assertEqual(self.seen(), expected)

    def test_a_sample_inside_an_exec_has_the_old_image_as_its_caller(self):
        kernel = self.kernel("execve")
        self.recording.load_kernel(kernel)
        self.recording.process(10, "old", self.other)
        self.recording.process(10, "new", self.new)
        self.recording.sample(10, [kernel["execve"], self.other["elsewhere"]])
        self.assertEqual(self.seen("--kallsyms", "kallsyms"), [("new", 10, "execve", "elsewhere")])

    def test_a_fork_inherits_and_then_goes_its_own_way(self):
        self.recording.process(10, "parent", self.old)
        self.recording.fork(11, 10)
        self.recording.fork(10, 10, tid=12)
        self.recording.load(10, self.new)
        for pid, tid in ((10, 10), (11, 11), (10, 12)):
            self.recording.sample(pid, self.old["old_work"], tid=tid)
        self.assertEqual(
            self.seen(),
            [("parent", 10, "new_work"), ("parent", 11, "old_work"), ("parent", 12, "new_work")],
        )

    def test_a_reused_tid_is_a_new_thread(self):
        self.recording.process(10, "first", self.old)
        self.recording.process(20, "second", self.other)
        self.recording.exit(10)
        self.recording.sample(10, self.old["old_work"])
        self.recording.fork(10, 20)
        self.recording.sample(10, self.old["old_work"])
        self.assertEqual(self.seen(), [("first", 10, "old_work"), ("second", 10, "[unknown]")])

    def test_a_user_map_that_perf_inject_marked_as_a_guests(self):
        self.recording.comm(10, "app")
        self.recording.load(10, self.old, build_id=self.old.build_id, mode=Mode.GUEST_USER)
        self.recording.load(10, self.new, mode=Mode.GUEST_USER)
        self.recording.sample(10, self.old["old_work"])
        self.assertEqual(self.seen(), [("app", 10, "old_work")])

    def test_the_first_real_name_replaces_the_placeholder(self):
        for name in (None, "named", "renamed"):
            if name:
                self.recording.comm(10, name)
            self.recording.sample(10, 0x1000)
        self.recording.sample(30, 0x1000)
        self.assertEqual([row[0] for row in self.seen()], [":10", "named", "renamed", ":30"])
        report = self.output("report", "--no-children", "-g", "none", "-F", "sample,comm")
        self.assertCountEqual(rows(report), [["2", "named"], ["1", "renamed"], ["1", ":30"]])

    def test_a_new_map_splits_the_one_that_it_lands_in(self):
        self.recording.process(10, "app", self.binary("wide", "low middle high"))
        self.recording.mmap(10, self.old.start + 0x100, 0x100, "//anon", data=True)
        for offset in (0x10, 0x110, 0x210):
            self.recording.sample(10, self.old.start + offset)
        self.assertEqual([row[2] for row in self.seen()], ["low", "[unknown]", "high"])

    def test_a_bpf_program_has_its_name_while_it_is_loaded(self):
        address = 0xFFFFFFFFC0100000
        self.recording.ksymbol(address, 0x100, "bpf_prog_0123_filter")
        self.recording.sample(10, address + 8)
        self.recording.ksymbol(address, 0x100, "bpf_prog_0123_filter", remove=True)
        self.recording.sample(10, address + 8)
        self.save(self.recording)
        self.assertEqual(stacks_of(self), ["bpf_prog_0123_filter", "[unknown]"])

    def test_control_characters_in_a_name_are_escaped(self):
        self.recording.comm(10, b"a\x1b[2J\xffb\xc2\x9b\xc3\xa9")
        self.recording.sample(10, 0x1000)
        self.assertEqual(self.seen()[0][0], r"a\x1b[2J\xffb\xc2\x9bé")


class Exits(CommandTest):
    """Ended processes give up their maps once there are very many."""

    def setUp(self):
        self.app = self.binary("app", "work")
        self.recording = Recording(Event("cycles", "callchain"))
        self.recording.process(10, "app", self.app)
        for number in range(2000):
            self.recording.mmap(10, 0x10000 * (number + 1), 0x1000, "/library")
        self.recording.fork(11, 10)

    def names_after_many_exits(self, meanwhile=lambda: None):
        for pid in range(100, 200):
            self.recording.fork(pid, 10)
            self.recording.exit(pid)
            meanwhile()
        self.recording.sample(11, self.app["work"])
        self.save(self.recording)
        return set(stacks_of(self))

    def test_a_process_that_is_long_gone_has_no_maps(self):
        self.recording.exit(11)
        self.assertEqual(self.names_after_many_exits(), {"[unknown]"})

    def test_the_list_of_maps_has_them_all_the_same(self):
        self.recording.exit(11)
        self.names_after_many_exits()
        self.assertEqual(self.output("report", "--mmaps").count(str(self.app.path)), 102)

    def test_a_process_that_is_still_being_torn_down_keeps_them(self):
        self.recording.exit(11)
        names = self.names_after_many_exits(lambda: self.recording.sample(11, self.app["work"]))
        self.assertEqual(names, {"work"})

    def test_a_thread_that_outlives_the_leader_keeps_them(self):
        self.recording.fork(11, 11, tid=12)
        self.recording.exit(11)
        self.recording.exit(11)
        self.assertEqual(self.names_after_many_exits(), {"work"})

    def test_a_thread_that_execs_takes_the_leaders_place(self):
        self.recording.fork(11, 11, tid=12)
        self.recording.exit(11)
        self.recording.process(11, "again", self.app)
        self.recording.fork(12, 10)
        self.assertEqual(self.names_after_many_exits(), {"work"})
