#include "ui/text/prose.h"

#include "util/base/text.h"

/* Stands for a space at which no line may break. Printable text cannot hold it. */
#define TIE '\1'
#define HANGING_INDENT 4
#define FEWEST_COLUMNS 40

void prose_deinit(struct prose *prose)
{
	strbuf_deinit(&prose->paragraph);
	arena_deinit(&prose->phrases);
}

void prose_add(struct prose *prose, const char *format, ...)
{
	STRBUF_ADD_VARARGS(&prose->paragraph, format);
}

static const char *replaced(struct strbuf *text, char old, char new)
{
	for (size_t i = 0; i < text->length; i++) {
		if (text->bytes[i] == old)
			text->bytes[i] = new;
	}
	return strbuf_text(text);
}

const char *prose_tied(struct prose *prose, const char *format, ...)
{
	AUTO_STRBUF struct strbuf text = { 0 };

	STRBUF_ADD_VARARGS(&text, format);
	return arena_strdup(&prose->phrases, replaced(&text, ' ', TIE));
}

const char *prose_duration(struct prose *prose, uint64_t ns)
{
	AUTO_STRBUF struct strbuf text = { 0 };

	strbuf_add_duration(&text, ns);
	return prose_tied(prose, "%s", strbuf_text(&text));
}

void prose_wrap(struct prose *prose, int indent)
{
	const int columns = MAX(prose->columns, FEWEST_COLUMNS);
	AUTO_STRBUF struct strbuf word = { 0 };
	int used = 0;

	for (const char *rest = strbuf_text(&prose->paragraph);
	     text_next_item(&rest, ' ', &word);) {
		const char *text = replaced(&word, TIE, ' ');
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
	prose->paragraph.length = 0;
}

void prose_end(struct prose *prose, int indent)
{
	prose_wrap(prose, indent);
	strbuf_add_char(prose->out, '\n');
}
