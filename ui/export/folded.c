/* Folded stacks: "comm;outermost;...;innermost weight". */
#include "ui/export/writers.h"
#include "util/base/text.h"

struct folded_line {
	const char *stack;
	uint64_t weight;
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

static void fold(const struct function_path *path, struct strbuf *stack)
{
	stack->length = 0;
	vector_for_each(step, &path->steps) {
		if (step != path->steps.items)
			strbuf_add_char(stack, ';');
		add_name(stack, (*step)->name);
	}
	hide_final_number(stack);
}

static bool has_stack(const void *line, const void *stack)
{
	return text_equal(((const struct folded_line *)line)->stack, stack);
}

static void add_line(struct folded_lines *lines, struct strbuf *stack, uint64_t weight)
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
	line->weight += weight;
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
		fold(&path, &stack);
		add_line(lines, &stack, weight);
	}
}

static int compare_lines(const void *a, const void *b)
{
	return strcmp((*(struct folded_line *const *)a)->stack,
		      (*(struct folded_line *const *)b)->stack);
}

void export_folded(const struct export_samples *samples, struct output *output)
{
	struct folded_lines lines = { 0 };

	collect_lines(samples, &lines);
	vector_sort(&lines.list, compare_lines);
	vector_for_each(line, &lines.list) {
		strbuf_add_text(&output->text, (*line)->stack);
		strbuf_add_char(&output->text, ' ');
		strbuf_add_unsigned(&output->text, (*line)->weight, 0);
		strbuf_add_char(&output->text, '\n');
		if (!output_drain(output))
			break;
	}
	vector_deinit(&lines.list);
	table_deinit(&lines.by_stack);
	arena_deinit(&lines.arena);
}
