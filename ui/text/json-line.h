/*
 * Adds JSON to a line, piece by piece, for results with millions of rows. `key` is a literal that
 * needs no escapes, or NULL inside an array. Commas come by themselves.
 */
#pragma once

#include "util/base/strbuf.h"

struct json_object;
struct json_writer;

/* Starts the innermost container's next member, and gives the text to put it in. */
struct strbuf *json_next_line(struct json_writer *writer);

static inline void json_put_key(struct strbuf *out, const char *key)
{
	const char last = out->length ? out->bytes[out->length - 1] : '\n';

	if (last != '{' && last != '[' && last != ':' && last != ',' && last != '\n')
		strbuf_add_char(out, ',');
	if (key) {
		strbuf_add_char(out, '"');
		strbuf_add_text(out, key);
		strbuf_add_text(out, "\":");
	}
}

/* What is JSON already: "null", or the "{" that opens an object. */
static inline void json_put_raw(struct strbuf *out, const char *key, const char *json)
{
	json_put_key(out, key);
	strbuf_add_text(out, json);
}

static inline void json_put_boolean(struct strbuf *out, const char *key, bool value)
{
	json_put_raw(out, key, value ? "true" : "false");
}

static inline void json_put_unsigned(struct strbuf *out, const char *key, uint64_t value)
{
	json_put_key(out, key);
	strbuf_add_unsigned(out, value, 0);
}

static inline void json_put_signed(struct strbuf *out, const char *key, int64_t value)
{
	json_put_key(out, key);
	strbuf_add_signed(out, value, 0);
}

/* The value, or null. */
static inline void json_put_if_known(struct strbuf *out, const char *key, bool is_known,
				     uint64_t value)
{
	if (is_known)
		json_put_unsigned(out, key, value);
	else
		json_put_raw(out, key, "null");
}

static inline void json_put_address(struct strbuf *out, const char *key, uint64_t address)
{
	json_put_raw(out, key, "\"0x");
	strbuf_add_hex(out, address, 0);
	strbuf_add_char(out, '"');
}

/* Rounded to six decimal places; null unless finite. */
void json_put_real(struct strbuf *out, const char *key, double value);

/* NULL is JSON's null. */
void json_put_text(struct strbuf *out, const char *key, const char *text);

/* Takes the value over. */
void json_put(struct strbuf *out, const char *key, struct json_object *value);
