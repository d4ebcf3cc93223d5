/* C++ and Rust names, for where the whole does not fit. What tells them apart is at their end. */
#pragma once

#include "util/base/strbuf.h"

/* "push" of "std::vector<a::b>::push". */
const char *name_unqualified(const char *name);

/* "std::vector<..>::push", or "..push" if even that takes more than `columns`. */
void name_add_shortened(struct strbuf *out, const char *name, int columns);
