#include "util/symbol/binary.h"

#include "util/base/file.h"
#include "util/base/text.h"
#include "util/symbol/elf-symbols.h"
#include "util/symbol/host.h"
#include "util/symbol/identity.h"
#include "util/symbol/paths.h"
#include "util/symbol/plt.h"
#include "util/symbol/search.h"

#include <elfutils/libdwelf.h>
#include <zlib.h>

#define DELETED_SUFFIX " (deleted)"

/* A debug link's checksum is needed only where there is no build id to compare. */
static bool check_link(struct search *search, uint32_t checksum)
{
	size_t size = 0;
	const char *bytes = search->wanted.size ? NULL : elf_rawfile(search->found->elf, &size);

	if (!bytes || crc32_z(0, (const Bytef *)bytes, size) == checksum)
		return true;
	search_fail(search, DSO_MISMATCHED,
		    error_new(ERR_UNSUPPORTED, "%s: does not match the debug link's checksum",
			      search->found->path));
	elf_file_close(search->found);
	return false;
}

/* Keeps the file just found if it is the best so far. True if there can be no better. */
static bool keep_best(struct search *search, struct elf_file *best)
{
	if (elf_file_has_dwarf(search->found) ||
	    (!best->elf && elf_file_has_section(search->found, ".symtab")))
		elf_file_move(best, search->found);
	return elf_file_has_dwarf(best);
}

static bool follow_debug_link(struct search *search, const struct dso *dso, struct elf_file *best)
{
	static const struct {
		const char *before, *after; /* the binary's folder */
	} places[] = { { "", "" }, { "", "/.debug" }, { SYSTEM_DEBUG_FOLDER, "" } };
	GElf_Word checksum;
	const char *link = dwelf_elf_gnu_debuglink(dso->contents->binary.elf, &checksum);
	AUTO_FREE char *folder = path_folder(dso->path);

	for (size_t i = 0; link && i < ARRAY_SIZE(places); i++) {
		const bool is_itself = i == 0 && text_equal(link, path_base(dso->path));

		if (!is_itself &&
		    search_try(search, "%s%s%s%s/%s", search->dsos->root, places[i].before, folder,
			       places[i].after, link) &&
		    check_link(search, checksum) && keep_best(search, best))
			return true;
	}
	return false;
}

static bool find_debug_file(struct search *search, const struct dso *dso, struct elf_file *best)
{
	return (search_debug_folder(search) && keep_best(search, best)) ||
	       follow_debug_link(search, dso, best) ||
	       (search_caches(search, "debug") && keep_best(search, best)) ||
	       (search_caches(search, "elf") && keep_best(search, best)) ||
	       (search->wanted.size &&
		search_try(search, "%s" SYSTEM_DEBUG_FOLDER "%s.debug", search->dsos->root,
			   dso->path) &&
		keep_best(search, best)) ||
	       (search_servers(search, DOWNLOAD_DEBUG_INFO, dso) && keep_best(search, best));
}

const struct elf_file *binary_debug_file(struct dso *dso, struct notes *notes)
{
	struct dso_contents *contents = dso->contents;

	if (!contents->binary.elf || elf_file_has_dwarf(&contents->binary))
		return &contents->binary;
	if (contents->has_sought_debug_file)
		return &contents->debug_file;

	AUTO_ELF_FILE struct elf_file found = { 0 };
	AUTO_SEARCH struct search search = search_for(dso, &contents->binary.build_id, &found);

	contents->has_sought_debug_file = true;
	if (!find_debug_file(&search, dso, &contents->debug_file))
		notes_add_error(notes,
				error_wrap(TAKE(search.reason), "no debug info for %s", dso->name));
	return &contents->debug_file;
}

/* Notes a failure to read a part of the symbols, which leaves the other parts usable. */
static bool is_sound(struct dso *dso, struct error *error)
{
	if (!error)
		return true;
	notes_add_error(dso->contents->held_notes, error);
	dso->contents->state = DSO_DAMAGED;
	return false;
}

static bool add_full_table(struct dso *dso, const struct elf_file *file)
{
	return elf_file_has_section(file, ".symtab") &&
	       is_sound(dso, elf_symbols_add(&dso->contents->own_table, file, ".symtab"));
}

void binary_read_symbols(struct dso *dso)
{
	struct dso_contents *contents = dso->contents;
	const struct elf_file *binary = &contents->binary;
	struct elf_file *mini = &contents->mini_debug_info;

	contents->state = DSO_NAMED;
	if (!add_full_table(dso, binary) &&
	    !add_full_table(dso, binary_debug_file(dso, contents->held_notes))) {
		is_sound(dso, elf_symbols_add(&contents->own_table, binary, ".dynsym"));
		is_sound(dso, elf_open_mini_debug_info(binary, mini));
		if (!add_full_table(dso, mini) && contents->state == DSO_NAMED)
			contents->state = DSO_STRIPPED;
	}
	if (dso->kind == DSO_USER)
		is_sound(dso, plt_add_stubs(&contents->own_table, binary));
	symtab_finish(&contents->own_table);
	contents->table = &contents->own_table;
}

static struct error *read_segments(struct dso_contents *contents)
{
	const struct elf_file *binary = &contents->binary;
	GElf_Phdr header;

	for (int i = 0; gelf_getphdr(binary->elf, i, &header); i++) {
		if (header.p_type == PT_LOAD)
			vector_push(&contents->segments,
				    (struct segment){ header.p_offset, header.p_vaddr,
						      header.p_filesz, header.p_memsz });
	}
	if (contents->segments.count)
		return NULL;
	return error_at(ERR_CORRUPT, binary->header.e_phoff, "%s: no segment can be loaded",
			binary->path);
}

static void read_binary(struct search *search, struct dso *dso)
{
	struct dso_contents *contents = dso->contents;
	struct error *error = contents->binary.elf ? read_segments(contents) : NULL;

	if (error) {
		search_fail(search, DSO_DAMAGED, error);
		elf_file_close(&contents->binary);
	}
	if (contents->binary.elf)
		binary_read_symbols(dso);
	else
		search_report(search, dso);
}

static bool try_recorded_path(struct search *search, const struct dso *dso)
{
	size_t length = strlen(dso->path);

	/* What stands in a deleted file's place is trusted only by its build id. */
	if (search->wanted.size && text_ends_with(dso->path, DELETED_SUFFIX))
		length -= strlen(DELETED_SUFFIX);
	return search_try(search, "%s%s%.*s", search->dsos->root,
			  *search->dsos->root && *dso->path != '/' ? "/" : "", (int)length,
			  dso->path);
}

static void find_binary(struct search *search, const struct dso *dso)
{
	const char *doubt = NULL;

	if (dso->contents->is_ambiguous)
		doubt = "the recording has several binaries of this path, and does not say which was mapped where";
	else if (try_recorded_path(search, dso))
		doubt = identity_was_replaced(dso) ? "it was replaced during the recording" : NULL;
	else if (!search_caches(search, "elf"))
		search_servers(search, DOWNLOAD_BINARY, dso);
	if (!doubt)
		return;
	elf_file_close(search->found);
	search_fail(search, DSO_MISMATCHED,
		    error_new(ERR_UNSUPPORTED, "%s: %s (record with --buildid-mmap)", dso->name,
			      doubt));
}

void binary_load(struct dso *dso)
{
	struct dso_contents *contents = dso->contents;
	AUTO_SEARCH struct search search = search_for(dso, &dso->build_id, &contents->binary);

	find_binary(&search, dso);

	/* Programs map files of data too. */
	if (!contents->binary.elf && !contents->holds_code && !dso->build_id.size)
		contents->state = DSO_MISSING;
	else
		read_binary(&search, dso);
}

static void try_own_vdso(struct search *search)
{
	struct elf_file *own = search->found;

	error_free(host_open_vdso(own));
	if (search->wanted.size ? !build_id_equal(&own->build_id, &search->wanted)
				: !host_has_release(search->dsos->os_release))
		elf_file_close(own);
}

void binary_load_vdso(struct dso *dso)
{
	struct elf_file *binary = &dso->contents->binary;
	AUTO_SEARCH struct search search = search_for(dso, &dso->build_id, binary);

	if (!search_caches(&search, "vdso") &&
	    !(*search.dsos->root && search_try(&search, "%s/%s", search.dsos->root, dso->path)))
		try_own_vdso(&search);

	/* A 32-bit process has another vdso under the same name. */
	if (binary->header.e_ident[EI_CLASS] == ELFCLASS64 && dso->contents->start <= UINT32_MAX)
		elf_file_close(binary);
	read_binary(&search, dso);
}
