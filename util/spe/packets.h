/* The packets of Arm's Statistical Profiling Extension, which make up one record for an operation.
 */
#pragma once

#include "util/base/cursor.h"

#define SPE_RECORD_MAX_SIZE (2 * KIB)
#define SPE_HEADER_INSTRUCTION 0xb0

/* The bits of the events packet. */
enum spe_event {
	SPE_L1_ACCESS = 1 << 2,
	SPE_L1_MISS = 1 << 3,
	SPE_TLB_ACCESS = 1 << 4,
	SPE_TLB_MISS = 1 << 5,
	SPE_NOT_TAKEN = 1 << 6,
	SPE_MISPREDICTED = 1 << 7,
	SPE_LLC_ACCESS = 1 << 8,
	SPE_LLC_MISS = 1 << 9,
	SPE_REMOTE = 1 << 10,
	SPE_IN_TRANSACTION = 1 << 16,
	SPE_L2_ACCESS = 1 << 19,
	SPE_L2_MISS = 1 << 20,
	SPE_MODIFIED = 1 << 21,
	SPE_RECENTLY_FETCHED = 1 << 22,
	SPE_SNOOPED = 1 << 23,
};

/* The first five are the indexes of the address packets. */
enum spe_field {
	SPE_INSTRUCTION,
	SPE_TARGET,
	SPE_DATA,
	SPE_PHYSICAL,
	SPE_PREVIOUS_TARGET,
	SPE_EVENTS,
	SPE_OPERATION,
	SPE_SOURCE,
	SPE_LATENCY,
	SPE_CONTEXT_EL1,
	SPE_CONTEXT_EL2,
	SPE_TIMESTAMP,
	SPE_UNUSED,
};

enum spe_class {
	SPE_CLASS_OTHER,
	SPE_CLASS_MEMORY,
	SPE_CLASS_BRANCH,
};

struct spe_record {
	uint32_t present;		 /* a bit for each field */
	uint8_t class;			 /* of the operation */
	uint64_t fields[SPE_UNUSED + 1]; /* payloads, which mean nothing unless present */
};

enum spe_outcome {
	SPE_WHOLE,
	SPE_FILLER, /* the bytes held no operation */
	SPE_CUT,    /* they end inside the record */
	SPE_BAD_HEADER,
	SPE_UNENDED, /* another record starts inside it, or it is too long */
};

/*
 * Reads the record at the cursor, which is `position` bytes into its buffer's stream. The cursor
 * ends after it, at the packet that is at fault, or where it was if the record is cut.
 */
enum spe_outcome spe_record_read(struct cursor *bytes, uint64_t position,
				 struct spe_record *record);

static inline bool spe_record_has(const struct spe_record *record, enum spe_field field)
{
	return record->present >> field & 1;
}

/* 0 if it is absent. */
static inline uint64_t spe_record_get(const struct spe_record *record, enum spe_field field)
{
	return spe_record_has(record, field) ? record->fields[field] : 0;
}

static inline bool spe_record_is(const struct spe_record *record, enum spe_class class)
{
	return spe_record_has(record, SPE_OPERATION) && record->class == class;
}

/* An address as the program has it: the packet's top byte holds other things. 0 if absent. */
static inline uint64_t spe_record_address(const struct spe_record *record, enum spe_field field)
{
	const uint64_t payload = spe_record_get(record, field), top = UINT64_C(0xff) << 56;
	const unsigned level = payload >> 61 & 3;
	const bool is_kernel = field == SPE_DATA ? (payload >> 52 & 0xf) == 0xf
						 : field != SPE_PHYSICAL && payload >> 63 &&
							   (level == 1 || level == 2);

	return is_kernel ? payload | top : payload & ~top;
}
