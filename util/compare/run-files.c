#include "util/compare/run-files.h"

#include "util/base/text.h"

#include <dirent.h>
#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>

void run_files_deinit(struct run_files *files)
{
	vector_deinit(&files->paths);
	arena_deinit(&files->arena);
}

static int is_recording_name(const struct dirent *entry)
{
	return entry->d_name[0] != '.' && text_ends_with(entry->d_name, ".data");
}

/* A folder that holds a file "data" is itself one recording. */
static void add_path(struct run_files *files, const char *path)
{
	AUTO_FREE char *inner = xasprintf("%s/data", path);
	AUTO_FREE struct dirent **entries = NULL;
	const int count =
		access(inner, F_OK) ? scandir(path, &entries, is_recording_name, versionsort) : -1;

	if (count < 0)
		vector_push(&files->paths, arena_strdup(&files->arena, path));
	for (int i = 0; i < count; i++) {
		AUTO_FREE char *file = xasprintf("%s/%s", path, entries[i]->d_name);

		vector_push(&files->paths, arena_strdup(&files->arena, file));
		free(entries[i]);
	}
}

static void add_word(struct run_files *files, const char *word)
{
	AUTO_STRBUF struct strbuf item = { 0 };

	if (!access(word, F_OK)) {
		add_path(files, word);
		return;
	}
	while (text_next_item(&word, ',', &item)) {
		CLEANUP(globfree) glob_t found = { 0 };

		if (item.length && glob(strbuf_text(&item), GLOB_NOCHECK, NULL, &found))
			out_of_memory();
		for (size_t i = 0; i < found.gl_pathc; i++)
			add_path(files, found.gl_pathv[i]);
	}
}

struct error *run_files_find(struct run_files *files, const struct option_list *words)
{
	AUTO_VECTOR VECTOR(struct stat) seen = { 0 };

	vector_for_each(word, &words->values)
		add_word(files, *word);
	vector_for_each(path, &files->paths) {
		struct stat own;

		if (stat(*path, &own))
			return error_os("cannot open %s", *path);
		vector_for_each(earlier, &seen) {
			if (earlier->st_dev == own.st_dev && earlier->st_ino == own.st_ino)
				return error_new(ERR_USAGE,
						 "%s is given twice, which would hide the noise",
						 *path);
		}
		vector_push(&seen, own);
	}
	return NULL;
}

struct error *run_folder_create(const char *path)
{
	CLEANUP(run_files_deinit) struct run_files present = { 0 };

	for (const char *end = path; *end;) {
		end = strchrnul(end + 1, '/');

		AUTO_FREE char *part = xstrndup(path, (size_t)(end - path));

		if (mkdir(part, ACCESSPERMS) && errno != EEXIST)
			return error_os("cannot make the folder %s", part);
	}
	add_path(&present, path);
	if (present.paths.count)
		return error_new(ERR_USAGE, "%s is in the way; remove it, or give another -o",
				 present.paths.items[0]);
	return NULL;
}
