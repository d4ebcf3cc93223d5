"""The numbers of the perf.data format."""

CONTEXT_KERNEL = 2**64 - 128
CONTEXT_USER = 2**64 - 512
CONTEXT_DEFERRED = 2**64 - 640
FIRST_CONTEXT = 2**64 - 4095
KERNEL_SPACE = 2**63


def _numbered(names, first=0):
    return {name: number for number, name in enumerate(names.split(), first) if name != "-"}


SAMPLE_BITS = _numbered(
    "ip tid time addr read callchain id cpu period stream_id raw branch_stack regs_user stack_user "
    "weight data_src identifier transaction regs_intr phys_addr aux cgroup data_page_size "
    "code_page_size weight_struct"
) | {"user_data_id": 20}

ATTR_FLAG_BITS = _numbered(
    "disabled inherit pinned exclusive exclude_user exclude_kernel exclude_hv exclude_idle mmap "
    "comm freq inherit_stat enable_on_exec task watermark precise_1 precise_2 mmap_data "
    "sample_id_all exclude_host exclude_guest exclude_callchain_kernel exclude_callchain_user "
    "mmap2 comm_exec use_clockid context_switch write_backward namespaces ksymbol bpf_event "
    "aux_output cgroup text_poke build_id inherit_thread remove_on_exec sigtrap defer_callchain "
    "defer_output"
) | {"user_data": 29}

READ_FORMAT_BITS = _numbered("enabled running id group lost")

BRANCH_TYPE_BITS = _numbered(
    "user kernel hv any any_call any_return ind_call abort_tx in_tx no_tx cond call_stack "
    "ind_jump call no_flags no_cycles type_save hw_index priv_save counters"
)


def mask(bits, names):
    """The mask for a space-separated list of names."""
    return sum({1 << bits[name] for name in names.split()})


class Mode:
    UNKNOWN, KERNEL, USER, HYPERVISOR, GUEST_KERNEL, GUEST_USER = range(6)


class Misc:
    MMAP_DATA = COMM_EXEC = FORK_EXEC = SWITCH_OUT = 1 << 13
    EXACT_IP = SWITCH_PREEMPT = MMAP_BUILD_ID = 1 << 14
    BUILD_ID_SIZE = 1 << 15
    USER_DATA = 1 << 11


class Record:
    MMAP, LOST, COMM, EXIT, THROTTLE, UNTHROTTLE, FORK, READ, SAMPLE, MMAP2 = range(1, 11)
    AUX, ITRACE_START, LOST_SAMPLES, SWITCH, SWITCH_CPU_WIDE, NAMESPACES = range(11, 17)
    KSYMBOL, BPF_EVENT, CGROUP, TEXT_POKE, AUX_OUTPUT_HW_ID, CALLCHAIN_DEFERRED = range(17, 23)
    USER_DATA = 17
    HEADER_ATTR, EVENT_TYPE, TRACING_DATA, BUILD_ID, FINISHED_ROUND, ID_INDEX = range(64, 70)
    AUXTRACE_INFO, AUXTRACE, AUXTRACE_ERROR, THREAD_MAP, CPU_MAP = range(70, 75)
    STAT_CONFIG, STAT, STAT_ROUND = range(75, 78)
    EVENT_UPDATE, TIME_CONV, HEADER_FEATURE, COMPRESSED, FINISHED_INIT, COMPRESSED2 = range(78, 84)


class Feature:
    TRACING_DATA, BUILD_ID, HOSTNAME, OSRELEASE, VERSION, ARCH, NRCPUS, CPUDESC = range(1, 9)
    CPUID, TOTAL_MEM, CMDLINE, EVENT_DESC, CPU_TOPOLOGY, NUMA_TOPOLOGY = range(9, 15)
    BRANCH_STACK, PMU_MAPPINGS, GROUP_DESC, AUXTRACE, STAT, CACHE, SAMPLE_TIME = range(15, 22)
    MEM_TOPOLOGY, CLOCKID, DIR_FORMAT, BPF_PROG_INFO, BPF_BTF, COMPRESSED = range(22, 28)
    CPU_PMU_CAPS, CLOCK_DATA, HYBRID_TOPOLOGY, PMU_CAPS, CPU_DOMAIN_INFO = range(28, 33)
    E_MACHINE, CLN_SIZE = range(33, 35)
