/* Where things go on the screen: a view's title, heading, rows, details and bottom line. */
#pragma once

#include "ui/tui/view.h"

/* Draws the whole screen, and notes in the view where its rows are. */
void screen_draw(struct view *view);

/* An empty box in the middle of the screen, as large as fits. Returns its first inner line. */
struct strip screen_draw_box(const char *title, int width, int height);

/* The most columns that a box can hold. */
int screen_box_width_limit(void);
