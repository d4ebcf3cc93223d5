/* The hardware, cache and software events that the kernel defines for every machine. */
#pragma once

#include "util/base/strbuf.h"

struct generic_event {
	uint32_t type;
	uint64_t config;
	char name[32];
	const char *alias; /* NULL if it has none */
	unsigned next;
};

/* Steps through them all, from a zeroed one. */
bool generic_event_next(struct generic_event *event);
bool generic_event_find(const char *name, struct generic_event *event);
