#include "util/annotate/data-types.h"

#include "util/base/text.h"

void data_types_deinit(struct data_types *types)
{
	vector_for_each(event, &types->events) {
		vector_for_each(type, &event->types) {
			vector_deinit(&(*type)->hits);
			vector_deinit(&(*type)->fields);
			vector_deinit(&(*type)->holes);
		}
		vector_deinit(&event->types);
	}
	vector_deinit(&types->events);
	arena_deinit(&types->arena);
}

/* The keyword may be left out. */
static bool has_name(const struct data_type *type, const char *name)
{
	const bool has_keyword =
		text_starts_with(type->name, "struct ") || text_starts_with(type->name, "union ");

	return text_equal(type->name, name) ||
	       (has_keyword && text_equal(strchr(type->name, ' ') + 1, name)) ||
	       (type->alias && text_equal(type->alias, name));
}

static bool is_in_function(const struct frame *frame, const char *name)
{
	const struct symbol *symbol = frame_symbol(frame);

	for (size_t level = frame_call_count(frame, true) - 1; level--;) {
		if (text_equal(symbol_name(frame_call(frame, true, level).symbol), name))
			return true;
	}
	return symbol &&
	       (text_equal(symbol_name(symbol), name) || text_equal(symbol->linkage_name, name));
}

static void add_hit(struct annotated_type *type, const struct profile_row *row)
{
	vector_push(&type->hits,
		    (struct type_hit){ row->facts->access->offset, { row->period, row->samples } });
	type->sum.period += row->period;
	type->sum.samples += row->samples;
}

static int compare_types(const void *left, const void *right)
{
	const struct annotated_type *a = *(struct annotated_type *const *)left;
	const struct annotated_type *b = *(struct annotated_type *const *)right;

	return COMPARE(b->sum.period, a->sum.period) ?: strcmp(a->type->name, b->type->name)
		       ?: COMPARE(a->type->dso->index, b->type->dso->index);
}

static void read_event(struct data_types *types, struct event_types *event,
		       const struct profile *profile, const struct type_choice *wanted)
{
	CLEANUP(table_deinit) struct table by_type = { 0 };

	vector_for_each(slot, &profile->rows) {
		const struct profile_row *row = *slot;
		const struct data_type *own = row->facts->access->type;

		if (row->metric != event->metric ||
		    !selection_take(&(struct selection){ 0 }, profile, row) ||
		    (wanted->function && !is_in_function(row->stack->leaf, wanted->function)))
			continue;
		typing_add(&event->typing, row->facts->access, row->period);
		if (!own || (wanted->type && !has_name(own, wanted->type)))
			continue;

		struct annotated_type *type = table_get(&by_type, (uintptr_t)own);

		if (!type) {
			type = ARENA_NEW(&types->arena, struct annotated_type);
			type->type = own;
			table_add(&by_type, (uintptr_t)own, type);
			vector_push(&event->types, type);
		}
		add_hit(type, row);
	}
	vector_sort(&event->types, compare_types);
}

/* Returns whether it had any types. */
static bool lay_out_heavy(struct data_types *types, struct event_types *event, double percent_limit)
{
	const size_t count = event->types.count;

	event->types.count = 0;
	for (size_t i = 0; i < count; i++) {
		struct annotated_type *type = event->types.items[i];

		if (percent_of(type->sum.period, event->metric->weight) < percent_limit) {
			vector_deinit(&type->hits);
			continue;
		}
		annotated_type_lay_out(type, types->line_size, &types->arena);
		event->types.count++;
	}
	return count;
}

struct error *data_types_read(struct data_types *types, const struct profile *profile,
			      const struct type_choice *wanted)
{
	bool has_types = false;

	types->line_size = features_cache_line_size(&profile->session->recording->features);
	vector_for_each(metric, &profile->metrics) {
		struct event_types event = { *metric };

		read_event(types, &event, profile, wanted);
		has_types |= lay_out_heavy(types, &event, wanted->percent_limit);
		if (event.typing.total || event.types.items)
			vector_push(&types->events, event);
	}
	if (!types->events.count && profile->rows.count)
		filter_note_no_match(profile->filter, NULL, "", profile->session->notes);
	if (!types->events.count && wanted->function)
		return error_new(ERR_UNSUPPORTED, "no samples fell in '%s'", wanted->function);
	if (!has_types && wanted->type)
		return error_new(
			ERR_UNSUPPORTED,
			"no samples touched the type '%s'; 'perfscope report -s type' lists those that were",
			wanted->type);
	return NULL;
}
