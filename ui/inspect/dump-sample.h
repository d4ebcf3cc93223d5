/* The lines of -D that give the fields of a sample, or of a user-data record. */
#pragma once

#include "util/data/record.h"

/* `machine` is the ELF machine, which names the registers. */
void dump_add_sample_fields(struct strbuf *out, const struct record *record, unsigned machine);
