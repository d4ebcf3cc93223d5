#include "util/data/attr.h"

#include <linux/hw_breakpoint.h>

#define FIRST_ATTR_SIZE 64

uint64_t bit_fields_from_big_endian(uint64_t word, const uint8_t *widths)
{
	uint64_t ours = 0;

	/* Whatever follows the listed fields is taken as single bits. */
	for (unsigned at = 0, width; at < 64; at += width) {
		width = *widths ? *widths++ : 1;
		ours |= (word >> (64 - at - width) & (BIT(width) - 1)) << at;
	}
	return ours;
}

static void read_fields(struct cursor *bytes, struct event_attr *attr)
{
	static const uint8_t flag_widths[] = { 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2, 0 };

	attr->config = cursor_u64(bytes);
	attr->sample_period = cursor_u64(bytes);
	attr->sample_type = cursor_u64(bytes);
	attr->read_format = cursor_u64(bytes);
	attr->flags = cursor_u64(bytes);
	if (bytes->swap)
		attr->flags = bit_fields_from_big_endian(attr->flags, flag_widths);
	attr->wakeup_events = cursor_u32(bytes);
	attr->bp_type = cursor_u32(bytes);
	attr->config1 = cursor_u64(bytes);
	attr->config2 = cursor_u64(bytes);
	attr->branch_sample_type = cursor_u64(bytes);
	attr->sample_regs_user = cursor_u64(bytes);
	attr->sample_stack_user = cursor_u32(bytes);
	attr->clockid = cursor_s32(bytes);
	attr->sample_regs_intr = cursor_u64(bytes);
	attr->aux_watermark = cursor_u32(bytes);
	attr->sample_max_stack = cursor_u16(bytes);
	attr->reserved = cursor_u16(bytes);
	attr->aux_sample_size = cursor_u32(bytes);
	attr->aux_action = cursor_u32(bytes);
	attr->sig_data = cursor_u64(bytes);
	attr->config3 = cursor_u64(bytes);
	attr->config4 = cursor_u64(bytes);
}

bool attr_read(struct cursor bytes, struct event_attr *attr)
{
	attr->type = cursor_u32(&bytes);
	attr->size = cursor_u32(&bytes);

	const size_t stated = MAX(attr->size, FIRST_ATTR_SIZE) - 2 * sizeof(uint32_t);
	struct cursor fields = cursor_split(&bytes, MIN(stated, cursor_left(&bytes)));

	/* The fields that a short attribute lacks read as zero. */
	read_fields(&fields, attr);
	while (cursor_left(&fields)) {
		if (cursor_u8(&fields))
			return false;
	}
	return true;
}

bool attr_is_user_data_proposal(const struct event_attr *attr)
{
	return attr->size == PROPOSAL_ATTR_SIZE && attr->flags / PROPOSAL_ATTR_USER_DATA == 1 &&
	       attr->sample_type / PROPOSAL_SAMPLE_USER_DATA_ID == 1;
}

static const char *name_from(const char *const *names, size_t count, uint64_t index,
			     const char *otherwise)
{
	return index < count ? names[index] : otherwise;
}

static void add_cache_name(uint64_t config, struct strbuf *name)
{
	static const char *const caches[] = { "L1-dcache", "L1-icache", "LLC", "dTLB",
					      "iTLB",	   "branch",	"node" };
	static const char *const accesses[] = { "loads", "stores", "prefetches" };
	static const char *const misses[] = { "load-misses", "store-misses", "prefetch-misses" };

	strbuf_addf(name, "%s-%s", name_from(caches, ARRAY_SIZE(caches), config & 0xff, "unknown"),
		    name_from(config >> 16 & 0xff ? misses : accesses, ARRAY_SIZE(accesses),
			      config >> 8 & 0xff, "unknown"));
}

static void add_modifiers(const struct event_attr *attr, struct strbuf *name)
{
	const uint64_t flags = attr->flags;
	const bool limited = flags & (ATTR_EXCLUDE_KERNEL | ATTR_EXCLUDE_USER | ATTR_EXCLUDE_HV);
	const bool guest_left_out_by_default = limited || attr_precise_ip(attr);
	const size_t bare = name->length;

	strbuf_add_char(name, ':');
	strbuf_repeat(name, 'k', limited && !(flags & ATTR_EXCLUDE_KERNEL));
	strbuf_repeat(name, 'u', limited && !(flags & ATTR_EXCLUDE_USER));
	strbuf_repeat(name, 'h', limited && !(flags & ATTR_EXCLUDE_HV));
	strbuf_repeat(name, 'p', attr_precise_ip(attr));
	if ((flags & ATTR_EXCLUDE_HOST) ||
	    !!(flags & ATTR_EXCLUDE_GUEST) == guest_left_out_by_default) {
		strbuf_repeat(name, 'H', !(flags & ATTR_EXCLUDE_HOST));
		strbuf_repeat(name, 'G', !(flags & ATTR_EXCLUDE_GUEST));
	}
	if (name->length == bare + 1)
		name->length = bare;
}

void attr_add_name(const struct event_attr *attr, struct strbuf *name)
{
	static const char *const hardware[] = {
		"cycles",
		"instructions",
		"cache-references",
		"cache-misses",
		"branches",
		"branch-misses",
		"bus-cycles",
		"stalled-cycles-frontend",
		"stalled-cycles-backend",
		"ref-cycles",
	};
	static const char *const software[] = {
		"cpu-clock",	    "task-clock",   "page-faults",  "context-switches",
		"cpu-migrations",   "minor-faults", "major-faults", "alignment-faults",
		"emulation-faults", "dummy",	    "bpf-output",   "cgroup-switches",
	};

	switch (attr->type) {
	case PERF_TYPE_HARDWARE: /* On a hybrid machine the top half is the PMU. */
		strbuf_add_text(name, name_from(hardware, ARRAY_SIZE(hardware),
						(uint32_t)attr->config, "unknown-hardware"));
		break;
	case PERF_TYPE_SOFTWARE:
		strbuf_add_text(name, name_from(software, ARRAY_SIZE(software), attr->config,
						"unknown-software"));
		break;
	case PERF_TYPE_HW_CACHE:
		add_cache_name(attr->config, name);
		break;
	case PERF_TYPE_RAW:
		strbuf_addf(name, "raw 0x%" PRIx64, attr->config);
		break;
	case PERF_TYPE_BREAKPOINT:
		strbuf_addf(name, "mem:0x%" PRIx64 ":", attr->config1);
		strbuf_repeat(name, 'r', !!(attr->bp_type & HW_BREAKPOINT_R));
		strbuf_repeat(name, 'w', !!(attr->bp_type & HW_BREAKPOINT_W));
		strbuf_repeat(name, 'x', !!(attr->bp_type & HW_BREAKPOINT_X));
		break;
	case PERF_TYPE_TRACEPOINT:
		strbuf_addf(name, "unknown tracepoint %" PRIu64, attr->config);
		return;
	default:
		strbuf_addf(name, "unknown attr type: %" PRIu32, attr->type);
		return;
	}
	add_modifiers(attr, name);
}
