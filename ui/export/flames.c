#include "ui/export/flames.h"

void flames_deinit(struct flames *flames)
{
	flame_graph_deinit(&flames->graph);
	strbuf_deinit(&flames->title);
	strbuf_deinit(&flames->subtitle);
	vector_deinit(&flames->changes);
}

void flames_add_weight(struct strbuf *out, const struct flames *flames, uint64_t weight)
{
	if (flames->unit)
		strbuf_addf(out, "%" PRIu64 " %s", weight, flames->unit);
	else
		strbuf_add_duration(out, weight);
}

void flames_add_change(struct strbuf *out, const struct flames *flames,
		       const struct box_change *change)
{
	const uint64_t before = change->weights[BEFORE], after = change->weights[AFTER];

	flames_add_weight(out, flames, before);
	strbuf_add_text(out, " before, ");
	flames_add_weight(out, flames, after);
	if (before && after)
		strbuf_addf(out, " after, %+.1f%%", percent_of(after, before) - 100);
	else
		strbuf_add_text(out, before ? " after, gone" : after ? " after, new" : " after");
}

static void reverse(struct function_path *path)
{
	const struct function **steps = path->steps.items;

	for (size_t low = 0, high = path->steps.count; low + 1 < high; low++) {
		const struct function *step = steps[--high];

		steps[high] = steps[low];
		steps[low] = step;
	}
}

/* Leaves the path as it was. */
static const struct flame_box *add_path(struct flames *flames, struct function_path *path,
					uint64_t weight)
{
	if (!flames->is_inverted)
		return flame_graph_add(&flames->graph, path, weight);
	reverse(path);

	const struct flame_box *box = flame_graph_add(&flames->graph, path, weight);

	reverse(path);
	return box;
}

void flames_of_profile(struct flames *flames, const struct export_samples *samples)
{
	CLEANUP(function_path_deinit) struct function_path path = { 0 };
	const struct metric metric = export_metric(samples);

	flame_graph_init(&flames->graph);
	vector_for_each(row, &samples->profile->rows) {
		export_row_path(samples, *row, true, &flames->graph.functions, &path);
		add_path(flames, &path, export_row_weight(samples, *row));
	}
	error_free(flame_graph_lay_out(&flames->graph, NULL));
	flames->unit = metric.is_time ? NULL : metric.name;
	strbuf_add_text(&flames->title, basename(samples->profile->session->recording->name));
	strbuf_addf(&flames->subtitle, "%s: ", samples->chosen->name);
	flames_add_weight(&flames->subtitle, flames, metric.weight);
	if (!samples->by_count && !samples->profile->options->are_durations)
		strbuf_addf(&flames->subtitle, " in %" PRIu64 " samples", metric.samples);
}

void flames_of_changes(struct flames *flames, const struct stack_diff *diff,
		       const char *const names[SIDES], const struct metric_identity *metric,
		       bool by_count)
{
	CLEANUP(function_path_deinit) struct function_path path = { 0 };

	flame_graph_init(&flames->graph);
	vector_add(&flames->changes);
	vector_for_each(slot, &diff->pairs) {
		const struct stack_pair *pair = *slot;

		path.steps.count = 0;
		for (size_t i = 0; i < pair->depth; i++)
			vector_push(&path.steps, pair->steps[i]);
		for (const struct flame_box *box = add_path(
			     flames, &path, MAX(pair->weights[BEFORE], pair->weights[AFTER]));
		     box; box = box->parent) {
			struct box_change *change = vector_at(&flames->changes, box->index);

			change->weights[BEFORE] += pair->weights[BEFORE];
			change->weights[AFTER] += pair->weights[AFTER];
		}
	}
	error_free(flame_graph_lay_out(&flames->graph, NULL));
	flames->unit = by_count ? "samples" : metric->is_time ? NULL : metric->name;
	strbuf_addf(&flames->title, "%s against %s", basename(names[AFTER]),
		    basename(names[BEFORE]));
	strbuf_addf(&flames->subtitle, "%s: ", metric->name);
	flames_add_change(&flames->subtitle, flames, flames->changes.items);
}
