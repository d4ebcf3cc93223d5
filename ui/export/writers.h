/* The formats that hold stacks. A failure to write is left in the output. */
#pragma once

#include "ui/export/flames.h"
#include "ui/text/output.h"

void export_folded(const struct export_samples *samples, struct output *output);
void export_folded_changes(const struct stack_diff *diff, struct output *output);
void export_speedscope(const struct export_samples *samples, struct output *output);
void export_firefox(const struct export_samples *samples, struct output *output);
void export_pprof(const struct export_samples *samples, struct output *output);

/* Boxes below `percent_limit` of the whole are left out, and counted. */
void export_svg(const struct flames *flames, double percent_limit, struct output *output);
