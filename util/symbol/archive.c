#include "util/symbol/archive.h"

#include "util/base/file.h"
#include "util/base/whole-file.h"
#include "util/symbol/belongings.h"
#include "util/symbol/paths.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define SYMBOLS_SUFFIX ".symbols"
#define OPEN_FOLDERS 16

/* A temporary folder of links, which tar follows. */
struct stage {
	char *folder;
	char *recording, *symbols; /* names in it */
};

char *archive_find_symbols(const char *recording)
{
	AUTO_FREE char *path = path_trim(recording);
	AUTO_FREE char *folder = xasprintf("%s" SYMBOLS_SUFFIX, path);
	struct stat status;

	return !stat(folder, &status) && S_ISDIR(status.st_mode) ? TAKE(folder) : NULL;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
	(void)status, (void)kind, (void)place;
	return remove(path);
}

static void stage_deinit(struct stage *stage)
{
	if (stage->folder)
		nftw(stage->folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
	free(stage->folder);
	free(stage->recording);
	free(stage->symbols);
}

static struct error *link_to(const char *source, const char *link)
{
	AUTO_FREE char *target = realpath(source, NULL);

	return !target || symlink(target, link) ? error_os("%s", source) : NULL;
}

static struct error *stage_init(struct stage *stage, const char *recording)
{
	AUTO_FREE char *folder = xasprintf("%s/perfscope-XXXXXX", file_temporary_folder());

	if (!mkdtemp(folder))
		return error_os("cannot make a temporary folder like %s (set TMPDIR)", folder);
	stage->folder = TAKE(folder);
	stage->recording = xstrdup(path_base(recording));
	stage->symbols = xasprintf("%s" SYMBOLS_SUFFIX, stage->recording);

	AUTO_FREE char *link = path_join(stage->folder, stage->recording);
	AUTO_FREE char *symbols = xasprintf("%s/%s/", stage->folder, stage->symbols);

	TRY(path_make_folders(symbols));
	return link_to(recording, link);
}

static struct error *stage_file(const struct stage *stage, const struct belonging *file,
				struct archive_summary *summary)
{
	AUTO_FREE char *path = xasprintf("%s/%s/%s", stage->folder, stage->symbols, file->place);

	if (path_climbs(file->place))
		return error_new(ERR_UNSUPPORTED, "%s: the path leads out of the archive",
				 file->place);
	if (!access(path, F_OK))
		return NULL;
	TRY(path_make_folders(path));
	if (file->source) {
		TRY(link_to(file->source, path));
	} else {
		AUTO_CLOSE int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644);

		TRY(fd < 0 ? error_os("%s", path) : file_write(fd, file->image, file->size));
	}
	summary->files++;
	return NULL;
}

static void stage_dso(const struct stage *stage, struct dso *dso, struct notes *notes,
		      struct archive_summary *summary)
{
	CLEANUP(belongings_deinit) struct belongings files = { 0 };

	belongings_add(&files, dso);

	bool is_whole = files.list.count || dso->kind == DSO_KSYMBOL || dso->kind == DSO_ANONYMOUS;

	vector_for_each(file, &files.list) {
		struct error *error = stage_file(stage, file, summary);

		is_whole &= !error;
		notes_add_error(notes, error);
	}
	if (!is_whole)
		notes_add(notes, NOTE_WARNING, "the archive lacks the symbols of %s", dso->name);
}

static struct error *run_tar(const struct stage *stage, int output)
{
	const char *const arguments[] = {
		"tar",		"--create",	  "--gzip",	  "--dereference",
		"--no-unquote", "--file=-",	  "--directory",  stage->folder,
		"--",		stage->recording, stage->symbols, NULL
	};
	CLEANUP(posix_spawn_file_actions_destroy) posix_spawn_file_actions_t actions;
	pid_t child;
	int status;

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
	errno = posix_spawnp(&child, "tar", &actions, NULL, (char *const *)arguments, environ);
	if (errno)
		return error_os("cannot run tar");
	if (TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0)
		return error_os("cannot wait for tar");
	return status ? error_new(ERR_OS, "tar failed") : NULL;
}

/* The archive appears whole or not at all, and is private, like the recording in it. */
static struct error *pack(const struct stage *stage, const char *output, uint64_t *size)
{
	struct whole_file file;

	TRY(whole_file_open(&file, output));

	struct error *error = run_tar(stage, file.fd);

	*size = (uint64_t)lseek(file.fd, 0, SEEK_END);
	return whole_file_finish(&file, error);
}

static struct error *check_files(const char *output, const char *recording)
{
	struct stat from, to;

	if (stat(recording, &from) || !(S_ISREG(from.st_mode) || S_ISDIR(from.st_mode)))
		return error_new(ERR_UNSUPPORTED, "%s: not a file; save the recording first",
				 recording);
	if (!stat(output, &to) && !S_ISREG(to.st_mode))
		return error_new(ERR_UNSUPPORTED, "%s: not a regular file", output);
	return NULL;
}

struct error *archive_write(const char *output, const char *recording, struct dso *const *dsos,
			    size_t count, struct notes *notes, struct archive_summary *summary)
{
	CLEANUP(stage_deinit) struct stage stage = { 0 };

	*summary = (struct archive_summary){ 0 };
	TRY(check_files(output, recording));
	TRY(stage_init(&stage, recording));
	for (size_t i = 0; i < count; i++)
		stage_dso(&stage, dsos[i], notes, summary);
	return pack(&stage, output, &summary->size);
}
