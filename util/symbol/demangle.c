#include "util/symbol/demangle.h"

#include <libiberty/demangle.h>
#include <setjmp.h>

/* A few hundred bytes of back-references can stand for terabytes. */
#define LONGEST_DEMANGLED_NAME (64 * KIB)

struct demangling {
	struct strbuf *text;
	jmp_buf too_long;
};

static void add_piece(const char *piece, size_t length, void *context)
{
	struct demangling *demangling = context;

	strbuf_add(demangling->text, piece, length);
	if (demangling->text->length > LONGEST_DEMANGLED_NAME)
		longjmp(demangling->too_long, 1);
}

bool demangle_name(struct strbuf *out, const char *name)
{
	struct demangling demangling = { .text = out };

	if (setjmp(demangling.too_long))
		return false;
	/* Rust's older names are valid C++ names too, so Rust goes first. */
	if (rust_demangle_callback(name, DMGL_NO_OPTS, add_piece, &demangling))
		return true;
	out->length = 0;
	return cplus_demangle_v3_callback(name, DMGL_NO_OPTS, add_piece, &demangling);
}
