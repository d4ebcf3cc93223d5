"""report's children, call graphs and branches."""

import random
from collections import Counter

from generator import Branch, Event, Recording
from harness import CommandTest, rows


class Stacked(CommandTest):
    def record(self, stacks):
        """`stacks` maps "leaf ... root" to a period."""
        app = self.binary("app", sorted({name for stack in stacks for name in stack.split()}))
        r = Recording(Event("cycles", "callchain"))
        r.process(10, "app", app)
        for stack, period in stacks.items():
            r.sample(10, app.stack(stack), period=period)
        self.save(r)

    def lines(self, *options):
        text = self.output("report", "-q", *options)
        return [line.rstrip() for line in text.rstrip().splitlines()]

    def table(self, *options):
        return [" ".join(row) for row in rows(self.output("report", "-g", "none", *options))]


class Graphs(Stacked):
    def setUp(self):
        self.record({"leaf a main": 50, "leaf b main": 30, "a main": 19, "rare b main": 1})

    def test_ignored_callees_count_in_their_caller(self):
        self.assertEqual(
            self.table("-s", "sym", "--ignore-callees", "^a$"),
            [
                "100.00% 0.00% [.] main",
                "69.00% 69.00% [.] a",
                "31.00% 0.00% [.] b",
                "30.00% 30.00% [.] leaf",
                "1.00% 1.00% [.] rare",
            ],
        )
        outermost = self.table("-s", "sym", "--no-children", "--ignore-callees", "^(a|main)$")
        self.assertEqual(outermost, ["100.00% [.] main"])
        self.perfscope("report", "--ignore-callees", "(", status=2)

    def test_chosen_fields_keep_the_heading_overhead(self):
        self.assertIn(
            "# Overhead  Children", self.output("report", "-F", "overhead,overhead_children")
        )
        self.assertIn("# Children      Self", self.output("report", "-F", "+period"))

    def test_children(self):
        self.assertEqual(
            self.table("-s", "sym"),
            [
                "100.00% 0.00% [.] main",
                "80.00% 80.00% [.] leaf",
                "69.00% 19.00% [.] a",
                "31.00% 0.00% [.] b",
                "1.00% 1.00% [.] rare",
            ],
        )

    def test_callers_come_first_with_children(self):
        self.assertEqual(
            self.lines("-S", "main", "-s", "comm,sym"),
            [
                "   100.00%     0.00%  app",
                "            |",
                "            ---main",
                "               |",
                "               |--69.00%--a",
                "               |          |",
                "               |           --50.00%--leaf",
                "               |",
                "                --31.00%--b",
                "                          |",
                "                          |--30.00%--leaf",
                "                          |",
                "                           --1.00%--rare",
            ],
        )

    def test_callees_come_first_without(self):
        self.assertEqual(
            self.lines("--no-children", "-s", "sym", "-S", "leaf"),
            [
                "    80.00%  [.] leaf",
                "            |",
                "            |--50.00%--a",
                "            |          main",
                "            |",
                "             --30.00%--b",
                "                       main",
            ],
        )

    def test_a_fractal_accounts_for_what_it_leaves_out(self):
        self.assertEqual(
            self.lines("-s", "sym", "-S", "b", "-g", "fractal,10")[1:],
            ["            |", "            |--96.77%--leaf", "             --3.23%--[...]"],
        )

    def test_flat(self):
        self.assertEqual(
            [line.strip() for line in self.lines("--no-children", "-S", "leaf", "-g", "flat")[1:]],
            ["50.00%", "leaf", "a", "main", "", "30.00%", "leaf", "b", "main"],
        )

    def test_folded_with_each_order_value_threshold_and_limit(self):
        for options, expected in {
            ("-g", "folded"): ["50.00% leaf;a;main", "30.00% leaf;b;main"],
            ("-g", "folded,caller,period"): ["50 main;a;leaf", "30 main;b;leaf"],
            ("-G", "-g", "count,folded"): ["1 main;a;leaf", "1 main;b;leaf"],
            ("-g", "folded,40"): ["50.00% leaf;a;main"],
            ("-g", "folded,0,1"): ["50.00% leaf;a;main"],
            ("-g", "folded", "--percent-limit", "40"): ["50.00% leaf;a;main"],
            ("-g", "folded", "--max-stack", "2"): ["50.00% leaf;a", "30.00% leaf;b"],
            ("-g", "folded,address", "--max-stack", "1"): ["80.00% leaf +16"],
        }.items():
            with self.subTest(options):
                self.assertEqual(self.lines("--no-children", "-S", "leaf", *options)[1:], expected)

    def test_parent(self):
        options = ["--no-children", "-s", "parent", "-p", "^b$"]
        self.assertEqual(self.table(*options), ["69.00% [other]", "31.00% b"])
        self.assertEqual(self.table(*options, "-x"), ["31.00% b"])

    def test_json(self):
        def shape(calls):
            return [
                ([frame["name"] for frame in call["frames"]], call["period"], shape(call["calls"]))
                for call in calls
            ]

        (entry,) = self.json("report", "-S", "b")["events"][0]["entries"]
        self.assertEqual((entry["period"], entry["children_period"]), (0, 31))
        self.assertEqual(
            shape(entry["call_graph"]), [(["b"], 31, [(["leaf"], 30, []), (["rare"], 1, [])])]
        )


class RandomStacks(Stacked):
    def setUp(self):
        generator = random.Random(1)
        names = [f"f{number}" for number in range(600)]
        common = names[:5]
        self.stacks = {
            " ".join(
                [generator.choice(names), *generator.choices(common, k=generator.randrange(40))]
            ): generator.randrange(1, 100)
            for _ in range(2000)
        }
        self.record(self.stacks)

    def test_recursion_counts_each_sample_once(self):
        expected = Counter()
        for stack, period in self.stacks.items():
            expected.update(dict.fromkeys(stack.split(), period))
        for order in ("caller", "callee"):
            entries = self.json("report", "-g", f"none,{order}")["events"][0]["entries"]
            found = {entry["keys"]["symbol"]["name"]: entry["children_period"] for entry in entries}
            self.assertEqual(found, expected)

    def test_folded_gives_back_every_stack(self):
        lines = self.lines("--no-children", "-s", "comm", "-g", "folded,0,period")[1:]
        found = {stack.replace(";", " "): int(period) for period, stack in map(str.split, lines)}
        self.assertEqual(found, self.stacks)

    def test_the_number_of_threads_changes_nothing(self):
        self.assertEqual(self.lines("--jobs", "1"), self.lines("--jobs", "5"))


class Branches(CommandTest):
    def record(self, *branch_stacks):
        self.app = app = self.binary("app", "main work")
        r = Recording(Event("cycles", "branch_stack"))
        r.process(10, "app", app)
        for branches in branch_stacks:
            absolute = [
                b._replace(source=app.start + b.source, target=app.start + b.target)
                for b in branches
            ]
            r.sample(10, app["work"], branch_stack=absolute)
        self.save(r)

    def table(self, *options):
        return [" ".join(row) for row in rows(self.output("report", *options))]

    def history(self, *options):
        """The frames of the only chain, without the ordinary one."""
        shape = ("-s", "comm", "-g", "folded")
        (chain,) = self.output("report", "-q", "--branch-history", *shape, *options).split("\n")[
            1:-3
        ]
        return chain.split(" ", 1)[1].split(";")

    def test_branches_are_the_default_and_each_weighs_one(self):
        call = Branch(0x10, 0x100, cycles=3)
        self.record(
            [call, Branch(0x120, 0x14, mispredicted=True, in_tx=True, abort=True)], [call, call]
        )
        self.assertEqual(
            self.table(),
            ["75.00% app app [.] main [.] work 3", "25.00% app app [.] work [.] main -"],
        )
        self.assertEqual(
            self.table("-s", "mispredict,in_tx,abort,dso_to"),
            ["75.00% N . . app", "25.00% Y T A app"],
        )
        self.assertEqual(self.table("--no-branch-stack"), ["100.00% app app [.] work"])

    def test_total_cycles_ranks_the_blocks_between_branches(self):
        self.record(
            [Branch(0x130, 0x14, cycles=1000), Branch(0x10, 0x100, cycles=500), Branch(0, 0x8)],
            [Branch(0x130, 0x14, cycles=2000), Branch(0x10, 0x100)],
        )
        self.assertEqual(
            self.table("--total-cycles"),
            [
                "85.71% 3.0K 75.00% 1.5K [ 1100 -> 1130] app",
                "14.29% 500 25.00% 500 [ 1008 -> 1010] app",
            ],
        )

    def test_total_cycles_needs_cycles(self):
        self.record([Branch(0x130, 0x14), Branch(0x10, 0x100)])
        self.assert_fails(["report", "--total-cycles"], "no cycle counts")

    def test_history_shows_outcomes_over_all_samples(self):
        call = Branch(0x10, 0x100, cycles=4)
        self.record(
            [call],
            [call],
            [call._replace(abort=True)],
            [call._replace(mispredicted=True, cycles=9)],
        )
        self.assertEqual(
            self.history(), ["work +0 (predicted:75.0% abort:25.0%)", "main +16 (cycles:5)"]
        )

    def test_history_counts_the_iterations_of_loops(self):
        a, b, c = (Branch(0x120 + n, 0x110 + n, cycles=2) for n in range(3))
        for name, (branches, expected) in {
            "none": ([a, b, c], []),
            "one": ([c, a, a, a, a, b], ["iter:3 avg_cycles:2"]),
            "adjacent": ([a, a, a, b, b, c], ["iter:2 avg_cycles:2", "iter:1 avg_cycles:2"]),
        }.items():
            with self.subTest(name):
                self.record(branches)
                loops = [
                    frame[frame.index("iter") : -1] for frame in self.history() if "iter" in frame
                ]
                self.assertEqual(loops, expected)

    def test_history_counts_nested_loops_apart(self):
        inner, outer, before = (Branch(0x120 + n, 0x110 + n, cycles=1) for n in range(3))
        self.record(3 * [inner, inner, inner, inner, outer] + [before])
        self.assertEqual(
            self.history()[1::2],
            [
                "work +32 (cycles:1)",
                "work +33 (cycles:1 iter:3 avg_cycles:1)",
                "work +34 (cycles:1 iter:2 avg_cycles:5)",
            ],
        )
