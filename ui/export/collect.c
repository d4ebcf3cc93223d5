#include "ui/export/collect.h"

#include "util/sched/offcpu.h"

#define NO_METRIC UINT32_MAX

struct collector {
	struct collection wanted;
	struct session *session;
	VECTOR(uint32_t) metric_of_event;
	uint64_t time_per_sample; /* stands in for the period, if not 0 */
};

static bool ticks_like_a_clock(const struct event *event)
{
	return event->attr.type == PERF_TYPE_HARDWARE &&
	       (uint32_t)event->attr.config == PERF_COUNT_HW_CPU_CYCLES &&
	       (event->attr.flags & ATTR_FREQ) && event->attr.sample_period;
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

	row.metric = index < collector->metric_of_event.count
			     ? collector->metric_of_event.items[index]
			     : NO_METRIC;
	if (row.metric == NO_METRIC || (wanted->weighing == WEIGH_WALL && thread->tid == 0))
		return NULL;
	row.stack = stacks_of_sample(wanted->stacks, sample, thread);
	if (!filter_allows(wanted->filter, sample, thread, row.stack->leaf) ||
	    !has_wanted_name(wanted, row.stack->leaf))
		return NULL;
	return export_samples_add(wanted->samples, &row, sample->at.time,
				  collector->time_per_sample ? collector->time_per_sample
							     : sample->period);
}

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

static struct error *collect_events(struct collector *collector, const struct event *only)
{
	struct export_samples *samples = collector->wanted.samples;

	vector_for_each(slot, &collector->session->recording->events.list) {
		const struct event *event = *slot;
		const bool taken = only ? event == only : !event_is_dummy(event);

		vector_push(&collector->metric_of_event,
			    taken ? (uint32_t)samples->metrics.count : NO_METRIC);
		if (taken)
			vector_push(&samples->metrics,
				    (struct metric){ event->name,
						     event_is_clock(event) || event->is_off_cpu });
	}
	return session_run(collector->session, &(struct tool){ collector, .sample = add_sample });
}

static struct error *choose_clock(struct collector *collector, const struct event *only)
{
	const struct recording *recording = collector->session->recording;
	const struct event *clock = NULL;

	vector_for_each(event, &recording->events.list) {
		const bool fits = event_is_clock(*event) || ticks_like_a_clock(*event);
		const bool taken = fits && !clock && (!only || *event == only);

		vector_push(&collector->metric_of_event, taken ? 0 : NO_METRIC);
		if (taken)
			clock = *event;
	}
	if (!clock)
		return error_new(
			ERR_UNSUPPORTED,
			"%s: --wall needs cpu-clock samples for the time on the CPU; record with 'perfscope record --off-cpu', or use --off-cpu",
			recording->name);
	if (!event_is_clock(clock)) {
		collector->time_per_sample = MAX(NS_PER_S / clock->attr.sample_period, 1);
		notes_add(collector->session->notes, NOTE_WARNING,
			  "time on the CPU is estimated from the frequency at which %s was sampled",
			  clock->name);
	}
	return NULL;
}

static struct error *collect_time(struct collector *collector, const struct event *only)
{
	struct scheduler **scheduler = &collector->wanted.samples->scheduler;
	const bool is_wall = collector->wanted.weighing == WEIGH_WALL;
	const struct offcpu_observer observer = { collector, add_wait, add_sample };

	TRY(offcpu_create_scheduler(collector->session, scheduler));
	if (is_wall)
		TRY(choose_clock(collector, only));
	vector_push(&collector->wanted.samples->metrics,
		    (struct metric){ is_wall ? "wall" : "off-cpu", true });
	return offcpu_run(collector->session, *scheduler, collector->wanted.stacks,
			  collector->wanted.filter, &observer);
}

struct error *export_collect(const struct collection *collection)
{
	struct session *session = collection->samples->reading->session;
	struct collector collector = { *collection, session };
	const struct event *only = NULL;

	if (collection->event) {
		only = events_with_name(&session->recording->events, collection->event);
		if (!only)
			return no_such_event(session->recording, collection->event);
	}

	struct error *error = collection->weighing == WEIGH_EVENTS
				      ? collect_events(&collector, only)
				      : collect_time(&collector, only);

	vector_deinit(&collector.metric_of_event);
	return error;
}
