/*
 * A recording's memory accesses, by cache line. Reading adds each sample to one of its line's
 * uses. Rows, call trees and findings are made from the uses afterwards, and only for
 * the lines that matter.
 */
#pragma once

#include "util/base/options.h"
#include "util/c2c/counters.h"
#include "util/c2c/timeline.h"
#include "util/callchain/tree.h"
#include "util/code/timer-access.h"
#include "util/hist/hists.h"
#include "util/profile/filter.h"

enum c2c_display {
	DISPLAY_TOTAL,
	DISPLAY_LOCAL,
	DISPLAY_REMOTE,
	DISPLAY_PEER,
	DISPLAY_UNSET,
};

/* What tells the rows of a line apart, beside their offsets. */
enum c2c_coalesce {
	COALESCE_PID = 1 << 0,
	COALESCE_TID = 1 << 1,
	COALESCE_IADDR = 1 << 2,
	COALESCE_DSO = 1 << 3,
};

struct c2c_options {
	enum c2c_display display;
	unsigned coalesce;
	bool double_line, show_all, no_source;
	struct filter_options filter;
	struct stack_options stacks;
	struct call_graph_options call_graph;
};

struct c2c_tally {
	uint64_t counters[PART_COUNTERS];
	uint64_t cycles[LATENCY_COUNTERS];
};

/* It has no padding, and is hashed. */
struct c2c_use_key {
	struct cacheline_id line;
	const struct thread *thread;
	const struct comm *comm;
	const struct stack *stack;
	uint64_t physical_line; /* 0 if not sampled */
	uint16_t offset;
	uint16_t size;	    /* 0 if unknown, as it is in hardware samples */
	uint16_t cpu_word;  /* the CPU's number over 64 */
	int16_t cpu_node;   /* an index into the recording's NUMA nodes, or -1 */
	int32_t distance;   /* of a timer sample's accessing instruction from the sampled one */
	uint32_t is_nearby; /* the samples did not wait for this access, but ran near it */
};

/* The samples of one thread at one offset of a line, from one stack. */
struct c2c_use {
	struct c2c_use_key key;
	struct c2c_line *line;
	struct c2c_use *next;	  /* of the line, in the order of their first samples */
	const struct frame *code; /* the instruction that makes the access */
	uint64_t code_address;	  /* virtual */
	int32_t indexed;	  /* what an index register added to the address, if `has_index` */
	bool has_index;
	bool code_is_exact;	   /* the hardware may name a later instruction instead */
	struct code_point decoded; /* in an estimate */
	const struct call_path
		*path; /* of its stack, if there are call graphs and the line is shown */
	uint64_t cpus; /* a bit for each in the word */
	uint64_t period;
	uint64_t transfer_cycles;
	struct c2c_tally tally;
};

/* A line of the Pareto table. */
struct c2c_row {
	struct hist_entry hist;
	uint32_t offset;
	struct c2c_tally tally;
	VECTOR(const struct c2c_use *) uses;
};

struct c2c_line {
	struct hist_entry hist;
	uint64_t address; /* virtual, in its first sample */
	enum cpu_mode mode;
	const struct map *map, *naming_map; /* may be NULL */
	uint64_t counters[ALL_COUNTERS];
	uint64_t period;
	uint64_t contended_cycles; /* the latency of its contended loads */
	uint64_t metric;	   /* what the lines are sorted by */
	struct c2c_use *uses, *last_use;
	struct c2c_use *nearby_uses; /* evidence for verdicts, which no table or total counts */
	size_t last_visit;	     /* its number in the timeline, from 1 */
	struct hists rows;	     /* of struct c2c_row, sorted; empty unless the line is shown */
	size_t shown_rows;	     /* they come first */
};

struct c2c {
	struct session *session;
	const struct c2c_options *options;
	struct stacks *stacks;
	bool has_call_graphs;

	bool is_estimate; /* the samples are a timer's */
	bool is_inferred; /* they are the hardware's, but so far it shows no way to report a HITM */
	uint32_t line_size;
	enum c2c_display display;
	uint64_t metric_counters, metric_total;

	uint64_t totals[ALL_COUNTERS];
	uint64_t timer_outcomes[TIMER_OUTCOME_COUNT];
	uint64_t simultaneous_samples;	      /* of a timer, while another thread ran too */
	uint64_t shared_totals[ALL_COUNTERS]; /* over the contended lines */
	size_t shared_lines;
	struct timer_timeline timeline;	    /* of a timer */
	VECTOR(uint64_t) left_out_of_frame; /* by its index */
	VECTOR(const struct frame *) left_out_frames;

	struct hists lines; /* of struct c2c_line, sorted */
	size_t shown_lines; /* they come first */

	const struct sort_key *line_key;
	struct sort_keys row_keys;
	struct sample_facts *facts_of_offset;
	struct code_cache code;
	struct arena arena;
};

/* Runs the session. `options` outlives the result, which always needs c2c_deinit(). */
MUST_CHECK struct error *c2c_read(struct c2c *c2c, struct session *session,
				  const struct c2c_options *options);
void c2c_deinit(struct c2c *c2c);

/* Whether an event's samples are the ones analysed. */
bool c2c_reads_event(const struct c2c *c2c, const struct event *event);

/* The timer samples that followed an access whose address is unknown, or that may have. */
uint64_t c2c_left_out(const struct c2c *c2c);

static inline struct c2c_line *c2c_line_at(const struct c2c *c2c, size_t index)
{
	return CONTAINER_OF(c2c->lines.entries.items[index], struct c2c_line, hist);
}

static inline struct c2c_row *c2c_row_at(const struct c2c_line *line, size_t index)
{
	return CONTAINER_OF(line->rows.entries.items[index], struct c2c_row, hist);
}
