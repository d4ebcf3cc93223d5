#include "ui/sched/explanation.h"

#include "ui/sched/gist.h"
#include "ui/sched/queue-words.h"
#include "ui/sched/verdict-words.h"
#include "ui/text/units.h"

#define DETAIL_INDENT 3
#define CHAIN_INDENT 5
#define WAKERS_TOLD 5
#define NOTABLE_SHARE 5

/* Each follows "waited 3 ms". */
static const char *const sleep_phrases[] = {
	[SLEEP_UNKNOWN] = "for something unknown",
	[SLEEP_LOCK] = "for a lock",
	[SLEEP_FUTEX] = "on a futex",
	[SLEEP_DISK] = "for the disk",
	[SLEEP_UNINTERRUPTIBLE] = "in an uninterruptible sleep",
	[SLEEP_FULL_PIPE] = "for room in a full pipe",
	[SLEEP_FULL_SOCKET] = "for room in a full socket",
	[SLEEP_PIPE] = "for data from a pipe",
	[SLEEP_SOCKET] = "for data from a socket",
	[SLEEP_CONDITION] = "on a condition or semaphore",
	[SLEEP_POLL] = "for an event",
	[SLEEP_CHILD] = "for another task to end",
	[SLEEP_SIGNAL] = "for a signal",
	[SLEEP_STOPPED] = "while stopped",
	[SLEEP_NO_WORK] = "for work",
	[SLEEP_TIMED] = "in a timed sleep",
};
_Static_assert(ARRAY_SIZE(sleep_phrases) == SLEEP_REASONS, "each reason needs a phrase");

const char *stall_phrase(const struct diagnosis *diagnosis)
{
	if (diagnosis->stall->cause == STALL_ASLEEP)
		return sleep_phrases[diagnosis->links[0].reason];
	return diagnosis->queueing.throttling ? "for a CPU, throttled by its cgroup's quota"
					      : "for a CPU";
}

/* The recording lacks one of its ends. */
static bool is_lower_bound(const struct stall *stall, const struct sched_wait *wait)
{
	return ((wait->is_unfinished || wait->is_cut) && stall->end == wait->end) ||
	       (wait->began_earlier && stall->start == wait->start);
}

static const char *waker_label(struct prose *prose, const struct sched_wait *wait)
{
	return task_label(prose, wait->wakeup.waker, wait->wakeup.waker_name);
}

void explain_headline(struct strbuf *out, const struct diagnosis *diagnosis, int columns)
{
	const struct stall *stall = diagnosis->stall;
	AUTO_PROSE struct prose prose = { out, columns };
	const char *task = task_label(&prose, stall->task, stall->comm->text);
	const char *length = prose_duration(&prose, stall->length);

	if (stall->cause == STALL_STOLEN)
		prose_add(&prose, "%s lost %s to the hypervisor or to interrupts", task, length);
	else if (stall->cause == STALL_BUSY)
		prose_add(&prose, "%s was busy for %s without returning to wait for requests", task,
			  length);
	else
		prose_add(&prose, "%s waited %s%s%s %s", task,
			  is_lower_bound(stall, &diagnosis->episode.wait) ? "at least " : "",
			  length, diagnosis->episode.wait.is_uncertain ? " (uncertain)" : "",
			  stall_phrase(diagnosis));
	prose_add(&prose, ", from ");
	add_seconds(&prose.paragraph, stall->start, 6, 0);
	prose_wrap(&prose, 0);
}

static void explain_theft(struct prose *prose, const struct slice *slice)
{
	prose_add(prose,
		  "It held CPU %" PRId32 " for %s, but the kernel charged it only %s of run time",
		  slice->cpu, prose_duration(prose, slice_length(slice)),
		  prose_duration(prose, slice->charged));
	prose_end(prose, DETAIL_INDENT);
}

static void add_sleep_place(struct prose *prose, const struct chain_link *link, bool inlines)
{
	const bool kernel_tells = link->reason == SLEEP_UNKNOWN || link->wait.state.letter == 'D';

	gist_add(prose, " in ", link->wait.stack, inlines, kernel_tells ? GIST_BOTH : GIST_PROGRAM);
	if (link->object)
		prose_add(prose, ", in %s() on %s", link->call, link->object);
	else if (link->call && !link->wait.stack)
		prose_add(prose, " in %s()", link->call);
}

/*
 * Adds nothing if the waker is unknown. An interrupt is named by its kind alone: the task that it
 * interrupted had no part in it.
 */
static void add_waker(struct prose *prose, const char *lead, const struct sched_wait *wait,
		      enum wake_source source, bool inlines)
{
	static const char *const interrupts[] = {
		[WAKE_TIMER] = "a timer",
		[WAKE_DISK] = "a disk interrupt",
		[WAKE_NETWORK] = "a network interrupt",
		[WAKE_INTERRUPT] = "an interrupt",
	};

	if (source == WAKE_UNKNOWN)
		return;
	prose_add(prose, "%s %s", lead,
		  source == WAKE_TASK ? waker_label(prose, wait) : interrupts[source]);
	if (source == WAKE_TASK)
		gist_add(prose, " from ", wait->wakeup.stack, inlines, GIST_PROGRAM);
	else if (source == WAKE_INTERRUPT)
		gist_add(prose, ", in ", wait->wakeup.stack, inlines, GIST_INTERRUPT);
}

/* What ended the stalled task's own sleep, or else why it needs a CPU. */
static void explain_wakeup(struct prose *prose, const struct diagnosis *diagnosis)
{
	const struct sched_wait *wait = &diagnosis->episode.wait;

	if (diagnosis->woken_by != WAKE_UNKNOWN) {
		add_waker(prose,
			  wait->wakeup.is_birth && !diagnosis->link_count ? "Created by"
									  : "Woken by",
			  wait, diagnosis->woken_by, diagnosis->inlines);
	} else if (!diagnosis->link_count) {
		prose_add(prose, "Taken off its CPU while still runnable");
		gist_add(prose, ", in ", wait->stack, diagnosis->inlines, GIST_PROGRAM);
	} else if (wait->is_cut) {
		prose_add(prose, "Its end was not recorded");
	} else if (wait->is_unfinished) {
		prose_add(prose, "Still asleep when the recording ends");
	} else {
		prose_add(prose, "No wake-up was recorded, so this includes any wait for a CPU");
	}
	prose_end(prose, DETAIL_INDENT);
}

static void add_sleep_of_waker(struct prose *prose, const struct chain_link *link, bool inlines,
			       bool is_estimate)
{
	if (link->reason != SLEEP_UNKNOWN && link->reason != SLEEP_TIMED)
		prose_add(prose, ", waiting %s", sleep_phrases[link->reason]);
	add_sleep_place(prose, link, inlines);
	if (link->sleeps > 1 && !is_estimate)
		prose_add(prose, ", %zu times", link->sleeps);
	add_waker(prose, link->sleeps > 1 ? "; the longest was ended by" : ", until woken by",
		  &link->wait, link->source, inlines);
}

/* `next` is the link of the waker's own sleep, if the chain goes on. */
static void explain_waker(struct prose *prose, const struct chain_link *link,
			  const struct chain_link *next, bool inlines)
{
	static const struct {
		const char *mostly, *also;
	} doings[TASK_ACTIVITIES] = {
		[TASK_UNKNOWN] = { "had not started, or was not recorded," },
		[TASK_RUNNING] = { "was busy running", "ran" },
		[TASK_RUNNABLE] = { "had itself been runnable", "waited for a CPU" },
		[TASK_ASLEEP] = { "had itself been asleep", "slept" },
	};
	const enum task_activity mostly = link->waker_mostly;
	const uint64_t whole = link->end - link->start;
	const uint64_t time = next ? next->asleep : link->waker_spent[mostly];

	prose_add(prose, "%s %s for %s%s of that (%.0f%%)", waker_label(prose, &link->wait),
		  doings[mostly].mostly, link->is_estimate ? "about " : "",
		  prose_duration(prose, time), percent_of(time, whole));
	if (next)
		add_sleep_of_waker(prose, next, inlines, link->is_estimate);
	if (mostly == TASK_RUNNABLE)
		queue_add(prose, &link->waker_queueing);
	for (enum task_activity other = 0; other < TASK_ACTIVITIES; other++) {
		if (doings[other].also && other != mostly &&
		    link->waker_spent[other] > whole / NOTABLE_SHARE)
			prose_add(prose, "; it %s for %s", doings[other].also,
				  prose_duration(prose, link->waker_spent[other]));
	}
	prose_end(prose, CHAIN_INDENT);
	explain_activity(prose, &link->waker_activity, inlines, CHAIN_INDENT);
	if (mostly == TASK_RUNNABLE)
		queue_explain_cpus(prose, &link->waker_queueing, CHAIN_INDENT);
	if (!link->had_other_holders)
		return;
	prose_add(
		prose,
		"%s was only the last to release the lock: other holders may have kept it for longer",
		waker_label(prose, &link->wait));
	prose_end(prose, CHAIN_INDENT);
}

/* Tasks that pass a lock or a pipe along: what matters is the head of their queue. */
static void explain_convoy(struct prose *prose, const struct chain_link *link, bool inlines)
{
	const struct chain_link *head = link + link->convoy;

	prose_add(
		prose,
		"%s was the last of %zu that slept in the same place and woke each other in turn; "
		"the first, %s, slept for %s of that",
		waker_label(prose, &link->wait), link->convoy,
		task_label(prose, head->wait.task, head->wait.comm->text),
		prose_duration(prose, head->asleep));
	add_waker(prose, ", until woken by", &head->wait, head->source, inlines);
	prose_end(prose, CHAIN_INDENT);
}

static void explain_chain(struct prose *prose, const struct diagnosis *diagnosis)
{
	for (size_t i = 0, told = 0; i < diagnosis->link_count && told < WAKERS_TOLD; told++) {
		const struct chain_link *link = &diagnosis->links[i];

		if (link->source != WAKE_TASK || !link->is_main_cause)
			break;
		if (link->convoy > 1)
			explain_convoy(prose, link, diagnosis->inlines);
		else
			explain_waker(prose, link, i + 1 < diagnosis->link_count ? link + 1 : NULL,
				      diagnosis->inlines);
		i += MAX(link->convoy, 1);
	}
}

static void explain_wait(struct prose *prose, const struct diagnosis *diagnosis)
{
	if (diagnosis->link_count) {
		prose_add(prose, "Asleep %s", prose_duration(prose, diagnosis->links[0].asleep));
		add_sleep_place(prose, &diagnosis->links[0], diagnosis->inlines);
		if (diagnosis->links[0].sleeps > 1)
			prose_add(prose, ", in %zu sleeps back to back",
				  diagnosis->links[0].sleeps);
		prose_end(prose, DETAIL_INDENT);
	}
	explain_wakeup(prose, diagnosis);
	explain_chain(prose, diagnosis);
}

static void explain_queueing(struct prose *prose, const struct diagnosis *diagnosis)
{
	const struct queueing *queueing = &diagnosis->queueing;

	if (!queueing->length)
		return;
	prose_add(prose, "Runnable %s", prose_duration(prose, queueing->length));
	queue_add(prose, queueing);
	prose_end(prose, DETAIL_INDENT);
	if (queueing->length >= diagnosis->stall->length / MINOR_SHARE)
		queue_explain_cpus(prose, queueing, DETAIL_INDENT);
}

static void explain_group(struct prose *prose, const struct stall_count *group,
			  const struct queueing *usual)
{
	prose_add(prose, "Seen %zu times", group->count);
	if (group->task_count > 1)
		prose_add(prose, " in %zu threads", group->task_count);
	prose_add(prose, ", %s in all", prose_duration(prose, group->total));
	for (size_t i = 0; i < MIN(usual->holders.count, HOLDERS_NAMED); i++) {
		const struct cpu_holder *rival = &usual->holders.items[i];

		if (rival->time < usual->length / MINOR_SHARE)
			break;
		prose_add(prose,
			  i ? ", %s%.0f%% to %s" : "; %s%.0f%% of its runnable time went to %s",
			  usual->is_estimate ? "about " : "",
			  percent_of(rival->time, usual->length),
			  task_label(prose, rival->task, rival->comm->text));
	}
	prose_end(prose, DETAIL_INDENT);
}

void explain_details(struct strbuf *out, const struct diagnosis *diagnosis, int columns)
{
	AUTO_PROSE struct prose prose = { out, columns };

	if (diagnosis->stall->cause == STALL_STOLEN)
		explain_theft(&prose, &diagnosis->slice);
	else if (diagnosis->stall->cause == STALL_BUSY)
		explain_activity(&prose, &diagnosis->activity, diagnosis->inlines, DETAIL_INDENT);
	else
		explain_wait(&prose, diagnosis);
	explain_queueing(&prose, diagnosis);
	explain_verdict(&prose, diagnosis, DETAIL_INDENT);
	if (diagnosis->group && diagnosis->group->counted.count > 1)
		explain_group(&prose, &diagnosis->group->counted, &diagnosis->usual_queueing);
}

void explain_stall(struct strbuf *out, const struct diagnosis *diagnosis, int columns)
{
	explain_headline(out, diagnosis, columns);
	strbuf_add_char(out, '\n');
	explain_details(out, diagnosis, columns);
}
