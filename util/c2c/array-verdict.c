#include "util/c2c/array-verdict.h"

#include "util/c2c/interleaving.h"
#include "util/code/loops.h"

#define JUDGED_ONE_IN 50   /* of the samples taken while threads ran at once */
#define DOUBTED_ONE_IN 10  /* of all samples, to be worth a "cannot tell" */
#define RECENT_PERIODS 100 /* after longer, memory may have been put to another use */
#define FEWEST_HANDOVERS 8
#define FEWEST_RETURNS 20
#define FEWEST_MIXED 5
#define MINOR_ONE_IN 8
#define STRAYS_ONE_IN 20
#define SIDES 2 /* a producer and a consumer */
#define MOST_ASKED 64

/* How often a line or an element was seen again, and how often then by another thread. */
struct returns {
	uint64_t all, foreign;
};

struct array_facts {
	struct returns lines, recent_lines, elements;
	struct returns neighbours; /* in the order of the addresses */
	size_t shared_lines;
	uint64_t element_size; /* the largest step that fits all writes of each instruction */
};

static bool is_foreign(const struct visit *a, const struct visit *b)
{
	return a->use->key.thread != b->use->key.thread;
}

static int compare_by_line(const void *left, const void *right)
{
	const struct visit *a = *(const struct visit *const *)left;
	const struct visit *b = *(const struct visit *const *)right;

	return COMPARE(a->use->key.line.start, b->use->key.line.start) ?: COMPARE(a, b);
}

static int compare_by_place(const void *left, const void *right)
{
	const struct visit *a = *(const struct visit *const *)left;
	const struct visit *b = *(const struct visit *const *)right;

	return COMPARE(use_place(a->use), use_place(b->use)) ?: COMPARE(a, b);
}

/* Two reads are no evidence either way, nor is one sample. */
static bool note_return(struct returns *returns, const struct visit *earlier,
			const struct visit *later)
{
	if ((!visit_writes(earlier) && !visit_writes(later)) ||
	    (earlier->time == later->time && !is_foreign(earlier, later)))
		return false;
	returns->all++;
	returns->foreign += is_foreign(earlier, later);
	return is_foreign(earlier, later);
}

static void count_line_returns(struct array_facts *facts, struct visits *sorted, uint64_t period)
{
	const struct c2c_line *counted = NULL;

	vector_sort(&sorted->list, compare_by_line);
	for (size_t i = 1; i < sorted->list.count; i++) {
		const struct visit *earlier = sorted->list.items[i - 1],
				   *later = sorted->list.items[i];

		note_return(&facts->neighbours, earlier, later);
		if (earlier->use->line != later->use->line)
			continue;
		if (note_return(&facts->lines, earlier, later) && counted != later->use->line) {
			counted = later->use->line;
			facts->shared_lines++;
		}
		if ((later->time - earlier->time) / RECENT_PERIODS <= period)
			note_return(&facts->recent_lines, earlier, later);
	}
}

static void count_element_returns(struct array_facts *facts, struct visits *sorted)
{
	vector_sort(&sorted->list, compare_by_place);
	for (size_t i = 1; i < sorted->list.count; i++) {
		const struct visit *earlier = sorted->list.items[i - 1],
				   *later = sorted->list.items[i];

		if (use_place(earlier->use) == use_place(later->use))
			note_return(&facts->elements, earlier, later);
	}
}

static uint64_t common_divisor(uint64_t a, uint64_t b)
{
	return b ? common_divisor(b, a % b) : a;
}

/* Also counts the threads that write. */
static void measure_writes(struct array_facts *facts, const struct visits *sorted,
			   struct array_shape *shape)
{
	CLEANUP(table_deinit) struct table first_of_code = { 0 }, writers = { 0 };

	vector_for_each(visit, &sorted->list) {
		struct c2c_use *use = (*visit)->use;
		const struct c2c_use *first = table_get(&first_of_code, use->code->index);

		if (!visit_writes(*visit))
			continue;
		if (!table_get(&writers, use->key.thread->index))
			table_add(&writers, use->key.thread->index, use);
		if (first)
			facts->element_size = common_divisor(facts->element_size,
							     use_place(use) - use_place(first));
		else
			table_add(&first_of_code, use->code->index, use);
	}
	shape->writers = writers.count;
}

static void measure_extent(const struct visits *sorted, uint32_t line_size,
			   struct array_shape *shape)
{
	const struct c2c_use *first = sorted->list.items[0]->use;

	shape->address = first->line->address;
	shape->size = (*vector_last(&sorted->list))->use->key.line.start - first->key.line.start +
		      line_size;
	shape->busiest = first->line;
	vector_for_each(visit, &sorted->list) {
		struct c2c_line *line = (*visit)->use->line;

		if (line->counters[COUNT_SAMPLES] > shape->busiest->counters[COUNT_SAMPLES])
			shape->busiest = line;
	}
}

/* Plain sweeps look alike whether they meet, or go over blocks that threads take in turn. */
static bool is_mostly_swept(const struct visits *visits)
{
	const size_t step = visits->list.count / MOST_ASKED + 1;
	size_t asked = 0, swept = 0;

	for (size_t i = 0; i < visits->list.count; i += step, asked++) {
		const struct code_point code = visits->list.items[i]->use->decoded;

		swept += !code_instruction(code)->control.atomicity && access_sweeps(code);
	}
	return swept * 3 > asked;
}

/*
 * Code that goes through every element of a line may wait at the same one each time. So threads
 * that run different code can seem to keep to different offsets.
 */
static bool may_wait_at_own_offset(const struct visits *visits, uint32_t line_size)
{
	CLEANUP(table_deinit) struct table first_of_code = { 0 };
	AUTO_FREE size_t *at_offset = xcalloc(line_size, sizeof(*at_offset));
	size_t instructions = 0, with_small_steps = 0, in_crowds = 0;

	vector_for_each(visit, &visits->list) {
		struct c2c_use *use = (*visit)->use;
		const struct c2c_use *first = table_get(&first_of_code, use->code->index);

		at_offset[use->key.offset]++;
		if (first && first->key.thread != use->key.thread)
			return false;
		if (first)
			continue;
		table_add(&first_of_code, use->code->index, use);
		if (instructions++ < MOST_ASKED)
			with_small_steps += access_step(use->decoded) - 1 < line_size - 1;
	}
	for (size_t i = 0; i < SIDES; i++) {
		size_t most = 0;

		for (size_t offset = 1; offset < line_size; offset++)
			most = at_offset[offset] > at_offset[most] ? offset : most;
		in_crowds += at_offset[most];
		at_offset[most] = 0;
	}
	return with_small_steps && in_crowds * 3 > visits->list.count * 2;
}

static bool is_often_foreign(struct returns returns, uint64_t fewest)
{
	return returns.foreign >= fewest && returns.foreign * MINOR_ONE_IN >= returns.all;
}

static void decide(const struct array *array, const struct array_facts *facts, uint32_t line_size,
		   struct array_shape *shape, struct verdict *verdict)
{
	const bool is_biased = may_wait_at_own_offset(&array->visits, line_size);
	const bool is_mixed = is_biased ? facts->elements.foreign >= FEWEST_MIXED
					: is_often_foreign(facts->elements, FEWEST_MIXED);
	const uint32_t of_all = interleaving_period(&array->visits, false, line_size);
	const uint32_t period = of_all ?: interleaving_period(&array->visits, true, line_size);

	if (period && !is_biased) {
		shape->period = period;
		verdict->kind = !of_all && is_mixed ? VERDICT_BOTH : VERDICT_FALSE;
		return;
	}
	if (!is_often_foreign(facts->recent_lines, FEWEST_HANDOVERS) ||
	    facts->shared_lines < FEWEST_ARRAY_LINES)
		return;
	if (!is_biased && facts->elements.all >= FEWEST_RETURNS &&
	    facts->elements.foreign * STRAYS_ONE_IN < facts->elements.all)
		verdict->kind = VERDICT_FALSE;
	else if (is_mixed && is_mostly_swept(&array->visits))
		verdict->missing = MISSING_ORDER;
	else if (is_mixed)
		verdict->kind = shape->writers > 1 && facts->element_size < line_size
					? VERDICT_BOTH
					: VERDICT_TRUE;
}

bool array_judge(const struct c2c *c2c, const struct array *array, struct array_shape *shape,
		 struct verdict *verdict)
{
	AUTO_VECTOR struct visits sorted = { 0 };
	struct array_facts facts = { 0 };

	if (array->samples < MAX(FEWEST_FOR_ESTIMATE, c2c->simultaneous_samples / JUDGED_ONE_IN))
		return false;
	vector_for_each(visit, &array->visits.list)
		vector_push(&sorted.list, *visit);
	count_line_returns(&facts, &sorted, c2c->timeline.period);
	if (!is_often_foreign(facts.neighbours, FEWEST_HANDOVERS) ||
	    (facts.lines.all >= FEWEST_RETURNS && !is_often_foreign(facts.lines, 1)))
		return false;
	count_element_returns(&facts, &sorted);
	*shape = (struct array_shape){ 0 };
	measure_writes(&facts, &sorted, shape);
	measure_extent(&sorted, c2c->line_size, shape);
	*verdict = (struct verdict){ .missing = MISSING_DENSITY };
	decide(array, &facts, c2c->line_size, shape, verdict);
	return verdict->kind || array->samples * DOUBTED_ONE_IN >= c2c->totals[COUNT_SAMPLES];
}
