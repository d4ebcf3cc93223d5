/* The records that describe a recording: a pipe's header, and a killed recorder's only one. */
#include "util/base/text.h"
#include "util/data/header.h"
#include "util/data/reader.h"
#include "util/tracepoint/tracing.h"

#include <sys/utsname.h>

/* A stream without samples is not kept in memory past this. */
#define LONGEST_PREAMBLE (64 * MIB)
#define SAMPLES_TO_FIT 1000

/* A look at the first records, which the session will read again. */
struct preview {
	struct block_store store;
	struct damages damages; /* the session reports them */
	struct reader reader;
};

static void preview_init(struct preview *preview, const struct recording *recording,
			 struct source *source)
{
	preview->damages = (struct damages){ 0 };
	block_store_init(&preview->store);
	reader_init(&preview->reader, &recording->events, source, &preview->store,
		    &preview->damages);
}

static void preview_deinit(struct preview *preview)
{
	reader_deinit(&preview->reader);
	block_store_deinit(&preview->store);
}

static struct error *preview_next(struct preview *preview, struct record *record)
{
	const struct source *source = preview->reader.source;

	TRY(reader_next(&preview->reader, record));
	if (record->bytes &&
	    (record->type == RECORD_AUXTRACE ||
	     record->offset - source->start + preview->reader.unpacked_total > LONGEST_PREAMBLE))
		record->bytes = NULL;
	return NULL;
}

static struct error *add_event(struct recording *recording, const struct record *record)
{
	struct cursor body = record->body, peek = body;

	cursor_u32(&peek);

	const uint32_t stated = cursor_u32(&peek);
	const struct cursor attr = cursor_split(&body, stated ? stated : PERF_ATTR_SIZE_VER0);

	if (body.overrun || peek.overrun)
		return error_at(ERR_CORRUPT, record->offset, "an attribute overruns its record");
	return events_add(&recording->events, attr, body);
}

static void note_place(struct recording *recording, uint64_t feature, struct feature_place place)
{
	if (feature < FEATURE_BITS && !features_has(&recording->features, (unsigned)feature))
		recording->feature_places[feature] = place;
}

static struct error *add_tracing_data(struct recording *recording, struct source *source,
				      const struct record *record)
{
	AUTO_STRBUF struct strbuf data = { 0 };
	const uint64_t offset = record->offset + record->size,
		       size = record_attachment_size(record);

	if (size > LIMIT_SECTION_SIZE)
		return error_at(ERR_UNSUPPORTED, record->offset,
				"the tracing data passes the limit of %zu MiB",
				LIMIT_SECTION_SIZE / MIB);
	TRY(source_read_fully(source, offset, size, &data));
	note_place(recording, FEATURE_TRACING_DATA, (struct feature_place){ offset, data.length });
	header_add_feature(recording, FEATURE_TRACING_DATA,
			   cursor_over(strbuf_text(&data), data.length, recording->events.swap),
			   offset);
	return NULL;
}

/* Both kinds hold a length and so many bytes. */
static void add_simpleperf_data(struct recording *recording, uint32_t type, struct cursor body,
				uint64_t offset)
{
	const struct cursor data = cursor_split(&body, cursor_u32(&body));
	struct strbuf *kallsyms = &recording->features.stored_symbols.kallsyms;

	if (type != SIMPLEPERF_TRACING_DATA && type != RECORD_HEADER_TRACING_DATA &&
	    type != SIMPLEPERF_KALLSYMS)
		return;
	if (body.overrun)
		damages_add(&recording->damages, offset, 0, "a length in a record overruns it");
	else if (type != SIMPLEPERF_KALLSYMS)
		header_add_feature(recording, FEATURE_TRACING_DATA, data, offset);
	else if (!kallsyms->length)
		strbuf_add(kallsyms, data.at, strnlen((const char *)data.at, cursor_left(&data)));
}

static void add_simpleperf_record(struct recording *recording, struct strbuf *pieces,
				  const struct record *record)
{
	struct cursor body = record->body;
	uint32_t type = record->recorded_type;

	if (type == SIMPLEPERF_SPLIT) {
		strbuf_add(pieces, body.at, cursor_left(&body));
		return;
	}
	if (type == SIMPLEPERF_SPLIT_END) {
		body = cursor_over(strbuf_text(pieces), pieces->length, body.swap);
		type = cursor_u32(&body);
		cursor_u32(&body); /* the size */
	}
	add_simpleperf_data(recording, type, body, record->offset);
	pieces->length = 0;
}

static void add_feature(struct recording *recording, const struct record *record)
{
	struct cursor body = record->body;
	const uint64_t feature = cursor_u64(&body);
	const bool is_mere_flag = feature == FEATURE_BRANCH_STACK || feature == FEATURE_STAT;

	/* The list ends with an empty record, numbered one past the writer's last feature. */
	if (!cursor_left(&body) && !is_mere_flag)
		return;
	note_place(recording, feature,
		   (struct feature_place){ record->offset + record->size - cursor_left(&body),
					   cursor_left(&body) });
	header_add_feature(recording, (unsigned)MIN(feature, FEATURE_BITS), body, record->offset);
}

static void update_event(struct events *events, struct cursor body)
{
	const uint64_t kind = cursor_u64(&body);
	struct event *event = events_with_id(events, cursor_u64(&body));

	if (event && kind == EVENT_UPDATE_NAME)
		event_set_name(events, event, (const char *)body.at, cursor_left(&body));
	else if (event && kind == EVENT_UPDATE_UNIT)
		event->unit =
			text_printable(&events->arena, (const char *)body.at, cursor_left(&body));
}

static struct error *apply(struct recording *recording, struct source *source,
			   const struct record *record)
{
	struct cursor body = record->body;

	switch (record->type) {
	case RECORD_HEADER_ATTR:
		return recording->is_pipe ? add_event(recording, record) : NULL;
	case RECORD_HEADER_TRACING_DATA:
		if (!record_holds_tracing_data(record))
			return add_tracing_data(recording, source, record);
		add_simpleperf_data(recording, record->type, body, record->offset);
		return NULL;
	case RECORD_HEADER_FEATURE:
		add_feature(recording, record);
		return NULL;
	case RECORD_AUXTRACE_INFO:
		recording->has_spe_trace |= cursor_u32(&body) == AUXTRACE_ARM_SPE;
		return NULL;
	case RECORD_EVENT_UPDATE:
		update_event(&recording->events, body);
		return NULL;
	case RECORD_HEADER_EVENT_TYPE: {
		const uint64_t config = cursor_u64(&body);

		events_name_by_config(&recording->events, config, (const char *)body.at,
				      cursor_left(&body));
		return NULL;
	}
	default:
		return NULL;
	}
}

struct error *header_read_preamble(struct recording *recording, struct source *source)
{
	CLEANUP(preview_deinit) struct preview preview;
	AUTO_STRBUF struct strbuf pieces = { 0 };
	struct record record;

	preview_init(&preview, recording, source);
	for (;;) {
		TRY(preview_next(&preview, &record));
		if (!record.bytes || record.type == PERF_RECORD_SAMPLE || preview.reader.decoder)
			return NULL;
		if (record.type == RECORD_SIMPLEPERF)
			add_simpleperf_record(recording, &pieces, &record);
		TRY(apply(recording, source, &record));
		recording->preamble_end = record.offset + record.size;
	}
}

static bool needs_format(const struct event *event)
{
	return event->attr.type == PERF_TYPE_TRACEPOINT && event_samples(event, PERF_SAMPLE_RAW);
}

enum fit {
	FIT_OTHER_KERNEL,
	FIT_UNAVAILABLE,
	FIT_UNTRIED,
	FIT_NO,
	FIT_YES,
};

static const char *const fit_texts[] = {
	[FIT_OTHER_KERNEL] = "the running kernel is not the recorded one",
	[FIT_UNAVAILABLE] = "the running kernel's are not to be had",
	[FIT_UNTRIED] = "no sample was found to check the running kernel's against",
	[FIT_NO] = "the running kernel has none that fit",
	[FIT_YES] = "using the running kernel's, which fit the samples",
};

/* Tracepoint ids differ from kernel to kernel, so the samples have to bear the formats out. */
static struct error *formats_fit(struct recording *recording, const struct tracing *tracing,
				 enum fit *fit)
{
	CLEANUP(preview_deinit) struct preview preview;
	struct record record;

	preview_init(&preview, recording, recording->sources.items);
	*fit = FIT_UNTRIED;
	for (size_t checked = 0; checked < SAMPLES_TO_FIT && *fit != FIT_NO;) {
		TRY(preview_next(&preview, &record));
		if (!record.bytes)
			break;
		if (record.type != PERF_RECORD_SAMPLE || !record.event ||
		    !needs_format(record.event))
			continue;

		const struct tracepoint *format = tracing_find(tracing, record.event->attr.config);

		*fit = format && tracepoint_fits(format, record.sample.raw) ? FIT_YES : FIT_NO;
		checked++;
	}
	return NULL;
}

static bool may_be_running_kernel(const struct recording *recording)
{
	const char *release = recording->features.os_release;
	struct utsname host;

	return !recording->events.swap &&
	       (!release || (!uname(&host) && text_equal(release, host.release)));
}

static struct error *borrow_kernel_formats(struct recording *recording)
{
	AUTO_VECTOR VECTOR(uint64_t) ids = { 0 };
	struct tracing *tracing = NULL;
	struct error *error = NULL;
	enum fit fit = may_be_running_kernel(recording) ? FIT_UNAVAILABLE : FIT_OTHER_KERNEL;

	vector_for_each(event, &recording->events.list) {
		if (needs_format(*event))
			vector_push(&ids, (*event)->attr.config);
	}
	if (!ids.count)
		return NULL;
	if (fit != FIT_OTHER_KERNEL)
		error_free(tracing_from_kernel(ids.items, ids.count, &tracing));
	if (tracing)
		error = formats_fit(recording, tracing, &fit);
	if (fit == FIT_YES)
		recording->tracing = tracing;
	else if (tracing)
		tracing_destroy(tracing);
	notes_add(recording->notes, NOTE_WARNING, "%s: the tracepoint formats are missing; %s%s",
		  recording->name, fit_texts[fit],
		  fit == FIT_YES ? "" : ", so tracepoint fields cannot be read");
	return error;
}

struct error *header_find_tracepoints(struct recording *recording)
{
	struct events *events = &recording->events;

	if (!recording->tracing)
		TRY(borrow_kernel_formats(recording));
	for (size_t i = 0; recording->tracing && i < events->list.count; i++) {
		struct event *event = events->list.items[i];

		if (event->attr.type != PERF_TYPE_TRACEPOINT)
			continue;
		event->tracepoint = tracing_find(recording->tracing, event->attr.config);
		if (event->tracepoint && !event->name_is_recorded)
			event_set_name(events, event, tracepoint_name(event->tracepoint), SIZE_MAX);
	}
	return NULL;
}
