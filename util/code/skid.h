/* An interrupt waits for the running instruction to complete, so its sample lands on the next one.
 */
#pragma once

#include "util/code/code.h"

enum skid_status {
	SKID_FOUND,
	SKID_CALL,	/* a call or a return came before, in another function */
	SKID_NO_ACCESS, /* one of several instructions did, none of which touches memory */
	SKID_UNKNOWN,
};

/* The instruction that probably ran just before a sampled one. */
enum skid_status skid_find_cause(struct code_point sampled, struct code_point *cause);
