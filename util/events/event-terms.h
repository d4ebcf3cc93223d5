/* What follows an event's name: /term=value,.../ and :modifiers. */
#pragma once

#include "util/events/request.h"

/* `pmu` is the folder of the event's PMU, or NULL if only the general terms apply. */
MUST_CHECK struct error *event_apply_terms(struct request *request, const char *terms,
					   const char *pmu, struct arena *arena);

/* Makes it a generic hardware or cache event of this PMU. */
void event_set_generic(struct request *request, const char *pmu, uint32_t type, uint64_t config);

MUST_CHECK struct error *event_apply_modifiers(struct request *request, const char *letters);
