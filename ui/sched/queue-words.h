/* A wait for a CPU in words. */
#pragma once

#include "ui/text/prose.h"
#include "util/sched/queueing.h"

#define HOLDERS_NAMED 3

/* A part of a stall that is under a twentieth of it gets few words. */
#define MINOR_SHARE 20

/* Goes on with a sentence: " on CPU 0 behind hog[20]". */
void queue_add(struct prose *prose, const struct queueing *queueing);

/* A paragraph on throttling and on idle CPUs. */
void queue_explain_cpus(struct prose *prose, const struct queueing *queueing, int indent);
