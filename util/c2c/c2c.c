#include "util/c2c/c2c.h"

#include "util/c2c/collect.h"
#include "util/c2c/processor.h"
#include "util/c2c/rows.h"

#include <elf.h>

#define SHOWN_ONE_IN 1000

/* Threads that only hand a line over now and then overlap in a few samples by chance. */
#define FEWEST_OVERLAPS 4
#define FEWEST_TRANSFERS 4

static bool is_timer_event(const struct event *event)
{
	/* arm64 samples one register, the link register, with every chain of frame pointers. */
	return event_is_clock(event) && __builtin_popcountll(event->attr.sample_regs_user) > 1 &&
	       event_samples(event, PERF_SAMPLE_IP | PERF_SAMPLE_TIME | PERF_SAMPLE_REGS_USER);
}

static bool is_memory_event(const struct event *event)
{
	return event_samples(event, PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC) &&
	       !is_timer_event(event) && !event_is_dummy(event);
}

bool c2c_reads_event(const struct c2c *c2c, const struct event *event)
{
	return c2c->is_estimate ? is_timer_event(event) : is_memory_event(event);
}

static bool has_event(const struct recording *recording, bool (*is_kind)(const struct event *))
{
	vector_for_each(event, &recording->events.list) {
		if (is_kind(*event))
			return true;
	}
	return false;
}

static struct error *no_memory_samples(const struct recording *recording)
{
	return error_new(
		ERR_UNSUPPORTED,
		"%s has no memory samples; make some with 'perfscope c2c record -- COMMAND'",
		recording->name);
}

static struct error *choose_metric(struct c2c *c2c)
{
	static const uint64_t counters_of[] = {
		[DISPLAY_TOTAL] = COUNTS_HITM,
		[DISPLAY_LOCAL] = BIT(COUNT_LOCAL_HITM),
		[DISPLAY_REMOTE] = BIT(COUNT_REMOTE_HITM),
		[DISPLAY_PEER] = COUNTS_PEER,
	};
	const struct recording *recording = c2c->session->recording;

	c2c->display = c2c->options->display;
	if (c2c->is_estimate && c2c->display != DISPLAY_UNSET)
		return error_new(ERR_UNSUPPORTED,
				 "%s has timer samples, and --display needs the hardware's counts",
				 recording->name);
	if (c2c->display == DISPLAY_UNSET)
		c2c->display = features_elf_machine(&recording->features) == EM_AARCH64
				       ? DISPLAY_PEER
				       : DISPLAY_TOTAL;
	c2c->metric_counters = c2c->is_estimate ? BIT(COUNT_CONTENDED) : counters_of[c2c->display];
	return NULL;
}

static struct error *prepare(struct c2c *c2c)
{
	const struct c2c_options *options = c2c->options;
	const struct recording *recording = c2c->session->recording;
	const uint32_t line_size = features_cache_line_size(&recording->features);

	c2c->is_estimate = !has_event(recording, is_memory_event);
	if (c2c->is_estimate && !has_event(recording, is_timer_event))
		return no_memory_samples(recording);
	c2c->is_inferred = !c2c->is_estimate && !processor_marks_only_hitms(&recording->features);
	TRY(choose_metric(c2c));
	c2c->line_size = options->double_line ? 2 * line_size : line_size;
	c2c->stacks = stacks_create(c2c->session, &options->stacks);
	c2c->has_call_graphs =
		recording_has_stacks(recording) && options->call_graph.style != CALL_GRAPH_NONE;
	c2c_init_row_keys(c2c);
	return NULL;
}

static bool has_overlapping_write(const struct c2c_use *uses)
{
	for (const struct c2c_use *use = uses; use; use = use->next) {
		if (use->tally.counters[COUNT_WRITES] && use->tally.counters[COUNT_CONTENDED])
			return true;
	}
	return false;
}

/* Overlapping timer samples are contention only if there are enough, and one of them writes. */
static void dismiss_harmless_overlaps(struct c2c_line *line)
{
	if (line->counters[COUNT_CONTENDED] >= FEWEST_OVERLAPS &&
	    (has_overlapping_write(line->uses) || has_overlapping_write(line->nearby_uses)))
		return;
	line->counters[COUNT_CONTENDED] = 0;
	for (struct c2c_use *use = line->uses; use; use = use->next)
		use->tally.counters[COUNT_CONTENDED] = 0;
}

static void take_transfers_for_contention(struct c2c_line *line)
{
	if (line->counters[COUNT_TRANSFERS] < FEWEST_TRANSFERS)
		return;
	line->counters[COUNT_CONTENDED] = line->counters[COUNT_TRANSFERS];
	for (struct c2c_use *use = line->uses; use; use = use->next) {
		use->tally.counters[COUNT_CONTENDED] = use->tally.counters[COUNT_TRANSFERS];
		line->contended_cycles += use->transfer_cycles;
	}
}

static void sum_lines(struct c2c *c2c)
{
	for (size_t i = 0; i < c2c->lines.entries.count; i++) {
		struct c2c_line *line = c2c_line_at(c2c, i);

		if (c2c->is_estimate)
			dismiss_harmless_overlaps(line);
		else if (c2c->is_inferred)
			take_transfers_for_contention(line);
		line->metric = counters_sum(line->counters, c2c->metric_counters);
		c2c->metric_total += line->metric;
		if (!line->counters[COUNT_CONTENDED])
			continue;
		c2c->shared_lines++;
		for (size_t counter = 0; counter < ALL_COUNTERS; counter++)
			c2c->shared_totals[counter] += line->counters[counter];
	}
	c2c->totals[COUNT_CONTENDED] = c2c->shared_totals[COUNT_CONTENDED];
}

static int compare_lines(const void *context UNUSED, const struct hist_entry *left,
			 const struct hist_entry *right)
{
	const struct c2c_line *a = CONTAINER_OF(left, struct c2c_line, hist);
	const struct c2c_line *b = CONTAINER_OF(right, struct c2c_line, hist);

	return COMPARE(b->metric, a->metric) ?: COMPARE(!a->uses, !b->uses) ?: COMPARE(a->address, b->address);
}

static struct error *choose_shown_lines(struct c2c *c2c)
{
	const size_t count = c2c->lines.entries.count;

	hists_sort(&c2c->lines, compare_lines, NULL);
	for (; c2c->shown_lines < count; c2c->shown_lines++) {
		struct c2c_line *line = c2c_line_at(c2c, c2c->shown_lines);

		if (!line->uses ||
		    (!c2c->options->show_all &&
		     (!line->metric || line->metric * SHOWN_ONE_IN < c2c->metric_total)))
			break;
		if (c2c->shown_lines % 256 == 0)
			TRY(progress_update(c2c->session->progress, "Sorting", c2c->shown_lines,
					    count));
		c2c_line_fill_rows(c2c, line);
	}
	if (c2c->has_call_graphs)
		c2c_find_paths(c2c);
	return NULL;
}

uint64_t c2c_left_out(const struct c2c *c2c)
{
	return counters_sum(c2c->timer_outcomes,
			    BIT(TIMER_OUTCOME_COUNT) - BIT(TIMER_FIRST_LEFT_OUT));
}

static void note_left_out(const struct c2c *c2c)
{
	AUTO_STRBUF struct strbuf reasons = { 0 };

	for (unsigned outcome = TIMER_FIRST_LEFT_OUT; outcome < TIMER_OUTCOME_COUNT; outcome++) {
		if (c2c->timer_outcomes[outcome])
			strbuf_addf(&reasons, "%s%" PRIu64 " %s", reasons.length ? ", " : "",
				    c2c->timer_outcomes[outcome], timer_outcome_text(outcome));
	}
	if (reasons.length)
		notes_add(c2c->session->notes, NOTE_WARNING,
			  "%" PRIu64 " of %" PRIu64
			  " samples were left out, their address unknown: %s",
			  c2c_left_out(c2c), c2c->totals[COUNT_SAMPLES], strbuf_text(&reasons));
}

/* With a filter, finding nothing is a result. */
static bool lacks_memory_samples(const struct c2c *c2c)
{
	const uint64_t samples = c2c->totals[COUNT_SAMPLES];

	if (c2c->is_estimate || samples > c2c->totals[COUNT_UNPARSED])
		return false;
	return samples || !session_stats_samples(&c2c->session->stats);
}

struct error *c2c_read(struct c2c *c2c, struct session *session, const struct c2c_options *options)
{
	AUTO_FILTER struct filter filter = { 0 };

	*c2c = (struct c2c){ .session = session, .options = options };
	TRY(filter_init(&filter, &options->filter, session));
	TRY(prepare(c2c));
	TRY(c2c_collect(c2c, &filter));
	if (lacks_memory_samples(c2c))
		return no_memory_samples(session->recording);
	note_left_out(c2c);
	filter_note_idle_names(&filter, session->notes);
	/* Without loads, nothing shows what the CPU can report. */
	c2c->is_inferred &=
		c2c->totals[COUNT_LOADS] || processor_samples_by_ibs(session->recording);
	if (c2c->is_inferred)
		notes_add(
			session->notes, NOTE_WARNING,
			"the recording's CPU reports no HITMs, so their counts say nothing; contention is estimated from who writes and reads each line");
	sum_lines(c2c);
	return choose_shown_lines(c2c);
}

void c2c_deinit(struct c2c *c2c)
{
	hists_deinit(&c2c->lines);
	vector_deinit(&c2c->row_keys.list);
	timer_timeline_deinit(&c2c->timeline);
	vector_deinit(&c2c->left_out_of_frame);
	vector_deinit(&c2c->left_out_frames);
	code_cache_deinit(&c2c->code);
	stacks_destroy_cleanup(&c2c->stacks);
	arena_deinit(&c2c->arena);
}
