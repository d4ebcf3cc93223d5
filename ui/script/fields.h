/* script's -F: which fields to show for each type of event. */
#pragma once

#include "util/base/options.h"
#include "util/data/recording.h"

enum script_field {
	SHOW_COMM = 1 << 0,
	SHOW_TID = 1 << 1,
	SHOW_PID = 1 << 2,
	SHOW_TIME = 1 << 3,
	SHOW_CPU = 1 << 4,
	SHOW_EVENT = 1 << 5,
	SHOW_TRACE = 1 << 6,
	SHOW_IP = 1 << 7,
	SHOW_SYM = 1 << 8,
	SHOW_DSO = 1 << 9,
	SHOW_ADDR = 1 << 10,
	SHOW_SYMOFF = 1 << 11,
	SHOW_SRCLINE = 1 << 12,
	SHOW_PERIOD = 1 << 13,
	SHOW_IREGS = 1 << 14,
	SHOW_UREGS = 1 << 15,
	SHOW_BRSTACK = 1 << 16,
	SHOW_BRSTACKSYM = 1 << 17,
	SHOW_BRSTACKOFF = 1 << 18,
	SHOW_DATA_SRC = 1 << 19,
	SHOW_WEIGHT = 1 << 20,
	SHOW_INS_LAT = 1 << 21,
	SHOW_PHYS_ADDR = 1 << 22,
	SHOW_DATA_PAGE_SIZE = 1 << 23,
	SHOW_CODE_PAGE_SIZE = 1 << 24,
	SHOW_MISC = 1 << 25,
	SHOW_TOD = 1 << 26,
	SHOW_UDID = 1 << 27,
	SHOW_CGROUP = 1 << 28,
	SHOW_INSN = 1 << 29,
	SHOW_INSNLEN = 1 << 30,
};

#define SHOW_INSTRUCTION (SHOW_INSN | SHOW_INSNLEN)
#define SHOW_BRANCHES (SHOW_BRSTACK | SHOW_BRSTACKSYM | SHOW_BRSTACKOFF)

enum event_class {
	CLASS_HARDWARE,
	CLASS_SOFTWARE,
	CLASS_TRACEPOINT,
	CLASS_RAW,
	CLASS_BREAKPOINT,
	CLASS_OTHER,
	CLASS_COUNT,
};

/* A zeroed choice gives every class its defaults. */
struct field_choice {
	struct class_choice {
		bool replaces_defaults;
		uint32_t added, removed;
	} classes[CLASS_COUNT];
};

/* Takes in one -F, for an OPTION_CUSTOM row whose field is a struct field_choice. */
MUST_CHECK struct error *field_choice_parse(void *choice, const char *argument);

/* Fails if a field was asked for that cannot be shown for any of the recording's events. */
MUST_CHECK struct error *field_choice_check(const struct field_choice *choice,
					    const struct recording *recording);

/* The chosen fields that the event samples, with `extra_defaults` among the defaults. */
uint32_t field_choice_for(const struct field_choice *choice, const struct event *event,
			  uint32_t extra_defaults, bool shows_stacks);
