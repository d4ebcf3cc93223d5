/* A line's nested hists: a row for each offset and each value of the --coalesce keys. */
#pragma once

#include "util/c2c/c2c.h"

/* An option's parse(): sets an unsigned to the enum c2c_coalesce of a list such as "pid,iaddr". */
MUST_CHECK struct error *c2c_coalesce_parse(void *coalesce, const char *text);

/* Chooses the keys, before there is any line. */
void c2c_init_row_keys(struct c2c *c2c);

void c2c_line_init_rows(struct c2c *c2c, struct c2c_line *line);

/* Makes the rows from the uses and sorts them, unless that was done. */
void c2c_line_fill_rows(const struct c2c *c2c, struct c2c_line *line);

/* Gives the uses of the shown lines their paths, all at once. */
void c2c_find_paths(struct c2c *c2c);

/* Fills an empty tree with the call chains of a shown line's row. It stays empty without call
 * graphs. */
void c2c_row_fill_tree(const struct c2c *c2c, const struct c2c_row *row, struct call_tree *tree);

/* The rounded mean latency of the loads in one of the first LATENCY_COUNTERS. */
uint64_t c2c_mean_cycles(const struct c2c_tally *tally, enum c2c_counter counter);
