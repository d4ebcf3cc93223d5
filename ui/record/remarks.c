#include "ui/record/remarks.h"

#include "ui/inspect/attr-text.h"
#include "ui/record/record.h"
#include "util/base/text.h"

#include <stdio.h>

#define LONGEST_ECHO 100

void add_request_line(struct strbuf *out, const struct request *request)
{
	text_add_printable(out, request->name, SIZE_MAX);
	strbuf_add_text(out, ": ");
	attr_add_fields(out, &(const struct event){ .attr = request->attr }, ": ");
	if (request->cpu_list)
		strbuf_addf(out, ", cpus: %s", request->cpu_list);
	if (request->cgroup) {
		strbuf_add_text(out, ", cgroup: ");
		text_add_printable(out, request->cgroup->name, SIZE_MAX);
	}
	if (request->filter) {
		strbuf_add_text(out, ", filter: ");
		text_add_printable(out, request->filter, SIZE_MAX);
	}
	strbuf_add_char(out, '\n');
}

void show_finished_file(const void *context, const char *path)
{
	const struct record_command_options *options = context;
	AUTO_STRBUF struct strbuf name = { 0 };

	text_add_printable(&name, path, SIZE_MAX);
	if (!options->quiet)
		fprintf(stderr, "[ perfscope record: Dump %s ]\n", strbuf_text(&name));
}

static void add_events(struct strbuf *out, const struct requests *events, bool in_full)
{
	vector_for_each(request, &events->list) {
		if (in_full) {
			add_request_line(out, request);
		} else {
			text_add_printable(out, request->name, SIZE_MAX);
			strbuf_add_char(out, '\n');
		}
	}
}

static void add_refusal(struct strbuf *out, const struct control_command *command)
{
	const char *reason = "the commands are enable, disable, snapshot, stop, ping and evlist";

	if (command->verb == CONTROL_SNAPSHOT)
		reason = "it needs --switch-output";
	else if (command->verb != CONTROL_UNKNOWN)
		reason = "no event has that name; 'evlist' lists them";
	strbuf_add_text(out, "perfscope: --control: ignored '");
	text_add_printable(out, command->line, LONGEST_ECHO);
	strbuf_addf(out, "': %s\n", reason);
}

void show_command(const void *context, const struct control_command *command, bool is_obeyed,
		  const struct requests *events)
{
	const struct record_command_options *options = context;
	const enum control_verb verb = command->verb;
	AUTO_STRBUF struct strbuf text = { 0 };

	if (!is_obeyed) {
		add_refusal(&text, command);
	} else if (verb == CONTROL_EVLIST) {
		add_events(&text, events, command->argument);
	} else if ((verb == CONTROL_ENABLE || verb == CONTROL_DISABLE) && !options->quiet) {
		strbuf_add_text(&text, command->argument ? "Event " : "Events");
		text_add_printable(&text, command->argument ?: "", SIZE_MAX);
		strbuf_add_text(&text, verb == CONTROL_ENABLE ? " enabled\n" : " disabled\n");
	}
	fputs(strbuf_text(&text), stderr);
}
