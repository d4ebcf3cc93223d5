"""Random schedules, whose true times the simulation keeps, against every scheduler command."""

import random
from collections import Counter
from dataclasses import dataclass, field

from generator import SchedRecording
from schedules import ns

from harness import CommandTest

SEEDS = range(12)
STEPS = 400


@dataclass
class Task:
    tid: int
    born: int
    since: int
    state: str = "runnable"
    spent: Counter = field(default_factory=Counter)
    delays: list = field(default_factory=list)

    def become(self, state, now):
        if state == "run":
            self.delays.append(now - self.since)
        self.spent[self.state] += now - self.since
        self.state, self.since = state, now


class Simulation:
    """Tasks are born, woken, preempted, moved and killed at random, and tids are reused."""

    def __init__(self, seed, loses=False):
        self.random = random.Random(seed)
        self.current = [None] * self.random.randint(1, 4)
        self.recording = SchedRecording(more="", cpus=len(self.current))
        self.tasks, self.now = [], ns(0)
        for cpu in range(len(self.current)):
            self.recording.switch(0, 0, "R", cpu=cpu, time=self.now)
        for _ in range(STEPS):
            self.step(loses)
        self.now += 1
        self.recording.wake(self.tid_on(0), 0, time=self.now)
        for task in self.tasks:
            if task.state != "dead":
                task.become("over", self.now)

    def tid_on(self, cpu):
        return self.current[cpu].tid if self.current[cpu] else 0

    def pick(self, state):
        return self.random.choice([t for t in self.tasks if t.state == state] or [None])

    def step(self, loses):
        self.now += self.random.randint(1, 3_000_000)
        cpu = self.random.randrange(len(self.current))
        action = self.random.choices((self.switch, self.wake, self.fork), (10, 6, 1))[0]
        if loses and action == self.switch and self.random.random() < 0.05:
            self.recording.lost(1, cpu=cpu, time=self.now)
            kept = len(self.recording.records)
            action(cpu)
            del self.recording.records[kept:], self.recording.record_cpus[kept:]
        else:
            action(cpu)

    def fork(self, cpu):
        taken = {task.tid for task in self.tasks if task.state != "dead"}
        tid = min(set(range(10, 11 + len(taken))) - taken)
        self.recording.fork(tid, 1, time=self.now, cpu=cpu)
        self.recording.task(tid, f"task {len(self.tasks):03}", time=self.now, cpu=cpu)
        self.recording.wake(self.tid_on(cpu), tid, point="wakeup_new", time=self.now, cpu=cpu)
        self.tasks.append(Task(tid, self.now, self.now))

    def wake(self, cpu):
        if task := self.pick("blocked"):
            self.recording.wake(self.tid_on(cpu), task.tid, time=self.now, cpu=cpu)
            task.become("runnable", self.now)

    def switch(self, cpu):
        leaving, coming = self.current[cpu], self.pick("runnable")
        if not leaving and not coming:
            return
        letter = (
            self.random.choices(("R", "R+", "S", "D", "X"), (3, 3, 6, 3, 1))[0] if leaving else "R"
        )
        self.recording.switch(
            self.tid_on(cpu), coming.tid if coming else 0, letter, cpu=cpu, time=self.now
        )
        if leaving:
            leaving.become({"R": "runnable", "X": "dead"}.get(letter[0], "blocked"), self.now)
        if coming:
            coming.become("run", self.now)
        self.current[cpu] = coming

    def task_named(self, name):
        return self.tasks[int(name.removeprefix("task "))]


class Properties(CommandTest):
    def simulations(self, **options):
        for seed in SEEDS:
            simulation = Simulation(seed, **options)
            self.save(simulation.recording)
            yield simulation

    def lifetimes(self, simulation):
        tasks = self.json("sched", "timehist", "-s")["summary"]["tasks"]
        self.assertGreater(len(tasks), 5)
        return [(simulation.task_named(task["comm"]), task["lifetime"]) for task in tasks]

    def test_run_runnable_and_blocked_time_add_up_to_each_lifetime(self):
        for simulation in self.simulations():
            for task, life in self.lifetimes(simulation):
                spent = {state: life[f"{state}_ns"] for state in ("run", "runnable", "blocked")}
                self.assertEqual(+Counter(spent), +task.spent)
                self.assertEqual((life["start_ns"], life["end_ns"]), (task.born, task.since))
                self.assertEqual(sum(spent.values()), life["end_ns"] - life["start_ns"])

    def test_latency_and_offcpu_agree_with_the_simulation(self):
        for simulation in self.simulations():
            tasks = self.json("sched", "latency", "-p")["tasks"]
            self.assertGreater(len(tasks), 5)
            for row in tasks:
                task = simulation.task_named(row["comm"])
                found = (row["switches"], row["total_delay_ns"], row["runtime_ns"])
                self.assertEqual(found, (len(task.delays), sum(task.delays), task.spent["run"]))
            events = self.json("sched", "offcpu")["events"]
            self.assertEqual([event["name"] for event in events], ["blocked", "runnable"])
            for event in events:
                total = sum(task.spent[event["name"]] for task in simulation.tasks)
                self.assertEqual(event["period"], total)

    def test_holders_and_idle_time_fill_each_wait_for_a_cpu(self):
        for _ in self.simulations():
            stalls = [s for s in self.json("sched", "why", "-n", "50")["stalls"] if s["queue"]]
            self.assertTrue(stalls)
            for stall in stalls:
                held = sum(holder["held_ns"] for holder in stall["queue"]["holders"])
                self.assertEqual(held + stall["queue"]["own_cpu_idle_ns"], stall["runnable_ns"])

    def test_after_losses_no_time_is_invented(self):
        for simulation in self.simulations(loses=True):
            lifetimes = self.lifetimes(simulation)
            self.assertTrue(any(life["unknown_ns"] for _, life in lifetimes))
            for task, life in lifetimes:
                for state in ("run", "runnable", "blocked"):
                    self.assertLessEqual(life[f"{state}_ns"], task.spent[state])
