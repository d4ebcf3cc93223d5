#include "util/symbol/identity.h"

#include "util/base/clock.h"
#include "util/base/file.h"
#include "util/symbol/paths.h"
#include "util/symbol/process.h"
#include "util/symbol/search.h"

#define MOST_CANDIDATES 64

static bool has_build_id(int fd)
{
	AUTO_ELF_FILE struct elf_file file = { 0 };

	return elf_file_peek(&file, fd) && file.build_id.size;
}

/*
 * `cp -p` shows only in the time of the status. So does a hard link, such as our cache makes to
 * packaged files, which are never rewritten, and perf's to any file with a build id.
 */
static uint64_t last_change(int fd, const char *path)
{
	struct stat status;

	if (fstat(fd, &status))
		return UINT64_MAX;
	if (!path_is_packaged(path) && (status.st_nlink == 1 || !has_build_id(fd)))
		return timespec_to_ns(status.st_ctim);
	return MAX(status_last_write(&status), file_birth(fd));
}

int identity_open(const struct dsos *dsos, const struct mmap_record *mmap, uint64_t time,
		  struct error **reason)
{
	int fd = process_open_mapped_file(mmap);

	if (fd < 0) {
		*reason =
			file_open_regular(mmap->path, &fd)
				?: error_new(ERR_UNSUPPORTED,
					     "%s: is another file than the one that ran, which has "
					     "no recorded build id (" HOW_TO_INSIST ")",
					     mmap->path);
		file_close(&fd);
	} else if (last_change(fd, mmap->path) > period_date(&dsos->period, time)) {
		*reason = error_new(ERR_UNSUPPORTED,
				    "%s: has changed since it ran, and has no recorded build id "
				    "(" HOW_TO_INSIST ")",
				    mmap->path);
		file_close(&fd);
	}
	return fd;
}

static int open_path(const struct dsos *dsos, const struct mmap_record *mmap)
{
	int fd = -1;

	if (mmap->file.inode && !*dsos->root)
		error_free(file_open_regular(mmap->path, &fd));
	return fd;
}

/* Opens the build at a path under --symfs, or perhaps its copy in a cache. */
static bool open_build(struct elf_file *file, const struct dsos *dsos, const struct build_id *id,
		       const char *path, bool or_cached)
{
	AUTO_SEARCH struct file_search search = search_in(dsos, id, file);

	return search_try(&search, "%s%s", dsos->root, path) ||
	       (or_cached && search_caches(&search, "elf"));
}

/* 0 without a copy of that build. */
static size_t size_of_build(const struct dsos *dsos, const struct build_id *id, const char *path,
			    bool or_cached)
{
	AUTO_ELF_FILE struct elf_file file = { 0 };
	size_t size = 0;

	if (open_build(&file, dsos, id, path, or_cached))
		elf_rawfile(file.elf, &size);
	return size;
}

bool identity_was_replaced(const struct dsos *dsos, const struct mmap_record *mmap,
			   const struct build_id *id)
{
	AUTO_CLOSE int fd = open_path(dsos, mmap);
	struct stat status;

	if (fstat(fd, &status))
		return false;

	const bool is_same = file_is_mapped_one(fd, &mmap->file);
	const uint64_t since = is_same ? period_date(&dsos->period, dsos->now) : dsos->period.began;
	const uint64_t changed = is_same ? status_last_write(&status) : last_change(fd, mmap->path);

	return since < changed && changed < dsos->period.ended &&
	       size_of_build(dsos, id, mmap->path, false);
}

/* Whether mapping one of the file's segments gives this stretch, at any page size. */
static bool has_segment(const struct elf_file *file, uint64_t page_offset, uint64_t length)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++) {
		const uint64_t end = segment.p_offset + segment.p_filesz;

		for (uint64_t page = 4 * KIB; segment.p_type == PT_LOAD && page <= 64 * KIB;
		     page *= 4) {
			if (segment.p_offset / page * page == page_offset &&
			    roundup(end, page) - page_offset == length)
				return true;
		}
	}
	return false;
}

static bool may_be_mapped(const struct dsos *dsos, const struct mmap_record *mmap,
			  const struct build_id *id)
{
	AUTO_ELF_FILE struct elf_file file = { 0 };

	return !open_build(&file, dsos, id, mmap->path, true) ||
	       has_segment(&file, mmap->page_offset, mmap->length);
}

bool identity_may_be_hosts(const struct dsos *dsos, const struct mmap_record *mmap,
			   const struct build_id *id)
{
	AUTO_CLOSE int ours = dsos->period.is_of_this_boot ? open_path(dsos, mmap) : -1;
	struct stat status;

	if (fstat(ours, &status) || (uint32_t)status.st_ino == (uint32_t)mmap->file.inode ||
	    last_change(ours, mmap->path) > dsos->period.ended ||
	    !size_of_build(dsos, id, mmap->path, false))
		return false;

	AUTO_CLOSE int fd = process_open_mapped_file(mmap);
	AUTO_ELF_FILE struct elf_file mapped = { 0 };

	if (fd >= 0 && elf_file_peek(&mapped, fd))
		return !build_id_equal(&mapped.build_id, id);

	/* A process from before the recording has most likely outlived it, and was asked. */
	return dsos->now || !may_be_mapped(dsos, mmap, id);
}

const struct build_id *identity_choose(const struct dsos *dsos, const struct mmap_record *mmap,
				       const struct build_id *ids, size_t count)
{
	const struct build_id *chosen = NULL;

	if (count > MOST_CANDIDATES)
		return NULL;

	AUTO_CLOSE int fd = mmap->file.inode && !*dsos->root ? process_open_mapped_file(mmap) : -1;
	AUTO_ELF_FILE struct elf_file mapped = { 0 };

	for (size_t i = 0; fd >= 0 && i < count; i++) {
		if ((mapped.elf || elf_file_peek(&mapped, fd)) &&
		    build_id_equal(&mapped.build_id, &ids[i]))
			return &ids[i];
	}
	for (size_t i = 0; i < count; i++) {
		if (!may_be_mapped(dsos, mmap, &ids[i]))
			continue;
		if (chosen && !build_id_equal(chosen, &ids[i]))
			return NULL;
		chosen = &ids[i];
	}
	return chosen;
}

bool identity_is_better_copy(const struct dso *dso, const char *path)
{
	const struct dsos *dsos = dso->contents->owner;
	const size_t size = size_of_build(dsos, &dso->build_id, path, false);

	return size && size > size_of_build(dsos, &dso->build_id, dso->path, true);
}
