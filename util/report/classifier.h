/*
 * Says which entry each call of each row counts in. Sort keys look either at a row or at a call, so
 * each row gets a context and each call a place; an entry is one pair of the two.
 */
#pragma once

#include "util/hist/hists.h"
#include "util/report/layout.h"

/* The place of a call that the filters leave without an entry. */
#define PLACE_FILTERED (CALL_GROUP_HIDDEN - 1)

struct row_class {
	uint32_t context; /* NO_GROUP if the filters leave the whole row out */
	uint32_t place;	  /* of the sampled address; CALL_GROUP_HIDDEN takes it out of the totals */
	uint32_t path;	  /* NO_GROUP if none is needed; its steps' groups are places */
	enum cpu_mode mode : 8;
	bool has_chain;
};

struct classifier {
	const struct profile *profile;
	const struct layout *layout;
	const struct selection *selection;
	struct row_class *classes; /* by row */

	struct sort_key metric_key;
	struct sort_keys context_keys, place_keys;
	struct hists contexts;
	bool places_are_functions; /* no key tells the addresses of one function apart */
	struct call_index calls;
	struct groups places; /* of those calls */
	struct call_paths paths;
	struct arena arena;
};

/* `table_of_metric` gives each metric a number; rows with different numbers share no context. */
void classifier_init(struct classifier *classifier, const struct profile *profile,
		     const struct layout *layout, const struct selection *selection,
		     const uint32_t *table_of_metric);
void classifier_deinit(struct classifier *classifier);

/* Fills in the classes, on every core. */
MUST_CHECK struct error *classifier_run(struct classifier *classifier);

/* Whether the row counts in any entry. */
static inline bool row_class_counts(const struct row_class *class)
{
	return class->context != NO_GROUP && class->place != CALL_GROUP_HIDDEN;
}

/* NULL if none is needed. */
static inline const struct call_path *classifier_path(const struct classifier *classifier,
						      const struct row_class *class)
{
	return class->path == NO_GROUP ? NULL : &classifier->paths.list[class->path];
}

/* A point in that context and place. */
struct hist_point classifier_point(const struct classifier *classifier, uint32_t context,
				   uint32_t place);
