/* The view of buildid-list. */
#pragma once

#include "ui/text/output.h"
#include "util/base/vector.h"
#include "util/data/build-id.h"

struct build_id_row {
	struct build_id id;
	const char *path;    /* as recorded; NULL for a row that is only an id */
	uint64_t start, end; /* where it is loaded; both 0 unless that is shown */
};

struct build_id_rows {
	VECTOR(struct build_id_row) list;
};

void build_ids_print(struct output *output, const struct build_id_rows *rows, bool as_json);
