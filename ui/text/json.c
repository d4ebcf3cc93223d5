#include "ui/text/json.h"

#include "ui/text/json-line.h"

#include <math.h>
#include <stdio.h>

static void add_key(struct json_writer *writer, const char *key)
{
	if (writer->needs_comma)
		strbuf_add_text(&writer->output->text, ",\n");
	if (key) {
		json_put_text(&writer->output->text, NULL, key);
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
	json_put(&writer->output->text, NULL, value);
	end_value(writer);
}

struct strbuf *json_next_line(struct json_writer *writer)
{
	output_drain(writer->output);
	add_key(writer, NULL);
	writer->needs_comma = true;
	return &writer->output->text;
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
	AUTO_STRBUF struct strbuf text = { 0 };

	if (!isfinite(value))
		return NULL;
	json_put_real(&text, NULL, value);
	return allocated(json_object_new_double_s(value, strbuf_text(&text)));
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
