/* One recording, from opening its events to finishing its file. */
#pragma once

#include "util/events/request.h"
#include "util/events/target.h"
#include "util/record/options.h"
#include "util/symbol/origin.h"

struct recorder;

/* All of it outlives the recorder. */
struct recorder_setup {
	const struct record_options *options;
	struct requests *requests; /* configured for the target */
	struct target *target;
	char *const *command; /* ends with NULL, and may have no words */
	const char *version;
	struct notes *notes; /* for those of recorder_open() */
};

struct record_summary {
	uint64_t samples, lost, size;
	uint64_t elapsed;	  /* the command's wall time; 0 unless it has ended */
	size_t better_ring_size;  /* 0 unless a ring overflowed */
	double compression_ratio; /* 0 if not compressed */
	uint64_t rounds;	  /* how often the buffers were emptied */
	bool is_file;
	enum origin unnamed_runtime; /* one that could have named its code; else ORIGIN_OTHER */
};

/*
 * Does all that can be refused, without starting the command or replacing a file. The recorder is
 * to be closed even after a failure.
 */
MUST_CHECK struct error *recorder_open(const struct recorder_setup *setup,
				       struct recorder **recorder);

/* Records until the command or the watched tasks end, or a signal asks to stop. */
MUST_CHECK struct error *recorder_run(struct recorder *recorder, struct notes *notes,
				      struct record_summary *summary);

/* Ends a command that is still running, and returns its exit status; 0 without a command. */
int recorder_close(struct recorder *recorder);
