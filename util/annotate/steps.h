/* The steps of annotation_init() that have files of their own, in their order. */
#pragma once

#include "util/annotate/annotation.h"

void annotation_find_loops(struct annotation *annotation);
void annotation_find_lines(struct annotation *annotation);

/* These need the weights. */
void annotation_estimate_causes(struct annotation *annotation);
void annotation_count_branches(struct annotation *annotation);

static inline struct code_weight *annotation_new_weights(struct annotation *annotation)
{
	return ARENA_ARRAY(&annotation->arena, struct code_weight, annotation_columns(annotation));
}
