#include "util/c2c/idioms.h"

#include "util/base/text.h"

#define MOST_SITES_ASKED 4

/* Pieces of the names of types, members and functions. The first that fits is taken. */
static const struct clue {
	const char *text;
	enum idiom idiom;
} clues[] = {
	{ "_Sp_counted_base", IDIOM_SHARED_PTR },
	{ "__shared_weak_count", IDIOM_SHARED_PTR },
	{ "__shared_count", IDIOM_SHARED_PTR },
	{ ">.strong", IDIOM_ARC },
	{ "alloc::sync::", IDIOM_ARC },
	{ "runtime.hchan", IDIOM_CHANNEL },
	{ "runtime.chansend", IDIOM_CHANNEL },
	{ "runtime.chanrecv", IDIOM_CHANNEL },
	{ "::mpmc::", IDIOM_CHANNEL },
	{ "crossbeam_channel::", IDIOM_CHANNEL },
	{ "gomp_iter_", IDIOM_OPENMP_SCHEDULE },
	{ "dynamic_next", IDIOM_OPENMP_SCHEDULE },
	{ "__kmpc_dispatch_next", IDIOM_OPENMP_SCHEDULE },
	{ "GOMP_critical", IDIOM_OPENMP_CRITICAL },
	{ "__kmpc_critical", IDIOM_OPENMP_CRITICAL },
	{ "pthread_rwlock", IDIOM_READ_LOCK },
	{ "std::shared_mutex", IDIOM_READ_LOCK },
	{ "RwLock", IDIOM_READ_LOCK },
	{ "RWMutex", IDIOM_READ_LOCK },
	{ "pthread_mutex", IDIOM_LOCK },
	{ "pthread_spin", IDIOM_LOCK },
	{ "std::mutex", IDIOM_LOCK },
	{ "Mutex", IDIOM_LOCK },
	{ "._M_finish", IDIOM_VECTOR_ENDS },
	{ ".__end_", IDIOM_VECTOR_ENDS },
};

static enum language language_of_call(const struct call *call)
{
	static const struct {
		const char *ending;
		enum language language;
	} endings[] = {
		{ ".c", LANGUAGE_C },	  { ".cc", LANGUAGE_CXX },    { ".cpp", LANGUAGE_CXX },
		{ ".cxx", LANGUAGE_CXX }, { ".hpp", LANGUAGE_CXX },   { ".rs", LANGUAGE_RUST },
		{ ".go", LANGUAGE_GO },	  { ".java", LANGUAGE_JAVA },
	};
	const char *file = call_source_line(call).file;

	for (size_t i = 0; file && i < ARRAY_SIZE(endings); i++) {
		if (text_ends_with(file, endings[i].ending))
			return endings[i].language;
	}
	return file && strstr(file, "include/c++/") ? LANGUAGE_CXX : LANGUAGE_UNKNOWN;
}

/* The C library serves every language. */
static bool is_in_c_library(const struct call *call)
{
	const struct dso *dso = call->frame->dso;

	return dso && (text_starts_with(dso->short_name, "libc.so") ||
		       text_starts_with(dso->short_name, "libpthread"));
}

static void read_calls(const struct calls *calls, struct idioms *idioms, struct strbuf *names)
{
	const struct frame *own = calls->list.items->frame;

	vector_for_each(call, &calls->list) {
		const char *name = call->symbol ? symbol_name(call->symbol) : "";

		if (!idioms->language && !is_in_c_library(call))
			idioms->language = language_of_call(call);
		idioms->is_openmp |=
			strstr(name, "._omp_fn") || strstr(name, ".omp_outlined") ||
			(call->symbol && strstr(call->symbol->linkage_name, "._omp_fn"));
		/* A caller's name says nothing about what its callee touches. */
		if (call->frame == own)
			strbuf_addf(names, "%s\n", name);
	}
}

struct idioms idioms_of(const struct c2c *c2c, const struct line_part *part)
{
	struct idioms idioms = { 0 };
	AUTO_STRBUF struct strbuf names = { 0 };

	strbuf_addf(&names, "%s\n%s\n", part->data.name, part->data.type);
	for (size_t i = 0; i < MIN(part->sites.count, MOST_SITES_ASKED); i++) {
		AUTO_VECTOR struct calls calls = { 0 };

		access_site_calls(c2c, &part->sites.items[i], &calls);
		read_calls(&calls, &idioms, &names);
	}
	for (size_t i = 0; i < ARRAY_SIZE(clues) && !idioms.idiom; i++) {
		if (strstr(strbuf_text(&names), clues[i].text))
			idioms.idiom = clues[i].idiom;
	}
	return idioms;
}
