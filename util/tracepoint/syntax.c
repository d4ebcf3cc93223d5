/* The grammar of the print formats that libtraceevent is allowed to parse. */
#include "util/tracepoint/private.h"

#include "util/base/text.h"

#include <ctype.h>

/* libtraceevent recurses once for each operator, and has no limit of its own. */
#define DEEPEST_NESTING 64
#define MOST_OPERANDS 8192
#define LONGEST_WORD 256

struct syntax {
	const struct tracepoint *tracepoint;
	const char *at;
	unsigned depth, operands, fields;
	bool after_colon;
};

/*
 * Arguments: e an expression, s a string, t a table of names, d a dynamic field's name,
 * and a one that is not relative, whose length libtraceevent crashes on. sizeof is left out,
 * because it reads freed memory there.
 */
static const struct helper {
	const char *name, *arguments;
} helpers[] = {
	{ "__print_flags", "est" },
	{ "__print_symbolic", "et" },
	{ "__print_hex", "ee" },
	{ "__print_hex_str", "ee" },
	{ "__print_array", "eee" },
	{ "__get_str", "d" },
	{ "__get_rel_str", "d" },
	{ "__get_bitmask", "d" },
	{ "__get_rel_bitmask", "d" },
	{ "__get_cpumask", "d" },
	{ "__get_rel_cpumask", "d" },
	{ "__get_dynamic_array", "d" },
	{ "__get_rel_dynamic_array", "d" },
	{ "__get_dynamic_array_len", "a" },
};

static bool expression(struct syntax *syntax);

static char peek(struct syntax *syntax)
{
	syntax->at += strspn(syntax->at, " \t");
	return *syntax->at;
}

static bool take(struct syntax *syntax, const char *token)
{
	if (!peek(syntax) || !text_starts_with(syntax->at, token))
		return false;
	syntax->at += strlen(token);
	return true;
}

static bool is_word_character(char character)
{
	return isascii(character) && (isalnum((unsigned char)character) || character == '_');
}

/* A name or a number. */
static bool word(struct syntax *syntax, char text[LONGEST_WORD])
{
	size_t length = 0;

	for (peek(syntax); is_word_character(*syntax->at) && length < LONGEST_WORD - 1;)
		text[length++] = *syntax->at++;
	text[length] = '\0';
	return length && !is_word_character(*syntax->at);
}

static bool quoted(struct syntax *syntax, char quote)
{
	if (peek(syntax) != quote)
		return false;
	for (syntax->at++; *syntax->at != quote; syntax->at++) {
		if (*syntax->at == '\\')
			syntax->at++;
		if (!*syntax->at || !isascii(*syntax->at))
			return false;
	}
	syntax->at++;
	return true;
}

static bool string(struct syntax *syntax)
{
	do {
		if (!quoted(syntax, '"'))
			return false;
	} while (peek(syntax) == '"');
	return true;
}

static const struct trace_field *field_name(struct syntax *syntax)
{
	char name[LONGEST_WORD];

	syntax->fields++;
	return word(syntax, name) ? tracepoint_field(syntax->tracepoint, name) : NULL;
}

/* Steps over "unsigned long *)" and returns its number of words and stars, or stays and gives 0. */
static unsigned type_name(struct syntax *syntax)
{
	const char *start = syntax->at;
	char name[LONGEST_WORD];
	unsigned parts = 0;

	while (!isdigit((unsigned char)peek(syntax)) && word(syntax, name) &&
	       !text_equal(name, "REC"))
		parts++;
	while (parts && take(syntax, "*"))
		parts++;
	if (parts && take(syntax, ")"))
		return parts;
	syntax->at = start;
	return 0;
}

/* { value, "name" }, ... which may end in an entry without a name */
static bool name_table(struct syntax *syntax)
{
	do {
		if (!take(syntax, "{") || !expression(syntax) || !take(syntax, ",") ||
		    !expression(syntax) || !take(syntax, "}"))
			return false;
	} while (take(syntax, ","));
	return true;
}

static bool helper_argument(struct syntax *syntax, char kind)
{
	if (kind == 'd' || kind == 'a') {
		const struct trace_field *field = field_name(syntax);

		return field && field->is_dynamic && (kind == 'd' || !field->is_relative);
	}
	if (kind == 'e')
		return expression(syntax);
	return kind == 's' ? string(syntax) : name_table(syntax);
}

/* After the opening parenthesis. */
static bool call(struct syntax *syntax, const char *name)
{
	for (const struct helper *helper = helpers; helper < helpers + ARRAY_SIZE(helpers);
	     helper++) {
		if (!text_equal(helper->name, name))
			continue;
		for (const char *kind = helper->arguments; *kind; kind++) {
			if (!helper_argument(syntax, *kind) || !take(syntax, kind[1] ? "," : ")"))
				return false;
		}
		return true;
	}
	return false;
}

static bool primary(struct syntax *syntax)
{
	char name[LONGEST_WORD];

	if (take(syntax, "REC->") || take(syntax, "(REC)->"))
		return field_name(syntax);
	if (take(syntax, "("))
		return expression(syntax) && take(syntax, ")");
	if (peek(syntax) == '"')
		return string(syntax);
	if (peek(syntax) == '\'')
		return quoted(syntax, '\'');
	if (!word(syntax, name) || text_equal(name, "REC"))
		return false;
	return take(syntax, "(") ? call(syntax, name) : !text_equal(name, "sizeof");
}

/* "(NAME)" is a cast only if an operand follows; otherwise NAME is an enum's value. */
static bool cast(struct syntax *syntax)
{
	const char *start = syntax->at;
	const unsigned parts = take(syntax, "(") ? type_name(syntax) : 0;
	const char next = peek(syntax);

	if (parts > 1 || (parts && (is_word_character(next) || next == '(' || next == '~')))
		return true;
	syntax->at = start;
	return false;
}

static bool operand(struct syntax *syntax)
{
	do {
		if (++syntax->operands > MOST_OPERANDS)
			return false;
	} while (cast(syntax) || take(syntax, "-") || take(syntax, "!") || take(syntax, "~"));

	const unsigned fields_before = syntax->fields;
	char index[LONGEST_WORD];

	if (!primary(syntax))
		return false;
	/* libtraceevent crashes on subscripts of constants, nested ones, and those that end a ?: */
	return !take(syntax, "[") || (syntax->fields > fields_before && !syntax->after_colon &&
				      word(syntax, index) && take(syntax, "]"));
}

/*
 * libtraceevent folds constants as it parses, and dies if it divides by one that is zero. It groups
 * some operators from the right, so the number has to end its expression.
 */
static bool divisor(struct syntax *syntax)
{
	char digits[LONGEST_WORD];
	const uint64_t number = word(syntax, digits) ? strtoull(digits, NULL, 0) : 0;

	return number && number <= INT64_MAX;
}

static bool binary_operator(struct syntax *syntax)
{
	static const char *const operators[] = { "<<", ">>", "<=", ">=", "==", "!=", "&&", "||",
						 "<",  ">",  "&",  "|",	 "^",  "+",  "-",  "*" };

	for (size_t i = 0; i < ARRAY_SIZE(operators); i++) {
		if (take(syntax, operators[i]))
			return true;
	}
	return false;
}

static bool operands(struct syntax *syntax)
{
	for (;;) {
		if (!operand(syntax))
			return false;
		if (take(syntax, "?")) {
			if (!expression(syntax) || !take(syntax, ":"))
				return false;
			syntax->after_colon = true;
		} else if (take(syntax, "/") || take(syntax, "%")) {
			return divisor(syntax);
		} else if (!binary_operator(syntax)) {
			return true;
		}
	}
}

static bool expression(struct syntax *syntax)
{
	const struct syntax outer = *syntax;

	syntax->after_colon = false;

	const bool is_sound = ++syntax->depth <= DEEPEST_NESTING && operands(syntax);

	syntax->depth = outer.depth;
	syntax->after_colon = outer.after_colon;
	return is_sound;
}

bool tracepoint_print_text_is_sound(const struct tracepoint *tracepoint)
{
	struct syntax syntax = { .tracepoint = tracepoint, .at = tracepoint->print_text };

	if (!string(&syntax))
		return false;
	while (take(&syntax, ",")) {
		if (!expression(&syntax))
			return false;
	}
	take(&syntax, "\n");
	return !peek(&syntax);
}
