/* The functions to be tested, each with the samples that count as its own on both sides. */
#pragma once

#include "util/compare/judge.h"
#include "util/compare/runs.h"

struct owned_site {
	const struct sample_site *site;
	uint32_t level; /* the owner's place among the site's calls */
};

/* A function that one build calls and the other has inlined. */
struct inlining {
	struct subject *host; /* that took most of it; NULL if there is no inlining */
	enum side side;	      /* on which it is inlined */
	bool is_certain;      /* debug info says so */
};

struct subject {
	const char *name, *binary;
	const struct function *function; /* NULL for the rarely sampled, which are one subject */
	VECTOR(struct owned_site) sites;
	struct series *series;
	struct inlining inlining;

	struct change_estimate own;
	struct change_estimate
		judged; /* its own, or that of the sum with those that its time moved among */
	int direction;
};

struct subjects {
	VECTOR(struct subject *) list;
	struct series *series;	      /* in the order of the list as it was made */
	struct subject **by_function; /* NULL for one without samples of its own */
	size_t rare_count;
	struct arena arena;
};

void subjects_init(struct subjects *subjects, const struct sampled_runs *runs);
void subjects_deinit(struct subjects *subjects);
