#include "util/symbol/elf-file.h"

#include "util/base/alloc.h"
#include "util/base/file.h"
#include "util/base/text.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

/* libelf takes a file that has lost its end for one without sections. */
static struct error *check_extent(const struct elf_file *file)
{
	const GElf_Ehdr *header = &file->header;
	size_t size = 0;

	if (elf_rawfile(file->elf, &size) &&
	    (header->e_shoff > size ||
	     (uint64_t)header->e_shnum * header->e_shentsize > size - header->e_shoff))
		return error_at(ERR_CORRUPT, header->e_shoff,
				"%s: the section headers are past the end of the file", file->path);
	return NULL;
}

static void read_build_id(struct elf_file *file)
{
	const void *id;
	const ssize_t size = dwelf_elf_gnu_build_id(file->elf, &id);

	if (size > 0)
		file->build_id = build_id_from(id, (size_t)size);
}

static struct error *identify(struct elf_file *file)
{
	if (!file->elf)
		return error_at(ERR_CORRUPT, 0, "%s: %s", file->path, elf_errmsg(-1));
	if (elf_kind(file->elf) != ELF_K_ELF || !gelf_getehdr(file->elf, &file->header))
		return error_new(ERR_UNSUPPORTED, "%s: not an ELF file", file->path);
	TRY(check_extent(file));
	read_build_id(file);
	return NULL;
}

static struct error *identify_or_close(struct elf_file *file)
{
	struct error *error = identify(file);

	if (error)
		elf_file_close(file);
	return error;
}

/* libelf does not tell when it could not map a file, which would then seem to have no contents. */
static struct error *check_mapped(struct elf_file *file, const char *path, int cause)
{
	if (file->elf && (elf_kind(file->elf) != ELF_K_ELF || elf_rawfile(file->elf, NULL)))
		return NULL;
	if (cause == ENOMEM)
		out_of_memory();
	if (!file->elf)
		return NULL;
	elf_file_close(file);
	errno = cause;
	return error_os("%s: cannot map", path);
}

struct error *elf_file_open(struct elf_file *file, const char *path)
{
	AUTO_CLOSE int fd = -1;

	TRY(file_open_regular(path, &fd));
	return elf_file_map(file, fd, path);
}

struct error *elf_file_map(struct elf_file *file, int fd, const char *path)
{
	elf_version(EV_CURRENT);
	*file = (struct elf_file){ .path = xstrdup(path) };
	errno = 0;
	file->elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);

	const int cause = errno;

	/* From here on libelf has only what it could map. */
	elf_cntl(file->elf, ELF_C_FDDONE);
	TRY(check_mapped(file, path, cause));
	return identify_or_close(file);
}

bool elf_file_peek(struct elf_file *file, int fd)
{
	elf_version(EV_CURRENT);
	*file = (struct elf_file){ elf_begin(fd, ELF_C_READ, NULL) };
	if (elf_kind(file->elf) == ELF_K_ELF && gelf_getehdr(file->elf, &file->header))
		read_build_id(file);
	else
		elf_file_close(file);
	return file->elf;
}

struct error *elf_file_adopt(struct elf_file *file, const char *name, void *image, size_t size)
{
	elf_version(EV_CURRENT);
	*file = (struct elf_file){ elf_memory(image, size), xstrdup(name), image };
	return identify_or_close(file);
}

void elf_file_close(struct elf_file *file)
{
	elf_end(file->elf);
	if (file->keeps_fd)
		close(file->fd);
	free(file->path);
	free(file->image);
	*file = (struct elf_file){ 0 };
}

void elf_file_move(struct elf_file *to, struct elf_file *from)
{
	elf_file_close(to);
	*to = *from;
	*from = (struct elf_file){ 0 };
}

bool elf_file_next_section(const struct elf_file *file, struct elf_section *section)
{
	size_t names;

	if (!file->elf || elf_getshdrstrndx(file->elf, &names))
		return false;
	section->handle = elf_nextscn(file->elf, section->handle);
	if (!section->handle || !gelf_getshdr(section->handle, &section->header))
		return false;
	section->name = elf_strptr(file->elf, names, section->header.sh_name) ?: "";
	return true;
}

bool elf_file_find_section(const struct elf_file *file, const char *name,
			   struct elf_section *section)
{
	for (*section = (struct elf_section){ 0 }; elf_file_next_section(file, section);) {
		if (section->header.sh_type != SHT_NOBITS && text_equal(section->name, name))
			return true;
	}
	return false;
}

bool elf_file_has_section(const struct elf_file *file, const char *name)
{
	struct elf_section section;

	return elf_file_find_section(file, name, &section);
}

bool elf_file_has_dwarf(const struct elf_file *file)
{
	return elf_file_has_section(file, ".debug_info") ||
	       elf_file_has_section(file, ".zdebug_info");
}

struct error *elf_section_data(const struct elf_file *file, const struct elf_section *section,
			       Elf_Data **data)
{
	WATCH_ALLOCATIONS;

	*data = elf_getdata(section->handle, NULL);
	if (*data && ((*data)->d_buf || !(*data)->d_size))
		return NULL;
	return error_at(ERR_CORRUPT, section->header.sh_offset, "%s: section %s: %s", file->path,
			section->name, *data ? "no contents" : elf_errmsg(-1));
}

void elf_shed_pages(Elf *elf)
{
	size_t size;
	char *bytes = elf_rawfile(elf, &size);

	if (bytes)
		madvise(bytes, size, MADV_DONTNEED);
}

void elf_file_shed_pages(const struct elf_file *file)
{
	if (!file->image)
		elf_shed_pages(file->elf);
}
