#include "util/sched/latency.h"

#include "util/base/text.h"
#include "util/sched/selection.h"

#define LINEAR_BUCKET_US 100

static const char *const key_names[LATENCY_KEYS] = {
	[LATENCY_BY_AVERAGE] = "avg",	  [LATENCY_BY_MAXIMUM] = "max",
	[LATENCY_BY_SWITCHES] = "switch", [LATENCY_BY_RUNTIME] = "runtime",
	[LATENCY_BY_PID] = "pid",	  [LATENCY_BY_P50] = "p50",
	[LATENCY_BY_P99] = "p99",
};

struct error *latency_order_parse(void *order, const char *text)
{
	struct latency_order *parsed = order;
	AUTO_STRBUF struct strbuf item = { 0 };
	uint64_t seen = 0;

	for (parsed->count = 0; text_next_item(&text, ',', &item);) {
		const char *name = strbuf_text(&item) + strspn(strbuf_text(&item), " ");
		enum latency_key key = 0;

		while (key < LATENCY_KEYS && !text_equal(name, key_names[key]))
			key++;
		if (key == LATENCY_KEYS)
			return error_new(
				ERR_USAGE,
				"unknown sort key '%s'; use runtime, switch, avg, max, p50, p99 or pid",
				name);
		if (!(seen & BIT(key)))
			parsed->keys[parsed->count++] = key;
		seen |= BIT(key);
	}
	return NULL;
}

struct delay_collector {
	struct latency *latency; /* its rows are by task index until the end */
	const struct filter *filter;
};

static struct latency_row *row_of(struct delay_collector *collector, const struct sched_task *task)
{
	struct latency_row *row = vector_at(&collector->latency->rows, task->index);

	row->task = task;
	row->task_count = 1;
	return row;
}

static struct error *add_wait(void *context, const struct sched_wait *wait)
{
	struct delay_collector *collector = context;
	const uint64_t delay = wait_runnable(wait);

	if (wait->delay != TIME_KNOWN || wait->is_unfinished ||
	    !selects_task(collector->filter, wait->task, wait->comm) ||
	    !filter_allows_moment(collector->filter,
				  &(struct sample_id){ .cpu = wait->cpu, .time = wait->end }))
		return NULL;

	struct latency_row *row = row_of(collector, wait->task);

	if (!row->delays.count || delay > row->most) {
		row->most = delay;
		row->most_start = wait->ready;
	}
	row->total += delay;
	vector_push(&row->delays, delay);
	return NULL;
}

/* The kernel's own figure, where the recording has it, leaves out time that was stolen. */
static struct error *add_slice(void *context, const struct slice *slice)
{
	struct delay_collector *collector = context;

	if (task_is_idle(slice->task) || !selects_slice(collector->filter, slice))
		return NULL;

	const uint64_t selected = selected_time(collector->filter, slice->start, slice->end);
	const bool use_charge = slice->charged && selected == slice_length(slice);

	row_of(collector, slice->task)->runtime += use_charge ? slice->charged : selected;
	return NULL;
}

static struct error *add_switch(void *context, const struct context_switch *change)
{
	return add_slice(context, change->slice);
}

static void merge_row(struct latency_row *into, struct latency_row *from)
{
	if (from->delays.count && (!into->delays.count || from->most > into->most)) {
		into->most = from->most;
		into->most_start = from->most_start;
	}
	into->task_count++;
	into->runtime += from->runtime;
	into->total += from->total;
	vector_for_each(delay, &from->delays)
		vector_push(&into->delays, *delay);
	vector_deinit(&from->delays);
}

/* Drops the places of tasks that have no row. */
static void gather_rows(struct latency *latency, bool merge_names)
{
	struct table by_name = { 0 };
	size_t kept = 0;

	vector_for_each(row, &latency->rows) {
		if (!row->task)
			continue;

		const uint64_t name = (uintptr_t)row->task->comm->text;
		struct latency_row *namesake = table_get(&by_name, name);

		latency->runtime += row->runtime;
		latency->switches += row->delays.count;
		if (namesake) {
			merge_row(namesake, row);
			continue;
		}
		latency->rows.items[kept++] = *row;
		if (merge_names)
			table_add(&by_name, name, &latency->rows.items[kept - 1]);
	}
	latency->rows.count = kept;
	table_deinit(&by_name);
}

uint64_t latency_average(const struct latency_row *row)
{
	return row->delays.count ? row->total / row->delays.count : 0;
}

uint64_t latency_percentile(const struct latency_row *row, unsigned percent)
{
	return percentile_of(row->delays.items, row->delays.count, percent);
}

static uint64_t key_value(const struct latency_row *row, enum latency_key key)
{
	switch (key) {
	case LATENCY_BY_AVERAGE:
		return latency_average(row);
	case LATENCY_BY_MAXIMUM:
		return row->most;
	case LATENCY_BY_SWITCHES:
		return row->delays.count;
	case LATENCY_BY_RUNTIME:
		return row->runtime;
	case LATENCY_BY_P50:
		return latency_percentile(row, 50);
	case LATENCY_BY_P99:
		return latency_percentile(row, 99);
	default:
		return (uint64_t)row->task->tid;
	}
}

static int compare_rows(const void *left, const void *right, void *context)
{
	const struct latency_row *a = left, *b = right;
	const struct latency_order *order = context;

	for (size_t i = 0; i < order->count; i++) {
		const uint64_t first = key_value(a, order->keys[i]);
		const uint64_t second = key_value(b, order->keys[i]);

		if (first != second)
			return COMPARE(second, first);
	}
	return task_compare(a->task, b->task);
}

struct error *latency_read(struct latency *latency, struct session *session,
			   const struct filter *filter, bool merge_names,
			   const struct latency_order *order)
{
	struct delay_collector collector = { .latency = latency, .filter = filter };
	const struct sched_observer observer = {
		.context = &collector,
		.switch_out = add_switch,
		.wait = add_wait,
		.last_slice = add_slice,
		.filter = filter,
	};
	struct latency_order sorting = *order;

	*latency = (struct latency){ 0 };
	TRY(scheduler_create(session, &latency->scheduler));
	TRY(scheduler_run(latency->scheduler, &observer));
	gather_rows(latency, merge_names);
	if (!latency->rows.count)
		selection_note_emptiness(filter, NULL, latency->scheduler);
	vector_for_each(row, &latency->rows)
		vector_sort(&row->delays, compare_u64);
	if (latency->rows.count)
		qsort_r(latency->rows.items, latency->rows.count, sizeof(struct latency_row),
			compare_rows, &sorting);
	return NULL;
}

void latency_deinit(struct latency *latency)
{
	vector_for_each(row, &latency->rows)
		vector_deinit(&row->delays);
	vector_deinit(&latency->rows);
	scheduler_destroy_cleanup(&latency->scheduler);
}

uint64_t latency_bucket_start_us(enum latency_scale scale, size_t bucket)
{
	if (scale == LATENCY_SCALE_LINEAR)
		return bucket * LINEAR_BUCKET_US;
	return bucket ? BIT(bucket - 1) : 0;
}

void latency_add_to_buckets(const struct latency_row *row, enum latency_scale scale,
			    uint64_t buckets[LATENCY_BUCKETS])
{
	vector_for_each(delay, &row->delays) {
		const uint64_t microseconds = *delay / NS_PER_US;

		if (scale == LATENCY_SCALE_LINEAR)
			buckets[MIN(microseconds / LINEAR_BUCKET_US, LAST_LINEAR_BUCKET)]++;
		else
			buckets[microseconds ? 64 - __builtin_clzll(microseconds) : 0]++;
	}
}
