"""A filter that matches nothing says so, in every command that filters."""

import specimens
from generator import Recording
from harness import CommandTest

TASKS = ["--comms nobody", "--tid 987654", "--time 900,901"]
CODE = ["--dsos nothing.so", "--symbols nowhere"]
BY_NAME = ["--symbol-filter nowhere"]


class EmptyFilters(CommandTest):
    def check(self, recording, command, filters):
        specimens.write_symbols(self.tmp)
        self.save(recording)
        command = [*command.split(), *specimens.SYMBOL_OPTIONS]
        self.assertNotIn("nothing matches", self.perfscope(*command, binary=True).stderr)
        for words in map(str.split, filters):
            with self.subTest(command=command, words=words):
                said = self.perfscope(*command, *words, binary=True).stderr
                self.assertIn(f"nothing matches {words[0]}", said)

    def test_profiles(self):
        self.check(specimens.profile(), "report", [*TASKS, *CODE, *BY_NAME])
        self.check(specimens.profile(), "report --no-children", ["--percent-limit 100"])
        self.check(specimens.profile(), "script", [*TASKS, *CODE])
        self.check(specimens.profile(), "export --format pprof", [*TASKS, *CODE, *BY_NAME])

    def test_schedules(self):
        for command in ["sched latency", "sched why", "export --format trace"]:
            self.check(specimens.sched(), command, TASKS)
        for command in ["sched offcpu", "export --format folded --off-cpu"]:
            self.check(specimens.sched(), command, [*TASKS, *CODE, *BY_NAME])
        self.check(specimens.sched(), "sched timehist", [*TASKS, "--prio 7"])
        self.check(specimens.sched(), "sched map", ["--time 900,901"])

    def test_c2c(self):
        self.check(specimens.memory(), "c2c report", [*TASKS, *CODE])

    def test_json_has_the_warning(self):
        self.save(specimens.profile())
        result = self.json("script", "-q", "--comms", "nobody", "--pid", "1")
        self.assertIn("nothing matches --comms with --pid", result["warnings"])

    def test_names_that_match_nothing_beside_one_that_does(self):
        app = self.binary("app", "main")
        recording = Recording()
        recording.process(10, "app", app)
        recording.sample(10, app["main"])
        self.save(recording)
        for command in (["report"], ["script"], ["export", "--format", "folded"]):
            for option, name in [("--comms", "app"), ("--dsos", "app"), ("--symbols", "main")]:
                self.assertEqual(self.perfscope(*command, option, name).stderr, "")
                said = self.perfscope(*command, option, f"typo,{name}").stderr
                self.assertIn(f"{option}: nothing matches 'typo'\n", said)
        self.assertEqual(
            self.json("report", "--comms", "app,a,b,c,d,e,f,g")["warnings"],
            ["--comms: nothing matches 'a', 'b', 'c', 'd', 'e' and 2 more"],
        )
