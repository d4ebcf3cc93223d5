/* The PMUs that sysfs describes, with their named events and the terms that fill an attribute. */
#pragma once

#include "util/events/request.h"
#include "util/events/system.h"

/* The folders of the PMUs that have this file, such as "events/mem-loads", and serve some CPU. */
glob_t pmus_with(const char *file);

/* The core PMUs of a machine that has several kinds of core; none on any other. */
glob_t pmus_of_hybrid_cores(void);

/* Whether some online CPU has none of these, as when the kernel lacks a driver for its kind. */
bool pmus_miss_a_cpu(const glob_t *cores);

/* The folder of the PMU with this name, for the caller to free; NULL if there is none. */
char *pmu_folder(const char *name);

static inline const char *pmu_name(const char *folder)
{
	return strrchr(folder, '/') + 1;
}

uint32_t pmu_type(const char *folder);
bool pmu_has(const char *folder, const char *file);

/* NULL if it serves every CPU. */
const char *pmu_cpu_list(const char *folder, struct arena *arena);

/* Sets the bits of a term of the PMU's format, in place of what they held. */
MUST_CHECK struct error *pmu_set_term(const char *folder, const char *term, uint64_t value,
				      struct event_attr *attr);

/* The folders of the numbered PMUs that a name stands for: uncore_imc_0 and others for "imc". */
glob_t pmus_numbered(const char *name);

/* Gives the request the unit and scale of the PMU's named event. */
void pmu_event_unit(const char *folder, const char *event, struct request *request,
		    struct arena *arena);

/* The terms that one of its named events stands for. False if it has no such event. */
bool pmu_event_terms(const char *folder, const char *event, struct strbuf *terms);
