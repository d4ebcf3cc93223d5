#include "util/symbol/sources.h"

#include "util/symbol/binary.h"
#include "util/symbol/function-bounds.h"
#include "util/symbol/go-table.h"
#include "util/symbol/inlines.h"

/* Each part is read when it is first wanted. */
struct sources {
	bool has_sought_lines;
	struct debug_info info;
	struct inlines *inlines;   /* NULL without debug info that can be read */
	struct debug_reader whole; /* dso_dwarf()'s */
	struct go_table *go;	   /* stands in for debug info */
};

static const struct elf_file *file_with_dwarf(struct dso *dso)
{
	const struct elf_file *binary = &dso->contents->binary;
	const struct elf_file *debug = binary_debug_file(dso, dso->contents->owner->notes);

	/* A module's debug info would need relocating. */
	if (dso->kind == DSO_MODULE)
		return NULL;
	if (elf_file_has_dwarf(debug) || elf_file_has_section(debug, ".debug_frame"))
		return debug->image ? NULL : debug;
	return !binary->image && elf_file_has_section(binary, ".debug_frame") ? binary : NULL;
}

static struct sources *sources_of(struct dso *dso)
{
	struct dso_contents *contents = dso_use(dso);

	if (!contents->sources)
		contents->sources = NEW(struct sources);
	return contents->sources;
}

static struct sources *open_sources(struct dso *dso)
{
	struct sources *sources = sources_of(dso);
	const struct dso_contents *contents = dso->contents;

	if (sources->has_sought_lines)
		return sources;

	const struct elf_file *file = file_with_dwarf(dso);
	CLEANUP(debug_reader_close) struct debug_reader reader = { 0 };
	struct error *error = file ? debug_info_init(&sources->info, dso, file, &reader) : NULL;

	if (file && !error)
		sources->inlines = inlines_create(dso, &sources->info, &reader);
	notes_add_error(contents->owner->notes,
			error_wrap(error, "no lines or inlined functions for %s", dso->short_name));
	if (!sources->inlines || !sources->info.unit_offsets.count)
		notes_add_error(contents->owner->notes,
				go_table_open(&contents->binary, &sources->go));
	sources->has_sought_lines = true;
	return sources;
}

void sources_destroy(struct sources *sources)
{
	inlines_destroy_cleanup(&sources->inlines);
	debug_reader_close(&sources->whole);
	debug_info_deinit(&sources->info);
	go_table_close_cleanup(&sources->go);
	free(sources);
}

/* On any thread. */
static const struct symtab *bounds_of(struct dso *dso)
{
	struct dso_contents *contents = dso_use(dso);

	if (LIKELY(contents->has_sought_bounds))
		return &contents->bounds;
	pthread_mutex_lock(&contents->lock);
	if (!contents->has_sought_bounds) {
		notes_add_error(contents->owner->notes,
				function_bounds_add(&contents->bounds, &contents->binary));
		symtab_finish(&contents->bounds);
		elf_file_shed_pages(&contents->binary);
		contents->has_sought_bounds = true;
	}
	pthread_mutex_unlock(&contents->lock);
	return &contents->bounds;
}

bool dso_function_bounds(struct dso *dso, uint64_t address, uint64_t *start, uint64_t *size)
{
	const struct symtab *bounds = bounds_of(dso);
	const struct symtab_entry *entry;
	uint64_t elf_address;

	if (!dso_elf_address(dso, address, &elf_address) ||
	    !(entry = symtab_first_at(bounds, elf_address)))
		return false;
	*start = address - (elf_address - entry->start);
	*size = entry->size;
	return true;
}

bool dso_narrow_to_function(struct dso *dso, uint64_t address, struct vicinity *vicinity)
{
	const struct dso_contents *contents = dso_use(dso);
	const struct symtab_entry *named =
		dso_narrow_vicinity(dso, contents->table, address, vicinity);

	/* After stripping, bounds also say where a symbol without a size ends. */
	if (named && (contents->state != DSO_STRIPPED || (!named->is_label && !named->is_covered)))
		return true;
	return dso_narrow_vicinity(dso, bounds_of(dso), address, vicinity) || named;
}

static struct debug_info *info_of(struct dso *dso)
{
	struct sources *sources = open_sources(dso);

	return sources->inlines ? &sources->info : NULL;
}

const struct debug_info *dso_debug_info(struct dso *dso)
{
	const struct dsos *dsos = dso->contents->owner;
	struct debug_info *info = info_of(dso);

	if (info)
		notes_add_error(dsos->notes,
				debug_info_inflate(info, DWARF_FOR_FUNCTIONS, dsos->jobs));
	return info;
}

struct Dwarf *dso_dwarf(struct dso *dso)
{
	struct sources *sources = open_sources(dso);
	const struct dsos *dsos = dso->contents->owner;

	if (sources->inlines && !sources->whole.main.dwarf) {
		notes_add_error(dsos->notes,
				debug_info_inflate(&sources->info, DWARF_FOR_ALL, dsos->jobs));
		notes_add_error(dsos->notes, debug_reader_open(&sources->whole, &sources->info));
	}
	return sources->whole.main.dwarf;
}

struct Dwarf_CFI_s *dso_debug_frame(struct dso *dso)
{
	dso_use(dso);

	const struct elf_file *file = file_with_dwarf(dso);

	/* Few files have one, and opening their debug info inflates all of it. */
	if (!file || !(elf_file_has_section(file, ".debug_frame") ||
		       elf_file_has_section(file, ".zdebug_frame")))
		return NULL;
	return dwarf_getcfi(dso_dwarf(dso));
}

size_t dso_unit_count(struct dso *dso)
{
	const struct debug_info *info = info_of(dso);

	return info ? info->unit_offsets.count : 0;
}

static struct unit_roots roots_of(struct dso *dso, size_t index)
{
	struct sources *sources = open_sources(dso);
	struct unit_roots roots = { 0 };

	if (dso_dwarf(dso))
		notes_add_error(dso->contents->owner->notes,
				debug_reader_unit(&sources->whole, &sources->info, index, &roots));
	return roots;
}

bool dso_unit(struct dso *dso, size_t index, Dwarf_Die *unit)
{
	*unit = roots_of(dso, index).entries;
	return unit->cu;
}

bool dso_unit_at(struct dso *dso, uint64_t elf_address, Dwarf_Die *unit)
{
	const struct debug_info *info = info_of(dso);
	const struct code_range *range =
		info ? code_ranges_find(&info->unit_ranges, elf_address) : NULL;
	const struct unit_roots roots =
		range ? roots_of(dso, range->owner) : (struct unit_roots){ 0 };

	*unit = roots.entries;
	/* libdw would misplace the scopes and variables that count from the unit's base. */
	return unit->cu && !(roots.packaged && roots.packaged->base);
}

void dso_prepare_source_frames(struct dso *dso, const uint64_t *addresses, size_t count)
{
	struct inlines *inlines = open_sources(dso)->inlines;

	if (!inlines)
		return;
	inlines_prepare(inlines, addresses, count);
	/* A live session goes on meeting new addresses. */
	if (dsos_are_live(dso->contents->owner))
		return;
	inlines_close_readers(inlines);
	if (!dso->contents->sources->whole.main.dwarf)
		debug_info_deflate(&dso->contents->sources->info);
}

size_t dso_source_frames(struct dso *dso, uint64_t address, const struct source_frame **frames)
{
	if (dso->kind == DSO_JIT_DUMP) {
		*frames = jit_dump_line_at(&dso_use(dso)->jit_dump, address);
		return *frames != NULL;
	}

	const struct sources *sources = open_sources(dso);
	uint64_t elf_address;

	*frames = NULL;
	if (sources->go && dso_elf_address(dso, address, &elf_address)) {
		*frames = go_table_frame_at(sources->go, elf_address);
		return *frames != NULL;
	}
	return sources->inlines ? inlines_at(sources->inlines, address, frames) : 0;
}

void dso_read_lines(struct dso *dso)
{
	struct inlines *inlines = open_sources(dso)->inlines;

	if (inlines)
		inlines_read_lines(inlines);
}

bool dso_source_checksum(struct dso *dso, uint64_t address, const char *path, uint8_t *checksum)
{
	struct inlines *inlines = open_sources(dso)->inlines;

	return inlines && inlines_source_checksum(inlines, address, path, checksum);
}
