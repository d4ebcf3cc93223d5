"""The manual against --help, and against the files that it links to."""

import re

from harness import ROOT, CommandTest

DOCUMENTATION = ROOT / "Documentation"
OPTION = r"(?<![\w-])(--[A-Za-z][\w-]*|-[A-Za-z])(?![\w-])"


# Text that names another program's options: they follow its name.
FOREIGN = re.compile(
    r"(?:\bperf(?:'s| record)|ulimit|mount|dwz|command|%s|LESS|[Pp]ython\S*|node)"
    r"(?: with| \S*%s)? -.*"
    r"|-X \w+|-C force-\S+|-s in -ldflags"
)


def messages():
    """(file, text) for the string literals of the source, but for bare lists of options."""
    literal = r'"(?:[^"\\\n]|\\.)*"'
    for path in sorted([*ROOT.glob("*.c"), *ROOT.glob("u[it]*/**/*.[ch]")]):
        code = path.read_text()
        for run in re.findall(rf"/\*.*?\*/|'(?:[^'\\]|\\.)+'|((?:{literal}\s*)+)", code, re.S):
            text = "".join(part[1:-1] for part in re.findall(literal, run))
            if not all(word.startswith("-") for word in text.split()):
                yield path.name, text


def positive(option):
    return option.replace("--no-", "--")


class Manual(CommandTest):
    def subcommands(self, *command):
        listed = self.output(*command, "--help").partition("\nCommands:\n")[2].partition("\n\n")[0]
        return [line.split()[0] for line in listed.splitlines()]

    def options(self, *command):
        """Those of a command, or of all its subcommands."""
        rows = re.findall(r"^  (-\w)?[, ]{0,4}(--[\w-]+)?", self.output(*command, "--help"), re.M)
        own = {option for row in rows for option in row if option}
        return own.union(*(self.options(*command, name) for name in self.subcommands(*command)))

    def test_each_command_has_a_page_and_each_page_a_command(self):
        pages = [path.stem.removeprefix("perfscope-") for path in DOCUMENTATION.glob("perfscope-*")]
        self.assertEqual(sorted(pages), sorted(self.subcommands()))

    def test_pages_and_help_list_the_same_options(self):
        for command in self.subcommands():
            with self.subTest(command):
                page = (DOCUMENTATION / f"perfscope-{command}.md").read_text()
                offered = self.options(command)
                self.assertTrue(offered)
                # A page may refer to another for the options that they share.
                linked = re.findall(r"\]\((perfscope[\w-]*\.md)", page)
                text = page + "".join((DOCUMENTATION / name).read_text() for name in linked)
                missing = offered - set(re.findall(OPTION, text))
                self.assertEqual(sorted(missing), [], "in --help, but not in the manual")

                # An option's description is a table row or list item that starts with it.
                own = page.partition("## Differences from perf")[0]
                terms = " ".join(re.findall(r"^(?:\| |[-*] )((?:`-[^`]*`,? ?)+)", own, re.M))
                described = set(map(positive, re.findall(OPTION, terms)))
                stale = described - set(map(positive, offered))
                self.assertEqual(sorted(stale), [], "in the manual, but not in --help")

    def test_no_message_names_an_option_that_perfscope_lacks(self):
        offered = {name: set(map(positive, self.options(name))) for name in self.subcommands()}
        anywhere = set().union(*offered.values(), self.options(), {"--help"})
        recorders = offered["record"] | offered["sched"] | offered["c2c"]
        wrong, seen = [], set()
        for file, text in messages():
            text = FOREIGN.sub("", text)
            named = [(option, anywhere) for option in re.findall(OPTION, text)]
            for command, words in re.findall(r"perfscope ([a-z][\w-]+) ([^']*)'", text):
                known = offered.get(command, anywhere) | {"--help"}
                named += [(option, known) for option in re.findall(OPTION, words)]
            for words in re.findall(r"\b[Rr]ecord (?:\w+ ){0,4}?with ([^;).]*)", text):
                named += [(option, recorders) for option in re.findall(OPTION, words)]
            seen.update(option for option, _ in named)
            wrong += [
                (file, option, text) for option, known in named if positive(option) not in known
            ]
        self.assertLessEqual({"--call-graph", "--symfs", "-m"}, seen)
        self.assertEqual(wrong, [])

    def test_links_lead_to_files_and_headings(self):
        def anchors(path):
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.M)
            return [re.sub(r"[^\w -]", "", text).replace(" ", "-").lower() for text in headings]

        links = [
            (page.name, page.parent / file if file else page, anchor)
            for page in [ROOT / "README.md", *DOCUMENTATION.glob("*.md")]
            for file, anchor in re.findall(r"\]\((?!\w+://)([^)#]*)#?([^)]*)\)", page.read_text())
        ]
        self.assertIn(("perfscope.md", DOCUMENTATION / "perfscope.md", "input"), links)
        broken = [
            (page, path.name, anchor)
            for page, path, anchor in links
            if not path.exists() or (anchor and anchor not in anchors(path))
        ]
        self.assertEqual(broken, [])
