/* Tracepoint formats, through libtraceevent, and checked access to a sample's raw data. */
#pragma once

#include "util/base/cursor.h"
#include "util/base/error.h"
#include "util/base/strbuf.h"

#define TRACING_MAGIC "\x17\x08\x44tracing"

struct tracing;
struct tracepoint;

/* A sample's, in the recording's byte order. */
struct raw_data {
	const uint8_t *bytes;
	uint32_t size;
};

/* Parses a recording's tracing data. The bytes need not outlive the call. */
MUST_CHECK struct error *tracing_parse(const void *bytes, size_t size, struct tracing **tracing);

/* The running kernel's formats for these tracepoint ids; those that it lacks are left out. */
MUST_CHECK struct error *tracing_from_kernel(const uint64_t *ids, size_t count,
					     struct tracing **tracing);
void tracing_destroy(struct tracing *tracing);

/* `id` is an event's attr.config. NULL if there is no sound format for it. */
const struct tracepoint *tracing_find(const struct tracing *tracing, uint64_t id);

const char *tracepoint_name(const struct tracepoint *tracepoint); /* "sched:sched_switch" */

/* Whether raw data has this tracepoint's id, size and layout. */
bool tracepoint_fits(const struct tracepoint *tracepoint, struct raw_data data);

/* Look a field up once, then read it from each sample. */
struct trace_field {
	const char *name;
	uint32_t offset, size;
	bool is_signed, is_text, is_array, is_pointer;
	bool is_long;		      /* as addresses and flags mostly are */
	bool is_dynamic, is_relative; /* __data_loc, and __rel_loc as well */
	bool swap;
};

/* NULL if the tracepoint has no such field. The common_* fields are found too. */
const struct trace_field *tracepoint_field(const struct tracepoint *tracepoint, const char *name);

/* The fields after the common ones, in order. */
const struct trace_field *tracepoint_fields(const struct tracepoint *tracepoint, size_t *count);

static inline bool trace_field_is_number(const struct trace_field *field)
{
	return !field->is_array && field->size <= 8 && __builtin_popcount(field->size) == 1;
}

/* A number of 1, 2, 4 or 8 bytes, sign-extended if signed. False if the raw data is too short. */
static inline bool trace_field_number(const struct trace_field *field, struct raw_data data,
				      int64_t *value)
{
	struct cursor raw = cursor_over(data.bytes, data.size, field->swap);

	cursor_take(&raw, field->offset);
	if (field->size == 4)
		*value = field->is_signed ? cursor_s32(&raw) : (int64_t)cursor_u32(&raw);
	else if (field->size == 2)
		*value = field->is_signed ? (int16_t)cursor_u16(&raw) : (int64_t)cursor_u16(&raw);
	else if (field->size == 1)
		*value = field->is_signed ? (int8_t)cursor_u8(&raw) : (int64_t)cursor_u8(&raw);
	else
		*value = (int64_t)cursor_u64(&raw);
	return !raw.overrun;
}

/*
 * A fixed or dynamic array's bytes, which are neither terminated nor printable. False if they lie
 * outside the raw data.
 */

static inline bool trace_field_bytes(const struct trace_field *field, struct raw_data data,
				     const char **bytes, size_t *size)
{
	struct cursor raw = cursor_over(data.bytes, data.size, field->swap);

	cursor_take(&raw, field->offset);
	*size = field->size ? field->size : cursor_left(&raw);
	if (field->is_dynamic) {
		const uint32_t place = cursor_u32(&raw);

		if (!field->is_relative)
			raw.at = data.bytes;
		cursor_take(&raw, place & UINT16_MAX);
		*size = place >> 16;
	}
	*bytes = cursor_take(&raw, *size);
	return !raw.overrun;
}

/* One field as printable text, by its type alone. */
void trace_field_add_raw(const struct trace_field *field, struct raw_data data, struct strbuf *out);

/* One field as printable text, as the print format shows it where it names the field. */
void tracepoint_add_field(const struct tracepoint *tracepoint, const struct trace_field *field,
			  struct raw_data data, struct strbuf *out);

/* The whole payload as printable text, by the tracepoint's print format. Main thread only. */
void tracepoint_add_payload(const struct tracepoint *tracepoint, struct raw_data data,
			    struct strbuf *out);

struct trace_flag {
	uint64_t mask;
	const char *name;
};

/* The print format's __print_flags table for a field: prev_state's letters. NULL if it has none. */
const struct trace_flag *tracepoint_flags(const struct tracepoint *tracepoint, const char *field,
					  size_t *count);

/* Lets payloads name kernel functions (%ps). resolve() returns NULL for an unknown address. */
void tracing_set_symbol_resolver(struct tracing *tracing,
				 const char *(*resolve)(void *context, uint64_t address,
							uint64_t *start),
				 void *context);
