"""
The cases of programs/contention.c, and what c2c should say of each without a PMU.

Run as a script, it records cases and prints a table of the outcomes. With --table it scores other
programs: each line of that file is a verdict or "none", a tab, and a command that runs the case.
"""

import argparse
import shlex
from collections import Counter
from functools import partial
from pathlib import Path

from harness import Workspace, compile_program

FALSE, TRUE, BOTH = "false sharing", "true sharing", "true and false sharing"
TALLY = ["struct tally.hits", "struct tally.misses"]

# Each case has no finding, or one with this verdict on these parts.
CASES = {
    "plain": (FALSE, ["traffic.sent", "traffic.received"]),
    "atomic": (FALSE, ["tally.hits", "tally.misses"]),
    "array": (FALSE, ["per_thread[0]", "per_thread[1]"]),
    "heap": (FALSE, TALLY),
    "stack": (FALSE, TALLY),
    "processes": (FALSE, TALLY),
    "lock-beside-data": (FALSE, ["settings.lock", "settings.limit"]),
    "plain-same": (TRUE, ["traffic.sent"]),
    "atomic-same": (TRUE, ["tally.hits"]),
    "mutex": (TRUE, ["guard.mutex"]),
    "plain-padded": None,
    "atomic-padded": None,
    "private-copies": None,
    "read-only": None,
    "turns": None,
    "one-cpu": None,
}


def record(workspace, *command):
    workspace.perfscope("c2c", "record", "--software", "--", *command)


def verdicts(report):
    """Each verdict of a JSON report, with the names of its parts."""
    return [
        (finding["verdict"], [part["name"] for part in finding["parts"]])
        for finding in report["findings"]
        if finding["verdict"] != "cannot tell"
    ]


def outcome(expected, report):
    found = verdicts(report)
    if found == ([expected] if expected else []):
        return "right"
    if not expected:
        return "false alarm"
    if not found:
        return "miss"
    return "unnamed" if [verdict for verdict, _ in found] == [expected[0]] else "wrong verdict"


def kinds(texts):
    """Which of true and false sharing the verdicts name between them."""
    return {kind for text in texts for kind in ("true", "false") if kind in text.split()}


def outcome_by_kind(truth, report):
    """For a case that is known by its verdict alone, which several findings may share."""
    found, expected = kinds(verdict for verdict, _ in verdicts(report)), kinds([truth])
    if found == expected:
        return "right"
    if not expected:
        return "false alarm"
    return "wrong verdict" if found else "miss"


def own_cases(options):
    """Each as its title, its truth, its command, and what judges a report of it."""
    for build in options.builds.split(","):
        compiler, level = build.split()
        program = compile_program("contention.c", level, compiler=compiler)
        for case in options.cases:
            expected = CASES[case]
            truth, command = expected[0] if expected else "none", [
                program,
                case,
                options.milliseconds,
            ]
            yield f"{case}, {build}", truth, command, partial(outcome, expected)


def listed_cases(table):
    for number, line in enumerate(table.read_text(encoding="utf-8-sig").splitlines(), 1):
        if not line.strip() or line.startswith("#"):
            continue
        truth, _, command = line.partition("\t")
        if truth not in (FALSE, TRUE, BOTH, "none") or not command.strip():
            raise SystemExit(f"{table}:{number}: expected a verdict or none, a tab and a command")
        program, *arguments = shlex.split(command)
        if "/" in program:
            program = (table.parent / program).resolve()
        yield command, truth, [program, *arguments], partial(outcome_by_kind, truth)


def counted(outcomes):
    return ", ".join(f"{count} {name}" for name, count in outcomes.most_common())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=10)
    parser.add_argument("--table", type=Path, help="the cases to score; paths start at its folder")
    parser.add_argument("--prefix", default="", help="what runs each case, such as 'chrt -r 1'")
    parser.add_argument("--milliseconds", type=int, default=200)
    parser.add_argument("--builds", default="gcc -O2,clang -O2,gcc -O0")
    parser.add_argument("cases", nargs="*", default=CASES)
    options, workspace = parser.parse_args(), Workspace()
    cases = listed_cases(options.table) if options.table else own_cases(options)
    totals = {"with sharing": Counter(), "without": Counter()}
    print("| Case | Truth | Runs |\n| --- | --- | --- |")
    for title, truth, command, judge in cases:
        outcomes = Counter()
        for _ in range(options.runs):
            record(workspace, *shlex.split(options.prefix), *command)
            outcomes[judge(workspace.json("c2c", "report"))] += 1
        totals["without" if truth == "none" else "with sharing"].update(outcomes)
        print(f"| `{title}` | {truth} | {counted(outcomes)} |", flush=True)
    for name, outcomes in totals.items():
        print(f"| All | {name} | {counted(outcomes)} |")
    workspace.remove()


if __name__ == "__main__":
    main()
