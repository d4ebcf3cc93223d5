#include "util/c2c/arrays.h"

#include <sys/mman.h>

/* An instruction that leaps further than both has gone on to other data. */
#define LEAST_LEAP (4 * KIB)
#define LEAP_IN_GAPS 32

/* The lines from `first` to `last` of one memory or variable. */
struct stretch {
	uint64_t owner, code, first, last;
};

struct stretches {
	VECTOR(struct stretch) list;
};

void arrays_deinit(struct arrays *arrays)
{
	vector_for_each(array, &arrays->list)
		vector_deinit(&array->visits.list);
	vector_deinit(&arrays->list);
	vector_deinit(&arrays->of_line);
}

const struct array *arrays_of_line(const struct arrays *arrays, const struct c2c_line *line)
{
	const size_t number = arrays->of_line.count ? arrays->of_line.items[line->hist.index] : 0;

	return number ? &arrays->list.items[number - 1] : NULL;
}

static struct stretch stretch_of(const struct c2c_use *use)
{
	const struct map *map = use->line->naming_map;
	struct cacheline_id memory = use->key.line;
	const struct symbol *variable =
		map && map->dso->kind == DSO_USER && !(map->flags & MAP_SHARED)
			? dso_symbol_at(map->dso,
					map_dso_address(map, use->line->address + use->key.offset))
			: NULL;

	memory.start = variable ? variable->start : 0;
	return (struct stretch){ hash_bytes(&memory, sizeof(memory)), use->code->index,
				 use->key.line.start, use->key.line.start };
}

static int compare_stretches(const void *left, const void *right)
{
	const struct stretch *a = left, *b = right;

	return COMPARE(a->owner, b->owner) ?: COMPARE(a->code, b->code) ?: COMPARE(a->first, b->first);
}

static int compare_gaps(const void *a, const void *b)
{
	return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

/* `lines` are one instruction's, in order and distinct. */
static void add_stretches(struct stretches *found, const struct stretch *lines, size_t count)
{
	AUTO_FREE uint64_t *gaps = xcalloc(count, sizeof(*gaps));

	for (size_t i = 1; i < count; i++)
		gaps[i] = lines[i].first - lines[i - 1].first;
	qsort(gaps, count, sizeof(*gaps), compare_gaps);
	for (size_t start = 0, end = 1; end <= count; end++) {
		const uint64_t gap = end < count ? lines[end].first - lines[end - 1].first : 0;

		if (gap && (gap <= LEAST_LEAP || gap / LEAP_IN_GAPS <= gaps[count / 2]))
			continue;
		if (end - start >= FEWEST_ARRAY_LINES)
			vector_push(&found->list,
				    (struct stretch){ lines->owner, 0, lines[start].first,
						      lines[end - 1].first });
		start = end;
	}
}

static void keep_distinct(struct stretches *lines)
{
	size_t kept = 0;

	vector_sort(&lines->list, compare_stretches);
	vector_for_each(line, &lines->list) {
		if (!kept || compare_stretches(line, &lines->list.items[kept - 1]))
			lines->list.items[kept++] = *line;
	}
	lines->list.count = kept;
}

static void join_overlapping(struct stretches *found)
{
	size_t kept = 0;

	vector_sort(&found->list, compare_stretches);
	vector_for_each(stretch, &found->list) {
		struct stretch *previous = kept ? &found->list.items[kept - 1] : NULL;

		if (previous && previous->owner == stretch->owner &&
		    stretch->first <= previous->last)
			previous->last = MAX(previous->last, stretch->last);
		else
			found->list.items[kept++] = *stretch;
	}
	found->list.count = kept;
}

static void find_stretches(struct stretches *found, const struct c2c *c2c)
{
	AUTO_VECTOR struct stretches lines = { 0 };

	for (size_t i = 0; i < c2c->lines.entries.count; i++) {
		const struct c2c_line *line = c2c_line_at(c2c, i);

		for (const struct c2c_use *use = line->uses; use; use = use->next)
			vector_push(&lines.list, stretch_of(use));
		for (const struct c2c_use *use = line->nearby_uses; use; use = use->next)
			vector_push(&lines.list, stretch_of(use));
	}
	keep_distinct(&lines);
	for (size_t start = 0, end = 1; end <= lines.list.count; end++) {
		const struct stretch *first = &lines.list.items[start],
				     *next = first + (end - start);

		if (end < lines.list.count && next->owner == first->owner &&
		    next->code == first->code)
			continue;
		if (end - start >= FEWEST_ARRAY_LINES)
			add_stretches(found, first, end - start);
		start = end;
	}
	join_overlapping(found);
}

static int compare_with_stretch(const void *wanted, const void *item)
{
	const struct stretch *line = wanted, *stretch = item;

	return COMPARE(line->owner, stretch->owner)
		       ?: (line->first > stretch->last) - (line->first < stretch->first);
}

static void assign_lines(struct arrays *arrays, const struct c2c *c2c,
			 const struct stretches *found)
{
	AUTO_FREE uint64_t *samples = xcalloc(found->list.count + 1, sizeof(*samples));

	for (size_t i = 0; i < c2c->lines.entries.count; i++) {
		const struct c2c_line *line = c2c_line_at(c2c, i);
		const struct stretch wanted = stretch_of(line->uses ?: line->nearby_uses);
		const struct stretch *stretch =
			bsearch(&wanted, found->list.items, found->list.count, sizeof(wanted),
				compare_with_stretch);
		const size_t number = stretch ? (size_t)(stretch - found->list.items) + 1 : 0;

		*vector_at(&arrays->of_line, line->hist.index) = number;
		samples[number] += line->counters[COUNT_SAMPLES];
	}
	for (size_t i = 0; i < c2c->lines.entries.count; i++) {
		const struct c2c_line *line = c2c_line_at(c2c, i);
		size_t *number = &arrays->of_line.items[line->hist.index];

		if (2 * line->counters[COUNT_SAMPLES] > samples[*number])
			*number = 0;
	}
}

static bool has_company(const struct visits *visits, size_t index, ptrdiff_t step, uint64_t reach)
{
	const struct visit *own = visits->list.items[index];

	for (size_t i = index + (size_t)step; i < visits->list.count; i += (size_t)step) {
		const struct visit *other = visits->list.items[i];

		if (MAX(own->time, other->time) - MIN(own->time, other->time) > reach)
			break;
		if (other->use->key.thread != own->use->key.thread &&
		    may_be_other_cpu(own->cpu, other->cpu))
			return true;
	}
	return false;
}

/* Another thread must be seen both before and after, or it may just have handed over. */
static void keep_simultaneous(struct array *array, uint64_t period)
{
	const uint64_t reach = OVERLAP_HALF_PERIODS * (period / 2);
	AUTO_VECTOR struct visits all = array->visits;

	array->visits = (struct visits){ 0 };
	for (size_t i = 0; i < all.list.count; i++) {
		if (!has_company(&all, i, -1, reach) || !has_company(&all, i, 1, reach))
			continue;
		vector_push(&array->visits.list, all.list.items[i]);
		array->samples += !all.list.items[i]->use->key.is_nearby;
	}
}

void arrays_find(struct arrays *arrays, const struct c2c *c2c)
{
	AUTO_VECTOR struct stretches found = { 0 };

	*arrays = (struct arrays){ 0 };
	if (c2c->simultaneous_samples)
		find_stretches(&found, c2c);
	if (!found.list.count)
		return;
	assign_lines(arrays, c2c, &found);
	vector_for_each(visit, &c2c->timeline.visits) {
		const size_t number = arrays->of_line.items[visit->use->line->hist.index];

		if (!number)
			continue;

		struct array *array = vector_at(&arrays->list, number - 1);

		vector_push(&array->visits.list, visit);
	}
	vector_for_each(array, &arrays->list)
		keep_simultaneous(array, c2c->timeline.period);
}
