/* Events that are not recorded, and only tell the recorder when to begin a new file. */
#pragma once

#include "util/record/open-events.h"

/* A zeroed one never fires. */
struct trigger {
	struct requests requests;
	struct open_events events;
};

/* Opens and starts the events, which are written as for -e. A command's wait for its exec. */
MUST_CHECK struct error *trigger_open(struct trigger *trigger, const char *events,
				      struct target *target, struct notes *notes);
void trigger_deinit(struct trigger *trigger);

/* Whether any of them has happened since the last call. */
bool trigger_has_fired(struct trigger *trigger);
