/* GitHub's Markdown, for a comment on a pull request. */
#include "ui/compare/views.h"

#include <ctype.h>
#include <limits.h>

/* As code, a name cannot become a link or a mention. Entities guard what could end a span or cell.
 */
static void add_name(struct strbuf *out, const char *name)
{
	if (*name && !strpbrk(name, "`|\\<>")) {
		strbuf_addf(out, "`%s`", name);
		return;
	}
	strbuf_add_text(out, "<code>");
	for (; *name; name++) {
		if (isascii(*name) && ispunct(*name))
			strbuf_addf(out, "&#%d;", *name);
		else
			strbuf_add_char(out, *name);
	}
	strbuf_add_text(out, "</code>");
}

static void add_row(struct strbuf *out, const struct wording *wording,
		    const struct compare_row *row)
{
	strbuf_addf(out, "| %s |", row->name);
	for (enum compare_cell cell = 0; cell < CELL_COUNT; cell++)
		strbuf_addf(out, cell == CELL_VERDICT && row->direction ? " **%s** |" : " %s |",
			    row->cells[cell]);
	if (row->subject) {
		const struct caller_chains callers = callers_of_change(row->subject);

		for (size_t i = 0; i < callers.count; i++) {
			strbuf_add_text(out, i ? "; " : " ");
			wording_add_chain(out, wording, &callers.chains[i], INT_MAX);
		}
		strbuf_add_text(out, " |");
	}
	strbuf_add_char(out, '\n');
}

static void add_table(struct strbuf *out, const struct wording *wording,
		      const struct compare_rows *rows)
{
	const bool of_functions = rows == &wording->functions;

	if (!rows->list.count)
		return;
	strbuf_addf(out, "\n| %s |", of_functions ? "Function" : "Total");
	for (enum compare_cell cell = 0; cell < CELL_VERDICT; cell++)
		strbuf_addf(out, " %s |", cell_headings[cell]);
	strbuf_addf(out, " Verdict |%s\n| --- | ---: | ---: | ---: | ---: | --- |%s\n",
		    of_functions ? " Callers |" : "", of_functions ? " --- |" : "");
	vector_for_each(row, &rows->list)
		add_row(out, wording, row);
}

/* The comment is read without standard error, so it says itself that data is missing. */
static void add_gap(void *out, enum note_level level, const char *text)
{
	if (level != NOTE_INCOMPLETE)
		return;
	strbuf_add_text(out, "\nIncomplete: ");
	add_name(out, text);
	strbuf_add_char(out, '\n');
}

void compare_write_markdown(struct output *output, const struct compare_result *result)
{
	CLEANUP(wording_deinit) struct wording wording = { result, add_name };
	struct strbuf *out = &output->text;

	wording_init(&wording);
	for (enum side side = BEFORE; side < SIDES; side++) {
		strbuf_addf(out, "- **%s:** ", cell_headings[CELL_BEFORE + side]);
		add_name(out, result->names[side]);
		strbuf_addf(out, " (%zu runs)\n", result->comparison->runs->counts[side]);
	}
	add_table(out, &wording, &wording.totals);
	add_table(out, &wording, &wording.functions);
	vector_for_each(remark, &wording.remarks)
		strbuf_addf(out, "\n%s\n", *remark);
	notes_for_each(output->notes, add_gap, out);
}
