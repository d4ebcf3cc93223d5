#include "ui/export/samples.h"

void export_samples_deinit(struct export_samples *samples)
{
	vector_for_each(track, &samples->tracks)
		vector_deinit(&track->moments);
	vector_deinit(&samples->tracks);
	vector_deinit(&samples->metrics);
	vector_deinit(&samples->rows);
	table_deinit(&samples->by_identity);
	arena_deinit(&samples->arena);
	scheduler_destroy_cleanup(&samples->scheduler);
}

static bool is_same_row(const void *item, const void *wanted)
{
	return memcmp(item, wanted, offsetof(struct export_row, index)) == 0;
}

static struct export_row *row_for(struct export_samples *samples, const struct export_row *identity)
{
	const uint64_t hash = hash_bytes(identity, offsetof(struct export_row, index));
	struct export_row *row = table_find(&samples->by_identity, hash, is_same_row, identity);

	if (!row) {
		row = arena_copy(&samples->arena, identity, sizeof(*row));
		row->index = (uint32_t)samples->rows.count;
		table_add(&samples->by_identity, hash, row);
		vector_push(&samples->rows, row);
	}
	return row;
}

struct error *export_samples_add(struct export_samples *samples, const struct export_row *identity,
				 uint64_t time, uint64_t weight)
{
	struct metric *metric = &samples->metrics.items[identity->metric];

	if (weight > INT64_MAX - metric->weight)
		return error_new(ERR_UNSUPPORTED, "%s: the weights of %s add up to more than 2^63",
				 samples->reading->recording->name, metric->name);
	/* perf's totals of short sleeps have no time, and go at the end without moving it. */
	if (time >= FIRST_MADE_UP_TIME) {
		time = samples->last_time;
	} else {
		samples->first_time = samples->rows.count ? MIN(samples->first_time, time) : time;
		samples->last_time =
			MAX(samples->last_time, time + (samples->are_durations ? weight : 0));
	}

	struct export_row *row = row_for(samples, identity);

	row->samples++;
	row->weight += weight;
	metric->samples++;
	metric->weight += weight;
	if (samples->keeps_moments) {
		struct export_track *track = vector_at(&samples->tracks, row->thread->index);

		vector_push(&track->moments,
			    (struct export_moment){ time, samples->by_count ? 1 : weight, row });
	}
	return NULL;
}

static int compare_moments(const void *left, const void *right)
{
	const struct export_moment *a = left, *b = right;

	return a->time != b->time ? COMPARE(a->time, b->time)
				  : COMPARE(a->row->index, b->row->index);
}

static void finish_track(struct export_track *track, uint32_t metric)
{
	size_t kept = 0;

	vector_for_each(moment, &track->moments) {
		if (moment->row->metric == metric)
			track->moments.items[kept++] = *moment;
	}
	track->moments.count = kept;
	vector_sort(&track->moments, compare_moments);
}

void export_samples_finish(struct export_samples *samples)
{
	if (!samples->metrics.count)
		vector_add(&samples->metrics)->name = "none";
	for (uint32_t i = (uint32_t)samples->metrics.count; i--;) {
		if (samples->metrics.items[i].samples)
			samples->chosen = i;
	}
	vector_for_each(track, &samples->tracks)
		finish_track(track, samples->chosen);
}

struct metric export_metric(const struct export_samples *samples)
{
	const struct metric metric = samples->metrics.items[samples->chosen];

	if (samples->by_count)
		return (struct metric){ "samples", false, metric.samples, metric.samples };
	return metric;
}

uint64_t export_row_weight(const struct export_samples *samples, const struct export_row *row)
{
	if (row->metric != samples->chosen)
		return 0;
	return samples->by_count ? row->samples : row->weight;
}

const char *export_row_activity(const struct export_row *row)
{
	static const char *const labels[] = { NULL, "[blocked]", "[runnable]" };

	return labels[row->activity];
}

void export_row_path(const struct export_samples *samples, const struct export_row *row,
		     bool from_comm, struct functions *functions, struct function_path *path)
{
	function_path_fill(path, functions, from_comm ? row->comm->text : NULL, row->stack,
			   samples->inlines, export_row_activity(row));
}

uint64_t export_start_date(const struct export_samples *samples)
{
	const struct features *features = &samples->reading->recording->features;

	if (!features->clock.wall_time || !samples->first_time)
		return 0;
	return features->clock.wall_time + samples->first_time - features->clock.clock_time;
}
