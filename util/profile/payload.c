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
	struct raw_data data;
};

void payloads_deinit(struct payloads *payloads)
{
	table_deinit(&payloads->by_content);
	strbuf_deinit(&payloads->scratch);
	arena_deinit(&payloads->arena);
}

static void keep_bytes(char *kept, const struct sample *sample, size_t offset, size_t size)
{
	if (offset < sample->raw.size)
		memcpy(kept + offset, sample->raw.bytes + offset,
		       MIN(size, sample->raw.size - offset));
}

static void keep_field(char *kept, const struct sample *sample, const struct trace_field *field)
{
	const char *bytes;
	size_t size;

	keep_bytes(kept, sample, field->offset, field->size);
	if (field->is_dynamic && trace_field_bytes(field, sample->raw, &bytes, &size))
		keep_bytes(kept, sample, (size_t)(bytes - (const char *)sample->raw.bytes), size);
}

/* The common fields, such as the pid, would tell equal payloads apart. */
static void keep_parts(char *kept, const struct sample *sample, const struct payload_parts *parts)
{
	const struct tracepoint *tracepoint = sample->event->tracepoint;
	size_t count;
	const struct trace_field *own = tracepoint_fields(tracepoint, &count);

	memset(kept, 0, sample->raw.size);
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

	return a->event == b->event && a->data.size == b->data.size &&
	       !memcmp(a->data.bytes, b->data.bytes, a->data.size);
}

struct payload *payloads_copy(struct payloads *payloads, const struct payload *original)
{
	struct payload wanted = { original->event, payloads, NULL, original->data };
	const uint64_t hash = hash_bytes(wanted.data.bytes, wanted.data.size);
	struct payload *payload = table_find(&payloads->by_content, hash, payload_matches, &wanted);

	if (!payload) {
		wanted.data.bytes =
			arena_copy(&payloads->arena, wanted.data.bytes, wanted.data.size);
		payload = arena_copy(&payloads->arena, &wanted, sizeof(wanted));
		table_add(&payloads->by_content, hash, payload);
	}
	return payload;
}

struct payload *payloads_intern(struct payloads *payloads, const struct sample *sample,
				const struct payload_parts *parts)
{
	if (!sample->event->tracepoint || !sample->raw.size)
		return NULL;
	payloads->scratch.length = 0;

	char *kept = strbuf_extend(&payloads->scratch, sample->raw.size);

	keep_parts(kept, sample, parts);
	return payloads_copy(
		payloads,
		&(struct payload){ sample->event, .data = { (uint8_t *)kept, sample->raw.size } });
}

static void add_field(struct strbuf *out, const struct payload *payload,
		      const struct trace_field *field, bool raw)
{
	int64_t value;

	if (!raw || field->is_text || field->is_array || field->is_dynamic ||
	    !trace_field_number(field, payload->data, &value))
		tracepoint_add_field(payload->event->tracepoint, field, payload->data, out);
	else if (field->is_signed)
		strbuf_add_signed(out, value, 0);
	else
		strbuf_addf(out, field->is_pointer || field->is_long ? "%#" PRIx64 : "%" PRIu64,
			    (uint64_t)value);
}

static void add_text(struct strbuf *out, const struct payload *payload,
		     const struct trace_field *field, bool raw)
{
	size_t count;
	const struct trace_field *fields = tracepoint_fields(payload->event->tracepoint, &count);

	if (field)
		add_field(out, payload, field, raw);
	else if (!raw)
		tracepoint_add_payload(payload->event->tracepoint, payload->data, out);
	for (size_t i = 0; raw && !field && i < count; i++) {
		strbuf_addf(out, "%s%s=", i ? " " : "", fields[i].name);
		add_field(out, payload, &fields[i], true);
	}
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
