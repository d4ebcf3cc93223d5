#include "ui/inspect/user-data.h"

#include "ui/text/units.h"

#define COUNT(member) offsetof(struct user_data_stats, member)
static const struct count {
	const char *label, *heading, *key;
	size_t offset;
} counts[] = {
	{ "samples awaiting", "Awaiting", "samples_awaiting", COUNT(awaiting) },
	{ "joined", "Joined", "joined", COUNT(joined) },
	{ "unmatched samples", "No record", "unmatched_samples", COUNT(unmatched_samples) },
	{ "user-data records", "Records", "user_data_records", COUNT(records) },
	{ "duplicate records", "Duplicate", "duplicate_records", COUNT(duplicate_records) },
	{ "unmatched records", "No sample", "unmatched_records", COUNT(unmatched_records) },
};

static const struct cause {
	const char *key, *text;
} causes[UNMATCHED_CAUSE_COUNT] = {
	[UNMATCHED_LOST] = { "lost",
			     "the record was lost from a full ring buffer (record with a larger -m)" },
	[UNMATCHED_EXIT] = { "exit", "the thread exited before it returned to user mode" },
	[UNMATCHED_EXEC] = { "exec", "the thread called exec before it returned to user mode" },
	[UNMATCHED_RECORDING_ENDED] = { "recording_ended",
					"the recording ended before the thread returned to user mode" },
	[UNMATCHED_NO_OUTPUT] = { "no_output", "no event was opened with defer_output" },
	[UNMATCHED_UNKNOWN] = { "unknown", "unknown" },
};

static uint64_t count_in(const struct user_data_stats *stats, const struct count *count)
{
	return *(const uint64_t *)((const char *)stats + count->offset);
}

static void add_delay(struct strbuf *out, const char *name, uint64_t delay)
{
	strbuf_addf(out, "delay %s: %" PRIu64 " ns", name, delay);
	if (delay >= NS_PER_US) {
		strbuf_add_text(out, " (");
		strbuf_add_duration(out, delay);
		strbuf_add_char(out, ')');
	}
	strbuf_add_char(out, '\n');
}

static void add_totals(struct strbuf *out, const struct user_data_report *report)
{
	strbuf_add_text(out, "\nUser data stats:\n");
	for (size_t i = 0; i < ARRAY_SIZE(counts); i++)
		strbuf_addf(out, "%s: %" PRIu64 "\n", counts[i].label,
			    count_in(&report->total, &counts[i]));
	if (report->total.joined) {
		add_delay(out, "median", report->median_delay);
		add_delay(out, "p99", report->p99_delay);
		add_delay(out, "maximum", report->longest_delay);
	}
	strbuf_addf(out, "most samples outstanding: %" PRIu64 "\n", report->most_outstanding);
	strbuf_addf(out, "estimated bytes saved: %" PRId64 "%s\n", report->bytes_saved,
		    report->bytes_saved < 0 ? " (deferring made the recording larger)" : "");
}

static void add_causes(struct strbuf *out, const struct user_data_report *report)
{
	if (report->unmatched_samples.list.count)
		strbuf_add_text(out, "\nLikely cause of samples without a record:\n");
	for (size_t cause = 0; cause < UNMATCHED_CAUSE_COUNT; cause++) {
		if (report->by_cause[cause])
			strbuf_addf(out, "%10" PRIu64 "  %s\n", report->by_cause[cause],
				    causes[cause].text);
	}
}

static void show_threads(struct output *output, const struct user_data_report *report)
{
	struct strbuf *out = &output->text;

	strbuf_addf(out, "\nBy thread:\n%10s %10s", "Pid", "Tid");
	for (size_t i = 0; i < ARRAY_SIZE(counts); i++)
		strbuf_addf(out, " %10s", counts[i].heading);
	strbuf_add_text(out, "  Command\n");
	vector_for_each(row, &report->threads) {
		strbuf_addf(out, "%10d %10d", row->thread->pid, row->thread->tid);
		for (size_t i = 0; i < ARRAY_SIZE(counts); i++)
			strbuf_addf(out, " %10" PRIu64, count_in(&row->counts, &counts[i]));
		strbuf_addf(out, "  %s\n", row->thread->comm->text);
		output_drain(output);
	}
}

static void show_orphans(struct output *output, const struct orphans *orphans, bool are_samples)
{
	struct strbuf *out = &output->text;

	if (orphans->list.count)
		strbuf_add_char(out, '\n');
	vector_for_each(orphan, &orphans->list) {
		strbuf_addf(out, "unmatched %s at ", are_samples ? "sample" : "record");
		add_seconds(out, orphan->time, 9, 0);
		strbuf_addf(out, ": %s %d/%d, ID %" PRIu64, orphan->comm->text, orphan->thread->pid,
			    orphan->thread->tid, orphan->id);
		if (are_samples)
			strbuf_addf(out, ", likely cause: %s", causes[orphan->cause].key);
		strbuf_add_char(out, '\n');
		output_drain(output);
	}
}

void user_data_show(struct output *output, const struct user_data_report *report, bool verbose)
{
	if (user_data_report_is_empty(report)) {
		strbuf_add_text(&output->text,
				"This recording has no user data (deferred callchains).\n");
		return;
	}
	add_totals(&output->text, report);
	add_causes(&output->text, report);
	show_threads(output, report);
	if (verbose) {
		show_orphans(output, &report->unmatched_samples, true);
		show_orphans(output, &report->unmatched_records, false);
	}
}

static struct json_object *task_json(const struct thread *thread, const struct comm *comm)
{
	struct json_object *row = json_new_object();

	json_set(row, "pid", json_signed(thread->pid));
	json_set(row, "tid", json_signed(thread->tid));
	json_set(row, "comm", json_text(comm->text));
	return row;
}

static struct json_object *delays_json(const struct user_data_report *report)
{
	if (!report->total.joined)
		return NULL;

	struct json_object *delays = json_new_object();

	json_set(delays, "median", json_unsigned(report->median_delay));
	json_set(delays, "p99", json_unsigned(report->p99_delay));
	json_set(delays, "maximum", json_unsigned(report->longest_delay));
	return delays;
}

static struct json_object *causes_json(const struct user_data_report *report)
{
	struct json_object *by_cause = json_new_object();

	for (size_t cause = 0; cause < UNMATCHED_CAUSE_COUNT; cause++) {
		if (report->by_cause[cause])
			json_set(by_cause, causes[cause].key,
				 json_unsigned(report->by_cause[cause]));
	}
	return by_cause;
}

static void write_threads(struct json_writer *writer, const struct user_data_report *report)
{
	json_begin_array(writer, "threads");
	vector_for_each(thread, &report->threads) {
		struct json_object *row = task_json(thread->thread, thread->thread->comm);

		for (size_t i = 0; i < ARRAY_SIZE(counts); i++)
			json_set(row, counts[i].key,
				 json_unsigned(count_in(&thread->counts, &counts[i])));
		json_write(writer, NULL, row);
	}
	json_end(writer);
}

static void write_orphans(struct json_writer *writer, const struct orphans *orphans,
			  bool are_samples)
{
	json_begin_array(writer, are_samples ? "unmatched_sample_list" : "unmatched_record_list");
	vector_for_each(orphan, &orphans->list) {
		struct json_object *row = task_json(orphan->thread, orphan->comm);

		json_set(row, "time", json_unsigned(orphan->time));
		json_set(row, "udid", json_unsigned(orphan->id));
		if (are_samples)
			json_set(row, "likely_cause", json_text(causes[orphan->cause].key));
		json_write(writer, NULL, row);
	}
	json_end(writer);
}

void user_data_write_json(struct json_writer *writer, const struct user_data_report *report,
			  bool verbose)
{
	if (user_data_report_is_empty(report)) {
		json_write(writer, "user_data", NULL);
		return;
	}
	json_begin_object(writer, "user_data");
	for (size_t i = 0; i < ARRAY_SIZE(counts); i++)
		json_write(writer, counts[i].key,
			   json_unsigned(count_in(&report->total, &counts[i])));
	json_write(writer, "delay", delays_json(report));
	json_write(writer, "most_samples_outstanding", json_unsigned(report->most_outstanding));
	json_write(writer, "estimated_bytes_saved", json_signed(report->bytes_saved));
	json_write(writer, "likely_causes", causes_json(report));
	write_threads(writer, report);
	if (verbose) {
		write_orphans(writer, &report->unmatched_samples, true);
		write_orphans(writer, &report->unmatched_records, false);
	}
	json_end(writer);
}
