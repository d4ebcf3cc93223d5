#include "util/base/strbuf.h"

#include "util/base/alloc.h"

#include <stdio.h>

/* Padding up to this is written as one block, whatever its length. */
#define SHORT_FIELD 32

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

/* Adds a field of padding, and returns the end of the `length` bytes that its value goes in. */
static inline char *add_field(struct strbuf *buffer, size_t length, int width, char padding)
{
	const size_t size = MAX(length, (size_t)abs(width));
	char *field = strbuf_extend(buffer, size + SHORT_FIELD);

	buffer->length -= SHORT_FIELD;
	memset(field, padding, SHORT_FIELD);
	if (UNLIKELY(size > SHORT_FIELD))
		memset(field, padding, size);
	return field + (width < 0 ? length : size);
}

static inline size_t count_digits(uint64_t value)
{
	static const uint64_t powers[] = {
		0,    1e1,  1e2,  1e3,	1e4,  1e5,  1e6,  1e7,	1e8,  1e9,
		1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19,
	};
	/* 1233 / 4096 is the logarithm of 2. */
	const size_t estimate = (size_t)(64 - __builtin_clzll(value | 1)) * 1233 / 4096;

	return estimate + (value >= powers[estimate]);
}

#define TENS(first)                                                                           \
	first "0" first "1" first "2" first "3" first "4" first "5" first "6" first "7" first \
	      "8" first "9"

/* Writes a value's last `count` digits before `end`, and returns the rest of the value. */
static inline uint64_t put_digits(char *end, uint64_t value, size_t count)
{
	static const char pairs[] = TENS("0") TENS("1") TENS("2") TENS("3") TENS("4") TENS("5")
		TENS("6") TENS("7") TENS("8") TENS("9");

	/* In pairs, because each division waits for the one before. */
	for (; count >= 2; count -= 2, value /= 100)
		memcpy(end -= 2, &pairs[value % 100 * 2], 2);

	if (!count)
		return value;
	*--end = (char)('0' + value % 10);
	return value / 10;
}

void strbuf_add_padded(struct strbuf *buffer, const char *text, int width)
{
	const size_t length = strlen(text);

	memcpy(add_field(buffer, length, width, ' ') - length, text, length);
}

void strbuf_add_unsigned(struct strbuf *buffer, uint64_t value, int width)
{
	const size_t digits = count_digits(value);

	put_digits(add_field(buffer, digits, width, ' '), value, digits);
}

void strbuf_add_signed(struct strbuf *buffer, int64_t value, int width)
{
	const uint64_t size = value < 0 ? -(uint64_t)value : (uint64_t)value;
	const size_t digits = count_digits(size);
	char *end = add_field(buffer, digits + (value < 0), width, ' ');

	put_digits(end, size, digits);
	if (value < 0)
		*(end - digits - 1) = '-';
}

void strbuf_add_zero_padded(struct strbuf *buffer, uint64_t value, int digits)
{
	const size_t count = count_digits(value);

	put_digits(add_field(buffer, count, digits, '0'), value, count);
}

void strbuf_add_hex(struct strbuf *buffer, uint64_t value, int width)
{
	size_t digits = (size_t)(67 - __builtin_clzll(value | 1)) / 4;

	for (char *end = add_field(buffer, digits, width, ' '); digits; digits--, value /= 16)
		*--end = "0123456789abcdef"[value % 16];
}

void strbuf_add_decimal(struct strbuf *buffer, uint64_t value, int decimals, int width)
{
	const size_t fraction = (uint8_t)decimals,
		     whole = MAX(count_digits(value), fraction + 1) - fraction;
	char *end = add_field(buffer, whole + 1 + fraction, width, ' '),
	     *point = end - fraction - 1;

	*point = '.';
	put_digits(point, put_digits(end, value, fraction), whole);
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
