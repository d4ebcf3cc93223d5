/* Writes a sample again, with other stack fields. For recordings in this machine's byte order. */
#pragma once

#include "util/data/record.h"

struct sample_edit {
	/*
	 * May differ from the sample's own in the chain, the user registers and the stack copy.
	 * Registers that the sample lacks become 0.
	 */
	const struct event_attr *attr;
	uint16_t misc;
	const unaligned_u64 *chain;
	size_t chain_length;
	bool keeps_copy; /* less its unused room; otherwise the copy is empty */
};

/* The edit that changes only the layout. */
static inline struct sample_edit sample_edit_of(const struct sample *sample,
						const struct event_attr *attr)
{
	return (struct sample_edit){ attr, sample->misc, sample->callchain,
				     sample->callchain_length };
}

/* How many values a chain may have once the sample's stack copy is gone. */
size_t sample_room_for_chain(const struct record *record);

void sample_pack(struct strbuf *out, const struct record *record, const struct sample_edit *edit);
