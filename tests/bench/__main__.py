"""Runs perfscope and perf side by side, and prints the results as Markdown tables."""

import argparse
import os
import re
import sys
from itertools import groupby
from pathlib import Path

from .inputs import Inputs
from .jobs import JOBS
from .measure import Failure


def print_row(cells):
    print("|", " | ".join(cells), "|", flush=True)


def describe_machine(inputs):
    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    perfs = " and ".join(inputs.run(perf, "--version").strip() for perf in inputs.perfs)
    print(
        f"{len(os.sched_getaffinity(0))} cores of {processor[1] if processor else 'unknown make'}, "
        f"Linux {os.uname().release}, {perfs}, workload {inputs.source.name}."
    )


def run_section(kind, jobs, inputs, perfscope):
    headings, failures = kind.HEADINGS.split(", "), 0
    print()
    print_row(headings)
    print_row(["---"] * len(headings))
    for job in jobs:
        try:
            print_row([job.name, *job.run(inputs, perfscope)])
        except Failure as failure:
            print_row([job.name, f"FAILED: {failure}"])
            failures += 1
    return failures


def main():
    names = " ".join(job.name for job in JOBS)
    parser = argparse.ArgumentParser("bench", description=__doc__, epilog=f"jobs: {names}")
    parser.add_argument("names", nargs="*", help="run only jobs whose name holds one of these")
    parser.add_argument("--perfscope", default="perfscope", type=Path)
    parser.add_argument("--inputs", default="build/bench", help="where recordings are kept")
    parser.add_argument("--workload", help="a C++ program that runs for argv[1] seconds")
    parser.add_argument("--second-perf", help="each job is then held to the faster perf")
    options = parser.parse_args()

    jobs = [job for job in JOBS if any(part in job.name for part in options.names or [""])]
    if not jobs:
        parser.error(f"no such job; there are: {names}")
    inputs = Inputs(options.inputs, options.workload, options.second_perf)
    perfscope = options.perfscope.resolve()
    describe_machine(inputs)
    failures = sum(run_section(*section, inputs, perfscope) for section in groupby(jobs, type))
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
