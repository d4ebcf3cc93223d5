"""The generator is the source of most known answers, so perf checks it."""

import re

from generator import Branch, Event, Read, Recording, SchedRecording, data_src
from harness import CommandTest, rows

# No live process has it. perf would look for files in that process's mount namespace.
PID = 5_000_000


class GeneratorAgainstPerf(CommandTest):
    def script(self, recording, fields, *options, **form):
        path = self.save(recording, f"{len(list(self.tmp.iterdir()))}.data", **form)
        return rows(self.perf("script", "-i", path, "-F", fields, *options))

    def profile(self, **options):
        app = self.binary("app", "main work")
        kernel = self.kernel("do_syscall read_page")
        recording = Recording(Event("cycles", "callchain"), **options)
        recording.load_kernel(kernel)
        recording.process(PID, "app", app)
        for index in range(300):
            stack = [kernel["read_page"], *app.stack("work main")]
            recording.sample(PID, stack, cpu=index % 4, period=index + 1)
            if index % 100 == 99:
                recording.round()
        return recording

    def test_every_form_holds_the_same_samples(self):
        expected = [["app", str(n + 1), "read_page", "work", "main"] for n in range(300)]
        for form in [
            {},
            {"form": "pipe"},
            {"form": "directory"},
            {"zstd": 1, "payload": 100},
            {"form": "pipe", "zstd": 1},
            {"form": "directory", "zstd": 1},
            {"attr_size": 96},
            {"big_endian": True},
            {"big_endian": True, "bitmap32": True},
        ]:
            with self.subTest(**form):
                recording = self.profile(big_endian=form.pop("big_endian", False))
                lines = self.script(recording, "comm,period,ip,sym", "--kallsyms=kallsyms", **form)
                samples = [lines[at : at + 4] for at in range(0, len(lines), 4)]
                found = [head + [frame[1] for frame in frames] for head, *frames in samples]
                self.assertEqual(len(found), len(expected))
                for pair in zip(found, expected):
                    self.assertEqual(*pair)

    def test_every_sample_field_is_in_its_place(self):
        fields = (
            "identifier addr id stream_id callchain raw branch_stack regs_user stack_user weight "
            "data_src transaction regs_intr phys_addr cgroup data_page_size code_page_size aux"
        )
        event = Event("cycles", fields, regs_user=0b101, regs_intr=0b10, stack_user=64)
        recording = Recording(event)
        recording.sample(
            7,
            0x1000,
            addr=0xADD,
            raw=b"12345",
            branch_stack=[Branch(0x10, 0x20, mispredicted=True, cycles=9)],
            regs_user={0: 0xA, 2: 0xC},
            stack_user=b"x" * 24,
            weight=77,
            data_src=data_src("load", "l3 hit", "hitm"),
            regs_intr={1: 0xB},
            phys_addr=0xF00,
            code_page_size=4096,
        )
        dump = self.perf("report", "-D", "-i", self.save(recording))
        for expected in [
            "addr: 0xadd",
            r"0+10 -> 0+20 9 cycles M",
            r"CX +0x0+c",
            r"BX +0x0+b",
            "ustack: size 24",
            "weight: 77",
            "data_src: 0x800842",
            "phys_addr: 0xf00",
            "code page size: 4K",
        ]:
            self.assertRegex(dump, expected)

    def test_a_group_read_gives_each_member_its_difference(self):
        leader = Event("cycles", "read", read_format="id group enabled running")
        member = Event("instructions", "read", read_format="id group enabled running")
        recording = Recording(leader, member)
        recording.groups.append(("pair", leader, 2))
        recording.sample(1, 0x1000, read=[Read(leader, 10), Read(member, 30)])
        recording.sample(1, 0x1000, read=[Read(leader, 15), Read(member, 37)])
        self.assertEqual(
            [" ".join(row) for row in self.script(recording, "period,event")],
            ["10 cycles:", "30 instructions:", "5 cycles:", "7 instructions:"],
        )

    def test_scheduler_events(self):
        for form in ("file", "pipe"):
            recording = SchedRecording(more="")
            recording.task(5, "worker")
            recording.wake(0, 5, target_cpu=1)
            recording.migrate(0, 5, 1, 2)
            recording.switch(5, 0, "D", cpu=2)
            self.assertEqual(
                [" ".join(row) for row in self.script(recording, "trace", form=form)],
                [
                    "comm=worker pid=5 prio=120 target_cpu=001",
                    "comm=worker pid=5 prio=120 orig_cpu=1 dest_cpu=2",
                    "prev_comm=worker prev_pid=5 prev_prio=120 prev_state=D ==> "
                    "next_comm=swapper/2 next_pid=0 next_prio=120",
                ],
            )

    def test_memory_samples(self):
        event = Event("cpu/mem-loads,ldlat=30/P", "addr data_src weight phys_addr")
        recording = Recording(event, nodes=[[0, 1], [2, 3]])
        recording.sample(1, 0x1000, addr=0x40, data_src=data_src("load", "l3 hit", "hitm"))
        remote = data_src("load", "remote_cache hit", "hitm")
        for _ in range(2):
            recording.sample(1, 0x1000, addr=0x48, cpu=2, data_src=remote)
        text = self.perf("c2c", "report", "--stats", "-i", self.save(recording))
        counts = dict(re.findall(r"^  (Load \w+ HITM) +: +(\d+)", text, re.M))
        self.assertEqual(counts, {"Load Local HITM": "1", "Load Remote HITM": "2"})
