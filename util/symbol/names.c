#include "util/symbol/names.h"

#include "util/base/text.h"
#include "util/symbol/demangle.h"

/* Only so many names of one address are compared, so that no table makes look-ups slow. */
#define MOST_ALIASES 1024

void name_add_readable(struct strbuf *out, const char *linkage_name, bool demangle)
{
	const char *rest = linkage_name;

	if (demangle && linkage_name[0] == '_') {
		const char *suffix = strchrnul(linkage_name, '@');
		AUTO_FREE char *mangled = xstrndup(linkage_name, (size_t)(suffix - linkage_name));
		AUTO_STRBUF struct strbuf readable = { 0 };

		if (demangle_name(&readable, mangled)) {
			text_add_printable(out, strbuf_text(&readable), SIZE_MAX);
			rest = suffix;
		}
	}
	const char *default_version = strstr(rest, "@@");

	text_add_printable(out, rest,
			   default_version ? (size_t)(default_version - rest) : SIZE_MAX);
}

bool name_has_signature(const char *linkage_name, const char *text)
{
	if (!linkage_name || linkage_name[0] != '_' || !strchr(text, '('))
		return false;

	const char *suffix = strchrnul(linkage_name, '@');
	AUTO_FREE char *mangled = xstrndup(linkage_name, (size_t)(suffix - linkage_name));
	AUTO_STRBUF struct strbuf signature = { 0 };

	if (!demangle_signature(&signature, mangled))
		return false;
	if (!text_starts_with(suffix, "@@"))
		strbuf_add_text(&signature, suffix);
	return text_equal(strbuf_text(&signature), text);
}

/* name@VERSION is kept for old programs; name@@VERSION is the one that new ones get. */
static bool is_superseded(const char *name)
{
	const char *version = strchr(name, '@');

	return version && version[1] != '@';
}

/* Positive if `a` is the better name for the code that both name. */
static int compare_aliases(const struct symtab_entry *a, const struct symtab_entry *b)
{
	AUTO_STRBUF struct strbuf a_name = { 0 }, b_name = { 0 };

	name_add_readable(&a_name, a->name, true);
	name_add_readable(&b_name, b->name, true);

	return COMPARE(a->binding != BINDING_LOCAL, b->binding != BINDING_LOCAL) ?: COMPARE(is_superseded(b->name), is_superseded(a->name)) ?: COMPARE(strspn(strbuf_text(&b_name), "_"), strspn(strbuf_text(&a_name), "_")) ?: COMPARE((unsigned)a->binding, (unsigned)b->binding) ?: COMPARE(a_name.length, b_name.length);
}

const struct symtab_entry *name_choose_public(const struct symtab *table, uint64_t address)
{
	const struct symtab_entry *best = symtab_first_at(table, address), *other = best;

	for (int i = 1;
	     other && i < MOST_ALIASES && (other = symtab_next_at(table, other, address)); i++) {
		/* `other` comes earlier in the table, and so wins a tie. */
		if (other->start == best->start && compare_aliases(other, best) >= 0)
			best = other;
	}
	return best;
}

const struct symtab_entry *name_choose_last(const struct symtab *table, uint64_t address,
					    bool *contested)
{
	const struct symtab_entry *last = symtab_first_at(table, address), *other = last;

	*contested = false;
	for (int i = 1;
	     other && i < MOST_ALIASES && (other = symtab_next_at(table, other, address)); i++) {
		*contested = *contested || !text_equal(other->name, last->name);
		if (other->name > last->name)
			last = other;
	}
	return last;
}
