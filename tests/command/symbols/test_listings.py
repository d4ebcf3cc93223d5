"""file:// lists, kallsyms and JIT maps read the same however they were saved, and from a pipe."""

import os
import subprocess

from jit_files import map_path, with_jit_code
from naming import PID, NamingTest

FORMS = {
    "plain": lambda text: text.encode(),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "blanks": lambda text: text.replace("\n", " \t\n\n").encode(),
    "no last line end": lambda text: text[:-1].encode(),
    "UTF-16LE": lambda text: f"\ufeff{text}".encode("utf-16-le"),
    "UTF-16BE": lambda text: f"\ufeff{text}".encode("utf-16-be"),
}


class Listings(NamingTest):
    def setUp(self):
        kernel = self.kernel("read write")
        recording = with_jit_code([0, 0x10])
        recording.load_kernel(kernel)
        recording.sample(PID, [kernel["read"]])
        recording.sample(PID, [kernel["write"]])
        self.save(recording)
        self.map = map_path(self.tmp / "root")
        self.texts = {
            self.map: "7000 10 größe of\n7010 10 other\n",
            kernel.path: kernel.path.read_text(),
            self.tmp / "list": "größe of\nwrite\n",
        }
        for path, text in self.texts.items():
            path.write_bytes(text.encode())
        self.options = ["--symfs", "root", "--kallsyms", "kallsyms", "-S", "file://list"]
        self.command = ["script", *self.options]

    def assert_selected(self, **options):
        names = self.names(*self.options, **options)
        self.assertEqual((names, self.warnings), (["größe of", "write"], ""))

    def test_every_form(self):
        for form, encode in FORMS.items():
            with self.subTest(form):
                for path, text in self.texts.items():
                    path.write_bytes(encode(text))
                self.assert_selected()

    def test_pipes(self):
        for path, text in self.texts.items():
            with self.subTest(path.name):
                path.unlink()
                path.symlink_to("/dev/stdin")
                self.assert_selected(input=FORMS["CRLF"](text))
                path.unlink()
                path.write_bytes(text.encode())

    def test_a_pipe_at_a_jit_map_cannot_hang_the_reader(self):
        self.map.unlink()
        os.mkfifo(self.map)
        self.assertIn("nothing writes to", self.perfscope(*self.command).stderr)
        with open(self.map, "r+b", buffering=0):
            warnings = self.perfscope(*self.command, stdin=subprocess.DEVNULL).stderr
        self.assertRegex(warnings, r"perf-10.map: it gave nothing for")

    def test_a_list_that_is_not_text_is_refused(self):
        (self.tmp / "list").write_bytes(b"read\nwr\0ite\n")
        self.assert_fails(self.command, "list: line 2")
        (self.tmp / "list").write_bytes(b"\xff\xfea\0\0\xdcb\0")
        self.assert_fails(self.command, "list: not sound UTF-16", "0x4")
