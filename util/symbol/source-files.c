#include "util/symbol/source-files.h"

#include "util/base/clock.h"
#include "util/base/file.h"
#include "util/base/text.h"
#include "util/symbol/contents.h"
#include "util/symbol/line-header.h"
#include "util/symbol/sources.h"

#include <md5.h>
#include <sys/stat.h>

#define LARGEST_SOURCE_FILE (64 * MIB)
#define LONGEST_SOURCE_LINE 1000
#define TAB_WIDTH 8
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* What the text on disk is held against. */
struct source_search {
	struct source_file *file;
	struct notes *notes;
	bool has_checksum;
	uint8_t checksum[LINE_CHECKSUM_SIZE];
	uint64_t built; /* UINT64_MAX if unknown */
	char *found_at; /* where the text that is kept came from */
};

static enum source_state judge(const struct source_search *search, const struct strbuf *text,
			       uint64_t changed)
{
	uint8_t checksum[MD5_DIGEST_LENGTH];
	MD5_CTX digest;

	if (!search->has_checksum)
		return changed > search->built ? SOURCE_NEWER : SOURCE_FOUND;
	MD5Init(&digest);
	MD5Update(&digest, (const uint8_t *)text->bytes, text->length);
	MD5Final(checksum, &digest);
	return memcmp(checksum, search->checksum, sizeof(checksum)) ? SOURCE_DIFFERENT
								    : SOURCE_FOUND;
}

/* Keeps the first file found, unless a later one is sound. True if there can be no better. */
static bool try_path(struct source_search *search, const char *path)
{
	AUTO_STRBUF struct strbuf text = { 0 };
	struct source_file *file = search->file;
	struct stat status;

	/* The files of /proc have no size, and some never end. */
	if (!path || stat(path, &status) || !status.st_size)
		return false;

	struct error *error = file_read_all(path, LARGEST_SOURCE_FILE, &text);

	if (error) {
		notes_add_error(search->notes, error);
		return false;
	}

	const enum source_state state = judge(search, &text, timespec_to_ns(status.st_mtim));

	if (file->state == SOURCE_MISSING || state == SOURCE_FOUND) {
		const struct strbuf former = file->text;

		file->text = text;
		file->state = state;
		text = former;
		free(search->found_at);
		search->found_at = xstrdup(path);
	}
	return state == SOURCE_FOUND;
}

static char *moved_path(const struct source_prefix *moved, const char *path)
{
	if (!moved->prefix)
		return NULL;
	path += strspn(path, "/");
	for (unsigned i = 0; i < moved->strip && strchr(path, '/'); i++) {
		path = strchr(path, '/');
		path += strspn(path, "/");
	}
	return xasprintf("%s/%s", moved->prefix, path);
}

static void find_text(struct source_search *search, const struct source_prefix *moved,
		      struct dso *dso)
{
	struct dsos *dsos = dso->contents->owner;
	const char *path = search->file->path;
	AUTO_FREE char *prefixed = moved_path(moved, path);
	AUTO_FREE char *in_root = *dsos->root ? xasprintf("%s/%s", dsos->root, path) : NULL;

	/* The user's word stands, even if that file is stale. */
	if (try_path(search, prefixed) || search->file->state != SOURCE_MISSING ||
	    try_path(search, in_root) || try_path(search, path) || *path != '/')
		return;

	AUTO_FREE char *fetched =
		debuginfod_fetch_source(&dsos->debuginfod, &dso->contents->binary.build_id, path);

	search->built = UINT64_MAX; /* a server's copy belongs to the build id, whatever its time */
	try_path(search, fetched);
}

/* Compilers end a line at LF, CRLF or a lone CR. */
static void find_lines(struct source_file *file)
{
	const char *text = strbuf_text(&file->text);
	size_t at = text_starts_with(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;

	while (at < file->text.length) {
		vector_push(&file->starts, at);
		while (at < file->text.length && text[at] != '\n' && text[at] != '\r')
			at++;
		at += text_starts_with(text + at, "\r\n") ? 2 : 1;
	}
}

static void note_state(struct source_files *files, const struct source_search *search)
{
	struct source_file *file = search->file;
	struct notes *notes = search->notes;

	if (file->state == SOURCE_NEWER || file->state == SOURCE_DIFFERENT) {
		notes_add(notes, NOTE_WARNING, "%s %s %s, so its lines may not match the code",
			  search->found_at,
			  file->state == SOURCE_NEWER ? "is newer than" : "fails its checksum in",
			  file->dso->short_name);
	} else if (file->state == SOURCE_MISSING && !table_get(&files->lacking, file->dso->index)) {
		table_add(&files->lacking, file->dso->index, file);
		notes_add(
			notes, NOTE_WARNING,
			"some sources of %s were not found, such as %s (give --prefix, or set DEBUGINFOD_URLS)",
			file->dso->short_name, file->path);
	}
}

static uint64_t build_time(const struct dso *dso)
{
	const struct elf_file *binary = &dso->contents->binary;
	struct stat status;

	if (!binary->elf || binary->image || binary->is_detached || stat(binary->path, &status))
		return UINT64_MAX;
	return timespec_to_ns(status.st_mtim);
}

static bool is_same_file(const void *item, const void *wanted)
{
	const struct source_file *a = item, *b = wanted;

	return a->dso == b->dso && text_equal(a->path, b->path);
}

const struct source_file *source_files_get(struct source_files *files, struct dso *dso,
					   uint64_t address, const char *path)
{
	const struct source_file wanted = { dso, path };
	const uint64_t hash = hash_pair(hash_text(path), dso->index);
	struct source_file *file = table_find(&files->by_path, hash, is_same_file, &wanted);

	if (file)
		return file;
	file = xmemdup(&wanted, sizeof(wanted));
	table_add(&files->by_path, hash, file);

	struct source_search search = { file, dso->contents->owner->notes,
					.built = build_time(dso) };

	search.has_checksum = dso_source_checksum(dso, address, path, search.checksum);
	find_text(&search, &files->moved, dso);
	find_lines(file);
	note_state(files, &search);
	free(search.found_at);
	return file;
}

const char *source_file_line(const struct source_file *file, uint32_t number, struct arena *arena)
{
	if (!number || number > file->starts.count)
		return NULL;

	AUTO_STRBUF struct strbuf line = { 0 };
	const char *start = file->text.bytes + file->starts.items[number - 1];
	const size_t whole = strcspn(start, "\r\n"), length = MIN(whole, LONGEST_SOURCE_LINE);

	for (size_t at = 0; at < length; at++) {
		const size_t piece = MIN(strcspn(start + at, "\t\r\n"), length - at);

		text_add_printable(&line, start + at, piece);
		at += piece;
		if (at < length)
			strbuf_repeat(&line, ' ',
				      TAB_WIDTH - text_width(strbuf_text(&line)) % TAB_WIDTH);
	}
	while (line.length && line.bytes[line.length - 1] == ' ')
		line.length--;
	strbuf_add_text(&line, length < whole ? ".." : "");
	return arena_strdup(arena, strbuf_text(&line));
}

void source_files_deinit(struct source_files *files)
{
	struct source_file *file;

	table_for_each(file, &files->by_path) {
		strbuf_deinit(&file->text);
		vector_deinit(&file->starts);
		free(file);
	}
	table_deinit(&files->by_path);
	table_deinit(&files->lacking);
}
