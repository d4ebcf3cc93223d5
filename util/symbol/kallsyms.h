/* The symbols of a kernel and its modules, from /proc/kallsyms, a copy of it or a System.map. */
#pragma once

#include "util/base/notes.h"
#include "util/base/table.h"
#include "util/symbol/listing.h"
#include "util/symbol/symtab.h"

#define KALLSYMS_SIZE_LIMIT (256 * MIB)
#define KERNEL_PAGE_SIZE UINT64_C(4096) /* the smallest */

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
void kallsyms_deinit(struct kallsyms *kallsyms);

/* `name` is in brackets. NULL if the module is not listed. */
const struct symtab *kallsyms_module(const struct kallsyms *kallsyms, const char *name);

static inline bool kallsyms_is_code(const struct symtab_entry *entry)
{
	return entry->binding == BINDING_GLOBAL;
}

/* False for the text that the kernel gives a reader who may not see addresses. */
bool kallsyms_text_has_addresses(const char *text);
