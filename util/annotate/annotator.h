/* A profile's rows, sorted into the functions that they pass through, for one event or group. */
#pragma once

#include "util/annotate/options.h"
#include "util/profile/selection.h"
#include "util/symbol/code-image.h"

struct sample_sum {
	uint64_t period, samples;
};

/* What fell on a function, line or instruction. There is one for each of an annotator's metrics. */
struct code_weight {
	struct sample_sum self;
	struct sample_sum calls;    /* in what it called */
	struct sample_sum total;    /* in either; recursion counts once */
	struct sample_sum estimate; /* the samples that it probably caused, allowing for skid */
	const struct profile_row *last_call, *last_total;
};

void code_weight_add(struct code_weight *weight, const struct profile_row *row, bool is_self);

struct function_row {
	const struct profile_row *row;
	const struct stack *stack; /* as the selection cuts it */
	size_t column;		   /* its metric's place in the annotator */
};

struct sampled_function {
	struct dso *dso;
	const struct symbol *symbol; /* NULL if it has none */
	uint64_t start, size;	     /* in dso addresses */
	bool has_bounds;	     /* otherwise it is a stretch that holds samples */
	const struct frame *frame;   /* one of its own; NULL if the profile has none */
	struct code_weight *weights;
	VECTOR(struct function_row) rows;
	VECTOR(const struct branch_run *) runs;
	uint64_t key; /* tells it from the other functions of its dso */
};

struct sampled_functions {
	VECTOR(struct sampled_function *) list;
};

struct annotator {
	const struct profile *profile;
	const struct selection *selection;
	const struct annotate_options *options;
	VECTOR(const struct metric *) metrics;

	struct sampled_functions functions; /* of the rows, heaviest first */
	struct sample_sum unmapped;	    /* at addresses where nothing was mapped */
	VECTOR(struct sampled_function *) by_frame;
	struct table by_place, images;
	struct source_files sources;
	struct typed_accesses accesses;
	struct arena arena;
};

/* The arguments outlive it. Add the metrics, then call annotator_read_rows(). */
void annotator_init(struct annotator *annotator, const struct profile *profile,
		    const struct selection *selection, const struct annotate_options *options);
void annotator_read_rows(struct annotator *annotator);
void annotator_deinit(struct annotator *annotator);
#define AUTO_ANNOTATOR CLEANUP(annotator_deinit)

/* NULL for a frame without a dso, and for an address that no function is known to hold. */
struct sampled_function *annotator_function_of(struct annotator *annotator,
					       const struct frame *frame);
struct sampled_function *annotator_function_at(struct annotator *annotator, struct dso *dso,
					       uint64_t address);

const struct code_image *annotator_image(struct annotator *annotator, struct dso *dso);

/* As report shows it: its symbol's name, or else its start. */
void sampled_function_add_name(struct strbuf *out, const struct sampled_function *function);

/* Its name, mangled or not; for one without, any address in it. */
bool sampled_function_has_name(const struct sampled_function *function, const char *name);

/* The sampled frame, then those of its callers. */
static inline size_t stack_place_count(const struct stack *stack)
{
	return stack->depth + 1 - (stack->depth && stack->frames[0] == stack->leaf);
}

static inline const struct frame *stack_place(const struct stack *stack, size_t place)
{
	return place ? stack->frames[place - (stack->frames[0] != stack->leaf)] : stack->leaf;
}
