#include "ui/c2c/views.h"

#include "ui/c2c/findings.h"
#include "ui/c2c/totals.h"
#include "ui/text/json.h"
#include "util/c2c/rows.h"
#include "util/c2c/spread.h"

static struct json_object *json_counts(const struct c2c_total *totals, const uint64_t *counters)
{
	struct json_object *object = json_new_object();

	for (const struct c2c_total *total = totals; total->label; total++) {
		if (total->json_key)
			json_set(object, total->json_key,
				 json_unsigned(counters_sum(counters, total->counters)));
	}
	return object;
}

static const struct c2c_total *totals_of(const struct c2c *c2c)
{
	return c2c->is_estimate ? c2c_timer_totals : c2c_hardware_totals;
}

static struct json_object *json_left_out(const struct c2c *c2c)
{
	static const char *const keys[] = {
		[TIMER_KERNEL] = "kernel",
		[TIMER_CODE_MISSING] = "binary_missing",
		[TIMER_UNDECODABLE] = "undecodable",
		[TIMER_JUMP_TARGET] = "jump_target",
		[TIMER_REGISTER_OVERWRITTEN] = "register_overwritten",
		[TIMER_REGISTER_UNSAMPLED] = "register_not_sampled",
	};
	struct json_object *object = json_new_object();

	for (size_t outcome = TIMER_FIRST_LEFT_OUT; outcome < TIMER_OUTCOME_COUNT; outcome++)
		json_set(object, keys[outcome], json_unsigned(c2c->timer_outcomes[outcome]));
	return object;
}

static struct json_object *json_call(const struct c2c *c2c, const struct call *call)
{
	const struct source_line source =
		c2c->options->no_source ? (struct source_line){ 0 } : call_source_line(call);
	const struct dso *dso = call->frame->dso;
	struct json_object *object = json_new_object();

	json_set(object, "symbol", json_text(call->symbol ? symbol_name(call->symbol) : NULL));
	json_set(object, "dso", json_text(dso ? dso->short_name : NULL));
	json_set(object, "address", json_address(call->frame->address));
	json_set(object, "file", json_text(source.file));
	json_set(object, "line", source.file ? json_unsigned(source.line) : NULL);
	return object;
}

static struct json_object *json_chain(const struct c2c *c2c, const struct calls *calls)
{
	struct json_object *array = json_new_array();

	vector_for_each(call, &calls->list)
		json_push(array, json_call(c2c, call));
	return array;
}

static struct json_object *json_usage(struct usage all)
{
	const struct usage usage = usage_awaited(all);
	struct json_object *object = json_new_object();

	json_set(object, "reads", json_unsigned(usage.samples - usage.writes));
	json_set(object, "writes", json_unsigned(usage.writes));
	json_set(object, "contended", json_unsigned(usage.contended));
	if (all.nearby) {
		json_set(object, "nearby_reads", json_unsigned(all.nearby - all.nearby_writes));
		json_set(object, "nearby_writes", json_unsigned(all.nearby_writes));
	}
	return object;
}

static struct json_object *json_threads(const struct users *users)
{
	struct json_object *array = json_new_array();

	vector_for_each(user, &users->list) {
		struct json_object *object = json_usage(user->usage);

		json_set(object, "pid", json_signed(user->thread->pid));
		json_set(object, "tid", json_signed(user->thread->tid));
		json_set(object, "comm", json_text(user->comm->text));
		json_push(array, object);
	}
	return array;
}

static struct json_object *json_site(const struct c2c *c2c, const struct access_site *site)
{
	struct json_object *object = json_usage(site->usage);
	AUTO_VECTOR struct calls calls = { 0 };

	access_site_calls(c2c, site, &calls);
	json_set(object, "threads", json_threads(&site->users));
	json_set(object, "calls", json_chain(c2c, &calls));
	return object;
}

static struct json_object *json_part(const struct c2c *c2c, const struct c2c_line *line,
				     const struct line_part *part)
{
	struct json_object *object = json_usage(part->usage), *sites = json_new_array();
	AUTO_STRBUF struct strbuf description = { 0 };

	c2c_add_owner(&description, line, &part->data);
	json_set(object, "name", json_text(part->data.name));
	json_set(object, "owner", json_text(part->data.owner));
	json_set(object, "description", json_text(strbuf_text(&description)));
	json_set(object, "offset", json_unsigned(part->offset));
	json_set(object, "size", part->size_is_known ? json_unsigned(part->size) : NULL);
	json_set(object, "shared", json_boolean(part->is_truly_shared));
	json_set(object, "avoided", json_boolean(part->is_falsely_shared));
	json_set(object, "threads", json_threads(&part->users));
	vector_for_each(site, &part->sites)
		json_push(sites, json_site(c2c, site));
	json_set(object, "sites", sites);
	return object;
}

static struct json_object *json_finding(const struct c2c *c2c, const struct finding *finding)
{
	struct json_object *object = json_usage(finding->parts.usage), *parts = json_new_array();
	AUTO_STRBUF struct strbuf explanation = { 0 }, remedy = { 0 };
	const bool is_decided = finding->verdict.kind != VERDICT_UNKNOWN;

	if (is_decided) {
		c2c_add_explanation(&explanation, finding);
		c2c_add_remedy(&remedy, c2c, finding);
	}
	json_set(object, "verdict", json_text(verdict_text(finding->verdict.kind)));
	json_set(object, "likely", json_boolean(finding->verdict.is_likely));
	json_set(object, "address", json_address(finding_address(finding)));
	json_set(object, "lines", json_unsigned(finding->lines));
	json_set(object, "contended", json_unsigned(finding->contended));
	json_set(object, "stride",
		 finding->array.period ? json_unsigned(finding->array.period) : NULL);
	if (!c2c->is_estimate && (!c2c->is_inferred || finding->cycles))
		json_set(object, "cycles", json_unsigned(finding->cycles));
	json_set(object, "explanation",
		 json_text(is_decided ? strbuf_text(&explanation)
				      : missing_evidence_text(finding->verdict.missing)));
	json_set(object, "remedy", json_text(is_decided ? strbuf_text(&remedy) : NULL));
	json_set(object, "threads", json_threads(&finding->parts.users));
	vector_for_each(part, &finding->parts.parts)
		json_push(parts, json_part(c2c, finding->line, part));
	json_set(object, "parts", parts);
	return object;
}

static struct json_object *json_numbers(const struct numbers *numbers)
{
	struct json_object *array = json_new_array();

	vector_for_each(number, &numbers->list)
		json_push(array, json_unsigned(*number));
	return array;
}

/* Takes the spread over. */
static void set_spread(struct json_object *object, struct spread spread)
{
	struct json_object *cpu_nodes = json_new_array();

	vector_for_each(share, &spread.shares)
		json_push(cpu_nodes, json_unsigned(share->node));
	json_set(object, "cpus", json_numbers(&spread.cpus));
	json_set(object, "cpu_nodes", cpu_nodes);
	json_set(object, "memory_nodes", json_numbers(&spread.memory_nodes));
	json_set(object, "physical_pages", json_unsigned(spread.physical_lines.list.count));
	spread_deinit(&spread);
}

static void set_row_counts(struct json_object *object, const struct c2c *c2c,
			   const struct c2c_row *row)
{
	static const char *const latency_keys[LATENCY_COUNTERS] = {
		"remote_hitm", "local_hitm", "remote_peer", "local_peer", "other_loads",
	};
	const uint64_t *counters = row->tally.counters;

	json_set(object, "samples", json_unsigned(counters[COUNT_SAMPLES]));
	json_set(object, "contended", json_unsigned(counters[COUNT_CONTENDED]));
	json_set(object, "writes", json_unsigned(counters[COUNT_WRITES]));
	if (c2c->is_estimate)
		return;

	struct json_object *cycles = json_new_object();

	for (size_t i = 0; i < LATENCY_COUNTERS; i++) {
		json_set(object, latency_keys[i], json_unsigned(counters[i]));
		json_set(cycles, latency_keys[i], json_unsigned(c2c_mean_cycles(&row->tally, i)));
	}
	json_set(object, "mean_cycles", cycles);
	json_set(object, "store_l1_hit", json_unsigned(counters[COUNT_STORE_L1_HIT]));
	json_set(object, "store_l1_miss", json_unsigned(counters[COUNT_STORE_L1_MISS]));
	json_set(object, "store_no_level", json_unsigned(counters[COUNT_STORE_NO_LEVEL]));
}

/* Not from the row's tree, in which one call site stands for all those of its function. */
static struct json_object *json_chains(const struct c2c *c2c, const struct c2c_row *row)
{
	const bool caller_first = c2c->options->call_graph.order == CALL_ORDER_CALLER;
	struct json_object *chains = json_new_array();
	AUTO_VECTOR struct calls calls = { 0 };

	for (size_t i = 0; c2c->has_call_graphs && i < row->uses.count; i++) {
		const struct c2c_use *use = row->uses.items[i];
		struct json_object *chain = json_new_object(), *list = json_new_array();

		stack_calls(use->key.stack, stacks_options(c2c->stacks)->inlines, &calls);

		const size_t count = use->key.stack->depth ? calls.list.count : 0;

		for (size_t at = 0; at < count; at++)
			json_push(list,
				  json_call(c2c,
					    &calls.list.items[caller_first ? count - 1 - at : at]));
		json_set(chain, "samples", json_unsigned(use->tally.counters[COUNT_SAMPLES]));
		json_set(chain, "calls", list);
		json_push(chains, chain);
	}
	return chains;
}

static struct json_object *json_row(const struct c2c *c2c, const struct c2c_row *row)
{
	const struct hist_point *point = &row->hist.point;
	const struct dso *dso = point->call.frame->dso;
	const unsigned coalesce = c2c->options->coalesce;
	struct json_object *object = json_new_object();

	json_set(object, "offset", json_unsigned(row->offset));
	if (coalesce & COALESCE_PID)
		json_set(object, "pid", json_signed(point->thread->pid));
	if (coalesce & COALESCE_TID)
		json_set(object, "tid", json_signed(point->thread->tid));
	if (coalesce & COALESCE_IADDR) {
		json_set(object, "code_address", json_address(row->uses.items[0]->code_address));
		json_set(object, "code", json_call(c2c, &point->call));
	}
	if (coalesce & COALESCE_DSO)
		json_set(object, "dso", json_text(dso ? dso->short_name : NULL));
	set_row_counts(object, c2c, row);
	set_spread(object, spread_of_row(c2c, row));
	if (c2c->has_call_graphs)
		json_set(object, "call_chains", json_chains(c2c, row));
	return object;
}

static struct json_object *json_line(const struct c2c *c2c, const struct c2c_line *line)
{
	struct json_object *object = json_counts(totals_of(c2c), line->counters),
			   *rows = json_new_array();

	json_set(object, "address", json_address(line->address));
	set_spread(object, spread_of_line(c2c, line));
	for (size_t i = 0; i < line->shown_rows; i++)
		json_push(rows, json_row(c2c, c2c_row_at(line, i)));
	json_set(object, "offsets", rows);
	return object;
}

static struct json_object *json_blind_spots(const struct findings *findings)
{
	struct json_object *array = json_new_array();

	vector_for_each(spot, &findings->blind_spots) {
		const struct symbol *symbol = frame_symbol(spot->frame);
		const struct dso *dso = spot->frame->dso;
		struct json_object *object = json_new_object();

		json_set(object, "symbol", json_text(symbol ? symbol_name(symbol) : NULL));
		json_set(object, "dso", json_text(dso ? dso->short_name : NULL));
		json_set(object, "samples", json_unsigned(spot->samples));
		json_push(array, object);
	}
	return array;
}

static void write_findings(struct json_writer *writer, const struct findings *findings)
{
	AUTO_STRBUF struct strbuf text = { 0 };

	c2c_add_no_finding(&text, findings);
	text.length--;
	json_write(writer, "no_finding",
		   json_text(findings->list.count ? NULL : strbuf_text(&text)));
	json_write(writer, "minor_lines", json_unsigned(findings->minor_lines));
	json_begin_array(writer, "findings");
	vector_for_each(finding, &findings->list)
		json_write(writer, NULL, json_finding(findings->c2c, finding));
	json_end(writer);
}

void c2c_write_json(struct output *output, const struct findings *findings)
{
	const struct c2c *c2c = findings->c2c;
	struct json_writer writer = { .output = output };

	json_begin_object(&writer, NULL);
	json_write(&writer, "estimate", json_boolean(c2c->is_estimate));
	json_write(&writer, "inferred", json_boolean(c2c->is_inferred));
	json_write(&writer, "line_size", json_unsigned(c2c->line_size));
	json_write(&writer, "totals", json_counts(totals_of(c2c), c2c->totals));
	if (c2c->is_estimate) {
		json_write(&writer, "left_out", json_left_out(c2c));
		json_write(&writer, "left_out_in", json_blind_spots(findings));
		json_write(&writer, "simultaneous_samples",
			   json_unsigned(c2c->simultaneous_samples));
	} else {
		json_write(&writer, "shared_totals",
			   json_counts(c2c_shared_totals, c2c->shared_totals));
	}
	json_write(&writer, "shared_lines", json_unsigned(c2c->shared_lines));
	write_findings(&writer, findings);
	json_begin_array(&writer, "lines");
	for (size_t i = 0; i < c2c->shown_lines && output_drain(output); i++)
		json_write(&writer, NULL, json_line(c2c, c2c_line_at(c2c, i)));
	json_end(&writer);
	json_end(&writer);
}
