"""archive: a recording reads the same once everything else is gone."""

import os
import shutil
import tarfile

from generator import Binary, Event, Recording
from harness import PROGRAMS
from jit_files import map_path, with_jit_code
from naming import PID, NamingTest, sampled


class Archive(NamingTest):
    def check(self, *options, name="perf.data"):
        """Returns the functions of each sample, as read on the other side."""
        before = self.stacks("-i", name, *options)
        self.assertIn(f"{name}.tar.gz", self.output("archive", name, *options))
        packed = (self.tmp / f"{name}.tar.gz").read_bytes()
        shutil.rmtree(self.tmp)
        (self.tmp / "away").mkdir(parents=True)
        self.tool("tar", "xz", "-C", "away", input=packed)
        self.assertEqual(self.stacks("-i", f"away/{name}"), before)
        self.assertEqual(self.warnings, "")
        return [[frame.get("symbol") for frame in stack] for stack in before]

    def test_binaries_kernel_and_jit_map(self):
        root, kernel = self.tmp / "root", self.kernel("read", modules={"disk": "queue"})
        app = Binary("/bin/app", "main").write(root)
        library = Binary("/lib/no-id.so", "work", start=0x9000, build_id=b"").write(root)
        map_path(root).write_text("7000 10 compiled\n")
        recording = with_jit_code([0])
        recording.load_kernel(kernel)
        recording.load(PID, app)
        recording.load(PID, library)
        recording.sample(PID, [kernel["queue"], kernel["read"], library["work"], app["main"]])
        self.save(recording, "odd\\name", form="directory")
        functions = self.check("--symfs", "root", "--kallsyms", "kallsyms", name="odd\\name")
        self.assertEqual(functions, [["compiled"], ["queue", "read", "work", "main"]])

    def save_small(self, name="perf.data"):
        app = self.binary("app", "main")
        recording = Recording(Event("cycles", "callchain"))
        recording.process(PID, "app", app)
        recording.sample(PID, [app["main"]])
        self.save(recording, name)

    def test_a_name_that_is_not_printable(self):
        name = os.fsdecode(b"caf\xe9.data")
        self.save_small(name)
        self.perfscope("archive", name, "-o", "packed")
        (self.tmp / "app").unlink()
        (self.tmp / name).unlink()
        self.tool("tar", "xf", "packed")
        self.assertEqual(self.names("-i", name), ["main"])

    def test_an_empty_tmpdir_means_the_default(self):
        self.save_small()
        (self.tmp / "tar").write_text('#!/bin/sh\necho "$@"\n')
        (self.tmp / "tar").chmod(0o755)
        self.perfscope("archive", "-o", "arguments", env={"TMPDIR": "", "PATH": str(self.tmp)})
        self.assertIn("--directory /tmp/perfscope-", (self.tmp / "arguments").read_text())

    def test_separate_and_split_debug_info(self):
        for build_id in ("sha1", "none"):
            flags = ["-O1", "-g", "-gsplit-dwarf", f"-Wl,--build-id={build_id}"]
            self.tool("gcc", *flags, PROGRAMS / "names.c", "-o", "app")
            self.save(sampled(self.tmp / "app", [self.addresses("app")["hidden"]]))
            self.tool("objcopy", "--only-keep-debug", "app", "app.debug")
            self.tool("objcopy", "--strip-all", "--add-gnu-debuglink=app.debug", "app")
            self.assertEqual(self.check(), [["innermost", "middle", "hidden"]])

    def test_only_binaries_that_were_hit_are_packed(self):
        recording = Recording(Event("cycles", "callchain"))
        (self.tmp / "secret").write_text("not a binary")
        idle = self.binary("idle", "unused")
        climber = self.binary("climber", "up", start=0x9000, build_id=b"")
        recording.load(PID, idle)
        recording.mmap(PID, 0x1000, 0x1000, self.tmp / "secret")
        recording.mmap(PID, 0x9000, 0x1000, f"/../..{climber.path}", pgoff=climber.pgoff)
        recording.sample(PID, [0x1010, climber["up"]])
        self.save(recording)
        warnings = self.perfscope("archive", "-o", "out.tgz").stderr
        self.assertRegex(warnings, "lacks the symbols of .*secret")
        self.assertIn("leads out of the archive", warnings)
        with tarfile.open(self.tmp / "out.tgz") as archive:
            files = [member.name for member in archive if not member.isdir()]
        self.assertEqual(files, ["perf.data", "perf.data.symbols/.recording"])

    def test_refusals(self):
        recording = self.save(with_jit_code([0])).read_bytes()
        self.assert_fails(["archive", "-q", "-o", "perf.data"], "replace the recording", status=2)
        self.assert_fails(["archive", "-q", "-o", "absent/out"], "absent/out", "No such file")
        self.assert_fails(["archive", "-o", "-"], "not standard output", status=2)
        self.assertEqual((self.tmp / "perf.data").read_bytes(), recording)
        self.save(with_jit_code([0]), "odd\tname", form="directory")
        self.assert_fails(["archive", "odd\tname", "-o", "odd\tname/data"], "replace", status=2)
        piped = with_jit_code([0]).to_bytes("pipe")
        self.assert_fails(["archive", "-i", "-"], "save the recording first", input=piped)
