/* perf's ways to write sizes. */
#pragma once

#include "util/base/strbuf.h"

/* Rounded down: "512B", "4K", "23G". */
void add_whole_size(struct strbuf *out, uint64_t bytes);

/* The same, but "N/A" for 0. */
void add_page_size(struct strbuf *out, uint64_t bytes);
