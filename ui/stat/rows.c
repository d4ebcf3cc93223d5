#include "ui/stat/rows.h"

#include "util/base/text.h"

#define LEAST_UNIT_WIDTH 4
#define LEAST_NAME_WIDTH 32

void count_page_measure(struct count_page *page)
{
	page->unit_width = LEAST_UNIT_WIDTH;
	page->name_width = LEAST_NAME_WIDTH;
	vector_for_each(event, &page->sheet->counts->events) {
		page->has_cgroups |= event->cgroup != NULL;
		page->unit_width = MAX(page->unit_width, (int)strlen(event->unit));
		page->name_width = MAX(page->name_width, (int)strlen(event->name));
	}
}

void count_row_add_figure_name(const struct count_row *row, bool row_too, struct strbuf *out)
{
	const struct figure_kind *kind = row->figure_kind;

	strbuf_addf(out, "%s%s%s", kind->unit, *kind->unit ? "  " : "", kind->name);
	if (row_too && strpbrk(row->name, ":/"))
		strbuf_addf(out, " %s", row->name);
	if (row_too && row->event->cgroup)
		strbuf_addf(out, " %s", row->event->cgroup);
}

static struct count_row row_at(const struct count_page *page, size_t place, uint32_t index)
{
	const struct count_sheet *sheet = page->sheet;
	const struct counted_event *event = &sheet->counts->events.items[index];
	const struct count_entry *entry = count_sheet_entry(sheet, place, index);

	return (struct count_row){
		place,
		event,
		count_sheet_merges(sheet, index) ? event->family_name : event->name,
		entry,
		entry->count.count	? NULL
		: event->is_unsupported ? "<not supported>"
					: "<not counted>",
		entry->count.mean * event->scale,
		figure_kind_of(page->figures, index),
		figure_value(page->figures, sheet, place, index),
	};
}

static bool is_shown(const struct count_page *page, const struct count_row *row)
{
	const struct counted_event *event = row->event;

	if (page->options->figures_only)
		return row->figure_kind;
	if (event->is_unsupported && event->is_optional)
		return false;
	if (row->value == 0 && (page->hides_idle || (page->options->hide_zeros && !row->absence)))
		return event->is_unsupported && !row->place;
	/* An event of one kind of core, or of a socket, has nothing to say of the other CPUs. */
	return row->entry->counters || event->is_unsupported ||
	       (count_page_mode(page) == PER_TARGET && event->family_size == 1);
}

static void collect(const struct count_page *page, size_t place, uint32_t event,
		    struct count_rows *rows)
{
	if (count_sheet_holder(page->sheet, event) != event)
		return;

	const struct count_row row = row_at(page, place, event);

	if (is_shown(page, &row))
		vector_push(&rows->list, row);
}

static int compare_busiest_first(const void *a, const void *b)
{
	const struct count_row *first = a, *second = b;

	return COMPARE(second->value, first->value) ?: COMPARE(first->place, second->place);
}

static void add_rows(const struct count_page *page, const struct count_form *form,
		     struct count_rows *rows)
{
	if (page->options->figures_only && rows->list.count) {
		form->add_figures(page, rows);
	} else {
		vector_for_each(row, &rows->list)
			form->add_row(page, row);
	}
	rows->list.count = 0;
}

void count_page_add(const struct count_page *page, const struct count_form *form, bool with_heading)
{
	AUTO_VECTOR struct count_rows rows = { 0 };
	const size_t places = page->sheet->places->labels.count;
	const uint32_t events = (uint32_t)page->sheet->counts->events.count;

	if (page->options->figures_only || count_page_shows_counters(page)) {
		for (size_t place = 0; place < places; place++) {
			for (uint32_t event = 0; event < events; event++)
				collect(page, place, event, &rows);
			if (!place && with_heading && form->add_heading)
				form->add_heading(page, &rows);
			add_rows(page, form, &rows);
		}
		return;
	}
	if (with_heading && form->add_heading)
		form->add_heading(page, &rows);
	for (uint32_t event = 0; event < events; event++) {
		for (size_t place = 0; place < places; place++)
			collect(page, place, event, &rows);
		if (count_page_mode(page) == PER_THREAD)
			vector_sort(&rows.list, compare_busiest_first);
		add_rows(page, form, &rows);
	}
}
