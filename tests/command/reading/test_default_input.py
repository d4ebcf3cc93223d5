"""Without -i, a recording on standard input is the one that is read. Anything else stays unread."""

import gzip
import os
import socket
import threading

from generator import Recording
from harness import CommandTest

SHOW_NAME = ["script", "-F", "comm"]


def recording_of(name):
    recording = Recording()
    recording.comm(10, name)
    recording.sample(10, 0x1000)
    return recording


class DefaultInput(CommandTest):
    def setUp(self):
        self.save(recording_of("stale"))
        self.fresh = recording_of("fresh").to_bytes("pipe")

    def read(self, **source):
        result = self.perfscope(*SHOW_NAME, **source)
        return result.stdout.strip(), result.stderr

    def pipe(self):
        reader, writer = (open(fd, mode, 0) for fd, mode in zip(os.pipe(), ("rb", "wb")))
        self.addCleanup(reader.close)
        self.addCleanup(writer.close)
        return reader, writer

    def test_a_piped_recording_of_any_form(self):
        self.assertEqual(self.read(input=self.fresh), ("fresh", ""))
        self.assertEqual(self.read(input=recording_of("file").to_bytes()), ("file", ""))

    def test_a_redirected_file(self):
        with open(self.save(recording_of("fresh"), "new.data"), "rb") as file:
            self.assertEqual(self.read(stdin=file), ("fresh", ""))

    def test_a_socket(self):
        ours, theirs = socket.socketpair()
        with ours, theirs:
            ours.sendall(self.fresh)
            ours.shutdown(socket.SHUT_WR)
            self.assertEqual(self.read(stdin=theirs), ("fresh", ""))

    def test_a_magic_that_comes_in_pieces(self):
        reader, writer = self.pipe()
        writer.write(self.fresh[:3])
        (self.tmp / "perf.data").unlink()  # so that no deadline applies
        rest = threading.Timer(0.3, lambda: (writer.write(self.fresh[3:]), writer.close()))
        rest.start()
        self.assertEqual(self.read(stdin=reader), ("fresh", ""))
        rest.join()

    def test_other_input_stays_for_its_own_reader(self):
        for text, ends in [(b"a\n", False), (b"PERFECT", True), (b"line\n" * 999, True)]:
            with self.subTest(text=text[:8]):
                reader, writer = self.pipe()
                writer.write(text)
                if ends:
                    writer.close()
                self.assertEqual(self.read(stdin=reader), ("stale", ""))
                writer.close()
                self.assertEqual(reader.read(), text)

    def test_a_pipe_that_ends_too_soon_is_given_up_with_a_word(self):
        for text in (b"", b"PERF"):
            name, warning = self.read(input=text)
            self.assertEqual(name, "stale")
            self.assertIn("ended without a recording, so perf.data is read", warning)

    def test_the_word_outlasts_a_reader_that_leaves(self):
        reader, writer = self.pipe()
        reader.close()
        said = self.perfscope(*SHOW_NAME, input=b"", stdout=writer).stderr
        self.assertIn("so perf.data is read", said)

    def test_a_silent_pipe_is_given_up_with_a_word(self):
        name, warning = self.read(stdin=self.pipe()[0])
        self.assertEqual(name, "stale")
        self.assertIn("no recording in 3 seconds, so perf.data is read", warning)

    def test_a_compressed_stream_is_not_passed_over_in_silence(self):
        packed = gzip.compress(self.fresh)
        self.assertIn("reading perf.data: standard input: compressed", self.read(input=packed)[1])
        (self.tmp / "perf.data").unlink()
        self.assert_fails(SHOW_NAME, "there is no perf.data", "gzip -dc", input=packed)

    def test_a_named_file_wins(self):
        self.assertIn("stale", self.output(*SHOW_NAME, "-i", "perf.data", input=self.fresh))
