"""Runs fuzz targets, one for each core. A target that finds something is started again."""

import argparse
import math
import os
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import LEAK_OPTIONS

from . import seeds

# The time limit is generous because the machine may be busy.
LIMITS = ["-max_len=16384", "-timeout=60", "-rss_limit_mb=2048", "-malloc_limit_mb=512"]
MOST_FINDINGS = 5
# The entropic schedule searches a list for every feature of every input, and naming each newly
# reached function needs the symbolizer. A large quarantine makes every buffer's pages fresh ones,
# and a finding that is run again by hand shows where its memory came from.
SPEED = ["-entropic=0", "-print_funcs=0"]
ASAN_OPTIONS = "quarantine_size_mb=8:malloc_context_size=0"


def write_dictionary(build, path):
    """Option names, and the words of their help, which include keys and fields."""
    words = set()
    for command in seeds.commands("option"):
        call = [build / "perfscope", *command.split(), "--help"]
        help = subprocess.run(call, capture_output=True, text=True).stdout
        words.update(re.findall(r"[-\w]{3,}", help))
    path.write_text("".join(f'"{word}"\n' for word in sorted(words)))
    return path


def fuzz(target, build, seconds):
    """Returns the wall time, CPU time, inputs run and findings. The corpus is kept."""
    folder = build / "work" / target
    command = [build / "tests" / "fuzz" / f"fuzz-{target}", "corpus", seeds.prepare(target, folder)]
    command += [*LIMITS, "-close_fd_mask=3", "-print_final_stats=1", "-artifact_prefix=finding-"]
    command += SPEED
    if target == "options":
        command += ["-max_len=200", f"-dict={write_dictionary(build, folder / 'dictionary')}"]
    (folder / "corpus").mkdir(exist_ok=True)
    environment = {"HOME": str(folder), "PATH": os.environ["PATH"], "ASAN_OPTIONS": ASAN_OPTIONS}
    environment.update(UBSAN_OPTIONS="print_stacktrace=1", LSAN_OPTIONS=LEAK_OPTIONS)
    began, cpu, runs, findings = time.monotonic(), 0, 0, 0
    # libFuzzer counts wall time, of which a busy machine gives it only a part.
    while (left := math.ceil(seconds - cpu)) > 0 and findings < MOST_FINDINGS:
        log = folder / f"{time.time_ns()}.log"
        with log.open("w") as errors:
            options = dict(cwd=folder, env=environment, stdin=subprocess.DEVNULL, stderr=errors)
            process = subprocess.Popen([*command, f"-max_total_time={left}"], **options)
            _, process.returncode, usage = os.wait4(process.pid, 0)
        cpu += usage.ru_utime + usage.ru_stime
        text = log.read_text(errors="replace")
        runs += sum(map(int, re.findall(r"number_of_executed_units: (\d+)", text)))
        if process.returncode:
            findings += 1
            print(f"{target}: see {log}", *re.findall("SUMMARY: (.*)", text), flush=True)
    return time.monotonic() - began, cpu, runs, findings


def main():
    parser = argparse.ArgumentParser("fuzz", description=__doc__)
    parser.add_argument("targets", nargs="*", help="of: " + " ".join(seeds.TARGETS))
    parser.add_argument("--build", type=Path, default="build/fuzz")
    parser.add_argument("--seconds", type=int, default=900, help="of CPU, for each target")
    options = parser.parse_args()
    targets, build = options.targets or seeds.TARGETS, options.build.resolve()

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(lambda target: fuzz(target, build, options.seconds), targets))
    for target, (wall, cpu, runs, findings) in zip(targets, results):
        print(f"{target}: {wall:.0f} s wall, {cpu:.0f} s CPU, {runs} inputs, {findings} findings")
    return 1 if any(findings for *_, findings in results) else 0


if __name__ == "__main__":
    sys.exit(main())
