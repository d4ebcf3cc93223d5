"""Installing, the source archive, shell completion, and the message for a missing library."""

import re
import tarfile

from harness import BUILD, PERFSCOPE, ROOT, CommandTest, require

PACKAGING = ROOT / "packaging"


class Make(CommandTest):
    def make(self, *arguments, **options):
        built = PERFSCOPE.relative_to(ROOT)
        usual = ["-s", "-C", ROOT, f"VARIANT={BUILD.name}", f"--assume-old={built}"]
        return self.execute("make", *usual, *arguments, **options)

    def installed(self):
        files = [path for path in (self.tmp / "stage").rglob("*") if path.is_file()]
        return {str(path.relative_to(self.tmp / "stage/opt/ps")) for path in files}

    def test_install_then_uninstall(self):
        require("lowdown")
        place = [f"DESTDIR={self.tmp}/stage", "PREFIX=/opt/ps"]
        self.make("install", *place)
        pages = {f"share/man/man1/{page.stem}.1" for page in ROOT.glob("Documentation/perfscope*")}
        others = {
            "bin/perfscope",
            "share/bash-completion/completions/perfscope",
            "share/zsh/site-functions/_perfscope",
        }
        self.assertEqual(self.installed(), pages | others)
        version = self.execute("stage/opt/ps/bin/perfscope", "--version").stdout
        self.assertEqual(version, self.output("--version"))
        manual = (self.tmp / "stage/opt/ps/share/man/man1/perfscope-report.1").read_text()
        self.assertEqual(re.findall(r"^\.SH\s(.*)", manual, re.M)[:2], ["NAME", "SYNOPSIS"])

        self.make("uninstall", *place)
        self.assertEqual(self.installed(), set())

    def test_the_perf_link_comes_and_goes(self):
        require("lowdown")
        place = [f"DESTDIR={self.tmp}/stage", "PREFIX=/opt/ps"]
        link = self.tmp / "stage/opt/ps/bin/perf"
        for _ in range(2):
            self.make("install", "PERF_LINK=1", *place)
        self.assertEqual(str(link.readlink()), "perfscope")
        self.make("uninstall", *place)
        self.assertFalse(link.is_symlink())

    def test_a_real_perf_is_neither_replaced_nor_removed(self):
        require("lowdown")
        place = [f"DESTDIR={self.tmp}/stage", "PREFIX=/opt/ps"]
        perf = self.tmp / "stage/opt/ps/bin/perf"
        perf.parent.mkdir(parents=True)
        perf.write_text("real")
        self.assertIn("perf exists", self.make("install", "PERF_LINK=1", *place, status=2).stderr)
        self.make("uninstall", *place)
        self.assertEqual(perf.read_text(), "real")

    def test_the_source_archive_holds_every_source(self):
        self.make("dist")
        name = "perfscope-" + self.output("--version").split()[-1]
        with tarfile.open(ROOT / "build" / f"{name}.tar.gz") as archive:
            packed = {path.removeprefix(name + "/") for path in archive.getnames()}
        patterns = ["*.[ch]", "util/*/*", "ui/**/*.*", "packaging/*", "examples/*.data", "Makefile"]
        sources = {str(path.relative_to(ROOT)) for part in patterns for path in ROOT.glob(part)}
        self.assertEqual(sources - packed, set())

    def test_a_missing_library_names_its_package(self):
        nowhere = {"PKG_CONFIG_LIBDIR": str(self.tmp)}
        message = self.make("dependencies", env=nowhere, status=2).stderr
        self.assertRegex(message, "needs these packages: .*libdw-dev .*libtraceevent-dev")
        self.assertIn("make setup", message)


class Completion(CommandTest):
    def bash(self, *words):
        script = """
            source "$0"
            COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
            _perfscope "$1" "${@: -1}" "${@: -2:1}"
            echo "${COMPREPLY[@]}"
        """
        completion = PACKAGING / "completion.bash"
        return self.execute("bash", "-c", script, completion, PERFSCOPE, *words).stdout.split()

    def zsh(self, *words):
        """These functions stand in for the completion system's, which need a terminal."""
        require("zsh")
        script = """
            _describe() { print -l -- ${(M)${${(P)2}%%:*}:#$PREFIX*} }
            compadd() { print -l -- ${(M)@:#$PREFIX*} }
            _files() { }
            words=("$@") CURRENT=$# PREFIX=$@[-1]
            source $0
        """
        completion = PACKAGING / "completion.zsh"
        return self.execute("zsh", "-fc", script, completion, PERFSCOPE, *words).stdout.split()

    def check(self, complete):
        self.assertEqual(complete("rep"), ["report"])
        self.assertEqual(complete("sched", "-i", "file", "time"), ["timehist"])
        self.assertEqual(complete("sched", "timehist", "-g", "--max-s"), ["--max-stack"])
        self.assertEqual(complete("report", "--inp"), ["--input"])
        self.assertEqual(complete("record", "-e", "cpu-cl"), ["cpu-clock"])
        self.assertEqual(complete("lock", "cont"), ["contention"])
        self.assertEqual(complete("report", "-i", "rep"), [])

    def test_bash(self):
        self.check(self.bash)

    def test_zsh(self):
        self.check(self.zsh)
