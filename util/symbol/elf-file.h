/* An open ELF file. A zeroed one is closed. Few hold a descriptor, so thousands may be open. */
#pragma once

#include "util/base/cursor.h"
#include "util/base/error.h"
#include "util/data/build-id.h"

#include <gelf.h>

struct elf_file {
	Elf *elf;
	char *path;	  /* for messages, if the file is an image in memory */
	void *image;	  /* NULL for a file on disk */
	bool is_detached; /* `path` is only its name: it is in another root, a zip, or deleted */
	bool keeps_fd;	  /* as a detached file with debug info does, for libdw to map it again */
	int fd;
	GElf_Ehdr header;
	struct build_id build_id;
};

/* Fails with ERR_UNSUPPORTED for what is no ELF file at all. */
MUST_CHECK struct error *elf_file_open(struct elf_file *file, const char *path);

/* The same for a file that is open already. The descriptor stays the caller's. */
MUST_CHECK struct error *elf_file_map(struct elf_file *file, int fd, const char *path);

/*
 * Reads on demand instead of mapping, and so survives a file that shrinks. The descriptor must stay
 * open. False for what is no ELF file.
 */
bool elf_file_peek(struct elf_file *file, int fd);

/* Takes over allocated memory, even when it fails. */
MUST_CHECK struct error *elf_file_adopt(struct elf_file *file, const char *name, void *image,
					size_t size);
void elf_file_close(struct elf_file *file);
#define AUTO_ELF_FILE CLEANUP(elf_file_close)

/* Closes `to`, and leaves `from` closed. */
void elf_file_move(struct elf_file *to, struct elf_file *from);

struct elf_section {
	Elf_Scn *handle;
	GElf_Shdr header;
	const char *name;
};

/* Steps through the sections, from a zeroed one. */
bool elf_file_next_section(const struct elf_file *file, struct elf_section *section);

/* False if the section is absent, or has no contents in this file. */
bool elf_file_find_section(const struct elf_file *file, const char *name,
			   struct elf_section *section);
bool elf_file_has_section(const struct elf_file *file, const char *name);
bool elf_file_has_dwarf(const struct elf_file *file);

MUST_CHECK struct error *elf_section_data(const struct elf_file *file,
					  const struct elf_section *section, Elf_Data **data);

static inline size_t elf_word_size(const struct elf_file *file)
{
	return file->header.e_ident[EI_CLASS] == ELFCLASS64 ? sizeof(uint64_t) : sizeof(uint32_t);
}

/* Over some of the file's bytes, in its byte order. `bytes` may be NULL if there are none. */
static inline struct cursor elf_file_cursor(const struct elf_file *file, const void *bytes,
					    size_t size)
{
	return cursor_over(bytes ?: "", bytes ? size : 0,
			   file->header.e_ident[EI_DATA] == ELFDATA2MSB);
}

/* Empty if the section cannot be read. */
static inline struct cursor elf_section_cursor(const struct elf_file *file,
					       const struct elf_section *section)
{
	const Elf_Data *data = elf_rawdata(section->handle, NULL);

	return elf_file_cursor(file, data ? data->d_buf : NULL, data ? data->d_size : 0);
}

/* Gives the pages that were read of a mapped file back to the system. Pointers stay good. */
void elf_shed_pages(Elf *elf);

/* The same, unless the file is an image in memory, whose bytes would be lost. */
void elf_file_shed_pages(const struct elf_file *file);
