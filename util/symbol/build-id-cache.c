#include "util/symbol/build-id-cache.h"

#include "util/base/file.h"
#include "util/base/whole-file.h"
#include "util/symbol/host.h"
#include "util/symbol/kallsyms.h"
#include "util/symbol/paths.h"
#include "util/symbol/process.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/sendfile.h>
#include <unistd.h>

#define COMPARED_SIZE (4 * KIB)

char *build_id_cache_folder(const char *chosen)
{
	const char *home = getenv("HOME");

	if (!chosen)
		chosen = getenv("PERF_BUILDID_DIR");
	if (chosen && *chosen)
		return xstrdup(chosen);
	return home && *home ? xasprintf("%s/.debug", home) : NULL;
}

char *build_id_path(const char *folder, const struct build_id *id, const char *suffix)
{
	AUTO_STRBUF struct strbuf digits = { 0 };

	build_id_add_text(id, &digits);

	const char *text = strbuf_text(&digits);

	return xasprintf("%s/.build-id/%.2s/%s%s", folder, text, text + 2, suffix);
}

struct error *build_id_of_file(const char *path, struct build_id *id)
{
	AUTO_ELF_FILE struct elf_file file = { 0 };

	*id = (struct build_id){ 0 };
	TRY(elf_file_open(&file, path));
	*id = file.build_id;
	return NULL;
}

/* Gives the path of one of an entry's files, and makes the entry's folder and link if need be. */
static struct error *prepare_entry(const char *cache, const char *name, const struct build_id *id,
				   const char *leaf, char **file)
{
	AUTO_STRBUF struct strbuf folder = { 0 };
	AUTO_FREE char *link = build_id_path(cache, id, "");
	struct stat status;

	*file = xasprintf("%s/%s", link, leaf);
	if (!stat(link, &status) && S_ISDIR(status.st_mode))
		return NULL;
	if (path_climbs(name))
		return error_new(ERR_UNSUPPORTED, "%s: the path leads out of the cache", name);
	strbuf_addf(&folder, "%s/", name + strspn(name, "/"));
	build_id_add_text(id, &folder);

	AUTO_FREE char *target = xasprintf("../../%s", strbuf_text(&folder));
	AUTO_FREE char *inside = xasprintf("%s/%s/", cache, strbuf_text(&folder));

	TRY(path_make_folders(inside));
	TRY(path_make_folders(link));
	unlink(link);
	return symlink(target, link) && errno != EEXIST ? error_os("%s", link) : NULL;
}

struct error *build_id_cache_write(const char *path, const void *bytes, size_t size)
{
	struct whole_file file;

	TRY(whole_file_open(&file, path));
	return whole_file_finish(&file, file_write(file.fd, bytes, size));
}

/* Up to the size that the file had, however fast it grows. */
static struct error *copy_from(const struct cache_file *file, off_t at, int to)
{
	while (at < file->status.st_size) {
		const ssize_t sent =
			sendfile(to, file->fd, &at, (size_t)(file->status.st_size - at));

		if (sent <= 0)
			return sent ? error_os("cannot copy") : NULL;
	}
	return NULL;
}

static bool has_changed(const struct cache_file *file)
{
	struct stat now;

	return !file->grows &&
	       (fstat(file->fd, &now) || !status_has_same_contents(&now, &file->status));
}

static struct error *store_copy(const char *path, const struct cache_file *file)
{
	AUTO_WHOLE_FILE struct whole_file copy = WHOLE_FILE_INIT;

	TRY(whole_file_open(&copy, path));
	TRY(error_wrap(copy_from(file, 0, copy.fd), "%s", path));
	if (has_changed(file))
		return error_new(ERR_UNSUPPORTED, "%s changed during the recording", file->name);
	return whole_file_commit(&copy);
}

static bool has_same_bytes(int a, int b, off_t at, size_t size)
{
	char in_a[COMPARED_SIZE], in_b[COMPARED_SIZE];

	return pread(a, in_a, size, at) == (ssize_t)size &&
	       pread(b, in_b, size, at) == (ssize_t)size && !memcmp(in_a, in_b, size);
}

/* Most runtimes only append. One that writes its file anew gets a new copy. */
static struct error *update_copy(const char *path, const struct cache_file *file)
{
	AUTO_CLOSE int copy = open(path, O_RDWR | O_CLOEXEC | O_NOFOLLOW);
	const off_t size = lseek(copy, 0, SEEK_END), compared = MIN(size, (off_t)COMPARED_SIZE);

	if (size < 0 || size >= file->status.st_size ||
	    !has_same_bytes(copy, file->fd, 0, (size_t)compared) ||
	    !has_same_bytes(copy, file->fd, size - compared, (size_t)compared))
		return store_copy(path, file);
	return error_wrap(copy_from(file, size, copy), "%s", path);
}

bool build_id_cache_has(const char *cache, const struct cache_file *file)
{
	AUTO_FREE char *link = build_id_path(cache, &file->id, "/");
	AUTO_FREE char *path = xasprintf("%s%s", link, file->leaf);
	struct stat kept;

	return !stat(path, &kept) && kept.st_size >= file->status.st_size;
}

static bool make_link(const struct cache_file *file, const char *path)
{
	AUTO_FREE char *source = descriptor_path(file->fd);

	return file->may_link && !has_changed(file) &&
	       !linkat(AT_FDCWD, source, AT_FDCWD, path, AT_SYMLINK_FOLLOW);
}

struct error *build_id_cache_add_file(const char *cache, const struct cache_file *file)
{
	AUTO_FREE char *path = NULL;

	if ((uint64_t)file->status.st_size > CACHE_FILE_LIMIT)
		return error_new(ERR_UNSUPPORTED, "%s: larger than the limit of %" PRIu64 " GiB",
				 file->name, CACHE_FILE_LIMIT >> 30);
	if (!file->grows && !file->replaces && build_id_cache_has(cache, file))
		return NULL;
	TRY(prepare_entry(cache, file->name, &file->id, file->leaf, &path));
	if (file->grows)
		return update_copy(path, file);
	return make_link(file, path) ? NULL : store_copy(path, file);
}

struct error *build_id_cache_add_kallsyms(const char *cache, struct build_id *id)
{
	AUTO_FREE char *file = NULL;
	AUTO_STRBUF struct strbuf text = { 0 };

	*id = host_kernel_build_id();
	if (!id->size)
		return NULL;
	TRY(prepare_entry(cache, KERNEL_NAME, id, "kallsyms", &file));
	if (!access(file, F_OK))
		return NULL;
	TRY(file_read_all(HOST_KALLSYMS, KALLSYMS_SIZE_LIMIT, &text));
	if (!kallsyms_text_has_addresses(strbuf_text(&text)))
		return NULL;
	return build_id_cache_write(file, text.bytes, text.length);
}

struct error *build_id_cache_add_vdso(const char *cache)
{
	AUTO_ELF_FILE struct elf_file vdso = { 0 };
	AUTO_FREE char *file = NULL;
	size_t size = 0;

	TRY(host_open_vdso(&vdso));
	if (!vdso.build_id.size)
		return NULL;
	TRY(prepare_entry(cache, VDSO_NAME, &vdso.build_id, "vdso", &file));
	elf_rawfile(vdso.elf, &size);
	return access(file, F_OK) ? build_id_cache_write(file, vdso.image, size) : NULL;
}

struct build_id build_id_parse(const char *digits, size_t length)
{
	struct build_id id = { 0 };

	if (length % 2 || length / 2 > BUILD_ID_MAX_SIZE ||
	    strspn(digits, "0123456789abcdefABCDEF") < length)
		return id;
	for (; id.size < length / 2; id.size++, digits += 2)
		id.bytes[id.size] =
			(uint8_t)strtoul((const char[]){ digits[0], digits[1], '\0' }, NULL, 16);
	return id;
}
