#include "ui/sched/latency.h"

#include "ui/sched/json.h"
#include "ui/text/units.h"
#include "util/base/text.h"

#define NAME_WIDTH 22
#define BAR_WIDTH 50

static void add_rule(struct strbuf *out, int width)
{
	strbuf_add_char(out, ' ');
	strbuf_repeat(out, '-', width);
	strbuf_add_char(out, '\n');
}

static double milliseconds(uint64_t ns)
{
	return (double)ns / (double)NS_PER_MS;
}

static void add_name(struct strbuf *out, const struct latency_row *row)
{
	const char *name = row->task->comm->text;
	AUTO_FREE char *label = row->task_count > 1
					? xasprintf("%s:(%zu) ", name, row->task_count)
					: xasprintf("%s:%" PRId32 " ", name, row->task->tid);

	strbuf_addf(out, "  %s", label);
	strbuf_repeat(out, ' ', NAME_WIDTH - text_width(label));
}

static void add_row(struct strbuf *out, const struct latency_row *row)
{
	add_name(out, row);
	strbuf_addf(out, "|%11.3f ms |%9zu | avg:%8.3f ms | max:%8.3f ms | max start: ",
		    milliseconds(row->runtime), row->delays.count,
		    milliseconds(latency_average(row)), milliseconds(row->most));
	add_seconds(out, row->most_start, 6, 12);
	strbuf_add_text(out, " s | max end: ");
	add_seconds(out, row->most_start + row->most, 6, 12);
	strbuf_addf(out, " s | p50:%8.3f ms | p99:%8.3f ms\n",
		    milliseconds(latency_percentile(row, 50)),
		    milliseconds(latency_percentile(row, 99)));
}

void latency_show_table(struct output *output, const struct latency *latency)
{
	static const char headings[] =
		"  Task                  |   Runtime ms  | Switches | Avg delay ms    | Max delay ms    "
		"| Max delay start           | Max delay end           | p50 delay ms    | p99 delay ms    |";
	struct strbuf *out = &output->text;

	strbuf_add_char(out, '\n');
	add_rule(out, sizeof(headings) - 2);
	strbuf_addf(out, "%s\n", headings);
	add_rule(out, sizeof(headings) - 2);
	vector_for_each(row, &latency->rows) {
		add_row(out, row);
		output_drain(output);
	}
	add_rule(out, 113);
	strbuf_addf(out, "  TOTAL:                |%11.3f ms |%9" PRIu64 " |\n",
		    milliseconds(latency->runtime), latency->switches);
	add_rule(out, 51);
	strbuf_add_char(out, '\n');
}

/* The buckets from the first that is in use to the last. */
struct histogram {
	uint64_t buckets[LATENCY_BUCKETS];
	size_t first, end;
	uint64_t tallest;
};

static struct histogram histogram_of(const struct latency_row *rows, size_t count,
				     enum latency_scale scale)
{
	struct histogram histogram = { 0 };

	for (size_t i = 0; i < count; i++)
		latency_add_to_buckets(&rows[i], scale, histogram.buckets);
	for (size_t bucket = 0; bucket < LATENCY_BUCKETS; bucket++) {
		if (!histogram.buckets[bucket])
			continue;
		if (!histogram.end)
			histogram.first = bucket;
		histogram.end = bucket + 1;
		histogram.tallest = MAX(histogram.tallest, histogram.buckets[bucket]);
	}
	return histogram;
}

void latency_show_histogram(struct output *output, const struct latency *latency,
			    enum latency_scale scale)
{
	const struct histogram histogram =
		histogram_of(latency->rows.items, latency->rows.count, scale);
	struct strbuf *out = &output->text;

	strbuf_addf(out, "  %21s | %8s | %6s | Distribution\n", "Delay us", "Waits", "Share");
	add_rule(out, 45 + BAR_WIDTH);
	for (size_t bucket = histogram.first; bucket < histogram.end; bucket++) {
		const uint64_t count = histogram.buckets[bucket];

		strbuf_addf(out, "  %9" PRIu64 " - ", latency_bucket_start_us(scale, bucket));
		if (scale == LATENCY_SCALE_LINEAR && bucket == LAST_LINEAR_BUCKET)
			strbuf_addf(out, "%9s", "inf");
		else
			strbuf_add_unsigned(out, latency_bucket_start_us(scale, bucket + 1), 9);
		strbuf_addf(out, " | %8" PRIu64 " | %5.1f%% |%s", count,
			    percent_of(count, latency->switches), count ? " " : "");
		/* Rounded up: the rare long wait is the one that matters. */
		strbuf_repeat(out, '#',
			      (ptrdiff_t)((count * BAR_WIDTH + histogram.tallest - 1) /
					  histogram.tallest));
		strbuf_add_char(out, '\n');
	}
	strbuf_add_char(out, '\n');
}

static struct json_object *json_histogram(const struct latency_row *rows, size_t count,
					  enum latency_scale scale)
{
	const struct histogram histogram = histogram_of(rows, count, scale);
	struct json_object *buckets = json_new_array();

	for (size_t i = histogram.first; i < histogram.end; i++) {
		struct json_object *bucket = json_new_object();

		json_set(bucket, "from_ns",
			 json_unsigned(latency_bucket_start_us(scale, i) * NS_PER_US));
		json_set(bucket, "count", json_unsigned(histogram.buckets[i]));
		json_push(buckets, bucket);
	}
	return buckets;
}

static struct json_object *json_row(const struct latency_row *row, enum latency_scale scale)
{
	struct json_object *task = json_task(row->task);

	if (row->task_count > 1) {
		json_set(task, "tid", NULL);
		json_set(task, "pid", NULL);
	}
	json_set(task, "tasks", json_unsigned(row->task_count));
	json_set(task, "runtime_ns", json_unsigned(row->runtime));
	json_set(task, "switches", json_unsigned(row->delays.count));
	json_set(task, "total_delay_ns", json_unsigned(row->total));
	json_set(task, "avg_delay_ns", json_unsigned(latency_average(row)));
	json_set(task, "max_delay_ns", json_unsigned(row->most));
	json_set(task, "max_start_ns", json_unsigned(row->most_start));
	json_set(task, "max_end_ns", json_unsigned(row->most_start + row->most));
	json_set(task, "p50_ns", json_unsigned(latency_percentile(row, 50)));
	json_set(task, "p99_ns", json_unsigned(latency_percentile(row, 99)));
	json_set(task, "histogram", json_histogram(row, 1, scale));
	return task;
}

void latency_show_json(struct output *output, const struct latency *latency,
		       enum latency_scale scale)
{
	struct json_writer writer = { .output = output };

	json_begin_object(&writer, NULL);
	json_write(&writer, "runtime_ns", json_unsigned(latency->runtime));
	json_write(&writer, "switches", json_unsigned(latency->switches));
	json_write(&writer, "histogram",
		   json_histogram(latency->rows.items, latency->rows.count, scale));
	json_begin_array(&writer, "tasks");
	vector_for_each(row, &latency->rows)
		json_write(&writer, NULL, json_row(row, scale));
	json_end(&writer);
	json_end(&writer);
}
