/* Small exchanges with the user, on top of a view. */
#pragma once

#include "ui/tui/view.h"

/* Shows lines of text in a box. */
void dialog_show(struct view *parent, const char *title, const char *text);

/* Offers each line of `choices`, starting on `*choice`. False if the user declines. */
bool dialog_choose(struct view *parent, const char *title, const char *choices, size_t *choice);

/* Lets the user edit `answer` on the bottom line. False if the user declines. */
bool dialog_ask(struct view *parent, const char *question, struct strbuf *answer);
