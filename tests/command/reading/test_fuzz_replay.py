"""Every fuzz target takes its seeds, and the inputs that once broke it."""

from fuzz import seeds
from harness import BUILD, CommandTest


class Replay(CommandTest):
    def test_seeds_and_past_findings(self):
        for target in seeds.TARGETS:
            with self.subTest(target):
                folder = self.tmp / target
                inputs = sorted(seeds.prepare(target, folder).iterdir())
                self.assertTrue(inputs)
                inputs += sorted((seeds.FUZZ / "cases").glob(f"{target}/*"))
                program = BUILD / "tests" / "fuzz" / f"replay-{target}"
                result = self.execute(program, *inputs, cwd=folder, binary=True)
                self.assertEqual(result.stderr.count("replaying "), len(inputs))

    def test_the_targets_name_real_commands(self):
        seeds.prepare("file", self.tmp)
        self.assertTrue(seeds.commands("report") and seeds.commands("option"))
        for command in (
            seeds.commands("report") + seeds.commands("option") + seeds.commands("count")
        ):
            with self.subTest(command):
                self.assertIn("usage:", self.output(*command.split(), "--help"))
