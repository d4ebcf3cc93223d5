/*
 * A tracepoint's fields. libtraceevent crashes on damaged field lines, so they are checked here,
 * and it only ever sees lines that were put together again from the checked parts.
 */
#include "util/tracepoint/private.h"

#include "util/base/text.h"

#include <ctype.h>

#define MOST_FIELDS 1024
#define LONGEST_DECLARATION 512
#define WORD_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

static bool take(const char **text, const char *word)
{
	*text += strspn(*text, " \t");
	if (!text_starts_with(*text, word))
		return false;
	*text += strlen(word);
	return true;
}

/* "label:N", with N no greater than any offset can be. */
static bool take_number(const char **text, const char *label, uint32_t *value)
{
	char *end;

	if (!take(text, label) || !isdigit((unsigned char)**text))
		return false;

	const unsigned long number = strtoul(*text, &end, 10);

	*text = end;
	*value = (uint32_t)number;
	return number <= TRACE_LARGEST_OFFSET;
}

/* Cuts "[...]" off the end. Returns the length in it, 0 if that is no number, or -1 for none. */
static long cut_brackets(char *text)
{
	char *open = strchr(text, '[');

	if (!open || !text_ends_with(text, "]"))
		return -1;
	*open = '\0';

	char *end;
	const long length = strtol(open + 1, &end, 10);

	return *end == ']' && length > 0 ? length : 0;
}

/* Cuts the last word off a declaration, and returns a copy. NULL unless a type is left. */
static const char *cut_name(char *declaration, struct arena *arena)
{
	char *start = declaration + strlen(declaration);

	while (start > declaration && strchr(WORD_CHARACTERS, start[-1]))
		start--;
	if (!*start || isdigit((unsigned char)*start) || start == declaration)
		return NULL;

	const char *name = arena_strdup(arena, start);

	while (start > declaration && start[-1] == ' ')
		start--;
	*start = '\0';
	return name;
}

/* Types that are more than words and stars, such as one with an attribute, print as numbers. */
static const char *plain_type(const char *type)
{
	const size_t words = strspn(type, WORD_CHARACTERS " ");
	const bool plain = !type[words + strspn(type + words, "* ")];

	return plain && (isalpha((unsigned char)*type) || *type == '_') ? type : "unsigned long";
}

static void add_declaration(struct strbuf *out, const struct trace_field *field, const char *type,
			    long length)
{
	strbuf_add_text(out, "\tfield:");
	if (field->is_dynamic)
		strbuf_addf(out, "%s %s[] %s", field->is_relative ? "__rel_loc" : "__data_loc",
			    type, field->name);
	else if (field->is_array)
		strbuf_addf(out, "%s %s[%ld]", type, field->name,
			    length && length <= field->size ? length : (long)field->size);
	else
		strbuf_addf(out, "%s %s", type, field->name);
	strbuf_addf(out, ";\toffset:%u;\tsize:%u;\tsigned:%d;\n", field->offset, field->size,
		    field->is_signed);
}

/* "char comm[16]", "__data_loc char[] name", "const void * ptr" */
static bool read_declaration(struct tracepoint *tracepoint, struct trace_field *field, char *text)
{
	const long length = cut_brackets(text);
	const char *type = text;

	field->name = cut_name(text, &tracepoint->tracing->arena);
	if (!field->name)
		return false;
	cut_brackets(text);
	field->is_relative = take(&type, "__rel_loc ");
	field->is_dynamic = field->is_relative || take(&type, "__data_loc ");
	field->is_array = field->is_dynamic || length >= 0;
	field->is_pointer = strchr(type, '*');
	field->is_long = strstr(type, "long");
	field->is_text = field->is_array && !field->is_pointer && strstr(type, "char") &&
			 !strstr(type, "unsigned");
	add_declaration(&tracepoint->declarations, field, plain_type(type), length);
	return !field->is_dynamic || field->size == sizeof(uint32_t);
}

/* Reads what follows "field:", up to the next line. */
static bool read_field(struct tracepoint *tracepoint, const char **text)
{
	const size_t length = strcspn(*text, ";\n");
	AUTO_FREE char *declaration = xstrndup(*text, length);
	struct trace_field *field = vector_add(&tracepoint->fields);
	uint32_t is_signed = 0;

	*text += length;
	if (length > LONGEST_DECLARATION || tracepoint->fields.count > MOST_FIELDS ||
	    !take(text, ";") || !take_number(text, "offset:", &field->offset) || !take(text, ";") ||
	    !take_number(text, "size:", &field->size) || !take(text, ";"))
		return false;
	if (take_number(text, "signed:", &is_signed)) /* absent before Linux 2.6.33 */
		take(text, ";");
	field->is_signed = is_signed;
	field->swap = tracepoint->tracing->big_endian;
	tracepoint->fixed_size = MAX(tracepoint->fixed_size, field->offset + field->size);
	return take(text, "\n") && read_declaration(tracepoint, field, declaration);
}

/* Field lines up to an empty line. */
static bool read_fields(struct tracepoint *tracepoint, const char **text)
{
	while (take(text, "field:") || take(text, "field special:")) {
		if (!read_field(tracepoint, text))
			return false;
	}
	strbuf_add_char(&tracepoint->declarations, '\n');
	return take(text, "\n") || !**text;
}

static bool read_name(struct tracepoint *tracepoint, const char *system, const char **text)
{
	if (!take(text, "name: "))
		return false;

	const size_t length = strcspn(*text, "\n");
	AUTO_FREE char *name = xasprintf("%.*s:%.*s", LONGEST_DECLARATION, system,
					 (int)MIN(length, LONGEST_DECLARATION), *text);

	tracepoint->name = text_printable(&tracepoint->tracing->arena, name, strlen(name));
	*text += length;
	return take(text, "\n");
}

static bool read_format(struct tracepoint *tracepoint, const char *system, const char *text)
{
	uint32_t id;

	if (!read_name(tracepoint, system, &text) || !take_number(&text, "ID: ", &id) ||
	    !take(&text, "\nformat:\n") || !read_fields(tracepoint, &text))
		return false;
	tracepoint->id = (uint16_t)id;
	tracepoint->common_count = tracepoint->fields.count;
	if (text_starts_with(text, "print fmt: "))
		strbuf_add_char(&tracepoint->declarations, '\n');
	else if (!read_fields(tracepoint, &text))
		return false;
	tracepoint->print_text =
		arena_strdup(&tracepoint->tracing->arena, take(&text, "print fmt: ") ? text : "");

	const struct trace_field *type = tracepoint_field(tracepoint, "common_type");

	return type && type == tracepoint->fields.items && tracepoint->common_count &&
	       type->offset == 0 && type->size == sizeof(tracepoint->id);
}

void tracing_add_format(struct tracing *tracing, const char *system, const char *text, size_t size)
{
	AUTO_FREE char *terminated = xstrndup(text, size);
	struct tracepoint parsed = { .tracing = tracing };

	if (!read_format(&parsed, system, terminated) || tracing_find(tracing, parsed.id)) {
		tracepoint_deinit(&parsed);
		return;
	}
	parsed.print = ARENA_NEW(&tracing->arena, struct print_format);
	table_add(&tracing->by_id, parsed.id, arena_copy(&tracing->arena, &parsed, sizeof(parsed)));
}

void tracepoint_deinit(struct tracepoint *tracepoint)
{
	vector_deinit(&tracepoint->fields);
	strbuf_deinit(&tracepoint->declarations);
	if (tracepoint->print)
		vector_deinit(&tracepoint->print->lengths.fields);
}

const char *tracepoint_name(const struct tracepoint *tracepoint)
{
	return tracepoint->name;
}

const struct trace_field *tracepoint_field(const struct tracepoint *tracepoint, const char *name)
{
	vector_for_each(field, &tracepoint->fields) {
		if (text_equal(field->name, name))
			return field;
	}
	return NULL;
}

const struct trace_field *tracepoint_fields(const struct tracepoint *tracepoint, size_t *count)
{
	*count = tracepoint->fields.count - tracepoint->common_count;
	return tracepoint->fields.items + tracepoint->common_count;
}

bool tracepoint_holds_fields(const struct tracepoint *tracepoint, struct raw_data data, size_t *end)
{
	int64_t id;

	*end = tracepoint->fixed_size;
	if (data.size < *end || !trace_field_number(tracepoint->fields.items, data, &id) ||
	    (uint16_t)id != tracepoint->id)
		return false;
	vector_for_each(field, &tracepoint->fields) {
		const char *bytes;
		size_t size;

		if (!trace_field_bytes(field, data, &bytes, &size))
			return false;
		*end = MAX(*end, (size_t)(bytes - (const char *)data.bytes) + size);
	}
	return true;
}

bool tracepoint_fits(const struct tracepoint *tracepoint, struct raw_data data)
{
	/* The kernel pads the struct to 8 bytes, and then the whole with its 4-byte length. */
	const size_t most_padding = 7 + 7;
	size_t end;

	return tracepoint_holds_fields(tracepoint, data, &end) && data.size - end <= most_padding;
}
