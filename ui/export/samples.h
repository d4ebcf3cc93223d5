/* Weighted stacks by thread: what every format but the scheduler's trace is written from. */
#pragma once

#include "ui/cli/reading.h"
#include "util/callchain/functions.h"
#include "util/sched/scheduler.h"

/* What a weight measures: an event, or time. */
struct metric {
	const char *name;
	bool is_time;		   /* in nanoseconds; otherwise a count */
	uint64_t samples, weight;  /* in all */
	const struct event *event; /* one of those that gave it samples, or NULL */
};

/* Only --wall tells these apart. */
enum activity {
	ACTIVITY_ANY,
	ACTIVITY_BLOCKED,
	ACTIVITY_RUNNABLE,
};

/* The samples of one thread, under one name, that have the same stack. */
struct export_row {
	const struct thread *thread;
	const struct comm *comm;
	const struct stack *stack;
	uint32_t metric;
	enum activity activity;

	uint32_t index;
	uint64_t samples, weight;
};

struct export_moment {
	uint64_t time, weight;
	const struct export_row *row;
};

/* A thread's samples. */
struct export_track {
	VECTOR(struct export_moment) moments;
};

struct export_samples {
	struct reading *reading;
	bool inlines;
	bool by_count;	    /* a sample weighs 1, whatever its period */
	bool are_durations; /* a moment starts a stretch of time as long as its weight */
	bool keeps_moments;

	VECTOR(struct metric) metrics;
	uint32_t chosen; /* the metric for formats that have room for only one */
	VECTOR(struct export_row *) rows;
	VECTOR(struct export_track) tracks; /* by thread index */
	uint64_t first_time, last_time;

	struct scheduler *scheduler; /* NULL unless time is weighed; it holds some of the comms */
	struct table by_identity;
	struct arena arena;
};

void export_samples_deinit(struct export_samples *samples);

/* `identity` gives the fields of a row before `index`. Fails once a total is absurdly large. */
MUST_CHECK struct error *export_samples_add(struct export_samples *samples,
					    const struct export_row *identity, uint64_t time,
					    uint64_t weight);

/* Chooses the first metric with samples, and leaves only its moments, in order of time. */
void export_samples_finish(struct export_samples *samples);

/* The chosen metric, as weighed: "samples" when they are counted. */
struct metric export_metric(const struct export_samples *samples);

/* What the row adds to export_metric(). */
uint64_t export_row_weight(const struct export_samples *samples, const struct export_row *row);

/* "[blocked]", "[runnable]" or NULL. */
const char *export_row_activity(const struct export_row *row);

/* The row's functions, after its thread's name if `from_comm` is set. */
void export_row_path(const struct export_samples *samples, const struct export_row *row,
		     bool from_comm, struct functions *functions, struct function_path *path);

/* The first sample's nanoseconds since 1970; 0 unless the recording ties its clock to the date. */
uint64_t export_start_date(const struct export_samples *samples);
