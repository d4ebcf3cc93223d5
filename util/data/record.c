#include "util/data/record.h"

#include <sys/mman.h>

/* Writers pad strings, to 64 bytes at most, and kernels may add fields. More is a wrong size. */
#define MOST_UNREAD_BYTES 512

const char *record_type_name(uint32_t type)
{
	static const char *const names[RECORD_TYPE_COUNT] = {
		[PERF_RECORD_MMAP] = "MMAP",
		"LOST",
		"COMM",
		"EXIT",
		"THROTTLE",
		"UNTHROTTLE",
		"FORK",
		"READ",
		"SAMPLE",
		"MMAP2",
		"AUX",
		"ITRACE_START",
		"LOST_SAMPLES",
		"SWITCH",
		"SWITCH_CPU_WIDE",
		"NAMESPACES",
		"KSYMBOL",
		"BPF_EVENT",
		"CGROUP",
		"TEXT_POKE",
		"AUX_OUTPUT_HW_ID",
		"CALLCHAIN_DEFERRED",
		[RECORD_HEADER_ATTR] = "ATTR",
		"EVENT_TYPE",
		"TRACING_DATA",
		"BUILD_ID",
		"FINISHED_ROUND",
		"ID_INDEX",
		"AUXTRACE_INFO",
		"AUXTRACE",
		"AUXTRACE_ERROR",
		"THREAD_MAP",
		"CPU_MAP",
		"STAT_CONFIG",
		"STAT",
		"STAT_ROUND",
		"EVENT_UPDATE",
		"TIME_CONV",
		"FEATURE",
		"COMPRESSED",
		"FINISHED_INIT",
		"COMPRESSED2",
		"BPF_METADATA",
		"SCHEDSTAT_CPU",
		"SCHEDSTAT_DOMAIN",
		"USER_DATA",
		"SIMPLEPERF",
		"UNKNOWN",
	};

	return type < RECORD_TYPE_COUNT ? names[type] : NULL;
}

static bool is_known_from_simpleperf(uint32_t type)
{
	return type == SIMPLEPERF_KALLSYMS || type == SIMPLEPERF_SPLIT ||
	       type == SIMPLEPERF_SPLIT_END ||
	       (type >= SIMPLEPERF_CALLCHAIN && type <= SIMPLEPERF_TRACING_DATA);
}

static inline uint32_t type_of(const struct events *events, uint32_t recorded)
{
	if (UNLIKELY(recorded == PROPOSAL_RECORD_USER_DATA && events->has_proposal))
		return RECORD_USER_DATA;
	if (UNLIKELY(recorded >= SIMPLEPERF_KALLSYMS) && is_known_from_simpleperf(recorded))
		return RECORD_SIMPLEPERF;
	return recorded < RECORD_USER_DATA && record_type_name(recorded) ? recorded
									 : RECORD_UNKNOWN;
}

static void read_trailer(struct cursor trailer, uint64_t fields, struct sample_id *at)
{
	if (fields & PERF_SAMPLE_TID) {
		at->pid = cursor_s32(&trailer);
		at->tid = cursor_s32(&trailer);
	}
	if (fields & PERF_SAMPLE_TIME)
		at->time = cursor_u64(&trailer);
	if (fields & PERF_SAMPLE_ID)
		at->id = cursor_u64(&trailer);
	if (fields & PERF_SAMPLE_STREAM_ID)
		at->stream_id = cursor_u64(&trailer);
	if (fields & PERF_SAMPLE_CPU) {
		at->cpu = cursor_s32(&trailer);
		cursor_u32(&trailer);
	}
	if (fields & PERF_SAMPLE_IDENTIFIER)
		at->id = cursor_u64(&trailer);
}

static void split_off_trailer(const struct events *events, struct record *record)
{
	struct cursor *body = &record->body;
	const size_t size = cursor_left(body), from_end = 8 * (size_t)(events->id_from_end + 1);
	const struct event *event = NULL;

	if (from_end && from_end <= size)
		event = events_identify(events, cursor_over(body->end - from_end, 8, body->swap),
					0);
	/* A task or map counts even if its id is unknown. */
	record->event = event ? event : events->list.items[0];

	const size_t trailer_size = record->event->trailer_size;

	if (trailer_size > size) {
		cursor_fail(body);
	} else if (trailer_size) {
		body->end -= trailer_size;
		read_trailer(cursor_over(body->end, trailer_size, body->swap),
			     record->event->attr.sample_type, &record->at);
	}
}

static void read_file_of_mmap2(struct cursor *body, uint16_t misc, struct mmap_record *mmap)
{
	struct cursor file = cursor_split(body, 24);

	if (misc & PERF_RECORD_MISC_MMAP_BUILD_ID) {
		const size_t size = cursor_u8(&file);

		cursor_take(&file, 3);
		if (!file.overrun)
			mmap->build_id = build_id_from(file.at, size);
	} else {
		mmap->file.major = cursor_u32(&file);
		mmap->file.minor = cursor_u32(&file);
		mmap->file.inode = cursor_u64(&file);
		mmap->file.generation = cursor_u64(&file);
	}
	mmap->protection = cursor_u32(body);
	mmap->flags = cursor_u32(body);
}

static void read_mmap(struct cursor *body, struct record *record)
{
	struct mmap_record *mmap = &record->mmap;

	*mmap = (struct mmap_record){ .pid = cursor_s32(body) };
	mmap->tid = cursor_s32(body);
	mmap->start = cursor_u64(body);
	mmap->length = cursor_u64(body);
	mmap->page_offset = cursor_u64(body);
	if (record->type == PERF_RECORD_MMAP2)
		read_file_of_mmap2(body, record->misc, mmap);
	else
		mmap->protection =
			PROT_READ | (record->misc & PERF_RECORD_MISC_MMAP_DATA ? 0 : PROT_EXEC);
	mmap->path = cursor_string(body);
}

static void read_comm(struct cursor *body, uint16_t misc, struct comm_record *comm)
{
	comm->pid = cursor_s32(body);
	comm->tid = cursor_s32(body);
	comm->exec = misc & PERF_RECORD_MISC_COMM_EXEC;
	comm->name = cursor_string(body);
}

static void read_task(struct cursor *body, struct task_record *task)
{
	task->pid = cursor_s32(body);
	task->parent_pid = cursor_s32(body);
	task->tid = cursor_s32(body);
	task->parent_tid = cursor_s32(body);
	task->time = cursor_u64(body);
}

static void read_switch(struct cursor *body, struct record *record)
{
	const bool cpu_wide = record->type == PERF_RECORD_SWITCH_CPU_WIDE;
	struct switch_record *change = &record->context_switch;

	change->out = record->misc & PERF_RECORD_MISC_SWITCH_OUT;
	change->preempted = record->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT;
	change->other_pid = cpu_wide ? cursor_s32(body) : -1;
	change->other_tid = cpu_wide ? cursor_s32(body) : -1;
}

static void read_ksymbol(struct cursor *body, struct ksymbol_record *ksymbol)
{
	ksymbol->address = cursor_u64(body);
	ksymbol->length = cursor_u32(body);
	ksymbol->kind = cursor_u16(body);
	ksymbol->flags = cursor_u16(body);
	ksymbol->name = cursor_string(body);
}

static void read_user_data(const struct events *events, struct cursor *body,
			   struct swap_space *space, struct record *record)
{
	const uint64_t first = cursor_u64(body);
	const bool deferred = record->type == RECORD_CALLCHAIN_DEFERRED;
	const struct event *event = record->event;

	/* Only an event of the proposal knows its sample bit, and the carrier may be another. */
	for (size_t i = 0; !deferred && event->user_data != USER_DATA_PROPOSAL; i++)
		event = events->list.items[i];
	record->user_data_fields = deferred ? PERF_SAMPLE_CALLCHAIN : first;

	const struct sample_format format = sample_format_of(record->user_data_fields);
	struct sample_id trailer = record->at;

	sample_init(&record->sample, event, record->misc);

	const uint8_t *stop = sample_read(body->at, body->end, &format, space, &record->sample);

	cursor_take(body, stop ? (size_t)(stop - body->at) : SIZE_MAX);
	if (deferred)
		record->sample.user_data_id = first;
	if (trailer.tid == -1) {
		trailer.pid = record->sample.at.pid;
		trailer.tid = record->sample.at.tid;
	}
	record->at = trailer;
	record->sample.user_part = USER_PART_INLINE;
}

/* Returns false for a type whose fields nothing here needs. */
static bool read_body(const struct events *events, struct cursor *body, struct swap_space *space,
		      struct record *record)
{
	switch (record->type) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		read_mmap(body, record);
		return true;
	case PERF_RECORD_COMM:
		read_comm(body, record->misc, &record->comm);
		return true;
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		read_task(body, &record->task);
		return true;
	case PERF_RECORD_LOST:
	case PERF_RECORD_LOST_SAMPLES:
		record->lost.id = record->type == PERF_RECORD_LOST ? cursor_u64(body) : 0;
		record->lost.count = cursor_u64(body);
		record->lost.is_filtered = record->type == PERF_RECORD_LOST_SAMPLES &&
					   (record->misc & MISC_LOST_SAMPLES_BPF);
		return true;
	case PERF_RECORD_THROTTLE:
	case PERF_RECORD_UNTHROTTLE:
		record->throttle.time = cursor_u64(body);
		record->throttle.id = cursor_u64(body);
		record->throttle.stream_id = cursor_u64(body);
		return true;
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		read_switch(body, record);
		return true;
	case PERF_RECORD_KSYMBOL:
		read_ksymbol(body, &record->ksymbol);
		return true;
	case PERF_RECORD_CGROUP:
		record->cgroup.id = cursor_u64(body);
		record->cgroup.path = cursor_string(body);
		return true;
	case RECORD_CALLCHAIN_DEFERRED:
	case RECORD_USER_DATA:
		read_user_data(events, body, space, record);
		return true;
	default:
		return false;
	}
}

bool record_holds_tracing_data(const struct record *record)
{
	struct cursor body = record->body;
	const struct cursor data = cursor_split(&body, cursor_u32(&body));

	return cursor_left(&data) >= strlen(TRACING_MAGIC) &&
	       !memcmp(data.at, TRACING_MAGIC, strlen(TRACING_MAGIC));
}

/* For the recorder's own records that decide how the rest is read. */
static bool has_possible_size(const struct record *record)
{
	struct cursor body = record->body;

	switch (record->type) {
	case RECORD_FINISHED_ROUND:
		return record->size == RECORD_HEADER_SIZE;
	case RECORD_HEADER_TRACING_DATA:
		return record->size == 12 || record->size == 16 ||
		       record_holds_tracing_data(record);
	case RECORD_AUXTRACE:
		return record->size == 48;
	case RECORD_HEADER_ATTR:
		cursor_u32(&body);
		return cursor_u32(&body) <= cursor_left(&record->body) && !body.overrun &&
		       record->size >= RECORD_HEADER_SIZE + PERF_ATTR_SIZE_VER0;
	default:
		return true;
	}
}

/* Apart, so that samples do not pay for its frame. */
__attribute__((noinline)) static const char *
decode_other(const struct events *events, struct swap_space *space, struct record *record)
{
	record->type = type_of(events, record->recorded_type);
	record->event = NULL;
	record->at = (struct sample_id){ .pid = -1, .tid = -1, .cpu = -1 };
	record->unread = 0;
	if (record->type >= RECORD_HEADER_ATTR && record->type != RECORD_USER_DATA)
		return has_possible_size(record) ? NULL : "a record's size does not fit its type";
	if (!events->list.count)
		return "a record comes before any event is described";
	if (record->type == PERF_RECORD_SAMPLE) /* of an unknown event */
		return NULL;
	split_off_trailer(events, record);

	struct cursor body = record->body;

	if (read_body(events, &body, space, record))
		record->unread = cursor_left(&body);
	if (body.overrun)
		return "a record is too short for its fields";
	return record->unread > MOST_UNREAD_BYTES ? "a record is too long for its fields" : NULL;
}

/* Whether reading this event's sample would overwrite every field that the record has set. */
static bool has_same_fields(const struct record *record, const struct event *event)
{
	return record->type == PERF_RECORD_SAMPLE && record->event &&
	       record->event->format.fields == event->format.fields && event->format.is_simple &&
	       record->event->user_data == USER_DATA_INLINE;
}

static const char *decode_sample(const struct event *event, struct swap_space *space,
				 struct record *record, bool is_reused)
{
	const uint8_t *start = record->body.at, *end = record->body.end;

	if (is_reused && LIKELY(has_same_fields(record, event)))
		sample_set_origin(&record->sample, event, record->misc);
	else
		sample_init(&record->sample, event, record->misc);
	record->type = PERF_RECORD_SAMPLE;
	record->event = event;

	const uint8_t *stop = sample_read(start, end, &event->format, space, &record->sample);

	if (UNLIKELY(!stop))
		return "a sample's fields overrun its record";
	record->unread = (size_t)(end - stop);
	return NULL;
}

static const char *decode(const struct events *events, const uint8_t *bytes,
			  struct swap_space *space, struct record *record, bool is_reused)
{
	const struct record_header header = record_header_read(bytes, events->swap);
	const struct cursor body = { bytes + RECORD_HEADER_SIZE, bytes + header.size,
				     events->swap };
	const struct event *sampled = header.type == PERF_RECORD_SAMPLE && events->list.count
					      ? events_identify(events, body, events->id_from_start)
					      : NULL;

	record->recorded_type = header.type;
	record->misc = header.misc;
	record->size = header.size;
	record->mode = cpu_mode_of_misc(header.misc);
	record->bytes = bytes;
	record->body.at = body.at;
	record->body.end = body.end;
	record->body.swap = body.swap;
	record->body.overrun = false;

	const char *fault = LIKELY(sampled) ? decode_sample(sampled, space, record, is_reused)
					    : decode_other(events, space, record);

	if (!fault && UNLIKELY(record->at.cpu < -1 || record->at.cpu >= LIMIT_CPUS))
		return "a CPU number is past the limit of 65535";
	return fault;
}

__attribute__((flatten)) const char *record_decode(const struct events *events,
						   const uint8_t *bytes, struct swap_space *space,
						   struct record *record)
{
	return decode(events, bytes, space, record, false);
}

__attribute__((flatten)) void record_decode_over(const struct events *events, const uint8_t *bytes,
						 struct swap_space *space, struct record *record)
{
	decode(events, bytes, space, record, true);
}
