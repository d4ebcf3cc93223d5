#!/usr/bin/env python3
"""Runs the command tests and the unit tests on every core. `make test` builds them first."""

import argparse
import os
import re
import signal
import subprocess
import sys
import time
import unittest
from collections import Counter, namedtuple
from concurrent.futures import ProcessPoolExecutor, as_completed
from pathlib import Path

TESTS = Path(__file__).resolve().parent
Outcome = namedtuple("Outcome", "verdict name detail")


class Collector(unittest.TestResult):
    """One outcome for each test, however many of its subtests fail."""

    def __init__(self):
        super().__init__()
        self.passed = []

    def addSuccess(self, test):
        self.passed.append(test)

    def outcomes(self):
        failed = {}
        for test, trace in self.failures + self.errors:
            name = getattr(test, "test_case", test).id()
            failed[name] = failed.get(name, "") + f"{test}\n{trace}"
        return (
            [Outcome("passed", test.id(), "") for test in self.passed]
            + [Outcome("skipped", test.id(), reason) for test, reason in self.skipped]
            + [Outcome("failed", name, trace) for name, trace in failed.items()]
        )


def run_command_tests(names):
    collector = Collector()
    unittest.defaultTestLoader.loadTestsFromNames(names).run(collector)
    return collector.outcomes()


def run_unit_program(name):
    from harness import BUILD, Workspace

    workspace = Workspace()
    try:
        result = workspace.execute(BUILD / "tests" / "unit" / name, status=None)
    except (OSError, subprocess.TimeoutExpired) as error:
        return [Outcome("failed", name, str(error))]
    finally:
        workspace.remove()
    verdicts = {"OK": "passed", "FAILED": "failed", "SKIPPED": "skipped"}
    outcomes = [
        Outcome(verdicts[word], f"{name}.{test}", result.stderr)
        for word, test in re.findall(r"^\[ *(OK|FAILED|SKIPPED) *\] (\S+)$", result.stdout, re.M)
    ]
    if not outcomes or (result.returncode and all(o.verdict != "failed" for o in outcomes)):
        outcomes.append(Outcome("failed", name, f"status {result.returncode}\n{result.stderr}"))
    return outcomes


def flatten(suite):
    for item in suite:
        yield from flatten(item) if isinstance(item, unittest.TestSuite) else [item]


def find_jobs(wanted):
    """(function, argument) pairs. A class is one job, so that setUpClass() runs once."""

    def chosen(name):
        return not wanted or any(part in name for part in wanted)

    classes = {}
    for path in sorted((TESTS / "command").glob("*/test_*.py")):
        try:
            tests = flatten(unittest.defaultTestLoader.loadTestsFromModule(__import__(path.stem)))
            names = [test.id() for test in tests]
        except Exception:  # Loading it again, as a job, reports the cause as a failure.
            names = [path.stem]
        for name in filter(chosen, names):
            classes.setdefault(name.rpartition(".")[0], []).append(name)
    programs = [path.stem for path in sorted((TESTS / "unit").glob("test-*.c"))]
    jobs = [(run_command_tests, names) for names in classes.values()]
    return jobs + [(run_unit_program, name) for name in filter(chosen, programs)]


def timed(function, argument):
    start = time.monotonic()
    return function(argument), time.monotonic() - start


def run_jobs(jobs, workers, verbose):
    counts = Counter()
    with ProcessPoolExecutor(workers) as pool:
        for future in as_completed([pool.submit(timed, *job) for job in jobs]):
            outcomes, seconds = future.result()
            for verdict, name, detail in outcomes:
                counts[verdict] += 1
                if verdict == "failed":
                    print(f"FAILED {name}\n{detail}", flush=True)
                elif verdict == "skipped":
                    print(f"skipped {name}: {detail}", flush=True)
            if verbose and outcomes:
                print(f"{seconds:6.2f} s {outcomes[0].name.rpartition('.')[0]}", flush=True)
    return counts


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="run only tests whose name holds one of these")
    parser.add_argument("--build", default="build/release", help="the build to test")
    parser.add_argument("--recordings", default="", help="a folder of recordings to open as well")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--verbose", "-v", action="store_true", help="show each class's time")
    options = parser.parse_args()

    # A background job starts with these ignored, and would pass that on to the programs tested.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    for number in (signal.SIGHUP, signal.SIGQUIT):
        signal.signal(number, signal.SIG_DFL)
    os.environ.update(PERFSCOPE_BUILD=options.build, RECORDINGS=options.recordings)
    sys.path += map(str, [TESTS / "support", *sorted(TESTS.glob("command/*/"))])
    counts = run_jobs(find_jobs(options.names), options.jobs, options.verbose)
    if not counts["passed"] and not counts["failed"]:
        print("FAILED: no test ran")
        counts["failed"] = 1
    skipped = f", {counts['skipped']} skipped" if counts["skipped"] else ""
    print(f"{counts['passed']} passed, {counts['failed']} failed{skipped}")
    return 1 if counts["failed"] else 0


if __name__ == "__main__":
    sys.exit(main())
