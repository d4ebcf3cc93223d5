#include "util/compare/runs.h"

#include "util/base/text.h"
#include "util/profile/event-metrics.h"

#define MOST_CALLERS 8

/* What perf and perfscope call a command between its fork and its exec. */
#define LAUNCHED_NAME "perf-exec"

void runs_deinit(struct sampled_runs *runs)
{
	vector_for_each(site, &runs->sites) {
		vector_deinit(&(*site)->runs);
		vector_deinit(&(*site)->traces);
	}
	vector_deinit(&runs->sites);
	vector_deinit(&runs->list);
	common_functions_deinit(&runs->common);
	table_deinit(&runs->sites_by_calls);
	table_deinit(&runs->traces_by_calls);
	arena_deinit(&runs->arena);
}

static bool trace_has_calls(const void *item, const void *wanted)
{
	const struct sampled_calls *trace = item;
	const struct function_path *path = wanted;

	return trace->depth == path->steps.count &&
	       !memcmp(trace->calls, path->steps.items, trace->depth * sizeof(void *));
}

static bool site_has_calls(const void *site, const void *wanted)
{
	return trace_has_calls(((const struct sample_site *)site)->calls, wanted);
}

static struct sampled_calls *copy_path(struct sampled_runs *runs, const struct function_path *path)
{
	const size_t size = path->steps.count * sizeof(void *);
	struct sampled_calls *trace = arena_alloc(&runs->arena, sizeof(*trace) + size);

	trace->depth = (uint32_t)path->steps.count;
	memcpy(trace->calls, path->steps.items, size);
	return trace;
}

static uint64_t hash_path(const struct function_path *path)
{
	return hash_bytes(path->steps.items, path->steps.count * sizeof(void *));
}

static void add_calls(struct sampled_runs *runs, struct function_path *path,
		      const struct frame *frame, size_t most)
{
	const size_t count = frame_call_count(frame, true);

	for (size_t level = 0; level < count && path->steps.count < most; level++) {
		const struct call call = frame_call(frame, true, level);

		vector_push(&path->steps, common_function_of(&runs->common, &call));
	}
}

/* Leaves the site's calls in the path. */
static struct sample_site *site_at(struct sampled_runs *runs, const struct frame *leaf,
				   struct function_path *path)
{
	path->steps.count = 0;
	add_calls(runs, path, leaf, SIZE_MAX);

	struct sample_site *site =
		table_find(&runs->sites_by_calls, hash_path(path), site_has_calls, path);

	if (!site) {
		site = ARENA_NEW(&runs->arena, struct sample_site);
		site->calls = copy_path(runs, path);
		site->binary = arena_strdup(&runs->arena, dso_stable_name(leaf->dso));
		site->is_unnamed = !frame_symbol(leaf);
		site->has_debug_info = true;
		table_add(&runs->sites_by_calls, hash_path(path), site);
		vector_push(&runs->sites, site);
	}
	site->has_debug_info &= leaf->source_count > 0;
	return site;
}

static void add_row(struct sampled_runs *runs, const struct profile_row *row, enum side side,
		    struct function_path *path)
{
	struct sample_site *site = site_at(runs, row->stack->leaf, path);
	const size_t run = runs->list.count, most = path->steps.count + MOST_CALLERS;

	if (!site->runs.count || vector_last(&site->runs)->run != run)
		vector_push(&site->runs, (struct site_weight){ run });
	vector_last(&site->runs)->weight += row->period;
	vector_last(&site->runs)->samples += row->samples;

	/* What lies in no binary is a stack gone astray, and no caller. */
	for (uint32_t i = 1; i < row->stack->depth && row->stack->frames[i]->dso; i++)
		add_calls(runs, path, row->stack->frames[i], most);

	/* The same calls can come from two sites, if inlining differs. */
	const uint64_t hash = hash_pair(hash_path(path), site->calls->depth);
	struct sampled_calls *trace =
		table_find(&runs->traces_by_calls, hash, trace_has_calls, path);

	if (!trace) {
		trace = copy_path(runs, path);
		table_add(&runs->traces_by_calls, hash, trace);
		vector_push(&site->traces, trace);
	}
	trace->weights[side] += row->period;
}

/* The recorded command's, from its first exec to its last thread's exit. */
struct command_life {
	int32_t pid;
	uint64_t start, end;
};

static struct error *see_comm(void *context, const struct record *record)
{
	struct command_life *life = context;

	if (!life->pid && text_equal(record->comm.name, LAUNCHED_NAME))
		life->pid = record->comm.pid;
	else if (life->pid && life->pid == record->comm.pid && !life->start)
		life->start = record->at.time;
	return NULL;
}

static struct error *see_exit(void *context, const struct record *record)
{
	struct command_life *life = context;

	if (life->start && life->pid == record->task.pid)
		life->end = record->task.time;
	return NULL;
}

static struct error *check_metric(struct sampled_runs *runs, const struct profile *profile)
{
	const struct recording *recording = profile->session->recording;

	if (!profile->metrics.count)
		return error_new(ERR_UNSUPPORTED, "%s has no event with samples", recording->name);

	const struct metric_identity metric =
		metric_identity_of(profile->metrics.items[0], &runs->arena);

	if (profile->metrics.count > 1)
		notes_add(recording->notes, NOTE_WARNING,
			  "functions are compared by %s, the first of several events", metric.name);
	if (runs->list.count)
		return metrics_check_comparable(&metric, &runs->metric, recording);
	runs->metric = metric;
	return NULL;
}

struct error *runs_read(struct sampled_runs *runs, struct profile *profile, enum side side,
			const char *event, struct run_totals totals)
{
	const struct features *features = &profile->session->recording->features;
	CLEANUP(function_path_deinit) struct function_path path = { 0 };
	struct command_life life = { 0 };

	TRY(profile_count_whole_events(profile, event));
	TRY(check_metric(runs, profile));
	session_add_tool(profile->session,
			 &(struct tool){ &life, .comm = see_comm, .exit = see_exit });
	TRY(profile_read(profile));
	common_functions_begin(&runs->common);
	vector_for_each(row, &profile->rows) {
		if (!(*row)->metric->index)
			add_row(runs, *row, side, &path);
	}
	run_totals_set(&totals, TOTAL_SAMPLED, profile->metrics.items[0]->weight);
	if (life.end > life.start)
		run_totals_set(&totals, TOTAL_WALL, life.end - life.start);
	vector_push(&runs->list,
		    (struct sampled_run){ side, totals, profile->first_time, profile->last_time,
					  arena_strdup(&runs->arena, features->hostname ?: "") });
	runs->counts[side]++;
	return NULL;
}

static int compare_starts(const void *a, const void *b)
{
	return COMPARE(((const struct sampled_run *)a)->first_time,
		       ((const struct sampled_run *)b)->first_time);
}

/* Times count from the boot, so those of two machines can mingle; but then they overlap too. */
bool runs_are_interleaved(const struct sampled_runs *runs)
{
	const size_t count = runs->list.count;
	AUTO_FREE struct sampled_run *sorted = xmemdup(runs->list.items, count * sizeof(*sorted));
	size_t turns = 0;

	qsort(sorted, count, sizeof(*sorted), compare_starts);
	for (size_t i = 1; i < count; i++) {
		if (sorted[i].first_time <= sorted[i - 1].last_time ||
		    !text_equal(sorted[i].hostname, sorted->hostname))
			return false;
		turns += sorted[i].side != sorted[i - 1].side;
	}
	return 2 * turns >= count;
}
