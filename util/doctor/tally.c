#include "util/doctor/tally.h"

#include "util/base/parallel.h"
#include "util/session/losses.h"

#define FEWEST_ROWS_IN_PART 4096

/* A stack that is being counted. */
struct counted_stack {
	struct checkup *checkup;
	const struct frame *const *frames; /* the leaf alone, if there is no chain */
	size_t depth;
	enum origin runtime;
	uint64_t samples;
};

static struct binary_health *health_of(const struct counted_stack *stack, struct dso *dso)
{
	struct binary_health *binary = vector_at(&stack->checkup->binaries, dso_rank(dso));

	if (!binary->is_seen)
		*binary = (struct binary_health){ dso, true,
						  dso_is_generated(dso) ? stack->runtime
									: origin_of(dso) };
	return binary;
}

static void count_once(const struct counted_stack *stack, struct stack_count *count)
{
	if (count->last_turn != stack->checkup->turn)
		*count = (struct stack_count){ count->samples + stack->samples,
					       stack->checkup->turn };
}

/*
 * The frame that stands where the function of an interpreted program should, or NULL. The JVM and
 * V8 name what they compile, so only the innermost frame of the program matters. The others name
 * nothing, unless they make a piece of code for each function, as CPython can.
 */
static const struct frame *find_interpreter(const struct counted_stack *stack, bool is_whole)
{
	const struct frame *found = NULL;

	for (size_t i = 0; i < stack->depth; i++) {
		const struct frame *frame = stack->frames[i];
		const enum origin origin = health_of(stack, frame->dso)->origin;

		if (dso_is_generated(frame->dso))
			return frame_is_named(frame, "Interpreter") ? frame : NULL;
		if (origin == ORIGIN_NODE &&
		    frame_is_named(frame, "Builtins_InterpreterEntryTrampoline"))
			return frame;
		if (found || origin < ORIGIN_CPYTHON)
			continue;
		/* Its start and end run no Python. */
		if (origin != ORIGIN_CPYTHON || !is_whole ||
		    frame_is_named(frame, "_PyEval_EvalFrameDefault") ||
		    frame_is_named(frame, "PyEval_EvalFrameEx"))
			found = frame;
	}
	return found;
}

static void count_interpreter(const struct counted_stack *stack, bool is_whole)
{
	const struct frame *frame = find_interpreter(stack, is_whole);

	if (!frame)
		return;

	struct binary_health *binary = health_of(stack, frame->dso);

	if (dso_is_generated(frame->dso))
		binary->origin = ORIGIN_JVM;
	binary->interpreted += stack->samples;
	stack->checkup->interpreted[binary->origin] += stack->samples;
}

/* Returns whether the frame lacks a name. */
static bool count_frame(const struct counted_stack *stack, const struct frame *frame)
{
	struct binary_health *binary = health_of(stack, frame->dso);

	count_once(stack, &binary->passing);
	stack->checkup->frames += stack->samples;
	if (!frame_lacks_name(frame))
		return false;
	stack->checkup->unnamed_frames += stack->samples;
	binary->unnamed_frames += stack->samples;
	return true;
}

static void miss_name(const struct counted_stack *stack, const struct frame *frame)
{
	count_once(stack, &health_of(stack, frame->dso)->unnamed);
	count_once(stack, &stack->checkup->unnamed[unnamed_reason_of(frame->dso)]);
}

/* Returns whether the user would miss a name. */
static bool count_names(const struct counted_stack *counted, const struct stack *stack,
			size_t depth)
{
	const bool leaf_is_first = depth && stack->frames[0] == stack->leaf;
	bool is_missed = count_frame(counted, stack->leaf);
	size_t program_depth = SIZE_MAX;

	if (is_missed)
		miss_name(counted, stack->leaf);
	for (size_t i = leaf_is_first; i < depth; i++) {
		/* A caller in no mapping is where a stack broke off, and is counted as that. */
		if (!count_frame(counted, stack->frames[i]) || !stack->frames[i]->dso)
			continue;
		if (program_depth == SIZE_MAX)
			program_depth = stack_depth_of_program(stack, depth);
		if (i < program_depth) {
			miss_name(counted, stack->frames[i]);
			is_missed = true;
		}
	}
	return is_missed;
}

struct stack_verdict checkup_add_stack(struct checkup *checkup, const struct stack *stack,
				       const struct event *event, enum origin runtime,
				       uint64_t samples)
{
	struct stack_verdict verdict = stack_judge(stack, event);
	const bool cut_on_request =
		event_has_stacks(event) && stack->depth >= checkup->options->max_stack;
	const struct counted_stack counted = { checkup, stack->depth ? stack->frames : &stack->leaf,
					       stack->depth ? verdict.sound_depth : 1, runtime,
					       samples };

	if (verdict.health == HEALTH_DEPTH_LIMIT && !cut_on_request)
		checkup->recorded_depth = event->attr.sample_max_stack;
	else if (verdict.health == HEALTH_DEPTH_LIMIT && checkup->ignores_max_stack)
		verdict.health = HEALTH_COMPLETE;
	else if (verdict.health == HEALTH_DEPTH_LIMIT)
		checkup->cut_by_max_stack += samples;
	checkup->turn++;
	checkup->samples += samples;
	checkup->stacks[verdict.health] += samples;
	if (stack->end == STACK_END_SIGNAL_STACK)
		checkup->signal_stacks += samples;
	if (verdict.culprit)
		health_of(&counted, verdict.culprit)->cut_stacks[verdict.health] += samples;
	if (count_names(&counted, stack, verdict.sound_depth) ||
	    stack_health_is_cut(verdict.health))
		checkup->affected_samples += samples;
	if (!cut_on_request)
		count_interpreter(&counted, verdict.health == HEALTH_COMPLETE);
	return verdict;
}

static int compare_binaries(const void *left, const void *right)
{
	const struct binary_health *a = left, *b = right;

	if (a->unnamed_frames != b->unnamed_frames)
		return COMPARE(b->unnamed_frames, a->unnamed_frames);
	return COMPARE(dso_rank(a->dso), dso_rank(b->dso));
}

void checkup_finish(struct checkup *checkup)
{
	vector_sort(&checkup->binaries, compare_binaries);
	checkup->lost = losses_count(checkup->session);
}

static void add_all(uint64_t *sums, const uint64_t *parts, size_t count)
{
	for (size_t i = 0; i < count; i++)
		sums[i] += parts[i];
}

static void add_binary(struct binary_health *sum, const struct binary_health *part)
{
	sum->dso = part->dso;
	sum->is_seen = true;
	sum->origin = MAX(sum->origin, part->origin);
	sum->passing.samples += part->passing.samples;
	sum->unnamed_frames += part->unnamed_frames;
	sum->unnamed.samples += part->unnamed.samples;
	sum->interpreted += part->interpreted;
	add_all(sum->cut_stacks, part->cut_stacks, HEALTH_COUNT);
}

/* All that checkup_add_stack() counts. */
static void add_part(struct checkup *sum, const struct checkup *part)
{
	sum->samples += part->samples;
	sum->affected_samples += part->affected_samples;
	sum->recorded_depth = MAX(sum->recorded_depth, part->recorded_depth);
	sum->cut_by_max_stack += part->cut_by_max_stack;
	sum->signal_stacks += part->signal_stacks;
	sum->frames += part->frames;
	sum->unnamed_frames += part->unnamed_frames;
	add_all(sum->stacks, part->stacks, HEALTH_COUNT);
	add_all(sum->interpreted, part->interpreted, ORIGIN_COUNT);
	for (size_t i = 0; i < UNNAMED_REASON_COUNT; i++)
		sum->unnamed[i].samples += part->unnamed[i].samples;
	vector_for_each(binary, &part->binaries) {
		if (binary->is_seen)
			add_binary(vector_at(&sum->binaries, dso_rank(binary->dso)), binary);
	}
}

static struct checkup empty_checkup(const struct profile *profile)
{
	return (struct checkup){ profile->session, stacks_options(profile->stacks),
				 .ignores_max_stack = true };
}

struct survey {
	const struct profile *profile;
	struct checkup *sum;
	size_t parts;
	pthread_mutex_t lock;
};

static void survey_part(void *context, size_t number)
{
	struct survey *survey = context;
	const struct profile *profile = survey->profile;
	const size_t end = profile->rows.count * (number + 1) / survey->parts;
	CLEANUP(checkup_deinit) struct checkup part = empty_checkup(profile);

	for (size_t i = profile->rows.count * number / survey->parts; i < end; i++) {
		const struct profile_row *row = profile_row_in_turn(profile, i);
		/* A history of branches is no stack. */
		const struct stack alone = { .leaf = row->stack->leaf };

		if (row->metric->event && row->activity == ACTIVITY_ANY)
			checkup_add_stack(&part,
					  profile_uses_branches(profile) ? &alone : row->stack,
					  row->metric->event, ORIGIN_OTHER, row->samples);
	}
	pthread_mutex_lock(&survey->lock);
	add_part(survey->sum, &part);
	pthread_mutex_unlock(&survey->lock);
}

void checkup_of_profile(struct checkup *checkup, const struct profile *profile)
{
	const unsigned jobs = profile->session->options.jobs;
	/* Each part has a table of all binaries, so there are few. */
	const size_t parts = MIN(1 + profile->rows.count / FEWEST_ROWS_IN_PART, 4 * (size_t)jobs);

	*checkup = empty_checkup(profile);
	parallel_for(jobs, parts, survey_part,
		     &(struct survey){ profile, checkup, parts, PTHREAD_MUTEX_INITIALIZER });
	checkup_finish(checkup);
}

void checkup_deinit(struct checkup *checkup)
{
	vector_deinit(&checkup->binaries);
}
