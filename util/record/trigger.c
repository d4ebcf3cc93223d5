#include "util/record/trigger.h"

#include "util/events/clones.h"
#include "util/events/event-syntax.h"
#include "util/events/sampling.h"

#include <unistd.h>

struct error *trigger_open(struct trigger *trigger, const char *events, struct target *target,
			   struct notes *notes)
{
	struct requests *requests = &trigger->requests;

	TRY(requests_parse(requests, events));
	TRY(sampling_configure(requests, &(const struct sampling_options){ .period = 1 }, target,
			       false, notes));
	/* With nothing but samples in a ring, its losses can only be of samples too. */
	requests_stop_tracking(requests);
	TRY(open_events_init(&trigger->events, requests, target, notes));
	TRY(open_events_map(&trigger->events, requests, (size_t)getpagesize(), notes));
	if (target->kind == TARGET_COMMAND)
		return NULL;
	TRY(open_events_enable(&trigger->events, false));
	return clones_await(target) ? open_events_enable(&trigger->events, false) : NULL;
}

void trigger_deinit(struct trigger *trigger)
{
	open_events_deinit(&trigger->events);
	requests_deinit(&trigger->requests);
}

bool trigger_has_fired(struct trigger *trigger)
{
	bool has_fired = false;

	vector_for_each(ring, &trigger->events.rings) {
		ring_begin_pass(ring);
		if (!ring_backlog(ring))
			continue;
		has_fired = true;
		ring_release(ring, ring_backlog(ring));
	}
	return has_fired;
}
