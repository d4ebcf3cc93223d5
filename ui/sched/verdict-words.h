/* Why a stall has its rank, and what is uncertain about it, in words. */
#pragma once

#include "ui/text/prose.h"
#include "util/sched/diagnosis.h"

/* Adds nothing where the kind of wait says it all. */
void explain_verdict(struct prose *prose, const struct diagnosis *diagnosis, int indent);
