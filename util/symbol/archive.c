#include "util/symbol/archive.h"

#include "util/base/file.h"
#include "util/base/leftovers.h"
#include "util/base/text.h"
#include "util/base/whole-file.h"
#include "util/data/recording.h"
#include "util/symbol/needed-files.h"
#include "util/symbol/paths.h"
#include "util/symbol/unpacked.h"

#include <dirent.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define MOST_TRIES 4
#define STATUS_FILE_CHANGED 1
#define STATUS_NOT_RUN 127

/* A temporary folder that looks like the unpacked archive. tar follows the links in it. */
struct stage {
	char *folder;
	char *recording, *symbols; /* names in it */
	mode_t permissions; /* of the files that are written anew, which may hold kernel addresses
			     */
	struct archive_summary *summary;
};

void archive_summary_deinit(struct archive_summary *summary)
{
	vector_for_each(name, &summary->names)
		free(*name);
	vector_deinit(&summary->names);
}

static void stage_deinit(struct stage *stage)
{
	leftover_remove(&stage->folder);
	free(stage->recording);
	free(stage->symbols);
}

static struct error *stage_init(struct stage *stage, const char *recording)
{
	TRY(leftover_make_folder(&stage->folder));
	stage->recording = xstrdup(path_base(recording));
	stage->symbols = xasprintf("%s" UNPACKED_SUFFIX, stage->recording);
	return NULL;
}

static struct error *stage_link(const struct stage *stage, const char *name, const char *source)
{
	AUTO_FREE char *link = path_join(stage->folder, name);
	AUTO_FREE char *target = realpath(source, NULL);
	struct stat status;

	if (!target || stat(target, &status))
		return error_os("%s", source);
	if (!S_ISREG(status.st_mode))
		return error_new(ERR_UNSUPPORTED, "%s: not a regular file", source);
	TRY(path_make_folders(link));
	if (symlink(target, link))
		return error_os("%s", link);
	vector_push(&stage->summary->names, xstrdup(name));
	return NULL;
}

static struct error *stage_image(const struct stage *stage, const char *name,
				 const struct strbuf *image)
{
	AUTO_FREE char *path = path_join(stage->folder, name);
	struct whole_file file;

	TRY(path_make_folders(path));
	TRY(whole_file_open(&file, path));

	struct error *error = file_write(file.fd, image->bytes, image->length);

	TRY(whole_file_finish(&file, error ?: whole_file_share(&file, stage->permissions)));
	vector_push(&stage->summary->names, xstrdup(name));
	return NULL;
}

static struct error *stage_part(const struct stage *stage, const struct recording *recording,
				const char *part)
{
	AUTO_FREE char *path = path_join(recording->path, part);
	AUTO_FREE char *name = path_join(stage->recording, part);
	struct stat status;

	if (!text_starts_with(part, "data") || !recording_is_read_from(recording, path))
		return NULL;
	if (!lstat(path, &status) && S_ISLNK(status.st_mode))
		return error_new(ERR_UNSUPPORTED, "%s: a symbolic link, which is never packed",
				 path);
	return stage_link(stage, name, path);
}

DEFINE_CLEANUP(DIR, closedir)

/* Of a directory, only the files that hold records. */
static struct error *stage_recording(const struct stage *stage, const struct recording *recording)
{
	CLEANUP(closedir_cleanup) DIR *folder = opendir(recording->path);

	if (!folder)
		return stage_link(stage, stage->recording, recording->path);
	for (const struct dirent *entry; (entry = readdir(folder));)
		TRY(stage_part(stage, recording, entry->d_name));

	AUTO_FREE char *copy = path_join(stage->folder, stage->recording);
	struct stat status;

	if (stat(recording->path, &status) || chmod(copy, status.st_mode | S_IRWXU))
		return error_os("%s", copy);
	return NULL;
}

/* The name in the archive of a place under --symfs. */
static char *name_of(const struct stage *stage, const char *place)
{
	return path_join(stage->symbols, place + strspn(place, "/"));
}

static bool is_staged(const struct stage *stage, const char *place)
{
	AUTO_FREE char *name = name_of(stage, place);
	AUTO_FREE char *path = path_join(stage->folder, name);

	return !access(path, F_OK);
}

static struct error *stage_file(const struct stage *stage, const struct needed_file *file)
{
	AUTO_FREE char *name = name_of(stage, file->place);

	if (path_climbs(file->place))
		return error_new(ERR_UNSUPPORTED, "%s: the path leads out of the archive",
				 file->place);
	if (is_staged(stage, file->place))
		return NULL;
	TRY(file->source ? stage_link(stage, name, file->source)
			 : stage_image(stage, name, &file->image));
	stage->summary->files++;
	return NULL;
}

static struct error *stage_symbols(const struct stage *stage, const struct recording *recording,
				   struct dso *const *dsos, size_t count, struct notes *notes)
{
	CLEANUP(needed_files_deinit) struct needed_files files = { 0 };
	AUTO_STRBUF struct strbuf stamp = { 0 };
	AUTO_FREE char *stamp_name = name_of(stage, UNPACKED_STAMP);

	for (size_t i = 0; i < count; i++) {
		if (!needed_files_add(&files, dsos[i]))
			notes_add(notes, NOTE_WARNING, "the archive lacks the symbols of %s",
				  dsos[i]->name);
	}
	needed_files_finish(&files);
	vector_for_each(file, &files.list)
		notes_add_error(notes,
				error_wrap(stage_file(stage, file), "the archive lacks a file"));
	unpacked_begin_stamp(&stamp, recording);
	vector_for_each(place, &files.unchecked) {
		if (!path_climbs(*place) && !is_staged(stage, *place))
			unpacked_add_absence(&stamp, *place);
	}
	/* Writing would go through that link, and replace the binary. */
	if (is_staged(stage, UNPACKED_STAMP))
		return error_new(ERR_UNSUPPORTED, "a binary may not be called /" UNPACKED_STAMP);
	return stage_image(stage, stamp_name, &stamp);
}

static struct error *run_tar(const struct stage *stage, int output, bool *saw_change)
{
	const char *const arguments[] = {
		"tar",		"--create",	  "--gzip",	  "--dereference",
		"--no-unquote", "--file=-",	  "--directory",  stage->folder,
		"--",		stage->recording, stage->symbols, NULL
	};
	const pid_t parent = getpid(), child = fork();
	int status;

	if (child < 0)
		return error_os("cannot run tar");
	if (!child) {
		/* tar ends when this program does, whatever ends it. */
		if (!prctl(PR_SET_PDEATHSIG, SIGKILL) && getppid() == parent &&
		    dup2(output, STDOUT_FILENO) >= 0)
			execvp("tar", (char *const *)arguments);
		_exit(STATUS_NOT_RUN);
	}
	if (TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0)
		return error_os("cannot wait for tar");
	if (WIFEXITED(status) && WEXITSTATUS(status) == STATUS_NOT_RUN)
		return error_new(ERR_OS, "cannot run tar (is it installed?)");
	*saw_change = WIFEXITED(status) && WEXITSTATUS(status) == STATUS_FILE_CHANGED;
	return status ? error_new(ERR_OS, "tar failed") : NULL;
}

/* Before 1.35, tar takes a new hard link for a change, and recorders link files into caches. */
static struct error *run_tar_until_steady(const struct stage *stage, int output)
{
	for (int tries = 1;; tries++) {
		bool saw_change = false;
		struct error *error = run_tar(stage, output, &saw_change);

		if (!saw_change || tries == MOST_TRIES || ftruncate(output, 0) ||
		    lseek(output, 0, SEEK_SET))
			return error;
		error_free(error);
	}
}

/* The archive appears whole or not at all, and is private, like the recording in it. */
static struct error *pack(const struct stage *stage, const char *output)
{
	struct whole_file file;

	TRY(whole_file_open(&file, output));

	struct error *error = run_tar_until_steady(stage, file.fd);

	stage->summary->size = (uint64_t)lseek(file.fd, 0, SEEK_END);
	return whole_file_finish(&file, error);
}

static int compare_names(const void *a, const void *b)
{
	return strverscmp(*(char *const *)a, *(char *const *)b);
}

struct error *archive_write(const char *output, const struct recording *recording,
			    struct dso *const *dsos, size_t count, struct notes *notes,
			    struct archive_summary *summary)
{
	CLEANUP(stage_deinit) struct stage stage = { .summary = summary };
	AUTO_FREE char *input = path_trim(recording->path);
	struct stat from, to;

	if (stat(input, &from) || !(S_ISREG(from.st_mode) || S_ISDIR(from.st_mode)))
		return error_new(ERR_UNSUPPORTED, "%s: not a file; save the recording first",
				 input);
	if (!stat(output, &to) && !S_ISREG(to.st_mode))
		return error_new(ERR_UNSUPPORTED, "%s: not a regular file", output);
	stage.permissions = S_ISREG(from.st_mode) && from.st_mode & S_IROTH ? DEFFILEMODE : S_IRWXU;
	TRY(stage_init(&stage, input));
	TRY(stage_recording(&stage, recording));
	TRY(stage_symbols(&stage, recording, dsos, count, notes));
	vector_sort(&summary->names, compare_names);
	return pack(&stage, output);
}
