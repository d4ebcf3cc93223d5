/* The recorded threads, each under its parent: perf's --tasks and --mmaps. */
#pragma once

#include "ui/text/json.h"
#include "util/machine/machine.h"

void tasks_show(struct output *output, const struct machine *machine, bool with_maps,
		bool with_names);

/* As the member "tasks" of an open object. */
void tasks_write_json(struct json_writer *writer, const struct machine *machine, bool with_maps,
		      bool with_names);
