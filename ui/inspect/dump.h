/* Every record with its bytes and its fields: perf's -D. */
#pragma once

#include "ui/cli/reading.h"

void dump_add_record(struct strbuf *out, const struct recording *recording,
		     const struct record *record);

/* The lines that follow a sample's record: its thread, and the binary that it was in. */
void dump_add_origin(struct strbuf *out, const struct machine *machine, const struct sample *sample,
		     const struct thread *thread);

/* Dumps all that the session delivers. */
struct tool dump_tool(struct reading *reading);
