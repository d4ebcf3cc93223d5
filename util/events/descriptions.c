#include "util/events/descriptions.h"

#include "util/data/attr.h"

static const char *const hardware[] = {
	[PERF_COUNT_HW_CPU_CYCLES] = "Processor cycles, at whatever frequency it runs",
	[PERF_COUNT_HW_INSTRUCTIONS] = "Instructions that completed",
	[PERF_COUNT_HW_CACHE_REFERENCES] =
		"Accesses to a cache; on most processors, the last level",
	[PERF_COUNT_HW_CACHE_MISSES] = "Misses in a cache; on most processors, the last level",
	[PERF_COUNT_HW_BRANCH_INSTRUCTIONS] = "Branches that completed",
	[PERF_COUNT_HW_BRANCH_MISSES] = "Branches that were mispredicted",
	[PERF_COUNT_HW_BUS_CYCLES] = "Cycles of the bus clock",
	[PERF_COUNT_HW_STALLED_CYCLES_FRONTEND] = "Cycles spent waiting for instructions to issue",
	[PERF_COUNT_HW_STALLED_CYCLES_BACKEND] =
		"Cycles spent waiting for instructions to complete",
	[PERF_COUNT_HW_REF_CPU_CYCLES] = "Cycles at a fixed reference frequency",
};

static const char *const software[] = {
	[PERF_COUNT_SW_CPU_CLOCK] = "Nanoseconds by a timer on each CPU",
	[PERF_COUNT_SW_TASK_CLOCK] = "Nanoseconds that the task has run",
	[PERF_COUNT_SW_PAGE_FAULTS] = "Page faults of every kind",
	[PERF_COUNT_SW_CONTEXT_SWITCHES] = "Switches from one task to another",
	[PERF_COUNT_SW_CPU_MIGRATIONS] = "Moves of a task to another CPU",
	[PERF_COUNT_SW_PAGE_FAULTS_MIN] = "Page faults that were served from memory",
	[PERF_COUNT_SW_PAGE_FAULTS_MAJ] = "Page faults that waited for I/O",
	[PERF_COUNT_SW_ALIGNMENT_FAULTS] = "Unaligned accesses that the kernel had to mend",
	[PERF_COUNT_SW_EMULATION_FAULTS] = "Instructions that the kernel had to emulate",
	[PERF_COUNT_SW_DUMMY] = "Nothing; it brings the records of tasks and mappings",
	[PERF_COUNT_SW_BPF_OUTPUT] = "Data that BPF programs write",
	[PERF_COUNT_SW_CGROUP_SWITCHES] = "Switches to a task of another cgroup",
};

static const char *const caches[] = {
	[PERF_COUNT_HW_CACHE_L1D] = "first-level data cache",
	[PERF_COUNT_HW_CACHE_L1I] = "first-level instruction cache",
	[PERF_COUNT_HW_CACHE_LL] = "last-level cache",
	[PERF_COUNT_HW_CACHE_DTLB] = "data TLB",
	[PERF_COUNT_HW_CACHE_ITLB] = "instruction TLB",
	[PERF_COUNT_HW_CACHE_BPU] = "branch predictor",
	[PERF_COUNT_HW_CACHE_NODE] = "local node's memory",
};

static const char *const operations[] = {
	[PERF_COUNT_HW_CACHE_OP_READ] = "Reads",
	[PERF_COUNT_HW_CACHE_OP_WRITE] = "Writes",
	[PERF_COUNT_HW_CACHE_OP_PREFETCH] = "Prefetches",
};

void generic_event_describe(const struct generic_event *event, struct strbuf *out)
{
	const uint64_t config = event->config;

	if (event->type == PERF_TYPE_HW_CACHE)
		strbuf_addf(out, "%s that %s the %s", operations[config >> 8 & 0xff],
			    (config >> 16 & 0xff) == PERF_COUNT_HW_CACHE_RESULT_MISS ? "miss"
										     : "go to",
			    caches[config & 0xff]);
	else
		strbuf_add_text(out,
				(event->type == PERF_TYPE_HARDWARE ? hardware : software)[config]);
}
