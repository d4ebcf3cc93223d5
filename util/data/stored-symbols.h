/* The symbols that simpleperf stores in a recording, for each file that it sampled. */
#pragma once

#include "util/base/arena.h"
#include "util/base/cursor.h"
#include "util/base/strbuf.h"
#include "util/base/table.h"
#include "util/base/vector.h"

/* In a map's protection: the file's symbols have the addresses that the process has. */
#define SIMPLEPERF_PROT_JIT_SYMBOLS 0x4000

#define STORED_OFFSET_UNKNOWN UINT64_MAX

struct stored_symbol {
	uint64_t address, size;
	const char *name;
};

struct stored_file {
	const char *path;
	/*
	 * The symbols' address for the first code, and its offset: in the file, or in a module's
	 * memory. Old recordings lack the offset, and take the file's map of code to start there.
	 */
	uint64_t code_address, code_offset;
	VECTOR(struct stored_symbol) symbols;
};

/* A zeroed one is empty. */
struct stored_symbols {
	struct table files;	/* by path */
	struct strbuf kallsyms; /* the text, or empty */
	struct arena arena;
};

void stored_symbols_deinit(struct stored_symbols *stored);

/* Read the old and the new form of the feature. Damage marks the cursor as overrun. */
void stored_symbols_read(struct stored_symbols *stored, struct cursor *feature);
void stored_symbols_read_protobuf(struct stored_symbols *stored, struct cursor *feature);

/* NULL unless the file has symbols. */
const struct stored_file *stored_symbols_of(const struct stored_symbols *stored, const char *path);
