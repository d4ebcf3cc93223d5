#include "util/symbol/zip.h"

#include "util/base/alloc.h"
#include "util/base/cursor.h"
#include "util/base/file.h"

#include <elf.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <unistd.h>

#define ENTRY_MAGIC "PK\3\4"
#define ENTRY_HEADER_SIZE 30
#define ENTRY_SIZE_OFFSET 22
#define LONGEST_ENTRY_HEADER (ENTRY_HEADER_SIZE + 2 * UINT16_MAX) /* with its name and extras */
#define METHOD_STORED 0
#define SMALLEST_PAGE (4 * KIB)
#define LARGEST_LIBRARY (1024 * MIB)
#define FARTHEST_CODE (256 * MIB) /* from the start of its library */

static bool has_magic(int fd, uint64_t offset, const char magic[static SELFMAG])
{
	char bytes[SELFMAG];

	return pread(fd, bytes, SELFMAG, (off_t)offset) == SELFMAG &&
	       !memcmp(bytes, magic, SELFMAG);
}

/* Whether an uncompressed entry's header ends here. It may leave the size for later, as 0. */
static bool starts_entry(int fd, uint64_t start, uint64_t *size)
{
	const size_t length = MIN(start, LONGEST_ENTRY_HEADER);
	AUTO_FREE char *bytes = xmalloc(LONGEST_ENTRY_HEADER);

	if (pread(fd, bytes, length, (off_t)(start - length)) != (ssize_t)length)
		return false;
	for (size_t back = ENTRY_HEADER_SIZE; back <= length; back++) {
		if (memcmp(bytes + length - back, ENTRY_MAGIC, SELFMAG) != 0)
			continue;

		struct cursor header = cursor_over(bytes + length - back, ENTRY_HEADER_SIZE, false);

		cursor_take(&header, 8); /* magic, version and flags */

		const uint16_t method = cursor_u16(&header);

		cursor_take(&header, 12); /* time, date, checksum and packed size */
		*size = cursor_u32(&header);

		const size_t name_size = cursor_u16(&header), extra_size = cursor_u16(&header);

		if (back == ENTRY_HEADER_SIZE + name_size + extra_size)
			return method == METHOD_STORED;
	}
	return false;
}

/* Linkers put the section headers last. */
static uint64_t size_by_sections(int fd, uint64_t start)
{
	union {
		Elf32_Ehdr narrow;
		Elf64_Ehdr wide;
	} header;

	if (pread(fd, &header, sizeof(header), (off_t)start) != sizeof(header))
		return 0;
	if (header.wide.e_ident[EI_CLASS] == ELFCLASS64)
		return header.wide.e_shoff + header.wide.e_shnum * sizeof(Elf64_Shdr);
	return header.narrow.e_shoff + header.narrow.e_shnum * sizeof(Elf32_Shdr);
}

/* Looking back from the offset needs no central directory, and so works for zip64 alike. */
struct file_part zip_find_library(int fd, uint64_t offset)
{
	struct file_part part = { offset / SMALLEST_PAGE * SMALLEST_PAGE };

	if (!has_magic(fd, 0, ENTRY_MAGIC) || (uint64_t)lseek(fd, 0, SEEK_END) <= offset)
		return (struct file_part){ 0 };
	while (part.start && offset - part.start < FARTHEST_CODE &&
	       !has_magic(fd, part.start, ELFMAG))
		part.start -= SMALLEST_PAGE;
	if (!has_magic(fd, part.start, ELFMAG) || !starts_entry(fd, part.start, &part.size))
		return (struct file_part){ 0 };
	if (!part.size || part.size == UINT32_MAX)
		part.size = size_by_sections(fd, part.start);
	return offset - part.start < part.size && part.size <= LARGEST_LIBRARY
		       ? part
		       : (struct file_part){ 0 };
}

int zip_extract(int fd, const struct file_part *part)
{
	int copy = part->size <= LARGEST_LIBRARY ? memfd_create("library", MFD_CLOEXEC) : -1;
	off_t at = (off_t)part->start;

	for (uint64_t left = part->size; left && copy >= 0;) {
		const ssize_t sent = sendfile(copy, fd, &at, left);

		if (sent <= 0)
			file_close(&copy);
		else
			left -= (uint64_t)sent;
	}
	return copy;
}

void zip_put_library(struct strbuf *zip, struct file_part part, const void *library)
{
	static const char magic[SELFMAG] = ENTRY_MAGIC;
	const uint32_t size = htole32((uint32_t)part.size);

	/* Only a damaged recording says that a library lies there. */
	if (part.start < ENTRY_HEADER_SIZE)
		return;
	strbuf_repeat(zip, '\0', (ptrdiff_t)(part.start + part.size) - (ptrdiff_t)zip->length);

	char *header = zip->bytes + part.start - ENTRY_HEADER_SIZE;

	memcpy(zip->bytes, magic, sizeof(magic));
	memcpy(header, magic, sizeof(magic));
	memcpy(header + ENTRY_SIZE_OFFSET, &size, sizeof(size));
	memcpy(zip->bytes + part.start, library, part.size);
}
