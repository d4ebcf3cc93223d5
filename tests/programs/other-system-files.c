/* Preloaded, it lets the files under $SYSTEM_FILES stand in for those of /proc and /sys. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define REAL(function) ((__typeof__(function) *)dlsym(RTLD_NEXT, #function))

static const char *stand_in(const char *path)
{
	static __thread char other[PATH_MAX];

	if (strncmp(path, "/proc/", 6) != 0 && strncmp(path, "/sys/", 5) != 0)
		return path;
	snprintf(other, sizeof(other), "%s%s", getenv("SYSTEM_FILES"), path);
	return access(other, F_OK) ? path : other;
}

int open(const char *file, int oflag, ...)
{
	va_list rest;

	va_start(rest, oflag);

	const mode_t mode = oflag & O_CREAT ? va_arg(rest, mode_t) : 0;

	va_end(rest);
	return REAL(open)(stand_in(file), oflag, mode);
}

FILE *fopen(const char *filename, const char *modes)
{
	return REAL(fopen)(stand_in(filename), modes);
}

int stat(const char *file, struct stat *buf)
{
	return REAL(stat)(stand_in(file), buf);
}
