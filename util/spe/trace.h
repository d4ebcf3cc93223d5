/* A recording's Arm SPE trace, as samples of the events that --itrace chooses. */
#pragma once

#include "util/base/progress.h"
#include "util/machine/machine.h"
#include "util/spe/itrace.h"

/* So many of the latest samples stay as they are. */
#define SPE_SAMPLES_KEPT 64

struct spe_trace_options {
	struct itrace_options itrace;
	unsigned jobs;
	bool strict;
	const struct progress *progress;
};

/* One operation's samples, which differ in their event and address only. */
struct spe_samples {
	const struct sample *first;
	size_t count;
};

struct spe_trace;

/* Adds the chosen events to the recording. NULL if it has no such trace, or none is wanted. */
struct spe_trace *spe_trace_create(struct recording *recording,
				   const struct spe_trace_options *options);
void spe_trace_destroy(struct spe_trace *trace);
DEFINE_CLEANUP(struct spe_trace, spe_trace_destroy)

/* Widens a span as sample_widen_span() does, by a pass of its own. Before spe_trace_begin(). */
MUST_CHECK struct error *spe_trace_widen_span(struct spe_trace *trace, uint64_t *first,
					      uint64_t *last);

/* Before the recording's records are read. */
MUST_CHECK struct error *spe_trace_begin(struct spe_trace *trace);

/*
 * The next samples that go before the record, or none. A NULL record stands for the recording's
 * end. The machine gives a thread's process where the trace does not.
 */
MUST_CHECK struct error *spe_trace_next(struct spe_trace *trace, const struct record *record,
					const struct machine *machine, struct spe_samples *samples);

/* After the last sample: adds the trace's damage to the recording's, and notes its losses. */
void spe_trace_finish(struct spe_trace *trace);
