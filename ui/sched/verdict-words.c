#include "ui/sched/verdict-words.h"

#include "ui/sched/gist.h"

static const char *const rank_words[STALL_RANKS] = {
	[RANK_CONTENTION] = "Contention", [RANK_UNEXPLAINED] = "Unexplained",
	[RANK_UNKNOWN] = "Not judged",	  [RANK_IDLE] = "Taken for idleness",
	[RANK_TIMED_SLEEP] = "Asked for",
};

static const char *const evidence_words[EVIDENCE_KINDS] = {
	[EVIDENCE_UNLOCKED] = "its waker was releasing a lock",
	[EVIDENCE_MID_WORK] = "it was in the middle of work",
	[EVIDENCE_WAKER_BUSY] = "it had just set its waker to work",
	[EVIDENCE_WAKER_BLOCKED] = "its waker was itself held up",
	[EVIDENCE_WAKER_IDLE] = "its waker had nothing to do either",
	[EVIDENCE_UNUSUAL_LENGTH] = "it often waits here, but seldom for so long",
	[EVIDENCE_TAKES_TURNS] =
		"it often waits here, but so does its waker, which ran meanwhile: they may share a lock",
	[EVIDENCE_HELD_UP_OTHERS] = "it had a request in hand",
	[EVIDENCE_USUAL_PLACE] = "this is where it usually waits",
	[EVIDENCE_ONLY_PLACE] = "it was not seen to idle anywhere else",
	[EVIDENCE_NO_HABIT] = "it slept too seldom to show where it idles",
	[EVIDENCE_NO_STACK] = "without a stack, a wait for work looks like any other",
	[EVIDENCE_BEGAN_EARLIER] = "the wait began before the recording, so its stack is not known",
	[EVIDENCE_GO_SCHEDULER] = "Go's scheduler had nothing for this thread to run",
	[EVIDENCE_DISMISSED] = "it waited here until it was told to end",
};

static void add_evidence(struct prose *prose, const struct diagnosis *diagnosis)
{
	const struct stall_verdict *verdict = &diagnosis->stall->verdict;
	const struct habit *habit = diagnosis->habit, *home = diagnosis->home;

	prose_add(prose, "%s: %s", rank_words[verdict->rank], evidence_words[verdict->evidence]);
	if (verdict->held_up)
		prose_add(prose, ", and %s waited for it",
			  task_label(prose, verdict->held_up, verdict->held_up->comm->text));
	if (verdict->evidence == EVIDENCE_MID_WORK && home != habit)
		gist_add(prose, "; it idles in ", home->stack, diagnosis->inlines, GIST_PROGRAM);
	if (verdict->evidence == EVIDENCE_USUAL_PLACE ||
	    verdict->evidence == EVIDENCE_UNUSUAL_LENGTH)
		prose_add(prose, " (%zu times)", habit->count);
}

void explain_verdict(struct prose *prose, const struct diagnosis *diagnosis, int indent)
{
	if (evidence_words[diagnosis->stall->verdict.evidence]) {
		add_evidence(prose, diagnosis);
		prose_end(prose, indent);
	} else if (diagnosis->stall->cause == STALL_BUSY) {
		prose_add(prose, "Unexplained: that is one slow request, or many in a row");
		prose_end(prose, indent);
	}
	if (diagnosis->episode.wait.is_uncertain) {
		prose_add(
			prose,
			"Uncertain: events are missing within this wait, so the task may have run meanwhile");
		prose_end(prose, indent);
	}
}
