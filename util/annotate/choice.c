#include "util/annotate/choice.h"

#include "util/base/text.h"
#include "util/profile/event-metrics.h"

#define MOST_TYPING_ERRORS 2

/* The weight of a function's rows that are in inlined copies of `symbol`, or else of `name`. */
static uint64_t inlined_weight(struct annotator *annotator, const struct sampled_function *function,
			       const struct symbol *symbol, const char *name)
{
	uint64_t weight = 0;

	vector_for_each(use, &function->rows) {
		bool is_inside = false;

		for (size_t place = 0; place < stack_place_count(use->stack); place++) {
			const struct frame *frame = stack_place(use->stack, place);

			if (annotator_function_of(annotator, frame) != function)
				continue;
			for (size_t level = frame_call_count(frame, true) - 1; level--;) {
				const struct symbol *own = frame_call(frame, true, level).symbol;

				is_inside |=
					symbol ? own == symbol : text_equal(symbol_name(own), name);
			}
		}
		weight += is_inside ? MAX(use->row->period, 1) : 0;
	}
	return weight;
}

static bool is_allowed(const struct annotator *annotator, const struct sampled_function *function,
		       double percent_limit, bool needs_own_samples)
{
	bool is_heavy = false;

	for (size_t i = 0; i < annotator->metrics.count; i++) {
		const struct sample_sum *self = &function->weights[i].self;

		is_heavy |= (self->samples || !needs_own_samples) &&
			    percent_of(self->period, annotator->metrics.items[i]->weight) >=
				    percent_limit;
	}
	return is_heavy &&
	       selection_allows_call(annotator->selection, annotator->profile,
				     &(struct call){ function->frame, function->symbol });
}

struct sampled_function *annotator_function_of_call(struct annotator *annotator,
						    const struct call *call)
{
	struct sampled_function *best = annotator_function_of(annotator, call->frame);
	uint64_t most = 0;

	vector_for_each(function, &annotator->functions.list) {
		uint64_t weight = 0;

		if (!call->symbol || (*function)->dso != call->frame->dso)
			continue;
		if (call->symbol->inlined)
			weight = inlined_weight(annotator, *function, call->symbol, NULL);
		else if (symbol_function((*function)->symbol) == symbol_function(call->symbol))
			weight = (*function)->weights->total.period;
		if (weight > most) {
			most = weight;
			best = *function;
		}
	}
	return best;
}

static void add_annotator(struct annotate_choice *choice, const struct profile *profile,
			  const struct annotate_options *options, struct metric *const *metrics,
			  size_t count, bool skip_empty)
{
	struct annotator *annotator = NEW(struct annotator);

	annotator_init(annotator, profile, &choice->everything, options);
	for (size_t i = 0; i < count; i++) {
		if (metrics[i]->samples || (count > 1 && !skip_empty))
			vector_push(&annotator->metrics, metrics[i]);
	}
	if (annotator->metrics.count)
		annotator_read_rows(annotator);
	vector_push(&choice->annotators, annotator);
}

/* Returns whether any function fits the name, even one that is then left out. */
static bool add_functions(struct annotate_choice *choice, const struct choice_options *wanted,
			  bool by_inlined_name)
{
	const char *name = wanted->name;
	bool is_known = false;

	vector_for_each(annotator, &choice->annotators) {
		vector_for_each(function, &(*annotator)->functions.list) {
			if (by_inlined_name ? !inlined_weight(*annotator, *function, NULL, name)
					    : name && !sampled_function_has_name(*function, name))
				continue;
			is_known = true;
			if (is_allowed(*annotator, *function, wanted->percent_limit, !name))
				vector_push(&choice->functions,
					    (struct chosen_function){ *annotator, *function });
		}
	}
	return is_known;
}

static bool is_similar(const char *own, const char *name)
{
	return strstr(own, name) || (strlen(own) <= strlen(name) + MOST_TYPING_ERRORS &&
				     text_distance(own, name) <= MOST_TYPING_ERRORS);
}

static struct error *unknown_name(const struct annotate_choice *choice, const char *name)
{
	vector_for_each(annotator, &choice->annotators) {
		vector_for_each(function, &(*annotator)->functions.list) {
			const struct symbol *symbol = (*function)->symbol;

			if (symbol && is_similar(symbol_name(symbol), name))
				return error_new(ERR_UNSUPPORTED,
						 "no samples fell in '%s'; did you mean '%s'?",
						 name, symbol_name(symbol));
		}
	}
	return error_new(ERR_UNSUPPORTED, "no samples fell in '%s'", name);
}

static void note_unmapped(const struct annotate_choice *choice, struct notes *notes)
{
	uint64_t samples = 0;

	vector_for_each(annotator, &choice->annotators)
		samples += (*annotator)->unmapped.samples;
	if (samples)
		notes_add(notes, NOTE_WARNING,
			  "%" PRIu64 " samples are left out: nothing was mapped at their addresses",
			  samples);
}

struct error *annotate_choose(struct annotate_choice *choice, const struct profile *profile,
			      const struct annotate_options *options,
			      const struct choice_options *wanted)
{
	struct notes *notes = profile->session->notes;

	for (size_t first = 0, count; first < profile->metrics.count; first += count) {
		count = profile_group_size(profile, profile->metrics.items[first], wanted->group);
		add_annotator(choice, profile, options, &profile->metrics.items[first], count,
			      wanted->skip_empty);
	}
	if (!add_functions(choice, wanted, false) && wanted->name) {
		if (!add_functions(choice, wanted, true)) {
			filter_note_no_match(profile->filter, NULL, "", notes);
			return unknown_name(choice, wanted->name);
		}
		notes_add(notes, NOTE_WARNING,
			  "%s was inlined: these are the functions that hold it", wanted->name);
	}
	if (!choice->functions.count && profile->rows.count)
		filter_note_no_match(profile->filter,
				     wanted->percent_limit > 0 ? "--percent-limit" : NULL, "",
				     notes);
	if (!wanted->name)
		note_unmapped(choice, notes);
	return NULL;
}

void annotate_choice_deinit(struct annotate_choice *choice)
{
	vector_for_each(annotator, &choice->annotators) {
		annotator_deinit(*annotator);
		free(*annotator);
	}
	vector_deinit(&choice->annotators);
	vector_deinit(&choice->functions);
}
