#include "util/c2c/findings.h"

#include "util/c2c/rows.h"
#include "util/c2c/turns.h"
#include "util/session/losses.h"

#define ALWAYS_JUDGED 10
#define JUDGED_ONE_IN 1000
#define FEWEST_HARDWARE_SAMPLES 20
#define FEWEST_TIMER_SAMPLES 100
#define SIMULTANEOUS_ONE_IN 10
#define LEFT_OUT_ONE_IN 10
#define LIGHTLY_SHARED_ONE_IN 100

/*
 * A peer load, unlike a HITM, also comes from a copy that nobody has changed. A line that a timer
 * shows contended has a write already, though maybe only a nearby one, which its counters lack.
 */
static bool is_only_read(const struct c2c *c2c, const struct c2c_line *line)
{
	return !c2c->is_estimate && c2c->totals[COUNT_STORES] &&
	       !counters_sum(line->counters, COUNTS_HITM | BIT(COUNT_WRITES));
}

static int compare_costs(const void *left, const void *right)
{
	const struct finding *a = left, *b = right;

	return COMPARE(b->cycles, a->cycles) ?: COMPARE(b->contended, a->contended) ?: COMPARE(a->line->hist.index, b->line->hist.index);
}

static int compare_findings(const void *left, const void *right)
{
	const struct finding *a = left, *b = right;
	const int order = COMPARE(!a->verdict.kind, !b->verdict.kind);

	return order ? order : compare_costs(a, b);
}

static void judge_arrays(struct findings *findings, struct arrays *arrays,
			 struct object_finder *finder)
{
	const struct c2c *c2c = findings->c2c;

	vector_for_each(array, &arrays->list) {
		struct finding finding = { .contended = array->samples, .is_array = true };

		if (!array_judge(c2c, array, &finding.array, &finding.verdict))
			continue;

		CLEANUP(line_namer_deinit)
		struct line_namer namer = { .finder = finder,
					    .line = finding.array.busiest,
					    .arena = &findings->arena };

		finding.line = finding.array.busiest;
		finding.lines = finding.array.size / c2c->line_size;
		c2c_line_fill_rows(c2c, finding.line);
		array_parts_init(&finding.parts, &array->visits, &namer);
		finding.parts.parts.items->is_truly_shared = finding.verdict.kind & VERDICT_TRUE;
		finding.parts.parts.items->is_falsely_shared = finding.verdict.kind & VERDICT_FALSE;
		finding.parts.parts.items->has_one_writer = finding.array.writers == 1;
		array->is_reported = true;
		array->has_verdict = finding.verdict.kind;
		vector_push(&findings->list, finding);
	}
}

/* An array without a verdict stands only for the lines that cannot get one either. */
static bool is_covered(const struct array *array, const struct c2c_line *line)
{
	return array && array->is_reported &&
	       (array->has_verdict || line->counters[COUNT_CONTENDED] < FEWEST_FOR_ESTIMATE);
}

static void choose_lines(struct findings *findings, const struct arrays *arrays)
{
	const struct c2c *c2c = findings->c2c;
	size_t kept = 0;

	for (size_t i = 0; i < c2c->lines.entries.count; i++) {
		struct c2c_line *line = c2c_line_at(c2c, i);

		if (line->counters[COUNT_CONTENDED] && !is_only_read(c2c, line) &&
		    !is_covered(arrays_of_line(arrays, line), line))
			vector_push(&findings->list,
				    (struct finding){ line, 1, line->counters[COUNT_CONTENDED],
						      line->contended_cycles });
	}
	vector_sort(&findings->list, compare_costs);
	vector_for_each(finding, &findings->list) {
		if (kept < ALWAYS_JUDGED || c2c->options->show_all || finding->is_array ||
		    finding->contended * JUDGED_ONE_IN >= c2c->totals[COUNT_CONTENDED])
			findings->list.items[kept++] = *finding;
	}
	findings->minor_lines = findings->list.count - kept;
	findings->list.count = kept;
}

static void judge_line(struct findings *findings, struct finding *finding,
		       struct object_finder *finder)
{
	const struct c2c *c2c = findings->c2c;
	CLEANUP(line_namer_deinit)
	struct line_namer namer = { .finder = finder,
				    .line = finding->line,
				    .arena = &findings->arena };

	c2c_line_fill_rows(c2c, finding->line);
	line_parts_init(&finding->parts, c2c, &namer);
	finding->verdict = verdict_of(&finding->parts, c2c->is_estimate);
	if (!c2c->is_estimate || !finding->verdict.kind ||
	    !line_may_be_used_in_turns(c2c, finding->line))
		return;
	finding->verdict = (struct verdict){ .missing = MISSING_SAME_TIME };
	vector_for_each(part, &finding->parts.parts)
		part->is_truly_shared = part->is_falsely_shared = false;
}

const struct access_site *finding_busiest_site(const struct finding *finding)
{
	const struct access_site *busiest = finding->parts.parts.items->sites.items;

	vector_for_each(part, &finding->parts.parts) {
		if (usage_awaited(part->sites.items->usage).samples >
		    usage_awaited(busiest->usage).samples)
			busiest = part->sites.items;
	}
	return busiest;
}

/* The same for all of a function, and for all of a binary's code that has no name. */
static uint64_t function_key(const struct frame *frame)
{
	const struct symbol *symbol = symbol_function(frame_symbol(frame));

	return hash_pair(dso_rank(frame->dso), symbol ? symbol->start + 1 : 0);
}

/* Lines without a verdict, for one reason and in one function, join the costliest of them. */
static void join_undecided(struct findings *findings)
{
	CLEANUP(table_deinit) struct table of_cause = { 0 };
	size_t kept = findings->with_verdict;

	for (size_t i = kept; i < findings->list.count; i++) {
		struct finding *finding = &findings->list.items[i];
		const uint64_t cause = hash_pair(function_key(finding_busiest_site(finding)->code),
						 finding->verdict.missing);
		struct finding *first = table_get(&of_cause, cause);

		if (first) {
			first->lines += finding->lines;
			first->contended += finding->contended;
			first->cycles += finding->cycles;
			line_parts_deinit(&finding->parts);
			continue;
		}
		findings->list.items[kept] = *finding;
		table_add(&of_cause, cause, &findings->list.items[kept++]);
	}
	findings->list.count = kept;
	vector_sort(&findings->list, compare_findings);
}

static int compare_blind_spots(const void *left, const void *right)
{
	const struct blind_spot *a = left, *b = right;

	return COMPARE(b->samples, a->samples) ?: COMPARE(a->frame->index, b->frame->index);
}

static void find_blind_spots(struct findings *findings)
{
	const struct c2c *c2c = findings->c2c;
	CLEANUP(table_deinit) struct table of_function = { 0 };

	/* The table points into the vector, which must not move. */
	vector_reserve(&findings->blind_spots, c2c->left_out_frames.count);
	vector_for_each(frame, &c2c->left_out_frames) {
		struct blind_spot *spot = table_get(&of_function, function_key(*frame));

		if (!spot) {
			spot = vector_add(&findings->blind_spots);
			spot->frame = *frame;
			table_add(&of_function, function_key(*frame), spot);
		}
		spot->samples += c2c->left_out_of_frame.items[(*frame)->index];
	}
	vector_sort(&findings->blind_spots, compare_blind_spots);
	findings->blind_spots.count = MIN(findings->blind_spots.count, MOST_BLIND_SPOTS);
	while (findings->blind_spots.count > 1 &&
	       vector_last(&findings->blind_spots)->samples * LEFT_OUT_ONE_IN <
		       findings->blind_spots.items->samples)
		findings->blind_spots.count--;
}

static bool seldom_ran_at_once(const struct c2c *c2c)
{
	return c2c->simultaneous_samples <
	       MAX(FEWEST_TIMER_SAMPLES, c2c->totals[COUNT_SAMPLES] / SIMULTANEOUS_ONE_IN);
}

static struct light_sharing find_light_sharing(const struct c2c *c2c)
{
	struct light_sharing sharing = { 0 };
	uint64_t most = 0;

	for (size_t i = 0; c2c->is_estimate && i < c2c->lines.entries.count; i++) {
		const struct c2c_line *line = c2c_line_at(c2c, i);
		const uint64_t samples = line_mingled_samples(c2c, line);

		sharing.lines += samples != 0;
		sharing.samples += samples;
		sharing.busiest = samples > most ? line : sharing.busiest;
		most = MAX(most, samples);
	}
	return sharing;
}

static enum doubt find_doubt(const struct c2c *c2c, const struct light_sharing *light_sharing)
{
	const uint64_t lost = losses_count(c2c->session);
	const uint64_t samples = c2c->totals[COUNT_SAMPLES] - c2c->totals[COUNT_UNPARSED];

	if (samples < (c2c->is_estimate ? FEWEST_TIMER_SAMPLES : FEWEST_HARDWARE_SAMPLES))
		return DOUBT_FEW_SAMPLES;
	if (c2c->is_inferred)
		return DOUBT_NO_HITMS;
	if (!c2c->is_estimate && !c2c->totals[COUNT_LOADS])
		return DOUBT_NO_LOADS;
	if (c2c_left_out(c2c) > samples / LEFT_OUT_ONE_IN)
		return DOUBT_MANY_LEFT_OUT;
	if (lost > (session_stats_samples(&c2c->session->stats) + lost) / LEFT_OUT_ONE_IN)
		return DOUBT_MANY_LOST;
	if (c2c->is_estimate && seldom_ran_at_once(c2c))
		return DOUBT_SELDOM_AT_ONCE;
	return light_sharing->samples > samples / LIGHTLY_SHARED_ONE_IN ? DOUBT_LIGHT_SHARING
									: DOUBT_NONE;
}

struct error *findings_init(struct findings *findings, struct c2c *c2c)
{
	CLEANUP(object_finder_deinit) struct object_finder finder = { .code = &c2c->code };
	CLEANUP(arrays_deinit) struct arrays arrays = { 0 };

	*findings = (struct findings){ .c2c = c2c, .light_sharing = find_light_sharing(c2c) };
	findings->doubt = find_doubt(c2c, &findings->light_sharing);
	find_blind_spots(findings);
	arrays_find(&arrays, c2c);
	judge_arrays(findings, &arrays, &finder);
	choose_lines(findings, &arrays);
	for (size_t i = 0; i < findings->list.count; i++) {
		struct finding *finding = &findings->list.items[i];

		TRY(progress_update(c2c->session->progress, "Naming data", i,
				    findings->list.count));
		if (!finding->is_array)
			judge_line(findings, finding, &finder);
		findings->with_verdict += finding->verdict.kind != VERDICT_UNKNOWN;
	}
	vector_sort(&findings->list, compare_findings);
	if (!c2c->options->show_all)
		join_undecided(findings);
	if (c2c->is_estimate && c2c->totals[COUNT_SAMPLES] && !findings->with_verdict &&
	    seldom_ran_at_once(c2c))
		notes_add(
			c2c->session->notes, NOTE_WARNING,
			"threads contend only while they run at once; if these should, record for longer, with two or more idle CPUs");
	return NULL;
}

void findings_deinit(struct findings *findings)
{
	vector_for_each(finding, &findings->list)
		line_parts_deinit(&finding->parts);
	vector_deinit(&findings->list);
	vector_deinit(&findings->blind_spots);
	arena_deinit(&findings->arena);
}
