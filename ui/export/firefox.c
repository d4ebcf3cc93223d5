/* The Firefox Profiler's "gecko" format, with a track for each thread. */
#include "ui/export/writers.h"
#include "ui/text/json.h"
#include "util/base/text.h"

#define GECKO_VERSION 24

/* The format has no weights, so stretches of time become evenly spaced samples. */
#define FINEST_INTERVAL (10 * NS_PER_US)
#define MOST_RESAMPLED 500000

/* A row of a thread's frame table or stack table. */
struct numbered {
	const struct function *function;
	const struct numbered *caller; /* of a stack; NULL at its root */
	uint32_t number, frame;
};

struct numbering {
	VECTOR(struct numbered *) list;
	struct table by_key;
};

struct thread_tables {
	struct numbering frames, stacks;
	struct table stack_of_row;
	struct arena arena;
};

struct gecko {
	const struct export_samples *samples;
	struct json_writer json;
	struct functions functions;
	struct function_path path;
	uint64_t interval;
};

static struct numbered *number(struct thread_tables *tables, struct numbering *numbering,
			       const struct numbered *caller, const struct function *function)
{
	const uint64_t key = (uint64_t)(caller ? caller->number + 1 : 0) << 32 | function->index;
	struct numbered *row = table_get(&numbering->by_key, key);

	if (!row) {
		row = ARENA_NEW(&tables->arena, struct numbered);
		*row = (struct numbered){ function, caller, (uint32_t)numbering->list.count };
		table_add(&numbering->by_key, key, row);
		vector_push(&numbering->list, row);
	}
	return row;
}

static const struct numbered *stack_of(struct gecko *gecko, struct thread_tables *tables,
				       const struct profile_row *row)
{
	struct numbered *stack = table_get(&tables->stack_of_row, row->index);

	if (stack)
		return stack;
	export_row_path(gecko->samples, row, false, &gecko->functions, &gecko->path);
	vector_for_each(step, &gecko->path.steps) {
		stack = number(tables, &tables->stacks, stack, *step);
		stack->frame = number(tables, &tables->frames, NULL, *step)->number;
	}
	table_add(&tables->stack_of_row, row->index, stack);
	return stack;
}

static struct json_object *milliseconds(uint64_t nanoseconds)
{
	return json_real((double)nanoseconds / NS_PER_MS);
}

static void begin_table(struct json_writer *json, const char *key, const char *columns)
{
	AUTO_STRBUF struct strbuf column = { 0 };
	struct json_object *schema = json_new_object();

	for (uint64_t position = 0; text_next_item(&columns, ' ', &column); position++)
		json_set(schema, strbuf_text(&column), json_unsigned(position));
	json_begin_object(json, key);
	json_write(json, "schema", schema);
	json_begin_array(json, "data");
}

static void end_table(struct json_writer *json)
{
	json_end(json);
	json_end(json);
}

#define WRITE_ROW(json, ...)                                     \
	write_row(json, (struct json_object *[]){ __VA_ARGS__ }, \
		  sizeof((struct json_object *[]){ __VA_ARGS__ }) / sizeof(void *))

static void write_row(struct json_writer *json, struct json_object *const *cells, size_t count)
{
	struct json_object *row = json_new_array();

	for (size_t i = 0; i < count; i++)
		json_push(row, cells[i]);
	json_write(json, NULL, row);
}

static void write_samples(struct gecko *gecko, struct thread_tables *tables,
			  const struct time_track *track)
{
	uint64_t owed = gecko->interval / 2, time = 0;

	begin_table(&gecko->json, "samples", "stack time responsiveness");
	vector_for_each(moment, &track->moments) {
		const uint64_t start = moment->time - gecko->samples->profile->first_time;

		owed += gecko->samples->profile->options->are_durations ? moment->weight
									: gecko->interval;
		for (uint64_t offset = 0; owed >= gecko->interval; offset += gecko->interval) {
			owed -= gecko->interval;
			time = MAX(time, start + offset);
			WRITE_ROW(&gecko->json,
				  json_unsigned(stack_of(gecko, tables, moment->row)->number),
				  milliseconds(time), json_unsigned(0));
		}
	}
	end_table(&gecko->json);
}

static void write_stacks(struct json_writer *json, const struct numbering *stacks)
{
	begin_table(json, "stackTable", "prefix frame");
	vector_for_each(stack, &stacks->list) {
		const struct numbered *caller = (*stack)->caller;

		WRITE_ROW(json, caller ? json_unsigned(caller->number) : NULL,
			  json_unsigned((*stack)->frame));
	}
	end_table(json);
}

/* A frame's name is the string with its own number, and its category is its kind. */
static void write_frames(struct json_writer *json, const struct numbering *frames)
{
	begin_table(json, "frameTable",
		    "location relevantForJS innerWindowID implementation optimizations line column "
		    "category subcategory");
	vector_for_each(frame, &frames->list)
		WRITE_ROW(json, json_unsigned((*frame)->number), json_boolean(false),
			  json_unsigned(0), NULL, NULL, NULL, NULL,
			  json_unsigned((*frame)->function->kind), json_unsigned(0));
	end_table(json);

	json_begin_array(json, "stringTable");
	vector_for_each(frame, &frames->list) {
		const struct function *function = (*frame)->function;
		AUTO_FREE char *location = function->dso ? xasprintf("%s (in %s)", function->name,
								     function->dso->short_name)
							 : xstrdup(function->name);

		json_write(json, NULL, json_text(location));
	}
	json_end(json);
}

static void numbering_deinit(struct numbering *numbering)
{
	vector_deinit(&numbering->list);
	table_deinit(&numbering->by_key);
}

static void write_thread(struct gecko *gecko, const struct time_track *track)
{
	const struct profile_row *row = vector_last(&track->moments)->row;
	struct json_writer *json = &gecko->json;
	struct thread_tables tables = { 0 };

	json_begin_object(json, NULL);
	json_write(json, "name", json_text(row->comm->text));
	json_write(json, "pid", json_signed(row->thread->pid));
	json_write(json, "tid", json_signed(row->thread->tid));
	json_write(json, "processType", json_text("default"));
	json_write(json, "registerTime", json_unsigned(0));
	json_write(json, "unregisterTime", NULL);
	write_samples(gecko, &tables, track);
	write_stacks(json, &tables.stacks);
	write_frames(json, &tables.frames);
	begin_table(json, "markers", "name startTime endTime phase category data");
	end_table(json);
	json_end(json);

	numbering_deinit(&tables.frames);
	numbering_deinit(&tables.stacks);
	table_deinit(&tables.stack_of_row);
	arena_deinit(&tables.arena);
}

static struct json_object *new_categories(void)
{
	static const char *const colours[FUNCTION_KIND_COUNT] = {
		[FUNCTION_USER] = "orange",	  [FUNCTION_KERNEL] = "blue",
		[FUNCTION_INLINED] = "lightblue", [FUNCTION_JIT] = "green",
		[FUNCTION_LABEL] = "grey",
	};
	struct json_object *categories = json_new_array();

	for (enum function_kind kind = 0; kind < FUNCTION_KIND_COUNT; kind++) {
		struct json_object *category = json_new_object(), *subcategories = json_new_array();

		json_push(subcategories, json_text("Other"));
		json_set(category, "name", json_text(function_kind_name(kind)));
		json_set(category, "color", json_text(colours[kind]));
		json_set(category, "subcategories", subcategories);
		json_push(categories, category);
	}
	return categories;
}

static void write_meta(struct gecko *gecko)
{
	const struct export_samples *samples = gecko->samples;
	struct json_object *meta = json_new_object();

	json_set(meta, "version", json_unsigned(GECKO_VERSION));
	json_set(meta, "interval", milliseconds(gecko->interval));
	json_set(meta, "startTime", milliseconds(export_start_date(samples->profile)));
	json_set(meta, "shutdownTime", NULL);
	json_set(meta, "processType", json_unsigned(0));
	json_set(meta, "product", json_text(samples->chosen->name));
	json_set(meta, "stackwalk", json_unsigned(1));
	json_set(meta, "debug", json_unsigned(0));
	json_set(meta, "gcpoison", json_unsigned(0));
	json_set(meta, "asyncstack", json_unsigned(1));
	json_set(meta, "presymbolicated", json_boolean(true));
	json_set(meta, "markerSchema", json_new_array());
	json_set(meta, "categories", new_categories());
	json_write(&gecko->json, "meta", meta);
}

static uint64_t choose_interval(const struct export_samples *samples)
{
	const struct metric *metric = samples->chosen;
	uint64_t interval = FINEST_INTERVAL;

	if (!samples->profile->options->are_durations)
		return metric->is_time && metric->weight > metric->samples && metric->samples
			       ? metric->weight / metric->samples
			       : NS_PER_MS;
	while (metric->weight / interval > MOST_RESAMPLED)
		interval *= 10;
	return interval;
}

void export_firefox(const struct export_samples *samples, struct output *output)
{
	struct gecko gecko = { samples, .json.output = output,
			       .interval = choose_interval(samples) };

	json_begin_object(&gecko.json, NULL);
	write_meta(&gecko);
	json_write(&gecko.json, "libs", json_new_array());
	json_write(&gecko.json, "processes", json_new_array());
	json_write(&gecko.json, "pausedRanges", json_new_array());
	json_begin_array(&gecko.json, "threads");
	vector_for_each(track, &samples->chosen->tracks) {
		if (track->moments.count)
			write_thread(&gecko, track);
	}
	json_end(&gecko.json);
	json_end(&gecko.json);
	function_path_deinit(&gecko.path);
	functions_deinit(&gecko.functions);
}
