"""report's table: sort keys, columns, filters, groups and JSON."""

from generator import Event, Recording, Tracepoint, data_src
from harness import CommandTest, rows

MS = 1_000_000
SECOND = 1000 * MS


class Profiled(CommandTest):
    def report(self, *options):
        return self.output("report", "--kallsyms", "kallsyms", *options)

    def table(self, *options):
        return [" ".join(row) for row in rows(self.report(*options))]


class Flat(Profiled):
    """Ten samples, whose periods are their shares: 50 parse, 20 memcpy, 20 main, 10 read."""

    def setUp(self):
        app = self.binary("app", "main parse")
        library = self.binary("libc.so", "memcpy", start=0x7F0000001000)
        kernel = self.kernel("read")
        r = Recording()
        r.load_kernel(kernel)
        r.process(10, "app", app, library)
        r.fork(10, 10, tid=11)
        r.comm(10, "worker", tid=11)
        r.process(20, "other", app)
        samples = 5 * [(10, 10, app["parse"])] + 2 * [(10, 11, library["memcpy"])]
        samples += 2 * [(20, 20, app["main"])] + [(10, 10, kernel["read"])]
        for n, (pid, tid, ip) in enumerate(samples):
            r.sample(pid, ip, tid=tid, period=10, cpu=n % 2, time=2 * SECOND + n * 40 * MS)
        self.save(r)

    def test_the_text_is_perfs(self):
        expected = [
            "# To display the perf.data header info, please use --header/--header-only options.",
            "#",
            "#",
            "# Total Lost Samples: 0",
            "#",
            "# Samples: 10  of event 'cycles'",
            "# Event count (approx.): 100",
            "#",
            "# Overhead  Command  Shared Object      Symbol    ",
            "# ........  .......  .................  ..........",
            "#",
            "    50.00%  app      app                [.] parse",
            "    20.00%  other    app                [.] main",
            "    20.00%  worker   libc.so            [.] memcpy",
            "    10.00%  app      [kernel.kallsyms]  [k] read",
            "",
            "",
        ]
        self.assertEqual(self.report("--stdio").splitlines(), expected)
        self.assertEqual(self.report("-q").splitlines(), expected[11:])

    def test_sort_keys(self):
        for keys, expected in {
            "comm": ["60.00% app", "20.00% other", "20.00% worker"],
            "pid": ["60.00% 10:app", "20.00% 11:worker", "20.00% 20:other"],
            "tid": ["60.00% 10:app", "20.00% 11:worker", "20.00% 20:other"],
            "tgid": ["80.00% 10", "20.00% 20"],
            "dso": ["70.00% app", "20.00% libc.so", "10.00% [kernel.kallsyms]"],
            "cpu": ["50.00% 000", "50.00% 001"],
            "time": ["30.00% 2.000000", "30.00% 2.200000", "20.00% 2.100000", "20.00% 2.300000"],
            "period,sample,tgid": ["80.00% 80 8 10", "20.00% 20 2 20"],
        }.items():
            with self.subTest(keys):
                self.assertEqual(self.table("--sort", keys), expected)

    def test_nanoseconds(self):
        self.assertEqual(self.table("--ns", "-s", "time")[0], "30.00% 2.000000000")

    def test_verbose_shows_paths_and_addresses(self):
        table = [row.replace(f"{self.tmp}/", "/") for row in self.table("-v", "-s", "dso,sym")]
        self.assertRegex(table[0], r"^50.00% /?app 0x1110 d \[.\] parse$")
        self.assertEqual(table[3], "10.00% [kernel.kallsyms] 0xffffffff81000110 k [k] read")
        self.assertEqual(self.report("--json", "-v"), self.report("--json"))

    def test_options_for_what_is_always_done(self):
        self.assertEqual(self.report("-m", "--demangle-kernel"), self.report())
        self.perfscope("report", "--no-modules", status=2)

    def test_overhead_can_be_given_its_place_in_the_order(self):
        self.assertEqual(
            self.table("-s", "time,overhead,dso", "--time-quantum", "200ms"),
            [
                "50.00% 2.000000 app",
                "20.00% 2.200000 app",
                "20.00% 2.200000 libc.so",
                "10.00% 2.200000 [kernel.kallsyms]",
            ],
        )

    def test_fields_replace_or_extend_the_columns(self):
        self.assertEqual(
            self.table("-F", "sym,sample"),
            ["[.] main 2", "[.] memcpy 2", "[.] parse 5", "[k] read 1"],
        )
        self.assertEqual(self.table("-F", "+period")[0], "50.00% 50 app app [.] parse")
        self.assertEqual(self.table("-s", "+tgid")[0], "50.00% app app [.] parse 10")
        self.assertEqual(
            self.table("-s", "tgid", "-n", "--show-total-period", "--show-cpu-utilization")[0],
            "80.00% 10.00% 70.00% 8 80 10",
        )

    def test_filters_keep_the_total(self):
        for options, expected in {
            ("--comms", "other,worker"): ["20.00% [.] main", "20.00% [.] memcpy"],
            ("--dsos", "libc.so"): ["20.00% [.] memcpy"],
            ("--dsos", str(self.tmp / "libc.so")): ["20.00% [.] memcpy"],
            ("--symbols", "read,main"): ["20.00% [.] main", "10.00% [k] read"],
            ("--pid", "20"): ["20.00% [.] main"],
            ("--tid", "11"): ["20.00% [.] memcpy"],
            ("--symbol-filter", "cp"): ["20.00% [.] memcpy"],
            ("cp",): ["20.00% [.] memcpy"],
            ("--percent-limit", "20.1"): ["50.00% [.] parse"],
        }.items():
            with self.subTest(options):
                self.assertEqual(self.table("-s", "sym", *options), expected)

    def test_relative_percentages_are_of_what_is_left(self):
        self.assertEqual(
            self.table("-s", "sym", "-c", "app", "--percentage", "relative"),
            ["83.33% [.] parse", "16.67% [k] read"],
        )

    def test_cpu_and_time_choose_the_samples_that_count(self):
        for options, count in {
            ("--cpu", "1"): 5,
            ("--time", "2.04,2.12"): 3,
            ("--time", ",2.04 2.36,"): 3,
            ("--time", "50%/2"): 5,
            ("--time", "0%-10%,90%-100%"): 2,
        }.items():
            with self.subTest(options):
                self.assertIn(f"# Samples: {count} ", self.report(*options))

    def test_names_can_come_from_a_file(self):
        (self.tmp / "names").write_text("main\nread\n")
        self.assertEqual(
            self.table("-s", "sym", "-S", "file://names"), ["20.00% [.] main", "10.00% [k] read"]
        )

    def test_a_column_with_one_value_becomes_a_comment(self):
        self.assertIn("# dso: app\n", self.report("-d", "app"))
        self.assertEqual(self.table("-d", "app"), ["50.00% app [.] parse", "20.00% other [.] main"])

    def test_a_separator_never_appears_within_a_column(self):
        lines = self.report("-q", "-t", "p", "-s", "comm,sym").splitlines()
        self.assertEqual(
            [cell.strip() for cell in lines[0].split("p")], ["50.00%", "a..", "[.] .arse"]
        )

    def test_widths_cut_and_pad(self):
        self.assertEqual(
            self.report("-q", "-w", "10,2,0,6").splitlines()[0],
            "      50.00%  ap  app                [.] pa",
        )

    def test_colour_only_on_request(self):
        self.assertIn("\033[31m  50.00%\033[m", self.report("--stdio-color", "always"))
        self.assertNotIn("\033", self.report())

    def test_hierarchy(self):
        lines = self.report("--hierarchy", "-s", "tgid,sym", "--percent-limit", "15").splitlines()
        self.assertEqual(
            [line.rstrip() for line in lines[8:16]],
            [
                "#    Overhead  Process / Symbol",
                "# ...........  ................",
                "#",
                "    80.00%     10",
                "       50.00%     [.] parse",
                "       20.00%     [.] memcpy",
                "    20.00%     20",
                "       20.00%     [.] main",
            ],
        )

    def test_json(self):
        (event,) = self.json("report", "-s", "pid,dso,sym,cpu")["events"]
        self.assertEqual((event["name"], event["samples"], event["period"]), ("cycles", 10, 100))
        keys = {
            "pid": {"pid": 10, "tid": 10, "comm": "app"},
            "dso": "app",
            "symbol": {"name": "parse", "dso": "app", "kernel": False, "inlined": False},
            "cpu": 0,
        }
        self.assertEqual(
            event["entries"][0], {"keys": keys, "samples": 3, "period": 30, "percent": 30}
        )

    def test_wrong_usage(self):
        for options, phrase in {
            ("-s", "colour"): "unknown key 'colour'",
            ("-s", "cgroup_id"): "unsupported",
            ("-s", "symbol_from"): "needs branches",
            ("-g", "sideways"): "'sideways'",
            ("-p", "("): "--parent",
            ("-w", "x"): "--column-widths",
            ("--time", "3,2"): "--time",
            ("--time", "10%/11"): "--time",
            ("--time-quantum", "0"): "length of time",
            ("--hierarchy", "-F", "sym"): "--fields",
            ("--stats", "ud"): "--stats=ud",
            ("--gtk",): "unsupported",
        }.items():
            with self.subTest(options):
                self.assertIn(phrase, self.perfscope("report", *options, status=2).stderr)

    def test_what_was_not_recorded_is_said(self):
        self.assert_fails(["report", "-b"], "no branch stacks")
        self.assert_fails(["report", "--mem-mode"], "no memory accesses")
        self.assertIn("record with -g", self.perfscope("report", "-g").stderr)
        self.assertIn("'weight'", self.perfscope("report", "-s", "weight").stderr)
        self.assertIn("nothing matches --time", self.perfscope("report", "--time", "9,").stderr)


class Names(Profiled):
    def test_an_exec_splits_a_thread_and_a_first_name_does_not(self):
        r = Recording()
        r.sample(10, 0x1000)
        r.comm(10, "shell")
        r.sample(10, 0x1000)
        r.comm(10, "tool", exec=True)
        r.sample(10, 0x1000)
        self.save(r)
        self.assertEqual(
            rows(self.output("report", "-s", "comm")), [["66.67%", "shell"], ["33.33%", "tool"]]
        )

    def test_unknown_code_is_shown_by_offset_unless_hidden(self):
        app = self.binary("app", "main")
        self.kernel("read")
        r = Recording()
        r.process(10, "app", app)
        r.mmap(10, 0x7000_0000, 0x1000, "/missing.so", pgoff=0x3000)
        for ip in (app["main"], 0x7000_0010, 0x7000_0010, 0x42):
            r.sample(10, ip)
        self.save(r)
        self.assertEqual(
            self.table("-s", "dso,sym"),
            [
                "50.00% missing.so [.] 0x0000000000003010",
                "25.00% app [.] main",
                "25.00% [unknown] [.] 0x0000000000000042",
            ],
        )
        self.assertEqual(self.table("-s", "sym", "-U"), ["100.00% [.] main"])

    def test_a_template_name_is_one_symbol_in_a_list(self):
        app = self.binary("app", ["get<int, long>", "main", "idle"])
        self.kernel("read")
        r = Recording()
        r.process(10, "app", app)
        for name in app.functions:
            r.sample(10, app[name])
        self.save(r)
        self.assertEqual(
            self.table("-F", "sym", "-S", "get<int, long>,main"), ["[.] get<int, long>", "[.] main"]
        )


class Events(CommandTest):
    def record(self, grouped):
        app = self.binary("app", "main work")
        cycles, misses, unused = Event("cycles"), Event("cache-misses"), Event("branches")
        r = Recording(cycles, misses, unused)
        r.groups = [("{anon_group}", cycles, 2)] * grouped
        r.process(10, "app", app)
        r.sample(10, app["main"], period=3)
        r.sample(10, app["work"], period=1)
        r.sample(10, app["work"], period=7, event=misses)
        self.save(r)

    def test_a_recorded_group_is_one_table(self):
        self.record(grouped=True)
        text = self.output("report", "-s", "sym")
        self.assertIn("# Samples: 3  of events 'anon group { cycles, cache-misses }'", text)
        self.assertIn("\n    75.00%   0.00%  [.] main\n    25.00% 100.00%  [.] work\n", text)
        self.assertEqual(self.output("report", "--no-group").count("# Samples:"), 2)
        work = self.json("report")["events"][0]["entries"][1]
        self.assertEqual([member["period"] for member in work["group"]], [1, 7])

    def test_other_events_are_apart_unless_asked(self):
        self.record(grouped=False)
        names = [event["name"] for event in self.json("report")["events"]]
        self.assertEqual(names, ["cycles", "cache-misses"])
        self.assertEqual(
            rows(self.output("report", "--group", "-s", "sym"))[1],
            "25.00% 100.00% 0.00% [.] work".split(),
        )


class Tracepoints(CommandTest):
    def setUp(self):
        fields = ["int fd", "__data_loc char[] path"]
        opened = Event(
            Tracepoint("demo:open", 300, fields, '"fd=%x path=%s", REC->fd, __get_str(path)')
        )
        closed = Event(Tracepoint("demo:close", 301, ["int fd"], '"fd=%d", REC->fd'))
        r = Recording(opened, closed)
        for pid, fd, path in [(1, 16, "a b"), (2, 16, "a b"), (1, 17, "a b"), (1, 16, "c")]:
            r.sample(pid, 0x1000, raw={"fd": fd, "path": path})
        r.sample(1, 0x1000, event=closed, raw={"fd": 5})
        self.save(r)

    def table(self, *options):
        return [" ".join(row) for row in rows(self.output("report", *options))]

    def test_the_default_key_is_the_payload(self):
        self.assertEqual(
            self.table(),
            [
                "50.00% fd=10 path=a b",
                "25.00% fd=10 path=c",
                "25.00% fd=11 path=a b",
                "100.00% fd=5",
            ],
        )

    def test_a_field_is_a_key_for_the_events_that_have_it(self):
        self.assertEqual(self.table("-s", "path"), ["75.00% a b", "25.00% c", "100.00%"])
        self.assertEqual(self.table("-s", "fd"), ["75.00% 10", "25.00% 11", "100.00% 5"])
        self.assertEqual(self.table("-s", "open.fd/raw"), ["75.00% 16", "25.00% 17", "100.00%"])
        self.assertEqual(self.table("-s", "%2.fd"), ["100.00%", "100.00% 5"])
        self.assertEqual(self.table("-s", "trace_fields")[0], "50.00% 10 a b")

    def test_bytes_after_a_zero_still_tell_payloads_apart(self):
        shown = '"to=%d.%d", REC->to[0], REC->to[2]'
        r = Recording(Event(Tracepoint("demo:send", 302, ["char to[4]"], shown)))
        for address in (b"A\0\1\0", b"A\0\2\0", b"A\0\2\0"):
            r.sample(1, 0x1000, raw={"to": address})
        self.save(r)
        self.assertEqual(self.table(), ["66.67% to=65.2", "33.33% to=65.1"])

    def test_an_event_must_be_named_clearly(self):
        self.assertIn("could be", self.perfscope("report", "-s", "demo:.fd", status=2).stderr)
        self.assertIn(
            "no tracepoint field", self.perfscope("report", "-s", "close.path", status=2).stderr
        )


class Memory(CommandTest):
    def setUp(self):
        app = self.binary("app", "main")
        r = Recording(Event("cpu/mem-loads,ldlat=30/P", "addr data_src weight"))
        r.process(10, "app", app)
        r.mmap(10, 0x10000, 0x1000, "[heap]", data=True)
        near = data_src("load", "l1 hit", "none", tlb="l1 hit")
        far = data_src("load", "l3 hit", "hitm", tlb="l2 miss", lock="locked")
        for address, source, weight in [
            (0x10000, near, 10),
            (0x10008, near, 10),
            (0x10040, far, 80),
        ]:
            r.sample(10, app["main"], addr=address, data_src=source, weight=weight)
        self.save(r)

    def test_samples_weigh_their_latency(self):
        for keys, expected in {
            "mem": ["80.00% L3 hit", "20.00% L1 hit"],
            "snoop,locked": ["80.00% HitM Yes", "20.00% None No"],
            "tlb": ["80.00% L2 miss", "20.00% L1 hit"],
            "local_weight,weight": ["80.00% 80 80", "20.00% 10 20"],
            "dso_daddr": ["100.00% [heap]"],
            "dcacheline": ["80.00% [.] 0x0000000000010040", "20.00% [.] 0x0000000000010000"],
        }.items():
            with self.subTest(keys):
                table = rows(self.output("report", "--mem-mode", "-s", keys))
                self.assertEqual([" ".join(row) for row in table], expected)

    def test_unnamed_data_is_shown_by_its_virtual_address(self):
        r = Recording(Event("cpu/mem-loads,ldlat=30/P", "addr data_src weight"))
        r.mmap(10, 0x70000, 0x1000, "/table.bin", data=True, pgoff=0x2000)
        r.sample(10, 0x1000, addr=0x70008)
        self.save(r)
        table = rows(self.output("report", "--mem-mode", "-s", "symbol_daddr,dso_daddr"))
        self.assertEqual(table, [["100.00%", "[.]", "0x0000000000070008", "table.bin"]])

    def test_the_default_keys_tell_addresses_apart(self):
        text = self.output("report", "--mem-mode")
        self.assertIn("# Total weight : 100\n", text)
        self.assertEqual([row[0] for row in rows(text)], ["80.00%", "10.00%", "10.00%"])


class SeveralEvents(Profiled):
    def setUp(self):
        app = self.binary("app", "main parse")
        r = Recording(Event("cycles"), Event("instructions"), Event("branches"))
        r.process(20, "app", app)
        for event, name, period in (0, "main", 3), (0, "parse", 1), (1, "main", 1), (1, "parse", 4):
            r.sample(20, app[name], event=r.events[event], period=period)
        self.save(r)

    def test_any_event_of_a_group_can_order_it(self):
        main, parse = "75.00% 20.00% 0.00% [.] main", "25.00% 80.00% 0.00% [.] parse"
        for index, expected in {"0": [main, parse], "1": [parse, main], "2": [main, parse]}.items():
            table = self.table("--group", "-s", "sym", "--group-sort-idx", index)
            self.assertEqual(table, expected)
        self.perfscope("report", "--group-sort-idx", "3", status=2)

    def test_an_event_without_samples_has_a_table_on_request(self):
        title = "# Samples: 0  of event 'branches'"
        self.assertNotIn(title, self.report("--skip-empty"))
        self.assertIn(title, self.report("--no-skip-empty"))


class Sizes(Profiled):
    def test_dso_size_is_that_of_the_mapping(self):
        r = Recording()
        r.mmap(10, 0x1000, 0x3000, "/lib/other")
        r.sample(10, 0x1010, period=3)
        r.sample(10, 0x9000, period=1)
        self.save(r)
        self.assertEqual(
            rows(self.output("report", "-s", "dso_size")),
            [["75.00%", "12288"], ["25.00%", "unknown"]],
        )


class RawTrace(CommandTest):
    def test_fields_are_shown_without_the_print_format(self):
        format = '"state=%s", __print_symbolic(REC->state, { 2, "two" })'
        r = Recording(
            Event(
                Tracepoint("demo:e", 300, ["int state", "char tag[8]", "unsigned long at"], format)
            )
        )
        r.sample(10, 0x1000, raw=dict(state=2, tag="x", at=255))
        self.save(r)
        for options, expected in {
            "": ["state=two"],
            "--raw-trace": ["2", "x", "0xff"],
            "--raw-trace -s state": ["2"],
            "--raw-trace -s trace": ["state=2", "tag=x", "at=0xff"],
        }.items():
            with self.subTest(options):
                self.assertEqual(
                    rows(self.output("report", *options.split())), [["100.00%", *expected]]
                )
