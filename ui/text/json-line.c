#include "ui/text/json-line.h"

#include "util/base/alloc.h"

#include <json-c/json_object.h>
#include <math.h>

/* Between these numbers of millionths, "%.15g" shows every digit and no exponent. */
#define LEAST_PLAIN 100
#define MOST_PLAIN 1e15

void json_put(struct strbuf *out, const char *key, struct json_object *value)
{
	const int style = JSON_C_TO_STRING_PLAIN | JSON_C_TO_STRING_NOSLASHESCAPE;
	size_t length;
	const char *text = json_object_to_json_string_length(value, style, &length);

	if (!text)
		out_of_memory();
	json_put_key(out, key);
	strbuf_add(out, text, length);
	json_object_put(value);
}

void json_put_text(struct strbuf *out, const char *key, const char *text)
{
	json_put(out, key, text ? allocated(json_object_new_string(text)) : NULL);
}

void json_put_real(struct strbuf *out, const char *key, double value)
{
	const double millionths = round(value * 1e6);

	json_put_key(out, key);
	if (!isfinite(value)) {
		strbuf_add_text(out, "null");
	} else if (millionths < LEAST_PLAIN || millionths >= MOST_PLAIN) {
		strbuf_addf(out, "%.15g", millionths / 1e6);
	} else {
		strbuf_add_decimal(out, (uint64_t)millionths, 6, 0);
		while (out->bytes[out->length - 1] == '0')
			out->length--;
		out->length -= out->bytes[out->length - 1] == '.';
	}
}
