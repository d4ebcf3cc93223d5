/* A recording that is read while it is made. */
#pragma once

#include "util/data/recording.h"
#include "util/record/description.h"

/* One of these open events, to be given their records with recording_feed(). */
MUST_CHECK struct error *live_open(const struct requests *requests,
				   const struct description *description, struct notes *notes,
				   struct recording **recording);
