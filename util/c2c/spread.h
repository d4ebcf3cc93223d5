/* Over which CPUs, nodes and physical pages the samples of a line or a row are spread. */
#pragma once

#include "util/c2c/c2c.h"

/* Sorted, without repeats. */
struct numbers {
	VECTOR(uint64_t) list;
};

/* The samples that were taken on one node's CPUs. */
struct node_share {
	uint64_t node;
	uint64_t metric, stores;
	struct numbers cpus;
};

struct spread {
	struct numbers cpus, physical_lines, memory_nodes;
	VECTOR(struct node_share) shares; /* by node */
};

struct spread spread_of_line(const struct c2c *c2c, const struct c2c_line *line);
struct spread spread_of_row(const struct c2c *c2c, const struct c2c_row *row);
void spread_deinit(struct spread *spread);

/* As "0-3,8". */
void numbers_add_text(struct strbuf *out, const struct numbers *numbers);
