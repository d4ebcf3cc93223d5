#include "ui/report/breakdown.h"
#include "ui/report/columns.h"
#include "ui/report/entry-batches.h"
#include "ui/report/text.h"
#include "ui/report/typing.h"
#include "ui/text/json-line.h"
#include "util/base/text.h"

struct table_writer {
	struct json_writer *json;
	const struct report *report;
	const struct report_table *table;
	size_t first_shown; /* the place of the entry that takes no comma */
};

static void put_call(struct strbuf *out, const struct call *call, bool with_address)
{
	const struct dso *dso = call->frame->dso;

	json_put_text(out, "name", call->symbol ? symbol_name(call->symbol) : NULL);
	json_put_text(out, "dso", dso ? dso->short_name : NULL);
	json_put_boolean(out, "kernel", call->frame->mode == MODE_KERNEL);
	json_put_boolean(out, "inlined", call->symbol && call->symbol->inlined);
	if (with_address || !call->symbol)
		json_put_address(out, "address",
				 with_address ? call->frame->address
					      : frame_unnamed_start(call->frame));
}

static void put_key_object(struct strbuf *out, const struct sort_key *key,
			   const struct hist_point *point)
{
	strbuf_add_char(out, '{');
	if (key->type == KEY_THREAD) {
		json_put_signed(out, "pid", point->thread->pid);
		json_put_signed(out, "tid", point->thread->tid);
		json_put_text(out, "comm", point->thread->comm->text);
	} else {
		const struct call call = sort_key_call(key, point);

		put_call(out, &call, key->type == KEY_ADDRESS);
	}
	strbuf_add_char(out, '}');
}

static void put_key(struct strbuf *out, const struct sort_key *key, const struct hist_entry *entry)
{
	const struct hist_point *point = &entry->point;
	AUTO_STRBUF struct strbuf text = { 0 };

	/* A tracepoint's field gives its name to a key. */
	json_put_text(out, NULL, key->name);
	strbuf_add_char(out, ':');
	if (key->type == KEY_NUMBER) {
		json_put_signed(out, NULL, (int64_t)key->hash(key, point));
	} else if (key->type == KEY_TOTAL) {
		json_put_unsigned(out, NULL, key->hash(key, point) * entry->weight.samples);
	} else if (key->type == KEY_TEXT) {
		key->format(key, point, &text);
		json_put_text(out, NULL, strbuf_text(&text));
	} else {
		put_key_object(out, key, point);
	}
}

/* Of the keys that share a name, the last; NULL for all places but that of the first. */
static const struct sort_key *key_to_write(const struct hist_columns *columns, size_t place)
{
	const struct hist_column *own = &columns->list.items[place];
	const struct sort_key *key = own->key;

	vector_for_each(column, &columns->list) {
		if (column == own || !column->key || column->level != own->level ||
		    !text_equal(column->key->name, key->name))
			continue;
		if (column < own)
			return NULL;
		key = column->key;
	}
	return key;
}

static void write_keys(const struct table_writer *writer, const struct report_entry *entry)
{
	const struct hist_columns *columns = &writer->table->order;
	struct strbuf *out = json_next_line(writer->json);

	json_put_raw(out, "keys", "{");
	for (size_t i = 0; i < columns->list.count; i++) {
		const struct hist_column *column = &columns->list.items[i];
		const struct sort_key *key = column->key && column->level == entry->level
						     ? key_to_write(columns, i)
						     : NULL;

		if (key)
			put_key(out, key, &entry->hist);
	}
	strbuf_add_char(out, '}');
}

static void write_weight(const struct table_writer *writer, const struct report_entry *entry,
			 uint32_t member)
{
	const struct hist_weight *weight = report_weight(entry, member);
	const struct report_table *table = writer->table;
	struct json_writer *json = writer->json;

	json_put_unsigned(json_next_line(json), "samples", weight->samples);
	json_put_unsigned(json_next_line(json), "period", weight->period);
	json_put_real(json_next_line(json), "percent",
		      report_percent(table, entry, MEASURE_OVERHEAD, member));
	if (writer->report->layout->children) {
		json_put_unsigned(json_next_line(json), "children_period", weight->children);
		json_put_real(json_next_line(json), "children_percent",
			      report_percent(table, entry, MEASURE_CHILDREN, member));
	}
	if (writer->report->layout->latency)
		json_put_real(json_next_line(json), "latency_percent",
			      report_percent(table, entry, MEASURE_LATENCY, member));
	if (writer->report->layout->latency && writer->report->layout->children)
		json_put_real(json_next_line(json), "children_latency_percent",
			      report_percent(table, entry, MEASURE_CHILDREN_LATENCY, member));
	breakdown_write_json(json, table, weight);
	if (writer->report->layout->options.show_cpu_modes) {
		json_put_unsigned(json_next_line(json), "kernel_period", weight->kernel_period);
		json_put_unsigned(json_next_line(json), "user_period", weight->user_period);
	}
}

static void put_branches(struct strbuf *out, const struct branch_counts *counts)
{
	json_put_raw(out, "branches", "{");
	json_put_unsigned(out, "targets", counts->targets);
	json_put_unsigned(out, "predicted", counts->predicted);
	json_put_unsigned(out, "aborts", counts->aborts);
	json_put_unsigned(out, "sources", counts->sources);
	json_put_unsigned(out, "cycles", counts->cycles);
	json_put_unsigned(out, "iterations", counts->iterations);
	json_put_unsigned(out, "iteration_cycles", counts->iteration_cycles);
	strbuf_add_char(out, '}');
}

static void put_frame(struct strbuf *out, const struct call_node *node, enum call_key key)
{
	strbuf_add_char(out, '{');
	put_call(out, node->call, key == CALL_KEY_ADDRESS);
	if (key != CALL_KEY_FUNCTION) {
		const struct source_line line = call_source_line(node->call);

		json_put_text(out, "file", line.file);
		json_put_if_known(out, "line", line.file, line.line);
	}
	if (node->branches)
		put_branches(out, node->branches);
	strbuf_add_char(out, '}');
}

/* A run of only children is one object, which keeps the nesting shallow. */
static void write_calls(const struct table_writer *writer, const char *name, struct call_tree *tree,
			struct call_node *node)
{
	const struct call_graph_options *options = &writer->report->layout->call_graph;
	const uint32_t count =
		call_tree_shown_children(tree, node, options, writer->table->totals[0]);
	struct json_writer *json = writer->json;

	json_begin_array(json, name);
	for (uint32_t i = 0; i < count && (!options->print_limit || i < options->print_limit);
	     i++) {
		struct call_node last = node->children[i];

		json_begin_object(json, NULL);
		json_put_unsigned(json_next_line(json), "samples", last.samples);
		json_put_unsigned(json_next_line(json), "period", last.period);
		json_begin_array(json, "frames");
		do
			put_frame(json_next_line(json), &last, options->key);
		while (call_tree_descend(tree, &last));
		json_end(json);
		write_calls(writer, "calls", tree, &last);
		json_end(json);
	}
	json_end(json);
}

static void write_call_graph(const struct table_writer *writer, const struct report_entry *entry)
{
	AUTO_CALL_TREE struct call_tree tree = { 0 };

	if (report_has_call_graph(writer->report, writer->table, entry))
		report_fill_tree(writer->report, entry, &tree);
	write_calls(writer, "call_graph", &tree, &tree.root);
}

static void write_members(const struct table_writer *writer, const struct report_entry *entry)
{
	json_begin_array(writer->json, "group");
	for (uint32_t member = 0; member < writer->table->metric_count; member++) {
		json_begin_object(writer->json, NULL);
		write_weight(writer, entry, member);
		json_end(writer->json);
	}
	json_end(writer->json);
}

static void write_entry(const struct table_writer *writer, const struct report_entry *entry)
{
	if (!report_shows(writer->report, writer->table, entry))
		return;
	json_begin_object(writer->json, NULL);
	write_keys(writer, entry);
	write_weight(writer, entry, 0);
	if (entry->members)
		write_members(writer, entry);
	if (entry->below) {
		json_begin_array(writer->json, "entries");
		vector_for_each(inner, &entry->below->entries)
			write_entry(writer, report_entry_of(*inner));
		json_end(writer->json);
	} else if (writer->report->layout->call_graph.style != CALL_GRAPH_NONE) {
		write_call_graph(writer, entry);
	}
	json_end(writer->json);
}

static void write_entry_at(struct output *output, size_t place, const void *context)
{
	struct table_writer writer = *(const struct table_writer *)context;
	struct json_writer part = { output, .needs_comma = place > writer.first_shown };

	/* It carries on within the array that the report's own writer has opened, and will end. */
	vector_push(&part.closers, ']');
	writer.json = &part;
	write_entry(&writer, report_entry_in_turn(&writer.table->hists, place));
	vector_deinit(&part.closers);
}

static void write_entries(struct json_writer *json, const struct report *report,
			  const struct report_table *table)
{
	const struct hists *hists = &table->hists;
	struct table_writer writer = { json, report, table };

	while (writer.first_shown < hists->entries.count &&
	       !report_shows(report, table, report_entry_in_turn(hists, writer.first_shown)))
		writer.first_shown++;
	json_begin_array(json, "entries");
	report_show_in_batches(json->output, report, table, write_entry_at, &writer);
	json_end(json);
}

static struct json_object *group_of(const struct report *report, const struct report_table *table)
{
	struct metric *const *metrics = report->profile->metrics.items;
	struct json_object *group = json_new_array();

	for (uint32_t i = 0; i < table->metric_count; i++) {
		struct json_object *member = json_new_object();

		json_set(member, "name", json_text(metrics[table->metric->index + i]->name));
		json_set(member, "period", json_unsigned(table->totals[i]));
		json_push(group, member);
	}
	return group;
}

void report_write_json(struct json_writer *json, const struct report *report)
{
	json_begin_array(json, "events");
	vector_for_each(table, &report->tables) {
		AUTO_STRBUF struct strbuf name = { 0 };

		report_add_event_name(&name, report, *table);
		json_begin_object(json, NULL);
		json_write(json, "name", json_text(strbuf_text(&name)));
		json_write(json, "samples", json_unsigned((*table)->samples));
		json_write(json, "period", json_unsigned((*table)->period));
		if ((*table)->metric_count > 1)
			json_write(json, "group", group_of(report, *table));
		if ((*table)->typing.total)
			json_write(json, "data_types", typing_json(&(*table)->typing));
		write_entries(json, report, *table);
		json_end(json);
	}
	json_end(json);
}
