"""Made-up binaries and kernels, whose functions have known addresses."""

import hashlib
import struct
from pathlib import Path

from .packer import encoded, padded

FUNCTION_SIZE = 0x100
INSIDE = 0x10
PAGE = 0x1000
EM_X86_64 = 62


def _whole_pages(size):
    return max(PAGE, size + -size % PAGE)


class _Functions:
    """code["main"] is an address inside main; code.stack("leaf main") is a list of such."""

    addresses: dict

    def __getitem__(self, name):
        return self.addresses[name] + INSIDE

    def stack(self, names):
        return [self[name] for name in names.split()]


class Binary(_Functions):
    """
    A shared object of 256-byte functions, mapped at `start`. Recordings name it by `path`; write()
    puts it there, or under a symfs root.
    """

    pgoff = PAGE

    def __init__(self, path, functions, start=0x555500001000, build_id=None, nop=b"\x90"):
        self.path, self.start, self.nop = Path(path), start, nop
        self.functions = functions.split() if isinstance(functions, str) else list(functions)
        self.addresses = {name: start + n * FUNCTION_SIZE for n, name in enumerate(self.functions)}
        self.size = _whole_pages(len(self.functions) * FUNCTION_SIZE)
        content = b"\0".join(map(encoded, [self.path.name, *self.functions]))
        self.build_id = hashlib.sha1(content).digest() if build_id is None else build_id

    def write(self, symfs="/"):
        path = Path(symfs) / self.path.relative_to("/")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(self.to_bytes())
        return self

    def _symbols(self):
        table, names = bytearray(24), bytearray(1)
        for index, name in enumerate(self.functions):
            address = PAGE + index * FUNCTION_SIZE
            global_function, text_section = 0x12, 1
            entry = (len(names), global_function, 0, text_section, address, FUNCTION_SIZE)
            table += struct.pack("<IBBHQQ", *entry)
            names += encoded(name) + b"\0"
        return bytes(table), bytes(names)

    def to_bytes(self):
        symbols, names = self._symbols()
        note = struct.pack("<III4s", 4, len(self.build_id), 3, b"GNU") + padded(self.build_id, 4)
        # name, type, flags, link, info, entry size, contents
        sections = [
            (".text", 1, 6, 0, 0, 0, self.nop * (self.size // len(self.nop))),
            (".note.gnu.build-id", 7, 2, 0, 0, 0, note if self.build_id else b""),
            (".symtab", 2, 0, 4, 1, 24, symbols),
            (".strtab", 3, 0, 0, 0, 0, names),
        ]
        titles = "\0".join(["", *(section[0] for section in sections), ".shstrtab", ""]).encode()
        sections.append((".shstrtab", 3, 0, 0, 0, 0, titles))
        body, table = b"", bytes(64)
        for title, kind, flags, link, info, entry_size, contents in sections:
            offset = PAGE + len(body)
            place = (offset if flags else 0, offset, len(contents))
            title = titles.index(title.encode() + b"\0")
            table += struct.pack(
                "<IIQQQQIIQQ", title, kind, flags, *place, link, info, 4, entry_size
            )
            body += padded(contents)
        return self._headers(len(body), len(sections), len(sections[1][-1])) + body + table

    def _headers(self, body_size, section_count, note_size):
        def segment(kind, flags, offset, size, alignment):
            return struct.pack("<II6Q", kind, flags, offset, offset, offset, size, size, alignment)

        header = b"\x7fELF\2\1\1".ljust(16, b"\0")
        header += struct.pack("<HHIQQQI", 3, EM_X86_64, 1, PAGE, 64, PAGE + body_size, 0)
        header += struct.pack("<6H", 64, 56, 2, 64, section_count + 1, section_count)
        header += segment(1, 5, PAGE, self.size, PAGE)
        header += segment(4, 4, PAGE + self.size, note_size, 4)
        return header.ljust(PAGE, b"\0")


class Kernel(_Functions):
    """`modules` maps a module's name to its functions. write() makes a file for --kallsyms."""

    MODULE_SPACE, MODULE_SIZE = 0xFFFFFFFFC0000000, 0x100000

    def __init__(self, functions, start=0xFFFFFFFF81000000, modules=()):
        self.start, self.path = start, None
        self.addresses, self.modules, self._lines = {}, {}, []
        self.size = self._place(["_text", *functions.split(), "_etext"], start, "")
        for index, (module, names) in enumerate(dict(modules).items()):
            base = self.MODULE_SPACE + index * self.MODULE_SIZE
            self.modules[module] = (base, self._place(names.split(), base, f"\t[{module}]"))

    def _place(self, names, base, suffix):
        for index, name in enumerate(names):
            address = self.addresses[name] = base + index * FUNCTION_SIZE
            self._lines.append((address, f"T {name}{suffix}"))
        return len(names) * FUNCTION_SIZE

    def write(self, path, slide=0):
        """A `slide` lists the kernel as after another boot, with other randomisation."""
        self.path = Path(path)
        self.path.write_text("".join(f"{at + slide:016x} {rest}\n" for at, rest in self._lines))
        return self
