/*
 * A failure is a returned object; NULL is success. The lowest layer says what broke and where,
 * callers add what they were doing, and the command layer prints it once:
 *
 *	perfscope: perf.data: attribute table: 9000 entries overrun the file (at 0x68)
 */
#pragma once

#include "util/base/compiler.h"

enum error_kind {
	ERR_OS,		 /* a system call failed */
	ERR_CORRUPT,	 /* the input breaks its format */
	ERR_UNSUPPORTED, /* the input is sound, but cannot serve this request or passes a limit */
	ERR_COMPRESSED,	 /* the text ends with a command that decompresses the input */
	ERR_USAGE,	 /* the command line is wrong: exit status 2 */
	ERR_STOPPED,	 /* the user interrupted, or the output's reader left: nothing to print */
	ERR_EXIT,	 /* a child's exit status, to be passed on: nothing to print */
};

#define NO_OFFSET UINT64_MAX

struct error {
	enum error_kind kind;
	int code;	 /* errno for ERR_OS, the status for ERR_EXIT */
	uint64_t offset; /* from the start of the file, or NO_OFFSET */
	char *text;
};

#define ERROR_RESULT MUST_CHECK __attribute__((returns_nonnull))

ERROR_RESULT struct error *error_at(enum error_kind kind, uint64_t offset, const char *format, ...)
	PRINTF_LIKE(3);
#define error_new(kind, ...) error_at(kind, NO_OFFSET, __VA_ARGS__)

/* The text, then what errno says. */
ERROR_RESULT struct error *error_os(const char *format, ...) PRINTF_LIKE(1);
ERROR_RESULT struct error *error_exit(int status);

/* Puts context before an error's text. Passes NULL through. */
MUST_CHECK struct error *error_wrap(struct error *error, const char *format, ...) PRINTF_LIKE(2);

/* The whole message, safe for a terminal. The caller frees it. */
char *error_message(const struct error *error);
void error_free(struct error *error);

/* Returns from the calling function if the expression gives an error. */
#define TRY(expression)                              \
	do {                                         \
		struct error *tried_ = (expression); \
		if (UNLIKELY(tried_))                \
			return tried_;               \
	} while (0)
