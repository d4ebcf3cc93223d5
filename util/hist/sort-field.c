#include "util/hist/sort-field.h"

struct field_key {
	struct sort_key key;
	struct payload_field of;
	bool raw;
};

struct field_bytes {
	const char *start;
	size_t size;
};

/* Empty where a sample lacks the field, as those of a group's other events do. */
static struct field_bytes bytes_of(const struct sort_key *key, const struct hist_point *point)
{
	const struct payload_field *of = sort_key_field(key);
	struct field_bytes bytes = { "" };

	if (point->event != of->event || !point->facts->payload)
		return bytes;

	const struct sample sample = payload_sample(point->facts->payload);

	if (!trace_field_bytes(of->field, &sample, &bytes.start, &bytes.size))
		return (struct field_bytes){ "" };
	if (of->field->is_text)
		bytes.size = strnlen(bytes.start, bytes.size);
	return bytes;
}

static uint64_t hash_field(const struct sort_key *key, const struct hist_point *point)
{
	const struct field_bytes bytes = bytes_of(key, point);

	return hash_bytes(bytes.start, bytes.size);
}

/* perf's order, which only decides ties: by the recorded bytes, from the highest down. */
static int compare_field(const struct sort_key *key, const struct hist_point *a,
			 const struct hist_point *b)
{
	const struct field_bytes left = bytes_of(key, a), right = bytes_of(key, b);
	const int order = memcmp(right.start, left.start, MIN(left.size, right.size));

	return order ? order : COMPARE(right.size, left.size);
}

static void format_field(const struct sort_key *key, const struct hist_point *point,
			 struct strbuf *out)
{
	const struct field_key *own = key->data;
	const struct trace_field *field = own->of.field;

	if (point->event != own->of.event || !point->facts->payload) {
		strbuf_add_text(out, "N/A");
		return;
	}

	const struct sample sample = payload_sample(point->facts->payload);
	const bool is_number = !field->is_text && !field->is_array && !field->is_dynamic;
	int64_t value;

	if (!own->raw || !is_number || !trace_field_number(field, &sample, &value))
		tracepoint_add_field(point->event->tracepoint, field, &sample, out);
	else if (field->is_signed)
		strbuf_add_signed(out, value, 0);
	else
		strbuf_addf(out, field->is_pointer ? "%#" PRIx64 : "%" PRIu64, (uint64_t)value);
}

/* perf leaves room for a number in hexadecimal. */
static int least_width(const struct trace_field *field)
{
	const int size = (int)MIN(field->size, 64);

	return field->is_text ? size : 2 + 2 * size;
}

const struct sort_key *sort_key_of_field(struct arena *arena, const struct payload_field *field,
					 bool raw)
{
	struct field_key *own = ARENA_NEW(arena, struct field_key);

	own->of = *field;
	own->raw = raw;
	own->key = (struct sort_key){
		field->field->name,   field->field->name,    hash_field,
		compare_field,	      format_field,	     least_width(field->field),
		.aligns_right = true, .facts = FACT_PAYLOAD, .data = own,
	};
	return &own->key;
}

const struct payload_field *sort_key_field(const struct sort_key *key)
{
	return key->hash == hash_field ? &((const struct field_key *)key->data)->of : NULL;
}
