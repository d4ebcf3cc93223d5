#include "util/symbol/paths.h"

#include "util/base/alloc.h"
#include "util/base/text.h"

#include <errno.h>
#include <sys/stat.h>

const char *path_base(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

char *path_folder(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? xstrndup(path, (size_t)(slash - path)) : xstrdup(".");
}

bool path_climbs(const char *path)
{
	AUTO_FREE char *framed = xasprintf("/%s/", path);

	return strstr(framed, "/../");
}

bool path_is_packaged(const char *path)
{
	return text_starts_with(path, "/usr/") && !text_starts_with(path, "/usr/local/");
}

struct error *path_make_folders(const char *file)
{
	AUTO_FREE char *path = xstrdup(file);

	for (char *slash = path + strspn(path, "/"); (slash = strchr(slash, '/')); *slash++ = '/') {
		*slash = '\0';
		if (mkdir(path, 0755) && errno != EEXIST)
			return error_os("%s", path);
	}
	return NULL;
}

char *path_join(const char *folder, const char *name)
{
	return *name == '/' ? xstrdup(name) : xasprintf("%s/%s", folder, name);
}

char *path_trim(const char *path)
{
	size_t length = strlen(path);

	while (length > 1 && path[length - 1] == '/')
		length--;
	return xstrndup(path, length);
}
