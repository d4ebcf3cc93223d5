#include "util/profile/payload.h"

#define EVENT_ID_SIZE 2 /* common_type, which libtraceevent needs to find the format */

struct payload_text {
	const struct payload_text *next;
	const struct trace_field *field;
	bool raw;
	const char *text;
};

struct payload {
	const struct event *event;
	struct payloads *set;
	const struct payload_text *texts;
	uint32_t size;
	const uint8_t *raw;
};

void payloads_deinit(struct payloads *payloads)
{
	table_deinit(&payloads->by_content);
	strbuf_deinit(&payloads->scratch);
	arena_deinit(&payloads->arena);
}

static void keep_bytes(char *kept, const struct sample *sample, size_t offset, size_t size)
{
	if (offset < sample->raw_size)
		memcpy(kept + offset, sample->raw + offset, MIN(size, sample->raw_size - offset));
}

static void keep_field(char *kept, const struct sample *sample, const struct trace_field *field)
{
	const char *bytes;
	size_t size;

	keep_bytes(kept, sample, field->offset, field->size);
	if (field->is_dynamic && trace_field_bytes(field, sample, &bytes, &size))
		keep_bytes(kept, sample, (size_t)(bytes - (const char *)sample->raw), size);
}

/* The common fields, such as the pid, would tell equal payloads apart. */
static void keep_parts(char *kept, const struct sample *sample, const struct payload_parts *parts)
{
	const struct tracepoint *tracepoint = sample->event->tracepoint;
	size_t count;
	const struct trace_field *own = tracepoint_fields(tracepoint, &count);

	memset(kept, 0, sample->raw_size);
	keep_bytes(kept, sample, 0, EVENT_ID_SIZE);
	if (parts->whole && count)
		keep_bytes(kept, sample, own->offset, SIZE_MAX);
	for (size_t i = 0; i < parts->field_count; i++) {
		if (tracepoint_field(tracepoint, parts->fields[i]->name) == parts->fields[i])
			keep_field(kept, sample, parts->fields[i]);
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

static void add_field(struct strbuf *out, const struct sample *sample,
		      const struct trace_field *field, bool raw)
{
	int64_t value;

	if (!raw || field->is_text || field->is_array || field->is_dynamic ||
	    !trace_field_number(field, sample, &value))
		tracepoint_add_field(sample->event->tracepoint, field, sample, out);
	else if (field->is_signed)
		strbuf_add_signed(out, value, 0);
	else
		strbuf_addf(out, field->is_pointer || field->is_long ? "%#" PRIx64 : "%" PRIu64,
			    (uint64_t)value);
}

static void add_raw_fields(struct strbuf *out, const struct sample *sample)
{
	size_t count;
	const struct trace_field *fields = tracepoint_fields(sample->event->tracepoint, &count);

	for (size_t i = 0; i < count; i++) {
		strbuf_addf(out, "%s%s=", i ? " " : "", fields[i].name);
		add_field(out, sample, &fields[i], true);
	}
}

static void add_text(struct strbuf *out, const struct payload *payload,
		     const struct trace_field *field, bool raw)
{
	const struct sample sample = { .event = payload->event,
				       .raw = payload->raw,
				       .raw_size = payload->size };

	if (field)
		add_field(out, &sample, field, raw);
	else if (raw)
		add_raw_fields(out, &sample);
	else
		tracepoint_add_payload(payload->event->tracepoint, &sample, out);
}

const char *payload_text(struct payload *payload, const struct trace_field *field, bool raw)
{
	for (const struct payload_text *known = payload->texts; known; known = known->next) {
		if (known->field == field && known->raw == raw)
			return known->text;
	}

	struct payloads *set = payload->set;
	struct payload_text *made = ARENA_NEW(&set->arena, struct payload_text);

	set->scratch.length = 0;
	add_text(&set->scratch, payload, field, raw);
	*made = (struct payload_text){ payload->texts, field, raw,
				       arena_strdup(&set->arena, strbuf_text(&set->scratch)) };
	payload->texts = made;
	return made->text;
}
