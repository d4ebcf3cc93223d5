#pragma once

#include "ui/tui/view.h"

/* Shows the view until the user leaves it. Views open others from their key actions. */
void view_run(struct view *view, struct browser *browser);
