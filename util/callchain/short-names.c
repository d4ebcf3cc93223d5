#include "util/callchain/short-names.h"

#include "util/base/text.h"

/* An operator's own brackets are not balanced. */
#define OPERATOR "operator"
#define LEFT_OUT ".."

const char *name_unqualified(const char *name)
{
	const char *last = name;
	int depth = 0;

	for (const char *at = name; *at && !text_starts_with(last, OPERATOR); at++) {
		depth += (strchr("<({[", *at) != NULL) - (strchr(">)}]", *at) != NULL);
		if (!depth && text_starts_with(at, "::") && at[2])
			last = at + 2;
	}
	return last;
}

/* NULL if the '<' is never closed. */
static const char *closing_bracket(const char *opening)
{
	int depth = 0;

	for (const char *at = opening; *at; at++) {
		depth += (*at == '<') - (*at == '>' && at[-1] != '-');
		if (!depth)
			return at;
	}
	return NULL;
}

/* A '<' at the very start opens Rust's "<Type as Trait>", which stays. */
static void add_without_template_arguments(struct strbuf *out, const char *name)
{
	for (const char *at = name, *next; *at; at = next) {
		next = at + 1;
		if (text_starts_with(at, OPERATOR)) {
			next = at + strlen(OPERATOR);
			next += strspn(next, "<");
		} else if (*at == '<' && at != name) {
			next = closing_bracket(at);
			strbuf_add_text(out, next ? "<" LEFT_OUT : at);
			if (!next)
				return;
			continue;
		}
		strbuf_add(out, at, (size_t)(next - at));
	}
}

void name_add_shortened(struct strbuf *out, const char *name, int columns)
{
	AUTO_STRBUF struct strbuf brief = { 0 };

	add_without_template_arguments(&brief, name);

	const char *qualified = strbuf_text(&brief), *last = name_unqualified(qualified);

	if (text_width(qualified) <= columns || last == qualified)
		strbuf_add_text(out, qualified);
	else
		strbuf_addf(out, LEFT_OUT "%s", last);
}
