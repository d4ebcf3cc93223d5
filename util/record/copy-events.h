/*
 * How -g unwinds without ever losing a sample that frame pointers would have kept. A stack copy
 * takes hundreds of times the room of a chain, so a short delay overflows any ring. The events are
 * therefore opened twice: as for frame pointers, and with copies, into rings of their own. The
 * first's samples are spares, used only for the gaps in the second's.
 */
#pragma once

#include "util/record/open-events.h"

struct sample_gap {
	uint64_t after, before;
};

/* What is missing from one ring of copies. */
struct ring_gaps {
	VECTOR(struct sample_gap) list;
	uint64_t latest; /* the time of its last sample */
	bool is_open;	 /* samples were lost since */
	bool is_full;	 /* when last read, so that some may have been */
};

/* A zeroed one is closed. */
struct copy_events {
	struct requests requests; /* in the order of the spares' */
	struct open_events open;
	struct events events;
	VECTOR(struct ring_gaps) gaps; /* by ring */
};

/* `spares` are open and mapped. A failure leaves the copies closed. */
MUST_CHECK struct error *copy_events_open(struct copy_events *copies, const struct requests *spares,
					  struct target *target, size_t least_ring_size);
void copy_events_deinit(struct copy_events *copies);

/* Visits the samples and stack maps of the ring at `index`. Call it once the spares' pass has
 * begun. */
void copy_events_drain(struct copy_events *copies, size_t index, record_visitor *visit,
		       void *context);

/* Whether the spare sample of this time is needed. The times of one ring do not fall. */
bool copy_events_lack(struct copy_events *copies, size_t ring, uint64_t time);
