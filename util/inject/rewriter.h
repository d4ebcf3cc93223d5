/*
 * Writes a session's recording anew, as a file or a pipe, in time order. Its events, features and
 * records are copied, but for what the steps change.
 */
#pragma once

#include "util/record/writer.h"
#include "util/session/session.h"

/* What the new recording says of itself. The events are in the old order, and must stay so. */
struct rewritten_header {
	struct requests events;
	struct description description;
	bool is_pipe; /* known once the records begin */
};

/* One change to a recording. Every callback is optional. */
struct rewrite_step {
	void *context;

	/* Before anything is written. The header outlives the step. */
	struct error *(*begin)(void *context, struct rewritten_header *header);

	/*
	 * Before the machine takes the record in. It may append records to `out`, and returns
	 * whether they replace this one, which later steps then do not see.
	 */
	bool (*record)(void *context, const struct record *record, struct strbuf *out);

	/* After the machine has taken a map record in, whether or not it was replaced. */
	void (*mapped)(void *context, const struct record *record, struct strbuf *out);

	/* After the last record. A file's features can still be changed; a pipe's are out. */
	struct error *(*finish)(void *context, struct rewritten_header *header);
};

struct rewriter {
	struct session *session;
	const struct rewrite_step *steps;
	size_t step_count;
	struct rewritten_header header;
	struct destination destination;
	struct writer writer;
	struct strbuf records;
};

/*
 * Adds a tool to the session, which the caller then runs. "-" is standard output. The steps outlive
 * the rewriter, which is to be given to rewriter_deinit() even after a failure.
 */
MUST_CHECK struct error *rewriter_init(struct rewriter *rewriter, struct session *session,
				       const char *output, const struct rewrite_step *steps,
				       size_t step_count);

/* Once the session has ended. Only now does a file get its name. */
MUST_CHECK struct error *rewriter_finish(struct rewriter *rewriter);
void rewriter_deinit(struct rewriter *rewriter);

/* All of the above, for a session that has no other use. */
MUST_CHECK struct error *rewrite_recording(struct session *session, const char *output,
					   const struct rewrite_step *steps, size_t step_count);
