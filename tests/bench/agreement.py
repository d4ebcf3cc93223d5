"""
Each reader turns a command's output into a Counter of facts, weighted by importance. Agreement is
the share of perf's facts that perfscope states too.
"""

import re
from collections import Counter

from .measure import Failure

TOTAL = "total"
# perf names aliases and PLT entries differently, and cuts some stacks short.
LEAST_AGREEMENT = 0.95
SCRIPT_BLOCK, SCRIPT_STRIDE = 1 << 20, 16


def agreement(ours, perfs):
    totals = ours.pop(TOTAL, 0), perfs.pop(TOTAL, 0)
    if not perfs or totals[0] != totals[1]:
        raise Failure(f"perfscope counts {totals[0]}, and perf {totals[1]}")
    share = sum((ours & perfs).values()) / sum(perfs.values())
    if share < LEAST_AGREEMENT:
        raise Failure(f"only {share:.1%} agrees; perf alone has {(perfs - ours).most_common(3)}")
    return share


def _row_fact(line, figures, place):
    """Unnamed code has a row for each address in perf, and one for each function in perfscope."""
    return place if re.search(rb"\] (0x)?[0-9a-f]{16}\b", line) else (*figures, *place)


def report(output):
    """The event count, and each row's own percentage with its command and binary."""
    facts = Counter()
    for line in output:
        if line.startswith(b"# Event count"):
            facts[TOTAL] += int(line.split()[-1])
        elif row := re.match(rb"(?: +[\d.]+%)?? +([\d.]+)%  (\S+) +(\S+) +\[[.k]\] ", line):
            facts[_row_fact(line, [row[1]], row.groups()[1:])] += float(row[1])
    return +facts


def annotate(output):
    """The function's number of samples, and each instruction's address with its share."""
    facts = Counter()
    for line in output:
        if title := re.search(rb"Disassembly of .*\((\d+) samples", line):
            facts[TOTAL] += int(title[1])
        elif row := re.match(rb" +([\d.]+) : +([0-9a-f]+):", line):
            facts[row.groups()] += float(row[1])
    return +facts


def diff(output):
    """Each row's baseline, delta and binary, weighted by the baseline."""
    facts = Counter()
    for line in output:
        if row := re.match(rb" +([\d.]+)% +([-+][\d.]+%)? +(\S+) +\[[.k]\] ", line):
            facts[_row_fact(line, row.groups()[:2], (row[3],))] += float(row[1])
    return +facts


def script(output):
    """The number of samples, and for some of them, the heading with each frame's address."""
    facts, rest = Counter(), b""
    while block := output.read(SCRIPT_BLOCK):
        *samples, rest = (rest + block).split(b"\n\n")
        for sample in samples[-facts[TOTAL] % SCRIPT_STRIDE :: SCRIPT_STRIDE]:
            heading, *frames = sample.split(b"\n")
            heading = b" ".join(heading.split())
            facts.update((heading, frame[:17].strip()) for frame in frames)
        facts[TOTAL] += len(samples)
    # perf ends a stack that it cannot unwind further with a frame of all ones.
    return Counter({fact: n for fact, n in facts.items() if fact[1] != b"f" * 16})


def timehist(output):
    """Each switch's time, CPU, wait time and run time. perf's scheduling delay is often wrong."""
    pattern = re.compile(rb" *([\d.]+) \[(\d+)\] .*? +(\d+\.\d{3}) +\d+\.\d{3} +(\d+\.\d{3})")
    return Counter(row.groups() for line in output if (row := pattern.match(line)))


def timehist_summary(output):
    """Each task's number of switches and whole milliseconds run."""
    rows = re.findall(rb"\[(\d+)(?:/\d+)?\] +-?\d+ +(\d+) +(\d+)\.\d+ ", output.read())
    return Counter(rows)


def c2c(output):
    """The number of records, and each shared line's HITM, load and store counts."""
    text = output.read()
    lines = re.findall(rb"^ +\d+ +(0x\w+) +\S+ +\d+ +[\d.]+%((?: +\d+){6})", text, re.M)
    facts = Counter((address, *counts.split()) for address, counts in lines)
    facts[TOTAL] = int(re.search(rb"Total records +: +(\d+)", text)[1])
    return facts


def lock(output):
    """The number of waits, and that of each type and caller."""
    facts = Counter()
    for count, *row in re.findall(rb"^ +(\d+) .*s +(\S+)   (\S+)$", output.read(), re.M):
        facts[tuple(row)] += int(count)
        facts[TOTAL] += int(count)
    return facts
