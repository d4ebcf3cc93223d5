/* Loading a dso on demand, and the symbol at an address in it. */
#include "util/base/file.h"
#include "util/base/text.h"
#include "util/symbol/binary.h"
#include "util/symbol/jit-source.h"
#include "util/symbol/kernel.h"
#include "util/symbol/module.h"
#include "util/symbol/names.h"
#include "util/symbol/search.h"
#include "util/symbol/sources.h"
#include "util/symbol/stored.h"

static void load_ksymbol(struct dso *dso)
{
	struct dso_contents *contents = dso->contents;

	vector_push(
		&contents->own_table.entries,
		(struct symtab_entry){ contents->start, dso->path, symtab_size(contents->length) });
	contents->table = &contents->own_table;
	contents->state = DSO_NAMED;
}

/* A map has no rules, and a jitdump that is still being written has too few. */
static bool is_needed_for_stacks(const struct dso *dso)
{
	return dso->kind == DSO_JIT_DUMP && !dsos_are_live(dso->contents->owner);
}

static void load_jit_file(struct dso *dso)
{
	struct dso_contents *contents = dso->contents;

	if (contents->owner->options->only_stacks && !is_needed_for_stacks(dso)) {
		contents->state = DSO_MISSING;
		return;
	}

	struct symtab *table = &contents->own_table;
	AUTO_SEARCH struct file_search search = search_for(dso, &dso->build_id, NULL);
	struct error *absence = jit_source_find(dso);

	if (absence) {
		search_reject(&search, absence);
		search_report(&search, dso);
		return;
	}

	const char *path = contents->text_path;
	struct error *error =
		dso->kind == DSO_JIT_MAP
			? jit_map_read(path, &contents->jit_map, table, contents->held_notes)
			: jit_dump_read(path, &contents->arena, table, &contents->jit_dump);

	if (error && !table->entries.count) {
		search_unreadable(&search, error);
		search_report(&search, dso);
		return;
	}
	notes_add_error(contents->held_notes, error);
	symtab_finish(table);
	contents->table = table;
	contents->state = error || contents->jit_map.bad_lines ? DSO_DAMAGED : DSO_NAMED;
}

static void load_nothing(struct dso *dso)
{
	dso->contents->state = dso->kind == DSO_GUEST ? DSO_MISSING : DSO_NO_FILE;
}

void dso_load(struct dso *dso)
{
	static void (*const loaders[])(struct dso * dso) = {
		[DSO_USER] = binary_load,	[DSO_VDSO] = binary_load_vdso,
		[DSO_KERNEL] = kernel_load,	[DSO_MODULE] = module_load,
		[DSO_KSYMBOL] = load_ksymbol,	[DSO_JIT_MAP] = load_jit_file,
		[DSO_JIT_DUMP] = load_jit_file, [DSO_ANONYMOUS] = load_nothing,
		[DSO_GUEST] = load_nothing,
	};
	struct dso_contents *contents = dso->contents;

	pthread_mutex_lock(&contents->lock);
	if (!contents->is_loaded) {
		contents->held_notes = notes_create();
		stored_load(dso, loaders[dso->kind]);
		contents->is_loaded = true;
	}
	pthread_mutex_unlock(&contents->lock);
}

static void pass_on_note(void *notes, enum note_level level, const char *text)
{
	notes_add(notes, level, "%s", text);
}

struct dso_contents *dso_use(struct dso *dso)
{
	struct dso_contents *contents = dso->contents;

	if (UNLIKELY(!contents->is_in_use)) {
		dso_load(dso);
		notes_for_each(contents->held_notes, pass_on_note, contents->owner->notes);
		contents->is_in_use = true;
	}
	return contents;
}

void dso_prefetch(struct dso *dso)
{
	struct dsos *dsos = dso->contents->owner;

	/* One announced symbol costs less to load than to hand over. */
	if (dso->kind == DSO_KSYMBOL)
		return;
	if (dso->contents->is_queued || atomic_exchange(&dso->contents->is_queued, true))
		return;
	/* A download's progress can be shown only from this thread. */
	if (dsos->debuginfod.is_enabled)
		dso_load(dso);
	else if (dsos->jobs > 1)
		work_queue_add(&dsos->prefetch, dso);
}

bool dso_is_at_hand(const struct dso *dso)
{
	return dso->contents->is_loaded || dso->contents->owner->jobs == 1;
}

void dso_unload(struct dso *dso)
{
	struct dso_contents *contents = dso->contents;

	sources_destroy_cleanup(&contents->sources);
	notes_destroy_cleanup(&contents->held_notes);
	elf_file_close(&contents->binary);
	elf_file_close(&contents->debug_file);
	elf_file_close(&contents->mini_debug_info);
	vector_deinit(&contents->segments);
	symtab_deinit(&contents->own_table);
	symtab_deinit(&contents->bounds);
	kallsyms_deinit(&contents->kallsyms);
	kallsyms_deinit(&contents->running_kallsyms);
	listing_deinit(&contents->jit_map);
	jit_dump_deinit(&contents->jit_dump);
	table_deinit(&contents->jit_functions);
	free(contents->text_path);
	file_close(&contents->text_fd);
	table_deinit(&contents->symbols);
	arena_deinit(&contents->arena);
	pthread_mutex_destroy(&contents->lock);
}

enum dso_state dso_state(struct dso *dso)
{
	return dso_use(dso)->state;
}

Elf *dso_elf(struct dso *dso)
{
	return dso_use(dso)->binary.elf;
}

bool dso_elf_address(struct dso *dso, uint64_t address, uint64_t *elf_address)
{
	const struct dso_contents *contents = dso_use(dso);
	const struct segment *holder = NULL;

	if (!contents->segments.count) {
		*elf_address = address - contents->bias;
		return contents->binary.elf;
	}
	/* .bss has no offsets of its own, and takes those that follow its segment's. */
	vector_for_each(segment, &contents->segments) {
		if (address - segment->offset < segment->memory_size)
			holder = segment;
		if (address - segment->offset < MIN(segment->file_size, segment->memory_size))
			break;
	}
	if (holder)
		*elf_address = address - holder->offset + holder->address;
	return holder;
}

Elf *dso_unwinding_elf(struct dso *dso, uint64_t address, uint64_t *elf_address)
{
	if (dso->kind == DSO_JIT_DUMP)
		return jit_dump_frames_at(&dso_use(dso)->jit_dump, address, elf_address);
	return dso_elf_address(dso, address, elf_address) ? dso_elf(dso) : NULL;
}

static bool has_linkage_name(const void *symbol, const void *name)
{
	return text_equal(((const struct symbol *)symbol)->linkage_name, name);
}

static void join_other_compilations(struct dso_contents *contents, struct symbol *symbol)
{
	const uint64_t hash = hash_text(symbol->linkage_name);

	symbol->first_compilation =
		table_find(&contents->jit_functions, hash, has_linkage_name, symbol->linkage_name);
	if (!symbol->first_compilation)
		table_add(&contents->jit_functions, hash, symbol);
}

static const struct symtab_entry *choose_entry(const struct dso *dso, uint64_t address)
{
	const struct dso_contents *contents = dso->contents;
	bool contested;

	if (contents->binary.elf)
		return name_choose_public(contents->table, address);

	const struct symtab_entry *entry = name_choose_last(contents->table, address, &contested);

	if (contested && dso->kind == DSO_JIT_MAP)
		notes_add(
			contents->owner->notes, NOTE_WARNING,
			"%s gives some sampled addresses several names, and has no times: the last name is shown (a jitdump has times)",
			dso->name);
	return entry;
}

bool dso_find_symbol(struct dso *dso, const char *name, uint64_t *address)
{
	const struct dso_contents *contents = dso_use(dso);
	const struct symtab_entry *entry =
		contents->table ? symtab_find_name(contents->table, name) : NULL;

	if (entry)
		*address = entry->start + contents->bias;
	return entry;
}

/* The address as the dso's tables have it. */
static bool find_listed_address(struct dso *dso, uint64_t address, uint64_t *listed)
{
	*listed = address - dso->contents->bias;
	return !dso->contents->binary.elf || dso_elf_address(dso, address, listed);
}

const struct symbol *dso_symbol_at(struct dso *dso, uint64_t address)
{
	struct dso_contents *contents = dso_use(dso);
	uint64_t listed;

	if (UNLIKELY(!contents->table) && contents->binary.elf &&
	    contents->owner->options->only_stacks)
		binary_read_symbols(dso);
	if (!contents->table || !find_listed_address(dso, address, &listed))
		return NULL;

	const struct symtab_entry *entry = choose_entry(dso, listed);

	if (!entry)
		return NULL;

	const uint64_t index = (uint64_t)(entry - contents->table->entries.items);
	struct symbol *symbol = table_get(&contents->symbols, index);

	if (!symbol) {
		symbol = ARENA_NEW(&contents->arena, struct symbol);
		*symbol = (struct symbol){ .start = address - (listed - entry->start),
					   .size = entry->size,
					   .dso = dso,
					   .linkage_name = entry->name,
					   .is_label = entry->is_label };
		if (entry->is_plt) {
			AUTO_FREE char *name =
				xasprintf("%.*s@plt", (int)strcspn(entry->name, "@"), entry->name);

			symbol->linkage_name = arena_strdup(&contents->arena, name);
		}
		if (dso->kind == DSO_JIT_MAP || dso->kind == DSO_JIT_DUMP)
			join_other_compilations(contents, symbol);
		table_add(&contents->symbols, index, symbol);
	}
	return symbol;
}

const struct symtab_entry *dso_narrow_vicinity(struct dso *dso, const struct symtab *table,
					       uint64_t address, struct vicinity *vicinity)
{
	uint64_t listed;

	vector_for_each(segment, &dso_use(dso)->segments) {
		vicinity_cut(vicinity, address, segment->offset);
		vicinity_cut(vicinity, address, segment->offset + segment->file_size);
		vicinity_cut(vicinity, address, segment->offset + segment->memory_size);
	}
	return table && find_listed_address(dso, address, &listed)
		       ? symtab_narrow_vicinity(table, listed, vicinity)
		       : NULL;
}

const char *symbol_name(const struct symbol *symbol)
{
	if (LIKELY(symbol->name))
		return symbol->name;

	struct dso_contents *contents = symbol->dso->contents;
	AUTO_STRBUF struct strbuf name = { 0 };

	name_add_readable(&name, symbol->linkage_name, !contents->owner->options->no_demangle);
	((struct symbol *)symbol)->name = arena_strdup(&contents->arena, strbuf_text(&name));
	return symbol->name;
}
