/* What the parts of the browser's core share. */
#pragma once

#include "ui/cli/reading.h"
#include "ui/tui/terminal.h"
#include "util/annotate/options.h"

/* Work that ends this soon after its key shows no progress. The rest is for the step in hand. */
#define PROGRESS_INTERVAL (50 * NS_PER_MS)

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
	bool offers_stop;		  /* a progress bar is over a view */
	bool is_interrupted;		  /* the user has stopped the latest key's work */
	bool quitting;
};

/* Waits for a key, or for KEY_UPDATE. KEY_HUNG_UP also sets `quitting`. */
int browser_next_key(struct browser *browser);

/* Whether `q` or Esc has been typed. Other keys are kept for the view. */
bool browser_take_stop_key(struct browser *browser);

/*
 * For each turn of a loop that may take long, while the view can be drawn. False from when the user
 * stops the work, which the view then says.
 */
bool view_goes_on(struct view *view, const char *title, size_t done, size_t total);

/* The warnings so far, one on each line. Returns their number. */
size_t browser_add_warnings(const struct browser *browser, struct strbuf *out);
