/* How some of a path's time divides among tasks or functions. */
#pragma once

#include "util/path/path.h"

struct path_share {
	const char *name;
	const struct life *life; /* NULL where only names count */
	uint64_t time;
	const struct path_piece *longest;
};

/* A zeroed set is empty. */
struct path_shares {
	VECTOR(struct path_share *) list;
	struct table by_owner;
	struct arena arena;
};

void path_shares_deinit(struct path_shares *shares);
#define AUTO_PATH_SHARES CLEANUP(path_shares_deinit)

void path_shares_add(struct path_shares *shares, const char *name, const struct life *life,
		     const struct path_piece *piece);

/* Largest first. */
void path_shares_sort(struct path_shares *shares);

/* For each stack, the one function that a reader would point at. A zeroed set is empty. */
struct main_functions {
	VECTOR(const char *) by_stack;
};

/* The program's innermost function; if that has no name, a library's. NULL if there is none. */
const char *main_function_of(struct main_functions *functions, const struct stack *stack);
