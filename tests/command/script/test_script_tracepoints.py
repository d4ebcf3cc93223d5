"""Tracepoint payloads: sound formats print as in perf, and no other does any harm."""

from generator import Event, Recording, Tracepoint
from harness import CommandTest

FIELDS = ["int a", "unsigned long at", "unsigned char v[4]", "char comm[8]"]
FIELDS += ["__data_loc char[] path", "__rel_loc char[] tag"]
KERNEL_READ = 0xFFFFFFFF81000110
VALUES = dict(a=-2, at=KERNEL_READ, v=[1, 2, 3, 255], comm="a\x1bb", path="/etc", tag="x")
BY_FIELD = rf"a=-2 at={KERNEL_READ} v=ARRAY[01, 02, 03, ff] comm=a\x1bb path=/etc tag=x"


class Payloads(CommandTest):
    def save_formats(self, formats, raw=VALUES, **options):
        tracepoints = [Tracepoint(f"demo:e{n}", 300 + n, FIELDS, f) for n, f in enumerate(formats)]
        recording = Recording(*map(Event, tracepoints), **options)
        recording.load_kernel(self.kernel("read"))
        for event in recording.events:
            recording.sample(10, KERNEL_READ, event=event, raw=raw)
        self.save(recording)

    def payloads(self):
        result = self.perfscope("script", "--kallsyms", "kallsyms", "-F", "trace")
        self.assertEqual(result.stderr, "")
        return result.stdout.splitlines()

    def test_sound_formats_in_both_byte_orders(self):
        expected = {
            '"a=%d %04x", REC->a, REC->v[3]': "a=-2 00ff",
            '"%s %s", REC->comm, __get_str(path)': r"a\x1bb /etc",
            '"%s", __get_rel_str(tag)': "x",
            '"%pS %ps", (void *)REC->at, (void *)REC->at': "read+0x10 read",
            '"%s", __print_hex(REC->v, 3)': "01 02 03",
            '"%s", REC->a ? __print_flags(REC->a & 6, "|", { 2, "S" }, { 4, "D" }) : "R"': "S|D",
            '"%s 100%%\\n", __print_symbolic(REC->v[1], { 1, "one" }, { 2, "two" })': "two 100%",
            '"%u", REC->v[3] / 5': "51",
        }
        for big_endian in False, True:
            self.save_formats(expected, big_endian=big_endian)
            self.assertEqual(self.payloads(), list(expected.values()))

    def test_harmful_formats_print_field_by_field(self):
        formats = [
            '"%d", REC->a / 0',
            '"%d", 1 % NOTHING',
            '"%d", 2 % 256 % 1',
            '"%d", 8 / REC->common_flags',
            '"%d", REC->v[99999999]',
            '"%d", REC->v[REC->a]',
            '"%d", REC->v[~REC->v[3]]',
            '"%d", REC->a ? 1 : REC->v[3]',
            '"%s", "-"[1]',
            '"%d", (sizeof(int))',
            '"%d", __get_dynamic_array_len(tag)',
            '"%s", __get_str(a)',
            '"%s", __print_hex(REC->v, REC->at)',
            '"%s", __print_array(REC->v, 99999999, 8)',
            '"%*d", REC->at, 1',
            '"%999999999d", 1',
            '"%n", REC->a',
            '"%ls", REC->comm',
            '"%d %d", REC->a',
            '"%d", REC->absent',
            '"%d", helper(REC->a)',
            '"%d", ' + "(" * 50000 + "1" + ")" * 50000,
            '"%d", ' + "1+" * 50000 + "1",
            '"unterminated',
            "",
        ]
        self.save_formats(formats)
        self.assertEqual(self.payloads(), [f"[FAILED TO PARSE] {BY_FIELD}"] * len(formats))

    def test_fields_outside_the_raw_data_are_missing(self):
        self.save_formats(['"%s", __get_str(path)'], raw=b"\x2c\x01" + bytes(6) + b"\5\0\0\0")
        missing = " ".join(f"{name}=[missing]" for name in ("at", "v", "comm", "path", "tag"))
        self.assertEqual(self.payloads(), [f"[FAILED TO PARSE] a=5 {missing}"])

    def test_a_damaged_field_line_costs_only_its_own_format(self):
        for good, bad in ("offset:8;", "offset:x;"), ("int a;", "int  ;"), ("size:2;", "size:9;"):
            self.save_formats(['"first"', '"second"'])
            data = (self.tmp / "perf.data").read_bytes()
            at = data.index(good.encode(), data.index(b"name: e0"))
            (self.tmp / "perf.data").write_bytes(data[:at] + bad.encode() + data[at + len(bad) :])
            self.assertEqual(self.output("script", "-F", "trace").splitlines(), ["", "second"])

    def test_json_has_the_text_and_each_field(self):
        self.save_formats(['"a=%d", REC->a'])
        fields = VALUES | dict(v="ARRAY[01, 02, 03, ff]", comm=r"a\x1bb")
        self.assertEqual(
            self.json("script", "-F", "trace")["records"],
            [dict(type="SAMPLE", trace="a=-2", fields=fields)],
        )

    def test_stacks_are_shown_unless_the_fields_are_changed(self):
        recording = Recording(Event(Tracepoint("demo:e", 300, FIELDS, '"hit"'), "callchain"))
        recording.sample(10, [0x99], raw=VALUES, time=10**9)
        self.save(recording)
        line, frame = "[000]     1.000000: demo:e: hit", "\t              99 [unknown] ([unknown])"
        self.assertEqual(self.output("script"), f":10    10 {line}\n{frame}\n\n")
        self.assertEqual(self.output("script", "-F", "-comm,-tid"), f"{line}\n")
        self.assertIn(frame, self.output("script", "-F", "+srcline"))
