/* Which pieces a supposed change makes shorter or longer, and by how much. */
#pragma once

#include "util/path/graph.h"

#define MOST_WHAT_IFS 31
#define MOST_WHAT_IF_PERCENT 10000

enum what_if_subject {
	WHAT_IF_FUNCTION = 1 << 0, /* the time in and under it */
	WHAT_IF_PROCESS = 1 << 1,  /* or thread, by name or id; without its children */
};

struct what_if {
	const char *name;
	double percent;
	unsigned subjects; /* what the name may stand for */
};

/* It starts with only the first three set. */
struct scaling {
	const struct path_graph *graph;
	const struct what_if *what_ifs;
	size_t count;

	uint32_t matched; /* a bit for each what-if that has applied to some piece */
	VECTOR(uint32_t) by_stack, by_frame;
	VECTOR(struct task_matches) by_life;
};

void scaling_deinit(struct scaling *scaling);

/* A bit for each what-if that applies. */
uint32_t scaling_matches(struct scaling *scaling, const struct life *life,
			 const struct piece *piece);

/* The product of those that apply. */
double scaling_factor(struct scaling *scaling, const struct life *life, const struct piece *piece);
