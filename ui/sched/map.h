/* sched map as perf's text, and as JSON. Each of these runs the analysis as it writes. */
#pragma once

#include "ui/text/output.h"
#include "util/sched/cpu-map.h"

struct map_highlights {
	struct ranges cpus, tids;
};

/* Either list may be NULL. */
MUST_CHECK struct error *map_highlights_parse(struct map_highlights *highlights, const char *cpus,
					      const char *tids);
void map_highlights_deinit(struct map_highlights *highlights);

MUST_CHECK struct error *cpu_map_show_text(struct output *output, struct cpu_map *map,
					   const struct map_highlights *highlights);
MUST_CHECK struct error *cpu_map_show_json(struct output *output, struct cpu_map *map);
