#include "ui/cli/filter-options.h"

#define FIELD(member) offsetof(struct filter_options, member)
const struct option_spec filter_option_table[] = {
	{ 'c', "comms", OPTION_TEXT, FIELD(comms), "NAMES",
	  "only threads with these names or globs" },
	{ 0, "workload", OPTION_FLAG, FIELD(workload), NULL,
	  "only the recorded command or processes, and their descendants" },
	{ 'd', "dsos", OPTION_TEXT, FIELD(dsos), "NAMES", "only code in these binaries" },
	{ 'S', "symbols", OPTION_TEXT, FIELD(symbols), "NAMES", "only these functions" },
	{ 0, "pid", OPTION_TEXT, FIELD(pids), "PIDS", "only these processes" },
	{ 0, "tid", OPTION_TEXT, FIELD(tids), "TIDS", "only these threads" },
	{ 'C', "cpu", OPTION_TEXT, FIELD(cpus), "CPUS", "only these CPUs, such as 0-3,8" },
	{ 0, "time", OPTION_TEXT, FIELD(time), "RANGES",
	  "only these times: START,STOP in seconds, or shares such as 10%/2 and 0%-10%" },
	{ 'U', "hide-unresolved", OPTION_FLAG, FIELD(hide_unresolved), NULL,
	  "only code that has a symbol" },
	{ 0 }
};
#undef FIELD

#define FIELD(member) offsetof(struct event_switch_options, member)
const struct option_spec event_switch_option_table[] = {
	{ 0, "switch-on", OPTION_TEXT, FIELD(on), "EVENT", "only samples after one of this event" },
	{ 0, "switch-off", OPTION_TEXT, FIELD(off), "EVENT",
	  "no samples after one of this event, until --switch-on's" },
	{ 0, "show-on-off-events", OPTION_FLAG, FIELD(shows_switches), NULL,
	  "show the samples that switch on and off too" },
	{ 0 }
};
