#include "util/hist/payload.h"

#define EVENT_ID_SIZE 2 /* common_type, which libtraceevent needs to find the format */

struct payload {
	const struct event *event;
	struct payloads *set;
	const char *text;
	uint32_t size;
	const uint8_t *raw;
};

void payloads_deinit(struct payloads *payloads)
{
	table_deinit(&payloads->by_content);
	strbuf_deinit(&payloads->scratch);
	arena_deinit(&payloads->arena);
}

/* Whatever follows the end of a text is left over from earlier ones, and is not kept. */
static void keep_field(char *kept, const struct sample *sample, const struct trace_field *field)
{
	const char *bytes;
	size_t size;

	if (field->offset > sample->raw_size || field->size > sample->raw_size - field->offset)
		return;
	if (field->is_dynamic || !field->is_text)
		memcpy(kept + field->offset, sample->raw + field->offset, field->size);
	if ((field->is_dynamic || field->is_text || field->is_array) &&
	    trace_field_bytes(field, sample, &bytes, &size))
		memcpy(kept + (bytes - (const char *)sample->raw), bytes,
		       field->is_text ? strnlen(bytes, size) : size);
}

static void keep_parts(char *kept, const struct sample *sample, const struct payload_parts *parts)
{
	size_t count;
	const struct trace_field *fields = tracepoint_fields(sample->event->tracepoint, &count);

	memset(kept, 0, sample->raw_size);
	memcpy(kept, sample->raw, MIN(sample->raw_size, EVENT_ID_SIZE));
	for (size_t i = 0; parts->whole && i < count; i++)
		keep_field(kept, sample, &fields[i]);
	for (size_t i = 0; i < parts->field_count; i++) {
		const struct trace_field *field = parts->fields[i];

		if (tracepoint_field(sample->event->tracepoint, field->name) == field)
			keep_field(kept, sample, field);
	}
}

static bool payload_matches(const void *item, const void *wanted)
{
	const struct payload *a = item, *b = wanted;

	return a->event == b->event && a->size == b->size && !memcmp(a->raw, b->raw, a->size);
}

struct payload *payloads_intern(struct payloads *payloads, const struct sample *sample,
				const struct payload_parts *parts)
{
	if (!sample->event->tracepoint || !sample->raw_size)
		return NULL;
	payloads->scratch.length = 0;

	char *kept = strbuf_extend(&payloads->scratch, sample->raw_size);

	keep_parts(kept, sample, parts);

	struct payload wanted = { sample->event, payloads, NULL, sample->raw_size,
				  (uint8_t *)kept };
	const uint64_t hash = hash_bytes(kept, sample->raw_size);
	struct payload *payload = table_find(&payloads->by_content, hash, payload_matches, &wanted);

	if (!payload) {
		wanted.raw = arena_copy(&payloads->arena, kept, sample->raw_size);
		payload = arena_copy(&payloads->arena, &wanted, sizeof(wanted));
		table_add(&payloads->by_content, hash, payload);
	}
	return payload;
}

struct sample payload_sample(const struct payload *payload)
{
	return (struct sample){ .event = payload->event,
				.raw = payload->raw,
				.raw_size = payload->size };
}

const char *payload_text(struct payload *payload)
{
	if (!payload->text) {
		const struct sample sample = payload_sample(payload);
		struct strbuf *text = &payload->set->scratch;

		text->length = 0;
		tracepoint_add_payload(payload->event->tracepoint, &sample, text);
		payload->text = arena_strdup(&payload->set->arena, strbuf_text(text));
	}
	return payload->text;
}
