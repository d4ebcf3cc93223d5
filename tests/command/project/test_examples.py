"""Each recording in examples/ leads to the problem that was planted in its program."""

from harness import PERFSCOPE, ROOT, CommandTest, rows

EXAMPLES = ROOT / "examples"


class Examples(CommandTest):
    def read(self, name, *command):
        symbols = ["--symfs", EXAMPLES / "symbols", "--kallsyms", EXAMPLES / "symbols" / "kallsyms"]
        return self.output(*command, "-i", EXAMPLES / f"{name}.data", *symbols)

    def test_hot_path(self):
        report = self.read("hot-path", "report", "--no-children", "-g", "none")
        self.assertEqual(rows(report)[0][-1], "find_customer")

    def test_latency_spike(self):
        why = self.read("latency-spike", "sched", "why")
        self.assertRegex(why, r"^1\. server.* waited (29|30)\.\d ms .*\n.*\n +Woken by flusher")

    def test_false_sharing(self):
        findings = self.read("false-sharing", "c2c", "report", "--findings")
        self.assertRegex(findings, r"^1\. false sharing on statistics")

    def test_the_demo_names_each_cause_in_a_screenful(self):
        demo = self.execute(EXAMPLES / "demo", PERFSCOPE)
        screens = demo.stdout.split("\n== ")[1:]
        causes = [
            r"\[\.\] find_customer",
            r"cmpl .* probably caused",
            r"Woken by flusher",
            r"false sharing on statistics",
            r"\ncheck .* slower\n.* via seal",
        ]
        self.assertEqual(len(screens), len(causes))
        for screen, cause in zip(screens, causes):
            self.assertRegex(screen, cause)
            self.assertLess(screen.count("\n"), 40)
