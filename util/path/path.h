/* The critical path: the one chain of work and waits that took all of a span's wall time. */
#pragma once

#include "util/path/graph.h"

/* The part of a piece that is on the path. */
struct path_piece {
	uint64_t start, end;
	const struct life *life;
	const struct piece *piece;
};

/* A zeroed one is empty. */
struct critical_path {
	struct path_graph graph;
	VECTOR(struct path_piece) pieces; /* each starts where the one before it ends */
	uint64_t spent[ACTIVITIES];
	uint64_t sampled_later; /* the running time that has the stack of a later sample */
};

void critical_path_find(struct critical_path *path, const struct timeline *timeline,
			const struct path_span *span);
void critical_path_deinit(struct critical_path *path);
#define AUTO_CRITICAL_PATH CLEANUP(critical_path_deinit)

/*
 * Reads the timeline, which then has `stacks` even if none were recorded, and finds the path of the
 * span that path_span_choose() gives. Warns if much of it is unknown.
 */
MUST_CHECK struct error *critical_path_read(struct critical_path *path, struct timeline *timeline,
					    struct session *session,
					    const struct stack_options *stacks,
					    const struct filter *filter);

/* The recorded command's. False, and empty, if the recording cannot give that. */
bool critical_path_of_command(struct critical_path *path, const struct timeline *timeline);

static inline uint64_t path_length(const struct critical_path *path)
{
	return path->graph.span.end - path->graph.span.start;
}

/* NULL outside the span. */
const struct path_piece *path_piece_at(const struct critical_path *path, uint64_t time);

/* The words with which the piece's process was started; NULL if the recording lacks them. */
const char *path_command_line(const struct critical_path *path, const struct path_piece *piece);
