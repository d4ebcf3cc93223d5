/* What the parts of the browser's core share. */
#pragma once

#include "ui/cli/reading.h"
#include "ui/tui/terminal.h"
#include "util/annotate/options.h"

struct binding;
struct browser;
struct view;

/* What the views show, if that changes while they are open. */
struct live_source {
	const struct binding *keys; /* they work in each view that it updates */
	int step_ms;		    /* how often to call advance() */
	/* Does the work that is due. Returns whether the screen may need drawing again. */
	bool (*advance)(struct browser *browser);
	/* Whether there is newer data than the views have. */
	bool (*has_news)(const struct browser *browser);
	/* The line under the view's title. */
	void (*add_status)(const struct view *view, struct strbuf *out);
	bool is_frozen;
};

struct browser {
	struct reading *reading;
	struct terminal terminal;
	const struct binding *common_keys; /* those that work in every view */
	struct progress outer_progress;
	uint64_t next_progress; /* when to draw it; 0 while nothing is being waited for */
	VECTOR(int) typed_ahead;
	struct view *view; /* the one in front; NULL while loading */
	struct strbuf message;
	struct annotate_options annotate; /* for a function that is opened from a report */
	struct live_source *live;	  /* NULL for a recording */
	bool quitting;
};

/* Waits for a key, or for KEY_UPDATE. KEY_HUNG_UP also sets `quitting`. */
int browser_next_key(struct browser *browser);

/* The warnings so far, one on each line. Returns their number. */
size_t browser_add_warnings(const struct browser *browser, struct strbuf *out);
