/*
 * What is the same in two recordings. Within one, keys compare pointers and indexes; across them,
 * only text holds. diff, compare and export --base all match here.
 */
#pragma once

#include "util/callchain/functions.h"
#include "util/data/recording.h"
#include "util/hist/sort-key.h"

enum likeness {
	LIKE_AS_SHOWN,
	LIKE_ACROSS_BUILDS, /* without what a compiler or a single run adds to a name */
};

/* Text that is equal for two points if these keys would put them in one entry. */
void point_add_identity(struct strbuf *out, const struct sort_keys *keys,
			const struct hist_point *point, enum likeness likeness);

/* A function's name without suffixes such as ".isra.0", Rust's hash or a lambda's place. */
void name_add_stable(struct strbuf *out, const char *name);

/* A binary's short name, or "[JIT]" for the code of any process's runtime. `dso` may be NULL. */
const char *dso_stable_name(const struct dso *dso);

/*
 * Functions that outlive their recordings. They have stable names and no dso, and are the kernel's
 * or the user's, whether inlined or not. A binary's unnamed code is one function, "[binary]".
 */
struct common_functions {
	struct functions functions;
	struct table by_call; /* for the current recording */
};

void common_functions_deinit(struct common_functions *common);

/* Call before the first call of each recording. */
void common_functions_begin(struct common_functions *common);
const struct function *common_function_of(struct common_functions *common, const struct call *call);

/* What a metric measures. */
struct metric_identity {
	const char *name;
	bool is_time;
	bool is_numbered; /* by `type` and `config`, which a tracepoint's are only for one boot */
	uint32_t type;
	uint64_t config;
	uint64_t excluded; /* ATTR_EXCLUDE_USER and ATTR_EXCLUDE_KERNEL */
};

struct metric_identity metric_identity_of(const struct metric *metric, struct arena *arena);

/* Whether both count one kind of thing, if perhaps in different modes. */
bool metrics_are_comparable(const struct metric_identity *a, const struct metric_identity *b);

/* Fails unless `own`, of this recording, is comparable. Warns if it covers other modes. */
MUST_CHECK struct error *metrics_check_comparable(const struct metric_identity *own,
						  const struct metric_identity *other,
						  const struct recording *recording);
