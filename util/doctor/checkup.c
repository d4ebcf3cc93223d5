#include "util/doctor/checkup.h"

#include "util/doctor/frameless.h"
#include "util/doctor/tally.h"
#include "util/profile/event-metrics.h"

#define USUAL_STACK_LIMIT (8 * MIB)

struct thread_tally {
	/* Where its stack was, to tell how large a copy would have held all of it. */
	uint64_t top;	     /* that complete stacks reached; 0 if none did */
	uint64_t lowest_cut; /* stack pointer of a sample whose copy ran out; 0 if none did */
	uint64_t most_wanted;

	/* What the first clock to sample it in user space alone saw. */
	const struct event *clock;
	uint64_t first_time;
	struct user_time user_time;
};

struct throttling {
	uint64_t since; /* 0 while the event runs */
};

struct examination {
	struct checkup *checkup;
	struct stacks *stacks;
	struct profile profile;
	VECTOR(struct thread_tally) threads; /* by thread */
	struct table throttled;
	struct table runtimes; /* of enum origin, by pid */
	struct unwind_rules rules;
	struct arena arena;
};

static void measure_stack(struct examination *exam, const struct sample *sample,
			  struct thread_tally *thread)
{
	const struct callchain_cursor *cursor = stacks_latest_cursor(exam->stacks);

	exam->checkup->has_unwound_stacks = true;
	/* A sample inside an exec still has the old image's stack. */
	if (cursor->end == STACK_END_COMPLETE && sample->mode == MODE_USER)
		thread->top = cursor->stack_top;
	if (cursor->end != STACK_END_COPY_TOO_SMALL)
		return;
	exam->checkup->copy_size = MAX(exam->checkup->copy_size, sample->user_stack_capacity);
	exam->checkup->copies_stopped_early +=
		sample->user_stack_size < sample->user_stack_capacity;
	thread->lowest_cut = thread->lowest_cut ? MIN(thread->lowest_cut, cursor->stack_bottom)
						: cursor->stack_bottom;
	thread->most_wanted = MAX(thread->most_wanted, cursor->stack_top - cursor->stack_bottom);
}

/* How much of the stack it would have taken is no longer known. */
static void measure_stored_stack(struct checkup *checkup, const struct sample *sample)
{
	checkup->has_unwound_stacks = true;
	if (stored_stack_end(sample) != STACK_END_COPY_TOO_SMALL)
		return;
	checkup->copy_size = MAX(checkup->copy_size, sample->event->attr.sample_stack_user);
	checkup->copies_stopped_early += !!(sample->misc & MISC_COPY_STOPPED_EARLY);
	checkup->copy_needed_is_known = false;
}

static void measure_user_time(struct thread_tally *tally, const struct sample *sample,
			      const struct thread *thread)
{
	if (!tally->clock) {
		tally->clock = sample->event;
		tally->first_time = sample->at.time;
		tally->user_time.thread = thread;
	} else if (tally->clock == sample->event && sample->at.time > tally->first_time) {
		tally->user_time.span = sample->at.time - tally->first_time;
		tally->user_time.sampled +=
			MIN(sample->period, UINT64_MAX - tally->user_time.sampled);
	}
}

static enum origin runtime_of(const struct examination *exam, const struct thread *thread)
{
	const enum origin *runtime = table_get(&exam->runtimes, (uint32_t)thread->pid);

	if (!runtime)
		runtime = table_get(&exam->runtimes, (uint32_t)thread->parent_pid);
	return runtime ? *runtime : ORIGIN_OTHER;
}

static void see_sample(struct examination *exam, const struct sample *sample,
		       const struct thread *thread)
{
	const struct event *event = sample->event;
	struct thread_tally *thread_tally = vector_at(&exam->threads, thread->index);

	sample_widen_span(sample, &exam->checkup->first_time, &exam->checkup->last_time);
	exam->checkup->has_lbr_stacks |= event_has_lbr_call_stack(event);
	if (sample_has_stack_copy(sample))
		measure_stack(exam, sample, thread_tally);
	else if (stored_stack_end(sample))
		measure_stored_stack(exam->checkup, sample);
	if (event_is_clock(event) && (event->attr.flags & ATTR_EXCLUDE_KERNEL))
		measure_user_time(thread_tally, sample, thread);
}

/* A stack copy is measured as soon as it is unwound, so it ends a batch. */
static struct error *see_samples(void *context, const struct thread_sample *samples, size_t count)
{
	struct examination *exam = context;

	for (size_t i = 0, added = 0; i < count; i++) {
		if (i + 1 == count || sample_has_stack_copy(samples[i].sample)) {
			TRY(profile_add_samples(&exam->profile, samples + added, i + 1 - added));
			added = i + 1;
		}
		see_sample(exam, samples[i].sample, samples[i].thread);
	}
	return NULL;
}

static struct error *see_mmap(void *context, const struct record *record)
{
	struct examination *exam = context;
	const enum origin runtime = runtime_of_path(record->mmap.path);
	enum origin *known = table_get(&exam->runtimes, (uint32_t)record->mmap.pid);

	if (origin_is_runtime(runtime) && known)
		*known = runtime;
	else if (origin_is_runtime(runtime))
		table_add(&exam->runtimes, (uint32_t)record->mmap.pid,
			  arena_copy(&exam->arena, &runtime, sizeof(runtime)));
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

static void count_skipped_callers(struct examination *exam, const struct profile_row *row,
				  size_t depth)
{
	const struct stack *stack = row->stack;
	const uint64_t samples = row->samples;
	struct checkup *checkup = exam->checkup;
	const struct unwind_arch *arch =
		unwind_arch_of(features_elf_machine(&checkup->session->recording->features),
			       &(struct registers){ 0 });
	bool skips = false;

	for (size_t i = stack_first_user_frame(stack); arch && i < depth; i++) {
		const struct frame *frame = stack->frames[i];
		struct binary_health *binary = &checkup->binaries.items[dso_rank(frame->dso)];

		/* Go's rules count from the stack pointer, with or without a frame. */
		if (binary->origin == ORIGIN_GO || frame_is_named(frame, "main"))
			continue;

		const enum framing framing = frame_framing(&exam->rules, arch, frame);

		/* A sampled link register gives a leaf its caller. */
		if (framing == FRAMING_LEAF && arch->has_link_register &&
		    event_samples(row->metric->event, PERF_SAMPLE_REGS_USER))
			continue;
		skips |= framing != FRAMING_KEPT;
		if (framing == FRAMING_OMITTED) {
			binary->without_frames += samples;
			checkup->without_frames += samples;
			break;
		}
	}
	checkup->skipped_callers += skips ? samples : 0;
}

static void count_row(struct examination *exam, const struct profile_row *row)
{
	const struct stack_verdict verdict =
		checkup_add_stack(exam->checkup, row->stack, row->metric->event,
				  runtime_of(exam, row->thread), row->samples);

	if (verdict.health == HEALTH_COMPLETE &&
	    stack_is_of_frame_pointers(row->stack, row->metric->event))
		count_skipped_callers(exam, row,
				      stack_depth_of_program(row->stack, verdict.sound_depth));
}

static void survey_threads(struct checkup *checkup, const struct examination *exam)
{
	vector_for_each(thread, &exam->threads) {
		const uint64_t depth = thread->top - thread->lowest_cut;
		const bool known = depth >= thread->most_wanted && depth < USUAL_STACK_LIMIT;

		if (checkup->lacks_kernel && thread->user_time.sampled > checkup->user_time.sampled)
			checkup->user_time = thread->user_time;
		if (!thread->lowest_cut)
			continue;
		checkup->copy_needed_is_known &= known;
		checkup->copy_needed =
			MAX(checkup->copy_needed, known ? depth : thread->most_wanted);
	}
}

static void survey_events(struct checkup *checkup)
{
	uint64_t common_flags = UINT64_MAX;

	vector_for_each(event, &checkup->session->recording->events.list) {
		const struct event_attr *attr = &(*event)->attr;

		if (event_is_dummy(*event) || attr->type == PERF_TYPE_TRACEPOINT ||
		    !(attr->sample_period > 1 || (attr->flags & ATTR_FREQ)))
			continue;
		checkup->is_statistical = true;
		common_flags &= attr->flags;
	}
	checkup->lacks_kernel = checkup->is_statistical && (common_flags & ATTR_EXCLUDE_KERNEL);
	checkup->lacks_user_space = checkup->is_statistical && (common_flags & ATTR_EXCLUDE_USER);
}

static void examination_deinit(struct examination *exam)
{
	unwind_rules_deinit(&exam->rules);
	stacks_destroy(exam->stacks);
	profile_deinit(&exam->profile);
	vector_deinit(&exam->threads);
	table_deinit(&exam->throttled);
	table_deinit(&exam->runtimes);
	arena_deinit(&exam->arena);
}

struct error *checkup_run(struct checkup *checkup, struct session *session,
			  const struct stack_options *options)
{
	CLEANUP(examination_deinit)
	struct examination exam = { checkup, stacks_create(session, options) };

	*checkup = (struct checkup){ session, options, .copy_needed_is_known = true };
	profile_init(&exam.profile, session, exam.stacks, NULL, NULL);
	profile_count_each_event(&exam.profile);
	TRY(session_run(session, &(struct tool){ &exam, .record = see_record,
						 .samples = see_samples, .mmap = see_mmap }));
	TRY(profile_finish(&exam.profile));
	for (size_t i = 0; i < exam.profile.rows.count; i++)
		count_row(&exam, profile_row_in_turn(&exam.profile, i));
	survey_events(checkup);
	survey_threads(checkup, &exam);
	checkup->throttles = session->stats.records[PERF_RECORD_THROTTLE];
	checkup_finish(checkup);
	return NULL;
}

uint64_t checkup_suggested_copy_size(const struct checkup *checkup)
{
	const uint64_t with_margin = checkup->copy_needed + checkup->copy_needed / 8;

	if (!checkup->stacks[HEALTH_COPY_TOO_SMALL])
		return 0;
	return checkup->copy_needed_is_known
		       ? MIN(roundup(with_margin, COPY_GRAIN), LARGEST_STACK_COPY)
		       : LARGEST_STACK_COPY;
}
