/*
 * A binary that code or data was mapped from, and the names in it. Nothing is read until a name is
 * asked for. An address here is a "dso address": the file offset in a user binary, the offset from
 * its start in a module, and the recorded virtual address in the kernel, a BPF program, a JIT map
 * and anonymous memory.
 *
 * One thread at a time may use a dso; different dsos may be used at once.
 */
#pragma once

#include "util/base/notes.h"
#include "util/base/progress.h"
#include "util/data/record.h"

#include <libelf.h>

enum dso_kind {
	DSO_USER, /* an executable, library or other file */
	DSO_VDSO,
	DSO_KERNEL,
	DSO_MODULE,
	DSO_KSYMBOL,   /* one symbol that the kernel announced, such as a BPF program */
	DSO_JIT_MAP,   /* anonymous code, named by /tmp/perf-PID.map */
	DSO_JIT_DUMP,  /* code that a jitdump file describes */
	DSO_ANONYMOUS, /* heap, stack and other memory without a file */
	DSO_GUEST,     /* a virtual machine's, which has no names */
};

/* Whether the symbols of a dso are used, and if not, why. */
enum dso_state {
	DSO_NAMED,	/* it has a full symbol table */
	DSO_STRIPPED,	/* it has only its exported symbols, or none */
	DSO_MISSING,	/* no file was found */
	DSO_MISMATCHED, /* what was found is not what was recorded */
	DSO_DAMAGED,
	DSO_RESTRICTED, /* not readable, or the kernel hides its addresses */
	DSO_NO_FILE,	/* memory that never had a file */
};

struct dso {
	enum dso_kind kind;
	uint32_t index;		  /* in order of creation, for a deterministic order */
	const char *path;	  /* as recorded: for opening, not for showing */
	const char *name;	  /* script's and buildid-list's: "/usr/lib/libc.so.6" */
	const char *short_name;	  /* report's: "libc.so.6", "[kernel.kallsyms]", "[JIT] tid 12" */
	struct build_id build_id; /* as recorded; may be none */
	struct dso_contents *contents;
};

/* A small number for each dso, in order of creation, and 0 for NULL. */
static inline uint32_t dso_rank(const struct dso *dso)
{
	return dso ? dso->index + 1 : 0;
}

/* Equal symbols are one pointer. */
struct symbol {
	uint64_t start, size; /* in dso addresses; both 0 for an inlined function */
	struct dso *dso;
	const char *linkage_name;		/* as in the binary: use symbol_name() */
	const char *name;			/* NULL until symbol_name() has made it */
	const struct symbol *first_compilation; /* use symbol_function() */
	uint32_t serial;			/* orders the inlined functions of one name */
	bool inlined;
	bool is_label; /* it has no size of its own, so its code may run on into the next symbol */
};

/* The same pointer for each piece of code that a runtime compiled from one function. */
static inline const struct symbol *symbol_function(const struct symbol *symbol)
{
	return symbol && symbol->first_compilation ? symbol->first_compilation : symbol;
}

struct source_line {
	const char *file; /* printable, as the debug info gives it; NULL if unknown */
	uint32_t line;
};

/* One level of the functions at an address. */
struct source_frame {
	const struct symbol *inlined; /* NULL in the last level, which is the real function */
	struct source_line line;
};

struct symbol_options {
	const char *symfs, *kallsyms, *vmlinux; /* NULL if not given */
	const char *build_id_cache;		/* NULL for ~/.debug */
	bool no_demangle;
	/* For finding stacks alone: nothing is downloaded, and symbols are read only if asked for.
	 */
	bool only_stacks;
	/* Optional: the last resort for a binary. Returns a new descriptor, or -1. */
	int (*open_build)(void *context, const struct build_id *id);
	void *context;
};

/* All of a session's binaries. */
struct dsos;
struct recorded_binary;
struct recording;

/* `os_release` is the recording's, or NULL. The arguments outlive the result. */
struct dsos *dsos_create(const struct symbol_options *options, const char *os_release,
			 unsigned jobs, struct notes *notes, const struct progress *progress);
void dsos_destroy(struct dsos *dsos);

/*
 * Takes in, before any mapping, what a recording says outside its records: its build-id table, when
 * it was made, and the symbols that were unpacked beside it.
 */
void dsos_add_recording(struct dsos *dsos, const struct recording *recording);

/* An entry of the recording's build-id table, for dsos of that path that bring no id; or a note. */
void dsos_add_build_id(struct dsos *dsos, const struct recorded_binary *binary);

/* Takes in a record of a task or a mapping, before its dso is asked for. */
void dsos_see_record(struct dsos *dsos, const struct record *record);

/*
 * The dso that a map record shows: any kind but DSO_KSYMBOL and DSO_JIT_DUMP. Records for the same
 * contents give the same dso, and two files with one path give two. For the kernel and modules it
 * also takes note of where they were loaded.
 */
struct dso *dsos_for_mapping(struct dsos *dsos, const struct mmap_record *mmap, enum cpu_mode mode);
struct dso *dsos_for_ksymbol(struct dsos *dsos, const struct ksymbol_record *ksymbol);

size_t dsos_count(const struct dsos *dsos);
struct dso *dsos_at(const struct dsos *dsos, size_t index);

/* Whether debuginfod servers are asked for what is missing. */
bool dsos_may_download(const struct dsos *dsos);

/* Starts reading a dso's symbols in the background, if there is a core for it. */
void dso_prefetch(struct dso *dso);

/* False while asking for its symbols would mean waiting for what another core could read. */
bool dso_is_at_hand(const struct dso *dso);

/* The function or variable that holds an address. NULL in a gap. */
const struct symbol *dso_symbol_at(struct dso *dso, uint64_t address);

/* Where a symbol of the kernel starts. It is a slow search, for a few names. */
bool dso_find_symbol(struct dso *dso, const char *name, uint64_t *address);

/* Printable, and demangled without parameters unless no_demangle is set. */
const char *symbol_name(const struct symbol *symbol);

/*
 * The functions at an address, innermost first, from debug info. Returns their number, 0 if there
 * is no debug info for it. The array lasts as long as the dso. Its lines are unknown until
 * dso_read_lines() has been called.
 */
size_t dso_source_frames(struct dso *dso, uint64_t address, const struct source_frame **frames);

/*
 * Fills in the lines of all source frames, past and future. They cost far more than the functions.
 * Once dso_source_frames() has been called, any thread may call this; a second call is free.
 */
void dso_read_lines(struct dso *dso);

/*
 * Makes dso_source_frames() quick for these sorted addresses, on as many cores as the dsos have. It
 * takes them to be all that will be asked for, and lets go of the debug info's memory.
 */
void dso_prepare_source_frames(struct dso *dso, const uint64_t *addresses, size_t count);

/* Reads the symbols, if that was not yet done. */
enum dso_state dso_state(struct dso *dso);

/* The recorded binary itself, checked against its build id; NULL if it is not to be had. */
Elf *dso_elf(struct dso *dso);

/* libdw's handle on its debug info, wherever that is; NULL if there is none. */
struct Dwarf *dso_dwarf(struct dso *dso);

/* The call-frame rules in its debug info; NULL if there are none. */
struct Dwarf_CFI_s *dso_debug_frame(struct dso *dso);

/* To the address in the ELF file and its debug info. False if no segment holds it. */
bool dso_elf_address(struct dso *dso, uint64_t address, uint64_t *elf_address);

/* The binary, or for JIT code an image of its own tables, and the address in it. NULL if none. */
Elf *dso_unwinding_elf(struct dso *dso, uint64_t address, uint64_t *elf_address);

/* A piece of JIT code, from the time when it was loaded or moved there. */
struct jit_load {
	uint64_t time, start, size;
	uint64_t dso_address; /* of its first byte */
	uint32_t pid;	      /* as the process itself saw it */
};

/*
 * If a map record announces a jitdump file, reads the file and gives its dso and its loads in time
 * order. Otherwise returns NULL.
 */
struct dso *dsos_for_jit_dump(struct dsos *dsos, const struct mmap_record *mmap,
			      const struct jit_load **loads, size_t *count);
