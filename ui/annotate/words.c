#include "ui/annotate/words.h"

#include "util/base/text.h"
#include "util/callchain/short-names.h"
#include "util/profile/unit.h"
#include "util/symbol/paths.h"

#define CELL_WIDTH 8
#define PERIOD_CELL_WIDTH 12
#define MNEMONIC_WIDTH 6
#define BYTES_WIDTH 24
#define LINE_NUMBER_WIDTH 4
#define MOST_BLOCKS_SHOWN 3
#define MOST_INLINED_NAMES 3
#define INLINED_NAME_WIDTH 40

const char *percent_type_name(enum percent_type type)
{
	static const char *const names[] = { "local period", "global period", "local hits",
					     "global hits" };

	return names[type];
}

void annotate_add_event_name(struct strbuf *out, const struct annotator *annotator)
{
	const struct metric *leader = annotator->metrics.items[0];
	const bool is_group = annotator->metrics.count > 1 && leader->group_size > 1;

	if (is_group)
		strbuf_addf(out, "%s { ", leader->group_name ?: "anon group");
	vector_for_each(metric, &annotator->metrics)
		strbuf_addf(out, "%s%s", *metric == leader ? "" : ", ", (*metric)->name);
	strbuf_add_text(out, is_group ? " }" : "");
}

bool annotate_knows_calls(const struct annotator *annotator)
{
	const struct profile *profile = annotator->profile;

	return stacks_options(profile->stacks)->max_stack &&
	       profile_unit_has_stacks(profile->options->unit, profile->session->recording);
}

int annotate_cell_width(const struct annotate_style *style)
{
	return style->numbers == NUMBERS_PERIOD ? PERIOD_CELL_WIDTH : CELL_WIDTH;
}

void annotate_add_cell(struct strbuf *out, const struct annotate_style *style, size_t column,
		       struct sample_sum sum, bool hides_zero)
{
	const int width = annotate_cell_width(style) - 1;

	strbuf_add_char(out, ' ');
	if (hides_zero && !sum.samples)
		strbuf_repeat(out, ' ', width);
	else if (style->numbers == NUMBERS_PERCENT)
		strbuf_addf(out, "%*.2f", width,
			    annotation_percent(style->annotation, column, sum, style->basis));
	else
		strbuf_add_unsigned(
			out, style->numbers == NUMBERS_PERIOD ? sum.period : sum.samples, width);
}

void annotate_add_shares(struct strbuf *out, const struct annotate_style *style,
			 const struct code_weight *weights)
{
	for (size_t column = 0; column < annotation_columns(style->annotation); column++) {
		const struct code_weight own =
			weights ? weights[column] : (struct code_weight){ 0 };

		annotate_add_cell(out, style, column, own.self, true);
		if (annotate_knows_calls(style->annotation->annotator))
			annotate_add_cell(out, style, column, own.calls, true);
	}
}

void annotate_add_shares_heading(struct strbuf *out, const struct annotate_style *style)
{
	for (size_t column = 0; column < annotation_columns(style->annotation); column++) {
		strbuf_add_padded(out, "Self", annotate_cell_width(style));
		if (annotate_knows_calls(style->annotation->annotator))
			strbuf_add_padded(out, "Calls", annotate_cell_width(style));
	}
}

double annotate_top_percent(const struct annotate_style *style, const struct code_weight *weights)
{
	double top = 0;

	for (size_t column = 0; weights && column < annotation_columns(style->annotation); column++)
		top = MAX(top, annotation_percent(style->annotation, column, weights[column].self,
						  style->basis));
	return top;
}

void annotate_add_place(struct strbuf *out, const struct annotate_style *style,
			const struct annotated_line *line)
{
	if (line->at.file)
		strbuf_addf(out, "%s:%" PRIu32,
			    style->full_paths ? line->at.file : path_base(line->at.file),
			    line->at.line);
	else
		strbuf_add_text(out, "(no line)");
}

static void add_address(struct strbuf *out, uint64_t address, const char *name, bool is_compact)
{
	if (name && is_compact)
		strbuf_add_text(out, name);
	else if (name)
		strbuf_addf(out, "%" PRIx64 " <%s>", address, name);
	else
		strbuf_addf(out, "%s%" PRIx64, is_compact ? "0x" : "", address);
}

void annotate_add_instruction(struct strbuf *out, const struct annotate_style *style,
			      const struct annotated_instruction *instruction)
{
	const struct asm_line *code = &instruction->code;
	const bool has_operands = *code->operands || code->has_target;

	strbuf_add_padded(out, code->mnemonic, has_operands ? -MNEMONIC_WIDTH : 0);
	strbuf_addf(out, "%s%s", has_operands ? " " : "", code->operands);
	if (instruction->jumps_to && style->is_compact)
		strbuf_add_hex(out, instruction->jumps_to->offset, 0);
	else if (code->has_target)
		add_address(out, code->target, instruction->target_name, style->is_compact);
	if (code->has_reference) {
		strbuf_add_text(out, style->is_compact ? "  # " : "        # ");
		add_address(out, code->reference, instruction->reference_name, style->is_compact);
	}
}

/* A line is named only if its samples moved to it from another. */
static bool is_blamed_in(const struct annotate_style *style, const struct annotate_row *row,
			 size_t column)
{
	const struct code_weight *weights = annotate_row_weights(row);
	struct sample_sum gain = weights ? weights[column].estimate : (struct sample_sum){ 0 };

	if (row->kind == ANNOTATE_LINE) {
		gain.period -= MIN(gain.period, weights[column].self.period);
		gain.samples -= MIN(gain.samples, weights[column].self.samples);
	}
	return annotation_blames(style->annotation, column, gain);
}

bool annotate_row_is_blamed(const struct annotate_style *style, const struct annotate_row *row)
{
	for (size_t column = 0; column < annotation_columns(style->annotation); column++) {
		if (is_blamed_in(style, row, column))
			return true;
	}
	return false;
}

static struct strbuf *next_phrase(struct strbuf *phrases)
{
	strbuf_add_text(phrases, phrases->length ? "; " : "");
	return phrases;
}

static void add_blame(struct strbuf *phrases, const struct annotate_style *style,
		      const struct annotate_row *row, size_t column)
{
	const struct annotation *annotation = style->annotation;

	strbuf_addf(next_phrase(phrases), "probably caused %.2f%%",
		    annotation_percent(annotation, column,
				       annotate_row_weights(row)[column].estimate, style->basis));
	if (annotation_columns(annotation) > 1)
		strbuf_addf(phrases, " of %s", annotation->annotator->metrics.items[column]->name);
	strbuf_add_text(phrases, " (estimate)");
}

static void add_branch(struct strbuf *phrases, const struct annotate_style *style,
		       const struct annotated_instruction *instruction)
{
	const struct branch_tally *branch = instruction->branch;
	const uint64_t base =
		style->is_compact ? instruction->code.address - instruction->offset : 0;

	if (instruction->code.flow == ASM_BRANCH && branch->reached)
		strbuf_addf(next_phrase(phrases), "taken %.1f%% of %" PRIu64,
			    percent_of(branch->taken_when_reached, branch->reached),
			    branch->reached);
	else
		strbuf_addf(next_phrase(phrases), "taken %" PRIu64 " time%s", branch->taken,
			    branch->taken == 1 ? "" : "s");
	if (branch->judged)
		strbuf_addf(phrases, ", mispredicted %.1f%%",
			    percent_of(branch->mispredicted, branch->judged));
	for (size_t i = 0; i < MIN(branch->blocks.count, MOST_BLOCKS_SHOWN); i++) {
		const struct timed_block *block = &branch->blocks.items[i];

		strbuf_addf(next_phrase(phrases), "%.1f cycles from %" PRIx64,
			    (double)block->cycles / (double)block->runs, block->start - base);
	}
	if (branch->blocks.count > MOST_BLOCKS_SHOWN)
		strbuf_addf(next_phrase(phrases), "%zu more blocks",
			    branch->blocks.count - MOST_BLOCKS_SHOWN);
}

void annotate_add_name(struct strbuf *out, const char *name, int width)
{
	if (text_width(name) > width)
		name_add_shortened(out, name, width);
	else
		strbuf_add_text(out, name);
}

/* The lines are in order of their functions' names. */
static void add_inlined_calls(struct strbuf *phrases, const struct annotated_line *line)
{
	const char *before = "";
	size_t count = 0;

	vector_for_each(inner, &line->inlined_lines) {
		const char *name = symbol_name((*inner)->inlined);

		if (!text_equal(before, name) && count++ < MOST_INLINED_NAMES) {
			strbuf_add_text(count > 1 ? phrases : next_phrase(phrases),
					count > 1 ? ", " : "inlines ");
			annotate_add_name(phrases, name, INLINED_NAME_WIDTH);
		}
		before = name;
	}
	if (count > MOST_INLINED_NAMES)
		strbuf_addf(phrases, " and %zu more", count - MOST_INLINED_NAMES);
}

void annotate_add_remarks(struct strbuf *out, const struct annotate_style *style,
			  const struct annotate_row *row)
{
	AUTO_STRBUF struct strbuf phrases = { 0 };

	for (size_t column = 0; column < annotation_columns(style->annotation); column++) {
		if (is_blamed_in(style, row, column))
			add_blame(&phrases, style, row, column);
	}
	if (row->kind == ANNOTATE_INSTRUCTION && row->instruction->code.kind == ASM_UNKNOWN)
		strbuf_add_text(next_phrase(&phrases), "not decoded");
	if (row->kind == ANNOTATE_INSTRUCTION && row->instruction->branch)
		add_branch(&phrases, style, row->instruction);
	if (row->kind == ANNOTATE_LINE && !row->line->caller)
		add_inlined_calls(&phrases, row->line);
	if (row->kind != ANNOTATE_INSTRUCTION && row->line->caller) {
		strbuf_add_text(next_phrase(&phrases), "in ");
		annotate_add_name(&phrases, symbol_name(row->line->inlined), INLINED_NAME_WIDTH);
	}
	if (row->kind == ANNOTATE_CAPTION && row->line->caller) {
		strbuf_add_text(&phrases, ", inlined at ");
		annotate_add_place(&phrases, style, row->line->caller);
	}
	strbuf_add(out, phrases.bytes, phrases.length);
}

static void add_bytes(struct strbuf *out, const struct asm_line *code)
{
	for (uint8_t i = 0; i < code->length; i++)
		strbuf_addf(out, "%02x ", code->bytes[i]);
	strbuf_repeat(out, ' ', BYTES_WIDTH - 3 * code->length);
}

/* An inlined line says which file it is from, and has lost its indentation. */
static void add_source(struct strbuf *out, const struct annotate_style *style,
		       const struct annotate_row *row)
{
	const struct annotated_line *line = row->line;
	const bool is_in_listing = row->kind == ANNOTATE_LINE;
	const char *text = line->text ?: "";

	if (is_in_listing && line->caller) {
		strbuf_repeat(out, ' ', LINE_NUMBER_WIDTH + (ptrdiff_t)line->level);
		strbuf_add_text(out, "+ ");
	}
	if (line->caller || !line->text)
		annotate_add_place(out, style, line);
	else
		strbuf_add_unsigned(out, line->at.line,
				    is_in_listing ? LINE_NUMBER_WIDTH : -LINE_NUMBER_WIDTH);
	if (*text)
		strbuf_addf(out, " %s",
			    text + (line->caller || !is_in_listing ? strspn(text, " ") : 0));
}

void annotate_add_row_text(struct strbuf *out, const struct annotate_style *style,
			   const struct annotate_row *row)
{
	AUTO_STRBUF struct strbuf remarks = { 0 };

	if (row->kind == ANNOTATE_FILE) {
		strbuf_addf(out, "%s:", row->line->at.file);
		return;
	}
	if (row->kind != ANNOTATE_INSTRUCTION) {
		add_source(out, style, row);
	} else if (style->annotation->lack) {
		strbuf_addf(out, "+%#" PRIx64, row->instruction->offset);
	} else {
		if (style->annotation->annotator->options->shows_bytes)
			add_bytes(out, &row->instruction->code);
		annotate_add_instruction(out, style, row->instruction);
	}
	annotate_add_remarks(&remarks, style, row);
	if (remarks.length)
		strbuf_addf(out, "  # %s", strbuf_text(&remarks));
	if (row->kind == ANNOTATE_INSTRUCTION && row->instruction->data_type)
		strbuf_addf(out, "  # data-type: %s", row->instruction->data_type);
}

static const char *arrow_of(const struct annotated_instruction *instruction)
{
	if (instruction->jumps_to)
		return instruction->jumps_to > instruction ? "↓" : "↑";
	if (instruction->code.flow == ASM_RETURN)
		return "←";
	return instruction->code.flow == ASM_NEXT ? " " : "→";
}

void annotate_add_label(struct strbuf *out, const struct annotate_style *style,
			const struct annotate_row *row)
{
	const struct annotated_instruction *instruction = row->instruction;
	const int digits = 16 - __builtin_clzll(style->annotation->function->size | 1) / 4;
	const bool is_code = row->kind == ANNOTATE_INSTRUCTION;

	if (is_code && (instruction->is_jump_target || !instruction->offset))
		strbuf_addf(out, "%*" PRIx64 ":", digits, instruction->offset);
	else if (is_code)
		strbuf_repeat(out, ' ', digits + 1);
	if (is_code)
		strbuf_addf(out, " %s ", arrow_of(instruction));
}
