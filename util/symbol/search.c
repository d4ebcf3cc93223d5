#include "util/symbol/search.h"

#include "util/base/file.h"
#include "util/symbol/build-id-cache.h"
#include "util/symbol/content-id.h"
#include "util/symbol/process.h"

#include <errno.h>
#include <sys/stat.h>

void search_deinit(struct file_search *search)
{
	error_free(TAKE(search->reason));
}

static enum dso_state failure_of(const struct error *error)
{
	if (error->kind != ERR_OS)
		return DSO_DAMAGED;
	if (error->code == EACCES || error->code == EPERM)
		return DSO_RESTRICTED;
	return error->code == ENOENT || error->code == ENOTDIR || error->code == ENAMETOOLONG
		       ? DSO_MISSING
		       : DSO_DAMAGED;
}

bool search_fail(struct file_search *search, enum dso_state failure, struct error *reason)
{
	if (failure != DSO_MISSING && !search->reason) {
		search->failure = failure;
		search->reason = TAKE(reason);
	}
	error_free(reason);
	return false;
}

bool search_unreadable(struct file_search *search, struct error *reason)
{
	return search_fail(search, failure_of(reason), reason);
}

bool search_reject(struct file_search *search, struct error *reason)
{
	return search_fail(search, reason->kind == ERR_OS ? failure_of(reason) : DSO_MISMATCHED,
			   reason);
}

bool search_mismatch(struct file_search *search, const char *format, ...)
{
	AUTO_STRBUF struct strbuf text = { 0 };

	STRBUF_ADD_VARARGS(&text, format);
	return search_reject(search, error_new(ERR_UNSUPPORTED, "%s", strbuf_text(&text)));
}

static struct error *mismatch(const struct elf_file *file, const struct build_id *wanted)
{
	AUTO_STRBUF struct strbuf has = { 0 }, recorded = { 0 };

	if (build_id_is_made(wanted))
		return error_new(ERR_UNSUPPORTED,
				 "%s: does not match the recording: it has other contents",
				 file->path);
	build_id_add_text(&file->build_id, &has);
	build_id_add_text(wanted, &recorded);
	return error_new(ERR_UNSUPPORTED,
			 "%s: does not match the recording: its build id is %s, not %s", file->path,
			 has.length ? strbuf_text(&has) : "absent", strbuf_text(&recorded));
}

static bool has_id(const struct elf_file *file, const struct build_id *wanted)
{
	size_t size = 0;

	if (file->build_id.size || !build_id_is_made(wanted))
		return build_id_equal(&file->build_id, wanted);

	const char *bytes = elf_rawfile(file->elf, &size);
	const struct build_id id = content_id_of_bytes(bytes, size);

	elf_file_shed_pages(file);
	return build_id_equal(&id, wanted);
}

static bool accept_file(struct file_search *search, struct elf_file *file)
{
	if (search->wanted.size && !has_id(file, &search->wanted))
		return search_reject(search, mismatch(file, &search->wanted));
	elf_file_move(search->found, file);
	return true;
}

bool search_try(struct file_search *search, const char *path_format, ...)
{
	AUTO_STRBUF struct strbuf path = { 0 };
	AUTO_ELF_FILE struct elf_file file = { 0 };

	STRBUF_ADD_VARARGS(&path, path_format);

	struct error *error = search->open(&file, strbuf_text(&path));

	return error ? search_unreadable(search, error) : accept_file(search, &file);
}

bool search_try_open(struct file_search *search, int fd, const char *name)
{
	AUTO_CLOSE int owned = fd;
	AUTO_ELF_FILE struct elf_file file = { 0 };

	if (owned < 0)
		return false;

	struct error *error = elf_file_map(&file, owned, name);

	if (error)
		return search_unreadable(search, error);
	file.is_detached = !file_is_at(owned, name);
	file.keeps_fd = file.is_detached &&
			(elf_file_has_dwarf(&file) || elf_file_has_section(&file, ".debug_frame"));
	if (file.keeps_fd)
		file.fd = file_take(&owned);
	return accept_file(search, &file);
}

bool search_caches(struct file_search *search, const char *leaf)
{
	if (!search->wanted.size)
		return false;
	vector_for_each(cache, &search->dsos->caches) {
		AUTO_FREE char *entry = build_id_path(*cache, &search->wanted, "");
		struct stat status;

		/* In an old cache the link leads to the file itself. */
		if (!stat(entry, &status) &&
		    (S_ISDIR(status.st_mode) ? search_try(search, "%s/%s", entry, leaf)
					     : search_try(search, "%s", entry)))
			return true;
	}
	return false;
}

bool search_debug_folder(struct file_search *search)
{
	if (!search->wanted.size)
		return false;

	AUTO_FREE char *path = build_id_path(SYSTEM_DEBUG_FOLDER, &search->wanted, ".debug");

	return search_try(search, "%s%s", search->dsos->root, path) ||
	       (*search->dsos->root && search_try(search, "%s", path)) ||
	       search_caches(search, "debug");
}

bool search_servers(struct file_search *search, enum download kind, const struct dso *dso)
{
	if (build_id_is_made(&search->wanted))
		return false;

	AUTO_FREE char *path = debuginfod_fetch(&dso->contents->owner->debuginfod, kind,
						&search->wanted, dso->name);

	return path && search_try(search, "%s", path);
}

void search_report(struct file_search *search, struct dso *dso)
{
	struct notes *notes = dso->contents->held_notes;

	dso->contents->state = search->failure;
	if (!search->reason) {
		notes_add(notes, NOTE_VERBOSE, "%s was not found, so its symbols are unknown",
			  dso->name);
		return;
	}

	AUTO_FREE char *message = error_message(search->reason);

	notes_add(notes, NOTE_WARNING, "%s; the symbols of %s are unknown", message,
		  dso->short_name);
}
