#include "util/profile/selection.h"

struct error *frame_pattern_create(const char *option, const char *text,
				   struct frame_pattern **result)
{
	AUTO_FREE struct frame_pattern *pattern = NEW(struct frame_pattern);
	const int failure = regcomp(&pattern->compiled, text, REG_EXTENDED | REG_NOSUB);
	char cause[128];

	if (!failure) {
		*result = TAKE(pattern);
		return NULL;
	}
	regerror(failure, &pattern->compiled, cause, sizeof(cause));
	return error_new(ERR_USAGE, "%s: '%s': %s", option, text, cause);
}

void frame_pattern_destroy(struct frame_pattern *pattern)
{
	regfree(&pattern->compiled);
	vector_deinit(&pattern->by_frame);
	free(pattern);
}

static bool matches(struct frame_pattern *pattern, const struct frame *frame)
{
	enum toggle *known = vector_at(&pattern->by_frame, frame->index);

	if (*known == TOGGLE_UNSET) {
		const struct symbol *symbol = frame_symbol(frame);

		*known = symbol && !regexec(&pattern->compiled, symbol_name(symbol), 0, NULL, 0)
				 ? TOGGLE_ON
				 : TOGGLE_OFF;
	}
	return *known == TOGGLE_ON;
}

const struct stack *selection_stack(const struct selection *selection,
				    const struct profile *profile, const struct profile_row *row)
{
	const struct stack *stack = row->stack;

	for (uint32_t i = selection->ignore_callees ? stack->depth : 0; i-- > 1;) {
		if (matches(selection->ignore_callees, stack->frames[i]))
			return stacks_intern(profile->stacks, stack->frames[i], stack->frames + i,
					     stack->depth - i, stack->end);
	}
	return stack;
}

/* As in perf, the first that matches in the call graph's order. */
static const struct symbol *find_parent(const struct selection *selection,
					const struct stack *stack)
{
	for (uint32_t i = 0; i < stack->depth; i++) {
		const struct frame *frame =
			stack->frames[selection->parent_is_outermost ? stack->depth - 1 - i : i];

		if (matches(selection->parent, frame))
			return frame_symbol(frame);
	}
	return NULL;
}

static bool allows_code(const struct selection *selection, const struct profile *profile,
			const struct call *call)
{
	const char *wanted = selection->symbol_filter;

	return filter_allows_call(profile->filter, call) &&
	       (!selection->zoom.dso || call->frame->dso == selection->zoom.dso) &&
	       (!wanted || (call->symbol && strstr(symbol_name(call->symbol), wanted)));
}

bool selection_reads_names(const struct selection *selection, const struct profile *profile)
{
	return selection->symbol_filter || selection->parent || selection->ignore_callees ||
	       filter_tests_code(profile->filter);
}

static bool allows_frame(const struct selection *selection, const struct profile *profile,
			 const struct frame *frame)
{
	const bool needs_name = selection_reads_names(selection, profile);

	return allows_code(selection, profile,
			   &(struct call){ frame, needs_name ? frame_symbol(frame) : NULL });
}

bool selection_allows_row(const struct selection *selection, const struct profile *profile,
			  const struct profile_row *row, const struct stack *stack,
			  const struct symbol **parent)
{
	*parent = selection->parent ? find_parent(selection, stack) : NULL;
	return filter_allows_task(profile->filter, row->thread, row->comm) &&
	       (!selection->zoom.thread || row->thread == selection->zoom.thread) &&
	       (!row->facts || ranges_allow(&selection->parallelism, row->facts->parallelism)) &&
	       (*parent || !selection->needs_parent) &&
	       (!selection->operations ||
		(sample_facts_operation(row->facts) & selection->operations)) &&
	       (profile->options->unit != PROFILE_BRANCHES ||
		allows_frame(selection, profile, row->facts->from) ||
		allows_frame(selection, profile, row->facts->to));
}

bool selection_allows_call(const struct selection *selection, const struct profile *profile,
			   const struct call *call)
{
	return profile->options->unit == PROFILE_BRANCHES || allows_code(selection, profile, call);
}

const struct stack *selection_take(const struct selection *selection, const struct profile *profile,
				   const struct profile_row *row)
{
	const struct stack *stack = selection_stack(selection, profile, row);
	const struct symbol *parent;

	if (!selection_allows_row(selection, profile, row, stack, &parent))
		return NULL;
	return profile->options->unit == PROFILE_BRANCHES ||
			       allows_frame(selection, profile, stack->leaf)
		       ? stack
		       : NULL;
}
