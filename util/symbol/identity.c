#include "util/symbol/identity.h"

#include "util/base/clock.h"
#include "util/base/file.h"
#include "util/data/recording.h"
#include "util/symbol/search.h"

#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#define MOST_RIVALS 64

bool identity_may_equal(const struct file_identity *a, const struct file_identity *b)
{
	if (!a->inode || !b->inode)
		return true;
	return a->inode == b->inode && a->major == b->major && a->minor == b->minor &&
	       (!a->generation || !b->generation || a->generation == b->generation);
}

/* Samples are timed from the boot. If that was not this one, no file will fit the period. */
void identity_set_period(struct dsos *dsos, const struct recording *recording)
{
	struct timespec now;
	struct stat status;

	if (!recording->path || stat(recording->path, &status) ||
	    clock_gettime(CLOCK_REALTIME, &now))
		return;

	const uint64_t boot = timespec_to_ns(now) - monotonic_now();

	dsos->began = boot + recording->features.first_sample_time;
	dsos->ended =
		MIN(boot + recording->features.last_sample_time, timespec_to_ns(status.st_mtim));
}

/* False unless the path leads to the device that the mapping was on, where inodes compare. */
static bool identify_path(const struct dso *dso, struct file_identity *file, uint64_t *changed)
{
	const struct file_identity *mapped = &dso->contents->file;
	AUTO_CLOSE int fd = -1;
	unsigned long generation = 0;
	struct stat status;

	if (!mapped->inode || *dso->contents->owner->root)
		return false;
	error_free(file_open_regular(dso->path, &fd));
	if (fd < 0 || fstat(fd, &status))
		return false;
	ioctl(fd, FS_IOC_GETVERSION, &generation);
	*file = (struct file_identity){ major(status.st_dev), minor(status.st_dev), status.st_ino,
					(uint32_t)generation };
	*changed = timespec_to_ns(status.st_ctim);
	return file->major == mapped->major && file->minor == mapped->minor;
}

bool identity_was_replaced(const struct dso *dso)
{
	const struct dsos *dsos = dso->contents->owner;
	struct file_identity file;
	uint64_t changed;

	return identify_path(dso, &file, &changed) &&
	       !identity_may_equal(&file, &dso->contents->file) && dsos->began <= changed &&
	       changed < dsos->ended;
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

static bool may_be_mapped(const struct dso *dso, const struct build_id *id)
{
	AUTO_ELF_FILE struct elf_file file = { 0 };
	AUTO_SEARCH struct search search = search_for(dso, id, &file);

	if (!search_try(&search, "%s%s", search.dsos->root, dso->path) &&
	    !search_caches(&search, "elf"))
		return true;
	return has_segment(&file, dso->contents->page_offset, dso->contents->length);
}

static bool is_at_path(const struct dso *dso, const struct build_id *id)
{
	AUTO_ELF_FILE struct elf_file file = { 0 };
	AUTO_SEARCH struct search search = search_for(dso, id, &file);
	struct file_identity identity;
	uint64_t changed;

	return identify_path(dso, &identity, &changed) &&
	       identity_may_equal(&identity, &dso->contents->file) &&
	       search_try(&search, "%s", dso->path);
}

const struct build_id *identity_choose(const struct dso *dso, const struct build_id *ids,
				       size_t count)
{
	const struct build_id *chosen = NULL;

	if (count > MOST_RIVALS)
		return NULL;
	for (size_t i = 0; i < count; i++) {
		if (is_at_path(dso, &ids[i]))
			return &ids[i];
	}
	for (size_t i = 0; i < count; i++) {
		if (!may_be_mapped(dso, &ids[i]))
			continue;
		if (chosen && !build_id_equal(chosen, &ids[i]))
			return NULL;
		chosen = &ids[i];
	}
	return chosen;
}
