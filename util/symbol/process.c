#include "util/symbol/process.h"

#include "util/base/alloc.h"
#include "util/base/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <linux/magic.h>
#include <linux/openat2.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/statfs.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#define STATUS_LIMIT (1 * MIB)
#define LARGEST_COPY (1 * MIB)
#define FIELDS_BEFORE_START_TIME 19 /* in /proc/PID/stat, after the name */

static bool differs_from_ours(pid_t pid, const char *link)
{
	AUTO_FREE char *its_path = xasprintf("/proc/%d/%s", pid, link);
	AUTO_FREE char *our_path = xasprintf("/proc/self/%s", link);
	struct stat its, ours;

	return !stat(its_path, &its) && !stat(our_path, &ours) && !status_is_same_file(&its, &ours);
}

bool process_has_own_root(pid_t pid)
{
	return differs_from_ours(pid, "root") || differs_from_ours(pid, "ns/mnt");
}

int process_open_root(pid_t pid)
{
	AUTO_FREE char *path = xasprintf("/proc/%d/root", pid);

	return open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
}

bool process_is_running(pid_t pid)
{
	AUTO_CLOSE int root = process_open_root(pid);

	return root >= 0;
}

uint64_t file_birth(int fd)
{
	struct statx status;

	if (statx(fd, "", AT_EMPTY_PATH, STATX_BTIME, &status) || !(status.stx_mask & STATX_BTIME))
		return 0;
	return (uint64_t)status.stx_btime.tv_sec * NS_PER_S + status.stx_btime.tv_nsec;
}

bool file_is_at(int fd, const char *path)
{
	struct stat opened, named;

	return !fstat(fd, &opened) && !stat(path, &named) && status_is_same_file(&opened, &named);
}

char *descriptor_path(int fd)
{
	char own_pid[16] = ""; /* as this /proc counts, which getpid() may not */

	return xasprintf(
		"/proc/%s/fd/%d",
		readlink("/proc/self", own_pid, sizeof(own_pid) - 1) > 0 ? own_pid : "self", fd);
}

/* Takes over an O_PATH descriptor, which has not touched its file yet. */
static int open_if_regular(int handle)
{
	AUTO_CLOSE int owned = handle;
	struct stat status;

	if (owned < 0 || fstat(owned, &status) || !S_ISREG(status.st_mode))
		return -1;

	AUTO_FREE char *path = xasprintf("/proc/self/fd/%d", owned);

	return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
}

static int resolve_in_root(int root, const char *path, unsigned flags)
{
	const struct open_how how = { .flags = O_PATH | O_CLOEXEC | flags,
				      .resolve = RESOLVE_IN_ROOT | RESOLVE_NO_MAGICLINKS };

	return root < 0 ? -1 : (int)syscall(SYS_openat2, root, path, &how, sizeof(how));
}

int root_open_folder(int root, const char *path)
{
	return resolve_in_root(root, path, O_DIRECTORY);
}

int root_open_file(int root, const char *path)
{
	return open_if_regular(resolve_in_root(root, path, 0));
}

const char *process_own_path(pid_t pid, const char *path)
{
	AUTO_FREE char *link = xasprintf("/proc/%d/root", pid);
	char root[PATH_MAX];
	const ssize_t length = readlink(link, root, sizeof(root));

	return length > 1 && !strncmp(path, root, (size_t)length) && path[length] == '/'
		       ? path + length
		       : path;
}

/* On these, stat() gives another device than map records do, and may add high bits to an inode. */
static bool renumbers_files(int fd)
{
	struct statfs system;

	return !fstatfs(fd, &system) && ((uint32_t)system.f_type == OVERLAYFS_SUPER_MAGIC ||
					 (uint32_t)system.f_type == BTRFS_SUPER_MAGIC);
}

/* A new file often gets the inode of the one just removed; the generation tells them apart. */
bool file_is_mapped_one(int fd, const struct file_identity *mapped)
{
	unsigned long generation = 0;
	struct stat status;

	if (fstat(fd, &status) || (uint32_t)status.st_ino != (uint32_t)mapped->inode)
		return false;
	if ((status.st_ino != mapped->inode ||
	     status.st_dev != makedev(mapped->major, mapped->minor)) &&
	    !renumbers_files(fd))
		return false;
	return !mapped->generation || ioctl(fd, FS_IOC_GETVERSION, &generation) ||
	       (uint32_t)generation == (uint32_t)mapped->generation;
}

/* Takes the descriptor over. */
static int if_mapped(int fd, const struct mmap_record *map)
{
	if (fd >= 0 && !file_is_mapped_one(fd, &map->file))
		file_close(&fd);
	return fd;
}

static int try_link(int folder, const char *name, const struct mmap_record *map)
{
	return if_mapped(open_if_regular(openat(folder, name, O_PATH | O_CLOEXEC)), map);
}

static int try_all_links(int process, const char *name, const struct mmap_record *map)
{
	int folder = openat(process, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC), fd = -1;
	DIR *links = fdopendir(folder);
	struct stat status;

	if (!links) {
		file_close(&folder);
		return -1;
	}
	for (const struct dirent *link; fd < 0 && (link = readdir(links));) {
		const bool is_there = !fstatat(folder, link->d_name, &status, 0);

		if (!is_there && errno == EPERM)
			break;
		if (is_there && (uint32_t)status.st_ino == (uint32_t)map->file.inode)
			fd = try_link(folder, link->d_name, map);
	}
	closedir(links);
	return fd;
}

/* Only root may follow the links in map_files. */
static int open_through(pid_t task, const struct mmap_record *map)
{
	AUTO_FREE char *path = xasprintf("/proc/%d", task);
	AUTO_CLOSE int process = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);

	if (process < 0)
		return -1;

	AUTO_FREE char *range =
		xasprintf("map_files/%" PRIx64 "-%" PRIx64, map->start, map->start + map->length);
	int fd = try_link(process, range, map);
	AUTO_CLOSE int root = fd < 0 ? process_open_root(task) : -1;

	if (fd < 0)
		fd = if_mapped(root_open_file(root, map->path), map);
	if (fd < 0)
		fd = if_mapped(root_open_file(root, process_own_path(task, map->path)), map);
	if (fd < 0)
		fd = try_link(process, "exe", map);
	if (fd < 0)
		fd = try_all_links(process, "map_files", map);
	return fd < 0 ? try_all_links(process, "fd", map) : fd;
}

int process_open_mapped_file(const struct mmap_record *map)
{
	int fd = open_through(map->pid, map);

	/* A main thread that has left before the others shows no files. */
	if (fd < 0 && map->tid != map->pid)
		fd = open_through(map->tid, map);
	if (fd >= 0)
		return fd;
	error_free(file_open_regular(map->path, &fd));
	return if_mapped(fd, map);
}

int process_copy_mapping(const struct mmap_record *map)
{
	if (map->length > LARGEST_COPY)
		return -1;

	AUTO_FREE char *path = xasprintf("/proc/%d/mem", map->pid);
	AUTO_FREE char *bytes = xmalloc(LARGEST_COPY);
	AUTO_CLOSE int memory = open(path, O_RDONLY | O_CLOEXEC);
	const ssize_t size = pread(memory, bytes, map->length, (off_t)map->start);
	int copy = size > 0 ? memfd_create("mapping", MFD_CLOEXEC) : -1;

	if (copy >= 0 && write(copy, bytes, (size_t)size) != size)
		file_close(&copy);
	return copy;
}

static const char *read_about(pid_t pid, const char *name, struct strbuf *text)
{
	AUTO_FREE char *path = xasprintf("/proc/%d/%s", pid, name);

	error_free(file_read_all(path, STATUS_LIMIT, text));
	return strbuf_text(text);
}

/* The last number on a line of its status, or `absent`. */
static long long last_in_status(pid_t pid, const char *start, long long absent)
{
	AUTO_STRBUF struct strbuf status = { 0 };
	const char *line = strstr(read_about(pid, "status", &status), start);
	const char *last = line ? memrchr(line, '\t', 1 + strcspn(line + 1, "\n")) : NULL;

	return last ? strtoll(last, NULL, 10) : absent;
}

/* The line lists its pid in each namespace, the innermost last. */
pid_t process_inner_pid(pid_t pid)
{
	return (pid_t)last_in_status(pid, "\nNSpid:\t", pid);
}

uid_t process_user(pid_t pid)
{
	return (uid_t)last_in_status(pid, "\nUid:\t", UNKNOWN_USER);
}

uint64_t process_start_time(pid_t pid)
{
	AUTO_STRBUF struct strbuf text = { 0 };
	const char *at = strrchr(read_about(pid, "stat", &text), ')');

	for (int i = 0; at && i <= FIELDS_BEFORE_START_TIME; i++)
		at = strchr(at + 1, ' ');
	if (!at)
		return 0;

	const uint64_t boot = clock_now(CLOCK_REALTIME) - clock_now(CLOCK_BOOTTIME);

	return boot + strtoull(at, NULL, 10) * (NS_PER_S / (uint64_t)sysconf(_SC_CLK_TCK));
}
