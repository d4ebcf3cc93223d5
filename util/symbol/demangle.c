#include "util/symbol/demangle.h"

#include <libiberty/demangle.h>
#include <pthread.h>
#include <setjmp.h>

/* A few hundred bytes of back-references can stand for terabytes. */
#define LONGEST_DEMANGLED_NAME (64 * KIB)

/* libiberty works on the stack, and refuses longer C++ names unless told that there is room. */
#define LONGEST_SHORT_NAME (DEMANGLE_RECURSION_LIMIT / 2)
#define LARGEST_STACK (256 * MIB)

struct demangling {
	const char *name;
	int options;
	struct strbuf *text;
	bool is_done;
	jmp_buf too_long;
};

static void add_piece(const char *piece, size_t length, void *context)
{
	struct demangling *demangling = context;

	strbuf_add(demangling->text, piece, length);
	if (demangling->text->length > LONGEST_DEMANGLED_NAME)
		longjmp(demangling->too_long, 1);
}

static void *demangle(void *context)
{
	struct demangling *job = context;

	if (setjmp(job->too_long))
		return NULL;
	/* Rust's older names are valid C++ names too, so Rust goes first. */
	job->is_done = rust_demangle_callback(job->name, DMGL_NO_OPTS, add_piece, job);
	if (!job->is_done) {
		job->text->length = 0;
		job->is_done = cplus_demangle_v3_callback(job->name, job->options, add_piece, job);
	}
	return NULL;
}

/*
 * Each character may cost a few parts and a level of recursion. Printing reserves 16 bytes for each
 * pair of a template (I) and a reference (R, O), and may count either twice.
 */
static uint64_t stack_needed(const char *name, size_t length)
{
	uint64_t templates = 0, references = 0;

	for (size_t i = 0; i < length; i++) {
		templates += name[i] == 'I';
		references += name[i] == 'R' || name[i] == 'O';
	}
	return 2 * MIB + length * KIB + 64 * templates * references;
}

static void demangle_on_own_stack(struct demangling *job, uint64_t stack_size)
{
	pthread_attr_t attributes;
	pthread_t thread;

	job->options |= DMGL_NO_RECURSE_LIMIT;
	pthread_attr_init(&attributes);
	if (stack_size <= LARGEST_STACK && !pthread_attr_setstacksize(&attributes, stack_size) &&
	    !pthread_create(&thread, &attributes, demangle, job))
		pthread_join(thread, NULL);
	pthread_attr_destroy(&attributes);
}

static bool demangle_with(struct strbuf *out, const char *name, int options)
{
	struct demangling job = { name, options, out };
	const size_t length = strlen(name);

	if (length <= LONGEST_SHORT_NAME)
		demangle(&job);
	else
		demangle_on_own_stack(&job, stack_needed(name, length));
	return job.is_done;
}

bool demangle_name(struct strbuf *out, const char *name)
{
	return demangle_with(out, name, DMGL_NO_OPTS);
}

bool demangle_signature(struct strbuf *out, const char *name)
{
	return demangle_with(out, name, DMGL_PARAMS | DMGL_ANSI);
}
