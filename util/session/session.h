/* Reads a recording in time order, keeps the machine up to date, and calls its tools. */
#pragma once

#include "util/data/recording.h"
#include "util/machine/machine.h"
#include "util/session/stats.h"
#include "util/session/stream.h"
#include "util/spe/itrace.h"

/* What became of a user-data record. */
enum user_data_fate {
	USER_DATA_MATCHED,
	USER_DATA_DUPLICATE, /* its thread's previous record had the same id */
	USER_DATA_UNMATCHED, /* no sample, earlier or later, asks for it */
};

struct thread_sample {
	const struct sample *sample;
	struct thread *thread; /* its comm is the name at the sample's time */
	uint32_t repeats;      /* how many more it stands for, whose periods are in its own */
	uint64_t last_time;    /* of those, if there are any */
};

#define MAX_SAMPLES_AT_ONCE 64

/*
 * A way for a session's only tool to take long runs of samples on all cores, in place of its
 * `samples`. The machine stands still during a run, and the digests are merged in the recording's
 * order, so the result does not depend on the number of jobs.
 */
struct digesting {
	/* On any thread: whether digest() can take this one's samples. */
	bool (*suits)(void *context, const struct thread *thread);

	/* On any thread, which has a number below `jobs`: appends what merge() needs of them. */
	void (*digest)(void *context, unsigned worker, const struct thread_sample *samples,
		       size_t count, struct strbuf *digest);

	/* On the caller's thread, while later samples are being digested. */
	struct error *(*merge)(void *context, const struct strbuf *digest);

	/* Samples that are alike in this way may come to digest() as one, with `repeats`. */
	enum sample_likeness likeness;
};

/*
 * Every callback is optional, and an error from one ends the session. They are called on the
 * caller's thread, after the machine has taken the record in.
 */
struct tool {
	void *context;

	/*
	 * Whole samples, up to MAX_SAMPLES_AT_ONCE in a row among which the machine did not change.
	 * A record with counter reads gives one for each counter that moved.
	 */
	struct error *(*samples)(void *context, const struct thread_sample *samples, size_t count);

	/* Between deliveries of samples, when no tool is in the middle of one. */
	void (*tidy)(void *context);

	/* Every other record as recorded, before its own callback and before the machine. */
	struct error *(*record)(void *context, const struct record *record);

	/* A user-data record of either form, at its own time. */
	struct error *(*user_data)(void *context, const struct record *record,
				   enum user_data_fate fate);

	struct error *(*comm)(void *context, const struct record *record);
	struct error *(*fork)(void *context, const struct record *record);
	struct error *(*exit)(void *context, const struct record *record);
	struct error *(*mmap)(void *context, const struct record *record);
	struct error *(*lost)(void *context, const struct record *record); /* and LOST_SAMPLES */
	struct error *(*context_switch)(void *context, const struct record *record);

	/* Saves time: samples of an event that is not wanted need not be delivered, nor counted by
	 * event. */
	bool (*wants)(void *context, const struct event *event);

	/* The tool adds these up, so the session fails rather than let their sum pass 2^64. */
	bool sums_periods, sums_weights;

	/* Samples keep USER_PART_AWAITED and the chain that was recorded. All tools must agree. */
	bool keep_user_data_apart;

	/* `record` gets the samples' records too. Samples then come one at a time, and a
	 * hardware trace, whose samples have no records, is not decoded. */
	bool wants_sample_records;

	enum pace pace;
	struct digesting digesting;
};

/* Defines a `samples` callback that calls handle(context, sample, thread) for each. */
#define DEFINE_EACH_SAMPLE(name, handle)                                              \
	static struct error *name(void *context, const struct thread_sample *samples, \
				  size_t count)                                       \
	{                                                                             \
		for (size_t i = 0; i < count; i++)                                    \
			TRY(handle(context, samples[i].sample, samples[i].thread));   \
		return NULL;                                                          \
	}

struct session_options {
	struct symbol_options symbols;
	struct itrace_options itrace;
	unsigned jobs;	       /* threads to use: at least 1 */
	bool strict;	       /* any damage is a failure */
	bool keeps_file_order; /* records are not sorted by time */
};

struct session {
	struct recording *recording;
	struct session_options options;
	struct dsos *dsos;
	struct machine machine;
	struct session_stats stats;
	struct notes *notes;
	const struct progress *progress;
	enum stream_state state;
	struct delivery *delivery;
};

/*
 * The recording and `progress`, which may be NULL, outlive the session. A recording with a hardware
 * trace gains the events that are made from it.
 */
struct session *session_create(struct recording *recording, const struct session_options *options,
			       const struct progress *progress);
void session_destroy(struct session *session);
DEFINE_CLEANUP(struct session, session_destroy)

/* Before the first step. The table is copied. Tools are called in the order of their adding. */
void session_add_tool(struct session *session, const struct tool *tool);

/*
 * Delivers one batch of records, and sets `state`. Between steps, the caller may look at what its
 * tools have gathered and feed a live recording. At the end, losses and damage become notes. After
 * an error the session can only be destroyed.
 */
MUST_CHECK struct error *session_step(struct session *session);

/* Adds the tool, unless it is NULL, and steps until the source has ended or waits to be fed. */
MUST_CHECK struct error *session_run(struct session *session, const struct tool *tool);

/*
 * The times of the first and last sample, before the first step: from the header, or else by
 * reading the recording an extra time. Both are 0 if there are no timed samples.
 */
MUST_CHECK struct error *session_time_span(struct session *session, uint64_t *first,
					   uint64_t *last);
