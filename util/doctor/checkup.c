#include "util/doctor/checkup.h"

#include "util/session/losses.h"

#define USUAL_STACK_LIMIT (8 * MIB)

struct stack_tally {
	const struct event *event;
	uint64_t samples;
};

/* Where a thread's stack was, to tell how large a copy would have held all of it. */
struct thread_stack {
	uint64_t top;	     /* that complete stacks reached; 0 if none did */
	uint64_t lowest_cut; /* stack pointer of a sample whose copy ran out; 0 if none did */
	uint64_t most_wanted;
};

struct throttling {
	uint64_t since; /* 0 while the event runs */
};

struct examination {
	struct checkup *checkup;
	struct stacks *stacks;
	VECTOR(struct stack_tally) tallies;  /* by stack */
	VECTOR(struct thread_stack) threads; /* by thread */
	struct table throttled;
	struct arena arena;
};

static void measure_stack(struct examination *exam, const struct sample *sample,
			  const struct thread *thread)
{
	const struct callchain_cursor *cursor = stacks_latest_cursor(exam->stacks);
	struct thread_stack *stack = vector_at(&exam->threads, thread->index);

	exam->checkup->has_unwound_stacks = true;
	/* A sample inside an exec still has the old image's stack. */
	if (cursor->end == STACK_END_COMPLETE && sample->mode == MODE_USER)
		stack->top = cursor->stack_top;
	if (cursor->end != STACK_END_COPY_TOO_SMALL)
		return;
	exam->checkup->copy_size = MAX(exam->checkup->copy_size, sample->user_stack_capacity);
	exam->checkup->copies_stopped_early +=
		sample->user_stack_size < sample->user_stack_capacity;
	stack->lowest_cut = stack->lowest_cut ? MIN(stack->lowest_cut, cursor->stack_bottom)
					      : cursor->stack_bottom;
	stack->most_wanted = MAX(stack->most_wanted, cursor->stack_top - cursor->stack_bottom);
}

static struct error *see_sample(void *context, const struct sample *sample, struct thread *thread)
{
	struct examination *exam = context;
	const struct event *event = sample->event;
	const struct stack *stack = stacks_of_sample(exam->stacks, sample, thread);
	struct stack_tally *tally = vector_at(&exam->tallies, stack->index);

	tally->event = event;
	tally->samples++;
	sample_widen_span(sample, &exam->checkup->first_time, &exam->checkup->last_time);
	exam->checkup->is_statistical |=
		event->attr.type != PERF_TYPE_TRACEPOINT &&
		(event->attr.sample_period > 1 || (event->attr.flags & ATTR_FREQ));
	exam->checkup->has_lbr_stacks |= event_has_lbr_call_stack(event);
	if (sample_has_stack_copy(sample))
		measure_stack(exam, sample, thread);
	return NULL;
}

static struct error *see_record(void *context, const struct record *record)
{
	struct examination *exam = context;

	if (record->type != PERF_RECORD_THROTTLE && record->type != PERF_RECORD_UNTHROTTLE)
		return NULL;

	const struct throttle_record *throttle = &record->throttle;
	struct throttling *state = table_get(&exam->throttled, throttle->stream_id);

	if (!state) {
		state = ARENA_NEW(&exam->arena, struct throttling);
		table_add(&exam->throttled, throttle->stream_id, state);
	}
	if (record->type == PERF_RECORD_UNTHROTTLE && state->since && throttle->time > state->since)
		exam->checkup->throttled_time += throttle->time - state->since;
	state->since = record->type == PERF_RECORD_THROTTLE ? throttle->time : 0;
	return NULL;
}

static struct binary_health *health_of(struct checkup *checkup, struct dso *dso)
{
	struct binary_health *binary = vector_at(&checkup->binaries, dso_rank(dso));

	binary->dso = dso;
	return binary;
}

static void count_frame(struct checkup *checkup, const struct stack *stack,
			const struct frame *frame, bool calls_main, uint64_t samples)
{
	checkup->frames += samples;
	if (!frame_lacks_name(frame))
		return;

	struct binary_health *binary = health_of(checkup, frame->dso);
	const bool matters = frame == stack->leaf ||
			     (!calls_main && frame->dso && dso_is_unavailable(frame->dso));

	checkup->unnamed_frames += samples;
	binary->unnamed_frames += samples;
	if (matters && binary->last_counted != stack->index + 1) {
		binary->last_counted = stack->index + 1;
		binary->unnamed_samples += samples;
	}
}

static void count_stack(struct checkup *checkup, const struct stack *stack,
			const struct stack_tally *tally)
{
	const struct stack_verdict verdict = stack_judge(stack, tally->event);
	const size_t main_depth = stack_depth_to_main(stack, verdict.sound_depth);

	checkup->samples += tally->samples;
	checkup->stacks[verdict.health] += tally->samples;
	if (stack_is_affected(stack, &verdict))
		checkup->affected_samples += tally->samples;
	if (verdict.culprit)
		health_of(checkup, verdict.culprit)->cut_stacks[verdict.health] += tally->samples;
	if (!stack->depth || stack->frames[0] != stack->leaf)
		count_frame(checkup, stack, stack->leaf, false, tally->samples);
	for (size_t i = 0; i < verdict.sound_depth; i++)
		count_frame(checkup, stack, stack->frames[i], i > main_depth, tally->samples);
}

static void size_copy(struct checkup *checkup, const struct examination *exam)
{
	checkup->copy_needed_is_known = true;
	vector_for_each(stack, &exam->threads) {
		const uint64_t depth = stack->top - stack->lowest_cut;
		const bool known = depth >= stack->most_wanted && depth < USUAL_STACK_LIMIT;

		if (!stack->lowest_cut)
			continue;
		checkup->copy_needed_is_known &= known;
		checkup->copy_needed =
			MAX(checkup->copy_needed, known ? depth : stack->most_wanted);
	}
}

static int compare_binaries(const void *left, const void *right)
{
	const struct binary_health *a = left, *b = right;

	if (a->unnamed_frames != b->unnamed_frames)
		return COMPARE(b->unnamed_frames, a->unnamed_frames);
	return COMPARE(dso_rank(a->dso), dso_rank(b->dso));
}

static void examination_deinit(struct examination *exam)
{
	stacks_destroy(exam->stacks);
	vector_deinit(&exam->tallies);
	vector_deinit(&exam->threads);
	table_deinit(&exam->throttled);
	arena_deinit(&exam->arena);
}

struct error *checkup_run(struct checkup *checkup, struct session *session,
			  const struct stack_options *options)
{
	CLEANUP(examination_deinit)
	struct examination exam = { checkup, stacks_create(session, options) };

	*checkup = (struct checkup){ .session = session };
	TRY(session_run(session,
			&(struct tool){ &exam, .record = see_record, .sample = see_sample }));
	TRY(frames_resolve(stacks_frames(exam.stacks), false, session->options.jobs,
			   session->progress));
	for (size_t i = 0; i < exam.tallies.count; i++) {
		if (exam.tallies.items[i].samples)
			count_stack(checkup, stacks_at(exam.stacks, i), &exam.tallies.items[i]);
	}
	size_copy(checkup, &exam);
	vector_sort(&checkup->binaries, compare_binaries);
	checkup->lost = losses_count(session);
	checkup->throttles = session->stats.records[PERF_RECORD_THROTTLE];
	return NULL;
}

void checkup_deinit(struct checkup *checkup)
{
	vector_deinit(&checkup->binaries);
}
