/*
 * The files of a running process, which may have a root, mounts and pids of its own. Those that
 * return an int give a descriptor, or -1.
 */
#pragma once

#include "util/base/clock.h"
#include "util/data/record.h"

#include <sys/stat.h>

#define DELETED_SUFFIX " (deleted)"

/* False too for one that has ended and is not yet waited for, or that we may not look into. */
bool process_is_running(pid_t pid);

/* Whether paths may mean something else to it than to us. False if it has ended. */
bool process_has_own_root(pid_t pid);
int process_open_root(pid_t pid);

/*
 * A folder to look in, or a regular file to read. Neither links nor ".." lead out of `root`, and
 * a FIFO or a device is never opened.
 */
int root_open_folder(int root, const char *path);
int root_open_file(int root, const char *path);

/*
 * A mapped path as the process would spell it. The kernel's records do so already, but /proc shows
 * the folder of a chroot too.
 */
const char *process_own_path(pid_t pid, const char *path);

/* Whether an open file is the one that a map record names. */
bool file_is_mapped_one(int fd, const struct file_identity *mapped);

/* The very file of a mapping, even if it has no path any more. */
int process_open_mapped_file(const struct mmap_record *map);

/* What the mapping holds, in a nameless file. For the vdso. */
int process_copy_mapping(const struct mmap_record *map);

/* The pid that it has in its own PID namespace. */
pid_t process_inner_pid(pid_t pid);

#define UNKNOWN_USER ((uid_t)-1)

/* The owner of the files that it creates; UNKNOWN_USER if there is no such process. */
uid_t process_user(pid_t pid);

/* In nanoseconds since 1970, and up to a clock tick early; 0 if there is no such process. */
uint64_t process_start_time(pid_t pid);

/* Whether the path leads to this open file. */
bool file_is_at(int fd, const char *path);

/* A path to one of our descriptors, good for our children too. The caller frees it. */
char *descriptor_path(int fd);

/* In nanoseconds since 1970; 0 if the file system does not tell. */
uint64_t file_birth(int fd);

/* A time of modification can be set to the future, but that of the status cannot. */
static inline uint64_t status_last_write(const struct stat *status)
{
	return MIN(timespec_to_ns(status->st_mtim), timespec_to_ns(status->st_ctim));
}

static inline bool status_has_same_contents(const struct stat *a, const struct stat *b)
{
	return a->st_size == b->st_size && timespec_to_ns(a->st_mtim) == timespec_to_ns(b->st_mtim);
}

static inline bool status_is_same_file(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}
