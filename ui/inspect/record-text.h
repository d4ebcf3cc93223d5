/* perf's description of a record, which -D and script's --show-*-events share. */
#pragma once

#include "util/data/record.h"

/* "PERF_RECORD_COMM: ls:7/7", without a last newline. */
void record_add_text(struct strbuf *out, const struct record *record);

/* "r-xp", from PROT_* and MAP_*. */
void add_protection(struct strbuf *out, uint32_t protection, uint32_t flags);
