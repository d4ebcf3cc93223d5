"""Tracepoint formats, raw data that follows them, and the tracing data that carries them."""

import re
from collections import namedtuple

from .packer import encoded

Field = namedtuple("Field", "declaration name offset size signed code")

STRUCT_CODES = {
    "char": "b",
    "unsigned char": "B",
    "short": "h",
    "unsigned short": "H",
    "int": "i",
    "pid_t": "i",
    "unsigned int": "I",
    "long": "q",
    "unsigned long": "Q",
    "s64": "q",
    "u64": "Q",
    "void *": "Q",
    "__data_loc char[]": "I",
    "__rel_loc char[]": "I",
}
SIZES = {"b": 1, "h": 2, "i": 4, "q": 8}
COMMON_FIELDS = [
    "unsigned short common_type",
    "unsigned char common_flags",
    "unsigned char common_preempt_count",
    "int common_pid",
]
PAGE_HEADER = (
    "\tfield: u64 timestamp;\toffset:0;\tsize:8;\tsigned:0;\n"
    "\tfield: local_t commit;\toffset:8;\tsize:8;\tsigned:1;\n"
    "\tfield: int overwrite;\toffset:8;\tsize:1;\tsigned:1;\n"
    "\tfield: char data;\toffset:16;\tsize:4080;\tsigned:1;\n"
)


def _lay_out(declarations):
    offset = 0
    for declaration in declarations:
        type, name, count = re.fullmatch(r"(.+) (\w+)(?:\[(\d+)\])?", declaration).groups()
        code = STRUCT_CODES[type]
        size = SIZES[code.lower()]
        offset += -offset % size
        signed = code.islower()
        if count:
            size *= int(count)
            code = count + ("s" if type == "char" else code)
        yield Field(declaration, name, offset, size, signed, code)
        offset += size


class Tracepoint:
    """
    Tracepoint("demo:open", 300, ["int fd", "char comm[16]", "__data_loc char[] path"],
    '"fd=%d path=%s", REC->fd, __get_str(path)')
    """

    def __init__(self, name, id, declarations, print_format):
        self.name, self.id, self.print_format = name, id, print_format
        self.system, self.short_name = name.split(":")
        self.fields = list(_lay_out(COMMON_FIELDS + declarations))

    def format(self):
        lines = [
            f"\tfield:{field.declaration};\toffset:{field.offset};\tsize:{field.size};"
            f"\tsigned:{int(field.signed)};\n"
            for field in self.fields
        ]
        lines.insert(len(COMMON_FIELDS), "\n")
        heading = f"name: {self.short_name}\nID: {self.id}\nformat:\n"
        return f"{heading}{''.join(lines)}\nprint fmt: {self.print_format}\n"

    def encode(self, pack, values):
        values = {"common_type": self.id} | values
        raw = bytearray(self.fields[-1].offset + self.fields[-1].size)
        for field in self.fields:
            if field.name not in values:
                continue
            value, end = values[field.name], field.offset + field.size
            if field.declaration.startswith("__"):
                text = encoded(value) + b"\0"
                base = end if field.declaration.startswith("__rel_loc") else 0
                value = len(text) << 16 | len(raw) - base
                raw += text
            elif field.code.endswith("s"):
                value = encoded(value)
            items = value if isinstance(value, (list, tuple)) else [value]
            raw[field.offset : end] = pack(field.code, *items)
        return bytes(raw)


def tracing_data(pack, tracepoints):
    def sized(text):
        return pack.u64(len(encoded(text))) + encoded(text)

    systems = {}
    for tracepoint in tracepoints:
        systems.setdefault(tracepoint.system, []).append(tracepoint)
    data = b"\x17\x08\x44tracing0.6\0" + pack("BBI", pack.big_endian, 8, 4096)
    data += b"header_page\0" + sized(PAGE_HEADER) + b"header_event\0" + sized("# none\n")
    data += pack("II", 0, len(systems))
    for system, members in systems.items():
        data += encoded(system) + b"\0" + pack.u32(len(members))
        data += b"".join(sized(tracepoint.format()) for tracepoint in members)
    return data + pack("IIQ", 0, 0, 0)
