"""Numbers and text in a recording's byte order."""

import struct


def encoded(text):
    """Names may be bytes, so that a test can hold text that is not UTF-8."""
    return text if isinstance(text, bytes) else text.encode()


def padded(data, multiple=8):
    return data + bytes(-len(data) % multiple)


def terminated(text, multiple=8):
    return padded(encoded(text) + b"\0", multiple)


class Packer:
    def __init__(self, big_endian=False):
        self.big_endian = big_endian
        self.order = ">" if big_endian else "<"
        self.u32 = struct.Struct(self.order + "I").pack
        self.u64 = struct.Struct(self.order + "Q").pack
        self.header = struct.Struct(self.order + "IHH").pack

    def __call__(self, layout, *values):
        return struct.pack(self.order + layout, *values)

    def words(self, values):
        return self(f"{len(values)}Q", *values)

    def counted_words(self, values):
        return self(f"{len(values) + 1}Q", len(values), *values)

    def record(self, kind, body=b"", misc=0):
        return self.header(kind, misc, 8 + len(body)) + body

    def string(self, text):
        data = terminated(text, 64)
        return self.u32(len(data)) + data

    def strings(self, texts):
        return self.u32(len(texts)) + b"".join(map(self.string, texts))

    def bit_fields(self, fields):
        """A word of (position, width, value). Big-endian compilers fill it from the top."""
        word = 0
        for position, width, value in fields:
            word |= int(value) << (64 - position - width if self.big_endian else position)
        return word
