/* Folded stacks: "comm;outermost;...;innermost weight", with the base's weight first if any. */
#include "ui/export/writers.h"
#include "util/base/text.h"

struct folded_line {
	const char *stack;
	uint64_t weights[SIDES];
};

struct folded_lines {
	VECTOR(struct folded_line *) list;
	struct table by_stack;
	struct arena arena;
};

static void add_name(struct strbuf *out, const char *name)
{
	const size_t length = strlen(name);
	char *copy = strbuf_extend(out, length);

	for (size_t i = 0; i < length; i++)
		copy[i] = name[i] == ';' ? ':' : name[i];
}

/* Readers take "a;b 12 34" for a stack with two weights. */
static void hide_final_number(struct strbuf *stack)
{
	char *space = strrchr(strbuf_text(stack), ' ');

	if (space && !space[1 + strspn(space + 1, "0123456789.")])
		*space = '_';
}

static void fold(const struct function *const *steps, size_t depth, struct strbuf *stack)
{
	stack->length = 0;
	for (size_t i = 0; i < depth; i++) {
		if (i)
			strbuf_add_char(stack, ';');
		add_name(stack, steps[i]->name);
	}
	hide_final_number(stack);
}

static bool has_stack(const void *line, const void *stack)
{
	return text_equal(((const struct folded_line *)line)->stack, stack);
}

static struct folded_line *line_of(struct folded_lines *lines, struct strbuf *stack)
{
	const char *text = strbuf_text(stack);
	const uint64_t hash = hash_bytes(text, stack->length);
	struct folded_line *line = table_find(&lines->by_stack, hash, has_stack, text);

	if (!line) {
		line = ARENA_NEW(&lines->arena, struct folded_line);
		line->stack = arena_strdup(&lines->arena, text);
		table_add(&lines->by_stack, hash, line);
		vector_push(&lines->list, line);
	}
	return line;
}

static void collect_lines(const struct export_samples *samples, struct folded_lines *lines)
{
	CLEANUP(functions_deinit) struct functions functions = { 0 };
	CLEANUP(function_path_deinit) struct function_path path = { 0 };
	AUTO_STRBUF struct strbuf stack = { 0 };

	vector_for_each(row, &samples->profile->rows) {
		const uint64_t weight = export_row_weight(samples, *row);

		if (!weight)
			continue;
		export_row_path(samples, *row, true, &functions, &path);
		fold(path.steps.items, path.steps.count, &stack);
		line_of(lines, &stack)->weights[AFTER] += weight;
	}
}

static int compare_lines(const void *a, const void *b)
{
	return strcmp((*(struct folded_line *const *)a)->stack,
		      (*(struct folded_line *const *)b)->stack);
}

/* Frees the lines. */
static void write_lines(struct folded_lines *lines, enum side first, struct output *output)
{
	vector_sort(&lines->list, compare_lines);
	vector_for_each(line, &lines->list) {
		strbuf_add_text(&output->text, (*line)->stack);
		for (enum side side = first; side < SIDES; side++) {
			strbuf_add_char(&output->text, ' ');
			strbuf_add_unsigned(&output->text, (*line)->weights[side], 0);
		}
		strbuf_add_char(&output->text, '\n');
		if (!output_drain(output))
			break;
	}
	vector_deinit(&lines->list);
	table_deinit(&lines->by_stack);
	arena_deinit(&lines->arena);
}

void export_folded(const struct export_samples *samples, struct output *output)
{
	struct folded_lines lines = { 0 };

	collect_lines(samples, &lines);
	write_lines(&lines, AFTER, output);
}

void export_folded_changes(const struct stack_diff *diff, struct output *output)
{
	struct folded_lines lines = { 0 };
	AUTO_STRBUF struct strbuf stack = { 0 };

	vector_for_each(pair, &diff->pairs) {
		const uint64_t *weights = (*pair)->weights;

		if (!weights[BEFORE] && !weights[AFTER])
			continue;
		fold((*pair)->steps, (*pair)->depth, &stack);

		struct folded_line *line = line_of(&lines, &stack);

		line->weights[BEFORE] += weights[BEFORE];
		line->weights[AFTER] += weights[AFTER];
	}
	write_lines(&lines, BEFORE, output);
}
