"""
The cases of programs/contention.c, and what c2c should say of each without a PMU.

Run as a script, it records every case with several compilers and prints a table of the outcomes.
"""

import argparse
from collections import Counter

from harness import Workspace, compile_program

FALSE, TRUE = "false sharing", "true sharing"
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


def record(workspace, program, case, milliseconds):
    workspace.perfscope("c2c", "record", "--software", "--", program, case, milliseconds)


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


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=10)
    parser.add_argument("--milliseconds", type=int, default=200)
    parser.add_argument("--builds", default="gcc -O2,clang -O2,gcc -O0")
    parser.add_argument("cases", nargs="*", default=CASES)
    options, workspace = parser.parse_args(), Workspace()
    builds = options.builds.split(",")
    print("| Case | Truth |", " | ".join(builds), "|")
    print("| --- " * (2 + len(builds)) + "|")
    for case in options.cases:
        cells = [CASES[case][0] if CASES[case] else "none"]
        for compiler, level in map(str.split, builds):
            program = compile_program("contention.c", level, compiler=compiler)
            outcomes = Counter()
            for _ in range(options.runs):
                record(workspace, program, case, options.milliseconds)
                outcomes[outcome(CASES[case], workspace.json("c2c", "report"))] += 1
            cells.append(", ".join(f"{count} {name}" for name, count in outcomes.most_common()))
        print(f"| `{case}` |", " | ".join(cells), "|", flush=True)
    workspace.remove()


if __name__ == "__main__":
    main()
