#include "util/doctor/spot-check.h"

#include "util/symbol/origin.h"

#define MOST_STACKS 500
#define FEWEST_STACKS 20

/* The rest of a longer recording is not read. */
#define MOST_SAMPLES_READ 500000

struct spot_checker {
	struct stacks *stacks;
	uint64_t stride, seen;
	uint64_t health[HEALTH_COUNT], in_generated_code[HEALTH_COUNT];
};

static struct error *see_sample(void *context, const struct sample *sample, struct thread *thread)
{
	struct spot_checker *checker = context;

	/* By a hash, since a fixed stride could follow one event or one thread. */
	if (hash_pair(checker->seen++, 0) % checker->stride || !event_has_stacks(sample->event))
		return NULL;

	const struct stack *whole = stacks_of_sample(checker->stacks, sample, thread);
	const size_t first = stack_first_user_frame(whole);

	if (first == whole->depth || !whole->frames[first]->map)
		return NULL;

	/* Without the kernel's frames, whose symbols are slow to read. */
	const struct stack *user =
		stacks_intern(checker->stacks, whole->frames[first], whole->frames + first,
			      whole->depth - first, whole->end);
	const struct stack_verdict verdict = stack_judge(user, sample->event);

	checker->health[verdict.health]++;
	checker->in_generated_code[verdict.health] += dso_is_generated(verdict.culprit);
	return NULL;
}
DEFINE_EACH_SAMPLE(see_samples, see_sample)

static void sum_up(struct spot_check *check, const struct spot_checker *checker)
{
	check->cause = HEALTH_COPY_TOO_SMALL;
	for (enum stack_health health = HEALTH_COMPLETE; health < HEALTH_COUNT; health++) {
		check->stacks += checker->health[health];
		if (!stack_health_is_cut(health))
			continue;
		check->cut += checker->health[health];
		if (checker->health[health] > checker->health[check->cause])
			check->cause = health;
	}
	check->is_in_generated_code =
		checker->in_generated_code[check->cause] > checker->health[check->cause] / 2;
}

struct error *spot_check_run(struct spot_check *check, const char *path, uint64_t samples,
			     const char *cache)
{
	const struct session_options options = { { .build_id_cache = cache, .only_stacks = true },
						 .jobs = 1 };
	CLEANUP(notes_destroy_cleanup) struct notes *notes = notes_create();
	CLEANUP(recording_close_cleanup) struct recording *recording = NULL;

	*check = (struct spot_check){ 0 };
	if (samples < FEWEST_STACKS)
		return NULL;
	TRY(recording_open(path, notes, &recording));
	if (!recording_has_stacks(recording))
		return NULL;
	vector_for_each(event, &recording->events.list)
		check->copy_size = MAX(check->copy_size, (*event)->attr.sample_stack_user);

	CLEANUP(session_destroy_cleanup)
	struct session *session = session_create(recording, &options, NULL);
	CLEANUP(stacks_destroy_cleanup)
	struct stacks *stacks =
		stacks_create(session, &(struct stack_options){ DEFAULT_MAX_STACK });
	struct spot_checker checker = { stacks, MIN(samples, MOST_SAMPLES_READ) / MOST_STACKS + 1 };

	session_add_tool(session, &(struct tool){ &checker, .samples = see_samples });
	while (session->state != STREAM_ENDED && checker.seen < MOST_SAMPLES_READ)
		TRY(session_step(session));
	sum_up(check, &checker);
	return NULL;
}

bool spot_check_finds_most_cut(const struct spot_check *check)
{
	return check->stacks >= FEWEST_STACKS && check->cut > check->stacks / 2;
}
