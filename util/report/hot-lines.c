#include "util/report/hot-lines.h"

#include "util/base/file.h"
#include "util/base/text.h"

#define LARGEST_SOURCE_FILE (16 * MIB)
#define LONGEST_SOURCE_LINE 400

/* Where code was inlined into a real function, the line that called for it. */
static struct source_line own_line(const struct call *call)
{
	if (call->symbol->inlined)
		return call_source_line(call);

	const struct call outermost =
		frame_call(call->frame, true, frame_call_count(call->frame, true) - 1);

	return call_source_line(&outermost);
}

static struct hot_line *line_of(struct hot_lines *hot, const struct call *call)
{
	const struct source_line at = own_line(call);
	const uint64_t offset = at.file ? 0 : call->frame->address - call->symbol->start;
	const uint64_t key = at.file ? hash_pair(hash_text(at.file), at.line) : offset;
	struct hot_line *line = table_get(&hot->by_place, key);

	if (!line) {
		AUTO_FREE char *place =
			at.file ? xasprintf("%s:%" PRIu32, basename(at.file), at.line)
				: xasprintf("+0x%" PRIx64, offset);

		line = ARENA_NEW(&hot->arena, struct hot_line);
		*line = (struct hot_line){ at, offset, .place = arena_strdup(&hot->arena, place) };
		table_add(&hot->by_place, key, line);
		vector_push(&hot->lines, line);
	}
	return line;
}

/* As in the report, what was inlined into a function is its own time. */
static void count_row(struct hot_lines *hot, const struct profile_row *row,
		      const struct frame *leaf, const struct calls *calls)
{
	vector_for_each(call, &calls->list) {
		if (symbol_function(call->symbol) != symbol_function(hot->symbol))
			continue;

		struct hot_line *line = line_of(hot, call);

		if (line->last_counted == row)
			continue;
		line->last_counted = row;
		line->total += row->period;
		if (call->frame == leaf)
			line->self += row->period;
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
static void read_texts(struct hot_lines *hot)
{
	AUTO_STRBUF struct strbuf contents = { 0 };
	const char *file = "", *at = NULL;
	uint32_t number = 1;

	vector_for_each(slot, &hot->lines) {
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
			line->text = printable_line(&hot->arena, at);
	}
}

void hot_lines_init(struct hot_lines *hot, const struct report *report,
		    const struct report_table *table, const struct symbol *symbol)
{
	AUTO_VECTOR struct calls calls = { 0 };
	const struct symbol *parent;

	*hot = (struct hot_lines){ symbol };
	vector_for_each(row, &report->profile->rows) {
		const struct stack *stack =
			selection_stack(&report->selection, report->profile, *row);

		if ((*row)->metric != table->metric ||
		    !selection_allows_row(&report->selection, report->profile, *row, stack,
					  &parent))
			continue;
		stack_calls(stack, symbol->inlined, &calls);
		count_row(hot, *row, stack->leaf, &calls);
	}
	vector_sort(&hot->lines, compare_places);
	read_texts(hot);
	vector_sort(&hot->lines, compare_weights);
}

void hot_lines_deinit(struct hot_lines *hot)
{
	vector_deinit(&hot->lines);
	table_deinit(&hot->by_place);
	arena_deinit(&hot->arena);
}
