"""What the recorder notes about waits, on the running kernel."""

import os
import socket
import subprocess
import sys

from harness import CommandTest, require_recording

# Each stays blocked until the recording is over, however slow the machine.
READS_A_SOCKET = """
import socket, sys
peer = socket.create_connection(("127.0.0.1", int(sys.argv[1])))
print(flush=True)
peer.recv(1)
"""


class Notes(CommandTest):
    def blocked_child(self, *command):
        child = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        self.addCleanup(child.communicate)
        self.addCleanup(child.kill)
        child.stdout.readline()
        while open(f"/proc/{child.pid}/stat").read().rpartition(")")[2].split()[0] != "S":
            os.sched_yield()
        return str(child.pid)

    def test_an_attached_sleeper_has_its_peer_and_its_whole_wait(self):
        require_recording("sched:sched_switch")
        with socket.create_server(("127.0.0.1", 0)) as server:
            port = server.getsockname()[1]
            pid = self.blocked_child(sys.executable, "-c", READS_A_SOCKET, str(port))
            self.perfscope("sched", "record", "-p", pid, "--", "sleep", "0.2")
        # On a busy machine, the command may have waited for a CPU too.
        stalls = self.json("sched", "why", "--workload")["stalls"]
        stall = max(stalls, key=lambda found: (str(found["tid"]) == pid, found["length_ns"]))
        self.assertEqual((str(stall["tid"]), stall["began_earlier"]), (pid, True))
        self.assertGreaterEqual(stall["length_ns"], 200_000_000)
        link = stall["chain"][0]
        self.assertEqual((link["call"], link["object"]), ("recvfrom", f"TCP peer 127.0.0.1:{port}"))

    def test_a_recording_of_a_process_ends_with_it(self):
        require_recording("sched:sched_switch")
        pid = self.blocked_child("sh", "-c", "echo; exec sleep 2")
        self.assertIn("Captured", self.perfscope("sched", "record", "-p", pid).stderr)

    def test_switch_records_alone_are_enough(self):
        require_recording()
        self.perfscope("record", "--switch-events", "sleep", "0.05")
        stalls = self.json("sched", "why")["stalls"]
        self.assertGreaterEqual(max(stall["length_ns"] for stall in stalls), 45_000_000)

    def test_stacks_bring_a_timer(self):
        require_recording("sched:sched_switch")
        self.assertIn("cpu-clock", self.output("sched", "record", "--dry-run", "-g", "true"))
        self.assertNotIn("cpu-clock", self.output("sched", "record", "--dry-run", "true"))
