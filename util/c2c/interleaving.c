#include "util/c2c/interleaving.h"

#define LONGEST_PERIOD 1024
#define MULTIPLES 4
#define FEWEST_VISITS 40
#define FEWEST_FOR_EACH_OFFSET 6
#define STRAYS_ONE_IN 50
#define THREAD_CHANGES_ONE_IN 10

struct byte_owner {
	const struct thread *owner;
	bool is_written;
};

/* The array, wound up so that places a period apart fall on one slot. */
struct winding {
	const struct visits *visits;
	uint32_t period, line_size;
	struct byte_owner *slots;
};

/* False unless nearly every visit finds its offset its own, and more than chance would have it. */
static bool wind(const struct winding *winding, size_t fewest_for_each)
{
	const size_t count = winding->visits->list.count;
	size_t strays = 0, offsets = 0;

	memset(winding->slots, 0, winding->period * sizeof(*winding->slots));
	vector_for_each(visit, &winding->visits->list) {
		const struct c2c_use *use = (*visit)->use;
		bool is_stray = false;

		offsets += !winding->slots[use_place(use) % winding->period].owner;
		for (uint32_t byte = 0; byte < use->key.size; byte++) {
			struct byte_owner *slot =
				&winding->slots[(use_place(use) + byte) % winding->period];

			slot->owner = slot->owner ?: use->key.thread;
			slot->is_written |= visit_writes(*visit);
			is_stray |= slot->owner != use->key.thread;
		}
		strays += is_stray;
		if (strays * STRAYS_ONE_IN > count)
			return false;
	}
	return offsets * fewest_for_each <= count;
}

static bool has_neighbour(const struct winding *winding, const struct visit *visit)
{
	const struct c2c_use_key *key = &visit->use->key;

	for (uint32_t byte = 0; byte < winding->line_size; byte++) {
		const struct byte_owner *slot =
			&winding->slots[(key->line.start + byte) % winding->period];

		if (slot->owner && slot->owner != key->thread &&
		    (slot->is_written || visit_writes(visit)))
			return true;
	}
	return false;
}

static bool shares_lines(const struct winding *winding)
{
	size_t with_neighbour = 0;

	vector_for_each(visit, &winding->visits->list)
		with_neighbour += has_neighbour(winding, *visit);
	return with_neighbour * 3 >= winding->visits->list.count;
}

/* Threads that keep to alternate lines, at different offsets, fit a shorter period as well. */
static bool holds_for_whole_lines(struct winding winding)
{
	const uint32_t period = winding.period;
	uint32_t whole = period;

	while (whole % winding.line_size)
		whole += period;
	for (uint32_t times = 1; times <= MULTIPLES && whole <= LONGEST_PERIOD; times++) {
		winding.period = times * whole;
		if (wind(&winding, 2) && !shares_lines(&winding))
			return false;
	}
	return true;
}

uint32_t interleaving_period(const struct visits *visits, bool only_writes, uint32_t line_size)
{
	AUTO_FREE struct byte_owner *slots =
		xcalloc((size_t)LONGEST_PERIOD * MULTIPLES, sizeof(*slots));
	AUTO_VECTOR struct visits chosen = { 0 };
	size_t changes = 0;

	vector_for_each(visit, &visits->list) {
		if (only_writes && !visit_writes(*visit))
			continue;
		changes += chosen.list.count && (*vector_last(&chosen.list))->use->key.thread !=
							(*visit)->use->key.thread;
		vector_push(&chosen.list, *visit);
	}
	if (chosen.list.count < FEWEST_VISITS ||
	    changes * THREAD_CHANGES_ONE_IN < chosen.list.count)
		return 0;
	for (struct winding winding = { &chosen, 2, line_size, slots };
	     winding.period <= LONGEST_PERIOD; winding.period++) {
		if (wind(&winding, FEWEST_FOR_EACH_OFFSET))
			return shares_lines(&winding) && holds_for_whole_lines(winding)
				       ? winding.period
				       : 0;
	}
	return 0;
}
