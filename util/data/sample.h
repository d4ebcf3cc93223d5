/* A sample's fields. Arrays point into the record, and last as long as the callback given them. */
#pragma once

#include "util/data/event.h"

/* The values of PERF_RECORD_MISC_CPUMODE_MASK. */
enum cpu_mode {
	MODE_UNKNOWN,
	MODE_KERNEL,
	MODE_USER,
	MODE_HYPERVISOR,
	MODE_GUEST_KERNEL,
	MODE_GUEST_USER,
};

static inline enum cpu_mode cpu_mode_of_misc(uint16_t misc)
{
	const unsigned mode = misc & PERF_RECORD_MISC_CPUMODE_MASK;

	return mode <= MODE_GUEST_USER ? (enum cpu_mode)mode : MODE_UNKNOWN;
}

/* The letter in perf's "[k] symbol". */
static inline char cpu_mode_letter(enum cpu_mode mode)
{
	return "Hk.Hgu"[mode];
}

/* What a sample says of itself, and what the trailer of any other record says. */
struct sample_id {
	int32_t pid, tid; /* -1 if not sampled */
	int32_t cpu;	  /* -1 if not sampled; else below LIMIT_CPUS */
	uint64_t time;	  /* nanoseconds; 0 if not sampled */
	uint64_t id, stream_id;
};

struct branch_entry {
	unaligned_u64 from, to, flags;
};

#define BRANCH_MISPREDICTED BIT(0)
#define BRANCH_PREDICTED BIT(1)
#define BRANCH_IN_TRANSACTION BIT(2)
#define BRANCH_ABORT BIT(3)
#define BRANCH_NOT_TAKEN BIT(33) /* only in a branch from a trace */
#define BRANCH_CYCLES(flags) ((unsigned)((flags) >> 4 & 0xffff))
#define BRANCH_TYPE(flags) ((unsigned)((flags) >> 20 & 0xf))
#define BRANCH_EXTENDED_TYPE(flags) ((unsigned)((flags) >> 26 & 0xf))

struct branch_stack {
	const struct branch_entry *entries; /* newest first */
	size_t count;
	uint64_t hardware_index;       /* UINT64_MAX if not sampled */
	const unaligned_u64 *counters; /* one for each entry, or NULL */
};

struct registers {
	uint64_t abi; /* PERF_SAMPLE_REGS_ABI_*; 0 if there are no values */
	uint64_t mask;
	const unaligned_u64 *values;
};

/* `number` is perf's bit in the mask. False if that register was not sampled. */
static inline bool registers_get(const struct registers *registers, unsigned number,
				 uint64_t *value)
{
	if (!registers->abi || number >= 64 || !(registers->mask & BIT(number)))
		return false;
	*value = registers->values[__builtin_popcountll(registers->mask & (BIT(number) - 1))];
	return true;
}

/* The READ field. Use sample_counter() for the values. */
struct counter_reads {
	const unaligned_u64 *words;
	size_t count;
	uint64_t format; /* PERF_FORMAT_* */
	uint64_t time_enabled, time_running;
};

struct counter_value {
	uint64_t value, id, lost;
};

enum user_part {
	USER_PART_INLINE,    /* nothing was deferred */
	USER_PART_AWAITED,   /* as recorded: `user_data_id` stands for it */
	USER_PART_JOINED,    /* the session has put it in */
	USER_PART_UNMATCHED, /* it never came: the chain has its kernel part only */
};

/* A field that the event does not sample is zero, unless its comment says otherwise. */
struct sample {
	struct sample_id at; /* first, where struct record has it too */
	const struct event *event;
	enum cpu_mode mode;
	uint16_t misc;
	enum user_part user_part;
	uint64_t ip, address;
	uint64_t period; /* from the attribute if not sampled */

	const unaligned_u64 *callchain; /* innermost first, with PERF_CONTEXT_* markers */
	size_t callchain_length;
	uint64_t user_data_id; /* the cookie, or the USER_DATA_ID field */
	bool has_joined_maps;  /* its user addresses are in the machine's `joined_maps` */

	struct raw_data raw;

	struct counter_reads reads;
	struct branch_stack branches;
	struct registers user_registers, interrupt_registers;

	const uint8_t *user_stack; /* from the stack pointer up, in the recording's byte order */
	uint64_t user_stack_size;  /* the valid bytes */
	uint64_t user_stack_capacity;

	uint64_t weight; /* WEIGHT, or the load latency of WEIGHT_STRUCT */
	uint16_t instruction_latency, retire_latency;
	uint64_t data_src, transaction, physical_address, cgroup;
	uint64_t data_page_size, code_page_size, aux_size;
};

/* Room for one record's arrays in this machine's byte order. */
struct swap_space {
	uint64_t words[RECORD_MAX_SIZE / sizeof(uint64_t)];
};

static inline void sample_set_origin(struct sample *sample, const struct event *event,
				     uint16_t misc)
{
	sample->event = event;
	sample->misc = misc;
	sample->mode = cpu_mode_of_misc(misc);
}

static inline void sample_init(struct sample *sample, const struct event *event, uint16_t misc)
{
	/* In pieces, or gcc uses a string instruction, which is slow to start. */
#pragma GCC unroll 8
	for (size_t at = 0; at < sizeof(*sample); at += 64)
		memset((char *)sample + at, 0, MIN(64, sizeof(*sample) - at));
	sample->at.pid = sample->at.tid = sample->at.cpu = -1;
	sample_set_origin(sample, event, misc);
}

/*
 * Reads the format's fields from the bytes up to `end`. Returns where they stop, or NULL if they
 * overrun. A foreign recording's arrays are turned round into `space`; without one they must not be
 * used. The sample comes from sample_init(), or was last read with the same simple format: each
 * field of such a format is always written.
 */
const uint8_t *sample_read(const uint8_t *bytes, const uint8_t *end,
			   const struct sample_format *format, struct swap_space *space,
			   struct sample *sample);

/* A word of a sample's head, which has been checked to be all there. */
static inline struct cursor sample_head_field(const uint8_t *head, uint8_t offset, bool swap)
{
	return cursor_over(head + offset, sizeof(uint64_t), swap);
}

static inline uint64_t sample_head_u64(const uint8_t *head, uint8_t offset, bool swap,
				       uint64_t otherwise)
{
	if (offset == FIELD_ABSENT)
		return otherwise;

	struct cursor field = sample_head_field(head, offset, swap);

	return cursor_u64(&field);
}

/*
 * Whether the body is exactly one sample of a simple format, which is quicker to see than to read
 * it. If so, gives its time.
 */
static inline bool sample_skim(struct cursor body, const struct sample_format *format,
			       uint64_t *time)
{
	const uint8_t *head = cursor_take(&body, format->head_size);

	if (format->fields & PERF_SAMPLE_CALLCHAIN)
		cursor_take(&body, cursor_count(&body, cursor_u64(&body), 8) * 8);
	if (format->fields & PERF_SAMPLE_RAW)
		cursor_take(&body, cursor_u32(&body));
	if (!format->is_simple || body.overrun || cursor_left(&body) != format->tail_size)
		return false;
	*time = sample_head_u64(head, format->time, body.swap, 0);
	if (format->cpu == FIELD_ABSENT)
		return true;

	struct cursor cpu = sample_head_field(head, format->cpu, body.swap);

	return cursor_u32(&cpu) < LIMIT_CPUS;
}

struct counter_value sample_counter(const struct sample *sample, size_t index);

static inline bool sample_has_stack_copy(const struct sample *sample)
{
	return sample->user_stack_capacity && sample->user_registers.abi;
}

static inline bool callchain_value_is_marker(uint64_t value)
{
	return value >= (uint64_t)PERF_CONTEXT_MAX;
}

/* Widens a span of time, which starts as two zeroes, to take in the sample if it has a time. */
static inline void sample_widen_span(const struct sample *sample, uint64_t *first, uint64_t *last)
{
	const uint64_t time = sample->at.time;

	if (time && time < FIRST_MADE_UP_TIME) {
		*first = *first ? MIN(*first, time) : time;
		*last = MAX(*last, time);
	}
}
