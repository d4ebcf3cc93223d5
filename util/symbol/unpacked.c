#include "util/symbol/unpacked.h"

#include "util/base/clock.h"
#include "util/base/file.h"
#include "util/base/table.h"
#include "util/base/text.h"
#include "util/data/recording.h"
#include "util/symbol/host.h"
#include "util/symbol/listing.h"
#include "util/symbol/paths.h"

#include <sys/stat.h>
#include <unistd.h>

#define STAMP_SIZE_LIMIT (64 * MIB)
#define ABSENCE "lacks "
#define OLD_SUFFIX ".old"
#define HASHED_AT_EACH_END MIB
#define LONGEST_FINISH (60 * NS_PER_S) /* from a recorder's last sample to its last write */

/*
 * The ends of a file hold its header, its features and samples with their times. How they are
 * hashed is part of the archive's format.
 */
void unpacked_begin_stamp(struct strbuf *stamp, const struct recording *recording)
{
	AUTO_STRBUF struct strbuf ends = { 0 };
	uint64_t hash = 0;

	vector_for_each(source, &recording->sources) {
		struct stat status;
		const uint64_t size = fstat(source->fd, &status) ? 0 : (uint64_t)status.st_size;
		const size_t part = MIN(size, HASHED_AT_EACH_END);

		ends.length = 0;
		strbuf_addf(&ends, "%" PRIu64 "\n", size);
		strbuf_repeat(&ends, '\0', 2 * part);

		char *head = ends.bytes + ends.length - 2 * part;

		error_free(file_read_at(source->fd, head, part, 0));
		error_free(file_read_at(source->fd, head + part, part, size - part));
		hash = XXH3_64bits_withSeed(ends.bytes, ends.length, hash);
	}
	strbuf_addf(stamp, "recording %016" PRIx64 "\n", hash);
}

void unpacked_add_absence(struct strbuf *stamp, const char *place)
{
	if (!strpbrk(place, "\r\n"))
		strbuf_addf(stamp, ABSENCE "%s\n", place);
}

static struct error *of_another_recording(const char *folder)
{
	return error_new(ERR_UNSUPPORTED, "%s came with another recording", folder);
}

static struct error *check_stamp(const char *folder, const char *path,
				 const struct recording *recording)
{
	CLEANUP(listing_deinit) struct listing stamp = { 0 };
	AUTO_STRBUF struct strbuf wanted = { 0 };

	TRY(listing_read(&stamp, path, STAMP_SIZE_LIMIT));
	unpacked_begin_stamp(&wanted, recording);
	wanted.length--;
	if (!text_equal(listing_next_line(&stamp) ?: "", strbuf_text(&wanted)))
		return of_another_recording(folder);
	for (const char *line; (line = listing_next_line(&stamp));) {
		if (!text_starts_with(line, ABSENCE))
			continue;

		const char *place = line + strlen(ABSENCE);
		AUTO_FREE char *file = xasprintf("%s/%s", folder, place + strspn(place, "/"));

		if (!access(file, F_OK))
			return error_new(ERR_UNSUPPORTED, "%s is left from another archive", file);
	}
	return NULL;
}

/*
 * Archives of version 1 have no stamp, but their folder has the time of packing. Copying can give
 * the recording a later time too, so its samples must show that it was really made here and then.
 */
static bool was_recorded_after(const struct recording *recording, const struct stat *folder)
{
	const uint64_t last_sample = recording->features.last_sample_time;
	struct stat file;

	if (!host_has_release(recording->features.os_release) ||
	    fstat(recording->sources.items[0].fd, &file))
		return false;

	const uint64_t packed = timespec_to_ns(folder->st_mtim);
	const uint64_t written = timespec_to_ns(file.st_mtim);
	const uint64_t sampled = clock_now(CLOCK_REALTIME) - monotonic_now() + last_sample;

	return written > packed && sampled > packed &&
	       MAX(written, sampled) - MIN(written, sampled) < LONGEST_FINISH;
}

static char *folder_beside(const char *path, const struct recording *recording, bool needs_stamp,
			   struct notes *notes)
{
	AUTO_FREE char *folder = xasprintf("%s" UNPACKED_SUFFIX, path);
	AUTO_FREE char *stamp = xasprintf("%s/" UNPACKED_STAMP, folder);
	struct error *error = NULL;
	struct stat status;

	if (stat(folder, &status) || !S_ISDIR(status.st_mode))
		return NULL;
	if (!access(stamp, F_OK))
		error = check_stamp(folder, stamp, recording);
	else if (needs_stamp || was_recorded_after(recording, &status))
		error = of_another_recording(folder);
	if (!error)
		return TAKE(folder);
	if (!needs_stamp)
		notes_add(notes, NOTE_WARNING, "%s, so the folder is not used (--symfs insists)",
			  error->text);
	error_free(error);
	return NULL;
}

char *unpacked_find_symbols(const struct recording *recording, struct notes *notes)
{
	AUTO_FREE char *path = path_trim(recording->path);
	char *folder = folder_beside(path, recording, false, notes);

	/* A later recording has pushed this one aside. */
	if (folder || !text_ends_with(path, OLD_SUFFIX))
		return folder;
	path[strlen(path) - strlen(OLD_SUFFIX)] = '\0';
	return folder_beside(path, recording, true, notes);
}
