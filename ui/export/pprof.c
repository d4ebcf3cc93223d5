/* pprof's profile: a value for each event, and a location for each frame. */
#include "ui/export/pprof-stream.h"
#include "ui/export/writers.h"
#include "util/base/text.h"
#include "util/callchain/functions.h"

#define APPEND(pprof, field, type, message) \
	pprof_append(&(pprof)->stream, pprof_Profile_##field##_tag, type##_fields, message)

/* The encoded labels of the rows that are like this one. */
struct labels {
	const struct profile_row *row;
	size_t size;
	char bytes[];
};

struct pprof {
	const struct export_samples *samples;
	struct pprof_stream stream;

	VECTOR(pprof_Mapping *) mappings;
	struct table mapping_of_range, functions, function_ids, labels;
	VECTOR(uint64_t) location_of_frame; /* 0 until it has been written */
	uint64_t location_count;

	/* The messages being written, field by field: nanopb would go through each several times.
	 */
	struct strbuf sample, numbers, location, line;
	struct arena arena;
};

static int64_t string(struct pprof *pprof, const char *text)
{
	return pprof_string(&pprof->stream, text);
}

/* Processes that map the same part of a binary share a mapping, at the first one's address. */
static pprof_Mapping *mapping_of(struct pprof *pprof, const struct map *map)
{
	const uint64_t key =
		hash_pair(hash_pair(map->dso->index, map->offset), map->end - map->start);
	pprof_Mapping *mapping = table_get(&pprof->mapping_of_range, key);
	AUTO_STRBUF struct strbuf build_id = { 0 };

	if (mapping)
		return mapping;
	build_id_add_text(&map->dso->build_id, &build_id);
	mapping = ARENA_NEW(&pprof->arena, pprof_Mapping);
	mapping->id = pprof->mappings.count + 1;
	mapping->memory_start = map->start;
	mapping->memory_limit = map->end;
	mapping->file_offset = map->page_offset;
	mapping->filename = string(pprof, map->dso->name);
	mapping->build_id = string(pprof, strbuf_text(&build_id));
	table_add(&pprof->mapping_of_range, key, mapping);
	vector_push(&pprof->mappings, mapping);
	return mapping;
}

static bool is_same_function(const void *item, const void *wanted)
{
	const pprof_Function *a = item, *b = wanted;

	return a->name == b->name && a->system_name == b->system_name && a->filename == b->filename;
}

static uint64_t write_function(struct pprof *pprof, const struct call *call, const char *file)
{
	AUTO_STRBUF struct strbuf name = { 0 };
	AUTO_STRBUF struct strbuf linkage_name = { 0 };
	pprof_Function wanted = { .id = pprof->functions.count + 1 };

	function_add_name(&name, call);
	text_add_printable(&linkage_name,
			   call->symbol ? call->symbol->linkage_name : strbuf_text(&name),
			   SIZE_MAX);
	wanted.name = string(pprof, strbuf_text(&name));
	wanted.system_name = string(pprof, strbuf_text(&linkage_name));
	wanted.filename = string(pprof, file);

	const uint64_t hash = hash_pair((uint64_t)wanted.system_name, (uint64_t)wanted.filename);
	const pprof_Function *known =
		table_find(&pprof->functions, hash, is_same_function, &wanted);

	if (known)
		return known->id;
	table_add(&pprof->functions, hash, arena_copy(&pprof->arena, &wanted, sizeof(wanted)));
	APPEND(pprof, function, pprof_Function, &wanted);
	return wanted.id;
}

static uint64_t function_id(struct pprof *pprof, const struct call *call, const char *file)
{
	const uint64_t key = hash_pair(function_key(call), (uintptr_t)file);
	uintptr_t id = (uintptr_t)table_get(&pprof->function_ids, key);

	if (!id) {
		id = write_function(pprof, call, file);
		table_add(&pprof->function_ids, key, (void *)id);
	}
	return id;
}

static void add_lines(struct pprof *pprof, const struct frame *frame, pprof_Mapping *mapping)
{
	const bool inlines = stacks_options(pprof->samples->profile->stacks)->inlines;

	for (size_t level = 0; level < frame_call_count(frame, inlines); level++) {
		const struct call call = frame_call(frame, inlines, level);
		const struct source_line source = call_source_line(&call);

		if (!call.symbol && !frame_is_in_unnamed_function(frame))
			continue;
		pprof->line.length = 0;
		pprof_encode_field(&pprof->line, pprof_Line_function_id_tag,
				   function_id(pprof, &call, source.file));
		pprof_encode_field(&pprof->line, pprof_Line_line_tag, source.line);
		pprof_encode_bytes(&pprof->location, pprof_Location_line_tag, pprof->line.bytes,
				   pprof->line.length);
		mapping->has_functions |= call.symbol != NULL;
		if (source.file) {
			mapping->has_filenames = mapping->has_line_numbers = true;
			mapping->has_inline_frames = inlines;
		}
	}
}

/* A frame without a name keeps its address, so that a profile store can still name it. */
static uint64_t write_location(struct pprof *pprof, const struct frame *frame)
{
	const uint64_t id = ++pprof->location_count;
	pprof_Mapping *mapping = frame->map ? mapping_of(pprof, frame->map) : NULL;
	const uint64_t bias = mapping ? mapping->memory_start - frame->map->offset : 0;
	struct strbuf *location = &pprof->location;

	location->length = 0;
	pprof_encode_field(location, pprof_Location_id_tag, id);
	pprof_encode_field(location, pprof_Location_mapping_id_tag, mapping ? mapping->id : 0);
	pprof_encode_field(location, pprof_Location_address_tag,
			   frame->address - frame->is_return_address + bias);
	if (mapping)
		add_lines(pprof, frame, mapping);
	pprof_append_encoded(&pprof->stream, pprof_Profile_location_tag, location);
	return id;
}

static void add_numbers(struct pprof *pprof, uint32_t tag)
{
	pprof_encode_bytes(&pprof->sample, tag, pprof->numbers.bytes, pprof->numbers.length);
	pprof->numbers.length = 0;
}

static void add_locations(struct pprof *pprof, const struct stack *stack)
{
	const struct frame *const *frames = stack->depth ? stack->frames : &stack->leaf;

	for (size_t i = 0; i < MAX(stack->depth, 1); i++) {
		uint64_t *id = vector_at(&pprof->location_of_frame, frames[i]->index);

		if (!*id)
			*id = write_location(pprof, frames[i]);
		pprof_encode_number(&pprof->numbers, *id);
	}
	add_numbers(pprof, pprof_Sample_location_id_tag);
}

/* The format wants a value for every event in every sample. A zero is one zero byte. */
static void add_values(struct pprof *pprof, const struct profile_row *const *rows, size_t count)
{
	uint64_t samples = 0;
	ptrdiff_t written = 0;

	for (size_t i = 0; i < count; i++)
		samples += rows[i]->samples;
	pprof_encode_number(&pprof->numbers, samples);
	for (size_t i = 0; i < count; i++) {
		strbuf_repeat(&pprof->numbers, 0, (ptrdiff_t)rows[i]->metric->index - written);
		pprof_encode_number(&pprof->numbers, rows[i]->period);
		written = (ptrdiff_t)rows[i]->metric->index + 1;
	}
	strbuf_repeat(&pprof->numbers, 0,
		      (ptrdiff_t)pprof->samples->profile->metrics.count - written);
	add_numbers(pprof, pprof_Sample_value_tag);
}

static void encode_label(struct pprof *pprof, struct strbuf *out, const char *key, const char *text,
			 int64_t number)
{
	pprof_Label label = { .key = string(pprof, key), .num = number };

	label.str = string(pprof, text);
	pprof_encode_message(out, pprof_Sample_label_tag, pprof_Label_fields, &label);
}

static bool have_same_labels(const struct profile_row *a, const struct profile_row *b)
{
	return a->thread == b->thread && a->comm == b->comm && a->activity == b->activity;
}

static bool are_labels_of(const void *labels, const void *row)
{
	return have_same_labels(((const struct labels *)labels)->row, row);
}

static void add_labels(struct pprof *pprof, const struct profile_row *row)
{
	const uint64_t key = hash_pair((uintptr_t)row->comm, row->thread->index);
	struct labels *labels = table_find(&pprof->labels, key, are_labels_of, row);

	if (!labels) {
		AUTO_STRBUF struct strbuf out = { 0 };

		encode_label(pprof, &out, "thread", row->comm->text, 0);
		encode_label(pprof, &out, "pid", NULL, row->thread->pid);
		encode_label(pprof, &out, "tid", NULL, row->thread->tid);
		if (row->activity)
			encode_label(pprof, &out, "state", export_row_activity(row), 0);
		labels = arena_alloc(&pprof->arena, sizeof(*labels) + out.length);
		*labels = (struct labels){ row, out.length };
		memcpy(labels->bytes, out.bytes, out.length);
		table_add(&pprof->labels, key, labels);
	}
	strbuf_add(&pprof->sample, labels->bytes, labels->size);
}

static void write_sample(struct pprof *pprof, const struct profile_row *const *rows, size_t count)
{
	pprof->sample.length = 0;
	add_locations(pprof, rows[0]->stack);
	add_values(pprof, rows, count);
	add_labels(pprof, rows[0]);
	pprof_append_encoded(&pprof->stream, pprof_Profile_sample_tag, &pprof->sample);
}

static int compare_rows(const void *left, const void *right)
{
	const struct profile_row *a = *(struct profile_row *const *)left;
	const struct profile_row *b = *(struct profile_row *const *)right;

	if (a->stack != b->stack)
		return COMPARE(a->stack->index, b->stack->index);
	if (a->thread != b->thread)
		return COMPARE(a->thread->index, b->thread->index);
	if (a->metric != b->metric)
		return COMPARE(a->metric->index, b->metric->index);
	return COMPARE(a->index, b->index);
}

static bool can_follow(const struct profile_row *row, const struct profile_row *before)
{
	return row->stack == before->stack && have_same_labels(row, before) &&
	       row->metric->index > before->metric->index;
}

/* The events of one stack share a sample, since each sample is as long as the list of events. */
static void write_samples(struct pprof *pprof)
{
	const struct profile *profile = pprof->samples->profile;
	VECTOR(const struct profile_row *) rows = { 0 };

	vector_for_each(row, &profile->rows)
		vector_push(&rows, *row);
	if (profile->metrics.count > 1)
		vector_sort(&rows, compare_rows);
	for (size_t first = 0, end = 1; first < rows.count; first = end++) {
		while (end < rows.count && can_follow(rows.items[end], rows.items[end - 1]))
			end++;
		prefetch(rows.items[MIN(end + 12, rows.count - 1)]->stack);
		stack_prefetch_frames(rows.items[MIN(end + 4, rows.count - 1)]->stack);
		write_sample(pprof, rows.items + first, end - first);
	}
	vector_deinit(&rows);
}

static pprof_ValueType value_type(struct pprof *pprof, const struct metric *metric)
{
	const int64_t type = string(pprof, metric->name);

	return (pprof_ValueType){ type, string(pprof, metric->is_time ? "nanoseconds" : "count") };
}

static void write_value_type(struct pprof *pprof, const struct metric *metric)
{
	const pprof_ValueType type = value_type(pprof, metric);

	APPEND(pprof, sample_type, pprof_ValueType, &type);
}

static bool is_program(const struct frame *frame)
{
	return frame->map && frame->dso->kind == DSO_USER && !strstr(frame->dso->short_name, ".so");
}

/* pprof takes the first mapping for the program's own. */
static void put_program_first(struct pprof *pprof)
{
	const struct frame *program = NULL;
	uint64_t most = 0;

	vector_for_each(row, &pprof->samples->profile->rows) {
		if ((*row)->samples > most && is_program((*row)->stack->leaf)) {
			program = (*row)->stack->leaf;
			most = (*row)->samples;
		}
	}
	if (program)
		mapping_of(pprof, program->map);
}

static pprof_Profile describe(struct pprof *pprof)
{
	const struct export_samples *samples = pprof->samples;
	const struct metric *metric = samples->profile->metrics.items[0];
	pprof_Profile profile = { .has_period_type = true };

	profile.time_nanos = (int64_t)export_start_date(samples->profile);
	profile.duration_nanos =
		(int64_t)(samples->profile->last_time - samples->profile->first_time);
	profile.period_type = value_type(pprof, metric);
	profile.period = metric->samples ? (int64_t)(metric->weight / metric->samples) : 0;
	profile.default_sample_type = string(pprof, export_metric(samples).name);
	return profile;
}

void export_pprof(const struct export_samples *samples, struct output *output)
{
	struct pprof pprof = { .samples = samples };

	pprof_stream_init(&pprof.stream, output, samples->profile->session->options.jobs);
	write_value_type(&pprof, &(struct metric){ .name = "samples" });
	vector_for_each(metric, &samples->profile->metrics)
		write_value_type(&pprof, *metric);
	put_program_first(&pprof);
	write_samples(&pprof);
	vector_for_each(mapping, &pprof.mappings)
		APPEND(&pprof, mapping, pprof_Mapping, *mapping);

	const pprof_Profile profile = describe(&pprof);

	pprof_stream_finish(&pprof.stream, &profile);
	vector_deinit(&pprof.mappings);
	vector_deinit(&pprof.location_of_frame);
	strbuf_deinit(&pprof.sample);
	strbuf_deinit(&pprof.numbers);
	strbuf_deinit(&pprof.location);
	strbuf_deinit(&pprof.line);
	table_deinit(&pprof.mapping_of_range);
	table_deinit(&pprof.functions);
	table_deinit(&pprof.function_ids);
	table_deinit(&pprof.labels);
	arena_deinit(&pprof.arena);
}
