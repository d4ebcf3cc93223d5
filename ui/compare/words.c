#include "ui/compare/words.h"

#include "util/base/text.h"

#include <math.h>

#define NOTABLE_MOVE 1.0 /* percent of the total */
#define MOST_MOVES 3

enum amount_form {
	AS_TIME,
	AS_SIZE,
	AS_COUNT
};

const char *const cell_headings[CELL_COUNT] = { "Before", "After", "Change", "99% interval", "" };

static enum amount_form form_of(const struct run_comparison *comparison, enum total total)
{
	if (total == TOTAL_SAMPLED)
		return comparison->runs->metric.is_time ? AS_TIME : AS_COUNT;
	return total < TOTAL_SAMPLED ? AS_TIME : total == TOTAL_MEMORY ? AS_SIZE : AS_COUNT;
}

const char *total_verdict(const struct run_comparison *comparison, enum total total)
{
	static const char *const words[][3] = { { "lower", "unchanged", "higher" },
						{ "faster", "unchanged", "slower" } };

	return words[form_of(comparison, total) == AS_TIME]
		    [1 + estimate_direction(&comparison->totals[total])];
}

const char *function_verdict(const struct subject *subject)
{
	return (const char *[]){ "faster", "unchanged", "slower" }[1 + subject->direction];
}

static void add_amount(struct strbuf *out, enum amount_form form, double amount, bool with_sign)
{
	const double size = MIN(fabs(amount), (double)INT64_MAX);
	const char *prefix = "kMGTPE";
	double scaled = size / 1e3;

	if (with_sign)
		strbuf_add_char(out, amount < 0 ? '-' : '+');
	if (size == 0) {
		strbuf_add_char(out, '0');
	} else if (form == AS_TIME) {
		strbuf_add_duration(out, (uint64_t)size);
	} else if (form == AS_SIZE) {
		strbuf_add_size(out, (uint64_t)size);
	} else if (size < 1e5) {
		strbuf_addf(out, "%.*f", size < 100, size);
	} else {
		for (; scaled >= 999.5; prefix++)
			scaled /= 1e3;
		strbuf_addf(out, "%.3g %c", scaled, *prefix);
	}
}

/* Moves the text into the wording. */
static const char *keep(struct wording *wording, struct strbuf *text)
{
	const char *kept = arena_strdup(&wording->arena, strbuf_text(text));

	text->length = 0;
	return kept;
}

/* A change is a percentage of `whole`, unless that is 0. Nothing falls by more than all. */
static void add_change(struct strbuf *out, enum amount_form form, double change, double whole)
{
	if (whole > 0)
		strbuf_addf(out, "%+.1f%%", MAX(100 * change / whole, -100));
	else
		add_amount(out, form, change, true);
}

static struct compare_row row_of(struct wording *wording, const struct change_estimate *estimate,
				 enum amount_form form, double whole)
{
	struct compare_row row = { .direction = estimate_direction(estimate) };
	AUTO_STRBUF struct strbuf text = { 0 };

	for (enum side side = BEFORE; side < SIDES; side++) {
		add_amount(&text, form, estimate->means[side], false);
		row.cells[CELL_BEFORE + side] = keep(wording, &text);
	}
	add_change(&text, form, estimate_change(estimate), whole);
	row.cells[CELL_CHANGE] = keep(wording, &text);
	add_change(&text, form, estimate->low, whole);
	strbuf_add_text(&text, " to ");
	add_change(&text, form, estimate->high, whole);
	row.cells[CELL_INTERVAL] = keep(wording, &text);
	return row;
}

/* Sampled time only repeats the kernel's figure, unless it misses much or covers other tasks. */
static bool repeats_cpu_time(const struct run_comparison *comparison)
{
	const double cpu = comparison->totals[TOTAL_CPU].means[BEFORE];

	return comparison->runs->metric.is_time && comparison_has_total(comparison, TOTAL_CPU) &&
	       fabs(comparison->totals[TOTAL_SAMPLED].means[BEFORE] - cpu) < cpu / 10 &&
	       estimate_direction(&comparison->totals[TOTAL_SAMPLED]) ==
		       estimate_direction(&comparison->totals[TOTAL_CPU]);
}

static void add_totals(struct wording *wording)
{
	static const char *const names[TOTAL_COUNT] = {
		"Wall time", "CPU time",      "Sampled time", "Peak memory",	  "Instructions",
		"Cycles",    "Branch misses", "Page faults",  "Context switches",
	};
	const struct run_comparison *comparison = wording->result->comparison;
	AUTO_STRBUF struct strbuf name = { 0 };

	for (enum total total = 0; total < TOTAL_COUNT; total++) {
		const struct change_estimate *estimate = &comparison->totals[total];
		const enum amount_form form = form_of(comparison, total);

		if (!comparison_has_total(comparison, total) ||
		    (total == TOTAL_SAMPLED && repeats_cpu_time(comparison)))
			continue;

		const bool is_few = form == AS_COUNT && estimate->means[BEFORE] < 100;
		struct compare_row row =
			row_of(wording, estimate, form, is_few ? 0 : estimate->means[BEFORE]);

		if (total == TOTAL_SAMPLED && form != AS_TIME)
			wording->add_name(&name, comparison->runs->metric.name);
		else
			strbuf_add_text(&name, names[total]);
		row.name = keep(wording, &name);
		row.cells[CELL_VERDICT] = row.direction ? total_verdict(comparison, total) : "";
		vector_push(&wording->totals.list, row);
	}
}

static void add_functions(struct wording *wording)
{
	const struct run_comparison *comparison = wording->result->comparison;
	const size_t count = MIN(comparison->changed_count, wording->result->limit ?: SIZE_MAX);
	AUTO_STRBUF struct strbuf name = { 0 };

	for (size_t i = 0; i < count; i++) {
		const struct subject *subject = comparison->subjects.list.items[i];
		struct compare_row row =
			row_of(wording, &subject->own, form_of(comparison, TOTAL_SAMPLED), 0);

		wording->add_name(&name, subject->name);
		if (subject->function && subject->function->kind == FUNCTION_KERNEL)
			strbuf_add_text(&name, " (kernel)");
		row.name = keep(wording, &name);
		row.subject = subject;
		row.cells[CELL_VERDICT] = function_verdict(subject);
		vector_push(&wording->functions.list, row);
	}
}

static void add_weight(struct strbuf *out, const struct run_comparison *comparison, double weight)
{
	add_amount(out, form_of(comparison, TOTAL_SAMPLED), weight, false);
}

static void remark_on_rest(const struct wording *wording, struct strbuf *out)
{
	const struct run_comparison *comparison = wording->result->comparison;
	const size_t unlisted = comparison->changed_count - wording->functions.list.count;
	const struct subject *least_certain = comparison->least_certain;
	bool has_changed_total = false;

	vector_for_each(row, &wording->totals.list)
		has_changed_total |= row->direction != 0;
	if (unlisted)
		strbuf_addf(out, "%zu more changed by less; --limit 0 lists all. ", unlisted);
	if (!comparison->subjects.list.count)
		strbuf_add_text(out, "There are no samples, so nothing is known about functions.");
	if (!least_certain)
		return;
	strbuf_add_text(out, comparison->changed_count ? "No change found in other functions"
			     : has_changed_total       ? "No change found in any one function"
						       : "No change found");
	strbuf_add_text(out, ". A change of up to ");
	add_weight(out, comparison, estimate_reach(&least_certain->judged));
	strbuf_addf(out, " (%.1f%% of the total) in one function could have hidden",
		    comparison_hidden_percent(comparison));
	if (!estimate_direction(&comparison->totals[TOTAL_SAMPLED]) && !comparison->changed_count)
		strbuf_addf(out, ", or %.1f%% spread over all",
			    comparison_percent(comparison,
					       estimate_reach(&comparison->totals[TOTAL_SAMPLED])));
	strbuf_add_char(out, '.');
}

static void remark_on_inlining(const struct wording *wording, struct strbuf *out)
{
	const struct run_comparison *comparison = wording->result->comparison;
	size_t count = 0;

	vector_for_each(slot, &comparison->subjects.list) {
		const struct subject *subject = *slot;
		const struct inlining *inlining = &subject->inlining;
		const double weight = subject->own.means[other_side(inlining->side)];

		if (!inlining->host || comparison_percent(comparison, weight) < NOTABLE_MOVE ||
		    ++count > MOST_MOVES)
			continue;
		wording->add_name(out, subject->name);
		strbuf_addf(out, " is %s%s inlined into ", inlining->is_certain ? "" : "probably ",
			    inlining->side == AFTER ? "now" : "no longer");
		wording->add_name(out, inlining->host->name);
		if (subject->direction) {
			strbuf_add_text(out, "; its row counts that code too. ");
		} else {
			strbuf_add_text(out, ": its ");
			add_weight(out, comparison, weight);
			strbuf_add_text(out, " only moved. ");
		}
	}
	if (count > MOST_MOVES)
		strbuf_addf(out, "--json has %zu more changes of inlining.", count - MOST_MOVES);
}

static void remark_on_speed(const struct wording *wording, struct strbuf *out)
{
	const struct run_comparison *comparison = wording->result->comparison;

	if (comparison->is_same_speed || !comparison->subjects.list.count)
		return;
	if (!comparison->has_yardstick)
		strbuf_add_text(
			out,
			"The runs did not take turns, and too few functions move together to show the machine's speed: a slower machine would look like slower code.");
	else if (comparison->speed_differs)
		strbuf_addf(
			out,
			"Most functions changed by the same %+.1f%%. The runs did not take turns, so that may be the machine or the code. It is taken out of the functions' figures; --same-speed leaves it in.",
			100 * (comparison->speed_ratio - 1));
}

static void remark_on_check(const struct wording *wording, struct strbuf *out)
{
	const struct compare_result *result = wording->result;
	const double percent = comparison_regression_percent(result->comparison);

	if (result->stop == STOPPED_AT_BUDGET)
		strbuf_add_text(out, "The budget ran out before the answer was clear. ");
	if (result->check_percent < 0)
		return;
	strbuf_addf(out, "Check %s: ", compare_check_fails(result) ? "failed" : "passed");
	if (percent > 0)
		strbuf_addf(out, "a regression of %.1f%% of the total, where %g%% is allowed.",
			    percent, result->check_percent);
	else
		strbuf_add_text(out, "no regression was found.");
}

void wording_init(struct wording *wording)
{
	static void (*const remarks[])(const struct wording *wording,
				       struct strbuf *out) = { remark_on_rest, remark_on_inlining,
							       remark_on_speed, remark_on_check };
	AUTO_STRBUF struct strbuf text = { 0 };

	add_totals(wording);
	add_functions(wording);
	for (size_t i = 0; i < ARRAY_SIZE(remarks); i++) {
		remarks[i](wording, &text);
		text.length -= text_ends_with(strbuf_text(&text), " ");
		if (text.length)
			vector_push(&wording->remarks, keep(wording, &text));
	}
}

void wording_deinit(struct wording *wording)
{
	vector_deinit(&wording->totals.list);
	vector_deinit(&wording->functions.list);
	vector_deinit(&wording->remarks);
	arena_deinit(&wording->arena);
}

void wording_add_chain(struct strbuf *out, const struct wording *wording,
		       const struct caller_chain *chain, int columns)
{
	const size_t start = out->length;

	add_amount(out, form_of(wording->result->comparison, TOTAL_SAMPLED), chain->change, true);
	for (size_t i = 0; i < chain->depth; i++) {
		const size_t fitting = out->length;

		strbuf_add_text(out, i ? " < " : " via ");
		wording->add_name(out, chain->callers[i]->name);
		if (i && text_width(strbuf_text(out) + start) > columns) {
			out->length = fitting;
			return;
		}
	}
}
