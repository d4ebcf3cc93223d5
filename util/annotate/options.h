/* How functions are annotated, in text and in the browser. Zeroed options are the defaults. */
#pragma once

#include "util/base/options.h"
#include "util/symbol/source-files.h"

/* Local shares are of the function, and global ones of the whole recording. */
enum percent_type {
	PERCENT_LOCAL_PERIOD,
	PERCENT_GLOBAL_PERIOD,
	PERCENT_LOCAL_HITS,
	PERCENT_GLOBAL_HITS,
};

enum asm_syntax {
	SYNTAX_ATT,
	SYNTAX_INTEL,
};

struct annotate_options {
	enum percent_type percent_type;
	enum asm_syntax syntax;
	bool no_source, shows_bytes, shows_types;
	struct source_prefix moved;
};

static inline bool percent_type_is_global(enum percent_type type)
{
	return type == PERCENT_GLOBAL_PERIOD || type == PERCENT_GLOBAL_HITS;
}

static inline bool percent_type_counts_hits(enum percent_type type)
{
	return type == PERCENT_LOCAL_HITS || type == PERCENT_GLOBAL_HITS;
}
