#include "ui/sched/summary.h"

#include "util/base/text.h"
#include "util/sched/selection.h"

#define LABEL_WIDTH 30
#define RULE_WIDTH 117

struct summary_headings {
	const char *title, *columns, *units;
};

#define SPREAD_UNITS "(count)       (msec)     (msec)      (msec)      (msec)       %"

static const struct summary_headings run_headings = {
	"Runtime summary",
	"   sched-in     run-time    min-run     avg-run     max-run  stddev  migrations",
	SPREAD_UNITS,
};
static const struct summary_headings idle_headings = {
	"Idle-time summary",
	"  sched-out    idle-time   min-idle    avg-idle    max-idle  stddev  migrations",
	SPREAD_UNITS,
};
static const struct summary_headings wait_headings = {
	"Wait-time summary",
	"   sched-in     run-time      sleep      iowait     preempt       delay",
	"(count)       (msec)     (msec)      (msec)      (msec)       (msec)",
};

static void add_milliseconds(struct strbuf *out, uint64_t ns, int width)
{
	strbuf_add_decimal(out, ns / NS_PER_US, 3, width);
}

static void add_task(struct strbuf *out, const struct task_summary *totals, bool by_state)
{
	const struct sched_task *task = totals->task;
	const struct durations *run = &totals->run;
	AUTO_STRBUF struct strbuf label = { 0 };

	task_add_label(task, task->comm->text, &label);
	strbuf_repeat(out, ' ', LABEL_WIDTH - text_width(strbuf_text(&label)));
	strbuf_addf(out, "%s   %5" PRId32 "  %9" PRIu64 " ", strbuf_text(&label),
		    task_parent_tid(task), totals->rows);
	add_milliseconds(out, run->total, 12);
	strbuf_add_char(out, ' ');
	add_milliseconds(out, by_state ? totals->sleep : run->least, 10);
	strbuf_add_char(out, ' ');
	add_milliseconds(out, by_state ? totals->iowait : durations_mean(run), 11);
	strbuf_add_char(out, ' ');
	add_milliseconds(out, by_state ? totals->preempt : run->most, 11);
	strbuf_add_char(out, ' ');
	if (by_state) {
		add_milliseconds(out, totals->delay, 11);
		strbuf_add_text(out, " \n");
	} else {
		strbuf_addf(out, "  %5.2f   %5" PRIu64 "\n", durations_relative_error(run),
			    totals->migrations);
	}
}

static void show_tasks(struct output *output, const struct summary *summary, bool ended,
		       bool by_state)
{
	bool any = false;

	vector_for_each(totals, &summary->tasks) {
		if (task_has_ended(totals->task) != ended)
			continue;
		any = true;
		add_task(&output->text, totals, by_state);
		output_drain(output);
	}
	if (!any)
		strbuf_addf(&output->text, "<no %s tasks>\n",
			    ended ? "terminated" : "still running");
}

static void add_idle_time(struct strbuf *out, struct duration idle, uint64_t span)
{
	if (idle.certainty != TIME_KNOWN) {
		strbuf_add_text(out, "has no recorded switch\n");
	} else if (span && idle.ns >= span) {
		strbuf_add_text(out, "idle entire time window\n");
	} else {
		strbuf_add_text(out, "idle for ");
		add_milliseconds(out, idle.ns, 10);
		strbuf_addf(out, "  msec  (%6.2f%%)\n", percent_of(idle.ns, span));
	}
}

static void add_idle_times(struct strbuf *out, const struct timehist *timehist)
{
	strbuf_add_text(out, "\nIdle stats:\n");
	for (size_t cpu = 0; cpu < timehist->summary.cpus.count; cpu++) {
		if (!selects_cpu(timehist->filter, (int32_t)cpu))
			continue;
		strbuf_addf(out, "    CPU %2zu ", cpu);
		add_idle_time(out, timehist_idle_time(timehist, cpu), timehist_span(timehist));
	}
}

static void add_idle_chains(struct strbuf *out, const struct timehist *timehist)
{
	const struct summary *summary = &timehist->summary;
	size_t next = 0;

	strbuf_add_text(out, "\nIdle stats by callchain:\n");
	for (int32_t cpu = 0; (size_t)cpu < summary->cpus.count; cpu++) {
		if (!selects_cpu(timehist->filter, cpu))
			continue;
		strbuf_addf(out, "  CPU %2" PRId32 ":", cpu);
		add_milliseconds(out, summary->cpus.items[cpu].idle, 10);
		strbuf_add_text(out, "  msec\n  Idle time (msec)     Count  Callchains\n"
				     "  ----------------  --------  ");
		strbuf_repeat(out, '-', 50);
		strbuf_add_char(out, '\n');
		for (; next < summary->idle_chains.count &&
		       summary->idle_chains.items[next]->cpu == cpu;
		     next++) {
			const struct idle_chain *idle = summary->idle_chains.items[next];

			add_milliseconds(out, idle->time, 18);
			strbuf_addf(out, "  %8" PRIu64 "  %s\n", idle->count, idle->chain->text);
		}
		strbuf_add_char(out, '\n');
	}
}

static void add_totals(struct strbuf *out, const struct timehist *timehist)
{
	const struct summary *summary = &timehist->summary;

	strbuf_addf(out,
		    "\n    Total number of unique tasks: %zu\n"
		    "Total number of context switches: %" PRIu64 "\n"
		    "           Total run time (msec): ",
		    summary->tasks.count, summary->rows);
	add_milliseconds(out, summary->run, 6);
	strbuf_add_text(out, " \n    Total scheduling time (msec): ");
	add_milliseconds(out, timehist_span(timehist), 6);
	strbuf_addf(out, "  (x %zu)\n", summary->cpus.count);
}

void timehist_show_summary(struct output *output, const struct timehist *timehist, bool by_state)
{
	const struct summary_headings *headings = by_state ? &wait_headings : &run_headings;
	struct strbuf *out = &output->text;

	if (timehist->idle_only)
		headings = &idle_headings;
	strbuf_addf(out, "\n%s\n%*s  parent%s\n%*s%s\n", headings->title, LABEL_WIDTH, "comm",
		    headings->columns, LABEL_WIDTH + 12, "", headings->units);
	strbuf_repeat(out, '-', RULE_WIDTH);
	strbuf_add_char(out, '\n');
	show_tasks(output, &timehist->summary, false, headings == &wait_headings);
	strbuf_add_text(out, "\nTerminated tasks:\n");
	show_tasks(output, &timehist->summary, true, headings == &wait_headings);
	if (!timehist_has_totals(timehist))
		return;
	if (timehist_knows_idle_time(timehist))
		add_idle_times(out, timehist);
	if (timehist->idle_only && timehist->chains)
		add_idle_chains(out, timehist);
	add_totals(out, timehist);
}
