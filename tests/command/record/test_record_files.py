"""Which file ran: other roots, files that go away or change, and files without a build id."""

import os
import shutil
import struct
import subprocess
import time
import zipfile
from collections import Counter
from pathlib import Path

from harness import PERFSCOPE, compile_program, require, require_recording, rows
from naming import NamingTest, code_segments
from recorder import RecorderTest, wait_until

NO_ID = "-Wl,--build-id=none"
EVENT = ("-e", "cpu-clock:u")
ZIP_HEADER_SIZE, ZIP_ALIGNMENT = 30, 65536


def elusive(*flags):
    return compile_program("elusive.c", *flags)


class FilesTest(RecorderTest, NamingTest):
    def setUp(self):
        require_recording("cpu-clock:u")

    def install(self, name, *flags):
        path = self.copy(elusive(*flags), name)
        path.chmod(0o755)
        return path

    def launch(self, *command):
        """Starts the program, and returns once it runs its code."""
        process = self.start(*command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.assertEqual(process.stdout.readline(), b"ready\n")
        return process

    def end(self, process):
        process.stdin.close()
        process.wait()

    def innermost(self, process):
        pid = process.pid
        while children := Path(f"/proc/{pid}/task/{pid}/children").read_text().split():
            pid = int(children[0])
        return pid

    def saved(self, leaf):
        return list(self.tmp.glob(f".debug/.build-id/*/*/{leaf}"))

    def is_saved(self, contents, leaf="elf"):
        return any(contents in path.read_bytes() for path in self.saved(leaf))

    def record_until(self, condition, *command):
        recorder = self.launch(PERFSCOPE, "record", "-q", *EVENT, *command)
        wait_until(condition)
        return recorder

    def attach(self, *processes, options=()):
        pids = ",".join(str(self.innermost(process)) for process in processes)
        recorder = self.start_recorder("record", *EVENT, *options, "-p", pids)
        self.wait_for_samples()
        return recorder

    def wait_for_samples(self):
        def has_enough():
            counts = Counter(self.perfscope("script", "-F", "pid", status=None).stdout.split())
            return counts and min(counts.values()) > 40

        wait_until(has_enough)

    def stop(self, recorder):
        recorder.terminate()
        recorder.wait()

    def functions(self, *options):
        """The names in the recording, the hottest first. Leaves the warnings in self.warnings."""
        result = self.perfscope("script", "-F", "ip,sym", "--no-inline", *options)
        self.warnings = result.stderr
        return [name for name, _ in Counter(row[-1] for row in rows(result.stdout)).most_common()]

    def assert_hottest(self, name, *options):
        self.assertEqual(self.functions(*options)[0], name, self.warnings)

    def require_namespaces(self):
        self.require_root()
        require("unshare")
        if self.execute("unshare", "-mpf", "true", status=None).returncode:
            self.skipTest("namespaces are not allowed here")

    def in_container(self, script):
        """A command with its own pids and /tmp, and its own files in the folder `box`."""
        self.require_namespaces()
        (self.tmp / "box").mkdir(exist_ok=True)
        mounts = "mount -c -t tmpfs none box && mount -t tmpfs none /tmp"
        return "unshare", "-mpf", "--kill-child", "sh", "-ec", f"{mounts}; {script}"

    def assert_survives_in_archive(self, name):
        self.perfscope("archive")
        (self.tmp / "away").mkdir()
        self.execute("tar", "xf", "perf.data.tar.gz", "-C", "away")
        return lambda: self.assert_hottest(name, "-i", "away/perf.data", "--buildid-dir", "none")


class OneBuild(FilesTest):
    def test_copies_share_their_rows(self):
        for flags in ((), (NO_ID,)):
            for folder in "ab":
                self.install(f"{folder}/app", *flags)
            reinstall = "cp a/app new; mv a/app old; mv new a/app"
            script, contents = f"a/app; b/app; {reinstall}; a/app", elusive(*flags).read_bytes()
            self.end(self.record_until(lambda: self.is_saved(contents), "sh", "-c", script))
            report = rows(self.output("report", "--stdio", "-s", "dso,sym"))
            self.assertEqual([row[1] for row in report if row[-1] == "work"], ["app"])
            runs = {sample["pid"] for sample in self.samples() if sample["symbol"] == "work"}
            self.assertEqual(len(runs), 3)

    def test_a_stripped_copy_does_not_hide_the_names_of_another(self):
        self.tool("strip", self.install("a/app"))
        self.install("b/app")
        self.record("sh", "-c", "a/app; b/app")
        self.assertIn("work", self.functions())


class WithoutBuildId(FilesTest):
    def test_rebuilt_after_the_recording(self):
        app = self.install("app", NO_ID)
        self.perfscope("record", *EVENT, app)
        self.assertIn("work", self.perf("script", "-F", "ip,sym"))
        self.install("app", NO_ID, "-DWORK=next")
        self.assert_hottest("work")
        check_archive = self.assert_survives_in_archive("work")

        shutil.rmtree(self.tmp / ".debug")
        self.assert_hottest("[unknown]")
        self.assertIn("other contents", self.warnings)
        self.assert_hottest("next", "--symfs", "/")
        self.assertIn("other contents", self.warnings)
        check_archive()

    def test_rewritten_during_the_recording(self):
        for flags in ((), (NO_ID,)):
            self.install("app", *flags)
            new = self.install("new", "-DWORK=next", *flags).read_bytes()
            os.mkfifo(self.tmp / "second")
            old = (self.tmp / "app").read_bytes()
            script = "./app; cp new app; ./app < second"
            recorder = self.record_until(lambda: self.is_saved(old), "sh", "-c", script)
            recorder.stdin.close()
            with open(self.tmp / "second", "w"):
                wait_until(lambda: self.is_saved(new))
            recorder.wait()
            for name in ("second", "app"):
                (self.tmp / name).unlink()
            names = {}
            for sample in self.samples("--comms", "app"):
                names.setdefault(sample["pid"], set()).add(sample["symbol"])
            found = [each & {"work", "next"} for each in names.values()]
            self.assertEqual(found, [{"work"}, {"next"}])

    def test_a_recording_by_perf_needs_the_very_file(self):
        def rewrite(app):
            times = app.stat()
            self.install("app", NO_ID, "-DWORK=next")
            os.utime(app, ns=(times.st_atime_ns, times.st_mtime_ns))

        def replace(app):
            self.install("new", NO_ID, "-DWORK=next").rename(app)

        def rewrite_linked(app):
            os.link(app, self.tmp / "link")
            rewrite(app)

        changes = {rewrite: "has changed", replace: "another file", rewrite_linked: "has changed"}
        for change, cause in changes.items():
            app = self.install("app", NO_ID)
            self.perf_record("-N", app)
            self.assert_hottest("work")
            self.assertNotIn(str(app), self.warnings)
            time.sleep(0.02)  # Files are dated by the tick.
            change(app)
            self.assertNotIn("next", self.functions())
            self.assertRegex(self.warnings, f"{app}: .*{cause}.*--symfs /")
            self.assert_hottest("next", "--symfs", "/")


class GoingAway(FilesTest):
    def test_upgraded_while_it_runs(self):
        server = self.launch(self.install("app"))
        self.install("new", "-DWORK=next").rename(self.tmp / "app")
        self.stop(self.attach(server))
        self.end(server)
        self.assert_hottest("work")

    def test_library_that_is_unlinked(self):
        self.require_root()
        library = self.install("plugin.so", "-shared", "-fPIC")
        contents = library.read_bytes()
        command = (elusive("-DWORK=unused"), "unlink", library)
        self.end(self.record_until(lambda: self.is_saved(contents), *command))
        self.assert_hottest("work")

    def test_program_in_a_memfd(self):
        app = self.install("app", NO_ID)
        contents = app.read_bytes()
        self.end(self.record_until(lambda: self.is_saved(contents), app, "memfd"))
        app.unlink()
        self.assert_hottest("work")

    def test_recorder_that_is_killed(self):
        app = self.install("app", NO_ID)
        contents = app.read_bytes()
        recorder = self.record_until(lambda: self.is_saved(contents), app)
        self.wait_for_samples()
        recorder.kill()
        self.end(recorder)
        app.unlink()
        self.assert_hottest("work")
        (copy,) = (path for path in self.saved("elf") if path.read_bytes() == contents)
        self.assertEqual(copy.stat().st_mode & 0o777, 0o600)


class OtherRoots(FilesTest):
    def test_chroot(self):
        self.require_root()
        contents = self.install("jail/app", "-static").read_bytes()
        self.end(self.record_until(lambda: self.is_saved(contents), "chroot", "jail", "/app"))
        shutil.rmtree(self.tmp / "jail")
        self.assert_hottest("work")

    def test_the_hosts_file_of_that_path_is_not_used(self):
        self.install("real", NO_ID)
        self.install("box/app", NO_ID, "-DWORK=decoy")
        container = self.launch(*self.in_container("cp real box/app; exec box/app"))
        self.stop(self.attach(container))
        self.perf_record("-N", "-p", self.innermost(container), "sleep", 0.3, name="perfs.data")
        self.assert_hottest("work", "-i", "perfs.data")
        self.end(container)
        self.assert_hottest("work")
        self.assertNotIn("decoy", self.functions("-i", "perfs.data"))

    def test_perfs_id_of_the_hosts_file_is_not_used(self):
        self.install("real")
        self.install("box/app", "-DWORK=decoy")
        self.perf_record("-N", *self.in_container("cp real box/app; box/app; sleep 0.1"))
        self.assertNotIn("decoy", self.functions())
        self.assertRegex(self.warnings, "box/app: another file ran.*--symfs /")
        self.assert_hottest("decoy", "--symfs", "/")

    def test_debug_file_behind_an_absolute_link(self):
        for flags in ((), (NO_ID,)):
            shutil.rmtree(self.tmp / ".debug", ignore_errors=True)
            self.require_root()
            app = self.install("jail/app", "-static", *flags)
            self.tool("objcopy", "--only-keep-debug", app, "app.debug")
            self.tool("objcopy", "--strip-all", "--add-gnu-debuglink=app.debug", app)
            (self.tmp / "app.debug").rename(self.tmp / "jail/kept")
            (self.tmp / "jail/usr/lib/debug").mkdir(parents=True)
            (self.tmp / "jail/usr/lib/debug/app.debug").symlink_to("/kept")
            jailed = self.launch("chroot", "jail", "/app")
            recorder = self.attach(jailed)
            self.end(jailed)
            recorder.wait()
            shutil.rmtree(self.tmp / "jail")
            self.assert_hottest("work")
            (self.tmp / "perf.data").unlink()

    def test_jit_files_of_two_containers_outlast_them(self):
        for mode in ("map", "dump", "map-at-exit"):
            with self.subTest(mode):
                self.install("app")
                scripts = [f"exec ./app {mode} {name}" for name in ("first", "second")]
                containers = [self.launch(*self.in_container(script)) for script in scripts]
                recorder = self.attach(*containers, options=("-k", "mono"))
                for container in containers:
                    self.end(container)
                recorder.wait()
                self.assertEqual(set(self.functions()[:2]), {"first", "second"})
                self.perfscope("archive")
                self.execute("tar", "xf", "perf.data.tar.gz")
                shutil.rmtree(self.tmp / ".debug")
                self.assertEqual(set(self.functions()[:2]), {"first", "second"})
                shutil.rmtree(self.tmp / "perf.data.symbols")
                (self.tmp / "perf.data").unlink()

    def test_jit_files_of_a_running_container_need_no_copy(self):
        self.install("app")
        for mode in ("map", "dump"):
            container = self.launch(*self.in_container(f"exec ./app {mode} compiled"))
            self.perf_record("-k", "mono", "-N", "-p", self.innermost(container), "sleep", 0.3)
            self.assert_hottest("compiled")
            self.end(container)

    def test_lines_come_from_the_running_containers_own_file(self):
        self.install("real")
        self.copy(compile_program("names.c"), "box/app")
        container = self.launch(*self.in_container("cp real box/app; exec box/app"))
        self.perf_record("-N", "--buildid-mmap", "-p", self.innermost(container), "sleep", 0.3)
        frames = rows(self.output("script", "-F", "ip,sym,srcline"))
        self.end(container)
        files = {row[0].split(":")[0] for row in frames if len(row) == 1}
        self.assertIn("elusive.c", files)
        self.assertNotIn("names.c", files)

    def test_links_and_other_files_are_not_saved(self):
        (self.tmp / "box").mkdir()
        (self.tmp / "box/hidden").write_text("1000 10 only_on_the_host\n")
        for planting in (f"ln -s {self.tmp}/box/hidden", "ln -s /etc/passwd", "mkfifo"):
            self.install("app")
            script = f"{planting} /tmp/perf-1.map; exec ./app none"
            container = self.launch(*self.in_container(script))
            self.stop(self.attach(container))
            self.end(container)
            self.assertEqual(self.saved("jit"), [])
            (self.tmp / "perf.data").unlink()


class StaleJitMap(FilesTest):
    def test_a_map_older_than_its_process(self):
        process = self.launch(elusive(), "map", "compiled")
        path = Path(f"/tmp/perf-{process.pid}.map")
        self.addCleanup(path.unlink)
        os.utime(path, (0, time.time() - 5))
        self.stop(self.attach(process))
        self.assert_hottest("[unknown]")
        self.end(process)
        self.assert_hottest("[unknown]")
        self.assertRegex(self.warnings, f"{path}: is older than the process.*--symfs /")
        self.assert_hottest("compiled", "--symfs", "/")

    def assert_each_has_its_own_names(self, prefix):
        self.install("one")
        self.install("two")
        script = f"{prefix} ./one map first; {prefix} ./two map second </dev/null"
        shutil.copy(PERFSCOPE, self.tmp)  # The container hides a build that is under /tmp.
        record = f"./perfscope record -q --buildid-dir .debug {' '.join(EVENT)} sh -c '{script}'"
        recorder = self.launch(*self.in_container(f"mount -t proc none /proc; exec {record}"))
        wait_until(lambda: self.is_saved(b"first", "jit"))
        self.end(recorder)
        self.assert_hottest("first", "--comms", "one")
        self.assert_hottest("second", "--comms", "two")

    def test_containers_that_share_a_tmp(self):
        self.assert_each_has_its_own_names("unshare -pf")

    def test_a_pid_that_is_reused_at_once(self):
        self.assert_each_has_its_own_names("echo 499 >/proc/sys/kernel/ns_last_pid;")

    def test_in_a_recording_by_perf(self):
        self.perf_record("-N", elusive(), "map", "compiled")
        path = Path(f"/tmp/perf-{self.samples()[0]['pid']}.map")
        self.addCleanup(path.unlink)
        self.assert_hottest("compiled")
        os.utime(path, (0, time.time() - 3600))
        self.assertNotIn("compiled", self.functions())
        self.assertIn("older than the process", self.warnings)


class Zip(FilesTest):
    def pack(self, *names):
        """Returns where each library's function is in the zip."""
        offsets = []
        with zipfile.ZipFile(self.tmp / "app.zip", "w") as archive:
            for name in names:
                library = elusive("-shared", "-fPIC", f"-DWORK={name}")
                entry = zipfile.ZipInfo(f"{name}.so")
                header_end = archive.fp.tell() + ZIP_HEADER_SIZE + len(entry.filename) + 4
                padding = -header_end % ZIP_ALIGNMENT
                entry.extra = struct.pack("<HH", 0xD935, padding) + bytes(padding)
                archive.writestr(entry, library.read_bytes())
                offset, address, _ = next(code_segments(library))
                in_library = self.addresses(library)[name] - address + offset
                offsets.append(header_end + padding + in_library)
            archive.writestr("keys.txt", "not for others")
        return offsets

    def command(self):
        runs = [f"{elusive()} offset app.zip {at}" for at in self.pack("first", "second")]
        return "sh", "-c", "; ".join(runs)

    def test_libraries_are_saved(self):
        self.perfscope("record", *EVENT, *self.command())
        (self.tmp / "app.zip").unlink()
        self.assertEqual(set(self.functions()[:2]), {"first", "second"})

    def test_in_a_recording_by_perf(self):
        self.perf_record("-N", *self.command())
        self.assertEqual(set(self.functions()[:2]), {"first", "second"})
        self.assert_survives_in_archive(self.functions()[0])()

    def test_an_archive_holds_the_libraries_alone(self):
        self.perf_record("-N", *self.command())
        self.perfscope("archive")
        self.assertNotIn(b"not for others", self.tool("zcat", "perf.data.tar.gz", binary=True))
        (self.tmp / "app.zip").unlink()
        self.tool("tar", "xf", "perf.data.tar.gz")
        self.assertEqual(set(self.functions()[:2]), {"first", "second"})


class Vdso32(FilesTest):
    def test_it_is_read_from_the_process(self):
        if os.uname().machine != "x86_64":
            self.skipTest("this needs x86-64")
        app = compile_program("elusive.c", "-static", "-w", compiler="i686-linux-gnu-gcc")
        try:
            self.execute(app)
        except OSError:
            self.skipTest("this kernel runs no 32-bit programs")
        # The program asks the kernel between steps of its work, through the vdso.
        command = ("-e", "raw_syscalls:sys_enter", "--call-graph", "dwarf")
        require_recording("raw_syscalls:sys_enter")
        process = self.launch(app)
        self.perfscope("record", *command, "-p", process.pid, "sleep", 0.3)
        self.end(process)
        stacks = [[frame.get("symbol") for frame in stack] for stack in self.stacks()]
        through_vdso = [stack for stack in stacks if "__kernel_vsyscall" in stack]
        self.assertTrue(through_vdso)
        self.assertTrue(all("main" in stack for stack in through_vdso))
