"""Text that a program has copied to anonymous memory, and other code where a file once lay."""

import itertools
import subprocess

from generator import Binary, Event, Recording
from harness import compile_program, require_recording
from jit_files import map_path
from naming import BASE, PID, NamingTest, code_segments
from recorder import RecorderTest

PAGE = 0x1000
FUNCTIONS = [f"f{number}" for number in range(48)]  # three pages


class Generated(NamingTest):
    def setUp(self):
        self.app = self.binary("app", FUNCTIONS)
        self.plugin = self.binary("plugin", FUNCTIONS, start=0x7F0000001000)
        self.recording = Recording(Event("cycles", "callchain"))

    def names_at(self, *addresses, options=()):
        for address in addresses:
            self.recording.sample(PID, [address])
        self.save(self.recording)
        return self.names(*options)

    def list_pages(self, binary, kinds):
        """As from /proc. Each page is of the (f)ile, (a)nonymous, or the file's (d)ata."""
        offset = -PAGE if kinds[0] == "d" else 0
        for kind, pages in itertools.groupby(kinds):
            size = PAGE * len(list(pages))
            path = "//anon" if kind == "a" else binary.path
            place = dict(pgoff=binary.pgoff + offset, data=kind == "d", time=0)
            self.recording.mmap(PID, binary.start + offset, size, path, **place)
            offset += size

    def test_each_kind_of_memory_over_the_program(self):
        for path in ("//anon", "/anon_hugepage (deleted)", "/memfd:text (deleted)"):
            self.recording.process(PID, "app", self.app)
            self.recording.mmap(PID, self.app.start + PAGE, 3 * PAGE, path, data=True)
            self.recording.mmap(PID, self.app.start + PAGE, 3 * PAGE, path)
            names = self.names_at(*self.app.stack("f0 f20 f47"), self.app.start + 3 * PAGE)
            self.assertEqual(names[-4:], ["f0", "f20", "f47", None])

    def test_code_where_a_file_that_can_be_unloaded_lay(self):
        self.recording.process(PID, "app", self.app, self.plugin, time=0)
        for time in (0, None):
            self.recording.load(PID, self.plugin, time=time)
            self.recording.mmap(PID, self.plugin.start + PAGE, PAGE, "//anon", time=time)
            self.assertEqual(self.names_at(self.plugin["f20"])[-1], None)

    def test_code_where_the_program_before_an_exec_lay(self):
        self.recording.process(PID, "app", self.app)
        self.recording.process(PID, "next", self.plugin, self.app)
        self.recording.mmap(PID, self.app.start, PAGE, "//anon")
        self.assertEqual(self.names_at(self.app["f0"]), [None])

    def test_a_jit_map_that_names_the_address_comes_first(self):
        app = Binary("/app", FUNCTIONS).write(self.tmp / "root")
        map_path(self.tmp / "root").write_text(f"{app['f0']:x} 10 generated\n")
        self.recording.process(PID, "app", app)
        self.recording.mmap(PID, app.start, PAGE, "//anon")
        names = self.names_at(*app.stack("f0 f1"), options=("--symfs", "root"))
        self.assertEqual(names, ["generated", "f1"])

    def test_a_library_that_the_program_is_linked_with(self):
        self.tool("gcc", "--version")
        (self.tmp / "library.c").write_text("void linked(void) {}")
        (self.tmp / "main.c").write_text("void linked(void); int main(void) { linked(); }")
        self.tool("gcc", "-shared", "-Wl,-soname,libown.so.1", "library.c", "-o", "libown.so.1.2")
        self.tool("gcc", "main.c", "libown.so.1.2", "-o", "main")
        library = self.tmp / "libown.so.1.2"
        self.recording.comm(PID, "main", exec=True)
        self.recording.mmap(PID, PAGE, PAGE, self.tmp / "main")
        for offset, address, size in code_segments(library):
            self.recording.mmap(PID, BASE + address, size, library, pgoff=offset)
            self.recording.mmap(PID, BASE + address, size, "//anon")
        self.assertEqual(self.names_at(BASE + self.addresses(library)["linked"]), ["linked"])

    def test_each_place_of_a_hole_in_a_running_program(self):
        for kinds in ("faf", "aff", "ffa", "daaad"):
            self.recording = Recording(Event("cycles", "callchain"))
            self.list_pages(self.app, kinds)
            self.assertEqual(self.names_at(*self.app.stack("f0 f20 f47")), ["f0", "f20", "f47"])

    def test_another_file_of_a_running_process_must_enclose_the_memory(self):
        for kinds, name in (("faf", "f20"), ("fa", None), ("daad", None)):
            self.recording = Recording(Event("cycles", "callchain"))
            self.list_pages(self.app, "fff")
            self.list_pages(self.plugin, kinds)
            self.assertEqual(self.names_at(self.plugin["f20"]), [name])


class Recorded(RecorderTest):
    def setUp(self):
        require_recording()
        self.program = compile_program("moves-text.c")

    def hottest(self):
        counts = self.tally("symbol")
        return max(counts, key=counts.get)

    def test_launched(self):
        for options in ((), ("-d",)):
            self.record(*options, self.program, 100_000_000)
            self.assertEqual(self.hottest(), "work")

    def test_attached(self):
        whole = compile_program("moves-all-text.c", "-Wl,-z,separate-code,-z,max-page-size=4096")
        for program in (self.program, whole):
            process = self.start(program, 2**62, stdout=subprocess.PIPE)
            process.stdout.readline()
            self.record("-p", process.pid, "sleep", "0.5")
            process.kill()
            self.assertEqual(self.hottest(), "work")
