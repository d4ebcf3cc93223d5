#include "util/symbol/jit.h"

#define JIT_MAP_SIZE_LIMIT (1024 * MIB)

struct error *jit_map_read(const char *path, struct listing *listing, struct symtab *table,
			   struct notes *notes)
{
	TRY(listing_read(listing, path, JIT_MAP_SIZE_LIMIT));
	for (char *line; (line = listing_next_line(listing));) {
		uint64_t start, size;

		if (listing_take_number(&line, &start) && listing_take_number(&line, &size) &&
		    *line && size <= UINT32_MAX)
			vector_push(&table->entries,
				    (struct symtab_entry){ start, line, symtab_size(size) });
		else
			listing_reject_line(listing);
	}
	notes_add_error(notes, listing_check(listing, path, "START SIZE NAME"));
	return NULL;
}
