"""Managing the build-id cache."""

import os

from generator import Event, Recording
from harness import CommandTest, rows


class Cache(CommandTest):
    def setUp(self):
        self.app, self.other = self.binary("app", "main"), self.binary("other", "f", start=0x9000)
        self.cache = self.tmp / ".debug"

    def run_cache(self, *arguments):
        return self.output("buildid-cache", *arguments)

    def assert_holds(self, *binaries):
        expected = [[binary.build_id.hex(), str(binary.path)] for binary in binaries]
        self.assertCountEqual(rows(self.run_cache("-l")), expected)

    def link(self, binary):
        digits = binary.build_id.hex()
        return self.cache / ".build-id" / digits[:2] / digits[2:]

    def test_perf_lists_what_was_added_and_the_reverse(self):
        self.assert_holds()
        self.run_cache("-a", "app")
        self.perf("buildid-cache", "-a", "other")
        self.assert_holds(self.app, self.other)
        self.assertCountEqual(rows(self.perf("buildid-cache", "-l")), rows(self.run_cache("-l")))
        self.run_cache("-P")
        self.assertEqual(list(self.cache.iterdir()), [])

    def test_remove_takes_one_build_and_purge_all_of_a_path(self):
        self.run_cache("-a", "app,other")
        self.binary("app", "main more")
        self.run_cache("-a", "app")
        self.run_cache("-r", "app")
        self.assert_holds(self.app, self.other)
        self.binary("app", "main yet more")
        self.run_cache("-a", "app")
        self.app.path.unlink()
        self.run_cache("-p", "app")
        self.assert_holds(self.other)
        self.assertFalse(self.link(self.app).is_symlink())

    def test_only_update_replaces_a_copy(self):
        self.run_cache("-a", "app")
        old = self.app.path.read_bytes()
        self.binary("app", "mane", build_id=self.app.build_id)
        self.run_cache("-a", "app")
        self.assertEqual((self.link(self.app) / "elf").read_bytes(), old)
        self.run_cache("-u", "app")
        self.assertIn(b"mane", (self.link(self.app) / "elf").read_bytes())

    def test_a_bad_file_fails_and_the_others_are_added(self):
        (self.tmp / "text").write_text("hello")
        self.assert_fails(["buildid-cache", "-a", "text,app"], "text: is not an ELF file")
        self.assert_holds(self.app)
        self.assert_fails(["buildid-cache", "-r", "other"], "not in the cache")

    def test_a_process_lends_its_root(self):
        self.run_cache("--target-ns", os.getpid(), "-a", self.app.path)
        self.assert_holds(self.app)

    def test_missing_binaries_are_listed(self):
        recording = Recording(Event("cycles"))
        recording.process(10, "app", self.app, self.other)
        recording.sample(10, self.app["main"])
        recording.sample(10, self.other["f"])
        self.save(recording)
        missing = rows(self.run_cache("-a", "app", "-M", "perf.data"))
        self.assertEqual(missing, [[self.other.build_id.hex(), str(self.other.path)]])

    def test_the_longest_unused_entry_makes_room(self):
        self.run_cache("-a", "app,other")
        total = self.app.path.stat().st_size + self.other.path.stat().st_size
        os.utime(self.link(self.other) / "elf", (1000, 1000))
        self.assertRegex(self.run_cache("--max-size", total, "--size"), rf"^{total} bytes.* 2 ent")
        self.run_cache("--max-size", total - 1)
        self.assert_holds(self.app)

    def test_no_link_leads_a_change_out_of_the_cache(self):
        outside = self.tmp / "outside"
        victim = outside / self.app.build_id.hex() / "elf"
        victim.parent.mkdir(parents=True)
        victim.write_text("kept")
        (outside / self.link(self.app).name).symlink_to("nowhere")
        before = sorted(outside.rglob("*"))

        def replace(path, target):
            path.rename(self.tmp / f"moved-{len(list(self.tmp.iterdir()))}")
            path.symlink_to(target)

        link = self.link(self.app)
        traps = {
            "link": lambda: replace(link, victim.parent),
            "leaf": lambda: replace(link / "elf", victim),
            "entry": lambda: replace(link.resolve(), victim.parent),
            "path": lambda: replace(link.resolve().parent, outside),
            "links": lambda: replace(link.parent, outside),
        }
        for name, lay in traps.items():
            for action in ["-r", "app"], ["-p", "app"], ["-P"], ["--max-size", "1"]:
                with self.subTest(name, action=action):
                    self.run_cache("-a", "app")
                    lay()
                    self.perfscope("buildid-cache", *action, status=(0, 1))
                    self.assertEqual(sorted(outside.rglob("*")), before)
                    self.assertEqual(victim.read_text(), "kept")
                    replace(self.cache, "unused")
                    self.cache.unlink()
