#include "util/c2c/spread.h"

#include "util/base/ranges.h"
#include "util/c2c/nodes.h"

/* Repeats mostly come in runs, and are cheapest to drop here. */
static void numbers_add(struct numbers *numbers, uint64_t number)
{
	if (!numbers->list.count || *vector_last(&numbers->list) != number)
		vector_push(&numbers->list, number);
}

static void numbers_settle(struct numbers *numbers)
{
	const size_t count = numbers->list.count;

	vector_sort(&numbers->list, compare_u64);
	numbers->list.count = 0;
	for (size_t i = 0; i < count; i++)
		numbers_add(numbers, numbers->list.items[i]);
}

void numbers_add_text(struct strbuf *out, const struct numbers *numbers)
{
	struct range_writer runs = { .out = out };

	vector_for_each(number, &numbers->list)
		range_writer_add(&runs, *number);
	range_writer_finish(&runs);
}

static void add_cpus(struct numbers *cpus, const struct c2c_use *use)
{
	for (uint64_t rest = use->cpus; rest; rest &= rest - 1)
		numbers_add(cpus,
			    use->key.cpu_word * UINT64_C(64) + (unsigned)__builtin_ctzll(rest));
}

static struct node_share *share_of(struct spread *spread, uint64_t node)
{
	vector_for_each(share, &spread->shares) {
		if (share->node == node)
			return share;
	}
	vector_push(&spread->shares, (struct node_share){ .node = node });
	return vector_last(&spread->shares);
}

static void add_use(struct spread *spread, const struct c2c *c2c, const struct c2c_use *use)
{
	const struct features *features = &c2c->session->recording->features;

	add_cpus(&spread->cpus, use);
	if (use->key.physical_line)
		numbers_add(&spread->physical_lines, use->key.physical_line);
	if (use->key.cpu_node < 0)
		return;

	struct node_share *share =
		share_of(spread, features->numa_nodes.items[use->key.cpu_node].number);

	share->metric += counters_sum(use->tally.counters, c2c->metric_counters);
	share->stores += use->tally.counters[COUNT_STORES];
	add_cpus(&share->cpus, use);
}

static int compare_shares(const void *a, const void *b)
{
	return COMPARE(((const struct node_share *)a)->node, ((const struct node_share *)b)->node);
}

static void settle(struct spread *spread, const struct c2c *c2c)
{
	numbers_settle(&spread->cpus);
	numbers_settle(&spread->physical_lines);
	vector_for_each(address, &spread->physical_lines.list) {
		const struct memory_node *node =
			memory_node_of(&c2c->session->recording->features, *address);

		if (node)
			numbers_add(&spread->memory_nodes, node->number);
	}
	numbers_settle(&spread->memory_nodes);
	vector_sort(&spread->shares, compare_shares);
	vector_for_each(share, &spread->shares)
		numbers_settle(&share->cpus);
}

struct spread spread_of_line(const struct c2c *c2c, const struct c2c_line *line)
{
	struct spread spread = { 0 };

	for (const struct c2c_use *use = line->uses; use; use = use->next)
		add_use(&spread, c2c, use);
	settle(&spread, c2c);
	return spread;
}

struct spread spread_of_row(const struct c2c *c2c, const struct c2c_row *row)
{
	struct spread spread = { 0 };

	vector_for_each(use, &row->uses)
		add_use(&spread, c2c, *use);
	settle(&spread, c2c);
	return spread;
}

void spread_deinit(struct spread *spread)
{
	vector_deinit(&spread->cpus.list);
	vector_deinit(&spread->physical_lines.list);
	vector_deinit(&spread->memory_nodes.list);
	vector_for_each(share, &spread->shares)
		vector_deinit(&share->cpus.list);
	vector_deinit(&spread->shares);
}
