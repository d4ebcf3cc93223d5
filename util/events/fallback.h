/* Asking for less when the kernel refuses an event. */
#pragma once

#include "util/events/request.h"
#include "util/events/target.h"

/*
 * Changes the request, and any that must agree with it, so that it is worth another try. `code` is
 * the errno. False if nothing is left to give up.
 */
bool fallback_adapt(struct requests *requests, struct request *request, int code,
		    const struct target *target, struct notes *notes);

/*
 * Puts cpu-clock in the place of cycles, if `cpu` cannot sample those at all. The requests for the
 * other kinds of core go too, so none may be open, and pointers to requests become invalid.
 */
bool fallback_to_timer(struct requests *requests, struct request *request, int code, int cpu,
		       struct notes *notes);
