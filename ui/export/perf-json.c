#include "ui/export/perf-json.h"

#include <time.h>

#define JSON_VERSION 1
#define HEADER_VERSION 1 /* perf counts from 0 */

static struct json_object *date_json(time_t seconds)
{
	char text[64];
	struct tm date;

	return gmtime_r(&seconds, &date) && strftime(text, sizeof(text), "%FT%TZ", &date)
		       ? json_text(text)
		       : NULL;
}

static struct json_object *headers_json(const struct recording *recording)
{
	const struct features *features = &recording->features;
	struct json_object *object = json_new_object(), *words = json_new_array();

	json_set(object, "header-version", json_unsigned(HEADER_VERSION));
	json_set(object, "captured-on", date_json(recording->modified));
	json_set(object, "data-offset", json_unsigned(recording->data_offset));
	json_set(object, "data-size", json_unsigned(recording->data_size));
	json_set(object, "feat-offset", json_unsigned(recording->features_offset));
	json_set(object, "hostname", json_text(features->hostname));
	json_set(object, "os-release", json_text(features->os_release));
	json_set(object, "arch", json_text(features->arch));
	json_set(object, "cpu-desc", json_text(features->cpu_description));
	json_set(object, "cpuid", json_text(features->cpu_id));
	json_set(object, "nrcpus-online", json_unsigned(features->cpus_online));
	json_set(object, "nrcpus-avail", json_unsigned(features->cpus_available));
	json_set(object, "perf-version", json_text(features->perf_version));
	vector_for_each(word, &features->command_line.strings)
		json_push(words, json_text(*word));
	json_set(object, "cmdline", words);
	return object;
}

static struct json_object *frame_json(struct perf_json *json, uint64_t address,
				      const struct frame *frame)
{
	const struct symbol *symbol = frame_symbol(frame);
	struct json_object *object = json_new_object();

	json->has_kernel_addresses |= frame->mode != MODE_USER;
	json_set(object, "ip", json_address(address));
	if (symbol) {
		json_set(object, "symbol", json_text(symbol_name(symbol)));
		json_set(object, "dso", json_text(frame->dso->short_name));
	}
	return object;
}

static struct json_object *chain_json(struct perf_json *json, const struct sample *sample,
				      const struct thread *thread)
{
	const struct callchain_cursor *cursor = stacks_fill_cursor(json->stacks, sample, thread);
	struct json_object *chain = json_new_array();

	vector_for_each(node, &cursor->nodes)
		json_push(chain, frame_json(json, node->address + node->is_at_call, node->frame));
	if (!cursor->nodes.count)
		json_push(chain, frame_json(json, sample->ip,
					    stacks_frame_at(json->stacks, thread, sample->mode,
							    sample->ip)));
	return chain;
}

/* A field does not displace a key of the sample's own, such as "pid". */
static void set_fields(struct json_object *object, const struct sample *sample)
{
	const struct tracepoint *tracepoint = sample->event->tracepoint;
	AUTO_STRBUF struct strbuf text = { 0 };
	size_t count;
	const struct trace_field *fields = tracepoint_fields(tracepoint, &count);

	for (const struct trace_field *field = fields; field < fields + count; field++) {
		AUTO_FREE char *key = xasprintf(
			"%s%s",
			json_object_object_get_ex(object, field->name, NULL) ? "field." : "",
			field->name);

		text.length = 0;
		trace_field_add_raw(field, sample->raw, &text);
		json_set(object, key, json_text(strbuf_text(&text)));
	}
}

static struct error *write_sample(void *context, const struct sample *sample, struct thread *thread)
{
	struct perf_json *json = context;

	if (!filter_allows_moment(json->filter, &sample->at))
		return NULL;

	struct json_object *object = json_new_object();

	json_set(object, "timestamp", json_unsigned(sample->at.time));
	json_set(object, "pid", json_signed(sample->at.pid));
	json_set(object, "tid", json_signed(sample->at.tid));
	if (sample->at.cpu >= 0)
		json_set(object, "cpu", json_signed(sample->at.cpu));
	json_set(object, "comm", json_text(thread->comm->text));
	json_set(object, "callchain", chain_json(json, sample, thread));
	if (sample->event->tracepoint && sample->raw.size) {
		json->has_kernel_addresses = true;
		set_fields(object, sample);
	}
	json_write(&json->writer, NULL, object);
	return output_check(json->writer.output);
}
DEFINE_EACH_SAMPLE(write_samples, write_sample)

struct tool perf_json_begin(struct perf_json *json, const struct recording *recording)
{
	json_begin_object(&json->writer, NULL);
	json_write(&json->writer, "linux-perf-json-version", json_unsigned(JSON_VERSION));
	json_write(&json->writer, "headers", headers_json(recording));
	json_begin_array(&json->writer, "samples");
	return (struct tool){ json, write_samples };
}

void perf_json_end(struct perf_json *json)
{
	json_end(&json->writer);
	json_end(&json->writer);
}
