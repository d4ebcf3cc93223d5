/* A stall's diagnosis in words, in lines of at most `columns` columns. */
#pragma once

#include "util/sched/diagnosis.h"

/* Who waited how long for what. It does not end in a newline. */
void explain_headline(struct strbuf *out, const struct diagnosis *diagnosis, int columns);

/* What follows "waited 3 ms", for a stall that is a wait. */
const char *stall_phrase(const struct diagnosis *diagnosis);

/* The evidence, indented. */
void explain_details(struct strbuf *out, const struct diagnosis *diagnosis, int columns);

/* The headline, then the details. */
void explain_stall(struct strbuf *out, const struct diagnosis *diagnosis, int columns);
