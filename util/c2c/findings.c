#include "util/c2c/findings.h"

#include "util/c2c/rows.h"

#define ALWAYS_JUDGED 10
#define JUDGED_ONE_IN 1000
#define FEWEST_HARDWARE_SAMPLES 20
#define FEWEST_TIMER_SAMPLES 100
#define SIMULTANEOUS_ONE_IN 10

/* A peer load, unlike a HITM, also comes from a copy that nobody has changed. */
static bool is_only_read(const struct c2c *c2c, const struct c2c_line *line)
{
	return c2c->totals[COUNT_STORES] &&
	       !counters_sum(line->counters, COUNTS_HITM | BIT(COUNT_WRITES));
}

static int compare_costs(const void *left, const void *right)
{
	const struct c2c_line *a = ((const struct finding *)left)->line;
	const struct c2c_line *b = ((const struct finding *)right)->line;
	int order = COMPARE(b->contended_cycles, a->contended_cycles);

	if (!order)
		order = COMPARE(b->counters[COUNT_CONTENDED], a->counters[COUNT_CONTENDED]);
	return order ? order : COMPARE(a->hist.index, b->hist.index);
}

static int compare_findings(const void *left, const void *right)
{
	const struct finding *a = left, *b = right;
	const int order = COMPARE(!a->verdict.kind, !b->verdict.kind);

	return order ? order : compare_costs(a, b);
}

static void choose_lines(struct findings *findings)
{
	const struct c2c *c2c = findings->c2c;
	size_t kept = 0;

	for (size_t i = 0; i < c2c->lines.entries.count; i++) {
		struct c2c_line *line = c2c_line_at(c2c, i);

		if (line->counters[COUNT_CONTENDED] && !is_only_read(c2c, line))
			vector_push(&findings->list, (struct finding){ .line = line });
	}
	vector_sort(&findings->list, compare_costs);
	vector_for_each(finding, &findings->list) {
		if (kept < ALWAYS_JUDGED || c2c->options->show_all ||
		    finding->line->counters[COUNT_CONTENDED] * JUDGED_ONE_IN >=
			    c2c->totals[COUNT_CONTENDED])
			findings->list.items[kept++] = *finding;
	}
	findings->minor_lines = findings->list.count - kept;
	findings->list.count = kept;
}

static void judge(struct findings *findings, struct finding *finding, struct object_finder *finder)
{
	CLEANUP(line_namer_deinit)
	struct line_namer namer = { finder, finding->line, &findings->arena };

	c2c_line_fill_rows(findings->c2c, finding->line);
	line_parts_init(&finding->parts, findings->c2c, &namer);
	finding->verdict = verdict_of(&finding->parts, findings->c2c->is_estimate);
	findings->with_verdict += finding->verdict.kind != VERDICT_UNKNOWN;
}

static bool seldom_ran_at_once(const struct c2c *c2c)
{
	return c2c->simultaneous_samples <
	       MAX(FEWEST_TIMER_SAMPLES, c2c->totals[COUNT_SAMPLES] / SIMULTANEOUS_ONE_IN);
}

static enum doubt find_doubt(const struct c2c *c2c)
{
	const uint64_t samples = c2c->totals[COUNT_SAMPLES] - c2c->totals[COUNT_UNPARSED];

	if (samples < (c2c->is_estimate ? FEWEST_TIMER_SAMPLES : FEWEST_HARDWARE_SAMPLES))
		return DOUBT_FEW_SAMPLES;
	if (c2c->is_inferred)
		return DOUBT_NO_HITMS;
	if (!c2c->is_estimate)
		return c2c->totals[COUNT_LOADS] ? DOUBT_NONE : DOUBT_NO_LOADS;
	if (c2c_left_out(c2c) > samples / 4)
		return DOUBT_MANY_LEFT_OUT;
	return seldom_ran_at_once(c2c) ? DOUBT_SELDOM_AT_ONCE : DOUBT_NONE;
}

struct error *findings_init(struct findings *findings, struct c2c *c2c)
{
	CLEANUP(object_finder_deinit) struct object_finder finder = { .code = &c2c->code };

	*findings = (struct findings){ .c2c = c2c, .doubt = find_doubt(c2c) };
	choose_lines(findings);
	for (size_t i = 0; i < findings->list.count; i++) {
		TRY(progress_update(c2c->session->progress, "Naming data", i,
				    findings->list.count));
		judge(findings, &findings->list.items[i], &finder);
	}
	vector_sort(&findings->list, compare_findings);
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
	arena_deinit(&findings->arena);
}
