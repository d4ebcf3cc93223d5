#include "ui/lock/contention.h"

#include "ui/text/json.h"
#include "ui/text/text-table.h"
#include "util/base/text.h"

static const struct {
	const char *name, *heading, *json_key;
	int width;
} fields[CONTENTION_FIELDS] = {
	[CONTENTION_COUNT] = { "contended", "contended", "count", 10 },
	[CONTENTION_TOTAL] = { "wait_total", "total wait", "total_wait_ns", 12 },
	[CONTENTION_MAXIMUM] = { "wait_max", "max wait", "max_wait_ns", 12 },
	[CONTENTION_MINIMUM] = { "wait_min", "min wait", "min_wait_ns", 12 },
	[CONTENTION_AVERAGE] = { "avg_wait", "avg wait", "avg_wait_ns", 12 },
};

struct error *contention_parse_field(void *result, const char *text)
{
	for (enum contention_field field = 0; field < CONTENTION_FIELDS; field++) {
		if (text_equal(text, fields[field].name)) {
			*(enum contention_field *)result = field;
			return NULL;
		}
	}
	return error_new(ERR_USAGE,
			 "'%s' is none of contended, wait_total, wait_max, wait_min and avg_wait",
			 text);
}

void contention_fields_add(struct contention_fields *chosen, enum contention_field field)
{
	for (size_t i = 0; i < chosen->count; i++) {
		if (chosen->list[i] == field)
			return;
	}
	chosen->list[chosen->count++] = field;
}

struct error *contention_parse_fields(void *result, const char *text)
{
	struct contention_fields *chosen = result;
	AUTO_STRBUF struct strbuf item = { 0 };

	chosen->count = 0;
	while (text_next_item(&text, ',', &item)) {
		enum contention_field field = CONTENTION_COUNT;

		TRY(contention_parse_field(&field, strbuf_text(&item)));
		contention_fields_add(chosen, field);
	}
	return NULL;
}

static void add_place(struct strbuf *out, const struct frame *frame)
{
	const struct symbol *symbol = frame_symbol(frame);

	if (!symbol) {
		strbuf_addf(out, "%#" PRIx64, frame->virtual_address ?: frame->address);
		return;
	}
	strbuf_add_text(out, symbol_name(symbol));
	if (frame->address != symbol->start)
		strbuf_addf(out, "+%#" PRIx64, frame->address - symbol->start);
}

/* Defines the format() of a column. */
#define CELL(name, ...)                                                               \
	static void name(struct strbuf *out, const struct text_column *column UNUSED, \
			 const void *cell)                                            \
	{                                                                             \
		const struct contention_row *row = cell;                              \
		__VA_ARGS__;                                                          \
	}

static void add_time(struct strbuf *out, uint64_t time)
{
	const uint64_t unit = time >= NS_PER_S	  ? NS_PER_S
			      : time >= NS_PER_MS ? NS_PER_MS
						  : NS_PER_US;

	if (time < NS_PER_US)
		strbuf_addf(out, "%" PRIu64 " ns", time);
	else
		strbuf_addf(out, "%.2f %s", (double)time / (double)unit,
			    unit == NS_PER_S	? "s "
			    : unit == NS_PER_MS ? "ms"
						: "us");
}

static const char *symbol_text(const struct contention_row *row)
{
	return row->symbol ? symbol_name(row->symbol) : "";
}

CELL(add_number, strbuf_add_unsigned(out, row->values[column->argument], 0))
CELL(add_wait, add_time(out, row->values[column->argument]))
CELL(add_wait_type, strbuf_add_text(out, row->type->wait))
CELL(add_lock_type, strbuf_add_text(out, row->type->lock))
CELL(add_caller, row->callers->depth ? add_place(out, row->callers->frames[0])
				     : strbuf_add_text(out, "Unknown"))
CELL(add_tid, strbuf_add_signed(out, row->thread->tid, 0))
CELL(add_comm, strbuf_add_text(out, row->thread->comm->text))
CELL(add_address, strbuf_addf(out, "%0*" PRIx64, column->width, row->address))
CELL(add_symbol, strbuf_add_text(out, symbol_text(row)))
CELL(add_symbol_and_type, strbuf_addf(out, "%s (%s)", symbol_text(row), row->type->lock))

static void add_stack(struct strbuf *out, const struct text_column *column UNUSED, const void *cell)
{
	const struct stack *callers = ((const struct contention_row *)cell)->callers;

	for (uint32_t i = 0; i < callers->depth; i++) {
		strbuf_add_text(out, i ? ":" : "");
		add_place(out, callers->frames[i]);
	}
}

/* `separator` is NULL in a table. */
static void add_column(struct text_table *table, const char *separator, struct text_column column)
{
	if (separator) {
		column.width = 0;
		column.gap = separator;
	}
	if (!table->columns.count)
		column.gap = "";
	text_table_add_column(table, column);
}

static void add_columns(struct text_table *table, enum contention_grouping grouping,
			const struct contention_format *format, const char *separator)
{
	const struct text_column subjects[][2] = {
		[CONTENTION_BY_CALLER] = { { "type", 10, add_wait_type },
					   { "caller", 0, add_caller } },
		[CONTENTION_BY_THREAD] = { { "pid", 10, add_tid }, { "comm", 0, add_comm } },
		[CONTENTION_BY_LOCK] = { { "address", 16, add_address },
					 { "symbol", 0,
					   separator ? add_symbol : add_symbol_and_type } },
	};

	for (size_t i = 0; i < format->fields.count; i++) {
		const enum contention_field field = format->fields.list[i];

		add_column(table, separator,
			   (struct text_column){ fields[field].heading, fields[field].width,
						 separator || field == CONTENTION_COUNT ? add_number
											: add_wait,
						 .argument = field, .gap = " " });
	}
	for (size_t i = 0; i < ARRAY_SIZE(subjects[0]); i++) {
		struct text_column column = subjects[grouping][i];

		column.gap = "   ";
		add_column(table, separator, column);
	}
	if (separator && grouping == CONTENTION_BY_LOCK)
		add_column(table, separator, (struct text_column){ "type", 0, add_lock_type });
	if (separator && grouping == CONTENTION_BY_CALLER && format->verbose)
		add_column(table, separator, (struct text_column){ "stacktrace", 0, add_stack });
}

void contention_show_text(struct output *output, const struct contention *contention,
			  const struct contention_format *format)
{
	AUTO_FREE char *separator = format->separator ? xasprintf("%s ", format->separator) : NULL;
	CLEANUP(text_table_deinit) struct text_table table = { 0 };
	struct strbuf *out = &output->text;

	add_columns(&table, contention->options->grouping, format, separator);
	if (!format->quiet) {
		strbuf_add_text(out, separator ? "# output: " : "");
		text_table_add_headings(out, &table);
		strbuf_add_text(out, separator ? "\n" : "\n\n");
	}
	for (size_t i = 0; i < MIN(contention->rows.count, format->entries) && output_drain(output);
	     i++) {
		const struct contention_row *row = contention->rows.items[i];

		text_table_add_row(out, &table, row);
		strbuf_add_char(out, '\n');
		for (uint32_t at = 0;
		     format->verbose && !separator && row->callers && at < row->callers->depth;
		     at++) {
			const struct frame *frame = row->callers->frames[at];

			strbuf_addf(out, "\t\t\t%#" PRIx64 "  ",
				    frame->virtual_address ?: frame->address);
			add_place(out, frame);
			strbuf_add_char(out, '\n');
		}
	}
}

static struct json_object *json_place(const struct frame *frame)
{
	AUTO_STRBUF struct strbuf text = { 0 };

	add_place(&text, frame);
	return json_text(strbuf_text(&text));
}

static struct json_object *json_row(const struct contention_row *row,
				    enum contention_grouping grouping)
{
	struct json_object *object = json_new_object();

	for (enum contention_field field = 0; field < CONTENTION_FIELDS; field++)
		json_set(object, fields[field].json_key, json_unsigned(row->values[field]));
	if (grouping == CONTENTION_BY_THREAD) {
		json_set(object, "tid", json_signed(row->thread->tid));
		json_set(object, "comm", json_text(row->thread->comm->text));
	} else if (grouping == CONTENTION_BY_LOCK) {
		json_set(object, "type", json_text(row->type->lock));
		json_set(object, "address", json_address(row->address));
		json_set(object, "symbol",
			 json_text(row->symbol ? symbol_name(row->symbol) : NULL));
	} else {
		struct json_object *stack = json_new_array();

		for (uint32_t i = 0; i < row->callers->depth; i++)
			json_push(stack, json_place(row->callers->frames[i]));
		json_set(object, "type", json_text(row->type->wait));
		json_set(object, "caller",
			 row->callers->depth ? json_place(row->callers->frames[0]) : NULL);
		json_set(object, "stack", stack);
	}
	return object;
}

void contention_show_json(struct output *output, const struct contention *contention,
			  const struct contention_format *format)
{
	struct json_writer writer = { .output = output };

	json_begin_object(&writer, NULL);
	json_begin_array(&writer, "entries");
	for (size_t i = 0; i < MIN(contention->rows.count, format->entries); i++)
		json_write(&writer, NULL,
			   json_row(contention->rows.items[i], contention->options->grouping));
	json_end(&writer);
	json_write(&writer, "unfinished", json_unsigned(contention->unfinished));
	json_end(&writer);
}
