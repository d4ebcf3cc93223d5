/* How things look with 256 colours, with 8, and with none. */
#pragma once

#include "util/base/compiler.h"

#define FLAME_SHADES 3
#define TASK_COLOURS 10

enum style {
	STYLE_PLAIN,
	STYLE_FAINT,
	STYLE_STRONG,
	STYLE_BAR,
	STYLE_SELECTED,
	STYLE_MATCH,
	STYLE_HOT,
	STYLE_WARM,
	STYLE_RUNNABLE,
	STYLE_NEUTRAL_BOX,
	STYLE_FLAME_USER,
	STYLE_FLAME_KERNEL = STYLE_FLAME_USER + FLAME_SHADES,
	STYLE_FLAME_INLINED = STYLE_FLAME_KERNEL + FLAME_SHADES,
	STYLE_FLAME_JIT = STYLE_FLAME_INLINED + FLAME_SHADES,
	STYLE_TASK = STYLE_FLAME_JIT + FLAME_SHADES,
	STYLE_COUNT = STYLE_TASK + TASK_COLOURS,
};

void style_start_colour(void);
bool style_has_colour(void);

/* Applies to what is drawn next. */
void style_use(enum style style);

/* perf's colours for a share of the samples. */
enum style style_of_percent(double percent);
