/* The Firefox Profiler's "gecko" format, with a track for each thread. */
#include "ui/export/writers.h"
#include "ui/text/json-line.h"
#include "ui/text/json.h"
#include "util/base/text.h"

#define GECKO_VERSION 24

/* The format has no weights, so stretches of time become evenly spaced samples. */
#define FINEST_INTERVAL (10 * NS_PER_US)
#define MOST_RESAMPLED 500000

/* A row of a thread's stack table. Numbers here count from 1, and 0 is none. */
struct call_row {
	uint32_t caller, frame;
	uint32_t latest_callee; /* most often the next one wanted, which spares a look-up */
};

struct thread_tables {
	VECTOR(const struct function *) frames;
	VECTOR(struct call_row) stacks; /* the first stands above all roots */
	struct table stack_of_call;	/* to numbers */
	VECTOR(uint32_t) way;		/* the stack at each step of the latest path */
};

struct gecko {
	const struct export_samples *samples;
	struct json_writer json;
	struct functions functions;
	struct function_path path;
	uint64_t interval;
	VECTOR(uint32_t) frame_of_function; /* in the thread being written */
	uint32_t *stack_of_row;		    /* a row has one thread */
};

static uint32_t frame_of(struct gecko *gecko, struct thread_tables *tables,
			 const struct function *function)
{
	uint32_t *frame = vector_at(&gecko->frame_of_function, function->index);

	if (!*frame) {
		vector_push(&tables->frames, function);
		*frame = (uint32_t)tables->frames.count;
	}
	return *frame;
}

static uint32_t callee_of(struct thread_tables *tables, uint32_t caller, uint32_t frame)
{
	const uint64_t key = (uint64_t)caller << 32 | frame;
	uint32_t callee = tables->stacks.items[caller].latest_callee;

	if (callee && tables->stacks.items[callee].frame == frame)
		return callee;
	callee = callee ? (uint32_t)(uintptr_t)table_get(&tables->stack_of_call, key) : 0;
	if (!callee) {
		callee = (uint32_t)tables->stacks.count;
		vector_push(&tables->stacks, (struct call_row){ caller, frame });
		table_add(&tables->stack_of_call, key, (void *)(uintptr_t)callee);
	}
	return tables->stacks.items[caller].latest_callee = callee;
}

static uint32_t stack_of(struct gecko *gecko, struct thread_tables *tables,
			 const struct profile_row *row)
{
	const struct function_path *path = &gecko->path;
	uint32_t *stack = &gecko->stack_of_row[row->index];

	if (*stack)
		return *stack;
	export_row_path(gecko->samples, row, false, &gecko->functions, &gecko->path);
	tables->way.count = MIN(tables->way.count, path->kept);
	*stack = tables->way.count ? *vector_last(&tables->way) : 0;
	for (size_t i = tables->way.count; i < path->steps.count; i++) {
		*stack = callee_of(tables, *stack, frame_of(gecko, tables, path->steps.items[i]));
		vector_push(&tables->way, *stack);
	}
	return *stack;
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

static void write_samples(struct gecko *gecko, struct thread_tables *tables,
			  const struct time_track *track)
{
	uint64_t owed = gecko->interval / 2, time = 0;

	begin_table(&gecko->json, "samples", "stack time responsiveness");
	for (size_t i = 0; i < track->moments.count; i++) {
		const struct moment *moment = export_moment_in_turn(track, i);
		const uint64_t start = moment->time - gecko->samples->profile->first_time;

		owed += gecko->samples->profile->options->are_durations ? moment->weight
									: gecko->interval;
		for (uint64_t offset = 0; owed >= gecko->interval; offset += gecko->interval) {
			struct strbuf *out = json_next_line(&gecko->json);

			owed -= gecko->interval;
			time = MAX(time, start + offset);
			strbuf_add_char(out, '[');
			json_put_unsigned(out, NULL, stack_of(gecko, tables, moment->row) - 1);
			json_put_real(out, NULL, (double)time / NS_PER_MS);
			json_put_raw(out, NULL, "0]");
		}
	}
	end_table(&gecko->json);
}

static void write_stacks(struct json_writer *json, const struct thread_tables *tables)
{
	begin_table(json, "stackTable", "prefix frame");
	for (size_t i = 1; i < tables->stacks.count; i++) {
		const struct call_row *row = &tables->stacks.items[i];
		struct strbuf *out = json_next_line(json);

		strbuf_add_char(out, '[');
		json_put_if_known(out, NULL, row->caller, row->caller - 1);
		json_put_unsigned(out, NULL, row->frame - 1);
		strbuf_add_char(out, ']');
	}
	end_table(json);
}

/* A frame's name is the string with its own number, and its category is its kind. */
static void write_frames(struct json_writer *json, const struct thread_tables *tables)
{
	AUTO_STRBUF struct strbuf location = { 0 };

	begin_table(json, "frameTable",
		    "location relevantForJS innerWindowID implementation optimizations line column "
		    "category subcategory");
	for (size_t i = 0; i < tables->frames.count; i++) {
		struct strbuf *out = json_next_line(json);

		strbuf_add_char(out, '[');
		json_put_unsigned(out, NULL, i);
		json_put_raw(out, NULL, "false,0,null,null,null,null");
		json_put_unsigned(out, NULL, tables->frames.items[i]->kind);
		json_put_raw(out, NULL, "0]");
	}
	end_table(json);

	json_begin_array(json, "stringTable");
	vector_for_each(function, &tables->frames) {
		location.length = 0;
		strbuf_add_text(&location, (*function)->name);
		if ((*function)->dso)
			strbuf_addf(&location, " (in %s)", (*function)->dso->short_name);
		json_put_text(json_next_line(json), NULL, strbuf_text(&location));
	}
	json_end(json);
}

static void write_thread(struct gecko *gecko, const struct time_track *track)
{
	const struct profile_row *row = vector_last(&track->moments)->row;
	struct json_writer *json = &gecko->json;
	struct thread_tables tables = { 0 };

	vector_add(&tables.stacks);
	json_begin_object(json, NULL);
	json_write(json, "name", json_text(row->comm->text));
	json_write(json, "pid", json_signed(row->thread->pid));
	json_write(json, "tid", json_signed(row->thread->tid));
	json_write(json, "processType", json_text("default"));
	json_write(json, "registerTime", json_unsigned(0));
	json_write(json, "unregisterTime", NULL);
	write_samples(gecko, &tables, track);
	write_stacks(json, &tables);
	write_frames(json, &tables);
	begin_table(json, "markers", "name startTime endTime phase category data");
	end_table(json);
	json_end(json);

	vector_for_each(function, &tables.frames)
		gecko->frame_of_function.items[(*function)->index] = 0;
	vector_deinit(&tables.frames);
	vector_deinit(&tables.stacks);
	table_deinit(&tables.stack_of_call);
	vector_deinit(&tables.way);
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

	gecko.stack_of_row = xcalloc(samples->profile->rows.count, sizeof(*gecko.stack_of_row));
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
	free(gecko.stack_of_row);
	vector_deinit(&gecko.frame_of_function);
	function_path_deinit(&gecko.path);
	functions_deinit(&gecko.functions);
}
