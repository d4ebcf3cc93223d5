/* How much of a profile got a data type, and why the rest did not. */
#pragma once

#include "ui/text/json.h"
#include "util/code/typed-access.h"

/* Lines that each start with `before`, and have no newline of their own. */
void typing_add_summary(struct strbuf *out, const struct typing *typing, const char *before);

/* For the end of a title: ", 4% not typed (estimate)". */
void typing_add_gist(struct strbuf *out, const struct typing *typing);

struct json_object *typing_json(const struct typing *typing);
