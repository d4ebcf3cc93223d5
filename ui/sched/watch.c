#include "ui/sched/watch.h"

#include "ui/cli/show-notes.h"
#include "ui/sched/why.h"
#include "util/base/text.h"

#include <stdio.h>

struct error *watch_show_stalls(void *context, const char *path, struct stalls *stalls,
				struct notes *notes)
{
	static const struct locks no_locks;
	const struct watch_view *view = context;
	struct output output;

	output_init_stdout(&output, false);
	strbuf_add_text(&output.text, "# Saved ");
	text_add_printable(&output.text, path, SIZE_MAX);
	strbuf_add_text(&output.text, "\n\n");
	stalls_show_text(&output, stalls, &no_locks, view->count);

	struct error *error = output_finish(&output);

	show_notes(notes, view->quiet, view->verbose);
	return error;
}

void watch_note_blind_spots(const struct watch_view *view, const struct watch_summary *summary,
			    struct notes *notes)
{
	if (summary->lost)
		notes_add(notes, NOTE_WARNING,
			  "records were lost, so stalls may have been missed; a larger -m, -r or "
			  "--call-graph fp helps");
	if (summary->skipped)
		notes_add(
			notes, NOTE_WARNING,
			"%.1f s were dropped before they were fully judged; a larger --max-size helps",
			(double)summary->skipped / NS_PER_S);
	if (summary->shortest_memory && summary->shortest_memory < view->least * 2)
		notes_add(notes, NOTE_WARNING,
			  "at times only %.3f s fitted in memory, too little for stalls of --min; "
			  "raise --max-size",
			  (double)summary->shortest_memory / NS_PER_S);
	if (summary->outlasted)
		notes_add(
			notes, NOTE_WARNING,
			"%zu unexplained waits outlasted what fits in memory, and were not judged",
			summary->outlasted);
}

static void count_note(void *count, enum note_level level UNUSED, const char *text UNUSED)
{
	++*(size_t *)count;
}

void watch_show_news(void *context, const struct watch_summary *summary)
{
	CLEANUP(notes_destroy_cleanup) struct notes *notes = notes_create();
	struct watch_view *view = context;
	size_t count = 0;

	if (view->owes_greeting)
		fputs("perfscope: watching; Ctrl-C finishes\n", stderr);
	view->owes_greeting = false;
	watch_note_blind_spots(view, summary, notes);
	notes_for_each(notes, count_note, &count);
	if (count > view->blind_spots)
		show_notes(notes, view->quiet, view->verbose);
	view->blind_spots = count;
}

void watch_show_closing_line(const struct watch_view *view, const struct watch_summary *summary)
{
	AUTO_STRBUF struct strbuf line = { 0 };

	strbuf_addf(&line, "Watched for %.1f s, and saved %zu recording%s",
		    (double)summary->watched / NS_PER_S, summary->saved,
		    summary->saved == 1 ? "" : "s");
	if (summary->saved) {
		strbuf_add_text(&line, " in ");
		text_add_printable(&line, view->folder, SIZE_MAX);
	}
	if (summary->kept < summary->saved)
		strbuf_addf(&line, " (the last %zu are kept)", summary->kept);
	if (summary->longest_unexplained)
		strbuf_addf(&line, "; unexplained waits of up to %.0f ms were passed over",
			    (double)summary->longest_unexplained / NS_PER_MS);
	if (summary->lost)
		strbuf_addf(&line, "; %" PRIu64 " records lost", summary->lost);
	else
		strbuf_add_text(&line, "; no records lost");
	fprintf(stderr, "[ perfscope sched watch: %s ]\n", strbuf_text(&line));
}
