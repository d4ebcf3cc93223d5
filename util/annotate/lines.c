/* The function's source lines, as a tree of inlined calls, with the lines between them. */
#include "util/annotate/steps.h"
#include "util/base/text.h"

/* Lines without code are shown between those with, unless there are more than this in a row. */
#define LONGEST_GAP 100
/* How far before and after its code a function's heading and closing brace are sought. */
#define LONGEST_MARGIN 6

struct line_tree {
	struct annotation *annotation;
	struct annotated_line root; /* only holds the function's own lines */
	struct table by_place;
};

static bool is_same_line(const void *item, const void *wanted)
{
	const struct annotated_line *a = item, *b = wanted;

	return a->caller == b->caller && a->inlined == b->inlined && a->at.line == b->at.line &&
	       text_equal(a->at.file ?: "", b->at.file ?: "");
}

static struct annotated_line *new_line(struct annotation *annotation,
				       const struct annotated_line *model)
{
	struct annotated_line *line = arena_copy(&annotation->arena, model, sizeof(*model));

	line->weights = annotation_new_weights(annotation);
	line->text =
		line->file ? source_file_line(line->file, line->at.line, &annotation->arena) : NULL;
	return line;
}

static struct annotated_line *intern_line(struct line_tree *tree, struct annotated_line *caller,
					  const struct source_frame *frame, uint64_t address)
{
	struct annotator *annotator = tree->annotation->annotator;
	struct annotated_line wanted = {
		caller,
		frame->inlined,
		frame->line.line && frame->line.file ? frame->line : (struct source_line){ 0 },
		.level = caller ? caller->level + 1 : 0,
		.has_code = true,
	};
	const uint64_t hash = hash_pair((uintptr_t)caller, wanted.at.line);
	struct annotated_line *line = table_find(&tree->by_place, hash, is_same_line, &wanted);

	if (line)
		return line;
	if (wanted.at.file && !annotator->options->no_source)
		wanted.file = source_files_get(&annotator->sources, tree->annotation->function->dso,
					       address, wanted.at.file);
	line = new_line(tree->annotation, &wanted);
	tree->annotation->has_lines |= line->at.file != NULL;
	table_add(&tree->by_place, hash, line);
	vector_push(&(caller ?: &tree->root)->inlined_lines, line);
	return line;
}

static void place_instruction(struct line_tree *tree, struct annotated_instruction *instruction)
{
	const struct sampled_function *function = tree->annotation->function;
	const uint64_t address = function->start + instruction->offset;
	const struct source_frame *frames;
	size_t level = dso_source_frames(function->dso, address, &frames);

	if (!level)
		instruction->line = intern_line(tree, NULL, &(struct source_frame){ 0 }, address);
	while (level--)
		instruction->line = intern_line(tree, instruction->line, &frames[level], address);
}

/* By function, file and number; what has no line comes last. */
static int compare_lines(const void *left, const void *right)
{
	const struct annotated_line *a = *(struct annotated_line *const *)left,
				    *b = *(struct annotated_line *const *)right;

	return (a->inlined ? strcmp(symbol_name(a->inlined), symbol_name(b->inlined)) : 0)
		       ?: COMPARE(!a->at.file, !b->at.file)
		       ?: strcmp(a->at.file ?: "", b->at.file ?: "")
		       ?: COMPARE(a->at.line, b->at.line);
}

/* NOLINTNEXTLINE(misc-no-recursion): the nesting of inlined calls is limited */
static void list_with_inlined(struct annotation *annotation, struct annotated_line *line)
{
	vector_push(&annotation->lines, line);
	vector_sort(&line->inlined_lines, compare_lines);
	vector_for_each(inner, &line->inlined_lines)
		list_with_inlined(annotation, *inner);
}

/* Those of `like`'s file from `first` up to `end`, which is not included. */
static void list_plain_lines(struct annotation *annotation, const struct annotated_line *like,
			     uint32_t first, uint32_t end)
{
	for (uint32_t number = first; like->text && number < end; number++)
		vector_push(&annotation->lines,
			    new_line(annotation,
				     &(struct annotated_line){ .at = { like->at.file, number },
							       .file = like->file }));
}

static const char *text_near(struct annotation *annotation, const struct annotated_line *line,
			     uint32_t number)
{
	return line->text ? source_file_line(line->file, number, &annotation->arena) : NULL;
}

/* The heading starts after a blank line, a comment or the previous definition. */
static uint32_t first_of_heading(struct annotation *annotation, const struct annotated_line *line)
{
	uint32_t first = line->at.line;

	for (; line->at.line - first < LONGEST_MARGIN; first--) {
		const char *text = text_near(annotation, line, first - 1);

		if (!text || !*text || *text == '#' || strchr("};/", text[strlen(text) - 1]))
			break;
	}
	return first;
}

/* The last line with code may be followed by closing braces. */
static uint32_t end_of_braces(struct annotation *annotation, const struct annotated_line *line)
{
	uint32_t end = line->at.line + 1;

	for (; line->text && *line->text != '}' && end - line->at.line <= LONGEST_MARGIN; end++) {
		const char *text = text_near(annotation, line, end);

		if (!text || text[strspn(text, " ")] != '}')
			break;
		if (*text == '}')
			return end + 1;
	}
	return end;
}

static bool are_near(const struct annotated_line *a, const struct annotated_line *b)
{
	return a->text && b->text && a->file == b->file && b->at.line - a->at.line <= LONGEST_GAP;
}

static void list_in_reading_order(struct line_tree *tree)
{
	struct annotation *annotation = tree->annotation;
	const size_t count = tree->root.inlined_lines.count;

	vector_sort(&tree->root.inlined_lines, compare_lines);
	for (size_t i = 0; i < count; i++) {
		struct annotated_line **line = &tree->root.inlined_lines.items[i];
		const uint32_t number = (*line)->at.line;

		if (!i || !are_near(line[-1], *line))
			list_plain_lines(annotation, *line, first_of_heading(annotation, *line),
					 number);
		list_with_inlined(annotation, *line);
		list_plain_lines(annotation, *line, number + 1,
				 i + 1 < count && are_near(*line, line[1])
					 ? line[1]->at.line
					 : end_of_braces(annotation, *line));
	}
}

void annotation_find_lines(struct annotation *annotation)
{
	struct line_tree tree = { annotation };

	dso_read_lines(annotation->function->dso);
	vector_for_each(instruction, &annotation->instructions)
		place_instruction(&tree, instruction);
	list_in_reading_order(&tree);
	vector_deinit(&tree.root.inlined_lines);
	table_deinit(&tree.by_place);
}
