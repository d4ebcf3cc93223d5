#include "util/compare/subjects.h"

/* In all runs together. Fewer could never show a change, and would cost the others a test. */
#define FEWEST_SAMPLES 20

/* How much more of a function must be inlined on one side, and how much less called. */
#define INLINING_SHIFT 0.25

/* Where one function's code ran: mean weights for a run. */
struct whereabouts {
	double called[SIDES], inlined[SIDES];
	const struct sample_site *site; /* one where it is the real function */
	const struct function *same_as; /* another name for it, or NULL */
	uint64_t samples;
	double most_in_host;
};

struct subject_grouping {
	const struct sampled_runs *runs;
	struct subjects *subjects;
	struct whereabouts *presences; /* by function index */
};

static const struct function *real_function(const struct sample_site *site)
{
	return site->calls->calls[site->calls->depth - 1];
}

static double mean_weight(const struct sampled_runs *runs, const struct sample_site *site,
			  enum side side)
{
	double sum = 0;

	vector_for_each(trace, &site->traces)
		sum += (double)(*trace)->weights[side];
	return sum / (double)runs->counts[side];
}

static void survey(struct subject_grouping *grouping, const struct sample_site *site)
{
	struct whereabouts *real = &grouping->presences[real_function(site)->index];

	real->site = site;
	for (enum side side = BEFORE; side < SIDES; side++) {
		const double weight = mean_weight(grouping->runs, site, side);

		real->called[side] += weight;
		for (uint32_t level = 0; level + 1 < site->calls->depth; level++)
			grouping->presences[site->calls->calls[level]->index].inlined[side] +=
				weight;
	}
}

static bool is_inlined_only_on(const struct whereabouts *presence, enum side side)
{
	const enum side other = other_side(side);
	const double *called = presence->called, *inlined = presence->inlined;

	return inlined[side] > 0 && called[side] < (1 - INLINING_SHIFT) * called[other] &&
	       inlined[side] / (inlined[side] + called[side]) >
		       inlined[other] / (inlined[other] + called[other]) + INLINING_SHIFT;
}

/* The innermost function whose inlining changed keeps its code; otherwise the real one has it. */
static uint32_t owner_level(const struct subject_grouping *grouping, const struct sample_site *site)
{
	uint32_t level = 0;

	for (; level + 1 < site->calls->depth; level++) {
		const struct whereabouts *presence =
			&grouping->presences[site->calls->calls[level]->index];

		if (is_inlined_only_on(presence, BEFORE) || is_inlined_only_on(presence, AFTER))
			break;
	}
	return level;
}

static const struct function *owner_of(const struct subject_grouping *grouping,
				       const struct sample_site *site)
{
	const struct function *function = site->calls->calls[owner_level(grouping, site)];

	return grouping->presences[function->index].same_as ?: function;
}

/* The busiest unnamed code that only this side has. */
static const struct function *own_unnamed_code(const struct subject_grouping *grouping,
					       enum side side)
{
	const struct function *busiest = NULL;
	double most = 0;

	vector_for_each(function, &grouping->runs->common.functions.list) {
		const struct whereabouts *presence = &grouping->presences[(*function)->index];

		if (presence->site && presence->site->is_unnamed && presence->called[side] > most &&
		    presence->called[other_side(side)] == 0) {
			busiest = *function;
			most = presence->called[side];
		}
	}
	return busiest;
}

static struct subject *add_subject(struct subjects *subjects, struct subject subject)
{
	vector_push(&subjects->list, arena_copy(&subjects->arena, &subject, sizeof(subject)));
	return *vector_last(&subjects->list);
}

static void assign_sites(struct subject_grouping *grouping)
{
	struct subjects *subjects = grouping->subjects;
	struct subject *rare = NULL;

	vector_for_each(site, &grouping->runs->sites) {
		struct whereabouts *owner = &grouping->presences[owner_of(grouping, *site)->index];

		vector_for_each(run, &(*site)->runs)
			owner->samples += run->samples;
	}
	vector_for_each(site, &grouping->runs->sites) {
		const struct function *owner = owner_of(grouping, *site);
		struct subject **subject = &subjects->by_function[owner->index];

		if (!*subject && grouping->presences[owner->index].samples >= FEWEST_SAMPLES) {
			*subject = add_subject(
				subjects, (struct subject){ owner->name, (*site)->binary, owner });
		} else if (!*subject) {
			rare = rare
				       ?: add_subject(subjects,
						      (struct subject){ "[rarely sampled]" });
			*subject = rare;
			subjects->rare_count++;
		}
		vector_push(&(*subject)->sites,
			    (struct owned_site){ *site, owner_level(grouping, *site) });
	}
}

/* The host may have no samples besides its guest's, and then becomes a subject without any. */
static void find_host(struct subject_grouping *grouping, struct subject *subject)
{
	struct subjects *subjects = grouping->subjects;
	struct whereabouts *presence = &grouping->presences[subject->function->index];
	const enum side side = is_inlined_only_on(presence, AFTER) ? AFTER : BEFORE;
	const struct sample_site *best = NULL;

	vector_for_each(owned, &subject->sites) {
		const double weight = mean_weight(grouping->runs, owned->site, side);

		if (real_function(owned->site) != subject->function &&
		    owned->level + 1 < owned->site->calls->depth &&
		    weight > presence->most_in_host) {
			presence->most_in_host = weight;
			best = owned->site;
		}
	}
	if (!best)
		return;

	const struct function *host = real_function(best);
	struct subject **slot = &subjects->by_function[host->index];

	if (!*slot || !(*slot)->function)
		*slot = add_subject(subjects, (struct subject){ host->name, best->binary, host });
	subject->inlining = (struct inlining){ *slot, side, true };
}

static void fill_series(struct subjects *subjects, size_t run_count)
{
	subjects->series = ARENA_ARRAY(&subjects->arena, struct series, subjects->list.count + 1);
	for (size_t i = 0; i < subjects->list.count; i++) {
		struct subject *subject = subjects->list.items[i];
		double *values = ARENA_ARRAY(&subjects->arena, double, run_count);

		subject->series = &subjects->series[i];
		subject->series->values = values;
		vector_for_each(owned, &subject->sites) {
			vector_for_each(run, &owned->site->runs) {
				values[run->run] += (double)run->weight;
				subject->series->samples += (double)run->samples;
			}
		}
	}
}

void subjects_init(struct subjects *subjects, const struct sampled_runs *runs)
{
	const size_t count = runs->common.functions.list.count + 1;
	AUTO_FREE struct whereabouts *presences = xcalloc(count, sizeof(*presences));
	struct subject_grouping grouping = { runs, subjects, presences };

	*subjects = (struct subjects){ 0 };
	subjects->by_function = ARENA_ARRAY(&subjects->arena, struct subject *, count);
	vector_for_each(site, &runs->sites)
		survey(&grouping, *site);

	/* Two stripped builds under two names would else be one that vanished and one that came. */
	const struct function *old = own_unnamed_code(&grouping, BEFORE);
	const struct function *new = own_unnamed_code(&grouping, AFTER);

	if (old && new)
		presences[old->index].same_as = new;
	assign_sites(&grouping);
	if (old && new && subjects->by_function[new->index]->function) {
		AUTO_FREE char *name = xasprintf("%s or %s", old->name, new->name);

		subjects->by_function[new->index]->name = arena_strdup(&subjects->arena, name);
	}
	for (size_t i = 0, sampled = subjects->list.count; i < sampled; i++) {
		if (subjects->list.items[i]->function)
			find_host(&grouping, subjects->list.items[i]);
	}
	fill_series(subjects, runs->list.count);
}

void subjects_deinit(struct subjects *subjects)
{
	vector_for_each(subject, &subjects->list)
		vector_deinit(&(*subject)->sites);
	vector_deinit(&subjects->list);
	arena_deinit(&subjects->arena);
}
