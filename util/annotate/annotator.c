#include "util/annotate/annotator.h"

#include "util/base/text.h"
#include "util/symbol/names.h"
#include "util/symbol/sources.h"

/* Code without a symbol or call-frame rules is taken a page at a time. */
#define STRETCH_SIZE (4 * KIB)
#define BYTES_AFTER_STRETCH 16

static void sum_add(struct sample_sum *sum, const struct profile_row *row)
{
	sum->period += row->period;
	sum->samples += row->samples;
}

void code_weight_add(struct code_weight *weight, const struct profile_row *row, bool is_self)
{
	if (is_self) {
		sum_add(&weight->self, row);
	} else if (weight->last_call != row) {
		sum_add(&weight->calls, row);
		weight->last_call = row;
	}
	if (weight->last_total != row)
		sum_add(&weight->total, row);
	weight->last_total = row;
}

void annotator_init(struct annotator *annotator, const struct profile *profile,
		    const struct selection *selection, const struct annotate_options *options)
{
	*annotator =
		(struct annotator){ profile, selection, options, .sources.moved = options->moved };
}

void annotator_deinit(struct annotator *annotator)
{
	struct sampled_function *function;
	struct code_image *image;

	table_for_each(function, &annotator->by_place) {
		vector_deinit(&function->rows);
		vector_deinit(&function->runs);
	}
	table_for_each(image, &annotator->images)
		code_image_deinit(image);
	vector_deinit(&annotator->metrics);
	vector_deinit(&annotator->functions.list);
	vector_deinit(&annotator->by_frame);
	table_deinit(&annotator->by_place);
	table_deinit(&annotator->images);
	source_files_deinit(&annotator->sources);
	typed_accesses_deinit(&annotator->accesses);
	arena_deinit(&annotator->arena);
}

static bool is_same_function(const void *item, const void *wanted)
{
	const struct sampled_function *a = item, *b = wanted;

	return a->dso == b->dso && a->symbol == b->symbol && a->key == b->key &&
	       a->has_bounds == b->has_bounds;
}

static struct sampled_function *intern(struct annotator *annotator, struct dso *dso,
				       const struct symbol *symbol, uint64_t address)
{
	struct sampled_function wanted = { dso, symbol, address, .has_bounds = true };

	if (symbol) {
		wanted.start = symbol->start;
		wanted.size = symbol->size;
	} else {
		wanted.has_bounds = dso_function_bounds(dso, address, &wanted.start, &wanted.size);
	}
	wanted.key = wanted.has_bounds ? wanted.start : address / STRETCH_SIZE;

	const uint64_t hash = hash_pair(wanted.key, dso->index);
	struct sampled_function *function =
		table_find(&annotator->by_place, hash, is_same_function, &wanted);

	if (!function) {
		function = arena_copy(&annotator->arena, &wanted, sizeof(wanted));
		function->weights = ARENA_ARRAY(&annotator->arena, struct code_weight,
						annotator->metrics.count);
		table_add(&annotator->by_place, hash, function);
	}
	return function;
}

struct sampled_function *annotator_function_of(struct annotator *annotator,
					       const struct frame *frame)
{
	struct sampled_function **slot = vector_at(&annotator->by_frame, frame->index);

	if (*slot || !frame->dso)
		return *slot;

	struct sampled_function *function =
		intern(annotator, frame->dso, frame_symbol(frame), frame_unnamed_start(frame));

	if (!function->has_bounds) {
		const uint64_t end =
			MAX(function->start + function->size, frame->address + BYTES_AFTER_STRETCH);

		function->start = MIN(function->start, frame->address);
		function->size = end - function->start;
	}
	function->frame = function->frame ?: frame;
	return *slot = function;
}

struct sampled_function *annotator_function_at(struct annotator *annotator, struct dso *dso,
					       uint64_t address)
{
	const struct symbol *symbol = dso_symbol_at(dso, address);

	if (!symbol && !dso_function_start(dso, address, &address))
		return NULL;
	return intern(annotator, dso, symbol, address);
}

static bool find_column(const struct annotator *annotator, const struct metric *metric,
			size_t *column)
{
	for (*column = 0; *column < annotator->metrics.count; ++*column) {
		if (annotator->metrics.items[*column] == metric)
			return true;
	}
	return false;
}

static void add_row(struct annotator *annotator, const struct function_row *use)
{
	if (!use->stack->leaf->dso)
		sum_add(&annotator->unmapped, use->row);
	for (size_t place = 0; place < stack_place_count(use->stack); place++) {
		struct sampled_function *function =
			annotator_function_of(annotator, stack_place(use->stack, place));

		if (!function)
			continue;
		if (!function->rows.count)
			vector_push(&annotator->functions.list, function);
		if (!function->rows.count || vector_last(&function->rows)->row != use->row)
			vector_push(&function->rows, *use);
		code_weight_add(&function->weights[use->column], use->row, !place);
	}
}

static void add_run(struct annotator *annotator, const struct branch_run *run)
{
	const struct thread *only = annotator->selection->zoom.thread;
	size_t column;

	if (run->branch->dso && find_column(annotator, run->metric, &column) &&
	    filter_allows_task(annotator->profile->filter, run->thread, run->comm) &&
	    (!only || run->thread == only)) {
		struct sampled_function *function = annotator_function_of(annotator, run->branch);

		vector_push(&function->runs, run);
	}
}

static int compare_weights(const void *left, const void *right)
{
	const struct sampled_function *a = *(struct sampled_function *const *)left,
				      *b = *(struct sampled_function *const *)right;

	return COMPARE(b->weights->self.period, a->weights->self.period)
		       ?: COMPARE(b->weights->total.period, a->weights->total.period)
		       ?: COMPARE(a->frame->index, b->frame->index);
}

void annotator_read_rows(struct annotator *annotator)
{
	const struct profile *profile = annotator->profile;
	const struct symbol *parent;

	for (size_t i = 0; i < profile->rows.count; i++) {
		struct function_row use = { profile_row_in_turn(profile, i) };

		if (!find_column(annotator, use.row->metric, &use.column))
			continue;
		use.stack = selection_stack(annotator->selection, profile, use.row);
		if (selection_allows_row(annotator->selection, profile, use.row, use.stack,
					 &parent))
			add_row(annotator, &use);
	}
	vector_for_each(run, &profile->branch_runs.list)
		add_run(annotator, *run);
	vector_sort(&annotator->functions.list, compare_weights);
}

const struct code_image *annotator_image(struct annotator *annotator, struct dso *dso)
{
	struct code_image *image = table_get(&annotator->images, dso->index);

	if (!image) {
		image = ARENA_NEW(&annotator->arena, struct code_image);
		code_image_init(image, dso);
		table_add(&annotator->images, dso->index, image);
	}
	return image;
}

void sampled_function_add_name(struct strbuf *out, const struct sampled_function *function)
{
	if (function->symbol)
		strbuf_add_text(out, symbol_name(function->symbol));
	else
		address_add_as_name(out, function->start);
}

bool sampled_function_has_name(const struct sampled_function *function, const char *name)
{
	const struct symbol *symbol = function->symbol;
	uint64_t address;

	if (symbol)
		return text_equal(symbol_name(symbol), name) ||
		       text_equal(symbol->linkage_name, name) ||
		       name_has_signature(symbol->linkage_name, name);
	return text_starts_with(name, "0x") && text_to_u64(name, 0, &address) &&
	       address - function->start < function->size;
}
