#include "util/callchain/call-index.h"

#include "util/base/parallel.h"

void call_index_init(struct call_index *calls, const struct frames *frames, bool inlines)
{
	const size_t count = frames->list.count;

	*calls = (struct call_index){ frames, inlines, count, .uses = xcalloc_dense(count),
				      .starts = xcalloc_dense((count + 1) * sizeof(uint32_t)) };
}

void call_index_deinit(struct call_index *calls)
{
	free((void *)calls->uses);
	free(calls->starts);
	free(calls->frame_of);
}

static void count_calls(void *context, size_t first, size_t end)
{
	const struct call_index *calls = context;

	for (size_t i = first; i < end; i++) {
		const unsigned uses = calls->uses[i];
		const size_t in_chain =
			uses & USED_IN_CHAIN
				? frame_call_count(calls->frames->list.items[i], calls->inlines)
				: 0;

		calls->starts[i] = (uint32_t)in_chain + ((uses & USED_AS_LEAF) && in_chain != 1);
	}
}

void call_index_number(struct call_index *calls, unsigned jobs)
{
	parallel_for_ranges(jobs, calls->frame_count, count_calls, calls);
	for (size_t i = 0; i <= calls->frame_count; i++) {
		const uint32_t count = calls->starts[i];

		calls->starts[i] = (uint32_t)calls->count;
		calls->count += count;
	}
	/* Calls are numbered in 32 bits. */
	if (calls->count > UINT32_MAX)
		out_of_memory();
	calls->frame_of = xreallocarray(NULL, calls->count, sizeof(*calls->frame_of));
	for (uint32_t frame = 0; frame < calls->frame_count; frame++) {
		for (size_t i = calls->starts[frame]; i < calls->starts[frame + 1]; i++)
			calls->frame_of[i] = frame;
	}
}
