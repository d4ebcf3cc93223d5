#include "util/base/options.h"

#include "util/base/table.h"
#include "util/base/text.h"

#include <ctype.h>
#include <getopt.h>
#include <math.h>

#define HELP_COLUMN 30
#define HELP_WIDTH 100

/* getopt_long() returns this plus a spelling's index for a long option. */
#define FIRST_LONG_CODE 256

struct row {
	struct option_spec spec; /* its offset counts from the outermost struct */
	bool negated;		 /* this spelling is the opposite of the table's */
};

/* A table with its groups laid flat, and without the letters and names that are taken already. */
struct rows {
	struct arena arena;
	VECTOR(struct row) list;
	struct table names;
};

static void rows_deinit(struct rows *rows)
{
	arena_deinit(&rows->arena);
	vector_deinit(&rows->list);
	table_deinit(&rows->names);
}

static const struct row *row_with_letter(const struct rows *rows, int letter)
{
	vector_for_each(row, &rows->list) {
		if (row->spec.letter == letter)
			return row;
	}
	return NULL;
}

static void add_row(struct rows *rows, struct row row)
{
	if (row.spec.letter && row_with_letter(rows, row.spec.letter))
		row.spec.letter = 0;
	if (row.spec.name && table_get(&rows->names, hash_text(row.spec.name)))
		row.spec.name = NULL;
	if (row.spec.name)
		table_add(&rows->names, hash_text(row.spec.name), rows);
	if (row.spec.letter || row.spec.name)
		vector_push(&rows->list, row);
}

static void add_table(struct rows *rows, const struct option_spec *table, size_t base)
{
	for (; table->kind != OPTION_END; table++) {
		struct row row = { .spec = *table };

		row.spec.offset += base;
		if (table->kind == OPTION_GROUP)
			add_table(rows, table->group, row.spec.offset);
		else if (table->kind != OPTION_LACKING)
			add_row(rows, row);
	}
}

static void add_negations(struct rows *rows)
{
	for (size_t i = 0, count = rows->list.count; i < count; i++) {
		struct row row = rows->list.items[i];
		const char *name = row.spec.name;

		if (!name || (row.spec.kind != OPTION_FLAG && row.spec.kind != OPTION_TOGGLE))
			continue;

		AUTO_FREE char *opposite = text_starts_with(name, "no-") ? xstrdup(name + 3)
									 : xasprintf("no-%s", name);

		row.spec.letter = 0;
		row.spec.name = arena_strdup(&rows->arena, opposite);
		row.negated = true;
		add_row(rows, row);
	}
}

/* These are rows too, so that a lacking option is never taken for a longer one cut short. */
static void add_lacking(struct rows *rows, const struct option_spec *table)
{
	AUTO_STRBUF struct strbuf word = { 0 };

	for (; table->kind != OPTION_END; table++) {
		const char *rest = table->kind == OPTION_LACKING ? table->name : NULL;

		if (table->kind == OPTION_GROUP)
			add_lacking(rows, table->group);
		while (text_next_item(&rest, ' ', &word)) {
			const char *text = strbuf_text(&word);
			struct row row = { .spec.kind = OPTION_LACKING, .spec.implied = "" };

			if (text_starts_with(text, "--"))
				row.spec.name = arena_strdup(&rows->arena, text + 2);
			else if (word.length == 2)
				row.spec.letter = text[1];
			add_row(rows, row);
		}
	}
}

static struct error *parse_choice(const char *choices, const char *argument, unsigned *field)
{
	AUTO_STRBUF struct strbuf choice = { 0 };
	unsigned place = 0;

	for (const char *rest = choices; text_next_item(&rest, '|', &choice); place++) {
		if (text_equal(strbuf_text(&choice), argument)) {
			*field = place;
			return NULL;
		}
	}
	return error_new(ERR_USAGE, "'%s' is not one of %s", argument, choices);
}

static struct error *parse_unsigned(const char *argument, unsigned *field)
{
	uint64_t number;

	if (!text_to_u64(argument, 10, &number) || number > INT32_MAX)
		return error_new(ERR_USAGE, "'%s' is not a whole number from 0 to %d", argument,
				 INT32_MAX);
	*field = (unsigned)number;
	return NULL;
}

static struct error *parse_double(const char *argument, double *field)
{
	char *end;

	*field = strtod(argument, &end);
	if (end == argument || *end || !isfinite(*field) || *field < 0)
		return error_new(ERR_USAGE, "'%s' is not a number of 0 or more", argument);
	return NULL;
}

static struct error *store(const struct row *row, void *field, const char *argument)
{
	switch (row->spec.kind) {
	case OPTION_FLAG:
		*(bool *)field = !row->negated;
		return NULL;
	case OPTION_TOGGLE:
		*(enum toggle *)field = row->negated ? TOGGLE_OFF : TOGGLE_ON;
		return NULL;
	case OPTION_COUNT:
		++*(unsigned *)field;
		return NULL;
	case OPTION_TEXT:
		*(const char **)field = argument;
		return NULL;
	case OPTION_LIST:
		vector_push(&((struct option_list *)field)->values, argument);
		return NULL;
	case OPTION_UNSIGNED:
		return parse_unsigned(argument, field);
	case OPTION_DOUBLE:
		return parse_double(argument, field);
	case OPTION_CHOICE:
		return parse_choice(row->spec.argument, argument, field);
	case OPTION_CUSTOM:
		return row->spec.parse(field, argument);
	default:
		return error_new(ERR_USAGE,
				 "unsupported: perf has this option, perfscope does not");
	}
}

static struct error *name_option(struct error *error, const struct row *row)
{
	if (row->spec.name)
		return error_wrap(error, "option --%s", row->spec.name);
	return error_wrap(error, "option -%c", row->spec.letter);
}

static struct error *unknown_option(const struct rows *rows, const char *word)
{
	if (optopt >= FIRST_LONG_CODE)
		return name_option(error_new(ERR_USAGE, "takes no value"),
				   &rows->list.items[optopt - FIRST_LONG_CODE]);
	if (optopt)
		return error_new(ERR_USAGE, "unknown option -%c", optopt);

	AUTO_FREE char *name = xstrndup(word + 2, strcspn(word + 2, "="));

	vector_for_each(row, &rows->list) {
		if (row->spec.name && row->spec.kind != OPTION_LACKING &&
		    (text_starts_with(row->spec.name, name) ||
		     text_distance(row->spec.name, name) <= 2))
			return error_new(ERR_USAGE, "unknown option --%s; did you mean --%s?", name,
					 row->spec.name);
	}
	return error_new(ERR_USAGE, "unknown option --%s", name);
}

/* Writes the rows as getopt_long() wants them. */
static struct option *describe_rows(const struct rows *rows, struct strbuf *letters)
{
	struct option *names = xcalloc(rows->list.count + 1, sizeof(*names)), *next = names;

	for (size_t i = 0; i < rows->list.count; i++) {
		const struct option_spec *spec = &rows->list.items[i].spec;
		const int takes = spec->implied	   ? optional_argument
				  : spec->argument ? required_argument
						   : no_argument;

		if (spec->name)
			*next++ = (struct option){ spec->name, takes, NULL,
						   FIRST_LONG_CODE + (int)i };
		if (spec->letter) {
			strbuf_add_char(letters, spec->letter);
			strbuf_repeat(letters, ':', takes);
		}
	}
	return names;
}

static const struct row *row_of_code(const struct rows *rows, int code)
{
	return code >= FIRST_LONG_CODE ? &rows->list.items[code - FIRST_LONG_CODE]
				       : row_with_letter(rows, code);
}

/* Programs that drive perf pass "-F 99" as one word, and "-z=3". Text keeps its spaces. */
static const char *trim_argument(const struct option_spec *spec, const char *argument)
{
	const char *start = argument + strspn(argument, " \t");

	if (spec->attached && *start == '=')
		return start + 1;
	return spec->kind != OPTION_TEXT || isdigit((uint8_t)*start) ? start : argument;
}

static const char *take_argument(const struct option_spec *spec, int argc, char **argv)
{
	if (optarg)
		return trim_argument(spec, optarg);
	if (!spec->implied)
		return "";
	if (spec->attached || optind >= argc || argv[optind][0] == '-')
		return spec->implied;
	return argv[optind++];
}

/* A list whose argument reads "NAME..." also takes the operands that follow. */
static bool takes_several(const struct row *row)
{
	return row && row->spec.kind == OPTION_LIST && text_ends_with(row->spec.argument, "...");
}

struct error *options_parse(const struct option_spec *table, void *values, int argc, char **argv,
			    bool stop_at_operand, struct parsed_arguments *parsed)
{
	CLEANUP(rows_deinit) struct rows rows = { 0 };
	AUTO_STRBUF struct strbuf letters = { 0 };

	add_row(&rows, (struct row){ .spec = { 'h', "help", OPTION_END } });
	add_table(&rows, table, 0);
	add_negations(&rows);
	add_lacking(&rows, table);
	strbuf_add_text(&letters, stop_at_operand ? "+:" : "-:");

	AUTO_FREE struct option *names = describe_rows(&rows, &letters);

	optind = 0;
	for (int code; (code = getopt_long(argc, argv, strbuf_text(&letters), names, NULL)) >= 0;) {
		const struct row *row = row_of_code(&rows, code == ':' ? optopt : code);

		if (code == 1)
			vector_push(&parsed->operands, optarg);
		else if (!row)
			return unknown_option(&rows, argv[optind - 1]);
		else if (code == ':')
			return name_option(error_new(ERR_USAGE, "needs a value"), row);
		else if (row->spec.kind == OPTION_END)
			parsed->help = true;
		else
			TRY(name_option(store(row, (char *)values + row->spec.offset,
					      take_argument(&row->spec, argc, argv)),
					row));
		while (takes_several(row) && optind < argc && argv[optind][0] != '-')
			TRY(store(row, (char *)values + row->spec.offset, argv[optind++]));
	}
	for (int i = optind; i < argc; i++)
		vector_push(&parsed->operands, argv[i]);
	vector_push(&parsed->operands, NULL);
	parsed->operands.count--;
	return NULL;
}

void options_release(const struct option_spec *table, void *values)
{
	for (; table->kind != OPTION_END; table++) {
		void *field = (char *)values + table->offset;

		if (table->kind == OPTION_GROUP)
			options_release(table->group, field);
		else if (table->kind == OPTION_LIST)
			vector_deinit(&((struct option_list *)field)->values);
	}
}

static void add_synopsis(const struct option_spec *spec, struct strbuf *out)
{
	if (spec->letter)
		strbuf_addf(out, "  -%c%s", spec->letter, spec->name ? ", " : "");
	else
		strbuf_add_text(out, "      ");
	if (spec->name)
		strbuf_addf(out, "--%s", spec->name);
	if (spec->argument)
		strbuf_addf(out,
			    spec->attached  ? "[=%s]"
			    : spec->implied ? " [%s]"
					    : " %s",
			    spec->argument);
}

void options_add_help(const struct option_spec *table, struct strbuf *out)
{
	CLEANUP(rows_deinit) struct rows rows = { 0 };

	add_table(&rows, table, 0);
	vector_for_each(row, &rows.list) {
		const size_t line = out->length;

		add_synopsis(&row->spec, out);
		if (out->length - line >= HELP_COLUMN - 1)
			strbuf_add_char(out, '\n');
		text_add_wrapped(out, row->spec.help, HELP_COLUMN, HELP_WIDTH);
	}
}
