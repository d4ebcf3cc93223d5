/*
 * perf_event_attr as Linux 6.19 has it, so that the build does not depend on the age of the kernel
 * headers. The flags are one word because a compiler's bit-field order is not the file's.
 */
#pragma once

#include "util/base/cursor.h"
#include "util/base/strbuf.h"
#include "util/data/format.h"

struct event_attr {
	uint32_t type, size;
	uint64_t config;
	uint64_t sample_period; /* the frequency, with ATTR_FREQ */
	uint64_t sample_type, read_format;
	uint64_t flags;
	uint32_t wakeup_events; /* or bytes, with the watermark flag */
	uint32_t bp_type;
	uint64_t config1, config2; /* a breakpoint's address and length */
	uint64_t branch_sample_type;
	uint64_t sample_regs_user;
	uint32_t sample_stack_user;
	int32_t clockid;
	uint64_t sample_regs_intr;
	uint32_t aux_watermark;
	uint16_t sample_max_stack, reserved;
	uint32_t aux_sample_size, aux_action;
	uint64_t sig_data, config3, config4;
};

#define ATTR_DISABLED BIT(0)
#define ATTR_INHERIT BIT(1)
#define ATTR_PINNED BIT(2)
#define ATTR_EXCLUSIVE BIT(3)
#define ATTR_EXCLUDE_USER BIT(4)
#define ATTR_EXCLUDE_KERNEL BIT(5)
#define ATTR_EXCLUDE_HV BIT(6)
#define ATTR_EXCLUDE_IDLE BIT(7)
#define ATTR_MMAP BIT(8)
#define ATTR_COMM BIT(9)
#define ATTR_FREQ BIT(10)
#define ATTR_INHERIT_STAT BIT(11)
#define ATTR_ENABLE_ON_EXEC BIT(12)
#define ATTR_TASK BIT(13)
#define ATTR_PRECISE_SHIFT 15
#define ATTR_PRECISE_MASK (UINT64_C(3) << ATTR_PRECISE_SHIFT)
#define ATTR_MMAP_DATA BIT(17)
#define ATTR_SAMPLE_ID_ALL BIT(18)
#define ATTR_EXCLUDE_HOST BIT(19)
#define ATTR_EXCLUDE_GUEST BIT(20)
#define ATTR_EXCLUDE_CALLCHAIN_KERNEL BIT(21)
#define ATTR_EXCLUDE_CALLCHAIN_USER BIT(22)
#define ATTR_MMAP2 BIT(23)
#define ATTR_COMM_EXEC BIT(24)
#define ATTR_USE_CLOCKID BIT(25)
#define ATTR_CONTEXT_SWITCH BIT(26)
#define ATTR_KSYMBOL BIT(29)
#define ATTR_CGROUP BIT(32)
#define ATTR_DEFER_CALLCHAIN BIT(38)
#define ATTR_DEFER_OUTPUT BIT(39)

/* The upper half of such an event's config may be the type of its PMU. */
static inline bool attr_is_generic_hardware(const struct event_attr *attr)
{
	return attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE;
}

static inline unsigned attr_precise_ip(const struct event_attr *attr)
{
	return (unsigned)((attr->flags & ATTR_PRECISE_MASK) >> ATTR_PRECISE_SHIFT);
}

/* Reads a whole cursor as an attribute of any size. False if it ends in unknown fields in use. */
bool attr_read(struct cursor bytes, struct event_attr *attr);

/* Whether bits 29 and 20 mean user_data and USER_DATA_ID here, rather than ksymbol and AUX. */
bool attr_is_user_data_proposal(const struct event_attr *attr);

/* perf's name for an event that the recording does not name, such as "cycles:ppp". */
void attr_add_name(const struct event_attr *attr, struct strbuf *name);

/* Moves bit fields of these widths (ending in 0) from a big-endian compiler's places to ours. */
uint64_t bit_fields_from_big_endian(uint64_t word, const uint8_t *widths);
