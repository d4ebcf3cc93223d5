"""Tracepoint formats whose lengths are worked out from the sample."""

from generator import Event, Recording, Tracepoint
from harness import CommandTest

FIELDS = ["int length", "unsigned char bytes[4]", "char name[8]", "__data_loc char[] path"]
VALUES = dict(length=2, bytes=[1, 2, 3, 255], name="abcdef", path="/etc")
BY_FIELD = "[FAILED TO PARSE] length=2 bytes=ARRAY[01, 02, 03, ff] name=abcdef path=/etc"


class Lengths(CommandTest):
    def test_sound_lengths_are_used_and_others_print_field_by_field(self):
        expected = {
            '"%.3s", REC->name': "abc",
            '"%.*s", REC->length, REC->name': "ab",
            '"%s", __print_hex(REC->bytes, REC->length ? 3 : 1)': "01 02 03",
            '"%s", __print_hex(REC->bytes, REC->length / 2)': "01",
            '"%s", __print_array(REC->bytes, REC->length, 1)': "1 2",
            '"%s", __print_hex(REC->bytes, REC->length ? 99999 : 1)': BY_FIELD,
            '"%s", __print_array(REC->bytes, 2, 4096)': BY_FIELD,
            '"%.99999999s", REC->name': BY_FIELD,
        }
        points = [Tracepoint(f"demo:e{n}", 300 + n, FIELDS, f) for n, f in enumerate(expected)]
        recording = Recording(*map(Event, points))
        for event in recording.events:
            recording.sample(10, 0x1000, event=event, raw=VALUES)
        self.save(recording)
        # Newer versions of libtraceevent print an array as the kernel does.
        text = self.output("script", "-F", "trace").replace("{0x1,0x2}", "1 2")
        self.assertEqual(text.splitlines(), [*expected.values()])
