"""What holds for the critical path of any schedule, on seeded random ones."""

import json
import random

from jobs import COMMAND, DELAY, Await, Fork, Job, Post, Run, Sleep
from schedules import MS, SchedTest, ns

FUNCTIONS = ["lookup", "update", "ask", "serve"]
SEEDS = 12


def random_programs(chance):
    """Steps are dealt out in an order in which they could run, so none waits for ever."""
    programs, flags = {COMMAND: [Run(2, "lookup")]}, []
    for turn in range(60):
        tid, function = chance.choice(list(programs)), chance.choice(FUNCTIONS)
        steps = programs[tid]
        kind = chance.choice(["fork", "post", "await", "await", "sleep"])
        if kind == "fork" and len(programs) < 6:
            programs[COMMAND + len(programs)] = [Run(2, function)]
            steps.append(Fork(max(programs)))
        elif kind == "post":
            flags.append(f"flag {turn}")
            steps.append(Post(flags[-1]))
        elif kind == "await" and flags:
            steps.append(Await(chance.choice(flags[-2:])))
        else:
            steps.append(Sleep(chance.uniform(0.5, 3), "spin"))
        steps.append(Run(2 * chance.choice([2, 2, 3, 9]), function))
    for tid in list(programs)[1:]:
        programs[COMMAND] += [Await(tid), Run(4, "lookup")]
    return programs


def longest_chain(job, factors):
    """Each task's end from the programs themselves, with only the waits that blocked."""
    times = {("birth", COMMAND): 0}
    for _ in range(sum(map(len, job.programs.values()))):
        for tid, steps in job.programs.items():
            now = times.get(("birth", tid), 0)
            for place, step in enumerate(steps):
                if isinstance(step, Run):
                    now += step.length * factors.get(step.function, 1)
                elif isinstance(step, Sleep):
                    now += (step.length + DELAY) * factors.get(step.function, 1)
                elif isinstance(step, Fork):
                    times["birth", step.child] = now + DELAY
                elif isinstance(step, Post):
                    times[step.flag] = now
                elif (tid, place) in job.blocked:
                    now = max(now, times.get(step.flag, 0)) + DELAY
            times[tid] = now
    return times[COMMAND]


class Properties(SchedTest):
    def jobs(self):
        for seed in range(SEEDS):
            self.chance = random.Random(seed)
            self.recording = Job(self, random_programs(self.chance), threads=seed % 2)
            yield self.recording

    def track(self):
        self.save(self.recording)
        events = json.loads(self.output("export", "--format", "trace"))["traceEvents"]
        [pid] = {e["pid"] for e in events if e.get("args", {}).get("name") == "Critical path"}
        return [e for e in events if e["pid"] == pid and e["ph"] == "X"]

    def test_the_path_is_connected_and_as_long_as_the_wall_time(self):
        crossings = 0
        for job in self.jobs():
            wakeups = {
                (event["time_ns"], event["tid"], event["awakened"]["tid"])
                for event in self.data("timehist", "-w")["events"]
                if event["type"] == "wakeup"
            }
            time, tid = ns(0), COMMAND
            for piece in self.track():
                self.assertEqual(round(piece["ts"] * 1000), time)
                if piece["args"]["tid"] != tid:
                    self.assertIn((time, tid, piece["args"]["tid"]), wakeups)
                    crossings += 1
                time, tid = time + round(piece["dur"] * 1000), piece["args"]["tid"]
            self.assertEqual((time - ns(0), tid), (job.length, COMMAND))
        self.assertGreater(crossings, SEEDS)

    def test_steps_and_profile_add_up_and_100_percent_changes_nothing(self):
        for job in self.jobs():
            path = self.data("path", "--what-if", "job=100", "--steps=5", "--no-children")
            totals = {
                path["length_ns"],
                path["estimated_length_ns"],
                sum(step["length_ns"] for step in path["steps"]),
                sum(entry["period"] for entry in path["events"][0]["entries"]),
                path["running_ns"] + path["runnable_ns"] + path["asleep_ns"],
            }
            self.assertEqual(totals, {job.length})
            self.assertLessEqual(len(path["steps"]), 5)

    def test_an_estimate_is_the_longest_chain(self):
        """At least, since a child that ended early is taken to have been awaited."""
        exact = 0
        for job in self.jobs():
            function, percent = self.chance.choice(FUNCTIONS), self.chance.choice([0, 50, 300])
            path = self.data("path", "--what-if", f"{function}={percent}")
            excess = path["estimated_length_ns"] / MS - longest_chain(
                job, {function: percent / 100}
            )
            self.assertGreater(excess, -0.001)
            exact += excess < 0.001
        self.assertGreaterEqual(exact, SEEDS * 3 // 4)
