#include "util/symbol/binary.h"

#include "util/base/file.h"
#include "util/base/text.h"
#include "util/symbol/build-id-cache.h"
#include "util/symbol/content-id.h"
#include "util/symbol/elf-symbols.h"
#include "util/symbol/go-table.h"
#include "util/symbol/host.h"
#include "util/symbol/identity.h"
#include "util/symbol/plt.h"
#include "util/symbol/process.h"
#include "util/symbol/search.h"
#include "util/symbol/zip.h"

#include <zlib.h>

/* A debug link's checksum is needed only where there is no build id to compare. */
static bool check_link(struct file_search *search, uint32_t checksum)
{
	size_t size = 0;
	const char *bytes = search->wanted.size ? NULL : elf_rawfile(search->found->elf, &size);

	if (!bytes || crc32_z(0, (const Bytef *)bytes, size) == checksum)
		return true;
	search_mismatch(search, "%s: does not match the debug link's checksum",
			search->found->path);
	elf_file_close(search->found);
	return false;
}

/* Keeps the file just found if it is the best so far. True if there can be no better. */
static bool keep_best(struct file_search *search, struct elf_file *best)
{
	if (elf_file_has_dwarf(search->found) ||
	    (!best->elf && elf_file_has_section(search->found, ".symtab")))
		elf_file_move(best, search->found);
	return elf_file_has_dwarf(best);
}

static bool try_places(struct file_search *search, const struct dso *dso, struct elf_file *best)
{
	const struct dso_contents *contents = dso->contents;
	AUTO_DEBUG_PLACES struct debug_places places =
		debug_places_of(&contents->binary, dso->path);

	vector_for_each(path, &places.paths) {
		if (search_try(search, "%s%s", search->dsos->root, *path) &&
		    check_link(search, places.checksum) && keep_best(search, best))
			return true;
	}
	if (search->wanted.size || !dso->build_id.size)
		return false;

	/* `record` keeps it under the id that it made for the binary. */
	vector_for_each(cache, &search->dsos->caches) {
		AUTO_FREE char *path = build_id_path(*cache, &dso->build_id, "/debug");

		if (search_try(search, "%s", path) && check_link(search, places.checksum) &&
		    keep_best(search, best))
			return true;
	}
	return false;
}

static bool try_places_of_process(struct file_search *search, const struct dso *dso,
				  struct elf_file *best)
{
	const pid_t pid = dso->contents->pid;

	if (!process_has_own_root(pid))
		return false;

	AUTO_CLOSE int root = process_open_root(pid);
	AUTO_DEBUG_PLACES struct debug_places places =
		debug_places_of(&dso->contents->binary, process_own_path(pid, dso->path));

	vector_for_each(path, &places.paths) {
		if (search_try_open(search, root_open_file(root, *path), *path) &&
		    check_link(search, places.checksum) && keep_best(search, best))
			return true;
	}
	return false;
}

static bool find_debug_file(struct file_search *search, const struct dso *dso,
			    struct elf_file *best)
{
	return (search_debug_folder(search) && keep_best(search, best)) ||
	       try_places(search, dso, best) ||
	       (search_caches(search, "debug") && keep_best(search, best)) ||
	       (search_caches(search, "elf") && keep_best(search, best)) ||
	       try_places_of_process(search, dso, best) ||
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
	AUTO_SEARCH struct file_search search = search_for(dso, &contents->binary.build_id, &found);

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
		is_sound(dso, go_symbols_add(&contents->own_table, binary));
		is_sound(dso, elf_open_mini_debug_info(binary, mini));
		if (!add_full_table(dso, mini) && contents->state == DSO_NAMED)
			contents->state = DSO_STRIPPED;
	}
	if (dso->kind == DSO_USER)
		is_sound(dso, plt_add_stubs(&contents->own_table, binary));
	symtab_finish(&contents->own_table);
	contents->table = &contents->own_table;
	elf_file_shed_pages(binary);
}

static struct error *read_segments(struct dso_contents *contents)
{
	const struct elf_file *binary = &contents->binary;
	GElf_Phdr header;

	for (int i = 0; gelf_getphdr(binary->elf, i, &header); i++) {
		if (header.p_type == PT_LOAD)
			vector_push(&contents->segments,
				    (struct segment){ contents->part.start + header.p_offset,
						      header.p_vaddr, header.p_filesz,
						      header.p_memsz });
	}
	if (contents->segments.count)
		return NULL;
	return error_at(ERR_CORRUPT, binary->header.e_phoff, "%s: no segment can be loaded",
			binary->path);
}

static void read_binary(struct file_search *search, struct dso *dso)
{
	struct dso_contents *contents = dso->contents;
	struct error *error = contents->binary.elf ? read_segments(contents) : NULL;

	if (error) {
		search_fail(search, DSO_DAMAGED, error);
		elf_file_close(&contents->binary);
	}
	if (!contents->binary.elf)
		search_report(search, dso);
	else if (!search->dsos->options->only_stacks)
		binary_read_symbols(dso);
}

/* Takes over the descriptor of the mapped file, which may be a zip that holds the binary. */
static bool try_mapped_file(struct file_search *search, const struct dso *dso, int fd,
			    const char *name)
{
	const struct file_part *part = &dso->contents->part;
	AUTO_CLOSE int zip = part->size ? fd : -1;

	return search_try_open(search, part->size ? zip_extract(zip, part) : fd, name);
}

static bool try_recorded_path(struct file_search *search, const struct dso *dso)
{
	size_t length = strlen(dso->path);
	int fd;

	/* What stands in a deleted file's place is trusted only by its build id. */
	if (search->wanted.size && text_ends_with(dso->path, DELETED_SUFFIX))
		length -= strlen(DELETED_SUFFIX);

	AUTO_FREE char *path = xasprintf("%s%s%.*s", search->dsos->root,
					 *search->dsos->root && *dso->path != '/' ? "/" : "",
					 (int)length, dso->path);
	struct error *error = file_open_regular(path, &fd);

	if (error)
		search_unreadable(search, error);
	return try_mapped_file(search, dso, fd, path);
}

/* A copy that is not stripped has other contents, and --symfs is the way to insist on it. */
static void try_symfs_copy(struct file_search *search, const struct dso *dso)
{
	AUTO_SEARCH struct file_search any =
		search_for(dso, &(struct build_id){ 0 }, search->found);

	if (search->dsos->options->symfs && try_recorded_path(&any, dso))
		notes_add(dso->contents->held_notes, NOTE_WARNING,
			  "%s has other contents than the file that ran; using it, as --symfs asks",
			  search->found->path);
}

static bool try_lent_file(struct file_search *search, const struct dso *dso)
{
	const struct symbol_options *options = search->dsos->options;

	return options->open_build &&
	       try_mapped_file(search, dso, options->open_build(options->context, &dso->build_id),
			       dso->path);
}

static void find_by_id(struct file_search *search, const struct dso *dso)
{
	const struct mmap_record mmap = dso_first_mapping(dso);

	if (try_recorded_path(search, dso) || search_caches(search, "elf") ||
	    try_mapped_file(search, dso, process_open_mapped_file(&mmap), dso->path) ||
	    try_lent_file(search, dso) || search_servers(search, DOWNLOAD_BINARY, dso))
		return;
	if (build_id_is_made(&dso->build_id))
		try_symfs_copy(search, dso);
}

static void find_by_inode(struct file_search *search, const struct dso *dso)
{
	const struct mmap_record mmap = dso_first_mapping(dso);
	struct error *reason = NULL;
	const int fd = identity_open(search->dsos, &mmap, dso->contents->mapped_at, &reason);

	if (reason)
		search_reject(search, reason);
	try_mapped_file(search, dso, fd, dso->path);
}

static void find_binary(struct file_search *search, const struct dso *dso)
{
	const struct dso_contents *contents = dso->contents;

	if (contents->doubt)
		search_mismatch(search, "%s: %s", dso->name, contents->doubt);
	else if (dso->build_id.size)
		find_by_id(search, dso);
	else if (contents->file.inode && !*search->dsos->root)
		find_by_inode(search, dso);
	else
		try_recorded_path(search, dso);
}

void binary_load(struct dso *dso)
{
	struct dso_contents *contents = dso->contents;
	AUTO_SEARCH struct file_search search = search_for(dso, &dso->build_id, &contents->binary);

	find_binary(&search, dso);

	/* Programs map files of data too. */
	if (!contents->binary.elf && !contents->holds_code && !dso->build_id.size)
		contents->state = DSO_MISSING;
	else
		read_binary(&search, dso);
}

static void try_own_vdso(struct file_search *search)
{
	struct elf_file *own = search->found;

	error_free(host_open_vdso(own));
	if (search->wanted.size ? !build_id_equal(&own->build_id, &search->wanted)
				: !host_has_release(search->dsos->os_release))
		elf_file_close(own);
}

/* Every 32-bit process of one kernel has the same. */
static void try_vdso_of_process(struct file_search *search, const struct dso *dso)
{
	const struct mmap_record mmap = dso_first_mapping(dso);
	AUTO_SEARCH struct file_search quiet = search_for(dso, &search->wanted, search->found);

	if (host_has_release(search->dsos->os_release) &&
	    search_try_open(&quiet, process_copy_mapping(&mmap), dso->path) &&
	    !elf_file_has_section(search->found, ".dynsym"))
		elf_file_close(search->found);
}

void binary_load_vdso(struct dso *dso)
{
	struct elf_file *binary = &dso->contents->binary;
	AUTO_SEARCH struct file_search search = search_for(dso, &dso->build_id, binary);

	if (!search_caches(&search, "vdso") &&
	    !(*search.dsos->root && search_try(&search, "%s/%s", search.dsos->root, dso->path)))
		try_own_vdso(&search);

	/* A 32-bit process has another vdso under the same name. */
	if (binary->header.e_ident[EI_CLASS] == ELFCLASS64 && dso->contents->start <= UINT32_MAX)
		elf_file_close(binary);
	if (!binary->elf && dso->contents->start <= UINT32_MAX)
		try_vdso_of_process(&search, dso);
	read_binary(&search, dso);
}
