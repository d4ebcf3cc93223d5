#include "ui/tui/source-view.h"

#include "util/base/file.h"
#include "util/base/text.h"

#define LARGEST_SOURCE_FILE (16 * MIB)
#define LONGEST_SOURCE_LINE 400

/* A source line, or an instruction where there is no debug info. */
struct hot_line {
	struct source_line source;
	uint64_t offset;
	uint64_t total, self;
	const struct profile_row *last_counted; /* recursion counts once */
	const char *place, *text;
};

struct source_view {
	struct view view;
	const struct symbol *symbol;
	uint64_t whole; /* the period that is 100% */
	VECTOR(struct hot_line *) lines;
	struct table by_place;
	int place_width;
	struct arena arena;
};

static struct source_view *source_of(const struct view *view)
{
	return CONTAINER_OF(view, struct source_view, view);
}

/* Where code was inlined into a real function, the line that called for it. */
static struct source_line own_line(const struct call *call)
{
	if (call->symbol->inlined)
		return call_source_line(call);

	const struct call outermost =
		frame_call(call->frame, true, frame_call_count(call->frame, true) - 1);

	return call_source_line(&outermost);
}

static struct hot_line *line_of(struct source_view *source, const struct call *call)
{
	const struct source_line at = own_line(call);
	const uint64_t offset = at.file ? 0 : call->frame->address - call->symbol->start;
	const uint64_t key = at.file ? hash_pair(hash_text(at.file), at.line) : offset;
	struct hot_line *line = table_get(&source->by_place, key);

	if (!line) {
		AUTO_FREE char *place =
			at.file ? xasprintf("%s:%" PRIu32, basename(at.file), at.line)
				: xasprintf("+0x%" PRIx64, offset);

		line = ARENA_NEW(&source->arena, struct hot_line);
		*line = (struct hot_line){ at, offset,
					   .place = arena_strdup(&source->arena, place) };
		source->place_width = MAX(source->place_width, text_width(place));
		table_add(&source->by_place, key, line);
		vector_push(&source->lines, line);
	}
	return line;
}

/* As in the report, what was inlined into a function is its own time. */
static void count_row(struct source_view *source, const struct profile_row *row,
		      const struct calls *calls)
{
	vector_for_each(call, &calls->list) {
		if (symbol_function(call->symbol) != symbol_function(source->symbol))
			continue;

		struct hot_line *line = line_of(source, call);

		if (line->last_counted == row)
			continue;
		line->last_counted = row;
		line->total += row->period;
		if (call->frame == row->stack->leaf)
			line->self += row->period;
	}
}

static void count_lines(struct source_view *source, const struct report_page *page)
{
	const struct profile *profile = page->report->profile;
	const struct thread *thread = page->choice.zoom.thread;
	AUTO_VECTOR struct calls calls = { 0 };

	vector_for_each(slot, &profile->rows) {
		const struct profile_row *row = *slot;

		if (row->event != page->table->event || (thread && row->thread != thread) ||
		    !filter_allows_task(profile->filter, row->thread, row->comm))
			continue;
		stack_calls(row->stack, source->symbol->inlined, &calls);
		count_row(source, row, &calls);
	}
}

static int compare_places(const void *left, const void *right)
{
	const struct hot_line *a = *(struct hot_line *const *)left,
			      *b = *(struct hot_line *const *)right;
	const int by_file =
		strcmp(a->source.file ? a->source.file : "", b->source.file ? b->source.file : "");

	return by_file ? by_file : COMPARE(a->source.line + a->offset, b->source.line + b->offset);
}

static int compare_weights(const void *left, const void *right)
{
	const struct hot_line *a = *(struct hot_line *const *)left,
			      *b = *(struct hot_line *const *)right;

	return a->total != b->total ? COMPARE(b->total, a->total) : compare_places(left, right);
}

static const char *printable_line(struct arena *arena, const char *text)
{
	text += strspn(text, " \t");

	AUTO_FREE char *line = xstrndup(text, MIN(strcspn(text, "\r\n"), LONGEST_SOURCE_LINE));

	for (char *tab = line; (tab = strchr(tab, '\t'));)
		*tab = ' ';
	return text_printable(arena, line, SIZE_MAX);
}

/* The lines are in order of place, so each file is read once. One that is not there has no text. */
static void read_texts(struct source_view *source)
{
	AUTO_STRBUF struct strbuf contents = { 0 };
	const char *file = "", *at = NULL;
	uint32_t number = 1;

	vector_for_each(slot, &source->lines) {
		struct hot_line *line = *slot;

		if (!line->source.file)
			continue;
		if (!text_equal(file, line->source.file)) {
			file = line->source.file;
			contents.length = 0;
			error_free(file_read_all(file, LARGEST_SOURCE_FILE, &contents));
			at = strbuf_text(&contents);
			number = 1;
		}
		for (; at && number < line->source.line; number++)
			at = (at = strchr(at, '\n')) ? at + 1 : NULL;
		if (at && number == line->source.line)
			line->text = printable_line(&source->arena, at);
	}
}

static void add_title(struct view *view, struct strbuf *out)
{
	strbuf_addf(out, "Hot lines of %s", symbol_name(source_of(view)->symbol));
}

static void add_heading(struct view *view, struct strbuf *out)
{
	strbuf_addf(out, "%8s %8s  %-*s  %s", "Children", "Self", source_of(view)->place_width,
		    "Line", "Source, as it is on disk now");
}

static size_t row_count(const struct view *view)
{
	return source_of(view)->lines.count;
}

static enum style add_row(struct view *view, size_t row, struct strbuf *out)
{
	const struct source_view *source = source_of(view);
	const struct hot_line *line = source->lines.items[row];
	const double self = percent_of(line->self, source->whole);

	strbuf_addf(out, "%7.2f%% %7.2f%%  %s", percent_of(line->total, source->whole), self,
		    line->place);
	strbuf_repeat(out, ' ', source->place_width - text_width(line->place) + 2);
	strbuf_add_text(out, line->text ? line->text : "");
	return style_of_percent(self);
}

static void add_details(struct view *view, struct strbuf *out)
{
	const struct source_view *source = source_of(view);

	if (!source->lines.count)
		return;

	const struct source_line *at = &source->lines.items[view->cursor]->source;

	if (at->file)
		strbuf_addf(out, "%s:%" PRIu32, at->file, at->line);
	else
		strbuf_addf(out, "No debug info for %s: this is an offset in the function",
			    source->symbol->dso->short_name);
}

static const struct view_ops ops = {
	.add_title = add_title,
	.add_heading = add_heading,
	.row_count = row_count,
	.add_row = add_row,
	.add_details = add_details,
};

void source_view_show(struct view *parent, const struct report_page *page,
		      const struct symbol *symbol)
{
	struct source_view source = {
		{ .ops = &ops }, symbol, page->table->totals[0], .place_width = 4
	};

	count_lines(&source, page);
	vector_sort(&source.lines, compare_places);
	read_texts(&source);
	vector_sort(&source.lines, compare_weights);
	view_run(&source.view, parent->browser);
	vector_deinit(&source.lines);
	table_deinit(&source.by_place);
	arena_deinit(&source.arena);
}
