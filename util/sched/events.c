#include "util/sched/events.h"

#include "util/base/text.h"
#include "util/tracepoint/tracing.h"

/* In common_flags. */
#define TRACE_FLAG_HARDIRQ 0x08
#define TRACE_FLAG_SOFTIRQ 0x10

/* The offset of a C int, as ids, priorities and CPUs are in every kernel. */
typedef uint32_t int_field;
#define NO_FIELD UINT32_MAX

struct task_fields {
	int_field id, priority;
	const struct trace_field *name;
};

/* Where one event keeps its fields. */
struct sched_format {
	enum sched_event_kind kind;
	struct task_fields task, next;
	int_field running_id, from_cpu, to_cpu;
	const struct trace_field *state, *flags, *runtime;
	bool swap;
	const struct trace_flag *letters;
	size_t letter_count;
};

static const struct {
	const char *name, *task_prefix;
} tracepoints[] = {
	[SCHED_EVENT_SWITCH] = { "sched:sched_switch", "prev_" },
	[SCHED_EVENT_WAKING] = { "sched:sched_waking", "" },
	[SCHED_EVENT_WAKEUP] = { "sched:sched_wakeup", "" },
	[SCHED_EVENT_WAKEUP_NEW] = { "sched:sched_wakeup_new", "" },
	[SCHED_EVENT_MIGRATE] = { "sched:sched_migrate_task", "" },
	[SCHED_EVENT_FORK] = { "sched:sched_process_fork", "child_" },
	[SCHED_EVENT_RUNTIME] = { "sched:sched_stat_runtime", "" },
};

static bool marks_switches(const struct event *event)
{
	if (event->attr.type == PERF_TYPE_SOFTWARE)
		return event->attr.config == PERF_COUNT_SW_CONTEXT_SWITCHES;
	return text_starts_with(event->name, tracepoints[SCHED_EVENT_SWITCH].name);
}

static enum sched_event_kind kind_of(const struct event *event)
{
	if (!event_samples(event, PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU))
		return SCHED_EVENT_OTHER;
	if (!event->tracepoint || !event_samples(event, PERF_SAMPLE_RAW))
		return marks_switches(event) ? SCHED_EVENT_SWITCH_STACK : SCHED_EVENT_OTHER;
	for (size_t kind = SCHED_EVENT_SWITCH; kind < ARRAY_SIZE(tracepoints); kind++) {
		if (text_equal(tracepoint_name(event->tracepoint), tracepoints[kind].name))
			return (enum sched_event_kind)kind;
	}
	return SCHED_EVENT_OTHER;
}

static const struct trace_field *prefixed_field(const struct tracepoint *tracepoint,
						const char *prefix, const char *name)
{
	AUTO_FREE char *whole = xasprintf("%s%s", prefix, name);

	return tracepoint_field(tracepoint, whole);
}

static int_field as_int(const struct trace_field *field)
{
	return field && field->size == sizeof(int32_t) ? field->offset : NO_FIELD;
}

static struct task_fields find_task_fields(const struct tracepoint *tracepoint, const char *prefix)
{
	return (struct task_fields){
		.id = as_int(prefixed_field(tracepoint, prefix, "pid")),
		.name = prefixed_field(tracepoint, prefix, "comm"),
		.priority = as_int(prefixed_field(tracepoint, prefix, "prio")),
	};
}

static struct sched_format find_format(const struct event *event)
{
	const struct tracepoint *tracepoint = event->tracepoint;
	struct sched_format format = { .kind = kind_of(event) };

	if (format.kind == SCHED_EVENT_OTHER || format.kind == SCHED_EVENT_SWITCH_STACK)
		return format;

	size_t count;
	const struct trace_field *fields = tracepoint_fields(tracepoint, &count);

	format.swap = count && fields->swap;
	format.task = find_task_fields(tracepoint, tracepoints[format.kind].task_prefix);
	format.next = find_task_fields(tracepoint, "next_");
	format.state = tracepoint_field(tracepoint, "prev_state");
	format.flags = tracepoint_field(tracepoint, "common_flags");
	format.running_id = as_int(tracepoint_field(tracepoint, "common_pid"));
	format.from_cpu = as_int(tracepoint_field(tracepoint, "orig_cpu"));
	format.to_cpu = as_int(tracepoint_field(
		tracepoint, format.kind == SCHED_EVENT_MIGRATE ? "dest_cpu" : "target_cpu"));
	format.runtime = tracepoint_field(tracepoint, "runtime");
	if (format.state)
		format.letters = tracepoint_flags(tracepoint, "prev_state", &format.letter_count);
	return format;
}

static struct error *no_switches(const struct recording *recording)
{
	const char *lack = "has no scheduler events (sched:sched_switch with its time and CPU)";

	vector_for_each(event, &recording->events.list) {
		if ((*event)->attr.flags & ATTR_CONTEXT_SWITCH)
			return error_new(
				ERR_UNSUPPORTED,
				"%s: its context switches lack their CPU or time; record with --sample-cpu",
				recording->name);
		if ((*event)->attr.type == PERF_TYPE_TRACEPOINT && !(*event)->tracepoint)
			lack = "lacks its tracepoint formats, without which scheduler events cannot be read";
	}
	return error_new(ERR_UNSUPPORTED,
			 "%s %s; record them with 'perfscope sched record -g -- COMMAND'",
			 recording->name, lack);
}

/* Only the recorder's command line says what was watched. */
static bool was_given(const struct recording *recording, const char *letter, const char *name)
{
	vector_for_each(word, &recording->features.command_line.strings) {
		if (text_equal(*word, "--"))
			break;
		if (text_starts_with(*word, letter) || text_starts_with(*word, name))
			return true;
	}
	return false;
}

struct error *sched_events_init(struct sched_events *events, const struct recording *recording)
{
	events->lacks_cpus = was_given(recording, "-C", "--cpu");
	vector_for_each(event, &recording->events.list) {
		const struct sched_format format = find_format(*event);

		vector_push(&events->formats, format);
		events->has[format.kind] = true;
		if (((*event)->attr.flags & ATTR_CONTEXT_SWITCH) &&
		    event_samples(*event, PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU))
			events->has_switch_records = true;
	}
	vector_for_each(format, &events->formats) {
		if ((format->kind == SCHED_EVENT_WAKEUP && events->has[SCHED_EVENT_WAKING]) ||
		    (format->kind == SCHED_EVENT_SWITCH_STACK && events->has[SCHED_EVENT_SWITCH]))
			format->kind = SCHED_EVENT_OTHER;
	}
	events->is_of_all_tasks =
		was_given(recording, "sched", "sched") || was_given(recording, "-a", "--all-cpus");
	if (events->has[SCHED_EVENT_SWITCH] || events->has_switch_records)
		return NULL;
	return no_switches(recording);
}

void sched_events_deinit(struct sched_events *events)
{
	vector_deinit(&events->formats);
}

enum sched_event_kind sched_events_kind(const struct sched_events *events,
					const struct event *event)
{
	return events->formats.items[event->index].kind;
}

static inline int64_t number_or(const struct trace_field *field, const struct sample *sample,
				int64_t otherwise)
{
	int64_t value;

	return field && trace_field_number(field, sample->raw, &value) ? value : otherwise;
}

static inline int32_t int_or(const struct sched_format *format, int_field field,
			     const struct sample *sample, int32_t otherwise)
{
	if (UNLIKELY((uint64_t)field + sizeof(int32_t) > sample->raw.size))
		return otherwise;

	struct cursor raw = cursor_over(sample->raw.bytes + field, sizeof(int32_t), format->swap);

	return cursor_s32(&raw);
}

static inline int32_t read_id(const struct sched_format *format, int_field field,
			      const struct sample *sample)
{
	return int_or(format, field, sample, -1);
}

static inline bool read_task(const struct sched_format *format, const struct task_fields *fields,
			     const struct sample *sample, struct traced_task *task)
{
	task->id = read_id(format, fields->id, sample);
	task->priority = (int16_t)int_or(format, fields->priority, sample, NO_PRIORITY);
	if (!fields->name ||
	    !trace_field_bytes(fields->name, sample->raw, &task->name, &task->name_size))
		task->name = NULL;
	return task->id >= 0;
}

static struct task_state decode_state(const struct sched_format *format, uint64_t bits)
{
	if (bits && !format->letters)
		return (struct task_state){ .letter = '?' };
	for (size_t i = 0; bits && i < format->letter_count; i++) {
		const char letter = format->letters[i].name[0];

		if (bits & format->letters[i].mask)
			return (struct task_state){ .letter = letter > ' ' ? letter : '?' };
	}
	return (struct task_state){ .letter = 'R', .preempted = bits != 0 };
}

static bool read_switch(const struct sched_format *format, const struct sample *sample,
			struct sched_event *event)
{
	int64_t bits;

	if (!format->state || !trace_field_number(format->state, sample->raw, &bits))
		return false;
	event->state = decode_state(format, (uint64_t)bits);
	return read_task(format, &format->task, sample, &event->task) &&
	       read_task(format, &format->next, sample, &event->next);
}

static bool read_runtime(const struct sched_format *format, const struct sample *sample,
			 struct sched_event *event)
{
	const int64_t runtime = number_or(format->runtime, sample, -1);

	event->task = (struct traced_task){ .id = read_id(format, format->task.id, sample) };
	event->runtime = (uint64_t)runtime;
	return event->task.id >= 0 && runtime >= 0;
}

static bool read_migration(const struct sched_format *format, const struct sample *sample,
			   struct sched_event *event)
{
	event->from_cpu = read_id(format, format->from_cpu, sample);
	event->to_cpu = read_id(format, format->to_cpu, sample);
	return read_task(format, &format->task, sample, &event->task) && event->from_cpu >= 0 &&
	       event->from_cpu < LIMIT_CPUS && event->to_cpu >= 0 && event->to_cpu < LIMIT_CPUS;
}

static bool read_wakeup(const struct sched_format *format, const struct sample *sample,
			struct sched_event *event)
{
	const uint64_t flags = (uint64_t)number_or(format->flags, sample, 0);

	event->to_cpu = read_id(format, format->to_cpu, sample);
	event->in_interrupt = flags & TRACE_FLAG_HARDIRQ;
	event->in_softirq = flags & TRACE_FLAG_SOFTIRQ;
	return read_task(format, &format->task, sample, &event->task);
}

__attribute__((flatten)) bool sched_events_read(const struct sched_events *events,
						const struct sample *sample,
						struct sched_event *event)
{
	const struct sched_format *format = &events->formats.items[sample->event->index];

	event->kind = format->kind;
	event->running_id = read_id(format, format->running_id, sample);
	switch (format->kind) {
	case SCHED_EVENT_SWITCH:
		return read_switch(format, sample, event);
	case SCHED_EVENT_RUNTIME:
		return read_runtime(format, sample, event);
	case SCHED_EVENT_MIGRATE:
		return read_migration(format, sample, event);
	case SCHED_EVENT_WAKING:
	case SCHED_EVENT_WAKEUP:
	case SCHED_EVENT_WAKEUP_NEW:
		return read_wakeup(format, sample, event);
	case SCHED_EVENT_FORK:
		return read_task(format, &format->task, sample, &event->task);
	default:
		return true;
	}
}
