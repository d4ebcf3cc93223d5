#include "util/stat/sheet.h"

/* One entry in one run. */
struct entry_sum {
	long double count;
	double time;
	double covered, enabled;
	double missed; /* the enabled time of the counters that never ran */
	uint32_t counters;
	bool is_counted;
};

/* A thread's time under a family of events, which it spends on one kind of core after another. */
struct family_time {
	uint64_t enabled, running;
};

static size_t entry_count(const struct count_sheet *sheet)
{
	return sheet->places->labels.count * sheet->counts->events.count;
}

static bool follows_tasks_over_cores(const struct counts *counts)
{
	return counts->kinds_of_core && !counts_are_of_cpus(counts);
}

struct error *count_sheet_init(struct count_sheet *sheet, const struct counts *counts,
			       const struct count_places *places,
			       const struct sheet_options *options)
{
	*sheet = (struct count_sheet){ counts, places, *options };
	TRY(counts_check_size(counts, entry_count(sheet)));
	if (follows_tasks_over_cores(counts))
		TRY(counts_check_size(counts, counts->events.count * counts->threads.count));
	sheet->entries = xcalloc(entry_count(sheet) + 1, sizeof(*sheet->entries));
	sheet->earlier = xcalloc(counts->counters.count + 1, sizeof(*sheet->earlier));
	return NULL;
}

void count_sheet_deinit(struct count_sheet *sheet)
{
	free(TAKE(sheet->entries));
	free(TAKE(sheet->earlier));
}

static void clear(struct count_sheet *sheet)
{
	memset(sheet->entries, 0, entry_count(sheet) * sizeof(*sheet->entries));
	sheet->elapsed = sheet->user = sheet->system = (struct running_mean){ 0 };
}

void count_sheet_reset(struct count_sheet *sheet)
{
	clear(sheet);
	memset(sheet->earlier, 0, sheet->counts->counters.count * sizeof(*sheet->earlier));
	sheet->earlier_elapsed = 0;
}

bool count_sheet_merges(const struct count_sheet *sheet, uint32_t event)
{
	const struct counted_event *events = sheet->counts->events.items;

	if (events[event].family_size < 2)
		return false;
	if (!events[event].core)
		return sheet->options.aggregation.mode != PER_CPU;
	/* A sum that lacks one kind of core would pass for the whole. */
	for (size_t i = events[event].family, seen = 0;
	     sheet->options.merge_cores && seen < events[event].family_size; i++) {
		if (events[i].family == events[event].family && events[i].is_unsupported)
			return false;
		seen += events[i].family == events[event].family;
	}
	return sheet->options.merge_cores;
}

uint32_t count_sheet_holder(const struct count_sheet *sheet, uint32_t event)
{
	return count_sheet_merges(sheet, event) ? sheet->counts->events.items[event].family : event;
}

static uint64_t growth(uint64_t before, uint64_t now)
{
	return now - MIN(before, now);
}

static struct counter_state value_of(const struct count_sheet *sheet, size_t counter)
{
	const struct counter_state *now = &sheet->counts->counters.items[counter].value,
				   *before = &sheet->earlier[counter];

	return (struct counter_state){ growth(before->count, now->count),
				       growth(before->enabled, now->enabled),
				       growth(before->running, now->running) };
}

static size_t family_time_place(const struct counts *counts, const struct counter *counter)
{
	return counts->events.items[counter->event].family * counts->threads.count +
	       counter->thread;
}

static struct family_time *find_family_times(const struct count_sheet *sheet)
{
	const struct counts *counts = sheet->counts;
	struct family_time *times =
		xcalloc(counts->events.count * counts->threads.count + 1, sizeof(*times));

	for (size_t i = 0; i < counts->counters.count; i++) {
		const struct counter_state value = value_of(sheet, i);
		struct family_time *time =
			&times[family_time_place(counts, &counts->counters.items[i])];

		time->enabled = MAX(time->enabled, value.enabled);
		time->running += value.running;
	}
	return times;
}

/* For each family: whether it counts on every kind of core. */
static bool *find_whole_families(const struct counts *counts)
{
	bool *is_whole = xcalloc(counts->events.count + 1, sizeof(bool));

	vector_for_each(event, &counts->events)
		is_whole[event->family] = event->family_size == counts->kinds_of_core;
	vector_for_each(event, &counts->events)
		is_whole[event->family] &= !event->is_unsupported;
	return is_whole;
}

static void add_value(struct entry_sum *sum, struct counter_state value, struct family_time time,
		      bool scale)
{
	const long double factor = scale && time.running && time.running < time.enabled
					   ? (long double)time.enabled / time.running
					   : 1;

	sum->count += value.count * factor;
	sum->time += (double)(value.running * factor);
	sum->covered += (double)MIN(time.running, time.enabled);
	sum->enabled += (double)time.enabled;
	sum->missed += scale && !time.running ? (double)time.enabled : 0;
	sum->is_counted |= time.running > 0;
	sum->counters++;
}

/*
 * A task's counter for one kind of core also stands still while the task is on another. That is no
 * multiplexing, and only the whole family can tell the two apart.
 */
static void add_counters(struct count_sheet *sheet, struct entry_sum *sums)
{
	const struct counts *counts = sheet->counts;
	AUTO_FREE struct family_time *times =
		follows_tasks_over_cores(counts) ? find_family_times(sheet) : NULL;
	AUTO_FREE bool *is_whole = find_whole_families(counts);
	AUTO_FREE uint32_t *holders = xcalloc(counts->events.count + 1, sizeof(*holders));

	for (uint32_t event = 0; event < counts->events.count; event++)
		holders[event] = count_sheet_holder(sheet, event);
	for (size_t i = 0; i < counts->counters.count; i++) {
		const struct counter *counter = &counts->counters.items[i];
		const struct counted_event *event = &counts->events.items[counter->event];
		const struct counter_state value = value_of(sheet, i);
		const size_t entry = sheet->places->of_counter.items[i] * counts->events.count +
				     holders[counter->event];

		if (times && event->core)
			add_value(&sums[entry], value, times[family_time_place(counts, counter)],
				  sheet->options.scale && is_whole[event->family]);
		else
			add_value(&sums[entry], value,
				  (struct family_time){ value.enabled, value.running },
				  sheet->options.scale);
		sheet->entries[entry].running += (double)value.running;
	}
}

void count_sheet_add_run(struct count_sheet *sheet, const struct count_round *round)
{
	AUTO_FREE struct entry_sum *sums = xcalloc(entry_count(sheet) + 1, sizeof(*sums));

	add_counters(sheet, sums);
	for (size_t i = 0; i < entry_count(sheet); i++) {
		const struct entry_sum *sum = &sums[i];
		struct count_entry *entry = &sheet->entries[i];
		/* Counters that never got a turn are taken to be like the others. */
		const double factor = sum->missed < sum->enabled
					      ? sum->enabled / (sum->enabled - sum->missed)
					      : 1;

		entry->counters = sum->counters;
		entry->covered += sum->covered;
		entry->enabled += sum->enabled;
		if (sum->is_counted) {
			running_mean_add(&entry->count, sum->count * factor);
			entry->time += sum->time * factor;
		}
	}
	running_mean_add(&sheet->elapsed, growth(sheet->earlier_elapsed, round->elapsed));
	if (round->has_usage) {
		running_mean_add(&sheet->user, round->user);
		running_mean_add(&sheet->system, round->system);
	}
}

void count_sheet_set_interval(struct count_sheet *sheet, const struct count_round *round)
{
	clear(sheet);
	count_sheet_add_run(sheet, round);
	for (size_t i = 0; i < sheet->counts->counters.count; i++)
		sheet->earlier[i] = sheet->counts->counters.items[i].value;
	sheet->earlier_elapsed = round->elapsed;
}
