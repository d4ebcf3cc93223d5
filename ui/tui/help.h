/* The keys of a view, in words. */
#pragma once

#include "ui/tui/view.h"

/* Every key that works in the view, one binding on each line. */
void help_add_keys(const struct view *view, struct strbuf *out);

/* As many of the main keys as fit in `width` columns, and always the key for help. */
void help_add_hints(const struct view *view, int width, struct strbuf *out);
