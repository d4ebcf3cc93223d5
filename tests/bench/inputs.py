"""The benchmark's recordings. Each is made on first use and kept in one folder."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from . import generated
from .measure import Failure

WORKLOADS = Path(__file__).resolve().parent / "workloads"
OPTIMISED = ["-O2", "-g", "-fno-omit-frame-pointer", "-pthread"]
CXX = ["g++", "-std=c++17", *OPTIMISED]
MIB = 1 << 20
LARGE_DEBUG_INFO = 110 * MIB
SCHED_EVENTS, TRIAL_LOOPS = 1_000_000, 3000
SHORT_PROCESSES = "seq 1 9000 | sort -r | sed s/1/2/ | gzip | sha256sum"


class Inputs:
    def __init__(self, folder, workload=None, second_perf=None):
        self.perfs = ["perf"]
        if second_perf:
            if not shutil.which(second_perf):
                raise SystemExit(f"{second_perf} is no program")
            self.perfs.append(os.path.abspath(shutil.which(second_perf)))
        self.folder = Path(folder).resolve()
        self.folder.mkdir(parents=True, exist_ok=True)
        self.source = self._remembered_source(workload)
        # perf keeps its build-id cache in the home folder.
        self.environment = {"PATH": os.environ["PATH"], "HOME": str(self.folder), "LC_ALL": "C"}

    def _remembered_source(self, workload):
        """Kept recordings are of one workload, so the folder remembers which."""
        link = self.folder / "workload.cc"
        if not link.is_symlink():
            link.symlink_to(Path(workload or WORKLOADS / "templates.cc").resolve())
        if workload and Path(workload).resolve() != link.resolve():
            raise SystemExit(f"{self.folder} holds recordings of {link.resolve()}")
        return link.resolve()

    def recording(self, name):
        if name in generated.RECORDINGS:
            return self._kept(f"{name}.data", generated.RECORDINGS[name])
        return self._kept(f"{name}.data", getattr(self, "_record_" + name.replace("-", "_")))

    def _kept(self, name, make):
        path, partial = self.folder / name, self.folder / f"partial-{name}"
        if not path.exists():
            print(f"making {path}", file=sys.stderr)
            partial.unlink(missing_ok=True)
            make(partial)
            partial.rename(path)
        return path

    def run(self, *command):
        options = dict(cwd=self.folder, env=self.environment, capture_output=True, text=True)
        result = subprocess.run(list(map(str, command)), **options)
        if result.returncode:
            raise Failure(f"`{shlex.join(result.args)}` failed: {result.stderr.strip()}")
        return result.stdout

    def workload(self):
        return self._kept(self.source.stem, lambda path: self.run(*CXX, self.source, "-o", path))

    def fixed_work(self):
        compiler = ["gcc", *OPTIMISED, WORKLOADS / "fixed-work.c", "-o"]
        return self._kept("fixed-work", lambda path: self.run(*compiler, path))

    def _large_program(self, path):
        """Copies of one compiled unit, each with private symbols, save minutes of compiling."""
        units = self.folder / "units"
        units.mkdir(exist_ok=True)
        compiled, unit = units / "compiled.o", units / "unit.o"
        source = WORKLOADS / "templates.cc"
        self.run(*CXX, "-fno-gnu-unique", "-DWITHOUT_MAIN", "-c", source, "-o", compiled)
        self.run("ld", "-r", "--force-group-allocation", compiled, "-o", unit)
        sizes = [line.split() for line in self.run("size", "-A", unit).splitlines()]
        unmerged = [row for row in sizes if row and row[0].startswith(".debug")]
        size = sum(int(row[1]) for row in unmerged if "str" not in row[0])
        copies = [units / f"{number}.o" for number in range(LARGE_DEBUG_INFO // size + 1)]
        for copy in copies:
            name = f"index_documents_{copy.stem}"
            self.run("objcopy", f"--redefine-sym=index_documents={name}", "-G", name, unit, copy)
        listed = "-DCOPIES=" + " ".join(f"COPY({copy.stem})" for copy in copies)
        main = WORKLOADS / "copies.c"
        self.run("gcc", "-O2", "-g", listed, main, *copies, "-lstdc++", "-lm", "-o", path)
        shutil.rmtree(units)

    def _record(self, path, options, script):
        usual = ["-q", "--no-bpf-event", "-m", "16M", "-e", "cpu-clock", "-o", path]
        self.run("perf", "record", *usual, *options.split(), "sh", "-c", script)

    def _program_and_compiler(self, seconds):
        """Keeps two cores busy with the workload for a while, then with compiling it."""
        compiler = shlex.join([*CXX, "-S", "-o", os.devnull, str(self.source)])
        compiling = f"timeout {seconds / 3} sh -c {shlex.quote(f'while {compiler}; do :; done')}"
        running = f"{shlex.quote(str(self.workload()))} {seconds * 2 / 3}"
        return f"{running}; {compiling} & {compiling}; wait"

    def _record_fp(self, path):
        self._record(path, "-g -F 30000", self._program_and_compiler(18))

    def _record_fp_z(self, path):
        self._record(path, "-g -F 30000 -z", self._program_and_compiler(18))

    def _record_fp_tenth(self, path):
        self._record(path, "-g -F 3000", self._program_and_compiler(18))

    def _record_dwarf(self, path):
        self._record(path, "--call-graph dwarf -F 4400", self._program_and_compiler(6))

    def _record_small(self, path):
        self._record(path, "-g -F 4000", f"{shlex.quote(str(self.workload()))} 0.3")

    def _record_processes(self, path):
        script = f"for i in $(seq 100); do {SHORT_PROCESSES}; done"
        self._record(path, "--call-graph dwarf -F 8000", script)

    def _record_large_binary(self, path):
        program = self._kept("large", self._large_program)
        self._record(path, "--call-graph dwarf -F 4000", shlex.quote(str(program)))

    def _record_sched(self, path):
        """The events in a loop vary with the machine, so rescale until there are enough."""
        options = ["-q", "--no-bpf-event", "-g", "-m", "64M", "-o", path]
        loops, events = TRIAL_LOOPS, 0
        while events < 0.9 * SCHED_EVENTS:
            path.unlink(missing_ok=True)
            messaging = f"perf bench sched messaging --pipe -g 1 -l {loops}".split()
            self.run("perf", "sched", "record", *options, *messaging)
            events = self.sample_count(path)
            loops = loops * SCHED_EVENTS // events

    def sample_count(self, path):
        statistics = self.run("perf", "report", "--stats", "-i", path)
        return int(re.search(r" SAMPLE events: +(\d+)", statistics)[1])
