/* The events of a recording, and the ids by which records name them. */
#pragma once

#include "util/base/arena.h"
#include "util/base/error.h"
#include "util/base/table.h"
#include "util/base/vector.h"
#include "util/data/attr.h"
#include "util/data/sample-format.h"
#include "util/tracepoint/tracing.h"

/* How an event's samples get their user part. */
enum user_data_form {
	USER_DATA_INLINE,   /* in the sample itself */
	USER_DATA_DEFERRED, /* Linux 6.19's deferred callchains */
	USER_DATA_PROPOSAL, /* the 2018 proposal */
};

struct event {
	struct event_attr attr;
	uint32_t index; /* its place in the recording's list */
	const char *name;
	const char *unit; /* NULL if none */
	VECTOR(uint64_t) ids;

	const struct event *leader; /* itself, unless it is a later member of a group */
	uint32_t group_size;	/* in a leader: members, itself included. They are consecutive */
	const char *group_name; /* in a leader; NULL if the group is unnamed */

	const struct tracepoint *tracepoint; /* NULL unless the recording gives its format */
	enum user_data_form user_data;

	struct sample_format format;
	uint32_t trailer_size; /* of the sample_id that ends its other records */
	bool swap;	       /* as the recording's */
	bool is_off_cpu;       /* of perf record --off-cpu: a period is nanoseconds asleep */
	bool is_decoded;       /* not in the file: its samples are made from a hardware trace */
	bool name_is_recorded; /* rather than made from the attribute */
};

struct events {
	VECTOR(struct event *) list;
	struct table by_id;
	size_t id_count;
	struct arena arena;
	bool swap; /* the recording's byte order is not this machine's */

	/* In 8-byte words from a sample's start and from a trailer's end; -1 without ids. */
	int id_from_start, id_from_end;
	bool has_proposal;	    /* some event has USER_DATA_PROPOSAL */
	bool has_late_user_data;    /* some event does not have USER_DATA_INLINE */
	bool has_off_cpu_samples;   /* which can come after their process has ended */
	size_t with_unknown_fields; /* events whose attribute ends in fields newer than we know */
};

void events_deinit(struct events *events);

/* Adds an event from its attribute's bytes and an array of ids. */
MUST_CHECK struct error *events_add(struct events *events, struct cursor attr, struct cursor ids);

MUST_CHECK struct error *events_add_ids(struct events *events, struct event *event,
					struct cursor ids);

static inline struct event *events_with_id(const struct events *events, uint64_t id)
{
	return table_get(&events->by_id, id);
}

/* The event whose id lies `place` words into the bytes, or NULL. A negative place means no id. */
static inline const struct event *events_identify(const struct events *events, struct cursor bytes,
						  int place)
{
	if (events->list.count == 1 || place < 0)
		return events->list.items[0];
	cursor_take(&bytes, (size_t)place * sizeof(uint64_t));

	const uint64_t id = cursor_u64(&bytes);

	return id ? events_with_id(events, id) : events->list.items[0];
}

/* Whether an event's own name is this one, or goes on from it with ":modifiers". */
bool event_name_matches(const char *own, const char *name);

/* The first event whose name matches, or NULL. */
const struct event *events_with_name(const struct events *events, const char *name);

void event_set_name(struct events *events, struct event *event, const char *name, size_t limit);

/* Names the tracepoint events with this id that have no recorded name yet. */
void events_name_by_config(struct events *events, uint64_t config, const char *name, size_t limit);

static inline bool event_samples(const struct event *event, uint64_t fields)
{
	return (event->attr.sample_type & fields) == fields;
}

/* The branch stack holds the calls still open (--call-graph lbr), not a history of branches. */
static inline bool event_has_lbr_call_stack(const struct event *event)
{
	return event_samples(event, PERF_SAMPLE_BRANCH_STACK) &&
	       (event->attr.branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK);
}

/* The newer form of perf record --off-cpu; see off_cpu_sample_unpack(). */
static inline bool event_has_sleep_in_raw(const struct event *event)
{
	return event->is_off_cpu && event_samples(event, PERF_SAMPLE_RAW);
}

/* Its samples carry a stack of any kind: frame pointers, LBR calls or a copy to unwind. */
static inline bool event_has_stacks(const struct event *event)
{
	return event_samples(event, PERF_SAMPLE_CALLCHAIN) || event_has_lbr_call_stack(event) ||
	       event_has_sleep_in_raw(event) ||
	       event_samples(event, PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER);
}

/* Its chains were made from stack copies, whose size the attribute still gives. */
static inline bool event_was_unwound(const struct event *event)
{
	return event->attr.sample_stack_user && !event_samples(event, PERF_SAMPLE_STACK_USER) &&
	       event->user_data == USER_DATA_INLINE;
}

/* The most frames that the kernel records of a chain. */
static inline size_t event_max_stack(const struct event *event)
{
	return event->attr.sample_max_stack ?: PERF_MAX_STACK_DEPTH;
}

/* The recorder's carrier of side-band records, which never has samples. */
static inline bool event_is_dummy(const struct event *event)
{
	return event->attr.type == PERF_TYPE_SOFTWARE && event->attr.config == PERF_COUNT_SW_DUMMY;
}

/* Its periods are nanoseconds of CPU time. */
static inline bool event_is_clock(const struct event *event)
{
	return event->attr.type == PERF_TYPE_SOFTWARE &&
	       (event->attr.config == PERF_COUNT_SW_CPU_CLOCK ||
		event->attr.config == PERF_COUNT_SW_TASK_CLOCK);
}

/* Its samples land after the instruction that caused them. */
static inline bool event_skids(const struct event *event)
{
	const uint32_t type = event->attr.type;

	/* The timers accept a request for precision, and ignore it. */
	if (type == PERF_TYPE_SOFTWARE)
		return event_is_clock(event);
	/* AMD's IBS and Arm's SPE follow one instruction, without being asked to be precise. */
	if (type >= PERF_TYPE_MAX && (event_samples(event, PERF_SAMPLE_DATA_SRC) ||
				      !strncmp(event->name, "ibs_", strlen("ibs_"))))
		return false;
	return type != PERF_TYPE_TRACEPOINT && type != PERF_TYPE_BREAKPOINT &&
	       !attr_precise_ip(&event->attr);
}
