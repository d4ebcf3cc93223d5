/* A recording's samples, and if asked its other records, one by one: perf script. */
#pragma once

#include "ui/inspect/header.h"
#include "ui/script/fields.h"
#include "util/profile/event-switch.h"
#include "util/profile/filter.h"

/* The records that are shown besides samples. */
struct shown_records {
	bool task, mmap, context_switch, lost, user_data;
	bool namespaces, cgroup, bpf, text_poke, round;
};

struct script_options {
	struct filter_options filter;
	struct stack_options stacks;
	struct header_options header;
	struct field_choice fields;
	struct shown_records shown;
	const char *stop_symbols;
	struct event_switch_options switches;
	unsigned address_range;
	bool hide_stacks, keep_user_data_apart, full_source_path, kernel_paths, narrow;
	bool nanoseconds, relative_time, delta_time;
	bool dump, json, file_per_event;
};

struct script;

/* Shows the header. The script needs destroying after a failure too. */
MUST_CHECK struct error *script_begin(struct reading *reading, const struct script_options *options,
				      struct script **script);
struct tool script_tool(struct script *script);

/* Once all is shown: makes the files of --per-event-dump appear. */
MUST_CHECK struct error *script_commit_files(struct script *script);
void script_end(struct script *script, bool is_whole);
void script_destroy(struct script *script);
DEFINE_CLEANUP(struct script, script_destroy)
