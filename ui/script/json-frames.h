/* A frame in script's JSON. */
#pragma once

#include "ui/script/row.h"

/* The members "symbol", "offset" and "dso", as far as the fields ask for them. */
void frame_put_names(struct strbuf *out, const struct frame *frame, uint32_t fields);

/* The members that follow a sample's "ip", each after a comma. */
void frame_put_leaf(struct strbuf *out, const struct script_context *context,
		    const struct event_style *style, const struct frame *frame);

/* An object for each of the frame's calls, each after a comma. */
void frame_put_calls(struct strbuf *out, const struct script_context *context,
		     const struct event_style *style, const struct frame *frame);
