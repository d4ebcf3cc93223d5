#include "util/lock/events.h"

#include "util/base/text.h"

static const struct {
	const char *name, *address, *flags, *value;
} tracepoints[] = {
	[LOCK_EVENT_BEGIN] = { "lock:contention_begin", "lock_addr", "flags" },
	[LOCK_EVENT_END] = { "lock:contention_end", "lock_addr" },
	[LOCK_EVENT_RELEASE] = { "lock:contended_release", "lock_addr" },
	[LOCK_EVENT_FUTEX] = { "syscalls:sys_enter_futex", "uaddr", "op", "val" },
	[LOCK_EVENT_FUTEX_RETURN] = { "syscalls:sys_exit_futex", .value = "ret" },
	[LOCK_EVENT_SWITCH] = { "sched:sched_switch" },
};

static bool find_field(const struct tracepoint *tracepoint, const char *name,
		       const struct trace_field **field)
{
	*field = name ? tracepoint_field(tracepoint, name) : NULL;
	return !name || (*field && trace_field_is_number(*field));
}

static struct lock_format find_format(const struct event *event)
{
	const struct tracepoint *tracepoint = event->tracepoint;

	if (!event_samples(event, PERF_SAMPLE_TID | PERF_SAMPLE_TIME))
		return (struct lock_format){ LOCK_EVENT_OTHER };
	if (event_is_clock(event))
		return (struct lock_format){ LOCK_EVENT_TIMER };
	if (event->attr.type == PERF_TYPE_SOFTWARE &&
	    event->attr.config == PERF_COUNT_SW_CONTEXT_SWITCHES)
		return (struct lock_format){ LOCK_EVENT_SWITCH };
	if (!tracepoint || !event_samples(event, PERF_SAMPLE_RAW))
		return (struct lock_format){ LOCK_EVENT_OTHER };
	for (enum lock_event_kind kind = LOCK_EVENT_BEGIN; kind < ARRAY_SIZE(tracepoints); kind++) {
		struct lock_format format = { kind };

		if (text_equal(tracepoint_name(tracepoint), tracepoints[kind].name) &&
		    find_field(tracepoint, tracepoints[kind].address, &format.address) &&
		    find_field(tracepoint, tracepoints[kind].flags, &format.flags) &&
		    find_field(tracepoint, tracepoints[kind].value, &format.value))
			return format;
	}
	return (struct lock_format){ LOCK_EVENT_OTHER };
}

void lock_events_init(struct lock_events *events, const struct recording *recording)
{
	*events = (struct lock_events){ 0 };
	vector_for_each(event, &recording->events.list) {
		struct lock_format format = find_format(*event);

		/* An event that was given twice would tell everything twice. */
		if (events->has[format.kind])
			format.kind = LOCK_EVENT_OTHER;
		vector_push(&events->formats, format);
		events->has[format.kind] = true;
		events->has_switch_records |= ((*event)->attr.flags & ATTR_CONTEXT_SWITCH) != 0;
	}
	events->has_kernel_waits = events->has[LOCK_EVENT_BEGIN] && events->has[LOCK_EVENT_END];
	events->has_futex_waits =
		events->has[LOCK_EVENT_FUTEX] && events->has[LOCK_EVENT_FUTEX_RETURN];
}

void lock_events_deinit(struct lock_events *events)
{
	vector_deinit(&events->formats);
}

static bool read_number(const struct trace_field *field, const struct sample *sample,
			int64_t *value)
{
	*value = 0;
	return !field || trace_field_number(field, sample->raw, value);
}

struct lock_event lock_events_read(struct lock_events *events, const struct sample *sample)
{
	const struct lock_format *format = &events->formats.items[sample->event->index];
	int64_t address, flags, value;

	if (read_number(format->address, sample, &address) &&
	    read_number(format->flags, sample, &flags) &&
	    read_number(format->value, sample, &value))
		return (struct lock_event){ format->kind, (uint64_t)address, (uint32_t)flags,
					    value };
	events->malformed++;
	return (struct lock_event){ LOCK_EVENT_OTHER };
}

void lock_events_note_malformed(const struct lock_events *events, const struct recording *recording)
{
	if (events->malformed)
		notes_add(recording->notes, NOTE_INCOMPLETE,
			  "%s: %" PRIu64
			  " lock events are too short for their fields, and are left out",
			  recording->name, events->malformed);
}

struct error *lock_events_missing(const struct recording *recording, const char *what)
{
	return error_new(ERR_UNSUPPORTED,
			 "%s has no %s; record them with 'perfscope lock record -- COMMAND'",
			 recording->name, what);
}

static const struct {
	uint32_t flags;
	struct kernel_lock_type type;
	const char *other_name;
} types[] = {
	{ 0, { "semaphore", "semaphore" } },
	{ KERNEL_LOCK_SPIN, { "spinlock", "spinlock" } },
	{ KERNEL_LOCK_SPIN | KERNEL_LOCK_READ, { "rwlock:R", "rwlock" } },
	{ KERNEL_LOCK_SPIN | KERNEL_LOCK_WRITE, { "rwlock:W", "rwlock" } },
	{ KERNEL_LOCK_READ, { "rwsem:R", "rwsem" } },
	{ KERNEL_LOCK_WRITE, { "rwsem:W", "rwsem" } },
	{ KERNEL_LOCK_RT, { "rt-mutex", "rt-mutex" }, "rtmutex" },
	{ KERNEL_LOCK_RT | KERNEL_LOCK_READ, { "rwlock-rt:R", "rwlock-rt" } },
	{ KERNEL_LOCK_RT | KERNEL_LOCK_WRITE, { "rwlock-rt:W", "rwlock-rt" } },
	{ KERNEL_LOCK_PER_CPU | KERNEL_LOCK_READ, { "pcpu-sem:R", "percpu-rwsem" }, "pcpu-sem" },
	{ KERNEL_LOCK_PER_CPU | KERNEL_LOCK_WRITE, { "pcpu-sem:W", "percpu-rwsem" }, "pcpu-sem" },
	{ KERNEL_LOCK_MUTEX, { "mutex", "mutex" } },
	{ UINT32_MAX, { "unknown", "unknown" } },
};

const struct kernel_lock_type *kernel_lock_type(uint32_t flags)
{
	size_t i = 0;

	/* A mutex's waiter spins before it sleeps. */
	if (flags == (KERNEL_LOCK_MUTEX | KERNEL_LOCK_SPIN))
		flags = KERNEL_LOCK_MUTEX;
	while (i + 1 < ARRAY_SIZE(types) && types[i].flags != flags)
		i++;
	return &types[i].type;
}

bool kernel_lock_type_is_named(const struct kernel_lock_type *type, const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(types); i++) {
		if ((!type || type == &types[i].type) &&
		    (text_equal(name, types[i].type.wait) || text_equal(name, types[i].type.lock) ||
		     (types[i].other_name && text_equal(name, types[i].other_name))))
			return true;
	}
	return false;
}
