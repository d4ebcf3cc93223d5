#include "util/code/timer-access.h"

#include "util/code/loops.h"
#include "util/code/nearby.h"
#include "util/code/write-back.h"

#define MOST_WAYS 8
#define OUTWEIGHS 2

struct way {
	struct way_in in;
	const struct instruction *access; /* that a sample would have waited for, or NULL */
	bool writes;
	bool enters_loop;
};

/* What is the same for every sample at one instruction. */
struct timer_site {
	enum timer_outcome outcome; /* TIMER_ACCESS if it depends on the sample */
	struct code_point point;    /* its function is NULL if the code is not known */
	size_t way_count;
	struct way *ways;
};

const char *timer_outcome_text(enum timer_outcome outcome)
{
	static const char *const texts[] = {
		[TIMER_ACCESS] = "after a memory access",
		[TIMER_NO_ACCESS] = "after no memory access",
		[TIMER_THREAD_LOCAL] = "after thread-local data",
		[TIMER_KERNEL] = "in the kernel",
		[TIMER_CODE_MISSING] = "without a binary to decode",
		[TIMER_UNDECODABLE] = "in undecodable code",
		[TIMER_JUMP_TARGET] = "at a jump target",
		[TIMER_REGISTER_OVERWRITTEN] = "with a register overwritten",
		[TIMER_REGISTER_UNSAMPLED] = "with a register not sampled",
	};

	return texts[outcome];
}

void timer_decoder_deinit(struct timer_decoder *decoder)
{
	vector_deinit(&decoder->sites);
	table_deinit(&decoder->samples_at);
	table_deinit(&decoder->last_loads);
	arena_deinit(&decoder->arena);
}

static struct code_point point_of(const struct timer_site *site, const struct instruction *at)
{
	return code_step(site->point, at - code_instruction(site->point));
}

static bool is_access(const struct instruction *instruction)
{
	return instruction->access_size && instruction->flow == FLOW_NEXT;
}

/* Processors may fuse a comparison with its branch, and then interrupt only after both. */
static const struct instruction *awaited_access(const struct way_in *way)
{
	const struct instruction *last = way->steps[0];

	if (is_access(last))
		return last;
	if (way->count < 2 || last->flow != FLOW_BRANCH)
		return NULL;

	const struct instruction *compare = way->steps[1];

	return is_access(compare) && !compare->stores && !compare->written &&
			       !compare->control.keeps_flags
		       ? compare
		       : NULL;
}

static void find_ways(struct timer_decoder *decoder, struct timer_site *site)
{
	struct code_point lasts[MOST_WAYS];
	const size_t count = code_predecessors(site->point, lasts, MOST_WAYS);
	struct code_loop loop;
	const bool is_in_loop = count > 1 && loop_around(site->point, &loop);

	if (count > MOST_WAYS) {
		if (site->point.index && is_access(code_instruction(site->point) - 1))
			site->outcome = TIMER_JUMP_TARGET;
		return;
	}
	site->way_count = count;
	site->ways = ARENA_ARRAY(&decoder->arena, struct way, MAX(count, 1));
	for (size_t i = 0; i < count; i++) {
		struct way *way = &site->ways[i];

		way->in = way_in_ending_with(lasts[i]);
		way->access = awaited_access(&way->in);
		way->writes = way->access && access_is_written_back(point_of(site, way->access));
		way->enters_loop = is_in_loop && way->in.steps[0] < loop.first;
	}
}

static const struct timer_site *site_of(struct timer_decoder *decoder, const struct frame *frame)
{
	static const enum timer_outcome outcomes[] = {
		[CODE_FOUND] = TIMER_ACCESS,
		[CODE_MISSING] = TIMER_CODE_MISSING,
		[CODE_UNDECODABLE] = TIMER_UNDECODABLE,
	};
	struct timer_site **place = vector_at(&decoder->sites, frame->index);

	if (*place)
		return *place;

	struct timer_site *site = *place = ARENA_NEW(&decoder->arena, struct timer_site);

	site->outcome = frame->mode == MODE_USER
				? outcomes[code_find(decoder->code, frame, &site->point)]
				: TIMER_KERNEL;
	if (site->outcome == TIMER_ACCESS)
		find_ways(decoder, site);
	return site;
}

/* One sample, while it is decoded. */
struct decoding {
	struct timer_decoder *decoder;
	const struct timer_site *site;
	const struct sample *sample;
	uint64_t thread;
	struct timer_result *result;
	struct register_values values, before[MOST_STEPS];
};

static uint64_t samples_at(const struct decoding *decoding, const struct instruction *instruction)
{
	const uint64_t *count = table_get(&decoding->decoder->samples_at,
					  hash_pair(decoding->thread, (uintptr_t)instruction));

	return count ? *count : 0;
}

static void count_sample(const struct decoding *decoding)
{
	struct timer_decoder *decoder = decoding->decoder;
	const uint64_t key = hash_pair(decoding->thread, (uintptr_t)decoding->result->sampled);
	uint64_t *count = table_get(&decoder->samples_at, key);

	if (!count) {
		count = ARENA_NEW(&decoder->arena, uint64_t);
		table_add(&decoder->samples_at, key, count);
	}
	++*count;
}

/* Whether the thread has been sampled on the stretch of the way that no other way shares. */
static bool was_seen_on(const struct decoding *decoding, const struct way_in *way)
{
	for (size_t i = 0; i < way->count && way->steps[i]->flow == FLOW_NEXT; i++) {
		if (way->steps[i] != decoding->result->sampled &&
		    samples_at(decoding, way->steps[i]))
			return true;
	}
	return false;
}

/*
 * Jumps are quick. So a thread with far more samples here than on another way's jump is waiting for
 * the access, provided that it makes it at all.
 */
static bool outweighs(const struct decoding *decoding, const struct way *way,
		      const struct way *rival)
{
	const struct instruction *jump = rival->in.steps[0];
	const uint64_t at_jump = samples_at(decoding, jump);

	if (rival->enters_loop && !way->enters_loop)
		return true;
	if (rival->access || (way->enters_loop && !way->access->control.atomicity))
		return false;
	if (jump->flow == FLOW_JUMP && !at_jump)
		return true;
	return was_seen_on(decoding, &way->in) &&
	       samples_at(decoding, decoding->result->sampled) > OUTWEIGHS * at_jump;
}

static bool replay(struct decoding *decoding, const struct way *way)
{
	return way_in_replay(&way->in, decoding->site->point, decoding->sample, &decoding->values,
			     decoding->before);
}

/* The way by which the thread came, with its registers replayed; or NULL and the outcome. */
static const struct way *choose_way(struct decoding *decoding)
{
	const struct timer_site *site = decoding->site;
	const struct way *possible[MOST_WAYS];
	size_t count = 0;

	for (size_t i = 0; i < site->way_count; i++) {
		if (replay(decoding, &site->ways[i]) || site->way_count == 1)
			possible[count++] = &site->ways[i];
	}
	for (size_t i = 0; i < count; i++) {
		bool wins = count == 1 || possible[i]->access;

		for (size_t rival = 0; wins && rival < count; rival++)
			wins = rival == i || outweighs(decoding, possible[i], possible[rival]);
		if (wins && site->way_count > 1)
			replay(decoding, possible[i]);
		if (wins)
			return possible[i];
	}
	for (size_t i = 0; i < count; i++) {
		if (possible[i]->access)
			decoding->result->outcome = TIMER_JUMP_TARGET;
	}
	return NULL;
}

static enum timer_outcome locate_awaited(const struct decoding *decoding, const struct way *way)
{
	const struct operand *operand = &way->access->operand;
	const size_t step = way->access != way->in.steps[0];
	struct timer_access *access = &decoding->result->access;
	uint64_t sum, indexed;

	if (way->access->control.is_thread_local)
		return TIMER_THREAD_LOCAL;
	if (!timer_access_locate(access, decoding->site->point, way->access,
				 &decoding->before[step]))
		return values_sum(&decoding->values, operand, &sum, &indexed)
			       ? TIMER_REGISTER_OVERWRITTEN
			       : TIMER_REGISTER_UNSAMPLED;
	access->writes = way->writes;
	return TIMER_ACCESS;
}

void timer_decode(struct timer_decoder *decoder, const struct frame *frame,
		  const struct sample *sample, uint64_t thread, struct timer_result *result)
{
	const struct timer_site *site = site_of(decoder, frame);

	*result = (struct timer_result){ .outcome = site->outcome };
	if (site->outcome != TIMER_ACCESS)
		return;
	result->outcome = TIMER_NO_ACCESS;
	result->sampled = code_instruction(site->point);

	struct decoding decoding = { decoder, site,   sample,
				     thread,  result, values_of_sample(site->point, sample) };

	count_sample(&decoding);

	const struct way *way = choose_way(&decoding);

	if (way && way->access)
		result->outcome = locate_awaited(&decoding, way);

	const struct surroundings around = { decoder, site->point, thread, result };

	nearby_add_following(&around, &decoding.values);
	for (size_t step = 0; way && step < way->in.count; step++)
		nearby_add(&around, way->in.steps[step], &decoding.before[step]);
}
