/* A recording in file form: the header, the attribute table and the feature sections. */
#include "util/base/text.h"
#include "util/data/header.h"
#include "util/tracepoint/tracing.h"

#define HEADER_SIZE_WITHOUT_BITMAP 72
#define SMALLEST_ATTR_SIZE 48
#define OLD_NAME_SIZE 64

struct extent {
	uint64_t offset, size;
};

struct file_header {
	uint64_t size, attr_stride;
	struct extent attrs, data, names;
	uint64_t features[FEATURE_BITS / 64];
};

/* A file being opened. */
struct file {
	struct recording *recording;
	struct source *source;
	uint64_t size;
};

static struct extent read_extent(struct cursor *bytes)
{
	struct extent extent = { .offset = cursor_u64(bytes) };

	extent.size = cursor_u64(bytes);
	return extent;
}

static bool is_inside(const struct file *file, struct extent extent)
{
	return !extent.size ||
	       (extent.offset <= file->size && extent.size <= file->size - extent.offset);
}

static struct error *load(const struct file *file, struct extent extent, struct strbuf *buffer,
			  struct cursor *bytes)
{
	*bytes = cursor_over("", 0, false);
	if (!is_inside(file, extent))
		return error_at(ERR_CORRUPT, extent.offset,
				"its %" PRIu64 " bytes pass the end of the file", extent.size);
	if (extent.size > LIMIT_SECTION_SIZE)
		return error_at(ERR_UNSUPPORTED, extent.offset,
				"its %" PRIu64 " bytes pass the limit of %zu MiB", extent.size,
				LIMIT_SECTION_SIZE / MIB);
	buffer->length = 0;
	TRY(source_read_fully(file->source, extent.offset, extent.size, buffer));
	*bytes = cursor_over(strbuf_text(buffer), buffer->length, file->recording->events.swap);
	return NULL;
}

/* A 32-bit big-endian writer's bitmap has the halves of each word the other way round. */
static void read_bitmap(struct cursor *bytes, uint64_t *words)
{
	for (size_t i = 0; i < FEATURE_BITS / 64; i++)
		words[i] = cursor_u64(bytes);
	if (!bytes->swap || !(words[0] >> FEATURE_KNOWN_END) ||
	    (uint32_t)words[0] >> FEATURE_HOSTNAME)
		return;
	for (size_t i = 0; i < FEATURE_BITS / 64; i++)
		words[i] = words[i] << 32 | words[i] >> 32;
}

static struct error *read_header(const struct file *file, struct file_header *header)
{
	AUTO_STRBUF struct strbuf buffer = { 0 };
	struct cursor bytes;

	TRY(load(file, (struct extent){ 0, MIN(file->size, FILE_HEADER_SIZE) }, &buffer, &bytes));
	cursor_u64(&bytes); /* the magic */
	header->size = cursor_u64(&bytes);
	header->attr_stride = cursor_u64(&bytes);
	header->attrs = read_extent(&bytes);
	header->data = read_extent(&bytes);
	header->names = read_extent(&bytes);
	if (header->size >= FILE_HEADER_SIZE)
		read_bitmap(&bytes, header->features);
	if (bytes.overrun)
		return error_at(ERR_CORRUPT, file->size, "the file ends inside its header");
	if (header->size < HEADER_SIZE_WITHOUT_BITMAP || header->size > LIMIT_ATTR_SIZE)
		return error_at(ERR_CORRUPT, 8, "the header's size, %" PRIu64 ", is not possible",
				header->size);
	if (header->attr_stride < SMALLEST_ATTR_SIZE + sizeof(struct extent) ||
	    header->attr_stride > LIMIT_ATTR_SIZE)
		return error_at(ERR_CORRUPT, 16,
				"the attribute size, %" PRIu64
				", is not from 64 to the limit of %zu",
				header->attr_stride, LIMIT_ATTR_SIZE);
	if (header->attrs.size < header->attr_stride)
		return error_at(ERR_CORRUPT, 32, "the recording describes no event");
	if (header->data.offset < header->size || header->data.offset > INT64_MAX)
		return error_at(ERR_CORRUPT, 40, "the data's offset, %" PRIu64 ", is not possible",
				header->data.offset);
	return NULL;
}

static struct error *read_events(const struct file *file, const struct file_header *header)
{
	AUTO_STRBUF struct strbuf table_buffer = { 0 };
	AUTO_STRBUF struct strbuf id_buffer = { 0 };
	struct cursor table = { 0 }, ids = { 0 };

	TRY(load(file, header->attrs, &table_buffer, &table));
	while (cursor_left(&table) >= header->attr_stride) {
		const struct cursor attr =
			cursor_split(&table, header->attr_stride - sizeof(struct extent));

		TRY(error_wrap(load(file, read_extent(&table), &id_buffer, &ids),
			       "an event's ids"));
		TRY(events_add(&file->recording->events, attr, ids));
	}
	return NULL;
}

static struct error *read_old_names(const struct file *file, struct extent extent)
{
	AUTO_STRBUF struct strbuf buffer = { 0 };
	struct events *events = &file->recording->events;
	struct cursor names;

	TRY(load(file, extent, &buffer, &names));
	for (size_t i = 0; i < events->list.count && cursor_left(&names) >= 8 + OLD_NAME_SIZE;
	     i++) {
		const uint64_t config = cursor_u64(&names);

		events_name_by_config(events, config, cursor_take(&names, OLD_NAME_SIZE),
				      OLD_NAME_SIZE);
	}
	return NULL;
}

static void add_damage(struct recording *recording, struct extent extent, const char *part,
		       struct error *error)
{
	if (!error)
		return;

	AUTO_FREE char *cause = xasprintf("%s: %s", part, error->text);

	damages_add(&recording->damages, extent.offset, extent.size, cause);
	error_free(error);
}

static void add_feature_damage(struct recording *recording, unsigned feature, struct extent extent,
			       struct error *error)
{
	AUTO_FREE char *part = xasprintf("feature %s", feature_name(feature));

	add_damage(recording, extent, part, error);
}

void header_add_feature(struct recording *recording, unsigned feature, struct cursor contents,
			uint64_t offset)
{
	struct features *features = &recording->features;
	const size_t size = cursor_left(&contents);
	struct error *error;

	if (feature >= FEATURE_BITS || !feature_name(feature))
		features->unknown_count++;
	if (feature >= FEATURE_BITS || features_has(features, feature))
		return;
	if (feature == FEATURE_TRACING_DATA)
		error = tracing_parse(contents.at, size, &recording->tracing);
	else
		error = features_read(features, &recording->events, feature, contents);
	if (error)
		add_feature_damage(recording, feature, (struct extent){ offset, size }, error);
	else
		features->present[feature / 64] |= BIT(feature % 64);
}

static size_t count_features(const struct file_header *header)
{
	size_t count = 0;

	for (size_t i = 0; i < ARRAY_SIZE(header->features); i++)
		count += (size_t)__builtin_popcountll(header->features[i]);
	return count;
}

static void mark_features_cut(const struct file *file)
{
	damages_add(&file->recording->damages, file->size, 0,
		    "the file is cut short: feature sections are missing");
}

static struct error *read_features(const struct file *file, const struct file_header *header)
{
	AUTO_STRBUF struct strbuf table_buffer = { 0 };
	AUTO_STRBUF struct strbuf buffer = { 0 };
	struct recording *recording = file->recording;
	const struct extent table_extent = { recording->features_offset,
					     count_features(header) * sizeof(struct extent) };
	struct cursor table, contents;
	bool cut = !is_inside(file, table_extent);

	if (!cut)
		TRY(load(file, table_extent, &table_buffer, &table));
	for (unsigned feature = 0; table_buffer.length && feature < FEATURE_BITS; feature++) {
		if (!(header->features[feature / 64] & BIT(feature % 64)))
			continue;

		struct extent extent = read_extent(&table);

		if (!is_inside(file, extent)) {
			cut = true;
			continue;
		}
		recording->feature_places[feature] =
			(struct feature_place){ extent.offset, extent.size };
		if (feature != FEATURE_TRACING_DATA && !feature_is_needed(feature))
			extent.size = 0;

		struct error *error = load(file, extent, &buffer, &contents);

		if (error)
			add_feature_damage(recording, feature, extent, error);
		else
			header_add_feature(recording, feature, contents, extent.offset);
	}
	if (cut)
		mark_features_cut(file);
	return NULL;
}

/* A finished recording without records has data size 0 too, but then a feature table follows. */
static struct error *check_finished(const struct file *file, const struct file_header *header)
{
	AUTO_STRBUF struct strbuf buffer = { 0 };
	const struct extent slot = { header->data.offset, sizeof(struct extent) };
	struct cursor bytes;

	if (header->data.size)
		return NULL;
	file->recording->is_unfinished = count_features(header) || file->size > slot.offset;
	if (count_features(header) && is_inside(file, slot)) {
		TRY(load(file, slot, &buffer, &bytes));

		const struct extent first = read_extent(&bytes);

		file->recording->is_unfinished =
			first.offset <= slot.offset || first.offset > file->size;
	}
	return NULL;
}

/* Our recorder also puts a description ahead of the data, as in a pipe. perf ignores it. */
static struct error *read_early_description(const struct file *file,
					    const struct file_header *header)
{
	AUTO_STRBUF struct strbuf magic = { 0 };
	const uint64_t start = header->attrs.offset + header->attrs.size;
	struct source gap = { .fd = file->source->fd,
			      .seekable = true,
			      .start = start + PIPE_HEADER_SIZE,
			      .end = MIN(header->data.offset, file->size) };

	TRY(source_read_fully(&gap, start, strlen(FILE_MAGIC), &magic));
	if (!text_equal(strbuf_text(&magic), FILE_MAGIC))
		return NULL;
	return header_read_preamble(file->recording, &gap);
}

struct error *header_read_file(struct recording *recording, struct source *source)
{
	const struct file file = { recording, source, source->end };
	struct file_header header = { 0 };

	TRY(read_header(&file, &header));
	TRY(error_wrap(read_events(&file, &header), "the attribute table"));
	TRY(check_finished(&file, &header));
	recording->data_offset = header.data.offset;
	recording->data_size = header.data.size;
	recording->features_offset = header.data.offset + header.data.size;

	const bool whole = !recording->is_unfinished && is_inside(&file, header.data);

	if (whole)
		TRY(read_features(&file, &header));
	else if (recording->is_unfinished)
		damages_add(&recording->damages, file.size, 0,
			    "the recorder was killed or is still writing: the recording stops");
	else
		damages_add(&recording->damages, file.size, 0,
			    "the file is cut short: records and feature sections are missing");
	add_damage(recording, header.names, "the old name table",
		   read_old_names(&file, header.names));
	if (recording->damages.count)
		TRY(read_early_description(&file, &header));
	source->start = header.data.offset;
	source->end = whole ? MIN(recording->features_offset, file.size) : file.size;
	return NULL;
}
