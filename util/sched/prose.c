#include "util/sched/prose.h"

#include "util/base/text.h"

/* Stands for a space at which no line may break. Printable text cannot hold it. */
#define TIE '\1'
#define HANGING_INDENT 4
#define LONGEST_NAME 56
#define FEWEST_COLUMNS 40

void prose_deinit(struct prose *prose)
{
	strbuf_deinit(&prose->paragraph);
}

void prose_add(struct prose *prose, const char *format, ...)
{
	STRBUF_ADD_VARARGS(&prose->paragraph, format);
}

static void replace_from(struct strbuf *text, size_t start, char old, char new)
{
	for (size_t i = start; i < text->length; i++) {
		if (text->bytes[i] == old)
			text->bytes[i] = new;
	}
}

void prose_add_duration(struct prose *prose, uint64_t ns)
{
	const size_t start = prose->paragraph.length;

	strbuf_add_duration(&prose->paragraph, ns);
	replace_from(&prose->paragraph, start, ' ', TIE);
}

void prose_add_task(struct prose *prose, const struct sched_task *task, const char *name)
{
	const size_t start = prose->paragraph.length;

	prose_add(prose, "%s[%" PRId32 "]", name, task->tid);
	replace_from(&prose->paragraph, start, ' ', TIE);
}

/* A long name loses its middle: a C++ method is told by its end. */
static void add_shortened(struct strbuf *out, const char *name)
{
	const int excess = text_width(name) - LONGEST_NAME;
	size_t tail = 0;

	if (excess > 0) {
		strbuf_add(out, name, text_fit(name, LONGEST_NAME / 2 - 3));
		strbuf_add_text(out, "...");
		tail = text_fit(name, LONGEST_NAME / 2 + excess);
	}
	strbuf_add_text(out, name + tail);
}

void prose_add_stack(struct prose *prose, const char *lead, const struct stack *stack, bool inlines,
		     enum gist_focus focus)
{
	struct gist gist = gist_of_stack(stack, inlines, focus);

	for (size_t i = 0; i < gist.names.count; i++) {
		strbuf_add_text(&prose->paragraph, i ? " " : lead);

		const size_t start = prose->paragraph.length;

		strbuf_add_text(&prose->paragraph, i ? "<- " : "");
		add_shortened(&prose->paragraph, gist.names.items[i].text);
		strbuf_add_text(&prose->paragraph, gist.names.items[i].mark);
		replace_from(&prose->paragraph, start, ' ', TIE);
	}
	vector_deinit(&gist.names);
}

void prose_end(struct prose *prose, int indent)
{
	const int columns = MAX(prose->columns, FEWEST_COLUMNS);
	AUTO_STRBUF struct strbuf word = { 0 };
	int used = 0;

	for (const char *rest = strbuf_text(&prose->paragraph);
	     text_next_item(&rest, ' ', &word);) {
		replace_from(&word, 0, TIE, ' ');

		const char *text = strbuf_text(&word);
		int gap = used ? 1 : indent;

		if (used && used + gap + text_width(text) > columns) {
			strbuf_add_char(prose->out, '\n');
			used = 0;
			gap = indent + HANGING_INDENT;
		}
		strbuf_repeat(prose->out, ' ', gap);
		strbuf_add(prose->out, text, text_fit(text, columns - used - gap));
		used += gap + text_width(text);
	}
	strbuf_add_char(prose->out, '\n');
	prose->paragraph.length = 0;
}
