#include "ui/export/collect.h"

#include "util/data/split-events.h"
#include "util/sched/offcpu.h"

/* What becomes of one event's samples. */
struct event_use {
	bool is_taken;
	uint32_t metric;
	uint64_t time_per_sample; /* stands in for the period, if not 0 */
};

struct collector {
	struct collection wanted;
	struct session *session;
	struct whole_events wholes;
	VECTOR(struct event_use) uses; /* by event index */

	/* What --event names: a whole event, or else one part of one. */
	const struct whole_event *only_whole;
	const struct event *only_part;
};

static const struct whole_event *whole_of(const struct collector *collector,
					  const struct event *event)
{
	return collector->wholes.of_part.items[event->index];
}

static bool is_named(const struct collector *collector, const struct event *event)
{
	return event == collector->only_part || whole_of(collector, event) == collector->only_whole;
}

static bool ticks_like_a_clock(const struct collector *collector, const struct event *event)
{
	return whole_of(collector, event)->counts_cycles && (event->attr.flags & ATTR_FREQ) &&
	       event->attr.sample_period;
}

static bool has_wanted_name(const struct collection *wanted, const struct frame *leaf)
{
	if (!wanted->symbol_filter)
		return true;

	const struct symbol *symbol = frame_symbol(leaf);

	return symbol && strstr(symbol_name(symbol), wanted->symbol_filter);
}

static struct error *add_sample(void *context, const struct sample *sample, struct thread *thread)
{
	const struct collector *collector = context;
	const struct collection *wanted = &collector->wanted;
	const uint32_t index = sample->event->index;
	struct export_row row = { .thread = thread, .comm = thread->comm };

	if (index >= collector->uses.count || !collector->uses.items[index].is_taken ||
	    (wanted->weighing == WEIGH_WALL && thread->tid == 0))
		return NULL;

	const struct event_use *use = &collector->uses.items[index];

	row.metric = use->metric;
	wanted->samples->metrics.items[row.metric].event = sample->event;
	row.stack = stacks_of_sample(wanted->stacks, sample, thread);
	if (!filter_allows(wanted->filter, sample, thread, row.stack->leaf) ||
	    !has_wanted_name(wanted, row.stack->leaf))
		return NULL;
	return export_samples_add(wanted->samples, &row, sample->at.time,
				  use->time_per_sample ? use->time_per_sample : sample->period);
}
DEFINE_EACH_SAMPLE(add_samples, add_sample)

static struct error *add_wait(void *context, const struct offcpu_part *part)
{
	const struct collection *wanted = &((const struct collector *)context)->wanted;
	struct export_row row = { part->thread, part->comm, part->stack };

	if (wanted->weighing == WEIGH_WALL)
		row.activity = part->is_runnable ? ACTIVITY_RUNNABLE : ACTIVITY_BLOCKED;
	else if (part->is_runnable)
		return NULL;
	if (!filter_allows_task(wanted->filter, part->thread, part->comm) ||
	    (filter_tests_code(wanted->filter) &&
	     !filter_allows_frame(wanted->filter, part->stack->leaf)) ||
	    !has_wanted_name(wanted, part->stack->leaf))
		return NULL;
	return export_samples_add(wanted->samples, &row, part->start, part->length);
}

static struct error *no_such_event(const struct recording *recording, const char *name)
{
	AUTO_STRBUF struct strbuf names = { 0 };

	vector_for_each(event, &recording->events.list)
		strbuf_addf(&names, "%s%s", names.length ? ", " : "", (*event)->name);
	return error_new(ERR_USAGE, "%s has no event '%s'; it has %s", recording->name, name,
			 strbuf_text(&names));
}

static struct error *find_named(struct collector *collector, const char *name)
{
	const struct recording *recording = collector->session->recording;

	vector_for_each(whole, &collector->wholes.of_part) {
		if (event_name_matches((*whole)->name, name)) {
			collector->only_whole = *whole;
			return NULL;
		}
	}
	collector->only_part = events_with_name(&recording->events, name);
	return collector->only_part ? NULL : no_such_event(recording, name);
}

static struct error *collect_events(struct collector *collector)
{
	struct export_samples *samples = collector->wanted.samples;
	CLEANUP(table_deinit) struct table first_uses = { 0 }; /* by whole event */

	vector_for_each(slot, &collector->session->recording->events.list) {
		const struct event *event = *slot;
		const struct whole_event *whole = whole_of(collector, event);
		struct event_use *use = &collector->uses.items[event->index];
		const struct event_use *first = table_get(&first_uses, (uintptr_t)whole);

		use->is_taken = collector->wanted.event ? is_named(collector, event)
							: !event_is_dummy(event);
		use->metric = first ? first->metric : (uint32_t)samples->metrics.count;
		if (!use->is_taken || first)
			continue;
		table_add(&first_uses, (uintptr_t)whole, use);
		vector_push(&samples->metrics,
			    (struct metric){ collector->only_part ? event->name : whole->name,
					     event_is_clock(event) || event->is_off_cpu });
	}
	return session_run(collector->session, &(struct tool){ collector, .samples = add_samples });
}

static struct error *choose_clock(struct collector *collector)
{
	const struct recording *recording = collector->session->recording;
	const struct whole_event *clock = NULL;

	vector_for_each(slot, &recording->events.list) {
		const struct event *event = *slot;
		struct event_use *use = &collector->uses.items[event->index];

		use->is_taken = (event_is_clock(event) || ticks_like_a_clock(collector, event)) &&
				(!clock || clock == whole_of(collector, event)) &&
				(!collector->wanted.event || is_named(collector, event));
		if (!use->is_taken)
			continue;
		clock = whole_of(collector, event);
		if (event_is_clock(event))
			continue;
		use->time_per_sample = MAX(NS_PER_S / event->attr.sample_period, 1);
		notes_add(collector->session->notes, NOTE_WARNING,
			  "time on the CPU is estimated from the frequency at which %s was sampled",
			  clock->name);
	}
	if (clock)
		return NULL;
	return error_new(
		ERR_UNSUPPORTED,
		"%s: --wall needs cpu-clock samples for the time on the CPU; record with 'perfscope record --off-cpu', or use --off-cpu",
		recording->name);
}

static struct error *collect_time(struct collector *collector)
{
	struct scheduler **scheduler = &collector->wanted.samples->scheduler;
	const bool is_wall = collector->wanted.weighing == WEIGH_WALL;
	const struct offcpu_observer observer = { collector, add_wait, add_sample };

	TRY(offcpu_create_scheduler(collector->session, scheduler));
	if (is_wall)
		TRY(choose_clock(collector));
	vector_push(&collector->wanted.samples->metrics,
		    (struct metric){ is_wall ? "wall" : "off-cpu", true });
	return offcpu_run(collector->session, *scheduler, collector->wanted.stacks,
			  collector->wanted.filter, &observer);
}

struct error *export_collect(const struct collection *collection)
{
	struct session *session = collection->samples->reading->session;
	struct collector collector = { *collection, session, whole_events_of(session->recording) };
	struct error *error = collection->event ? find_named(&collector, collection->event) : NULL;

	while (collector.uses.count < collector.wholes.of_part.count)
		vector_add(&collector.uses);
	if (!error)
		error = collection->weighing == WEIGH_EVENTS ? collect_events(&collector)
							     : collect_time(&collector);
	vector_deinit(&collector.uses);
	vector_deinit(&collector.wholes.of_part);
	return error;
}
