/* sched latency: every wait for a CPU, by task or by name. */
#pragma once

#include "util/profile/filter.h"
#include "util/sched/scheduler.h"

enum latency_key {
	LATENCY_BY_AVERAGE,
	LATENCY_BY_MAXIMUM,
	LATENCY_BY_SWITCHES,
	LATENCY_BY_RUNTIME,
	LATENCY_BY_PID,
	LATENCY_BY_P50,
	LATENCY_BY_P99,
	LATENCY_KEYS,
};

struct latency_order {
	enum latency_key keys[LATENCY_KEYS];
	size_t count;
};

/* For OPTION_CUSTOM: a list such as "avg,max" into a struct latency_order. */
MUST_CHECK struct error *latency_order_parse(void *order, const char *text);

#define LATENCY_BUCKETS 56
#define LAST_LINEAR_BUCKET 21

/* As --hist-mode lists them. */
enum latency_scale {
	LATENCY_SCALE_LOG, /* bucket 0 holds delays under 1 us, and bucket N those under 2^N us */
	LATENCY_SCALE_LINEAR, /* each holds 100 us, and the last all that is longer */
	LATENCY_SCALE_UNSET,  /* counts as the first */
};

uint64_t latency_bucket_start_us(enum latency_scale scale, size_t bucket);

struct latency_row {
	const struct sched_task *task; /* the first of them, where a name's tasks are merged */
	size_t task_count;
	uint64_t runtime;
	VECTOR(uint64_t) delays; /* sorted */
	uint64_t total, most, most_start;
};

struct latency {
	struct scheduler *scheduler;
	VECTOR(struct latency_row) rows;
	uint64_t runtime, switches;
};

/* After a failure it still needs latency_deinit(). */
MUST_CHECK struct error *latency_read(struct latency *latency, struct session *session,
				      const struct filter *filter, bool merge_names,
				      const struct latency_order *order);
void latency_deinit(struct latency *latency);

uint64_t latency_average(const struct latency_row *row);

/* By nearest rank, so always a delay that happened. */
uint64_t latency_percentile(const struct latency_row *row, unsigned percent);

void latency_add_to_buckets(const struct latency_row *row, enum latency_scale scale,
			    uint64_t buckets[LATENCY_BUCKETS]);
