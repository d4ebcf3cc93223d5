/*
 * Says cheaply which entry each call of each row counts in. Sort keys look either at a row or at a
 * call, so each row gets a context and each call a place, once; an entry is one pair of the two.
 */
#pragma once

#include "util/hist/hists.h"
#include "util/report/layout.h"

/* The place of a call that the filters leave without an entry. */
#define PLACE_FILTERED (CALL_GROUP_HIDDEN - 1)

struct row_class {
	const struct hist_entry *context; /* NULL if the filters leave the whole row out */
	const struct call_path *path;	  /* its steps' groups are places; NULL if not needed */
	uint32_t place;			  /* of the sampled address */
};

struct classifier {
	const struct profile *profile;
	const struct layout *layout;
	const struct selection *selection;

	struct sort_key metric_key;
	struct sort_keys context_keys, place_keys;
	struct hists contexts, places;
	bool places_are_functions; /* no key tells the addresses of one function apart */
	struct table place_of_symbol;
	struct call_paths *paths;
	uint32_t *leaf_places; /* by frame index: 0 until known, then 1 more than the place */
	struct arena arena;
};

/* `table_of_metric` gives each metric a number; rows with different numbers share no context. */
void classifier_init(struct classifier *classifier, const struct profile *profile,
		     const struct layout *layout, const struct selection *selection,
		     const uint32_t *table_of_metric);
void classifier_deinit(struct classifier *classifier);

/* False for a row that -U takes out of the totals too. */
bool classify_row(struct classifier *classifier, const struct profile_row *row,
		  struct row_class *class);

/* A point in that context and place. */
struct hist_point classifier_point(const struct classifier *classifier,
				   const struct hist_entry *context, uint32_t place);
