#include "util/base/strbuf.h"

#include "util/base/alloc.h"

#include <stdio.h>

/* Room for any 64-bit number with its sign and point. */
#define NUMBER_SIZE 48

void strbuf_deinit(struct strbuf *buffer)
{
	free(buffer->bytes);
	*buffer = (struct strbuf){ 0 };
}

void strbuf_grow(struct strbuf *buffer, size_t extra)
{
	buffer->capacity = MAX(buffer->length + extra + 64, 2 * buffer->capacity);
	buffer->bytes = xreallocarray(buffer->bytes, buffer->capacity, 1);
}

static void add_aligned(struct strbuf *buffer, const char *start, const char *end, int width)
{
	const ptrdiff_t length = end - start;

	strbuf_repeat(buffer, ' ', width - length);
	strbuf_add(buffer, start, (size_t)length);
	strbuf_repeat(buffer, ' ', -width - length);
}

/* Writes backwards from `end` and returns the first digit's place. */
static inline char *put_digits(char *end, uint64_t value, unsigned base)
{
	do {
		*--end = "0123456789abcdef"[value % base];
		value /= base;
	} while (value);
	return end;
}

void strbuf_add_padded(struct strbuf *buffer, const char *text, int width)
{
	add_aligned(buffer, text, text + strlen(text), width);
}

void strbuf_add_unsigned(struct strbuf *buffer, uint64_t value, int width)
{
	char digits[NUMBER_SIZE], *end = digits + sizeof(digits);

	add_aligned(buffer, put_digits(end, value, 10), end, width);
}

void strbuf_add_signed(struct strbuf *buffer, int64_t value, int width)
{
	char digits[NUMBER_SIZE], *end = digits + sizeof(digits);
	char *start = put_digits(end, value < 0 ? -(uint64_t)value : (uint64_t)value, 10);

	if (value < 0)
		*--start = '-';
	add_aligned(buffer, start, end, width);
}

void strbuf_add_zero_padded(struct strbuf *buffer, uint64_t value, int digits)
{
	char text[NUMBER_SIZE], *end = text + sizeof(text);
	const char *start = put_digits(end, value, 10);

	strbuf_repeat(buffer, '0', digits - (end - start));
	strbuf_add(buffer, start, (size_t)(end - start));
}

void strbuf_add_hex(struct strbuf *buffer, uint64_t value, int width)
{
	char digits[NUMBER_SIZE], *end = digits + sizeof(digits);

	add_aligned(buffer, put_digits(end, value, 16), end, width);
}

void strbuf_add_decimal(struct strbuf *buffer, uint64_t value, int decimals, int width)
{
	char digits[NUMBER_SIZE], *end = digits + sizeof(digits), *start = end;

	for (int place = 0; place < decimals; place++, value /= 10)
		*--start = (char)('0' + value % 10);
	*--start = '.';
	add_aligned(buffer, put_digits(start, value, 10), end, width);
}

static void add_scaled(struct strbuf *buffer, uint64_t amount, double step,
		       const char *const units[4])
{
	double value = (double)amount;
	size_t unit = 0;

	for (; value >= 999.5 && unit < 3; unit++)
		value /= step;

	const int decimals = !unit || value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2;

	strbuf_addf(buffer, "%.*f %s", decimals, value, units[unit]);
}

void strbuf_add_duration(struct strbuf *buffer, uint64_t nanoseconds)
{
	add_scaled(buffer, nanoseconds, 1000, (const char *const[]){ "ns", "us", "ms", "s" });
}

void strbuf_add_size(struct strbuf *buffer, uint64_t bytes)
{
	add_scaled(buffer, bytes, 1024, (const char *const[]){ "bytes", "KiB", "MiB", "GiB" });
}

void strbuf_addf(struct strbuf *buffer, const char *format, ...)
{
	STRBUF_ADD_VARARGS(buffer, format);
}

void strbuf_vaddf(struct strbuf *buffer, const char *format, va_list arguments)
{
	for (;;) {
		char *end = strbuf_extend(buffer, 0);
		const size_t room = buffer->capacity - buffer->length;
		va_list copy;

		va_copy(copy, arguments);
		const int length = vsnprintf(end, room, format, copy);
		va_end(copy);
		if (length < 0)
			out_of_memory();
		if ((size_t)length < room) {
			buffer->length += (size_t)length;
			return;
		}
		strbuf_grow(buffer, (size_t)length);
	}
}

const char *strbuf_text(struct strbuf *buffer)
{
	*strbuf_extend(buffer, 0) = '\0';
	return buffer->bytes;
}

char *strbuf_take(struct strbuf *buffer)
{
	*strbuf_extend(buffer, 0) = '\0';
	buffer->length = buffer->capacity = 0;
	return TAKE(buffer->bytes);
}
