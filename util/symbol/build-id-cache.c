#include "util/symbol/build-id-cache.h"

#include "util/base/file.h"
#include "util/base/text.h"
#include "util/base/whole-file.h"
#include "util/symbol/host.h"
#include "util/symbol/kallsyms.h"
#include "util/symbol/paths.h"

#include <errno.h>
#include <stdio.h>
#include <sys/sendfile.h>
#include <unistd.h>

#define COPY_STEP (64 * MIB)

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

/* Makes an entry's folder and link, and gives the path of its file; NULL if that is there. */
static struct error *prepare_entry(const char *cache, const char *name, const struct build_id *id,
				   const char *leaf, char **file)
{
	if (!id->size)
		return NULL;
	if (path_climbs(name))
		return error_new(ERR_UNSUPPORTED, "%s: the path leads out of the cache", name);

	AUTO_STRBUF struct strbuf folder = { 0 };
	AUTO_FREE char *link = build_id_path(cache, id, "");
	AUTO_FREE char *linked = xasprintf("%s/%s", link, leaf);

	if (!access(linked, F_OK))
		return NULL;
	strbuf_addf(&folder, "%s/", name + strspn(name, "/"));
	build_id_add_text(id, &folder);

	AUTO_FREE char *target = xasprintf("../../%s", strbuf_text(&folder));

	*file = xasprintf("%s/%s/%s", cache, strbuf_text(&folder), leaf);
	TRY(path_make_folders(*file));
	TRY(path_make_folders(link));
	unlink(link);
	return symlink(target, link) && errno != EEXIST ? error_os("%s", link) : NULL;
}

static struct error *copy_rest(int from, int to)
{
	ssize_t sent;

	while ((sent = sendfile(to, from, NULL, COPY_STEP)) > 0)
		continue;
	return sent < 0 ? error_os("cannot copy") : NULL;
}

/*
 * Writes the bytes, or copies `source` if it is open. The file appears whole or not at all, and is
 * private, since kernel addresses are secrets.
 */
static struct error *store(const char *path, const void *bytes, size_t size, int source)
{
	struct whole_file file;

	TRY(whole_file_open(&file, path));
	return whole_file_finish(&file, source >= 0 ? copy_rest(source, file.fd)
						    : file_write(file.fd, bytes, size));
}

/* Package managers replace a file by renaming. Others may rewrite it, and a hard link with it. */
static bool is_packaged(const char *path)
{
	return text_starts_with(path, "/usr/") && !text_starts_with(path, "/usr/local/");
}

struct error *build_id_cache_add_binary(const char *cache, const char *path, const char *source,
					const struct build_id *id)
{
	AUTO_FREE char *file = NULL;
	AUTO_FREE char *real = realpath(source, NULL);
	AUTO_CLOSE int fd = -1;

	TRY(file_open_regular(source, &fd));
	TRY(prepare_entry(cache, path, id, "elf", &file));
	if (!file || (real && is_packaged(real) && !link(real, file)))
		return NULL;
	return store(file, NULL, 0, fd);
}

struct error *build_id_cache_add_kallsyms(const char *cache, struct build_id *id)
{
	AUTO_FREE char *file = NULL;
	AUTO_STRBUF struct strbuf text = { 0 };

	*id = host_kernel_build_id();
	TRY(prepare_entry(cache, KERNEL_NAME, id, "kallsyms", &file));
	if (!file)
		return NULL;
	TRY(file_read_all(HOST_KALLSYMS, KALLSYMS_SIZE_LIMIT, &text));
	if (!kallsyms_text_has_addresses(strbuf_text(&text)))
		return NULL;
	return store(file, text.bytes, text.length, -1);
}

struct error *build_id_cache_add_vdso(const char *cache, struct build_id *id)
{
	AUTO_ELF_FILE struct elf_file vdso = { 0 };
	AUTO_FREE char *file = NULL;
	size_t size = 0;
	const void *image = host_vdso_image(&size);

	*id = (struct build_id){ 0 };
	TRY(host_open_vdso(&vdso));
	*id = vdso.build_id;
	TRY(prepare_entry(cache, VDSO_NAME, id, "vdso", &file));
	return file ? store(file, image, size, -1) : NULL;
}
