#include "ui/text/json.h"

#include <math.h>
#include <stdio.h>

static void add_value(struct json_writer *writer, struct json_object *value)
{
	const int style = JSON_C_TO_STRING_PLAIN | JSON_C_TO_STRING_NOSLASHESCAPE;
	size_t length;
	const char *text = json_object_to_json_string_length(value, style, &length);

	if (!text)
		out_of_memory();
	strbuf_add(&writer->output->text, text, length);
	json_object_put(value);
}

static void add_key(struct json_writer *writer, const char *key)
{
	if (writer->needs_comma)
		strbuf_add_text(&writer->output->text, ",\n");
	if (key) {
		add_value(writer, json_text(key));
		strbuf_add_char(&writer->output->text, ':');
	}
}

static void begin(struct json_writer *writer, const char *key, const char brackets[2])
{
	add_key(writer, key);
	strbuf_add_char(&writer->output->text, brackets[0]);
	vector_push(&writer->closers, brackets[1]);
	writer->needs_comma = false;
}

static void end_value(struct json_writer *writer)
{
	writer->needs_comma = true;
	output_drain(writer->output);
}

static void add_warning(void *warnings, enum note_level level, const char *text)
{
	if (level != NOTE_VERBOSE)
		json_push(warnings, json_text(text));
}

static void write_ending(struct output *output)
{
	struct json_writer writer = { .output = output };
	struct json_object *warnings = json_new_array();
	const bool is_incomplete =
		output->interruption || (output->notes && notes_say_incomplete(output->notes));

	if (output->notes)
		notes_for_each(output->notes, add_warning, warnings);
	if (output->interruption) {
		AUTO_FREE char *message = error_message(output->interruption);

		json_push(warnings, json_text(message));
	}
	json_write(&writer, "complete", json_boolean(!is_incomplete));
	json_write(&writer, "warnings", warnings);
	strbuf_add_text(&output->text, "}\n");
}

void json_begin_object(struct json_writer *writer, const char *key)
{
	begin(writer, key, "{}");
}

void json_begin_array(struct json_writer *writer, const char *key)
{
	begin(writer, key, "[]");
}

void json_end(struct json_writer *writer)
{
	if (--writer->closers.count) {
		strbuf_add_char(&writer->output->text,
				writer->closers.items[writer->closers.count]);
		end_value(writer);
		return;
	}
	/* Warnings can come until the command ends. */
	add_key(writer, NULL);
	writer->output->write_ending = write_ending;
	vector_deinit(&writer->closers);
}

void json_write(struct json_writer *writer, const char *key, struct json_object *value)
{
	add_key(writer, key);
	add_value(writer, value);
	end_value(writer);
}

struct json_object *json_new_object(void)
{
	return allocated(json_object_new_object());
}

struct json_object *json_new_array(void)
{
	return allocated(json_object_new_array());
}

struct json_object *json_text(const char *text)
{
	return text ? allocated(json_object_new_string(text)) : NULL;
}

struct json_object *json_unsigned(uint64_t value)
{
	return allocated(json_object_new_uint64(value));
}

struct json_object *json_signed(int64_t value)
{
	return allocated(json_object_new_int64(value));
}

struct json_object *json_real(double value)
{
	char text[32];

	if (!isfinite(value))
		return NULL;
	snprintf(text, sizeof(text), "%.15g", round(value * 1e6) / 1e6);
	return allocated(json_object_new_double_s(value, text));
}

struct json_object *json_boolean(bool value)
{
	return allocated(json_object_new_boolean(value));
}

struct json_object *json_address(uint64_t address)
{
	char text[24];

	snprintf(text, sizeof(text), "0x%" PRIx64, address);
	return json_text(text);
}

void json_set(struct json_object *object, const char *key, struct json_object *value)
{
	if (json_object_object_add(object, key, value))
		out_of_memory();
}

void json_push(struct json_object *array, struct json_object *value)
{
	if (json_object_array_add(array, value))
		out_of_memory();
}
