/* One recording, from opening its events to finishing its file. */
#pragma once

#include "util/record/control.h"
#include "util/record/feed.h"
#include "util/symbol/origin.h"

struct recorder;

/* Where records go instead of to files. The functions get the consumer's context. */
struct record_output {
	struct record_consumer consumer;
	struct error *(*begin)(void *context, struct feed *feed); /* before any record */
	struct error *(*finish)(void *context);			  /* after the last */
};

/* What the user should hear of at once. */
struct recorder_listener {
	const void *context;
	void (*switched)(const void *context, const char *finished_path);
	/* After a command of --control. The listener answers CONTROL_EVLIST itself. */
	void (*commanded)(const void *context, const struct control_command *command,
			  bool is_obeyed, const struct requests *events);
};

/* All of it outlives the recorder. */
struct recorder_setup {
	const struct record_options *options;
	struct requests *requests; /* configured for the target */
	struct target *target;
	char *const *command; /* ends with NULL, and may have no words */
	const char *version;
	struct notes *notes;			  /* for those of recorder_open() */
	const struct record_output *output;	  /* optional */
	const struct recorder_listener *listener; /* optional */
};

struct record_summary {
	uint64_t samples, lost, size; /* of all the files */
	uint64_t overwritten;	      /* the samples that are in none */
	size_t files, kept_files;     /* 0 without --switch-output */
	char *last_path;	      /* NULL, or the recorder's until that is closed */
	uint64_t last_samples;	      /* in that file */
	uint64_t elapsed;	      /* the command's wall time; 0 unless it has ended */
	size_t better_ring_size;      /* 0 unless a ring overflowed */
	double compression_ratio;     /* 0 if not compressed */
	uint64_t rounds;	      /* how often the buffers were emptied */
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
