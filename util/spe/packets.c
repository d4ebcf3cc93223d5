#include "util/spe/packets.h"

#include <endian.h>

#define HEADER_PADDING 0x00
#define HEADER_END 0x01
#define HEADER_EXTENDED 0x20
#define HEADER_COUNTER 0x98

/* No record has two of these, so a second one belongs to the next record. */
#define SINGLE_FIELDS (BIT(SPE_INSTRUCTION) | BIT(SPE_EVENTS) | BIT(SPE_OPERATION))

/* By header, for the packets with a payload: the field plus 1. */
static const uint8_t fields_of_headers[256] = {
	[0x42] = SPE_EVENTS + 1,
	[0x52] = SPE_EVENTS + 1,
	[0x62] = SPE_EVENTS + 1,
	[0x72] = SPE_EVENTS + 1,
	[0x43] = SPE_SOURCE + 1,
	[0x53] = SPE_SOURCE + 1,
	[0x63] = SPE_SOURCE + 1,
	[0x73] = SPE_SOURCE + 1,
	[0x48 ... 0x4b] = SPE_OPERATION + 1,
	[0x64] = SPE_CONTEXT_EL1 + 1,
	[0x65] = SPE_CONTEXT_EL2 + 1,
	[0x66 ... 0x67] = SPE_UNUSED + 1,
	[0x71] = SPE_TIMESTAMP + 1,
	[HEADER_COUNTER] = SPE_LATENCY + 1,
	[0x99 ... 0x9f] = SPE_UNUSED + 1,
	[SPE_HEADER_INSTRUCTION] = SPE_INSTRUCTION + 1,
	[0xb1] = SPE_TARGET + 1,
	[0xb2] = SPE_DATA + 1,
	[0xb3] = SPE_PHYSICAL + 1,
	[0xb4] = SPE_PREVIOUS_TARGET + 1,
	[0xb5 ... 0xb7] = SPE_UNUSED + 1,
};

static inline size_t payload_size(uint8_t header)
{
	return (size_t)1 << (header >> 4 & 3);
}

/* Packets are little-endian on every machine. One load and a mask beat a branch on the size. */
static inline uint64_t read_payload(const uint8_t *at, const uint8_t *end, size_t size)
{
	uint64_t word = 0;

	if (LIKELY((size_t)(end - at) >= sizeof(word)))
		memcpy(&word, at, sizeof(word));
	else
		memcpy(&word, at, size);
	return le64toh(word) & UINT64_MAX >> (64 - 8 * size);
}

static bool has_index(uint8_t header)
{
	return (header & 0xf8) == HEADER_COUNTER || (header & 0xf8) == SPE_HEADER_INSTRUCTION;
}

/* How many bytes to pass at an extended header that two bytes follow. 0 if it is bad. */
static size_t extended_size(const uint8_t *at, uint64_t position)
{
	const size_t high_bits = at[0] & 3, alignment = (size_t)2 << high_bits;

	if (at[1] == HEADER_PADDING)
		return alignment - position % alignment;
	if (!has_index(at[1]))
		return 0;
	/* Without high bits the plain packet follows. No field has a higher index. */
	return high_bits ? 2 + payload_size(at[1]) : 1;
}

static inline enum spe_outcome stop_at(struct cursor *bytes, const uint8_t *at,
				       enum spe_outcome outcome)
{
	bytes->at = at;
	return outcome;
}

enum spe_outcome spe_record_read(struct cursor *bytes, uint64_t position, struct spe_record *record)
{
	const uint8_t *const start = bytes->at;
	const uint8_t *const end = start + MIN(cursor_left(bytes), SPE_RECORD_MAX_SIZE);
	uint32_t present = 0;

	for (const uint8_t *at = start; at < end;) {
		const uint8_t header = *at;
		const unsigned field = fields_of_headers[header] - 1U;
		size_t size = 1;

		if (LIKELY(field <= SPE_UNUSED)) {
			size += payload_size(header);
			if (UNLIKELY(present & BIT(field) & SINGLE_FIELDS))
				return stop_at(bytes, at, SPE_UNENDED);
			if (UNLIKELY(size > (size_t)(end - at)))
				break;
			record->fields[field] = read_payload(at + 1, end, size - 1);
			record->class = field == SPE_OPERATION ? header & 3 : record->class;
			present |= 1U << field;
		} else if ((header & 0xfc) == HEADER_EXTENDED) {
			if (end - at < 2)
				break;
			size = extended_size(at, position + (size_t)(at - start));
			if (!size)
				return stop_at(bytes, at, SPE_BAD_HEADER);
			if (size > (size_t)(end - at))
				break;
			if (!present && at[1] == HEADER_PADDING)
				return stop_at(bytes, at + size, SPE_FILLER);
		} else if (header != HEADER_PADDING && header != HEADER_END) {
			return stop_at(bytes, at, SPE_BAD_HEADER);
		}
		at += size;
		if (field == SPE_TIMESTAMP || header == HEADER_END) {
			record->present = present;
			return stop_at(bytes, at,
				       present & ~BIT(SPE_TIMESTAMP) ? SPE_WHOLE : SPE_FILLER);
		}
	}
	return end - start < (ptrdiff_t)SPE_RECORD_MAX_SIZE ? SPE_CUT
							    : stop_at(bytes, end, SPE_UNENDED);
}
