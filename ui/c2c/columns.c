#include "ui/c2c/columns.h"

#include "util/c2c/rows.h"

#define SYMBOL_WIDTH 30

/* perf's "Total records" leaves out the samples that have no column. */
#define COUNTS_RECORDS                                                                  \
	(BIT(COUNT_SERVED_LOADS) | BIT(COUNT_STORE_L1_HIT) | BIT(COUNT_STORE_L1_MISS) | \
	 BIT(COUNT_STORE_NO_LEVEL))

/* Defines a text column's format(), whose row is a subject. */
#define CELL(name)                                                                              \
	static void name##_of(struct strbuf *out, const struct text_column *column,             \
			      const struct c2c_subject *subject);                               \
	static void name(struct strbuf *out, const struct text_column *column, const void *row) \
	{                                                                                       \
		name##_of(out, column, row);                                                    \
	}                                                                                       \
	static void name##_of(struct strbuf *out,                                               \
			      const struct text_column *column __attribute__((unused)),         \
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

	strbuf_add_unsigned(out, counters_sum(counters, column->argument), 0);
}

CELL(cell_row_share)
{
	strbuf_addf(out, "%.2f%%",
		    percent_of(counters_sum(subject->row->tally.counters, column->argument),
			       counters_sum(subject->line->counters, column->argument)));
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
		out, c2c_mean_cycles(&subject->row->tally, __builtin_ctzll(column->argument)), 0);
}

CELL(cell_cpu_count)
{
	strbuf_add_unsigned(out, subject->spread.cpus.list.count, 0);
}

CELL(cell_of_sort_key)
{
	const struct sort_key *key = column->data;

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

bool c2c_column_total(const struct text_column *column, const struct c2c_line *line,
		      uint64_t *total)
{
	if (column->format != cell_row_share)
		return false;
	*total = counters_sum(line->counters, column->argument);
	return true;
}

/* The argument of a column of numbers is the set of counters that it shows. */
#define COLUMN(top, heading, ...)                  \
	{                                          \
		heading, __VA_ARGS__, .group = top \
	}
#define COUNT(top, heading, width, counters) \
	COLUMN(top, heading, width, cell_count, .argument = (counters))
#define SHARE(top, heading, counter) \
	COLUMN(top, heading, 7, cell_row_share, .argument = BIT(counter))
#define CYCLES(top, heading, counter) COLUMN(top, heading, 8, cell_cycles, .argument = BIT(counter))

#define ADD_COLUMNS(columns, ...)                                    \
	do {                                                         \
		const struct text_column added_[] = { __VA_ARGS__ }; \
		for (size_t i_ = 0; i_ < ARRAY_SIZE(added_); i_++)   \
			text_table_add_column(columns, added_[i_]);  \
	} while (0)

static void add_address_columns(struct text_table *columns, const char *top, const char *bottom)
{
	ADD_COLUMNS(columns, COLUMN(top, bottom, 18, cell_address),
		    COLUMN(NULL, "Node", 4, cell_memory_nodes, .most_width = ANY_WIDTH),
		    COLUMN(NULL, "PA cnt", 6, cell_pages));
}

static void choose_hardware_line_columns(struct text_table *columns, enum c2c_display display)
{
	static const char *const kinds[] = { "Tot", "Lcl", "Rmt" };

	add_address_columns(columns, "----------- Cacheline ----------", "Address");
	if (display == DISPLAY_PEER)
		ADD_COLUMNS(columns, COLUMN("Peer", "Snoop", 7, cell_line_share),
			    COUNT("------- Load Peer -------", "Total", 7, COUNTS_PEER),
			    COUNT(NULL, "Local", 7, BIT(COUNT_LOCAL_PEER)),
			    COUNT(NULL, "Remote", 7, BIT(COUNT_REMOTE_PEER)));
	else
		ADD_COLUMNS(columns, COLUMN(kinds[display], "Hitm", 7, cell_line_share),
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

static void choose_timer_line_columns(struct text_table *columns)
{
	ADD_COLUMNS(columns, COLUMN("Cacheline", "Address", 18, cell_address),
		    COLUMN("--- Contended ---", "Share", 7, cell_line_share),
		    COUNT(NULL, "samples", 8, BIT(COUNT_CONTENDED)),
		    COUNT("------- All samples ------", "Total", 8, BIT(COUNT_SAMPLES)),
		    COUNT(NULL, "Reads", 7, BIT(COUNT_LOADS)),
		    COUNT(NULL, "Writes", 7, BIT(COUNT_STORES)));
}

static void choose_hardware_shares(struct text_table *columns, enum c2c_display display)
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

static void choose_cycles(struct text_table *columns, enum c2c_display display)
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

static void add_key_column(struct text_table *columns, const char *top, const char *heading,
			   const char *sort_key, int most_width)
{
	ADD_COLUMNS(columns,
		    COLUMN(top, heading, (int)strlen(heading), cell_of_sort_key,
			   sort_key_find(sort_key), .most_width = most_width, .aligns_left = true));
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
	struct text_table *columns = &tables->rows;

	if (coalesce & COALESCE_IADDR)
		add_key_column(columns, "", "Symbol", "symbol",
			       tables->options->full_symbols ? ANY_WIDTH : SYMBOL_WIDTH);
	if (coalesce & (COALESCE_IADDR | COALESCE_DSO))
		add_key_column(columns, "Shared", "Object", "dso", ANY_WIDTH);
	if ((coalesce & COALESCE_IADDR) && !tables->c2c->options->no_source)
		add_key_column(columns, "", "Source:Line", "srcline", ANY_WIDTH);
	ADD_COLUMNS(columns, COLUMN("", node_heading(tables), 4, cell_cpu_nodes,
				    .aligns_left = true, .is_ragged = true));
}

static void choose_row_columns(struct c2c_tables *tables)
{
	const struct c2c *c2c = tables->c2c;
	struct text_table *columns = &tables->rows;

	ADD_COLUMNS(columns, COLUMN("", "Num", 5, cell_index));
	if (c2c->is_estimate)
		ADD_COLUMNS(columns,
			    COLUMN("", "Contended", 9, cell_row_share,
				   .argument = BIT(COUNT_CONTENDED)),
			    SHARE("", "Writes", COUNT_STORES),
			    COLUMN("Data address", "Offset", 18, cell_address));
	else
		choose_hardware_shares(columns, c2c->display);
	if (c2c->options->coalesce & COALESCE_PID)
		ADD_COLUMNS(columns, COLUMN("", "Pid", 7, cell_pid));
	if (c2c->options->coalesce & COALESCE_TID)
		ADD_COLUMNS(columns, COLUMN("", "Tid", 7, cell_thread, .most_width = ANY_WIDTH,
					    .aligns_left = true));
	if (c2c->options->coalesce & COALESCE_IADDR)
		ADD_COLUMNS(columns, COLUMN("", "Code address", 18, cell_code_address));
	if (c2c->is_estimate)
		ADD_COLUMNS(columns, COUNT("Total", "samples", 7, BIT(COUNT_SAMPLES)));
	else
		choose_cycles(columns, c2c->display);
	ADD_COLUMNS(columns, COLUMN("cpu", "cnt", 8, cell_cpu_count));
	choose_code_columns(tables);
}

void c2c_choose_columns(struct c2c_tables *tables)
{
	tables->lines.headings_align_right = tables->rows.headings_align_right = true;
	ADD_COLUMNS(&tables->lines, COLUMN("", "Index", 5, cell_index));
	if (tables->c2c->is_estimate)
		choose_timer_line_columns(&tables->lines);
	else
		choose_hardware_line_columns(&tables->lines, tables->c2c->display);
	choose_row_columns(tables);
}
