/* What doctor calls things, for programs and for people. */
#pragma once

#include "util/doctor/problems.h"

struct label {
	const char *key;  /* in JSON */
	const char *text; /* for people */
};

struct label stack_health_label(enum stack_health health);
struct label unnamed_reason_label(enum unnamed_reason reason);
const char *problem_key(const struct problem *problem);

/* The language that a runtime runs. */
const char *origin_language(enum origin origin);

const char *binary_health_name(const struct binary_health *binary);
