#include "util/symbol/jit-source.h"

#include "util/base/clock.h"
#include "util/base/file.h"
#include "util/base/text.h"
#include "util/data/recording.h"
#include "util/symbol/build-id-cache.h"
#include "util/symbol/host.h"
#include "util/symbol/identity.h"
#include "util/symbol/process.h"

#include <sys/sysmacros.h>
#include <unistd.h>

#define FILE_CLOCK_LAG (20 * NS_PER_MS) /* files are dated by the last tick */
#define START_TOLERANCE NS_PER_S	/* between two readings of one process's start */

char *jit_map_path(pid_t pid)
{
	return xasprintf(JIT_MAP_FOLDER "/perf-%d.map", pid);
}

bool jit_may_fill(const char *path)
{
	static const char *const prefixes[] = { "//anon", "/dev/zero", "/anon_hugepage", "[heap]",
						"[stack", "/SYSV",     "[anon:" };

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++) {
		if (text_starts_with(path, prefixes[i]))
			return true;
	}
	return false;
}

bool jit_file_is_older(const struct stat *status, uint64_t process_start)
{
	return timespec_to_ns(status->st_mtim) + FILE_CLOCK_LAG < process_start;
}

/* Takes the path over. */
static bool try_path(struct dso_contents *contents, char *path)
{
	if (access(path, F_OK))
		free(path);
	else
		contents->text_path = path;
	return contents->text_path;
}

static bool try_cache(struct dso_contents *contents, const char *cache)
{
	return cache && contents->jit_note && contents->jit_note->id.size &&
	       try_path(contents, build_id_path(cache, &contents->jit_note->id, "/" JIT_LEAF));
}

/* Whether the process that has the pid now, and started then, is the recorded one. */
static bool is_recorded_process(const struct dso_contents *contents, uint64_t start)
{
	const struct dsos *dsos = contents->owner;

	if (contents->jit_note)
		return start - contents->jit_note->note.process_start + START_TOLERANCE <
		       2 * START_TOLERANCE;
	return start && (!dsos->os_release || host_has_release(dsos->os_release)) &&
	       start <= period_date(&dsos->period, contents->mapped_at) + START_TOLERANCE;
}

/* Takes the descriptor over. Its path may mean another file to us, or none. */
static bool try_open_file(const struct dso *dso, int fd, const char *path)
{
	struct dso_contents *contents = dso->contents;

	if (fd < 0)
		return false;
	if (file_is_at(fd, path)) {
		file_close(&fd);
		return try_path(contents, xstrdup(path));
	}
	contents->text_fd = fd;
	return try_path(contents, descriptor_path(fd));
}

static struct error *check_age(struct dso_contents *contents, const char *name, uint64_t start,
			       uint64_t successors_start)
{
	const char *fault = NULL;
	struct stat status;

	if (stat(contents->text_path, &status))
		return error_os("%s", name);
	if (jit_file_is_older(&status, start))
		fault = "is older than the process, so it is left from another";
	else if (successors_start && !jit_file_is_older(&status, successors_start))
		fault = "was written by a later process with that pid";
	return fault ? error_new(ERR_UNSUPPORTED, "%s: %s (" HOW_TO_INSIST ")", name, fault) : NULL;
}

/* Where the process's user is not known, the reader and the recording's owner stand in. */
static bool is_trusted(const struct dsos *dsos, uid_t owner, uid_t user)
{
	struct stat recording;

	if (user != UNKNOWN_USER)
		return jit_map_may_belong_to(owner, user);
	return jit_map_may_belong_to(owner, geteuid()) ||
	       (dsos->recording && !fstat(dsos->recording->sources.items->fd, &recording) &&
		owner == recording.st_uid);
}

/* `entry` is the map's name in /tmp, which may be a link. */
static struct error *check_owner(const struct dso_contents *contents, const char *name,
				 const char *entry, uid_t user)
{
	struct stat file, link;

	if (stat(contents->text_path, &file) || lstat(entry, &link))
		return error_os("%s", name);

	const uid_t owner =
		is_trusted(contents->owner, link.st_uid, user) ? file.st_uid : link.st_uid;

	if (is_trusted(contents->owner, owner, user))
		return NULL;
	return error_new(ERR_UNSUPPORTED,
			 "%s: belongs to user %u, who is not %s (" HOW_TO_INSIST ")", name, owner,
			 user == UNKNOWN_USER ? "known to be the process's" : "the process's");
}

static bool shared_our_folder(const struct file_note *note)
{
	struct stat ours;

	return !stat(JIT_MAP_FOLDER, &ours) && ours.st_ino == note->file.inode &&
	       ours.st_dev == makedev(note->file.major, note->file.minor);
}

/* A process that still runs may have written its map since the recording, as jcmd makes Java do. */
static struct error *find_map(struct dso *dso)
{
	struct dso_contents *contents = dso->contents;
	const struct file_note *note = contents->jit_note ? &contents->jit_note->note : NULL;
	const uint64_t running_since = process_start_time(contents->pid);
	const bool runs = is_recorded_process(contents, running_since);

	if (runs) {
		AUTO_CLOSE int root = process_open_root(contents->pid);
		AUTO_FREE char *path = jit_map_path(process_inner_pid(contents->pid));
		AUTO_CLOSE int folder = root_open_folder(root, JIT_MAP_FOLDER);
		AUTO_FREE char *entry =
			xasprintf("/proc/self/fd/%d%s", folder, path + strlen(JIT_MAP_FOLDER));

		if (try_open_file(dso, root_open_file(root, path), path))
			return check_owner(contents, path, entry, process_user(contents->pid))
				       ?: check_age(contents, path, running_since, 0);
	}
	if (try_cache(contents, contents->owner->user_cache))
		return NULL;

	const bool by_inner_pid = note && note->inner_pid != note->pid && shared_our_folder(note);
	const struct period *period = &contents->owner->period;
	uint64_t start = period_date_at_least(period, contents->process_started), successor = 0;

	/* Every new container uses the same few pids again. */
	if (by_inner_pid && period->latest != UINT64_MAX)
		successor = period->latest + 2 * FILE_CLOCK_LAG;
	else if (!runs && running_since > period->began)
		successor = running_since;
	if (note || runs)
		start = note ? note->process_start : running_since;
	contents->text_path = by_inner_pid ? jit_map_path(note->inner_pid) : xstrdup(dso->path);

	const uid_t user = runs			    ? process_user(contents->pid)
			   : note && note->has_user ? note->user
						    : UNKNOWN_USER;

	TRY(check_owner(contents, contents->text_path, contents->text_path, user));
	return check_age(contents, contents->text_path, start, successor);
}

static struct error *find_dump(struct dso *dso)
{
	struct dso_contents *contents = dso->contents;
	const struct mmap_record mmap = dso_first_mapping(dso);
	const bool runs = is_recorded_process(contents, process_start_time(contents->pid));

	if (!mmap.file.inode) {
		contents->text_path = xstrdup(dso->path);
		return NULL;
	}
	if ((runs && try_open_file(dso, process_open_mapped_file(&mmap), dso->path)) ||
	    try_cache(contents, contents->owner->user_cache) ||
	    try_open_file(dso, process_open_mapped_file(&mmap), dso->path))
		return NULL;
	if (access(dso->path, R_OK))
		return error_os("%s", dso->path);
	return error_new(ERR_UNSUPPORTED,
			 "%s: is another file than the one that was mapped (" HOW_TO_INSIST ")",
			 dso->path);
}

struct error *jit_source_find(struct dso *dso)
{
	struct dso_contents *contents = dso->contents;
	const struct dsos *dsos = contents->owner;

	if (*dsos->root && (try_cache(contents, dsos->root_cache) ||
			    try_path(contents, xasprintf("%s%s", dsos->root, dso->path))))
		return NULL;

	struct error *error = dso->kind == DSO_JIT_MAP ? find_map(dso) : find_dump(dso);

	if (error)
		free(TAKE(contents->text_path));
	return error;
}
