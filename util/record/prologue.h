/*
 * What a file needs of the records before its first, to stand alone: the living tasks with their
 * names and maps, the kernel's maps, and the ids of binaries. Its size follows what is alive.
 */
#pragma once

#include "util/base/vector.h"
#include "util/record/synthesis.h"

struct kept_record;

/* A zeroed one with its first two members set is empty. */
struct prologue {
	const struct events *layouts;
	uint64_t fields; /* as in struct synthesis */

	struct strbuf binaries; /* their announcements */
	struct table notes;	/* on living tasks, by kind and tid */
	struct table threads, processes, ksymbols;
	VECTOR(struct kept_record *) lasting; /* the kernel's maps, and cgroups */

	/* Records wait here until no ring can hold an older one. */
	VECTOR(struct kept_record *) pending;
	uint64_t sequence, latest, latest_at_last_round;
};

void prologue_deinit(struct prologue *prologue);

/* Takes in what a record_consumer is given, announcements too, in the same order. */
void prologue_add(struct prologue *prologue, const struct strbuf *records);
void prologue_end_round(struct prologue *prologue);

/* Appends the start of a file that goes on with the next round. */
void prologue_pack(const struct prologue *prologue, struct strbuf *announcements,
		   struct strbuf *records);
