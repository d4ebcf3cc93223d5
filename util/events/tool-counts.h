/* Times that stat takes and shows as events, though no counter measures them. */
#pragma once

enum tool_count {
	TOOL_NONE,
	TOOL_DURATION,
	TOOL_USER,
	TOOL_SYSTEM,
};

enum tool_count tool_count_named(const char *name);
const char *tool_count_name(enum tool_count tool);
