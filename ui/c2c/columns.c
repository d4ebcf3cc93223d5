#include "ui/c2c/columns.h"

#include "util/c2c/rows.h"

#include <limits.h>

#define SYMBOL_WIDTH 30

/* perf's "Total records" leaves out the samples that have no column. */
#define COUNTS_RECORDS                                                                  \
	(BIT(COUNT_SERVED_LOADS) | BIT(COUNT_STORE_L1_HIT) | BIT(COUNT_STORE_L1_MISS) | \
	 BIT(COUNT_STORE_NO_LEVEL))

#define CELL(name)                                                                \
	static void name(struct strbuf *out,                                      \
			 const struct c2c_column *column __attribute__((unused)), \
			 const struct c2c_subject *subject)

CELL(cell_index)
{
	if (!subject->row)
		strbuf_add_unsigned(out, subject->index, 0);
}

CELL(cell_address)
{
	strbuf_add_text(out, "0x");
	strbuf_add_hex(out, subject->row ? subject->row->offset : subject->line->address, 0);
}

CELL(cell_memory_nodes)
{
	if (subject->spread.memory_nodes.list.count)
		numbers_add_text(out, &subject->spread.memory_nodes);
	else
		strbuf_add_text(out, "N/A");
}

CELL(cell_pages)
{
	strbuf_add_unsigned(out, subject->spread.physical_lines.list.count, 0);
}

CELL(cell_line_share)
{
	strbuf_addf(out, "%.2f%%",
		    percent_of(subject->line->metric, subject->tables->c2c->metric_total));
}

CELL(cell_count)
{
	const uint64_t *counters =
		subject->row ? subject->row->tally.counters : subject->line->counters;

	strbuf_add_unsigned(out, counters_sum(counters, column->counters), 0);
}

CELL(cell_row_share)
{
	strbuf_addf(out, "%.2f%%",
		    percent_of(counters_sum(subject->row->tally.counters, column->counters),
			       counters_sum(subject->line->counters, column->counters)));
}

CELL(cell_pid)
{
	strbuf_add_signed(out, subject->row->hist.point.thread->pid, 0);
}

CELL(cell_thread)
{
	const struct hist_point *point = &subject->row->hist.point;

	strbuf_addf(out, "%7d:%s", point->thread->tid, point->comm->text);
}

CELL(cell_code_address)
{
	strbuf_add_text(out, "0x");
	strbuf_add_hex(out, subject->row->uses.items[0]->code_address, 0);
}

CELL(cell_cycles)
{
	strbuf_add_unsigned(
		out, c2c_mean_cycles(&subject->row->tally, __builtin_ctzll(column->counters)), 0);
}

CELL(cell_cpu_count)
{
	strbuf_add_unsigned(out, subject->spread.cpus.list.count, 0);
}

CELL(cell_of_sort_key)
{
	const struct sort_key *key = sort_key_find(column->sort_key);

	key->format(key, &subject->row->hist.point, out);
}

static void add_node_share(struct strbuf *out, uint64_t part, uint64_t whole)
{
	if (whole)
		strbuf_addf(out, " %5.1f%%", percent_of(part, whole));
	else
		strbuf_add_text(out, "    n/a");
}

CELL(cell_cpu_nodes)
{
	const uint64_t *counters = subject->row->tally.counters;
	const unsigned detail = subject->tables->options->node_detail;

	if (!subject->spread.shares.count)
		strbuf_add_text(out, "N/A");
	vector_for_each(share, &subject->spread.shares) {
		strbuf_addf(out, "%s%2" PRIu64, share == subject->spread.shares.items ? "" : " ",
			    share->node);
		if (detail == 1) {
			strbuf_addf(out, "{%2zu", share->cpus.list.count);
			add_node_share(
				out, share->metric,
				counters_sum(counters, subject->tables->c2c->metric_counters));
			add_node_share(out, share->stores, counters[COUNT_STORES]);
			strbuf_add_char(out, '}');
		} else if (detail) {
			strbuf_add_char(out, '{');
			numbers_add_text(out, &share->cpus);
			strbuf_add_char(out, '}');
		}
	}
}

#define COUNT(top, bottom, width, counters)              \
	{                                                \
		top, bottom, width, cell_count, counters \
	}
#define SHARE(top, bottom, counter)                                               \
	{                                                                         \
		top, bottom, 7, cell_row_share, BIT(counter), .totals_line = true \
	}
#define CYCLES(top, bottom, counter)                      \
	{                                                 \
		top, bottom, 8, cell_cycles, BIT(counter) \
	}

#define ADD_COLUMNS(columns, ...)                                   \
	do {                                                        \
		const struct c2c_column added_[] = { __VA_ARGS__ }; \
		for (size_t i_ = 0; i_ < ARRAY_SIZE(added_); i_++)  \
			vector_push(&(columns)->list, added_[i_]);  \
	} while (0)

static void add_address_columns(struct c2c_columns *columns, const char *top, const char *bottom)
{
	ADD_COLUMNS(columns, { top, bottom, 18, cell_address },
		    { NULL, "Node", 4, cell_memory_nodes, .most_width = INT_MAX },
		    { NULL, "PA cnt", 6, cell_pages });
}

static void choose_hardware_line_columns(struct c2c_columns *columns, enum c2c_display display)
{
	static const char *const kinds[] = { "Tot", "Lcl", "Rmt" };

	add_address_columns(columns, "----------- Cacheline ----------", "Address");
	if (display == DISPLAY_PEER)
		ADD_COLUMNS(columns, { "Peer", "Snoop", 7, cell_line_share },
			    COUNT("------- Load Peer -------", "Total", 7, COUNTS_PEER),
			    COUNT(NULL, "Local", 7, BIT(COUNT_LOCAL_PEER)),
			    COUNT(NULL, "Remote", 7, BIT(COUNT_REMOTE_PEER)));
	else
		ADD_COLUMNS(columns, { kinds[display], "Hitm", 7, cell_line_share },
			    COUNT("------- Load Hitm -------", "Total", 7, COUNTS_HITM),
			    COUNT(NULL, "LclHitm", 7, BIT(COUNT_LOCAL_HITM)),
			    COUNT(NULL, "RmtHitm", 7, BIT(COUNT_REMOTE_HITM)));
	ADD_COLUMNS(columns, COUNT("Total", "records", 7, COUNTS_RECORDS),
		    COUNT("Total", "Loads", 7, BIT(COUNT_SERVED_LOADS)),
		    COUNT("Total", "Stores", 7, BIT(COUNT_STORES)),
		    COUNT("--------- Stores --------", "L1Hit", 7, BIT(COUNT_STORE_L1_HIT)),
		    COUNT(NULL, "L1Miss", 7, BIT(COUNT_STORE_L1_MISS)),
		    COUNT(NULL, "N/A", 7, BIT(COUNT_STORE_NO_LEVEL)),
		    COUNT("----- Core Load Hit -----", "FB", 7, BIT(COUNT_FILL_BUFFER_HIT)),
		    COUNT(NULL, "L1", 7, BIT(COUNT_L1_HIT)),
		    COUNT(NULL, "L2", 7, BIT(COUNT_L2_HIT)),
		    COUNT("- LLC Load Hit --", "LclHit", 8, BIT(COUNT_LLC_CLEAN_HIT)),
		    COUNT(NULL, "LclHitm", 7, BIT(COUNT_LOCAL_HITM)),
		    COUNT("- RMT Load Hit --", "RmtHit", 8, BIT(COUNT_REMOTE_HIT)),
		    COUNT(NULL, "RmtHitm", 7, BIT(COUNT_REMOTE_HITM)),
		    COUNT("--- Load Dram ----", "Lcl", 8, BIT(COUNT_LOCAL_DRAM)),
		    COUNT(NULL, "Rmt", 8, BIT(COUNT_REMOTE_DRAM)));
}

static void choose_timer_line_columns(struct c2c_columns *columns)
{
	ADD_COLUMNS(columns, { "Cacheline", "Address", 18, cell_address },
		    { "--- Contended ---", "Share", 7, cell_line_share },
		    COUNT(NULL, "samples", 8, BIT(COUNT_CONTENDED)),
		    COUNT("------- All samples ------", "Total", 8, BIT(COUNT_SAMPLES)),
		    COUNT(NULL, "Reads", 7, BIT(COUNT_LOADS)),
		    COUNT(NULL, "Writes", 7, BIT(COUNT_STORES)));
}

static void choose_hardware_shares(struct c2c_columns *columns, enum c2c_display display)
{
	if (display == DISPLAY_PEER)
		ADD_COLUMNS(columns, SHARE("-- Peer Snoop --", "Rmt", COUNT_REMOTE_PEER),
			    SHARE(NULL, "Lcl", COUNT_LOCAL_PEER));
	else
		ADD_COLUMNS(columns, SHARE("----- HITM -----", "RmtHitm", COUNT_REMOTE_HITM),
			    SHARE(NULL, "LclHitm", COUNT_LOCAL_HITM));
	ADD_COLUMNS(columns, SHARE("------- Store Refs ------", "L1 Hit", COUNT_STORE_L1_HIT),
		    SHARE(NULL, "L1 Miss", COUNT_STORE_L1_MISS),
		    SHARE(NULL, "N/A", COUNT_STORE_NO_LEVEL));
	add_address_columns(columns, "--------- Data address ---------", "Offset");
}

static void choose_cycles(struct c2c_columns *columns, enum c2c_display display)
{
	const char *top = "---------- cycles ----------";

	if (display == DISPLAY_PEER)
		ADD_COLUMNS(columns, CYCLES(top, "rmt peer", COUNT_REMOTE_PEER),
			    CYCLES(NULL, "lcl peer", COUNT_LOCAL_PEER));
	else
		ADD_COLUMNS(columns, CYCLES(top, "rmt hitm", COUNT_REMOTE_HITM),
			    CYCLES(NULL, "lcl hitm", COUNT_LOCAL_HITM));
	ADD_COLUMNS(columns, CYCLES(NULL, "load", COUNT_UNCONTENDED_LOADS),
		    COUNT("Total", "records", 7, COUNTS_RECORDS));
}

static struct c2c_column text_column(const char *top, const char *bottom, const char *sort_key,
				     int most_width)
{
	return (struct c2c_column){ top,
				    bottom,
				    (int)strlen(bottom),
				    cell_of_sort_key,
				    .sort_key = sort_key,
				    .most_width = most_width,
				    .aligns_left = true };
}

static const char *node_heading(const struct c2c_tables *tables)
{
	if (tables->options->node_detail != 1)
		return tables->options->node_detail ? "Node{cpu list}" : "Node";
	if (tables->c2c->is_estimate)
		return "Node{cpus %contended %writes}";
	return tables->c2c->display == DISPLAY_PEER ? "Node{cpus %peers %stores}"
						    : "Node{cpus %hitms %stores}";
}

static void choose_code_columns(struct c2c_tables *tables)
{
	const unsigned coalesce = tables->c2c->options->coalesce;
	struct c2c_columns *columns = &tables->rows;

	if (coalesce & COALESCE_IADDR)
		vector_push(&columns->list,
			    text_column("", "Symbol", "symbol",
					tables->options->full_symbols ? INT_MAX : SYMBOL_WIDTH));
	if (coalesce & (COALESCE_IADDR | COALESCE_DSO))
		vector_push(&columns->list, text_column("Shared", "Object", "dso", INT_MAX));
	if ((coalesce & COALESCE_IADDR) && !tables->c2c->options->no_source)
		vector_push(&columns->list, text_column("", "Source:Line", "srcline", INT_MAX));
	ADD_COLUMNS(columns, { "", node_heading(tables), 4, cell_cpu_nodes, .aligns_left = true });
}

static void choose_row_columns(struct c2c_tables *tables)
{
	const struct c2c *c2c = tables->c2c;
	struct c2c_columns *columns = &tables->rows;

	ADD_COLUMNS(columns, { "", "Num", 5, cell_index });
	if (c2c->is_estimate)
		ADD_COLUMNS(columns,
			    { "", "Contended", 9, cell_row_share, BIT(COUNT_CONTENDED),
			      .totals_line = true },
			    SHARE("", "Writes", COUNT_STORES),
			    { "Data address", "Offset", 18, cell_address });
	else
		choose_hardware_shares(columns, c2c->display);
	if (c2c->options->coalesce & COALESCE_PID)
		ADD_COLUMNS(columns, { "", "Pid", 7, cell_pid });
	if (c2c->options->coalesce & COALESCE_TID)
		ADD_COLUMNS(columns, { "", "Tid", 7, cell_thread, .most_width = INT_MAX,
				       .aligns_left = true });
	if (c2c->options->coalesce & COALESCE_IADDR)
		ADD_COLUMNS(columns, { "", "Code address", 18, cell_code_address });
	if (c2c->is_estimate)
		ADD_COLUMNS(columns, COUNT("Total", "samples", 7, BIT(COUNT_SAMPLES)));
	else
		choose_cycles(columns, c2c->display);
	ADD_COLUMNS(columns, { "cpu", "cnt", 8, cell_cpu_count });
	choose_code_columns(tables);
}

void c2c_choose_columns(struct c2c_tables *tables)
{
	ADD_COLUMNS(&tables->lines, { "", "Index", 5, cell_index });
	if (tables->c2c->is_estimate)
		choose_timer_line_columns(&tables->lines);
	else
		choose_hardware_line_columns(&tables->lines, tables->c2c->display);
	choose_row_columns(tables);
}
