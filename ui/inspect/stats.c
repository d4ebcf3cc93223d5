#include "ui/inspect/stats.h"

#include "util/session/losses.h"

static void add_count(struct strbuf *out, const char *name, uint64_t count)
{
	strbuf_addf(out, "%16s events: %10" PRIu64, name, count);
}

static void add_event(struct strbuf *out, const struct event *event,
		      const struct event_stats *stats)
{
	const struct {
		const char *name;
		uint64_t count;
	} lines[] = { { "SAMPLE", stats->samples },
		      { "LOST_SAMPLES", stats->lost.samples },
		      { "LOST_SAMPLES (BPF)", stats->lost.filtered } };

	if (stats->samples || stats->lost.samples || stats->lost.filtered)
		strbuf_addf(out, "%s stats:\n", event->name);
	for (size_t i = 0; i < ARRAY_SIZE(lines); i++) {
		if (!lines[i].count)
			continue;
		add_count(out, lines[i].name, lines[i].count);
		strbuf_add_char(out, '\n');
	}
}

void stats_show(struct output *output, const struct session *session)
{
	const struct session_stats *stats = &session->stats;
	struct strbuf *out = &output->text;

	strbuf_add_text(out, "\nAggregated stats:");
	if (stats->records[RECORD_AUXTRACE_INFO])
		strbuf_add_text(
			out,
			" (excludes AUX area (e.g. instruction trace) decoded / synthesized events)");
	strbuf_add_char(out, '\n');
	add_count(out, "TOTAL", stats->total_records);
	strbuf_add_char(out, '\n');
	for (uint32_t type = 0; type < RECORD_TYPE_COUNT; type++) {
		if (!stats->records[type])
			continue;
		add_count(out, record_type_name(type), stats->records[type]);
		strbuf_addf(out, "  (%4.1f%%)\n",
			    percent_of(stats->records[type], stats->total_records));
	}
	for (size_t i = 0; i < stats->events.count && output_drain(output); i++)
		add_event(out, session->recording->events.list.items[i], &stats->events.items[i]);
}

void stats_write_json(struct json_writer *writer, const struct session *session)
{
	const struct session_stats *stats = &session->stats;
	struct json_object *by_type = json_new_object();

	for (uint32_t type = 0; type < RECORD_TYPE_COUNT; type++) {
		if (stats->records[type])
			json_set(by_type, record_type_name(type),
				 json_unsigned(stats->records[type]));
	}
	json_write(writer, "total_records", json_unsigned(stats->total_records));
	json_write(writer, "records", by_type);
	json_write(writer, "lost_records", json_unsigned(stats->lost.records));
	json_write(writer, "lost_samples", json_unsigned(losses_count(session)));
	json_begin_array(writer, "events");
	for (size_t i = 0; i < stats->events.count; i++) {
		struct json_object *row = json_new_object();

		json_set(row, "name", json_text(session->recording->events.list.items[i]->name));
		json_set(row, "samples", json_unsigned(stats->events.items[i].samples));
		json_set(row, "lost_samples", json_unsigned(stats->events.items[i].lost.samples));
		json_set(row, "filtered_samples",
			 json_unsigned(stats->events.items[i].lost.filtered));
		json_write(writer, NULL, row);
	}
	json_end(writer);
}
