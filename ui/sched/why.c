#include "ui/sched/why.h"

#include "ui/sched/explanation.h"
#include "ui/sched/gist.h"
#include "util/base/text.h"

/* NULL for contention and what may be contention, which lead. */
static const char *rank_heading(const struct stall *stall)
{
	static const char *const headings[STALL_RANKS] = {
		[RANK_UNKNOWN] = "Waits of which too little was recorded to judge them",
		[RANK_IDLE] = "Waits that look like waits for something to do",
		[RANK_TIMED_SLEEP] = "Sleeps that were asked for",
	};

	return headings[stall->verdict.rank];
}

/* Writes out the paragraph as comment lines. */
static void end_remark(struct prose *prose, struct strbuf *out)
{
	AUTO_STRBUF struct strbuf line = { 0 };

	prose->out->length = 0;
	prose_wrap(prose, 0);
	for (const char *rest = strbuf_text(prose->out); text_next_item(&rest, '\n', &line);)
		strbuf_addf(out, "# %s\n", strbuf_text(&line) + strspn(strbuf_text(&line), " "));
}

static void add_headings(struct strbuf *out, const struct stalls *stalls, size_t place)
{
	const struct stall_group *group = stalls->groups.items[place];
	const struct stall_group *before = place ? stalls->groups.items[place - 1] : NULL;
	const bool is_new_part = stalls->leads_with_workload &&
				 (!before || before->in_workload != group->in_workload);
	const char *heading = rank_heading(&group->longest);

	if (is_new_part)
		strbuf_add_text(out, group->in_workload ? "# The recorded workload\n\n"
							: "# Other tasks\n\n");
	if (heading && (!before || is_new_part || heading != rank_heading(&before->longest)))
		strbuf_addf(out, "# %s\n\n", heading);
}

static void explain_lock(struct strbuf *out, const struct lock *lock, int columns)
{
	AUTO_PROSE struct prose prose = { out, columns };

	prose_add(&prose, "The lock is %s, which cost %s of waiting in all; see %s.",
		  lock->name.text, prose_duration(&prose, lock->total),
		  prose_tied(&prose, "'perfscope lock why'"));
	prose_end(&prose, 3);
}

static void show_group(struct output *output, struct stalls *stalls, const struct locks *locks,
		       size_t place)
{
	const struct stall_group *group = stalls->groups.items[place];
	AUTO_FREE char *number = xasprintf("%zu. ", place + 1);
	const int columns = WHY_COLUMNS - (int)strlen(number);
	AUTO_DIAGNOSIS struct diagnosis diagnosis;

	diagnose(&diagnosis, stalls, &group->longest, group, place);
	add_headings(&output->text, stalls, place);
	output_set_colour(output, COLOUR_BOLD);
	strbuf_add_text(&output->text, number);
	explain_headline(&output->text, &diagnosis, columns);
	output_set_colour(output, COLOUR_NONE);
	strbuf_add_char(&output->text, '\n');
	explain_details(&output->text, &diagnosis, columns);
	if (lock_of_stall(locks, &group->longest))
		explain_lock(&output->text, lock_of_stall(locks, &group->longest), columns);
	strbuf_add_char(&output->text, '\n');
}

/* Only a recording without any such wait, and without losses, gets an all-clear. */
static void remark_on_calm(struct prose *prose, struct strbuf *out, const struct stalls *stalls)
{
	const char *least = prose_duration(prose, stalls->options.least);

	vector_for_each(group, &stalls->groups) {
		if (stall_is_suspect(&(*group)->longest))
			return;
	}
	if (!stalls->has_tasks)
		prose_add(prose, "No task was selected, so nothing was judged");
	else if (stalls->groups.count)
		prose_add(
			prose,
			"Each wait of %s or more was ranked below contention; check that the reasons fit",
			least);
	else if (stalls->has_gaps)
		prose_add(
			prose,
			"Events were lost, so a stall of %s or more may be missing; those kept show none",
			least);
	else
		prose_add(prose, "No stall of %s or more; --min sets that length", least);
	end_remark(prose, out);
	if (stalls->groups.count)
		strbuf_add_char(out, '\n');
}

static void remark_on_rest(struct prose *prose, struct strbuf *out, const struct stalls *stalls,
			   size_t count)
{
	const size_t groups = stalls->groups.count;
	const struct stall *hidden = NULL;
	uint64_t shown = 0;

	if (groups <= count)
		return;
	for (size_t i = 0; i < groups; i++) {
		const struct stall *stall = &stalls->groups.items[i]->longest;

		if (stall_is_suspect(stall) && i < count)
			shown = MAX(shown, stall->length);
		else if (stall_is_suspect(stall) &&
			 stall->length > (hidden ? hidden->length : shown))
			hidden = stall;
	}
	prose_add(prose, "%zu more", groups - count);
	if (hidden)
		prose_add(prose, ", among them %s of %s in %s",
			  hidden->verdict.rank == RANK_CONTENTION ? "contention"
								  : "an unexplained stall",
			  prose_duration(prose, hidden->length),
			  task_label(prose, hidden->task, hidden->comm->text));
	prose_add(prose, "; -n %zu shows them all", groups);
	end_remark(prose, out);
}

static void remark_on_short(struct prose *prose, struct strbuf *out, struct stalls *stalls,
			    const struct stall_group *group)
{
	AUTO_DIAGNOSIS struct diagnosis diagnosis;

	diagnose(&diagnosis, stalls, &group->longest, NULL, 0);
	prose_add(prose, "Below --min, %s waited %zu times %s", group->longest.comm->text,
		  group->all.count - group->counted.count, stall_phrase(&diagnosis));
	if (group->longest.cause == STALL_ASLEEP)
		gist_add(prose, " in ", diagnosis.episode.wait.stack, diagnosis.inlines,
			 GIST_PROGRAM);
	prose_add(prose, ": %s in all, which --sort total explains",
		  prose_duration(prose, group->all.total - group->counted.total));
	end_remark(prose, out);
}

void stalls_show_text(struct output *output, struct stalls *stalls, const struct locks *locks,
		      size_t count)
{
	AUTO_STRBUF struct strbuf remark = { 0 };
	AUTO_PROSE struct prose prose = { &remark, WHY_COLUMNS - 2 };
	struct strbuf *out = &output->text;

	remark_on_calm(&prose, out, stalls);
	for (size_t i = 0; i < MIN(count, stalls->groups.count) && output_drain(output); i++)
		show_group(output, stalls, locks, i);
	remark_on_rest(&prose, out, stalls, count);
	vector_for_each(group, &stalls->short_groups)
		remark_on_short(&prose, out, stalls, *group);
	if (stalls->has_go) {
		prose_add(
			&prose,
			"Goroutines' waits are not visible: Go parks them without blocking a thread. "
			"Its block and mutex profiles show them");
		end_remark(&prose, out);
	}
}
