#include "ui/tui/style.h"

#include <curses.h>

#include "ui/text/percent.h"

#define DEFAULT (-1)
#define INK 16 /* black, whatever the terminal's theme */

struct colours {
	short text, ground;
};

#define BOX(rich, basic)                   \
	{                                  \
		{ INK, rich },             \
		{                          \
			COLOR_BLACK, basic \
		}                          \
	}

static const struct look {
	struct colours rich, basic;
	attr_t with_colour, without_colour;
} looks[STYLE_COUNT] = {
	[STYLE_PLAIN] = { { DEFAULT, DEFAULT }, { DEFAULT, DEFAULT } },
	[STYLE_FAINT] = { { 244, DEFAULT }, { DEFAULT, DEFAULT } },
	[STYLE_STRONG] = { { DEFAULT, DEFAULT }, { DEFAULT, DEFAULT }, A_BOLD, A_BOLD },
	[STYLE_BAR] = { { 255, 24 }, { COLOR_WHITE, COLOR_BLUE }, A_NORMAL, A_REVERSE },
	[STYLE_SELECTED] = { { DEFAULT, DEFAULT },
			     { DEFAULT, DEFAULT },
			     A_REVERSE | A_BOLD,
			     A_REVERSE | A_BOLD },
	[STYLE_MATCH] = { { INK, 213 },
			  { COLOR_BLACK, COLOR_MAGENTA },
			  A_NORMAL,
			  A_UNDERLINE | A_BOLD },
	[STYLE_HOT] = { { 203, DEFAULT }, { COLOR_RED, DEFAULT } },
	[STYLE_WARM] = { { 71, DEFAULT }, { COLOR_GREEN, DEFAULT } },
	[STYLE_RUNNABLE] = { { 203, DEFAULT }, { COLOR_RED, DEFAULT }, A_BOLD },
	[STYLE_NEUTRAL_BOX] = BOX(250, COLOR_WHITE),
	[STYLE_FLAME_USER] = BOX(209, COLOR_YELLOW),
	BOX(215, COLOR_YELLOW),
	BOX(221, COLOR_YELLOW),
	[STYLE_FLAME_KERNEL] = BOX(75, COLOR_BLUE),
	BOX(111, COLOR_BLUE),
	BOX(147, COLOR_BLUE),
	[STYLE_FLAME_INLINED] = BOX(80, COLOR_CYAN),
	BOX(116, COLOR_CYAN),
	BOX(123, COLOR_CYAN),
	[STYLE_FLAME_JIT] = BOX(77, COLOR_GREEN),
	BOX(113, COLOR_GREEN),
	BOX(149, COLOR_GREEN),
	[STYLE_TASK] = BOX(111, COLOR_CYAN),
	BOX(215, COLOR_YELLOW),
	BOX(114, COLOR_GREEN),
	BOX(183, COLOR_MAGENTA),
	BOX(80, COLOR_WHITE),
	BOX(222, COLOR_CYAN),
	BOX(217, COLOR_YELLOW),
	BOX(149, COLOR_GREEN),
	BOX(147, COLOR_MAGENTA),
	BOX(180, COLOR_WHITE),
};

void style_start_colour(void)
{
	if (!has_colors())
		return;
	start_color();
	use_default_colors();
	for (int style = STYLE_PLAIN + 1; style < STYLE_COUNT; style++) {
		const struct colours *colours =
			COLORS >= 256 ? &looks[style].rich : &looks[style].basic;

		init_pair((short)style, colours->text, colours->ground);
	}
}

bool style_has_colour(void)
{
	return COLORS > 0;
}

void style_use(enum style style)
{
	if (style_has_colour())
		attr_set(looks[style].with_colour, (short)style, NULL);
	else
		attr_set(looks[style].without_colour, 0, NULL);
}

enum style style_of_percent(double percent)
{
	if (percent >= HIGH_PERCENT)
		return STYLE_HOT;
	return percent > NOTABLE_PERCENT ? STYLE_WARM : STYLE_PLAIN;
}
