#include "util/hist/identity.h"

#include "util/base/text.h"

#include <ctype.h>

#define DIGITS "0123456789"
#define RUST_HASH_DIGITS 16
#define LAMBDA "{lambda@"

void point_add_identity(struct strbuf *out, const struct sort_keys *keys,
			const struct hist_point *point, enum likeness likeness)
{
	vector_for_each(slot, &keys->list) {
		const struct sort_key *key = *slot;

		if (likeness == LIKE_ACROSS_BUILDS && key->format_stable)
			key->format_stable(key, point, out);
		else
			key->format(key, point, out);
		strbuf_add_char(out, '\n'); /* which printable text cannot hold */
	}
}

/* The length of a suffix that gcc or LLVM gives to a copy or a part of a function; else 0. */
static size_t suffix_length(const char *at)
{
	static const char *const words[] = { ".isra",	     ".constprop", ".part",   ".cold",
					     ".lto_priv",    ".llvm",	   ".__uniq", ".localalias",
					     ".specialized", ".argprom",   ".argelim" };

	for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
		size_t length = strlen(words[i]);

		if (!text_starts_with(at, words[i]))
			continue;
		while (at[length] == '.' && isdigit((uint8_t)at[length + 1]))
			length += 1 + strspn(at + length + 1, DIGITS);
		if (!at[length] || at[length] == '.')
			return length;
	}
	return 0;
}

static bool is_only_suffixes(const char *at)
{
	for (size_t length; (length = suffix_length(at));)
		at += length;
	return !*at;
}

/* "::h0123456789abcdef", as runtimes' maps show it, or "17h0123456789abcdefE" if still mangled. */
static bool is_rust_hash(const char *at)
{
	const bool is_mangled = text_starts_with(at, "17h");

	if ((!is_mangled && !text_starts_with(at, "::h")) ||
	    strspn(at + 3, DIGITS "abcdef") != RUST_HASH_DIGITS)
		return false;
	at += 3 + RUST_HASH_DIGITS;
	return is_mangled ? *at == 'E' : is_only_suffixes(at);
}

void name_add_stable(struct strbuf *out, const char *name)
{
	for (const char *at = name; *at;) {
		if (at != name && ((*at == '.' && is_only_suffixes(at)) || is_rust_hash(at)))
			return;
		if (*at == '{' && text_starts_with(at, LAMBDA)) {
			strbuf_add_text(out, "{lambda");
			at += strlen(LAMBDA);
			at += strspn(at, DIGITS ":");
		} else {
			strbuf_add_char(out, *at++);
		}
	}
}

const char *dso_stable_name(const struct dso *dso)
{
	if (!dso)
		return "[unknown]";
	return dso->kind == DSO_JIT_MAP || dso->kind == DSO_JIT_DUMP ? "[JIT]" : dso->short_name;
}

void common_functions_deinit(struct common_functions *common)
{
	functions_deinit(&common->functions);
	table_deinit(&common->by_call);
}

void common_functions_begin(struct common_functions *common)
{
	table_deinit(&common->by_call);
}

const struct function *common_function_of(struct common_functions *common, const struct call *call)
{
	const uint64_t key = (uint64_t)call->frame->index << 32 | call->level;
	const struct function *function = table_get(&common->by_call, key);

	if (function)
		return function;

	const char *binary = dso_stable_name(call->frame->dso);
	const enum cpu_mode mode = call->frame->mode;
	AUTO_STRBUF struct strbuf name = { 0 };

	if (call->symbol)
		name_add_stable(&name, symbol_name(call->symbol));
	else
		strbuf_addf(&name, *binary == '[' ? "%s" : "[%s]", binary);
	function = functions_of_name(
		&common->functions, strbuf_text(&name),
		mode == MODE_KERNEL || mode == MODE_GUEST_KERNEL ? FUNCTION_KERNEL : FUNCTION_USER);
	table_add(&common->by_call, key, (void *)function);
	return function;
}

struct metric_identity metric_identity_of(const struct metric *metric, struct arena *arena)
{
	const struct event_attr *attr = metric->event ? &metric->event->attr : NULL;
	struct metric_identity identity = { arena_strdup(arena, metric->name), metric->is_time };

	if (attr && attr->type != PERF_TYPE_TRACEPOINT) {
		identity.is_numbered = true;
		identity.type = attr->type;
		identity.config = attr->config;
		identity.excluded = attr->flags & (ATTR_EXCLUDE_USER | ATTR_EXCLUDE_KERNEL);
	}
	return identity;
}

bool metrics_are_comparable(const struct metric_identity *a, const struct metric_identity *b)
{
	return text_equal(a->name, b->name) ||
	       (a->is_numbered && b->is_numbered && a->type == b->type && a->config == b->config);
}

struct error *metrics_check_comparable(const struct metric_identity *own,
				       const struct metric_identity *other,
				       const struct recording *recording)
{
	if (!metrics_are_comparable(own, other))
		return error_new(ERR_UNSUPPORTED, "%s records %s, which cannot be compared with %s",
				 recording->name, own->name, other->name);
	if (own->excluded != other->excluded)
		notes_add(recording->notes, NOTE_WARNING,
			  "%s and %s do not cover the same of user and kernel code", other->name,
			  own->name);
	return NULL;
}
