/* timehist's lines. Another core formats them, so they refer to nothing that changes. */
#pragma once

#include "ui/sched/timehist.h"
#include "ui/text/batch-writer.h"
#include "ui/text/text-table.h"

#define LABEL_WIDTH 30
#define LOST_DURATION UINT64_MAX

/* A task's column, padded. */
struct padded_label {
	const char *text;
	size_t length;
};

struct timehist_line {
	uint64_t time;
	struct padded_label label;
	uint32_t text_size; /* of what follows the columns, which is in the batch's text */
	int32_t cpu;
	char mark; /* for --cpu-visual */
	bool is_switch;

	/* Only for a switch. */
	bool is_estimate;
	char state;
	int16_t priority;
	uint64_t wait, delay, run, before_migration;
	const struct chain *chain;
};

struct timehist_table {
	struct text_table switches;
	struct text_table
		actions; /* the first columns, which are all that a wakeup or migration has */
	struct strbuf cpu_heading;
	int action_gap, chain_gap;
};

/* Chooses the columns and adds their headings. */
void timehist_table_init(struct timehist_table *table, const struct timehist_format *format,
			 size_t cpu_count, struct strbuf *out);
void timehist_table_deinit(struct timehist_table *table);

/* A batch writer's format(), for lines and their table. */
void timehist_table_show(struct output *output, const struct text_batch *batch,
			 const void *context);
