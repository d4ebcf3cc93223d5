/* What the tracing*.c files share. */
#pragma once

#include "util/base/arena.h"
#include "util/base/table.h"
#include "util/base/vector.h"
#include "util/tracepoint/tracing.h"

/* No field lies beyond this: a record's size, and both halves of a dynamic field, have 16 bits. */
#define TRACE_LARGEST_OFFSET UINT16_MAX

struct tep_event;
struct trace_printer;

struct trace_field_list {
	VECTOR(const struct trace_field *) fields;
};

/* A print format, parsed on first use. */
struct print_format {
	bool tried;
	struct tep_event *parsed;	 /* NULL if libtraceevent cannot safely print it */
	struct trace_field_list lengths; /* fields that it uses as a length or a width */
};

struct tracepoint {
	struct tracing *tracing;
	uint16_t id;
	const char *name;
	VECTOR(struct trace_field) fields;
	size_t common_count; /* the first of `fields` */
	uint32_t fixed_size; /* where the last field ends */

	struct strbuf declarations; /* the field lines, rewritten from their checked parts */
	const char *print_text;	    /* what follows "print fmt: ", not yet checked */
	struct print_format *print;
};

struct tracing {
	bool big_endian;
	uint8_t long_size;
	struct table by_id;
	const char *printk_formats;
	struct arena arena;

	struct trace_printer *printer; /* NULL until a print format is needed */
	const char *(*resolve)(void *context, uint64_t address, uint64_t *start);
	void *resolve_context;
};

/* Adds the tracepoint that a tracefs format file describes, unless the text is damaged. */
void tracing_add_format(struct tracing *tracing, const char *system, const char *text, size_t size);
void tracepoint_deinit(struct tracepoint *tracepoint);

/* Whether the raw data has the tracepoint's id and all of every field, the last up to `end`. */
bool tracepoint_holds_fields(const struct tracepoint *tracepoint, struct raw_data data,
			     size_t *end);

/* Whether the print format is in the part of C that libtraceevent parses without harm. */
bool tracepoint_print_text_is_sound(const struct tracepoint *tracepoint);

/*
 * Whether printing stays within TRACE_PRINT_REACH bytes and never divides by zero, provided that
 * the fields put into `lengths` are no greater than the raw data's size.
 */
#define TRACE_PRINT_REACH (11 * (size_t)TRACE_LARGEST_OFFSET)
bool tracepoint_print_is_bounded(const struct tracepoint *tracepoint,
				 const struct tep_event *parsed, struct trace_field_list *lengths);

void trace_printer_destroy(struct trace_printer *printer);
