/* What an SPE record says of a memory access, as a data_src word. Part of it depends on the core.
 */
#pragma once

#include "util/spe/packets.h"

struct spe_core {
	const struct spe_source_table *sources; /* NULL if its data sources are not known */
	bool reports_snoops;			/* so a clear event bit means that there was none */
};

/* `event_filter` has the event bits that the core can filter on, or is 0 if they are not known. */
struct spe_core spe_core_of(uint64_t midr, uint64_t event_filter);

/* A load or a store, or a vector operation, which perf counts with them. */
bool spe_record_counts_as_memory(const struct spe_record *record);

uint64_t spe_data_src(const struct spe_record *record, const struct spe_core *core);
