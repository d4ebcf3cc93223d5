#include "ui/report/breakdown.h"
#include "ui/report/columns.h"
#include "ui/report/text.h"
#include "ui/report/typing.h"

struct table_writer {
	struct json_writer *json;
	const struct report *report;
	const struct report_table *table;
	struct strbuf text;
};

static void describe_call(struct json_object *object, const struct call *call, bool with_address)
{
	const struct dso *dso = call->frame->dso;

	json_set(object, "name", json_text(call->symbol ? symbol_name(call->symbol) : NULL));
	json_set(object, "dso", json_text(dso ? dso->short_name : NULL));
	json_set(object, "kernel", json_boolean(call->frame->mode == MODE_KERNEL));
	json_set(object, "inlined", json_boolean(call->symbol && call->symbol->inlined));
	if (with_address || !call->symbol)
		json_set(object, "address",
			 json_address(with_address ? call->frame->address
						   : frame_unnamed_start(call->frame)));
}

static struct json_object *key_value(struct table_writer *writer, const struct sort_key *key,
				     const struct hist_entry *entry)
{
	const struct hist_point *point = &entry->point;

	if (key->type == KEY_NUMBER)
		return json_signed((int64_t)key->hash(key, point));
	if (key->type == KEY_TOTAL)
		return json_unsigned(key->hash(key, point) * entry->weight.samples);
	if (key->type == KEY_TEXT) {
		writer->text.length = 0;
		key->format(key, point, &writer->text);
		return json_text(strbuf_text(&writer->text));
	}

	struct json_object *object = json_new_object();

	if (key->type == KEY_THREAD) {
		json_set(object, "pid", json_signed(point->thread->pid));
		json_set(object, "tid", json_signed(point->thread->tid));
		json_set(object, "comm", json_text(point->thread->comm->text));
	} else {
		const struct call call = sort_key_call(key, point);

		describe_call(object, &call, key->type == KEY_ADDRESS);
	}
	return object;
}

static struct json_object *keys_of(struct table_writer *writer, const struct report_entry *entry)
{
	struct json_object *keys = json_new_object();

	vector_for_each(column, &writer->table->order.list) {
		if (column->key && column->level == entry->level)
			json_set(keys, column->key->name,
				 key_value(writer, column->key, &entry->hist));
	}
	return keys;
}

static void write_weight(const struct table_writer *writer, const struct report_entry *entry,
			 uint32_t member)
{
	const struct hist_weight *weight = report_weight(entry, member);
	const struct report_table *table = writer->table;
	struct json_writer *json = writer->json;

	json_write(json, "samples", json_unsigned(weight->samples));
	json_write(json, "period", json_unsigned(weight->period));
	json_write(json, "percent",
		   json_real(report_percent(table, entry, MEASURE_OVERHEAD, member)));
	if (writer->report->layout->children) {
		json_write(json, "children_period", json_unsigned(weight->children));
		json_write(json, "children_percent",
			   json_real(report_percent(table, entry, MEASURE_CHILDREN, member)));
	}
	if (writer->report->layout->latency)
		json_write(json, "latency_percent",
			   json_real(report_percent(table, entry, MEASURE_LATENCY, member)));
	if (writer->report->layout->latency && writer->report->layout->children)
		json_write(
			json, "children_latency_percent",
			json_real(report_percent(table, entry, MEASURE_CHILDREN_LATENCY, member)));
	breakdown_write_json(json, table, weight);
	if (writer->report->layout->options.show_cpu_modes) {
		json_write(json, "kernel_period", json_unsigned(weight->kernel_period));
		json_write(json, "user_period", json_unsigned(weight->user_period));
	}
}

static struct json_object *branches_of(const struct branch_counts *counts)
{
	struct json_object *object = json_new_object();

	json_set(object, "targets", json_unsigned(counts->targets));
	json_set(object, "predicted", json_unsigned(counts->predicted));
	json_set(object, "aborts", json_unsigned(counts->aborts));
	json_set(object, "sources", json_unsigned(counts->sources));
	json_set(object, "cycles", json_unsigned(counts->cycles));
	json_set(object, "iterations", json_unsigned(counts->iterations));
	json_set(object, "iteration_cycles", json_unsigned(counts->iteration_cycles));
	return object;
}

static struct json_object *frame_of(const struct call_node *node, enum call_key key)
{
	struct json_object *frame = json_new_object();

	describe_call(frame, node->call, key == CALL_KEY_ADDRESS);
	if (key != CALL_KEY_FUNCTION) {
		const struct source_line line = call_source_line(node->call);

		json_set(frame, "file", json_text(line.file));
		json_set(frame, "line", line.file ? json_unsigned(line.line) : NULL);
	}
	if (node->branches)
		json_set(frame, "branches", branches_of(node->branches));
	return frame;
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
		struct call_node *last = &node->children[i];

		json_begin_object(json, NULL);
		json_write(json, "samples", json_unsigned(last->samples));
		json_write(json, "period", json_unsigned(last->period));
		json_begin_array(json, "frames");
		for (struct call_node *next = last; next; next = call_tree_only_child(tree, last))
			json_write(json, NULL, frame_of(last = next, options->key));
		json_end(json);
		write_calls(writer, "calls", tree, last);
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

static void write_entries(struct table_writer *writer, const struct hists *hists)
{
	json_begin_array(writer->json, "entries");
	vector_for_each(hist_entry, &hists->entries) {
		const struct report_entry *entry = report_entry_of(*hist_entry);

		if (!report_shows(writer->report, writer->table, entry))
			continue;
		json_begin_object(writer->json, NULL);
		json_write(writer->json, "keys", keys_of(writer, entry));
		write_weight(writer, entry, 0);
		if (entry->members)
			write_members(writer, entry);
		if (entry->below)
			write_entries(writer, entry->below);
		else if (writer->report->layout->call_graph.style != CALL_GRAPH_NONE)
			write_call_graph(writer, entry);
		json_end(writer->json);
	}
	json_end(writer->json);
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
		struct table_writer writer = { json, report, *table };

		report_add_event_name(&writer.text, report, *table);
		json_begin_object(json, NULL);
		json_write(json, "name", json_text(strbuf_text(&writer.text)));
		json_write(json, "samples", json_unsigned((*table)->samples));
		json_write(json, "period", json_unsigned((*table)->period));
		if ((*table)->metric_count > 1)
			json_write(json, "group", group_of(report, *table));
		if ((*table)->typing.total)
			json_write(json, "data_types", typing_json(&(*table)->typing));
		write_entries(&writer, &(*table)->hists);
		json_end(json);
		strbuf_deinit(&writer.text);
	}
	json_end(json);
}
