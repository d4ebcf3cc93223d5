"""What the benchmark runs. Each job gives one row of its section's table."""

import os
import re
import shlex
import shutil
import statistics
import sys
from dataclasses import dataclass
from typing import Callable

from . import agreement, browser, generated, measure
from .inputs import MIB

FLAT, GRAPH = "report --stdio --no-children -g none", "report --stdio"
EXPORT = "export -o - --format "


def _seconds(value):
    return f"{value:.3f} s" if value < 1 else f"{value:.2f} s"


def _plain_read(path):
    return ["dd", f"if={path}", "bs=256K", "status=none"]


def _serial_share(inputs, command):
    """With many jobs, the main thread does little else than what only it can do."""
    shares = [measure.main_thread_share(inputs, [*command, "--jobs=16"]) for _ in range(5)]
    return f"{statistics.median(shares):.0%}"


def _beside_perfs(inputs, arguments, *commands):
    """
    The perfs' times as text, the least time and memory of any perf, and each command's cost. The
    first perf has been compared with; a second may lack what a job needs, and is then left out.
    """
    perfs, failed = [[perf, *arguments] for perf in inputs.perfs], []
    try:
        for second in perfs[1:]:
            measure.cost_once(inputs, second)
    except measure.Failure as failure:
        print(failure, file=sys.stderr)
        perfs, failed = perfs[:1], ["fails"]
    costs = measure.costs(inputs, *perfs, *commands)
    theirs = costs[: len(perfs)]
    times = "; ".join([_seconds(cost.seconds) for cost in theirs] + failed)
    return times, measure.Cost(*map(min, zip(*theirs))), *costs[len(perfs) :]


@dataclass
class AgainstPerf:
    HEADINGS = (
        "Job, Command, Input, Agreement, perf, perfscope, Speed, Plain read, perf memory, "
        "perfscope memory, Memory, Serial share"
    )
    name: str
    recording: str
    command: str
    reader: Callable
    for_perf: str = ""
    baseline: str = ""

    def run(self, inputs, perfscope):
        path = inputs.recording(self.recording)
        files = [inputs.recording(self.baseline), path] if self.baseline else ["-i", path]
        command = [*self.command.split(), *files]
        ours, perfs = [perfscope, *command], [*command, *self.for_perf.split()]
        same_frames = ["--no-inline"] * self.command.startswith(("report", "script"))
        share = agreement.agreement(
            measure.digest(inputs, ours + same_frames, self.reader),
            measure.digest(inputs, ["perf", *perfs], self.reader, self.command.startswith("lock")),
        )
        serial = _serial_share(inputs, ours)
        times, perfs, ours, floor = _beside_perfs(inputs, perfs, ours, _plain_read(path))
        speed, memory = perfs.seconds / ours.seconds, ours.mebibytes / perfs.mebibytes
        return [
            f"`{self.command}`",
            f"{path.stat().st_size / MIB:.3g} MiB",
            f"{share:.1%}",
            times,
            _seconds(ours.seconds),
            f"{speed:.1f}×",
            _seconds(floor.seconds),
            f"{perfs.mebibytes:.0f} MiB",
            f"{ours.mebibytes:.0f} MiB",
            f"{memory:.2f}",
            serial,
        ]


@dataclass
class Annotating:
    HEADINGS = "Job, Function, Agreement, perf annotate, perfscope, Speed, perfscope's flat report"
    name: str
    recording: str

    def run(self, inputs, perfscope):
        path = inputs.recording(self.recording)
        flat = [perfscope, *FLAT.split(), "-i", path]
        # The hottest that both tools call the same: no template, and no alias in a library.
        function = re.search(r"% +\S+ +(?!lib)\S+ +\[\.\] (\w+) *$", inputs.run(*flat), re.M)[1]
        arguments = ["annotate", "--stdio", "-i", path, function]
        commands = [[tool, *arguments] for tool in (perfscope, "perf")]
        share = agreement.agreement(
            *(measure.digest(inputs, command, agreement.annotate) for command in commands)
        )
        times, *costs = _beside_perfs(inputs, arguments, commands[0], flat)
        perfs, ours, report = (cost.seconds for cost in costs)
        figures = [times, _seconds(ours), f"{perfs / ours:.1f}×", _seconds(report)]
        return [f"`{function}`", f"{share:.1%}", *figures]


@dataclass
class BesideText:
    HEADINGS = (
        "Job, Command, Time, Text command, Time, Ratio, Memory, of the text command, Serial share"
    )
    name: str
    recording: str
    command: str
    text_command: str

    def run(self, inputs, perfscope):
        path = inputs.recording(self.recording)
        commands = (self.command, self.text_command)
        own, text = measure.costs(inputs, *([perfscope, *c.split(), "-i", path] for c in commands))
        return [
            f"`{self.command}`",
            _seconds(own.seconds),
            f"`{self.text_command}`",
            _seconds(text.seconds),
            f"{own.seconds / text.seconds:.2f}",
            *(f"{cost.mebibytes:.0f} MiB" for cost in (own, text)),
            _serial_share(inputs, [perfscope, *self.command.split(), "-i", path]),
        ]


@dataclass
class Browsing:
    HEADINGS = "Job, Latest first frame, after, Latest result, after"
    ROUNDS = 3
    name: str
    recording: str

    def run(self, inputs, perfscope):
        command = [perfscope, "report", "--tui", "-i", inputs.recording(self.recording)]
        rounds = [browser.answer_times(inputs, command) for _ in range(self.ROUNDS)]
        cells = []
        for part in range(2):
            seconds, key = max(
                (statistics.median(times[key][part] for times in rounds), key)
                for key in browser.KEYS
            )
            cells += [_seconds(seconds), key]
        return cells


@dataclass
class AgainstSamply:
    HEADINGS = "Job, samply import, export --format firefox, Speed, samply memory, perfscope memory"
    name: str
    recording: str

    def run(self, inputs, perfscope):
        if not shutil.which("samply"):
            return ["not installed"]
        path, profile = inputs.recording(self.recording), inputs.folder / "profile.json"
        samply = ["samply", "import", path, "--save-only", "-o", profile]
        export = ["export", "--format", "firefox", "-i", path, "-o", profile]
        theirs, ours = measure.costs(inputs, samply, [perfscope, *export])
        profile.unlink()
        return [
            _seconds(theirs.seconds),
            _seconds(ours.seconds),
            f"{theirs.seconds / ours.seconds:.1f}×",
            *(f"{cost.mebibytes:.0f} MiB" for cost in (theirs, ours)),
        ]


@dataclass
class Scaling:
    HEADINGS = "Job, Command, Size at 10×, Time at 1×, at 10×, Growth, Memory at 1×, at 10×"
    name: str
    recording: str
    command: str
    size: int

    def run(self, inputs, perfscope):
        paths = [inputs.recording(self.recording + suffix) for suffix in ("-tenth", "")]
        commands = [[perfscope, *self.command.split(), "-i", path] for path in paths]
        small, large = measure.costs(inputs, *commands)
        return [
            f"`{self.command}`",
            f"{self.size:,}",
            _seconds(small.seconds),
            _seconds(large.seconds),
            f"{large.seconds / small.seconds:.1f}×",
            *(f"{cost.mebibytes:.0f} MiB" for cost in (small, large)),
        ]


@dataclass
class UnderMemoryLimit:
    HEADINGS = "Job, Input, Memory allowed, Time, Peak memory"
    name: str
    through_pipe: bool
    limit: int = 256 * MIB

    def run(self, inputs, perfscope):
        path = inputs.recording("dwarf")
        limited = shlex.join(["prlimit", f"--as={self.limit}", str(perfscope), *GRAPH.split()])
        quoted = shlex.quote(str(path))
        script = f"cat {quoted} | {limited} -i -" if self.through_pipe else f"{limited} -i {quoted}"
        cost = measure.cost_once(inputs, ["sh", "-c", script])
        sizes = [f"{size / MIB:.0f} MiB" for size in (path.stat().st_size, self.limit)]
        return [*sizes, _seconds(cost.seconds), f"{cost.mebibytes:.0f} MiB"]


def _recorder(tool, options, path):
    return [tool, "record", "-e", "cpu-clock", *options.split(), "-o", path, "--"]


def _discard(path):
    for name in (path, path.with_suffix(".data.old")):
        name.unlink(missing_ok=True)


@dataclass
class RecordingStart:
    HEADINGS = "Job, perf record true, perfscope record true, Ratio"
    name: str

    def run(self, inputs, perfscope):
        path = inputs.folder / "recorded.data"
        commands = [[*_recorder(tool, "", path), "true"] for tool in ("perf", perfscope)]
        perfs, ours = (cost.seconds for cost in measure.costs(inputs, *commands))
        _discard(path)
        return [_seconds(perfs), _seconds(ours), f"{ours / perfs:.3f}"]


@dataclass
class RecordingOverhead:
    HEADINGS = (
        "Job, Options, Slowdown under perf, under perfscope, Lost by perf, by perfscope, "
        "CPU time of perf, of perfscope, Memory of perf, of perfscope"
    )
    ROUNDS = 3
    # The workload prints its time. Its parent is the recorder, whose own costs are then read.
    SCRIPT = '"$0" && cat /proc/$PPID/stat /proc/$PPID/status'
    name: str
    options: str
    perfs_options: str = ""  # if perf lacks the others

    def run(self, inputs, perfscope):
        path = inputs.folder / "recorded.data"
        options = {"perf": self.perfs_options or self.options, perfscope: self.options}
        alone, runs = [], {tool: [] for tool in options}
        for _ in range(self.ROUNDS):
            alone.append(float(inputs.run(inputs.fixed_work())))
            for tool in options:
                recorder = _recorder(tool, options[tool], path)
                text = inputs.run(*recorder, "sh", "-c", self.SCRIPT, inputs.fixed_work())
                runs[tool].append((*self._costs(text), self._lost_share(inputs, path)))
                _discard(path)
        times, cpu, memory, losses = zip(*(zip(*rounds) for rounds in runs.values()))
        median = statistics.median
        return [
            f"`{self.options}`" + (self.perfs_options and f" (perf: `{self.perfs_options}`)"),
            *(f"{median(seconds) / median(alone) - 1:+.1%}" for seconds in times),
            *(f"{statistics.mean(shares):.2%}" for shares in losses),
            *(f"{median(shares):.1%}" for shares in cpu),
            *(f"{median(sizes):.0f} MiB" for sizes in memory),
        ]

    @staticmethod
    def _costs(text):
        """The workload's seconds, the recorder's CPU time as a share of those, and its peak MiB."""
        seconds, stat = text.splitlines()[:2]
        ticks = sum(map(int, stat.rpartition(")")[2].split()[11:13]))
        peak = int(re.search(r"VmHWM:\s*(\d+)", text)[1]) / 1024
        return float(seconds), ticks / os.sysconf("SC_CLK_TCK") / float(seconds), peak

    @staticmethod
    def _lost_share(inputs, path):
        events = inputs.run("perf", "script", "-i", path, "-G", "-F", "tid", "--show-lost-events")
        lost = sum(map(int, re.findall(r"PERF_RECORD_LOST lost (\d+)", events)))
        return lost / (lost + inputs.sample_count(path))


def _scaling_jobs():
    yield Scaling("scale-samples", "fp", GRAPH, 1_000_000)
    commands = {
        "cpus": "sched timehist",
        "threads": GRAPH + " --sort tid,symbol",
        "nested_jit": GRAPH + " --symfs jit",
        "events": EXPORT + "pprof",
    }
    for make, size in generated.LARGEST.items():
        name = make.__name__
        yield Scaling(f"scale-{name}", name, commands.get(name, GRAPH), size)


def _output_jobs():
    for name in ("fp", "dwarf"):
        yield BesideText(f"output-script-json-{name}", name, "script --json", "script")
        yield BesideText(f"output-report-json-{name}", name, "report --json", GRAPH)
        for form in ("pprof", "speedscope", "firefox"):
            yield BesideText(f"output-{form}-{name}", name, EXPORT + form, GRAPH)
    yield BesideText("output-report-json-flat", "fp", FLAT.replace("--stdio", "--json"), FLAT)


JOBS = [
    AgainstPerf("fp-flat", "fp", FLAT, agreement.report),
    AgainstPerf("fp-graph", "fp", GRAPH, agreement.report),
    AgainstPerf("fp-script", "fp", "script", agreement.script),
    AgainstPerf("fp-diff", "fp", "diff", agreement.diff, baseline="fp-z"),
    AgainstPerf("zstd-flat", "fp-z", FLAT, agreement.report),
    AgainstPerf("zstd-graph", "fp-z", GRAPH, agreement.report),
    AgainstPerf("zstd-script", "fp-z", "script", agreement.script),
    AgainstPerf("dwarf-graph", "dwarf", GRAPH, agreement.report, "--no-inline"),
    AgainstPerf("dwarf-script", "dwarf", "script", agreement.script, "--no-inline"),
    AgainstPerf("timehist", "sched", "sched timehist -g --max-stack 5", agreement.timehist),
    AgainstPerf("timehist-summary", "sched", "sched timehist -s", agreement.timehist_summary),
    AgainstPerf("c2c", "c2c", "c2c report --stdio", agreement.c2c, "--no-source"),
    AgainstPerf("spe", "spe", "report --stdio --itrace=fmta", agreement.report),
    AgainstPerf("lock", "lock", "lock contention --kallsyms lock.kallsyms", agreement.lock),
    AgainstPerf("processes", "processes", GRAPH, agreement.report, "--no-inline"),
    AgainstPerf("large-binary", "large-binary", GRAPH, agreement.report, "--no-inline"),
    AgainstPerf("small-graph", "small", GRAPH, agreement.report),
    AgainstPerf("small-script", "small", "script", agreement.script),
    Annotating("annotate", "fp"),
    *_output_jobs(),
    Browsing("browser", "fp"),
    AgainstSamply("samply-fp", "fp"),
    AgainstSamply("samply-dwarf", "dwarf"),
    *_scaling_jobs(),
    UnderMemoryLimit("limit-file", through_pipe=False),
    UnderMemoryLimit("limit-pipe", through_pipe=True),
    RecordingStart("record-start"),
    RecordingOverhead("record-fp", "--call-graph fp -F 10000"),
    RecordingOverhead("record-dwarf", "--call-graph dwarf -F 4000"),
    RecordingOverhead("record-unwind", "--call-graph unwind", "--call-graph dwarf"),
    RecordingOverhead("record-g", "-g", "--call-graph dwarf"),
]
