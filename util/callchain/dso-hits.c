#include "util/callchain/dso-hits.h"

#include "util/callchain/stacks.h"

struct hit_finder {
	struct session *session;
	struct stacks *stacks;
	enum hit_reach reach;
};

static void touch(const struct hit_finder *collection, const struct thread *thread,
		  uint64_t address)
{
	stacks_frame_at(collection->stacks, thread,
			machine_mode_of_address(&collection->session->machine, thread, address),
			address);
}

static struct error *take_sample(void *context, const struct sample *sample, struct thread *thread)
{
	const struct hit_finder *collection = context;

	stacks_frame_at(collection->stacks, thread, sample->mode, sample->ip);
	if (collection->reach == HITS_OWN_ADDRESS)
		return NULL;
	stacks_of_sample(collection->stacks, sample, thread);
	if (sample->address)
		touch(collection, thread, sample->address);
	for (size_t i = 0; i < sample->branches.count; i++) {
		touch(collection, thread, sample->branches.entries[i].from);
		touch(collection, thread, sample->branches.entries[i].to);
	}
	return NULL;
}
DEFINE_EACH_SAMPLE(take_samples, take_sample)

struct error *dso_hits_collect(struct session *session, enum hit_reach reach, struct dso_list *hits)
{
	const struct stack_options options = { .max_stack = UINT16_MAX, .is_quiet = true };
	CLEANUP(stacks_destroy_cleanup) struct stacks *stacks = stacks_create(session, &options);
	struct hit_finder collection = { session, stacks, reach };

	TRY(session_run(session,
			&(struct tool){ .context = &collection, .samples = take_samples }));

	AUTO_FREE bool *is_hit = xcalloc(dsos_count(session->dsos), sizeof(*is_hit));

	vector_for_each(frame, &stacks_frames(stacks)->list) {
		if ((*frame)->dso)
			is_hit[(*frame)->dso->index] = true;
	}
	for (size_t i = 0; i < dsos_count(session->dsos); i++) {
		if (is_hit[i])
			vector_push(&hits->dsos, dsos_at(session->dsos, i));
	}
	return NULL;
}
