#include "util/record/writer.h"

#include "util/base/file.h"
#include "util/data/pack.h"

#include <unistd.h>

/* perf sizes its buffer for one compressed record by what the header promises. */
#define COMPRESSION_STEP (256 * KIB)
#define PROMISED_BUFFER_SIZE (2 * COMPRESSION_STEP)

_Static_assert(sizeof(struct written_header) == FILE_HEADER_SIZE, "the header has no padding");

struct error *writer_add_plain(struct writer *writer, const struct strbuf *records)
{
	TRY(error_wrap(file_write(writer->destination->file.fd, records->bytes, records->length),
		       "%s", writer->destination->file.name));
	writer->size += records->length;
	return NULL;
}

/* Each step is flushed, so that all that has been written can be decompressed. */
static struct error *compress_step(struct writer *writer, ZSTD_inBuffer input)
{
	const size_t room = RECORD_MAX_SIZE - RECORD_HEADER_SIZE;
	struct strbuf *out = &writer->compressed;

	for (size_t pending = 1; pending;) {
		const size_t place = pack_record(out, RECORD_COMPRESSED, 0);
		ZSTD_outBuffer output = { strbuf_extend(out, room), room, 0 };

		pending = ZSTD_compressStream2(writer->compressor, &output, &input, ZSTD_e_flush);
		if (ZSTD_isError(pending))
			return error_new(ERR_UNSUPPORTED, "cannot compress: %s",
					 ZSTD_getErrorName(pending));
		out->length -= room - output.pos;
		pack_record_end(out, place);
	}
	return NULL;
}

struct error *writer_add(struct writer *writer, const struct strbuf *records)
{
	writer->is_in_round |= records->length > 0;
	if (!writer->compressor)
		return writer_add_plain(writer, records);
	writer->compressed.length = 0;
	for (size_t done = 0; done < records->length; done += COMPRESSION_STEP) {
		const size_t size = MIN(COMPRESSION_STEP, records->length - done);

		TRY(compress_step(writer, (ZSTD_inBuffer){ records->bytes + done, size, 0 }));
	}
	writer->bytes_in += records->length;
	writer->bytes_out += writer->compressed.length;
	return writer_add_plain(writer, &writer->compressed);
}

struct error *writer_end_round(struct writer *writer)
{
	AUTO_STRBUF struct strbuf mark = { 0 };

	if (!writer->is_in_round)
		return NULL;
	writer->is_in_round = false;
	pack_empty_record(&mark, RECORD_FINISHED_ROUND);
	return writer_add_plain(writer, &mark);
}

static void describe_compression(const struct writer *writer, struct description *description)
{
	if (!writer->compressor)
		return;

	struct strbuf *out = description_begin(description, FEATURE_COMPRESSED);

	pack_u32(out, 0);
	pack_u32(out, COMPRESSION_ZSTD);
	pack_u32(out, writer->level);
	pack_u32(out, (uint32_t)(writer->bytes_in / MAX(writer->bytes_out, 1)));
	pack_u32(out, PROMISED_BUFFER_SIZE);
}

static void pack_ids(struct strbuf *out, const struct request *request)
{
	strbuf_add(out, request->ids.items, request->ids.count * sizeof(uint64_t));
}

static void pack_pipe_header(struct strbuf *out)
{
	strbuf_add_text(out, FILE_MAGIC);
	pack_u64(out, PIPE_HEADER_SIZE);
}

static struct error *pack_attr_records(struct strbuf *out, const struct requests *requests)
{
	vector_for_each(request, &requests->list) {
		const size_t place = pack_record(out, RECORD_HEADER_ATTR, 0);

		strbuf_add(out, &request->attr, request->attr.size);
		pack_ids(out, request);
		if (!pack_record_end(out, place))
			return error_new(
				ERR_UNSUPPORTED,
				"a pipe cannot hold the %zu CPUs and threads of %s; record "
				"to a file, or use -a",
				request->ids.count, request->name);
	}
	return NULL;
}

static void pack_padded(struct strbuf *out, const struct strbuf *contents)
{
	strbuf_add(out, contents->bytes, contents->length);
	strbuf_repeat(out, '\0', (ptrdiff_t)(-contents->length % sizeof(uint64_t)));
}

/* One that is too large for a record is left out. */
static void pack_feature_record(struct strbuf *out, unsigned feature, const struct strbuf *contents)
{
	const size_t place = pack_record(out, RECORD_HEADER_FEATURE, 0);

	pack_u64(out, feature);
	pack_padded(out, contents);
	pack_record_end(out, place);
}

static void pack_name_records(struct strbuf *out, const struct requests *requests)
{
	vector_for_each(request, &requests->list) {
		if (!request->ids.count)
			continue;

		const size_t place = pack_record(out, RECORD_EVENT_UPDATE, 0);

		pack_u64(out, EVENT_UPDATE_NAME);
		pack_u64(out, request->ids.items[0]);
		pack_text(out, request->name);
		pack_record_end(out, place);
	}
}

static void pack_description_records(struct strbuf *out, const struct requests *requests,
				     const struct description *description)
{
	const struct strbuf *tracing = &description->sections[FEATURE_TRACING_DATA];

	/* No empty record closes the list: its number differs with each version of perf. */
	for (unsigned feature = FEATURE_HOSTNAME; feature < FEATURE_BITS; feature++) {
		if (description_has(description, feature))
			pack_feature_record(out, feature, &description->sections[feature]);
	}
	pack_name_records(out, requests);
	if (tracing->length) {
		const size_t place = pack_record(out, RECORD_HEADER_TRACING_DATA, 0);

		pack_u32(out, (uint32_t)roundup(tracing->length, sizeof(uint64_t)));
		pack_u32(out, 0);
		pack_record_end(out, place);
		pack_padded(out, tracing);
	}
}

struct error *pack_pipe_start(struct strbuf *out, const struct requests *requests,
			      const struct description *description)
{
	pack_pipe_header(out);
	TRY(pack_attr_records(out, requests));
	pack_description_records(out, requests, description);
	return NULL;
}

/* The ids come first, since the table points to them. */
static struct file_section pack_attr_table(struct strbuf *out, const struct requests *requests)
{
	uint64_t ids = out->length;

	vector_for_each(request, &requests->list)
		pack_ids(out, request);

	const uint64_t table = out->length;

	vector_for_each(request, &requests->list) {
		const struct file_section section = { ids, request->ids.count * sizeof(uint64_t) };

		strbuf_add(out, &request->attr, request->attr.size);
		strbuf_add(out, &section, sizeof(section));
		ids += section.size;
	}
	return (struct file_section){ table, out->length - table };
}

static void pack_file_start(struct strbuf *out, struct written_header *header,
			    const struct requests *requests, const struct description *description)
{
	memcpy(header->magic, FILE_MAGIC, sizeof(header->magic));
	header->size = sizeof(*header);
	header->attr_stride = requests->list.items[0].attr.size + sizeof(struct file_section);
	strbuf_extend(out, sizeof(*header));
	header->attrs = pack_attr_table(out, requests);
	pack_pipe_header(out);
	pack_description_records(out, requests, description);
	header->data.offset = out->length;
	memcpy(out->bytes, header, sizeof(*header));
}

struct error *writer_begin(struct writer *writer, const struct destination *destination,
			   const struct requests *requests, struct description *description,
			   unsigned level)
{
	AUTO_STRBUF struct strbuf start = { 0 };

	writer->destination = destination;
	writer->level = level;
	if (level) {
		writer->compressor = allocated(ZSTD_createCCtx());
		ZSTD_CCtx_setParameter(writer->compressor, ZSTD_c_compressionLevel, (int)level);
	}
	describe_compression(writer, description);
	if (destination->is_stream)
		TRY(pack_pipe_start(&start, requests, description));
	else
		pack_file_start(&start, &writer->header, requests, description);
	return writer_add_plain(writer, &start);
}

static void pack_feature_table(struct strbuf *out, const struct description *description,
			       uint64_t offset)
{
	for (unsigned feature = 0; feature < FEATURE_BITS; feature++)
		offset += description_has(description, feature) * sizeof(struct file_section);
	for (unsigned feature = 0; feature < FEATURE_BITS; feature++) {
		const struct file_section section = { offset,
						      description->sections[feature].length };

		if (description_has(description, feature))
			strbuf_add(out, &section, sizeof(section));
		offset += section.size;
	}
	for (unsigned feature = 0; feature < FEATURE_BITS; feature++)
		strbuf_add(out, description->sections[feature].bytes,
			   description->sections[feature].length);
}

struct error *writer_finish(struct writer *writer, struct description *description)
{
	AUTO_STRBUF struct strbuf features = { 0 };
	struct written_header *header = &writer->header;

	if (writer->destination->is_stream)
		return NULL;
	describe_compression(writer, description);
	header->data.size = writer->size - header->data.offset;
	memcpy(header->features, description->present, sizeof(header->features));

	/* The header goes first, so that features that are cut short are never read as records. */
	if (pwrite(writer->destination->file.fd, header, sizeof(*header), 0) != sizeof(*header))
		return error_os("%s: cannot write", writer->destination->file.name);
	pack_feature_table(&features, description, writer->size);
	return writer_add_plain(writer, &features);
}

void writer_deinit(struct writer *writer)
{
	ZSTD_freeCCtx(TAKE(writer->compressor));
	strbuf_deinit(&writer->compressed);
}
