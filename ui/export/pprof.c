/* pprof's profile: a value for each event, and a location for each frame. */
#include "ui/export/pprof-stream.h"
#include "ui/export/writers.h"
#include "util/base/text.h"
#include "util/callchain/functions.h"

#define APPEND(pprof, field, type, message) \
	pprof_append(&(pprof)->stream, pprof_Profile_##field##_tag, type##_fields, message)

struct pprof {
	const struct export_samples *samples;
	struct pprof_stream stream;

	VECTOR(pprof_Mapping *) mappings;
	struct table mapping_of_range, functions;
	VECTOR(uint64_t) location_of_frame; /* 0 until it has been written */
	uint64_t location_count;

	VECTOR(uint64_t) locations;
	VECTOR(pprof_Line) lines;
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

static uint64_t function_id(struct pprof *pprof, const struct call *call, const char *file)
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

static void find_lines(struct pprof *pprof, const struct frame *frame, pprof_Mapping *mapping)
{
	const bool inlines = stacks_options(pprof->samples->profile->stacks)->inlines;

	for (size_t level = 0; level < frame_call_count(frame, inlines); level++) {
		const struct call call = frame_call(frame, inlines, level);
		const struct source_line source = call_source_line(&call);

		if (!call.symbol && !frame_is_in_unnamed_function(frame))
			continue;
		vector_push(&pprof->lines,
			    (pprof_Line){ function_id(pprof, &call, source.file), source.line });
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
	pprof_Location location = { .id = ++pprof->location_count,
				    .address = frame->address - frame->is_return_address };

	pprof->lines.count = 0;
	if (frame->map) {
		pprof_Mapping *mapping = mapping_of(pprof, frame->map);

		location.mapping_id = mapping->id;
		location.address += mapping->memory_start - frame->map->offset;
		find_lines(pprof, frame, mapping);
	}
	location.line = pprof->lines.items;
	location.line_count = (pb_size_t)pprof->lines.count;
	APPEND(pprof, location, pprof_Location, &location);
	return location.id;
}

static void find_locations(struct pprof *pprof, const struct stack *stack)
{
	const struct frame *const *frames = stack->depth ? stack->frames : &stack->leaf;

	pprof->locations.count = 0;
	for (size_t i = 0; i < MIN(MAX(stack->depth, 1), PB_SIZE_MAX); i++) {
		uint64_t *id = vector_at(&pprof->location_of_frame, frames[i]->index);

		if (!*id)
			*id = write_location(pprof, frames[i]);
		vector_push(&pprof->locations, *id);
	}
}

static void add_label(struct pprof *pprof, pprof_Sample *sample, const char *key, const char *text,
		      int64_t number)
{
	pprof_Label *label = &sample->label[sample->label_count++];

	label->key = string(pprof, key);
	label->str = string(pprof, text);
	label->num = number;
}

static void write_samples(struct pprof *pprof)
{
	const size_t value_count = 1 + pprof->samples->profile->metrics.count;
	AUTO_FREE int64_t *values = xcalloc(value_count, sizeof(*values));

	vector_for_each(slot, &pprof->samples->profile->rows) {
		const struct profile_row *row = *slot;
		pprof_Sample sample = { .value = values, .value_count = (pb_size_t)value_count };

		find_locations(pprof, row->stack);
		sample.location_id = pprof->locations.items;
		sample.location_id_count = (pb_size_t)pprof->locations.count;
		add_label(pprof, &sample, "thread", row->comm->text, 0);
		add_label(pprof, &sample, "pid", NULL, row->thread->pid);
		add_label(pprof, &sample, "tid", NULL, row->thread->tid);
		if (row->activity)
			add_label(pprof, &sample, "state", export_row_activity(row), 0);
		values[0] = (int64_t)row->samples;
		values[1 + row->metric->index] = (int64_t)row->period;
		APPEND(pprof, sample, pprof_Sample, &sample);
		values[1 + row->metric->index] = 0;
	}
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

	pprof_stream_init(&pprof.stream);
	write_value_type(&pprof, &(struct metric){ .name = "samples" });
	vector_for_each(metric, &samples->profile->metrics)
		write_value_type(&pprof, *metric);
	put_program_first(&pprof);
	write_samples(&pprof);
	vector_for_each(mapping, &pprof.mappings)
		APPEND(&pprof, mapping, pprof_Mapping, *mapping);

	const pprof_Profile profile = describe(&pprof);

	pprof_stream_finish(&pprof.stream, &profile, output);
	vector_deinit(&pprof.mappings);
	vector_deinit(&pprof.location_of_frame);
	vector_deinit(&pprof.locations);
	vector_deinit(&pprof.lines);
	table_deinit(&pprof.mapping_of_range);
	table_deinit(&pprof.functions);
	arena_deinit(&pprof.arena);
}
