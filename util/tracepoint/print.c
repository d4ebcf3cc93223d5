/* A tracepoint's payload as text: by libtraceevent where that is safe, otherwise field by field. */
#include "util/tracepoint/private.h"

#include "util/base/text.h"

#include <event-parse.h>

struct trace_printer {
	struct tep_handle *library;
	struct trace_seq text;
	uint8_t *padded_raw; /* TRACE_PRINT_REACH bytes, all zero between payloads */
};

static char *resolve_function(void *context, unsigned long long *address, char **module)
{
	const struct tracing *tracing = context;
	uint64_t start = *address;
	const char *name = NULL;

	if (tracing->resolve)
		name = tracing->resolve(tracing->resolve_context, *address, &start);
	*address = start;
	*module = NULL;
	return (char *)name;
}

/* Lines such as: 0xffffffff81e0c2a0 : "Start context switch" */
static void register_kernel_strings(struct tep_handle *library, const char *lines)
{
	AUTO_STRBUF struct strbuf line = { 0 };

	while (text_next_item(&lines, '\n', &line)) {
		char *rest;
		const uint64_t address = strtoull(strbuf_text(&line), &rest, 16);

		if (text_starts_with(rest, " : \"") && strlen(rest) > strlen(" : \"x\"") &&
		    tep_register_print_string(library, rest + strlen(" : "), address))
			out_of_memory();
	}
}

static struct trace_printer *printer_of(struct tracing *tracing)
{
	if (tracing->printer)
		return tracing->printer;

	struct trace_printer *printer = tracing->printer = NEW(struct trace_printer);

	tep_set_loglevel(TEP_LOG_NONE);
	printer->library = allocated(tep_alloc());
	printer->padded_raw = xcalloc(TRACE_PRINT_REACH, 1);
	trace_seq_init(&printer->text);
	tep_set_file_bigendian(printer->library,
			       tracing->big_endian ? TEP_BIG_ENDIAN : TEP_LITTLE_ENDIAN);
	tep_set_long_size(printer->library, tracing->long_size);
	if (tep_set_function_resolver(printer->library, resolve_function, tracing))
		out_of_memory();
	register_kernel_strings(printer->library, tracing->printk_formats);
	return printer;
}

void trace_printer_destroy(struct trace_printer *printer)
{
	trace_seq_destroy(&printer->text);
	tep_free(printer->library);
	free(printer->padded_raw);
	free(printer);
}

static struct tep_event *parse_print_format(const struct tracepoint *tracepoint)
{
	WATCH_ALLOCATIONS;
	if (!tracepoint_print_text_is_sound(tracepoint))
		return NULL;

	/* Under their real names, ftrace's events would have their payloads read as formats. */
	AUTO_FREE char *text = xasprintf("name: event\nID: %u\nformat:\n%.*sprint fmt: %s",
					 tracepoint->id, (int)tracepoint->declarations.length,
					 tracepoint->declarations.bytes, tracepoint->print_text);
	struct tep_event *parsed = NULL;

	if (tep_parse_format(printer_of(tracepoint->tracing)->library, &parsed, text, strlen(text),
			     "system") ||
	    !tracepoint_print_is_bounded(tracepoint, parsed, &tracepoint->print->lengths))
		return NULL;
	return parsed;
}

static const struct tep_event *print_format_of(const struct tracepoint *tracepoint)
{
	if (!tracepoint->print->tried)
		tracepoint->print->parsed = parse_print_format(tracepoint);
	tracepoint->print->tried = true;
	return tracepoint->print->parsed;
}

static bool can_print(const struct tracepoint *tracepoint, struct raw_data data)
{
	size_t end;

	if (!print_format_of(tracepoint) || data.size > TRACE_LARGEST_OFFSET ||
	    !tracepoint_holds_fields(tracepoint, data, &end))
		return false;
	vector_for_each(field, &tracepoint->print->lengths.fields) {
		int64_t length;

		if (!trace_field_number(*field, data, &length) || (uint64_t)length > data.size)
			return false;
	}
	return true;
}

/* The text is not yet printable, and lasts until the next call. NULL if the format is no use. */
static const char *print(const struct tracepoint *tracepoint, struct raw_data data)
{
	if (!can_print(tracepoint, data))
		return NULL;

	struct trace_printer *printer = tracepoint->tracing->printer;
	struct tep_record record = { .data = printer->padded_raw, .size = (int)data.size };

	memcpy(printer->padded_raw, data.bytes, data.size);
	trace_seq_reset(&printer->text);
	tep_print_event(printer->library, &printer->text, &record, "%s", TEP_PRINT_INFO);
	trace_seq_terminate(&printer->text);
	memset(printer->padded_raw, 0, data.size);
	if (printer->text.state != TRACE_SEQ__GOOD)
		out_of_memory();
	return printer->text.buffer;
}

static void add_bytes(const char *bytes, size_t size, struct strbuf *out)
{
	strbuf_add_text(out, "ARRAY[");
	for (size_t i = 0; i < size; i++) {
		strbuf_add_text(out, i ? ", " : "");
		strbuf_repeat(out, '0', (uint8_t)bytes[i] < 16);
		strbuf_add_hex(out, (uint8_t)bytes[i], 0);
	}
	strbuf_add_char(out, ']');
}

void trace_field_add_raw(const struct trace_field *field, struct raw_data data, struct strbuf *out)
{
	const char *bytes;
	size_t size;
	int64_t value;

	if (!trace_field_bytes(field, data, &bytes, &size)) {
		strbuf_add_text(out, "[missing]");
	} else if (field->is_text) {
		text_add_printable(out, bytes, size);
	} else if (!trace_field_is_number(field) || !trace_field_number(field, data, &value)) {
		add_bytes(bytes, size, out);
	} else if (field->is_pointer) {
		strbuf_add_text(out, "0x");
		strbuf_add_hex(out, (uint64_t)value, 0);
	} else if (field->is_signed) {
		strbuf_add_signed(out, value, 0);
	} else {
		strbuf_add_unsigned(out, (uint64_t)value, 0);
	}
}

/* What follows the word "name=" in a payload. */
static const char *find_value(const char *payload, const char *name)
{
	const size_t length = strlen(name);

	for (const char *at = payload; (at = strstr(at, name)); at++) {
		if ((at == payload || at[-1] == ' ') && at[length] == '=')
			return at + length + 1;
	}
	return NULL;
}

void tracepoint_add_field(const struct tracepoint *tracepoint, const struct trace_field *field,
			  struct raw_data data, struct strbuf *out)
{
	const char *payload = field->is_text ? NULL : print(tracepoint, data);
	const char *value = payload ? find_value(payload, field->name) : NULL;

	if (value)
		text_add_printable(out, value, strcspn(value, " \n"));
	else
		trace_field_add_raw(field, data, out);
}

void tracepoint_add_payload(const struct tracepoint *tracepoint, struct raw_data data,
			    struct strbuf *out)
{
	const char *payload = print(tracepoint, data);

	if (payload) {
		text_add_printable(out, payload, strlen(payload) - text_ends_with(payload, "\n"));
		return;
	}

	size_t count;
	const struct trace_field *fields = tracepoint_fields(tracepoint, &count);

	strbuf_add_text(out, "[FAILED TO PARSE]");
	for (size_t i = 0; i < count; i++) {
		strbuf_add_char(out, ' ');
		strbuf_add_text(out, fields[i].name);
		strbuf_add_char(out, '=');
		trace_field_add_raw(&fields[i], data, out);
	}
}

static bool reads_field(const struct tep_print_arg *argument, const char *name)
{
	if (argument->type == TEP_PRINT_TYPE)
		return reads_field(argument->typecast.item, name);
	if (argument->type == TEP_PRINT_OP)
		return reads_field(argument->op.left, name) ||
		       reads_field(argument->op.right, name);
	return argument->type == TEP_PRINT_FIELD && text_equal(argument->field.name, name);
}

static const struct tep_print_flag_sym *find_flags(const struct tep_print_arg *argument,
						   const char *field)
{
	if (argument->type == TEP_PRINT_OP)
		return find_flags(argument->op.left, field)
			       ?: find_flags(argument->op.right, field);
	if (argument->type == TEP_PRINT_FLAGS && reads_field(argument->flags.field, field))
		return argument->flags.flags;
	return NULL;
}

const struct trace_flag *tracepoint_flags(const struct tracepoint *tracepoint, const char *field,
					  size_t *count)
{
	const struct tep_event *parsed = print_format_of(tracepoint);
	const struct tep_print_flag_sym *entry = NULL;
	struct arena *arena = &tracepoint->tracing->arena;
	AUTO_VECTOR VECTOR(struct trace_flag) flags = { 0 };

	for (const struct tep_print_arg *argument = parsed ? parsed->print_fmt.args : NULL;
	     argument && !entry; argument = argument->next)
		entry = find_flags(argument, field);
	for (; entry; entry = entry->next)
		vector_push(&flags, (struct trace_flag){ strtoull(entry->value, NULL, 0),
							 text_printable(arena, entry->str,
									strlen(entry->str)) });
	*count = flags.count;
	return flags.count ? arena_copy(arena, flags.items, flags.count * sizeof(*flags.items))
			   : NULL;
}
