"""Inlined functions and source lines, and the places where debug info is found."""

import contextlib
import functools
import http.server
import os
import re
import socket
import threading
import time

from harness import PROGRAMS, compile_program
from naming import NamingTest, sampled

STRIPPED, FULL = [None], ["innermost", "middle", "hidden"]


class AgainstAddr2line(NamingTest):
    def instructions(self, binary, functions):
        """Those of the functions whose names match, without padding."""
        blocks = self.tool("objdump", "-d", "--no-show-raw-insn", binary).split("\n\n")
        code = "".join(block for block in blocks if re.match(rf"\w+ <.*({functions})", block))
        found = re.findall(r"^ +(\w+):\t(.*)", code, re.M)
        return [int(at, 16) for at, text in found if not re.search("nop|int3|xchg", text)]

    def check(self, binary, reference=None, functions="sort|main", depth=3):
        addresses = self.instructions(binary, functions)
        asked = "".join(f"{address:#x}\n" for address in addresses).encode()
        answers = self.tool("llvm-addr2line", "-afi", "-e", reference or binary, input=asked)
        expected = []
        for answer in re.split(r"^0x\w+\n", answers, flags=re.M)[1:]:
            levels = re.findall(r"(.*)\n(.*):(\d+).*\n", answer)
            names = [name for name, _, _ in levels[:-1]]
            expected.append((names, [(os.path.basename(f), int(n)) for _, f, n in levels]))
        self.assertGreaterEqual(max(len(names) for names, _ in expected), depth)

        self.save(sampled(binary, addresses))
        for address, stack, (names, lines) in zip(
            addresses, self.stacks("--no-demangle"), expected, strict=True
        ):
            self.assertEqual(len(stack) - 1, len(names), hex(address))
            for frame, name in zip(stack, names):
                # Where there is no linkage name, llvm-addr2line leaves the scopes out.
                self.assertRegex(frame["symbol"], rf"(^|::){re.escape(name)}$", hex(address))
            for frame, (file, line) in zip(stack, lines):
                if line:
                    self.assertEqual((os.path.basename(frame["file"]), frame["line"]), (file, line))
        self.assertEqual(self.warnings, "")

    def test_compilers_and_versions(self):
        for compiler in ("g++", "clang++"):
            for version in ("-gdwarf-4", "-gdwarf-5"):
                with self.subTest(compiler=compiler, version=version):
                    self.check(compile_program("inlined.cc", "-O2", version, compiler=compiler))

    def test_units_that_the_index_of_ranges_lacks(self):
        (self.tmp / "first.c").write_text("int first(int a) { while (a % 7) a *= 3; return a; }\n")
        self.tool("gcc", "-O2", "-g", "-c", "first.c")
        self.tool("clang++", "-O2", "-g", "first.o", PROGRAMS / "inlined.cc", "-o", "mixed")
        self.assertEqual(self.tool("readelf", "-wr", "mixed").count("Offset into .debug_info"), 1)
        self.check(self.tmp / "mixed", functions="sort|main|first")

    def test_a_damaged_index_of_ranges_is_passed_over(self):
        whole = compile_program("inlined.cc", "-O2")
        (self.tmp / "junk").write_bytes(bytes(range(7, 70)))
        self.tool("objcopy", "--update-section", ".debug_aranges=junk", whole, "app")
        self.check(self.tmp / "app", whole)

    def test_split(self):
        for version in ("-gdwarf-4", "-gdwarf-5"):
            whole = compile_program("inlined.cc", "-O2", version)
            self.check(compile_program("inlined.cc", "-O2", version, "-gsplit-dwarf"), whole)

    def package(self, compiler, packer, *flags):
        """Builds `whole`, and `app` with app.dwp, in which the sampled unit is the second."""
        sources = ["first.c", PROGRAMS / "inlined.cc"]
        (self.tmp / "first.c").write_text("int first(int a) { while (a % 7) a *= 3; return a; }\n")
        self.tool(compiler, "-O2", *flags, "-xc++", *sources, "-o", "whole")
        self.tool(compiler, "-O2", *flags, "-xc++", *sources, "-gsplit-dwarf", "-c")
        self.tool(compiler, "first.o", "inlined.o", "-o", "app")
        self.tool(packer, "first.dwo", "inlined.dwo", "-o", "app.dwp")
        for split in self.tmp.glob("*.dwo"):
            split.unlink()

    def test_package(self):
        for build in (
            ("g++", "dwp", "-gdwarf-4"),
            ("clang++", "llvm-dwp", "-gdwarf-4"),
            ("clang++", "llvm-dwp", "-gdwarf-5"),
        ):
            with self.subTest(build):
                self.package(*build)
                self.check(self.tmp / "app", self.tmp / "whole")

    def test_package_of_a_unit_in_one_piece(self):
        """Its ranges count from an address that only the binary has."""
        (self.tmp / "main.c").write_text("int main(void) { return 0; }\n")
        (self.tmp / "piece.c").write_text(
            "volatile int v;\n"
            "static int odd(int a) { if (__builtin_expect(v, 0)) v = a; return a * v; }\n"
            "static int both(int a) { return odd(a) + odd(a + 1); }\n"
            "int work(int a) { while (v) a = both(a) ^ both(v); return a; }\n"
        )
        for build in (("gcc", "dwp", "-gdwarf-4"), ("clang", "llvm-dwp", "-gdwarf-5")):
            with self.subTest(build):
                compiler, packer, version = build
                flags = ["-O2", version, "piece.c"]
                self.tool(compiler, *flags, "main.c", "-o", "whole")
                self.tool(compiler, *flags, "-gsplit-dwarf", "-c")
                self.tool(compiler, "-O2", "piece.o", "main.c", "-o", "app")
                self.tool(packer, "piece.dwo", "-o", "app.dwp")
                (self.tmp / "piece.dwo").unlink()
                self.check(self.tmp / "app", self.tmp / "whole", functions="work", depth=2)

    def test_package_is_archived(self):
        self.package("g++", "dwp", "-gdwarf-4")
        self.check(self.tmp / "app", self.tmp / "whole")
        before = self.stacks()
        self.assertNotIn("not packed", self.perfscope("archive", "-o", "packed.tar").stderr)
        for name in ("app", "app.dwp", "perf.data"):
            (self.tmp / name).unlink()
        self.tool("tar", "xf", "packed.tar")
        self.assertEqual(self.stacks(), before)

    def test_wrong_or_damaged_package(self):
        self.package("g++", "dwp", "-gdwarf-4", "-O1")
        other = (self.tmp / "app.dwp").read_bytes()
        self.package("clang++", "llvm-dwp", "-gdwarf-5")
        self.check(self.tmp / "app", self.tmp / "whole")
        (self.tmp / "index").write_bytes(b"\5\0\0\0" + b"\x7f" * 12)
        self.tool("objcopy", "--update-section", ".debug_cu_index=index", "app.dwp")
        self.assertEqual({len(stack) for stack in self.stacks()}, {1})
        self.assertIn("app.dwp: section .debug_cu_index: its tables overrun it", self.warnings)

        (self.tmp / "app.dwp").write_bytes(other)
        self.assertEqual({len(stack) for stack in self.stacks()}, {1})
        self.assertIn("app.dwp is from another build", self.warnings)

    def test_compressed(self):
        whole = compile_program("inlined.cc", "-O2", "-gdwarf-5")
        for method in ("zlib", "zlib-gnu", "zstd"):
            with self.subTest(method):
                if method not in self.tool("objcopy", "--help"):
                    self.skipTest(f"objcopy lacks {method}")
                self.tool("objcopy", f"--compress-debug-sections={method}", whole, "app")
                self.check(self.tmp / "app", whole)

    def test_damaged_compressed_lines_cost_only_the_lines(self):
        binary = compile_program("inlined.cc", "-O2", "-gdwarf-5")
        self.tool("objcopy", "--compress-debug-sections=zlib", self.copy(binary))
        self.check(self.tmp / "app", binary)
        whole = self.stacks()
        sections = self.tool("readelf", "-SW", "app")
        offset = int(re.search(r"\.debug_line +PROGBITS +\w+ (\w+)", sections)[1], 16)
        with open(self.tmp / "app", "r+b") as app:
            app.seek(offset + 30)
            app.write(bytes(40))
        damaged = self.stacks()
        self.assertEqual(
            *([[frame["symbol"] for frame in stack] for stack in side] for side in (damaged, whole))
        )
        self.assertRegex(
            self.warnings, r"\A.*section .debug_line: the compressed data is damaged.*\n\Z"
        )

    def test_dwz(self):
        whole = compile_program("inlined.cc", "-O2", "-gdwarf-5")
        self.tool("dwz", "-m", "shared.debug", self.copy(whole), self.copy(whole, "twin"))
        self.check(self.tmp / "app", whole)

        (self.tmp / "shared.debug").unlink()
        self.assertEqual({len(stack) for stack in self.stacks()}, {1})
        self.assertIn("shared.debug was not found", self.warnings)

    def test_rust(self):
        home = {name: os.environ[name] for name in ("HOME", "RUSTUP_HOME") if name in os.environ}
        self.tool("rustc", "-O", "-g", PROGRAMS / "inlined.rs", "-o", "app", env=home)
        self.check(self.tmp / "app", functions="checksum")


class SeparateFiles(NamingTest):
    """`app` is sampled where `hidden` has two levels of functions inlined."""

    def prepare(self, *flags, strip=True, recorded_id=False):
        self.whole = compile_program("names.c", *flags)
        app = self.copy(self.whole)
        mapping = {"build_id": bytes.fromhex(self.build_id(app))} if recorded_id else {}
        self.save(sampled(app, [self.addresses(app)["hidden"]], **mapping))
        if strip:
            self.tool("objcopy", "--only-keep-debug", app, "app.debug")
            self.tool("strip", app)

    def functions(self, *arguments, **options):
        return [frame.get("symbol") for frame in self.stacks(*arguments, **options)[0]]

    def move(self, source, target):
        (self.tmp / target).parent.mkdir(parents=True, exist_ok=True)
        (self.tmp / source).rename(self.tmp / target)


class Finding(SeparateFiles):
    def test_debug_link(self):
        for build_id in ("sha1", "none"):
            self.prepare(f"-Wl,--build-id={build_id}")
            self.assertEqual(self.functions(), STRIPPED)
            self.tool("objcopy", "--add-gnu-debuglink=app.debug", "app")
            self.assertEqual(self.functions(), FULL)
            self.move("app.debug", ".debug/app.debug")
            self.assertEqual(self.functions(), FULL)

            other = compile_program("names.c", "-O0", f"-Wl,--build-id={build_id}")
            self.copy(other, ".debug/app.debug")
            self.assertEqual(self.functions(), STRIPPED)
            self.assertIn("app.debug: does not match", self.warnings)

    def test_by_build_id(self):
        self.prepare()
        digits = self.build_id(self.whole)
        entry = f".build-id/{digits[:2]}/{digits[2:]}"
        self.move("app.debug", f".debug/{entry}/debug")
        self.assertEqual(self.functions(), FULL)
        self.move(f".debug/{entry}/debug", f"root/usr/lib/debug/{entry}.debug")
        self.move("app", f"root{self.tmp}/app")
        self.assertEqual(self.functions("--symfs", "root"), FULL)

    def test_mini_debug_info(self):
        self.prepare()
        self.tool("objcopy", "--strip-debug", "app.debug", "mini")
        self.tool("xz", "mini")
        self.tool("objcopy", "--add-section", ".gnu_debugdata=mini.xz", "app")
        self.assertEqual((self.functions(), self.warnings), (["hidden"], ""))

        os.truncate(self.tmp / "mini.xz", 100)
        self.tool("objcopy", "--update-section", ".gnu_debugdata=mini.xz", "app")
        self.assertEqual(self.functions(), STRIPPED)
        self.assertIn("MiniDebugInfo", self.warnings)

    def test_unreadable_debug_info_leaves_the_symbols(self):
        self.prepare(strip=False)
        (self.tmp / "junk").write_bytes(b"\x40\0\0\0\x09\0" + b"\xff" * 62)
        self.tool("objcopy", "--update-section", ".debug_info=junk", "app")
        self.assertEqual(self.functions(), ["hidden"])
        self.assertIn("app: libdw cannot read", self.warnings)

    def test_split_file_that_is_a_fifo(self):
        self.tool("gcc", "-O1", "-g", "-gsplit-dwarf", PROGRAMS / "names.c", "-o", "app")
        self.save(sampled(self.tmp / "app", [self.addresses("app")["hidden"]]))
        (split,) = self.tmp.glob("*.dwo")
        split.unlink()
        os.mkfifo(split)
        self.assertEqual(self.functions(), ["hidden"])
        self.assertIn(split.name, self.warnings)


class QuietHandler(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


class TricklingHandler(QuietHandler):
    """Sends a file over three seconds, without saying how long it is."""

    def send_header(self, keyword, value):
        if keyword != "Content-Length":
            super().send_header(keyword, value)

    def copyfile(self, source, outputfile):
        data = source.read()
        step = len(data) // 30 + 1
        with contextlib.suppress(ConnectionError):
            for start in range(0, len(data), step):
                outputfile.write(data[start : start + step])
                time.sleep(0.1)


class Debuginfod(SeparateFiles):
    def serve(self, kind=QuietHandler):
        handler = functools.partial(kind, directory=self.tmp / "served")
        server = http.server.HTTPServer(("127.0.0.1", 0), handler)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        return {"DEBUGINFOD_URLS": f"http://127.0.0.1:{server.server_port}"}

    def test_binary_and_debug_info_are_downloaded(self):
        self.prepare(recorded_id=True)
        folder = f"served/buildid/{self.build_id(self.whole)}"
        self.move("app", f"{folder}/executable")
        self.move("app.debug", f"{folder}/debuginfo")
        self.assertEqual(self.functions(), STRIPPED)
        self.assertEqual((self.functions(env=self.serve()), self.warnings), (FULL, ""))

    def test_wrong_download_lends_no_names(self):
        self.prepare()
        other = compile_program("names.c", "-O0")
        self.copy(other, f"served/buildid/{self.build_id(self.whole)}/debuginfo")
        self.assertEqual(self.functions(env=self.serve()), STRIPPED)
        self.assertIn("does not match", self.warnings)

    def test_steady_download_of_unknown_length_outlasts_the_timeout(self):
        self.prepare()
        self.move("app.debug", f"served/buildid/{self.build_id(self.whole)}/debuginfo")
        env = {**self.serve(TricklingHandler), "DEBUGINFOD_TIMEOUT": "2"}
        self.assertEqual((self.functions(env=env), self.warnings), (FULL, ""))

    def test_silent_server_is_given_up(self):
        self.prepare()
        with socket.create_server(("127.0.0.1", 0)) as silent:
            url = f"http://127.0.0.1:{silent.getsockname()[1]}"
            env = {"DEBUGINFOD_URLS": url, "DEBUGINFOD_TIMEOUT": "1"}
            self.assertEqual(self.functions(env=env), STRIPPED)
        self.assertIn("giving up on debuginfod: timed out", self.warnings)
