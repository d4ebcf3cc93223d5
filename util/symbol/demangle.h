/* libiberty's demanglers, kept apart because its header declares an xmalloc() of its own. */
#pragma once

#include "util/base/strbuf.h"

/* Fills an empty buffer with a C++ or Rust name, without parameters. False for any other name. */
bool demangle_name(struct strbuf *out, const char *name);

/* The same with a C++ function's parameters, and a template's result: "long sum<int>(int*)". */
bool demangle_signature(struct strbuf *out, const char *name);
