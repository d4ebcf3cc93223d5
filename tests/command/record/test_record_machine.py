"""What a recording says of the machine, from model sysfs trees. perf must read the same."""

from harness import require_recording
from recorder import RecorderTest


class Description(RecorderTest):
    def setUp(self):
        require_recording()

    def write_system(self, files):
        for name, text in files.items():
            path = self.tmp / "sys/devices/system" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(f"{text}\n")

    def assert_header(self, *lines):
        for header in (show("report", "--header-only", "-I") for show in (self.output, self.perf)):
            self.assertEqual([line for line in header.splitlines() if line in lines], list(lines))

    def test_nodes_and_their_memory(self):
        self.require_root()
        environment = self.model_sysfs()
        self.write_system({"memory/block_size_bytes": "8000000"})
        for node, cpus, blocks in (2, "0", [0, 1, 2, 5]), (10, "1", [63, 64, 130]):
            folder = f"node/node{node}"
            amounts = f"Node {node} MemTotal:  {node}000 kB\nNode {node} MemFree:  {node}00 kB"
            self.write_system({f"{folder}/cpulist": cpus, f"{folder}/meminfo": amounts})
            self.write_system({f"{folder}/memory{block}/online": 1 for block in blocks})
        self.record("-d", "--phys-data", "true", event="faults:u", env=environment)
        self.assert_header(
            "# node2 meminfo  : total = 2000 kB, free = 200 kB",
            "# node2 cpu list : 0",
            "# node10 meminfo  : total = 10000 kB, free = 1000 kB",
            "# node10 cpu list : 1",
            "# memory nodes (nr 2, block size 0x8000000):",
            "#    2 [512M]: 0-2,5",
            "#   10 [384M]: 63-64,130",
        )

    def test_kinds_of_core_and_their_capabilities(self):
        environment = self.model_sysfs(
            cpu_atom={"type": 10, "cpus": "1", "caps": {"branches": 16}},
            cpu_core={"type": 4, "cpus": "0", "caps": {"branches": 32, "max_precise": 3}},
        )
        self.record("true", env=environment)
        self.assert_header(
            "# pmu mappings: cpu_atom = 10, cpu_core = 4",
            "# hybrid cpu system:",
            "# cpu_atom cpu list : 1",
            "# cpu_core cpu list : 0",
            "# cpu_atom pmu capabilities: branches=16",
            "# cpu_core pmu capabilities: branches=32, max_precise=3",
        )

    def test_the_capabilities_of_the_only_kind_of_core(self):
        capabilities = {"max_precise": 3, "pmu_name": "skylake"}
        self.record("true", env=self.model_sysfs(cpu={"type": 4, "caps": capabilities}))
        self.assert_header("# cpu pmu capabilities: max_precise=3, pmu_name=skylake")
