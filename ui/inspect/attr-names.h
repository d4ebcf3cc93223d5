/* The kernel's names for an attribute's type and config. */
#pragma once

#include "util/data/recording.h"

/* Each adds " (NAME)", or nothing if the number has no name. */
void attr_add_type_name(struct strbuf *out, const struct event *event,
			const struct features *features);
void attr_add_config_name(struct strbuf *out, const struct event *event,
			  const struct features *features);
