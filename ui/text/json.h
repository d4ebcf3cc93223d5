/*
 * JSON of any length. The writer keeps the punctuation of the outer containers, and json-c encodes
 * each row. Times are nanoseconds, and addresses hexadecimal strings.
 */
#pragma once

#include "ui/text/output.h"
#include "util/base/vector.h"

#include <json-c/json_object.h>

struct json_writer {
	struct output *output;
	VECTOR(char) closers;
	bool needs_comma;
};

/* `key` is NULL inside an array, and for the outermost value, which is an object. */
void json_begin_object(struct json_writer *writer, const char *key);
void json_begin_array(struct json_writer *writer, const char *key);

/*
 * Closes the innermost container. After the outermost, the writer holds nothing to free, and
 * output_finish() ends that object with the keys "complete" and "warnings".
 */
void json_end(struct json_writer *writer);

/* Writes a value and frees it. NULL is JSON's null. */
void json_write(struct json_writer *writer, const char *key, struct json_object *value);

/* Values. Those that take text give null for NULL. */
struct json_object *json_new_object(void);
struct json_object *json_new_array(void);
struct json_object *json_text(const char *text);
struct json_object *json_unsigned(uint64_t value);
struct json_object *json_signed(int64_t value);
struct json_object *json_real(double value); /* rounded to six decimal places */
struct json_object *json_boolean(bool value);
struct json_object *json_address(uint64_t address);

/* Both take the value over. */
void json_set(struct json_object *object, const char *key, struct json_object *value);
void json_push(struct json_object *array, struct json_object *value);
