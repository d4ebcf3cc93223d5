/* The samples of 'perf record --off-cpu', each of which stands for time that a task slept. */
#pragma once

#include "util/data/sample.h"

/*
 * In the newer form, the sleep's task, length and stack are in the raw data, and replace the
 * sample's own. The chain goes into `space`. False if the raw data is too short for them.
 */
bool off_cpu_sample_unpack(struct sample *sample, struct swap_space *space);
