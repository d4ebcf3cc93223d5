/* Why frames have no names, and the way to get them, in words that fit one binary or several. */
#pragma once

#include "util/symbol/dso.h"

struct label {
	const char *key;  /* in JSON */
	const char *text; /* for people */
};

struct reason {
	struct label label;
	const char *remedy;
};

/* `dso` is NULL for an address in no mapping. */
struct reason reason_of(struct dso *dso);
struct reason reason_of_user_binary(enum dso_state state);

bool reason_equal(struct reason a, struct reason b);
