#include "ui/tui/function-list-view.h"

#include "ui/tui/annotate-view.h"
#include "ui/tui/view-loop.h"
#include "util/base/text.h"

struct function_list {
	struct view view;
	const struct annotate_choice *choice;
	const struct annotate_text_options *text;
	int event_width, dso_width; /* there is no column for the event if all have one */
};

static const struct function_list *list_of(const struct view *view)
{
	return CONTAINER_OF(view, struct function_list, view);
}

static void add_title(struct view *view, struct strbuf *out)
{
	strbuf_addf(out, "%zu functions to annotate", list_of(view)->choice->functions.count);
}

static void add_names(struct strbuf *out, const struct function_list *list, const char *event,
		      const char *dso)
{
	if (list->event_width) {
		strbuf_addf(out, "  %s", event);
		strbuf_repeat(out, ' ', list->event_width - text_width(event));
	}
	strbuf_addf(out, "  %s", dso);
	strbuf_repeat(out, ' ', list->dso_width - text_width(dso) + 2);
}

static void add_heading(struct view *view, struct strbuf *out)
{
	strbuf_add_text(out, "    Self");
	add_names(out, list_of(view), "Event", "Binary");
	strbuf_add_text(out, "Symbol");
}

static size_t row_count(const struct view *view)
{
	return list_of(view)->choice->functions.count;
}

static enum style add_row(struct view *view, size_t row, struct strbuf *out)
{
	const struct chosen_function *chosen = &list_of(view)->choice->functions.items[row];
	const struct metric *metric = chosen->annotator->metrics.items[0];
	const double percent = percent_of(chosen->function->weights->self.period, metric->weight);

	strbuf_addf(out, "%7.2f%%", percent);
	add_names(out, list_of(view), metric->name, chosen->function->dso->short_name);
	sampled_function_add_name(out, chosen->function);
	return style_of_percent(percent);
}

static const char *name_in_row(struct view *view, size_t row)
{
	const struct symbol *symbol = list_of(view)->choice->functions.items[row].function->symbol;

	return symbol ? symbol_name(symbol) : NULL;
}

static void open_function(struct view *view)
{
	const struct chosen_function *chosen =
		&list_of(view)->choice->functions.items[view->cursor];

	annotate_view_show(view->browser, chosen->annotator, chosen->function, list_of(view)->text);
}

static const struct binding bindings[] = {
	{ "show the function's source and instructions", { '\n', 'a' }, "annotate", open_function },
	{ 0 }
};

static const struct view_ops ops = {
	.bindings = { bindings },
	.add_title = add_title,
	.add_heading = add_heading,
	.row_count = row_count,
	.add_row = add_row,
	.name_in_row = name_in_row,
};

void browse_functions(struct browser *browser, const struct annotate_choice *choice,
		      const struct annotate_text_options *text)
{
	struct function_list list = {
		{ .ops = &ops }, choice, text, .dso_width = strlen("Binary")
	};
	const struct chosen_function *first = choice->functions.items;

	vector_for_each(chosen, &choice->functions) {
		list.dso_width = MAX(list.dso_width, text_width(chosen->function->dso->short_name));
		if (first->annotator != vector_last(&choice->functions)->annotator)
			list.event_width =
				MAX(MAX(list.event_width, (int)strlen("Event")),
				    text_width(chosen->annotator->metrics.items[0]->name));
	}
	if (choice->functions.count == 1)
		annotate_view_show(browser, first->annotator, first->function, text);
	else if (first)
		view_run(&list.view, browser);
}
