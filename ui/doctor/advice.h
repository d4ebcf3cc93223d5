/* A remedy being put together, sentence by sentence. For ui/doctor alone. */
#pragma once

#include "util/doctor/problems.h"

struct advice {
	struct strbuf *text;
	const struct checkup *checkup;
};

/* Adds a sentence, unless it is there already. */
void advise(const struct advice *advice, const char *format, ...) PRINTF_LIKE(2);

/* Whether a word of the recorder's command line holds this text. */
bool was_given(const struct advice *advice, const char *text);

/* The recorder's value for `-LETTER` or `--NAME`, if that is a number or "max"; else NULL. */
const char *given_number(const struct advice *advice, char letter, const char *name);

/* For the runtimes. `code` is a binary of generated code. */
void advise_on_generated_names(const struct advice *advice, const struct binary_health *code);
void advise_on_generated_stacks(const struct advice *advice, const struct binary_health *code);
void advise_on_interpreter(const struct advice *advice, const struct binary_health *interpreter);
