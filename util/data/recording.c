#include "util/data/recording.h"

#include "util/base/file.h"
#include "util/base/text.h"
#include "util/data/header.h"
#include "util/tracepoint/tracing.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define DIRECTORY_VERSION 1

/* Takes the descriptor over. */
static struct error *add_source(struct recording *recording, int fd)
{
	struct source *source = vector_add(&recording->sources);
	struct stat status;

	source->fd = fd;
	if (fstat(fd, &status))
		return error_os("cannot open");
	source->seekable = S_ISREG(status.st_mode);
	source->keeping = !source->seekable;
	source->end = source->seekable ? (uint64_t)status.st_size : SOURCE_OPEN_END;
	if (recording->sources.count == 1)
		recording->modified = status.st_mtime;
	return NULL;
}

static bool may_hold_trace(const struct recording *recording)
{
	vector_for_each(event, &recording->events.list) {
		if (text_starts_with((*event)->name, "arm_spe"))
			return true;
	}
	return features_has(&recording->features, FEATURE_AUXTRACE);
}

static struct error *read_description(struct recording *recording, const char *path)
{
	AUTO_STRBUF struct strbuf start = { 0 };
	struct source *source = recording->sources.items;

	TRY(source_read_fully(source, 0, BYTES_TO_RECOGNISE, &start));
	TRY(header_check_magic(path, &start));

	struct cursor size_field = cursor_over(start.bytes + 8, 8, false);
	const uint64_t size = cursor_u64(&size_field);

	recording->version = memcmp(start.bytes, "PERFFILE", 8) ? 2 : 1;
	/* Version 1's magic does not show the byte order, but the header's size does. */
	recording->events.swap =
		recording->version == 1 ? size > UINT32_MAX : start.bytes[0] == '2';
	recording->is_pipe =
		(recording->events.swap ? __builtin_bswap64(size) : size) == PIPE_HEADER_SIZE;
	if (recording->is_pipe) {
		source->start = PIPE_HEADER_SIZE;
	} else {
		TRY(source_make_seekable(source));
		TRY(header_read_file(recording, source));
	}
	if (recording->is_pipe || recording->damages.count || may_hold_trace(recording) ||
	    !features_has(&recording->features, FEATURE_EVENT_DESC))
		TRY(header_read_preamble(recording, source));
	if (!recording->events.list.count)
		return error_at(ERR_CORRUPT, PIPE_HEADER_SIZE, "the recording describes no event");
	TRY(header_find_tracepoints(recording));
	source->keeping = false;
	return NULL;
}

static int is_part(const struct dirent *entry)
{
	uint64_t number;

	return text_starts_with(entry->d_name, "data.") &&
	       text_to_u64(entry->d_name + 5, 10, &number);
}

static struct error *add_part(struct recording *recording, const char *folder, const char *name)
{
	AUTO_FREE char *path = xasprintf("%s/%s", folder, name);
	int fd;

	TRY(file_open_regular(path, &fd));
	return add_source(recording, fd);
}

static struct error *open_directory(struct recording *recording, const char *folder)
{
	struct dirent **parts;
	struct error *error = add_part(recording, folder, "data");

	if (error && error->code == ENOENT) {
		error_free(error);
		return error_new(ERR_CORRUPT,
				 "a directory, and not one that 'perf record --threads' "
				 "wrote: it has no file named data");
	}
	TRY(error);
	TRY(read_description(recording, folder));
	if (recording->features.directory_version > DIRECTORY_VERSION)
		return error_new(ERR_UNSUPPORTED, "directory format %" PRIu64 " is not known",
				 recording->features.directory_version);

	const int count = scandir(folder, &parts, is_part, versionsort);

	if (count < 0)
		return error_os("cannot list");
	file_raise_open_limit();
	for (int i = 0; i < count; i++) {
		if (!error)
			error = add_part(recording, folder, parts[i]->d_name);
		free(parts[i]);
	}
	free(parts);
	return error;
}

static struct error *open_input(struct recording *recording, const char *path)
{
	struct stat status;
	const bool standard_input = !recording->path;

	if (!standard_input && !stat(path, &status) && S_ISDIR(status.st_mode))
		return open_directory(recording, path);

	const int fd = standard_input ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
				      : open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);

	if (fd < 0)
		return error_os("cannot open");
	TRY(add_source(recording, fd));
	if (isatty(fd))
		return error_new(ERR_UNSUPPORTED, "a terminal, not a recording");
	return read_description(recording, path);
}

struct error *recording_open(const char *path, struct notes *notes, struct recording **result)
{
	CLEANUP(recording_close_cleanup) struct recording *recording = NEW(struct recording);
	struct arena *arena = &recording->features.arena;

	recording->path = text_equal(path, "-") ? NULL : arena_strdup(arena, path);
	recording->name = text_printable(arena, recording->path ?: "standard input", SIZE_MAX);
	recording->notes = notes;
	TRY(error_wrap(open_input(recording, path), "%s", recording->name));
	*result = TAKE(recording);
	return NULL;
}

struct error *recording_open_live(const char *name, const void *header, size_t size,
				  struct notes *notes, struct recording **result)
{
	CLEANUP(recording_close_cleanup) struct recording *recording = NEW(struct recording);

	recording->name = text_printable(&recording->features.arena, name, SIZE_MAX);
	recording->notes = notes;
	recording->modified = time(NULL);
	vector_push(&recording->sources,
		    (struct source){ .fd = -1, .end = size, .keeping = true, .is_live = true });
	recording_feed(recording, header, size);
	TRY(error_wrap(read_description(recording, name), "%s", recording->name));
	*result = TAKE(recording);
	return NULL;
}

void recording_feed(struct recording *recording, const void *bytes, size_t size)
{
	source_feed(recording->sources.items, bytes, size);
}

void recording_end_round(struct recording *recording)
{
	const struct record_header marker = { RECORD_FINISHED_ROUND, 0, RECORD_HEADER_SIZE };
	struct source *source = recording->sources.items;

	source_feed(source, &marker, sizeof(marker));
	source->end = source->dropped + source->kept.length;
}

void recording_end_feed(struct recording *recording)
{
	struct source *source = recording->sources.items;

	source->end = source->dropped + source->kept.length;
	source->is_live = false;
}

void recording_close(struct recording *recording)
{
	vector_for_each(source, &recording->sources)
		source_deinit(source);
	vector_deinit(&recording->sources);
	tracing_destroy(recording->tracing);
	events_deinit(&recording->events);
	features_deinit(&recording->features);
	free(recording);
}

struct error *recording_make_rereadable(struct recording *recording)
{
	return source_make_seekable(recording->sources.items);
}

struct error *recording_read_feature(struct recording *recording, unsigned feature,
				     struct strbuf *out)
{
	const struct feature_place *place = &recording->feature_places[feature];
	struct source whole = recording->sources.items[0];

	if (place->size > LIMIT_SECTION_SIZE)
		return error_at(ERR_UNSUPPORTED, place->offset,
				"a feature passes the limit of %zu MiB", LIMIT_SECTION_SIZE / MIB);
	/* A file's features lie past its records, and a pipe's among the bytes that it has kept. */
	whole.end = whole.seekable ? place->offset + place->size : whole.kept.length;
	return source_read_fully(&whole, place->offset, place->size, out);
}

bool recording_is_read_from(const struct recording *recording, const char *path)
{
	struct stat file, own;

	if (stat(path, &file))
		return false;
	vector_for_each(source, &recording->sources) {
		if (!fstat(source->fd, &own) && own.st_dev == file.st_dev &&
		    own.st_ino == file.st_ino)
			return true;
	}
	return false;
}

bool recording_samples(const struct recording *recording, uint64_t fields)
{
	vector_for_each(event, &recording->events.list) {
		if (event_samples(*event, fields))
			return true;
	}
	return false;
}

bool recording_has_stacks(const struct recording *recording)
{
	vector_for_each(event, &recording->events.list) {
		if (event_has_stacks(*event))
			return true;
	}
	return false;
}

uint64_t recording_size(const struct recording *recording)
{
	uint64_t size = 0;

	vector_for_each(source, &recording->sources)
		size += source->seekable ? source->end : 0;
	return size;
}
