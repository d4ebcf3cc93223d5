#include "util/record/live.h"

#include "util/record/writer.h"

struct error *live_open(const struct requests *requests, const struct description *description,
			struct notes *notes, struct recording **recording)
{
	CLEANUP(requests_deinit) struct requests unnumbered = requests_copy(requests);
	AUTO_STRBUF struct strbuf start = { 0 };

	/* The pipe format has no room for the ids of many threads. */
	vector_for_each(request, &unnumbered.list)
		request->ids.count = 0;
	TRY(pack_pipe_start(&start, &unnumbered, description));
	TRY(recording_open_live("the live feed", start.bytes, start.length, notes, recording));

	struct events *events = &(*recording)->events;

	for (size_t i = 0; i < requests->list.count; i++)
		TRY(events_add_ids(events, events->list.items[i],
				   request_ids(&requests->list.items[i])));
	return NULL;
}
