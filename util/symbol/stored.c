#include "util/symbol/stored.h"

#include "util/data/recording.h"
#include "util/symbol/build-id-cache.h"
#include "util/symbol/contents.h"

static void use_table(struct dso_contents *contents, const struct symtab *table, uint64_t bias)
{
	contents->table = table;
	contents->bias = bias;
	contents->state = DSO_NAMED;
	contents->is_named_by_recording = true;
	/* Whatever was wrong with the files costs no names now. */
	notes_destroy_cleanup(&contents->held_notes);
	contents->held_notes = notes_create();
}

static void use_file(struct dso_contents *contents, const struct stored_file *file, uint64_t bias)
{
	contents->own_table.entries.count = 0;
	vector_for_each(symbol, &file->symbols) {
		if (*symbol->name)
			vector_push(&contents->own_table.entries,
				    (struct symtab_entry){ symbol->address, symbol->name,
							   symtab_size(symbol->size) });
	}
	symtab_finish(&contents->own_table);
	use_table(contents, &contents->own_table, bias);
}

static uint64_t bias_of(const struct dso *dso, const struct stored_file *file)
{
	if (file->code_offset != STORED_OFFSET_UNKNOWN)
		return file->code_offset - file->code_address;
	return (dso->kind == DSO_USER ? dso->contents->code_offset : 0) - file->code_address;
}

static bool is_in_kernel(const struct dso *dso)
{
	return dso->kind == DSO_KERNEL || dso->kind == DSO_MODULE;
}

static bool prefers_file(const struct dso *dso)
{
	const struct symbol_options *options = dso->contents->owner->options;

	if (is_in_kernel(dso))
		return options->kallsyms || (options->vmlinux && *options->vmlinux);
	return dso->build_id.size;
}

static void use_kallsyms(struct dso *dso, const struct strbuf *text)
{
	struct dso_contents *contents = dso->contents;

	if (dso->kind == DSO_KERNEL) {
		kallsyms_deinit(&contents->kallsyms);
		kallsyms_read_text(&contents->kallsyms, text, contents->owner->recording->name,
				   contents->owner->notes);
		if (contents->kallsyms.kernel.entries.count)
			use_table(contents, &contents->kallsyms.kernel, 0);
		else
			kallsyms_deinit(&contents->kallsyms);
	} else if (contents->kernel) {
		dso_load(contents->kernel);

		const struct symtab *listed =
			kallsyms_module(&contents->kernel->contents->kallsyms, dso->short_name);

		if (listed)
			use_table(contents, listed, -contents->start);
	}
}

static void use_stored(struct dso *dso, const struct stored_symbols *stored)
{
	const struct stored_file *file = stored_symbols_of(stored, dso->path);

	if (file)
		use_file(dso->contents, file, bias_of(dso, file));
	/* A module whose file was not found is among the kernel's symbols. */
	else if (dso->kind == DSO_MODULE && (file = stored_symbols_of(stored, KERNEL_NAME)))
		use_file(dso->contents, file, -dso->contents->start);
	else if (is_in_kernel(dso) && stored->kallsyms.length)
		use_kallsyms(dso, &stored->kallsyms);
}

void stored_load(struct dso *dso, void (*load)(struct dso *dso))
{
	const struct dso_contents *contents = dso->contents;
	const struct recording *recording = contents->owner->recording;
	const bool is_file_first = !recording || prefers_file(dso);

	if (is_file_first)
		load(dso);
	if (recording && !(contents->table && contents->state == DSO_NAMED))
		use_stored(dso, &recording->features.stored_symbols);
	if (!is_file_first && !contents->table)
		load(dso);
}
