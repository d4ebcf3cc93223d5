/* The version, and which of perf's build options perfscope has: what perf's clients probe. */
#pragma once

#include "util/base/strbuf.h"

struct build_feature {
	const char *name, *macro; /* as perf has them */
	bool is_present;
};

void version_add_line(struct strbuf *out);

/* By its name or its macro, in either case. NULL if perf has no such feature. */
const struct build_feature *build_feature_find(const char *name);

void build_feature_add_line(struct strbuf *out, const struct build_feature *feature);
void build_features_add_lines(struct strbuf *out);
