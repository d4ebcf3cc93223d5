#include "util/hist/sort-field.h"

struct field_key {
	struct sort_key key;
	struct payload_field of;
	bool raw;
};

/* The samples of a group's other events lack the field. */
static const char *field_text(const struct sort_key *key, const struct hist_point *point)
{
	const struct field_key *own = key->data;

	if (point->metric->event != own->of.event || !point->facts->payload)
		return "N/A";
	return payload_text(point->facts->payload, own->of.field,
			    own->raw || key->style & STYLE_RAW_TRACE);
}

static uint64_t hash_field(const struct sort_key *key, const struct hist_point *point)
{
	return hash_text(field_text(key, point));
}

static int compare_field(const struct sort_key *key, const struct hist_point *a,
			 const struct hist_point *b)
{
	return strverscmp(field_text(key, a), field_text(key, b));
}

static void format_field(const struct sort_key *key, const struct hist_point *point,
			 struct strbuf *out)
{
	strbuf_add_text(out, field_text(key, point));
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
		.aligns_right = true, .facts = FACT_PAYLOAD, .styles = STYLE_RAW_TRACE,
		.data = own,
	};
	return &own->key;
}

const struct payload_field *sort_key_field(const struct sort_key *key)
{
	return key->hash == hash_field ? &((const struct field_key *)key->data)->of : NULL;
}
