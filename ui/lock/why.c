#include "ui/lock/why.h"

#include "ui/text/prose.h"
#include "util/callchain/functions.h"
#include "util/callchain/short-names.h"

#define COLUMNS 100
#define NAME_COLUMNS 60
#define MAIN_PARTS 3
#define MOST_UNCLASSIFIED 3
/* Of the whole: a smaller part is shown only with -v. */
#define LEAST_PERCENT 2

struct why_view {
	struct output *output;
	const struct locks *locks;
	struct prose prose;
	bool verbose;
};

static const char *plural(uint64_t count)
{
	return count == 1 ? "" : "s";
}

static const char *duration(struct why_view *view, uint64_t time)
{
	return prose_duration(&view->prose, time);
}

static void add_name(struct why_view *view, const struct call *call)
{
	AUTO_STRBUF struct strbuf name = { 0 };
	AUTO_STRBUF struct strbuf shortened = { 0 };

	function_add_name(&name, call);
	name_add_shortened(&shortened, strbuf_text(&name), NAME_COLUMNS);
	prose_add(&view->prose, "%s", prose_tied(&view->prose, "%s", strbuf_text(&shortened)));
}

/* The standard libraries of C++ and Rust inline a dozen functions on the way to a lock. */
static bool is_library_detail(const struct call *call)
{
	static const char *const prefixes[] = { "std::",   "core::",   "alloc::",   "<std::",
						"<core::", "<alloc::", "__gthread_" };

	for (size_t i = 0; call->symbol && call->symbol->inlined && i < ARRAY_SIZE(prefixes); i++) {
		if (!strncmp(symbol_name(call->symbol), prefixes[i], strlen(prefixes[i])))
			return true;
	}
	return false;
}

static void add_calls(struct why_view *view, const struct call_list *list)
{
	const char *between = "";

	for (uint32_t i = 0; i < list->count; i++) {
		if (!view->verbose && is_library_detail(&list->calls[i]))
			continue;
		prose_add(&view->prose, "%s", between);
		add_name(view, &list->calls[i]);
		between = " <- ";
	}
	if (!list->count)
		prose_add(&view->prose, "(no stack)");
}

/* Starts a line whose text hangs beside a time. */
static void start_timed(struct why_view *view, uint64_t time)
{
	AUTO_STRBUF struct strbuf text = { 0 };

	strbuf_add_duration(&text, time);
	prose_add(&view->prose, "%s ", prose_tied(&view->prose, "%s:", strbuf_text(&text)));
}

static bool is_shown(const struct why_view *view, size_t place, uint64_t part, uint64_t whole)
{
	return view->verbose || !place ||
	       (place < MAIN_PARTS && percent_of(part, whole) >= LEAST_PERCENT);
}

static void show_doing(struct why_view *view, const struct doing *doing)
{
	struct prose *prose = &view->prose;
	const char *time = duration(view, doing->time);

	if (doing->kind == DOING_PREEMPTED)
		prose_add(prose, "was preempted for %s", time);
	else if (doing->kind == DOING_LOCKED_OUT)
		prose_add(prose, "waited %s for %s", time, doing->lock->name.text);
	else if (doing->kind == DOING_ASLEEP)
		prose_add(prose, "slept for %s", time);
	else if (doing->samples)
		prose_add(prose, "ran for about %s (%" PRIu64 " sample%s)", time, doing->samples,
			  plural(doing->samples));
	else
		prose_add(prose, "ran for %s", time);
	if (doing->calls) {
		prose_add(prose, " in ");
		add_calls(view, doing->calls);
	}
	prose_end(prose, 9);
}

static void show_doings(struct why_view *view, const struct lock_party *party)
{
	if (!party->doings.count)
		return;
	prose_add(&view->prose, "In the %s that it kept others waiting, it",
		  duration(view, party->held));
	prose_end(&view->prose, 7);
	for (size_t i = 0; i < party->doings.count &&
			   is_shown(view, i, party->doings.items[i]->time, party->held);
	     i++)
		show_doing(view, party->doings.items[i]);
}

static void show_parties(struct why_view *view, const struct lock *lock,
			 const struct lock_parties *parties, const char *heading, const char *noun)
{
	struct prose *prose = &view->prose;
	uint64_t rest = 0;
	size_t hidden = 0;

	strbuf_addf(prose->out, "   %s\n", heading);
	for (size_t i = 0; i < parties->list.count; i++) {
		const struct lock_party *party = parties->list.items[i];

		if (!is_shown(view, i, party->wait, lock->total)) {
			rest += party->wait;
			hidden++;
			continue;
		}
		start_timed(view, party->wait);
		prose_add(prose, "%" PRIu64 " %s%s by %s", party->count, noun, plural(party->count),
			  party->comm->text);
		if (party->threads > 1)
			prose_add(prose, " and %" PRIu64 " more thread%s", party->threads - 1,
				  plural(party->threads - 1));
		prose_add(prose, " in ");
		add_calls(view, party->calls);
		prose_end(prose, 5);
		show_doings(view, party);
	}
	if (hidden) {
		start_timed(view, rest);
		prose_add(prose, "%zu more stack%s", hidden, plural(hidden));
		prose_end(prose, 5);
	}
}

static void show_identity(struct why_view *view, const struct lock *lock)
{
	struct prose *prose = &view->prose;

	prose_add(prose, "%s%s", lock->is_kernel ? "kernel " : "", lock->type);
	if (lock->name.declaration)
		prose_add(prose, " declared at %s", lock->name.declaration);
	else if (lock->name.source == NAMED_BY_TYPE)
		prose_add(prose, " at 0x%" PRIx64, lock->address);
	if (!lock->is_kernel)
		prose_add(prose, " in process %" PRId32 "%s", lock->thread->pid,
			  lock->spans_processes ? " and others" : "");
	if (lock->kind == WAIT_LOCK && lock->may_be_several)
		prose_add(prose,
			  "; told apart only by the code that waits, so it may be several locks");
	if (lock->is_inferred)
		prose_add(prose, "; taken for a lock by the way it is used");
	if (lock->unfinished)
		prose_add(prose, "; %" PRIu64 " wait%s never ended, and count as far as recorded",
			  lock->unfinished, plural(lock->unfinished));
	if (lock->uncertain)
		prose_add(prose, "; uncertain: events were lost during %" PRIu64 " wait%s",
			  lock->uncertain, plural(lock->uncertain));
	prose_end(prose, 3);
}

static void show_releasers(struct why_view *view, const struct lock *lock)
{
	struct prose *prose = &view->prose;
	uint64_t explained = lock->handover;

	if (!lock->releasers.list.count) {
		prose_add(
			prose,
			lock->is_kernel && !view->locks->has_kernel_releases
				? "The holder is unknown: the recording lacks lock:contended_release."
				: "No release was recorded while threads waited.");
		prose_end(prose, 3);
		return;
	}
	show_parties(view, lock, &lock->releasers,
		     lock->kind == WAIT_LOCK ? "Released by, with the waiting that each ended"
					     : "Woken by",
		     lock->kind == WAIT_LOCK ? "release" : "wake-up");
	vector_for_each(party, &lock->releasers.list)
		explained += (*party)->wait;

	const struct {
		uint64_t time;
		const char *text;
	} others[] = {
		{ lock->handover, "after a release, until a woken thread ran" },
		{ lock->total - MIN(explained, lock->total), "ended by no recorded release" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(others); i++) {
		if (!others[i].time || !is_shown(view, 1, others[i].time, lock->total))
			continue;
		start_timed(view, others[i].time);
		prose_add(prose, "%s", others[i].text);
		prose_end(prose, 5);
	}
}

static void show_lock(struct why_view *view, const struct lock *lock, const char *mark)
{
	const size_t count = lock->waits.count;
	struct prose *prose = &view->prose;

	output_set_colour(view->output, COLOUR_BOLD);
	prose_add(prose, "%s %s: %s in %zu wait%s, %s, %s", mark, lock->name.text,
		  duration(view, lock->total), count, plural(count),
		  prose_tied(prose, "p99 %s",
			     duration(view, percentile_of(lock->waits.items, count, 99))),
		  prose_tied(prose, "max %s", duration(view, *vector_last(&lock->waits))));
	prose_wrap(prose, 0);
	output_set_colour(view->output, COLOUR_NONE);
	strbuf_add_char(prose->out, '\n');
	show_identity(view, lock);
	show_parties(view, lock, &lock->waiters, "Waiters", "wait");
	show_releasers(view, lock);
	strbuf_add_char(prose->out, '\n');
}

static void show_list(struct why_view *view, const struct lock_list *locks, size_t count,
		      bool is_ranked)
{
	uint64_t rest = 0;

	for (size_t i = 0; i < locks->list.count && output_drain(view->output); i++) {
		AUTO_FREE char *number = i < count ? xasprintf("%zu.", i + 1) : NULL;

		if (number)
			show_lock(view, locks->list.items[i], is_ranked ? number : "??");
		else
			rest += locks->list.items[i]->total;
	}
	if (locks->list.count <= count)
		return;
	prose_add(&view->prose, "# %zu more, with %s of waiting; %s-n %zu shows them all",
		  locks->list.count - count, duration(view, rest),
		  is_ranked || view->verbose ? "" : "-v ", locks->list.count);
	prose_end(&view->prose, 0);
}

void locks_show_text(struct output *output, const struct locks *locks, size_t count, bool verbose)
{
	struct why_view view = { output, locks, { &output->text, COLUMNS }, verbose };
	struct strbuf *out = &output->text;

	if (!locks->ranked.list.count)
		strbuf_addf(out, "# No wait %s began during the recording%s\n",
			    locks->unclassified.list.count ? "that is known to be for a lock"
							   : "for a lock",
			    locks->has_losses ? ", unless among the lost events" : "");
	show_list(&view, &locks->ranked, count, true);
	if (locks->unclassified.list.count)
		strbuf_add_text(
			out, "# Waits that may be for a lock or for work: nothing tells which\n\n");
	show_list(&view, &locks->unclassified, verbose ? count : MIN(count, MOST_UNCLASSIFIED),
		  false);
	if (locks->idle_waits) {
		prose_add(&view.prose,
			  "# Not contention: %s in %" PRIu64
			  " wait%s on conditions, barriers and joins",
			  duration(&view, locks->idle_time), locks->idle_waits,
			  plural(locks->idle_waits));
		prose_end(&view.prose, 0);
	}
	if (!locks->has_user_locks)
		strbuf_add_text(
			out,
			"# Programs' own locks are not shown: futex calls were not recorded\n");
	if (!locks->has_kernel_locks)
		strbuf_add_text(
			out,
			"# The kernel's locks are not shown: their contention was not recorded\n");
	if (locks->sites.has_go)
		strbuf_add_text(
			out,
			"# Goroutines wait for Go's own locks unseen; its mutex profile has those\n");
	prose_deinit(&view.prose);
}
