"""What `script` says of each sample, for tests of the core that every command shares."""

from collections import namedtuple

Sample = namedtuple("Sample", "comm tid time period stack")


def samples_of(workspace, *arguments, **options):
    """Each sample, with its functions innermost first and its time in nanoseconds."""
    fields = ("-F", "comm,tid,time,period,ip,sym", "--ns")
    return parse_samples(workspace.output("script", *fields, *arguments, **options))


def parse_samples(text):
    samples = []
    for line in filter(str.strip, text.splitlines()):
        if line.startswith("\t"):
            samples[-1].stack.append(line.split(None, 1)[1])
            continue
        head, tail = line.split(": ", 1)
        comm, tid, time = head.strip().rsplit(None, 2)
        period, *place = tail.split(None, 2)
        samples.append(Sample(comm, int(tid), int(time.replace(".", "")), int(period), place[1:]))
    return samples


def stacks_of(workspace, *arguments, **options):
    return [" ".join(sample.stack) for sample in samples_of(workspace, *arguments, **options)]
