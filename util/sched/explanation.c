#include "util/sched/explanation.h"

#include "util/sched/diagnosis.h"
#include "util/sched/prose.h"

#define DETAIL_INDENT 3
#define CHAIN_INDENT 5
#define HOLDERS_NAMED 3
#define WAKERS_TOLD 5

/* A part of a stall that is under a twentieth of it gets few words. */
#define MINOR_SHARE 20
#define NOTABLE_SHARE 5

struct explainer {
	struct prose prose;
	const struct timeline *timeline;
	bool inlines;
};

static void add_amount(struct explainer *explainer, const char *before, uint64_t ns,
		       const char *after)
{
	prose_add(&explainer->prose, "%s", before);
	prose_add_duration(&explainer->prose, ns);
	prose_add(&explainer->prose, "%s", after);
}

static void add_stack(struct explainer *explainer, const char *lead, const struct stack *stack,
		      enum gist_focus focus)
{
	prose_add_stack(&explainer->prose, lead, stack, explainer->inlines, focus);
}

static void explain_headline(struct explainer *explainer, const struct diagnosis *diagnosis)
{
	const struct stall *stall = diagnosis->stall;
	struct prose *prose = &explainer->prose;

	prose_add_task(prose, stall->task, stall->comm->text);
	if (stall->cause == STALL_STOLEN) {
		add_amount(explainer, " lost ", stall->length,
			   " to the hypervisor or to interrupts");
	} else {
		const bool goes_on = stall->wait->is_unfinished && stall->end == stall->wait->end;

		add_amount(explainer, goes_on ? " waited at least " : " waited ", stall->length,
			   " ");
		prose_add(prose, "%s",
			  stall->cause == STALL_RUNNABLE
				  ? "for a CPU"
				  : sleep_reason_phrase(diagnosis->links[0].reason));
	}
	prose_add(prose, ", from ");
	strbuf_add_decimal(&prose->paragraph, stall->start / NS_PER_US, 6, 0);
	prose_end(prose, 0);
}

static void explain_theft(struct explainer *explainer, const struct slice *slice)
{
	prose_add(&explainer->prose, "It held CPU %" PRId32, slice->cpu);
	add_amount(explainer, " for ", slice_length(slice), ", but the kernel charged it only ");
	add_amount(explainer, "", slice->charged, " of run time");
	prose_end(&explainer->prose, DETAIL_INDENT);
}

static void add_sleep_place(struct explainer *explainer, const struct chain_link *link)
{
	const bool kernel_tells = link->reason == SLEEP_UNKNOWN || link->wait->state.letter == 'D';

	add_stack(explainer, " in ", link->wait->stack, kernel_tells ? GIST_BOTH : GIST_PROGRAM);
}

/* An interrupt is named by its kind alone: the task that it interrupted had no part in it. */
static void add_waker(struct explainer *explainer, const struct chain_link *link)
{
	static const char *const interrupts[] = {
		[WAKE_TIMER] = "a timer",
		[WAKE_DISK] = "a disk interrupt",
		[WAKE_NETWORK] = "a network interrupt",
		[WAKE_INTERRUPT] = "an interrupt",
	};
	const struct wakeup *wakeup = &link->wait->wakeup;

	if (link->source == WAKE_TASK) {
		prose_add_task(&explainer->prose, wakeup->waker, wakeup->waker_name);
		add_stack(explainer, " from ", wakeup->stack, GIST_PROGRAM);
		return;
	}
	prose_add(&explainer->prose, "%s", interrupts[link->source]);
	if (link->source == WAKE_INTERRUPT)
		add_stack(explainer, ", in ", wakeup->stack, GIST_INTERRUPT);
}

static void explain_wakeup(struct explainer *explainer, const struct chain_link *link)
{
	struct prose *prose = &explainer->prose;

	if (link->source != WAKE_UNKNOWN) {
		prose_add(prose, "Woken by ");
		add_waker(explainer, link);
	} else if (link->wait->is_unfinished) {
		prose_add(prose, "Still asleep when the recording ends");
	} else {
		prose_add(prose, "No wake-up was recorded, so this includes any wait for a CPU");
	}
	prose_end(prose, DETAIL_INDENT);
}

static void add_holders(struct explainer *explainer, const struct queueing *queueing)
{
	struct prose *prose = &explainer->prose;
	const size_t count = queueing->holders.count;
	uint64_t others = 0;

	for (size_t i = 0; i < count; i++) {
		const struct cpu_holder *holder = &queueing->holders.items[i];

		if (i >= HOLDERS_NAMED) {
			others += holder->time;
			continue;
		}
		prose_add(prose, "%s", !i ? " behind " : i + 1 < count ? ", " : " and ");
		prose_add_task(prose, holder->task, holder->comm->text);
		if (holder->is_real_time)
			prose_add(prose, " at real-time priority");
		if (holder->time != queueing->length)
			add_amount(explainer, " (", holder->time, ")");
	}
	if (count > HOLDERS_NAMED) {
		prose_add(prose, " and %zu more", count - HOLDERS_NAMED);
		add_amount(explainer, " (", others, ")");
	}
}

static void add_queue(struct explainer *explainer, const struct queueing *queueing)
{
	if (queueing->cpu >= 0)
		prose_add(&explainer->prose, " on CPU %" PRId32, queueing->cpu);
	add_holders(explainer, queueing);
	if (queueing->unrecorded > queueing->length / MINOR_SHARE)
		add_amount(explainer, "; what ran for ", queueing->unrecorded,
			   " of that is not recorded");
}

static void explain_idle_cpus(struct explainer *explainer, const struct queueing *queueing,
			      int indent)
{
	struct prose *prose = &explainer->prose;

	if (queueing->own_cpu_idle > queueing->length / 2) {
		add_amount(
			explainer, "Its own CPU was idle for ", queueing->own_cpu_idle,
			" of that: the CPU was slow to wake, or a cgroup's CPU limit held the task");
	} else if (queueing->idle_cpu >= 0) {
		prose_add(prose, "CPU %" PRId32 " was idle ", queueing->idle_cpu);
		if (queueing->idle_time == queueing->length)
			prose_add(prose, "all that time");
		else
			add_amount(explainer, "for ", queueing->idle_time, " of that");
		if (!queueing->ever_ran_there)
			prose_add(prose, ", but the task never ran there: check its CPU affinity");
	} else {
		prose_add(prose, "No other CPU was seen idle");
	}
	prose_end(prose, indent);
}

static void add_sleep_of_waker(struct explainer *explainer, const struct chain_link *link)
{
	struct prose *prose = &explainer->prose;

	if (link->reason != SLEEP_UNKNOWN && link->reason != SLEEP_TIMED)
		prose_add(prose, ", waiting %s", sleep_reason_phrase(link->reason));
	add_sleep_place(explainer, link);
	if (link->sleeps > 1)
		prose_add(prose, ", %zu times", link->sleeps);
	if (link->source == WAKE_UNKNOWN)
		return;
	prose_add(prose, link->sleeps > 1 ? "; the longest was ended by " : ", until woken by ");
	add_waker(explainer, link);
}

/* What else took a good part of the waker's time. */
static void add_rest_of_waker(struct explainer *explainer, const struct chain_link *link)
{
	static const char *const doings[TASK_ACTIVITIES] = {
		[TASK_RUNNING] = "; it ran for ",
		[TASK_RUNNABLE] = "; it waited for a CPU for ",
		[TASK_ASLEEP] = "; it slept for ",
	};

	for (enum task_activity other = 0; other < TASK_ACTIVITIES; other++) {
		if (doings[other] && other != link->waker_mostly &&
		    link->waker_spent[other] > (link->end - link->start) / NOTABLE_SHARE)
			add_amount(explainer, doings[other], link->waker_spent[other], "");
	}
}

/* `next` is the link of the waker's own sleep, if the chain goes on. */
static void explain_waker(struct explainer *explainer, const struct chain_link *link,
			  const struct chain_link *next)
{
	static const char *const doings[TASK_ACTIVITIES] = {
		[TASK_UNKNOWN] = " had not started, or was not recorded, for ",
		[TASK_RUNNING] = " was busy running for ",
		[TASK_RUNNABLE] = " had itself been runnable for ",
		[TASK_ASLEEP] = " had itself been asleep for ",
	};
	const enum task_activity mostly = link->waker_mostly;
	const uint64_t time = next ? next->asleep : link->waker_spent[mostly];
	struct prose *prose = &explainer->prose;

	prose_add_task(prose, link->wait->wakeup.waker, link->wait->wakeup.waker_name);
	add_amount(explainer, doings[mostly], time, " of that");
	prose_add(prose, " (%.0f%%)", percent_of(time, link->end - link->start));
	if (next)
		add_sleep_of_waker(explainer, next);
	if (mostly == TASK_RUNNABLE)
		add_queue(explainer, &link->waker_queueing);
	add_rest_of_waker(explainer, link);
	prose_end(prose, CHAIN_INDENT);
	if (mostly == TASK_RUNNABLE)
		explain_idle_cpus(explainer, &link->waker_queueing, CHAIN_INDENT);
}

/* How many of the links after this one are sleeps at its place. */
static size_t convoy_length(const struct diagnosis *diagnosis, size_t first)
{
	const struct chain_link *links = diagnosis->links;
	size_t last = first;

	while (links[first].place && last + 1 < diagnosis->link_count &&
	       links[last + 1].place == links[first].place)
		last++;
	return last - first;
}

/* Tasks that pass a lock or a pipe along: what matters is the head of their queue. */
static void explain_convoy(struct explainer *explainer, const struct chain_link *link,
			   size_t length)
{
	const struct chain_link *head = link + length;
	struct prose *prose = &explainer->prose;

	prose_add_task(prose, link->wait->wakeup.waker, link->wait->wakeup.waker_name);
	prose_add(
		prose,
		" was the last of %zu that slept in the same place and woke each other in turn; the first, ",
		length);
	prose_add_task(prose, head->wait->task, head->wait->comm->text);
	add_amount(explainer, ", slept for ", head->asleep, " of that");
	if (head->source != WAKE_UNKNOWN) {
		prose_add(prose, ", until woken by ");
		add_waker(explainer, head);
	}
	prose_end(prose, CHAIN_INDENT);
}

static void explain_sleep(struct explainer *explainer, const struct diagnosis *diagnosis)
{
	add_amount(explainer, "Asleep ", diagnosis->links[0].asleep, "");
	add_sleep_place(explainer, &diagnosis->links[0]);
	prose_end(&explainer->prose, DETAIL_INDENT);
	explain_wakeup(explainer, &diagnosis->links[0]);
	for (size_t i = 0, told = 0; i < diagnosis->link_count && told < WAKERS_TOLD; told++) {
		const struct chain_link *link = &diagnosis->links[i];
		const size_t convoy = convoy_length(diagnosis, i);

		if (link->source != WAKE_TASK || !link->is_main_cause)
			break;
		if (convoy > 1)
			explain_convoy(explainer, link, convoy);
		else
			explain_waker(explainer, link,
				      i + 1 < diagnosis->link_count ? link + 1 : NULL);
		i += MAX(convoy, 1);
	}
}

/* Why a task that did not sleep in the recording needs a CPU. */
static void explain_readiness(struct explainer *explainer, struct sites *sites,
			      const struct sched_wait *wait)
{
	if (wait->wakeup.time) {
		prose_add(&explainer->prose, wait->wakeup.is_birth ? "Created by " : "Woken by ");
		add_waker(explainer, &(struct chain_link){
					     .wait = wait,
					     .source = sites_wake_source(sites, &wait->wakeup) });
	} else {
		prose_add(&explainer->prose, "Taken off its CPU while still runnable");
		add_stack(explainer, ", in ", wait->stack, GIST_PROGRAM);
	}
	prose_end(&explainer->prose, DETAIL_INDENT);
}

static void explain_queueing(struct explainer *explainer, const struct diagnosis *diagnosis)
{
	const struct queueing *queueing = &diagnosis->queueing;

	if (!queueing->length)
		return;
	add_amount(explainer, "Runnable ", queueing->length, "");
	add_queue(explainer, queueing);
	prose_end(&explainer->prose, DETAIL_INDENT);
	if (queueing->length >= diagnosis->stall->length / MINOR_SHARE)
		explain_idle_cpus(explainer, queueing, DETAIL_INDENT);
}

/* The longest wait may be a fluke, so name the rivals that the task meets most. */
static void add_usual_rivals(struct explainer *explainer, const struct sched_task *task)
{
	struct prose *prose = &explainer->prose;
	struct queueing all;

	queueing_find(&all, explainer->timeline, task, 0, UINT64_MAX);
	for (size_t i = 0; i < MIN(all.holders.count, HOLDERS_NAMED); i++) {
		const struct cpu_holder *rival = &all.holders.items[i];

		if (rival->time < all.length / MINOR_SHARE)
			break;
		prose_add(prose, i ? ", %.0f%% to " : "; %.0f%% of its runnable time went to ",
			  percent_of(rival->time, all.length));
		prose_add_task(prose, rival->task, rival->comm->text);
	}
	queueing_deinit(&all);
}

static void explain_group(struct explainer *explainer, const struct stall_group *group)
{
	prose_add(&explainer->prose, "Seen %zu times", group->count);
	if (group->task_count > 1)
		prose_add(&explainer->prose, " in %zu threads", group->task_count);
	add_amount(explainer, ", ", group->total, " in all");
	if (group->longest->cause == STALL_RUNNABLE)
		add_usual_rivals(explainer, group->longest->task);
	prose_end(&explainer->prose, DETAIL_INDENT);
}

void stall_explain(struct stalls *stalls, const struct stall *stall,
		   const struct stall_group *group, int columns, struct strbuf *out)
{
	struct explainer explainer = {
		.prose = { .out = out, .columns = columns },
		.timeline = stalls->timeline,
		.inlines = timeline_has_inlines(stalls->timeline),
	};
	AUTO_DIAGNOSIS struct diagnosis diagnosis;

	diagnose(&diagnosis, stalls, stall);
	explain_headline(&explainer, &diagnosis);
	if (stall->cause == STALL_STOLEN)
		explain_theft(&explainer, stall->slice);
	else if (diagnosis.link_count)
		explain_sleep(&explainer, &diagnosis);
	else
		explain_readiness(&explainer, &stalls->sites, stall->wait);
	explain_queueing(&explainer, &diagnosis);
	if (group && group->count > 1)
		explain_group(&explainer, group);
	prose_deinit(&explainer.prose);
}
