#include "util/profile/event-metrics.h"

#include "util/data/split-events.h"

static bool weighs_time(const struct event *event)
{
	return event_is_clock(event) || event->is_off_cpu;
}

void profile_count_each_event(struct profile *profile)
{
	vector_for_each(slot, &profile->session->recording->events.list) {
		const struct event *event = *slot;

		profile->uses[event->index].metric = profile_add_metric(
			profile, &(struct metric){ event->name, weighs_time(event), event,
						   event->group_size, event->group_name });
	}
}

static bool has_groups(const struct profile *profile)
{
	vector_for_each(metric, &profile->metrics) {
		if ((*metric)->group_size > 1)
			return true;
	}
	return false;
}

uint32_t profile_group_size(const struct profile *profile, const struct metric *metric,
			    enum toggle group)
{
	const uint32_t left = (uint32_t)profile->metrics.count - metric->index;

	if (group == TOGGLE_ON && !metric->index && !has_groups(profile))
		return left;
	return group == TOGGLE_OFF ? 1 : MIN(MAX(metric->group_size, 1), left);
}

/* What a name stands for: a whole event, or else one part of one. Without a name, all events. */
struct event_choice {
	struct whole_events wholes;
	const struct whole_event *whole;
	const struct event *part;
};

static void event_choice_deinit(struct event_choice *choice)
{
	vector_deinit(&choice->wholes.of_part);
}

static struct error *choose(struct event_choice *choice, struct recording *recording,
			    const char *name)
{
	AUTO_STRBUF struct strbuf names = { 0 };

	choice->wholes = whole_events_of(recording);
	vector_for_each(whole, &choice->wholes.of_part) {
		if (name && !choice->whole && event_name_matches((*whole)->name, name))
			choice->whole = *whole;
	}
	if (!name || choice->whole || (choice->part = events_with_name(&recording->events, name)))
		return NULL;
	vector_for_each(event, &recording->events.list)
		strbuf_addf(&names, "%s%s", names.length ? ", " : "", (*event)->name);
	return error_new(ERR_USAGE, "%s has no event '%s'; it has %s", recording->name, name,
			 strbuf_text(&names));
}

/* NULL if the event is not chosen. */
static const struct whole_event *chosen_whole(const struct event_choice *choice,
					      const struct event *event)
{
	const struct whole_event *whole = choice->wholes.of_part.items[event->index];

	if (!choice->whole && !choice->part)
		return event_is_dummy(event) ? NULL : whole;
	return event == choice->part || whole == choice->whole ? whole : NULL;
}

struct error *profile_count_whole_events(struct profile *profile, const char *only)
{
	CLEANUP(event_choice_deinit) struct event_choice choice = { 0 };
	CLEANUP(table_deinit) struct table metric_of_whole = { 0 };

	TRY(choose(&choice, profile->session->recording, only));
	vector_for_each(slot, &profile->session->recording->events.list) {
		const struct event *event = *slot;
		const struct whole_event *whole = chosen_whole(&choice, event);
		struct metric *metric = table_get(&metric_of_whole, (uintptr_t)whole);

		if (whole && !metric) {
			metric = profile_add_metric(
				profile, &(struct metric){ choice.part ? event->name : whole->name,
							   weighs_time(event), event });
			table_add(&metric_of_whole, (uintptr_t)whole, metric);
		}
		profile->uses[event->index].metric = metric;
	}
	return NULL;
}

struct error *profile_count_cpu_time(struct profile *profile, struct metric *metric,
				     const char *only)
{
	struct recording *recording = profile->session->recording;
	CLEANUP(event_choice_deinit) struct event_choice choice = { 0 };
	const struct whole_event *clock = NULL;

	TRY(choose(&choice, recording, only));
	vector_for_each(slot, &recording->events.list) {
		const struct event *event = *slot;
		const struct whole_event *whole = chosen_whole(&choice, event);
		const uint64_t frequency =
			event->attr.flags & ATTR_FREQ ? event->attr.sample_period : 0;

		if (!whole || (clock && clock != whole) ||
		    !(event_is_clock(event) || (whole->counts_cycles && frequency)))
			continue;
		clock = whole;
		metric->event = metric->event ?: event;
		profile->uses[event->index].metric = metric;
		if (event_is_clock(event))
			continue;
		profile->uses[event->index].sample_weight = MAX(NS_PER_S / frequency, 1);
		notes_add(recording->notes, NOTE_WARNING,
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
