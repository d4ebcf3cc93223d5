#include "ui/c2c/totals.h"

#define RULE_WIDTH 49

const struct c2c_total c2c_hardware_totals[] = {
	{ "Total records", "records", BIT(COUNT_SAMPLES) },
	{ "Locked Load/Store Operations", "locked", BIT(COUNT_LOCKED) },
	{ "Load Operations", "loads", BIT(COUNT_LOADS) },
	{ "Loads - uncacheable", "loads_uncacheable", BIT(COUNT_LOAD_UNCACHED) },
	{ "Loads - IO", "loads_io", BIT(COUNT_LOAD_IO) },
	{ "Loads - Miss", "loads_miss", BIT(COUNT_LOAD_MISS) },
	{ "Loads - no mapping", "loads_no_address", BIT(COUNT_LOAD_NO_ADDRESS) },
	{ "Load Fill Buffer Hit", "fill_buffer_hit", BIT(COUNT_FILL_BUFFER_HIT) },
	{ "Load L1D hit", "l1_hit", BIT(COUNT_L1_HIT) },
	{ "Load L2D hit", "l2_hit", BIT(COUNT_L2_HIT) },
	{ "Load LLC hit", "llc_hit", COUNTS_LLC_HIT },
	{ "Load Local HITM", "local_hitm", BIT(COUNT_LOCAL_HITM) },
	{ "Load Remote HITM", "remote_hitm", BIT(COUNT_REMOTE_HITM) },
	{ "Load Remote HIT", "remote_hit", BIT(COUNT_REMOTE_HIT) },
	{ "Load Local DRAM", "local_dram", BIT(COUNT_LOCAL_DRAM) },
	{ "Load Remote DRAM", "remote_dram", BIT(COUNT_REMOTE_DRAM) },
	{ "Load MESI State Exclusive", "dram_exclusive", BIT(COUNT_DRAM_EXCLUSIVE) },
	{ "Load MESI State Shared", "dram_shared", BIT(COUNT_DRAM_SHARED) },
	{ "Load LLC Misses", "llc_misses", COUNTS_LLC_MISS },
	{ "Load access blocked by data", "blocked_by_data", BIT(COUNT_BLOCKED_BY_DATA) },
	{ "Load access blocked by address", "blocked_by_address", BIT(COUNT_BLOCKED_BY_ADDRESS) },
	{ "Load HIT Local Peer", "local_peer", BIT(COUNT_LOCAL_PEER) },
	{ "Load HIT Remote Peer", "remote_peer", BIT(COUNT_REMOTE_PEER) },
	{ "LLC Misses to Local DRAM", NULL, BIT(COUNT_LOCAL_DRAM) },
	{ "LLC Misses to Remote DRAM", NULL, BIT(COUNT_REMOTE_DRAM) },
	{ "LLC Misses to Remote cache (HIT)", NULL, BIT(COUNT_REMOTE_HIT) },
	{ "LLC Misses to Remote cache (HITM)", NULL, BIT(COUNT_REMOTE_HITM) },
	{ "Store Operations", "stores", BIT(COUNT_STORES) },
	{ "Store - uncacheable", "stores_uncacheable", BIT(COUNT_STORE_UNCACHED) },
	{ "Store - no mapping", "stores_no_address", BIT(COUNT_STORE_NO_ADDRESS) },
	{ "Store L1D Hit", "store_l1_hit", BIT(COUNT_STORE_L1_HIT) },
	{ "Store L1D Miss", "store_l1_miss", BIT(COUNT_STORE_L1_MISS) },
	{ "Store No available memory level", "store_no_level", BIT(COUNT_STORE_NO_LEVEL) },
	{ "No Page Map Rejects", "unmapped", BIT(COUNT_UNMAPPED) },
	{ "Unable to parse data source", "unparsed", BIT(COUNT_UNPARSED) },
	{ 0 }
};

const struct c2c_total c2c_timer_totals[] = {
	{ "Total samples", "samples", BIT(COUNT_SAMPLES) },
	{ "Samples after a read", "reads", BIT(COUNT_LOADS) },
	{ "Samples after a write", "writes", BIT(COUNT_STORES) },
	{ "Samples estimated as contended", "contended", BIT(COUNT_CONTENDED) },
	{ 0 }
};

const struct c2c_total c2c_shared_totals[] = {
	{ "Load HITs on shared lines", "loads", BIT(COUNT_LOADS) },
	{ "Fill Buffer Hits on shared lines", "fill_buffer_hit", BIT(COUNT_FILL_BUFFER_HIT) },
	{ "L1D hits on shared lines", "l1_hit", BIT(COUNT_L1_HIT) },
	{ "L2D hits on shared lines", "l2_hit", BIT(COUNT_L2_HIT) },
	{ "LLC hits on shared lines", "llc_hit", COUNTS_LLC_HIT },
	{ "Load hits on peer cache or nodes", "peer", COUNTS_PEER },
	{ "Locked Access on shared lines", "locked", BIT(COUNT_LOCKED) },
	{ "Blocked Access on shared lines", "blocked",
	  BIT(COUNT_BLOCKED_BY_DATA) | BIT(COUNT_BLOCKED_BY_ADDRESS) },
	{ "Store HITs on shared lines", "stores", BIT(COUNT_STORES) },
	{ "Store L1D hits on shared lines", "store_l1_hit", BIT(COUNT_STORE_L1_HIT) },
	{ "Store No available memory level", "store_no_level", BIT(COUNT_STORE_NO_LEVEL) },
	{ "Total Merged records", "merged_records", COUNTS_HITM | BIT(COUNT_STORES) },
	{ 0 }
};

static void add_rule(struct strbuf *out)
{
	strbuf_repeat(out, '=', RULE_WIDTH);
	strbuf_add_char(out, '\n');
}

void c2c_add_title(struct strbuf *out, const char *title)
{
	add_rule(out);
	strbuf_addf(out, "%s\n", title);
	add_rule(out);
}

static void add_label(struct strbuf *out, const char *label)
{
	strbuf_addf(out, "  %-34s: ", label);
}

static void add_number(struct strbuf *out, const char *label, uint64_t number)
{
	add_label(out, label);
	strbuf_addf(out, "%10" PRIu64 "\n", number);
}

static void add_rows(struct strbuf *out, const struct c2c_total *rows, const uint64_t *counters)
{
	for (const struct c2c_total *row = rows; row->label; row++) {
		const uint64_t sum = counters_sum(counters, row->counters);

		if (row->json_key) {
			add_number(out, row->label, sum);
			continue;
		}
		add_label(out, row->label);
		strbuf_addf(out, "%10.1f%%\n",
			    percent_of(sum, counters_sum(counters, COUNTS_LLC_MISS)));
	}
}

static void add_hardware_blocks(struct strbuf *out, const struct c2c *c2c)
{
	c2c_add_title(out, "            Trace Event Information              ");
	add_rows(out, c2c_hardware_totals, c2c->totals);
	strbuf_add_char(out, '\n');
	c2c_add_title(out, "    Global Shared Cache Line Event Information   ");
	add_number(out, "Total Shared Cache Lines", c2c->shared_lines);
	add_rows(out, c2c_shared_totals, c2c->shared_totals);
}

static void add_timer_block(struct strbuf *out, const struct c2c *c2c)
{
	c2c_add_title(out, "      Timer Sample Information (an estimate)");
	add_rows(out, c2c_timer_totals, c2c->totals);
	add_number(out, "Samples while threads ran at once", c2c->simultaneous_samples);
	add_number(out, "Samples after no memory access", c2c->timer_outcomes[TIMER_NO_ACCESS]);
	add_number(out, "Samples after thread-local data", c2c->timer_outcomes[TIMER_THREAD_LOCAL]);
	add_number(out, "Samples left out", c2c_left_out(c2c));
	for (unsigned outcome = TIMER_FIRST_LEFT_OUT; outcome < TIMER_OUTCOME_COUNT; outcome++)
		strbuf_addf(out, "    %-32s: %10" PRIu64 "\n", timer_outcome_text(outcome),
			    c2c->timer_outcomes[outcome]);
	add_number(out, "Total Shared Cache Lines", c2c->shared_lines);
}

static void add_details(struct strbuf *out, const struct c2c *c2c)
{
	static const char *const orders[] = { "Total HITMs", "Local HITMs", "Remote HITMs",
					      "Peer Snoop" };
	const char *label = "Events";

	c2c_add_title(out, "                 c2c details                     ");
	vector_for_each(event, &c2c->session->recording->events.list) {
		add_label(out, label);
		strbuf_addf(out, "%s\n", (*event)->name);
		label = "";
	}
	add_label(out, "Cachelines sort on");
	strbuf_addf(out, "%s\n", c2c->is_estimate ? "Contended samples" : orders[c2c->display]);
	add_label(out, "Cacheline data grouping");
	vector_for_each(key, &c2c->row_keys.list)
		strbuf_addf(out, "%s%c", (*key)->name,
			    key == vector_last(&c2c->row_keys.list) ? '\n' : ',');
}

void c2c_add_totals(struct strbuf *out, const struct c2c *c2c)
{
	if (c2c->is_estimate)
		add_timer_block(out, c2c);
	else
		add_hardware_blocks(out, c2c);
	strbuf_add_char(out, '\n');
	add_details(out, c2c);
}
