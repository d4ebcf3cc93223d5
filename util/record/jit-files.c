#include "util/record/jit-files.h"

#include "util/base/clock.h"
#include "util/base/file.h"
#include "util/record/file-notes.h"
#include "util/symbol/content-id.h"
#include "util/symbol/jit-source.h"
#include "util/symbol/jit.h"
#include "util/symbol/process.h"

#include <fcntl.h>
#include <sys/sysmacros.h>
#include <unistd.h>

struct jit_process {
	struct file_note note;
	int proc, tmp; /* its /proc/PID, which no later process answers for, and its /tmp */
	bool is_running, has_own_code, has_names;
	bool was_reached;  /* it had not ended by the first look for its map */
	bool has_lost_map; /* a later process has the same pid and the same /tmp */
	uint64_t ended;

	/* The status of each is the one that was last saved. */
	struct cache_file map;
	VECTOR(struct cache_file) dumps;
};

static bool is_alive(const struct jit_process *process)
{
	return process->proc >= 0 && !faccessat(process->proc, "stat", F_OK, 0);
}

/* A file that grows cannot be named by its contents, and each recording gets its own copy. */
static struct cache_file new_file(struct jit_files *files, const char *path, pid_t pid, int fd)
{
	const uint64_t seed[] = { clock_now(CLOCK_REALTIME), (uint64_t)getpid(), (uint64_t)pid,
				  hash_text(path) };

	return (struct cache_file){ arena_strdup(&files->arena, path),
				    content_id_of_bytes(seed, sizeof(seed)), JIT_LEAF, fd,
				    .grows = true };
}

static void keep_newer(int *fd, int newer)
{
	if (newer >= 0) {
		file_close(fd);
		*fd = newer;
	}
}

/* Anyone can put a link in /tmp. It must not make the recorder copy another user's file. */
static bool has_right_owner(int fd, int folder, const char *name, uid_t user)
{
	struct stat file, entry;

	return !fstat(fd, &file) && !fstatat(folder, name, &entry, AT_SYMLINK_NOFOLLOW) &&
	       file.st_uid == entry.st_uid && jit_map_may_belong_to(file.st_uid, user);
}

/* A server may give up root after it has started. */
static void find_user(struct jit_process *process)
{
	const uid_t user = process_user(process->note.pid);

	if (user != UNKNOWN_USER && is_alive(process)) {
		process->note.user = user;
		process->note.has_user = true;
	}
}

static void find_map(struct jit_process *process)
{
	AUTO_CLOSE int root = openat(process->proc, "root", O_PATH | O_CLOEXEC);
	AUTO_FREE char *path = jit_map_path(process->note.inner_pid);

	keep_newer(&process->tmp, root_open_folder(root, JIT_MAP_FOLDER));

	const char *name = path + strlen(JIT_MAP_FOLDER "/");
	int map = root >= 0 ? root_open_file(root, path) : root_open_file(process->tmp, name);

	if (map >= 0 || !process->note.has_user)
		find_user(process);
	if (!has_right_owner(map, process->tmp, name, process->note.user))
		file_close(&map);
	process->has_names |= map >= 0;
	process->was_reached |= process->tmp >= 0;
	keep_newer(&process->map.fd, map);
}

/* "START SIZE NAME", perhaps after a byte order mark or a blank. */
static bool starts_like_a_map(const char *text)
{
	text += strspn(text, "\xef\xbb\xbf \t\r\n");
	for (int i = 0; i < 2; i++) {
		const size_t digits = strspn(text, "0123456789abcdefABCDEFxX");
		const size_t blanks = strspn(text + digits, " \t");

		if (!digits || !blanks)
			return false;
		text += digits + blanks;
	}
	return true;
}

static bool starts_like_a_dump(const char *bytes)
{
	return !memcmp(bytes, "DTiJ", 4);
}

/* A link may lead to any file of the root, and only a JIT's is saved. */
static void save_if_changed(struct jit_files *files, const struct jit_process *process,
			    struct cache_file *file, bool (*starts_well)(const char *bytes))
{
	char start[128] = "";
	struct stat now;

	if (file->fd < 0 || fstat(file->fd, &now) || !now.st_size ||
	    status_has_same_contents(&now, &file->status) ||
	    jit_file_is_older(&now, process->note.process_start) ||
	    pread(file->fd, start, sizeof(start) - 1, 0) <= 0 || !starts_well(start))
		return;
	file->status = now;

	struct cache_file copy = *file;

	copy.fd = fcntl(file->fd, F_DUPFD_CLOEXEC, 0);
	if (copy.fd >= 0)
		saver_add(files->saver, &copy);
}

static void release_process(struct jit_process *process)
{
	file_close(&process->proc);
	file_close(&process->tmp);
	file_close(&process->map.fd);
	vector_for_each(dump, &process->dumps)
		file_close(&dump->fd);
	vector_deinit(&process->dumps);
	process->is_running = false;
}

static void save_process(struct jit_files *files, struct jit_process *process, uint64_t now)
{
	/* Asked first, so that the look that follows a no sees all that it ever wrote. */
	const bool goes_on = is_alive(process);

	if (!process->has_lost_map)
		find_map(process);
	if (files->saver->cache) {
		if (!process->has_lost_map)
			save_if_changed(files, process, &process->map, starts_like_a_map);
		vector_for_each(dump, &process->dumps)
			save_if_changed(files, process, dump, starts_like_a_dump);
	}
	if (!goes_on) {
		release_process(process);
		process->ended = now;
	}
}

void jit_files_save(struct jit_files *files, uint64_t now)
{
	size_t kept = 0;

	vector_for_each(process, &files->running) {
		save_process(files, *process, now);
		if ((*process)->is_running)
			files->running.items[kept++] = *process;
	}
	files->running.count = kept;
	files->last_save = now;
}

/* The copy stays. Without one, an empty copy hides the later process's map. */
static void give_up_map(struct jit_files *files, struct jit_process *process)
{
	struct cache_file empty = process->map;

	process->has_lost_map = true;
	files->lost_maps++;
	if (!files->saver->cache || empty.status.st_size)
		return;
	empty.fd = -1;
	saver_add(files->saver, &empty);
}

/* The latest process of the pid, unless that has been let go or the pid is another's by now. */
static struct jit_process *find_followed(struct jit_files *files, pid_t pid)
{
	struct jit_process *last = table_get(&files->by_pid, (uint32_t)pid);

	if (!last || !last->is_running)
		return NULL;
	if (is_alive(last) || !process_start_time(pid))
		return last;
	last->ended = files->last_save;
	return NULL;
}

static struct jit_process *follow(struct jit_files *files, pid_t pid)
{
	struct jit_process *process = find_followed(files, pid);

	if (process)
		return process;

	struct jit_process *last = table_get(&files->by_pid, (uint32_t)pid);
	AUTO_FREE char *proc = xasprintf("/proc/%d", pid);
	AUTO_FREE char *path = jit_map_path(pid);

	process = ARENA_NEW(&files->arena, struct jit_process);
	*process = (struct jit_process){
		.note = { .pid = pid,
			  .inner_pid = process_inner_pid(pid),
			  .since = last ? last->ended : 0,
			  .process_start = process_start_time(pid) },
		.proc = open(proc, O_PATH | O_CLOEXEC),
		.tmp = -1,
		.is_running = true,
		.map = new_file(files, path, pid, -1),
	};
	if (last)
		table_remove(&files->by_pid, (uint32_t)pid, last);
	table_add(&files->by_pid, (uint32_t)pid, process);
	vector_push(&files->running, process);
	return process;
}

/* Containers that have their own pids but share a /tmp write to one file. It is the latest's. */
static void resolve_shared_map(struct jit_files *files, struct jit_process *process,
			       const struct stat *folder)
{
	vector_for_each(entry, &files->running) {
		struct jit_process *sharer = *entry;
		struct stat other;

		if (sharer == process || sharer->note.inner_pid != process->note.inner_pid ||
		    sharer->has_lost_map || process->has_lost_map || fstat(sharer->tmp, &other) ||
		    !status_is_same_file(folder, &other))
			continue;
		give_up_map(files, sharer->note.process_start <= process->note.process_start
					   ? sharer
					   : process);
	}
}

static void announce_map(struct jit_files *files, struct jit_process *process,
			 struct strbuf *announcements)
{
	find_user(process);
	find_map(process);

	struct file_note note = process->note;
	struct stat folder;

	if (process->tmp >= 0 && !fstat(process->tmp, &folder)) {
		note.file = (struct file_identity){ major(folder.st_dev), minor(folder.st_dev),
						    folder.st_ino };
		resolve_shared_map(files, process, &folder);
	}
	if (note.process_start)
		pack_file_note(announcements, process->map.name, &process->map.id, &note);
}

static void take_dump(struct jit_files *files, struct jit_process *process,
		      const struct mmap_record *map, struct strbuf *announcements)
{
	struct file_note note = process->note;

	vector_for_each(dump, &process->dumps) {
		if (file_is_mapped_one(dump->fd, &map->file))
			return;
	}

	const int fd = process_open_mapped_file(map);

	if (fd < 0)
		return;
	process->has_names = true;
	vector_push(&process->dumps, new_file(files, map->path, map->pid, fd));
	note.file = map->file;
	pack_file_note(announcements, map->path, &vector_last(&process->dumps)->id, &note);
}

void jit_files_see_map(struct jit_files *files, const struct mmap_record *map,
		       struct strbuf *announcements)
{
	struct jit_process *process = follow(files, map->pid);

	/* Since its fork, it may have entered another root. */
	if (!process->has_own_code)
		announce_map(files, process, announcements);
	process->has_own_code = true;
	if (jit_is_dump_name(map->path))
		take_dump(files, process, map, announcements);
}

void jit_files_see_fork(struct jit_files *files, const struct task_record *fork,
			struct strbuf *announcements)
{
	const struct jit_process *parent = table_get(&files->by_pid, (uint32_t)fork->parent_pid);
	const struct jit_process *child = table_get(&files->by_pid, (uint32_t)fork->pid);

	if (parent && parent->is_running && !(child && child->is_running))
		announce_map(files, follow(files, fork->pid), announcements);
}

bool jit_files_lack_names(const struct jit_files *files, pid_t pid)
{
	const struct jit_process *process = table_get(&files->by_pid, (uint32_t)pid);

	return !process || (process->was_reached && !process->has_names);
}

void jit_files_deinit(struct jit_files *files)
{
	vector_for_each(process, &files->running)
		release_process(*process);
	vector_deinit(&files->running);
	table_deinit(&files->by_pid);
	arena_deinit(&files->arena);
}
