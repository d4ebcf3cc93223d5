/* One function's instructions and source lines, with the samples and branches that fell on each. */
#pragma once

#include "util/annotate/annotator.h"
#include "util/code/disassembly.h"

/* A source line, as reached through one chain of inlined calls. */
struct annotated_line {
	struct annotated_line
		*caller;	      /* the line that it was inlined at; NULL for the function's */
	const struct symbol *inlined; /* the function that it is in; NULL without a caller */
	struct source_line at;	      /* without a file for code that has no line */
	const char *text;	      /* NULL if it was not found, or not wanted */
	const struct source_file *file;
	unsigned level;
	bool has_code;
	struct code_weight *weights; /* with all that was inlined there */
	VECTOR(struct annotated_line *) inlined_lines;
};

/* The runs of straight code from one instruction to a taken branch. */
struct timed_block {
	uint64_t start; /* an image address */
	uint64_t runs, cycles;
};

/* From branch records. */
struct branch_tally {
	uint64_t taken, judged, mispredicted;
	uint64_t reached, taken_when_reached; /* over the runs whose start is known */
	VECTOR(struct timed_block) blocks;    /* those that it ends, most often run first */
};

struct annotated_instruction {
	struct asm_line code;
	uint64_t offset;			  /* in the function */
	const char *target_name, *reference_name; /* NULL if unknown */
	struct annotated_line *line;		  /* the innermost */
	const char *data_type; /* what it touches, if that was asked for and is known */
	struct code_weight *weights;
	struct branch_tally *branch; /* NULL if no record tells of it */

	struct annotated_instruction *jumps_to; /* within the function; else NULL */
	struct annotated_instruction *loop_end; /* in a loop's head: its last jump back */
	unsigned loop_depth;
	bool is_jump_target, ends_loop;
};

struct annotation {
	struct annotator *annotator;
	struct sampled_function *function;
	const char *name;
	/* Why there is no code; else NULL. The instructions are then only the sampled addresses. */
	const char *lack;

	VECTOR(struct annotated_instruction) instructions;
	VECTOR(struct annotated_line *) lines; /* in reading order: each, then what it inlines */
	bool has_lines;
	uint64_t broken_runs; /* of branch records that do not fit the code */
	struct arena arena;
};

void annotation_init(struct annotation *annotation, struct annotator *annotator,
		     struct sampled_function *function);
void annotation_deinit(struct annotation *annotation);
#define AUTO_ANNOTATION CLEANUP(annotation_deinit)

static inline size_t annotation_columns(const struct annotation *annotation)
{
	return annotation->annotator->metrics.count;
}

/* For a caller's frame it is the call. NULL if the frame is in another function. */
struct annotated_instruction *annotation_instruction_of(const struct annotation *annotation,
							const struct frame *frame);

/* What a share is of. `with_calls` makes a local one of the function with all that it calls. */
struct share_basis {
	enum percent_type type;
	bool with_calls;
};

double annotation_percent(const struct annotation *annotation, size_t column, struct sample_sum sum,
			  struct share_basis basis);

/* Whether a column's samples land after the instruction that caused them. */
bool annotation_has_skid(const struct annotation *annotation, size_t column);

/* Whether enough samples point to a place to name it as their probable cause. */
bool annotation_blames(const struct annotation *annotation, size_t column,
		       struct sample_sum samples);
