#include "util/data/damage.h"

#include <stdio.h>

void damages_add(struct damages *damages, uint64_t offset, uint64_t bytes_skipped,
		 const char *cause)
{
	if (damages->count < DAMAGES_LISTED) {
		struct damage *damage = &damages->first[damages->count];

		damage->offset = offset;
		damage->bytes_skipped = bytes_skipped;
		snprintf(damage->cause, sizeof(damage->cause), "%s", cause);
	}
	damages->count++;
	damages->bytes_skipped += bytes_skipped;
}

void damages_merge(struct damages *into, const struct damages *from)
{
	for (size_t i = 0; i < damages_listed(from) && into->count + i < DAMAGES_LISTED; i++)
		into->first[into->count + i] = from->first[i];
	into->count += from->count;
	into->bytes_skipped += from->bytes_skipped;
}

char *damage_describe(const struct damage *damage)
{
	if (!damage->bytes_skipped)
		return xasprintf("%s at offset 0x%" PRIx64, damage->cause, damage->offset);
	return xasprintf("%s at offset 0x%" PRIx64 " (%" PRIu64 " bytes skipped)", damage->cause,
			 damage->offset, damage->bytes_skipped);
}

void damages_extend(struct damages *damages, uint64_t bytes_skipped)
{
	if (damages->count && damages->count <= DAMAGES_LISTED)
		damages->first[damages->count - 1].bytes_skipped += bytes_skipped;
	damages->bytes_skipped += bytes_skipped;
}

struct error *damages_error(const struct damages *damages)
{
	if (!damages->count)
		return NULL;
	return error_at(ERR_CORRUPT, damages->first->offset, "%s", damages->first->cause);
}
