#pragma once

#include "ui/compare/words.h"
#include "ui/text/output.h"

void compare_show_text(struct output *output, const struct compare_result *result);
void compare_write_markdown(struct output *output, const struct compare_result *result);
void compare_write_json(struct output *output, const struct compare_result *result);
