#include "ui/sched/why.h"

#include "ui/sched/explanation.h"

static void add_rank_heading(struct strbuf *out, enum stall_rank rank)
{
	if (rank == RANK_IDLE)
		strbuf_add_text(out, "# Waits for something to do, which are usually harmless\n\n");
	else if (rank == RANK_TIMED_SLEEP)
		strbuf_add_text(out, "# Sleeps that were asked for\n\n");
}

static void show_group(struct output *output, struct stalls *stalls, size_t place)
{
	const struct stall_group *group = &stalls->groups.items[place];
	AUTO_FREE char *number = xasprintf("%zu. ", place + 1);
	const int columns = WHY_COLUMNS - (int)strlen(number);
	AUTO_DIAGNOSIS struct diagnosis diagnosis;

	diagnose(&diagnosis, stalls, group->longest, group);
	output_set_colour(output, COLOUR_BOLD);
	strbuf_add_text(&output->text, number);
	explain_headline(&output->text, &diagnosis, columns);
	output_set_colour(output, COLOUR_NONE);
	strbuf_add_char(&output->text, '\n');
	explain_details(&output->text, &diagnosis, columns);
	strbuf_add_char(&output->text, '\n');
}

void stalls_show_text(struct output *output, struct stalls *stalls, size_t count)
{
	const size_t groups = stalls->groups.count;
	struct strbuf *out = &output->text;
	enum stall_rank rank = RANK_CONTENTION;

	if (!groups || stalls->list.items[0].rank != RANK_CONTENTION) {
		strbuf_addf(out, "# No %s of ", groups ? "contention" : "stall");
		strbuf_add_duration(out, stalls->least);
		strbuf_addf(out, " or more; --min sets that length\n%s", groups ? "\n" : "");
	}
	for (size_t i = 0; i < MIN(count, groups) && output_drain(output); i++) {
		if (stalls->groups.items[i].longest->rank != rank) {
			rank = stalls->groups.items[i].longest->rank;
			add_rank_heading(out, rank);
		}
		show_group(output, stalls, i);
	}
	if (groups > count)
		strbuf_addf(out, "# %zu more; -n %zu shows them all\n", groups - count, groups);
}
