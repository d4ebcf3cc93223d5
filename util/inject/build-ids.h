/* The step that adds the build ids of a recording's binaries. */
#pragma once

#include "util/inject/hit-maps.h"

struct id_injection_options {
	bool of_hits, of_all;	       /* by path: in the table, or in a pipe's records */
	bool in_hit_maps, in_all_maps; /* in map records. The first drops those that are not hit */
	const char *known;	       /* "ID PATH,ID PATH", or file://LIST; NULL for none */
};

/* The owner sets `options`, and the session and unwinder of `hits`. */
struct id_injection {
	struct id_injection_options options;
	struct hit_maps hits;
	struct rewritten_header *header;
	bool drops_maps;
	struct table given, listed; /* of struct recorded_binary, by path */
	struct arena arena;
};

struct rewrite_step id_injection_step(struct id_injection *injection);
void id_injection_deinit(struct id_injection *injection);
