#include "ui/record/closing-line.h"

#include "ui/cli/alias.h"
#include "util/base/text.h"

#include <stdio.h>

/* Below this, -g copies only the tops of stacks. */
#define SMALLEST_FULL_COPY (8 * KIB)

void note_unnamed_runtime(struct notes *notes, enum origin runtime,
			  const struct recorder_setup *setup)
{
	const bool is_command = setup->target->kind == TARGET_COMMAND;
	const char *name = runtime == ORIGIN_JVM    ? "Java"
			   : runtime == ORIGIN_NODE ? "node"
						    : "Python";
	const char *remedy = "only one that is started under -g --runtimes does";

	if (runtime == ORIGIN_OTHER)
		return;
	if (is_command || runtime == ORIGIN_JVM)
		remedy = setup->options->runtimes ? "'perfscope doctor' gives the remedy"
						  : "record with -g --runtimes";
	notes_add(notes, NOTE_WARNING, "%s ran without naming its program's functions; %s", name,
		  remedy);
}

static void add_losses(struct strbuf *line, const struct record_summary *summary)
{
	const size_t size = summary->better_ring_size;

	if (!summary->lost) {
		strbuf_add_text(line, ", none lost");
		return;
	}
	strbuf_addf(
		line, ", %" PRIu64 " lost (%.1f%%)", summary->lost,
		percent_of(summary->lost, summary->lost + summary->samples + summary->overwritten));
	if (size)
		strbuf_addf(line, "; -m %zu%c should avoid that", size / (size < MIB ? KIB : MIB),
			    size < MIB ? 'K' : 'M');
	else
		strbuf_add_text(line, " before they reached a buffer");
}

static void add_cut_stacks(struct strbuf *line, const struct record_options *options,
			   const struct spot_check *stacks)
{
	strbuf_addf(line, "; about %.0f%% of the stacks are cut: ",
		    percent_of(stacks->cut, stacks->stacks));
	if (stacks->is_in_generated_code && stacks->cause != HEALTH_COPY_TOO_SMALL &&
	    !options->runtimes && !options->target.pids && !options->target.tids)
		strbuf_add_text(line, "record a command with -g --runtimes");
	else if ((stacks->cause == HEALTH_NO_FRAME_POINTER && !stacks->is_in_generated_code &&
		  !stacks->copy_size) ||
		 (stacks->cause == HEALTH_COPY_TOO_SMALL && !options->sampling.call_graph.mode &&
		  stacks->copy_size < SMALLEST_FULL_COPY))
		strbuf_add_text(line, "record with --call-graph unwind");
	else if (stacks->cause == HEALTH_COPY_TOO_SMALL && stacks->copy_size < LARGEST_STACK_COPY)
		strbuf_addf(line, "record with --call-graph unwind,%d", LARGEST_STACK_COPY);
	else
		strbuf_add_text(line, "'perfscope doctor' gives the remedy");
}

/* Programs match perf's two lines, so what perfscope has to add goes before them. */
static void show_as_perf(struct strbuf *line, size_t perfs_part,
			 const struct record_summary *summary)
{
	const char *text = strbuf_text(line), *more = text + perfs_part + strlen(", ");

	if (!text_equal(more, "none lost"))
		fprintf(stderr, "perfscope: %s\n", more);
	fprintf(stderr, "[ perf record: Woken up %" PRIu64 " times to write data ]\n",
		summary->rounds);
	fprintf(stderr, "[ perf record: %.*s ]\n", (int)perfs_part, text);
}

void show_closing_line(const struct record_options *options, const struct record_summary *summary,
		       const struct spot_check *stacks)
{
	AUTO_STRBUF struct strbuf line = { 0 };

	strbuf_addf(&line, "Captured and wrote %.3f MB ", (double)summary->size / MIB);
	text_add_printable(&line, options->output, SIZE_MAX);
	strbuf_addf(&line, "%s (%" PRIu64 " samples)", summary->files ? ".<timestamp>" : "",
		    summary->samples);

	const size_t perfs_part = line.length;

	if (summary->files)
		strbuf_addf(&line, ", in %zu file%s", summary->files,
			    summary->files == 1 ? "" : "s");
	if (summary->kept_files < summary->files)
		strbuf_addf(&line, " (%zu kept)", summary->kept_files);
	if (summary->overwritten)
		strbuf_addf(&line, ", %" PRIu64 " earlier ones overwritten", summary->overwritten);
	if (summary->compression_ratio > 0)
		strbuf_addf(&line, ", compressed %.1f to 1", summary->compression_ratio);
	add_losses(&line, summary);
	if (spot_check_finds_most_cut(stacks))
		add_cut_stacks(&line, options, stacks);
	if (runs_as_perf())
		show_as_perf(&line, perfs_part, summary);
	else
		fprintf(stderr, "[ perfscope record: %s ]\n", strbuf_text(&line));
}
