#include "util/events/tool-counts.h"

#include "util/base/text.h"

static const char *const tool_names[] = {
	[TOOL_DURATION] = "duration_time",
	[TOOL_USER] = "user_time",
	[TOOL_SYSTEM] = "system_time",
};

enum tool_count tool_count_named(const char *name)
{
	for (enum tool_count tool = TOOL_DURATION; tool <= TOOL_SYSTEM; tool++) {
		if (text_equal(name, tool_names[tool]))
			return tool;
	}
	return TOOL_NONE;
}

const char *tool_count_name(enum tool_count tool)
{
	return tool_names[tool];
}
