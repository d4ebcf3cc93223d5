#include "util/inject/rewriter.h"

#include "util/data/pack.h"

#include <sys/stat.h>

#define ROUND_SIZE (256 * KIB)

/* A record's header and the feature's number. */
#define LARGEST_PIPED_FEATURE (RECORD_MAX_SIZE - 3 * sizeof(uint64_t))

static void copy_events(struct requests *requests, const struct events *events)
{
	uint32_t size = PERF_ATTR_SIZE_VER0;

	vector_for_each(event, &events->list)
		size = MAX(size, MIN((*event)->attr.size, (uint32_t)sizeof(struct event_attr)));
	vector_for_each(event, &events->list) {
		struct request *request = requests_add(requests, 0, 0, "%s", (*event)->name);

		request->attr = (*event)->attr;
		request->attr.size = roundup(size, (uint32_t)sizeof(uint64_t));
		vector_for_each(id, &(*event)->ids)
			vector_push(&request->ids, *id);
	}
}

static struct error *copy_features(struct description *description, struct recording *recording)
{
	for (unsigned feature = 0; feature < FEATURE_BITS; feature++) {
		const struct feature_place *place = &recording->feature_places[feature];

		/* These two describe how the old file was stored. */
		if (!place->offset || !features_has(&recording->features, feature) ||
		    feature == FEATURE_COMPRESSED || feature == FEATURE_DIR_FORMAT)
			continue;
		TRY(recording_read_feature(recording, feature,
					   description_begin(description, feature)));
	}
	return NULL;
}

static struct error *end_round(struct rewriter *rewriter)
{
	TRY(writer_add(&rewriter->writer, &rewriter->records));
	rewriter->records.length = 0;
	return writer_end_round(&rewriter->writer);
}

static struct error *refuse_trace(const struct recording *recording)
{
	return error_new(ERR_UNSUPPORTED, "%s: a hardware trace cannot be rewritten",
			 recording->name);
}

/* The writer makes its own of these. */
static bool is_framing(const struct record *record)
{
	return record->type == RECORD_HEADER_ATTR || record->type == RECORD_HEADER_FEATURE ||
	       record->type == RECORD_COMPRESSED || record->type == RECORD_COMPRESSED2 ||
	       (record->type == RECORD_HEADER_TRACING_DATA && !record_holds_tracing_data(record));
}

static struct error *rewrite_record(void *context, const struct record *record)
{
	struct rewriter *rewriter = context;
	bool is_replaced = false;

	if (record->type == RECORD_FINISHED_ROUND)
		return end_round(rewriter);
	if (record->type == RECORD_AUXTRACE)
		return refuse_trace(rewriter->session->recording);
	/* The session counts a sample of an unknown event as dropped. */
	if (is_framing(record) || (record->type == PERF_RECORD_SAMPLE && !record->event))
		return NULL;
	for (size_t i = 0; i < rewriter->step_count && !is_replaced; i++) {
		const struct rewrite_step *step = &rewriter->steps[i];

		is_replaced =
			step->record && step->record(step->context, record, &rewriter->records);
	}
	if (!is_replaced)
		strbuf_add(&rewriter->records, record->bytes, record->size);
	return rewriter->records.length < ROUND_SIZE ? NULL : end_round(rewriter);
}

static struct error *follow_map(void *context, const struct record *record)
{
	struct rewriter *rewriter = context;

	for (size_t i = 0; i < rewriter->step_count; i++) {
		if (rewriter->steps[i].mapped)
			rewriter->steps[i].mapped(rewriter->steps[i].context, record,
						  &rewriter->records);
	}
	return rewriter->records.length < ROUND_SIZE ? NULL : end_round(rewriter);
}

/* A pipe has no table of build ids. Its entries are records but for their type. */
static void add_build_id_records(struct strbuf *out, const struct strbuf *table)
{
	const uint32_t type = RECORD_HEADER_BUILD_ID;
	struct cursor entries = cursor_over(table->bytes ?: "", table->length, false);
	struct recorded_binary binary;

	for (const uint8_t *entry = entries.at;
	     cursor_left(&entries) && recorded_binary_read(&entries, &binary); entry = entries.at) {
		pack_u32(out, type);
		strbuf_add(out, entry + sizeof(type), (size_t)(entries.at - entry) - sizeof(type));
	}
}

static void prepare_pipe(struct rewriter *rewriter)
{
	const struct strbuf *sections = rewriter->header.description.sections;

	add_build_id_records(&rewriter->records, &sections[FEATURE_BUILD_ID]);
	for (unsigned feature = FEATURE_HOSTNAME; feature < FEATURE_BITS; feature++) {
		if (sections[feature].length > LARGEST_PIPED_FEATURE)
			notes_add(rewriter->session->notes, NOTE_WARNING,
				  "feature %s is too large for a pipe, and is left out",
				  feature_name(feature) ?: "of an unknown kind");
	}
}

struct error *rewriter_init(struct rewriter *rewriter, struct session *session, const char *output,
			    const struct rewrite_step *steps, size_t step_count)
{
	struct recording *recording = session->recording;
	struct rewritten_header *header = &rewriter->header;
	const uint32_t level = recording->features.compression.level;

	*rewriter = (struct rewriter){ session, steps, step_count,
				       .destination.file = WHOLE_FILE_INIT };
	if (recording->events.swap)
		return error_new(ERR_UNSUPPORTED, "%s: a big-endian recording cannot be rewritten",
				 recording->name);
	if (features_has(&recording->features, FEATURE_AUXTRACE))
		return refuse_trace(recording);
	if (recording_is_read_from(recording, output))
		return error_new(ERR_USAGE, "%s: the output would replace the recording", output);
	copy_events(&header->events, &recording->events);
	TRY(error_wrap(copy_features(&header->description, recording), "%s", recording->name));
	for (size_t i = 0; i < step_count; i++) {
		if (steps[i].begin)
			TRY(steps[i].begin(steps[i].context, header));
	}
	/* simpleperf names its events itself. With these, readers would skip its describing
	 * records. */
	if (!features_has(&recording->features, FEATURE_SIMPLEPERF_META))
		describe_event_names(&header->description, &header->events);
	TRY(destination_open(&rewriter->destination, output));
	header->is_pipe = rewriter->destination.is_stream;
	if (header->is_pipe)
		prepare_pipe(rewriter);
	session_add_tool(session,
			 &(struct tool){ rewriter, .record = rewrite_record, .mmap = follow_map,
					 .wants_sample_records = true });
	return writer_begin(&rewriter->writer, &rewriter->destination, &header->events,
			    &header->description, MIN(level, (uint32_t)ZSTD_maxCLevel()));
}

/* Readers date a recording by its file, to tell which binaries and JIT maps can be its own. */
static void keep_date(const struct rewriter *rewriter)
{
	struct stat old;

	if (!rewriter->destination.is_stream &&
	    !fstat(rewriter->session->recording->sources.items->fd, &old) && S_ISREG(old.st_mode))
		futimens(rewriter->destination.file.fd,
			 (const struct timespec[]){ old.st_atim, old.st_mtim });
}

struct error *rewriter_finish(struct rewriter *rewriter)
{
	TRY(end_round(rewriter));
	for (size_t i = 0; i < rewriter->step_count; i++) {
		if (rewriter->steps[i].finish)
			TRY(rewriter->steps[i].finish(rewriter->steps[i].context,
						      &rewriter->header));
	}
	TRY(writer_finish(&rewriter->writer, &rewriter->header.description));
	keep_date(rewriter);
	destination_commit(&rewriter->destination);
	return destination_finish(&rewriter->destination, rewriter->session->notes);
}

void rewriter_deinit(struct rewriter *rewriter)
{
	destination_deinit(&rewriter->destination);
	writer_deinit(&rewriter->writer);
	requests_deinit(&rewriter->header.events);
	description_deinit(&rewriter->header.description);
	strbuf_deinit(&rewriter->records);
}

struct error *rewrite_recording(struct session *session, const char *output,
				const struct rewrite_step *steps, size_t step_count)
{
	CLEANUP(rewriter_deinit) struct rewriter rewriter;

	TRY(rewriter_init(&rewriter, session, output, steps, step_count));
	TRY(session_run(session, NULL));
	return rewriter_finish(&rewriter);
}
