#include "util/symbol/module-file.h"

#include "util/base/file.h"
#include "util/base/text.h"
#include "util/symbol/paths.h"

#include <elfutils/libdwelf.h>
#include <sys/stat.h>
#include <zstd.h>

#define MODULE_SIZE_LIMIT (1024 * MIB)
#define DEPENDENCIES_SIZE_LIMIT (64 * MIB)
#define ZSTD_MAGIC "\x28\xb5\x2f\xfd"

DEFINE_CLEANUP(ZSTD_DCtx, ZSTD_freeDCtx)

static struct error *unpack_zstd(const char *path, struct strbuf *image)
{
	CLEANUP(ZSTD_freeDCtx_cleanup) ZSTD_DCtx *context = allocated(ZSTD_createDCtx());
	AUTO_STRBUF struct strbuf packed = { 0 };

	TRY(file_read_all(path, MODULE_SIZE_LIMIT, &packed));

	ZSTD_inBuffer input = { packed.bytes, packed.length, 0 };

	while (image->length <= MODULE_SIZE_LIMIT) {
		const size_t room = ZSTD_DStreamOutSize();
		ZSTD_outBuffer output = { strbuf_extend(image, room), room, 0 };
		const size_t wanted = ZSTD_decompressStream(context, &output, &input);

		image->length -= room - output.pos;
		if (!wanted)
			return NULL;
		if (ZSTD_isError(wanted) || (input.pos == input.size && output.pos < room))
			return error_at(ERR_CORRUPT, input.pos, "%s: not sound zstd data", path);
	}
	return error_new(ERR_UNSUPPORTED, "%s: unpacks to more than %zu MiB", path,
			 MODULE_SIZE_LIMIT / MIB);
}

/* libdw knows gzip and xz, but zstd only in some builds. */
static struct error *unpack_with_libdw(const char *path, int fd, struct strbuf *image)
{
	elf_version(EV_CURRENT);

	Elf *elf = dwelf_elf_begin(fd);
	size_t size = 0;
	const char *bytes = elf_kind(elf) == ELF_K_ELF ? elf_rawfile(elf, &size) : NULL;

	if (bytes)
		strbuf_add(image, bytes, size);
	elf_end(elf);
	return bytes ? NULL : error_new(ERR_UNSUPPORTED, "%s: not an ELF file", path);
}

static struct error *open_module(struct elf_file *file, const char *path)
{
	AUTO_STRBUF struct strbuf image = { 0 };
	AUTO_CLOSE int fd = -1;
	char magic[SELFMAG];

	TRY(file_open_regular(path, &fd));
	TRY(error_wrap(file_read_at(fd, magic, sizeof(magic), 0), "%s", path));
	if (!memcmp(magic, ELFMAG, sizeof(magic)))
		return elf_file_open(file, path);
	TRY(memcmp(magic, ZSTD_MAGIC, sizeof(magic)) ? unpack_with_libdw(path, fd, &image)
						     : unpack_zstd(path, &image));

	const size_t size = image.length;

	return elf_file_adopt(file, path, strbuf_take(&image), size);
}

/* "[snd_hda]" is in a file such as "snd-hda.ko.xz". */
static bool is_file_of(const char *file, const char *module)
{
	for (module++; *module && *module != ']'; module++, file++) {
		if (*module != (*file == '-' ? '_' : *file))
			return false;
	}
	return text_starts_with(file, ".ko");
}

/* Each line of modules.dep starts with a module's path and a colon. */
static bool try_installed(struct file_search *search, const struct dso *module)
{
	const struct dsos *dsos = search->dsos;
	AUTO_FREE char *folder = xasprintf("%s/lib/modules/%s/", dsos->root, dsos->os_release);
	AUTO_FREE char *index = xasprintf("%smodules.dep", folder);
	CLEANUP(listing_deinit) struct listing lines = { 0 };
	struct error *error = listing_read(&lines, index, DEPENDENCIES_SIZE_LIMIT);

	if (error)
		return search_unreadable(search, error);
	for (char *line; (line = listing_next_line(&lines));) {
		line[strcspn(line, ":")] = '\0';
		if (is_file_of(path_base(line), module->short_name))
			return search_try(search, "%s%s", folder, line);
	}
	return false;
}

bool module_file_find(struct file_search *search, const struct dso *module)
{
	search->open = open_module;
	if (*module->path == '/' && search_try(search, "%s%s", search->dsos->root, module->path))
		return true;
	return search->wanted.size && (search_caches(search, "elf") ||
				       (search->dsos->os_release && try_installed(search, module)));
}
