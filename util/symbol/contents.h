/* The insides of dso.h's types, for util/symbol alone. */
#pragma once

#include "util/base/work-queue.h"
#include "util/symbol/debug-link.h"
#include "util/symbol/debuginfod.h"
#include "util/symbol/elf-file.h"
#include "util/symbol/jit.h"
#include "util/symbol/kallsyms.h"
#include "util/symbol/known-files.h"
#include "util/symbol/origin.h"
#include "util/symbol/period.h"

#include <stdatomic.h>

#define SYMFS_VMLINUX "/vmlinux"

struct dsos {
	const struct symbol_options *options;
	const char *root;		   /* --symfs or an archive's folder, else "" */
	char *root_cache, *user_cache;	   /* of build ids; either may be NULL */
	VECTOR(const char *) caches;	   /* those of the two that there are */
	const struct recording *recording; /* NULL until it is added */
	const char *os_release;
	struct period period;
	uint64_t now; /* the time of the latest record */
	unsigned jobs;
	struct notes *notes;

	VECTOR(struct dso *) list;
	struct table paths; /* of struct known_path */
	struct table builds;
	struct known_files files;
	struct dso *kernel;
	struct arena arena;

	struct work_queue prefetch;
	struct debuginfod debuginfod;
};

struct segment {
	uint64_t offset, address, file_size, memory_size;
};

struct dso_contents {
	struct dsos *owner;

	/* From the first record that mapped it. */
	uint64_t start, length, page_offset;
	int32_t pid;
	uint64_t mapped_at, process_started;
	struct file_identity file;
	struct file_part part;
	const struct known_file *jit_note; /* the recorder's; NULL if there is none */
	const char *anchor;		   /* the kernel's symbol that was at `page_offset` */
	struct dso *kernel;		   /* a module's */
	const char *doubt;		   /* why no file can be trusted to be it; else NULL */
	bool takes_late_id;	      /* one that a pipe gives for its path after the mapping */
	atomic_bool holds_code;	      /* some record mapped it executable */
	_Atomic uint64_t code_offset; /* of the first such record */

	pthread_mutex_t lock; /* for loading, which the prefetcher or a module may do too */
	atomic_bool is_loaded;
	atomic_bool is_in_use; /* a user has seen it loaded, and needs the lock no more */
	atomic_bool is_queued;
	/* Passed on at first use, so that what the prefetcher got round to does not show. */
	struct notes *held_notes;

	enum dso_state state;
	bool has_origin;
	enum origin origin;
	struct elf_file binary, debug_file, mini_debug_info;
	bool has_sought_debug_file, has_sought_kallsyms;
	struct symtab bounds; /* of its functions, by .eh_frame */
	atomic_bool has_sought_bounds;
	VECTOR(struct segment) segments;
	uint64_t bias; /* without segments: a dso address, less the address in the table */

	const struct symtab *table; /* `own_table`, or one in a kernel's `kallsyms` */
	bool is_named_by_recording;
	struct symtab own_table;
	struct kallsyms kallsyms;
	enum kallsyms_origin kallsyms_origin;
	struct kallsyms running_kallsyms; /* a kernel's, for its modules */
	bool has_read_running_kallsyms;
	struct listing jit_map;
	struct jit_dump jit_dump;
	char *text_path; /* where the kallsyms, JIT map or jitdump was found */
	int text_fd;	 /* what `text_path` refers to, for a file in another root; else -1 */

	struct dso *successor; /* a later reading of a JIT map that has grown; else NULL */
	uint64_t seen_size;    /* of the map, when that was last asked */

	struct table symbols;	    /* of struct symbol, by table entry */
	struct table jit_functions; /* the first symbol of each name */
	struct sources *sources;
	struct arena arena;
};

static inline struct mmap_record dso_first_mapping(const struct dso *dso)
{
	const struct dso_contents *contents = dso->contents;

	return (struct mmap_record){ contents->pid,    contents->pid,	      contents->start,
				     contents->length, contents->page_offset, contents->file,
				     .path = dso->path };
}

/* Reads the symbols, on any thread, unless that is done. */
void dso_load(struct dso *dso);

/* Loads the dso for the thread that is using it. */
struct dso_contents *dso_use(struct dso *dso);

/* symtab_narrow_vicinity() for a dso address, and one of its tables, which may be NULL. */
const struct symtab_entry *dso_narrow_vicinity(struct dso *dso, const struct symtab *table,
					       uint64_t address, struct vicinity *vicinity);

void dso_unload(struct dso *dso);

/* Whether the records come from the running machine. */
bool dsos_are_live(const struct dsos *dsos);
