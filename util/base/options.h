/*
 * Option tables. The parser and --help walk the same rows. As in perf, a long name may be cut
 * short while it stays unambiguous, and every flag has a --no- form.
 */
#pragma once

#include "util/base/error.h"
#include "util/base/strbuf.h"
#include "util/base/vector.h"

enum option_kind {
	OPTION_END,
	OPTION_FLAG,	 /* bool */
	OPTION_TOGGLE,	 /* enum toggle: a flag whose default depends on something else */
	OPTION_COUNT,	 /* unsigned: how many times it was given */
	OPTION_TEXT,	 /* const char * */
	OPTION_LIST,	 /* struct option_list: every value of an option that may be repeated */
	OPTION_UNSIGNED, /* unsigned */
	OPTION_DOUBLE,	 /* double, not negative */
	OPTION_CHOICE,	 /* an enum: the value's place in the argument, which reads "a|b|c" */
	OPTION_CUSTOM,	 /* whatever parse() makes of it */
	OPTION_GROUP,	 /* the rows of another table, for a struct nested at this offset */
	OPTION_LACKING,	 /* `name` lists perf's options that perfscope lacks: "-x --gtk" */
};

enum toggle {
	TOGGLE_UNSET,
	TOGGLE_ON,
	TOGGLE_OFF,
};

struct option_list {
	VECTOR(const char *) values;
};

struct option_spec {
	char letter; /* 0 for none. A letter's first row wins, so a command can override a group */
	const char *name; /* may be NULL. A flag named "no-x" is also cleared by --x */
	enum option_kind kind;
	size_t offset;
	const char *argument; /* its name in the help; NULL for an option that takes none */
	const char *help;
	/*
	 * Makes the argument optional, and stands in for it. The next word is taken as the argument
	 * unless it starts with a dash.
	 */
	const char *implied;
	struct error *(*parse)(void *field, const char *argument);
	const struct option_spec *group;
	bool attached; /* an optional argument is taken only from -x3 or --name=3 */
};

/* A table ends with { 0 }. */
#define OPTIONS_OF(table, field_offset)                                          \
	{                                                                        \
		.kind = OPTION_GROUP, .offset = (field_offset), .group = (table) \
	}
#define OPTIONS_LACKING(names)                          \
	{                                               \
		.kind = OPTION_LACKING, .name = (names) \
	}

struct parsed_arguments {
	VECTOR(char *)
	operands; /* the words that are not options, then a NULL that is not counted */
	bool help;
};

/*
 * Sets fields of `values` from argv[1] on. With `stop_at_operand`, the first operand ends the
 * options, as a command to be recorded does.
 */
MUST_CHECK struct error *options_parse(const struct option_spec *table, void *values, int argc,
				       char **argv, bool stop_at_operand,
				       struct parsed_arguments *parsed);

/* Frees what options_parse() allocated for OPTION_LIST fields. */
void options_release(const struct option_spec *table, void *values);

void options_add_help(const struct option_spec *table, struct strbuf *out);

static inline bool toggle_or(enum toggle toggle, bool unset)
{
	return toggle == TOGGLE_UNSET ? unset : toggle == TOGGLE_ON;
}
