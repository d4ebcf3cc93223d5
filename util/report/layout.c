#include "util/report/layout.h"

#include "util/base/text.h"
#include "util/hist/sort-field.h"

#define DEFAULT_TIME_QUANTUM (100 * NS_PER_MS)
#define DEFAULT_PARENT "^sys_|^do_page_fault"
#define MOST_WIDTH 4096

static const char *const default_sorts[] = {
	[PROFILE_SAMPLES] = "comm,dso,symbol",
	[PROFILE_MEMORY] =
		"local_weight,mem,sym,dso,symbol_daddr,dso_daddr,snoop,tlb,locked,blocked,local_ins_lat",
	[PROFILE_BRANCHES] = "comm,dso_from,symbol_from,symbol_to,cycles",
	[PROFILE_BLOCKS] = "block,block_dso",
	[PROFILE_BRANCH_HISTORY] = "srcline,symbol,dso",
};

static bool has_only_tracepoints(const struct recording *recording)
{
	vector_for_each(event, &recording->events.list) {
		if (!(*event)->tracepoint || !event_samples(*event, PERF_SAMPLE_RAW))
			return false;
	}
	return recording->events.list.count;
}

/* A list that starts with + extends the default one. */
static bool replaces_default(const char *list)
{
	return list && list[0] != '+';
}

static const char *sort_text(struct layout *layout, const struct recording *recording)
{
	const struct hist_options *options = &layout->options;
	AUTO_STRBUF struct strbuf text = { 0 };

	if (replaces_default(options->sort))
		return options->sort;
	if (!options->sort && replaces_default(options->fields))
		return "";
	if (options->unit == PROFILE_SAMPLES && !options->weighs_waits &&
	    has_only_tracepoints(recording))
		strbuf_add_text(&text, options->raw_trace ? "trace_fields" : "trace");
	else
		strbuf_add_text(&text, options->default_sort ?: default_sorts[options->unit]);
	if (options->sort)
		strbuf_addf(&text, ",%s", options->sort + 1);
	return arena_strdup(&layout->arena, strbuf_text(&text));
}

static void add_measure(struct hist_columns *columns, enum measure measure, bool wanted)
{
	if (wanted)
		hist_columns_add(columns, &(struct hist_column){ .measure = measure });
}

static bool has_measure(const struct hist_columns *columns, enum measure measure)
{
	return hist_columns_have(columns, &(struct hist_column){ .measure = measure });
}

static bool has_latency(const struct hist_columns *columns)
{
	return has_measure(columns, MEASURE_LATENCY) ||
	       has_measure(columns, MEASURE_CHILDREN_LATENCY);
}

/* Overhead and latency, with children and without, but for those that `placed` has. */
static void add_shares(const struct layout *layout, struct hist_columns *columns,
		       const struct hist_columns *sort, const struct hist_columns *placed)
{
	static const enum measure orders[][4] = {
		{ MEASURE_CHILDREN, MEASURE_CHILDREN_LATENCY, MEASURE_OVERHEAD, MEASURE_LATENCY },
		{ MEASURE_CHILDREN_LATENCY, MEASURE_CHILDREN, MEASURE_LATENCY, MEASURE_OVERHEAD },
	};
	const bool by_latency = layout->options.by_latency;
	/* Without --latency, the kind that --sort names keeps the other out. */
	const bool wants_overhead =
		!has_latency(sort) || (by_latency && columns == &layout->columns);
	const bool wants_latency = by_latency || (layout->latency == LATENCY_IF_PARALLEL &&
						  !has_measure(sort, MEASURE_OVERHEAD));

	for (size_t i = 0; i < ARRAY_SIZE(orders[0]); i++) {
		const enum measure measure = orders[by_latency][i];

		add_measure(columns, measure,
			    (measure_is_latency(measure) ? wants_latency : wants_overhead) &&
				    !has_measure(placed, measure));
	}
}

static void add_default_measures(struct layout *layout, const struct hist_columns *sort)
{
	const struct hist_options *options = &layout->options;
	const bool blocks = options->unit == PROFILE_BLOCKS;

	for (enum measure measure = MEASURE_CYCLES_SHARE; measure <= MEASURE_MEAN_CYCLES; measure++)
		add_measure(&layout->columns, measure, blocks);
	if (!blocks)
		add_shares(layout, &layout->columns, sort, &(const struct hist_columns){ 0 });
	add_measure(&layout->columns, MEASURE_LATENCY, has_measure(sort, MEASURE_LATENCY));
	add_measure(&layout->columns, MEASURE_KERNEL, options->show_cpu_modes);
	add_measure(&layout->columns, MEASURE_USER, options->show_cpu_modes);
	add_measure(&layout->columns, MEASURE_SAMPLES, options->show_samples);
	add_measure(&layout->columns, MEASURE_PERIOD, options->show_period);
}

/* Overhead orders first, unless --sort gives it a place or --fields takes over. */
static void arrange(struct layout *layout, const struct hist_columns *sort,
		    const struct hist_columns *fields)
{
	if (!replaces_default(layout->options.fields)) {
		add_default_measures(layout, sort);
		add_shares(layout, &layout->order, sort, sort);
	}
	hist_columns_add_all(&layout->columns, fields);
	hist_columns_add_all(&layout->columns, sort);
	hist_columns_add_all(&layout->order, sort);
	hist_columns_add_all(&layout->order, fields);
}

static void drop_children(struct hist_columns *columns)
{
	size_t kept = 0;

	vector_for_each(column, &columns->list) {
		if (column->measure != MEASURE_CHILDREN &&
		    column->measure != MEASURE_CHILDREN_LATENCY)
			columns->list.items[kept++] = *column;
	}
	columns->list.count = kept;
}

/* Numbers the levels that have keys from 0, or makes them one. Returns their number. */
static unsigned settle_levels(struct hist_columns *columns, bool hierarchy)
{
	unsigned count = 0, previous = 0;

	vector_for_each(column, &columns->list) {
		if (!column->key)
			continue;
		count += !count || (hierarchy && column->level != previous);
		previous = column->level;
		column->level = count - 1;
	}
	return MAX(count, 1);
}

static bool has_types(const struct hist_columns *columns)
{
	vector_for_each(column, &columns->list) {
		if (column->key && (column->key->facts & FACT_DATA_TYPE))
			return true;
	}
	return false;
}

static void apply_styles(struct layout *layout, struct hist_columns *columns)
{
	const struct hist_options *options = &layout->options;
	const unsigned style = (options->call_graph.full_paths ? STYLE_FULL_PATHS : 0) |
			       (options->nanoseconds ? STYLE_NANOSECONDS : 0) |
			       (options->raw_trace ? STYLE_RAW_TRACE : 0) |
			       (options->verbose ? STYLE_VERBOSE : 0);

	vector_for_each(column, &columns->list) {
		if (column->key == sort_key_find("symoff") && has_types(&layout->order))
			column->key = &accessing_instruction_key;
		if (column->key)
			column->key = sort_key_in_style(column->key, style, &layout->arena);
	}
}

static bool can_weigh_latency(const struct hist_options *options, const struct recording *recording)
{
	return options->may_weigh_latency && options->unit == PROFILE_SAMPLES &&
	       parallelism_is_recorded(recording);
}

static struct error *choose_columns(struct layout *layout, const struct recording *recording)
{
	const struct hist_options *options = &layout->options;
	const char *field_text = options->fields ? options->fields + (*options->fields == '+') : "";
	struct hist_columns sort = { 0 }, fields = { .takes_breakdowns = options->has_breakdowns };
	struct error *error;

	layout->sort = sort_text(layout, recording);
	error = error_wrap(hist_columns_parse(&sort, layout->sort, recording, &layout->arena),
			   "--sort");
	if (!error)
		error = error_wrap(
			hist_columns_parse(&fields, field_text, recording, &layout->arena),
			"--fields");
	if (options->parent)
		hist_columns_add(&sort, &(struct hist_column){ .key = sort_key_find("parent"),
							       .level = UINT32_MAX });
	if (options->by_latency || has_latency(&sort) || has_latency(&fields))
		layout->latency = LATENCY_ALWAYS;
	else if (can_weigh_latency(options, recording) && parallelism_was_asked_for(recording))
		layout->latency = LATENCY_IF_PARALLEL;
	arrange(layout, &sort, &fields);
	vector_deinit(&sort.list);
	vector_deinit(&fields.list);
	if (!layout->children) {
		drop_children(&layout->columns);
		drop_children(&layout->order);
	}
	settle_levels(&layout->columns, options->hierarchy);
	layout->levels = settle_levels(&layout->order, options->hierarchy);
	if (!error && !layout->columns.list.count)
		return error_new(ERR_USAGE, "--fields: no column is left to show");
	return error;
}

static struct error *fix_widths(struct layout *layout)
{
	AUTO_STRBUF struct strbuf item = { 0 };
	const char *rest = layout->options.widths;

	for (size_t i = 0; text_next_item(&rest, ',', &item); i++) {
		uint64_t width;

		if (!text_to_u64(strbuf_text(&item), 10, &width) || width > MOST_WIDTH)
			return error_new(ERR_USAGE, "--column-widths: '%s' is not a width up to %d",
					 strbuf_text(&item), MOST_WIDTH);
		if (i < layout->columns.list.count)
			layout->columns.list.items[i].fixed_width = (int)width;
	}
	return NULL;
}

static struct error *note_needs(struct layout *layout, const struct sort_key *key)
{
	struct profile_options *needs = &layout->needs;
	const struct payload_field *field = sort_key_field(key);

	if ((key->facts & FACT_BRANCH) && needs->unit != PROFILE_BRANCHES &&
	    needs->unit != PROFILE_BLOCKS)
		return error_new(ERR_USAGE, "the key '%s' needs branches: record with -b",
				 key->name);
	if ((key->facts & FACT_DATA_TYPE) && needs->unit != PROFILE_SAMPLES &&
	    needs->unit != PROFILE_MEMORY)
		return error_new(ERR_USAGE,
				 "the key '%s' does not work on branches; add --no-branch-stack",
				 key->name);
	needs->facts |= key->facts;
	if (key->reads_source)
		needs->detail = FRAME_LINES;
	if (field)
		vector_push(&needs->fields, field->field);
	else if (key->facts & FACT_PAYLOAD)
		needs->whole_payloads = true;
	return NULL;
}

static struct error *work_out_needs(struct layout *layout)
{
	const struct hist_options *options = &layout->options;

	layout->needs = (struct profile_options){
		.unit = options->unit,
		.thread_counts = options->thread_counts,
		.time_quantum =
			options->time_quantum ? options->time_quantum : DEFAULT_TIME_QUANTUM,
		.detail = layout->call_graph.key == CALL_KEY_FUNCTION ? FRAME_NAMES : FRAME_LINES,
	};
	vector_for_each(column, &layout->order.list) {
		if (column->key)
			TRY(note_needs(layout, column->key));
		layout->needs.facts |= measure_info(column->measure)->facts;
		layout->sums_memory |= measure_info(column->measure)->facts != 0;
	}
	if (options->operations)
		layout->needs.facts |= FACT_DATA_SRC;
	/* Without memory events, the instruction tells a load from a store. */
	if (options->unit == PROFILE_SAMPLES &&
	    (options->operations || has_measure(&layout->order, MEASURE_OPERATION)))
		layout->needs.facts |= FACT_DATA_TYPE;
	return NULL;
}

static struct error *check_parallelism(struct layout *layout, const struct recording *recording)
{
	const struct hist_options *options = &layout->options;
	struct ranges *levels = &layout->selection.parallelism;

	if (options->parallelism)
		TRY(error_wrap(ranges_parse(levels, options->parallelism, LIMIT_CPUS),
			       "--parallelism"));
	if (ranges_contain(levels, 0))
		return error_new(ERR_USAGE, "--parallelism: levels start at 1");
	if (layout->latency || options->parallelism)
		layout->needs.facts |= FACT_PARALLELISM;
	if (!(layout->needs.facts & FACT_PARALLELISM) || can_weigh_latency(options, recording))
		return NULL;
	if (!options->may_weigh_latency || options->unit != PROFILE_SAMPLES)
		return error_new(ERR_USAGE,
				 "latency and parallelism are for a report of plain samples");
	return error_new(
		ERR_UNSUPPORTED,
		"%s has no context switches, which latency and parallelism need; record with --latency",
		recording->name);
}

static struct error *choose_selection(struct layout *layout)
{
	const struct hist_options *options = &layout->options;
	const struct hist_column parent = { .key = sort_key_find("parent") };
	struct selection *selection = &layout->selection;

	selection->symbol_filter = options->symbol_filter;
	selection->operations = options->operations;
	selection->needs_parent = options->exclude_other;
	selection->parent_is_outermost = layout->call_graph.order == CALL_ORDER_CALLER;
	if (options->exclude_other || hist_columns_have(&layout->order, &parent))
		TRY(frame_pattern_create("--parent", options->parent ?: DEFAULT_PARENT,
					 &selection->parent));
	if (options->ignore_callees)
		TRY(frame_pattern_create("--ignore-callees", options->ignore_callees,
					 &selection->ignore_callees));
	return NULL;
}

static struct error *check_options(const struct hist_options *options,
				   const struct recording *recording)
{
	if (options->hierarchy && options->fields)
		return error_new(ERR_USAGE, "--hierarchy and --fields cannot be used together");
	if (options->separator && (!*options->separator || text_equal(options->separator, ".")))
		return error_new(ERR_USAGE, "--field-separator can be neither empty nor '.'");
	if (options->ignore_callees && options->unit != PROFILE_SAMPLES &&
	    options->unit != PROFILE_MEMORY)
		return error_new(
			ERR_USAGE,
			"--ignore-callees does not work on branches; add --no-branch-stack");
	if (options->group_sort_index && options->group_sort_index >= recording->events.list.count)
		return error_new(ERR_USAGE,
				 "--group-sort-idx counts from 0, and there is no event %u",
				 options->group_sort_index);
	return NULL;
}

static void settle_call_graph(struct layout *layout, bool has_stacks)
{
	const struct hist_options *options = &layout->options;
	const bool wants_children = toggle_or(options->children, options->unit == PROFILE_SAMPLES);
	struct call_graph_options *graph = &layout->call_graph;

	layout->children = has_stacks && wants_children && !options->hierarchy;
	*graph = options->call_graph;
	if (!has_stacks)
		graph->style = CALL_GRAPH_NONE;
	if (options->inverted || (graph->order == CALL_ORDER_UNSET && wants_children))
		graph->order = CALL_ORDER_CALLER;
	if (graph->order == CALL_ORDER_UNSET)
		graph->order = CALL_ORDER_CALLEE;
	if (options->unit == PROFILE_BRANCH_HISTORY && graph->key == CALL_KEY_FUNCTION)
		graph->key = CALL_KEY_ADDRESS;
	if (!graph->has_threshold && options->percent_limit > 0) {
		graph->has_threshold = true;
		graph->threshold = options->percent_limit;
	}
}

struct error *layout_init(struct layout *layout, const struct hist_options *options,
			  const struct recording *recording, bool has_stacks)
{
	*layout = (struct layout){ .options = *options };
	TRY(check_options(options, recording));
	settle_call_graph(layout, has_stacks);
	layout->overhead_heading =
		layout->children && !replaces_default(options->fields) ? "Self" : "Overhead";
	TRY(choose_columns(layout, recording));
	apply_styles(layout, &layout->columns);
	apply_styles(layout, &layout->order);
	TRY(fix_widths(layout));
	TRY(work_out_needs(layout));
	TRY(check_parallelism(layout, recording));
	return choose_selection(layout);
}

void layout_deinit(struct layout *layout)
{
	frame_pattern_destroy_cleanup(&layout->selection.parent);
	frame_pattern_destroy_cleanup(&layout->selection.ignore_callees);
	ranges_deinit(&layout->selection.parallelism);
	vector_deinit(&layout->columns.list);
	vector_deinit(&layout->order.list);
	vector_deinit(&layout->needs.fields);
	arena_deinit(&layout->arena);
}

/* Whether the report looks at stacks at all, and not only at sampled addresses. */
static bool uses_stacks(const struct layout *layout)
{
	return layout->children || layout->selection.parent || layout->selection.ignore_callees ||
	       layout->call_graph.style != CALL_GRAPH_NONE;
}

static bool tells_addresses_apart(const struct hist_columns *columns)
{
	vector_for_each(column, &columns->list) {
		if (column->key && column->key->subject == SUBJECT_CALL &&
		    !column->key->is_of_function)
			return true;
	}
	return false;
}

struct stack_options layout_least_stacks(const struct layout *layout, struct stack_options options)
{
	if (uses_stacks(layout))
		return options;
	options.max_stack = 0;
	/* -v shows the address of each entry's first sample. */
	options.folds_functions = layout->needs.unit == PROFILE_SAMPLES && !layout->needs.facts &&
				  !layout->options.verbose &&
				  !tells_addresses_apart(&layout->order) &&
				  !tells_addresses_apart(&layout->columns);
	return options;
}
