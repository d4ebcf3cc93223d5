/* The events that this machine offers. */
#pragma once

#include "util/base/arena.h"
#include "util/base/notes.h"
#include "util/base/vector.h"

enum event_kind {
	KIND_HARDWARE,
	KIND_SOFTWARE,
	KIND_CACHE,
	KIND_PMU,
	KIND_RAW,
	KIND_BREAKPOINT,
	KIND_TRACEPOINT,
};

struct catalog_entry {
	enum event_kind kind;
	const char *name;
	const char *alias;	 /* NULL if it has none */
	const char *terms;	 /* what a PMU's event stands for; else NULL */
	const char *description; /* NULL if it has none */
	const char *pmu;	 /* NULL for a generic event that every PMU of the cores has */
};

struct catalog {
	VECTOR(struct catalog_entry) entries; /* by kind, then by name */
	struct arena arena;
};

/*
 * Each filter is a kind, such as "sw", or a pattern for names; an event is listed if any fits it.
 * They end with NULL, and none at all lists everything.
 */
void catalog_init(struct catalog *catalog, char *const *filters, struct notes *notes);

/* Drops the events of other PMUs. */
void catalog_keep_pmu(struct catalog *catalog, const char *pmu);
void catalog_deinit(struct catalog *catalog);

const char *event_kind_name(enum event_kind kind);  /* "software" */
const char *event_kind_label(enum event_kind kind); /* "Software event" */
