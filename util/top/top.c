#include "util/top/top.h"

#include "util/base/clock.h"
#include "util/base/parallel.h"
#include "util/events/event-open.h"
#include "util/profile/unit.h"
#include "util/session/losses.h"

#include <errno.h>
#include <sched.h>

#define MOST_NOTES 200

bool top_may_watch_cpus(void)
{
	const struct event_attr dummy = { .type = PERF_TYPE_SOFTWARE,
					  .config = PERF_COUNT_SW_DUMMY };
	const int code = event_probe(dummy, EVERY_TASK, MAX(sched_getcpu(), 0));

	return code != EACCES && code != EPERM;
}

static struct error *choose_layout(struct top *top)
{
	struct hist_options *hist = &top->options.hist;

	TRY(profile_unit_choose(&(struct unit_options){ 0 }, top->recording, &hist->unit));
	if (hist->unit == PROFILE_SAMPLES)
		hist->default_sort = "dso,symbol";
	/* An event may be quiet for a while. */
	hist->skip_empty = TOGGLE_OFF;
	TRY(layout_init(&top->layout, hist, top->recording,
			profile_unit_has_stacks(hist->unit, top->recording)));
	if (top->layout.needs.facts & (FACT_DATA_TYPE | FACT_PARALLELISM))
		return error_new(
			ERR_USAGE,
			"top has no keys for data types, latency or parallelism; record, and use 'perfscope report'");
	layout_note_shortfalls(&top->layout, top->recording);
	return NULL;
}

struct error *top_start(struct top *top, const struct top_options *options,
			struct requests *requests, struct target *target, struct notes *notes)
{
	*top = (struct top){ *options, target };

	struct top_options *own = &top->options;

	notes_set_limit(notes, MOST_NOTES);
	/* Binaries are read where they are. Counting all as hit spares the search for hits. */
	own->record.build_ids = (struct build_id_options){ .all = true, .no_cache = true };
	own->session.jobs = parallel_default_jobs();
	TRY(sampler_open(&(struct feed_setup){ &own->record, requests, target, own->version },
			 notes, &top->sampler, &top->recording));
	top->session = session_create(top->recording, &own->session, NULL);
	TRY(choose_layout(top));
	TRY(filter_init(&top->filter, &own->filter, top->session));
	history_init(&top->history, top->session, &own->stacks, &top->filter, &top->layout.needs);
	TRY(sampler_start(top->sampler));
	top->last_update = monotonic_now();
	top->next_update = top->last_update + own->delay;
	return NULL;
}

void top_deinit(struct top *top)
{
	if (top->sampler)
		sampler_close(top->sampler);
	history_deinit(&top->history);
	filter_deinit(&top->filter);
	layout_deinit(&top->layout);
	session_destroy_cleanup(&top->session);
	recording_close_cleanup(&top->recording);
}

static struct top_status status_at(const struct top *top, const struct sampler_state *sampler)
{
	const struct sample_counts *counts = &top->history.interval;
	const uint64_t span = MAX(sampler->taken_until, top->last_update + 1) - top->last_update;
	struct top_status status = {
		.rate = (double)counts->all * NS_PER_S / (double)span,
		.kernel_percent = percent_of(counts->in_kernel, counts->all),
		.lost = MAX(losses_count(top->session), sampler_losses(top->sampler)),
		.fallbacks = sampler->fallbacks,
		.is_over = sampler->is_over,
	};

	vector_for_each(event, &top->session->stats.events)
		status.throttles += event->throttles;
	return status;
}

struct error *top_advance(struct top *top, bool *has_updated)
{
	const uint64_t now = monotonic_now();
	struct sampler_state sampler;

	*has_updated = false;
	if (top->status.is_over)
		return NULL;
	TRY(sampler_hand_over(top->sampler, top->recording, &sampler));
	TRY(session_run(top->session, NULL));
	/* A sampler that is held up, as by reading a binary, must not pass for an idle machine. */
	if (sampler.taken_until < top->next_update && !sampler.is_over)
		return NULL;
	TRY(history_update(&top->history, !top->options.zero));
	top->status = status_at(top, &sampler);
	top->last_update = sampler.taken_until;
	/* Slow updates make the next one later, so that most of the time is left for the rest. */
	top->next_update = top->last_update + MAX(top->options.delay, 2 * (monotonic_now() - now));
	*has_updated = true;
	return NULL;
}
