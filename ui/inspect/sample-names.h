/* perf's names for the numbers in a sample. */
#pragma once

#include "util/data/sample.h"

/* `machine` is an ELF machine (EM_*). Aligned as strbuf_add_padded() does. */
void register_add_name(struct strbuf *out, unsigned machine, unsigned number, int width);

/* "CALL", "RET" and so on; "" if the branch's type was not sampled. */
const char *branch_type_name(uint64_t flags);
