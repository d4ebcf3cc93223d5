/* Setting a feed up: its events, and what -g can afford. */
#include "util/callchain/convert.h"
#include "util/events/registers.h"
#include "util/events/sampling.h"
#include "util/events/stack-choice.h"
#include "util/record/feed.h"
#include "util/record/topology.h"
#include "util/symbol/build-id-cache.h"

static struct error *open_and_map(struct feed *feed, struct requests *requests, struct notes *notes)
{
	const struct record_options *options = feed->setup.options;

	for (;;) {
		open_events_deinit(&feed->events);
		TRY(open_events_init(&feed->events, requests, feed->setup.target, notes));

		struct error *error =
			open_events_map(&feed->events, requests, options->ring_size, notes);

		if (!error || !requests->ring_factor)
			return error;
		error_free(error);
		stack_choice_shorten(requests, options->sampling.user_registers, notes);
	}
}

/* A PMU may have one precise counter only, which two events would have to take turns on. */
static bool lower_precision(struct requests *requests)
{
	bool was_precise = false;

	vector_for_each(request, &requests->list) {
		was_precise |= attr_precise_ip(&request->attr) > 0;
		request_set_precision(request, 0);
	}
	return was_precise;
}

/* The unwinder gets samples and spares alike as those of one event. */
static void join_with_copies(struct feed *feed)
{
	for (size_t i = 0; i < feed->copies.requests.list.count; i++) {
		const struct request *copying = &feed->copies.requests.list.items[i];
		struct request *request = &feed->given.list.items[i];

		request_unwind(request, copying->attr.sample_stack_user);
		request->attr.sample_regs_user = copying->attr.sample_regs_user;
		request_set_precision(request, attr_precise_ip(&copying->attr));
		vector_for_each(id, &copying->ids)
			vector_push(&request->ids, *id);
	}
}

static struct error *add_copies(struct feed *feed, struct notes *notes)
{
	struct requests *requests = feed->setup.requests;
	CLEANUP(requests_deinit) struct requests wanted = requests_copy(requests);
	const bool was_precise = lower_precision(requests);

	if (was_precise)
		TRY(open_and_map(feed, requests, notes));

	struct error *refusal = copy_events_open(&feed->copies, &wanted, feed->setup.target,
						 feed->setup.options->ring_size);

	if (!refusal) {
		notes_add(notes, NOTE_WARNING, "-g: unwinding stacks while recording");
		return NULL;
	}
	notes_add_error(notes, error_wrap(refusal, "-g: following frame pointers"));
	for (size_t i = 0; i < wanted.list.count; i++)
		request_set_precision(&requests->list.items[i],
				      attr_precise_ip(&wanted.list.items[i].attr));
	return was_precise ? open_and_map(feed, requests, notes) : NULL;
}

static void settle_events(struct feed *feed)
{
	/* A sample that is not unwound needs the link register. */
	const uint64_t kept_registers =
		feed->setup.options->sampling.user_registers | registers_leaf_caller_mask();

	feed->given = requests_copy(feed->setup.requests);
	join_with_copies(feed);
	feed->stored = requests_copy(&feed->given);
	vector_for_each(request, &feed->stored.list) {
		if (request->unwinds)
			attr_convert_copies(&request->attr, kept_registers);
	}
}

static struct error *describe(struct feed *feed)
{
	describe_host(&feed->description, feed->setup.version);
	describe_topology(&feed->description, &feed->setup.target->online_cpus);
	if (requests_sample(&feed->stored, PERF_SAMPLE_PHYS_ADDR))
		describe_memory_blocks(&feed->description);
	return describe_events(&feed->description, &feed->stored);
}

static struct error *start_tally(struct feed *feed)
{
	const struct build_id_options *build_ids = &feed->setup.options->build_ids;
	const struct request *tracker = requests_tracker(&feed->given);
	struct record_tally *tally = &feed->tally;

	if (!build_ids->none && !build_ids->no_cache)
		feed->cache = build_id_cache_folder(build_ids->cache);
	TRY(tally_init(tally, &feed->given, &feed->stored));
	/* What a stored copy of a stack passes through is not known until it is unwound. */
	binaries_init(&tally->binaries, feed->cache,
		      build_ids->all || requests_sample(&feed->stored, PERF_SAMPLE_STACK_USER));
	tally->binaries.puts_ids_in_maps = build_ids->in_maps;
	tally->binaries.skips_jit_files = tally->skips_runtimes = feed->setup.is_watched;
	tally->follows_binaries = !build_ids->none;
	tally->touches_stacks = feed->setup.target->kind != TARGET_CPUS &&
				requests_sample(&feed->given, PERF_SAMPLE_STACK_USER);
	tally->has_trimmed_copies = requests_unwind(feed->setup.requests);
	feed->synthesis = (struct synthesis){
		.records = &feed->records,
		.fields = feed->given.list.items[0].attr.sample_type,
		.data_maps = (tracker->attr.flags & ATTR_MMAP_DATA) && !tracker->only_stack_maps,
		.stack_maps = tally->touches_stacks,
		.namespaces = tracker->attr.flags & ATTR_NAMESPACES,
		.no_tasks = feed->setup.options->synthesis.no_tasks,
		.no_maps = feed->setup.options->synthesis.no_maps,
	};
	return NULL;
}

struct error *feed_open(struct feed *feed, const struct feed_setup *setup, struct notes *notes)
{
	feed->setup = *setup;
	TRY(open_and_map(feed, setup->requests, notes));
	if (setup->requests->ring_factor)
		notes_add(notes, NOTE_WARNING, "-g: unwinding the tops of stacks while recording");
	if (setup->requests->may_unwind)
		TRY(add_copies(feed, notes));
	TRY(requests_to_events(setup->requests, &feed->ring_events));
	settle_events(feed);
	TRY(describe(feed));
	TRY(start_tally(feed));
	if (!requests_unwind(&feed->given))
		return NULL;
	lent_files_init(&feed->lent);
	feed->tally.binaries.lent = &feed->lent;
	return live_unwinder_create(
		&(struct live_unwinder_setup){ &feed->given, &feed->stored, &feed->description,
					       setup->options->build_ids.cache, &feed->lent },
		&feed->unwinder);
}

void feed_deinit(struct feed *feed)
{
	open_events_deinit(&feed->events);
	copy_events_deinit(&feed->copies);
	if (feed->unwinder) {
		live_unwinder_destroy(feed->unwinder);
		lent_files_deinit(&feed->lent);
	}
	tally_deinit(&feed->tally);
	description_deinit(&feed->description);
	events_deinit(&feed->ring_events);
	requests_deinit(&feed->given);
	requests_deinit(&feed->stored);
	strbuf_deinit(&feed->records);
	strbuf_deinit(&feed->converted);
	free(feed->cache);
}
