/* The numbers of the perf.data format that <linux/perf_event.h> lacks, and the reader's limits. */
#pragma once

#include "util/base/compiler.h"

#include <linux/perf_event.h>

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "perfscope reads recordings of both byte orders, but runs on little-endian machines"
#endif

#define FILE_MAGIC "PERFILE2"
#define FILE_HEADER_SIZE 104
#define PIPE_HEADER_SIZE 16
#define RECORD_HEADER_SIZE 8
#define RECORD_MAX_SIZE UINT16_MAX
#define LARGEST_STACK_COPY 65528 /* that the kernel accepts: whole words within a record */

/* A kind of trace, in an AUXTRACE_INFO record. */
#define AUXTRACE_ARM_SPE 4

#define LIMIT_EVENTS 65536
#define LIMIT_EVENT_IDS (16 * MIB)
#define LIMIT_ATTR_SIZE (4 * KIB)
#define LIMIT_SECTION_SIZE (256 * MIB)
#define LIMIT_CPUS 65536
/* Compressed records may unpack to the allowance plus this many times their size. */
#define LIMIT_COMPRESSION_RATIO 4096
#define LIMIT_COMPRESSION_ALLOWANCE (256 * MIB)

/* Types below 21 are the kernel header's PERF_RECORD_*. */
enum record_type {
	RECORD_AUX_OUTPUT_HW_ID = 21,
	RECORD_CALLCHAIN_DEFERRED = 22,

	/* Written by the recorder, and without a sample_id trailer. */
	RECORD_HEADER_ATTR = 64,
	RECORD_HEADER_EVENT_TYPE,
	RECORD_HEADER_TRACING_DATA,
	RECORD_HEADER_BUILD_ID,
	RECORD_FINISHED_ROUND,
	RECORD_ID_INDEX,
	RECORD_AUXTRACE_INFO,
	RECORD_AUXTRACE,
	RECORD_AUXTRACE_ERROR,
	RECORD_THREAD_MAP,
	RECORD_CPU_MAP,
	RECORD_STAT_CONFIG,
	RECORD_STAT,
	RECORD_STAT_ROUND,
	RECORD_EVENT_UPDATE,
	RECORD_TIME_CONV,
	RECORD_HEADER_FEATURE,
	RECORD_COMPRESSED,
	RECORD_FINISHED_INIT,
	RECORD_COMPRESSED2,
	RECORD_BPF_METADATA,
	RECORD_SCHEDSTAT_CPU,
	RECORD_SCHEDSTAT_DOMAIN,

	/* Never in a file. The 2018 proposal's record has KSYMBOL's number, and is renumbered. */
	RECORD_USER_DATA,
	RECORD_SIMPLEPERF, /* any of those below */
	RECORD_UNKNOWN,
	RECORD_TYPE_COUNT,
};

enum simpleperf_record_type {
	SIMPLEPERF_KALLSYMS = 32769,
	SIMPLEPERF_SPLIT = 32772, /* a piece of a record that is too long for its header */
	SIMPLEPERF_SPLIT_END,
	SIMPLEPERF_CALLCHAIN = 32775, /* these two serve to debug its unwinder */
	SIMPLEPERF_UNWINDING_RESULT,
	SIMPLEPERF_TRACING_DATA,
};

enum feature {
	FEATURE_TRACING_DATA = 1,
	FEATURE_BUILD_ID,
	FEATURE_HOSTNAME,
	FEATURE_OSRELEASE,
	FEATURE_VERSION,
	FEATURE_ARCH,
	FEATURE_NRCPUS,
	FEATURE_CPUDESC,
	FEATURE_CPUID,
	FEATURE_TOTAL_MEM,
	FEATURE_CMDLINE,
	FEATURE_EVENT_DESC,
	FEATURE_CPU_TOPOLOGY,
	FEATURE_NUMA_TOPOLOGY,
	FEATURE_BRANCH_STACK,
	FEATURE_PMU_MAPPINGS,
	FEATURE_GROUP_DESC,
	FEATURE_AUXTRACE,
	FEATURE_STAT,
	FEATURE_CACHE,
	FEATURE_SAMPLE_TIME,
	FEATURE_MEM_TOPOLOGY,
	FEATURE_CLOCKID,
	FEATURE_DIR_FORMAT,
	FEATURE_BPF_PROG_INFO,
	FEATURE_BPF_BTF,
	FEATURE_COMPRESSED,
	FEATURE_CPU_PMU_CAPS,
	FEATURE_CLOCK_DATA,
	FEATURE_HYBRID_TOPOLOGY,
	FEATURE_PMU_CAPS,
	FEATURE_CPU_DOMAIN_INFO,
	FEATURE_E_MACHINE,
	FEATURE_CLN_SIZE,
	FEATURE_KNOWN_END,
	FEATURE_SIMPLEPERF_FILE = 128,
	FEATURE_SIMPLEPERF_META,
	FEATURE_SIMPLEPERF_FILE2 = 132,
	FEATURE_BITS = 256,
};

enum event_update_kind {
	EVENT_UPDATE_UNIT,
	EVENT_UPDATE_SCALE,
	EVENT_UPDATE_NAME,
	EVENT_UPDATE_CPUS,
};

/* In a callchain, before the cookie that stands for a deferred user part. */
#define CONTEXT_USER_DEFERRED ((uint64_t)-640)

/* perf's name for the recorded command between its fork and its exec. */
#define LAUNCH_NAME "perf-exec"

#define COMPRESSION_ZSTD 1
#define FORMAT_LOST BIT(4)
#define BRANCH_SAMPLE_COUNTERS BIT(19)
#define MISC_BUILD_ID_SIZE (1U << 15)
#define MISC_LOST_SAMPLES_BPF (1U << 15)

/* In the misc of a sample whose stack copy perfscope made into a chain. See event_was_unwound(). */
#define MISC_STACK_END_SHIFT 3
#define MISC_STACK_END_MASK (0xfU << MISC_STACK_END_SHIFT)
#define MISC_COPY_STOPPED_EARLY (1U << 7)

/* perf record --off-cpu: its event, and the times from which it numbers its closing totals. */
#define OFF_CPU_EVENT_NAME "offcpu-time"
#define FIRST_MADE_UP_TIME UINT64_C(0xffffffff00000000)

/* The 2018 USER_DATA proposal. All four numbers are inferred, and mainline later reused three. */
#define PROPOSAL_ATTR_SIZE 112
#define PROPOSAL_ATTR_USER_DATA BIT(29)
#define PROPOSAL_SAMPLE_USER_DATA_ID BIT(20)
#define PROPOSAL_RECORD_USER_DATA 17
#define PROPOSAL_MISC_USER_DATA 0x3ff8U
