/* What a recorder says while it runs, on standard error. */
#pragma once

#include "util/record/recorder.h"

/* An event's name and attributes. */
void add_request_line(struct strbuf *out, const struct request *request);

/* For a struct recorder_listener, with a struct record_command_options. */
void show_finished_file(const void *context, const char *path);
void show_command(const void *context, const struct control_command *command, bool is_obeyed,
		  const struct requests *events);
