#include "util/symbol/inlines.h"

#include "util/symbol/inlined-symbols.h"
#include "util/symbol/unit.h"

#include <dwarf.h>

/* libdw keeps every line table that it decodes, so a reader is reopened after this many rows. */
#define ROWS_PER_READER 20000

/* What a reader may have touched of the file before its pages are given back. */
#define BYTES_PER_READER (3 * MIB)

/* Fewer addresses than this, in units that are read already, are not worth a thread. */
#define ADDRESSES_PER_THREAD 512

struct unit_worker {
	struct debug_reader reader;
	struct declarations declarations;
	size_t rows, bytes;
};

/* What is known of one address. */
struct source_lookup {
	uint64_t address; /* in the ELF file */
	size_t unit;
	struct scope *scope;
	size_t frame_count;
	struct source_frame *frames; /* NULL until the scope has been sought */
};

struct source_lookups {
	VECTOR(struct source_lookup *) list;
};

struct inlines {
	struct dso *dso;
	struct debug_info *info;
	pthread_mutex_t lock;
	bool wants_lines;
	bool lacks_lines; /* their section is damaged, as a note has said */
	atomic_bool has_lines;
	struct unit *units;
	struct unit_worker *workers; /* one for each job */
	struct table lookups;	     /* by dso address */
	struct inlined_symbols symbols;
	struct arena arena;
};

/* The look-ups of one unit. */
struct lookup_batch {
	struct source_lookup **lookups;
	size_t count;
};

struct lookup_plan {
	struct inlines *inlines;
	VECTOR(struct lookup_batch) batches;
	atomic_size_t next_batch;
};

static const struct dsos *owner_of(const struct inlines *inlines)
{
	return inlines->dso->contents->owner;
}

struct inlines *inlines_create(struct dso *dso, struct debug_info *info,
			       struct debug_reader *reader)
{
	struct inlines *inlines = NEW(struct inlines);

	inlines->dso = dso;
	inlines->info = info;
	inlines->symbols = (struct inlined_symbols){ dso, info };
	pthread_mutex_init(&inlines->lock, NULL);
	inlines->units = xcalloc(info->unit_offsets.count, sizeof(*inlines->units));
	inlines->workers = xcalloc(owner_of(inlines)->jobs, sizeof(*inlines->workers));
	inlines->workers[0].reader = *reader;
	*reader = (struct debug_reader){ 0 };
	return inlines;
}

static void close_reader(struct unit_worker *worker)
{
	debug_reader_close(&worker->reader);
	declarations_forget_handle(&worker->declarations);
	worker->rows = worker->bytes = 0;
}

void inlines_close_readers(struct inlines *inlines)
{
	for (unsigned i = 0; i < owner_of(inlines)->jobs; i++)
		close_reader(&inlines->workers[i]);
}

void inlines_destroy(struct inlines *inlines)
{
	for (size_t i = 0; i < inlines->info->unit_offsets.count; i++)
		unit_deinit(&inlines->units[i]);
	inlines_close_readers(inlines);
	for (unsigned i = 0; i < owner_of(inlines)->jobs; i++)
		arena_deinit(&inlines->workers[i].declarations.arena);
	table_deinit(&inlines->lookups);
	inlined_symbols_deinit(&inlines->symbols);
	arena_deinit(&inlines->arena);
	pthread_mutex_destroy(&inlines->lock);
	free(inlines->units);
	free(inlines->workers);
	free(inlines);
}

static void limit_memory(struct unit_worker *worker, const struct debug_info *info)
{
	if (worker->rows > ROWS_PER_READER) {
		close_reader(worker);
	} else if (worker->bytes > BYTES_PER_READER) {
		elf_shed_pages(worker->reader.main.elf);
		elf_shed_pages(info->package.file.elf);
		worker->bytes = 0;
	}
}

static struct error *read_batch(struct inlines *inlines, struct unit_worker *worker,
				const struct lookup_batch *batch)
{
	WATCH_ALLOCATIONS;
	const struct debug_info *info = inlines->info;
	const size_t index = batch->lookups[0]->unit;
	struct unit *unit = &inlines->units[index];
	struct unit_roots roots;

	TRY(debug_reader_open(&worker->reader, info));
	notes_add_error(owner_of(inlines)->notes,
			debug_reader_unit(&worker->reader, info, index, &roots));
	if (!roots.lines.cu)
		return NULL;
	if (inlines->wants_lines && !inlines->lacks_lines && !unit->lines.is_read) {
		unit->is_damaged |= !line_table_read(&unit->lines, &roots.lines);
		worker->rows += unit->lines.rows.count;
	}
	for (size_t i = 0; i < batch->count; i++)
		batch->lookups[i]->scope = unit_scope_at(unit, &roots, batch->lookups[i]->address,
							 &worker->declarations);
	worker->bytes += debug_info_unit_size(info, index);
	limit_memory(worker, info);
	if (!unit->is_damaged)
		return NULL;
	return error_new(ERR_CORRUPT,
			 "%s: libdw cannot read all of the unit at %#" PRIx64
			 " in .debug_info, so it lacks lines or inlined functions",
			 info->main.file->path, (uint64_t)info->unit_offsets.items[index]);
}

static void work_on_batches(void *context, size_t job)
{
	struct lookup_plan *plan = context;
	struct inlines *inlines = plan->inlines;

	for (size_t i; (i = atomic_fetch_add(&plan->next_batch, 1)) < plan->batches.count;)
		notes_add_error(
			owner_of(inlines)->notes,
			read_batch(inlines, &inlines->workers[job], &plan->batches.items[i]));
}

static void make_frames(struct inlines *inlines, struct source_lookup *lookup)
{
	lookup->frame_count = 1;
	for (const struct scope *scope = lookup->scope; scope && scope->caller;
	     scope = scope->caller)
		lookup->frame_count++;
	lookup->frames = ARENA_ARRAY(&inlines->arena, struct source_frame, lookup->frame_count);

	struct source_frame *frame = lookup->frames;

	for (struct scope *scope = lookup->scope; scope && scope->caller; scope = scope->caller)
		frame++->inlined = inlined_symbols_of(&inlines->symbols, scope->declaration);
}

static void fill_lines(const struct line_table *lines, const struct source_lookup *lookup)
{
	const struct scope *scope = lookup->scope;

	lookup->frames[0].line = line_table_at(lines, lookup->address);
	for (size_t level = 1; scope && level < lookup->frame_count; level++, scope = scope->caller)
		lookup->frames[level].line =
			(struct source_line){ line_table_file(lines, scope->call_file),
					      scope->call_line };
}

static int compare_units(const void *a, const void *b)
{
	return COMPARE((*(struct source_lookup *const *)a)->unit,
		       (*(struct source_lookup *const *)b)->unit);
}

/* Sorts the look-ups into batches, and returns the number of threads that they are worth. */
static size_t make_plan(struct lookup_plan *plan, struct source_lookups *lookups)
{
	const struct inlines *inlines = plan->inlines;
	size_t threads = lookups->list.count / ADDRESSES_PER_THREAD;

	vector_sort(&lookups->list, compare_units);
	vector_for_each(lookup, &lookups->list) {
		if (lookup == lookups->list.items || lookup[0]->unit != lookup[-1]->unit) {
			vector_push(&plan->batches, (struct lookup_batch){ lookup });
			threads += inlines->units[(*lookup)->unit].depth == UNIT_UNREAD ||
				   inlines->wants_lines != inlines->has_lines;
		}
		vector_last(&plan->batches)->count++;
	}
	return MIN(MIN(MAX(threads, 1), plan->batches.count), owner_of(inlines)->jobs);
}

static void inflate_sections(struct inlines *inlines)
{
	const struct dsos *owner = owner_of(inlines);
	struct error *error = debug_info_inflate(
		inlines->info, inlines->wants_lines ? DWARF_FOR_LINES : DWARF_FOR_FUNCTIONS,
		owner->jobs);

	inlines->lacks_lines |= error != NULL;
	notes_add_error(owner->notes, error);
}

static void resolve(struct inlines *inlines, struct source_lookups *lookups)
{
	struct lookup_plan plan = { .inlines = inlines };
	const size_t jobs = make_plan(&plan, lookups);

	if (jobs)
		inflate_sections(inlines);
	parallel_for((unsigned)jobs, jobs, work_on_batches, &plan);
	vector_deinit(&plan.batches);
	vector_for_each(lookup, &lookups->list) {
		if (!(*lookup)->frames)
			make_frames(inlines, *lookup);
		if (inlines->wants_lines)
			fill_lines(&inlines->units[(*lookup)->unit].lines, *lookup);
	}
}

/* NULL for an address that is known already, or lies in no unit. */
static struct source_lookup *add_lookup(struct inlines *inlines, uint64_t address)
{
	const struct code_range *range;
	uint64_t elf_address;

	if (table_get(&inlines->lookups, address) ||
	    !dso_elf_address(inlines->dso, address, &elf_address) ||
	    !(range = code_ranges_find(&inlines->info->unit_ranges, elf_address)))
		return NULL;

	struct source_lookup *lookup = ARENA_NEW(&inlines->arena, struct source_lookup);

	*lookup = (struct source_lookup){ elf_address, range->owner };
	table_add(&inlines->lookups, address, lookup);
	return lookup;
}

void inlines_prepare(struct inlines *inlines, const uint64_t *addresses, size_t count)
{
	AUTO_VECTOR struct source_lookups lookups = { 0 };

	pthread_mutex_lock(&inlines->lock);
	for (size_t i = 0; i < count; i++) {
		struct source_lookup *lookup = add_lookup(inlines, addresses[i]);

		if (lookup)
			vector_push(&lookups.list, lookup);
	}
	if (lookups.list.count)
		resolve(inlines, &lookups);
	pthread_mutex_unlock(&inlines->lock);
}

size_t inlines_at(struct inlines *inlines, uint64_t address, const struct source_frame **frames)
{
	inlines_prepare(inlines, &address, 1);

	const struct source_lookup *lookup = table_get(&inlines->lookups, address);

	if (!lookup)
		return 0;
	*frames = lookup->frames;
	return lookup->frame_count;
}

void inlines_read_lines(struct inlines *inlines)
{
	AUTO_VECTOR struct source_lookups lookups = { 0 };
	struct source_lookup *lookup;

	if (LIKELY(inlines->has_lines))
		return;
	pthread_mutex_lock(&inlines->lock);
	if (!inlines->wants_lines) {
		inlines->wants_lines = true;
		inlines_close_readers(inlines); /* they were opened without the lines */
		table_for_each(lookup, &inlines->lookups)
			vector_push(&lookups.list, lookup);
		resolve(inlines, &lookups);
		inlines->has_lines = true;
	}
	pthread_mutex_unlock(&inlines->lock);
}

static bool read_checksum(struct inlines *inlines, size_t unit, uint64_t index, uint8_t *checksum)
{
	struct debug_reader *reader = &inlines->workers[0].reader;
	struct listed_file file = { .index = index };
	struct unit_roots roots = { 0 };
	Dwarf_Attribute table;

	inflate_sections(inlines);
	/* Reading the lines has warned of whatever fails here. */
	error_free(debug_reader_open(reader, inlines->info)
			   ?: debug_reader_unit(reader, inlines->info, unit, &roots));
	return roots.lines.cu &&
	       !dwarf_formudata(dwarf_attr(&roots.lines, DW_AT_stmt_list, &table), &file.table) &&
	       line_header_checksum(&inlines->info->main, &file, checksum);
}

bool inlines_source_checksum(struct inlines *inlines, uint64_t address, const char *path,
			     uint8_t *checksum)
{
	bool found = false;

	pthread_mutex_lock(&inlines->lock);

	const struct source_lookup *lookup = table_get(&inlines->lookups, address);
	const struct line_table *lines = lookup ? &inlines->units[lookup->unit].lines : NULL;

	for (size_t i = 0; lines && !found && i < lines->files.count; i++)
		found = lines->files.items[i] == path &&
			read_checksum(inlines, lookup->unit, i, checksum);
	pthread_mutex_unlock(&inlines->lock);
	return found;
}
