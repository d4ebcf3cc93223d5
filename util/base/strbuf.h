/*
 * A growing run of text. A zeroed one is empty. Everything but strbuf_addf() is fit for a
 * per-sample path. Widths count bytes, as printf's do: positive aligns right, negative left.
 */
#pragma once

#include "util/base/compiler.h"

#include <stdarg.h>
#include <string.h>

struct strbuf {
	char *bytes; /* not terminated: see strbuf_text() */
	size_t length, capacity;
};

void strbuf_deinit(struct strbuf *buffer);
#define AUTO_STRBUF CLEANUP(strbuf_deinit)

void strbuf_grow(struct strbuf *buffer, size_t extra);

/* Lengthens the text by `size` bytes, for the caller to fill. */
static inline char *strbuf_extend(struct strbuf *buffer, size_t size)
{
	if (UNLIKELY(!buffer->bytes || size >= buffer->capacity - buffer->length))
		strbuf_grow(buffer, size);
	buffer->length += size;
	return buffer->bytes + buffer->length - size;
}

static inline void strbuf_add(struct strbuf *buffer, const void *bytes, size_t size)
{
	if (size)
		memcpy(strbuf_extend(buffer, size), bytes, size);
}

static inline void strbuf_add_text(struct strbuf *buffer, const char *text)
{
	strbuf_add(buffer, text, strlen(text));
}

static inline void strbuf_add_char(struct strbuf *buffer, char character)
{
	*strbuf_extend(buffer, 1) = character;
}

/* Adds nothing if the count is not positive. */
static inline void strbuf_repeat(struct strbuf *buffer, char character, ptrdiff_t count)
{
	if (count > 0)
		memset(strbuf_extend(buffer, (size_t)count), character, (size_t)count);
}

void strbuf_add_padded(struct strbuf *buffer, const char *text, int width);
void strbuf_add_unsigned(struct strbuf *buffer, uint64_t value, int width);
void strbuf_add_signed(struct strbuf *buffer, int64_t value, int width);
void strbuf_add_zero_padded(struct strbuf *buffer, uint64_t value, int digits);
void strbuf_add_hex(struct strbuf *buffer, uint64_t value, int width); /* without 0x */

/* value / 10^decimals, exactly: (1234567, 6) gives 1.234567. */
void strbuf_add_decimal(struct strbuf *buffer, uint64_t value, int decimals, int width);

/* Three significant digits and a unit, for prose: "812 us", "40.1 ms"; "3.20 MiB". */
void strbuf_add_duration(struct strbuf *buffer, uint64_t nanoseconds);
void strbuf_add_size(struct strbuf *buffer, uint64_t bytes);

void strbuf_addf(struct strbuf *buffer, const char *format, ...) PRINTF_LIKE(2);
void strbuf_vaddf(struct strbuf *buffer, const char *format, va_list arguments)
	__attribute__((format(printf, 2, 0)));

/* In a printf-like function, adds its formatted arguments. */
#define STRBUF_ADD_VARARGS(buffer, format)                \
	do {                                              \
		va_list arguments_;                       \
		va_start(arguments_, format);             \
		strbuf_vaddf(buffer, format, arguments_); \
		va_end(arguments_);                       \
	} while (0)

/* The text as a C string, good until the next change. */
const char *strbuf_text(struct strbuf *buffer);

/* Hands the text over to the caller, who frees it, and leaves the buffer empty. */
char *strbuf_take(struct strbuf *buffer);
