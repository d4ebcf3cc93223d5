/* The totals of timehist's rows, by task and by CPU. */
#pragma once

#include "util/sched/chains.h"
#include "util/sched/scheduler.h"

/* A length of time, which is 0 unless it is TIME_KNOWN. */
struct duration {
	uint64_t ns;
	enum certainty certainty;
};

struct timehist_row {
	const struct context_switch *change;
	const struct chain *chain; /* NULL for idle, and without call graphs */
	uint64_t time;
	struct duration wait, delay, run, before_migration;
};

struct durations {
	uint64_t count, total, least, most;
	double squares; /* their sum */
};

static inline uint64_t durations_mean(const struct durations *durations)
{
	return durations->count ? durations->total / durations->count : 0;
}

/* The standard error of the mean as a percentage of it, which perf calls stddev. */
double durations_relative_error(const struct durations *durations);

struct task_summary {
	const struct sched_task *task;
	uint64_t rows, migrations;
	struct durations run;		 /* with -I: the idle time that followed the task */
	uint64_t sleep, iowait, preempt; /* waits, by the state in which they began */
	uint64_t delay;
};

struct idle_chain {
	const struct chain *chain;
	int32_t cpu;
	uint64_t time, count;
};

struct cpu_summary {
	uint64_t idle;
	/* What left the CPU idle last. */
	const struct sched_task *last_task;
	const struct chain *last_chain;
};

/* A zeroed summary is empty. */
struct summary {
	VECTOR(struct task_summary) tasks; /* once finished: those that have rows, by tid */
	VECTOR(struct cpu_summary) cpus;
	VECTOR(struct idle_chain *) idle_chains; /* once finished: by CPU, then longest first */
	uint64_t rows, run;			 /* `run` leaves idle tasks out */
	struct table idle_chains_by_text;
	struct arena arena;
};

void summary_deinit(struct summary *summary);

void summary_add_row(struct summary *summary, const struct timehist_row *row);

/* For -I: credits idle time to the task and the chain that left the CPU idle. */
void summary_add_idle_row(struct summary *summary, const struct timehist_row *row);

void summary_add_idle(struct summary *summary, int32_t cpu, uint64_t time);
void summary_add_migration(struct summary *summary, const struct sched_task *task);
void summary_finish(struct summary *summary, size_t cpu_count);
