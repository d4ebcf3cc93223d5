/* The terminal while ncurses has it. It is put back on close, on exit() and on a fatal signal. */
#pragma once

#include "util/base/error.h"

#include <curses.h>

/* A key is ASCII, one of ncurses' KEY_* codes, or one of these. */
#define KEY_NONE (-1)
#define KEY_HUNG_UP (-2)
#define KEY_UPDATE (-3) /* no key: live data has changed */
#define KEY_ESCAPE 27
#define KEY_CONTROL(letter) ((letter)&0x1f)
#define KEY_WIDE_BASE 0x10000 /* added to any character outside ASCII */

struct terminal {
	FILE *keyboard;
	SCREEN *screen;
};

/* Whether standard output is a terminal that can show a full screen, with a keyboard behind it. */
bool terminal_is_usable(void);

MUST_CHECK struct error *terminal_open(struct terminal *terminal, bool colour);
void terminal_close(struct terminal *terminal);

/* Enter always reads as '\n'. Gives KEY_NONE only when told not to wait. */
int terminal_read_key(bool wait);

/* As terminal_read_key(), waiting no longer than that. */
int terminal_await_key(const struct terminal *terminal, int milliseconds);
