#!/usr/bin/env python3
"""
Counts how many of perf's options perfscope takes, by reading the help of both. It shows that an
option is offered under perf's name and letter; each command's own tests show that it works.
"""

import argparse
import re
import subprocess
from collections import Counter

# The commands of the first release, by which progress is measured, and those added since.
FIRST = (
    "record,report,script,sched timehist,sched latency,sched map,c2c report,list,evlist,"
    "buildid-list"
).split(",")
LATER = (
    "annotate,diff,stat,top,inject,buildid-cache,kallsyms,data convert,lock contention,mem report,"
    "version,check feature"
).split(",")
VERDICTS = ("works", "hint", "other letter", "unsupported", "unknown")
ROW = re.compile(r"^ {2,8}(?:-(\w)\b(?:, )?)?(?:--([\w-]+))?(.*(?:\n {20,}.*)*)", re.M)


def run(*command):
    options = dict(stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    return subprocess.run(command, text=True, **options).stdout


def help_rows(program, command):
    """(letter, name, description), where a letter or a name may be empty."""
    rows = ROW.findall(run(program, *command.split(), "-h"))
    return [row for row in rows if row[0] or row[1]]


def spelling(letter, name):
    return f"--{name}" if name else f"-{letter}"


def is_refused(perfscope, command, option):
    return "unsupported" in run(perfscope, *command.split(), option, "--help").partition("\n")[0]


def judge(perfscope, command, offered, letter, name):
    for our_letter, our_name, description in offered:
        same_name = name and name.removeprefix("no-") == our_name.removeprefix("no-")
        if same_name and name != our_name and is_refused(perfscope, command, f"--{name}"):
            return "unsupported"  # only its negation is taken
        if same_name or (not name and letter == our_letter):
            if letter and letter != our_letter:
                return "other letter"
            return "hint" if "hint, ignored" in description else "works"
    spellings = {spelling(letter, name), spelling(letter, "") if letter else f"--{name}"}
    refused = all(is_refused(perfscope, command, option) for option in spellings)
    return "unsupported" if refused else "unknown"


def survey(perf, perfscope, command):
    """{perf's option: one of VERDICTS}; empty if either program lacks the command."""
    offered = help_rows(perfscope, command)
    rows = help_rows(perf, command) if offered else []
    return {spelling(*row[:2]): judge(perfscope, command, offered, *row[:2]) for row in rows}


def show(perf, perfscope, commands):
    totals = Counter()
    for command in commands:
        verdicts = survey(perf, perfscope, command)
        counts = Counter(verdicts.values())
        totals += counts
        print(f"{command}: {counts['works']} of {len(verdicts)} work")
        for kind in VERDICTS[1:]:
            if counts[kind]:
                print(f"    {kind}:", *(name for name in verdicts if verdicts[name] == kind))
    parts = ", ".join(f"{totals[kind]} {kind}" for kind in VERDICTS)
    print(f"Of {sum(totals.values())} options: {parts}\n")
    return totals["unknown"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--perf", default="perf")
    parser.add_argument("--perfscope", default="./perfscope")
    arguments = parser.parse_args()
    unknown = sum(show(arguments.perf, arguments.perfscope, group) for group in (FIRST, LATER))
    raise SystemExit(bool(unknown))


if __name__ == "__main__":
    main()
