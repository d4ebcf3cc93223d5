/* From the names in a symbol table to the one that is shown. */
#pragma once

#include "util/base/strbuf.h"
#include "util/symbol/symtab.h"

/* Printable. It keeps @plt or an old @VERSION, and drops the default @@VERSION. */
void name_add_readable(struct strbuf *out, const char *linkage_name, bool demangle);

/* Whether `text` is the C++ function's name with its parameters, as newer perf shows it. */
bool name_has_signature(const char *linkage_name, const char *text);

/* In a binary's table: the innermost function at an address, under its public name. */
const struct symtab_entry *name_choose_public(const struct symtab *table, uint64_t address);

/*
 * In a table whose names point into one text: the last one listed for an address. `contested` tells
 * whether another name was listed for it too.
 */
const struct symtab_entry *name_choose_last(const struct symtab *table, uint64_t address,
					    bool *contested);
