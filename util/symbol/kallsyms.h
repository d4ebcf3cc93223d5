/* The symbols of a kernel and its modules, from /proc/kallsyms, a copy of it or a System.map. */
#pragma once

#include "util/base/notes.h"
#include "util/base/table.h"
#include "util/symbol/listing.h"
#include "util/symbol/symtab.h"

#define KALLSYMS_SIZE_LIMIT (256 * MIB)
#define KERNEL_PAGE_SIZE UINT64_C(4096) /* the smallest */

/* Where a kernel's list came from, which decides whether its modules are the recorded ones. */
enum kallsyms_origin {
	KALLSYMS_NONE,
	KALLSYMS_GIVEN, /* by the user, or with the recording */
	KALLSYMS_CACHED,
	KALLSYMS_RUNNING,
};

/* A zeroed one is empty. */
struct kallsyms {
	struct listing listing;
	struct symtab kernel; /* empty if the addresses are hidden */
	struct table modules;
	bool hides_addresses;
};

/* Lines that cannot be read are skipped, with a note. */
MUST_CHECK struct error *kallsyms_read(struct kallsyms *kallsyms, const char *path,
				       struct notes *notes);
/* For a path that the user gave: see listing_read_given(). */
MUST_CHECK struct error *kallsyms_read_given(struct kallsyms *kallsyms, const char *path,
					     struct notes *notes);
void kallsyms_read_text(struct kallsyms *kallsyms, const struct strbuf *text, const char *origin,
			struct notes *notes);
void kallsyms_deinit(struct kallsyms *kallsyms);

/* `name` is in brackets. NULL if the module is not listed. */
const struct symtab *kallsyms_module(const struct kallsyms *kallsyms, const char *name);

static inline bool kallsyms_is_code(const struct symtab_entry *entry)
{
	return entry->binding == BINDING_GLOBAL;
}

/* NULL if the table has no function. */
const struct symtab_entry *kallsyms_first_code(const struct symtab *table);

/* Whether it has functions, and all of them start in this stretch. */
bool kallsyms_code_fits(const struct symtab *table, uint64_t start, uint64_t size);

/* Writes an entry as a line of kallsyms. `module` is NULL for the kernel proper. */
void kallsyms_add_line(struct strbuf *text, const struct symtab_entry *entry, uint64_t slide,
		       const char *module);

/* False for the text that the kernel gives a reader who may not see addresses. */
bool kallsyms_text_has_addresses(const char *text);

struct kernel_match {
	const char *module; /* in brackets; NULL for the kernel proper */
	uint64_t start, end;
};

struct kernel_matches {
	VECTOR(struct kernel_match) list;
};

/* Every symbol of a name: the kernel's, then the modules', each by address. A slow search. */
void kallsyms_find_all(const struct kallsyms *kallsyms, const char *name,
		       struct kernel_matches *matches);
