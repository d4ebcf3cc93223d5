"""Small recordings of known shape, shared by the tests of the exports and of the browser."""

from generator import Event, Recording, SchedRecording
from harness import PROGRAMS, compile_program

HOSTILE = '</script><b>;"\x1b[31m\a]]>'
HOSTILE_SHOWN = '</script><b>;"\\x1b[31m\\x07]]>'
HOSTILE_COMM = '</script><b>;"\x1b'
HOSTILE_COMM_SHOWN = '</script><b>;"\\x1b'
MS = 1_000_000
START = 2_000 * MS


def server(workspace, name="perf.data"):
    """
    Ten samples of cycles with a period of 100 in all, and one of cache-misses with 7:

        server (10)  main > serve > parse          2 samples, 40
                     main > serve > send > [kernel] copy      15
                     main > serve                              5
        worker (11)  main > work > checksum (lib)  5 samples, 30
                     main > work > parse                      10
    """
    app = workspace.binary("app", "main serve parse send work")
    lib = workspace.binary("libsum.so", "checksum", start=0x7F0000001000)
    kernel = workspace.kernel("copy")
    cycles, misses = Event("cycles", "callchain"), Event("cache-misses", "callchain")
    recording = Recording(cycles, misses)
    recording.load_kernel(kernel)
    recording.process(10, "server", app, lib)
    recording.fork(10, 10, tid=11)
    recording.comm(10, "worker", tid=11)
    recording.sample(10, app.stack("parse serve main"), period=25, time=START)
    recording.sample(10, [kernel["copy"], *app.stack("send serve main")], period=15)
    recording.sample(10, app.stack("parse serve main"), period=15)
    recording.sample(10, app.stack("serve main"), period=5)
    for _ in range(5):
        recording.sample(10, [lib["checksum"], *app.stack("work main")], tid=11, period=6, cpu=1)
    recording.sample(10, app.stack("parse work main"), tid=11, period=10, cpu=1)
    recording.sample(10, app.stack("send serve main"), period=7, event=misses)
    workspace.save(recording, name)
    return app, lib


def named(workspace, comm, *functions):
    """One sample in each function, called from main; the first weighs most."""
    app = workspace.binary("app", ["main", *functions])
    recording = Recording(Event("cycles", "callchain"))
    recording.process(10, comm, app)
    for place, function in enumerate(functions):
        recording.sample(10, [app[function], app["main"]], period=len(functions) - place)
    workspace.save(recording)


def convoy(workspace, reader="reader", lock="read_index", clock=False):
    """
    In milliseconds from START:

        reader (20)     runs 0-10 on CPU 0, sleeps until 70, is runnable until 75, runs until 100
        compactor (30)  runs 10-75 on CPU 0, wakes the reader at 70, and sleeps until the end
        ticker (40)     runs 0-20 on CPU 1, sleeps until an interrupt at 50, runs 52-100

    With `clock`, the reader also has 35 cpu-clock samples of 1 ms in `work`.
    """
    app = workspace.binary("app", ["main", lock, "compact", "work", "nap"])
    kernel = workspace.kernel("schedule futex_wait futex_wake do_nanosleep hrtimer_wakeup")
    timer = Event("cpu-clock", "callchain")
    recording = SchedRecording("switch waking", cpus=2, others=[timer] if clock else [])
    recording.load_kernel(kernel)
    for tid, name in ((20, reader), (30, "compactor"), (40, "ticker")):
        recording.task(tid, name, app)

    def at(milliseconds, cpu=0):
        return {"time": START + int(milliseconds * MS), "cpu": cpu}

    def stack(in_kernel, function):
        return [*kernel.stack(in_kernel), app[function], app["main"]]

    recording.switch(0, 20, "R", **at(0))
    recording.switch(0, 40, "R", **at(0, 1))
    recording.switch(20, 30, "S", stack("schedule futex_wait", lock), **at(10))
    recording.switch(40, 0, "S", stack("schedule do_nanosleep", "nap"), **at(20, 1))
    recording.wake(30, 40, stack("hrtimer_wakeup", "compact"), raw={"common_flags": 8}, **at(50))
    recording.switch(0, 40, "R", **at(52, 1))
    recording.wake(30, 20, stack("futex_wake", "compact"), **at(70))
    recording.switch(30, 20, "S", stack("schedule do_nanosleep", "nap"), **at(75))
    recording.switch(20, 0, "X", **at(100))
    recording.switch(40, 0, "X", **at(100, 1))
    for tick in [*range(10), *range(75, 100)] if clock else ():
        recording.sample(20, app.stack("work main"), event=timer, period=MS, **at(tick + 0.5))
    workspace.save(recording)


def hot_line(workspace):
    """One sample in `mix`, inlined into `outer`. Returns the numbers of their two source lines."""
    program = compile_program("hot-line.c")
    address, *maps = workspace.execute(program).stdout.splitlines()
    code = next(line.split() for line in maps if "r-xp" in line and line.endswith(program.name))
    start, end = (int(part, 16) for part in code[0].split("-"))
    recording = Recording(Event("cycles", "callchain"))
    recording.comm(10, "app")
    recording.mmap(10, start, end - start, program, pgoff=int(code[2], 16))
    recording.sample(10, int(address, 16), period=1)
    workspace.save(recording)
    lines = (PROGRAMS / "hot-line.c").read_text().splitlines()
    marks = "/* the hot line", "/* the call of mix"
    return [next(n for n, line in enumerate(lines, 1) if mark in line) for mark in marks]
