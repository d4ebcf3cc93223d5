"""The source view, and finding and checking source files."""

import os
import re

from annotating import SOURCE, line_of, shop
from harness import CommandTest, require


class SourceView(CommandTest):
    def test_lines_in_order_with_their_own_shares_and_their_calls(self):
        program = shop(self)
        from_tax = program.find("total", "<tax>", after=1)
        program.sample("tax", from_tax, from_tax, from_tax, count=10)  # as if it recursed
        program.save()
        lines = self.output("annotate", "--source-view", "total").splitlines()
        self.assertIn("(10 samples, 50 with calls, percent: local period)", lines[0])
        self.assertEqual(lines[1:3], ["#   Self   Calls  Line", " " * 18 + f"{SOURCE}:"])
        own = [line for line in lines[3:-1] if "+ annotated.c" not in line]
        text = SOURCE.read_text().expandtabs().partition("\n\n__attribute__((noinline)) int total")
        expected = ("".join(text[1:]).partition("\n}\n")[0] + "\n}").strip().splitlines()
        self.assertEqual([line[23:].partition("  # ")[0] for line in own], expected)
        self.assertEqual(
            [line.split() for line in lines[3:] if line[:16].strip()],
            [
                f"20.00 {line_of('inlining')} sum += price(item); /* inlining */ "
                "# inlines price".split(),
                f"20.00 + annotated.c:{line_of('inlined')} return prices[item & 63] * 3; "
                "/* inlined */ # in price".split(),
                f"80.00 {line_of('calling')} sum ^= tax(sum); /* calling */".split(),
            ],
        )

    def test_json_has_the_lines(self):
        shop(self)
        (function,) = self.json("annotate", "total")["functions"]
        found = [
            (line["line"], line["level"], line["inlined"], line["self"][0], line["calls"][0])
            for line in function["lines"]
        ]
        hot = [(*place, own["samples"], calls["samples"]) for *place, own, calls in found]
        self.assertEqual(
            [row for row in hot if any(row[3:])],
            [
                (line_of("inlining"), 0, None, 10, 0),
                (line_of("inlined"), 1, "price", 10, 0),
                (line_of("calling"), 0, None, 0, 30),
            ],
        )

    def test_source_among_instructions(self):
        shop(self)
        place = f"annotated.c:{line_of('inlined')}"
        text = self.output("annotate", "-l", "total")
        self.assertRegex(text, rf"^\nSorted summary for file \S+\n-+\n\n +100.00 {place}\n")
        self.assertRegex(text, rf"\n +100.00 : .* // {place}\n")
        self.assertIn(f"# in price, inlined at annotated.c:{line_of('inlining')}\n", text)
        self.assertIn(f" // {SOURCE}:", self.output("annotate", "-lP", "total"))
        self.assertNotIn("sum", self.output("annotate", "--no-source", "total"))

    def test_an_inlined_name_stands_for_its_holder(self):
        shop(self)
        result = self.perfscope("annotate", "price")
        self.assertEqual(re.findall(r"<(\w+)>:", result.stdout), ["total"])
        self.assertIn("price was inlined", result.stderr)


class SourceFiles(CommandTest):
    def build(self, text=None, compiler="gcc"):
        require(compiler)
        self.source = self.tmp / "src" / "shop.c"
        self.source.parent.mkdir(exist_ok=True)
        self.source.write_bytes(text or SOURCE.read_bytes())
        self.execute(compiler, "-O1", "-gdwarf-5", "-Wl,--build-id", self.source, "-o", "shop")
        shop(self, self.tmp / "shop")

    def view(self, *options, **settings):
        result = self.perfscope("annotate", "--source-view", "total", *options, **settings)
        return result.stdout, result.stderr

    def set_age(self, seconds):
        time = (self.tmp / "shop").stat().st_mtime - seconds
        os.utime(self.source, (time, time))

    def test_a_newer_file_gets_a_warning(self):
        self.build()
        self.assertEqual(self.view()[1], "")
        self.set_age(-60)
        self.assertIn(f"{self.source} is newer than shop", self.view()[1])

    def test_the_warning_names_the_copy_that_was_read(self):
        self.build()
        self.set_age(-60)
        self.source.parent.rename(self.tmp / "moved")
        warnings = self.view("--prefix", "moved", "--prefix-strip", 99)[1]
        self.assertIn(": moved/shop.c is newer than shop", warnings)

    def test_a_checksum_outweighs_the_time(self):
        self.build(compiler="clang")
        self.set_age(-60)
        self.assertEqual(self.view()[1], "")
        self.source.write_bytes(b"\n" + SOURCE.read_bytes())
        self.set_age(60)
        self.assertIn(f"{self.source} fails its checksum in shop", self.view()[1])

    def test_moved_sources_are_found_by_prefix_or_debuginfod(self):
        self.build()
        whole = self.view()
        self.source.parent.rename(self.tmp / "moved")
        text, warnings = self.view()
        self.assertRegex(text, rf"75.00 +shop.c:{line_of('calling')}\n")
        self.assertIn(f"not found, such as {self.source}", warnings)
        folders = len(self.source.parts) - 2
        self.assertEqual(self.view("--prefix", "moved", "--prefix-strip", folders), whole)

        build_id = re.search(r"ID: (\w+)", self.execute("readelf", "-n", "shop").stdout)[1]
        served = self.tmp / f"server/buildid/{build_id}/source{self.source.parent}"
        served.parent.mkdir(parents=True)
        (self.tmp / "moved").rename(served)
        self.assertEqual(self.view(env={"DEBUGINFOD_URLS": f"file://{self.tmp}/server"}), whole)

    def test_line_endings_and_a_byte_order_mark_change_nothing(self):
        self.build()
        plain = self.view()
        for ending in (b"\r\n", b"\r", b" \t\n"):
            self.source.write_bytes(b"\xef\xbb\xbf" + SOURCE.read_bytes().replace(b"\n", ending))
            self.set_age(60)
            self.assertEqual(self.view(), plain)

    def test_source_stays_text(self):
        self.build(SOURCE.read_bytes().replace(b"no code", b"\x1b[2J\xe9 %n " + b"x" * 2000))
        self.assertRegex(self.view()[0], r"/\* \\x1b\[2J\\xe9 %n x{900,1000}\.\.\n")
        self.assertIn("\\x1b[2J", str(self.json("annotate", "total")).replace("\\\\", "\\"))

    def test_a_pipe_in_the_sources_place_is_not_read(self):
        self.build()
        self.source.unlink()
        os.mkfifo(self.source)
        self.assertIn("not found", self.view()[1])
