/* The frames with which a runtime gets from one of its program's functions to the next. */
#pragma once

#include "util/callchain/cursor.h"

/* Those inside the innermost function and outside the outermost stay, as does other native code. */
void cursor_hide_runtime(struct callchain_cursor *cursor);
