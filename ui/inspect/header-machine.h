/* The parts of the header that describe the machine's layout, and that -I shows. */
#pragma once

#include "util/data/features.h"

void header_add_cpu_topology(struct strbuf *out, const struct features *features);
void header_add_numa_topology(struct strbuf *out, const struct features *features);
void header_add_caches(struct strbuf *out, const struct features *features);
void header_add_memory_topology(struct strbuf *out, const struct features *features);
void header_add_hybrid_topology(struct strbuf *out, const struct features *features);
